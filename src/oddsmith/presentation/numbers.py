"""Figures as text: decimals, percentages, fractions, odds and money.

An exact figure is rounded half up. One that is known only within bounds starts with "≈" or, if the bounds
are wide, is a range: see `bounds.within`. A missing one is a dash.
"""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from oddsmith.presentation.bounds import SizeNote, is_wide, within
from oddsmith.presentation.charts.units import in_currency
from oddsmith.probability.figures import Approximate, between, enclosure
from oddsmith.probability.numbers import decimal_text, magnitude, number_text, scientific

Shown: TypeAlias = int | float | Fraction | Approximate | Decimal | None
"""Anything that can be written as a figure. A `Decimal` is the size of one that no float can hold."""

FAINT = Decimal("1e-300")
"""Stands for a figure that is known only to be smaller than this."""

COUNTABLE = 10**19
"""Ways are shown only out of fewer outcomes than this."""
MOST_ROWS = 600
"""A table for people is cut short after this many rows."""

_NOTHING = "–"
_ALMOST_ALL = ">99.99%"
_SMALL = Fraction(1, 10**7)
_SHORT = 10**6
_LONG_SHOT = Fraction(1, 10_000)


def decimal(figure: Shown, digits: int = 4, places: int = 2) -> str:
    """A figure with at least `digits` significant digits and `places` decimals.

    Final zeros are dropped unless it was rounded. A very large or small figure is in scientific notation.

    >>> decimal(Fraction(1, 3)), decimal(Fraction(1, 2)), decimal(Fraction(50_001, 100_000))
    ('0.3333', '0.5', '0.5000')
    """
    if figure is None:
        return _NOTHING
    if isinstance(figure, Approximate):
        return within(figure, lambda exact: decimal(exact, digits, places))
    if isinstance(figure, Decimal):
        return (
            "under 1e-300"
            if figure is FAINT
            else f"{figure:e}".replace("+", "").replace("-", "−", figure < 0)
        )
    size = magnitude(_as_written(figure))
    if size and not _SMALL <= size < 1_000 * COUNTABLE:
        text = scientific(size.numerator, size.denominator)
    else:
        number = Decimal(size.numerator * 10**30 // size.denominator).scaleb(-30, Context(prec=60))
        unit = Decimal(1).scaleb(-max(places, digits - 1 - number.adjusted() if size else 0))
        rounded = number.quantize(unit, ROUND_HALF_UP, Context(prec=60))
        text = f"{rounded:,f}"
        # Zeros are dropped only from a figure that is exact, so that 0.50 shows it was rounded.
        if "." in text and Fraction(rounded) == size:
            text = text.rstrip("0").rstrip(".")
    return "−" * (figure < 0) + text


def central(figure: Shown) -> int | float | Fraction | Decimal:
    """The best estimate of a figure, for comparing and sorting. A missing one counts as 0."""
    return figure.value if isinstance(figure, Approximate) else figure or 0


def size_of(figure: Shown) -> Shown:
    """The absolute value of a figure."""
    if isinstance(figure, Approximate):
        return figure if figure.value >= 0 else -figure
    if figure is None or figure >= 0:
        return figure
    return figure.copy_abs() if isinstance(figure, Decimal) else -figure


def read(record: Any, name: str) -> Shown:
    """A record's figure or, if no float can hold it, the size that its note carries.

    A figure inside a table is named with a dot, as in "quantiles.0.05".
    """
    own, _, key = name.partition(".")
    return as_noted(getattr(record, own)[key] if key else getattr(record, own), record.notes.get(name, ""))


def as_noted(figure: Shown, note: str) -> Shown:
    """The size that the note carries, if it is a `SizeNote`. Otherwise the figure."""
    if not isinstance(note, SizeNote):
        return figure
    if note.size is None:
        return FAINT
    return note.size if note.size.is_finite() else figure


def counted(number: int, noun: str) -> str:
    """A count with its noun, in the plural if need be: "1 round", "1,000 rounds"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _as_written(number: float | Fraction) -> Fraction:
    """A float as its shortest decimal, so that 0.1 does not look rounded."""
    return Fraction(repr(number) if isinstance(number, float) else number)


def clipped(text: str, longest: int = 48) -> str:
    """`text` cut to at most `longest` characters with "...", but never in the middle of a number."""
    if len(text) <= longest:
        return text
    kept, lost = text[: longest - 3], text[longest - 3 :]
    return (re.sub(r"[-−+]?[\d.,/]*$", "", kept) if re.match(r"[.,/]?\d|%", lost) else kept) + "..."


def percent(share: Shown) -> str:
    """A share as a percentage. One that is just under 1 is ">99.99%", so that it does not look certain.

    >>> percent(Fraction(1, 6)), percent(Fraction(999_999, 1_000_000))
    ('16.67%', '>99.99%')
    """
    if share is None:
        return _NOTHING
    if isinstance(share, Approximate):
        return _ALMOST_ALL if _is_almost_all(share) else within(share, _plain_percent, scale=100)
    if isinstance(share, Decimal):
        return decimal(share)
    return _ALMOST_ALL if _is_almost_all(enclosure(_as_written(share))) else _plain_percent(share)


def _is_almost_all(share: Approximate) -> bool:
    return 0 < 1 - share.value < Fraction(1, 20_000) and 1 - share.low < Fraction(1, 10_000)


def _plain_percent(share: float | Fraction) -> str:
    return decimal(_as_written(share) * 100, digits=3) + "%"


def fraction(figure: Shown, *, long: bool = False) -> str:
    """An exact figure as "top/bottom". It is "" for a whole number, and for many digits unless `long`."""
    if (
        isinstance(figure, Fraction)
        and figure.denominator > 1
        and (long or (figure.denominator < _SHORT and magnitude(figure) < _SHORT))
    ):
        return number_text(figure).replace("-", "−")
    return ""


def with_fraction(text: str, figure: Shown, *, long: bool = False) -> str:
    """`text`, and then the figure's fraction in brackets if it has one worth showing."""
    return f"{text} ({exactly})" if (exactly := fraction(figure, long=long)) else text


def odds(against: Shown) -> str:
    """Odds to 1, with the same in small whole numbers if there are such: "1.5 to 1 (3 to 2)"."""
    if against is None:
        return _NOTHING
    top, bottom = against.as_integer_ratio() if isinstance(against, Fraction) else (0, 1)
    return f"{decimal(against)} to 1" + (f" ({top} to {bottom})" if bottom > 1 and top * bottom < 500 else "")


def chance(probability: Shown) -> str:
    """A percentage or, for a chance under 1 in 10,000, "1 in N" as lotteries print it.

    >>> chance(Fraction(1, 8)), chance(Fraction(1, 292_201_338))
    ('12.5%', '1 in 292,201,338')
    """
    if isinstance(probability, Approximate):
        if is_wide(probability) or not 0 < probability.value < _LONG_SHOT:
            return percent(probability)
        times = between(1 / probability.high, 1 / probability.low, 1 / probability.value)
        return within(enclosure(times), _one_in)
    if probability and not isinstance(probability, Decimal) and probability < _LONG_SHOT:
        return _one_in(1 / Fraction(probability))
    return percent(probability)


def _one_in(times: Fraction) -> str:
    return f"1 in {decimal(times, places=0) if times < 10**12 else scientific(*times.as_integer_ratio())}"


def error_bound(*figures: Approximate) -> str:
    """The width of the widest of their bounds, as text, rounded up."""
    return rounded_up(max(x.high - x.low for x in figures))


def rounded_up(bound: Fraction) -> str:
    """A bound to at least three digits. It is first raised by 1%, so that rounding leaves it a bound."""
    return decimal(bound * Fraction(101, 100), digits=3)


@dataclass(frozen=True)
class Money:
    """Writes amounts in one currency. With `signed`, a gain has a plus sign.

    >>> Money("Rs")(Fraction(-5, 3)), Money("$")(Fraction(5, 2), signed=True)
    ('−Rs 1.67', '+$2.50')
    """

    currency: str

    def __call__(self, amount: Shown, *, signed: bool = False) -> str:
        if amount is None:
            return _NOTHING
        if isinstance(amount, Approximate):
            return within(amount, lambda exact: self(exact, signed=signed))
        if isinstance(amount, Decimal):
            text = decimal(size_of(amount))
        else:
            size = magnitude(_as_written(amount))
            is_short = bool(decimal_text(size, 4))
            text = decimal(size, digits=3, places=4 if is_short and not isinstance(amount, float) else 2)
        if self.currency and text[-2:-1] == ".":
            text += "0"
        return f"{'−' if amount < 0 else '+' * (signed and amount > 0)}{in_currency(self.currency, text)}"
