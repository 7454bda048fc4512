"""Counting a loop in floats, where fractions would cost too much, and handing back proven bounds.

`probability.floats.flows` gives the least and the most that the chance of each outcome can be. The least
becomes its weight, so the rest of the round is counted exactly as ever. That only multiplies and adds
weights, so one number, the **rounding**, bounds the share by which any of them may be too low at the end.
An outcome too rare to be known so well, and the cases that were dropped as negligible, become doubtful.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import interval
from oddsmith.exact.loops.expansion import Expansion
from oddsmith.exact.loops.outcomes import LoopOutcome
from oddsmith.exact.loops.passes import ExitState, Passes
from oddsmith.exact.loops.schedules import LikePasses, Pass, Scheduler
from oddsmith.exact.loops.totals import Packing
from oddsmith.exact.states import DOUBTFUL, Key
from oddsmith.limits import MUCH, meter
from oddsmith.probability.distribution import Share
from oddsmith.probability.markov import State, TransitionRow
from oddsmith.probability.moments import Vector
from oddsmith.probability.numbers import Bound, Number, magnitude

_BOUNDED_FLOOR, _ENDLESS_FLOOR, _LISTING_FLOOR = 2.0**-200, 2.0**-100, 2.0**-60
"""A total of the accumulators is followed no further once its chance is under this."""
_NINE_DIGITS = 10**10
_PRECISION = 2**64
"""The rounding is a whole number over this."""
_ROUGHEST = 2**-28
"""An outcome whose bounds are further apart than this share does not count towards the rounding."""


def of_schedule(
    passes: Passes,
    scheduler: Scheduler,
    schedule: Sequence[Pass],
    packing: Packing,
    start: Mapping[State, int],
    over: int,
) -> list[LoopOutcome]:
    """The outcomes of a bounded loop that starts in these states, with these weights out of `over`."""
    from oddsmith.probability.floats import flows  # NumPy is slow to import, and small games do without it.

    by_kind: dict[LikePasses, list[Pass]] = defaultdict(list)
    for each in schedule:
        by_kind[each.kind].append(each)
    states = {state: None for kind in by_kind for state in kind.rows}
    flow = flows.ChanceFlow(states, start, over, packing.pack, packing.largest, _BOUNDED_FLOOR)
    for each in schedule:
        flow.step(each.kind.rows, each.kind.ends, lambda end: scheduler.end(end, [each]))  # noqa: B023
        if not flow.is_going:
            break
    found = {(end, packing.unpack(total)): share for (end, total), share in flow.ended().items()}
    if flow.dropped:
        added = _range(passes, map(packing.unpack, flow.dropped_totals), len(schedule), None)
        ends = {scheduler.end(end, made) for kind, made in by_kind.items() for end in kind.ends}
        _add_doubt(found, ends, added, flow.dropped)
    return _outcomes(passes, found, flows.ONE)


def of_chain(
    passes: Passes, nodes: Mapping[State, TransitionRow], start: Mapping[State, int]
) -> list[LoopOutcome]:
    """The outcomes of a chain whose states are all known, and whose gains are concrete.

    It is stepped until next to nothing is still going. If it has no accumulators, and that would take too
    long or leave a rare end without its digits, its linear system is solved instead.
    """
    from oddsmith.probability.floats import flows

    size, over, most = len(passes.accumulators), sum(start.values()), meter().limits.loop_states
    ends, packing = _ends(nodes), Packing([gain.first for gain in passes.gains], size, most)
    with meter().on_the_side(MUCH):
        flow = flows.ChanceFlow(nodes, start, over, packing.pack, packing.largest, _ENDLESS_FLOOR)
        half_life = flow.half_life(nodes, ends, briefly=not size)
        if half_life is None and not size:
            return _by_linear_system(passes, nodes, start)
        flow.finish(nodes, ends)
    found = {(end, packing.unpack(total)): share for (end, total), share in flow.ended().items()}
    if not size and any(found.get((end, ()), (0, 0))[0] < flow.dropped * _NINE_DIGITS for end in ends):
        with suppress(LimitError), meter().on_the_side(MUCH):
            return _by_linear_system(passes, nodes, start)
    if flow.dropped:
        # At least half of what is left stops in each half-life, so the passes to come have a mean square of
        # at most 6 half-lives squared.
        longest = half_life and Fraction(5, 2) * half_life
        _add_doubt(
            found,
            ends,
            _range(passes, map(packing.unpack, flow.dropped_totals), math.inf, longest),
            flow.dropped,
        )
    return _outcomes(passes, found, flows.ONE)


def listing(passes: Passes, nodes: Mapping[State, TransitionRow], start: Mapping[State, int]) -> Expansion:
    """Lower bounds for a chain that is also solved exactly, so that its tail can take what they lack."""
    from oddsmith.probability.floats import flows

    expansion = Expansion.of_nothing(len(passes.accumulators), start)
    packing = Packing([gain.first for gain in passes.gains], expansion.size, meter().limits.loop_states)
    flow = flows.ChanceFlow(nodes, start, sum(start.values()), packing.pack, packing.largest, _LISTING_FLOOR)
    with suppress(LimitError), meter().on_the_side(MUCH):
        flow.finish(nodes, _ends(nodes))
    ended = {(end, packing.unpack(total)): low for (end, total), (low, _) in flow.ended().items() if low}
    expansion.gave_up = True  # A smaller cutoff would not win back what rounding takes.
    return expansion.holding({flows.ONE: ended}, flows.ONE)


def _ends(nodes: Mapping[State, TransitionRow]) -> set[State]:
    return {move.target for row in nodes.values() for move in row.moves if move.target not in nodes}


def _by_linear_system(
    passes: Passes, nodes: Mapping[State, TransitionRow], start: Mapping[State, int]
) -> list[LoopOutcome]:
    from oddsmith.probability.floats import flows, systems

    solved = systems.chances_of_ends(nodes, start)
    return _outcomes(passes, {(end, ()): share for end, share in solved.items()}, flows.ONE)


def _range(passes: Passes, dropped: Iterable[Vector], most: Bound, typical: Number | None) -> Key:
    """What the accumulators can come to from the totals `dropped`, in at `most` so many more passes.

    `typical` is a bound on the root mean square of the number of those passes, if one is known.
    """
    added = []
    for axis, totals in enumerate(zip(*dropped, strict=True)):
        gains = [gain.first[axis] for gain in passes.gains]
        low = min(totals) + (most * min(gains) if min(gains) < 0 else 0)
        high = max(totals) + (most * max(gains) if max(gains) > 0 else 0)
        square = typical and (max(map(magnitude, totals)) + typical * max(map(magnitude, gains))) ** 2
        added.append(interval(low, high, square))
    return tuple(added)


def _add_doubt(
    found: dict[tuple[State, Key], Share], ends: Collection[State], added: Key, weight: int
) -> None:
    """Allow for cases of up to this weight, which may stop in any of the `ends`."""
    for end in ends:
        low, high = found.get((end, added), (0, 0))
        found[end, added] = low, high + weight


def _outcomes(passes: Passes, found: Mapping[tuple[State, Key], Share], over: int) -> list[LoopOutcome]:
    """Outcomes for these ranges of weights. What the rounding does not cover becomes doubtful."""
    widths = ((high - low) * _PRECISION // low + 1 for low, high in found.values() if low)
    width = max((each for each in widths if each <= _ROUGHEST * _PRECISION), default=1)
    rounding, outcomes = Fraction(width, _PRECISION), []
    for (state, added), (low, high) in found.items():
        if low:
            outcomes.append(LoopOutcome(state, added, low, over, rounding))
        if (high - low) * _PRECISION > width * low:
            end = passes.meaning(state)
            doubtful = passes.number(end._replace(grade=DOUBTFUL)) if isinstance(end, ExitState) else state
            outcomes.append(LoopOutcome(doubtful, added, high - low, over, rounding))
    return outcomes
