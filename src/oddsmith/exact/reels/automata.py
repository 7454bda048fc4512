"""Lines and ways in one form: small machines that read the reels side by side.

A **track** is a line, or the ways of one symbol. A **state** is a row of numbers, one for each track.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.exact.reels.row_groups import IntArray, holding
from oddsmith.exact.reels.ways_states import START, ways_states
from oddsmith.model.line_states import OVER, TrackMove, line_states
from oddsmith.model.reels import Reels, Window
from oddsmith.probability.numbers import Number, common_step

Windows: TypeAlias = Sequence[Iterable[Window]]
"""For each reel, its distinct windows."""


class TrackGroup(NamedTuple):
    """Tracks that read the same thing from one reel, such as the lines through one cell."""

    tracks: list[int]
    inputs: IntArray
    """What they read in each window."""
    following: IntArray
    """A track's next state, by its state and its input."""
    gains: IntArray
    """What it wins by that, in units."""


class ReelStage(NamedTuple):
    """How the tracks cross one reel."""

    groups: list[TrackGroup]
    kin: IntArray
    """A rising number for each track. Tracks with the same number read the same from here on."""

    @property
    def is_final(self) -> bool:
        """Whether every track is over after this reel."""
        return all((group.following == OVER).all() for group in self.groups)


class Tracks(NamedTuple):
    start: list[int]
    sure: Number
    """What every screen wins."""
    stages: list[ReelStage]
    unit: Number
    most: int
    """No screen gains more units than this."""


class _Reader(NamedTuple):
    """A bundle whose gains are still in money."""

    tracks: list[int]
    inputs: list[int]
    moves: list[list[TrackMove]]


def tracks_of(reels: Reels, windows: Windows) -> Tracks:
    return _of_ways(reels, windows) if reels.lines is None else _of_lines(reels, reels.lines, windows)


def no_tracks(reels: Reels) -> Tracks:
    return _in_units([], 0, [([], []) for _ in reels.strips])


def _of_ways(reels: Reels, windows: Windows) -> Tracks:
    symbols = range(len(reels.paying))
    readers: list[list[_Reader]] = [[] for _ in windows]
    for track, symbol in enumerate(reels.paying):
        for found, (moves, inputs) in zip(readers, ways_states(reels, symbol, windows), strict=True):
            found.append(_Reader([track], inputs, moves))
    return _in_units([START for _ in symbols], 0, [(found, list(symbols)) for found in readers])


def _of_lines(reels: Reels, lines: Iterable[tuple[int, ...]], windows: Windows) -> Tracks:
    """Lines are put in order from the right, so that those which end alike are neighbours."""
    ordered, machine, stages = sorted(lines, key=lambda line: line[::-1]), line_states(reels), []
    for reel, (states, shown) in enumerate(zip(machine.reels, windows, strict=True)):
        inputs = {symbol: place for place, symbol in enumerate(states[0])}
        moves = [[state[symbol] for symbol in inputs] for state in states]
        through: dict[int, list[int]] = {}
        for track, line in enumerate(ordered):
            through.setdefault(line[reel], []).append(track)
        readers = [
            _Reader(tracks, [inputs[window[row]] for window in shown], moves)
            for row, tracks in through.items()
        ]
        endings: dict[tuple[int, ...], int] = {}
        stages.append((readers, [endings.setdefault(line[reel + 1 :], len(endings)) for line in ordered]))
    return _in_units([machine.start.state] * len(ordered), machine.start.gain * len(ordered), stages)


def _in_units(start: list[int], sure: Number, stages: list[tuple[list[_Reader], list[int]]]) -> Tracks:
    readers = [reader for found, _ in stages for reader in found]
    gains = [{move.gain for moves in reader.moves for move in moves} for reader in readers]
    amounts = set[Number]().union(*gains)
    unit = common_step(*amounts) or 1
    units = {amount: amount // unit for amount in amounts}
    most = sum(len(reader.tracks) * units[max(own)] for reader, own in zip(readers, gains, strict=True))

    def group(reader: _Reader) -> TrackGroup:
        following = np.array([[move.state for move in moves] for moves in reader.moves], np.int32)
        won: IntArray = np.array(
            [[units[move.gain] for move in moves] for moves in reader.moves], holding(most)
        )
        return TrackGroup(reader.tracks, np.array(reader.inputs), following, won)

    ready = [ReelStage([*map(group, found)], np.array(kin, np.int64)) for found, kin in stages]
    return Tracks(start, sure, ready, unit, most)
