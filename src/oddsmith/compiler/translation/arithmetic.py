"""Translating exact rational arithmetic. With fixed denominators, only numerators are computed in play."""

import math
from collections.abc import Callable
from fractions import Fraction

from oddsmith.compiler.runtime import numbers
from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.translation.forms import RATIO, WHOLE, Fields, Items, Plain, over
from oddsmith.compiler.translation.operands import Operand, Writer, constant
from oddsmith.probability.numbers import tidy

_SMALL_EXPONENT = 64


def _aligned(to: Writer, a: Operand, b: Operand) -> tuple[str, str, int | str]:
    """Code for the numerators of two numbers over their least common denominator, and that denominator."""
    (numerator, denominator), (other_numerator, other_denominator) = to.parts(a), to.parts(b)
    if (
        isinstance(denominator, int)
        and isinstance(other_denominator, int)
        and over(math.lcm(denominator, other_denominator)).denominator
    ):
        common: int | str = math.lcm(denominator, other_denominator)
    else:
        common = to.let(to.call(numbers.lcm, denominator, other_denominator))
    return _over(numerator, denominator, common), _over(other_numerator, other_denominator, common), common


def _over(numerator: str, denominator: int | str, common: int | str) -> str:
    return numerator if denominator == common else f"({numerator} * ({common} // {denominator}))"


def _on_numerators(symbol: str) -> Callable[[Writer, Operand, Operand], Operand]:
    """The translation of an operator that can work on numerators over a common denominator."""

    def write(to: Writer, a: Operand, b: Operand) -> Operand:
        first, second, denominator = _aligned(to, a, b)
        return to.number(f"{first} {symbol} {second}", 1 if symbol == "//" else denominator)

    return write


add, subtract, modulo, quotient = map(_on_numerators, ("+", "-", "%", "//"))


def multiply(to: Writer, a: Operand, b: Operand) -> Operand:
    if not a.name and b.name:
        return multiply(to, b, a)
    (numerator, denominator), (other_numerator, other_denominator) = to.parts(a), to.parts(b)
    if not isinstance(denominator, int) or not isinstance(other_denominator, int):
        return to.number(f"{numerator} * {other_numerator}", f"{denominator} * {other_denominator}")
    if b.name:
        return to.number(f"{numerator} * {other_numerator}", denominator * other_denominator)
    factor = Fraction(b.value, denominator)
    return to.number(f"{numerator} * {factor.numerator}", factor.denominator)


def divide(to: Writer, a: Operand, b: Operand) -> Operand:
    if not b.name and b.value:
        return multiply(to, a, constant(tidy(1 / Fraction(b.value))))
    return to.number(*_aligned(to, a, b)[:2])


def power(to: Writer, base: Operand, exponent: Operand) -> Operand:
    (numerator, denominator), times = to.parts(base), to.whole(exponent)
    if (
        isinstance(denominator, int)
        and exponent.value in range(_SMALL_EXPONENT)
        and over(denominator**exponent.value).denominator
    ):
        return to.number(to.call(numbers.power, numerator, times), denominator ** int(exponent.value))
    return to.made(RATIO, to.call(numbers.ratio_power, "memory", numerator, denominator, times))


def size(to: Writer, number: Operand) -> Operand:
    """The absolute value."""
    numerator, denominator = to.parts(number)
    return to.number(f"abs({numerator})", denominator)


def floor(to: Writer, number: Operand) -> Operand:
    return to.made(WHOLE, "{} // {}".format(*to.parts(number)))


def ceil(to: Writer, number: Operand) -> Operand:
    return to.made(WHOLE, "-(-{} // {})".format(*to.parts(number)))


def without_text(to: Writer, value: Operand) -> Operand:
    """The same value. It halts if that is text, or holds some."""
    match value.form:
        case Plain(denominator, has_text=True):
            to.halt(FAULT, when=f"{to.parts(value)[0]} >= {numbers.TEXT}")
            return to.made(Plain(denominator), to.word(value))
        case Items():
            with to.each(value) as (_, item):
                without_text(to, item)
        case Fields():
            for field in to.fields(value):
                without_text(to, field)
    return value
