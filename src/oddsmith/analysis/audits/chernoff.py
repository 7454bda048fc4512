"""A bound on the chance that a sum of steps, each times its own bet, reaches a total.

For any cap and any θ > 0, with X a step and b the bets,

    P(Σ bX ≥ t) ≤ P(some X > cap) + exp(−θt) Π E[exp(θbX); X ≤ cap].

Without the cap this is Chernoff's bound, which one rare jackpot makes useless. The best of several is taken.
"""

import math

import numpy as np

from oddsmith.analysis.audits.matching import Counts
from oddsmith.limits import meter
from oddsmith.numerics.listings import Floats
from oddsmith.numerics.tails import Steps, least_tilt

_KNOTS = 200
_MARGIN = 1e-12
"""Taken off the total, as a share of all that can be won, to outweigh the rounding of floats."""
_RISKS = [0, *np.geomspace(1e-12, 0.3, 24)]
"""For each cap that is tried, the most that the chance of some step above it may be."""


def chance_of_reaching(total: float, steps: Steps, unlisted: float, bets: Floats, counts: Counts) -> float:
    """`steps` rise, and with chance `unlisted` a step could be anything. Each bet is made `counts` times."""
    rounds, knots, best = int(counts.sum()), _few(bets, counts), 1.0
    above = np.append(np.cumsum(steps.chances[:0:-1])[::-1], 0.0)
    for cap in sorted({int(np.argmax(rounds * above <= risk)) for risk in _RISKS}, reverse=True):
        if (escapes := _at_least_once(above[cap] + unlisted, rounds)) < best:
            kept = Steps(steps.sizes[: cap + 1], steps.chances[: cap + 1]).fewer()
            best = min(best, escapes + _chernoff(total, kept, *knots))
    return best


def _at_least_once(chance: float, rounds: int) -> float:
    return -math.expm1(rounds * math.log1p(-chance)) if chance < 1 else 1.0


def _few(bets: Floats, counts: Counts) -> tuple[Floats, Floats]:
    """Share each bet between two near it, with the mean kept. Cumulants are convex, so the bound holds."""
    knots = np.unique(bets)
    if len(knots) > _KNOTS:
        knots = np.geomspace(knots[0], knots[-1], _KNOTS)
    lower, share = np.divmod(np.interp(bets, knots, np.arange(len(knots))), 1)
    rows, room = lower.astype(int), len(knots) + 1
    weights = np.bincount(rows, counts * (1 - share), room) + np.bincount(rows + 1, counts * share, room)
    return knots, weights[:-1].astype(float)


def _chernoff(total: float, steps: Steps, bets: Floats, counts: Floats) -> float:
    """Steps are measured down from the highest, so that no exponential can overflow."""
    staked, unit = float(bets @ counts), float(np.abs(steps.sizes).max()) or 1.0
    scale = unit * bets[-1]
    drops = np.outer(bets, steps.sizes - steps.sizes[-1]) / scale
    goal = (total - staked * (steps.sizes[-1] + _MARGIN * unit)) / scale

    def tilted(tilt: float) -> Floats:
        meter().spend(100 + drops.size // 50)
        return np.asarray(np.exp(tilt * drops) * steps.chances)

    def is_enough(tilt: float) -> bool:
        weights = tilted(tilt)
        return bool(counts @ ((weights * drops).sum(1) / weights.sum(1)) >= goal)

    if goal > 0:
        return 0.0
    tilt = least_tilt(is_enough)
    return math.exp(min(float(counts @ np.log(tilted(tilt).sum(1))) - tilt * goal, 0.0))
