"""Columns of whole numbers in NumPy arrays, as `choices` and `hands` hold their situations."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.limits import meter

Array: TypeAlias = NDArray[Any]
_PASSES_PER_STEP = 100
_SPARSEST, _FEW = 8, 2**12
"""Keys are ranked by a table with an entry for every possible key, if those are at most so many for each
row, or are few anyway. Otherwise they are sorted.
"""


def cost_of(passes: float) -> int:
    """The meter's steps for so many simple operations on entries of arrays."""
    return int(passes / _PASSES_PER_STEP) + 1


def charge(passes: float) -> None:
    meter().spend(cost_of(passes))


def numbered(*columns: Array) -> tuple[Array, Array]:
    """Number the different rows of these columns, which hold no negatives, in rising order.

    It gives each row's number, and for each number the position of a row that has it.

    >>> [part.tolist() for part in numbered(np.array([7, 3, 7]), np.array([1, 9, 1]))]
    [[1, 0, 1], [1, 2]]
    """
    keys, bound = columns[0].astype(np.int64, copy=len(columns) > 1), _bound(columns[0])
    for column in columns[1:]:
        if (size := _bound(column)) == 1:
            continue
        if bound * size >= 2**63:
            (keys, bound), (column, size) = _ranks(keys, bound), _ranks(column, size)
            keys = keys.astype(np.int64)
        keys *= size
        keys += column
        bound *= size
    numbers, count = _ranks(keys, bound)
    examples = np.empty(count, np.int32)
    examples[numbers] = np.arange(len(numbers), dtype=np.int32)
    charge(len(numbers) * len(columns))
    return numbers, examples


def _bound(column: Array) -> int:
    return int(column.max(initial=0)) + 1


def _ranks(keys: Array, bound: int) -> tuple[Array, int]:
    """Each key's position among the different keys, and how many of those there are."""
    if bound <= max(_SPARSEST * len(keys), _FEW):
        charge(2 * len(keys) + bound)
        is_there, ranks = np.zeros(bound, bool), np.empty(bound, np.int32)
        is_there[keys] = True
        there = np.flatnonzero(is_there)
        ranks[there] = np.arange(len(there))
        return ranks.take(keys), len(there)
    charge(25 * len(keys))
    if bound << (bits := len(keys).bit_length()) >= 2**63:
        different = different_in(keys)
        return np.searchsorted(different, keys).astype(np.int32), len(different)
    # Each key carries its position in its low bits, since a plain sort is much quicker than `argsort`.
    rising = np.sort(keys.astype(np.int64, copy=False) << bits | np.arange(len(keys)))
    ranks, keys = np.zeros(len(keys), np.int32), rising >> bits
    ranks[rising[1:] & (1 << bits) - 1] = np.cumsum(keys[1:] != keys[:-1], dtype=np.int32)
    return ranks, int(ranks.max()) + 1


def different_in(keys: Array) -> Array:
    """The different entries, rising."""
    rising = np.sort(keys)
    return rising.compress(np.append(True, rising[1:] != rising[:-1]))
