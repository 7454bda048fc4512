"""Solving a loop as an absorbing chain or, where its states are too many, only listing it."""

import math
from collections.abc import Mapping
from fractions import Fraction
from operator import add

from oddsmith.advice import Text, Tip, joined
from oddsmith.errors import Fault, LimitError, listed, point
from oddsmith.exact.bounds import lazy_sums
from oddsmith.exact.bounds.affine_forms import ANYTHING, somewhere
from oddsmith.exact.loops import wide_accumulators
from oddsmith.exact.loops.endings import Depth, Ending, listed_in, with_chance, with_remainders
from oddsmith.exact.loops.expansion import Gain, Listing, count_passes, follow, ranges
from oddsmith.exact.loops.passes import LOST, End, Going, Passes
from oddsmith.exact.loops.reachability import Growth, NodeOf, reachable
from oddsmith.exact.loops.shapes import rising
from oddsmith.exact.states import DOUBTFUL, OPEN, Key, shown_name
from oddsmith.limits import meter
from oddsmith.model.traversal import deals, spins
from oddsmith.model.values import brief
from oddsmith.probability.distribution import LEFT_OUT
from oddsmith.probability.markov import Chain, Move, Node, State
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Number, is_number

_EXPLORING_SHARE = 0.25
_FOR_SLOTS = Text(
    "Cap the win after the loop, not in its test. If a multiplier changes too, limit the retriggers.\n",
    Tip.SIMULATE,
)
_NO_GAIN = Moments.of(())


def chain_endings(passes: Passes, node_of: NodeOf, start: Mapping[State, int], depth: Depth) -> list[Ending]:
    """Solve the loop as an absorbing chain. One that is too large for that is only listed."""
    is_of_spins = bool(depth.sums and spins(passes.loop.body))
    if (key := passes.loop) not in depth.unsolved:
        try:
            with meter().on_the_side(_EXPLORING_SHARE):
                nodes = reachable(start, node_of, Growth(passes).is_endless)
            chain = Chain(nodes or {})
            _check_ends(chain, passes)
            largest = max(map(len, chain.cycles), default=0)
            meter().check("cycle", largest, "play can circle among {} states of this loop")
        except LimitError as error:
            point(error, passes.loop.span)
            error.hint = joined("\n", [passes.widest(), _FOR_SLOTS if is_of_spins else "", error.hint])
            depth.unsolved[key] = error.with_traceback(None)
        else:
            if nodes:
                return _solved(passes, nodes, chain, start, depth)
            depth.unsolved[key] = None
    if is_of_spins:  # Passes that gain open sums cannot be listed one by one.
        return [Ending(LOST, (), 1, 1)]
    return _only_listed(passes, start, depth, depth.unsolved[key])


def _only_listed(
    passes: Passes, start: Mapping[State, int], depth: Depth, why: LimitError | None
) -> list[Ending]:
    try:
        listing = follow(start, passes.node, len(passes.tallies), depth.cutoff)
    except LimitError as error:
        error.hint = joined("\n", [passes.widest(), error.hint])
        raise
    ends = {state: passes.meaning(state) for state in listing.ends}
    sure = [state for state, end in ends.items() if isinstance(end, End) and end.grade != DOUBTFUL]
    left = listing.denominator - sum(sum(listing.ends[state].values()) for state in sure)
    if listing.gave_up and left >= LEFT_OUT * listing.denominator:
        why = why or meter().refusal("loop_states", "it has endlessly many states", passes.widest())
        raise LimitError(f"this loop may never end, or is too large to solve: {why.message}", why.hint)
    depth.gave_up |= listing.gave_up
    endings = [ending for ending in listed_in(listing) if ending.end != LOST]
    if not left:
        return endings
    has_one_way_out = len(passes.loop.exits) == 1 and not deals(passes.loop.body)
    end, added = _beyond(passes, listing) if has_one_way_out and len(sure) == len(ends) else (LOST, ())
    return [*endings, Ending(end, added, left, listing.denominator)]


def _beyond(passes: Passes, listing: Listing) -> tuple[State, Key]:
    """How the cases that were not followed end: a name that only rises is at least where it got to."""
    loop, only_rises = passes.loop, rising(passes.loop.body)
    reached = [
        passes.names(going) for going in map(passes.meaning, listing.left_at) if isinstance(going, Going)
    ]
    names = dict.fromkeys(loop.writes.union(passes.carried).difference(passes.tallies), ANYTHING)
    for name in only_rises.intersection(passes.carried):
        if reached and all(is_number(state[name]) and state[name] >= 0 for state in reached):
            names[name] = somewhere(min(state[name] for state in reached), math.inf)
    added = tuple(
        somewhere(min(tally[i] for tally in listing.dropped) if name in only_rises else -math.inf, math.inf)
        for i, name in enumerate(passes.tallies)
    )
    return passes.number(End(min(loop.exits), tuple(names.items()), 0, OPEN)), added


def _check_ends(chain: Chain, passes: Passes) -> None:
    if (state := chain.trap()) is not None and isinstance(going := passes.meaning(state), Going):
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
    passes: Passes, nodes: dict[State, Node], chain: Chain, start: Mapping[State, int], depth: Depth
) -> list[Ending]:
    size, total = len(passes.tallies), sum(start.values())
    chances = {state: Fraction(weight, total) for state, weight in start.items()}
    if not size:
        return [with_chance(end, (), moments.mass) for end, moments in chain.ends(chances, 0).items()]
    if depth.sums and any(gain.is_open for gain in passes.gains) and lazy_sums.can_be_summed(passes.gains):
        totals = lazy_sums.totals_of_chain(nodes, chain, chances)
        return [with_chance(end, (tally,), chance) for end, (chance, tally) in totals.items()]
    if chain.cycles and not _is_endless(nodes, chain, passes.gains):
        return _with_tallies_as_state(nodes, chances, size)
    cutoff, rises = depth.cutoff if chain.cycles else Fraction(0), wide_accumulators.only_rises(passes.gains)
    is_count = chain.cycles and len(passes.gains) == 1
    listing = count_passes(nodes, start, next(iter(passes.gains)), cutoff) if is_count else None
    listing = listing or follow(start, nodes.get, size, cutoff, briefly=rises)
    if listing.gave_up and rises:
        listing = wide_accumulators.of_chain(nodes, start, cutoff)
    depth.gave_up |= listing.gave_up
    if not listing.dropped:
        return listed_in(listing)
    reaches = [ranges(chain, start, axis) for axis in range(size)]
    return with_remainders(listing, chain.ends(chances, size), passes.gains, reaches)


def _is_endless(nodes: dict[State, Node], chain: Chain, gains: set[Gain]) -> bool:
    """Whether the tallies can take endlessly many values."""
    return any(gain.is_open for gain in gains) or any(
        any(move.gain.first)
        for cycle in map(set, chain.cycles)
        for state in cycle
        for move in nodes[state].moves
        if move.target in cycle
    )


def _with_tallies_as_state(
    nodes: dict[State, Node], chances: Mapping[State, Number], size: int
) -> list[Ending]:
    def node_of(pair: State) -> Node | None:
        state, tally = _pair(pair)
        if state not in nodes:
            return None
        denominator, moves = nodes[state]
        meter().spend(10 * len(moves))
        return Node(
            denominator, [Move((to, tuple(map(add, tally, g.first))), w, _NO_GAIN) for to, w, g in moves]
        )

    start: dict[State, Number] = {(state, (0,) * size): chance for state, chance in chances.items()}
    ends = Chain(reachable(start, node_of) or {}).ends(start, 0)
    return [with_chance(*_pair(pair), moments.mass) for pair, moments in ends.items()]


def _pair(state: State) -> tuple[State, Key]:
    assert isinstance(state, tuple)
    return state[0], state[1]
