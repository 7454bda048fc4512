"""How the numbers on an axis are written."""

from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

WIDE = Context(prec=28, Emax=MAX_EMAX, Emin=MIN_EMIN)
"""Holds numbers far outside a float's range."""

_PLAIN, _BRIEFLY_PLAIN = range(-7, 12), range(-3, 3)
"""The powers of ten that are written out in full."""
_SUFFIXES = {1: "k", 2: "M", 3: "B"}
"""For powers of a thousand."""


def in_currency(currency: str, digits: str) -> str:
    """A symbol touches its digits, and a word does not: "€5", "Rs 5"."""
    gap = " " if currency[-1:].isalpha() or currency.endswith(".") else ""
    return f"{currency}{gap}{digits}"


@dataclass(frozen=True)
class AxisUnit:
    """Writes the numbers of an axis: plain, as money or as percentages."""

    currency: str = ""
    percent: bool = False
    """Whether the values are shares, so that 0.25 is written 25%."""
    is_brief: bool = False
    """Whether to write 20M for 20,000,000 and 1e-5 for 0.00001, for ticks that are short of room."""

    def __call__(self, number: Decimal, step: Decimal | None = None) -> str:
        """`number` as text. Numbers that go up by one `step` get as many decimals as each other."""
        size = self._shown(number)
        finest = size if step is None else self._shown(step)
        if not size:
            text = "0"
        elif self.is_brief and (thousands := size.adjusted() // 3) in _SUFFIXES:
            text = f"{size.scaleb(-3 * thousands, WIDE):f}{_SUFFIXES[thousands]}"
        elif size.adjusted() in (_BRIEFLY_PLAIN if self.is_brief else _PLAIN):
            places = max(0, -int(finest.as_tuple().exponent))
            text = f"{size:,.{2 if self.currency and places == 1 else places}f}"
        else:
            text = f"{size:e}".replace("+", "")
        return f"{'−' * (number < 0)}{in_currency(self.currency, text)}{'%' * self.percent}"

    def _shown(self, number: Decimal) -> Decimal:
        return number.copy_abs().scaleb(2 * self.percent, WIDE).normalize(WIDE)


NUMBER = AxisUnit()
PERCENT = AxisUnit(percent=True)
