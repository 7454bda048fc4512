"""Reading CSV and other delimited text as a page, a line at a time, since a log may be too large to hold.

`UnicodeDammit` names the encoding. The separator is the one that a first line such as `sep=;` names, or else
the one that best splits the first rows.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import TextIO

from bs4 import UnicodeDammit

from oddsmith.errors import Place, UsageError, pointing_at
from oddsmith.limits import meter
from oddsmith.tables.headers import names_in
from oddsmith.tables.pages import TOP, Page, SourceRows, TableFile, TableSpan

_SEPARATORS = "\t;,| "
"""Of two that fit equally well the earlier wins, since commas and spaces also occur inside numbers."""
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*\s*', re.IGNORECASE)
_SAMPLE = 2**22


def text_page(path: TableFile, names: Collection[str]) -> Page:
    """`names` are headings to expect, which help to tell the separator."""
    encoding = _encoding(path)
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        top = list(islice(_lines(file, path), TOP))
    if any("\0" in line for line in top):
        raise UsageError(f"{path} is neither text nor an .xlsx workbook", "Save it as CSV or .xlsx.")
    declared = _DECLARED.fullmatch(top[0])
    separator = declared[1] if declared else max(_SEPARATORS, key=partial(_fit, top, names))
    return Page(str(path), partial(_rows, path, encoding, separator, int(bool(declared))), separator)


def _encoding(path: TableFile) -> str | None:
    """Judged by the start of the file, since a log may be too large to hold."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE) + file.readline(_SAMPLE)
    whole_characters = sample + bytes(4 - len(sample) % 4)
    return UnicodeDammit(whole_characters, user_encodings=["utf-8", "cp1252", "latin-1"]).original_encoding


def _lines(file: TextIO, path: TableFile) -> Iterator[str]:
    """The lines, with their ends. The limit `file_size` applies to each line, since a log may be long.

    The ``` lines that come with text copied from a chat are given as empty.
    """
    longest = meter().limits.file_size
    read = partial(file.readline, longest + 1)
    for number, line in enumerate(chain([read()], iter(read, "")), 1):
        if len(line) > longest:
            with pointing_at(TableSpan(Place(str(path), number))):
                raise meter().refusal("file_size", "this line has too many characters")
        text = line if number > 1 else line.removeprefix("\ufeff")
        yield "\n" if text.startswith("```") else text


def _fit(lines: Sequence[str], names: Collection[str], separator: str) -> tuple[int, int]:
    """A separator's score: the most `names` that it finds in one row, then the most rows of equal width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    widths = Counter(len(cells) for cells in rows if cells[1:])
    if separator == " ":  # In "Total stake,Total payout" the spaces are inside the headings.
        rows = [cells for cells in rows if set("".join(cells)).isdisjoint(_SEPARATORS[:-1])]
    return max((names_in(cells, names) for cells in rows), default=0), max(widths.values(), default=0)


def _rows(path: TableFile, encoding: str | None, separator: str, skipped: int) -> SourceRows:
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        lines: Iterator[str] = islice(_lines(file, path), skipped, None)
        if separator == " ":  # Padding at the end is no cell, and would hide that one is missing.
            lines = map(str.rstrip, lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        line = first = skipped + 1
        try:
            for cells in reader:
                yield line, cells
                line = first + reader.line_num
        except csv.Error as error:
            raise UsageError(
                f"this row cannot be split into cells: {error}",
                'Look for a quotation mark that is not closed. One inside a cell is written "".',
                TableSpan(Place(str(path), line)),
            ) from None
