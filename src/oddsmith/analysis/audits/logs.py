"""Recorded play, as its different rows and how often each occurs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from os import PathLike
from os.path import realpath
from pathlib import Path
from typing import NamedTuple

from oddsmith.analysis.audits.options import Layout
from oddsmith.analysis.wording import counted
from oddsmith.errors import Place, UsageError
from oddsmith.limits import meter
from oddsmith.model.game import Wager
from oddsmith.tables.counting import Tally, tally
from oddsmith.tables.currencies import Currency
from oddsmith.tables.headers import Wanted
from oddsmith.tables.pages import Spot

_EXACTLY = 500
"""More digits than any sum of squared amounts can have."""
_LONGEST_DOUBLING = 50
"""After more rounds than this, nobody stakes as much as in all of them together."""


class Entry(NamedTuple):
    """A row of a log, with the number of rounds that are just like it."""

    stake: Decimal
    wagered: Decimal
    payout: Decimal
    rounds: int
    file: str
    line: int


class Totals(NamedTuple):
    rounds: int
    stake: Fraction
    wagered: Fraction
    payout: Fraction
    squared_stakes: Fraction

    @classmethod
    def of(cls, log: Sequence[Entry]) -> Totals:
        with localcontext(prec=_EXACTLY):
            return cls(
                sum(entry.rounds for entry in log),
                Fraction(sum(entry.rounds * entry.stake for entry in log)),
                Fraction(sum(entry.rounds * entry.wagered for entry in log)),
                Fraction(sum(entry.rounds * entry.payout for entry in log)),
                Fraction(sum(entry.rounds * entry.stake**2 for entry in log)),
            )


class Log(NamedTuple):
    entries: list[Entry]
    currency: str
    sums: list[Entry]
    """Last rows that hold the sums of the rows above, but may be rounds."""


def read_logs(logs: Iterable[object], layout: Layout, wager: Wager, warnings: list[str]) -> Log:
    wanted, currency = _columns(layout, wager), Currency()
    entries: list[Entry] = []
    sums: list[Entry] = []
    for path in _paths(logs):
        for table in tally(path, wanted, currency, warnings, layout.mark, layout.sheets):
            entries += _entries(table, wanted, wager, warnings)
            meter().check("states", len(entries), "the logs have {} different rows of amounts")
            if table.ends_in_sums:
                if entries[-1].stake and sum(table.counts) > _LONGEST_DOUBLING:
                    raise _is_a_total(entries[-1])
                sums.append(entries[-1])
    return Log(entries, str(currency), sums)


def check_sums(log: Log, impossible: Sequence[Entry], warnings: list[str]) -> None:
    """A row of sums is taken for a round only if the game can make it."""
    for entry in log.sums:
        if entry in impossible:
            raise _is_a_total(entry)
        warnings.append(
            f"{entry.file}:{entry.line}: this row equals the sums of the rows above. "
            "It was counted as a round, so remove it if it is a total."
        )


def _is_a_total(entry: Entry) -> UsageError:
    return UsageError(
        "this row is a total: it equals the sums of the rows above",
        "Remove it. If it is a round after all, move it up.",
        Spot(Place(entry.file, entry.line)),
    )


def _paths(logs: Iterable[object]) -> list[Path]:
    paths: dict[str, Path] = {}
    for log in logs:
        if not isinstance(log, str | PathLike):
            raise UsageError(f"cannot read a log from a {type(log).__name__}", "Give the path of each log.")
        if paths.setdefault(realpath(path := Path(log)), path) is not path:
            raise UsageError(f"{path} is given twice", "Its rounds would count double. Give it once.")
    if not paths:
        raise UsageError("an audit needs a log", "Give a CSV or .xlsx file, with a stake and a payout a row.")
    return list(paths.values())


def _columns(layout: Layout, wager: Wager) -> list[Wanted]:
    is_needed = wager.has_raises
    why = "This wager has raises, so a log must give all that was put at risk in each round. " * is_needed
    stake, payout = str(layout.stake_column), str(layout.payout_column)
    if stake.casefold() == payout.casefold():
        raise UsageError(f'the stake and the payout cannot both be the column "{stake}"')
    return [
        Wanted(stake, "If the stake has another name, give it with --stake-column."),
        Wanted(payout, "If the payout has another name, give it with --payout-column."),
        Wanted(
            str(layout.wagered_column or "wagered"),
            f"{why}If it has another name, give it with --wagered-column.",
            is_optional=not is_needed and layout.wagered_column is None,
        ),
    ]


def _entries(table: Tally, wanted: Sequence[Wanted], wager: Wager, warnings: list[str]) -> list[Entry]:
    entries: list[Entry] = []
    idle: list[Entry] = []
    for entry in _rows(table, wanted):
        _check(entry, wager)
        is_played = entry.stake or entry.wagered or entry.payout or not wager.stake
        (entries if is_played else idle).append(entry)
    if not entries:
        raise UsageError(f"{table.source} has no rounds", "It needs a row with a stake for each round.")
    if idle:
        rows = counted(sum(entry.rounds for entry in idle), "row")
        warnings.append(f"{table.source}:{idle[0].line}: left out {rows} with no stake and no payout.")
    return entries


def _rows(table: Tally, wanted: Sequence[Wanted]) -> Iterator[Entry]:
    stakes, payouts, wagered = (table.columns.get(own.name, table.columns[wanted[0].name]) for own in wanted)
    for *amounts, count, line in zip(stakes, wagered, payouts, table.counts, table.lines, strict=True):
        yield Entry._make([*amounts, count, table.source, line])


def _check(entry: Entry, wager: Wager) -> None:
    if entry.stake < 0 or entry.wagered < 0:
        message, hint = "money that is staked cannot be negative", "Give the amount without its sign."
    elif entry.stake and not wager.stake:
        message, hint = "this row has a stake, but the wager has none", "Write 0, and the net as the payout."
    else:
        return
    raise UsageError(message, hint, Spot(Place(entry.file, entry.line)))
