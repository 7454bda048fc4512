"""Reading CSV and other delimited text as a page.

`UnicodeDammit` decodes the file, and the text is held in memory. The separator is the one that a first line
such as `sep=;` names, or else the one that best splits the first rows.
"""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from bs4 import UnicodeDammit

from oddsmith.errors import Place, UsageError, pointing_at
from oddsmith.limits import meter
from oddsmith.tables.headers import names_in
from oddsmith.tables.pages import TOP, Page, SourceRows, Spot

_SEPARATORS = "\t;,| "
"""Of two that fit equally well the earlier wins, since commas and spaces also occur inside numbers."""
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*\s*', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
"""Unlike `str.splitlines`, it ends lines only where CSV does, and needs no list of them all."""
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
"""For a file with no byte order mark. Latin-1 has the five bytes that Windows-1252 lacks."""


def text_page(content: bytes, source: str, names: Collection[str]) -> Page:
    """The table in the file `source`. `names` are headings to expect, which help to tell the separator."""
    if content in (b"", codecs.BOM_UTF8):  # The library would log a warning.
        content = b"\n"
    text = UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup or ""
    top = list(islice(_lines(text, source), TOP))
    if any("\0" in line for line in top):
        raise UsageError(f"{source} is neither text nor an .xlsx workbook", "Save it as CSV or .xlsx.")
    declared = _DECLARED.fullmatch(top[0]) if top else None
    separator = declared[1] if declared else max(_SEPARATORS, key=partial(_fit, top, names))
    return Page(source, partial(_rows, text, source, separator, int(bool(declared))), separator)


def _lines(text: str, source: str) -> Iterator[str]:
    """The lines, with their ends. The limit `file_size` applies to each line, since a log may be long."""
    longest = meter().limits.file_size
    for number, match in enumerate(_LINE.finditer(text), 1):
        if len(line := match[0]) > longest:
            with pointing_at(Spot(Place(source, number))):
                raise meter().refusal("file_size", "this line has too many characters")
        yield line


def _fit(lines: Sequence[str], names: Collection[str], separator: str) -> tuple[int, int]:
    """A separator's score: the most `names` that it finds in one row, then the most rows of equal width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    widths = Counter(len(cells) for cells in rows if cells[1:])
    if separator == " ":  # In "Total stake,Total payout" the spaces are inside the headings.
        rows = [cells for cells in rows if set("".join(cells)).isdisjoint(_SEPARATORS[:-1])]
    return max((names_in(cells, names) for cells in rows), default=0), max(widths.values(), default=0)


def _rows(text: str, source: str, separator: str, skipped: int) -> SourceRows:
    lines: Iterator[str] = islice(_lines(text, source), skipped, None)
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
            Spot(Place(source, line)),
        ) from None
