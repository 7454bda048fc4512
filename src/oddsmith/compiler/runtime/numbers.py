"""Numbers and text.

Most numbers are a word over a denominator that is known when compiling. Any other is the place of a
pair of words, in lowest terms. A text is a word from `TEXT` up, in the order of the alphabet.
"""

from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.runtime.lists import order_of_words, reserve
from oddsmith.compiler.words import LEAST, OVERFLOW, Halt, Words, apart

TEXT = 2**63 - 2**32


def below_text(number: int) -> int:
    if number >= TEXT:
        raise Halt(OVERFLOW)
    return number


def whole(top: int, bottom: int) -> int:
    if top % bottom:
        raise Halt(FAULT)
    return top // bottom


def rescaled(top: int, bottom: int, wanted: int) -> int:
    """The same number over another denominator, or `LEAST` if there is none."""
    return LEAST if top * wanted % bottom else below_text(top * wanted // bottom)


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


def lcm(a: int, b: int) -> int:
    return a // gcd(a, b) * b


def power(base: int, exponent: int) -> int:
    result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        exponent >>= 1
        base *= base if exponent else 1
    return result


def pair(memory: Words, top: int, bottom: int) -> int:
    place = reserve(memory, 2)
    memory[place], memory[place + 1] = top, bottom
    return place


@apart
def ratio(memory: Words, top: int, bottom: int) -> int:
    if not bottom:
        raise Halt(FAULT)
    shared = gcd(top, bottom) * (1 if bottom > 0 else -1)
    return pair(memory, below_text(top // shared), bottom // shared)


def ratio_power(memory: Words, top: int, bottom: int, exponent: int) -> int:
    if exponent < 0:
        top, bottom = bottom, top
    return ratio(memory, power(top, abs(exponent)), power(bottom, abs(exponent)))


def order_of_ratios(memory: Words, a: int, b: int) -> int:
    if max(memory[a], memory[b]) >= TEXT:
        return order_of_words(memory, memory[a], memory[b])
    return order_of_words(memory, memory[a] * memory[b + 1], memory[b] * memory[a + 1])
