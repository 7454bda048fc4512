"""A histogram of integers that can be merged with another, and whose memory is bounded."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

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
        return cls(*np.unique(values, return_counts=True))._binned(0)

    def __add__(self, other: Histogram) -> Histogram:
        values = np.concatenate([self.values, other.values])
        rising = values.argsort(kind="stable")
        counts = np.concatenate([self.counts, other.counts])
        return Histogram(values[rising], counts[rising])._binned(max(self.width, other.width))

    def _binned(self, width: int) -> Histogram:
        values, counts = self.values, self.counts
        while len(values):
            values = values // width * width if width else values
            firsts = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))
            values, counts = values[firsts], np.add.reduceat(counts, firsts)
            if len(values) <= MOST_BINS:
                break
            width = 2 * width or 1
        return Histogram(values, counts, width)
