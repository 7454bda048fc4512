"""How far a sum of independent steps can stray, from the cumulant K(θ) = log E[exp(θ × step)]."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oddsmith.limits import meter
from oddsmith.numerics.listings import Floats, Listing

_OCTAVES, _TICKS = 256, 4_096


@dataclass(frozen=True)
class Steps:
    """Steps of size about 1 at most, and chances that add up to 1."""

    sizes: Floats
    chances: Floats

    def __neg__(self) -> Steps:
        return Steps(-self.sizes, self.chances)

    @property
    def mean(self) -> float:
        return float(self.sizes @ self.chances)

    def tilted(self, tilt: float) -> tuple[float, Steps]:
        """K(θ), and the steps with each chance weighted by exp(θ × size − K)."""
        meter().spend(100 + len(self.sizes) // 4)
        exponents = tilt * self.sizes
        logs = exponents + np.log(self.chances)
        weights = np.exp(logs - logs.max())
        cumulant = float(logs.max() + np.log(weights.sum()))
        if abs(cumulant) < 0.5 and exponents.max() < 700:  # K may be multiplied by billions.
            cumulant = math.log1p(np.expm1(exponents) @ self.chances)
        return cumulant, Steps(self.sizes, weights / weights.sum())

    def least_tilt(self, is_enough: Callable[[float, float, float], bool]) -> float:
        """The least θ above 0, to four digits, for which `is_enough(θ, K(θ), K'(θ))`."""

        def test(tick: int) -> bool:
            cumulant, steps = self.tilted(tilt := 2 ** (tick / _TICKS))
            return is_enough(tilt, cumulant, steps.mean)

        ticks = range(-_OCTAVES * _TICKS, _OCTAVES * _TICKS)
        return float(2 ** (ticks[bisect_left(ticks, True, hi=len(ticks) - 1, key=test)] / _TICKS))

    def reach(self, copies: int, chance: float) -> float:
        """A height that the running sum passes with at most this chance (Chernoff's bound, with Doob's)."""
        rarity = -math.log(chance)
        tilt = self.least_tilt(lambda tilt, k, slope: k > 0 and copies * (tilt * slope - k) >= rarity)
        return (copies * max(self.tilted(tilt)[0], 0) + rarity) / tilt * (1 + 1e-9)

    def decay(self) -> float:
        """For steps that fall on average: R, where exp(−R × h) bounds the chance of ever rising by h."""
        return 0.999 * self.least_tilt(lambda _, k, __: k > 0)


def steps_of(listing: Listing, place: Fraction | int = 0) -> Steps:
    """The listed places as steps from `place`, in units of their span."""
    return Steps(listing.offsets(place, listing.span or 1), listing.chances / listing.chances.sum())


def mean_place(listing: Listing) -> Fraction:
    """To a float's precision."""
    mode = int(listing.places[listing.chances.argmax()])
    return mode + Fraction(steps_of(listing, mode).mean) * listing.span


def window(listing: Listing, copies: int, chance: float) -> range:
    """The sums of `copies` places, less a tail of at most this chance at each end."""
    mean = mean_place(listing)
    steps = steps_of(listing, mean)
    down, up = (Fraction(side.reach(copies, chance)) * listing.span for side in (-steps, steps))
    first = max(copies * int(listing.places[0]), math.floor(copies * mean - down))
    last = min(copies * int(listing.places[-1]), math.ceil(copies * mean + up))
    return range(first, last + 1)


def width(totals: range) -> int:
    """Its length, which may be more than `len` can give."""
    return totals.stop - totals.start
