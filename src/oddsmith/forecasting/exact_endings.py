"""How play ends, in exact fractions.

Flat staking is a power of a polynomial, or a walk between barriers if a player can stop. Proportional
staking with no target or table limit is a multinomial expansion. Anything else is a Markov chain, which is
stepped round by round or, with no horizon, solved as a linear system.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import cast

from oddsmith.forecasting.endings import ExactTotal, NetMoments, PlayEnding
from oddsmith.forecasting.moments import known, of_free_play
from oddsmith.forecasting.scales import LinearScale
from oddsmith.forecasting.stakings import (
    Compounding,
    Fate,
    Flat,
    Martingale,
    PlayerState,
    Proportional,
    Staking,
)
from oddsmith.limits import meter
from oddsmith.probability import moments
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import plus, times
from oddsmith.probability.markov import Chain, ChainMove, TransitionRow
from oddsmith.probability.sums import sum_of_copies
from oddsmith.probability.walks import endless_walk, stopped_walk

_Weights = Mapping[PlayerState, int]
_DENSE = 100
"""A polynomial is quicker than a table of states if it has no more than this many terms for each net."""
_BANDED = 12
"""Elimination beats a general solver while the longest rise times the longest fall is no more than this."""


def why_not_exact(staking: Staking) -> str:
    """Why the ending cannot be found in fractions, or "" if it can."""
    plan = staking.plan
    if plan.net.rest:
        return "the wager has endlessly many results"
    if plan.is_rounded:
        return "the Kelly fraction is not one"
    is_confined = isinstance(staking, Flat | Martingale) and None not in (plan.bankroll, plan.target)
    if plan.rounds is None and not is_confined and not staking.fate(staking.start):
        return "play can reach endlessly many states"
    return ""


def exact_ending(staking: Staking) -> PlayEnding:
    """The ending in fractions, for a staking of which `why_not_exact` has nothing to say."""
    plan = staking.plan
    shared = math.gcd(*plan.net.weights.values())
    weights, free = [plan.net.weights[net] // shared for net in plan.chances], None
    if isinstance(staking, Proportional):
        if plan.target is None and plan.rounds is not None:
            free = of_free_play(staking, plan.rounds, exact=True)
            ends = _products(staking.factors, weights, plan.rounds, staking.scale.bankroll)
        staking = Compounding(plan, staking.per_net * plan.stake, staking.scale.bankroll)
    if free is None:
        ends = _solved(staking, weights) if plan.rounds is None else _played(staking, weights, plan.rounds)

    points: dict[object, int] = defaultdict(int)
    fates: dict[Fate | None, int] = defaultdict(int)
    for state, weight in ends.items():
        points[state[0]] += weight
        fates[staking.fate(state)] += weight
    whole = sum(fates.values())
    total = Distribution(points, whole)
    assert isinstance(staking.scale, LinearScale)
    p_ruin, p_target = (Fraction(fates[fate], whole) for fate in (Fate.RUIN, Fate.TARGET))
    return PlayEnding(
        ExactTotal(total), staking.scale, p_ruin, p_target, free or _moments(total, staking.scale)
    )


def _moments(points: Distribution, scale: LinearScale) -> NetMoments:
    mean = times(points.mean, scale.unit)
    return NetMoments(
        known(mean), known(plus(mean, scale.bankroll)), known(times(points.variance, scale.unit**2))
    )


def _played(staking: Staking, weights: Sequence[int], rounds: int) -> _Weights:
    """The weight of each final state after so many rounds."""
    totals = None
    if isinstance(staking, Flat) and not staking.can_stop_within(rounds - 1):
        totals = sum_of_copies(dict(zip(map(int, staking.sizes), weights, strict=True)), rounds)
    elif isinstance(staking, Flat) and (sizes := _close_together(staking, weights)):
        totals = stopped_walk(sizes, rounds, staking.floor, staking.whole_ceiling)
    if totals is None:
        return _round_by_round(staking, weights, rounds)
    return {(points, 1): weight for points, weight in totals.items()}


def _close_together(staking: Flat, weights: Sequence[int]) -> dict[int, int] | None:
    """The weight of each step, if the steps are dense enough for a polynomial and play starts at all."""
    sizes = dict(zip(map(int, staking.sizes), weights, strict=True))
    is_dense = max(*sizes, 0) - min(*sizes, 0) <= _DENSE * len(sizes)
    return sizes if is_dense and not staking.fate(staking.start) else None


def _round_by_round(staking: Staking, weights: Sequence[int], rounds: int) -> _Weights:
    """Step the Markov chain forward, with a table of the weight of each state."""
    whole, moves = sum(weights), cache(staking.moves)
    bits = rounds * whole.bit_length()
    meter().reserve(bits, "the exact chances of so many rounds")
    going: dict[PlayerState, int] = {staking.start: 1}
    stopped: dict[PlayerState, int] = defaultdict(int)
    for left in range(rounds, 0, -1):
        meter().check(
            "states", moves.cache_info().currsize + len(going) * len(weights), "play can reach {} states"
        )
        meter().spend(20 + len(going) * len(weights) * (staking.cost + bits // 1_000))
        arrived: dict[PlayerState, int] = defaultdict(int)
        for state, weight in going.items():
            if not moves(state):
                stopped[state] += weight * whole**left
            for target, share in zip(moves(state), weights, strict=False):
                arrived[target] += weight * share
        if not (going := arrived):
            break
    for state, weight in going.items():
        stopped[state] += weight
    return stopped


def _products(
    factors: Sequence[Fraction], weights: Sequence[int], rounds: int, bankroll: Fraction
) -> _Weights:
    """The final states under proportional staking, by the multinomial count of each result."""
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
    ends: dict[PlayerState, int] = defaultdict(int)
    for _, wealth, weight in cases:
        ends[wealth - bankroll, 1] += weight
    return ends


def _solved(staking: Staking, weights: Sequence[int]) -> _Weights:
    """The weight of each final state when there is no horizon."""
    if (
        isinstance(staking, Flat)
        and (sizes := _close_together(staking, weights))
        and max(sizes) * -min(sizes) <= _BANDED
    ):
        ends = endless_walk(sizes, int(staking.floor), int(staking.whole_ceiling))
        return {(points, 1): weight for points, weight in ends.items()}
    nodes: dict[Hashable, TransitionRow] = {}
    waiting, whole, no_gain = [staking.start], sum(weights), moments.Moments(1, (), ())
    while waiting:
        if (state := waiting.pop()) not in nodes and (targets := staking.moves(state)):
            meter().check("loop_states", len(nodes), "play can reach {} states")
            meter().spend(len(targets) * staking.cost * 4)
            nodes[state] = TransitionRow(
                whole, [ChainMove(*move, no_gain) for move in zip(targets, weights, strict=True)]
            )
            waiting += targets
    chain = Chain(nodes)
    meter().check("cycle", max(map(len, chain.cycles), default=0), "play can go round among {} states")
    meter().spend(sum(len(cycle) ** 3 for cycle in chain.cycles) * (8 + whole.bit_length()) // 400)
    chances = {
        cast("PlayerState", end): found.mass for end, found in chain.ends({staking.start: 1}, 0).items()
    }
    common = math.lcm(*(chance.denominator for chance in chances.values()))
    return {end: int(chance * common) for end, chance in chances.items()}
