"""Taking every state across one reel."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from oddsmith.exact.reels.grouping import Array, Groups, packed
from oddsmith.exact.reels.tracks import Bundle, Stage
from oddsmith.limits import meter

_CELLS_AT_ONCE, _LEAST_WIDTH = 2**23, 64
_HINT = "Use fewer lines or rows, or shorter strips. Or use simulate, which has no such limit."


class Reel(NamedTuple):
    """What each distinct window adds to a tally, and the number of stops that show it."""

    counts: Array
    stops: Array
    unit: int
    """What one unit of money adds to a tally."""


class Moves(NamedTuple):
    """From a state, so many stops lead to another state and add so much to the tally."""

    sources: Array
    targets: Array
    gains: Array
    stops: Array


def step(states: Array, stage: Stage, reel: Reel) -> tuple[Array, Moves]:
    """The distinct states after the reel, and the moves to them."""
    windows, width = len(reel.stops), states.shape[1]
    cost = 1 + windows * (16 + len(stage.bundles) + width // 4) // 100
    meter().check("steps", len(states) * cost, "counting the screens would take {} steps", _HINT)
    size = max(1, _CELLS_AT_ONCE // (windows * max(width, _LEAST_WIDTH)))
    reached, parts, count, held = [], [], 0, 0
    for start in range(0, len(states), size):
        some = states[start : start + size]
        meter().spend(len(some) * cost)
        after, moves = _step_some(some, stage, reel)
        reached.append(after)
        parts.append(moves._replace(sources=moves.sources + start, targets=moves.targets + count))
        count, held = count + len(after), held + after.nbytes + sum(column.nbytes for column in moves)
        meter().reserve(3 * held, "the runs that are still going")
    after, labels = _distinct(np.concatenate(reached))
    meter().check("states", len(after), "the runs on a screen can stand in {} ways", _HINT)
    moves = Moves(*map(np.concatenate, zip(*parts, strict=True)))
    return after, moves._replace(targets=labels[moves.targets])


def _step_some(states: Array, stage: Stage, reel: Reel) -> tuple[Array, Moves]:
    """Most windows do the same to a state. So moves are first told apart, and only then worked out."""
    shape = len(states), len(reel.stops)
    effects = packed((_effects(states, bundle) for bundle in stage.bundles), shape)
    alike = Groups(packed([np.arange(len(states))[:, None], effects, reel.counts], shape).ravel())
    sources, windows = np.divmod(alike.first, shape[1])
    kinds = Groups(effects.ravel()[alike.first])
    after, won = _read(states[sources[kinds.first]], windows[kinds.first], stage, reel.counts.dtype)
    after, targets = _distinct(after)
    kind = kinds.labels()
    gains = (won * reel.unit)[kind] + reel.counts[windows]
    return after, Moves(sources, targets[kind], gains, alike.sums(np.tile(reel.stops, len(states))))


def _effects(states: Array, bundle: Bundle) -> Array:
    """For each state and window, a number that stands for where the bundle goes and what it wins."""
    parts, part = _distinct(states[:, bundle.tracks])
    gains = bundle.gains[parts.T].sum(axis=0)
    effects = Groups(packed([*bundle.following[parts.T], gains], gains.shape).ravel()).labels()
    by_window: Array = effects.reshape(gains.shape)[:, bundle.inputs].take(part, axis=0)
    return by_window


def _read(states: Array, windows: Array, stage: Stage, kind: np.dtype) -> tuple[Array, Array]:
    """Where each state goes on its own window, and the units that it wins. Kin are put in order."""
    after, won = np.empty(states.shape, np.int64), np.zeros(len(states), kind)
    for bundle in stage.bundles:
        places = states[:, bundle.tracks], bundle.inputs[windows, None]
        after[:, bundle.tracks] = bundle.following[places]
        won += bundle.gains[places].sum(axis=1)
    most = int(after.max(initial=0))
    apart = stage.kin * (most + 1)
    return (np.sort(after + apart) - apart).astype(np.min_scalar_type(most)), won


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The distinct rows, and which of them each row is."""
    groups = Groups.of_rows(rows)
    return rows[groups.first], groups.labels()
