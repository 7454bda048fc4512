"""The chances of 0, 1, 2, ... as a power series, cut off at some length.

A series is exact while its denominator is short. After that its weights are rounded down, and it
keeps a bound on the chance that has gone missing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import flint

from oddsmith.limits import meter
from oddsmith.probability.numbers import Number

_SAFETY = 1 + 1e-12
"""Covers the rounding of the floats that bound what is missing."""


@dataclass(frozen=True)
class Series:
    weights: flint.fmpz_poly
    over: int = 1
    whole: float = 1
    """At least the true chance of all its values, those past the cut too."""
    missing: float = 0
    """At least what its weights lack of the true chances, in all."""

    @classmethod
    def of(cls, weights: Mapping[int, int], over: int, length: int) -> Series:
        dense = [0] * min(length, max(weights) + 1)
        for value, weight in weights.items():
            if value < length:
                dense[value] = weight
        meter().spend(len(dense) // 4 + len(weights))
        return cls(flint.fmpz_poly(dense), over, sum(weights.values()) / over * _SAFETY)

    @property
    def listed(self) -> Fraction:
        return Fraction(int(self.weights(1)), self.over)

    def items(self) -> dict[int, int]:
        return {value: int(weight) for value, weight in enumerate(self.weights.coeffs()) if weight}

    def scaled(self, chance: Number) -> Series:
        size = float(chance) * _SAFETY
        top, over = Fraction(chance, self.over).as_integer_ratio()
        return Series(self.weights * top, over, self.whole * size, self.missing * size)

    def lowered(self, by: int) -> Series:
        """Of the value less `by`, which it is never under."""
        return replace(self, weights=self.weights.right_shift(by))

    def stretched(self, times: int, length: int) -> Series:
        """Of the value multiplied by `times`."""
        kept = self.weights.truncate(-(-length // times))
        return replace(self, weights=kept.inflate(times) if times > 1 and kept.length() > 1 else kept)


NEVER, ZERO = Series(flint.fmpz_poly(), whole=0), Series(flint.fmpz_poly([1]))


@dataclass(frozen=True)
class Cut:
    """Arithmetic on series of one length."""

    length: int
    bits: int
    """The binary places that a rounded weight keeps."""
    exact_bits: int = 0
    """An exact series stays so until its denominator is longer than this."""

    def times(self, a: Series, b: Series) -> Series:
        """The sum of two independent values."""
        bits = a.over.bit_length() + b.over.bit_length()
        meter().spend(min(self.length, a.weights.length() + b.weights.length()) * bits // 32 + 30)
        missing = (a.missing * b.whole + b.missing * a.whole) * _SAFETY
        product = a.weights.mul_low(b.weights, self.length)
        return self.tidied(Series(product, a.over * b.over, a.whole * b.whole * _SAFETY, missing))

    def power(self, base: Series, copies: int) -> Series:
        if copies < 2:
            return base if copies else ZERO
        half = self.power(base, copies // 2)
        return self.times(self.times(half, half), base) if copies % 2 else self.times(half, half)

    def total(self, parts: Iterable[Series]) -> Series:
        """Cases that exclude each other, together."""
        total = NEVER
        for part in parts:
            over = math.lcm(total.over, part.over)
            meter().spend(part.weights.length() // 2 + 30)
            weights = total.weights * (over // total.over) + part.weights * (over // part.over)
            total = Series(
                weights, over, (total.whole + part.whole) * _SAFETY, (total.missing + part.missing) * _SAFETY
            )
        return self.tidied(total)

    def shifted(self, series: Series, by: int) -> Series:
        kept = series.weights.truncate(max(self.length - by, 0))
        return replace(series, weights=kept.left_shift(by) if kept.length() else kept)

    def tidied(self, series: Series) -> Series:
        if series.over.bit_length() <= max(self.bits + 1, 0 if series.missing else self.exact_bits):
            return series
        top, bottom = Fraction(1 << self.bits, series.over).as_integer_ratio()
        weights = (series.weights * top if top > 1 else series.weights) // bottom
        lost = math.ldexp(series.weights.length(), -self.bits)
        return Series(weights, 1 << self.bits, series.whole, (series.missing + lost) * _SAFETY)
