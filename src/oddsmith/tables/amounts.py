"""Parsing amounts of money exactly, in any locale's style: 1,250.50, 1.250,5, €10 or (10).

"1,250" depends on the decimal mark. So each cell is read under both marks, and the file's other cells decide.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

from oddsmith.advice import Option, Text, Tip
from oddsmith.errors import UsageError
from oddsmith.tables.currencies import CURRENCY, Currency
from oddsmith.tables.pages import SourceCell, TableSpan

_ASKED_FOR = Text(Option("decimal"), " asks for")
MARKS = {"point": ".", "comma": ","}
"""The decimal marks, by name."""

_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner>[-+]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<power>[eE][-+]?[0-9]{1,2})?"
    rf"(?P<last>-?) ?(?P<after>{CURRENCY})?"
)
_IN_BRACKETS = re.compile(r"([^()]*)\((.*)\)([^()]*)")
_ACCOUNTANTS_ZERO = re.compile(rf"(?:({CURRENCY}) ?)?-(?:[.,]--?)?(?: ?({CURRENCY}))?")
_NO_CENTS = re.compile(r"(?<=[0-9][.,])(?:--?|=)(?![0-9])")
"""German, Dutch and Swiss prices have a dash for "00", as in "50,-"."""
_ONLY_CENTS = re.compile(r"-([.,][0-9]{2})(?![0-9])")
"""They also have "-.50" for 0.50, which to others is negative."""
_GROUPED = r"[1-9][0-9]{0,2}(?P<gap>[%s' ])(?:(?:[0-9]{3}(?P=gap))*|(?:[0-9]{2}(?P=gap))*)[0-9]{3}"
"""In thousands, or in lakhs and crores."""
_DIGITS = {
    mark: re.compile(rf"(?P<whole>[0-9]*|{_GROUPED % other})(?:[{mark}](?P<part>[0-9]*))?")
    for mark, other in (".,", ",.")
}
_TYPESET = str.maketrans({"−": "-", "–": "-", "—": "-", "’": "'"} | dict.fromkeys("\u200b\u200e\u200f\ufeff"))
_LONGEST, _MOST_PLACES = 80, 40


def plain(text: str) -> str:
    """Without typeset signs, wide digits or stray spaces."""
    if not text.isascii():
        narrow = (unicodedata.normalize("NFKC", x) if "\uff00" < x < "\ufff0" else x for x in text)
        text = "".join(narrow).translate(_TYPESET)
    return " ".join(text.split())


def readings(text: str) -> tuple[dict[str, Decimal], str]:
    """What `text` means under each decimal mark that it could have, and its currency.

    >>> readings("€1,250")
    ({'.': Decimal('1250'), ',': Decimal('1.250')}, '€')
    """
    text = _NO_CENTS.sub("00", plain(text))
    if len(text) > _LONGEST or _ONLY_CENTS.search(text):
        return {}, ""
    if (zero := _ACCOUNTANTS_ZERO.fullmatch(text)) and text != "-":
        return dict.fromkeys(_DIGITS, Decimal(0)), zero[1] or zero[2] or ""
    if not (parts := _AMOUNT.fullmatch(_with_minus(text))):
        return {}, ""
    sign = parts["sign"] + parts["inner"] + parts["last"]
    if sign[1:] or (parts["before"] and parts["after"]):
        return {}, ""
    found = {
        mark: Decimal(
            f"{sign}0{re.sub('[^0-9]', '', own['whole'])}.{own['part'] or ''}{parts['power'] or ''}"
        )
        for mark, pattern in _DIGITS.items()
        if (own := pattern.fullmatch(parts["digits"]))
    }
    return found, parts["before"] or parts["after"] or ""


def _with_minus(text: str) -> str:
    """Rewrite "(10)", an accountant's loss, as "-10"."""
    loss = _IN_BRACKETS.fullmatch(text)
    return "-" + " ".join("".join(loss.groups()).split()) if loss else text


class Amounts:
    """The amounts of one file. They share a decimal mark, so any of them may settle it for the rest."""

    def __init__(self, mark: str | None, currency: Currency, *, has_option: bool = True) -> None:
        """`has_option` is whether the user could give `mark`, which the hints then suggest."""
        self._mark, self._has_option = mark, has_option
        self._settled_by: TableSpan | None = None
        self._first_in_doubt: TableSpan | None = None
        self._currency = currency
        self._sure: dict[SourceCell, Decimal] = {}
        self._in_doubt: dict[SourceCell, dict[str, Decimal]] = {}

    def add(self, cell: SourceCell, spot: Callable[[], TableSpan]) -> None:
        """Read one cell. `spot` gives its place, and is called only if that is needed."""
        if cell in self._sure or cell in self._in_doubt:
            return
        found, currency = ({".": cell, ",": cell}, "") if isinstance(cell, Decimal) else readings(cell)
        if not found:
            raise _unreadable(spot())
        if any(not x.is_finite() or (x and abs(x.adjusted()) > _MOST_PLACES) for x in found.values()):
            raise UsageError(f"an amount is past the limit of 1e±{_MOST_PLACES}", "", spot())
        self._currency.add(currency, spot)
        if len(found) == 1:
            self._settle(*found, spot=spot)
        if len(set(found.values())) == 1:
            self._sure[cell] = found.popitem()[1]
        else:
            self._in_doubt[cell] = found
            self._first_in_doubt = self._first_in_doubt or spot()

    def values(self) -> dict[SourceCell, Decimal]:
        """What each cell means, now that all have been seen."""
        if self._mark is None and (spot := self._first_in_doubt):
            found = next(iter(self._in_doubt.values()))
            point, comma = (f"{found[mark].normalize():f}" for mark in ".,")
            hint = Text("Use ", Option("decimal", "point"), f" to read it as {point}, or ")
            hint += Text(Option("decimal", "comma"), f" to read it as {comma}.")
            small, large = sorted(found, key=lambda mark: abs(found[mark]))
            whole, part = f"{found[large]:f}{large}00", f"{found[small]:f}0".replace(".", small)
            raise UsageError(
                f'"{spot.quote()}" could be read two ways, and no other amount in the file settles it',
                hint if self._has_option else f"Write {whole} or {part}. That settles the others too.",
                spot,
            )
        return self._sure | {cell: found[self._mark or "."] for cell, found in self._in_doubt.items()}

    def _settle(self, mark: str, *, spot: Callable[[], TableSpan]) -> None:
        """Take `mark` as the file's decimal mark, or refuse it if the other is already known."""
        if self._mark is None:
            self._mark, self._settled_by = mark, spot()
        elif mark != self._mark:
            name, other = next(name for name in MARKS if MARKS[name] == self._mark), self._settled_by
            cause = f'"{other.quote()}" at {other.where.heading()} has' if other else _ASKED_FOR
            raise UsageError(
                f'"{spot().quote()}" cannot be read with a decimal {name}, which ' + cause,
                Text(Tip.ONE_DECIMAL_MARK) if self._has_option else "Write every number in one way.",
                spot(),
            )


def _unreadable(spot: TableSpan) -> UsageError:
    if not (text := spot.quote()):
        return UsageError("an amount is missing", "Write 0 if it is nothing.", spot)
    if text.startswith("="):
        advice = "Open the file in a spreadsheet and save it again, which stores the values."
        return UsageError("this cell is a formula with no stored value", advice, spot)
    if cents := _ONLY_CENTS.search(plain(text)):
        return UsageError(f'"{text}" could be read two ways', f"Write 0{cents[1]} or -0{cents[1]}.", spot)
    return UsageError(f'"{text}" is not an amount', "Write a number, such as 1250.5 or €1.250,50.", spot)
