"""Exact arithmetic on arrays: sums by class, and fractions over one denominator.

Entries are 64-bit words until a bound shows that they might overflow, and Python integers from then on.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.exact.arrays import Array, charge, numbered
from oddsmith.limits import meter
from oddsmith.probability.numbers import Number

_ROOMY = 2**62


def widened(array: Array, bound: int) -> Array:
    """`array`, with room in each entry for any number up to `bound`, of either sign."""
    if bound < _ROOMY:
        return array.astype(np.int64, copy=False)
    meter().reserve(array.size * (40 + bound.bit_length() // 8), "these long numbers")
    meter().spend(array.size * (1 + bound.bit_length() // 500))
    return array.astype(object)


def largest(array: Array) -> int:
    """The size of the largest entry, or 1 if that is more."""
    return max(int(array.max(initial=1)), -int(array.min(initial=0)))


def alike(*keys: Array) -> Iterator[Array]:
    """The positions of each set of rows that agree in these columns."""
    numbers, examples = numbered(*keys)
    charge(3 * len(numbers))
    order = np.argsort(numbers.astype(np.min_scalar_type(len(examples))), kind="stable")
    return iter(np.split(order, np.cumsum(np.bincount(numbers))[:-1]))


def totals(numbers: Array, count: int, amounts: Array) -> Array:
    """For each number below `count`, the sum of the amounts in its rows."""
    charge(2 * amounts.size)
    sums = np.zeros((count, *amounts.shape[1:]), amounts.dtype)
    np.add.at(sums, numbers, amounts)
    return sums


class Ratios(NamedTuple):
    """A fraction for each row: `tops[row] / over`."""

    tops: Array
    over: int

    @classmethod
    def of(cls, values: Sequence[Number]) -> Ratios:
        over = math.lcm(*(value.denominator for value in values))
        tops = [int(value * over) for value in values]
        return cls(widened(np.array(tops, object), max(map(abs, tops))), over)

    @classmethod
    def gathered(cls, parts: Iterable[tuple[Array, Ratios]], size: int) -> Ratios:
        """The fractions of `size` rows, from parts that each come with the positions of their rows."""
        parts = list(parts)
        over = math.lcm(*(part.over for _, part in parts))
        bound = max(largest(part.tops) * (over // part.over) for _, part in parts)
        tops = widened(np.zeros(size, np.int64), bound)
        for rows, part in parts:
            tops[rows] = widened(part.tops, bound) * (over // part.over)
        return cls(tops, over)

    def at(self, rows: Array) -> Ratios:
        return Ratios(self.tops[rows], self.over)
