"""The transitions of one reel: where its windows take each state, and what they add to the accumulator."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from oddsmith.exact.reels.automata import ReelStage, TrackGroup
from oddsmith.exact.reels.row_groups import Groups, IntArray, distinct, packed
from oddsmith.model.line_states import OVER


class Reel(NamedTuple):
    """For each distinct window, what its tallies add to the accumulator, and how many stops show it."""

    counts: IntArray
    stops: IntArray
    unit: int
    """What one unit of money adds to the accumulator."""


class Transitions(NamedTuple):
    """Moves, as parallel arrays: from a source state, so many stops lead to a target state with some gain."""

    reached: IntArray
    """The distinct states after the reel. `targets` are places in it."""
    sources: IntArray
    targets: IntArray
    gains: IntArray
    stops: IntArray


class _Effects:
    """What one group of tracks does. Many states agree on them, so each distinct part is read once."""

    def __init__(self, states: IntArray, group: TrackGroup) -> None:
        self.tracks, self._inputs = group.tracks, group.inputs
        parts, self._part = distinct(states.take(group.tracks, axis=1))
        self._following = group.following.take(parts.T, axis=0)
        self._gains = group.gains.take(parts.T, axis=0).sum(axis=0)

    def gains(self) -> IntArray:
        """For each state and window, the units that the tracks win."""
        return self._spread(self._gains)

    def labels(self) -> IntArray:
        """For each state and window, a number that stands for where the tracks go and what they win."""
        alike = Groups(packed([*self._following, self._gains], self._gains.shape))
        return self._spread(alike.labels().reshape(self._gains.shape))

    def at(self, sources: IntArray, windows: IntArray) -> tuple[IntArray, IntArray]:
        """For each source on its own window: the tracks' next states, a column each, and the units won."""
        places = self._part[sources] * self._gains.shape[1] + self._inputs[windows]
        following = self._following.reshape(len(self.tracks), -1)
        return following.take(places, axis=1), self._gains.take(places)

    def _spread(self, by_part_and_input: IntArray) -> IntArray:
        return by_part_and_input.take(self._inputs, axis=1).take(self._part, axis=0)


def step(states: IntArray, stage: ReelStage, reel: Reel) -> Transitions:
    """The moves from `states` across one reel.

    Most windows have the same effect on a state. So the windows are first grouped by a cheap label for their
    effect, and the next state is worked out for only one of each group.
    """
    groups = [_Effects(states, group) for group in stage.groups]
    if stage.is_final:
        return _final_step(states, groups, reel)
    effects = packed((group.labels() for group in groups), (len(states), len(reel.stops)))
    sources, windows, stops = _distinct_moves(reel, effects, reel.counts)
    kinds = Groups(effects[sources, windows])
    examples = sources[kinds.first], windows[kinds.first]
    after = np.empty((states.shape[1], len(kinds.first)), np.int32)
    won = np.zeros(len(kinds.first), reel.counts.dtype)
    for group in groups:
        after[group.tracks], gains = group.at(*examples)
        won += gains
    reached, targets = distinct(_with_twins_sorted(after.T, stage.twins))
    kind = kinds.labels()
    return Transitions(reached, sources, targets[kind], (won * reel.unit)[kind] + reel.counts[windows], stops)


def _final_step(states: IntArray, groups: list[_Effects], reel: Reel) -> Transitions:
    """No track goes on, so moves differ only in what they gain."""
    gains = np.zeros((len(states), len(reel.stops)), reel.counts.dtype)
    for group in groups:
        gains += group.gains()
    gains = gains * reel.unit + reel.counts
    sources, windows, stops = _distinct_moves(reel, gains)
    return Transitions(
        np.full_like(states[:1], OVER), sources, np.zeros_like(sources), gains[sources, windows], stops
    )


def _distinct_moves(reel: Reel, *marks: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Group each state's windows by their `marks`. Each gives its state, one window, and all its stops."""
    states, windows = marks[0].shape
    alike = Groups(packed([np.arange(states)[:, None], *marks], (states, windows)))
    sources = alike.first // windows
    return sources, alike.first - sources * windows, alike.sums(np.tile(reel.stops, states))


def _with_twins_sorted(states: IntArray, twins: IntArray) -> IntArray:
    """Sort the states of tracks that read the same from here on. They can swap places, so more rows merge."""
    size = int(states.max()) + 1
    roomy = np.min_scalar_type(len(twins) * size)
    apart = (twins * size).astype(roomy)
    ordered: IntArray = np.sort(states.astype(roomy, order="C") + apart) - apart
    return ordered.astype(np.min_scalar_type(size))
