"""Rules that can never apply. One that is hidden by a rule above it is refused, and others get a warning."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from oddsmith.analysis.nets import count_lines, expressions
from oddsmith.errors import GameError, OddsmithError, describe
from oddsmith.exact.engine import Engine
from oddsmith.language.loader import lowered, source_of
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.game import Game, Program, program_of
from oddsmith.model.nodes import OPEN, Apply, Cond, Const, Let
from oddsmith.model.slicing import RESULT, sliced
from oddsmith.model.values import Value

_SHARE_OF_STEPS = 0.1


def idle_rules(game: Game, applied: Mapping[str, set[int]]) -> list[str]:
    """`applied` has the rules that do apply, for each wager that was analysed.

    A rule is excused if it applies in another wager of its family, or with a switch thrown.
    """
    program = program_of(game)
    idle = {
        (wager.family, position): rule
        for wager in map(program.wagers.__getitem__, applied)
        for position, rule in enumerate(wager.rules[:-1])
    }
    for name, positions in applied.items():
        for position in positions:
            idle.pop((program.wagers[name].family, position), None)
    with meter().on_the_side(_SHARE_OF_STEPS):
        for settings in [{}, *_switchings(game.params)]:
            if not idle:
                break
            with suppress(OddsmithError):
                other = program_of(program.reload(settings)) if settings else program
                families = {family for family, _ in idle}
                names = [
                    n
                    for n, w in other.wagers.items()
                    if w.family in families and (settings or n not in applied)
                ]
                for rule in _applying(other, names):
                    idle.pop(rule, None)
        for family, position in idle:
            _check_order(game, family, position)
    hint = "With these params its condition never holds, or the rules above it get there first."
    return [describe("this rule can never apply", hint, rule.span) for rule in idle.values()]


def _check_order(game: Game, family: str, position: int) -> None:
    """Refuse a rule that one above it always overrides with another pay, whatever the params."""
    program, above = program_of(game), None
    name, wager = next((name, wager) for name, wager in program.wagers.items() if wager.family == family)
    if (rule := wager.rules[position]).when is None:
        return
    applies = wager.first_that_holds([Const(i) for i in range(len(wager.rules))])
    found = Apply(op.LIST, (applies, Apply(op.EQUAL, (wager.net, rule.net))))
    with suppress(OddsmithError):
        engine = Engine(program.round)
        counted = engine.count_roughly(engine.question(Cond((rule.when,), (found, Const((-1, True))))))
        if counted is not None and not counted.is_endless:
            cases = [case for case in counted.distribution.weights if case[0] >= 0]
            is_overridden = len({i for i, _ in cases}) == 1 and not all(is_same for _, is_same in cases)
            if is_overridden and not _params_decide(game, name, position):
                above = wager.rules[cases[0][0]]
    if above:
        raise GameError(
            f'this rule can never apply, because "{above.label}" above it always holds first',
            "Only the first rule that holds pays. Move this one up, or remove it.",
            rule.span,
        )


def _params_decide(game: Game, name: str, position: int) -> bool:
    """Whether other params could change which of a wager's rules hold, up to the one at `position`."""
    source = source_of(game)
    opened, shared = lowered(source.document, source.settings, game.params)
    program = program_of(opened)
    tests = tuple(rule.when for rule in program.wagers[name].rules[: position + 1] if rule.when)
    body = sliced((*program.round, Let(RESULT, Apply(op.LIST, tests))))
    shapes_draws = any(entry.path[0] == "equipment" or "each" in entry.path for entry, _ in shared.fixed)
    return shapes_draws or any(read.startswith(OPEN) for statement in body for read in statement.reads)


def _applying(program: Program, names: list[str]) -> Iterator[tuple[str, int]]:
    engine = Engine(program.round)
    for wager in map(program.wagers.__getitem__, names):
        _, lines = count_lines(wager, engine, engine.question(expressions(wager)[0]), in_full=False)
        yield from ((wager.family, position) for position, _ in lines)


def _switchings(params: Mapping[str, Value]) -> list[dict[str, bool]]:
    """Each true-or-false param thrown alone, then all on, then all off."""
    switches = dict(_switches(params, ""))
    together = [dict.fromkeys(switches, value) for value in (True, False) if len(switches) > 1]
    return [*({path: not value} for path, value in switches.items()), *together]


def _switches(table: Mapping[str, Value], prefix: str) -> Iterator[tuple[str, bool]]:
    for name, value in table.items():
        if isinstance(value, bool):
            yield f"{prefix}{name}", value
        elif isinstance(value, dict):
            yield from _switches(value, f"{prefix}{name}.")
