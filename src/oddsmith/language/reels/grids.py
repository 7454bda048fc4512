"""The cells of a file of strips or pays, arranged by column. `columns` and `pay_files` give them meaning."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter

from oddsmith.errors import GameError, OddsmithError, listed, point
from oddsmith.language.literals import scalar
from oddsmith.language.reels.symbols import Strip, visible
from oddsmith.limits import meter
from oddsmith.model.reels import Symbol
from oddsmith.tables.pages import Page, SourceCell, SourceRow, TableSpan, spot_in

_WHOLE_WITH_COMMA = re.compile(r"([0-9]+),00?")
_NO_VALUE = re.compile(r"=.*[\w.].*|#(?:N/A|[A-Z]+[!?]|DIV/0!)|Err:[0-9]{3}")
_QUIRKS = {
    "merged": ("the cells {} are merged", "Unmerge them, and fill in each cell."),
    "hidden": ("{} is hidden, and is not empty", "Show it if it belongs to the game, or else delete it."),
    "date": ("the cell {} holds a date or time", "Format it as text, and type it again."),
    "boolean": ("the cell {} holds true or false", "Format it as text, and type it again."),
    "error": ("the cell {} holds an error", "Correct it in a spreadsheet, and save it again."),
}


@dataclass(frozen=True)
class CellGrid:
    """The rows of a page that hold something."""

    page: Page
    rows: Sequence[SourceRow]

    @cached_property
    def columns(self) -> dict[int, dict[int, Symbol]]:
        """For each column, its symbols by their positions in `rows`."""
        columns: dict[int, dict[int, Symbol]] = {}
        for position, row in enumerate(self.rows):
            for column, cell in filled(row).items():
                try:
                    columns.setdefault(column, {})[position] = _symbol(cell)
                except OddsmithError as error:
                    point(error, self.at(position, column))
                    raise
        return dict(sorted(columns.items()))

    def at(self, position: int, column: int) -> TableSpan:
        row = self.rows[position]
        return self.page.at(row, column if column < len(row[1]) else None)

    def strip(self, column: int) -> Strip:
        """One column as a strip. It outlives the open file, so it keeps the rows and not the page."""
        at = partial(_stop_at, self.page.source, self.page.separator, self.rows, column)
        return Strip(tuple(self.columns[column].values()), at)

    def check_quirks(self, wanted: Sequence[int]) -> None:
        """Refuse cells in these columns that are merged, hidden, dates and so on."""
        for quirk in self.page.quirks():
            meter().spend(len(wanted))
            position = bisect_left(self.rows, quirk.lines.start, key=itemgetter(0))
            if position == len(self.rows) or self.rows[position][0] not in quirk.lines:
                continue
            covered = [column for column in wanted if column in quirk.columns]
            used = [column for column in covered if position in self.columns.get(column, ())]
            if used and (quirk.kind != "merged" or len(covered) * len(quirk.lines) > 1):
                message, hint = _QUIRKS[quirk.kind]
                raise GameError(message.format(quirk.name), hint, self.at(position, used[0]))


def _stop_at(source: str, separator: str, rows: Sequence[SourceRow], column: int, position: int) -> TableSpan:
    return spot_in(source, separator, rows[position], column)


def only_table(pages: Sequence[Page], source: str, layout: str) -> tuple[Page, list[SourceRow]]:
    """The one page that holds more than notes, and its filled rows. `layout` says what it should hold."""
    tables = [(page, rows) for page in pages if (rows := _rows(page))]
    tables = [table for table in tables if any(len(filled(row)) > 1 for row in table[1])] or tables
    if not tables:
        raise GameError(f"{source} is empty", layout)
    if tables[1:]:
        sheets = listed(f'"{page.sheet}"' for page, _ in tables)
        raise GameError(
            f"{source} has several filled sheets: {sheets}",
            f'Name one beside the file, as in sheet = "{tables[0][0].sheet}".',
        )
    return tables[0]


def _rows(page: Page) -> list[SourceRow]:
    kept, cells = [], 0
    with closing(page.rows()) as rows:
        for row in rows:
            if (cells := cells + len(row[1])) > meter().limits.items:
                raise meter().refusal("items", f"{page.source} has more cells")
            if filled(row):
                kept.append(row)
    return kept


def filled(row: SourceRow) -> dict[int, SourceCell]:
    """The cells of a row that are not empty, by column, without spaces or invisible marks round them."""
    cells = (visible(cell).strip() if isinstance(cell, str) else cell for cell in row[1])
    return {column: cell for column, cell in enumerate(cells) if cell != ""}


def _symbol(cell: SourceCell) -> Symbol:
    if isinstance(cell, str) and _NO_VALUE.fullmatch(cell):
        raise GameError(
            "this cell is a formula with no value", "Correct it in a spreadsheet, and save it again."
        )
    whole = _WHOLE_WITH_COMMA.fullmatch(str(cell))
    return scalar(whole[1] if whole else cell)
