"""Reading the sheets of an `.xlsx` workbook as pages, with openpyxl in its streaming (read-only) mode.

A formula gives the value that was stored with it. One with no stored value gives its text, and so is never
taken for 0 or for an empty cell.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from functools import cache, partial
from itertools import islice
from typing import Any, BinaryIO
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.xml.functions import iterparse

from oddsmith.errors import OddsmithError, UsageError
from oddsmith.limits import meter
from oddsmith.tables.pages import TOP, NumberFormats, Page, Quirk, SourceCell, SourceRows

_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14
_TIGHTLY_PACKED = 100
_GROWTH, _WORST_GROWTH = 4, 40
"""Bytes of memory allowed for each byte of an ordinary part, and of one that is packed like a zip bomb."""
_NOT_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
_NOT_TEXT_OR_NUMBER: dict[str, Any] = {"d": "date", "b": "boolean", "e": "error"}
_ADVICE = "Open it in a spreadsheet, and save it as .xlsx or CSV."


@contextmanager
def workbook_pages(file: BinaryIO, source: str) -> Iterator[list[Page]]:
    """A page for each sheet. They can be read only while `file` is open."""
    with _explained(source), ZipFile(file) as archive:
        meter().reserve(_room(archive), f"unpacking {source}".replace("{", "{{").replace("}", "}}"))
        is_stale = bool(_NOT_CALCULATED.search(archive.read("xl/workbook.xml")))

    @cache
    def book(stored: bool) -> Any:
        return load_workbook(file, read_only=True, data_only=stored, keep_links=False)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles that it would not keep.
        with _explained(source):
            titles = [sheet.title for sheet in book(True).worksheets]
        formats: dict[str, NumberFormats] = {title: {} for title in titles}
        yield [
            Page(
                f"{source}[{title}]" if titles[1:] else source,
                partial(_rows, partial(_cells, book, title), source, is_stale, formats[title]),
                sheet=title,
                quirks=partial(_quirks, book, title, source),
                formats=formats[title],
            )
            for title in titles
        ]


def _room(archive: ZipFile) -> int:
    """The bytes of memory to reserve for unpacking a workbook."""
    return sum(
        part.file_size * (_WORST_GROWTH if part.file_size > _TIGHTLY_PACKED * part.compress_size else _GROWTH)
        for part in archive.infolist()
    )


@contextmanager
def _explained(source: str) -> Iterator[None]:
    """Report whatever goes wrong inside as a damaged file."""
    try:
        yield
    except (OddsmithError, MemoryError):
        raise
    except Exception:  # openpyxl has no error of its own for a damaged file.
        raise UsageError(f"{source} is not an .xlsx workbook, or is damaged", _ADVICE) from None


def _cells(book: Callable[[bool], Any], title: str, stored: bool) -> Iterator[Sequence[Any]]:
    """Each row of a sheet, with the values that were `stored` for its formulas, or with the formulas."""
    sheet = book(stored)[title]
    sheet.reset_dimensions()  # Some programs state too few rows, and the rest would be dropped.
    with closing(sheet.iter_rows()) as rows:
        yield from rows


def _rows(
    cells: Callable[[bool], Iterator[Sequence[Any]]], source: str, is_stale: bool, formats: NumberFormats
) -> SourceRows:
    with _explained(source):
        no_value = (None, 0) if is_stale and _has_only_zeros_stored(cells) else (None,)
        formulas = enumerate(cells(False), 1)  # Read only as far as the last cell that may be one.
        for line, row in enumerate(cells(True), 1):
            if line > _MOST_ROWS:
                raise UsageError(f"{source} has a sheet past Excel's limit of {_MOST_ROWS:,} rows", _ADVICE)
            values = [_value(cell.value) for cell in row]
            if doubtful := [i for i, cell in enumerate(row) if _may_be_formula(cell, no_value)]:
                written = next(own for number, own in formulas if number == line)
                for i in (i for i in doubtful if written[i].data_type == "f"):
                    values[i] = written[i].value if isinstance(written[i].value, str) else "=..."
            for i, value in enumerate(values):
                if value and isinstance(value, Decimal):
                    with suppress(IndexError):  # Some programs name a style that they do not save.
                        formats[i, row[i].number_format] = line, values
            yield line, values


def _quirks(book: Callable[[bool], Any], title: str, source: str) -> list[Quirk]:
    with _explained(source):
        cells = (cell for row in islice(_cells(book, title, True), _MOST_ROWS) for cell in row)
        return [
            *_merged_or_hidden(book(True)[title]),
            *(
                _quirk_at(_NOT_TEXT_OR_NUMBER[cell.data_type], cell.coordinate)
                for cell in cells
                if cell.data_type in _NOT_TEXT_OR_NUMBER and cell.value is not None
            ),
        ]


def _merged_or_hidden(sheet: Any) -> Iterator[Quirk]:
    """The merged and hidden cells, read from the sheet's XML.

    openpyxl's read-only mode does not report them, and its full mode makes an object for every merged cell.
    """
    line = 0
    with sheet._get_source() as xml:
        for _, element in iterparse(xml):
            tag, size = element.tag.rpartition("}")[2], element.get("ht") or element.get("width")
            is_hidden = element.get("hidden") in ("1", "true") or size == "0"
            if tag == "mergeCell":
                yield _quirk_at("merged", element.get("ref"))
            elif tag == "col" and is_hidden:
                first, last = int(element.get("min")), int(element.get("max"))
                letters = ":".join(map(get_column_letter, sorted({first, last})))
                yield Quirk("hidden", f"column {letters}", range(1, _MOST_ROWS + 1), range(first - 1, last))
            elif tag == "row":
                line = int(float(element.get("r", line + 1)))
                if is_hidden:
                    yield Quirk("hidden", f"row {line}", range(line, line + 1), range(_MOST_COLUMNS))
            element.clear()


def _quirk_at(kind: Any, cells: str) -> Quirk:
    left, top, right, bottom = range_boundaries(cells)
    lines = range(top or 1, (bottom or _MOST_ROWS) + 1)
    return Quirk(kind, cells, lines, range((left or 1) - 1, right or _MOST_COLUMNS))


def _may_be_formula(cell: Any, no_value: Sequence[int | None]) -> bool:
    return cell is not EMPTY_CELL and cell.data_type == "n" and cell.value in no_value


def _has_only_zeros_stored(cells: Callable[[bool], Iterator[Sequence[Any]]]) -> bool:
    """Whether every formula in the top rows has 0 stored, as a program that cannot calculate leaves it."""
    top = islice(zip(cells(True), cells(False), strict=True), 5 * TOP)
    pairs = (pair for rows in top for pair in zip(*rows, strict=True))
    return {stored.value for stored, written in pairs if written.data_type == "f"} == {0}


def _value(value: object) -> SourceCell:
    if type(value) in (int, float):
        return Decimal(f"{value:.15g}")  # A spreadsheet shows 15 digits. The rest are noise.
    return "" if value is None else str(value)
