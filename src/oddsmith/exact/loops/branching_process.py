"""Solving a countdown that can also go up, such as free spins that retrigger, as a Galton–Watson process.

The count of passes left has no limit, so the chain has endlessly many states. But if all passes are alike,
each can be seen as the parent of the passes that it awards: one that changes the count by c has c + 1
children. The loop's total is then the sum over independent family trees, one for each pass left at the start,
and `probability.moments.branching_total` has its moments in closed form.

Passes are alike once the **phase** (the other names that a pass hands on, such as a multiplier) has stopped
changing. Until then the loop runs as a chain, in which the whole branching process is one move.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from oddsmith.errors import Fault
from oddsmith.exact.bounds import lazy_sums
from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.exact.loops import wide_accumulators
from oddsmith.exact.loops.expansion import Gain, expand, gain_of
from oddsmith.exact.loops.outcomes import LoopOutcome, LoopTruncation, with_tails
from oddsmith.exact.loops.passes import ExitState, LoopState, Passes
from oddsmith.exact.loops.shapes import Countdown
from oddsmith.exact.states import DOUBTFUL, GRADE, Key, States
from oddsmith.exact.steps import Runner
from oddsmith.model.evaluator import evaluate
from oddsmith.model.values import Names, brief
from oddsmith.probability.markov import ChainMove, State, TransitionRow
from oddsmith.probability.moments import Moments, branching_total
from oddsmith.probability.numbers import Number


class _Pass(NamedTuple):
    """The results of one pass, as weights out of `over`. Each gain starts with the change in the count."""

    gains: list[tuple[int, Gain]]
    over: int


class BranchingSolver:
    """Solves a countdown from any state after which all passes are alike.

    `outcomes` and `node` are the cached forms of `_outcomes` and `_node`.
    """

    def __init__(self, passes: Passes, run: Runner, truncation: LoopTruncation) -> None:
        self._passes, self._run, self._truncation = passes, run, truncation
        self._by_phase: dict[Key, _Pass | None] = {}
        self.outcomes, self.node = cache(self._outcomes), cache(self._node)

    def _node(self, state: State) -> TransitionRow | None:
        """A state's moves: the whole rest of the loop if that can be solved from here, and else one pass."""
        shape = self._passes.countdown
        if not shape or shape.kept or (outcomes := self.outcomes(state)) is None:
            return self._passes.node(state)
        over = math.lcm(*(outcome.over for outcome in outcomes))
        moves = [
            ChainMove(end, weight * (over // own), gain)
            for end, added, weight, own, _ in outcomes
            if (gain := self._passes.gain(added))
        ]
        return TransitionRow(over, moves)

    def _outcomes(self, state: State) -> list[LoopOutcome] | None:
        """The outcomes of the loop from `state`, or None if it is no branching process from there.

        It is one if all passes are alike, the counters can run on without limit, and the count is whole and
        falls by at most 1 a pass. An outcome adds to the accumulators, and then to the counters in
        `Countdown.kept`.
        """
        passes, shape = self._passes, self._passes.countdown
        if not shape or not isinstance(going := passes.meaning(state), LoopState):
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
            self._truncation.unsolved.setdefault(passes.loop, None)
            return None
        if len(shape.counters) == 1:
            before[min(shape.counters)] += -left if shape.counters <= shape.above.reads else left
        end = passes.number(ExitState(shape.label, tuple(before.items()), 0))
        return [outcome._replace(end=end) for outcome in _from(int(left), *each, self._truncation)]

    def _lasting_pass(self, shape: Countdown, before: Names) -> _Pass | None:
        """The pass from `before`, if it keeps the phase and the counters can run on without limit."""
        accumulators = self._passes.accumulators
        after = self._run(shape.one_pass, States.of(before | dict.fromkeys(accumulators, 0)))[None]
        rows = [(before | names, weights[0]) for names, weights in after]
        if any(x[GRADE] == DOUBTFUL or any(is_abstract(x[name]) for name in shape.counters) for x, _ in rows):
            return None
        changes = [(weight, shape.left(names) - shape.left(before)) for names, weight in rows]
        if not any(_runs_on(shape, before, names) for names, _ in rows):
            return None
        lasts = all(names[name] == before[name] for names, _ in rows for name in shape.phase)
        if lasts or shape.ignores_phase:
            _check_ends(Fraction(sum(weight * change for weight, change in changes), after.denominator))
        gains = []
        for (names, _), (weight, change) in zip(rows, changes, strict=True):
            added = [*(names[name] for name in accumulators), *(names[c] - before[c] for c in shape.kept)]
            if not lasts or (gain := gain_of([change, *added])) is None:
                return None
            gains.append((weight, gain))
        return _Pass(gains, after.denominator)


def _runs_on(shape: Countdown, before: Names, after: Names) -> bool:
    """Whether a pass moves the counters without lowering the count, so that they can grow for ever."""
    return shape.left(after) >= shape.left(before) and any(after[x] != before[x] for x in shape.counters)


def _check_ends(drift: Number) -> None:
    """Raise a fault unless the count falls on average, which is to say that the process is subcritical."""
    if drift >= 0:
        raise Fault(
            "this loop may never end" if drift else "this loop never ends on average",
            f"What is left to go changes by {brief(drift)} a pass on average. It must fall.",
        )


def _from(
    left: int, gains: list[tuple[int, Gain]], over: int, truncation: LoopTruncation
) -> list[LoopOutcome]:
    """The outcomes with `left` passes to go: moments from the closed form, and values from an expansion.

    The expansion runs on a chain whose state is just the count, and whose exit state is 0.
    """
    one_pass = Moments.total(gains, len(gains[0][1].first), over)
    if not (size := len(one_pass.first) - 1):
        return [LoopOutcome(0, (), 1, 1)]
    steps = [
        (int(g.first[0]), weight, Gain(1, g.first[1:], (), g.forms[1:], g.is_abstract)) for weight, g in gains
    ]

    total = branching_total(one_pass).summed(left)
    if truncation.sums and lazy_sums.can_be_summed(gain for *_, gain in steps):
        return [LoopOutcome(0, (lazy_sums.total_of_branching(steps, left, total),), 1, 1)]

    def moves_of(due: State) -> TransitionRow | None:
        assert isinstance(due, int)
        return (
            TransitionRow(over, [ChainMove(due + change, weight, gain) for change, weight, gain in steps])
            if due
            else None
        )

    rises = wide_accumulators.only_rises([gain for *_, gain in steps])
    expansion = expand({left: 1}, moves_of, size, truncation.cutoff, briefly=rises)
    if expansion.gave_up and rises:
        expansion = wide_accumulators.of_branching(steps, left, truncation.cutoff)
    truncation.gave_up |= expansion.gave_up
    return with_tails(expansion, {0: total}, {gain for *_, gain in steps})
