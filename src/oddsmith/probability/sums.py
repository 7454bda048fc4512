"""Exact sums of independent whole-number values: convolution, as a product of polynomials.

A distribution is the polynomial Σ weight × x^value, and FLINT multiplies these quickly. Values that are far
apart would make the polynomial mostly zeros, so `sum_of_scattered` uses a table instead.
"""

import math
from collections.abc import Mapping

import flint

from oddsmith.limits import meter

ValueWeights = Mapping[int, int]

_SPARSEST = 64
"""A polynomial is not worth using if it has more than about this many terms for each value."""
_COPIES_HELD = 6  # FLINT's workspace, then the engine's table, then the running totals.


def _step(*supports: ValueWeights) -> int:
    """The spacing of the lattice on which all these values lie."""
    lows = [(weights, min(weights)) for weights in supports]
    return math.gcd(*(value - low for weights, low in lows for value in weights)) or 1


def _width(weights: ValueWeights, step: int) -> int:
    return (max(weights) - min(weights)) // step


def _polynomial(weights: ValueWeights, step: int) -> flint.fmpz_poly:
    values = range(min(weights), max(weights) + 1, step)
    return flint.fmpz_poly([weights.get(value, 0) for value in values])


def _weights(polynomial: flint.fmpz_poly, low: int, step: int) -> dict[int, int]:
    return {low + step * i: int(weight) for i, weight in enumerate(polynomial.coeffs()) if weight}


def _afford(terms: int, bits: float) -> None:
    """Charge a polynomial of so many terms, each of so many bits, against the limits."""
    meter().check("states", terms, "this sum can take {} values")
    meter().reserve(int(terms * bits / 8) * _COPIES_HELD, "the exact chances of this sum")
    meter().spend(terms * (1 + int(bits) // 200))


def sum_of_copies(weights: ValueWeights, copies: int) -> dict[int, int] | None:
    """The sum of independent copies of one value, or None if its values are too scattered.

    >>> sum_of_copies({0: 1, 1: 1}, 3)
    {0: 1, 1: 3, 2: 3, 3: 1}
    """
    step = _step(weights)
    terms = _width(weights, step) * copies + 1
    if terms > _SPARSEST * math.comb(len(weights) + copies - 1, min(len(weights) - 1, copies, 50)):
        return None
    _afford(terms, copies * math.log2(sum(weights.values())))
    return _weights(_polynomial(weights, step) ** copies, min(weights) * copies, step)


def sum_of_highest(weights: ValueWeights, copies: int, kept: int) -> dict[int, int] | None:
    """The sum of the `kept` highest of independent copies of one value. None if its values are too scattered.

    The cases are split by the lowest value that is kept, and by how many copies are above that. The sum of
    those is a power of the polynomial of the higher values. Exponents count down from the highest.

    >>> sum_of_highest({1: 1, 2: 1}, copies=3, kept=2)
    {4: 4, 3: 3, 2: 1}
    """
    step, top, below = _step(weights), max(weights), sum(weights.values())
    if _width(weights, step) > _SPARSEST * len(weights) or not 0 < kept <= copies:
        return None
    bits, higher, total = copies * math.log2(below), flint.fmpz_poly(), flint.fmpz_poly()
    for value in sorted(weights, reverse=True):
        weight, fall, power = weights[value], (top - value) // step, flint.fmpz_poly([1])
        below -= weight
        for above, ways in enumerate(reversed(_with_few_lower(weight, below, copies - kept, copies))):
            _afford(kept * fall + 1, bits)
            power = power * higher if above else power
            total += power.left_shift((kept - above) * fall) * (math.comb(copies, above) * ways)
        higher[fall] = weight
    return _weights(total, top * kept, -step)


def _with_few_lower(equal: int, lower: int, most: int, copies: int) -> list[int]:
    """The ways for n copies to be equal to a value or lower, with at `most` of them lower, for each n from
    `most` + 1 to `copies`. The weights of those two are `equal` and `lower`.
    """
    found, too_many = [(equal + lower) ** most], lower ** (most + 1)
    for n in range(most, copies):
        found.append(found[-1] * (equal + lower) - math.comb(n, most) * equal ** (n - most) * too_many)
    return found[1:]


def sum_of_two(first: ValueWeights, second: ValueWeights) -> dict[int, int] | None:
    """The sum of two independent values, or None if their values are too scattered."""
    step = _step(first, second)
    terms = _width(first, step) + _width(second, step) + 1
    if terms > _SPARSEST * (len(first) + len(second)):
        return None
    _afford(terms, math.log2(sum(first.values()) * sum(second.values())))
    product = _polynomial(first, step) * _polynomial(second, step)
    return _weights(product, min(first) + min(second), step)


def sum_of_scattered(weights: ValueWeights, copies: int) -> dict[int, int]:
    """The sum of independent copies of any value, a copy at a time."""
    totals, bits = {0: 1}, copies * sum(weights.values()).bit_length()
    for _ in range(copies):
        meter().check("states", len(totals) * len(weights), "this sum has {} cases")
        meter().spend(len(totals) * len(weights) * (3 + bits // 200))
        before, totals = totals, {}
        for total, weight in before.items():
            for value, share in weights.items():
                totals[total + value] = totals.get(total + value, 0) + weight * share
    return totals
