"""Every format in which a figure is written for people: decimals, percentages, odds, money and axes.

An exact figure is rounded half up. One that is known only within bounds starts with "≈" or, if the bounds
are wide, is a range. A sampled one starts with "~", and has its interval in brackets. A missing one is a
dash. The main formats also give their text in parts, as a `Numeral`, for code that must know how a figure
looks.
"""

import math
import re
from dataclasses import dataclass
from decimal import MAX_PREC, ROUND_CEILING, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Any, Self, TypeAlias

from oddsmith.model.values import show
from oddsmith.presentation.bounds import SizeNote, is_wide
from oddsmith.presentation.numerals import Numeral, bounded_numeral, sampled_numeral
from oddsmith.probability.figures import Approximate, enclosure
from oddsmith.probability.numbers import WIDE, Number, magnitude, number_text, significant, three_digits
from oddsmith.probability.sampled import Sampled

Shown: TypeAlias = int | float | Fraction | Approximate | Sampled | Decimal | None
"""Anything that can be written as a figure. A `Decimal` is the size of one that no float can hold."""

FAINT = Decimal("1e-300")
"""Stands for a figure that is known only to be smaller than this."""

COUNTABLE = 10**19
"""Ways are shown only out of fewer outcomes than this."""
MOST_ROWS = 600
"""A table for people is cut short after this many rows."""

_NOTHING = Numeral(Decimal("NaN"))
_ALMOST_ALL = Numeral(Decimal("99.99"), 2, after="%", limit=">")
_UNROUNDED = Context(prec=MAX_PREC)
_MOST_PLACES = 15
_SMALL = Fraction(1, 10**7)
_SHORT = 10**6
_LONG_SHOT = Fraction(1, 10_000)
_FINEST = Fraction(1e-13)
"""A standard error that is under this share of its figure is negligible."""
_PLAIN, _BRIEFLY_PLAIN = range(-7, 12), range(-3, 3)
"""The powers of ten that an axis writes out in full."""
_SUFFIXES = {1: "k", 2: "M", 3: "B"}
"""For powers of a thousand."""


# Figures


def central(figure: Shown) -> int | float | Fraction | Decimal:
    """The best estimate of a figure, for comparing and sorting. A missing one counts as 0."""
    return figure.value if isinstance(figure, Approximate | Sampled) else figure or 0


def size_of(figure: Shown) -> Shown:
    """The absolute value of a figure."""
    if isinstance(figure, Approximate | Sampled):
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


# Plain numbers


def decimal(figure: Shown, digits: int = 4, places: int = 2) -> str:
    """A figure with at least `digits` significant digits and `places` decimals.

    Final zeros are dropped unless it was rounded. A very large or small figure is in scientific notation.

    >>> decimal(Fraction(1, 3)), decimal(Fraction(1, 2)), decimal(Fraction(50_001, 100_000))
    ('0.3333', '0.5', '0.5000')
    """
    return str(decimal_numeral(figure, digits, places))


def decimal_numeral(figure: Shown, digits: int = 4, places: int = 2) -> Numeral:
    if figure is None:
        return _NOTHING
    if isinstance(figure, Approximate):
        return bounded_numeral(figure, lambda exact: decimal_numeral(exact, digits, places))
    if isinstance(figure, Sampled):
        return sampled_numeral(figure, lambda exact: decimal_numeral(exact, digits, places))
    sign = _sign(figure)
    if isinstance(figure, Decimal):
        limit = "under " * (figure is FAINT)
        return Numeral(figure.copy_abs(), len(figure.as_tuple().digits) - 1, True, sign, limit=limit)
    size = magnitude(_as_written(figure))
    if size and not _SMALL <= size < 1_000 * COUNTABLE:
        return _scientific(size, sign)
    number = Decimal(size.numerator * 10**30 // size.denominator).scaleb(-30, WIDE)
    places = max(places, digits - 1 - number.adjusted() if size else 0)
    rounded = number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, WIDE)
    # Zeros are dropped only from a figure that is exact, so that 0.50 shows it was rounded.
    if rounded.as_integer_ratio() == size.as_integer_ratio():
        places = _places_of(rounded)
    return Numeral(rounded, places, False, sign)


def in_full(number: Number, *, signed: bool = False) -> str:
    """A number that is to be copied, and so is never rounded.

    >>> in_full(Fraction(-2_501, 2)), in_full(Fraction(1_000, 3), signed=True)
    ('−1,250.5', '+1,000/3')
    """
    size, sign = magnitude(number), _sign(number, signed)
    if 10**_MOST_PLACES % size.denominator:
        return f"{sign}{size.numerator:,}/{number_text(size.denominator)}"
    digits = _half_up(size, _MOST_PLACES)
    return str(Numeral(digits, _places_of(digits), before=sign))


def literal(number: Number) -> str:
    """A number as a script would have it, but with a true minus sign."""
    return _sign(number) + show(abs(number))


def fixed(number: float, places: int = 0) -> str:
    """A float to exactly so many decimals."""
    return str(_fixed(number, places, _sign(number)))


def general(number: float | Decimal, digits: int, *, grouped: bool = False) -> str:
    """At most so many significant digits, in Python's general form: "0.0012", "1.1e-16"."""
    return f"{number:{',' * grouped}.{digits}g}"


def p_value(chance: float) -> str:
    """A p-value to two digits, rounded up so that it is still an upper bound.

    Digits past the ninth are rounding error, and are dropped first.
    """
    if 0 < chance < 1e-12:
        return "<1e-12"
    return general(float(Context(prec=2, rounding=ROUND_CEILING).plus(significant(chance, 9))), 6)


def counted(number: int, noun: str) -> str:
    """A count with its noun, in the plural if need be: "1 round", "1,000 rounds"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def clipped(text: str, longest: int = 48) -> str:
    """`text` cut to at most `longest` characters with "...", but never in the middle of a number."""
    if len(text) <= longest:
        return text
    kept, lost = text[: longest - 3], text[longest - 3 :]
    return (re.sub(r"[-−+]?[\d.,/]*$", "", kept) if re.match(r"[.,/]?\d|%", lost) else kept) + "..."


# Shares and chances


def percent(share: Shown) -> str:
    """A share as a percentage. One that is just under 1 is ">99.99%", so that it does not look certain.

    >>> percent(Fraction(1, 6)), percent(Fraction(999_999, 1_000_000))
    ('16.67%', '>99.99%')
    """
    return str(percent_numeral(share))


def percent_numeral(share: Shown) -> Numeral:
    if isinstance(share, Approximate):
        return _ALMOST_ALL if _is_almost_all(share) else bounded_numeral(share, _plain_percent, scale=100)
    if isinstance(share, Sampled):
        return sampled_numeral(share, percent_numeral)
    if share is None or isinstance(share, Decimal):
        return decimal_numeral(share)
    return _ALMOST_ALL if _is_almost_all(enclosure(_as_written(share))) else _plain_percent(share)


def _is_almost_all(share: Approximate) -> bool:
    return 0 < 1 - share.value < Fraction(1, 20_000) and 1 - share.low < Fraction(1, 10_000)


def _plain_percent(share: float | Fraction, digits: int = 3, places: int = 2) -> Numeral:
    return decimal_numeral(_as_written(share) * 100, digits, places)._replace(after="%")


def fine_percent(share: Shown) -> str:
    """A percentage to the four decimals that a PAR sheet has."""
    if isinstance(share, Approximate):
        return str(bounded_numeral(share, lambda exact: _plain_percent(exact, 4, 4), scale=100))
    return str(_plain_percent(share, 4, 4)) if isinstance(share, Fraction) else percent(share)


def fixed_percent(share: float | Fraction, places: int) -> str:
    """A percentage to exactly so many decimals."""
    return str(Numeral(_half_up(100 * magnitude(share), places), places, before=_sign(share), after="%"))


def points(gap: Shown) -> str:
    """A difference between two shares, in percentage points.

    >>> points(Fraction(1, 100)), points(Fraction(1, 200)), points(Fraction(999_999, 1_000_000))
    ('1 point', '0.5 points', '100 points')
    """
    if isinstance(gap, Sampled):
        return f"{decimal(gap.map(lambda x: 100 * x))} points"
    share = percent_numeral(gap)
    number = Numeral(Decimal(100)) if share is _ALMOST_ALL else share._replace(after="")
    return f"{number} point{'s' * (number != Numeral(Decimal(1)))}"


def fraction(figure: Shown, *, long: bool = False) -> str:
    """An exact figure as "top/bottom". It is "" for a whole number, and for many digits unless `long`."""
    if (
        isinstance(figure, Fraction)
        and figure.denominator > 1
        and (long or (figure.denominator < _SHORT and magnitude(figure) < _SHORT))
    ):
        return _sign(figure) + number_text(abs(figure))
    return ""


def with_fraction(text: str, figure: Shown, *, long: bool = False) -> str:
    """`text`, and then the figure's fraction in brackets if it has one worth showing."""
    return f"{text} ({exactly})" if (exactly := fraction(figure, long=long)) else text


def odds(against: Shown) -> str:
    """Odds to 1, with the same in small whole numbers if there are such: "1.5 to 1 (3 to 2)"."""
    if against is None:
        return str(_NOTHING)
    top, bottom = against.as_integer_ratio() if isinstance(against, Fraction) else (0, 1)
    return f"{decimal(against)} to 1" + (f" ({top} to {bottom})" if bottom > 1 and top * bottom < 500 else "")


def chance(probability: Shown) -> str:
    """A percentage or, for a chance under 1 in 10,000, "1 in N" as lotteries print it.

    >>> chance(Fraction(1, 8)), chance(Fraction(1, 292_201_338))
    ('12.5%', '1 in 292,201,338')
    """
    return str(chance_numeral(probability))


def chance_numeral(probability: Shown) -> Numeral:
    if isinstance(probability, Approximate):
        if is_wide(probability) or not 0 < probability.value < _LONG_SHOT:
            return percent_numeral(probability)
        return bounded_numeral(probability.map(lambda p: 1 / p), _long_shot)
    if probability and not isinstance(probability, Decimal | Sampled) and probability < _LONG_SHOT:
        return _long_shot(1 / Fraction(probability))
    return percent_numeral(probability)


def _long_shot(times: Fraction) -> Numeral:
    number = decimal_numeral(times, places=0) if times < 10**12 else _scientific(times, "")
    return number._replace(before=f"1 in {number.before}")


def one_in(times: Shown) -> str:
    """The N of "1 in N": to three digits, or as a whole number if that has more."""
    return decimal(times, digits=3, places=0)


# Bounds


def error_bound(*figures: Approximate) -> str:
    """The width of the widest of their bounds, as text, rounded up."""
    return rounded_up(max(x.high - x.low for x in figures))


def rounded_up(bound: Fraction) -> str:
    """A bound to at least three digits. It is first raised by 1%, so that rounding leaves it a bound."""
    return decimal(bound * Fraction(101, 100), digits=3)


# Money


@dataclass(frozen=True)
class Money:
    """Writes amounts in one currency. With `signed`, a gain has a plus sign.

    >>> Money("Rs")(Fraction(-5, 3)), Money("$")(Fraction(5, 2), signed=True)
    ('−Rs 1.67', '+$2.50')
    """

    currency: str

    def __call__(self, amount: Shown, *, signed: bool = False) -> str:
        return str(self.numeral(amount, signed=signed))

    def numeral(self, amount: Shown, *, signed: bool = False) -> Numeral:
        if amount is None:
            return _NOTHING
        if isinstance(amount, Approximate):
            return bounded_numeral(amount, lambda exact: self.numeral(exact, signed=signed))
        if isinstance(amount, Sampled):
            return sampled_numeral(amount, lambda exact: self.numeral(exact, signed=signed))
        if isinstance(amount, Decimal):
            number = decimal_numeral(amount)
        else:
            size = magnitude(_as_written(amount))
            is_short = size.denominator > 1 and not 10**4 % size.denominator and not isinstance(amount, float)
            number = decimal_numeral(size, digits=3, places=4 if is_short else 2)
        places = number.places if number.is_scientific else _money_places(self.currency, number.places)
        return number._replace(places=places, before=_sign(amount, signed) + _prefix(self.currency))

    def in_full(self, amount: Fraction) -> str:
        """An amount with every digit, for when the last may be what is wrong with it."""
        if (amount * 10_000).denominator == 1:
            return self(amount)
        size = Decimal(abs(amount.numerator)) / amount.denominator
        return f"{_sign(amount)}{_prefix(self.currency)}{size:,f}"


def _prefix(currency: str) -> str:
    """A symbol touches its digits, and a word does not: "€5", "Rs 5"."""
    return currency + " " * (currency[-1:].isalpha() or currency.endswith("."))


def _money_places(currency: str, places: int) -> int:
    """An amount in a currency is "$2.50", and never "$2.5"."""
    return 2 if currency and places == 1 else places


# Estimates from a sample


@dataclass(frozen=True)
class Gauge:
    """Writes a mean, and the exact figure beside it, to the second significant digit of the standard error.

    Where the error is large or negligible, it writes them in the usual way. A figure with bounds gets no more
    digits than they support.
    """

    error: Shown
    money: Money
    stake: Fraction = Fraction(1)

    @classmethod
    def of(cls, record: Any, money: Money, stake: Fraction = Fraction(1)) -> Self:
        return cls(read(record, "standard_error"), money, stake)

    def amount(self, figure: Shown, *, signed: bool = False) -> str:
        before = _sign(central(figure), signed) + _prefix(self.money.currency)
        finely = self._finely(figure, 1, Fraction(1))
        return str(finely._replace(before=before)) if finely else self.money(figure, signed=signed)

    def share(self, figure: Shown) -> str:
        """A figure that is an amount over the stake, as a percentage."""
        finely = self._finely(figure, 100, self.stake)
        return str(finely._replace(before=_sign(central(figure)), after="%")) if finely else percent(figure)

    def _finely(self, figure: Shown, scale: int, per: Fraction) -> Numeral | None:
        """The digits of `scale` times a figure whose error is `error / per`, or None for the usual way."""
        if not isinstance(figure, float | Fraction | Approximate) or is_wide(figure):
            return None
        if not isinstance(self.error, float | Fraction):
            return None
        value = scale * (figure.value if isinstance(figure, Approximate) else figure)
        error, size = Fraction(self.error) * scale / per, magnitude(value)
        if not max(size, Fraction(1)) * _FINEST < error < min(size / 10, Fraction(1)):
            return None
        digits = _fixed(value, 1 - math.floor(math.log10(error)), "")
        return bounded_numeral(figure, lambda _: digits, scale) if isinstance(figure, Approximate) else digits


# Axes


@dataclass(frozen=True)
class AxisUnit:
    """Writes the numbers of a chart's axis: plain, as money or as percentages."""

    currency: str = ""
    percent: bool = False
    """Whether the values are shares, so that 0.25 is written 25%."""
    is_brief: bool = False
    """Whether to write 20M for 20,000,000 and 1e-5 for 0.00001, for ticks that are short of room."""

    def __call__(self, number: Decimal, step: Decimal | None = None, *, is_rounded: bool = False) -> str:
        """`number` as text. Numbers that go up by one `step` get as many decimals as each other."""
        size, after = self._shown(number), "%" * self.percent
        is_scientific = False
        if not size:
            places = 0
        elif self.is_brief and (thousands := size.adjusted() // 3) in _SUFFIXES:
            size, after = size.scaleb(-3 * thousands, WIDE), _SUFFIXES[thousands] + after
            places = _places_of(size)
        elif size.adjusted() in (_BRIEFLY_PLAIN if self.is_brief else _PLAIN):
            places = _money_places(self.currency, _places_of(size if step is None else self._shown(step)))
        else:
            places, is_scientific = len(size.as_tuple().digits) - 1, True
        before = _sign(number) + _prefix(self.currency)
        return str(Numeral(size, places, is_scientific, before, after, is_approximate=is_rounded))

    def _shown(self, number: Decimal) -> Decimal:
        return number.copy_abs().scaleb(2 * self.percent, WIDE).normalize(WIDE)


NUMBER = AxisUnit()
PERCENT = AxisUnit(percent=True)


# Parts of a numeral


def _sign(number: Number | float | Decimal, signed: bool = False) -> str:
    """A true minus sign or, if `signed`, a plus sign."""
    return "−" if number < 0 else "+" * (signed and number > 0)


def _as_written(number: float | Fraction) -> Fraction:
    """A float as its shortest decimal, so that 0.1 does not look rounded."""
    return Fraction(repr(number) if isinstance(number, float) else number)


def _places_of(number: Decimal) -> int:
    """How many decimals it has, without final zeros."""
    return max(0, -int(number.normalize(_UNROUNDED).as_tuple().exponent))


def _half_up(size: Fraction, places: int) -> Decimal:
    return Decimal(math.floor(size * 10**places + Fraction(1, 2))).scaleb(-places, _UNROUNDED)


def _fixed(number: float | Fraction, places: int, before: str) -> Numeral:
    return Numeral(Decimal(abs(float(number))), places, before=before)


def _scientific(size: Fraction, before: str) -> Numeral:
    return Numeral(three_digits(*size.as_integer_ratio()), 2, True, before)
