"""Loops whose count of passes left can rise without limit, such as free spins that retrigger."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from oddsmith.errors import Fault
from oddsmith.exact.bounds import lazy_sums
from oddsmith.exact.bounds.affine_forms import is_open
from oddsmith.exact.loops import wide_accumulators
from oddsmith.exact.loops.endings import Depth, Ending, with_remainders
from oddsmith.exact.loops.expansion import Gain, follow, gain_of
from oddsmith.exact.loops.passes import End, Going, Passes, Run
from oddsmith.exact.loops.shapes import Countdown
from oddsmith.exact.states import DOUBTFUL, GRADE, Key, States
from oddsmith.model.evaluator import evaluate
from oddsmith.model.values import Names, brief
from oddsmith.probability.markov import Move, Node, State
from oddsmith.probability.moments import Moments, branching_total
from oddsmith.probability.numbers import Number


class _Pass(NamedTuple):
    """The first of each of its gains is the change in the count."""

    gains: list[tuple[int, Gain]]
    over: int


class Branches:
    """Solves a loop from any state after which its passes are all alike."""

    def __init__(self, passes: Passes, run: Run, depth: Depth) -> None:
        self._passes, self._run, self._depth = passes, run, depth
        self._by_phase: dict[Key, _Pass | None] = {}
        self.endings, self.node = cache(self._endings), cache(self._node)

    def _node(self, state: State) -> Node | None:
        """One pass or, where the rest of the loop can be solved, all of that as one move."""
        shape = self._passes.countdown
        if not shape or shape.kept or (endings := self.endings(state)) is None:
            return self._passes.node(state)
        over = math.lcm(*(ending.over for ending in endings))
        moves = [
            Move(end, weight * (over // own), gain)
            for end, added, weight, own in endings
            if (gain := self._passes.gain(added))
        ]
        return Node(over, moves)

    def _endings(self, state: State) -> list[Ending] | None:
        """None unless the counters can run on, and the count falls by at most one. They add to `kept` too."""
        passes, shape = self._passes, self._passes.countdown
        if not shape or not isinstance(going := passes.meaning(state), Going):
            return None
        left = shape.left(before := passes.names(going))
        if left <= 0 or not all(evaluate(test, before) for test in shape.provided):
            return None
        if (
            key := tuple(before[name] for name in before if name not in shape.counters)
        ) not in self._by_phase:
            self._by_phase[key] = self._lasting_pass(shape, before)
        if (each := self._by_phase[key]) is None:
            return None
        changes = [gain.first[0] for _, gain in each.gains]
        if min(changes) < -1 or any(number.denominator != 1 for number in (left, *changes)):
            self._depth.unsolved.setdefault(passes.loop, None)
            return None
        if len(shape.counters) == 1:
            before[min(shape.counters)] += -left if shape.counters <= shape.above.reads else left
        end = passes.number(End(shape.label, tuple(before.items()), 0))
        return [ending._replace(end=end) for ending in _from(int(left), *each, self._depth)]

    def _lasting_pass(self, shape: Countdown, before: Names) -> _Pass | None:
        """The pass from here, if the counters can run on without end and every later one is like it."""
        tallies = self._passes.tallies
        after = self._run(shape.one_pass, States.of(before | dict.fromkeys(tallies, 0)))[None]
        rows = [(before | names, weights[0]) for names, weights in after]
        if any(x[GRADE] == DOUBTFUL or any(is_open(x[name]) for name in shape.counters) for x, _ in rows):
            return None
        changes = [(weight, shape.left(names) - shape.left(before)) for names, weight in rows]
        if not any(_runs_on(shape, before, names) for names, _ in rows):
            return None
        lasts = all(names[name] == before[name] for names, _ in rows for name in shape.phase)
        if lasts or shape.ignores_phase:
            _check_ends(Fraction(sum(weight * change for weight, change in changes), after.denominator))
        gains = []
        for (names, _), (weight, change) in zip(rows, changes, strict=True):
            added = [*(names[tally] for tally in tallies), *(names[c] - before[c] for c in shape.kept)]
            if not lasts or (gain := gain_of([change, *added])) is None:
                return None
            gains.append((weight, gain))
        return _Pass(gains, after.denominator)


def _runs_on(shape: Countdown, before: Names, after: Names) -> bool:
    """Whether a pass moves the counters and leaves as much to go, so that it can do so for ever."""
    return shape.left(after) >= shape.left(before) and any(after[x] != before[x] for x in shape.counters)


def _check_ends(drift: Number) -> None:
    if drift >= 0:
        raise Fault(
            "this loop may never end" if drift else "this loop never ends on average",
            f"What is left to go changes by {brief(drift)} a pass on average. It must fall.",
        )


def _from(left: int, gains: list[tuple[int, Gain]], over: int, depth: Depth) -> list[Ending]:
    """The count is the state, and state 0 is the end."""
    one_pass = Moments.total(gains, len(gains[0][1].first), over)
    if not (size := len(one_pass.first) - 1):
        return [Ending(0, (), 1, 1)]
    steps = [
        (int(g.first[0]), weight, Gain(1, g.first[1:], (), g.forms[1:], g.is_open)) for weight, g in gains
    ]

    total = branching_total(one_pass).summed(left)
    if depth.sums and lazy_sums.can_be_summed(gain for *_, gain in steps):
        return [Ending(0, (lazy_sums.total_of_branching(steps, left, total),), 1, 1)]

    def node_of(due: State) -> Node | None:
        assert isinstance(due, int)
        return (
            Node(over, [Move(due + change, weight, gain) for change, weight, gain in steps]) if due else None
        )

    rises = wide_accumulators.only_rises([gain for *_, gain in steps])
    listing = follow({left: 1}, node_of, size, depth.cutoff, briefly=rises)
    if listing.gave_up and rises:
        listing = wide_accumulators.of_branching(steps, left, depth.cutoff)
    depth.gave_up |= listing.gave_up
    return with_remainders(listing, {0: total}, {gain for *_, gain in steps})
