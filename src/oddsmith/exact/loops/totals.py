"""Packing the values of a loop's accumulators into one whole number, so that a gain is a single addition."""

from __future__ import annotations

from collections.abc import Collection

from oddsmith.probability.moments import Vector
from oddsmith.probability.numbers import common_step, magnitude, tidy


class Packing:
    """Writes sums of up to `passes` of these gains as numbers in a mixed radix, with a signed digit for each
    accumulator.

    >>> packing = Packing([(10, -1), (0, 2)], size=2, passes=5)
    >>> packing.unpack(3 * packing.pack((10, -1)) + packing.pack((0, 2)))
    (30, -1)
    """

    def __init__(self, gains: Collection[Vector], size: int, passes: int) -> None:
        columns = [[gain[axis] for gain in gains] for axis in range(size)]
        self._units = [common_step(*column) or 1 for column in columns]
        self._reaches = [
            passes * (max(map(magnitude, column), default=0) // unit)
            for column, unit in zip(columns, self._units, strict=True)
        ]
        self.largest = self.pack(tuple(x * unit for x, unit in zip(self._reaches, self._units, strict=True)))
        """No packed total is further than this from 0."""

    def pack(self, total: Vector) -> int:
        packed = 0
        for value, unit, reach in zip(total, self._units, self._reaches, strict=True):
            packed = packed * (2 * reach + 1) + value // unit
        return packed

    def unpack(self, packed: int) -> Vector:
        total = []
        for unit, reach in zip(reversed(self._units), reversed(self._reaches), strict=True):
            packed, digit = divmod(packed + reach, 2 * reach + 1)
            total.append(tidy((digit - reach) * unit))
        return tuple(reversed(total))
