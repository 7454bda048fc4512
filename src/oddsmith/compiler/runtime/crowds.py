"""Drawing how many members of a crowd show each face, without drawing the members.

Each face in turn takes a binomial share of the members left. A binomial is drawn by rejection, with whole
numbers only, so it has no bias at all. Its time goes with its standard deviation, and not with the crowd.
"""

from collections.abc import Callable
from typing import TypeAlias

from oddsmith.compiler.words import Words, noinline

Below: TypeAlias = Callable[[Words, int], int]
"""Gives a uniform integer below a bound, from a generator."""


@noinline
def share_out(random: Words, below: Below, count: int, weights: Words, faces: int, copies: Words) -> int:
    """Set the `copies` of each face among `count` members. Return about how many steps that took."""
    others, steps = 0, faces
    for face in range(faces):
        others += weights[face]
    for face in range(faces):
        others -= weights[face]
        hit, miss = min(weights[face], others), max(weights[face], others)  # So that products stay small.
        hits = 0
        if count and hit:
            width = _width(count, hit, miss)
            hits, steps = _binomial(random, below, count, hit, miss, width), steps + width
        copies[face] = hits if hit == weights[face] else count - hits
        count -= copies[face]
    return steps


def _binomial(random: Words, below: Below, trials: int, hit: int, miss: int, width: int) -> int:
    """The number of hits, in trials that hit and miss in this proportion.

    It picks a side of the mode, and walks away from the mode until it stops or is rejected. Fewer hits are
    more misses, so one walk serves for both sides. The mode itself belongs to the upper side.
    """
    mode = (trials + 1) * hit // (hit + miss)
    while True:
        if below(random, 2):
            hits = _walk(random, below, trials, hit, miss, mode, width)
            if hits >= mode:
                return hits
        else:
            misses = _walk(random, below, trials, miss, hit, trials - mode, width)
            if misses > trials - mode:
                return trials - misses


def _walk(random: Words, below: Below, trials: int, hit: int, miss: int, mode: int, width: int) -> int:
    """Give each k from `mode` up with chance f(k) / f(mode) / (2 × width), and otherwise −1.

    Each step up is survived with chance f(k + 1) / f(k), so the walk gets to k with chance f(k) / f(mode).
    Half of the walks aim at one of the first `width` values. The others stop at each later value with chance
    1 / width, which is taken out of their chance of dying there.
    """
    aim, hits = below(random, 2 * width), mode
    while aim >= width or hits < mode + aim:
        living, cases = (trials - hits) * hit, (hits + 1) * miss
        if below(random, cases) >= living:
            return hits if hits >= mode + width and below(random, width * (cases - living)) < cases else -1
        hits += 1
    return hits


def _width(trials: int, hit: int, miss: int) -> int:
    """A distance from the mode past which, on both sides, a walk dies with chance 1 / width or more."""
    mode, width = (trials + 1) * hit // (hit + miss), 1
    while _lives_long(trials, hit, miss, mode, width) or _lives_long(trials, miss, hit, trials - mode, width):
        width += width // 4 + 1
    return width


def _lives_long(trials: int, hit: int, miss: int, mode: int, width: int) -> bool:
    cases = (mode + width + 1) * miss
    return width * (cases - (trials - mode - width) * hit) < cases
