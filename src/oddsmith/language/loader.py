"""The driver of the front end: from a `Document` to a checked `Game`.

`lowered` reads the parts in the order in which they depend on each other: params, requirements, equipment,
reels, the state, the round, wagers, measures, the goal and `[play]`. Params are folded in as constants, so to
change one the game is lowered again, from its `Origin`.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import PurePath
from typing import Any, cast

from oddsmith.errors import GameError, Span, UnmetError, UsageError, describe, listed, pointing_at
from oddsmith.language.bets import BETS, read_set, read_sets
from oddsmith.language.document import Document, Entry
from oddsmith.language.equipment import read_equipment
from oddsmith.language.goals import check_goal_placed, check_strategies, read_goal, read_strategies
from oddsmith.language.kinds import kind_of
from oddsmith.language.params import (
    ParamPath,
    check_percent,
    head_of,
    holds,
    keys_to,
    read_ranges,
    script_name,
    setting_entry,
    value_at,
    with_settings,
)
from oddsmith.language.play import read_play
from oddsmith.language.reader import Reader
from oddsmith.language.reels.sections import ReelSection, pay_tables, reel_sections
from oddsmith.language.reels.sets import check_settings, read_reels
from oddsmith.language.schema import GameFile, checked
from oddsmith.language.scope import Player, Scope, Shared
from oddsmith.language.stakings import PlayScripts
from oddsmith.language.state import read_refills, read_starts, start_of_round, starting_afresh, state_entries
from oddsmith.language.statements import Statements
from oddsmith.language.syntax import Snippet, assigned_names, parse_expression, parse_script
from oddsmith.language.table_params import written_params
from oddsmith.language.taken_cards import with_takes_resolved
from oddsmith.language.terms import truth
from oddsmith.language.wagers import read_family, read_measure
from oddsmith.limits import Limits, meter, metered
from oddsmith.model.evaluator import evaluate
from oddsmith.model.game import Game, Goal, Program, Wager, program_of
from oddsmith.model.nodes import Body
from oddsmith.model.state import State
from oddsmith.model.traversal import choices
from oddsmith.model.values import Table, Value, brief

_ONLY_PARAMS = "This is fixed before the round starts, so it can depend only on the params."
_NO_STAKE = {"stake": "Only the rules of a wager can read its stake."}


@dataclass(frozen=True)
class Origin:
    """All that a game was made from. Calling it makes the game again, with some params changed."""

    document: Document
    settings: Mapping[str, Any]
    limits: Limits
    player: Player
    is_fresh: bool = False
    """Whether every round starts from the starting state, so that the game has no state."""
    is_required: bool = True
    """Whether the params must meet `require`, and give prices that their notations allow."""
    bets: Mapping[str, Any] | None = None
    """The amounts of a set of bets that the user asked for, in place of any in `[play]`."""

    def __call__(self, changes: Mapping[str, Any]) -> Game:
        kept = {name: value for name, value in self.settings.items() if name not in changes}
        with metered(self.limits):
            return lowered(replace(self, settings={**kept, **changes}))[0]

    def with_strategy(self, name: str | None) -> Game:
        """The game played by the strategy of this name, or with None as well as possible."""
        return replace(self, player=replace(self.player, strategy=name))({})

    def afresh(self) -> Game:
        """The game with every round starting from the starting state."""
        return replace(self, is_fresh=True)({})

    def with_bets(self, bets: Mapping[str, Any]) -> Game:
        """The game with one more wager, `BETS`: the set with these amounts."""
        return replace(self, bets=bets)({})

    def charted(self, choice: str, by: Sequence[str]) -> Game:
        """The game with these expressions as the `Choice.by` of each choice that has this name."""
        entries = tuple(Entry(Document("chart", {"--by": text})) / "--by" for text in by)
        return replace(self, player=replace(self.player, charted=choice, by=entries))({})

    def face_by_face(self) -> Game:
        """The game with each rolled function as one draw of its face, as it is where anything is hidden."""
        return replace(self, player=replace(self.player, sees_faces=True))({})

    def with_params(self, params: Mapping[str, Value]) -> Game:
        """The game with the whole of these params replaced, and no earlier setting that reaches into them."""
        kept = {path: raw for path, raw in self.settings.items() if head_of(path) not in params}
        return replace(self, settings=kept)(params)

    def without_requirements(self) -> Origin:
        return replace(self, is_required=False)


def source_of(game: Game) -> Origin:
    """The document, settings and limits that a game was made from."""
    return cast(Origin, program_of(game).reload)


def build(
    document: Document, settings: Mapping[str, Any], strategy: str | None = None, *, fresh: bool = False
) -> Game:
    """The game with the settings that a user typed, which are also checked for a lost percent sign."""
    game = lowered(Origin(document, settings, meter().limits, Player(strategy), fresh))[0]
    for path, raw in settings.items():
        check_typed(game, path, raw)
    return game


def check_typed(game: Game, path: str, raw: Any) -> None:
    """Refuse a value that a user typed for a param, if it has lost its percent sign."""
    root = Entry(source_of(game).document)
    for keys in _ways_to(game.params, [path]).values():
        if len((written := root.nearest("params", *keys)).path) > len(keys):
            check_percent(path, written, raw)


def added_keys(game: Game) -> dict[str, ParamPath]:
    """The settings that add a key to a table in the params, each with its path of keys."""
    source = source_of(game)
    written = written_params(source.document)
    ways = _ways_to(game.params, source.settings)
    return {path: keys for path, keys in ways.items() if not holds(written, keys)}


def _ways_to(params: Mapping[str, Value], paths: Iterable[str]) -> dict[str, ParamPath]:
    """The path of keys for each dotted name.

    It leaves out the pays of reels, and a path into a table that a later setting replaced.
    """
    ways = {}
    for path in paths:
        with suppress(UsageError):
            ways[path] = keys_to(params, str(path))
    return ways


def lowered(origin: Origin, left_open: Collection[str] = ()) -> tuple[Game, Shared]:
    """Check and lower a whole game. Return it, with what its scopes shared.

    Params that are `left_open` stay as names and are not folded in, to show what depends on them.
    Such a game is only for inspection: no engine can run it.
    """
    document, settings = origin.document, origin.settings
    root = Entry(document)
    file = checked(root)
    warnings = _misplaced_headings(root, file)
    sections = reel_sections(root)
    written = written_params(document)
    remembered = state_entries(root)
    params = _params(written, sections, remembered, settings, warnings)
    shared = Shared.of(params, left_open)

    script, snippet = parse_script(root / "round", file.round)
    functions = {node.name: node for node in script if isinstance(node, ast.FunctionDef)}
    own = frozenset([*(name.id for name in assigned_names(script)), *remembered])
    unseen = dict.fromkeys([*own, *functions], _ONLY_PARAMS) | _NO_STAKE
    before = Reader(Scope(shared, unseen=unseen, no_draws="something that is fixed before the round"))
    for position in range(len(file.require) if origin.is_required else 0):
        _require(root / "require" / position, before, params)

    taken = dict.fromkeys(params, "a param")
    for key, section in file.equipment.items():
        entry = root / "equipment" / key
        _claim(name := script_name(entry), "equipment", taken, entry.key)
        if key not in sections:
            shared.equipment[name] = read_equipment(name, section, entry, before)
    shared.reels, absent_symbols = read_reels(sections, before, settings, warnings)
    shared.paid_by = {section.name: section.owner("pays") for section in sections.values()}
    _claim_script_names(script, snippet, taken)
    for name, entry in remembered.items():
        _claim(name, "the state", dict(taken), entry.key)
    starts = read_starts(remembered, before, settings, left_open)

    later = dict.fromkeys(functions, "A function can be called only below its def, and not by itself.")
    scope = Scope(shared, own=own, unseen=later | _NO_STAKE)
    shared.player, shared.strategies = origin.player, read_strategies(root, origin.player.strategy)
    shared.hides = "hidden" not in functions and any("hidden" in scope.draws_in(node) for node in script)
    between = start_of_round(scope, starts, lambda aside: Statements(aside, snippet).script(script))
    Statements(scope, snippet).script(script)
    check_strategies(shared.strategies, shared.choices)
    if shared.choices:
        check_goal_placed(root)
    after = Reader(replace(scope, no_draws="a pay rule or a measure", lowered=[]))

    wagers = _wagers(file, root / "wagers", before, after, tuple(scope.lowered))
    values = Table({name: start.value for name, start in starts.items()})
    refills = tuple(read_refills(root / "equipment", before, script, tuple(scope.lowered)))
    state = State(values, refills, remembered)
    for fixed in shared.prices if origin.is_required else ():
        if not evaluate(fixed.is_valid, shared.open):
            raise UnmetError(*fixed.notation.refusal(evaluate(fixed.price, shared.open)), fixed.entry)
    round_ = reduce(with_takes_resolved, shared.equipment.values(), tuple(scope.lowered))
    if origin.is_fresh and state:
        warnings.append(f"every round starts afresh, so these figures leave out the game's state: {state}")
        round_, state = starting_afresh(starts) + round_, State()
        between = {name: start.term for name, start in starts.items()}
    else:
        shared.fixed += [(x.entry, x.term.expr) for x in starts.values() if x.term.expr.reads]
    goal, scoring = read_goal(root, wagers, after, choices(round_))
    wagers |= _set_in_play(origin, wagers, goal, before, round_)
    program = Program(
        script=round_ + scoring,
        state=state,
        wagers=wagers,
        measures={name: read_measure(root / "measures" / name, after) for name in file.measures},
        goal=goal,
        strategies=tuple(shared.strategies),
        strategy=origin.player.strategy,
        play=read_play(file, root, before, PlayScripts(scope, between), [*wagers, *file.wagers]),
        reels=shared.reels,
        settable=Table(
            params | values | {name: Table(pays=shared.reels[name].pays) for name in pay_tables(sections)}
        ),
        ranges=read_ranges(root / "params", file.params),
        reload=replace(origin, limits=meter().limits),
    )
    warnings += dict.fromkeys(absent_symbols)
    if not left_open:
        warnings += _check_lint(shared, written, params, settings)
    game = Game(
        name=file.name or PurePath(document.name).stem,
        description=file.description.strip(),
        currency=file.currency,
        params=Table(params),
        limits=meter().limits,
        warnings=tuple(warnings),
        _program=program,
    )
    return game, shared


def _misplaced_headings(root: Entry, file: GameFile) -> list[str]:
    """A warning for a name, description or currency that TOML has put in `[params]`."""
    hint = "To make it the game's, move it above the first [section]."
    return [
        describe(f'"{key}" is inside [params]', hint, (root / "params" / key).key)
        for key in ("name", "description", "currency")
        if isinstance(file.params.get(key), str) and key not in root.value
    ]


def _params(
    written: dict[str, Value],
    sections: Mapping[str, ReelSection],
    state: Collection[str],
    settings: Mapping[str, Any],
    warnings: list[str],
) -> dict[str, Value]:
    """The params with the settings applied.

    Settings of pays and of the `state` are left until those are read, since they may depend on the params.
    """
    check_settings(sections, settings)
    for path in settings:
        keys_to(written | pay_tables(sections) | dict.fromkeys(state), head_of(path))
    own = {path: raw for path, raw in settings.items() if head_of(path) in written}
    return with_settings(written, own, warnings)


def _check_lint(
    shared: Shared, written: Mapping[str, Value], params: Mapping[str, Value], settings: Mapping[str, Any]
) -> list[str]:
    """Refuse a comparison or setting that is a mistake. Warn of tests that only these params rule out."""
    lint = shared.lint
    for path, keys in _ways_to(params, settings).items():
        if holds(written, keys) and holds(params, keys):
            old, new = value_at(written, keys), value_at(params, keys)
            lint.allow(kind_of(old))
            lint.check_setting(path, old, new, setting_entry(path, settings[path]))
    faces = {face for equipment in shared.equipment.values() for face in equipment.faces}
    return lint.check(faces, shared.reels.values())


def _require(entry: Entry, reader: Reader, params: Mapping[str, Value]) -> None:
    """Refuse params that break one condition of `require`."""
    if reader.fixed(entry, truth(reader.term(entry)).expr):
        return
    nodes = ast.walk(parse_expression(entry, entry.value)[0])
    names = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name) and node.id in params)
    values = listed(f"{name} is {brief(params[name])}" for name in names)
    raise UnmetError(
        f'the game requires "{entry.value}"',
        f"Here {values}. Choose a value that meets it." if names else "",
        entry,
    )


def _claim(name: str, role: str, taken: dict[str, str], span: Span) -> None:
    """Record that `name` is used for `role`, or refuse it if it is taken."""
    if name in taken:
        raise GameError(f'"{name}" is already {taken[name]}', f"Use another name for {role}.", span)
    taken[name] = role


def _claim_script_names(script: list[ast.stmt], snippet: Snippet, taken: dict[str, str]) -> None:
    """Params, equipment, functions and the round's names must all differ."""
    for node in script:
        if isinstance(node, ast.FunctionDef):
            _claim(node.name, "a function", taken | {"stake": "reserved"}, snippet.span(node))
            taken[node.name] = "a function"
    for name in assigned_names(script):
        _claim(name.id, "a value in the round", dict(taken), snippet.span(name))


def _wagers(file: GameFile, entry: Entry, before: Reader, after: Reader, round_: Body) -> dict[str, Wager]:
    wagers: dict[str, Wager] = {}
    sets = {name: entry / name for name, section in file.wagers.items() if section.bets is not None}
    for family, section in file.wagers.items():
        if family in sets:
            continue
        with pointing_at((entry / family).key):
            for name, wager in read_family(family, section, entry / family, before, after):
                if name in wagers or (name != family and name in file.wagers):
                    raise GameError(
                        f'there are two wagers named "{name}"', "Rename one, or list each value once."
                    )
                wagers[name] = wager
                meter().check("wagers", len(wagers), "the game has {} wagers")
    wagers |= read_sets(sets, wagers, before, round_)
    places = {family: place for place, family in enumerate(file.wagers)}
    return dict(sorted(wagers.items(), key=lambda named: places[named[1].family]))


def _set_in_play(
    origin: Origin, wagers: Mapping[str, Wager], goal: Goal | None, before: Reader, round_: Body
) -> dict[str, Wager]:
    """The set of bets that the user asked for, or else that of `[play]`, if there is one."""
    if origin.bets is not None:
        entry = Entry(Document("the bets", {"bet": origin.bets})) / "bet"
    elif "bet" in origin.document.data.get("play", {}):
        entry = Entry(origin.document) / "play" / "bet"
    else:
        return {}
    sets = [name for name, wager in wagers.items() if wager.members]
    if (BETS in wagers and BETS not in sets) or (goal and goal.name == BETS):
        raise GameError(f'these make a wager called "{BETS}", and that name is taken', "Rename it.", entry)
    made = read_set(BETS, entry, wagers, sets, before, round_)
    label = listed(f"{brief(member.amount)} on {name}" for name, member in made.members.items())
    return {BETS: replace(made, label=label)}
