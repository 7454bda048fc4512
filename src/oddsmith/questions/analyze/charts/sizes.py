"""A panel for a slot's wins, which take thousands of values over several powers of ten.

The chart `exactly` is a histogram with edges at 1, 2, 5, 10 and so on. The others are steps on a log axis.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count, groupby, pairwise

from oddsmith.presentation.charts.description import Axis, Bars, ChartMark, Line, Panel
from oddsmith.presentation.charts.text_fit import fitted
from oddsmith.presentation.numbers import PERCENT, chance, decimal, rounded_up
from oddsmith.presentation.rows import distribution_of
from oddsmith.probability.distribution import Distribution, Share
from oddsmith.probability.numbers import Number
from oddsmith.questions.analyze.charts.overlays import CHANCE_LABELS
from oddsmith.questions.analyze.charts.series import MOST_NAMED
from oddsmith.questions.analyze.results import MeasureResult, WagerResult

_WIDE, _WIDEST = 100, 10**12
"""The range in which the ratio of the greatest size to the least above 0 must lie."""
_FAR_TAIL = 10**9
"""An endless distribution loses the tail that has less than 1 chance in this many."""
_STEPS_PER_DECADE = 200


@dataclass(frozen=True)
class SizeSeries:
    """One series. A size is a measure's value, or what comes back from a wager, in stakes."""

    name: str
    whole: Distribution
    stake: Fraction | None

    @classmethod
    def of(cls, name: str, result: WagerResult | MeasureResult) -> SizeSeries | None:
        """None unless the sizes are many, far apart, and never negative."""
        whole, stake = distribution_of(result.distribution), getattr(result, "stake", None)
        if stake == 0 or not whole.numeric or len(whole.shown) <= MOST_NAMED:
            return None
        sizes = cls(fitted(name, 20), whole, stake)
        if sizes.size(whole.shown[0]) < 0 or len(sizes.values) <= MOST_NAMED:
            return None
        return sizes if _WIDE <= sizes.greatest / sizes.least <= _WIDEST else None

    def size(self, value: Number) -> Fraction:
        return value / self.stake + 1 if self.stake else Fraction(value)

    def value(self, size: Number) -> Number:
        return (size - 1) * self.stake if self.stake else size

    @cached_property
    def values(self) -> list[Number]:
        """Those with a size above 0, short of an endless tail."""
        whole, shown = self.whole, self.whole.shown
        far = whole.denominator // _FAR_TAIL if whole.has_tail else 0
        end = bisect_left(shown, True, key=lambda value: whole.above(value, inclusive=True)[0] < far)
        return shown[shown[0] == self.value(0) : end]

    @property
    def least(self) -> Fraction:
        return self.size(self.values[0])

    @property
    def greatest(self) -> Fraction:
        return self.size(self.values[-1])

    def bands(self, edges: Sequence[Fraction]) -> list[Share]:
        """The weight of size 0, then of sizes from each edge up to the next, and from the last edge on."""
        under = [self.whole.below(self.value(edge)) for edge in edges]
        steps = pairwise([(0, 0), *under, (self.whole.denominator,) * 2])
        return [(max(after[0] - before[1], 0), after[1] - before[0]) for before, after in steps]

    def corners(self) -> dict[Number, float]:
        """Enough values to draw a staircase by, each with its place on a log axis."""
        places = [(value, _log(*self.size(value).as_integer_ratio())) for value in self.values]
        cells = (list(cell) for _, cell in groupby(places, lambda place: place[1] * _STEPS_PER_DECADE // 1))
        return dict(place for cell in cells for place in (cell[0], cell[-1]))

    def notes(self, chart: str) -> Iterator[str]:
        whole = self.whole
        if chart != "exactly" and (nothing := whole.at(self.value(0)))[0]:
            yield f"{self.name}: 0 is off the log scale. Its chance is {chance(whole.probability(nothing))}."
        if chart != "exactly" and (beyond := whole.above(self.values[-1]))[0]:
            rest = chance(whole.probability(beyond))
            yield f"{self.name}: the chart stops at {decimal(self.greatest)}. More has a chance of {rest}."
        if whole.unlisted:
            bound = rounded_up(2 * whole.unlisted)
            yield f"{self.name}: the chances are approximate, and may be too low by up to {bound}."


def sizes_panel(series: Sequence[SizeSeries], chart: str) -> Panel:
    label, is_log = "Win, in stakes" if series[0].stake else "Value", chart != "at_most"
    y = Axis(CHANCE_LABELS[chart] + ", log scale" * is_log, PERCENT, log=is_log, from_zero=True)
    if chart != "exactly":
        return Panel(Axis(f"{label}, log scale", log=True), y, [_staircase(one, chart) for one in series])
    edges = _edges(min(one.least for one in series), max(one.greatest for one in series))
    names = ["0", *(f"{decimal(a)}–{decimal(b)}" for a, b in pairwise(edges)), f"{decimal(edges[-1])}+"]
    x = Axis(f"{label}, in bands that include their lower ends", categories=names)
    return Panel(x, y, [_banded(one, edges, is_alone=len(series) == 1) for one in series])


def _edges(least: Fraction, greatest: Fraction) -> list[Fraction]:
    """1, 2, 5, 10 and so on, from the last that is not above `least` to the last not above `greatest`."""
    first = math.floor(_log(*least.as_integer_ratio())) - 1
    edges: list[Fraction] = []
    for edge in (digit * Fraction(10) ** power for power in count(first) for digit in (1, 2, 5)):
        if edge > greatest:
            break
        edges = [*edges, edge] if edge > least else [edge]
    return edges


def _banded(one: SizeSeries, edges: Sequence[Fraction], is_alone: bool) -> ChartMark:
    shares = one.bands(edges)
    xs, ys = range(len(shares)), [_log(low, one.whole.denominator) if low else None for low, _ in shares]
    texts = [chance(one.whole.probability(share)) for share in shares]
    return Bars(one.name, xs, ys, 0.8, texts) if is_alone else Line(one.name, xs, ys)


def _staircase(one: SizeSeries, chart: str) -> Line:
    whole, corners = one.whole, one.corners()
    if chart == "at_least":
        ys = [_log(whole.above(value, inclusive=True)[0], whole.denominator) for value in corners]
    else:
        ys = [whole.below(value, inclusive=True)[0] / whole.denominator for value in corners]
    return Line(one.name, list(corners.values()), ys, step="before" if chart == "at_least" else "after")


def _log(top: int, bottom: int) -> float:
    """The logarithm of a ratio whose terms may be too large for floats."""
    return math.log10(top) - math.log10(bottom)
