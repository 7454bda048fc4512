"""Figures that are known only within an interval: when to withhold one, and how to write the others.

There are two thresholds. A *rough* figure (`is_rough`) is withheld from a result, which gives None and its
`Bounds`. A *wide* one (`is_wide`) is printed as a range. Any other is printed with "≈", to no more digits
than its error supports.
"""

import re
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self

from oddsmith.advice import OutOfReach
from oddsmith.presentation.kinds import FigureKind, kind_of
from oddsmith.probability.figures import Approximate, between
from oddsmith.probability.floats.estimates import TOLERANCE

_NUMERAL = re.compile(r"(?!1 in )\d(?:[\d,]*\d)?(?:\.\d+)?(?:e-?\d+)?")
"""A number as `numbers` writes it, other than the 1 of "1 in N"."""
_NEXT_TO_NOTHING = Fraction(1, 10**9)
_LONG = 10**6
"""From here on, digits that are not known are left out, and not written as zeros."""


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
        low, high = (f"{end:g}".replace("+", "") for end in _ends(self.low, self.high, least_digits=4))
        return OutOfReach(f"out of reach: it lies between {low} and {high}")


class SizeNote(str):
    """The note on a figure that no float can hold. It reads "1.13e579", and carries that size as a number."""

    size: Decimal | None
    """To three digits. None if the figure is known only to be under 1e-300."""

    def __new__(cls, size: Decimal | None) -> Self:
        text = "under 1e-300" if size is None else f"{size:.2e}".replace("+", "")
        note = super().__new__(cls, text)
        note.size = None if size is None else Decimal(text)
        return note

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


def within(figure: Approximate, show: Callable[[Fraction], str], scale: int = 1) -> str:
    """An approximate figure as text: "≈" and the digits that are known, or a range if it is wide.

    `show` writes an exact figure. `scale` is what it multiplies the figure by, such as 100 for a
    percentage.
    """
    if is_wide(figure):
        return " to ".join(show(Fraction(end)) for end in _ends(figure.low, figure.high, least_digits=2))
    text = show(figure.value)
    if figure.value and (error := figure.max_error * scale):
        place = _rounded(error, 1, ROUND_CEILING).next_minus().adjusted() + 1
        text = _NUMERAL.sub(
            lambda found: _no_finer(found[0], abs(figure.value) * scale, place), text, count=1
        )
    return f"≈{text}"


def _ends(low: Fraction, high: Fraction, least_digits: int) -> tuple[Decimal, Decimal]:
    """The ends of a range, rounded outwards to as many digits as it takes to tell them apart."""
    size, width = (_rounded(x, 1, ROUND_FLOOR).adjusted() for x in (max(high, -low), high - low))
    digits = max(least_digits, size - width + 1)
    return _rounded(low, digits, ROUND_FLOOR), _rounded(high, digits, ROUND_CEILING)


def _no_finer(numeral: str, size: Fraction, place: int) -> str:
    """`numeral`, which stands for `size`, rounded again if it has digits worth less than 10^`place`."""
    if int(Decimal(numeral.replace(",", "")).as_tuple().exponent) >= place:
        return numeral
    digits = _rounded(size, 1, ROUND_FLOOR).adjusted() + 1 - place
    number = _rounded(size, digits, ROUND_HALF_UP)
    if "e" in numeral or (place > 0 and size >= _LONG):
        return f"{number:.{digits - 1}e}".replace("+", "")
    return f"{number:,.{max(-place, 0)}f}"


def _rounded(number: Fraction, digits: int, rounding: str) -> Decimal:
    return Context(prec=digits, rounding=rounding).divide(number.numerator, number.denominator)
