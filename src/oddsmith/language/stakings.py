"""Lowering the scripts of play: stakings, stops and tracks. The bundled stakings are in `stakings.toml`."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from oddsmith.errors import GameError, Span
from oddsmith.language.aliases import Aliases
from oddsmith.language.document import Document, Entry, parse
from oddsmith.language.kinds import NUMBER, Shape
from oddsmith.language.lint import Lint
from oddsmith.language.operations import list_of
from oddsmith.language.params import script_name
from oddsmith.language.reader import Reader
from oddsmith.language.scope import Flow, Scope, Shared, widened
from oddsmith.language.statements import Statements
from oddsmith.language.syntax import assigned_names, changed_lists, parse_script
from oddsmith.language.terms import Term, expect, number, truth
from oddsmith.language.wagers import read_measure
from oddsmith.limits import meter
from oddsmith.model import stakings as core
from oddsmith.model.game import Measure
from oddsmith.model.nodes import Body, Expr, Name
from oddsmith.model.stakings import OWN, Staking
from oddsmith.model.values import Table


def _numbers(names: Mapping[str, str]) -> Flow:
    return {written: Term(Name(name), NUMBER) for written, name in names.items()}


_OF_PLAY = _numbers({name.removeprefix("#"): name for name in core.NAMES_OF_PLAY})
_OF_A_ROUND = _numbers({"bet": core.BET, "result": core.RESULT})
_STAKE = _numbers({"stake": core.STAKE})
_UNSEEN = {
    "stake": "Only a staking, or the rules of a wager, can read the stake. Write the amount.",
    **dict.fromkeys(_OF_A_ROUND, "Only a staking's after can read the last round's bet and result."),
}
_NOT_KEPT = "It is forgotten when the round ends. To keep it, add it to [state]."
_NOT_YET = "A starting value can read only the params and stake."


@dataclass(frozen=True)
class PlayScripts:
    """Lowers what is read between the rounds of one game."""

    round: Scope
    """The scope at the end of the round."""
    state: Mapping[str, Term]
    """The game's state."""

    def stop(self, entry: Entry) -> Expr:
        return truth(Reader(self._scope("a stop", _OF_PLAY)).term(entry)).expr

    def track(self, entry: Entry) -> Measure:
        reader = Reader(self._scope("a track", _OF_PLAY))
        number(reader.term(entry), "a track")
        return read_measure(entry, reader)

    def staking(self, entry: Entry, given: Flow = _STAKE) -> Staking:
        """The staking that `entry` defines. `given` has the names that are settled before play."""
        written = [entry / "state" / key for key in entry.value.get("state", ())]
        starting = self._scope("a staking", {})
        starting = replace(
            starting, flow=dict(given), unseen=dict.fromkeys([*_OF_PLAY, *self.state], _NOT_YET)
        )
        starts = {
            self._free(script_name(key), key.key): starting_value(key, Reader(starting)) for key in written
        }
        own = {name: Term(Name(name + OWN), start.kind) for name, start in starts.items()}
        after, own = self._after(entry / "after", given, own) if "after" in entry.value else ((), own)
        bet = Reader(self._scope("a staking", _OF_PLAY | given | own)).term(entry / "bet")
        state = Table({name + OWN: start.expr for name, start in starts.items()})
        return Staking(str(entry.path[-1]), state, number(bet, "a bet").expr, after, entry / "bet").trimmed()

    def _after(self, entry: Entry, given: Flow, own: Flow) -> tuple[Body, Flow]:
        """The statements of `after`, and the staking's `own` state with all the kinds that it can have."""
        script, snippet = parse_script(entry, entry.value)
        for node in script:
            if self.round.draws_in(node):
                hint = "Draw in the round, and keep what the staking needs of it in [state]."
                raise GameError("a staking cannot draw", hint, snippet.span(node))
            for name in () if isinstance(node, ast.FunctionDef) else changed_lists(node):
                self._free(name, snippet.span(node))
        names = {self._free(name.id, snippet.span(name)) for name in assigned_names(script)}
        body: Body = ()

        def lower(state: Flow) -> list[Flow]:
            nonlocal body
            scope = self._scope("a staking", _OF_PLAY | _OF_A_ROUND | given | state)
            scope.own, scope.suffix = frozenset({*names, *state}), OWN
            scope.kinds = {name: term.kind for name, term in state.items()}
            Statements(scope, snippet).script(script)
            body = tuple(scope.lowered)
            return [scope.flow]

        own = widened(own, lower, "this staking")
        return body, own

    def _free(self, name: str, span: Span) -> str:
        """`name`, if a staking may set it."""
        roles = {
            "a name of play": _OF_PLAY | _OF_A_ROUND,
            "part of the game's state": self.state,
            "a param": self.round.shared.params,
        }
        for role in (role for role, names in roles.items() if name in names):
            raise GameError(f'"{name}" is {role}, so a staking cannot set it', "Use another name.", span)
        return name

    def _scope(self, what: str, names: Flow) -> Scope:
        return Scope(
            replace(self.round.shared, lint=Lint(), aliases=Aliases(), size=0),
            functions=dict(self.round.functions),
            unseen=dict.fromkeys(self.round.own, _NOT_KEPT) | _UNSEEN,
            no_draws=what,
            flow={**self.state, **names},
        )


def check_state_name(name: str, span: Span) -> None:
    """Refuse a name of play as a name of the game's state."""
    if name in _OF_PLAY | _OF_A_ROUND:
        raise GameError(f'"{name}" is a name of play, so state cannot take it', "Use another name.", span)


def starting_value(entry: Entry, reader: Reader, depth: int = 0) -> Term:
    """A starting value. Text is an expression, inside a list too."""
    meter().check("nesting", depth, "a list here is nested {} deep")
    if isinstance(entry.value, list | tuple):
        return list_of([starting_value(entry / i, reader, depth + 1) for i in range(len(entry.value))], entry)
    return expect(reader.term(entry), "state", Shape.PLAIN, Shape.LIST, Shape.GROUP)


@cache
def bundled_stakings() -> Document:
    return parse(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"), "the bundled stakings")


@cache
def bundled_staking(name: str) -> Staking:
    scripts = PlayScripts(Scope(Shared({})), {})
    return scripts.staking(Entry(bundled_stakings()) / name, _STAKE | _numbers({"share": core.SHARE}))
