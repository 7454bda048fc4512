"""How plain play ends in exact fractions, where there is a quicker way than the general method.

Flat staking is a power of a polynomial, or a walk between barriers if a player can stop. Proportional
staking with no target or table limit is a multinomial expansion, and with one it is stepped in whole numbers.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from oddsmith.forecasting.endings import ExactTotal, NetMoments, PlayEnding
from oddsmith.forecasting.moments import known, of_free_play
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.scales import LinearScale
from oddsmith.forecasting.stakings import (
    Compounding,
    Fate,
    Flat,
    HabitMachine,
    Proportional,
    Redoubling,
)
from oddsmith.limits import meter
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import plus, times
from oddsmith.probability.sums import sum_of_copies
from oddsmith.probability.walks import endless_walk, stopped_walk

_Weights = Mapping[Any, int]
_DENSE = 100
"""A polynomial is quicker than a table of states if it has no more than this many terms for each net."""
_BANDED = 12
"""Elimination beats a general solver while the longest rise times the longest fall is no more than this."""


def why_not_exact(plan: Plan, staking: HabitMachine | None) -> str:
    """Why the ending cannot be found in fractions, or "" if it may be. A plain plan has a `staking`."""
    if plan.net.rest:
        return "the wager has endlessly many results"
    if plan.is_rounded:
        return "the Kelly fraction is not one"
    is_confined = isinstance(staking, Flat | Redoubling) and None not in (plan.bankroll, plan.target)
    if plan.rounds is None and staking and not is_confined and not staking.fate(staking.start):
        return "play can reach endlessly many states"
    return ""


def by_formula(staking: HabitMachine) -> PlayEnding | None:
    """The ending in fractions, if a formula gives it. `why_not_exact` must have nothing to say."""
    plan, ends, free = staking.plan, None, None
    shared = math.gcd(*plan.net.weights.values())
    weights = [plan.net.weights[net] // shared for net in plan.chances]
    if isinstance(staking, Flat):
        ends = _walked(staking, weights)
    elif isinstance(staking, Proportional | Compounding) and plan.rounds is not None:
        if isinstance(staking, Proportional) and plan.target is None:
            free = of_free_play(staking, plan.rounds, exact=True)
            ends = _products(staking.factors, weights, plan.rounds, staking.scale.bankroll)
        staking = Compounding(plan, staking.per_net * plan.stake, staking.scale.bankroll)
        ends = ends or _compounded(staking, weights, plan.rounds)
    if ends is None:
        return None
    fates: dict[Fate | None, int] = defaultdict(int)
    for points, weight in ends.items():
        fates[staking.fate((points, 1))] += weight
    assert isinstance(staking.scale, LinearScale)
    return ending_in_fractions(ends, fates, staking.scale, free)


def ending_in_fractions(
    points: Mapping[Any, int],
    fates: Mapping[Fate | None, int],
    scale: LinearScale,
    moments: NetMoments | None = None,
) -> PlayEnding:
    """The ending with these weights of the final points and of the fates."""
    total = Distribution(points, whole := sum(fates.values()))
    p_ruin, p_target, p_stop = (Fraction(fates.get(fate, 0), whole) for fate in Fate)
    return PlayEnding(
        ExactTotal(total), scale, p_ruin, p_target, moments or _moments(total, scale), p_stop=p_stop
    )


def _moments(points: Distribution, scale: LinearScale) -> NetMoments:
    mean = times(points.mean, scale.unit)
    return NetMoments(
        known(mean), known(plus(mean, scale.bankroll)), known(times(points.variance, scale.unit**2))
    )


def _walked(staking: Flat, weights: Sequence[int]) -> _Weights | None:
    """The weight of the final points, if a polynomial can give them."""
    sizes, rounds = dict(zip(map(int, staking.sizes), weights, strict=True)), staking.plan.rounds
    if rounds is not None and not staking.can_stop_within(rounds - 1):
        return sum_of_copies(sizes, rounds)
    if max(*sizes, 0) - min(*sizes, 0) > _DENSE * len(sizes) or staking.fate(staking.start):
        return None
    if rounds is not None:
        return stopped_walk(sizes, rounds, staking.floor, staking.whole_ceiling)
    is_banded = max(sizes) * -min(sizes) <= _BANDED
    return endless_walk(sizes, int(staking.floor), int(staking.whole_ceiling)) if is_banded else None


def _products(
    factors: Sequence[Fraction], weights: Sequence[int], rounds: int, bankroll: Fraction
) -> _Weights:
    """The final nets under proportional staking, by the multinomial count of each result."""
    size = math.comb(rounds + len(factors) - 1, len(factors) - 1)
    bits = rounds * max(
        part.bit_length() for x in [*factors, Fraction(sum(weights))] for part in x.as_integer_ratio()
    )
    meter().check("states", size, "the wealth can take {} values")
    meter().reserve(size * bits, "the exact chances of this wealth")
    meter().spend(size * len(factors) * (100 + bits**2 // 200_000))

    def shared(left: int, result: int) -> Iterator[tuple[int, Fraction, int]]:
        for times_ in range(left + 1) if result else [left]:
            yield (
                left - times_,
                factors[result] ** times_,
                math.comb(left, times_) * weights[result] ** times_,
            )

    cases = [(rounds, bankroll, 1)]
    for result in reversed(range(len(factors))):
        cases = [
            (rest, w * factor, n * ways)
            for left, w, n in cases
            for rest, factor, ways in shared(left, result)
        ]
    ends: dict[Fraction, int] = defaultdict(int)
    for _, wealth, weight in cases:
        ends[wealth - bankroll] += weight
    return ends


def _compounded(staking: Compounding, weights: Sequence[int], rounds: int) -> _Weights:
    """The final nets under proportional staking with a target or a table limit, found round by round.

    Wealth is a whole number of parts, `per` to 1, which get finer in each round. That spares fractions' gcds.
    """
    plan, bankroll, over = staking.plan, staking.scale.bankroll, sum(weights)
    finer = math.lcm(*((staking.per_net * net).denominator for net in plan.chances))
    gains = [int(staking.per_net * net * finer) for net in plan.chances]
    capped = (
        None if plan.max_bet is None or not staking.per_net else plan.max_bet / plan.stake / staking.per_net
    )
    per = math.lcm(bankroll.denominator, (capped or 1).denominator)
    going, whole = {int(bankroll * per): 1}, 1
    stopped: list[tuple[Fraction, int, int]] = []
    for left in range(rounds, -1, -1):
        target = math.inf if plan.target is None else math.ceil(plan.target * per)
        most = math.inf if capped is None else int(capped * per)
        ended = [wealth for wealth in going if not (left and 0 < wealth < target)]
        bits = per.bit_length() + whole.bit_length()
        meter().check("states", len(stopped) + len(going) * len(gains), "play can reach {} states")
        meter().spend(
            40 + len(going) * len(gains) * (8 + bits // 500) + len(ended) * (300 + bits**2 // 5_000)
        )
        stopped += [(Fraction(wealth, per) - bankroll, going.pop(wealth), whole) for wealth in ended]
        if not going:
            break
        arrived: dict[int, int] = defaultdict(int)
        for wealth, weight in going.items():
            kept, staked = wealth * finer, int(min(wealth, most))
            for gain, share in zip(gains, weights, strict=True):
                arrived[kept + staked * gain] += weight * share
        going, per, whole = arrived, per * finer, whole * over
    ends: dict[Fraction, int] = defaultdict(int)
    for net, weight, then in stopped:
        ends[net] += weight * (whole // then)
    return ends
