"""A truncated Chernoff bound on the chance that the nets of many rounds, at differing bets, reach a total.

Call the net of one round at a bet of 1 a *step*. For any cap and any θ > 0, with X a step and b the bets,

    P(Σ bX ≥ t) ≤ P(some X > cap) + exp(−θt) Π E[exp(θbX); X ≤ cap].

Without the cap this is Chernoff's bound, which one rare jackpot makes useless. Several caps are tried, each
with its best θ (the *tilt*), and the least bound is taken.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.listings import Floats
from oddsmith.probability.floats.tails import Steps, least_tilt
from oddsmith.questions.audit.matches import Counts

KNOTS = 200
"""The most different bets, or pools of stakes, that the bound works with."""
_MARGIN = 1e-12
"""Taken off the total, as a share of all that can be won, to outweigh the rounding of floats."""
_RISKS = [0, *np.geomspace(1e-12, 0.3, 24)]
"""For each cap that is tried, the most that the chance of some step above it may be."""


class RoundGroup(NamedTuple):
    """Rounds with one distribution of `steps`, in rising order. Each of `bets` is made `counts` times."""

    steps: Steps
    bets: Floats
    counts: Floats
    ends: Floats | None = None
    """If each step is only the mean of a pool of sizes: a row of their least, and a row of their greatest."""

    @classmethod
    def of(cls, steps: Steps, bets: Floats, counts: Counts) -> RoundGroup:
        """The group, with its bets reduced to at most `KNOTS` different ones."""
        return cls(steps, *_on_knots(bets, counts))

    def __neg__(self) -> RoundGroup:
        steps = Steps(-self.steps.sizes[::-1], self.steps.chances[::-1])
        return self._replace(steps=steps, ends=None if self.ends is None else -self.ends[::-1, ::-1])

    def with_top(self, chance: float) -> RoundGroup:
        """The group with one more step, which has this chance and is as high as any."""
        top = (self.steps.sizes if self.ends is None else self.ends).max()
        steps = Steps(np.append(self.steps.sizes, top), np.append(self.steps.chances, chance))
        return self._replace(steps=steps, ends=None if self.ends is None else np.c_[self.ends, [top, top]])


def chance_of_reaching(total: float, groups: Sequence[RoundGroup], unlisted: float) -> float:
    """An upper bound on the chance that the sum of all the rounds is `total` or more.

    With chance `unlisted` a step is none of those given, and could be anything.
    """
    rounds, best = [float(group.counts.sum()) for group in groups], 1.0
    above = [np.append(np.cumsum(group.steps.chances[:0:-1])[::-1], 0.0) for group in groups]
    in_all = sum(rounds)
    for caps in dict.fromkeys(tuple(int(np.argmax(in_all * x <= risk)) for x in above) for risk in _RISKS):
        chances = [x[cap] + unlisted for x, cap in zip(above, caps, strict=True)]
        if (escapes := _at_least_once(chances, rounds)) < best:
            kept = [_capped(group, cap) for group, cap in zip(groups, caps, strict=True)]
            best = min(best, escapes + _chernoff(total, kept))
    return best


def _capped(group: RoundGroup, cap: int) -> RoundGroup:
    """The group without the steps after the one at index `cap`.

    A step that is only a mean is split between its two ends, keeping the mean. The exponential is convex, so
    that can only raise E[exp(θbX)], and the bound still holds.
    """
    sizes, chances = group.steps.sizes[: cap + 1], group.steps.chances[: cap + 1]
    if group.ends is not None:
        low, high = ends = group.ends[:, : cap + 1]
        share = np.clip((sizes - low) / np.where(high > low, high - low, np.inf), 0, 1)
        sizes, where = np.unique(ends.ravel(), return_inverse=True)
        chances = np.asarray(np.bincount(where, np.append(chances * (1 - share), chances * share)), float)
        sizes, chances = sizes[chances > 0], chances[chances > 0]
    return RoundGroup(Steps(sizes, chances).fewer(), group.bets, group.counts)


def _at_least_once(chances: Sequence[float], rounds: Sequence[float]) -> float:
    """The chance that an event happens in some round, from its chance and the rounds in each group."""
    return -math.expm1(np.log1p(-np.array(chances)) @ rounds) if max(chances) < 1 else 1.0


def _on_knots(bets: Floats, counts: Counts) -> tuple[Floats, Floats]:
    """At most `KNOTS` different bets, and the count of each.

    Each bet is split between the two knots beside it, keeping the mean. log E[exp(θbX)] is convex in b, so
    the bound still holds.
    """
    knots = np.unique(bets)
    if len(knots) > KNOTS:
        knots = np.geomspace(knots[0], knots[-1], KNOTS)
    lower, share = np.divmod(np.interp(bets, knots, np.arange(len(knots))), 1)
    rows, room = lower.astype(int), len(knots) + 1
    weights = np.bincount(rows, counts * (1 - share), room) + np.bincount(rows + 1, counts * share, room)
    return knots, weights[:-1].astype(float)


def _chernoff(total: float, groups: Sequence[RoundGroup]) -> float:
    """Chernoff's bound at the best tilt, which is where the tilted mean of the sum reaches `total`.

    Steps are measured down from the highest, so that no exponential can overflow.
    """
    width = max(len(group.steps.sizes) for group in groups)
    nets, chances = [], []
    for steps, bets, *_ in groups:
        padding = (0, width - len(steps.sizes))
        nets.append(np.outer(bets, np.pad(steps.sizes, padding, "edge")))
        chances.append(np.tile(np.pad(steps.chances, padding), (len(bets), 1)))
    table, odds, counts = np.vstack(nets), np.vstack(chances), np.hstack([group.counts for group in groups])
    units = np.abs(table).max(1)
    scale = float(units.max()) or 1.0
    drops = (table - table[:, -1:]) / scale
    goal = (total - counts @ (table[:, -1] + _MARGIN * units)) / scale

    def tilted(tilt: float) -> Floats:
        meter().spend(100 + drops.size // 50)
        return np.asarray(np.exp(tilt * drops) * odds)

    def is_enough(tilt: float) -> bool:
        weights = tilted(tilt)
        return bool(counts @ ((weights * drops).sum(1) / weights.sum(1)) >= goal)

    if goal > 0:
        return 0.0
    tilt = least_tilt(is_enough)
    return math.exp(min(float(counts @ np.log(tilted(tilt).sum(1))) - tilt * goal, 0.0))
