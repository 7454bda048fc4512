"""The gambler's ruin against an endless purse: flat play that moves to its one barrier a point at a time.

Every point on the way must be passed, so n points are crossed with the chance zⁿ, where z is the root
between 0 and 1 of E[z^step] = 1. That chance is a fraction only if z is one.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from oddsmith.forecasting.stakings import Flat
from oddsmith.probability.floats.estimates import Estimate, Known, real
from oddsmith.probability.floats.listings import Listing, Quantile, Split
from oddsmith.probability.numbers import Number

_MOST_BITS, _MOST_SIZES = 20_000, 50
_ROUNDING = Decimal("1e-58")
"""More than each factor adds to the error of a power, as a share of it."""


@dataclass(frozen=True)
class StopOrEscape:
    """Play ends at `stop` with this `chance`, or else goes the other way for ever."""

    stop: int
    chance: Known
    listing: Listing

    def split(self, value: Number, *, ties: bool = True) -> Split[Known]:
        stopped, escaped = (self.stop > value) - (self.stop < value), 1 if self.stop < 0 else -1
        rest = 1 - self.chance if isinstance(self.chance, Fraction) else self.chance.complement()
        sides = {escaped: Fraction(1)} if stopped == escaped else {stopped: self.chance, escaped: rest}
        return Split(*(sides.get(side, Fraction(0)) for side in (-1, 0, 1)))

    def quantile(self, level: Fraction, *, strict: bool = False) -> Quantile:
        if not isinstance(self.chance, Fraction):
            return self.listing.quantile(level, strict=strict)
        lower = self.chance if self.stop < 0 else 1 - self.chance
        low, high = (self.stop, math.inf) if self.stop < 0 else (-math.inf, self.stop)
        value = low if level < lower or (level == lower and not strict) else high
        return Quantile(value, value, value)


def chance_of_reaching(staking: Flat, stop: int) -> Known | None:
    """For play that drifts away from `stop`. None if it can jump past that, or z is not a short fraction."""
    net, away = staking.plan.net, 1 if stop < 0 else -1
    steps = {away * int(size): net.weights[x] for size, x in zip(staking.sizes, net.values, strict=True)}
    if net.rest or min(steps) != -1 or (z := _rational_root(steps)) is None:
        return None
    if abs(stop) * z.denominator.bit_length() <= _MOST_BITS:
        return z ** abs(stop)
    power = real(z) ** abs(stop)
    estimate = Estimate.around(power, power * abs(stop) * _ROUNDING)
    return estimate if estimate.low > 0 and estimate.is_sharp else None


def _rational_root(steps: Mapping[int, int]) -> Fraction | None:
    """Its denominator divides the weight of the longest step, so the numerator is found by bisection."""
    longest, whole = max(steps), sum(steps.values())
    bottom = steps[longest]
    if longest * bottom.bit_length() > _MOST_BITS // 10 or len(steps) > _MOST_SIZES:
        return None
    low, high = 0, bottom
    while high - low > 1:
        top = (low + high) // 2
        mean = sum(weight * top ** (step + 1) * bottom ** (longest - step) for step, weight in steps.items())
        if not (excess := mean - whole * top * bottom**longest):
            return Fraction(top, bottom)
        low, high = (top, high) if excess > 0 else (low, top)
    return None
