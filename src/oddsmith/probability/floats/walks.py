"""Random walks by whole steps between two absorbing barriers, by convolution in floats."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.bands import (
    NOTHING,
    Convolver,
    DensePmf,
    convolution_cost,
    make_room,
    spread_by,
    trimmed,
)
from oddsmith.probability.floats.envelopes import Envelope
from oddsmith.probability.floats.listings import FloatDistribution, Floats
from oddsmith.probability.numbers import Bound

_FEW_STEPS, _MANY_STEPS = 64, 512
_SHORT, _WIDE = 16, 128
_DOUBT = 30_000_000
"""An estimate of the work can be twice too high, so it is given the benefit of up to so many steps."""


@dataclass(frozen=True)
class WalkEnd:
    """Where a walk ends, stopped or not. A step in a tail mass leaves it, for the caller to account for."""

    ended: DensePmf
    stops: Floats
    """If the step has tail masses, a row for each stop: the steps left, its chance, Σ chance × position."""
    dropped: float
    """The most chance that is missing, and could be anywhere."""
    blur: float = 0.0
    """How far the chances may be off in all, besides. If it is 0, rounding is a share of each chance."""
    likely: tuple[Bound, Bound] = (-math.inf, math.inf)
    """The blur lies between these positions."""
    visits: DensePmf | None = None
    """The expected steps from each position. If they are given, `stops` lacks those at the upper barrier."""
    roundings: int = 0
    """The steps in which chances were rounded by a share. None come after the whole walk has stopped."""


class Walk:
    """A walk of so many `steps` that starts at 0, and stops at or below `low`, and at or above `high`.

    Positions too far from a barrier to reach it take all their steps in one convolution. For the rest the
    steps are split into two halves, and each half is treated in the same way. Chances under `floor` are
    dropped. Only positive numbers are added, so even a tiny chance keeps its digits.
    """

    def __init__(self, step: FloatDistribution, low: Bound, high: Bound, steps: int, floor: float) -> None:
        sizes = [int(size) for size in step.values()]
        self._once = DensePmf.of(sizes, step.chances)
        self._rows = np.flatnonzero(self._once.chances).tolist()
        self._is_sparse = len(self._rows) <= _SHORT and len(self._once) <= _WIDE
        self._leaf = _FEW_STEPS if len(self._once) <= _WIDE else _MANY_STEPS
        self._fall, self._rise, self._spacing = max(-sizes[0], 0), max(sizes[-1], 0), int(step.step)
        self._envelope = Envelope(np.array(sizes, float), step.chances, floor)
        self._low, self._high, self._steps, self._floor = low, high, steps, floor
        self._adder = Convolver(self._once, floor)
        self._reaches: dict[int, tuple[int, int]] = {}
        self._lasted = 0
        self._stopped = np.zeros(self._fall), np.zeros(self._rise)
        self._stops: list[tuple[int, float, float]] | None = [] if step.tail_masses else None

    def run(self) -> WalkEnd:
        cost = self.cost()
        meter().expect(max(cost / 2, cost - _DOUBT))
        ended = self._advance(DensePmf(0, np.ones(1)), self._steps, 0)
        under, over = self._stopped
        if under.any():
            ended += DensePmf(int(self._low) + 1 - len(under), under)
        if over.any():
            ended += DensePmf(int(self._high), over)
        stops = np.array(self._stops or []).reshape(-1, 3)
        return WalkEnd(ended, stops, self._adder.absolute_error, roundings=self._lasted)

    def cost(self) -> float:
        """An estimate of the work of `run`, from the widths of its arrays and its time near each barrier."""
        low, high, steps, envelope = self._low, self._high, self._steps, self._envelope
        room = min(min(high, steps * self._rise + 1) - max(low, -steps * self._fall - 1), 2**62)
        last = min(envelope.lifetime(low, high, steps), self._lifetime_between_leaps(room))
        near = [len(envelope.times(x, x, last)) for x in (low, high) if not isinstance(x, float)]
        work, span = 0.0, steps
        while span > self._leaf:
            span -= span // 2
            if (reach := sum(self._reach(span))) < room and span <= 2 * last:
                width = len(envelope.positions(span, span))
                rows = min(width // self._spacing, math.comb(span + min(len(self._rows), 9) - 1, span))
                pieces = width + sum(near) / span * min(reach, room - reach) / 2
                work += convolution_cost(int(pieces), width, rows)
        reach = sum(self._reach(span))
        one_by_one = last if reach >= room else sum(min(times + span, last) for times in near if times)
        return work + one_by_one * self._step_cost(int(min(0.75 * reach, room)))

    def _lifetime_between_leaps(self, room: Bound) -> int:
        """An estimate of how long it lasts without the steps that leap the whole room, and so end it."""
        sizes = np.array(self._rows, float) + self._once.start
        if (stays := abs(sizes) < room).all() or not stays.any():
            return self._steps if stays.any() else 1
        short = Envelope(sizes[stays], self._once.chances[self._rows][stays], self._floor)
        return short.lifetime(self._low, self._high, self._steps)

    def _step_cost(self, width: int) -> int:
        """The work of one step from so many positions."""
        if len(self._once) <= _SHORT:
            return 40 + width * len(self._once) // 300
        if self._is_sparse:
            return 40 + len(self._rows) * (15 + width // 150)
        return 50 + width // 60 + convolution_cost(width, len(self._once), len(self._rows))

    def _advance(self, band: DensePmf, steps: int, later: int) -> DensePmf:
        """What is still walking after `steps` more. `later` is how many steps will follow those."""
        if not band:
            return band
        down, up = self._reach(steps)
        first, stop = self._low + down + 1, self._high - up
        parts = [band] if first >= stop else [band.part(-math.inf, first), band.part(stop, math.inf)]
        total, safe = NOTHING, band.part(first, stop) if first < stop else NOTHING
        if safe or steps <= self._leaf:
            self._lasted = max(self._lasted, self._steps - later)
        if safe:
            total = self._adder.after(safe, steps)
            if safe.start - steps * self._fall <= self._low or safe.stop + steps * self._rise > self._high:
                total = total.part(self._low + 1, self._high)
                self._adder.absolute_error += 4 * self._floor
        for near in filter(None, parts):
            if steps <= self._leaf:
                total += self._one_by_one(near, steps, later)
            else:
                rest = steps - steps // 2
                total += self._advance(self._advance(near, steps // 2, later + rest), rest, later)
        return total

    def _reach(self, steps: int) -> tuple[int, int]:
        """How far down and up it can go in so many steps, but for a chance under the floor."""
        if steps not in self._reaches:
            positions = self._envelope.positions(0, steps)
            self._reaches[steps] = -positions.start, positions.stop - 1
        return self._reaches[steps]

    def _one_by_one(self, band: DensePmf, steps: int, later: int) -> DensePmf:
        """`_advance` a step at a time, setting aside whatever crosses a barrier."""
        start, chances, once = band.start, band.chances, self._once
        under, over = self._stopped
        for left in reversed(range(later, later + steps)):
            if len(once) <= _SHORT:
                meter().spend(self._step_cost(len(chances)))
                start, chances = start + once.start, np.convolve(chances, once.chances)
            elif self._is_sparse:
                meter().spend(self._step_cost(len(chances)))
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
        if self._stops is not None:
            self._stops.append((left, chances.sum(), float(chances @ (start + np.arange(len(chances))))))
        return chances
