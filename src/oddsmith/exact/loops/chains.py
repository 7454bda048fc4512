"""Solving a loop as an absorbing Markov chain with rewards.

A breadth-first search finds the states that can be reached. `probability.markov` then solves for the chance
of each exit state and the moments of the accumulators there, and `expansion` lists their values. If the
states are endless or too many, the loop is left to `unsolved`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from operator import add
from typing import TypeAlias

from oddsmith.advice import joined
from oddsmith.errors import Fault, LimitError, listed, point
from oddsmith.exact.bounds import lazy_sums
from oddsmith.exact.loops import rounded, wide_accumulators
from oddsmith.exact.loops.expansion import Expansion, Gain, count_passes, expand, ranges
from oddsmith.exact.loops.growth import GrowthDetector
from oddsmith.exact.loops.outcomes import (
    LoopOutcome,
    LoopTruncation,
    listed_in,
    listing,
    with_chance,
    with_tails,
)
from oddsmith.exact.loops.passes import LoopState, Passes
from oddsmith.exact.states import Key, shown_name
from oddsmith.limits import MUCH, meter
from oddsmith.model.cascades import is_cascade, never_ending, steering
from oddsmith.model.screens import Screen
from oddsmith.model.values import brief
from oddsmith.probability.distribution import LEFT_OUT
from oddsmith.probability.markov import Chain, ChainMove, State, TransitionRow, lumped
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Number

MovesOf: TypeAlias = Callable[[State], TransitionRow | None]
"""Gives a state's moves, or None for an absorbing state."""


def reachable(
    start: Iterable[State],
    moves_of: MovesOf,
    is_endless: Callable[[Iterable[State]], bool] = lambda _: False,
    expect: Callable[[Iterable[State]], None] = lambda _: None,
) -> dict[State, TransitionRow] | None:
    """Every transient state that play can reach, with its moves. None once they are judged endless.

    `expect` is told of each level of the search before its moves are asked for.
    """
    nodes: dict[State, TransitionRow] = {}
    level = list(start)
    while True:
        expect(level)
        if not (found := {state: node for state in level if (node := moves_of(state))}):
            return nodes
        if is_endless(found):
            return None
        nodes |= found
        level = list(
            {move.target: None for node in found.values() for move in node.moves if move.target not in nodes}
        )
        meter().check("loop_states", len(nodes), "this loop has at least {} states")


_NO_GAIN = Moments.of(())
_FEW_STATES = 50
"""Up to this many, it is not worth looking for states to merge."""
_FEW_MOVES = 2_000
"""Up to this many, it is not worth importing NumPy."""


def chain_outcomes(
    passes: Passes, moves_of: MovesOf, start: Mapping[State, int], truncation: LoopTruncation, may_round: bool
) -> list[LoopOutcome] | None:
    """The outcomes of a loop that starts in these states with these weights, or None if it cannot be solved.

    That is noted in `truncation.unsolved`, so that later attempts do not try again.
    """
    if (key := passes.loop) not in truncation.unsolved:
        try:
            with meter().on_the_side(MUCH):
                nodes = reachable(start, moves_of, GrowthDetector(passes).is_endless, passes.expect)
            chain = Chain(nodes or {})
            check_ends(chain, passes)
            largest = max(map(len, chain.cycles), default=0)
            limits, steps = meter().limits, chain.steps_to_solve(len(passes.accumulators))
            is_large = largest > limits.cycle or steps > limits.steps
            if nodes and is_large and may_round and not any(gain.is_abstract for gain in passes.gains):
                return rounded.of_chain(passes, nodes, start)
            meter().check("cycle", largest, "play can circle among {} states of this loop")
        except LimitError as error:
            point(error, passes.loop.span)
            error.hint = joined("\n", [passes.widest(), passes.advice, error.hint])
            truncation.unsolved[key] = error.with_traceback(None)
        else:
            if nodes:
                return solved_chain(passes, nodes, chain, start, truncation)
            truncation.unsolved[key] = None
    return None


def check_ends(chain: Chain, passes: Passes) -> None:
    """Raise a fault if play can reach a state from which it can never leave the loop."""
    if (state := chain.trap()) is not None and isinstance(going := passes.meaning(state), LoopState):
        if is_cascade(passes.loop) and steering(passes.loop):
            raise never_ending(*(value for value in going.values if isinstance(value, Screen)))
        held = [
            f"{name} is {brief(value)}"
            for key, value in passes.names(going).items()
            if (name := shown_name(key))
        ]
        raise Fault(
            "this loop may never end" + (f": it cannot once {listed(held)}" if held else ""),
            "Change something in each pass, so that its condition can fail.",
        )


def solved_chain(
    passes: Passes,
    nodes: dict[State, TransitionRow],
    chain: Chain,
    start: Mapping[State, int],
    truncation: LoopTruncation,
) -> list[LoopOutcome]:
    """The outcomes of a chain whose states are all known, by the first of these that applies:

    1. With no accumulators, the chances of the exit states are all that is needed.
    2. A sum of the wins of reels stays unlisted, as a lazy sum.
    3. If no cycle gains anything, the accumulators have finitely many values, and can join the state.
    4. Otherwise expand: to the end if there is no cycle, and else to the cutoff, with a tail.
    """
    size, total = len(passes.accumulators), sum(start.values())
    if size and len(nodes) > _FEW_STATES:
        nodes, chain, start = _lumped(nodes, chain, start)
    chances = {state: Fraction(weight, total) for state, weight in start.items()}
    if not size:
        return [with_chance(end, (), moments.mass) for end, moments in chain.ends(chances, 0).items()]
    if (
        truncation.sums
        and any(gain.is_abstract for gain in passes.gains)
        and lazy_sums.can_be_summed(passes.gains)
    ):
        totals = lazy_sums.totals_of_chain(nodes, chain, chances)
        return [with_chance(end, (accrued,), chance) for end, (chance, accrued) in totals.items()]
    if chain.cycles and not _is_endless(nodes, chain, passes.gains):
        return _with_accumulators_as_state(nodes, chances, size)
    if chain.cycles:
        by_value = partial(_by_value, passes, nodes, start)
        expansion = count_passes(nodes, start, passes.gains, truncation.cutoff)
        expansion = expansion or listing(start, nodes.get, passes.gains, truncation, by_value)
    else:
        expansion = expand(start, nodes.get, size, Fraction(0))
    if not expansion.dropped:
        return listed_in(expansion)
    reaches = [ranges(chain, start, axis) for axis in range(size)]
    return with_tails(expansion, chain.ends(chances, size), passes.gains, reaches)


def _by_value(
    passes: Passes, nodes: dict[State, TransitionRow], start: Mapping[State, int], cutoff: Fraction
) -> Expansion:
    """List one accumulator, with its weights rounded down. Floats are far quicker, but they lose more."""
    if sum(len(row.moves) for row in nodes.values()) <= _FEW_MOVES:
        return wide_accumulators.of_chain(nodes, start, cutoff)
    in_floats = rounded.listing(passes, nodes, start)
    if in_floats.listed > 1 - LEFT_OUT:
        return in_floats
    return max(in_floats, wide_accumulators.of_chain(nodes, start, cutoff), key=lambda each: each.listed)


def _lumped(
    nodes: dict[State, TransitionRow], chain: Chain, start: Mapping[State, int]
) -> tuple[dict[State, TransitionRow], Chain, Mapping[State, int]]:
    """The same chain and start, with one state for all that have the same future."""
    lumps = chain.lumps()
    if len(kept := dict.fromkeys(lumps.values())) == len(nodes):
        return nodes, chain, start
    fewer, weights = {state: lumped(nodes[state], lumps) for state in kept}, Counter[State]()
    for state, weight in start.items():
        weights[lumps[state]] += weight
    return fewer, Chain(fewer), weights


def _is_endless(nodes: dict[State, TransitionRow], chain: Chain, gains: set[Gain]) -> bool:
    """Whether the accumulators can take endlessly many values: a gain is abstract, or a cycle gains."""
    return any(gain.is_abstract for gain in gains) or any(
        _has_uneven_gains(nodes, cycle) for cycle in chain.cycles
    )


def _has_uneven_gains(nodes: dict[State, TransitionRow], cycle: list[State]) -> bool:
    """Whether two ways from one of these states to another can gain different amounts."""
    inside, waiting = set(cycle), [cycle[0]]
    gained = {cycle[0]: tuple(0 * x for x in nodes[cycle[0]].moves[0].gain.first)}
    while waiting:
        for target, _, gain in nodes[state := waiting.pop()].moves:
            if target in inside:
                waiting += [] if target in gained else [target]
                total = tuple(map(add, gained[state], gain.first))
                if gained.setdefault(target, total) != total:
                    return True
    return False


def _with_accumulators_as_state(
    nodes: dict[State, TransitionRow], chances: Mapping[State, Number], size: int
) -> list[LoopOutcome]:
    """Solve the larger chain whose states are pairs of a state and the accumulators. It leaves no tail."""

    def moves_of(pair: State) -> TransitionRow | None:
        state, accrued = _pair(pair)
        if state not in nodes:
            return None
        denominator, moves = nodes[state]
        meter().spend(10 * len(moves))
        return TransitionRow(
            denominator,
            [ChainMove((to, tuple(map(add, accrued, g.first))), w, _NO_GAIN) for to, w, g in moves],
        )

    start: dict[State, Number] = {(state, (0,) * size): chance for state, chance in chances.items()}
    ends = Chain(reachable(start, moves_of) or {}).ends(start, 0)
    return [with_chance(*_pair(pair), moments.mass) for pair, moments in ends.items()]


def _pair(state: State) -> tuple[State, Key]:
    assert isinstance(state, tuple)
    return state[0], state[1]
