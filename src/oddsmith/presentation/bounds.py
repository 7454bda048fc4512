"""Figures that are known only within an interval: when to withhold one, and what is said in its place.

There are two thresholds. A *rough* figure (`is_rough`) is withheld from a result, which gives None and its
`Bounds`. A *wide* one (`is_wide`) is printed as a range. Any other is printed with "≈", to no more digits
than its error supports.
"""

from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self

from oddsmith.advice import OutOfReach
from oddsmith.presentation.kinds import FigureKind, kind_of
from oddsmith.probability.figures import Approximate, between
from oddsmith.probability.floats.estimates import TOLERANCE
from oddsmith.probability.numbers import rounded_to, significant, without_plus

_NEXT_TO_NOTHING = Fraction(1, 10**9)


class Rough(Approximate):
    """A figure whose bounds are too wide for its estimate to be used. It is printed as a range."""


class Bounds(NamedTuple):
    """All that a result gives of a figure that is known too roughly to use."""

    low: Fraction
    high: Fraction

    @property
    def figure(self) -> Rough:
        return Rough(**vars(between(self.low, self.high)))

    @property
    def note(self) -> str:
        low, high = (without_plus(end, "g") for end in rounded_ends(self.low, self.high, least_digits=4))
        return OutOfReach(f"out of reach: it lies between {low} and {high}")


class SizeNote(str):
    """The note on a figure that no float can hold. It reads "1.13e579", and carries that size as a number."""

    __slots__ = ("_size",)
    _size: Decimal | None

    def __new__(cls, size: Decimal | None) -> Self:
        text = "under 1e-300" if size is None else without_plus(size, ".2e")
        note = super().__new__(cls, text)
        note._size = size
        return note

    @property
    def size(self) -> Decimal | None:
        """To three digits. None if the figure is known only to be under 1e-300."""
        return None if self._size is None else significant(self._size, 3)

    def __reduce__(self) -> tuple[Any, ...]:
        return SizeNote, (self.size,)


def is_rough(name: str, figure: Approximate) -> bool:
    """Whether the figure of this name is known too roughly to use, so that a result gives only its bounds.

    It is if it may be off by over 1% of itself or, for a chance or a share of the stake, by over 1e-4.
    An error under 1e-9 is too small to mislead.
    """
    if (error := figure.max_error) > TOLERANCE and kind_of(name) in (FigureKind.CHANCE, FigureKind.SHARE):
        return True
    return isinstance(figure, Rough) or error > max(abs(figure.value) / 100, _NEXT_TO_NOTHING)


def is_wide(figure: object) -> bool:
    """Whether it is printed as a range: it is rough, or its bounds leave it fewer than two digits."""
    if not isinstance(figure, Approximate):
        return False
    return isinstance(figure, Rough) or figure.max_error > (abs(figure.value) / 100 or _NEXT_TO_NOTHING)


def rounded_ends(low: Fraction, high: Fraction, least_digits: int) -> tuple[Decimal, Decimal]:
    """The ends of a range, rounded outwards to as many digits as it takes to tell them apart."""
    size, width = (rounded_to(x, 1, ROUND_FLOOR).adjusted() for x in (max(high, -low), high - low))
    digits = max(least_digits, size - width + 1)
    return rounded_to(low, digits, ROUND_FLOOR), rounded_to(high, digits, ROUND_CEILING)
