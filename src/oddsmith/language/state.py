"""Reading `[state]` and `refill_below`, and lowering a round that starts where the last one ended."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from oddsmith.errors import GameError
from oddsmith.language.aliases import Aliases
from oddsmith.language.document import Entry
from oddsmith.language.kinds import given
from oddsmith.language.lint import Lint
from oddsmith.language.params import head_of, script_name, with_settings
from oddsmith.language.reader import Reader
from oddsmith.language.scope import Flow, Scope, widened
from oddsmith.language.stakings import check_state_name, starting_value
from oddsmith.language.terms import Term, param
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import OPEN, Body, Const, Let, Name
from oddsmith.model.state import Refill
from oddsmith.model.traversal import draws, shuffles
from oddsmith.model.values import Value


@dataclass(frozen=True)
class Start:
    """One name of the state, before the first round."""

    entry: Entry
    value: Value
    term: Term
    """An expression for the value. It is a constant, unless a param was left open."""


def state_entries(root: Entry) -> dict[str, Entry]:
    """Where each name of the state is written."""
    entries = {script_name(root / "state" / key): root / "state" / key for key in root.value.get("state", ())}
    for name, entry in entries.items():
        check_state_name(name, entry.key)
    return entries


def read_starts(
    entries: Mapping[str, Entry], reader: Reader, settings: Mapping[str, Any], left_open: Collection[str]
) -> dict[str, Start]:
    """The starting values. A setting replaces one as it would a param, and one can be left open likewise."""
    shared, starts = reader.scope.shared, {}
    for name, entry in entries.items():
        term = starting_value(entry, reader)
        value = evaluate(term.expr, shared.open)
        if own := {path: raw for path, raw in settings.items() if head_of(path) == name}:
            new = param(value := with_settings({name: value}, own, [])[name])
            if new.shape is not term.shape or new.kind.is_text != term.kind.is_text:
                hint = f"Give {name} a value like the one in the file."
                raise GameError(f'"{name}" cannot start as that kind of value', hint, entry)
            is_truth = term.kind.is_truth and value in (0, 1)
            term = replace(new, kind=replace(new.kind, is_truth=is_truth or new.kind.is_truth))
        if name in left_open:
            shared.open[OPEN + name], term = value, replace(term, expr=Name(OPEN + name))
        starts[name] = Start(entry, value, replace(term, kind=given(term.kind)))
    return starts


def start_of_round(scope: Scope, starts: Mapping[str, Start], lower: Callable[[Scope], None]) -> Flow:
    """Put the state in `scope`, which is at the start of the round, and give its terms.

    Their kinds must cover what the round leaves in them, so it is first lowered on the side.
    """

    def on_the_side(state: Flow) -> list[Flow]:
        scope.flow, scope.kinds = dict(state), {name: term.kind for name, term in state.items()}
        aside = replace(scope.shared, lint=Lint(), aliases=Aliases(), fixed=[])
        lower(
            trial := replace(scope, shared=aside, functions={}, flow=state, kinds={**scope.kinds}, lowered=[])
        )
        return [trial.flow]

    first = {name: Term(Name(name), start.term.kind) for name, start in starts.items()}
    return first and widened(first, on_the_side, "the state")


def starting_afresh(starts: Mapping[str, Start]) -> Body:
    """The statements that give the state its starting values."""
    return tuple(Let(name, start.term.expr, span=start.entry) for name, start in starts.items())


def read_refills(section: Entry, reader: Reader, script: list[ast.stmt], round_: Body) -> Iterator[Refill]:
    """Each deck that has `refill_below`, and that the round can deal from with these params."""
    for key in section.document.data.get("equipment", ()):
        if "refill_below" not in (section / key).value:
            continue
        entry, name = section / key / "refill_below", script_name(section / key)
        if (deck := reader.scope.shared.equipment.get(name)) is None or not _deals_from(script, name):
            hint = f"It keeps out what deal({name}) takes. What is rolled or spun is always put back."
            raise GameError(f'"{name}" has refill_below, and nothing is dealt from it', hint, entry.key)
        if (below := reader.count(entry, "refill_below")) > deck.size:
            hint = f"Give a number from 1 to {deck.size:,}."
            raise GameError(f'refill_below is {below:,}, and "{name}" holds only {deck.size:,}', hint, entry)
        for take in (let for let in shuffles(round_) if let.name == deck.stock and let.value != Const(None)):
            hint = "An earlier round may have dealt those cards. Deal them, or leave out refill_below."
            raise GameError(f'take cannot be used on "{name}", which has refill_below', hint, take.span)
        if any(draw.deck == deck for draw in draws(round_)):
            yield Refill(deck, below)


def _deals_from(script: list[ast.stmt], name: str) -> bool:
    for node in (part for statement in script for part in ast.walk(statement)):
        match node:
            case ast.Call(ast.Name("deal"), [ast.Name(deck), *_]) if deck == name:
                return True
    return False
