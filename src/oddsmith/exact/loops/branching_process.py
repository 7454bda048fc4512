"""Solving a countdown that can also go up, such as free spins that retrigger, as a Galton–Watson process.

The count of passes left has no limit, so the chain has endlessly many states. But if all passes are alike,
each can be seen as the parent of the passes that it awards: one that changes the count by c has c + 1
children. The loop's total is then that of independent family trees, one for each pass left at the start, and
`probability.affine_maps.of_family` has its moments.

Passes may become alike only after a while, as when a multiplier reaches its top. Until then the loop runs as
a chain, in which the whole branching process is one move.
"""

from __future__ import annotations

import math
from collections import defaultdict
from contextlib import suppress
from functools import cache, partial

from oddsmith.errors import LimitError
from oddsmith.exact.bounds import lazy_sums
from oddsmith.exact.loops import wide_accumulators
from oddsmith.exact.loops.countdowns import Countdowns, Descent
from oddsmith.exact.loops.expansion import Expansion, moment_map
from oddsmith.exact.loops.outcomes import LoopOutcome, LoopTruncation, listing, with_tails
from oddsmith.exact.loops.passes import ExitState, Passes
from oddsmith.limits import Allowance
from oddsmith.probability.affine_maps import MomentMap, of_family
from oddsmith.probability.markov import ChainMove, State, TransitionRow


def map_of_descent(descent: Descent, size: int) -> MomentMap | None:
    """What a whole descent does to the moments of `size` names. It is always known for accumulators."""
    by_children, over = defaultdict(list), sum(weight for _, weight, _ in descent.steps)
    for change, weight, gain in descent.steps:
        by_children[change + 1].append((weight, gain))
    family = of_family({k: moment_map(cases, size, over) for k, cases in by_children.items()})
    return family and family.repeated(descent.left)


class BranchingSolver:
    """Solves a loop from any state that has a `Descent`. `outcomes` is the cached form of `_outcomes`."""

    def __init__(self, passes: Passes, truncation: LoopTruncation) -> None:
        self._passes, self._truncation, self._countdowns = passes, truncation, Countdowns(passes)
        self._for_listing = Allowance(1)
        self.outcomes = cache(self._outcomes)

    def node(self, state: State) -> TransitionRow | None:
        """A state's moves: a whole descent if it has one, and else one pass."""
        if not self.has_descent(state):
            return self._passes.node(state)
        over = math.lcm(*(outcome.over for outcome in self.outcomes(state)))
        moves = [
            ChainMove(end, weight * (over // own), gain)
            for end, added, weight, own, _ in self.outcomes(state)
            if (gain := self._passes.gain(added))
        ]
        return TransitionRow(over, moves)

    def has_descent(self, state: State) -> bool:
        return self._countdowns.descent(state) is not None

    def finishes(self, state: State) -> bool:
        """Whether a descent from `state` takes play right out of the loop."""
        descent = self._countdowns.descent(state)
        return descent is not None and isinstance(self._passes.meaning(self._end(descent)), ExitState)

    def _end(self, descent: Descent) -> State:
        """Where a descent leads. With the test at the top, one more pass does nothing but leave."""
        match self._passes.node(descent.end):
            case TransitionRow(_, [ChainMove(target, _, gain)]) if not any(map(any, gain.second)):
                return target
        return descent.end

    def _outcomes(self, state: State) -> list[LoopOutcome]:
        """The outcomes of the descent from `state`."""
        descent, size = self._countdowns.descent(state), len(self._passes.accumulators)
        assert descent
        whole = map_of_descent(descent, size)
        assert whole
        (left, steps, _), end, total = descent, self._end(descent), whole.from_zero()
        gains = {gain for *_, gain in steps}
        if self._truncation.sums and lazy_sums.can_be_summed(gains):
            return [LoopOutcome(end, (lazy_sums.total_of_branching(steps, left, total),), 1, 1)]
        return [x._replace(end=end) for x in with_tails(self._expansion(descent), {0: total}, gains)]

    def _expansion(self, descent: Descent) -> Expansion:
        """List a descent on a chain whose state is just the count, and whose exit state is 0.

        All of a loop's descents share one allowance of steps, so that listing never costs it its moments.
        """
        left, steps, _ = descent
        over = sum(weight for _, weight, _ in steps)

        def moves_of(due: State) -> TransitionRow | None:
            assert isinstance(due, int)
            moves = [ChainMove(due + change, weight, gain) for change, weight, gain in steps]
            return TransitionRow(over, moves) if due else None

        by_value = partial(wide_accumulators.of_branching, steps, left)
        with suppress(LimitError), self._for_listing.drawn_on():
            return listing({left: 1}, moves_of, {gain for *_, gain in steps}, self._truncation, by_value)
        self._truncation.gave_up = True
        return Expansion.of_nothing(len(self._passes.accumulators), [left])
