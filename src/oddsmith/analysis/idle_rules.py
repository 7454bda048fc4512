"""Warning of rules that can never apply."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from oddsmith.analysis.nets import count_lines, expressions
from oddsmith.errors import OddsmithError, describe
from oddsmith.exact.engine import Engine
from oddsmith.limits import meter
from oddsmith.model.game import Game, Program, program_of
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
    hint = "Its condition never holds, or a rule above it always gets there first."
    return [describe("this rule can never apply", hint, rule.span) for rule in idle.values()]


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
