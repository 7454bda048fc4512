"""NumPy arrays of exact numbers: of 64-bit integers where all fit, and of Python objects otherwise."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.words import fits

ExactArray: TypeAlias = NDArray[Any]


def exact(numbers: Sequence[Any]) -> ExactArray:
    return np.array(numbers, dtype=np.int64 if all(map(fits, numbers)) else object)


def with_room(numbers: ExactArray, times: int) -> ExactArray:
    """The same numbers, in a type that will not overflow at `times` times the largest."""
    largest = max(-int(numbers.min(initial=0)), int(numbers.max(initial=0)))
    return numbers if fits((largest + 1) * times) else numbers.astype(object)
