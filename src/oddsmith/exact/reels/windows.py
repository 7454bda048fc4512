"""Working out, one reel at a time, what a reelwise `Look` sees of each window.

Its body is run on a screen on which every other reel is empty. Each of its views is then either a line win,
for which the fold needs the changed window, or a sum of **tallies** over the reels, such as a symbol's count.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from oddsmith.errors import Fault, pointing_at
from oddsmith.exact.reels.looks import (
    ALL_COUNTS,
    AREA,
    FAULT_CHECK,
    SORTED_CELLS,
    SPUN,
    screen_with_counts,
    symbol_counts,
)
from oddsmith.exact.reels.rerolls import rerolled
from oddsmith.limits import meter
from oddsmith.model import areas
from oddsmith.model import operators as op
from oddsmith.model.evaluator import compiled
from oddsmith.model.nodes import Apply, Body, Draw, Expr, Let, Node, Reroll
from oddsmith.model.operators import Failure
from oddsmith.model.reels import Reels, Window
from oddsmith.model.screens import Screen
from oddsmith.model.slices import sliced_for
from oddsmith.model.values import Names, Table, Value
from oddsmith.probability.numbers import tidy

_STEPS_PER_VIEW = 20


class ReelResult(NamedTuple):
    """What the fold needs of one way for a reel to stop: the window of each paid screen, and tallies."""

    windows: tuple[Window, ...]
    tallies: tuple[int, ...]


ReelResults: TypeAlias = tuple[Mapping[ReelResult, int], ...]
"""For each reel, its results with their weights."""
_Label: TypeAlias = tuple[int, Hashable]
"""The position of a view, and what one of its tallies counts."""


class Windows:
    """What each reel adds to some views (`results`), and how the views follow from the totals of that."""

    def __init__(self, reels: Reels, body: Body, views: Sequence[Apply], names: Names) -> None:
        self.views, self._names = views, names
        self.body = sliced_for(body, frozenset().union(*(view.reads for view in views)))[0]
        self._code = {id(x): compiled(x) for x in (*self._lets(), *(a for x in views for a in x.arguments))}
        self._screens: dict[int, Screen] = {}
        """For each view of a screen, one such screen, which has the rules that it is paid by."""
        self._failures: dict[tuple[int, str], Failure] = {}
        shown = [self._shown(reels, reel) for reel in range(len(reels.strips))]
        self._paid = [i for i in self._screens if views[i].operator is op.LINE_WIN]
        self.paid_by = tuple(self._screens[i].reels for i in self._paid)
        """The rules of each screen whose line win is wanted."""
        rows = [tallies for cases in shown for _, tallies, _ in cases]
        columns = {
            label: tuple(x.get(label, 0) for x in rows) for label in {x: 0 for own in rows for x in own}
        }
        order = sorted(set(filter(any, columns.values())))  # Tallies that always agree are kept once.
        self._places = {label: order.index(column) for label, column in columns.items() if any(column)}
        tallies = iter(list(zip(*order, strict=True)) or [()] * len(rows))
        self.results: ReelResults = tuple(self._merged_cases(cases, tallies) for cases in shown)

    @property
    def is_plain(self) -> bool:
        """Whether the body meets no fault and draws nothing."""
        return not self._failures and all(isinstance(statement, Let) for statement in self.body)

    def _lets(self) -> Iterator[Expr]:
        return (statement.value for statement in self.body if isinstance(statement, Let))

    def _merged_cases(self, cases: list[_Case], tallies: Iterator[tuple[int, ...]]) -> Table:
        results = Counter[ReelResult]()
        for windows, _, weight in cases:
            paid = tuple(windows.get(i) or (None,) * self._screens[i].reels.rows for i in self._paid)
            results[ReelResult(paid, next(tallies))] += weight
        return Table(results)

    # From windows to tallies

    def _shown(self, reels: Reels, reel: int) -> list[_Case]:
        """Each way for one reel to stop and be changed."""
        weights = Counter[Window]()
        for landing in reels.landings[reel]:
            weights[landing.window] += landing.weight
        names = {name: _only(value, reel) for name, value in self._names.items()}
        blank = Screen(reels, reels, (0,) * len(reels.strips), ((),) * len(reels.strips))
        cases = [(names | {SPUN: _with(blank, reel, window)}, weight) for window, weight in weights.items()]
        for statement in self.body:
            cases = self._after(statement, cases)
        meter().spend(_STEPS_PER_VIEW * len(cases) * len(self.views))
        return [self._case(names, weight, reel) for names, weight in cases]

    def _after(self, statement: Node, cases: list[tuple[Names, int]]) -> list[tuple[Names, int]]:
        meter().spend(_STEPS_PER_VIEW * len(cases))
        if isinstance(statement, Let):
            for names, _ in cases:
                names[statement.name] = self._value(statement.value, names)
            return cases
        assert isinstance(statement, Draw)
        (name,), results = statement.writes, [_rerolled(statement, names) for names, _ in cases]
        meter().check("states", sum(map(len, results)), "this reroll can give {} windows")
        over = math.lcm(*(sum(own.values()) for own in results))
        return [
            (names | {name: screen}, weight * ways * scale)
            for (names, weight), own in zip(cases, results, strict=True)
            for scale in [over // sum(own.values())]
            for screen, ways in own.items()
        ]

    def _value(self, expr: Node, names: Names) -> Value:
        try:
            return _failure(expr, names) or self._code[id(expr)](names)
        except Fault as fault:
            return Failure(fault)

    def _case(self, names: Names, weight: int, reel: int) -> _Case:
        windows, tallies = {}, dict[_Label, int]()
        for i, view in enumerate(self.views):
            if failure := _failure(view, names):
                self._failures.setdefault((i, failure.fault.message), failure)
                tallies[i, self._failures[i, failure.fault.message]] = 1
                continue
            first, *others = (self._code[id(argument)](names) for argument in view.arguments)
            if isinstance(first, Screen):
                self._screens[i], windows[i] = first, first.cells[reel]
            tallies |= {(i, label): n for label, n in _tallies(view.operator, reel, first, *others).items()}
        return _Case(windows, tallies, weight)

    # From the totals of the tallies to the views

    def values(self, tallies: tuple[int, ...]) -> list[Value]:
        """The value of each view, from the totals of the tallies. A line win is for `paid` to fill in."""
        totals = [Counter[Hashable]() for _ in self.views]
        for (i, label), place in self._places.items():
            totals[i][label] = tallies[place]
        return [self._result(i, +own) for i, own in enumerate(totals)]

    def paid(self, values: Sequence[Value], wins: Sequence[Value]) -> tuple[Value, ...]:
        """`values`, with the line win of each of `paid_by`."""
        filled = list(values)
        for i, win in zip(self._paid, wins, strict=True):
            filled[i] = filled[i] or win
        return tuple(filled)

    def _result(self, position: int, totals: Counter[Hashable]) -> Value:
        operator, screen = self.views[position].operator, self._screens.get(position)
        if failures := [label for label in totals if isinstance(label, Failure)]:
            return failures[0]
        if screen and operator is op.SCATTER_WIN:
            return tidy(sum(screen.reels.pay(symbol, totals[symbol]) for symbol in screen.reels.scatters))
        if screen and operator is SORTED_CELLS:
            return screen_with_counts(screen, totals)
        if operator is AREA:
            return sum(rows << areas.STRIDE * reel for reel, rows in totals.items() if isinstance(reel, int))
        return Table(totals) if operator is ALL_COUNTS else totals.total()


class _Case(NamedTuple):
    """One way for a reel to stop and be changed. Its windows are by the positions of their views."""

    windows: dict[int, Window]
    tallies: dict[_Label, int]
    weight: int


def _tallies(operator: op.Operator, reel: int, first: Value, *others: Value) -> Mapping[Hashable, int]:
    """What one reel adds to a view of `first`."""
    if operator in (op.LINE_WIN, FAULT_CHECK):
        return {}
    if operator is op.SCATTER_WIN:
        return {symbol: first.count(symbol) for symbol in first.reels.scatters}
    if operator is SORTED_CELLS:
        return symbol_counts(first, *others)
    if operator in (AREA, op.SIZE):
        return {reel if operator is AREA else None: operator.apply(areas.rows_on(first, reel))}
    found = operator.apply(first, *others)
    return found if operator is ALL_COUNTS else {None: found}


def _rerolled(draw: Draw, names: Names) -> Mapping[Value, int]:
    assert isinstance(draw.source, Reroll)
    if failure := _failure(draw.source, names):
        return {failure: 1}
    try:
        with pointing_at(draw.span):
            return rerolled(draw.source, names)
    except Fault as fault:
        return {Failure(fault): 1}


def _failure(node: Node, names: Names) -> Failure | None:
    """A failure among the values that `node` reads, if there is one."""
    return next((names[name] for name in node.reads if isinstance(names[name], Failure)), None)


def _with(screen: Screen, reel: int, window: Window) -> Screen:
    """`screen`, with nothing but this window."""
    return replace(screen, cells=tuple(window if at == reel else () for at in range(len(screen.cells))))


def _only(value: Value, reel: int) -> Value:
    return _with(value, reel, value.cells[reel]) if isinstance(value, Screen) else value
