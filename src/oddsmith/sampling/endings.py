"""How whole tables of players ended, as summaries that merge alike however the work was split."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from oddsmith.compiler.runtime.bankrolls import DOUBTED, FATE, ON_TARGET, RUINED, SEAT, STOPPED, WINS
from oddsmith.compiler.runtime.seats import DETAIL_OF_CHARTS, next_mark
from oddsmith.sampling.arrays import ExactArray
from oddsmith.sampling.bankrolls import Bankrolls
from oddsmith.sampling.histograms import Histogram


@dataclass(frozen=True)
class Endings:
    """How some tables ended."""

    counts: Counter[str] = field(default_factory=Counter)
    """The numbers of "players" and "tables", and of those for which each condition in `of` held."""
    players: Histogram = field(default_factory=Histogram)
    """The keys of players' money: see `Standing`. Players with no wealth left are not in it."""
    tables: Histogram = field(default_factory=Histogram)
    """The same for each table's players together."""
    wins: Histogram = field(default_factory=Histogram)
    """The number of rounds that each player won."""
    takings: dict[int, float] = field(default_factory=dict)
    """For a chart: by sampled numbers of tables, the house's net from the tables since the last sample."""
    slacks: tuple[int, int] = (0, 0)
    """The most that rounding has moved the key of a player, and of a table."""

    @classmethod
    def merged(cls, parts: Sequence[Endings]) -> Endings:
        """The endings of all these tables, which are in order."""
        counts, takings = Counter[str](), defaultdict[int, float](float)
        for part in parts:
            counts.update(part.counts)
            for mark, net in part.takings.items():
                takings[mark] += net
        return cls(
            counts,
            Histogram.merged([part.players for part in parts]),
            Histogram.merged([part.tables for part in parts]),
            Histogram.merged([part.wins for part in parts]),
            dict(takings),
            (max(part.slacks[0] for part in parts), max(part.slacks[1] for part in parts)),
        )

    @property
    def bins(self) -> int:
        return len(self.players.values) + len(self.tables.values) + len(self.wins.values)

    @classmethod
    def of(cls, seats: ExactArray, bankrolls: Bankrolls, first_table: int) -> Endings:
        """Summarise the seats of whole tables, the first of which has the number `first_table`."""
        size = bankrolls.terms.players
        each = bankrolls.standing(seats.reshape(-1, 1, SEAT))
        together = each if size == 1 else bankrolls.standing(seats.reshape(-1, size, SEAT))
        (start, pool), (table_start, _) = bankrolls.reference_keys(1), bankrolls.reference_keys(size)
        is_behind, beats_pool = ~each.has_some | (each.keys < start), each.has_some & (each.keys > pool)
        holds = {
            "ahead": each.has_some & (each.keys > start),
            "even": each.has_some & (each.keys == start),
            "behind": is_behind,
            "ruin": seats[:, FATE] == RUINED,
            "target": seats[:, FATE] == ON_TARGET,
            "stop": seats[:, FATE] == STOPPED,
            "beats_pool": beats_pool,
            "loses": together.has_some & (together.keys > table_start),
            "all_players_lose": _by_table(is_behind, size).all(axis=1),
            "any_beats_pool": _by_table(beats_pool, size).any(axis=1),
            "doubted_stops": seats[:, DOUBTED] != 0,
            "doubted_players": each.is_doubted | (seats[:, DOUBTED] != 0),
            "doubted_tables": together.is_doubted,
        }
        counts = Counter({name: int(np.count_nonzero(where)) for name, where in holds.items()})
        return cls(
            counts + Counter(players=len(seats), tables=len(seats) // size),
            players := Histogram.of(each.keys[each.has_some]),
            players if size == 1 else Histogram.of(together.keys[together.has_some]),
            Histogram.of(seats[:, WINS].astype(np.int64)),
            _takings(-bankrolls.rough_nets(together, size), first_table),
            (each.slack, together.slack),
        )


def _by_table(players: ExactArray, size: int) -> ExactArray:
    """A row for each table. It is stored by column, since NumPy is slow along short rows."""
    return np.asfortranarray(players.reshape(-1, size))


def _takings(nets: ExactArray, first: int) -> dict[int, float]:
    marks = [first]
    while marks[-1] < first + len(nets):
        marks.append(next_mark(marks[-1], DETAIL_OF_CHARTS))
    with np.errstate(over="ignore", invalid="ignore"):
        return dict(zip(marks[1:], np.add.reduceat(nets, np.array(marks[:-1]) - first).tolist(), strict=True))
