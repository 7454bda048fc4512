"""Numbers of any size: sorting them, bounding their roots, rounding them, and writing them plainly."""

import math
from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import flint

Number: TypeAlias = int | Fraction
Bound: TypeAlias = Number | float
"""An end of a range. The only floats are the two infinities."""

WIDE = Context(prec=60, Emax=MAX_EMAX, Emin=MIN_EMIN)
"""Decimals of 60 digits, whose exponents are wide enough for any compounded wealth."""

_STR_IS_SAFE = 10**600
"""`str` may refuse a longer number, and is slow well before it does."""
_ROOT_BITS = 128
_KEPT_BITS = 256


def is_number(value: object) -> bool:
    return isinstance(value, int) or type(value) is Fraction


def tidy(number: Number) -> Number:
    """A whole number as an `int`, which is far quicker than a `Fraction`."""
    return number.numerator if number.denominator == 1 else number


def magnitude(number: Number | float) -> Fraction:
    return abs(Fraction(number))


def real(number: Number | float | Decimal) -> Decimal:
    """Any number as a decimal. Long ones are shortened first, since converting them whole is slow."""
    if isinstance(number, float | Decimal):
        return Decimal(number)
    top, bottom = number.numerator, number.denominator
    up, down = (max(part.bit_length() - _KEPT_BITS, 0) for part in (top, bottom))
    return Decimal(top >> up) / Decimal(bottom >> down) * Decimal(2) ** (up - down)


def order(value: Any) -> tuple[Any, ...]:
    """A sort key for any values: numbers, then text, then lists."""
    if isinstance(value, str):
        return 1, value
    if isinstance(value, tuple):
        return 2, tuple(map(order, value))
    if isinstance(value, dict):
        return 3, sorted(map(order, value.items()))
    return 0, value


def in_order(values: Any) -> list[Any]:
    """`values` sorted by `order`. That key is slow, so it is used only if they are of mixed kinds."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=order)


def common_step(*numbers: Number) -> Number:
    """The largest number of which all these are whole multiples: their greatest common divisor.

    >>> common_step(Fraction(3, 2), 6, -9)
    Fraction(3, 2)
    """
    top = math.gcd(*(number.numerator for number in numbers))
    return tidy(Fraction(top, math.lcm(*(number.denominator for number in numbers))))


def root_bounds(square: Number) -> tuple[Fraction, Fraction]:
    """Fractions either side of a square root, good to 38 digits. They are equal if it is exact."""
    scaled = square.numerator * square.denominator << 2 * _ROOT_BITS
    root, scale = math.isqrt(scaled), square.denominator << _ROOT_BITS
    return Fraction(root, scale), Fraction(root + (root * root != scaled), scale)


def fraction_texts(tops: Sequence[int], bottom: int) -> list[str]:
    """Each of `tops` over `bottom`, in lowest terms: "-5/3", "31"."""
    if max([bottom, *map(abs, tops)]) >= _STR_IS_SAFE:
        return [str(flint.fmpq(top, bottom)) for top in tops]
    if bottom == 1:
        return [f"{top:d}" for top in tops]
    shared = [math.gcd(top, bottom) for top in tops]
    under = {factor: f"/{bottom // factor}" for factor in set(shared)} | {bottom: ""}
    return [f"{top // factor}{under[factor]}" for top, factor in zip(tops, shared, strict=True)]


def number_text(number: Number) -> str:
    """A number of any length as text, such as "-5/3"."""
    top, bottom = number.numerator, number.denominator
    return str(flint.fmpq(top, bottom) if max(abs(top), bottom) >= _STR_IS_SAFE else +number)


def decimal_text(number: Number, places: int) -> str:
    """A fraction as a decimal, if that is exact in so many places. Otherwise ""."""
    if number.denominator == 1 or 10**places % number.denominator:
        return ""
    whole, part = divmod(abs(number.numerator) * 10**places // number.denominator, 10**places)
    return f"{'-' * (number < 0)}{number_text(whole)}.{part:0{places}d}".rstrip("0")


def without_plus(number: float | Decimal, spec: str) -> str:
    """`format(number, spec)`, but with an exponent as we write it: "1.13e579"."""
    return format(number, spec).replace("+", "")


def significant(number: float | Decimal, digits: int) -> Decimal:
    """The nearest decimal with exactly so many significant digits.

    >>> significant(2 / 3, 3), significant(0.5, 3)
    (Decimal('0.667'), Decimal('0.500'))
    """
    return Decimal(f"{number:.{digits - 1}e}")


def rounded_to(number: Fraction, digits: int, rounding: str) -> Decimal:
    """A fraction to at most so many significant digits, by one of the `decimal` module's ways to round."""
    return Context(prec=digits, rounding=rounding).divide(number.numerator, number.denominator)


def three_digits(top: int, bottom: int = 1) -> Decimal:
    """`top / bottom` to three digits. It goes by logarithms, so it is quick however long they are."""
    exponent, mantissa = divmod(math.log10(abs(top)) - math.log10(bottom), 1)
    return significant(10**mantissa * (-1 if top < 0 else 1), 3).scaleb(int(exponent), WIDE)
