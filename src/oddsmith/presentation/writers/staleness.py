"""How a workbook notices a changed pay, so that no cell goes on showing what has ceased to be true.

A hidden worksheet keeps each pay as it was loaded. A cell that rests on some pays, and has no formula by
which to follow them, is written as `=IF(one of them has changed, "no longer holds", its value)`.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from oddsmith.presentation.cells import FigureCell
from oddsmith.presentation.document import EditablePays, GridFigure

STALE = "no longer holds"

_NAME = "As loaded"
_HEADINGS = ("Pay as loaded", "Has changed", "Changes in a group of pays", "Text as loaded")


class ChangeTracker:
    """The hidden worksheet, and the formulas that consult it."""

    def __init__(self, book: Any, pays: Mapping[FigureCell, tuple[str, float]]) -> None:
        """`pays` has the address and the value of every pay that is offered for editing."""
        self._rows: dict[GridFigure, int] = {pay: row for row, pay in enumerate(pays, 2)}
        self._tests: dict[int, tuple[EditablePays | None, str]] = {}
        self._texts: dict[str, str] = {}
        if not pays:
            return
        self._sheet = book.add_worksheet(_NAME)
        self._sheet.hide()
        self._sheet.write_row(0, 0, _HEADINGS)
        for row, (address, value) in enumerate(pays.values(), 2):
            self._sheet.write_number(f"A{row}", value)
            self._sheet.write_formula(
                f"B{row}", f"=IF(ISNUMBER({address}),IF({address}=A{row},0,1),1)", None, 0
            )

    def guarded(self, value: str | float, pays: EditablePays | None, instead: str) -> str | None:
        """A formula that gives `value` until one of `pays` is edited, and then `instead`.

        It is None if there is no pay to edit. If `pays` is None, every pay counts. `instead` goes into the
        formula, so it must never be a user's text.
        """
        if not self._rows or pays == ():
            return None
        kept = self._text(value) if isinstance(value, str) else repr(value).upper()
        return f'=IF({self._changes(pays)}>0,"{instead}",{kept})'

    def _changes(self, pays: EditablePays | None) -> str:
        """The address of a cell that counts the edited pays among these. It is written on first use."""
        if id(pays) not in self._tests:  # Hashing a long tuple for each cell would be slow.
            rows = sorted(self._rows.values() if pays is None else map(self._rows.__getitem__, pays))
            runs = ([row for _, row in run] for _, run in groupby(enumerate(rows), lambda x: x[1] - x[0]))
            place = len(self._tests) + 2
            self._sheet.write_formula(
                f"C{place}", "=" + "+".join(f"SUM(B{x[0]}:B{x[-1]})" for x in runs), None, 0
            )
            self._tests[id(pays)] = pays, f"'{_NAME}'!C{place}"
        return self._tests[id(pays)][1]

    def _text(self, text: str) -> str:
        """The address of a cell that holds `text`, so that a user's words are never part of a formula."""
        if not text:
            return '""'
        if text not in self._texts:
            place = f"D{len(self._texts) + 2}"
            self._sheet.write_string(place, text)
            self._texts[text] = f"'{_NAME}'!{place}"
        return self._texts[text]
