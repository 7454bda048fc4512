"""Random walks by whole steps between two absorbing barriers, by convolution in floats."""

from __future__ import annotations

import math

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.bands import NOTHING, Convolver, DensePmf, make_room, spread_by, trimmed
from oddsmith.probability.floats.listings import FloatDistribution, Floats
from oddsmith.probability.floats.tails import Steps
from oddsmith.probability.numbers import Bound

_FEW_STEPS, _MANY_STEPS = 64, 512
_SHORT, _WIDE = 16, 128


class Walk:
    """A walk that starts at 0, and stops at or below `low`, and at or above `high`.

    Positions too far from a barrier to reach it take all their steps in one convolution. For the rest the
    steps are split into two halves, and each half is treated in the same way. Chances under `floor` are
    dropped. A step that falls in a tail mass of `step` leaves the walk, for the caller to account for.
    """

    def __init__(
        self, step: FloatDistribution, low: Bound, high: Bound, floor: float, *, rough: bool
    ) -> None:
        sizes = [int(size) for size in step.values()]
        self._once = DensePmf.of(sizes, step.chances)
        self._rows = np.flatnonzero(self._once.chances).tolist()
        self._fall, self._rise = max(-sizes[0], 0), max(sizes[-1], 0)
        self._steps = Steps(np.array(sizes) / max(self._fall, self._rise, 1), step.chances)
        self._low, self._high, self._floor = low, high, floor
        self._adder = Convolver(self._once, floor, rough=rough)
        self._reaches: dict[int, tuple[int, int]] = {}
        self._stopped = np.zeros(self._fall), np.zeros(self._rise)
        self.stops: list[tuple[int, float, float]] | None = [] if step.tail_masses else None
        """Kept if `step` has tail masses. For each stop: the steps left, its chance, Σ chance × position."""

    def run(self, steps: int) -> DensePmf:
        """Where it ends, stopped or not."""
        going = self._advance(DensePmf(0, np.ones(1)), steps, 0)
        under, over = self._stopped
        if under.any():
            going += DensePmf(int(self._low) + 1 - len(under), under)
        return going + DensePmf(int(self._high), over) if over.any() else going

    @property
    def absolute_error(self) -> float:
        return self._adder.absolute_error

    def _advance(self, band: DensePmf, steps: int, later: int) -> DensePmf:
        """What is still walking after `steps` more. `later` is how many steps will follow those."""
        if not band:
            return band
        down, up = self._reach(steps)
        first, stop = self._low + down + 1, self._high - up
        parts = [band] if first >= stop else [band.part(-math.inf, first), band.part(stop, math.inf)]
        total = NOTHING
        if first < stop and (safe := band.part(first, stop)):
            total = self._adder.after(safe, steps)
            if safe.start - steps * self._fall <= self._low or safe.stop + steps * self._rise > self._high:
                total = total.part(self._low + 1, self._high)
                self._adder.absolute_error += 4 * self._floor
        for near in filter(None, parts):
            if steps <= (_FEW_STEPS if len(self._once) <= _WIDE else _MANY_STEPS):
                total += self._one_by_one(near, steps, later)
            else:
                rest = steps - steps // 2
                total += self._advance(self._advance(near, steps // 2, later + rest), rest, later)
        return total

    def _reach(self, steps: int) -> tuple[int, int]:
        """How far down and up it can go in so many steps, but for a chance under the floor."""
        if steps not in self._reaches:
            unit = max(self._fall, self._rise, 1)
            down, up = (math.ceil(s.reach(steps, self._floor) * unit) for s in (-self._steps, self._steps))
            self._reaches[steps] = min(down, steps * self._fall), min(up, steps * self._rise)
        return self._reaches[steps]

    def _one_by_one(self, band: DensePmf, steps: int, later: int) -> DensePmf:
        """`_advance` a step at a time, setting aside whatever crosses a barrier."""
        start, chances, once = band.start, band.chances, self._once
        under, over = self._stopped
        for left in reversed(range(later, later + steps)):
            if len(once) <= _SHORT:
                meter().spend(40 + len(chances) * len(once) // 300)
                start, chances = start + once.start, np.convolve(chances, once.chances)
            elif len(self._rows) <= _SHORT and len(once) <= _WIDE:
                meter().spend(40 + len(self._rows) * (15 + len(chances) // 150))
                start, chances = start + once.start, spread_by(chances, once.chances, self._rows)
            else:
                moved = self._adder.after(DensePmf(start, chances), 1)
                start, chances = moved.start, moved.chances
            if start <= self._low:
                cut = int(self._low) + 1 - start
                under[-cut:][: len(chances)] += self._stop(start, chances[:cut], left)
                start, chances = start + cut, chances[cut:]
            if start + len(chances) > self._high:
                cut = max(int(self._high) - start, 0)
                over[start + cut - int(self._high) :][: len(chances) - cut] += self._stop(
                    start + cut, chances[cut:], left
                )
                chances = chances[:cut]
            if not len(chances):
                break
        make_room(len(chances))
        band, lost = trimmed(DensePmf(start, chances), self._floor)
        self._adder.absolute_error += lost
        return band

    def _stop(self, start: int, chances: Floats, left: int) -> Floats:
        if self.stops is not None:
            self.stops.append((left, chances.sum(), float(chances @ (start + np.arange(len(chances))))))
        return chances
