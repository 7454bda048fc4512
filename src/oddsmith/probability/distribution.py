"""The discrete distribution of one value, as whole weights over one denominator.

A loop can give a value endlessly many cases. Those that are not listed are summarised as remainders, and a
chance or a mean that depends on them comes out as an interval.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

from oddsmith.probability.figures import (
    Approximate,
    Missing,
    Quantity,
    at_least,
    between,
    minus,
    overlap,
    times,
)
from oddsmith.probability.numbers import Bound, Number, in_order, is_number, order, root_bounds

LEFT_OUT = Fraction(1, 10**12)
"""An endless distribution is listed until less than this is left."""

_UNBOUNDED = Missing.out_of_reach("no bound was found on what the cases left out would add to it")
_MAYBE_INFINITE = Missing.out_of_reach(
    "nothing bounds what the cases left out would add to it, and it could even be infinite"
)
_NOT_NUMBERS = Missing("does not apply: not every value is a number")


@dataclass(frozen=True)
class Remainder:
    """Cases that were not listed one by one, and what is known of their value.

    The value is between `low` and `high`; with both infinite it need not be a number. If `mean`
    is known, `square` is the mean square. Otherwise it is a bound on that, if there is one.
    Unless the remainder is `certain`, only some unknown part of its weight really occurs.
    """

    weight: int
    low: Any
    high: Any
    mean: Number | None = None
    square: Number | None = None
    certain: bool = True
    is_rounding: bool = False
    """Whether it stands for no cases of its own, but for what rounding may have taken from other weights."""
    means: tuple[Number, Number] | None = None
    """The least and the most that its mean can be."""

    @property
    def is_endless(self) -> bool:
        """Whether its values are known to be unbounded. Infinite ends alone may just mean ignorance."""
        ends = (self.low == -math.inf) + (self.high == math.inf)
        return self.certain and (ends == 1 or (ends == 2 and self.square is not None))


class KnownFigures(NamedTuple):
    """Figures of the same value that were found in another way, and may be tighter than its rows give."""

    mean: Quantity = _UNBOUNDED
    mean_square: Quantity = _UNBOUNDED
    least: Quantity | None = None
    greatest: Quantity | None = None


Share: TypeAlias = tuple[int, int]
"""The least and the most that a weight can be."""


@dataclass(frozen=True)
class Distribution:
    """Each listed value with its whole weight, whose chance is `weight / denominator`.

    `rest` summarises the cases that are not listed. A part of a distribution has a `mass` under 1.

    >>> net = Distribution({-10: 5, 40: 1}, 6)
    >>> net.mean, net.probability(net.above(0))
    (Fraction(-5, 3), Fraction(1, 6))
    """

    weights: Mapping[Any, int]
    denominator: int
    rest: Sequence[Remainder] = ()
    known: KnownFigures = field(default_factory=KnownFigures)

    @classmethod
    def of_parts(cls, parts: Iterable[Distribution]) -> Distribution:
        """The whole that is made of `parts`, which share a denominator."""
        weights: dict[Any, int] = defaultdict(int)
        rest: list[Remainder] = []
        for part in parts:
            rest += part.rest
            for value, weight in part.weights.items():
                weights[value] += weight
        return cls(dict(weights), part.denominator, rest)

    def widened(self, share: Number) -> Distribution:
        """This distribution, if each of its true weights may be more than it says by this share.

        >>> coin = Distribution({0: 499, 1: 499}, 1000).widened(Fraction(1, 200))
        >>> coin.at(1), coin.unresolved
        ((499, 501), Fraction(0, 1))
        """
        if not share:
            return self
        parts = [*(Remainder(weight, value, value) for value, weight in self.weights.items()), *self.rest]
        top, bottom = share.numerator, share.denominator
        doubt = [
            replace(part, weight=part.weight * top // bottom + 1, certain=False, is_rounding=True)
            for part in parts
        ]
        return replace(self, rest=[*self.rest, *doubt])

    @cached_property
    def is_rounded(self) -> bool:
        """Whether it was counted in floats, so that every weight has bounds."""
        return any(part.is_rounding for part in self.rest)

    @cached_property
    def has_ends(self) -> bool:
        """Whether the cases that are not listed are known to lie between finite ends."""
        return all(part.low != -math.inf and part.high != math.inf for part in self.rest)

    @cached_property
    def has_tail(self) -> bool:
        """Whether some cases are not listed."""
        return not all(part.is_rounding for part in self.rest)

    @cached_property
    def values(self) -> list[Any]:
        """The listed values, rising, with numbers before text."""
        return in_order(self.weights)

    @cached_property
    def values_and_ends(self) -> set[Any]:
        """The listed values, and the ends of the ranges that are not listed."""
        return {*self.weights, *(end for part in self.rest for end in (part.low, part.high))}

    @cached_property
    def numeric(self) -> bool:
        """Whether no value is known to be anything but a number."""
        return all(map(is_number, self.values[-1:])) and not any(
            isinstance(part.low, str | tuple) for part in self.rest
        )

    @cached_property
    def is_endless(self) -> bool:
        return any(part.is_endless for part in self.rest)

    @cached_property
    def unlisted(self) -> Fraction:
        """The probability that the listed values do not account for."""
        return 1 - Fraction(sum(self.weights.values()), self.denominator)

    @cached_property
    def _tail(self) -> Fraction:
        """The probability of the cases that are not listed. It is `unlisted`, but for rounding."""
        if not self.is_rounded:
            return self.unlisted
        tail = sum(part.weight for part in self.rest if not part.is_rounding)
        return min(self.unlisted, Fraction(tail, self.denominator))

    @cached_property
    def mass(self) -> Fraction | Approximate:
        """The total probability, of the listed values and the remainders together."""
        sure = sum(self.weights.values()) + sum(part.weight for part in self.rest if part.certain)
        doubt = sum(part.weight for part in self.rest if not part.certain)
        return self.probability((sure, min(sure + doubt, self.denominator)))

    def probability(self, share: Share, out_of: int = 1) -> Fraction | Approximate:
        """The chance that a range of weights stands for, multiplied by `out_of`.

        The best estimate is the low end, since most of the unlisted weight usually lies at other values.
        """
        low = Fraction(share[0] * out_of, self.denominator)
        return (
            low if share[0] == share[1] else between(low, Fraction(share[1] * out_of, self.denominator), low)
        )

    # Means

    @cached_property
    def mean(self) -> Quantity:
        return self._expectation(1, self.known.mean)

    @cached_property
    def mean_square(self) -> Quantity:
        return self._expectation(2, self.known.mean_square)

    @cached_property
    def variance(self) -> Quantity:
        variance = at_least(minus(self.mean_square, times(self.mean, self.mean)), 0)
        if not self.is_rounded or not isinstance(self.mean, Approximate):
            return variance
        # The two terms nearly cancel if the mean is large, and their errors do not. So measure from near it.
        centre = round(self.mean.value)
        rest = [_moved(part, -centre) for part in self.rest]
        moved = Distribution({value - centre: w for value, w in self.weights.items()}, self.denominator, rest)
        return overlap(variance, minus(moved.mean_square, times(moved.mean, moved.mean)))

    def _expectation(self, power: int, known: Quantity) -> Quantity:
        """E[value^power], with each remainder bounded, and narrowed by what is `known` already."""
        if not self.numeric:
            return _NOT_NUMBERS
        if isinstance(known, Fraction):
            return known
        low = high = _weighted_sum(self.weights, power)
        for part in self.rest:
            least, most = _moment_range(part, power)
            if isinstance(least, float) or isinstance(most, float):
                return overlap(known, _MAYBE_INFINITE if self.is_endless else _UNBOUNDED)
            low, high = low + part.weight * least, high + part.weight * most
        return overlap(between(Fraction(low, self.denominator), Fraction(high, self.denominator)), known)

    # Order

    @cached_property
    def _running(self) -> list[int]:
        """Cumulative weights: entry i is the total weight of the first i values."""
        return [0, *accumulate(self.weights[value] for value in self.values)]

    @cached_property
    def _keys(self) -> list[tuple[Any, ...]]:
        return list(map(order, self.values))

    @cached_property
    def _ends(self) -> tuple[_Ends, _Ends]:
        """The lows and the highs of the remainders."""
        anything = (-math.inf, math.inf)
        return _Ends((order(part.low), part) for part in self.rest), _Ends(
            ((math.inf,) if (part.low, part.high) == anything else order(part.high), part)
            for part in self.rest
        )

    def below(self, value: Any, *, inclusive: bool = False) -> Share:
        """The weight of the values under `value`."""
        key, bisect = order(value), bisect_right if inclusive else bisect_left
        listed = self._running[bisect(self._keys, key)]
        if not self.rest:
            return listed, listed
        lows, highs = self._ends
        started, ended = bisect(lows.keys, key), bisect(highs.keys, key)
        surely_above = self._running[-1] - listed + lows.certain[-1] - lows.certain[started]
        most = min(listed + lows.possible[started], self.denominator - surely_above)
        return listed + highs.certain[ended], most

    def above(self, value: Any, *, inclusive: bool = False) -> Share:
        """The weight of the values over `value`."""
        least, most = self.below(value, inclusive=not inclusive)
        if not self.is_rounded:
            return self.denominator - most, self.denominator - least
        # Taken from 1, a small chance would get the error of all the others.
        key, bisect, highs = order(value), bisect_left if inclusive else bisect_right, self._ends[1]
        listed = self._running[-1] - self._running[bisect(self._keys, key)]
        possible = highs.possible[-1] - highs.possible[bisect(highs.keys, key)]
        return self.denominator - most, min(self.denominator - least, listed + possible)

    def at(self, value: Any) -> Share:
        """The weight of `value`."""
        listed = self.weights.get(value, 0)
        if not self.rest:
            return listed, listed
        (lows, highs), key = self._ends, order(value)
        started = lows.possible[bisect_right(lows.keys, key)]
        ended = highs.possible[bisect_left(highs.keys, key)]
        return listed, listed + min(started - ended, self.denominator - self._running[-1])

    def within(self, low: tuple[Bound, bool], high: tuple[Bound, bool]) -> Distribution:
        """The part between two cut points. Each is a number, and whether the cut is just above it.

        A remainder that straddles a cut is kept, but not as `certain`.
        """

        def side(value: Bound) -> int:
            return ((value, False) >= low) + ((value, False) >= high)

        rest = [
            part
            if side(part.low) == side(part.high)
            else Remainder(part.weight, max(low[0], part.low), min(high[0], part.high), certain=False)
            for part in self.rest
            if side(part.low) <= 1 <= side(part.high)
        ]
        values = self.values[bisect_left(self.values, 1, key=side) : bisect_right(self.values, 1, key=side)]
        return Distribution({value: self.weights[value] for value in values}, self.denominator, rest)

    def ladder(self) -> list[tuple[Any, Share, Share, Share]]:
        """A row for each value in `shown`: the value, and the weights of =, ≥ and ≤ that value.

        Between the ends of remainders, only the listed weights change from one row to the next.
        """
        shown, weights, rungs = self.shown, self.weights, []
        keys = list(map(order, shown)) if self.rest else []
        ends = {key for side in self._ends for key in side.keys}
        cuts = {0, len(shown)}.union(
            bisect(keys, key) for key in ends for bisect in (bisect_left, bisect_right)
        )
        for start, stop in pairwise(sorted(cuts)):
            first = shown[start]
            (listed, at), (low, high) = self.at(first), self.above(first, inclusive=True)
            least, most = self.below(first, inclusive=True)
            if self.is_rounded:
                least = max(least, self.denominator - self.above(first)[1])
            doubt, least, most = at - listed, least - listed, most - listed
            for value in shown[start:stop]:
                weight = weights[value]
                least, most = _shifted(least, most, weight)
                rungs.append(
                    (value, (weight, weight + doubt if doubt else weight), (low, high), (least, most))
                )
                low, high = _shifted(low, high, -weight)
        return rungs

    @cached_property
    def shown(self) -> list[Any]:
        """The values worth showing: all but the far ends of unbounded tails.

        Values are dropped only while all that is left out, unlisted cases included, is under `LEFT_OUT`.
        """
        if not self.rest:
            return self.values
        values, first, last = self.values, 0, len(self.values)
        spare = math.ceil((LEFT_OUT - self._tail) * self.denominator)
        rises = any(part.high == math.inf for part in self.rest)
        falls = any(part.low == -math.inf for part in self.rest)
        while self.numeric and (rises or falls) and last - first > 1:
            bottom, top = self.weights[values[first]], self.weights[values[last - 1]]
            from_top = rises and not (falls and bottom < top)
            spare -= top if from_top else bottom
            if spare <= 0:
                break
            first, last = (first, last - 1) if from_top else (first + 1, last)
        return values[first:last]

    @cached_property
    def unresolved(self) -> Fraction:
        """The probability that `shown` leaves out."""
        hidden = self._running[-1] - sum(self.weights[value] for value in self.shown)
        return self._tail + Fraction(hidden, self.denominator)

    @cached_property
    def least_denominator(self) -> int:
        """The least common denominator of the probabilities shown."""
        return self.denominator // math.gcd(self.denominator, *map(self.weights.__getitem__, self.shown))

    def median(self) -> Quantity:
        """The least value with at least half the probability at or below it."""
        if not self.numeric:
            return _NOT_NUMBERS
        half = (self.denominator + 1) // 2
        index = bisect_left(self.values, half, key=lambda v: self.below(v, inclusive=True)[0])
        if index < len(self.values) and self.below(self.values[index])[1] < half:
            return Fraction(self.values[index])
        return Missing.out_of_reach("it turns on cases that were not listed")

    def least(self) -> Quantity:
        if self.values and all(part.low >= self.values[0] for part in self.rest):
            return Fraction(self.values[0])
        return self._not_found("lowest") if self.known.least is None else self.known.least

    def greatest(self) -> Quantity:
        if self.values and all(part.high <= self.values[-1] for part in self.rest):
            return Fraction(self.values[-1])
        return self._not_found("highest") if self.known.greatest is None else self.known.greatest

    def _not_found(self, end: str) -> Missing:
        why = "the distribution is endless" if self.is_endless else "some cases were not listed"
        return Missing(f"{why}, and no {end} value was found")


class _Ends:
    """The low (or high) ends of the remainders, sorted, with cumulative weights to bisect."""

    def __init__(self, ends: Iterable[tuple[tuple[Any, ...], Remainder]]) -> None:
        rising = sorted(ends, key=lambda end: end[0])
        self.keys = [key for key, _ in rising]
        self.possible = [0, *accumulate(part.weight for _, part in rising)]
        self.certain = [0, *accumulate(part.weight * part.certain for _, part in rising)]


def _weighted_sum(weights: Mapping[Any, int], power: int) -> Number:
    """Σ weight × value^power, adding whole numbers for as long as possible."""
    by_denominator: dict[int, int] = defaultdict(int)
    for value, weight in weights.items():
        by_denominator[value.denominator] += value.numerator**power * weight
    return sum(Fraction(total, bottom**power) for bottom, total in by_denominator.items())


def _moved(part: Remainder, by: int) -> Remainder:
    """The remainder with `by` added to its value."""
    mean, square = part.mean, part.square
    if square is not None:
        square += by**2 + 2 * (abs(by) * root_bounds(square)[1] if mean is None else by * mean)
    low, high = (end if isinstance(end, float) else end + by for end in (part.low, part.high))
    return replace(
        part, low=low, high=high, mean=None if mean is None else mean + by, square=square, means=None
    )


def _moment_range(part: Remainder, power: int) -> tuple[Bound, Bound]:
    """The range of the mean of value^power over a remainder, for each unit of its weight."""
    if part.certain and part.mean is not None and (moment := (part.mean, part.square)[power - 1]) is not None:
        return moment, moment
    if power == 2:
        farthest = max(-part.low, part.high) ** 2
        return 0, farthest if part.square is None else min(farthest, part.square)
    size = math.inf if part.square is None else root_bounds(part.square)[1]
    low, high = max(part.low, -size), min(part.high, size)
    if part.certain and part.means:
        return max(low, part.means[0]), min(high, part.means[1])
    return (low, high) if part.certain else (min(low, 0), max(high, 0))


def _shifted(low: int, high: int, by: int) -> Share:
    """Bounds that are equal stay one number, since long numbers are costly to make and to compare."""
    moved = low + by
    return moved, moved if low == high else high + by
