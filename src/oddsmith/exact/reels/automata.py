"""Lines and ways in one form: finite automata with outputs (Mealy machines) that read the reels side by side.

A **track** is one automaton: a line, or the ways of one symbol. On each reel it reads something of the
window, moves to its next state and may win some money. The **state** of a screen so far is a row of numbers,
one for each track. The automaton of a line comes from `model.line_states`, and that of ways from `ways`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.exact.reels.row_groups import IntArray, holding
from oddsmith.exact.reels.ways import START, WaysTrack, ends_of
from oddsmith.model.line_states import OVER, TrackMove, line_states
from oddsmith.model.paying import paying_of
from oddsmith.model.reels import Reels, Window
from oddsmith.probability.numbers import Number, common_step

_Windows: TypeAlias = Sequence[Iterable[Window]]
"""For each reel, each window that it can show."""


class TrackGroup(NamedTuple):
    """Tracks that read the same thing from one reel, such as the lines through one cell."""

    tracks: list[int]
    inputs: IntArray
    """What they read in each window."""
    following: IntArray
    """A track's next state, by its state and its input."""
    gains: IntArray
    """What a track wins by that move, in the `unit` of its `Tracks`."""


class ReelStage(NamedTuple):
    """How the tracks cross one reel."""

    groups: list[TrackGroup]
    twins: IntArray
    """A rising number for each track. Those with the same one read the same cells on all later reels."""

    @property
    def is_final(self) -> bool:
        """Whether every track is over after this reel."""
        return all((group.following == OVER).all() for group in self.groups)


class Tracks(NamedTuple):
    """All the automata of one set of reels: their states before the first reel, and a stage for each reel."""

    start: list[int]
    sure: Number
    """What every screen wins."""
    stages: list[ReelStage]
    unit: Number
    """The amount of money of which every gain is a whole multiple."""
    most: int
    """No screen gains more units than this."""


class _Reader(NamedTuple):
    """A `TrackGroup` whose gains are still in money."""

    tracks: list[int]
    inputs: list[int]
    moves: list[list[TrackMove]]


class _Machine(NamedTuple):
    """`Tracks` whose gains are still in money. Each stage has its readers and its `twins`."""

    start: list[int]
    sure: Number
    stages: list[tuple[list[_Reader], list[int]]]


def tracks_of(reels: Reels, windows: _Windows, *, only_hits: bool = False) -> Tracks:
    """The automata that pay these windows. With `only_hits`, ways gain just 1 for any win."""
    if reels.lines is None:
        return _in_units(*_of_ways(reels, windows, only_hits))
    return _in_units(*_of_lines(reels, reels.lines, windows))


def side_by_side(sets: Sequence[Tracks], reels: int) -> tuple[list[int], list[ReelStage], int]:
    """The tracks of several screens as one start and one list of stages, with the most that they can gain.

    Each set's units are a digit of the gain, and the first set's is the lowest.
    """
    most = math.prod(tracks.most + 1 for tracks in sets) - 1
    start: list[int] = []
    stages, place = [ReelStage([], np.zeros(0, np.int64))] * reels, 1
    for tracks in sets:
        first, kind = len(start), holding(most)
        stages = [
            ReelStage(
                stage.groups
                + [
                    x._replace(
                        tracks=[first + track for track in x.tracks], gains=x.gains.astype(kind) * place
                    )
                    for x in own.groups
                ],
                np.concatenate([stage.twins, own.twins + first]),
            )
            for stage, own in zip(stages, tracks.stages, strict=True)
        ]
        start, place = start + tracks.start, place * (tracks.most + 1)
    return start, stages, most


def _of_ways(reels: Reels, windows: _Windows, only_hits: bool) -> _Machine:
    tracks = [
        WaysTrack(reels, symbol, from_right, only_hits)
        for symbol in paying_of(reels).shortest
        for from_right in ends_of(reels)
    ]
    readers: list[list[_Reader]] = [[] for _ in windows]
    for number, track in enumerate(tracks):
        for found, (moves, inputs) in zip(readers, track.stages(windows), strict=True):
            found.append(_Reader([number], inputs, moves))
    return _Machine([START] * len(tracks), 0, [(found, list(range(len(tracks)))) for found in readers])


def _of_lines(reels: Reels, lines: Iterable[tuple[int, ...]], windows: _Windows) -> _Machine:
    """Lines are put in order from the right, so that those which end alike are neighbours."""
    ordered, stages = sorted(lines, key=lambda line: line[::-1]), []
    machine = line_states(reels, [[cell for window in shown for cell in window] for shown in windows])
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
    return _Machine([machine.start.state] * len(ordered), machine.start.gain * len(ordered), stages)


def _in_units(start: list[int], sure: Number, stages: list[tuple[list[_Reader], list[int]]]) -> Tracks:
    """Turn the readers into arrays, with money as a whole number of one common unit."""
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

    ready = [ReelStage([*map(group, found)], np.array(twins, np.int64)) for found, twins in stages]
    return Tracks(start, sure, ready, unit, most)
