"""The range that a random walk is all but sure to be in at each time, by Chernoff's bound."""

from __future__ import annotations

import math

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.listings import Floats, shifted
from oddsmith.probability.floats.tails import Steps
from oddsmith.probability.numbers import Bound

_TILTS_PER_OCTAVE, _LEAST_OCTAVE = 6, -30
_MARGIN = 1.2


class Envelope:
    """The likely positions of a walk from 0 whose steps have these whole, rising `sizes`.

    After t steps it is at or beyond x with a chance of at most exp(tK(θ) − θx), for any θ of that side's
    sign. K is tabled once, and each question takes the best θ in the table. Whatever is said to be
    impossible has at most this `chance` on each side.

    >>> envelope = Envelope(np.array([-1, 1]), np.array([0.6, 0.4]), 1e-9)
    >>> [x in envelope.positions(10_000, 10_000) for x in (-3_000, -2_000, -1_000)]
    [False, True, False]
    >>> [t in envelope.times(-2_000, -2_000, 10**6) for t in (5_000, 10_000, 20_000)]
    [False, True, False]
    """

    def __init__(self, sizes: Floats, chances: Floats, chance: float) -> None:
        self._sizes, self._chances = sizes, chances
        self._fall, self._rise = max(-int(sizes[0]), 0), max(int(sizes[-1]), 0)
        unit = max(self._fall, self._rise, 1)
        steps = Steps(sizes / unit, chances / chances.sum()).fewer()
        tilts = np.exp2(np.arange(_LEAST_OCTAVE, math.log2(unit) + 10, 1 / _TILTS_PER_OCTAVE))
        tilts = np.concatenate([-tilts, tilts])
        meter().spend(500 + len(tilts) * len(steps.sizes) // 8)
        exponents = np.outer(tilts, steps.sizes)
        largest = exponents.max(axis=1)
        self._cumulants = largest + np.log((np.exp(exponents - largest[:, None]) * steps.chances).sum(axis=1))
        gentle = abs(tilts) < 1  # There K is small, and may be multiplied by billions.
        self._cumulants[gentle] = np.log1p((np.expm1(exponents[gentle]) * steps.chances).sum(axis=1))
        self._tilts, self._rarity = tilts / unit, 0.1 - math.log(chance)

    def positions(self, first: int, last: int) -> range:
        """Where it can be from step `first` to step `last`. By Doob's inequality that holds for the path."""
        heights = (np.maximum(first * self._cumulants, last * self._cumulants) + self._rarity) / self._tilts
        low, high = heights[self._tilts < 0].max(), heights[self._tilts > 0].min()
        return range(max(math.floor(low), -last * self._fall), min(math.ceil(high), last * self._rise) + 1)

    def times(self, low: Bound, high: Bound, steps: int) -> range:
        """The times, up to `steps`, at which it can be from `low` to `high`."""
        needed = self._needed(low, high)
        rising, falling = self._cumulants > 1e-200, self._cumulants < -1e-200
        first = (needed[rising] / self._cumulants[rising]).max(initial=0)
        last = (needed[falling] / self._cumulants[falling]).min(initial=steps)
        return range(math.floor(min(first, steps + 1)), math.ceil(max(last, -1)) + 1)

    def lifetime(self, low: Bound, high: Bound, steps: int) -> int:
        """An estimate, and no bound, of when a walk that stops at `low` and at `high` will have stopped.

        Besides drifting out, it dies away between them as heat does in a rod, lengthened by its overshoot.
        """
        last = min(self.times(low + 1, high - 1, steps).stop, steps)
        if (room := shifted(high, -low)) > 2**62:
            return last
        sizes = np.clip(self._sizes, -float(room), float(room))
        deviations = np.abs(sizes - np.average(sizes, weights=self._chances))
        square, cube = (float(np.average(deviations**power, weights=self._chances)) for power in (2, 3))
        if not square:
            return last
        rates = square / 2 * (math.pi / (room + cube / square)) ** 2 - self._cumulants
        lifetimes = -self._needed(low, high)[rates > 1e-200] / rates[rates > 1e-200]
        return math.ceil(min(last, _MARGIN * lifetimes.min(initial=last) + 1))

    def _needed(self, low: Bound, high: Bound) -> Floats:
        """For each θ, the least that tK(θ) must be if the walk can be from `low` to `high` at time t."""
        low, high = (min(max(end, -(2**200)), 2**200) for end in (low, high))
        return np.asarray(
            self._tilts * np.where(self._tilts > 0, float(low), float(high)) - self._rarity, float
        )
