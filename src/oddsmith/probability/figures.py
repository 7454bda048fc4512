"""Figures that are exact, bounded or missing, and interval arithmetic on them.

A `Quantity` is a `Fraction` if it is known exactly, an `Approximate` if it is known to lie in an interval,
and `Missing` otherwise. `plus`, `minus`, `times`, `at_least` and `ratio` take any of the three. A missing
operand gives a missing result, and an interval of no width becomes a fraction.

>>> float(times(between(1, 2), 3).high)
6.0
>>> plus(Missing("does not apply"), 1)
Missing(reason='does not apply')
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from oddsmith.advice import Infinite, OutOfReach
from oddsmith.probability.numbers import WIDE, Number, real, root_bounds

if TYPE_CHECKING:
    import typing_extensions

    End = typing_extensions.TypeVar("End", Fraction, Decimal, default=Fraction)
else:
    End = TypeVar("End", Fraction, Decimal)  # A default needs Python 3.13.

_TEN_DIGITS = Fraction(1, 10**10)
_TINY_ERROR = Fraction(1, 10**15)


@dataclass(frozen=True)
class Approximate(Generic[End]):
    """A figure that is certainly between `low` and `high`. `value` is the best estimate.

    In a result the three are fractions, and arithmetic on them is exact. Work in floating point uses
    decimals, which may be infinite or far too large for fractions: see `floats.estimates`. The other
    operand of `+`, `-` or `*` is an interval with the same type of ends, or a plain number.

    >>> total = between(1, 4, value=2) * 3 + 1
    >>> int(total.low), int(total.value), int(total.high)
    (4, 7, 13)
    """

    value: End
    low: End
    high: End

    @property
    def max_error(self) -> End:
        """The furthest that the true figure can be from `value`."""
        if self.low == self.high:  # The ends may be infinite.
            return type(self.low)(0)
        return max(self.value - self.low, self.high - self.value)

    def map(self, monotone: Callable[[End], End]) -> Approximate[End]:
        """Apply a function that only rises, or only falls, between the ends."""
        return Approximate(monotone(self.value), *sorted([monotone(self.low), monotone(self.high)]))

    def clipped(self, low: Number | float, high: Number | float) -> Approximate[End]:
        least, most = self._end(low), self._end(high)
        return self.map(lambda end: min(max(end, least), most))

    def sharpened(self, other: Approximate[End]) -> Approximate[End]:
        """The intersection of two intervals for one figure, with `other`'s estimate if that is far finer."""
        best = other if 2 * (other.high - other.low) < self.high - self.low else self
        low, high = max(self.low, other.low), min(self.high, other.high)
        if low > high:  # Only the rounding of two figures that claim no error can bring this about.
            low, high = min(self.low, other.low), max(self.high, other.high)
        return Approximate(min(max(best.value, low), high), low, high)

    def __add__(self, other: Approximate[End] | End | Number | float) -> Approximate[End]:
        term = self._operand(other)
        return Approximate(self.value + term.value, self.low + term.low, self.high + term.high)

    def __neg__(self) -> Approximate[End]:
        return Approximate(-self.value, -self.high, -self.low)

    def __sub__(self, other: Approximate[End] | End | Number | float) -> Approximate[End]:
        return self + -self._operand(other)

    def __rsub__(self, other: Approximate[End] | End | Number | float) -> Approximate[End]:
        return -self + other

    def __mul__(self, other: Approximate[End] | End | Number | float) -> Approximate[End]:
        factor = self._operand(other)
        # 0 times an infinite end is 0.
        corners = [x and y and x * y for x in (self.low, self.high) for y in (factor.low, factor.high)]
        return Approximate(self.value * factor.value, min(corners), max(corners))

    __radd__ = __add__
    __rmul__ = __mul__

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def _end(self, number: End | Number | float) -> End:
        return real(number) if isinstance(self.low, Decimal) else Fraction(number)

    def _operand(self, other: Approximate[End] | End | Number | float) -> Approximate[End]:
        return other if isinstance(other, Approximate) else Approximate(*[self._end(other)] * 3)


@dataclass(frozen=True)
class Missing:
    """In place of a figure that does not apply, or cannot be had."""

    reason: str

    @staticmethod
    def out_of_reach(why: str) -> Missing:
        """The figure exists, but could not be computed."""
        return Missing(OutOfReach("out of reach: ", why))

    @staticmethod
    def infinite(why: str) -> Missing:
        return Missing(Infinite("infinite: ", why))


Quantity: TypeAlias = Fraction | Approximate | Missing


def between(low: Number, high: Number, value: Number | None = None) -> Fraction | Approximate:
    """The figure known to lie in this range. Unless given, the estimate is 0 if it can be, or the middle."""
    if low == high:
        return Fraction(low)
    if value is None:
        value = 0 if low <= 0 <= high else Fraction(low + high, 2)
    estimate = min(max(value, low), high)
    return Approximate(Fraction(estimate), Fraction(low), Fraction(high))


def enclosure(figure: Number | Approximate) -> Approximate:
    """Any figure as a range, of no width if the figure is exact."""
    if isinstance(figure, Approximate):
        return figure
    return Approximate(Fraction(figure), Fraction(figure), Fraction(figure))


def has_ten_digits(figure: Quantity) -> bool:
    """Whether it is exact, or its interval is no wider than 1e-10 of its size."""
    if isinstance(figure, Approximate):
        return figure.high - figure.low <= _TEN_DIGITS * min(abs(figure.low), abs(figure.high))
    return not isinstance(figure, Missing)


def has_ten_digits_or_tiny_error(figure: Quantity) -> bool:
    """Whether it has ten digits or, which will do for a figure near 0, an interval narrower than 1e-15."""
    return has_ten_digits(figure) or (
        isinstance(figure, Approximate) and figure.high - figure.low < _TINY_ERROR
    )


def _lifted(operation: Callable[[Any, Any], Any]) -> Callable[[Quantity | int, Quantity | int], Quantity]:
    """Extend an operation that takes two fractions, or two intervals, to any two quantities."""

    def apply(left: Quantity | int, right: Quantity | int) -> Quantity:
        if isinstance(left, Missing):
            return left
        if isinstance(right, Missing):
            return right
        if not isinstance(left, Approximate) and not isinstance(right, Approximate):
            return Fraction(operation(left, right))
        found = operation(enclosure(left), enclosure(right))
        return between(found.low, found.high, found.value)

    return apply


plus = _lifted(operator.add)
minus = _lifted(operator.sub)
times = _lifted(operator.mul)


def at_least(figure: Quantity, floor: Quantity | int) -> Quantity:
    """The greater of the two."""
    if isinstance(figure, Missing):
        return figure
    if isinstance(floor, Missing):
        return floor
    a, b = enclosure(figure), enclosure(floor)
    return between(max(a.low, b.low), max(a.high, b.high), max(a.value, b.value))


def ratio(top: Quantity | int, bottom: Quantity | int, if_zero: str) -> Quantity:
    """`top / bottom`, or missing for the reason `if_zero`."""
    if isinstance(bottom, Missing):
        return times(top, bottom)
    if not isinstance(bottom, Approximate):
        return times(top, 1 / Fraction(bottom)) if bottom else Missing(if_zero)
    if bottom.low <= 0 <= bottom.high:
        return Missing.out_of_reach("it divides by a figure that may be 0")
    return times(top, bottom.map(lambda x: 1 / x))


def overlap(first: Quantity, second: Quantity) -> Quantity:
    """The intersection of two intervals for the same figure. If one is missing, it is the other."""
    if isinstance(first, Missing) or isinstance(second, Missing):
        return second if isinstance(first, Missing) else first
    a, b = enclosure(first), enclosure(second)
    return between(max(a.low, b.low), min(a.high, b.high))


def sharing(total: Quantity, parts: Sequence[Quantity]) -> list[Quantity]:
    """Narrow the widest of `parts`, using the fact that they add up to `total`."""
    widths = [math.inf if isinstance(x, Missing) else enclosure(x).high - enclosure(x).low for x in parts]
    i = widths.index(max(widths))
    left = reduce(minus, [*parts[:i], *parts[i + 1 :]], total)
    return [*parts[:i], overlap(parts[i], left), *parts[i + 1 :]]


def bounded_root(square: Quantity) -> Quantity:
    """The square root: a fraction if it is one, and otherwise an interval."""
    if isinstance(square, Missing):
        return square
    ends = enclosure(square)
    return between(root_bounds(ends.low)[0], root_bounds(ends.high)[1])


def root(square: Quantity) -> Quantity | Decimal:
    """The square root to report. An irrational root of an exact figure is a decimal, right to 38 digits."""
    if isinstance(square, Approximate | Missing):
        return bounded_root(square)
    low, high = root_bounds(square)
    with localcontext(WIDE):
        return low if low == high else real(low)
