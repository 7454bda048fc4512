"""Where the windows of one reel take each state."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from oddsmith.exact.reels.automata import Bundle, Stage
from oddsmith.exact.reels.row_groups import Array, Groups, distinct, packed
from oddsmith.model.line_states import OVER


class Reel(NamedTuple):
    """What each distinct window adds to a tally by its symbols, and the number of stops that show it."""

    counts: Array
    stops: Array
    unit: int
    """What one unit of money adds to a tally."""


class Moves(NamedTuple):
    """From a state, so many stops lead to another state and add so much to the tally."""

    reached: Array
    """The distinct states after the reel. `targets` are places in it."""
    sources: Array
    targets: Array
    gains: Array
    stops: Array


class _Effects:
    """What one bundle does. Many states agree on its tracks, so each distinct part is read once."""

    def __init__(self, states: Array, bundle: Bundle) -> None:
        self.tracks, self._inputs = bundle.tracks, bundle.inputs
        parts, self._part = distinct(states.take(bundle.tracks, axis=1))
        self._following = bundle.following.take(parts.T, axis=0)
        self._gains = bundle.gains.take(parts.T, axis=0).sum(axis=0)

    def gains(self) -> Array:
        """For each state and window, the units that the tracks win."""
        return self._spread(self._gains)

    def labels(self) -> Array:
        """For each state and window, a number that stands for where the tracks go and what they win."""
        alike = Groups(packed([*self._following, self._gains], self._gains.shape))
        return self._spread(alike.labels().reshape(self._gains.shape))

    def at(self, sources: Array, windows: Array) -> tuple[Array, Array]:
        """For each source on its own window: the tracks' next states, a column each, and the units won."""
        places = self._part[sources] * self._gains.shape[1] + self._inputs[windows]
        following = self._following.reshape(len(self.tracks), -1)
        return following.take(places, axis=1), self._gains.take(places)

    def _spread(self, by_part_and_input: Array) -> Array:
        return by_part_and_input.take(self._inputs, axis=1).take(self._part, axis=0)


def step(states: Array, stage: Stage, reel: Reel) -> Moves:
    """Most windows do the same to a state. So moves are first told apart, and only then worked out."""
    bundles = [_Effects(states, bundle) for bundle in stage.bundles]
    if stage.is_final:
        return _final_step(states, bundles, reel)
    effects = packed((bundle.labels() for bundle in bundles), (len(states), len(reel.stops)))
    sources, windows, stops = _distinct_moves(reel, effects, reel.counts)
    kinds = Groups(effects[sources, windows])
    examples = sources[kinds.first], windows[kinds.first]
    after = np.empty((states.shape[1], len(kinds.first)), np.int32)
    won = np.zeros(len(kinds.first), reel.counts.dtype)
    for bundle in bundles:
        after[bundle.tracks], gains = bundle.at(*examples)
        won += gains
    reached, targets = distinct(_kin_in_order(after.T, stage.kin))
    kind = kinds.labels()
    return Moves(reached, sources, targets[kind], (won * reel.unit)[kind] + reel.counts[windows], stops)


def _final_step(states: Array, bundles: list[_Effects], reel: Reel) -> Moves:
    """No track goes on, so moves differ only in what they gain."""
    gains = np.zeros((len(states), len(reel.stops)), reel.counts.dtype)
    for bundle in bundles:
        gains += bundle.gains()
    gains = gains * reel.unit + reel.counts
    sources, windows, stops = _distinct_moves(reel, gains)
    return Moves(
        np.full_like(states[:1], OVER), sources, np.zeros_like(sources), gains[sources, windows], stops
    )


def _distinct_moves(reel: Reel, *marks: Array) -> tuple[Array, Array, Array]:
    """Among the windows that mark a state alike: that state, one of them, and the stops of them all."""
    states, windows = marks[0].shape
    alike = Groups(packed([np.arange(states)[:, None], *marks], (states, windows)))
    sources = alike.first // windows
    return sources, alike.first - sources * windows, alike.sums(np.tile(reel.stops, states))


def _kin_in_order(states: Array, kin: Array) -> Array:
    """Tracks that read the same from here on can swap places, and putting them in order merges states."""
    size = int(states.max()) + 1
    roomy = np.min_scalar_type(len(kin) * size)
    apart = (kin * size).astype(roomy)
    ordered: Array = np.sort(states.astype(roomy, order="C") + apart) - apart
    return ordered.astype(np.min_scalar_type(size))
