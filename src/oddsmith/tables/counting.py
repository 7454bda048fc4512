"""Counting the different rows of amounts in a table of any length."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from operator import itemgetter
from pathlib import Path

from oddsmith.errors import UsageError, listed, pointing_at
from oddsmith.limits import meter
from oddsmith.tables.amounts import Amounts, plain
from oddsmith.tables.currencies import UNIT, Currency
from oddsmith.tables.headers import Header, Wanted, find_headers
from oddsmith.tables.opening import opened
from oddsmith.tables.pages import Cell, Row, is_blank
from oddsmith.tables.widths import Fitter

_BATCH = 50_000
_TOTAL = re.compile(
    r"(?i)\W*(?:grand|sub|daily|zwischen)?[ -]?"
    r"(?:total[es]?|totaal|totaux|sums?|summ[ae]|somme|suma|gesamt(?:summe|ergebnis)?|average|mean)\b"
)


@dataclass(frozen=True)
class Tally:
    """Each list has an entry for each different row, in the order of the file."""

    source: str
    columns: dict[str, list[Decimal]]
    counts: list[int]
    lines: list[int]
    """Where each first occurs."""
    last_line: int

    @property
    def ends_in_sums(self) -> bool:
        """Whether the last row is like no other, and holds the sums of the two or more above it."""
        if sum(self.counts) < 3 or self.lines[-1] != self.last_line:
            return False
        return any(own[-1] for own in self.columns.values()) and all(
            math.isclose(sum(x * count for x, count in zip(own, self.counts, strict=True)), 2 * own[-1])
            for own in self.columns.values()
        )


def tally(
    path: Path,
    wanted: Sequence[Wanted],
    currency: Currency,
    warnings: list[str],
    mark: str | None = None,
    sheets: Sequence[str] = (),
) -> list[Tally]:
    """The amounts in two or more columns, for each sheet. `mark` is the decimal mark, if it is known."""
    amounts = Amounts(mark, currency)
    with opened(path, [column.name for column in wanted]) as pages:
        headers, left_out = find_headers(pages, wanted, sheets)
        counted = [_count(header, _Checker(header, amounts, currency)) for header in headers]
    if left_out:
        read = listed(f'"{header.page.sheet}"' for header in headers)
        others = listed((f'"{page.sheet}"' for page in left_out), most=len(left_out))
        why = "" if sheets else " for lack of the columns"
        warnings.append(f"{path}: of the sheets that hold rows, read {read} and left out {others}{why}.")
    values = amounts.values()
    return [
        Tally(
            header.page.source,
            {name: [values[key[i]] for key in counts] for i, name in enumerate(header.columns)},
            list(counts.values()),
            lines,
            last_line,
        )
        for header, (counts, lines, last_line) in zip(headers, counted, strict=True)
    ]


def _count(header: Header, checker: _Checker) -> tuple[dict[tuple[Cell, ...], int], list[int], int]:
    """A row that was seen before costs one look-up, so this is as quick as the rows can be split."""
    counts: dict[tuple[Cell, ...], int] = {}
    lines: list[int] = []
    pick, width = itemgetter(*header.columns.values(), *header.currency_columns), header.width
    fitter, last, charged = Fitter(header), header.row, 0
    checker.check_headings()
    with closing(header.rows()) as rows:
        for row in rows:
            line, cells = row
            if len(cells) != width:
                cells = fitter.fitted(row)
            if (key := pick(cells)) in counts:
                counts[key] += 1
                last = row
            elif not is_blank(cells):
                checker.check(last := (line, cells), len(counts))
                counts[key] = 1
                lines.append(line)
            if line > charged:
                meter().spend(_BATCH)
                charged += _BATCH
    checker.check_label(last)
    return counts, lines, last[0]


@dataclass
class _Checker:
    header: Header
    amounts: Amounts
    currency: Currency
    total: Row | None = None
    has_other_rows: bool = False

    def check_headings(self) -> None:
        page, row = self.header.page, self.header.row
        for column in self.header.columns.values():
            if unit := UNIT.search(plain(str(row[1][column]))):
                self.currency.add(unit[1], partial(page.at, row, column))

    def check(self, row: Row, earlier: int) -> None:
        """Read a row that is unlike the `earlier` ones."""
        page = self.header.page
        self.check_label(row)
        if earlier >= meter().limits.states:
            with pointing_at(page.at(row)):
                raise meter().refusal("states", "the table has too many different rows of amounts")
        for column in self.header.currency_columns:
            self.currency.add(plain(str(row[1][column])), partial(page.at, row, column))
        for column in self.header.columns.values():
            self.amounts.add(row[1][column], partial(page.at, row, column))

    def check_label(self, row: Row) -> None:
        """A word that starts every row is the name of something else, such as the wager "Total 10"."""
        if _TOTAL.match(next(text for cell in row[1] if (text := str(cell).strip()))):
            self.total = self.total or row
        else:
            self.has_other_rows = True
        if self.total and self.has_other_rows:
            raise UsageError(
                "this row is a total or an average, by its label",
                "Remove it. If it is neither, change the label.",
                self.header.page.at(self.total),
            )
