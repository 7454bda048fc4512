"""Flat staking with a bankroll or a target, as a random walk between absorbing barriers, in floats."""

from __future__ import annotations

import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from oddsmith.forecasting import moments
from oddsmith.forecasting.endings import FloatTotal, NetMoments, PlayEnding
from oddsmith.forecasting.stakings import Flat
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import EPSILON, around, in_decimals, within
from oddsmith.probability.floats.fourier import WRAPPED
from oddsmith.probability.floats.listings import FloatDistribution, TailMass, shifted
from oddsmith.probability.floats.tails import width, window
from oddsmith.probability.floats.walks import Walk

_WIDEST_STEP, _WIDEST_WALK = 2**20, 2**22
_HEAVY = 60_000


def step_to_walk(staking: Flat, rounds: int) -> FloatDistribution | None:
    """The distribution of one round's points, or None if the walk would be too wide for an array.

    Prizes so large that their winner stays ahead to the end, whatever follows, may become a tail mass.
    """
    if _is_narrow(step := staking.step, staking, rounds):
        return step
    if staking.plan.target is not None:
        return None
    needed = staking.scale.point(staking.plan.pool_net or 0)
    step = step.cut(-math.inf, shifted(4 * needed, -4 * rounds * min(step.least, 0)))
    return step if _is_narrow(step, staking, rounds) else None


def _is_narrow(step: FloatDistribution, staking: Flat, rounds: int) -> bool:
    room = shifted(staking.ceiling, -staking.floor)
    spread = min(width(window(step, rounds, WRAPPED)) * step.step, room)
    return max(step.value(-1), 0) - min(step.value(0), 0) <= _WIDEST_STEP and spread <= _WIDEST_WALK


def is_heavy(step: FloatDistribution, rounds: int) -> bool:
    """Whether the walk spreads so wide that convolving it directly would be slow."""
    return width(window(step, rounds, WRAPPED)) * step.step > _HEAVY


def walked(staking: Flat, step: FloatDistribution, rounds: int, floor: float, *, rough: bool) -> PlayEnding:
    """The ending of the walk. Chances under `floor` are dropped, and `rough` allows an FFT."""
    ceiling = staking.whole_ceiling
    walk = Walk(step, staking.floor, ceiling, floor, rough=rough)
    ended, (least, most) = walk.run(rounds), staking.ends
    relative_error, absolute_error = (
        EPSILON * (2 * rounds + 400),
        walk.absolute_error + step.absolute_error * rounds,
    )
    listing = replace(
        ended.listing(), least=least, most=most, relative_error=relative_error, absolute_error=absolute_error
    )
    if walk.stops is None:
        found = moments.of_listing(listing, staking.scale)
    else:
        stops = np.array(walk.stops).reshape(-1, 3)
        listing, unsure = _with_tail_masses(listing, staking, step, rounds, stops)
        found = moments.of_listing(listing, staking.scale)
        found = moments.sharpest(found, _from_stops(staking, rounds, stops, relative_error, unsure))
    parts = ended.part(-math.inf, staking.floor + 1), ended.part(ceiling, math.inf)
    p_ruin, p_target = (listing.bounded(in_decimals(part.mass)) for part in parts)
    return PlayEnding(
        FloatTotal(listing),
        staking.scale,
        p_ruin if staking.can_be_ruined(rounds) else Fraction(0),
        p_target if staking.can_reach_target(rounds) else Fraction(0),
        found,
    )


def _with_tail_masses(
    listing: FloatDistribution, staking: Flat, step: FloatDistribution, rounds: int, stops: np.ndarray
) -> tuple[FloatDistribution, float]:
    """Add the players who left the walk by a step in a tail mass, and give the absolute error too.

    Those who cannot stop afterwards become a tail mass. The chance of the others is added to that error.
    """
    leak = math.fsum(tail.chance for tail in step.tail_masses)
    left, chances, _ = stops.T
    ever = -math.expm1(rounds * math.log1p(-leak))
    met = max(ever + float(chances @ np.expm1(left * math.log1p(-leak))), 0.0)
    tail_masses, absolute_error, relative_error = (
        [],
        listing.absolute_error,
        listing.relative_error * ever / max(met, leak),
    )
    for tail in step.tail_masses:
        low = shifted(tail.low, (rounds - 1) * min(step.least, 0))
        if low > staking.floor and staking.plan.target is None:
            tail_masses.append(TailMass(met * tail.chance / leak, low, listing.most))
        else:
            absolute_error += met * tail.chance / leak
    return replace(
        listing, tail_masses=tuple(tail_masses), relative_error=relative_error, absolute_error=absolute_error
    ), absolute_error


def _from_stops(
    staking: Flat, rounds: int, stops: np.ndarray, relative_error: float, unsure: float
) -> NetMoments:
    """The moments by optional stopping (Wald's identities), which needs no list of the large prizes.

    They are those of play that never stops, less what those who stopped would have gone on to add.
    """
    net, scale = staking.plan.net, staking.scale
    if isinstance(net.mean, Missing):
        return NetMoments(net.mean, net.mean, net.mean)
    left, chances, points = stops.T

    def total(terms: np.ndarray, most: Approximate[Decimal] | int) -> Approximate[Decimal]:
        rounding = relative_error * float(np.abs(terms).sum())
        return around(float(terms.sum()), rounding) + around(0.0, unsure) * most

    drift, unplayed = in_decimals(net.mean) * staking.stakes, total(chances * left, rounds)
    mean = drift * (rounds - unplayed)
    if isinstance(net.variance, Missing):
        return NetMoments(mean, mean + scale.bankroll, net.variance)
    least, most = staking.ends
    stopped_at = within(0, least, 0 if staking.plan.target is None else most)
    square = (
        drift * drift * (rounds**2 - total(chances * left**2, rounds**2))
        + in_decimals(net.variance) * staking.stakes**2 * (rounds - unplayed)
        - drift * total(points * left, stopped_at * rounds) * (2 * scale.unit)
    )
    variance = (square - mean * mean).clipped(0, math.inf)
    return NetMoments(
        mean, mean + scale.bankroll, variance if variance.max_error.is_finite() else moments.UNBOUNDED
    )
