"""Reading a slot's pays from a CSV or .xlsx file, with a row for each symbol and a column for each count.

    Symbol   Name   5 of a kind   4 of a kind   3 of a kind
    H1       Idol           500           100            30
    L1       Ace             80            25             -

Titles, notes and columns of text are passed over. A column of numbers must be one of pays, or be on the left.
"""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from oddsmith.errors import GameError, listed, pointing_at
from oddsmith.language.literals import scalar
from oddsmith.language.reels.grids import CellGrid, filled, only_table
from oddsmith.model.reels import Symbol
from oddsmith.model.values import Table, brief, spelling
from oddsmith.tables.amounts import Amounts, plain, readings
from oddsmith.tables.cell_ranges import how_to_name
from oddsmith.tables.currencies import Currency
from oddsmith.tables.pages import TOP, Page, SourceCell, SourceRow

_COUNT = re.compile(
    r"[x×]? ?([1-9][0-9]?)(?:[.,]00?| ?(?:-|to) ?([0-9]{1,2}))?"
    r" ?(?:[x×+]|or more|-?oak|of a kind|-of-a-kind)?",
    re.IGNORECASE,
)
_NO_PAY = ("", "-")
_LAYOUT = 'It needs a column headed "Symbol", and one for each count, headed as in 3, x3, 3 of a kind or 8-9.'


def pays_in(pages: Sequence[Page], source: str, key: str | None) -> Table:
    """The pays in the one page that holds anything. `key` is the heading of the symbols, if it was given."""
    page, rows = only_table(pages, source, _LAYOUT)
    top = _header(page, rows, key)
    header, counts = rows[top], _counts(page, rows[top])
    names = _symbol_column(page, header, key)
    grid = CellGrid(page, [row for row in rows[top + 1 :] if not counts.keys().isdisjoint(filled(row))])
    if not grid.rows:
        raise GameError(
            "the pay table is empty", "Add a row for each symbol under this one.", page.at(header)
        )
    _check_other_columns(grid, header, [names, *counts])
    grid.check_quirks([names, *counts])
    amounts = _amounts(grid, counts)
    pays: dict[Symbol, Table] = {}
    for position, row in enumerate(grid.rows):
        with pointing_at(grid.at(position, names)):
            if (symbol := grid.columns.get(names, {}).get(position)) is None:
                raise GameError("these pays have no symbol", "Fill it in, or remove the row.")
            if symbol in pays:
                hint = 'Keep one row. Of several tables on a sheet, name one as in sheet = "Pays!B4:F13".'
                raise GameError(f"the symbol {brief(symbol)} is given twice", hint)
            pays[symbol] = _by_count({counts[i]: amounts.get(filled(row).get(i, "")) for i in counts})
    return Table(pays)


def _count_headings(row: SourceRow) -> dict[int, re.Match[str]]:
    return {i: match for i, cell in filled(row).items() if (match := _COUNT.fullmatch(plain(str(cell))))}


def _headed(row: SourceRow, key: str | None) -> list[int]:
    """The columns that a row heads as the symbols'."""
    wanted = [plain(key).casefold()] if key else ["symbol", "symbols", "sym"]
    return [i for i, cell in filled(row).items() if plain(str(cell)).casefold() in wanted]


def _header(page: Page, rows: Sequence[SourceRow], key: str | None) -> int:
    """The position of the first row that heads the symbols and a count."""
    for position, row in enumerate(rows[:TOP]):
        if _headed(row, key) and _count_headings(row):
            return position
    hint = f'{_LAYOUT}\nIf the symbols have another heading, give it beside the file, as in key = "Name".'
    raise GameError(f'no row of {page.source} has both "{key or "Symbol"}" and a count', hint)


def _counts(page: Page, header: SourceRow) -> dict[int, int]:
    """The least count that each column pays for, rising. A pay lasts until the next count that has one."""
    headings = sorted(_count_headings(header).items(), key=lambda pair: int(pair[1][1]))
    for (_, lower), (column, upper) in pairwise(headings):
        if lower[1] == upper[1]:
            first = [i for i in filled(header) if i < column]
            message = f"there are two columns for a count of {upper[1]}"
            raise GameError(message, how_to_name(page, first), page.at(header, column))
        if lower[2] and int(lower[2]) + 1 != int(upper[1]):
            hint = "Give every count one column."
            raise GameError(
                f'"{upper[0]}" does not follow on from "{lower[0]}"', hint, page.at(header, column)
            )
    return {column: int(heading[1]) for column, heading in headings}


def _symbol_column(page: Page, header: SourceRow, key: str | None) -> int:
    first, *others = _headed(header, key)
    if others:
        before = [i for i in filled(header) if i < others[0]]
        raise GameError(
            "two columns have this heading", how_to_name(page, before), page.at(header, others[0])
        )
    return first


def _check_other_columns(grid: CellGrid, header: SourceRow, known: Sequence[int]) -> None:
    """Refuse a column of numbers whose heading is no count, as when a spreadsheet has made 8-9 a date.

    One to the left of the table only numbers the symbols. Among names, a few may be numbers, such as 10.
    """
    for column, cells in grid.columns.items():
        amounts = {row: text for row, cell in cells.items() if (text := plain(spelling(cell))) not in _NO_PAY}
        is_unread = column > min(known) and column not in known
        if is_unread and 2 * sum(bool(readings(text)[0]) for text in amounts.values()) > len(amounts):
            message = f'these numbers are under "{filled(header).get(column, "")}", which is not a count'
            hint = f"{_LAYOUT}\n{how_to_name(grid.page, sorted(known))}"
            raise GameError(message, hint, grid.at(min(amounts), column))


def _amounts(grid: CellGrid, counts: Mapping[int, int]) -> Mapping[SourceCell, object]:
    """The number that each cell of a pay stands for."""
    amounts = Amounts(None, Currency(), has_option=False)
    for position, row in enumerate(grid.rows):
        for column, cell in filled(row).items():
            if column in counts and plain(str(cell)) not in _NO_PAY:
                amounts.add(cell, partial(grid.at, position, column))
    return {cell: scalar(amount) for cell, amount in amounts.values().items()}


def _by_count(cells: Mapping[int, object]) -> Table:
    """One symbol's pays, from its lowest count that pays. An empty cell above that could be read two ways."""
    lowest = min((count for count, pay in cells.items() if pay), default=None)
    pays = {count: pay for count, pay in cells.items() if lowest and count >= lowest}
    if missing := [str(count) for count, pay in pays.items() if pay is None]:
        hint = "Write 0 if it pays nothing, or else repeat the lower pay."
        raise GameError(f"this symbol pays for {lowest}, and has no pay for {listed(missing, 'or')}", hint)
    return Table(pays)
