"""The outcomes of a loop whose states are endless, or too many to solve for.

It is listed pass by pass all the same. What is known of its tail then comes from elsewhere: exact moments
from `linear_names` where that applies, and otherwise just the range of each name, from `probes`.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from oddsmith.advice import joined
from oddsmith.errors import LimitError
from oddsmith.exact.loops.expansion import Expansion, expand
from oddsmith.exact.loops.linear_names import LinearSolver
from oddsmith.exact.loops.outcomes import LoopOutcome, LoopTruncation, listed_in
from oddsmith.exact.loops.passes import LOST, ExitState, LoopState, Passes
from oddsmith.exact.loops.probes import covering, ranges_at_exits
from oddsmith.exact.states import ABSTRACT, DOUBTFUL
from oddsmith.limits import LITTLE, MUCH, meter
from oddsmith.model.traversal import deals, spins
from oddsmith.model.values import Names
from oddsmith.probability.distribution import LEFT_OUT
from oddsmith.probability.markov import State


class UnsolvedLoop:
    """Finds the outcomes of a loop that cannot be solved as a chain."""

    def __init__(self, passes: Passes, truncation: LoopTruncation) -> None:
        self._passes, self._truncation = passes, truncation
        self._has_lazy_gains = bool(truncation.sums and spins(passes.loop.body))

    @cached_property
    def _linear(self) -> LinearSolver | None:
        return LinearSolver.of(self._passes, self._truncation)

    def is_foreseen(self, state: State) -> bool:
        """Whether, from a state that has no `Descent` of its own, it is plain that the states are endless."""
        return self._linear is not None and self._linear.is_countdown(state)

    def outcomes(self, start: Mapping[State, int]) -> list[LoopOutcome]:
        """It is an error if the listing gives up with much chance left, unless the loop is known to end."""
        passes, linear = self._passes, self._linear
        totals = linear and linear.totals(start)
        expansion = self._expansion(start, LITTLE if totals else MUCH)
        self._truncation.gave_up |= expansion.gave_up
        listed = [outcome for outcome in listed_in(expansion) if self._is_sure(outcome.end)]
        if not (left := expansion.denominator - sum(outcome.weight for outcome in listed)):
            return listed
        is_followed = all(map(self._is_sure, expansion.ends))
        reached = self._covering(
            expansion if is_followed else Expansion.of_nothing(len(self._passes.accumulators), start)
        )
        if linear and totals and (tails := linear.tails(totals, listed, reached)):
            self._truncation.unsolved[passes.loop] = None
            return listed + tails
        if expansion.gave_up and left >= LEFT_OUT * expansion.denominator:
            raise self._refusal()
        return listed + self._bounded(reached, left, expansion.denominator)

    def _expansion(self, start: Mapping[State, int], share: float) -> Expansion:
        if self._has_lazy_gains:  # Lazy sums cannot be added up pass by pass.
            return Expansion.of_nothing(len(self._passes.accumulators), start)
        passes = self._passes
        try:
            return expand(
                start, passes.node, len(passes.accumulators), self._truncation.cutoff, share, passes.expect
            )
        except LimitError as error:
            error.hint = joined("\n", [passes.widest(), error.hint])
            raise

    def _is_sure(self, state: State) -> bool:
        return isinstance(end := self._passes.meaning(state), ExitState) and end.grade != DOUBTFUL

    def _covering(self, expansion: Expansion) -> Names:
        """Values that cover the carried names and the accumulators of all the cases that were dropped."""
        passes = self._passes
        going = (passes.names(x) for x in map(passes.meaning, expansion.left_at) if isinstance(x, LoopState))
        return covering(
            [*going, *(dict(zip(passes.accumulators, x, strict=True)) for x in expansion.dropped)]
        )

    def _bounded(self, reached: Names, left: int, over: int) -> list[LoopOutcome]:
        """The tail, by its ranges alone. It is doubtful unless there is just one way for it to go."""
        passes, exits = self._passes, dict[int, Names]()
        with suppress(LimitError), meter().on_the_side(LITTLE):
            exits = ranges_at_exits(passes, reached)
        is_certain = len(exits) == 1 and not deals(passes.loop.body) and not self._has_lazy_gains
        tails = []
        for label, names in exits.items():
            added = tuple(names.pop(name, 0) for name in passes.accumulators)
            end = ExitState(label, tuple(names.items()), 0, ABSTRACT if is_certain else DOUBTFUL)
            tails.append(LoopOutcome(passes.number(end), added, left, over))
        return tails or [LoopOutcome(LOST, (), left, over)]

    def _refusal(self) -> LimitError:
        why = self._truncation.unsolved.get(self._passes.loop)
        verdict = "is too large to solve" if why else "may never end, or is too large to solve"
        why = why or meter().refusal("loop_states", "it has endlessly many states", self._passes.widest())
        return LimitError(f"this loop {verdict}: {why.message}", why.hint)
