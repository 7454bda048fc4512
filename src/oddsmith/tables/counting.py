"""Counting the different rows of amounts in a table of any length."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import dropwhile
from operator import itemgetter
from pathlib import Path

from oddsmith.errors import UsageError, pointing_at
from oddsmith.limits import meter
from oddsmith.tables.amounts import Amounts
from oddsmith.tables.headers import Header, Wanted, find_header
from oddsmith.tables.opening import opened
from oddsmith.tables.pages import Cell, Row, is_blank

_BATCH = 50_000
_TOTALS = {"total", "totals", "subtotal", "grand total", "sum"}


@dataclass(frozen=True)
class Tally:
    """Each list has an entry for each different row, in the order of the file."""

    source: str
    columns: dict[str, list[Decimal]]
    counts: list[int]
    lines: list[int]
    """Where each first occurs."""


def tally(path: Path, wanted: Sequence[Wanted], mark: str | None = None, sheet: str | None = None) -> Tally:
    """The amounts in two or more columns. `mark` is the decimal mark, if it is known."""
    with opened(path, [column.name for column in wanted]) as pages:
        header, amounts = find_header(pages, wanted, sheet), Amounts(mark)
        with closing(header.page.rows()) as rows:
            counts, lines = _count(dropwhile(lambda row: row[0] <= header.row[0], rows), header, amounts)
    values = amounts.values()
    columns = {name: [values[key[i]] for key in counts] for i, name in enumerate(header.columns)}
    return Tally(header.page.source, columns, list(counts.values()), lines)


def _count(
    rows: Iterator[Row], header: Header, amounts: Amounts
) -> tuple[dict[tuple[Cell, ...], int], list[int]]:
    """A row that was seen before costs one look-up, so this is as quick as the rows can be split."""
    counts: dict[tuple[Cell, ...], int] = {}
    lines: list[int] = []
    pick, width = itemgetter(*header.columns.values()), header.width
    checker, charged = _Checker(header, amounts), 0
    for line, cells in rows:
        if len(cells) != width:
            cells = _fitted((line, cells), header)
        if (key := pick(cells)) in counts:
            counts[key] += 1
        elif not is_blank(cells):
            checker.check((line, cells), len(counts))
            counts[key] = 1
            lines.append(line)
        if line > charged:
            meter().spend(_BATCH)
            charged += _BATCH
    return counts, lines


def _fitted(row: Row, header: Header) -> Sequence[Cell]:
    """As wide as the header. In a text file a cell too many may be half of a number."""
    cells, width = row[1], header.width
    if header.page.sheet is None and not is_blank(cells[width:]):
        raise UsageError(
            f"this row has {len(cells)} cells, but the header has {width}",
            f'Put quotation marks round any cell that has "{header.page.separator}" in it.',
            header.page.at(row, width),
        )
    return [*cells[:width], *[""] * (width - len(cells))]


@dataclass
class _Checker:
    header: Header
    amounts: Amounts
    first_label: str = ""

    def check(self, row: Row, earlier: int) -> None:
        """Read a row that is unlike the `earlier` ones."""
        page = self.header.page
        if self._is_total(row[1]):
            raise UsageError("this row is a total of other rows", "Remove it.", page.at(row))
        if earlier >= meter().limits.states:
            with pointing_at(page.at(row)):
                raise meter().refusal("states", "the table has too many different rows of amounts")
        for column in self.header.columns.values():
            self.amounts.add(row[1][column], partial(page.at, row, column))

    def _is_total(self, cells: Sequence[Cell]) -> bool:
        """A word that labels the very first row is the name of something else."""
        label = next(text for cell in cells if (text := str(cell).strip())).rstrip(":").casefold()
        self.first_label = self.first_label or label
        return label in _TOTALS and label != self.first_label
