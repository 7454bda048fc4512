"""Convolution of dense arrays of chances, with repeated squaring for the sum of many steps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.listings import FloatDistribution, Floats
from oddsmith.probability.numbers import Bound

_LIFT = 2.0**500
"""Both factors are scaled up by this, because products near a float's floor are very slow."""
_SPARSE, _PIECE = 12, 1_536


@dataclass(frozen=True)
class DensePmf:
    """A probability mass function on consecutive whole numbers: `chances[i]` is that of `start + i`."""

    start: int
    chances: Floats

    @classmethod
    def of(cls, places: list[int], chances: Floats) -> DensePmf:
        make_room(places[-1] - places[0] + 1)
        return cls(places[0], np.bincount([place - places[0] for place in places], chances).astype(float))

    def __len__(self) -> int:
        return len(self.chances)

    @property
    def stop(self) -> int:
        return self.start + len(self)

    @property
    def mass(self) -> float:
        return float(self.chances.sum())

    def part(self, start: Bound, stop: Bound) -> DensePmf:
        """The entries for the values from `start` up to, but not including, `stop`."""
        first, last = (int(min(max(end, self.start), self.stop)) for end in (start, stop))
        return DensePmf(first, self.chances[first - self.start : last - self.start])

    def __add__(self, other: DensePmf) -> DensePmf:
        if not self or not other:
            return self or other
        start, stop = min(self.start, other.start), max(self.stop, other.stop)
        make_room(stop - start)
        chances = np.zeros(stop - start)
        for band in (self, other):
            chances[band.start - start : band.stop - start] += band.chances
        return DensePmf(start, chances)

    def __neg__(self) -> DensePmf:
        return DensePmf(1 - self.stop, self.chances[::-1])

    def listing(self) -> FloatDistribution:
        rows = np.flatnonzero(self.chances)
        return FloatDistribution(rows, self.chances[rows], self.start)


NOTHING = DensePmf(0, np.zeros(0))


def make_room(size: int) -> None:
    """Charge an array of this size against the limits."""
    meter().check("totals", size, "this needs a table of {} totals")
    meter().spend(50 + size // 60)


class Convolver:
    """Adds independent copies of `step`, drops the tails under `floor`, and totals the error of that.

    Direct convolution adds only positive numbers, so even a tiny chance keeps its digits.
    """

    def __init__(self, step: DensePmf, floor: float) -> None:
        self._floor = floor
        self._powers = {1: (step, 0.0)}
        self.absolute_error = 0.0

    def after(self, band: DensePmf, copies: int) -> DensePmf:
        """`band` with so many more steps added."""
        if not band:
            return band
        steps, absolute_error = self.power(copies)
        total, lost = self._sum(band, steps)
        self.absolute_error += lost + absolute_error * band.mass
        return total

    def power(self, copies: int) -> tuple[DensePmf, float]:
        """The sum of so many steps, by repeated squaring, and its absolute error."""
        if copies not in self._powers:
            (first, a), (second, b) = self.power(copies // 2), self.power(copies - copies // 2)
            total, lost = self._sum(first, second)
            self._powers[copies] = total, a + b + lost
        return self._powers[copies]

    def _sum(self, first: DensePmf, second: DensePmf) -> tuple[DensePmf, float]:
        """One convolution, by the cheaper method, and the absolute error that it adds."""
        if not first or not second:
            return NOTHING, 0.0
        make_room(len(first) + len(second) - 1)
        long, short = first.chances, second.chances
        rows = np.flatnonzero(short)
        meter().spend(convolution_cost(len(long), len(short), len(rows)))
        if _SPARSE * len(rows) < len(short):
            chances = spread_by(long, short, rows.tolist())
        else:
            chances = _convolved(long * _LIFT, short * _LIFT) / _LIFT**2
        return trimmed(DensePmf(first.start + second.start, chances), self._floor)


def convolution_cost(first: int, second: int, rows: int) -> int:
    """The steps of work to convolve arrays of these lengths, where the second is 0 but for so many rows."""
    return _SPARSE * rows * first // 1_000 + 20 * rows if _SPARSE * rows < second else first * second // 700


def trimmed(band: DensePmf, floor: float) -> tuple[DensePmf, float]:
    """Drop the entries at each end that are no more than `floor`, and give their total chance too."""
    rows = np.flatnonzero(band.chances > floor)
    first, stop = (int(rows[0]), int(rows[-1]) + 1) if len(rows) else (0, 0)
    lost = float(band.chances[:first].sum() + band.chances[stop:].sum())
    return DensePmf(band.start + first, band.chances[first:stop]), lost


def spread_by(first: Floats, second: Floats, rows: list[int]) -> Floats:
    """The convolution, where `second` is 0 except in these few rows."""
    chances = np.zeros(len(first) + len(second) - 1)
    for row in rows:
        chances[row : row + len(first)] += second[row] * first
    return chances


def _convolved(first: Floats, second: Floats) -> Floats:
    """Direct convolution, in pieces that fit the cache and are too short for NumPy to start threads."""
    chances = np.zeros(len(first) + len(second) - 1)
    for start in range(0, len(second), _PIECE):
        piece = np.convolve(first, second[start : start + _PIECE])
        chances[start : start + len(piece)] += piece
    return chances
