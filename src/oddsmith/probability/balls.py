"""FLINT's numbers, and the way to and from ours.

They are fractions or **balls**: a midpoint and a radius, which every operation keeps wide enough to hold the
true result.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, TypeAlias

import flint

from oddsmith.probability.figures import Approximate, between
from oddsmith.probability.numbers import Number

Real: TypeAlias = Any
"""A `flint.fmpq`, or a `flint.arb`, which is a ball."""

_PRECISION_IN_USE = threading.RLock()
"""FLINT has one precision for the whole process, so threads must take turns to set it."""


@contextmanager
def precisely(bits: int = 256) -> Iterator[None]:
    """Work on balls with so many bits."""
    with _PRECISION_IN_USE, flint.ctx.workprec(bits):
        yield


def real(number: Number) -> Real:
    return flint.fmpq(number.numerator, number.denominator)


def fraction(number: flint.fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def middle(ball: flint.arb) -> Fraction:
    return fraction(ball.mid().fmpq())


def ends_of(number: Real) -> tuple[flint.fmpq, flint.fmpq]:
    """The least and the most that it can be."""
    return (number.lower().fmpq(), number.upper().fmpq()) if isinstance(number, flint.arb) else (number,) * 2


def figure(number: Real) -> Fraction | Approximate:
    return between(*map(fraction, ends_of(number)))
