"""Products of matrices, and norms, that stay on one thread.

Given a large product, NumPy starts threads that wait for each other by spinning. On a busy machine that takes
ten times as long as one thread would.
"""

import itertools
import math

import numpy as np

from oddsmith.probability.floats.listings import Floats

_MOST_TERMS, _SIDE = 250_000, 96


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, in tiles that are too small to be shared out."""
    found = np.zeros((len(left), right.shape[1]))
    height, depth = (max(min(side, _SIDE), 1) for side in left.shape)
    width = min(right.shape[1], _MOST_TERMS // (height * min(depth, _SIDE // 2)))
    depth = _MOST_TERMS // (height * width)
    tiles = _cut(len(left), height), _cut(right.shape[1], width), _cut(len(right), depth)
    for rows, columns, terms in itertools.product(*tiles):
        found[rows, columns] += left[rows, terms] @ right[terms, columns]
    return found


def _cut(length: int, piece: int) -> list[slice]:
    return [slice(start, start + piece) for start in range(0, length, piece)]


def norm(entries: Floats) -> float:
    """The root of the sum of the squares."""
    return math.sqrt(np.square(entries).sum())
