"""Carrying what has been won and shown so far along the moves of one reel."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oddsmith.exact.reels.grouping import Array, Groups, packed
from oddsmith.exact.reels.stepping import Moves
from oddsmith.limits import meter

_PAIRS_AT_ONCE = 2**16
_PAIRS_PER_STEP, _BYTES_PER_ROW = 8, 100
HINT = "Count fewer symbols on one screen, or use fewer lines. Or use simulate, which has no such limit."


class Tallies(NamedTuple):
    """So many screens, as far as some reel, are in this state with this tally. It is in order of state."""

    states: Array
    tallies: Array
    screens: Array


def carried(table: Tallies, moves: Moves) -> Tallies:
    """Pair each move with every tally of its source, and add up those that arrive alike."""
    order = Groups(moves.targets)._order
    moves = Moves(*(column[order] for column in moves))
    sizes = np.bincount(table.states)
    starts, lengths = (sizes.cumsum() - sizes)[moves.sources], sizes[moves.sources]
    slowness = 10 if object in (table.tallies.dtype, table.screens.dtype) else 1
    cost = int(lengths.sum()) * slowness // _PAIRS_PER_STEP
    meter().check("steps", cost, "counting the screens would take {} steps", HINT)
    parts, held, settled = [], 0, 0
    for some in _batches(lengths):
        rows = _ranges(starts[some], lengths[some])
        meter().spend(len(rows) * slowness // _PAIRS_PER_STEP)
        targets, gains, stops = (column[some].repeat(lengths[some]) for column in moves[1:])
        parts.append(_merged(Tallies(targets, table.tallies[rows] + gains, table.screens[rows] * stops)))
        held += len(parts[-1].states)
        if held > 2 * settled + 16 * _PAIRS_AT_ONCE:
            parts = [_joined(parts)]
            held = settled = len(parts[0].states)
    return _joined(parts)


def _batches(lengths: Array) -> Iterator[slice]:
    ends = np.flatnonzero(np.diff(lengths.cumsum() // _PAIRS_AT_ONCE)) + 1
    return (slice(*batch) for batch in pairwise([0, *ends.tolist(), len(lengths)]))


def _ranges(starts: Array, lengths: Array) -> Array:
    """The ranges with these starts and lengths, end to end."""
    ends = lengths.cumsum()
    places: Array = (starts + lengths - ends).repeat(lengths) + np.arange(ends[-1])
    return places


def _joined(parts: list[Tallies]) -> Tallies:
    if len(parts) == 1:
        return parts[0]
    meter().reserve(_BYTES_PER_ROW * sum(len(part.states) for part in parts), "the table of wins")
    return _merged(Tallies(*map(np.concatenate, zip(*parts, strict=True))))


def _merged(table: Tallies) -> Tallies:
    alike = Groups(packed([table.states, table.tallies], len(table.states)))
    return Tallies(table.states[alike.first], table.tallies[alike.first], alike.sums(table.screens))
