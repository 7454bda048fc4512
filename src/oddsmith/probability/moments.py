"""The first two moments of a vector of gains: the amounts that a loop adds to its accumulators."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from oddsmith.probability.numbers import Number

Vector: TypeAlias = tuple[Number, ...]
Matrix: TypeAlias = tuple[Vector, ...]


def outer(vector: Sequence[Number]) -> Matrix:
    return tuple(tuple(x * y for y in vector) for x in vector)


@dataclass(frozen=True)
class Moments:
    """Partial moments of gains X over an event A.

    `mass` is P(A), `first[i]` is E[Xi; A] and `second[i][j]` is E[Xi·Xj; A]. They are not divided by P(A),
    so the moments of disjoint events add.
    """

    mass: Number
    first: Vector
    second: Matrix

    @classmethod
    def of(cls, gains: Sequence[Number]) -> Moments:
        """The moments of gains that are known for sure."""
        return cls(1, tuple(gains), outer(gains))

    @classmethod
    def total(cls, parts: Iterable[tuple[Number, Moments]], size: int, over: Number = 1) -> Moments:
        """Σ weight × moments / `over`, for vectors of this size."""
        terms, axes = list(parts), range(size)
        return cls(
            Fraction(sum(weight * part.mass for weight, part in terms), over),
            tuple(Fraction(sum(weight * part.first[i] for weight, part in terms), over) for i in axes),
            tuple(
                tuple(Fraction(sum(weight * part.second[i][j] for weight, part in terms), over) for j in axes)
                for i in axes
            ),
        )

    def covariance(self, i: int, j: int) -> Fraction:
        """Of gains i and j, given the event."""
        product = Fraction(self.first[i] * self.first[j], self.mass)
        return (self.second[i][j] - product) / self.mass

    def summed(self, copies: int) -> Moments:
        """The moments of the sum of independent copies. The mass must be 1."""
        second = tuple(
            tuple(copies * own + copies * (copies - 1) * cross for own, cross in zip(*rows, strict=True))
            for rows in zip(self.second, outer(self.first), strict=True)
        )
        return Moments(1, tuple(copies * mean for mean in self.first), second)
