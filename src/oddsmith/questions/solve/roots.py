"""The root nearest to a starting point, by bracketing and interpolation. It knows nothing of games.

The function can only be sampled, and may have jumps, poles, and places where it has no value. All samples
stand in one sorted table, which begins as a grid of untried points. Each turn takes one more sample in an
"open" subinterval, one that may still hide a root: first where the sign changes, and otherwise nearest to the
start. The search ends when no open subinterval is nearer than the best root. It can miss a root of which the
samples show no sign.
"""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby, pairwise
from typing import TypeAlias

from oddsmith.probability.figures import Approximate, enclosure
from oddsmith.questions.solve.guesses import coarse_grid, fine_grid
from oddsmith.questions.solve.subintervals import FINE, SIGNS, Sample, SampleState, Subinterval

Root: TypeAlias = Fraction | Approximate
"""Exact, or known to lie between two bounds."""
SampledFunction: TypeAlias = Callable[[Fraction], Fraction | Approximate | SampleState]
"""Where it has no value, it gives `REFUSED` or `COSTLY`."""

MOST_SAMPLES = 600

_NUDGE = Fraction(1, 1_000_003)
_BEYOND = Sample(Fraction(0), SampleState.UNTRIED)
"""Padding for the ends of the table, so that every subinterval has a neighbour on each side."""
_WIDTHS = 16
"""How far outside a bracket, in widths of it, to sample so as to tell a root from a jump or a pole."""


class RootSearch:
    """One search.

    `hints` are more points to try. If `is_sparse`, it begins with a coarse grid, not the fine one.

    >>> search = RootSearch(lambda x: 9 * x * x - 4, start=Fraction(1))
    >>> search.run()
    >>> search.answer()
    Fraction(2, 3)
    """

    def __init__(
        self,
        function: SampledFunction,
        start: Fraction,
        hints: Sequence[Fraction] = (),
        *,
        is_sparse: bool = False,
    ) -> None:
        self.start, self.is_sparse, self._function = start, is_sparse, function
        self.grain = self._grain()
        """What every value must be a multiple of, if anything."""
        points = sorted((coarse_grid if is_sparse else fine_grid)(start, self.grain, hints) - {start})
        self._table = [Sample(x, SampleState.UNTRIED) for x in points]
        self._subinterval = cache(Subinterval)
        self._closed_on = cache(self._root_within)
        self._gap: Callable[[Sample], Fraction] = cache(lambda sample: abs(sample.x - start))
        self._take(start)

    def run(self, may_go_on: Callable[[], bool] = lambda: True) -> None:
        """Take samples until nothing nearer than the best root is open, or the budget is spent."""
        for turn in range(MOST_SAMPLES):
            if not (pressing := self._open_subintervals()) or not may_go_on():
                return
            subinterval = min(
                pressing, key=lambda each: (not each.crosses, each.is_costly, self._distance(each))
            )
            self._take(subinterval.next_point(halving=turn % 3 == 2))

    def fill_in(self) -> None:
        """Add the fine grid to a search that began with the coarse one."""
        grid = fine_grid(self.start, self.grain, ()) - {sample.x for sample in self._table}
        self._table += [Sample(x, SampleState.UNTRIED) for x in grid]
        self._table.sort(key=lambda sample: sample.x)
        self.is_sparse = False

    def roots(self) -> list[Root]:
        """The roots found so far, nearest first. Of two as near, the higher is first."""
        runs = [list(run) for _, run in groupby(self._table, key=lambda sample: sample.state)]
        found = [*self._exact(runs), *_bracketed(runs)]
        found += [root for each in self._subintervals() if each.crosses and (root := self._closed_on(each))]
        return sorted(found, key=lambda root: (self._reach(root), -enclosure(root).value))

    def answer(self) -> Root | None:
        """The nearest root.

        Where a whole interval of roots has no nearest, it is a round one close to its end.
        """
        root = self._nearest()
        if not isinstance(root, Fraction) or not self.is_flat or _is_simple(root):
            return root
        away = math.ceil if root > self.start else math.floor
        rounded = (Fraction(away(root * 10**places), 10**places) for places in range(9))
        return next((x for x in rounded if self._function(x) == 0), root)

    @property
    def is_flat(self) -> bool:
        """Whether the sample next to the nearest root is a root too."""
        root = self._nearest()
        return any(
            a.state is b.state is SampleState.ZERO and root in (a.x, b.x) for a, b in pairwise(self._table)
        )

    @property
    def samples(self) -> list[Sample]:
        """The samples that have a value, in rising order of x."""
        return [sample for sample in self._table if sample.has_value]

    @property
    def is_complete(self) -> bool:
        """Whether no place nearer than the answer was left unexplored for want of work."""
        reach = self._best_reach()
        costly = (each for each in self._subintervals() if each.is_costly)
        is_open = self.is_sparse or self._open_subintervals()
        return not is_open and all(self._distance(each) >= reach for each in costly)

    def nearest_change_of_sign(self) -> tuple[Fraction, Fraction] | None:
        signed = (sample for sample in self._table if sample.state in SIGNS)
        changes = [(a.x, b.x) for a, b in pairwise(signed) if a.state is not b.state]
        return min(changes, key=lambda ends: min(abs(x - self.start) for x in ends), default=None)

    def closest(self) -> Fraction:
        """Where the function came closest to 0. Of points as good, it is the simplest, then the nearest."""
        return min(self.samples, key=lambda each: (abs(each.y), each.x.denominator, self._gap(each))).x

    def _grain(self) -> Fraction | None:
        """1 over the start's denominator, if values just either side of the start are refused."""
        nudge = _NUDGE * min(abs(self.start) or 1, 1)
        is_alone = all(self._function(self.start + step) is SampleState.REFUSED for step in (nudge, -nudge))
        return Fraction(1, self.start.denominator) if is_alone else None

    def _take(self, x: Fraction) -> None:
        at = bisect.bisect_left(self._table, x, key=lambda sample: sample.x)
        replaced = sum(sample.x == x for sample in self._table[at : at + 1])
        self._table[at : at + replaced] = [Sample.of(x, self._function(x))]

    def _subintervals(self) -> list[Subinterval]:
        row = [_BEYOND, *self._table, _BEYOND]
        return [self._subinterval(*row[at : at + 4], self.grain) for at in range(len(row) - 3)]

    def _open_subintervals(self) -> list[Subinterval]:
        reach = self._best_reach()
        return [each for each in self._subintervals() if each.is_open and self._distance(each) < reach]

    def _distance(self, subinterval: Subinterval) -> Fraction:
        return min(self._gap(subinterval.low), self._gap(subinterval.high))

    def _reach(self, root: Root) -> Fraction:
        """The furthest that the root may be from the start."""
        bounds = enclosure(root)
        return max(self.start - bounds.low, bounds.high - self.start)

    def _nearest(self) -> Root | None:
        return next(iter(self.roots()), None)

    def _best_reach(self) -> Fraction | float:
        return math.inf if (root := self._nearest()) is None else self._reach(root)

    def _exact(self, runs: list[list[Sample]]) -> Iterator[Root]:
        """One root for each run of samples that are exactly 0: the nearest to the start."""
        return (min(run, key=self._gap).x for run in runs if run[0].state is SampleState.ZERO)

    def _root_within(self, subinterval: Subinterval) -> Root | None:
        """The root in a change of sign that has been narrowed fully, or None if it is a jump or a pole.

        Just outside a root, the function goes on in the direction in which it crossed. Beside a jump it is
        nearly level, and beside a pole it turns back.
        """
        if subinterval.is_open or self.grain:
            return None
        low, high, step = subinterval.low, subinterval.high, _WIDTHS * subinterval.width
        for end, other, x in ((low, high, low.x - step), (high, low, high.x + step)):
            outside = Sample.of(x, self._function(x))
            if outside.has_value and (outside.y - end.y) / (end.y - other.y) >= 1:
                return Approximate(low.x - low.y * subinterval.width / (high.y - low.y), low.x, high.x)
        return None


def _bracketed(runs: list[list[Sample]]) -> Iterator[Root]:
    """One root for each run of samples whose bounds include 0, and that lies between opposite signs."""
    for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
        if run[0].state is SampleState.UNSURE and {before[-1].state, after[0].state} == SIGNS:
            yield Approximate(min(run, key=lambda sample: abs(sample.y)).x, before[-1].x, after[0].x)


def _is_simple(x: Fraction) -> bool:
    """Whether the fraction is far simpler than one that narrowing a bracket would reach by chance."""
    return not x or (abs(x) > FINE and abs(x.numerator) * x.denominator * FINE < Fraction(1, 1_000))
