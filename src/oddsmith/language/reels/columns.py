"""From a table with a column for each reel to the strips. What could be read two ways is refused."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import TypeAlias

from oddsmith.errors import GameError, describe, listed
from oddsmith.language.reels.grids import Grid, filled, only_table
from oddsmith.model.reels import Symbol
from oddsmith.model.values import brief, spelling
from oddsmith.tables.pages import TOP, Page, Row, Spot

_REEL = re.compile(r"(?:r|(reel|strip|reel[ _]?strip))[\s_#.-]*0*([0-9]{1,6})", re.IGNORECASE)
_NOTES = re.compile(r"(?:note|comment|remark)s?", re.IGNORECASE)
_GAP = 'A shorter reel ends in empty cells. Close the gap, or give a blank stop a name, such as "-".'
_HEADER = "Put a first row that names the reels: reel1, reel2 and so on."

_Doubt: TypeAlias = tuple[str, str, bool, Spot]
"""A part of the table, what else it could be, whether that is likely, and where it is."""


def strips_in(pages: Sequence[Page], source: str, warnings: list[str]) -> tuple[tuple[Symbol, ...], ...]:
    page, rows = only_table(pages, source)
    if (top := _header(rows)) is None:
        grid = Grid(page, rows)
        reels = _without_header(grid, warnings)
    else:
        grid = Grid(page, rows[top + 1 :])
        reels = _under_header(rows[top], grid)
    strips = tuple(_strip(grid, column, reel) for reel, column in enumerate(reels, 1))
    _check_spacing(grid, max(map(len, strips)))
    _check_lengths(grid, strips, reels[0])
    return strips


# The header


def _headings(row: Row) -> dict[int, re.Match[str]]:
    return {column: match for column, cell in filled(row).items() if (match := _REEL.fullmatch(str(cell)))}


def _names_reels(row: Row) -> bool:
    """R7 may well be a symbol, so short headings must be most of the row, and count from 1."""
    headings, width = _headings(row).values(), len(filled(row))
    numbers = {int(match[2]) for match in headings}
    count_up = 1 in numbers and max(numbers) <= width + 1 and len(numbers) == len(headings) > width / 2
    return count_up or any(match[1] for match in headings)


def _header(rows: Sequence[Row]) -> int | None:
    """Its position. A title may stand above it, but no row that could be a stop."""
    widest = 0
    for position, row in enumerate(rows[:TOP]):
        if _names_reels(row) and widest < len(_headings(row)):
            return position
        widest = max(widest, len(filled(row)))
    return None


def _under_header(header: Row, grid: Grid) -> list[int]:
    """The column of each reel."""
    page, headings = grid.page, _headings(header)
    if not grid.rows:
        raise GameError("the strips are empty", "Add a row for each stop under this one.", page.at(header))
    notes = [column for column, cell in filled(header).items() if _NOTES.fullmatch(str(cell))]
    for column, cells in grid.columns.items():
        if column not in (*headings, *notes) and not _counts(cells, len(grid.rows)):
            raise GameError(
                "this column is not headed as a reel, and does not number the stops in order",
                "The file has a column for each reel, headed reel1, reel2 and so on. Remove anything else.",
                grid.at(_first_break(cells), column),
            )
    short = {match[0]: column for column, match in headings.items() if not match[1]}
    for symbol in (symbol for cells in grid.columns.values() for symbol in cells.values() if symbol in short):
        raise GameError(
            f"{brief(symbol)} is on a strip too, so this row could be a header or a stop",
            _HEADER,
            page.at(header, short[symbol]),
        )
    numbers = sorted(int(match[2]) for match in headings.values())
    if numbers not in (list(range(len(numbers))), list(range(1, len(numbers) + 1))):
        raise GameError(
            f"the reels are numbered {listed(map(str, numbers))}",
            "Name each reel once, from reel1 on. Each set of reels needs its own file or sheet.",
            page.at(header),
        )
    return sorted(headings, key=lambda column: int(headings[column][2]))


def _first_break(cells: dict[int, Symbol]) -> int:
    """Where a column stops counting up from 0 or 1. It is past the end if it never does."""
    start = 0 if cells.get(0) == 0 else 1
    return next((row for row in range(len(cells)) if cells.get(row) != start + row), len(cells))


def _counts(cells: dict[int, Symbol], rows: int) -> bool:
    return _first_break(cells) == rows


def _without_header(grid: Grid, warnings: list[str]) -> list[int]:
    """Every column is a reel. But a row or column that counts up may be meant as headings."""
    if len(grid.columns) > 1 and len(grid.rows) > 2:
        for part, reading, is_likely, spot in chain(_doubtful_rows(grid), _doubtful_column(grid)):
            if is_likely:
                raise GameError(f"{part} could be {reading} or symbols", _HEADER, spot)
            warnings.append(describe(f"{part} is read as symbols, but looks like {reading}", _HEADER, spot))
    return list(range(min(grid.columns), max(grid.columns) + 1))


def _doubtful_rows(grid: Grid) -> Iterator[_Doubt]:
    seen = Counter(symbol for cells in grid.columns.values() for symbol in cells.values())
    for position, row in enumerate(grid.rows[:TOP]):
        symbols = [cells[position] for cells in grid.columns.values() if position in cells]
        is_apart = len(symbols) > 1 and all(seen[symbol] == 1 for symbol in symbols)
        if position == 0 and _is_numbered(symbols):
            yield "the first row", "a header", is_apart, grid.page.at(row)
        elif is_apart and _names_reels(row):
            yield "this row", "a header", True, grid.page.at(row)


def _is_numbered(symbols: list[Symbol]) -> bool:
    first, *others = map(spelling, symbols)
    stem = first.removesuffix("1")
    return bool(others) and [first, *others] == [f"{stem}{reel + 1}" for reel in range(len(symbols))]


def _doubtful_column(grid: Grid) -> Iterator[_Doubt]:
    first, *others = grid.columns.values()
    lower = {row - 1: symbol for row, symbol in first.items() if row}
    if _counts(first, len(grid.rows)) or (len(lower) > 3 and _counts(lower, len(grid.rows) - 1)):
        elsewhere = {symbol for cells in others for row, symbol in cells.items() if row}
        is_apart = elsewhere.isdisjoint(first.values())
        yield "the first column", "stop numbers", is_apart, grid.at(0, min(grid.columns))


# The stops


def _strip(grid: Grid, column: int, reel: int) -> tuple[Symbol, ...]:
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
                "The header comes before all the stops. Each set of reels needs its own file or sheet.",
                grid.at(row, column),
            )
    return tuple(cells.values())


def _check_lengths(grid: Grid, strips: Sequence[Sequence[Symbol]], column: int) -> None:
    for verb, end in (("starts with", 0), ("ends in", -1)):
        if all(
            strip[3:] and strip[end] == len(strip) - 1 and strip.count(strip[end]) == 1 for strip in strips
        ):
            spot = grid.at(end % len(strips[0]), column)
            raise GameError(f"each reel {verb} a count of its stops", "Remove the counts.", spot)


def _check_spacing(grid: Grid, stops: int) -> None:
    """An empty row is a gap in every reel, unless the whole file is double spaced."""
    page, rows = grid.page, grid.rows[:stops]
    steps = [below[0] - above[0] for above, below in pairwise(rows)]
    is_double_spaced = page.sheet is None and len(steps) > 1 and set(steps) == {2}
    for row, step in zip(rows[1:], steps, strict=True):
        if step > 1 and not is_double_spaced:
            raise GameError("the reels have a gap above this row", _GAP, page.at(row))
        if page.separator == " " and len(row[1]) != len(rows[0][1]):
            raise GameError(
                "this row has a different number of cells, and spaces do not show which reels they are on",
                "Separate the columns with commas.",
                page.at(row),
            )
