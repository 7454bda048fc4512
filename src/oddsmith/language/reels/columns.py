"""Reading strips from a table that has a column for each reel and a row for each stop.

The header is optional. Whatever could be read two ways, such as a first row of 1, 2, 3, is refused.
"""

import re
from collections import Counter
from collections.abc import Sequence

from oddsmith.errors import GameError, listed
from oddsmith.language.reels.grids import CellGrid, filled, only_table
from oddsmith.language.reels.symbols import WRITE_OUT, Strip
from oddsmith.model.reels import Symbol
from oddsmith.model.values import brief, spelling
from oddsmith.tables.cell_ranges import how_to_name
from oddsmith.tables.pages import TOP, Page, SourceRow

_REEL = re.compile(r"(?:r|(reel|strip|reel[ _]?strip))[\s_#.-]*0*([0-9]{1,6})", re.IGNORECASE)
_NOTES = re.compile(r"(?:note|comment|remark)s?", re.IGNORECASE)
_GAP = 'A shorter reel ends in empty cells. Close the gap, or give a blank stop a name, such as "-".'
_HEADER = "Put a first row that names the reels: reel1, reel2 and so on."
_USUAL_REELS = 6


def strips_in(pages: Sequence[Page], source: str) -> tuple[Strip, ...]:
    """The strips in the one page that holds a table. `source` names the file."""
    page, rows = only_table(pages, source, "It needs a column for each reel, and a row for each stop.")
    if (top := _header(rows)) is None:
        grid = CellGrid(page, rows)
        reels = _without_header(grid)
    else:
        grid = CellGrid(page, rows[top + 1 :])
        reels = _under_header(rows[top], grid)
    grid.check_quirks(reels)
    strips = tuple(_strip(grid, column, reel) for reel, column in enumerate(reels, 1))
    _check_spacing(grid, max(len(strip.stops) for strip in strips))
    _check_lengths(grid, [strip.stops for strip in strips], reels[0])
    return strips


# The header


def _headings(row: SourceRow) -> dict[int, re.Match[str]]:
    return {column: match for column, cell in filled(row).items() if (match := _REEL.fullmatch(str(cell)))}


def _names_reels(row: SourceRow) -> bool:
    """Whether a row is a header. R7 may be a symbol, so short headings must fill most of it, from R1."""
    headings, width = _headings(row).values(), len(filled(row))
    numbers = {int(match[2]) for match in headings}
    count_up = 1 in numbers and max(numbers) <= width + 1 and len(numbers) == len(headings) > width / 2
    return count_up or any(match[1] for match in headings)


def _header(rows: Sequence[SourceRow]) -> int | None:
    """The position of the header, if any. A title may stand above it, but no row wide enough to be stops."""
    widest = 0
    for position, row in enumerate(rows[:TOP]):
        if _names_reels(row) and widest < len(_headings(row)):
            return position
        widest = max(widest, len(filled(row)))
    return None


def _under_header(header: SourceRow, grid: CellGrid) -> list[int]:
    """The column of each reel."""
    page, headings = grid.page, _headings(header)
    if not grid.rows:
        raise GameError("the strips are empty", "Add a row for each stop under this one.", page.at(header))
    numbers = [int(match[2]) for match in headings.values()]
    if repeats := [i for i, number in enumerate(numbers) if number in numbers[:i]]:
        columns = list(headings)
        hint = how_to_name(page, columns[: repeats[0]])
        raise GameError("the reels are headed more than once", hint, page.at(header, columns[repeats[0]]))
    if sorted(numbers) not in (list(range(len(numbers))), list(range(1, len(numbers) + 1))):
        message = f"the reels are numbered {listed(map(str, sorted(numbers)))}"
        raise GameError(message, "Name each reel once, from reel1 on.", page.at(header))
    notes = [column for column, cell in filled(header).items() if _NOTES.fullmatch(str(cell))]
    for column, cells in grid.columns.items():
        if column not in (*headings, *notes) and not _counts(cells, len(grid.rows)):
            raise GameError(
                "this column is not headed as a reel, and does not number the stops in order",
                f"Each reel has a column, headed reel1, reel2 and so on. {how_to_name(page, list(headings))}",
                grid.at(_first_break(cells), column),
            )
    short = {match[0]: column for column, match in headings.items() if not match[1]}
    for symbol in (symbol for cells in grid.columns.values() for symbol in cells.values() if symbol in short):
        raise GameError(
            f"{brief(symbol)} is on a strip too, so this row could be a header or a stop",
            _HEADER,
            page.at(header, short[symbol]),
        )
    return sorted(headings, key=lambda column: int(headings[column][2]))


def _first_break(cells: dict[int, Symbol]) -> int:
    """Where a column stops counting up from 0 or 1. It is past the end if it never does."""
    start = 0 if cells.get(0) == 0 else 1
    return next((row for row in range(len(cells)) if cells.get(row) != start + row), len(cells))


def _counts(cells: dict[int, Symbol], rows: int) -> bool:
    """Whether a column numbers all the rows, from 0 or 1."""
    return _first_break(cells) == rows


def _without_header(grid: CellGrid) -> list[int]:
    """The column of each reel, which is every column. Refuse a row or column that could be headings."""
    if len(grid.columns) > max(len(grid.rows), _USUAL_REELS):
        raise GameError(
            f"this could be {len(grid.columns)} reels, or have a row for each reel",
            f"The file needs a column for each reel. {_HEADER}",
            grid.page.at(grid.rows[0]),
        )
    if len(grid.columns) > 1 and len(grid.rows) > 2:
        _check_top_rows(grid)
        _check_first_column(grid)
    return list(range(min(grid.columns), max(grid.columns) + 1))


def _check_top_rows(grid: CellGrid) -> None:
    """Refuse a row that could be a header.

    A first row of 0, 1, 2 always could. H1, H2, H3 could only if no other row has those symbols.
    """
    seen = Counter(symbol for cells in grid.columns.values() for symbol in cells.values())
    for position, row in enumerate(grid.rows[:TOP]):
        symbols = [cells[position] for cells in grid.columns.values() if position in cells]
        is_apart = len(symbols) > 1 and all(seen[symbol] == 1 for symbol in symbols)
        if position == 0 and _is_numbered(symbols) and (is_apart or symbols[0] in (0, 1)):
            raise GameError("the first row could be a header or symbols", _HEADER, grid.page.at(row))
        if is_apart and _names_reels(row):
            raise GameError("this row could be a header or symbols", _HEADER, grid.page.at(row))


def _is_numbered(symbols: list[Symbol]) -> bool:
    names = list(map(spelling, symbols))
    stem = names[0][:-1]
    return bool(names[1:]) and any(
        names == [f"{stem}{start + reel}" for reel in range(len(names))] for start in (0, 1)
    )


def _check_first_column(grid: CellGrid) -> None:
    first = grid.columns[column := min(grid.columns)]
    lower = {row - 1: symbol for row, symbol in first.items() if row}
    if _counts(first, len(grid.rows)) or (len(lower) > 3 and _counts(lower, len(grid.rows) - 1)):
        raise GameError("the first column could be stop numbers or symbols", _HEADER, grid.at(0, column))


# The stops


def _strip(grid: CellGrid, column: int, reel: int) -> Strip:
    if not (cells := grid.columns.get(column)):
        raise GameError(
            f"the strip of reel {reel} is empty", "Fill its column, or remove it.", grid.at(0, column)
        )
    for expected, (row, symbol) in enumerate(cells.items()):
        if row != expected:
            raise GameError(f"reel {reel} has a gap here, and goes on below", _GAP, grid.at(expected, column))
        if isinstance(symbol, str) and (heading := _REEL.fullmatch(symbol)) and heading[1]:
            raise GameError(
                "this heading stands among the stops",
                "The header comes before all the stops. Each set of reels needs its own file, or its own "
                'range of a sheet, as in sheet = "Reels!C4:G80".',
                grid.at(row, column),
            )
    return grid.strip(column)


def _check_lengths(grid: CellGrid, strips: Sequence[Sequence[Symbol]], column: int) -> None:
    """Refuse a first or last row that gives the number of stops on each reel."""
    for verb, end in (("starts with", 0), ("ends in", -1)):
        are_counts = all(strip[3:] and strip[end] == len(strip) - 1 for strip in strips)
        if are_counts and (strips[2:] or all(strip.count(strip[end]) == 1 for strip in strips)):
            spot = grid.at(end % len(strips[0]), column)
            raise GameError(
                f"each reel {verb} a count of its stops", f"Remove the counts.\n{WRITE_OUT}", spot
            )


def _check_spacing(grid: CellGrid, stops: int) -> None:
    """Refuse an empty row, unless the whole file is double spaced, and ragged rows separated by spaces."""
    page, rows = grid.page, grid.rows[:stops]
    if below := page.after_gap(rows):
        raise GameError("the reels have a gap above this row", _GAP, page.at(below))
    for row in rows:
        if page.separator == " " and len(row[1]) != len(rows[0][1]):
            raise GameError(
                "this row has a different number of cells, and spaces do not show which reels they are on",
                "Separate the columns with commas.",
                page.at(row),
            )
