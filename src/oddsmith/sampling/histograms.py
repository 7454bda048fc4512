"""A histogram of integers that can be merged with another, and whose memory is bounded."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.words import fits
from oddsmith.sampling.arrays import ExactArray

MOST_BINS = 2**17


@dataclass(frozen=True)
class Histogram:
    """Different values, rising, and the count of each. They are exact while `width` is 0.

    Past `MOST_BINS` different values, each is rounded down to a multiple of `width`. That is the least power
    of two that will do, so it does not depend on the order in which the values came.
    """

    values: ExactArray = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    width: int = 0

    @classmethod
    def of(cls, values: ExactArray) -> Histogram:
        return cls(*np.unique(values, return_counts=True))._within_bounds()

    def __add__(self, other: Histogram) -> Histogram:
        """The merged histogram. It is quickest when `other` is the smaller, and has few new values."""
        width = max(self.width, other.width)
        own, other = self._binned(width), other._binned(width)
        values = own.values.astype(np.result_type(own.values, other.values), copy=False)
        places = values.searchsorted(other.values)
        is_known = places < len(values)
        is_known[is_known] = values[places[is_known]] == other.values[is_known]
        counts = own.counts.copy()
        counts[places[is_known]] += other.counts[is_known]
        values = np.insert(values, places[~is_known], other.values[~is_known])
        return Histogram(
            values, np.insert(counts, places[~is_known], other.counts[~is_known]), width
        )._within_bounds()

    def _within_bounds(self) -> Histogram:
        binned = self
        while len(binned.values) > MOST_BINS:
            binned = binned._binned(2 * binned.width or 1)
        return binned

    def _binned(self, width: int) -> Histogram:
        if width == self.width or not len(self.values):
            return replace(self, width=width)
        values = (self.values if fits(width) else self.values.astype(object)) // width * width
        firsts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
        return Histogram(values[firsts], np.add.reduceat(self.counts, firsts), width)
