"""Solving a loop as an absorbing Markov chain with rewards.

A breadth-first search finds the states that can be reached. `probability.markov` then solves for the chance
of each exit state and the moments of the accumulators there, and `expansion` lists their values. If the
states are endless or too many, the loop is only expanded, and less is known of its tail.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from operator import add
from typing import TypeAlias

from oddsmith.advice import Text, Tip, joined
from oddsmith.errors import Fault, LimitError, listed, point
from oddsmith.exact.bounds import lazy_sums
from oddsmith.exact.bounds.affine_forms import ANYTHING, interval
from oddsmith.exact.loops import rounded, wide_accumulators
from oddsmith.exact.loops.expansion import Expansion, Gain, count_passes, expand, ranges
from oddsmith.exact.loops.outcomes import LoopOutcome, LoopTruncation, listed_in, with_chance, with_tails
from oddsmith.exact.loops.passes import LOST, ExitState, LoopState, Passes
from oddsmith.exact.loops.shapes import rising
from oddsmith.exact.states import ABSTRACT, DOUBTFUL, Key, shown_name
from oddsmith.limits import meter
from oddsmith.model.traversal import deals, spins
from oddsmith.model.values import brief
from oddsmith.probability.distribution import LEFT_OUT
from oddsmith.probability.markov import Chain, ChainMove, State, TransitionRow, lumped
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Bound, Number, is_number

MovesOf: TypeAlias = Callable[[State], TransitionRow | None]
"""Gives a state's moves, or None for an absorbing state."""

_SETTLING_PASSES = 20


class GrowthDetector:
    """A heuristic that stops the search early when a loop seems to have endlessly many states.

    A false alarm gives no wrong figure: the loop is then expanded without being solved.
    """

    def __init__(self, passes: Passes) -> None:
        self._passes, self._made = passes, -1
        self._controls, self._phases = set[Key](), set[Key]()
        self._highest: Bound = -math.inf

    def is_endless(self, found: Iterable[State]) -> bool:
        """Take in the new states of one more level of the search, and judge.

        The states seem endless if new ones still come after far more passes than there are distinct control
        states. Some name that does not affect control must then be growing on a cycle.
        """
        new = [going for going in map(self._passes.meaning, found) if isinstance(going, LoopState)]
        self._made += 1
        self._controls.update(map(self._passes.control, new))
        return self._keeps_rising(new) or self._made > 4 * len(self._controls) + _SETTLING_PASSES

    def _keeps_rising(self, new: list[LoopState]) -> bool:
        """Whether a countdown sets a new record after more passes than it has phases, and so rises on a
        cycle.
        """
        if not (shape := self._passes.countdown):
            return False
        self._phases.update(self._passes.control(going, without=shape.counters) for going in new)
        before = self._highest
        self._highest = max(before, *(shape.left(self._passes.names(going)) for going in new))
        return self._highest > before and self._made > len(self._phases) + _SETTLING_PASSES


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


_EXPLORING_SHARE = 0.25
_FOR_SLOTS = Text(
    "Cap the win after the loop, not in its test. If a multiplier changes too, limit the retriggers.\n",
    Tip.SIMULATE,
)
_NO_GAIN = Moments.of(())
_FEW_STATES = 50
"""Up to this many, it is not worth looking for states to merge."""


def chain_outcomes(
    passes: Passes, moves_of: MovesOf, start: Mapping[State, int], truncation: LoopTruncation, may_round: bool
) -> list[LoopOutcome]:
    """The outcomes of a loop that starts in these states with these weights.

    A loop that proves too large to solve is noted in `truncation.unsolved`, and is only expanded, now and in
    later attempts.
    """
    is_of_spins = bool(truncation.sums and spins(passes.loop.body))
    if (key := passes.loop) not in truncation.unsolved:
        try:
            with meter().on_the_side(_EXPLORING_SHARE):
                nodes = reachable(start, moves_of, GrowthDetector(passes).is_endless, passes.expect)
            chain = Chain(nodes or {})
            _check_ends(chain, passes)
            largest = max(map(len, chain.cycles), default=0)
            if (
                nodes
                and may_round
                and largest > meter().limits.cycle
                and not any(g.is_abstract for g in passes.gains)
            ):
                return rounded.of_chain(passes, nodes, start)
            meter().check("cycle", largest, "play can circle among {} states of this loop")
        except LimitError as error:
            point(error, passes.loop.span)
            error.hint = joined("\n", [passes.widest(), _FOR_SLOTS if is_of_spins else "", error.hint])
            truncation.unsolved[key] = error.with_traceback(None)
        else:
            if nodes:
                return _solved(passes, nodes, chain, start, truncation)
            truncation.unsolved[key] = None
    if is_of_spins:  # Passes that gain lazy sums cannot be expanded one by one.
        return [LoopOutcome(LOST, (), 1, 1)]
    return _only_listed(passes, start, truncation, truncation.unsolved[key])


def _only_listed(
    passes: Passes, start: Mapping[State, int], truncation: LoopTruncation, why: LimitError | None
) -> list[LoopOutcome]:
    """The outcomes by expansion alone, for a chain that could not be solved because of `why`.

    The tail has no known moments. It is an error if the expansion gives up while much chance is left.
    """
    try:
        expansion = expand(start, passes.node, len(passes.accumulators), truncation.cutoff)
    except LimitError as error:
        error.hint = joined("\n", [passes.widest(), error.hint])
        raise
    ends = {state: passes.meaning(state) for state in expansion.ends}
    sure = [state for state, end in ends.items() if isinstance(end, ExitState) and end.grade != DOUBTFUL]
    left = expansion.denominator - sum(sum(expansion.ends[state].values()) for state in sure)
    if expansion.gave_up and left >= LEFT_OUT * expansion.denominator:
        verdict = "is too large to solve" if why else "may never end, or is too large to solve"
        why = why or meter().refusal("loop_states", "it has endlessly many states", passes.widest())
        raise LimitError(f"this loop {verdict}: {why.message}", why.hint)
    truncation.gave_up |= expansion.gave_up
    outcomes = [outcome for outcome in listed_in(expansion) if outcome.end != LOST]
    if not left:
        return outcomes
    has_one_way_out = len(passes.loop.exits) == 1 and not deals(passes.loop.body)
    end, added = _beyond(passes, expansion) if has_one_way_out and len(sure) == len(ends) else (LOST, ())
    return [*outcomes, LoopOutcome(end, added, left, expansion.denominator)]


def _beyond(passes: Passes, expansion: Expansion) -> tuple[State, Key]:
    """The exit state and the gains of the tail of an unsolved loop that has one exit.

    A name that only rises is at least the least value that it had when the expansion stopped. Nothing is
    known of the others that the loop touches.
    """
    loop, only_rises = passes.loop, rising(passes.loop.body)
    reached = [
        passes.names(going)
        for going in map(passes.meaning, expansion.left_at)
        if isinstance(going, LoopState)
    ]
    names = dict.fromkeys(loop.writes.union(passes.carried).difference(passes.accumulators), ANYTHING)
    for name in only_rises.intersection(passes.carried):
        if reached and all(is_number(state[name]) and state[name] >= 0 for state in reached):
            names[name] = interval(min(state[name] for state in reached), math.inf)
    added = tuple(
        interval(
            min(accrued[i] for accrued in expansion.dropped) if name in only_rises else -math.inf, math.inf
        )
        for i, name in enumerate(passes.accumulators)
    )
    return passes.number(ExitState(min(loop.exits), tuple(names.items()), 0, ABSTRACT)), added


def _check_ends(chain: Chain, passes: Passes) -> None:
    """Raise a fault if play can reach a state from which it can never leave the loop."""
    if (state := chain.trap()) is not None and isinstance(going := passes.meaning(state), LoopState):
        held = [
            f"{name} is {brief(value)}"
            for key, value in passes.names(going).items()
            if (name := shown_name(key))
        ]
        raise Fault(
            "this loop may never end" + (f": it cannot once {listed(held)}" if held else ""),
            "Change something in each pass, so that its condition can fail.",
        )


def _solved(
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
    cutoff, rises = (
        truncation.cutoff if chain.cycles else Fraction(0),
        wide_accumulators.only_rises(passes.gains),
    )
    is_count = chain.cycles and len(passes.gains) == 1
    expansion = count_passes(nodes, start, next(iter(passes.gains)), cutoff) if is_count else None
    expansion = expansion or expand(start, nodes.get, size, cutoff, briefly=rises)
    if expansion.gave_up and rises:
        expansion = wide_accumulators.of_chain(nodes, start, cutoff)
    truncation.gave_up |= expansion.gave_up
    if not expansion.dropped:
        return listed_in(expansion)
    reaches = [ranges(chain, start, axis) for axis in range(size)]
    return with_tails(expansion, chain.ends(chances, size), passes.gains, reaches)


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
        any(move.gain.first)
        for cycle in map(set, chain.cycles)
        for state in cycle
        for move in nodes[state].moves
        if move.target in cycle
    )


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
