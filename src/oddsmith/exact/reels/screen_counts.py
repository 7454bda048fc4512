"""How many screens give each win, found by carrying a table across one reel at a time.

A row of the table has a **state**, which says how each track stands, an **accumulator** and a number of
screens. The accumulator is the money won so far and the count of each symbol, as the digits of one integer.
It is only ever added to, so the moves are worked out once for each state, whatever its accumulators.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.advice import Text, Tip
from oddsmith.exact.reels.automata import ReelStage, Tracks, Windows, no_tracks, tracks_of
from oddsmith.exact.reels.row_groups import Groups, IntArray, distinct, holding, packed
from oddsmith.exact.reels.transitions import Reel, Transitions, step
from oddsmith.limits import meter
from oddsmith.model.reels import Reels, Symbol, Window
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
    """The table after a reel, in batches: each move is paired with every row of the state that it starts
    from.
    """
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


ScreenCounts: TypeAlias = dict[tuple[Number, tuple[int, ...]], int]
"""The number of screens, by their line win and their count of each counted symbol."""

_CELLS_AT_ONCE, _LEAST_WIDTH = 2**23, 64


class _Digits:
    """The layout of an accumulator: the money leads, and each symbol has a digit that never carries."""

    def __init__(self, counted: tuple[Symbol, ...], windows: Windows) -> None:
        self._counted = counted
        self._radices = [
            1 + sum(max(window.count(symbol) for window in shown) for shown in windows) for symbol in counted
        ]
        self.unit, *self._places = [*accumulate(reversed(self._radices), mul, initial=1)][::-1]

    def of(self, window: Window) -> int:
        return sum(map(mul, map(window.count, self._counted), self._places))

    def counts(self, accumulator: int) -> tuple[int, ...]:
        return tuple(
            accumulator // place % radix for place, radix in zip(self._places, self._radices, strict=True)
        )


def totals(reels: Reels, counted: tuple[Symbol, ...], *, with_lines: bool) -> ScreenCounts:
    """The number of screens with each line win and count of each symbol. Without lines, that win is 0."""
    meter().spend(sum(map(len, reels.strips)) * (1 + reels.rows // 10) * (3 + len(counted)))
    windows = [Counter(shown) for shown in reels.windows]
    tracks = tracks_of(reels, windows) if with_lines else no_tracks(reels)
    digits = _Digits(counted, windows)
    accumulator = holding((tracks.most + 1) * digits.unit)
    table = StateTable.first(tracks.start, accumulator, holding(reels.cycle))
    for stage, shown in zip(tracks.stages, windows, strict=True):
        reel = Reel(np.array([*map(digits.of, shown)], accumulator), np.array([*shown.values()]), digits.unit)
        table = joined(_across(table, stage, reel))
    return _unpacked(table, tracks, digits)


def _across(table: StateTable, stage: ReelStage, reel: Reel) -> Iterator[StateTable]:
    """The table after one more reel, in pieces."""
    (count, width), windows = table.states.shape, len(reel.stops)
    cost = 1 + windows * table.bulk() * (12 + len(stage.groups) // 2 + width // 8) // 100
    meter().check("steps", count * cost, "counting the screens would take {} steps", HINT)
    size = max(1, _CELLS_AT_ONCE // (windows * max(width, _LEAST_WIDTH)))
    for start in range(0, count, size):
        some = table.of_states(start, start + size)
        meter().spend(500 + 50 * width + len(some.states) * cost)
        yield from carried(some, step(some.states, stage, reel))


def _unpacked(table: StateTable, tracks: Tracks, digits: _Digits) -> ScreenCounts:
    """Read the accumulators. After the last reel there is only one state, so each is there once."""
    meter().check("states", len(table.accumulators), "a screen has {} different results", HINT)
    meter().spend(2 * len(table.accumulators))
    won, shown = (table.accumulators // digits.unit).tolist(), (table.accumulators % digits.unit).tolist()
    money = {units: tidy(tracks.sure + units * tracks.unit) for units in set(won)}
    counts = {code: digits.counts(code) for code in set(shown)}
    keys = zip(map(money.__getitem__, won), map(counts.__getitem__, shown), strict=True)
    return dict(zip(keys, table.screens.tolist(), strict=True))
