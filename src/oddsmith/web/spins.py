"""One round of a game with reels, as the screens that it shows in turn.

No feature is known here. The round is played with the functions of screens wrapped, so that each also notes
what it did: a new screen starts a **frame**, and reading what a screen pays marks that frame's wins.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any

from oddsmith.errors import Fault, UsageError, listed
from oddsmith.exact.choices.knowledge import asking
from oddsmith.model import areas
from oddsmith.model import operators as op
from oddsmith.model.areas import Area
from oddsmith.model.choices import chosen_text
from oddsmith.model.dealers import tell
from oddsmith.model.evaluator import action, evaluate
from oddsmith.model.game import Game, Wager, program_of
from oddsmith.model.nodes import Apply, Choice, Const, Draw, Expr, Let, Reroll, Spin, Trial
from oddsmith.model.paying import Win
from oddsmith.model.screens import Screen
from oddsmith.model.values import Names, Value, spelling
from oddsmith.presentation.document import Answer, Grid, Note, SheetBlock
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.numbers import Money, decimal
from oddsmith.probability.numbers import Number, is_number
from oddsmith.web.dealer import SeededDealer
from oddsmith.web.replies import reply
from oddsmith.web.source import HeldGame

_MOST_FRAMES, _MOST_ROUNDS = 200, 3_000
_CHANGES = {op.PUT: "Symbols put", op.COPY: "Cells copied", op.TUMBLE: "Tumble", op.READ: "Read again"}
_PAYS = (op.WIN, op.LINE_WIN, op.SCATTER_WIN, op.WINNERS)
_AREAS = (op.WHERE, op.WITHIN, op.COLUMNS, op.ROWS, op.SHIFT, op.UNION, op.INTERSECTION, op.DIFFERENCE)


class _Area(int):
    """An area, marked so that it is not shown as a number."""


@dataclass
class _Frame:
    """A screen, and what the script did with it."""

    screen: Screen
    title: str
    code: str
    """The call that made it."""
    new: Area = 0
    """The cells that this call changed, unless it was a spin."""
    read: set[op.Operator] = field(default_factory=set)
    """Which of `_PAYS` the script asked of it."""
    values: dict[str, Value] = field(default_factory=dict)
    """The numbers and texts that the script set, before it made another screen."""

    def wins(self) -> Iterator[Win]:
        screen = self.screen
        if self.read - {op.SCATTER_WIN}:
            yield from screen.wins
        if self.read & {op.WIN, op.SCATTER_WIN}:
            for symbol in screen.reels.scatters:
                if pay := screen.reels.pay(symbol, count := screen.count(symbol)):
                    yield Win(symbol, count, pay, screen.where([symbol]))


class _Recorder(SeededDealer):
    """Plays rounds of a game, and keeps the frames of the latest. Any choice is made at random."""

    def __init__(self, game: Game) -> None:
        super().__init__(0)
        self._program = program_of(game)
        self._play = action(tuple(map(self.watched, self._program.script)), self.draw)
        self.frames: list[_Frame] = []
        self.chosen: list[str] = []
        self._sources: list[Screen] = []
        """The screens that are in the middle of being changed. Such calls may be nested."""

    def play(self, seed: int) -> Names:
        self.random.seed(seed)
        self.start_round()
        self.frames, self.chosen, names = [], [], Names(self._program.state.start)
        try:
            self._play(names)
        except Fault as fault:
            tell(fault, self.story())
            raise
        return names

    def watched(self, node: Any) -> Any:
        """`node`, noting what it does to screens and to the user's names."""
        match node := node.map(self.watched):
            case Apply(operator, (screen, *others)) if operator in _CHANGES:
                changing = replace(node, arguments=(_through(self._changing, screen), *others))
                return _through(partial(self._changed, node), changing)
            case Apply(operator, (screen,)) if operator in _PAYS:
                paying = replace(node, arguments=(_through(partial(self._paying, operator), screen),))
                return _through(_Area, paying) if operator is op.WINNERS else paying
            case Apply(operator) if operator in _AREAS:
                return _through(_Area, node)
            case Let(name, value) if name.isidentifier():
                return replace(node, value=_through(partial(self._set, name), value))
            case Reroll(screen):
                return replace(node, screen=_through(self._changing, screen))
            case Draw(Trial(body, result)):
                return replace(node, source=Trial(tuple(map(self.watched, body)), self.watched(result)))
        return node

    def draw(self, draw: Draw, names: Names) -> Value:
        if isinstance(source := draw.source, Choice):
            option = self.random.choice(asking(source, names).options)
            self.chosen.append(f"{source.name} = {chosen_text(option, source)}")
            return option
        value = super().draw(draw, names)
        if isinstance(source, Spin):
            self.frames.append(_Frame(value, "Spin", _code(draw)))
        elif isinstance(source, Reroll):
            before = self._sources.pop()
            self.frames.append(_Frame(value, "Cells rerolled", _code(draw), _new(before, value)))
        return value

    def _changing(self, screen: Screen) -> Screen:
        self._sources.append(screen)
        return screen

    def _changed(self, node: Apply, screen: Screen) -> Screen:
        """A change that alters nothing has no frame, and nor has one that is only made again."""
        if screen not in (source := self._sources.pop(), self.frames[-1].screen):
            self.frames.append(_Frame(screen, _CHANGES[node.operator], _code(node), _new(source, screen)))
        return screen

    def _paying(self, operator: op.Operator, screen: Screen) -> Screen:
        next(frame for frame in reversed(self.frames) if frame.screen == screen).read.add(operator)
        return screen

    def _set(self, name: str, value: Value) -> Value:
        if self.frames and not isinstance(value, _Area) and (is_number(value) or type(value) in (str, bool)):
            self.frames[-1].values[name] = value
        return value


def _through(function: Callable[[Value], Value], expr: Expr) -> Expr:
    return Apply(op.Operator("watched", function), (expr,))


def _new(before: Screen, after: Screen) -> Area:
    """The cells that fell in, on a reel that tumbled, and elsewhere those whose symbol changed."""
    new = 0
    for reel, strip in enumerate(after.spun.strips):
        fallen = (before.stops[reel] - after.stops[reel]) % len(strip)
        for row, cell in enumerate(after.cells[reel]):
            if row < fallen if fallen else cell != before.cells[reel][row]:
                new |= areas.cell(reel, row)
    return new


def _code(node: Apply | Draw) -> str:
    return node.span.quote() if node.span else ""


def spin(source: HeldGame, wager: str | None, seed: int, until: str | None = None) -> Json:
    """The round with this seed or, with `until`, the first from it on in which something pays.

    That is the name of one of the wager's parts, or is empty for the wager itself.
    """
    program = program_of(game := source.game())
    recorder, bet = _Recorder(game), program.wagers.get(wager or "")
    paid = _paid(bet) if bet else {}
    wanted = paid.get(until) if until is not None else None
    for tried in range(seed, seed + _MOST_ROUNDS):
        names = recorder.play(tried)
        if wanted is None or evaluate(wanted, names) > 0:
            break
    else:
        what = f'"{until}"' if until else "this wager"
        raise UsageError(f"{what} paid in none of {_MOST_ROUNDS:,} rounds", "Press again to try more.")
    # A rule or a measure may itself change a screen, or read what one pays.
    amounts = {name: evaluate(recorder.watched(amount), names) for name, amount in paid.items()}
    measures = [
        [name, spelling(evaluate(recorder.watched(measure.value), names), measure.is_truth)]
        for name, measure in program.measures.items()
    ]
    money = Money(game.currency)
    verdict = _verdict(amounts.pop(""), bet, money) if bet else None
    facts = [[name, money(amount)] for name, amount in amounts.items()] + measures
    blocks = [verdict, Grid.of_facts(facts) if facts else None, *_notes(game, recorder, tried - seed + 1)]
    return reply(blocks) | {
        "seed": tried,
        "frames": [_shown(frame, money) for frame in recorder.frames[:_MOST_FRAMES]],
    }


def _paid(wager: Wager) -> dict[str, Expr]:
    """What comes back from each part, and under the empty name from the whole wager."""
    return {**wager.parts, "": Apply(op.ADD, (wager.net, Const(wager.stake)))}


def _verdict(paid: Number, wager: Wager, money: Money) -> Answer:
    if paid < 0:
        return Answer(f"This round loses {money(wager.stake - paid)}.")
    stake = f", on a stake of {money(wager.stake)}" * bool(wager.stake)
    return Answer(f"This round pays {money(paid) if paid else 'nothing'}{stake}.")


def _notes(game: Game, recorder: _Recorder, rounds: int) -> Iterator[SheetBlock]:
    if rounds > 1:
        yield Note(f"It took {rounds:,} rounds to come.")
    if program_of(game).state:
        yield Note("Each round here begins from the game's starting state.")
    if recorder.chosen:
        yield Note(f"Its choices were made at random: {listed(recorder.chosen, 'and', most=8)}.")
    if len(recorder.frames) > _MOST_FRAMES:
        yield Note(f"These are the first {_MOST_FRAMES} of its {len(recorder.frames):,} screens.")


def _shown(frame: _Frame, money: Money) -> Json:
    """A frame for a page. An area is a list of positions, each a reel and a row from 0."""
    screen, wins = frame.screen, list(frame.wins())
    known = dict.fromkeys(chain(screen.spun.pays, screen.spun.wilds, *screen.spun.strips))
    colours = {symbol: number for number, symbol in enumerate(known)}

    def told(win: Win) -> Json:
        pay = screen.reels.pay(win.symbol, win.size)
        working = f"{decimal(Fraction(win.amount, pay))} × {money(pay)} = " * (win.amount != pay)
        what, area = f"{win.size} of {spelling(win.symbol)}", list(areas.positions(win.area))
        return {"what": what, "pays": working + money(win.amount), "area": area}

    return {
        "title": frame.title,
        "code": frame.code,
        "cells": [[[spelling(cell), colours.get(cell)] for cell in reel] for reel in screen.cells],
        "new": list(areas.positions(frame.new)),
        "pays": money(sum(win.amount for win in wins)) if wins else None,
        "wins": list(map(told, wins)),
        "values": [[name, spelling(x, is_truth=type(x) is bool)] for name, x in frame.values.items()],
    }
