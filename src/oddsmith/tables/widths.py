"""Rows with more or fewer cells than the header. In a text file their amounts may be in the wrong columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from oddsmith.errors import UsageError
from oddsmith.tables.amounts import readings
from oddsmith.tables.headers import Header
from oddsmith.tables.pages import TOP, Cell, SourceRow, is_blank

_NOTES = re.compile(r"(?i)\b(?:notes?|comments?|remarks?|memo)\b|^\s*$")


@dataclass(frozen=True)
class Fitter:
    header: Header

    def fitted(self, row: SourceRow) -> Sequence[Cell]:
        """As wide as the header."""
        cells, width = row[1], self.header.width
        if self.header.page.sheet is None:
            if len(cells) > width and not is_blank(cells[width:]):
                advice = f'Put quotation marks round any cell that has "{self.header.page.separator}" in it.'
                raise self._refusal(row, advice, width)
            if len(cells) < width and not self._lacks_only_notes(cells) and not is_blank(cells):
                empty = 'as ""' if self._is_spaced else f'with its "{self.header.page.separator}"'
                raise self._refusal(
                    row, f"There is no telling which is missing. Write an empty cell {empty}."
                )
        return [*cells[:width], *[""] * (width - len(cells))]

    def _refusal(self, row: SourceRow, advice: str, column: int | None = None) -> UsageError:
        cells = f"{len(row[1])} cell{'s' * (len(row[1]) > 1)}"
        message = f"this row has {cells}, but the header has {self.header.width}"
        return UsageError(message, advice, self.header.page.at(row, column))

    def _lacks_only_notes(self, cells: Sequence[Cell]) -> bool:
        """Some programs leave off empty cells at the end. Then the last column in use looks as it should."""
        if self._is_spaced or len(cells) <= self._last_in_use:
            return False
        cell = cells[self._last_in_use]
        return _is_amount(cell) if self._ends_in_another_amount else bool(str(cell).strip())

    @cached_property
    def _is_spaced(self) -> bool:
        """Between spaces an empty cell leaves no trace, wherever it is."""
        return self.header.page.separator == " "

    @cached_property
    def _last_in_use(self) -> int:
        in_use = (column for column in range(self.header.width) if not self._is_for_notes(column))
        return max(*self.header.columns.values(), *in_use)

    @cached_property
    def _ends_in_another_amount(self) -> bool:
        """Such as a balance. The wanted amounts are checked in any case."""
        filled, is_wanted = self._filled(self._last_in_use), self._last_in_use in self.header.columns.values()
        return not is_wanted and 2 * sum(map(_is_amount, filled)) >= len(filled)

    def _is_for_notes(self, column: int) -> bool:
        filled = self._filled(column)
        if _NOTES.search(str(self.header.row[1][column])):
            return not filled or not all(map(_is_amount, filled))
        is_seen = any(len(cells) > column for cells in self._top)
        return is_seen and 2 * len(filled) < len(self._top) and not any(map(_is_amount, filled))

    def _filled(self, column: int) -> list[Cell]:
        return [cells[column] for cells in self._top if not is_blank(cells[column : column + 1])]

    @cached_property
    def _top(self) -> list[Sequence[Cell]]:
        with closing(self.header.rows()) as rows:
            return list(islice((cells for _, cells in rows if not is_blank(cells)), TOP))


def _is_amount(cell: Cell) -> bool:
    return bool(readings(str(cell))[0])
