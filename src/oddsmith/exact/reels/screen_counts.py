"""How many screens give each win, found by carrying a table across one reel at a time.

A row of the table has a **state**, which says how each track stands, an **accumulator** and a number of
screens. The accumulator is the money won so far and each tally, such as a symbol's count, as the digits of
one integer. It is only ever added to, so the moves are worked out once for each state, whatever its
accumulators.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.advice import Text, Tip
from oddsmith.exact.reels.automata import ReelStage, Tracks, side_by_side, tracks_of
from oddsmith.exact.reels.row_groups import Groups, IntArray, distinct, holding, packed
from oddsmith.exact.reels.transitions import Reel, Transitions, step
from oddsmith.exact.reels.windows import ReelResults
from oddsmith.limits import meter
from oddsmith.model.reels import Reels
from oddsmith.probability.numbers import Number, tidy

_PAIRS_AT_ONCE, _ROOM_BEFORE_MERGING = 2**17, 2**26
_PAIRS_PER_STEP, _BYTES_PER_STEP, _BYTES_PER_ROW = 8, 300, 120
HINT = Text("Use fewer lines or rows, or count fewer symbols of one screen. ", Tip.SIMULATE_INSTEAD)


class StateTable(NamedTuple):
    """Each row says that so many screens, as far as some reel, are in one state with one accumulator."""

    states: IntArray
    """The distinct states, with a column for each track."""
    owners: IntArray
    """The place in `states` of each row's state. Rows are in this order."""
    accumulators: IntArray
    screens: IntArray

    @classmethod
    def first(cls, state: list[int], accumulator: type, weight: type) -> StateTable:
        """The table before the first reel, with these array types for the accumulators and the screens."""
        return cls(
            np.array([state], np.int64), np.zeros(1, np.int64), np.zeros(1, accumulator), np.ones(1, weight)
        )

    def bulk(self) -> int:
        """The cost of a row in time or memory: 1 for machine words, and more for Python's long integers."""
        long = [column for column in (self.accumulators, self.screens) if column.dtype == object]
        return 1 + sum(4 + column.max().bit_length() // 512 for column in long)

    def room(self) -> int:
        """The bytes that it takes to merge this with others."""
        return _BYTES_PER_ROW * len(self.owners) * self.bulk() + 4 * self.states.nbytes

    def of_states(self, start: int, stop: int) -> StateTable:
        """The part of the table that has the states from `start` up to `stop`."""
        rows = slice(*self.owners.searchsorted([start, stop]))
        return StateTable(
            self.states[start:stop], self.owners[rows] - start, self.accumulators[rows], self.screens[rows]
        )


def carried(table: StateTable, moves: Transitions) -> Iterator[StateTable]:
    """The table after a reel, in batches. Each move is paired with every row of its source state."""
    sizes = np.bincount(table.owners)
    starts, lengths = (sizes.cumsum() - sizes)[moves.sources], sizes[moves.sources]
    bulk = table.bulk()
    for some in _batches(lengths):
        rows = _ranges(starts[some], lengths[some])
        meter().spend(len(rows) * bulk // _PAIRS_PER_STEP)
        targets, gains, stops = (column[some].repeat(lengths[some]) for column in moves[2:])
        yield _merged(moves.reached, targets, table.accumulators[rows] + gains, table.screens[rows] * stops)


def joined(tables: Iterable[StateTable]) -> StateTable:
    """The sum of these tables. It is merged whenever it has doubled, which bounds both time and memory."""
    held, room, settled = [], 0, 0
    for table in tables:
        held.append(table)
        room += table.room()
        meter().check("memory", room >> 20, "counting the screens would take over {} MB of memory", HINT)
        if room > 2 * settled + _ROOM_BEFORE_MERGING:
            held = [_sum(held)]
            room = settled = held[0].room()
    return _sum(held)


def _sum(tables: list[StateTable]) -> StateTable:
    if len(tables) == 1:
        return tables[0]
    meter().spend(sum(table.room() for table in tables) // _BYTES_PER_STEP)
    states, owners, accumulators, screens = zip(*tables, strict=True)
    merged, places = distinct(np.concatenate(states))
    meter().check("states", len(merged), "the runs on a screen can stand in {} ways", HINT)
    starts = accumulate(map(len, states), initial=0)
    moved = [places[start + own] for start, own in zip(starts, owners, strict=False)]
    return _merged(merged, np.concatenate(moved), np.concatenate(accumulators), np.concatenate(screens))


def _merged(states: IntArray, owners: IntArray, accumulators: IntArray, screens: IntArray) -> StateTable:
    alike = Groups(packed([owners, accumulators], len(owners)))
    return StateTable(states, owners[alike.first], accumulators[alike.first], alike.sums(screens))


def _batches(lengths: IntArray) -> Iterator[slice]:
    ends = np.flatnonzero(np.diff(lengths.cumsum() // _PAIRS_AT_ONCE)) + 1
    return (slice(*batch) for batch in pairwise([0, *ends.tolist(), len(lengths)]))


def _ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """The ranges with these starts and lengths, end to end."""
    ends = lengths.cumsum()
    places: IntArray = (starts + lengths - ends).repeat(lengths) + np.arange(ends[-1])
    return places


ScreenCounts: TypeAlias = dict[tuple[tuple[Number, ...], tuple[int, ...]], int]
"""The number of screens, by their line wins and their tallies."""

_CELLS_AT_ONCE, _LEAST_WIDTH = 2**23, 64


class _Digits:
    """Several whole numbers as the digits of one, from the lowest. Each must stay within its `most`."""

    def __init__(self, most: Iterable[int]) -> None:
        self._radices = [1 + each for each in most]
        *self._places, self.unit = accumulate(self._radices, mul, initial=1)

    def of(self, digits: Iterable[int]) -> int:
        return sum(map(mul, digits, self._places))

    def split(self, number: int) -> tuple[int, ...]:
        return tuple(
            number // place % radix for place, radix in zip(self._places, self._radices, strict=True)
        )


def totals(paid_by: Sequence[Reels], results: ReelResults, *, only_hits: bool = False) -> ScreenCounts:
    """The number of screens with each line win by the rules `paid_by`, and each total of the tallies.

    With `only_hits`, a win by ways is only 0 or not.
    """
    if paid_by and all(reels.runs == "right" for reels in paid_by):
        paid_by, results = list(map(_mirrored, paid_by)), results[::-1]
    sets = [
        tracks_of(reels, [[result.windows[i] for result in shown] for shown in results], only_hits=only_hits)
        for i, reels in enumerate(paid_by)
    ]
    start, stages, most = side_by_side(sets, len(results))
    highest = [map(max, zip(*(result.tallies for result in shown), strict=True)) for shown in results]
    digits = _Digits(map(sum, zip(*highest, strict=True)))
    accumulator, weight = (
        holding((most + 1) * digits.unit),
        holding(math.prod(sum(x.values()) for x in results)),
    )
    table = StateTable.first(start, accumulator, weight)
    for stage, shown in zip(stages, results, strict=True):
        counts: IntArray = np.array([digits.of(result.tallies) for result in shown], accumulator)
        table = joined(_across(table, stage, Reel(counts, np.array([*shown.values()], weight), digits.unit)))
    return _unpacked(table, sets, digits)


def _mirrored(reels: Reels) -> Reels:
    """The rules for reading the reels from the right. Most runs then end early, so the states are few."""
    return replace(reels, runs="left", lines=reels.lines and tuple(line[::-1] for line in reels.lines))


def _across(table: StateTable, stage: ReelStage, reel: Reel) -> Iterator[StateTable]:
    """The table after one more reel, in pieces."""
    (count, width), windows = table.states.shape, len(reel.stops)
    cost = 1 + windows * table.bulk() * (12 + len(stage.groups) // 2 + width // 8) // 100
    meter().check("steps", count * cost, "counting the screens would take {} steps", HINT)
    meter().expect(count * cost)
    size = max(1, _CELLS_AT_ONCE // (windows * max(width, _LEAST_WIDTH)))
    for start in range(0, count, size):
        some = table.of_states(start, start + size)
        meter().spend(500 + 50 * width + len(some.states) * cost)
        yield from carried(some, step(some.states, stage, reel))


def _unpacked(table: StateTable, sets: Sequence[Tracks], digits: _Digits) -> ScreenCounts:
    """Read the accumulators. After the last reel there is only one state, so each is there once."""
    meter().check("states", len(table.accumulators), "a screen has {} different results", HINT)
    meter().spend(2 * len(table.accumulators))
    won, shown = (table.accumulators // digits.unit).tolist(), (table.accumulators % digits.unit).tolist()
    by_set = _Digits(tracks.most for tracks in sets)
    money = {
        code: tuple(
            [tidy(x.sure + units * x.unit) for x, units in zip(sets, by_set.split(code), strict=True)]
        )
        for code in set(won)
    }
    counts = {code: digits.split(code) for code in set(shown)}
    keys = zip(map(money.__getitem__, won), map(counts.__getitem__, shown), strict=True)
    return dict(zip(keys, table.screens.tolist(), strict=True))
