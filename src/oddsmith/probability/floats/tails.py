"""Tail bounds for a sum of independent steps: Chernoff bounds and exponential tilting.

All of them come from the cumulant generating function, K(θ) = log E[exp(θ × step)].
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.listings import FloatDistribution, Floats

_OCTAVES, _TICKS = 256, 4_096
_KNOTS = 1_000


@dataclass(frozen=True)
class Steps:
    """The distribution of one step, scaled so that sizes are about 1 at most. Chances add up to 1."""

    sizes: Floats
    chances: Floats

    def __neg__(self) -> Steps:
        return Steps(-self.sizes, self.chances)

    @property
    def mean(self) -> float:
        return float(self.sizes @ self.chances)

    @cached_property
    def _logs(self) -> Floats:
        return np.log(self.chances)

    def fewer(self) -> Steps:
        """A distribution with fewer sizes, whose tail bounds hold for this one too. Sizes must be rising.

        Each chance is split between the two nearest knots so that the mean is kept. That is a
        mean-preserving spread, which cannot lower K(θ).
        """
        if len(self.sizes) <= 2 * _KNOTS:
            return self
        even = np.linspace(self.sizes[0], self.sizes[-1], _KNOTS)
        knots = np.union1d(even, self.sizes[:: len(self.sizes) // _KNOTS])
        upper = np.clip(knots.searchsorted(self.sizes), 1, len(knots) - 1)
        above, below = self.sizes - knots[upper - 1], knots[upper] - self.sizes
        shares = self.chances / (above + below)
        chances = np.zeros(len(knots))
        np.add.at(chances, upper, above * shares)
        np.add.at(chances, upper - 1, below * shares)
        return Steps(knots[chances > 0], chances[chances > 0])

    def tilted(self, tilt: float) -> tuple[float, Steps]:
        """K(θ), and the steps with each chance weighted by exp(θ × size − K)."""
        meter().spend(100 + len(self.sizes) // 4)
        exponents = tilt * self.sizes
        logs = exponents + self._logs
        weights = np.exp(logs - logs.max())
        cumulant = float(logs.max() + np.log(weights.sum()))
        if abs(cumulant) < 0.5 and exponents.max() < 700:  # K may be multiplied by billions.
            cumulant = math.log1p(np.expm1(exponents) @ self.chances)
        return cumulant, Steps(self.sizes, weights / weights.sum())

    def reach(self, copies: int, chance: float) -> float:
        """A height that the running sum passes with at most this chance (Chernoff's bound, with Doob's)."""
        rarity = -math.log(chance)

        def is_enough(tilt: float) -> bool:
            cumulant, steps = self.tilted(tilt)
            # These are two forms of one divergence. Each keeps its digits where the other loses them.
            if cumulant < 1:
                return cumulant > 0 and copies * (tilt * steps.mean - cumulant) >= rarity
            return bool(copies * (steps.chances @ (np.log(steps.chances + 1e-300) - self._logs)) >= rarity)

        tilt = least_tilt(is_enough)
        return (copies * max(self.tilted(tilt)[0], 0) + rarity) / tilt * (1 + 1e-9)

    def decay(self) -> float:
        """Lundberg's exponent R, a little understated, for steps that fall on average.

        The chance that the running sum ever rises by h is at most exp(−R × h).
        """
        return 0.999 * least_tilt(lambda tilt: self.tilted(tilt)[0] > 0)


def least_tilt(is_enough: Callable[[float], bool]) -> float:
    """The least θ above 0 that `is_enough`, to four digits."""
    ticks = range(-_OCTAVES * _TICKS, _OCTAVES * _TICKS)
    found = bisect_left(ticks, True, hi=len(ticks) - 1, key=lambda tick: is_enough(2 ** (tick / _TICKS)))
    return float(2 ** (ticks[found] / _TICKS))


def steps_of(listing: FloatDistribution, place: Fraction | int = 0) -> Steps:
    """The listed places as steps from `place`, in units of their span."""
    return Steps(listing.offsets(place, listing.span or 1), listing.chances / listing.chances.sum())


def mean_place(listing: FloatDistribution) -> Fraction:
    """The mean of the places, to a float's precision."""
    mode = int(listing.places[listing.chances.argmax()])
    return mode + Fraction(steps_of(listing, mode).mean) * listing.span


def window(listing: FloatDistribution, copies: int, chance: float) -> range:
    """The range of the sum of `copies` places, leaving out a tail of at most this chance at each end."""
    mean = mean_place(listing)
    steps = steps_of(listing, mean).fewer()
    down, up = (Fraction(side.reach(copies, chance)) * listing.span for side in (-steps, steps))
    first = max(copies * int(listing.places[0]), math.floor(copies * mean - down))
    last = min(copies * int(listing.places[-1]), math.ceil(copies * mean + up))
    return range(first, last + 1)


def width(totals: range) -> int:
    """Its length, which may be more than `len` can give."""
    return totals.stop - totals.start
