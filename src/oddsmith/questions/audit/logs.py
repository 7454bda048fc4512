"""Reading logs of play into entries: each different row of amounts, with how often it occurs.

The files and DataFrames are parsed elsewhere. This module says which columns an audit needs, and checks rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from os import PathLike
from os.path import realpath
from pathlib import Path
from typing import NamedTuple

from oddsmith.advice import Text, Tip
from oddsmith.errors import Place, UsageError
from oddsmith.limits import meter
from oddsmith.model.game import Wager
from oddsmith.presentation.numbers import counted
from oddsmith.questions.audit.options import LogLayout
from oddsmith.tables.currencies import Currency
from oddsmith.tables.frames import DataFrame, frame_page
from oddsmith.tables.headers import WantedColumn
from oddsmith.tables.pages import Page, TableSpan
from oddsmith.tables.row_counts import RowCounts, count_rows
from oddsmith.tables.totals import unlabelled_total

_EXACTLY = 500
"""More digits than any sum of squared amounts can have."""


class LogEntry(NamedTuple):
    """A row of a log, with the number of rounds that are just like it, and the place of the first."""

    stake: Decimal
    wagered: Decimal
    payout: Decimal
    rounds: int
    file: str
    line: int


class LogTotals(NamedTuple):
    """The exact sums over a whole log."""

    rounds: int
    stake: Fraction
    wagered: Fraction
    payout: Fraction
    squared_stakes: Fraction

    @classmethod
    def of(cls, log: Sequence[LogEntry]) -> LogTotals:
        with localcontext(prec=_EXACTLY):
            return cls(
                sum(entry.rounds for entry in log),
                Fraction(sum(entry.rounds * entry.stake for entry in log)),
                Fraction(sum(entry.rounds * entry.wagered for entry in log)),
                Fraction(sum(entry.rounds * entry.payout for entry in log)),
                Fraction(sum(entry.rounds * entry.stake**2 for entry in log)),
            )


class Log(NamedTuple):
    """The entries of all the logs together."""

    entries: list[LogEntry]
    currency: str
    suspects: set[tuple[str, int]]
    """The file and line of each row that was taken for a round, though it holds the sums of rows above."""


def read_logs(logs: Iterable[object], layout: LogLayout, wager: Wager, warnings: list[str]) -> Log:
    wanted, currency = _columns(layout, wager), Currency()
    entries: list[LogEntry] = []
    suspects: set[tuple[str, int]] = set()
    for source in _sources(list(logs)):
        for table in count_rows(
            source, wanted, currency, warnings, layout.mark, layout.sheets, layout.ending
        ):
            entries += _entries(_rows(table, wanted, layout), table.source, wager, warnings)
            meter().check("states", len(entries), "the logs have {} different rows of amounts")
            suspects |= {(table.source, line) for line in table.suspects}
    return Log(entries, str(currency), suspects)


def check_sums(log: Log, impossible: Sequence[LogEntry]) -> None:
    """Refuse a row that holds the sums of those above, unless the game could have paid it as a round."""
    for entry in impossible:
        if (entry.file, entry.line) in log.suspects:
            raise unlabelled_total("above", TableSpan(Place(entry.file, entry.line)))


def _sources(logs: Sequence[object]) -> list[Path | Page]:
    """Each log as a path or a page of cells. One that is given twice is refused."""
    sources: dict[str | int, Path | Page] = {}
    key: str | int
    for number, log in enumerate(logs, 1):
        if isinstance(log, str | PathLike):
            key, name = realpath(log), str(Path(log))
        elif isinstance(log, DataFrame):
            key, name = id(log), f"DataFrame {number}" if logs[1:] else "DataFrame"
        else:
            advice = "Give each log as a path, or as a pandas DataFrame."
            raise UsageError(f"cannot read a log from a {type(log).__name__}", advice)
        if key in sources:
            raise UsageError(f"{name} is given twice", "Its rounds would count double. Give it once.")
        sources[key] = frame_page(log, name) if isinstance(log, DataFrame) else Path(name)
    if not sources:
        raise UsageError("an audit needs a log", "Give a CSV or .xlsx file, with a stake and a payout a row.")
    return list(sources.values())


def _columns(layout: LogLayout, wager: Wager) -> list[WantedColumn]:
    """The columns to read: the stake, the payout or the net, and the money wagered."""
    is_needed = wager.has_raises
    why = "This wager has raises, so a log must give all that was put at risk in each round. " * is_needed
    if layout.net_column is None:
        advice = Text(Tip.NAME_THE_PAYOUT)
        role, result = "payout", WantedColumn(str(layout.payout_column), advice)
    elif layout.payout_column == "payout":
        role, result = "net", WantedColumn(str(layout.net_column), Text(Tip.NAME_THE_NET))
    else:
        raise UsageError("a log gives the payout or the net", Text(Tip.PAYOUT_OR_NET))
    stake = WantedColumn(str(layout.stake_column), Text(Tip.NAME_THE_STAKE))
    wagered = WantedColumn(
        str(layout.wagered_column or "wagered"),
        Text(why, Tip.NAME_THE_WAGERED),
        is_optional=not is_needed and layout.wagered_column is None,
    )
    for other, column in [("stake", stake), ("money wagered", wagered)]:
        if column.name.casefold() == result.name.casefold():
            raise UsageError(f'the {other} and the {role} cannot both be the column "{column.name}"')
    return [stake, result, wagered]


def _entries(rows: Iterable[LogEntry], source: str, wager: Wager, warnings: list[str]) -> list[LogEntry]:
    """The checked rows, less those with no money at all if the wager has a stake. A warning counts those."""
    entries: list[LogEntry] = []
    idle: list[LogEntry] = []
    for entry in rows:
        _check(entry, wager)
        is_played = entry.stake or entry.wagered or entry.payout or not wager.stake
        (entries if is_played else idle).append(entry)
    if not entries:
        raise UsageError(f"{source} has no rounds", "It needs a row with a stake for each round.")
    if idle:
        count = counted(sum(entry.rounds for entry in idle), "row")
        warnings.append(f"{source}:{idle[0].line}: left out {count} with no stake and no payout.")
    return entries


def _rows(table: RowCounts, wanted: Sequence[WantedColumn], layout: LogLayout) -> Iterator[LogEntry]:
    """The money wagered is the stake if it has no column, and a net is turned into a payout."""
    stakes, payouts, wagered = (table.columns.get(own.name, table.columns[wanted[0].name]) for own in wanted)
    if layout.net_column is not None:
        with localcontext(prec=_EXACTLY):
            payouts = [net + amount for net, amount in zip(payouts, wagered, strict=True)]
    for *amounts, count, line in zip(stakes, wagered, payouts, table.counts, table.lines, strict=True):
        yield LogEntry._make([*amounts, count, table.source, line])


def _check(entry: LogEntry, wager: Wager) -> None:
    if entry.stake < 0 or entry.wagered < 0:
        message, hint = "money that is staked cannot be negative", "Give the amount without its sign."
    elif entry.stake and not wager.stake:
        message, hint = "this row has a stake, but the wager has none", "Write 0, and the net as the payout."
    else:
        return
    raise UsageError(message, hint, TableSpan(Place(entry.file, entry.line)))
