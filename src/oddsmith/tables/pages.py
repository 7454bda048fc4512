"""`Page`, the form that every table is read into: rows of cells, each with its line for messages."""

from __future__ import annotations

import io
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from oddsmith.errors import Place


@dataclass(frozen=True)
class HeldFile:
    """A file that is in memory. It has as much of a `Path`'s interface as reading a table needs."""

    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name

    def open(self, mode: str = "r", **options: Any) -> Any:
        stream = io.BytesIO(self.content)
        return stream if mode == "rb" else io.TextIOWrapper(stream, **options)


TableFile: TypeAlias = Path | HeldFile
SourceCell: TypeAlias = str | Decimal
"""A number only where a workbook stored one. An empty cell is "", and a formula with no value is text."""
SourceRow: TypeAlias = tuple[int, Sequence[SourceCell]]
"""The line on which a row starts, and its cells. Rows need not be equally long."""
SourceRows: TypeAlias = Generator[SourceRow, None, None]
NumberFormats: TypeAlias = dict[tuple[int, str], SourceRow]
"""For a column and a number format, the last row that has a number so formatted there."""

TOP = 200
"""How many rows are looked at to find the separator and the header."""


class Quirk(NamedTuple):
    """Cells whose stored value may differ from what a person sees, such as merged or hidden ones."""

    kind: Literal["merged", "hidden", "date", "boolean", "error"]
    name: str
    """As a spreadsheet calls them: "B4:B6", "row 7"."""
    lines: range
    columns: range


@dataclass(frozen=True)
class Page:
    """A text file, or one sheet of a workbook."""

    source: str
    rows: Callable[[], SourceRows]
    """Gives the rows one at a time, from the top. It may be called again."""
    separator: str = " | "
    sheet: str | None = None
    quirks: Callable[[], Sequence[Quirk]] = tuple
    """Finds the quirks, by reading the sheet again. A text file has none."""
    formats: NumberFormats = field(default_factory=dict, compare=False)
    """Filled as the rows of a sheet are read."""

    def at(self, row: SourceRow, column: int | None = None) -> TableSpan:
        """One cell of a row, or all of it."""
        return spot_in(self.source, self.separator, row, column)

    def after_gap(self, rows: Sequence[SourceRow]) -> SourceRow | None:
        """The first of these rows that is not straight under the one before, unless all are double spaced."""
        ends = (line + sum(str(cell).count("\n") for cell in cells if not self.sheet) for line, cells in rows)
        steps = [below[0] - end for end, below in zip(ends, rows[1:], strict=False)]
        if self.sheet is None and len(steps) > 1 and set(steps) == {2}:
            return None
        return next((row for row, step in zip(rows[1:], steps, strict=True) if step > 1), None)


def spot_in(source: str, separator: str, row: SourceRow, column: int | None) -> TableSpan:
    """The place of a cell, or of a whole row, in the row's cells joined by `separator`."""
    line, texts = row[0], [str(cell) for cell in row[1]]
    whole = separator.join(texts)
    if column is None:
        return TableSpan(Place(source, line, whole, 0, len(whole)))
    start = len(separator.join([*texts[:column], ""]))
    return TableSpan(Place(source, line, whole, start, start + len(texts[column])))


@dataclass(frozen=True)
class TableSpan:
    """The `Span` of something in a table."""

    where: Place

    def place(self) -> Place:
        return self.where

    def quote(self) -> str:
        text = self.where.text[self.where.start : self.where.end].strip()
        return text if len(text) <= 40 else f"{text[:37]}..."


def is_blank(cells: Sequence[SourceCell]) -> bool:
    return not any(str(cell).strip() for cell in cells)
