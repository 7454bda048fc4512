"""Group-by for NumPy: finding the equal rows of a table of whole numbers, by packing and sorting them.

No hashing is used, so rows that differ are never taken for equal.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

IntArray: TypeAlias = NDArray[Any]
"""Whole numbers from 0 up: machine words, or Python's integers where those could overflow."""

_BITS = 63


def holding(most: int) -> type:
    """The type of an array whose entries never pass `most`."""
    return np.int64 if most.bit_length() <= _BITS else object


def packed(columns: Iterable[IntArray], shape: int | tuple[int, ...]) -> IntArray:
    """One 64-bit key for each row, which sorts as the rows do. If bits run short, ranks stand for values."""
    keys, size = np.zeros(shape, np.int64), 1
    for column in columns:
        radix = int(column.max()) + 1
        if radix == 1:
            continue
        if size * radix >> _BITS:
            keys, size = _ranked(keys)
        if size * radix >> _BITS:
            column, radix = _ranked(column)
        keys *= radix
        keys += column.astype(np.int64) if column.dtype == object else column
        size *= radix
    return keys


def distinct(rows: IntArray) -> tuple[IntArray, IntArray]:
    """The distinct rows in order, and which of them each row is."""
    groups = Groups(packed(np.ascontiguousarray(rows.T), len(rows)))
    return rows.take(groups.first, axis=0), groups.labels()


def _ranked(column: IntArray) -> tuple[IntArray, int]:
    groups = Groups(column)
    return groups.labels().reshape(column.shape), len(groups.first)


class Groups:
    """The positions of an array, grouped by equal keys. Groups are numbered from the least key up.

    An array of several dimensions is flattened row by row.
    """

    def __init__(self, keys: IntArray) -> None:
        self._order, keys = _sorted(keys.ravel())
        is_start = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
        self._starts = np.flatnonzero(is_start)
        self.first: IntArray = self._order[self._starts]
        """One place from each group."""

    def labels(self) -> IntArray:
        """The group of each place."""
        labels = np.zeros(len(self._order), np.int64)
        labels[self._starts[1:]] = 1
        labels[self._order] = labels.cumsum()
        return labels

    def sums(self, weights: IntArray) -> IntArray:
        """The total of `weights` in each group."""
        return np.add.reduceat(weights[self._order], self._starts)


def _sorted(keys: IntArray) -> tuple[IntArray, IntArray]:
    """The order of the keys, and the keys in it. Sorting each with its place is quicker than `argsort`."""
    bits = len(keys).bit_length()
    if keys.dtype == object or int(keys.max()).bit_length() + bits > _BITS:
        order = keys.argsort()
        return order, keys[order]
    placed = keys << bits
    placed |= np.arange(len(keys))
    placed.sort()
    return placed & ((1 << bits) - 1), placed >> bits
