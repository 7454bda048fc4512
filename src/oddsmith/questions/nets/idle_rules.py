"""Finding idle rules: those in a pay table that can never apply, which are usually mistakes.

Counting a wager shows which of its rules apply. For each other rule, a backward slice of the round finds the
params that its condition depends on. If there are none, no setting can bring it into play, and the game is
refused. Otherwise it may get a warning. A rule that another strategy might bring into play is no mistake.

A *switch* is a true-or-false param. A *family* is all the wagers that one section of the file makes with
`each`.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from oddsmith.errors import GameError, LimitError, OddsmithError, describe, listed
from oddsmith.exact.state.long_run import engine_of
from oddsmith.language.document import Entry
from oddsmith.language.loader import lowered, source_of
from oddsmith.language.state import state_entries
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.game import Game, Program, Wager, program_of
from oddsmith.model.nodes import OPEN, Apply, Cond, Const, Draw, Equipment, Let, Reroll, Spin
from oddsmith.model.reels import Reels
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.strategies import reads_choices
from oddsmith.model.traversal import walk_with_trials
from oddsmith.model.values import Value
from oddsmith.questions.nets.counts import count_by_rule, expressions

_SHARE_OF_STEPS = 0.1
_WINS = (op.WIN, op.LINE_WIN, op.SCATTER_WIN, op.WINNERS)

LiveRules = Mapping[str, set[int]]
"""For each wager that was counted, the positions of the rules that can apply."""


class IdleRuleError(GameError):
    """A rule can never apply, whatever is set. Trying other values of the params is of no use."""


def idle_rules(game: Game, applied: LiveRules, *, tries_others: bool = True) -> list[str]:
    """Refuse a rule that can never apply whatever is set, and return warnings for the other idle ones.

    A rule needs no warning if it applies in another wager of its family, or with a switch flipped. With
    `tries_others`, those games are counted to find out. Without it, a rule that depends on a switch or on
    `each` gets no warning.
    """
    program, warnings = program_of(game), list[str]()
    idle: dict[tuple[str, int], str] = {}
    for name in applied:
        wager = program.wagers[name]
        for position in range(len(wager.rules) - 1):
            idle.setdefault((wager.family, position), name)
    for name, positions in applied.items():
        for position in positions:
            idle.pop((program.wagers[name].family, position), None)
    idle = {rule: name for rule, name in idle.items() if not _is_avoided(program, name, rule[1])}
    if tries_others:
        _drop_those_that_apply_elsewhere(game, applied, idle)
    if not idle:
        return []
    settable = _Settable(game)
    switches = {path.partition(".")[0] for path, _ in _switches(game.params, "")}
    for (family, position), name in idle.items():
        message, hint, deciding = _diagnosis(program, name, position, settable)
        if tries_others or switches.union(settable.each_of(family)).isdisjoint(deciding):
            warnings.append(describe(message, hint, program.wagers[name].rules[position].span))
    return warnings


def _is_avoided(program: Program, name: str, position: int) -> bool:
    """Whether an idle rule may be so only because of what the player chooses, as "fold" is if none folds."""
    wager = program.wagers[name]
    tests = [rule.when or Const(True) for rule in wager.rules]
    if not reads_choices(program.script, tests[: position + 1]):
        return False
    return reads_choices(program.script, [tests[position]]) or bool(_overriding(program, wager, position))


def _diagnosis(
    program: Program, name: str, position: int, settable: "_Settable"
) -> tuple[str, str, list[str]]:
    """A warning and a hint for an idle rule, and the settings that decide it. It may refuse instead."""
    wager, message = program.wagers[name], "this rule can never apply"
    rule, above = wager.rules[position], list(range(position))
    if rule.when is None and all(other.when is not None for other in wager.rules[:position]):
        deciding = settable.bearing_on(name, above)  # A spare "otherwise" has no condition to get wrong.
        return message, "The rules above it cover every case.", deciding
    if settable.bearing_on(name, [position]):
        deciding = settable.bearing_on(name, [position, *above])
    elif not (deciding := settable.bearing_on(name, above := _overriding(program, wager, position))):
        hint = "Its condition never holds. Correct it, or remove the rule."
        if above:
            labels = listed((f'"{wager.rules[i].label}"' for i in above), "or")
            message += f", because {labels} above it always holds first"
            hint = "Only the first rule that holds pays. Move this one up, or remove it."
        raise IdleRuleError(message, hint, rule.span)
    hint = f"That depends on {listed(deciding)}. Other values may bring it into play."
    return f"{message} with these params", hint, deciding


def _overriding(program: Program, wager: Wager, position: int) -> list[int]:
    """The positions of the rules that pay instead when an idle rule's condition holds.

    If that cannot be counted, they are all the rules above it.
    """
    first = wager.first_that_holds([Const(i) for i in range(len(wager.rules))])
    when = wager.rules[position].when
    with suppress(OddsmithError), meter().on_the_side(1):
        engine = engine_of(program)
        question = engine.question(first if when is None else Cond((when,), (first, Const(-1))))
        counted = engine.count_roughly(question)
        if counted is not None and not counted.is_endless:
            return sorted(i for i in counted.distribution.weights if i >= 0)
    return list(range(position))


class _Settable:
    """Finds the settings that a rule depends on, by loading the game with its params left as free names."""

    def __init__(self, game: Game) -> None:
        self._game, self._source = game, source_of(game)
        self._names = [*game.params, *state_entries(Entry(self._source.document))]
        self._opened: Program | None = None
        self._fixed: list[tuple[tuple[str | int, ...], frozenset[str]]] = []
        self._paid_by: dict[str, str] = {}
        with suppress(GameError, LimitError):  # Some scripts make sense only once a param is known.
            opened, shared = lowered(self._source, self._names)
            self._opened, self._paid_by = program_of(opened), shared.paid_by
            self._fixed = [(entry.path, expr.reads) for entry, expr in shared.fixed]

    def each_of(self, family: str) -> list[str]:
        """The names that the `each` of a family of wagers binds."""
        return list(self._source.document.data["wagers"][family].get("each", ()))

    def bearing_on(self, name: str, positions: list[int]) -> list[str]:
        """The params, reel pay tables and names from `each` on which these rules' conditions depend."""
        family = program_of(self._game).wagers[name].family
        written = self._source.document.data["wagers"][family]
        words = {w for i in positions for w in re.findall(r"\w+", str(written["pays"][i].get("when", "")))}
        if "stake" in words:
            words.update(re.findall(r"\w+", str(written.get("stake", ""))))
        each = [own for own in self.each_of(family) if own in words]
        each += ["the stake"] * ("stake" in words)  # An audit works the wager out at other stakes.
        if self._opened is None or self._opened.state:
            return [*self._names, *each] if positions else []
        tests = tuple(test for i in positions if (test := self._opened.wagers[name].rules[i].when))
        body = sliced((*self._opened.round, Let(RESULT, Apply(op.LIST, tests))))
        nodes = list(walk_with_trials(body))
        sources = [node.source for node in nodes if isinstance(node, Draw)]
        sources += [source.die for source in sources if isinstance(source, Reroll)]
        drawn = {source.section for source in sources if isinstance(source, Equipment)}
        spun = [source.reels for source in sources if isinstance(source, Spin)]
        spun += [node.value for node in nodes if isinstance(node, Const) and isinstance(node.value, Reels)]
        drawn.update(self._opened.reels if spun else ())  # One set of reels may be like another.
        reads = {read for statement in body for read in statement.reads}
        for path, names in self._fixed:
            reads.update(names if path[0] == "equipment" and path[1] in drawn else ())
        pays = []
        if any(isinstance(node, Apply) and node.operator in _WINS for node in nodes):
            owners = (self._paid_by[key] for key, reels in self._opened.reels.items() if reels in spun)
            pays = [f"{owner}.pays" for owner in dict.fromkeys(owners)]
        return [*(param for param in self._names if OPEN + param in reads), *pays, *each]


def _drop_those_that_apply_elsewhere(
    game: Game, applied: LiveRules, idle: dict[tuple[str, int], str]
) -> None:
    """Drop from `idle` the rules that apply in another wager of their family, or with a switch flipped."""
    program = program_of(game)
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


def _applying(program: Program, names: list[str]) -> Iterator[tuple[str, int]]:
    """The family and position of each rule that can apply in these wagers."""
    engine = engine_of(program)
    for wager in map(program.wagers.__getitem__, names):
        _, by_rule = count_by_rule(wager, engine, engine.question(expressions(wager)[0]), in_full=False)
        yield from ((wager.family, position) for position, _ in by_rule)


def _switchings(params: Mapping[str, Value]) -> list[dict[str, bool]]:
    """The settings to try: each switch flipped alone, then all on, then all off."""
    switches = dict(_switches(params, ""))
    together = [dict.fromkeys(switches, value) for value in (True, False) if len(switches) > 1]
    return [*({path: not value} for path, value in switches.items()), *together]


def _switches(table: Mapping[str, Value], prefix: str) -> Iterator[tuple[str, bool]]:
    """The dotted name and the value of each true-or-false param, at any depth."""
    for name, value in table.items():
        if isinstance(value, bool):
            yield f"{prefix}{name}", value
        elif isinstance(value, dict):
            yield from _switches(value, f"{prefix}{name}.")
