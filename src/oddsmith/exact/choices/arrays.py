"""Tools for the solver's columns: numbers that stand for values, and ragged rows laid end to end."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from oddsmith.exact.arrays import Array

_Thing = TypeVar("_Thing", bound=Hashable)


class Numbering(dict[_Thing, int]):
    """Gives each thing that is looked up in it the next number, or the one that it had before."""

    def __init__(self, first: Iterable[_Thing] = ()) -> None:
        self.things = list(first)
        super().__init__((thing, number) for number, thing in enumerate(self.things))

    def __missing__(self, thing: _Thing) -> int:
        self[thing] = len(self.things)
        self.things.append(thing)
        return len(self.things) - 1


def ranges(starts: Array, sizes: Array) -> Array:
    """The whole numbers from each start, so many of each, end to end.

    >>> ranges(np.array([10, 0]), np.array([2, 3])).tolist()
    [10, 11, 0, 1, 2]
    """
    numbers = np.repeat((starts - starts_of(sizes)).astype(np.int32), sizes)
    return np.add(numbers, np.arange(len(numbers), dtype=np.int32), out=numbers)


def starts_of(sizes: Array) -> Array:
    """Where each part starts, if parts of these sizes are laid end to end."""
    starts: Array = np.cumsum(sizes) - sizes
    return starts


def kind_for(most: int) -> Any:
    """The kind of array that holds whole numbers up to this size."""
    return np.int64 if most < 2**63 else object


def whole_numbers(numbers: list[int]) -> Array:
    return np.array(numbers, dtype=kind_for(max(map(abs, numbers))))


def scaled(wholes: Array, times: int) -> Array:
    return wholes if times == 1 else wholes * times


def narrowed(numbers: Array) -> Array:
    """These numbers, none below 0, in as few bytes as hold them."""
    return numbers.astype(np.min_scalar_type(numbers.max()))
