"""A discrete distribution in floats, with the error terms that bound any chance read from it.

Values lie on a lattice and stay exact: a row holds a whole number, its place, and its value is `origin +
step × place`. Only the chances are floats.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from oddsmith.probability.figures import Approximate
from oddsmith.probability.floats.estimates import EPSILON, Known, around, complement, in_decimals, within
from oddsmith.probability.numbers import Bound, Number, common_step

Floats: TypeAlias = NDArray[np.float64]
Wholes: TypeAlias = NDArray[Any]
"""Machine integers where they fit, and Python's own where they do not."""

DEEP = 1e-318
"""A floor so low that chances down to 1e-300 keep their digits when all below it is dropped."""

_Chance = TypeVar("_Chance", bound=Known, covariant=True)


class Split(NamedTuple, Generic[_Chance]):
    """The chances of being below, at and above some value."""

    below: _Chance
    at: _Chance
    above: _Chance


class Quantile(NamedTuple):
    """A quantile's best estimate, and the values between which it must lie."""

    value: Bound
    low: Bound
    high: Bound
    is_tie: bool = False
    """Whether it is one of two neighbours, and the chances are too close to the level to tell which."""


class TailMass(NamedTuple):
    """Probability that is not listed value by value. It lies somewhere from `low` to `high`."""

    chance: float
    low: Bound
    high: Bound


def wholes(numbers: Sequence[int] | Wholes, room: int = 1) -> Wholes:
    """Rising whole numbers as an array, of a type in which a sum of `room` of them cannot overflow."""
    fits = not len(numbers) or int(max(-numbers[0], numbers[-1])) * room < 2**62
    return np.array(numbers, dtype=np.int64 if fits else object)


def gathered(places: Wholes, chances: Floats) -> tuple[Wholes, Floats]:
    """The distinct places in rising order, each with the sum of its chances."""
    distinct, rows = np.unique(places, return_inverse=True)
    return distinct, np.bincount(rows, chances).astype(float)


@dataclass(frozen=True, eq=False)
class FloatDistribution:
    """The chances of the values `origin + step × place`, for rising whole places."""

    places: Wholes
    chances: Floats
    origin: Number = 0
    step: Number = 1
    tail_masses: tuple[TailMass, ...] = ()
    least: Bound = -math.inf
    most: Bound = math.inf
    """No value at all, listed or not, is outside `least` and `most`."""
    relative_error: float = 200 * EPSILON
    """How far rounding may have moved any chance, as a share of it."""
    absolute_error: float = 0.0
    """How far the chance of any range of values may be off besides, as from dropped entries."""
    fft_error: float = 0.0
    """The root of the sum of the squared errors that a Fourier transform left in the chances."""
    value_error: Number = 0
    """How far a listed value may be from the true one, where values were rounded."""

    @classmethod
    def of(cls, chances: Mapping[Any, float], **bounds: Any) -> FloatDistribution:
        """The distribution with these chances, on the coarsest lattice that holds its values."""
        values = sorted(chances)
        origin = values[0] if values else 0
        step = common_step(0, *(value - origin for value in values)) or 1
        places = wholes([(value - origin) // step for value in values])
        return cls(places, np.array([chances[value] for value in values], float), origin, step, **bounds)

    def __len__(self) -> int:
        return len(self.places)

    def value(self, row: int) -> Number:
        return self.origin + self.step * int(self.places[row])

    def values(self) -> list[Number]:
        places: list[int] = self.places.tolist()
        return [self.origin + self.step * place for place in places]

    @cached_property
    def span(self) -> int:
        """The distance from the first place to the last."""
        return int(self.places[-1] - self.places[0])

    @property
    def error(self) -> float:
        """How far the chance of any range of values may be off, apart from the relative error."""
        return self.absolute_error + self.fft_error * math.sqrt(len(self))

    def offsets(self, place: Number, unit: Number) -> Floats:
        """How far each place is above `place`, in units that keep it within a float's range."""
        whole = math.floor(place)
        if self.places.dtype != object and max(abs(whole), unit) < 2**62:
            return np.asarray((self.places - whole - float(place - whole)) / float(unit), float)
        top, bottom = Fraction(unit).as_integer_ratio()
        offsets = [(own - whole) * bottom / top for own in self.places.tolist()]
        return np.asarray(np.array(offsets) - float(Fraction(place - whole) / unit), float)

    def place_of(self, value: Number) -> Fraction:
        return Fraction(value - self.origin) / self.step

    def rows_to(self, value: Bound, *, inclusive: bool) -> int:
        """How many rows are below `value`."""
        return (bisect_right if inclusive else bisect_left)(range(len(self)), value, key=self.value)

    def cut(self, low: Bound, high: Bound) -> FloatDistribution:
        """The same distribution, with the rows below `low` and those above `high` made into tail masses."""
        first, last = self.rows_to(low, inclusive=False), self.rows_to(high, inclusive=True)
        outside = [(start, stop) for start, stop in [(0, first), (last, len(self))] if start < stop]
        if not outside or first >= last:
            return self
        tail_masses = [
            TailMass(self.chances[a:b].sum(), self.value(a), self.value(b - 1)) for a, b in outside
        ]
        return replace(self.only(slice(first, last)), tail_masses=(*self.tail_masses, *tail_masses))

    def above(self, floor: float) -> FloatDistribution:
        """Drop the rows whose chance is no more than `floor`, and count them as absolute error."""
        rows = self.chances > floor
        absolute_error = self.error + float(self.chances[~rows].sum())
        return replace(
            self,
            places=self.places[rows],
            chances=self.chances[rows],
            absolute_error=absolute_error,
            fft_error=0.0,
        )

    def only(self, rows: slice | NDArray[np.bool_]) -> FloatDistribution:
        """Just these rows, on the coarsest lattice that holds them."""
        if not len(places := self.places[rows]):
            return replace(self, places=places, chances=self.chances[rows])
        spacing = int(np.gcd.reduce(places - places[0])) or 1
        return replace(
            self,
            places=wholes((places - places[0]) // spacing),
            chances=self.chances[rows],
            origin=self.origin + self.step * int(places[0]),
            step=self.step * spacing,
        )

    # Chances

    def split(self, value: Number, tilt: float = 0.0, unit: Number = 1) -> Split[Approximate[Decimal]]:
        """The chances of being below, at and above `value`, each with its bounds.

        With a `tilt`, each row's chance is multiplied by e^−tilt for each `unit` that it is from `value`.
        That undoes exponential tilting, but for a constant factor.
        """
        if not self.least <= value <= self.most:
            return Split(*map(in_decimals, (int(value > self.most), 0, int(value < self.least))))
        start = self.rows_to(value - self.value_error, inclusive=False)
        stop = self.rows_to(value + self.value_error, inclusive=True)
        fading = np.ones(len(self))
        if tilt:
            fading = np.exp(-tilt * np.abs(self.offsets(self.place_of(value), Fraction(unit) / self.step)))
        blur = math.exp(min(tilt * float(Fraction(self.value_error) / unit), 700.0)) if tilt else 1.0

        def weight(rows: slice) -> Approximate[Decimal]:
            total = float(self.chances[rows] @ fading[rows])
            error = self.fft_error * float(np.linalg.norm(fading[rows]))
            return within(total, (total - error) / blur, (total + error) * blur)

        below, near, above = weight(slice(start)), weight(slice(start, stop)), weight(slice(stop, None))
        if self.value_error:
            half = within(near.value / 2, 0, near.high)
            below, near, above = below + half, within(0, 0, near.high), above + half
        sides = zip((below, near, above), split_tail_masses(self.tail_masses, value), strict=True)
        possible = (value > self.least, True, value < self.most)
        bounded = [self.bounded(listed + lumped) for listed, lumped in sides]
        return Split(*(side * int(can) for side, can in zip(bounded, possible, strict=True)))

    def bounded(self, chance: Approximate[Decimal]) -> Approximate[Decimal]:
        """Widen a sum of this distribution's chances by its relative and absolute errors."""
        return (chance * around(1.0, self.relative_error) + around(0.0, self.absolute_error)).clipped(0, 1)

    def quantile(self, level: Fraction, *, strict: bool = False) -> Quantile:
        """The least value with at least `level` at or below it, or with more if `strict`.

        A sum of chances too close to `level` to call is taken to equal it, and the bounds show both sides.
        """
        error = self.relative_error + self.error + len(self) * EPSILON
        lows = [(tail.low, tail.chance) for tail in self.tail_masses]
        highs = [(tail.high, tail.chance) for tail in self.tail_masses]
        low = max(shifted(self._reaching(float(level) - error, lows), -self.value_error), self.least)
        high = min(shifted(self._reaching(float(level) + error, highs), self.value_error), self.most)
        if (
            not self.value_error
            and error < 1e-9
            and not any(x.low <= high and low <= x.high > x.low for x in self.tail_masses)
        ):
            return Quantile(high if strict else low, low, high, is_tie=low != high)
        return Quantile(self._reaching(float(level), lows), low, high)

    @cached_property
    def running(self) -> Floats:
        """The cumulative chances of the rows."""
        return np.cumsum(self.chances)

    def _reaching(self, level: float, extras: Iterable[tuple[Bound, float]]) -> Bound:
        """The least value at which the cumulative chance reaches `level`.

        `extras` are further pairs of a value and a chance, which count along with the rows.
        """
        best: Bound = math.inf
        for position, chance in [(-math.inf, 0.0), *sorted(extras)]:
            level -= chance
            row = int(np.searchsorted(self.running, level))
            listed = -math.inf if level <= 0 else self.value(row) if row < len(self) else math.inf
            best = min(best, max(position, listed))
        return best


def shifted(bound: Bound, by: Bound) -> Bound:
    """`bound + by`, or the first that is infinite. With `+`, a long number and an infinity overflow."""
    return bound if isinstance(bound, float) else by if isinstance(by, float) else bound + by


def split_tail_masses(tail_masses: Sequence[TailMass], value: Number) -> Split[Approximate[Decimal]]:
    """Bounds on how much of the tail masses lies below, at and above `value`."""

    def share(surely: Iterable[bool], perhaps: Iterable[bool]) -> Approximate[Decimal]:
        low, high = (
            math.fsum(tail.chance for tail, counts in zip(tail_masses, which, strict=True) if counts)
            for which in (surely, perhaps)
        )
        return within(low, low, high)

    return Split(
        share((x.high < value for x in tail_masses), (x.low < value for x in tail_masses)),
        share(
            (x.low == value == x.high for x in tail_masses), (x.low <= value <= x.high for x in tail_masses)
        ),
        share((x.low > value for x in tail_masses), (x.high > value for x in tail_masses)),
    )


def cross_checked(split: Split[Approximate[Decimal]]) -> Split[Approximate[Decimal]]:
    """Each chance, sharpened by knowing that the three add up to 1."""
    below, at, above = split
    return Split(
        below.sharpened(complement(at + above)),
        at.sharpened(complement(below + above)),
        above.sharpened(complement(below + at)),
    )
