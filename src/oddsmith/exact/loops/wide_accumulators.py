"""Listing one accumulator that has too many values for `expansion`, such as the win of free spins.

The accumulator must only rise. A chain is swept in order of the accumulator's value, and a branching process
is expanded as the power series of its generating function. Both work in fixed point: weights are rounded down
to one denominator, and the tail takes the loss. So the moments stay exact, and each listed chance has a
bound.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from heapq import heappop, heappush

from oddsmith.exact.bounds.lazy_sums import branching_pgf
from oddsmith.exact.loops.expansion import Expansion, Gain
from oddsmith.limits import MUCH, meter
from oddsmith.probability.generating_functions import SeriesExpander
from oddsmith.probability.markov import State, TransitionRow
from oddsmith.probability.moments import Vector
from oddsmith.probability.numbers import Number, tidy

_GUARD_BITS = 36
_FIRST_LENGTH = 512


def only_rises(gains: Collection[Gain]) -> bool:
    """Whether there is one accumulator, and every gain is a concrete number, 0 or more."""
    return all(len(gain.first) == 1 and not gain.is_abstract and gain.first[0] >= 0 for gain in gains)


def _scale(cutoff: Fraction) -> int:
    """The fixed denominator: a power of 2 so large that rounding loses far less than `cutoff`."""
    return 1 << int(1 / cutoff).bit_length() + _GUARD_BITS


def _expansion(ends: Mapping[State, Mapping[Number, int]], cutoff: Fraction) -> Expansion:
    rows: dict[State, dict[Vector, int]] = {
        end: {(accrued,): weight for accrued, weight in found.items()} for end, found in ends.items()
    }
    scale, listed = _scale(cutoff), sum(sum(found.values()) for found in ends.values())
    return Expansion(1, rows, scale, dropped={(0,)}, gave_up=scale - listed >= cutoff * scale)


def of_branching(steps: Sequence[tuple[int, int, Gain]], left: int, cutoff: Fraction) -> Expansion:
    """Expand a branching process that has `left` passes to go. Its exit state is 0.

    `steps` has, for each result of a pass, the change in the count, the weight and the gain.
    """
    pgf, unit = branching_pgf(steps, left)
    series = SeriesExpander(float(cutoff) / 100 / left).far_enough(pgf, _FIRST_LENGTH, cutoff / 2)[1]
    scale = _scale(cutoff)
    weights = {tidy(steps * unit): weight * scale // series.over for steps, weight in series.items().items()}
    return _expansion({0: {accrued: weight for accrued, weight in weights.items() if weight}}, cutoff)


def of_chain(nodes: Mapping[State, TransitionRow], start: Mapping[State, int], cutoff: Fraction) -> Expansion:
    """Expand a chain value by value, from the lowest. The accumulator never falls, so none comes twice."""
    left = scale = _scale(cutoff)
    first = {state: weight * scale // sum(start.values()) for state, weight in start.items()}
    waiting: dict[Number, dict[State, int]] = {0: first}
    ends: dict[State, dict[Number, int]] = defaultdict(dict)
    heap: list[Number] = [0]
    last_step, enough = meter().steps + MUCH * meter().limits.steps, int(cutoff * scale)
    for _ in range(meter().limits.rows):
        if not heap or left < enough or meter().steps > last_step:
            break
        accrued = heappop(heap)
        for state, weight in _visits(nodes, waiting.pop(accrued)).items():
            if state not in nodes:
                ends[state][accrued], left = weight, left - weight
                continue
            over, moves = nodes[state]
            meter().spend(3 * len(moves))
            for target, ways, gain in moves:
                if gain.first[0] and (share := weight * ways // over):
                    if (later := accrued + gain.first[0]) not in waiting:
                        waiting[later] = defaultdict(int)
                        heappush(heap, later)
                    waiting[later][target] += share
    return _expansion(ends, cutoff)


def _visits(nodes: Mapping[State, TransitionRow], arriving: dict[State, int]) -> dict[State, int]:
    """The weight that passes through each state, when `arriving` follows the moves that gain nothing."""
    visits: dict[State, int] = defaultdict(int)
    while arriving:
        weights, arriving = arriving, defaultdict(int)
        for state, weight in weights.items():
            over, moves = nodes.get(state, (1, ()))
            meter().spend(len(moves) + 4)
            idle = [(target, ways) for target, ways, gain in moves if not gain.first[0]]
            with_returns = weight * over // (over - sum(ways for target, ways in idle if target == state))
            visits[state] += with_returns
            for target, ways in idle:
                if target != state and (share := with_returns * ways // over):
                    arriving[target] += share
    return visits
