"""Reading a market: each outcome's name, its price in any of a bookmaker's notations, and its chance."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, count
from typing import Any

from oddsmith.errors import GameError, UsageError, listed, suggest
from oddsmith.language.literals import scalar, totalling_one, ungrouped
from oddsmith.limits import meter
from oddsmith.model.prices import Notation
from oddsmith.probability.numbers import Number, is_number

_EXAMPLES = {
    "price": "For example: home=2.10 draw=12/5 away=+260.",
    "chance": "Give every outcome its chance, as in home=50%.",
}
_NAMED = re.compile(rf"(.*?) ?({'|'.join(Notation)})?")
_LARGEST = 10**40
"""No price has a longer numerator or denominator."""


def pairs_in(market: Any, what: str = "price", names: Sequence[str] = ()) -> Iterator[tuple[str, Any]]:
    """Each name and value, from anything with `.items()` or from texts such as "home=2.10".

    If none has a name, they take these `names` in order, or else are numbered from 1.
    """
    if hasattr(market, "columns"):
        raise UsageError(f"give one column of the table as the {what}s", "Its index names the outcomes.")
    if hasattr(market, "items"):
        yield from ((str(name).strip(), value) for name, value in market.items())
        return
    is_one = isinstance(market, str) or not isinstance(market, Iterable)
    values = str(market).split() if is_one else list(market)
    if not any("=" in str(value) for value in values):
        yield from zip(chain(names, map(str, count(len(names) + 1))), values, strict=False)
        return
    for text in map(str, values):
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not name or not value:
            raise UsageError(f'"{text}" is not of the form name={what}', _EXAMPLES[what])
        yield name, value


def _once_each(pairs: Iterable[tuple[str, Any]], what: str) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, raw in pairs:
        if name in given:
            raise UsageError(f'"{name}" is given twice', f"Give each outcome once, with one {what}.")
        given[name] = raw
        meter().check("wagers", len(given), "the market has {} outcomes")
    return given


def read_chances(written: Any, names: Sequence[str]) -> list[Fraction]:
    """The bettor's own chance of each outcome, in the order of `names`."""
    given = _once_each(pairs_in(written, "chance", names), "chance")
    for stray in (name for name in given if name not in names):
        hint = suggest(stray, names, f"The outcomes are {listed(names, most=12)}.")
        raise UsageError(f'"{stray}" has a chance, but no price', hint)
    if missing := [name for name in names if name not in given]:
        raise UsageError(f"there is no chance for {listed(missing, 'or', most=12)}", _EXAMPLES["chance"])
    return totalling_one([_chance(name, given[name]) for name in names], given.values())


def _chance(name: str, raw: Any) -> Fraction:
    with suppress(GameError):
        if is_number(chance := scalar(raw)) and 0 <= chance <= 1:
            return Fraction(chance)
    raise UsageError(f'the chance of {name} is "{raw}", which is no chance', "Write 0.45, 45% or 9/20.")


def read_market(pairs: Iterable[tuple[str, Any]], warnings: list[str]) -> dict[str, Fraction]:
    """The decimal price of each outcome."""
    given = _once_each(pairs, "price")
    if len(given) < 2:
        hint = f"Give every one with its price. {_EXAMPLES['price']}"
        raise UsageError("a market needs two outcomes or more", hint)
    prices = {name: _price(name, raw) for name, raw in given.items()}
    decimals = {name: _decimal(name, *price) for name, price in prices.items()}
    _check_signs(given, prices, warnings)
    return decimals


def _check_signs(
    given: Mapping[str, Any], prices: Mapping[str, tuple[Notation, Number]], warnings: list[str]
) -> None:
    """Warn of a price such as 150 that may lack its plus. Refuse it if Python may have dropped one."""
    american = [name for name, (notation, _) in prices.items() if notation is Notation.AMERICAN]
    unsigned = [name for name, raw in given.items() if re.fullmatch(r"[1-9][0-9]{2,}(\.0)?", str(raw))]
    for name in unsigned[:1] if american or len(unsigned) == len(given) else ():
        price = prices[name][1]
        if not isinstance(given[name], str) and not all(isinstance(given[x], str) for x in american):
            hint = f'Python drops a plus sign. Write "+{price}" or "{price} decimal", as text.'
            hint += '\nFor a column of American prices, give column.map("{:+}".format).'
            raise UsageError(f"the price of {name} could be American or decimal", hint)
        warnings.append(f"{name}={price} is read as a decimal price. For an American one, write +{price}.")


def _price(name: str, raw: Any) -> tuple[Notation, Number]:
    """A price's notation and its number. A sign or a slash shows the notation, unless a last word names it.

    A number from Python has lost any plus sign, so it is decimal unless it is negative.
    """
    try:
        if not isinstance(raw, str):
            price = scalar(raw)
            notation = Notation.AMERICAN if price < 0 else Notation.DECIMAL
        elif (text := " ".join(raw.lower().replace("−", "-").split())) == "evens":
            notation, price = Notation.FRACTIONAL, 1
        else:
            written, named = _NAMED.fullmatch(text).groups()  # type: ignore[union-attr]
            notation = Notation(named) if named else Notation.of(written)
            # "2,100" may mean 2.1, so a comma marks thousands only in an American price.
            price = ungrouped(written) if notation is Notation.AMERICAN else scalar(written)
    except GameError:
        price = None
    if price is None or isinstance(price, bool) or not is_number(price) or "%" in str(raw):
        hint = "Write a decimal price with a point, as in 2.10, or write 12/5, +260, -125 or evens."
        raise UsageError(f'the price of {name} is "{raw}", which cannot be read', hint)
    if max(abs(price.numerator), price.denominator) > _LARGEST:
        raise UsageError(f"the price of {name} has more than 40 digits", "Round it.")
    return notation, price


def _decimal(name: str, notation: Notation, price: Number) -> Fraction:
    if notation is Notation.AMERICAN and not notation.allows(price):
        message, hint = notation.refusal(price)
        raise UsageError(f"{name}: {message}", hint)
    if (gain := notation.gain(price)) <= 0:
        hint = "A decimal price includes the stake, so it is above 1. A fractional one is above 0."
        raise UsageError(f"the price of {name} would win nothing", hint)
    return 1 + gain
