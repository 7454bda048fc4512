"""Translating a whole round into one function. Variables' forms are inferred by fixed-point iteration."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TypeVar

from oddsmith.compiler.codegen import Routine
from oddsmith.compiler.runtime import equipment, outcome_counts, seats
from oddsmith.compiler.runtime.lists import TOP
from oddsmith.compiler.translation import plays
from oddsmith.compiler.translation.boards import Board, board_of
from oddsmith.compiler.translation.constants import Constants
from oddsmith.compiler.translation.digits import Digits
from oddsmith.compiler.translation.forms import NEVER, Form, UncompilableError, widened
from oddsmith.compiler.translation.kept import Kept
from oddsmith.compiler.translation.operands import Writer
from oddsmith.compiler.translation.outcomes import Outcomes
from oddsmith.compiler.translation.plays import PlayScript
from oddsmith.compiler.translation.translator import Translator, slots_for
from oddsmith.limits import meter
from oddsmith.model.nodes import Body, Const, Draw, Equipment, Expr, Loop, Node, Reroll, Spin
from oddsmith.model.traversal import draws, walk_with_trials
from oddsmith.model.values import Value

_Written = TypeVar("_Written")

_PATIENCE = 4
"""After this many passes, a denominator that still grows is widened to one that varies at run time."""


@dataclass(frozen=True)
class Translation:
    """A round that is ready to compile, with what is needed to run it and decode its outcomes."""

    play: Routine
    """A `seats.Round`. The outcome of the first observable is the one that is settled."""
    constants: Constants
    outcomes: Outcomes
    loops: Sequence[Loop]
    """By their numbers, so that a halt for an endless loop can point at its source."""
    kept: Kept | None = None
    bet_denominator: int = 1
    """That of every bet which the play's script makes, or else `VARIES`."""


def translate(body: Body, observables: Sequence[Expr], play: PlayScript | None = None) -> Translation:
    """A function that plays `body` and counts the value of each observable, or else `UncompilableError`.

    `body` is a slice, and so shuffles each deck before it deals from it, unless `play` keeps that deck.
    """
    nodes = list(walk_with_trials([*body, *observables, *(play.nodes if play else ())]))
    return inferred(nodes, board_of(nodes), lambda to: _written(to, body, observables, play))


def inferred(nodes: Sequence[Node], board: Board | None, write: Callable[[Writer], _Written]) -> _Written:
    """Write code for `nodes` again and again, until each variable's form can hold all that it is given."""
    values = list(_constants_in(nodes))
    held: dict[Hashable, Form] = {}
    for attempt in count():
        before = dict(held)
        try:
            translation = write(Writer(Constants(values, board), held))
        except (SyntaxError, RecursionError):
            raise UncompilableError("its branches and loops are nested too deeply") from None
        if held == before:
            break
        if attempt >= _PATIENCE:
            held = {key: widened(before.get(key, NEVER), form) for key, form in held.items()}
    return translation


def _written(to: Writer, body: Body, observables: Sequence[Expr], play: PlayScript | None) -> Translation:
    """One pass: the source of the round, with the forms that are known so far."""
    counted = {deck.stock: deck for deck, _ in (play.refills if play else ())}
    decks = {draw.deck.stock: draw.deck for draw in draws(body) if draw.deck}
    sizes = {name: equipment.SLOTS + 2 * slots_for(deck) for name, deck in decks.items()}
    sizes |= {name: 1 + len(deck.faces) for name, deck in counted.items()}
    stocks = {name: to.constants.place([0] * size) for name, size in sizes.items()}
    within, outcomes = Translator(to, stocks, counted, Digits.of(body)), Outcomes()
    kept, denominator = None, 1
    with to.function("play", "memory, counts, random, seat, rules, settle"):
        to.line(f"memory[{TOP}], steps = {TOP + 1}, {meter().limits.steps}")
        within.limit_folds()
        if play:
            kept = plays.start_round(within, play)
        within.script(body)
        entries = [outcomes.entry(within, 0, observables[0], partial(plays.note_result, to, play))]
        entries += [outcomes.entry(within, at, expr) for at, expr in enumerate(observables[1:], 1)]
        step = f"counts[{entries[0].name} + {outcome_counts.STEP}:]"
        if play and kept:
            denominator = plays.end_round(within, play, kept, step, outcomes, len(observables))
        else:
            to.line(to.call(seats.end_round, "seat", step, "rules", "settle"))
        for entry in entries:
            to.line(f"counts[{entry.name} + {outcome_counts.COUNT}] += 1")
    return Translation(to.names["play"], to.constants, outcomes, within.loops, kept, denominator)


def _constants_in(nodes: Sequence[Node]) -> Iterator[Value]:
    for node in nodes:
        match node:
            case Const(value):
                yield value
            case Draw(Equipment(faces=faces)) | Reroll(die=Equipment(faces=faces)):
                yield faces
            case Draw(Spin(reels)):
                yield reels.name, reels.strips
