"""How many screens give each win, found one reel at a time.

The **state** says which runs are still going. The **tally** is only ever added to: it is the money won
so far and the count of each symbol, as the digits of one whole number.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from operator import mul
from typing import TypeAlias

import numpy as np

from oddsmith.exact.reels.automata import ReelStage, Tracks, Windows, no_tracks, tracks_of
from oddsmith.exact.reels.row_groups import holding
from oddsmith.exact.reels.state_table import HINT, StateTable, carried, joined
from oddsmith.exact.reels.transitions import Reel, step
from oddsmith.limits import meter
from oddsmith.model.reels import Reels, Symbol, Window
from oddsmith.probability.numbers import Number, tidy

ScreenCounts: TypeAlias = dict[tuple[Number, tuple[int, ...]], int]

_CELLS_AT_ONCE, _LEAST_WIDTH = 2**23, 64


class _Digits:
    """How a tally is written: the money leads, and each counted symbol has a digit that never carries."""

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
    """After the last reel there is only one state, so each tally is there once."""
    meter().check("states", len(table.accumulators), "a screen has {} different results", HINT)
    meter().spend(2 * len(table.accumulators))
    won, shown = (table.accumulators // digits.unit).tolist(), (table.accumulators % digits.unit).tolist()
    money = {units: tidy(tracks.sure + units * tracks.unit) for units in set(won)}
    counts = {code: digits.counts(code) for code in set(shown)}
    keys = zip(map(money.__getitem__, won), map(counts.__getitem__, shown), strict=True)
    return dict(zip(keys, table.screens.tolist(), strict=True))
