"""What machine code may use beyond Python's own operators, each with its meaning in Python.

A function can be compiled if it holds only whole numbers, `Words` and other such functions. It means
what it means in Python, but a result that does not fit in 64 bits halts it, as does division by zero.
For speed, three things are left to the writer: `<<`, the arithmetic inside `[]`, and that an index is in
range. `words[n:]` is a view, not a copy. `and` and `or` give 1 or 0.
"""

from collections.abc import MutableSequence
from contextlib import AbstractContextManager
from typing import NoReturn, TypeAlias, TypeVar

Words: TypeAlias = MutableSequence[int]

LEAST, MOST = -(2**63), 2**63 - 1
OVERFLOW = -1
"""The reason for a halt that arithmetic gives."""

_ALL = 2**64 - 1
_Function = TypeVar("_Function")


class Halt(Exception):  # noqa: N818
    """Raised with a number other than 0 for its reason, which becomes the result of the whole program."""


def fits(number: object) -> bool:
    return isinstance(number, int) and LEAST <= number <= MOST


def signed(bits: int) -> int:
    """The word with the same last 64 bits."""
    return (bits - LEAST & _ALL) + LEAST


def scratch(size: int) -> Words:
    """Words that last until the function returns, and may hold anything at first. `size` is a constant."""
    return [0] * size


def wrapping_sum(a: int, b: int) -> int:
    return signed(a + b)


def wrapping_product(a: int, b: int) -> int:
    return signed(a * b)


def shifted_product(a: int, b: int, bits: int) -> int:
    """The 128-bit product of two unsigned words, without its last `bits`."""
    return signed((a & _ALL) * (b & _ALL) >> bits)


def unsigned_shift(word: int, bits: int) -> int:
    return signed((word & _ALL) >> bits)


def unsigned_less(a: int, b: int) -> bool:
    return a & _ALL < b & _ALL


def bit_length(word: int) -> int:
    return (word & _ALL).bit_length()


def bit_count(word: int) -> int:
    return (word & _ALL).bit_count()


def block(label: int) -> AbstractContextManager[None]:
    """`with block(label):` holds statements that `leave(label)` jumps out of."""
    raise NotImplementedError("Python has no such jump, so this runs only as machine code")


def leave(label: int) -> NoReturn:
    raise NotImplementedError("Python has no such jump, so this runs only as machine code")


def noinline(function: _Function) -> _Function:
    """Marks a function that is too large to be written out wherever it is called."""
    return function
