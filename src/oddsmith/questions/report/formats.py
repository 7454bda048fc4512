"""The number formats of a PAR sheet: how each kind of figure is written, as text and in a workbook."""

from fractions import Fraction
from functools import partial

from oddsmith.presentation.cells import NumberFormat
from oddsmith.presentation.numbers import Money, Shown, chance, decimal, fine_percent, one_in


def _share(share: Shown) -> str:
    return fine_percent(Fraction(repr(share)) if isinstance(share, int | float) else share)


def _count(count: Shown) -> str:
    is_whole = isinstance(count, int | Fraction) and count.denominator == 1 and count < 10**60
    return f"{count.numerator:,}" if is_whole and isinstance(count, int | Fraction) else decimal(count)


SHARE = NumberFormat(_share, "0.0000%")
CHANCE = NumberFormat(chance, "0.0000%")
PROBABILITY = NumberFormat(partial(decimal, digits=6), "0.00000000")
NUMBER = NumberFormat(partial(decimal, digits=5), "#,##0.0000")
ROUGH = NumberFormat(partial(decimal, digits=2), "0.00##")
ONE_IN = NumberFormat(one_in, "#,##0.00")
COUNT = NumberFormat(_count, "#,##0", is_count=True)


def money(currency: str, *, signed: bool = False) -> NumberFormat:
    return NumberFormat(partial(Money(currency), signed=signed), "#,##0.00##")
