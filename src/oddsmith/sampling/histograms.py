"""A histogram of integers that can be merged with another, and whose memory is bounded."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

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
        return cls._binned(*np.unique(values, return_counts=True), 0)

    @classmethod
    def merged(cls, parts: Sequence[Histogram]) -> Histogram:
        values = np.concatenate([part.values for part in parts])
        counts = np.concatenate([part.counts for part in parts])
        rising = values.argsort(kind="stable")
        return cls._binned(values[rising], counts[rising], max(part.width for part in parts))

    @classmethod
    def _binned(cls, values: ExactArray, counts: NDArray[np.int64], width: int) -> Histogram:
        """The histogram of some rising values, whose bins are at least so wide."""
        if not len(values):
            return cls(width=width)
        if len(starts := _starts(values, width)) > MOST_BINS:
            powers = range((max(-int(values[0]), int(values[-1])) + 1).bit_length() + 1)
            width = 1 << bisect_left(powers, True, key=lambda x: len(_starts(values, 1 << x)) <= MOST_BINS)
            starts = _starts(values, width)
        return cls(_rounded_down(values[starts], width), np.add.reduceat(counts, starts), width)


def _starts(values: ExactArray, width: int) -> NDArray[np.intp]:
    """Where each bin starts, among some rising values."""
    rounded = _rounded_down(values, width)
    return np.flatnonzero(np.concatenate([[True], rounded[1:] != rounded[:-1]]))


def _rounded_down(values: ExactArray, width: int) -> ExactArray:
    return (values if fits(width) else values.astype(object)) // width * width if width else values
