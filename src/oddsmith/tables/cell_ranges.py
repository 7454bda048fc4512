"""Part of a sheet, named as in a spreadsheet's formulas: `Reels!C:G` or `'Base game'!C4:G80`."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from oddsmith.errors import UsageError
from oddsmith.tables.headers import sheet_named
from oddsmith.tables.pages import Page, SourceRows, is_blank

_CORNER = r"\$?([A-Z]{1,3})\$?([1-9][0-9]{0,6})?"
_RANGE = re.compile(rf"(?:'(.+)'|(.+))!{_CORNER}:{_CORNER}", re.IGNORECASE | re.ASCII)
_EXAMPLE = 'Write the columns, as in "Reels!C:G", or the corners, as in "Reels!C4:G80".'


def sheet_or_range(pages: Sequence[Page], written: str) -> Page:
    """The sheet with this name, or a page that is empty outside this range. No sheet's name has a colon."""
    from openpyxl.utils import column_index_from_string  # A game with only CSV files never loads it.

    if ":" not in written:
        return sheet_named(pages, written)
    if not (parts := _RANGE.fullmatch(written.strip())):
        raise UsageError(f'"{written}" is not a sheet, or a range of its cells', _EXAMPLE)
    quoted, bare, left, top, right, bottom = parts.groups()
    columns = range(column_index_from_string(left) - 1, column_index_from_string(right))
    first, last = int(top or 1), int(bottom) if bottom else None
    if not columns or (last and last < first):
        raise UsageError(f'the range "{written}" runs backwards', _EXAMPLE)
    page = sheet_named(pages, bare or quoted.replace("''", "'"))
    return replace(page, rows=partial(_rows, page, columns, first, last))


def _rows(page: Page, columns: range, first: int, last: int | None) -> SourceRows:
    """The cells in a range. It may not end amid filled rows, as it would once a strip had been lengthened."""
    with closing(page.rows()) as rows:
        for line, cells in rows:
            row = line, [cell if i in columns else "" for i, cell in enumerate(cells[: columns.stop])]
            if last and line > last:
                if not is_blank(row[1]):
                    hint = "Take them into the range, or put an empty row above them."
                    raise UsageError(
                        f"the cells go on below row {last}, where the range ends", hint, page.at(row)
                    )
                return
            if line >= first:
                yield row


def how_to_name(page: Page, columns: Sequence[int]) -> str:
    """A hint that shows how to read only the columns from the first of these to the last."""
    from openpyxl.utils import get_column_letter

    if page.sheet is None:
        return "Remove the other columns."
    letters = ":".join(get_column_letter(column + 1) for column in (columns[0], columns[-1]))
    return f'Name the columns to read, as in sheet = "{page.sheet}!{letters}".'
