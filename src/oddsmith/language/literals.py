"""Converting numbers and text, as written in a file or passed from Python, to exact values.

A decimal is never rounded to a float: 0.1 is 1/10. Text that spells a number is that number.
"""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from oddsmith.errors import GameError, UsageError, pointing_at
from oddsmith.language.document import Entry
from oddsmith.limits import meter
from oddsmith.model.operators import sized
from oddsmith.model.values import Table, Value, brief
from oddsmith.probability.numbers import Number

_DIGITS = r"[0-9](?:_?[0-9])*"
_DECIMAL = rf"(?:(?:0|(?!0){_DIGITS})(?:\.{_DIGITS})?|\.{_DIGITS})(?:[eE][+-]?[0-9]{{1,15}})?"
_NUMBER = re.compile(rf"([+-]?{_DECIMAL})(?: */ *({_DECIMAL})| *(%))?")
_GROUPED = re.compile(r"[+-]?[1-9](?:[0-9]{0,2}(?:,[0-9]{3})+|[0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]+)?")

NO_CHOICE = ("", "-", "none", "no", "nothing", "off", 0)
"""What a param is set to so that it matches nothing, as in `wild = "none"`."""
TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def exact(decimal: Decimal) -> Number:
    """A decimal as a whole number or a fraction, within the limit on digits."""
    if not decimal.is_finite():
        raise GameError(f"{str(decimal).lower()} is not a number that a game can use", "Write a finite one.")
    _, digits, exponent = decimal.as_tuple()
    meter().check(
        "digits", max(len(digits) + int(exponent), len(digits), -int(exponent)), "this number has {} digits"
    )
    return sized(Fraction(decimal))


def spelled(text: str) -> Value:
    """The number that `text` spells, or else `text` itself, with each accent joined to its letter.

    >>> spelled("7"), spelled("2%"), spelled("heads")
    (7, Fraction(1, 50), 'heads')
    """
    match = _NUMBER.fullmatch(text)
    if not match:
        return unicodedata.normalize("NFC", text)
    if text.isdigit() and len(text) < 19:
        return int(text)
    divisor = 100 if match[3] else exact(Decimal(match[2] or 1))
    return sized(Fraction(exact(Decimal(match[1])), divisor)) if divisor else text


def ungrouped(raw: Any) -> Value:
    """Like `scalar`, for where a number is expected, so commas may mark thousands or lakhs.

    >>> ungrouped("1,000"), ungrouped("1,00,000"), ungrouped("1,5")
    (1000, 100000, '1,5')
    """
    return scalar(raw.replace(",", "") if isinstance(raw, str) and _GROUPED.fullmatch(raw) else raw)


def scalar(raw: Any) -> Value:
    """One Python value as an exact number, text, or true or false. A float means its shortest decimal."""
    if isinstance(raw, bool) or type(raw).__name__ == "bool":  # NumPy's is not a subclass.
        return bool(raw)
    if isinstance(raw, int):
        return sized(int(raw))
    if isinstance(raw, str):
        return spelled(raw)
    if isinstance(raw, numbers.Rational):
        return sized(Fraction(int(raw.numerator), int(raw.denominator)))
    if isinstance(raw, numbers.Real | Decimal):
        return exact(Decimal(str(raw)))
    raise GameError(
        f"a {type(raw).__name__} cannot be used here", "Use a number, true or false, or text in quotes."
    )


def totalling_one(chances: Sequence[Number], written: Iterable[Any]) -> list[Fraction]:
    """Chances that must total 1. If any is `written` as a float, 1e-9 is allowed, and they are rescaled."""
    total = Fraction(sum(chances))
    if abs(total - 1) > 1e-9 * any(isinstance(chance, float) for chance in written):
        hint = 'For a third, write "1/3" or Fraction(1, 3). 0.333 is a little less.'
        raise GameError(f"the chances total {brief(total)}, not 1", hint)
    return [chance / total for chance in chances]


def value_of(raw: Any, entry: Entry, depth: int = 0) -> Value:
    """`raw` as a value, to any depth. `entry` is where it is written."""
    with pointing_at(entry):
        meter().check("nesting", depth, "lists and tables are nested {} deep here")
        if isinstance(raw, list | tuple | range):
            meter().check("items", len(raw), "this list has {} items")
            return tuple(value_of(item, entry / index, depth + 1) for index, item in enumerate(raw))
        if not hasattr(raw, "items"):
            return scalar(raw)
        table = {}
        for written, item in raw.items():
            if (key := scalar(written)) in table:
                first = next(other for other, _ in raw.items() if scalar(other) == key)
                hint = (
                    f'Keep one of "{first}" and "{written}". A label must spell no number, as "1:1" does not.'
                )
                raise GameError(f"the key {brief(key)} is given twice", hint, (entry / written).key)
            table[key] = value_of(item, entry / written, depth + 1)
        return Table(table)


def with_dicts(raw: Any, entry: Entry, depth: int = 0) -> Any:
    """A copy of what was passed from Python, with a dict for all that has `.items()`, as a Series does."""
    with pointing_at(entry):
        meter().check("nesting", depth, "lists and tables are nested {} deep here")
    if type(raw) in (list, tuple):
        return type(raw)(with_dicts(item, entry / index, depth + 1) for index, item in enumerate(raw))
    if not hasattr(raw, "items"):
        return raw
    table = {}
    for key, item in raw.items():
        if key in table:
            raise GameError(f"the key {key!r} is given twice", "Make one entry of the two.", entry)
        table[key] = with_dicts(item, entry / key, depth + 1)
    return table


def count_of(raw: Any, what: str) -> int:
    """A count given as an option: 1000000, "1,000,000", "1_000_000" or "1e6"."""
    if isinstance(raw, str) and re.fullmatch(r"[1-9][0-9]{0,2}\.000", raw):
        raise UsageError(what + f" of {raw} could be {raw[:-4]} or {raw[:-4]},000", "Write one of those.")
    count = ungrouped(raw) if raw not in (math.inf, -math.inf) else None
    if isinstance(count, bool) or not isinstance(count, int) or count < 1:
        raise UsageError(
            what + f" must be a whole number, 1 or more, not {raw}", "For example: 600, 1,000,000 or 1e6."
        )
    return count
