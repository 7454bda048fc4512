"""The subset of Python that can be compiled, and its intrinsics, each defined by a Python function.

A **word** is a signed 64-bit integer. A function can be compiled if it uses only words, arrays of them
(`Words`) and other such functions. It means what it means in Python, except that overflow and division by
zero **halt** it: the whole program stops, and returns a number that says why.

For speed, three things are not checked: overflow in `<<`, overflow in the arithmetic inside `[]`, and that an
index is in range. `words[n:]` is a view, not a copy. `and` and `or` give 1 or 0.
"""

from collections.abc import MutableSequence
from contextlib import AbstractContextManager
from typing import NoReturn, TypeAlias, TypeVar

Words: TypeAlias = MutableSequence[int]

LEAST, MOST = -(2**63), 2**63 - 1
OVERFLOW = -1
"""The reason for a halt on overflow or division by zero."""
LANES = 8
"""The words in a vector. LLVM splits it where the processor's are narrower."""

_ALL = 2**64 - 1
_Function = TypeVar("_Function")


class Halt(Exception):  # noqa: N818
    """Stops the program. Its argument, a number other than 0, is the reason, which the program returns."""


def fits(number: object) -> bool:
    """Whether this is an integer that fits in a word."""
    return isinstance(number, int) and LEAST <= number <= MOST


def signed(bits: int) -> int:
    """The word with the same low 64 bits, in two's complement.

    >>> signed(2**64 - 1)
    -1
    """
    return (bits - LEAST & _ALL) + LEAST


def scratch(size: int) -> Words:
    """An array on the stack, uninitialised, that lasts until the function returns. `size` is a constant."""
    return [0] * size


def wrapping_sum(a: int, b: int) -> int:
    return signed(a + b)


def wrapping_product(a: int, b: int) -> int:
    return signed(a * b)


def shifted_product(a: int, b: int, bits: int) -> int:
    """The 128-bit product of two unsigned words, shifted right by `bits`."""
    return signed((a & _ALL) * (b & _ALL) >> bits)


def unsigned_shift(word: int, bits: int) -> int:
    return signed((word & _ALL) >> bits)


def unsigned_quotient(a: int, b: int) -> int:
    return signed((a & _ALL) // (b & _ALL))


def unsigned_less(a: int, b: int) -> bool:
    return a & _ALL < b & _ALL


def bit_length(word: int) -> int:
    return (word & _ALL).bit_length()


def bit_count(word: int) -> int:
    return (word & _ALL).bit_count()


def lanes(words: Words) -> int:
    """The first `LANES` words as one vector. `&`, `bit_count` and wrapping arithmetic act on each lane."""
    raise NotImplementedError("Python has no vectors, so this runs only as machine code")


def in_every_lane(word: int) -> int:
    raise NotImplementedError("Python has no vectors, so this runs only as machine code")


def sum_of_lanes(vector: int) -> int:
    raise NotImplementedError("Python has no vectors, so this runs only as machine code")


def block(label: int) -> AbstractContextManager[None]:
    """`with block(label):` holds statements that `leave(label)` jumps out of."""
    raise NotImplementedError("Python has no such jump, so this runs only as machine code")


def leave(label: int) -> NoReturn:
    raise NotImplementedError("Python has no such jump, so this runs only as machine code")


def noinline(function: _Function) -> _Function:
    """Marks a function that is too large to be inlined at each call."""
    return function
