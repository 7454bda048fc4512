"""One series of a chart: a distribution cut down to what can be shown, with notes on what was cut."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from oddsmith.errors import listed
from oddsmith.model.values import Value
from oddsmith.presentation.charts.text_fit import fitted
from oddsmith.presentation.numbers import chance, rounded_up
from oddsmith.presentation.rows import Rows
from oddsmith.probability.distribution import Distribution, Share

MOST_NAMED = 30
"""How many values can each have their name on an axis."""

_LONG = 120
FAR_TAIL = 10**6
"""A long distribution loses each tail that has less than 1 chance in this many."""
_BULK, _CORNER = Fraction(9, 10), Fraction(1, 20)
_RAREST_PRIZE = 10**30
"""A value with less than 1 chance in this many is no prize, but the far end of a sum."""
_UNSEEN = Fraction(1, 10**9)
_COLUMNS = {"exactly": 0, "at_least": 1, "at_most": 2}


@dataclass(frozen=True)
class ChanceSeries:
    """One series of a chart. It stands for all the wagers or measures that share its distribution."""

    names: Sequence[str]
    distribution: Distribution
    shares: Mapping[Value, Share]
    """For each value that is shown, in order, the weight that is plotted."""

    @classmethod
    def of(cls, names: Sequence[str], rows: Rows, chart: str, quota: int) -> ChanceSeries:
        """`quota` is the most values to show, if they are not numbers."""
        whole = rows._distribution
        shown = set(_middle(whole) if whole.numeric else _likeliest(whole)[:quota])
        shares = {value: columns[_COLUMNS[chart]] for value, *columns in rows._ladder if value in shown}
        return cls(names, whole, shares)

    @property
    def name(self) -> str:
        return listed([fitted(name, 20) for name in self.names], most=2)

    @cached_property
    def far_end(self) -> Value | None:
        """The last value of a long tail, if what is shown has one."""
        return far_end(self.distribution, list(self.shares))

    @property
    def texts(self) -> list[str]:
        """Each chance in words, if there are few."""
        shares = self.shares.values() if len(self.shares) <= MOST_NAMED else ()
        return [chance(self.distribution.probability(share)) for share in shares]

    def heights(self, log: bool) -> list[float | None]:
        """The chances, or their logarithms, which do not underflow."""
        whole, weights = self.distribution.denominator, [least for least, _ in self.shares.values()]
        if log:
            return [math.log10(weight) - math.log10(whole) if weight else None for weight in weights]
        return [weight / whole for weight in weights]

    @cached_property
    def left_out(self) -> Fraction:
        """The chance of the values that are not drawn. It is 0 if they are only those that `error` covers."""
        whole = self.distribution
        hidden = sum(whole.weights[x] for x in whole.shown) - sum(whole.weights[x] for x in self.shares)
        is_covered = not hidden and whole.unresolved <= min(self.error, _UNSEEN)
        return Fraction(0) if is_covered else whole.unresolved + Fraction(hidden, whole.denominator)

    @cached_property
    def error(self) -> Fraction:
        """The most by which a chance that is drawn may be too low."""
        return Fraction(
            max(most - least for least, most in self.shares.values()), self.distribution.denominator
        )

    def note_of_cut(self, spell: Callable[[Value], str], chosen: str = "") -> Iterator[str]:
        """A note on any values that are left out.

        `chosen` says which values are shown, if they are not numbers and not simply the likeliest.
        """
        whole, values = self.distribution, list(self.shares)
        if self.left_out:
            shown = chosen or f"the {len(values):,} likeliest values"
            if whole.numeric:
                shown = f"the values from {spell(values[0])} to {spell(values[-1])}"
            cause = ": the chart" if whole.has_ends or whole.is_rounded else " is endless, and the chart"
            yield f"{self.name}{cause} shows {shown}. It leaves out a chance of {chance(self.left_out)}."


def note_of_error(error: Fraction) -> Iterator[str]:
    """Errors that no chart could show all get the same words, so that one note serves for every panel."""
    if error:
        most = "1e-9" if error <= _UNSEEN else rounded_up(error)
        yield f"The chances are approximate, and may be too low by up to {most}."


def distinct_distributions(named: Sequence[tuple[str, Rows]]) -> list[tuple[list[str], Rows]]:
    """Each different distribution, with the names of all that have it."""
    found: dict[object, tuple[list[str], Rows]] = {}
    for position, (name, rows) in enumerate(named):
        whole = rows._distribution
        common = math.gcd(*whole.weights.values()) if named[1:] else 1
        key = position if whole.rest else tuple((v, whole.weights[v] // common) for v in whole.values)
        found.setdefault(key, ([], rows))[0].append(name)
    return list(found.values())


def far_end(whole: Distribution, values: Sequence[Value]) -> Value | None:
    """The first or last of these rising values, if they are many and it ends a long tail.

    A tail is long if nine tenths of the chance lies within a twentieth of the range from an end, or from 0.
    """
    if not whole.numeric or len(values) <= MOST_NAMED:
        return None
    low, high = values[0], values[-1]
    corner, bulk = _CORNER * (high - low), _BULK * whole.denominator
    for middle in (low, high, 0):
        if whole.below(middle + corner, inclusive=True)[0] - whole.below(middle - corner)[0] >= bulk:
            return high if high - middle >= middle - low else low
    return None


def is_prize_table(whole: Distribution) -> bool:
    """Whether it has a long tail that ends in a top prize, or a worst loss, which a chart must show."""
    end = far_end(whole, whole.shown) if _has_both_ends(whole) else None
    return end is not None and whole.weights[end] * _RAREST_PRIZE > whole.denominator


def _has_both_ends(whole: Distribution) -> bool:
    """Whether all that is not listed lies between the values that are."""
    if not (whole.has_tail and whole.numeric and (shown := whole.shown)):
        return not whole.has_tail
    return all(shown[0] <= part.low and part.high <= shown[-1] for part in whole.rest)


def _middle(whole: Distribution) -> list[Value]:
    """The values to show. A long or endless distribution loses its far tails, unless it is a prize table."""
    values = whole.shown
    is_short = len(values) <= _LONG and _has_both_ends(whole) and far_end(whole, values) is None
    if is_short or is_prize_table(whole):
        return values
    weights = [whole.weights[value] for value in values]
    tail = sum(weights) // FAR_TAIL
    first, from_last = (bisect_left(list(accumulate(side)), tail) for side in (weights, weights[::-1]))
    return values[first : len(values) - from_last]


def _likeliest(whole: Distribution) -> list[Value]:
    return sorted(whole.shown, key=whole.weights.__getitem__, reverse=True)
