"""Reading a short table whole: a column of values, and perhaps a column of their keys.

Numbers are read as `amounts` reads them, and may also be percentages or fractions. Every row under the header
counts, so one that looks like a total is refused, where a log's would be left out.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from functools import partial
from itertools import accumulate
from operator import itemgetter, mul
from typing import NamedTuple, TypeAlias

from oddsmith.errors import UsageError, pointing_at
from oddsmith.limits import meter
from oddsmith.tables.amounts import Amounts, plain, readings
from oddsmith.tables.currencies import Currency
from oddsmith.tables.headers import Header, RowFitter, WantedColumn, find_headers
from oddsmith.tables.pages import Page, SourceCell, SourceRow, is_blank
from oddsmith.tables.words import TOTAL, without_total

Item: TypeAlias = Fraction | str

_FRACTION = re.compile(r"([-+]?[0-9]{1,40}) ?/ ?([1-9][0-9]{0,39})")
_PADDED = re.compile(r"0[0-9]+")
_GRADE = re.compile(r"(?i)average|mean")
_NO_NUMBER = re.compile(r"(?i)nan|n/?a|null|-?inf(?:inity)?|#[a-z/0]+[!?]?")
"""What programs write where a number is missing."""
_ROWS_IN_A_SUM = 3
"""With no label, a row may equal the sums of fewer rows than this by chance."""
_QUIRKS = {
    "merged": ("the cells {} are merged", "Unmerge them, and fill in each."),
    "hidden": ("{} is hidden", "Show it if it belongs to the table, or else delete it."),
    "date": (
        "{} holds a date",
        "A spreadsheet makes one of 1/2 or 1-2. Format the cell as text, and retype it.",
    ),
    "error": ("{} holds an error", "Mend its formula."),
}


class Lookup(NamedTuple):
    keys: tuple[Item, ...] | None
    values: tuple[Item, ...]
    is_in_percent: bool
    """Whether any value is shown as a percentage."""


def read_lookup(pages: Sequence[Page], key: str | None, value: str) -> Lookup:
    """The columns under these headings, from the one page that has them."""
    names = [value] if key is None else [key, value]
    wanted = [WantedColumn(name, "Give a heading that the file has.") for name in names]
    (header,), _ = find_headers(pages, wanted, (), 'Name one beside the file, as in sheet = "...".')
    page, rows = header.page, _rows(header)
    columns = [header.columns[name] for name in names]
    _check_quirks(page, rows, columns)
    is_lone = sum(not is_blank([cell]) for cell in header.row[1]) == 1
    if is_lone and (below := page.after_gap([header.row, *rows])):  # It may be an item that is missing.
        hint = "Fill it in, with 0 if it is nothing, or delete the empty row."
        raise UsageError("the list has a gap above this row", hint, page.at(below))
    for row in rows:
        _check_label(page, row, columns[0] if key else None, is_last=row is rows[-1])
        _check_filled(header, row)
    *keys, values = _items(page, rows, columns)
    _check_sums(page, rows, next(iter(keys), None), values, columns)
    if keys:
        _check_keys(page, rows, keys[0], columns[0])
    shown = [own for column, own in page.formats if column == columns[-1]]
    is_in_percent = any("%" in str(text) for text in [*shown, *(cells[columns[-1]] for _, cells in rows)])
    return Lookup(next(iter(keys), None), values, is_in_percent and not isinstance(values[0], str))


def _rows(header: Header) -> list[SourceRow]:
    kept: list[SourceRow] = []
    fitter = RowFitter(header)
    with closing(header.rows()) as rows:
        for row in rows:
            meter().spend(10 + len(row[1]))
            if not is_blank(row[1]):
                kept.append((row[0], fitter.fitted(row)))
            if len(kept) > meter().limits.items:
                with pointing_at(header.page.at(row)):
                    raise meter().refusal("items", "this table has more rows")
    if not kept:
        raise UsageError("the table is empty", "Add its rows under this one.", header.page.at(header.row))
    return kept


def _check_quirks(page: Page, rows: Sequence[SourceRow], columns: Sequence[int]) -> None:
    for quirk in (quirk for quirk in page.quirks() if quirk.kind in _QUIRKS):
        position = bisect_left(rows, quirk.lines.start, key=itemgetter(0))
        covered = [column for column in columns if column in quirk.columns]
        is_read = covered and position < len(rows) and rows[position][0] in quirk.lines
        if is_read and (quirk.kind != "merged" or len(covered) * len(quirk.lines) > 1):
            message, hint = _QUIRKS[quirk.kind]
            raise UsageError(message.format(quirk.name), hint, page.at(rows[position], covered[0]))


def _check_filled(header: Header, row: SourceRow) -> None:
    for name, column in header.columns.items():
        if not plain(str(row[1][column])):
            hint = "Fill it in, with 0 if it is nothing. If the row is a total or a note, delete it."
            raise UsageError(f'the cell under "{name}" is empty', hint, header.page.at(row, column))


# Numbers and text


def _items(page: Page, rows: Sequence[SourceRow], columns: Sequence[int]) -> list[tuple[Item, ...]]:
    """What the cells of each column mean. The last has the values. All share one decimal mark."""
    amounts, numeric = Amounts(None, Currency(), has_option=False), {}
    for position, column in enumerate(columns, 1):
        numeric[column] = _numeric(page, rows, column, is_key=position < len(columns))
        for row in rows:
            if (cell := row[1][column]) in numeric[column] and not _FRACTION.fullmatch(plain(str(cell))):
                amounts.add(_without_percent(cell), partial(page.at, row, column))
    known = amounts.values()

    def number(cell: SourceCell) -> Fraction:
        if parts := _FRACTION.fullmatch(plain(str(cell))):
            return Fraction(int(parts[1]), int(parts[2]))
        return Fraction(known[bare := _without_percent(cell)]) / (1 if bare == cell else 100)

    return [tuple(number(x[i]) if x[i] in numeric[i] else plain(str(x[i])) for _, x in rows) for i in columns]


def _numeric(page: Page, rows: Sequence[SourceRow], column: int, *, is_key: bool) -> set[SourceCell]:
    """The cells of a column that are numbers.

    Keys may be a mixture, and "00" is a name there. Among names, so is "R7", which could be seven rand.
    """
    cells = [row[1][column] for row in rows]
    numbers = {
        cell
        for cell in set(cells)
        if _is_number(cell) and not (is_key and _PADDED.fullmatch(plain(str(cell))))
    }
    are_amounts = 2 * sum(cell in numbers for cell in cells) >= len(cells)
    for row, cell in zip(rows, cells, strict=True):
        if str(cell).startswith("=") and page.sheet is not None:
            hint = "Open the file in a spreadsheet and save it again, which stores the values."
            raise UsageError("this cell is a formula with no stored value", hint, page.at(row, column))
        if cell not in numbers and are_amounts and (not is_key or _NO_NUMBER.fullmatch(plain(str(cell)))):
            spot = page.at(row, column)
            hint = "Write a number, such as 1250.5, €1.250,50, 2% or 1/3."
            raise UsageError(f'"{spot.quote()}" is text, in a column of numbers', hint, spot)
    return (
        numbers
        if are_amounts
        else {x for x in numbers if not (isinstance(x, str) and any(map(str.isalpha, x)))}
    )


def _is_number(cell: SourceCell) -> bool:
    if not isinstance(cell, str):
        return True
    return bool(_FRACTION.fullmatch(plain(cell)) or readings(str(_without_percent(cell)))[0])


def _without_percent(cell: SourceCell) -> SourceCell:
    return plain(cell)[:-1] if isinstance(cell, str) and plain(cell).endswith("%") else cell


def _check_keys(page: Page, rows: Sequence[SourceRow], keys: Sequence[Item], column: int) -> None:
    lines: dict[Item, int] = {}
    for row, key in zip(rows, keys, strict=True):
        if (first := lines.setdefault(key, row[0])) != row[0]:
            spot = page.at(row, column)
            hint = f"It is in row {first} too. Make one row of the two."
            raise UsageError(f'the key "{spot.quote()}" is given twice', hint, spot)


# Rows of totals


def _total(page: Page, row: SourceRow) -> UsageError:
    hint = "Delete it, since every row is read. If it is no total, rename it or move it."
    return UsageError("this looks like a row of totals", hint, page.at(row))


def _check_label(page: Page, row: SourceRow, key: int | None, *, is_last: bool) -> None:
    """Refuse a row whose key, or whose first cell, is just a word such as "Total".

    Higher up, "average" may be a grade between good and poor.
    """
    first = next(cell for cell in row[1] if str(cell).strip())
    for text in map(str, [first] if key is None else [first, row[1][key]]):
        if TOTAL.search(text) and not without_total(text) and (is_last or not _GRADE.search(text)):
            raise _total(page, row)


def _check_sums(
    page: Page,
    rows: Sequence[SourceRow],
    keys: Sequence[Item] | None,
    values: Sequence[Item],
    columns: Sequence[int],
) -> None:
    """Refuse a row whose value is the sum of the others, if something else about it sets it apart."""
    amounts = [value for value in values if isinstance(value, Fraction)]
    if len(amounts) < max(len(rows), 3):
        return
    sums = [Fraction(0), *accumulate(amounts)]
    worded = [i for i, (_, cells) in enumerate(rows) if any(TOTAL.search(str(cell)) for cell in cells)]
    for i in worded if 2 * len(worded) < len(rows) else ():
        if amounts[i] and amounts[i] in (sums[i], sums[-1] - amounts[i]):
            raise _total(page, rows[i])
    if not amounts[-1] or amounts[-1] != sums[-2]:
        return
    labelled = [not is_blank([x for i, x in enumerate(cells) if i not in columns]) for _, cells in rows]
    numbers = [key for key in (keys or ())[:-1] if isinstance(key, Fraction)]
    is_apart = all(labelled[:-1]) and not labelled[-1]
    if keys and len(numbers) == len(rows) - 1 >= _ROWS_IN_A_SUM:
        is_apart |= keys[-1] in (sum(numbers), sum(map(mul, numbers, amounts))) or isinstance(keys[-1], str)
    if is_apart:
        raise _total(page, rows[-1])
