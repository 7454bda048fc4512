"""Figures that are exact, bounded or missing, and interval arithmetic on them.

A `Quantity` is a `Fraction` if it is known exactly, an `Approximate` if it is known to lie in an interval,
and `Missing` otherwise. `plus`, `minus`, `times`, `at_least` and `ratio` take any of the three. The ends
are fractions, so nothing is rounded, and a missing operand gives a missing result.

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
from typing import TypeAlias

from oddsmith.advice import Infinite, OutOfReach
from oddsmith.probability.numbers import WIDE, Number, real, root_bounds

_TEN_DIGITS = Fraction(1, 10**10)
_TINY_ERROR = Fraction(1, 10**15)


@dataclass(frozen=True)
class Approximate:
    """A figure that is certainly between `low` and `high`. `value` is the best estimate."""

    value: Fraction
    low: Fraction
    high: Fraction

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)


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


def _lifted(
    operation: Callable[[Fraction, Fraction], Fraction],
) -> Callable[[Quantity | int, Quantity | int], Quantity]:
    """Extend an operation on fractions to intervals. It must be monotone in each argument."""

    def apply(left: Quantity | int, right: Quantity | int) -> Quantity:
        if isinstance(left, Missing):
            return left
        if isinstance(right, Missing):
            return right
        if not isinstance(left, Approximate) and not isinstance(right, Approximate):
            return operation(Fraction(left), Fraction(right))
        a, b = enclosure(left), enclosure(right)
        corners = [operation(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
        return between(min(corners), max(corners), operation(a.value, b.value))

    return apply


plus = _lifted(operator.add)
minus = _lifted(operator.sub)
times = _lifted(operator.mul)
at_least = _lifted(max)
_over = _lifted(operator.truediv)


def ratio(top: Quantity | int, bottom: Quantity | int, if_zero: str) -> Quantity:
    """`top / bottom`, or missing for the reason `if_zero`."""
    if bottom == 0:
        return Missing(if_zero)
    if isinstance(bottom, Approximate) and bottom.low <= 0 <= bottom.high:
        return Missing.out_of_reach("it divides by a figure that may be 0")
    return _over(top, bottom)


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
    if not isinstance(square, Fraction):
        return bounded_root(square)
    low, high = root_bounds(square)
    with localcontext(WIDE):
        return low if low == high else real(low)
