"""Where a root search should look: starting grids, and interpolation between samples.

Guesses are moved to nearby fractions with small denominators. Those are cheap to count with, and a root that
is rational is then hit exactly. A "grain" is a number of which every allowed value is a multiple, such as 1
for a number of dice.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

GraphPoint: TypeAlias = tuple[Fraction, Fraction]

_CLOSE = [Fraction(k, 8) for k in (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24)]
_FAR = [2**k for k in range(2, 11)]
_SIZES = [Fraction(10) ** k for k in (-9, -6, -3, -2, -1, *range(13))]
_NEIGHBOURS = 8


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator from `low` to `high`, by their continued fractions.

    >>> simplest(Fraction("3.14"), Fraction("3.15"))
    Fraction(22, 7)
    """
    if math.ceil(low) <= high:
        return Fraction(round((low + high) / 2) if high - low >= 1 else math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / _least(1 / (high - whole), 1 / (low - whole))


def _least(low: Fraction, high: Fraction) -> Fraction:
    """Like `simplest` for a positive range, but of several whole numbers it takes the least."""
    return Fraction(math.ceil(low)) if math.ceil(low) <= high else simplest(low, high)


def near(guess: Fraction, slack: Fraction) -> Fraction:
    """The simplest fraction within `slack` of `guess`."""
    return simplest(guess - slack, guess + slack)


def fine_grid(start: Fraction, grain: Fraction | None, hints: Iterable[Fraction]) -> set[Fraction]:
    """The points at which a search begins: `hints`, and a grid that thins out away from `start` and from 0.

    With a `grain`, they are rounded to its multiples.
    """
    scale, unit = abs(start) or 1, grain or Fraction(1)
    offsets = [scale * times for times in (*_CLOSE, *_FAR)]
    points = {Fraction(0), *hints}
    for side in (-1, 1):
        points |= {near(start + side * offset, Fraction(offset, 32)) for offset in offsets}
        points |= {side * size for size in _SIZES}
        points |= {unit * (round(start / unit) + side * k) for k in range(_NEIGHBOURS + 1)}
    return _in_grains(points, grain)


def coarse_grid(start: Fraction, grain: Fraction | None, hints: Iterable[Fraction]) -> set[Fraction]:
    """A few points far apart, for a function that is too costly to sample all over the fine grid."""
    scale = abs(start) or Fraction(1)
    sizes = {Fraction(0), grain or scale / 16, scale / 2, 2 * scale, 100 * scale, -scale}
    return _in_grains({-size if start < 0 else size for size in sizes} | {*hints}, grain)


def _in_grains(points: set[Fraction], grain: Fraction | None) -> set[Fraction]:
    return {grain * round(point / grain) for point in points} if grain else points


def zero_of_line(a: GraphPoint, b: GraphPoint) -> Fraction | None:
    """Where the line through two points is 0 (the secant method). None if it is level."""
    (x1, y1), (x2, y2) = a, b
    return None if y1 == y2 else x1 - y1 * (x2 - x1) / (y2 - y1)


def zero_of_hyperbola(a: GraphPoint, b: GraphPoint, c: GraphPoint) -> Fraction | None:
    """Where the curve (px + q) / (rx + s) through three points is 0 (rational interpolation).

    A house edge has just that form as a function of one weight or of a price, so the guess is often exact.
    """
    (x1, y1), (x2, y2), (x3, y3) = a, b, c
    divisor = y3 * (y2 - y1) / (x2 - x1) - y2 * (y3 - y1) / (x3 - x1)
    return x1 - y1 * (y3 - y2) / divisor if divisor else None
