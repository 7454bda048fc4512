"""The operators on numbers, as code."""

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
    """Two numerators, and the denominator that they share."""
    (top, bottom), (other_top, other_bottom) = to.parts(a), to.parts(b)
    if (
        isinstance(bottom, int)
        and isinstance(other_bottom, int)
        and over(math.lcm(bottom, other_bottom)).bottom
    ):
        common: int | str = math.lcm(bottom, other_bottom)
    else:
        common = to.let(to.call(numbers.lcm, bottom, other_bottom))
    return _over(top, bottom, common), _over(other_top, other_bottom, common), common


def _over(top: str, bottom: int | str, common: int | str) -> str:
    return top if bottom == common else f"({top} * ({common} // {bottom}))"


def _on_numerators(symbol: str) -> Callable[[Writer, Operand, Operand], Operand]:
    def write(to: Writer, a: Operand, b: Operand) -> Operand:
        first, second, bottom = _aligned(to, a, b)
        return to.number(f"{first} {symbol} {second}", 1 if symbol == "//" else bottom)

    return write


add, subtract, modulo, quotient = map(_on_numerators, ("+", "-", "%", "//"))


def multiply(to: Writer, a: Operand, b: Operand) -> Operand:
    if not a.name and b.name:
        return multiply(to, b, a)
    (top, bottom), (other_top, other_bottom) = to.parts(a), to.parts(b)
    if not isinstance(bottom, int) or not isinstance(other_bottom, int):
        return to.number(f"{top} * {other_top}", f"{bottom} * {other_bottom}")
    if b.name:
        return to.number(f"{top} * {other_top}", bottom * other_bottom)
    factor = Fraction(b.value, bottom)
    return to.number(f"{top} * {factor.numerator}", factor.denominator)


def divide(to: Writer, a: Operand, b: Operand) -> Operand:
    if not b.name and b.value:
        return multiply(to, a, constant(tidy(1 / Fraction(b.value))))
    return to.number(*_aligned(to, a, b)[:2])


def power(to: Writer, base: Operand, exponent: Operand) -> Operand:
    (top, bottom), times = to.parts(base), to.whole(exponent)
    if (
        isinstance(bottom, int)
        and exponent.value in range(_SMALL_EXPONENT)
        and over(bottom**exponent.value).bottom
    ):
        return to.number(to.call(numbers.power, top, times), bottom ** int(exponent.value))
    return to.made(RATIO, to.call(numbers.ratio_power, "memory", top, bottom, times))


def size(to: Writer, number: Operand) -> Operand:
    top, bottom = to.parts(number)
    return to.number(f"abs({top})", bottom)


def floor(to: Writer, number: Operand) -> Operand:
    return to.made(WHOLE, "{} // {}".format(*to.parts(number)))


def ceil(to: Writer, number: Operand) -> Operand:
    return to.made(WHOLE, "-(-{} // {})".format(*to.parts(number)))


def without_text(to: Writer, value: Operand) -> Operand:
    """The same value. It halts if that is text, or holds some."""
    match value.form:
        case Plain(bottom, has_text=True):
            to.halt(FAULT, when=f"{to.parts(value)[0]} >= {numbers.TEXT}")
            return to.made(Plain(bottom), to.word(value))
        case Items():
            with to.each(value) as (_, item):
                without_text(to, item)
        case Fields():
            for field in to.fields(value):
                without_text(to, field)
    return value
