"""Exact rational arithmetic in words, and the codes of texts.

Most numbers are held as a numerator, over a denominator that is known when compiling. Any other is the
address of a pair of words, numerator and denominator, in lowest terms. A text is a code from `TEXT` up, and
the codes are in the texts' sorted order.
"""

from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.runtime.lists import order_of_words, reserve
from oddsmith.compiler.words import LEAST, OVERFLOW, Halt, Words, noinline

TEXT = 2**63 - 2**32


def below_text(number: int) -> int:
    """The same number. It halts if the number is so large that it would be taken for a text."""
    if number >= TEXT:
        raise Halt(OVERFLOW)
    return number


def whole(numerator: int, denominator: int) -> int:
    """The integer that a fraction equals. It halts if there is none."""
    if numerator % denominator:
        raise Halt(FAULT)
    return numerator // denominator


def rescaled(numerator: int, denominator: int, wanted: int) -> int:
    """The numerator of the same number over the denominator `wanted`, or `LEAST` if it is not whole."""
    return LEAST if numerator * wanted % denominator else below_text(numerator * wanted // denominator)


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


def lcm(a: int, b: int) -> int:
    return a // gcd(a, b) * b


def power(base: int, exponent: int) -> int:
    """Exponentiation by squaring. The exponent must not be negative."""
    result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        exponent >>= 1
        base *= base if exponent else 1
    return result


def pair(memory: Words, numerator: int, denominator: int) -> int:
    place = reserve(memory, 2)
    memory[place], memory[place + 1] = numerator, denominator
    return place


@noinline
def ratio(memory: Words, numerator: int, denominator: int) -> int:
    """The address of a new fraction, in lowest terms with a positive denominator."""
    if not denominator:
        raise Halt(FAULT)
    shared = gcd(numerator, denominator) * (1 if denominator > 0 else -1)
    return pair(memory, below_text(numerator // shared), denominator // shared)


def ratio_power(memory: Words, numerator: int, denominator: int, exponent: int) -> int:
    if exponent < 0:
        numerator, denominator = denominator, numerator
    return ratio(memory, power(numerator, abs(exponent)), power(denominator, abs(exponent)))


def order_of_ratios(memory: Words, a: int, b: int) -> int:
    if max(memory[a], memory[b]) >= TEXT:
        return order_of_words(memory, memory[a], memory[b])
    return order_of_words(memory, memory[a] * memory[b + 1], memory[b] * memory[a + 1])
