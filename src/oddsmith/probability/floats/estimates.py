"""Interval arithmetic in 60-digit decimals, whose exponents are wide enough for any compounded wealth.

`Estimate` is the working form of a bounded number. Unlike `figures.Approximate`, which users get, its ends
may be infinite, or far too large or small to write as fractions. Its operations round to the nearest
decimal, so a caller to whom the last digits matter allows for that with `LAST_DIGITS`.

All arithmetic on estimates must run under `decimal.localcontext(WIDE)`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import TypeAlias

from oddsmith.probability.figures import Approximate
from oddsmith.probability.numbers import WIDE, Number, real

EPSILON = 2.0**-53
"""The most that one operation on floats is off by, as a share of its result."""
FAINT = Decimal("1e-300")
"""No digits are promised of anything smaller."""
TOLERANCE = Decimal("1e-4")
"""A chance that may be off by more than this is not given."""
LAST_DIGITS = Decimal("1e-55")
"""A bound on the rounding of a few operations on these decimals, relative to their terms."""

_NINE_DIGITS = Decimal("1e-9")


def exp_less_one(power: Decimal) -> Decimal:
    """e^x − 1, with its digits kept however small x is."""
    if not power.is_finite() or not power:
        return power.exp() - 1
    with localcontext(prec=2 * WIDE.prec):
        return power.exp() - 1 if power.adjusted() > -WIDE.prec else power


@dataclass(frozen=True)
class Estimate:
    """A figure between `low` and `high`, which may be infinite. `value` is the best estimate.

    >>> with localcontext(WIDE):
    ...     total = Estimate.within(2, 1, 4) * 3 + 1
    >>> int(total.low), int(total.value), int(total.high)
    (4, 7, 13)
    """

    value: Decimal
    low: Decimal
    high: Decimal

    @classmethod
    def of(cls, figure: EstimateLike) -> Estimate:
        if isinstance(figure, Estimate):
            return figure
        if isinstance(figure, Approximate):
            return cls.within(figure.value, figure.low, figure.high)
        return cls(*[real(figure)] * 3)

    @classmethod
    def within(cls, *value_low_high: Number | float | Decimal) -> Estimate:
        """From a value, a low end and a high end. A value outside the ends is moved to the nearer."""
        value, low, high = map(real, value_low_high)
        return cls(min(max(value, low), high), low, high)

    @classmethod
    def around(cls, value: float | Decimal, error: float | Decimal) -> Estimate:
        return cls.within(value, real(value) - real(error), real(value) + real(error))

    @property
    def error(self) -> Decimal:
        """The furthest that the true figure can be from `value`."""
        return Decimal(0) if self.low == self.high else max(self.value - self.low, self.high - self.value)

    @property
    def has_nine_digits(self) -> bool:
        """Whether it is right to nine digits, or too small to have any."""
        return self.error <= _NINE_DIGITS * abs(self.value) or max(-self.low, self.high) < FAINT

    def map(self, monotone: Callable[[Decimal], Decimal]) -> Estimate:
        return Estimate(monotone(self.value), *sorted([monotone(self.low), monotone(self.high)]))

    def clipped(self, low: Number | float, high: Number | float) -> Estimate:
        return self.map(lambda end: min(max(end, real(low)), real(high)))

    def sharpened(self, other: Estimate) -> Estimate:
        """The intersection of two estimates of one figure."""
        best = other if 2 * (other.high - other.low) < self.high - self.low else self
        low, high = max(self.low, other.low), min(self.high, other.high)
        if low > high:  # Only the rounding of two figures that claim no error can bring this about.
            low, high = min(self.low, other.low), max(self.high, other.high)
        return Estimate.within(best.value, low, high)

    def complement(self) -> Estimate:
        """The chance that this does not happen."""
        if self.high == 0 or self.low >= 1:
            return Estimate.of(int(self.high == 0))
        return (1 - self + Estimate.around(0.0, LAST_DIGITS)).clipped(0, 1)

    def __add__(self, other: EstimateLike) -> Estimate:
        other = Estimate.of(other)
        return Estimate(self.value + other.value, self.low + other.low, self.high + other.high)

    def __neg__(self) -> Estimate:
        return Estimate(-self.value, -self.high, -self.low)

    def __sub__(self, other: EstimateLike) -> Estimate:
        return self + -Estimate.of(other)

    def __rsub__(self, other: EstimateLike) -> Estimate:
        return -self + other

    def __mul__(self, other: EstimateLike) -> Estimate:
        other = Estimate.of(other)
        corners = [x and y and x * y for x in (self.low, self.high) for y in (other.low, other.high)]
        return Estimate(self.value * other.value, min(corners), max(corners))

    __radd__ = __add__
    __rmul__ = __mul__


class Tie(Estimate):
    """A quantile that is one of its two bounds and nothing between, but rounding hides which."""


EstimateLike: TypeAlias = Estimate | Approximate | Number | float | Decimal
Known: TypeAlias = Fraction | Estimate
"""A figure that is exact, or else estimated."""


def at_least_once(chance: Known, tries: int) -> Estimate:
    """1 − (1 − p)^n, with its digits kept however small p is."""
    return Estimate.of(chance).map(lambda p: p * tries if p * tries < 1e-20 else 1 - (1 - p) ** tries)
