"""Arrays of exact numbers: of words where all fit, and of Python's numbers otherwise."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.words import fits

ExactArray: TypeAlias = NDArray[Any]


def exact(numbers: Sequence[Any]) -> ExactArray:
    return np.array(numbers, dtype=np.int64 if all(map(fits, numbers)) else object)


def with_room(numbers: ExactArray, times: int) -> ExactArray:
    """The same numbers, in a type that can hold so many times the largest."""
    largest = max(-int(numbers.min(initial=0)), int(numbers.max(initial=0)))
    return numbers if fits((largest + 1) * times) else numbers.astype(object)
