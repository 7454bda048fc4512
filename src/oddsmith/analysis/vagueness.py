"""Writing a figure that is known only within a bound, with no more digits than the bound supports."""

import re
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from oddsmith.probability.figures import Approximate

_NUMERAL = re.compile(r"(?!1 in )\d(?:[\d,]*\d)?(?:\.\d+)?(?:e-?\d+)?")
_NEXT_TO_NOTHING = Fraction(1, 10**9)
_LONG = 10**6
"""From here on, digits that are not known are left out, and not written as zeros."""


def _error(figure: Approximate) -> Fraction:
    return max(figure.high - figure.value, figure.value - figure.low)


def is_wide(figure: object) -> bool:
    """Whether its bound leaves fewer than two digits, and does not pin it to about 0 either."""
    if not isinstance(figure, Approximate):
        return False
    return _error(figure) > (abs(figure.value) / 100 or _NEXT_TO_NOTHING)


def within(figure: Approximate, show: Callable[[Fraction], str], scale: int = 1) -> str:
    """With "≈", or as a range if it is wide. `show` writes `scale` times an exact figure."""
    if is_wide(figure):
        ends = _rounded(figure.low, 2, ROUND_FLOOR), _rounded(figure.high, 2, ROUND_CEILING)
        return " to ".join(show(Fraction(end)) for end in ends)
    text = show(figure.value)
    if figure.value and (error := _error(figure) * scale):
        place = _rounded(error, 1, ROUND_CEILING).next_minus().adjusted() + 1
        text = _NUMERAL.sub(
            lambda found: _no_finer(found[0], abs(figure.value) * scale, place), text, count=1
        )
    return f"≈{text}"


def _no_finer(numeral: str, size: Fraction, place: int) -> str:
    """The `numeral` for `size`, written again if it has digits that are worth less than 10^`place`."""
    if int(Decimal(numeral.replace(",", "")).as_tuple().exponent) >= place:
        return numeral
    digits = _rounded(size, 1, ROUND_FLOOR).adjusted() + 1 - place
    number = _rounded(size, digits, ROUND_HALF_UP)
    if "e" in numeral or (place > 0 and size >= _LONG):
        return f"{number:.{digits - 1}e}".replace("+", "")
    return f"{number:,.{max(-place, 0)}f}"


def _rounded(number: Fraction, digits: int, rounding: str) -> Decimal:
    return Context(prec=digits, rounding=rounding).divide(number.numerator, number.denominator)
