"""Flat staking with a bankroll or a target, as a random walk between absorbing barriers, in floats."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from oddsmith.forecasting import moments
from oddsmith.forecasting.endings import FloatTotal, NetMoments, PlayEnding
from oddsmith.forecasting.stakings import Flat, repeated
from oddsmith.limits import meter
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import EPSILON, around, in_decimals
from oddsmith.probability.floats.fourier import WRAPPED
from oddsmith.probability.floats.listings import FloatDistribution, TailMass, shifted
from oddsmith.probability.floats.renewal import RenewalWalk
from oddsmith.probability.floats.tails import window
from oddsmith.probability.floats.walks import Walk, WalkEnd
from oddsmith.probability.numbers import Bound, real

_WIDEST_STEP, _WIDEST_WALK = 2**20, 2**22
_LONGEST_STRIDE = 2**900
"""Past this, points could overflow a float."""
_QUICK, _WORTH_SAVING = 2_000_000, 10_000_000
"""Steps of work: a convolution that needs no quicker method, and a saving that is worth trying for."""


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
    totals = window(step, rounds, WRAPPED)
    low, high = (rounds * step.origin + end * step.step for end in (totals.start, totals.stop))
    spread = min(high, staking.ceiling) - max(low, staking.floor)
    span, stride = max(step.value(-1), 0) - min(step.value(0), 0), stride_of(staking, step)
    return span <= _WIDEST_STEP * stride and spread <= _WIDEST_WALK * stride


def stride_of(staking: Flat, step: FloatDistribution) -> int:
    """The points in one position of the walk. Prizes in a tail mass, as of a shared pot, may be finer."""
    if staking.plan.target is not None or not step.tail_masses:
        return 1
    stride = math.gcd(*map(int, step.values()))
    return stride if 0 < stride < _LONGEST_STRIDE else 1


def walks(
    staking: Flat, step: FloatDistribution, rounds: int, floors: Sequence[float]
) -> Iterator[Walk | RenewalWalk]:
    """Ways to follow the walk, each finer than the last.

    Convolution keeps the digits of every chance above its floor. Where it is slow, the renewal equation comes
    first, whose errors are absolute.
    """
    low = staking.floor
    if (stride := stride_of(staking, step)) > 1:
        step, low = replace(step, origin=step.origin // stride, step=step.step // stride or 1), low // stride
    course = step, low, staking.whole_ceiling, rounds
    first = Walk(*course, floors[0])
    if (cost := first.cost()) > _QUICK:
        renewal = RenewalWalk(*course)
        is_quicker = cost - renewal.cost() > min(cost / 2, _WORTH_SAVING)
        if is_quicker and (meter().has_room_for(renewal.memory()) or cost > meter().limits.steps):
            yield renewal
    yield first
    yield from (Walk(*course, floor) for floor in floors[1:])


def walked(staking: Flat, step: FloatDistribution, rounds: int, walk: Walk | RenewalWalk) -> PlayEnding:
    """The ending of the walk."""
    end, (least, most), stride = walk.run(), staking.ends, stride_of(staking, step)
    likely = repeated(end.likely[0], stride), repeated(end.likely[1], stride)
    end = replace(end, stops=end.stops * [1, 1, float(stride)], likely=likely)
    listing = replace(
        end.ended.listing(),
        origin=end.ended.start * stride,
        step=stride,
        least=least,
        most=most,
        relative_error=EPSILON * (2 * end.roundings + 400),
        absolute_error=end.dropped + step.absolute_error * rounds,
    )
    rounding, own_error = listing.relative_error, listing.absolute_error + end.blur
    if step.tail_masses:
        listing = _with_tail_masses(listing, staking, step, rounds, end.stops)
    found = moments.of_listing(_blurred(listing, end), staking.scale)
    listing = replace(listing, absolute_error=listing.absolute_error + end.blur)
    if step.tail_masses:
        found = moments.sharpest(found, _by_wald(staking, rounds, end, rounding, listing.absolute_error))
    low = staking.floor // stride if stride > 1 else staking.floor
    parts = end.ended.part(-math.inf, low + 1), end.ended.part(staking.whole_ceiling, math.inf)
    p_ruin, p_target = (listing.bounded(in_decimals(part.mass)) for part in parts)
    if all(_lowest_with(tail, step, rounds) > staking.floor for tail in step.tail_masses):
        p_ruin = replace(listing, absolute_error=own_error).bounded(in_decimals(parts[0].mass))
    return PlayEnding(
        FloatTotal(listing),
        staking.scale,
        p_ruin if staking.can_be_ruined(rounds) else Fraction(0),
        p_target if staking.can_reach_target(rounds) else Fraction(0),
        found,
        is_stopgap=bool(end.blur),
    )


def _lowest_with(tail: TailMass, step: FloatDistribution, rounds: int) -> Bound:
    """The fewest points that a player can come to after a step in this tail mass."""
    return shifted(tail.low, (rounds - 1) * min(step.least, 0))


def _blurred(listing: FloatDistribution, end: WalkEnd) -> FloatDistribution:
    """The listing with the walk's blur, for taking moments. Only what was dropped can be anywhere."""
    if not end.blur:
        return listing
    return replace(
        listing,
        least=max(listing.least, end.likely[0]),
        most=min(listing.most, end.likely[1]),
        tail_masses=(*listing.tail_masses, TailMass(listing.absolute_error, listing.least, listing.most)),
        absolute_error=listing.absolute_error + end.blur,
    )


def _with_tail_masses(
    listing: FloatDistribution, staking: Flat, step: FloatDistribution, rounds: int, stops: np.ndarray
) -> FloatDistribution:
    """Add the players who left the walk by a step in a tail mass.

    Those who cannot stop afterwards become a tail mass. The chance of the others is added to the error.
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
        low = _lowest_with(tail, step, rounds)
        if low > staking.floor and staking.plan.target is None:
            tail_masses.append(TailMass(met * tail.chance / leak, low, listing.most))
        else:
            absolute_error += met * tail.chance / leak
    return replace(
        listing, tail_masses=tuple(tail_masses), relative_error=relative_error, absolute_error=absolute_error
    )


def _by_wald(staking: Flat, rounds: int, end: WalkEnd, rounding: float, unsure: float) -> NetMoments:
    """The moments by optional stopping (Wald's identities), which needs no list of the large prizes.

    Each round that is played adds its mean to the net. To the square of the net it adds its own mean square,
    and twice its mean times the net so far. `unsure` is the chance that the walk does not account for.
    """
    net, scale = staking.plan.net, staking.scale
    if isinstance(net.mean, Missing):
        return NetMoments(net.mean, net.mean, net.mean)

    def total(terms: np.ndarray, missed: float | Decimal) -> Approximate[Decimal]:
        return around(float(terms.sum()), real(rounding * float(np.abs(terms).sum())) + real(missed))

    drift = in_decimals(net.mean) * (staking.stakes / scale.unit)
    left, chances, points = end.stops.T
    if (visits := end.visits) is None:
        played = rounds - total(chances * left, unsure * rounds)
    else:
        played = total(visits.chances, unsure * (rounds + len(visits)))
    mean = drift * played * scale.unit
    if isinstance(net.variance, Missing):
        return NetMoments(mean, mean + scale.bankroll, net.variance)

    each = in_decimals(net.variance) * (staking.stakes / scale.unit) ** 2 + drift * drift
    farthest = real(max(-staking.ends[0], 0 if staking.plan.target is None else staking.whole_ceiling))
    if visits is None:
        # It is the sum for play that never stops, less what those who stopped would have gone on to add.
        # The Cauchy–Schwarz inequality bounds how far past a target those unaccounted for have gone.
        overshoot = (real(unsure) * rounds * each.high).sqrt() * (staking.plan.target is not None)
        so_far = drift * (math.comb(rounds, 2) - total(chances * left * (left - 1) / 2, unsure * rounds**2))
        so_far -= total(points * left, (real(unsure) * farthest + overshoot) * rounds)
    else:
        positions = np.arange(visits.start, visits.stop)
        so_far = total(visits.chances * positions, played.max_error * farthest)
    variance = ((each * played + drift * so_far * 2) * scale.unit**2 - mean * mean).clipped(0, math.inf)
    return NetMoments(
        mean, mean + scale.bankroll, variance if variance.max_error.is_finite() else moments.UNBOUNDED
    )
