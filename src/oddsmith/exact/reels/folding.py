"""How many screens give each win, found one reel at a time.

The **state** says which runs are still going. The **tally** is only ever added to: it is the money won
so far and the count of each symbol, as the digits of one whole number.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import TypeAlias

import numpy as np

from oddsmith.exact.reels.grouping import holding
from oddsmith.exact.reels.stepping import Reel, step
from oddsmith.exact.reels.tallies import HINT, Tallies, carried
from oddsmith.exact.reels.tracks import Tracks, Windows, line_tracks, no_tracks, way_tracks
from oddsmith.limits import meter
from oddsmith.model.reels import Reels, Symbol
from oddsmith.probability.numbers import Number, tidy

Totals: TypeAlias = dict[tuple[Number, tuple[int, ...]], int]


def totals(reels: Reels, counted: tuple[Symbol, ...], *, with_lines: bool) -> Totals:
    """The number of screens with each line win and count of each symbol. Without lines, that win is 0."""
    windows = [Counter(shown) for shown in reels.windows]
    tracks = _tracks(reels, windows) if with_lines else no_tracks(reels)
    radices = [
        1 + sum(max(window.count(symbol) for window in shown) for shown in windows) for symbol in counted
    ]
    unit, *places = (math.prod(radices[digit:]) for digit in range(len(counted) + 1))
    tally, weight = holding((tracks.most + 1) * unit), holding(reels.cycle)
    states = np.array([tracks.start], np.int64)
    table = Tallies(np.zeros(1, np.int64), np.zeros(1, tally), np.ones(1, weight))
    for stage, shown in zip(tracks.stages, windows, strict=True):
        counts = [sum(map(int.__mul__, map(window.count, counted), places)) for window in shown]
        states, moves = step(states, stage, Reel(np.array(counts, tally), np.array([*shown.values()]), unit))
        table = carried(table, moves)
    return _unpacked(table, tracks, unit, list(zip(places, radices, strict=True)))


def _tracks(reels: Reels, windows: Windows) -> Tracks:
    return way_tracks(reels, windows) if reels.lines is None else line_tracks(reels, reels.lines, windows)


def _unpacked(table: Tallies, tracks: Tracks, unit: int, digits: list[tuple[int, int]]) -> Totals:
    """After the last reel there is only one state, so each tally is there once."""
    meter().check("states", len(table.tallies), "a screen has {} different results", HINT)
    meter().spend(2 * len(table.tallies))
    won, shown = (table.tallies // unit).tolist(), (table.tallies % unit).tolist()
    money = {units: tidy(tracks.sure + units * tracks.unit) for units in set(won)}
    counts = {code: tuple(code // place % radix for place, radix in digits) for code in set(shown)}
    keys = zip(map(money.__getitem__, won), map(counts.__getitem__, shown), strict=True)
    return dict(zip(keys, table.screens.tolist(), strict=True))
