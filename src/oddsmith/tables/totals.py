"""Telling the totals and subtotals in a table from its rounds.

A row that equals the sums of its neighbours may be a round: 10, 10, 20 is how a player doubles up. So rows
are left out only if a label or a gap sets them apart, and every row that is so marked holds sums. Where
the evidence is weaker than that, but stronger than chance would give, the table is refused. So it is if a row
is set apart and is no total, such as "Max" or "Brought forward", or if it stands under the grand total.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.advice import Option, Text
from oddsmith.errors import UsageError
from oddsmith.tables.labels import (
    BARE,
    GAP,
    LEADING,
    OF_GROUP,
    PHRASE,
    SUBTOTAL,
    TEXT,
    WORD,
    Labels,
    Positions,
    RowMark,
)
from oddsmith.tables.pages import TableSpan

LAST_ROWS = ("total", "round")
"""What the user may say that a doubtful last row is."""

_NOISE = 1e-11
"""How far floats may move a sum, as a share of all that went into it."""
_SAMPLE = 50
_MANY_ROUNDS, _MANY_SUBTOTALS = 8, 3
"""Play seldom gives the exact sums of this many rounds, or of this many groups one after another."""
_ODD_ROW = 3
"""A mark in mid-log sets rows apart if this many rows lack it for each that has it."""
_AS_A_TOTAL, _AS_A_ROUND = Option("last-row", "total"), Option("last-row", "round")


class AmountRows(NamedTuple):
    """The amounts of a table, with each different row stored once. The first column holds the stakes."""

    different: NDArray[np.float64]
    """A row for each different row of amounts."""
    order: NDArray[np.uint32]
    """Which of these each row of the table is."""

    def at(self, rows: Positions | slice | int) -> NDArray[np.float64]:
        return self.different[self.order[rows]]

    @property
    def upside_down(self) -> AmountRows:
        return AmountRows(self.different, self.order[::-1])


class _Sums(NamedTuple):
    """For each candidate total, how many rounds it sums, or 0: in every column, and in the stakes."""

    in_full: Positions
    in_stakes: Positions


@dataclass
class TotalsSearch:
    """The search of one table for its rows of totals. `spot` gives the place of a row."""

    table: AmountRows
    labels: Labels
    last_row: str | None
    spot: Callable[[int], TableSpan]
    found: Positions = field(default_factory=lambda: np.zeros(0, np.int64))
    suspects: list[int] = field(default_factory=list)
    """Rows that hold sums, as rounds may by chance. They are kept."""
    _last_doubt: str = ""

    def find(self) -> TotalsSearch:
        """Fill in `found` and `suspects`, or refuse a row that is in doubt."""
        self._find_marked()
        self._refuse_other_labels()
        self._refuse_strays()
        if self._last_doubt:  # It is asked last, since the answer "round" also vouches for the strays.
            raise UsageError(self._last_doubt, _how_to_confirm("it"), self.spot(self._last))
        self._find_unmarked()
        return self

    @property
    def _last(self) -> int:
        return len(self.table.order) - 1

    @cached_property
    def _has_money(self) -> NDArray[np.bool_]:
        return np.asarray(self.table.different.any(1))

    def _doubt(self, row: int, message: str, advice: str = "") -> None:
        """Refuse a row, unless it is the last and the user has said what it is."""
        if row != self._last:
            raise UsageError(message, advice, self.spot(row))
        if not self.last_row:
            self._last_doubt = self._last_doubt or message
        if self.last_row == "total":
            self.found = np.union1d(self.found, [row])

    # Rows with a label or a gap

    def _find_marked(self) -> None:
        """Try each mark, and some combinations of marks, as the way that this table shows its totals."""
        words, bare = self.labels.of_kind(WORD), self.labels.rows(BARE)
        gaps = [[mark] for mark in self.labels.of_kind(GAP)]
        groups = [words, *([mark] for mark in words if words[1:]), *gaps, *(words + x for x in gaps if words)]
        doubts = [doubt for marks in groups if (doubt := self._try(marks, bare))]
        for row, message, advice in doubts:
            if row not in self.found:
                self._doubt(row, message, advice)

    def _try(self, marks: list[RowMark], bare: Positions) -> tuple[int, str, str] | None:
        """Add the rows with these marks to `found`, if they are all totals.

        If they only seem to be, return the row that is in doubt, a message and a hint.
        """
        rows = self.labels.rows(*marks)
        rows = np.setdiff1d(rows[self._has_money[self.table.order[rows]]], self.found, assume_unique=True)
        if not 0 < len(rows) <= self._last or not (sums := self._sums(rows)):
            return None
        is_labelled = any(mark.kind == WORD for mark in marks)
        is_bare, long = bool(np.isin(rows, bare).all()), int((sums.in_full > 1).sum())
        if not sums.in_full.all():
            if long < 2 and not ((is_labelled or is_bare) and (sums.in_stakes > 1).any()):
                return None
            message = "this row is marked like a total, but does not equal the sums of its rounds"
            return int(rows[sums.in_full.argmin()]), message, "Look for missing rounds, or remove the totals."
        is_only_last = rows[0] == self._last and not is_labelled and not len(self.found)
        if is_only_last and self.last_row == "round":
            return None
        closes = rows[-1] == self._last and (is_bare or (is_labelled and len(rows) > 1))
        if long > 1 or (long and (is_labelled or is_bare or len(self.found))) or closes:
            self.found = np.union1d(self.found, rows)
        elif long:
            message = "this row could be a total or a round: it holds sums, and has an empty cell"
            return int(rows[sums.in_full.argmax()]), message, 'Label it "Total", or fill the cell.'
        return None

    def _sums(self, rows: Positions) -> _Sums | None:
        """What these rows sum: the rounds above them, or else those below. None if most do neither."""
        every, readings = np.union1d(rows, self.found), []
        for table, own, step in [
            (self.table, every, 1),
            (self.table.upside_down, self._last - every[::-1], -1),
        ]:
            sample = _sums_above(table, own[:_SAMPLE])
            if 2 * np.count_nonzero(sample.in_stakes) >= len(sample.in_stakes):
                sums = _sums_above(table, own) if len(own) > _SAMPLE else sample
                readings.append(_Sums(*(spans[::step][every.searchsorted(rows)] for spans in sums)))
        return max(readings, key=lambda sums: (sums.in_full.all(), sums.in_full.sum()), default=None)

    def _refuse_other_labels(self) -> None:
        """Refuse a row that is labelled like a total but was not found to be one, such as "Average".

        A label on amounts that other rounds have too is taken for a name, like the wager "Total 10".
        """
        order, leading = self.table.order, self.labels.rows(LEADING)
        if len(leading) == len(order):
            return
        if len(leading):
            is_played = np.zeros(len(self.table.different), bool)
            is_played[np.delete(order, leading)] = True
            leading = leading[~is_played[order[leading]] | (leading == self._last)]
        for row in np.setdiff1d(np.union1d(leading, self.labels.rows(OF_GROUP)), self.found):
            message = "this row is a total or an average, by its label"
            self._doubt(int(row), message, "Remove it. If it is neither, change the label.")

    def _refuse_strays(self) -> None:
        """Refuse rows that are not totals, but look unlike the rounds or stand under the grand total."""
        is_round = self._has_money[self.table.order]
        is_round[self.found] = False
        worded, gapped = (self._set_apart(is_round, *kinds) for kinds in ([TEXT, PHRASE], [GAP]))
        strays, confirm = np.union1d(worded, gapped), Text("give ", _AS_A_ROUND, ".")
        if len(under := self._under_grand_total(is_round)):
            is_stray = np.isin(under, strays).any()
            advice = "Remove the rows under it." + ("" if is_stray else " If they are rounds, " + confirm)
            if is_stray or self.last_row != "round":
                raise UsageError("this row is under the grand total", advice, self.spot(int(under[0])))
        for rows, why in [
            (worded, "has a word where the rounds have numbers"),
            (gapped, "leaves empty a cell that the rounds fill"),
        ]:
            message = f"this row {why}, so it may not be a round"
            if len(rows) and strays[0] == self._last:
                self._doubt(self._last, message)
            elif len(rows) and self.last_row != "round":
                others = f" and the {len(strays) - 1:,} more that are set apart" if len(strays) > 1 else ""
                advice = f'Remove it, or label a total "Total". To count it{others}, ' + confirm
                raise UsageError(message, advice, self.spot(int(rows[0])))

    def _set_apart(self, is_round: NDArray[np.bool_], *kinds: str) -> Positions:
        """Rows with a mark that the rounds lack: one that is rare, or is only at the top and the bottom.

        A round may lack its time or note. It is known by an ordinary stake, together with an id of its own
        or many rows with the same gap.
        """
        apart, count = np.zeros(0, np.int64), int(is_round.sum())
        for mark in (mark for kind in kinds for mark in self.labels.of_kind(kind)):
            rows, is_plain = self.labels.rows(mark), is_round.copy()
            rows = rows[is_round[rows]]
            is_plain[rows] = False
            if not (is_gap := mark.kind == GAP):  # A word stands out only among numbers.
                is_plain[self.labels.rows(RowMark(GAP, mark.column), RowMark(TEXT, mark.column))] = False
            if (plain := int(is_plain.sum())) < max(2, count - plain):
                continue
            is_inside = (is_plain.argmax() < rows) & (rows < self._last - is_plain[::-1].argmax())
            if _ODD_ROW * (inside := np.count_nonzero(is_inside)) <= plain:
                stakes = self.table.different[:, 0]
                is_ordinary = self.table.at(rows)[:, 0] <= stakes[self.table.order[is_plain]].max()
                is_vouched = self.labels.have_ids(rows) | (is_gap and inside >= _MANY_ROUNDS)
                apart = np.union1d(apart, rows[~(is_ordinary & is_vouched & (is_gap or inside > 0))])
        return apart

    def _under_grand_total(self, is_round: NDArray[np.bool_]) -> Positions:
        """The rounds under the last total, if it sums all those above it and is not called a subtotal."""
        for row in np.setdiff1d(self.found[-1:], self.labels.rows(SUBTOTAL, OF_GROUP)):
            if len(under := row + np.flatnonzero(is_round[row:])):
                order = np.delete(self.table.order[: row + 1], self.found[:-1])
                if _ends_in_sums(AmountRows(self.table.different, order)):
                    return np.asarray(under)
        return self.found[:0]

    # Rows that look like any other

    def _find_unmarked(self) -> None:
        """Look for totals with no label or gap, by their sums alone.

        There is no need if a marked total opens or closes the table, as it accounts for the other rows.
        """
        kept = AmountRows(self.table.different, np.delete(self.table.order, self.found))
        if len(kept.order) < 3 or self.last_row == "round" or np.isin([0, self._last], self.found).any():
            return

        def position(row: int) -> int:
            return row + int((self.found - np.arange(len(self.found))).searchsorted(row, "right"))

        last = len(kept.order) - 1
        rows = [last] if _ends_in_sums(kept) else _subtotals(kept)
        if rows[-1:] == [last]:
            if not self.last_row:
                raise self._either(position(rows[0]), position(last), len(rows))
            self.found = np.union1d(self.found, list(map(position, rows)))
            return
        if rows and _is_unlikely(kept, rows):
            raise unlabelled_total("above", self.spot(position(rows[0])))
        from_below = _subtotals(kept.upside_down)
        if (last in from_below and from_below[1:]) or (
            last >= _MANY_ROUNDS and _ends_in_sums(kept.upside_down)
        ):
            raise unlabelled_total("below", self.spot(position(0)))
        self.suspects = list(map(position, rows))

    def _either(self, first: int, last: int, count: int) -> UsageError:
        """The error for a last row that could be a total or a round."""
        message = "this row could be a total or a round: it equals the sums of "
        if count == 1:
            return UsageError(f"{message}the rows above", _how_to_confirm("it"), self.spot(last))
        others = f"rows above, as do {count - 1:,} more from line {self.spot(first).where.line} on"
        return UsageError(message + others, _how_to_confirm("them"), self.spot(last))


def unlabelled_total(side: str, spot: TableSpan) -> UsageError:
    return UsageError(
        f"this row seems to be a total: it equals the sums of the rows {side}",
        Text('Remove each total, or label it "Total". If every row is a round, give ', _AS_A_ROUND, "."),
        spot,
    )


def _sums_above(table: AmountRows, rows: Positions) -> _Sums:
    """How many of the rounds above it each of `rows` sums, found from prefix sums.

    A row may sum the rounds since any earlier one of `rows`, or since the top.
    """
    own, starts = table.at(rows), np.append(0, rows[:-1] + 1)
    running, slack = np.zeros((2, len(rows) + 1, own.shape[1]))
    for i, column in enumerate(table.different.T):
        amounts = column[table.order[: rows[-1] + 1]]
        amounts[rows] = 0
        running[1:, i] = np.add.reduceat(amounts, starts).cumsum()
        slack[1:, i] = _NOISE * np.add.reduceat(np.abs(amounts, out=amounts), starts).cumsum()
    each, rounds = np.arange(len(rows)), np.append(0, rows - np.arange(len(rows)))
    by_stake = np.minimum(running[:, 0].searchsorted(running[1:, 0] - own[:, 0] - slack[1:, 0]), each)
    in_full, in_stakes = np.zeros((2, len(rows)), np.int64)
    for since in (each, 0 * each, by_stake):
        is_equal = np.abs(running[1:] - running[since] - own) <= slack[1:]
        in_full = np.maximum(in_full, (rounds[1:] - rounds[since]) * is_equal.all(1))
        in_stakes = np.maximum(in_stakes, (rounds[1:] - rounds[since]) * (is_equal[:, 0] & (own[:, 0] > 0)))
    return _Sums(in_full, np.maximum(in_full, in_stakes))


def _ends_in_sums(table: AmountRows) -> bool:
    """Whether the last row equals the sums of all the others, and is not all zeros."""
    counts, last = np.bincount(table.order[:-1], minlength=len(table.different)), table.at(-1)
    is_equal = np.abs(counts @ table.different - last) <= _NOISE * (counts @ np.abs(table.different))
    return bool(last.any() and is_equal.all())


def _subtotals(table: AmountRows) -> list[int]:
    """From the top, each row that sums the two or more since the last, and then any grand total."""
    rows, last = list(_ends_of_groups(table)), len(table.order) - 1
    if rows[-1:] == [last - 1] and _ends_in_sums(AmountRows(table.different, table.order[[*rows, last]])):
        rows.append(last)
    return rows


def _ends_of_groups(table: AmountRows) -> Iterator[int]:
    """From the top, each row that sums the two or more rows since the last such row.

    The search ends where the stakes since the last subtotal pass the largest in the table.
    """
    start, length, largest = 0, 64, table.different[:, 0].max()
    while largest > 0 and len(amounts := table.at(slice(start, start + length))) > 2:
        sums, slack = amounts.cumsum(0)[1:-1], _NOISE * np.abs(amounts).cumsum(0)[1:-1]
        is_sum = (np.abs(sums - amounts[2:]) <= slack).all(1) & (amounts[2:, 0] > amounts[1:-1, 0])
        if is_sum.any():
            start, length = start + int(is_sum.argmax()) + 3, 64
            yield start - 1
        elif sums[-1, 0] > largest or len(amounts) < length:
            return
        else:
            length *= 4


def _is_unlikely(table: AmountRows, rows: list[int]) -> bool:
    """Whether subtotals that stop short of the end are too much for chance.

    Players raise their stakes in a streak of like results, where the payouts add up whenever the stakes do.
    """
    own, above = table.at(np.array(rows)), table.at(np.array(rows) - 1)
    played = table.different[np.bincount(np.delete(table.order, rows)).nonzero()[0], 0]
    in_streaks = np.allclose(own[:, 1] * above[:, 0], above[:, 1] * own[:, 0], atol=0)
    is_telling = len(rows) >= _MANY_SUBTOTALS or rows[-1] >= _MANY_ROUNDS or not in_streaks
    is_new_stake = not np.isin(own[:, 0], played).any()
    return bool((is_telling and is_new_stake) or (len(rows) >= _MANY_SUBTOTALS and not in_streaks))


def _how_to_confirm(rows: str) -> Text:
    return Text("Give ", _AS_A_TOTAL, f" to leave {rows} out, or ", _AS_A_ROUND, f" to count {rows}.")
