"""Finding a table's header, under any title, and fitting the rows below it to its width.

Headings match whatever their case and spacing. In a text file, a row with too many or too few cells may have
its amounts in the wrong columns, so it is refused unless the difference is only empty cells or notes at its
end.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice
from typing import NamedTuple

from oddsmith.errors import UsageError, listed, suggest
from oddsmith.tables.amounts import plain, readings
from oddsmith.tables.currencies import UNIT
from oddsmith.tables.pages import TOP, Page, SourceCell, SourceRow, SourceRows, is_blank


class WantedColumn(NamedTuple):
    """A column to look for."""

    name: str
    advice: str
    """What to do if it is not there."""
    is_optional: bool = False


@dataclass(frozen=True)
class Header:
    """The row of a page that names its columns."""

    page: Page
    row: SourceRow
    columns: Mapping[str, int]
    """The position of each wanted column that is there."""

    @property
    def width(self) -> int:
        return len(self.row[1])

    @cached_property
    def currency_columns(self) -> list[int]:
        return [i for name in ("currency", "currency code", "ccy") for i in _positions(self.row[1], name)]

    def rows(self) -> SourceRows:
        """The rows under the header."""
        with closing(self.page.rows()) as rows:
            yield from dropwhile(lambda row: row[0] <= self.row[0], rows)


def names_in(cells: Sequence[SourceCell], names: Collection[str]) -> int:
    """How many of `names` are headings in this row."""
    return sum(bool(_positions(cells, name)) for name in names)


def find_headers(
    pages: Sequence[Page], wanted: Sequence[WantedColumn], sheets: Sequence[str], how_to_choose: str
) -> tuple[list[Header], list[Page]]:
    """The header of each page to read, and the other pages that hold rows.

    `how_to_choose` is the hint if several sheets have the columns.
    """
    if not pages:
        raise UsageError("the workbook has no sheet of cells")
    needed = [column.name for column in wanted if not column.is_optional]
    tops = {page: row for page in pages if (row := _likeliest(page, needed))}
    if sheets and pages[0].sheet is not None:
        chosen = list(dict.fromkeys(sheet_named(pages, sheet) for sheet in sheets))
    else:
        chosen = [_fittest(tops, needed, how_to_choose) if tops else pages[0]]
    if empty := [page for page in chosen if page not in tops]:
        raise UsageError(f"{empty[0].source} is empty", f"It needs the columns {listed(needed)}.")
    return [_header(page, tops[page], wanted) for page in chosen], [x for x in tops if x not in chosen]


def sheet_named(pages: Sequence[Page], sheet: str) -> Page:
    """The sheet with this name, or else the only one that matches it but for case, spacing and hyphens."""
    exact = [page for page in pages if page.sheet == sheet]
    if len(near := exact or [page for page in pages if _key(str(page.sheet)) == _key(sheet)]) == 1:
        return near[0]
    titles = [str(page.sheet) for page in pages]
    raise UsageError(f'there is no sheet "{sheet}"', f"The workbook has {listed(titles)}.")


def _fittest(tops: Mapping[Page, SourceRow], needed: Collection[str], how_to_choose: str) -> Page:
    """The one page that has the needed names. Failing that, the one with the most."""
    fitting = [page for page, row in tops.items() if names_in(row[1], needed) == len(needed)]
    if fitting[1:]:
        titles = listed(str(page.sheet) for page in fitting)
        raise UsageError(
            f"{fitting[0].source.rpartition('[')[0]} has these columns on the sheets {titles}",
            how_to_choose,
        )
    return max(tops, key=lambda page: names_in(tops[page][1], needed))


def _header(page: Page, row: SourceRow, wanted: Sequence[WantedColumn]) -> Header:
    found = {column.name: _position(page, row, column) for column in wanted}
    return Header(page, row, {name: position for name, position in found.items() if position is not None})


def _likeliest(page: Page, names: Collection[str]) -> SourceRow | None:
    """The first row with all the names. Failing that, the first with the most names and cells."""
    seen = []
    with closing(page.rows()) as rows:
        for row in islice((row for row in rows if not is_blank(row[1])), TOP):
            if names_in(row[1], names) == len(names):
                return row
            seen.append(row)
    return max(seen, key=lambda row: (names_in(row[1], names), len(_headings(row))), default=None)


def _position(page: Page, row: SourceRow, column: WantedColumn) -> int | None:
    positions = _positions(row[1], column.name)
    if positions[1:]:
        raise UsageError(f'two columns are called "{column.name}"', "Rename one.", page.at(row, positions[1]))
    if not positions and not column.is_optional:
        hint = f"{suggest(column.name, _headings(row))} {column.advice}".strip()
        raise UsageError(f'there is no column "{column.name}"', hint, page.at(row))
    return positions[0] if positions else None


def _positions(cells: Sequence[SourceCell], name: str) -> list[int]:
    """Where `name` stands alone, or else with a currency, as in "Stake (€)"."""
    key = _key(name)
    near = [i for i, cell in enumerate(cells) if _key(str(cell)).startswith(key)]
    alone = [i for i in near if _key(str(cells[i])) == key]
    return alone or [i for i in near if _key(UNIT.sub("", plain(str(cells[i])))) == key]


def _headings(row: SourceRow) -> list[str]:
    return [text for cell in row[1] if (text := str(cell).strip())]


def _key(heading: str) -> str:
    """What is left of a heading when case, spacing and invisible marks are ignored."""
    return re.sub(r"[\s_\-\u200b\ufeff]", "", unicodedata.normalize("NFKC", heading)).casefold()


_NOTES = re.compile(r"(?i)\b(?:notes?|comments?|remarks?|memo)\b|^\s*$")


@dataclass(frozen=True)
class RowFitter:
    """Pads or trims rows to the header's width, where that cannot shift an amount into another column."""

    header: Header

    def fitted(self, row: SourceRow) -> Sequence[SourceCell]:
        """The row's cells, as many as the header has."""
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

    def _lacks_only_notes(self, cells: Sequence[SourceCell]) -> bool:
        """Whether a short row has only left off empty notes at its end, as some programs do.

        If so, its cell in the last column in use looks like the others in that column.
        """
        if self._is_spaced or len(cells) <= self._last_in_use:
            return False
        cell = cells[self._last_in_use]
        return _is_amount(cell) if self._ends_in_another_amount else bool(str(cell).strip())

    @cached_property
    def _is_spaced(self) -> bool:
        """Whether spaces are the separator. An empty cell then leaves no trace, wherever it is."""
        return self.header.page.separator == " "

    @cached_property
    def _last_in_use(self) -> int:
        in_use = (column for column in range(self.header.width) if not self._is_for_notes(column))
        return max([*self.header.columns.values(), *in_use])

    @cached_property
    def _ends_in_another_amount(self) -> bool:
        """Whether the last column in use holds amounts that are not asked for, such as a balance."""
        filled, is_wanted = self._filled(self._last_in_use), self._last_in_use in self.header.columns.values()
        return not is_wanted and 2 * sum(map(_is_amount, filled)) >= len(filled)

    def _is_for_notes(self, column: int) -> bool:
        """Whether a column holds notes, by its heading or because it is mostly empty and has no amounts."""
        filled = self._filled(column)
        if _NOTES.search(str(self.header.row[1][column])):
            return not filled or not all(map(_is_amount, filled))
        is_seen = any(len(cells) > column for cells in self._top)
        return is_seen and 2 * len(filled) < len(self._top) and not any(map(_is_amount, filled))

    def _filled(self, column: int) -> list[SourceCell]:
        return [cells[column] for cells in self._top if not is_blank(cells[column : column + 1])]

    @cached_property
    def _top(self) -> list[Sequence[SourceCell]]:
        with closing(self.header.rows()) as rows:
            return list(islice((cells for _, cells in rows if not is_blank(cells)), TOP))


def _is_amount(cell: SourceCell) -> bool:
    return bool(readings(str(cell))[0])
