"""Fixed-point logarithms, in which equal products have exactly equal sums of logarithms.

Proportional staking multiplies wealth, so it is followed by adding logarithms. If each were rounded
separately, a player whose factors multiply to exactly 1 would seem slightly ahead or behind.
"""

import math
from collections.abc import Collection, Iterable
from fractions import Fraction

import flint

from oddsmith.limits import meter
from oddsmith.probability.balls import middle, precisely

_SPARE_BITS = 160


def whole_logs(numbers: Collection[Fraction]) -> tuple[dict[Fraction, int], int]:
    """The natural logarithm of each number times a large power of two, and that power.

    The numbers are factored over a coprime base, and only the logarithms of the base are rounded.

    >>> logs, _ = whole_logs([Fraction(2), Fraction(3), Fraction(6)])
    >>> logs[Fraction(2)] + logs[Fraction(3)] == logs[Fraction(6)]
    True
    """
    parts = {part for number in numbers for part in number.as_integer_ratio()}
    bits = _SPARE_BITS + 2 * max(parts).bit_length()
    logs = dict.fromkeys(parts, 0)
    for factor in _coprime_factors(parts):
        meter().spend(len(parts) + bits)
        log = _whole_log(factor, bits)
        for part in parts:
            rest = part
            while rest % factor == 0:
                rest //= factor
                logs[part] += log
    return {number: logs[number.numerator] - logs[number.denominator] for number in numbers}, 1 << bits


def _whole_log(number: int, bits: int) -> int:
    """log(number) × 2^bits, rounded down."""
    with precisely(bits + 64):
        return math.floor(middle(flint.arb(number).log()) * (1 << bits))


def _coprime_factors(numbers: Iterable[int]) -> list[int]:
    """A coprime base: pairwise coprime numbers, of which each of `numbers` is a product."""
    factors: list[int] = []
    waiting = sorted(numbers, reverse=True)
    while waiting:
        if (number := waiting.pop()) == 1:
            continue
        other = next((factor for factor in factors if math.gcd(factor, number) > 1), None)
        meter().spend(10 if other else len(factors))
        if other is None:
            factors.append(number)
        elif (shared := math.gcd(other, number)) == other:
            waiting.append(number // other)
        else:
            factors.remove(other)
            waiting += [number // shared, other // shared, shared]
    return factors
