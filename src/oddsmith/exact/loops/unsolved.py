"""The outcomes of a loop whose states are endless, or too many to solve for.

It is listed pass by pass all the same. What is known of its tail then comes from elsewhere: exact moments
from `linear_names` where that applies, and otherwise just the range of each name, from `probes`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from oddsmith.advice import joined
from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import as_form, interval
from oddsmith.exact.loops.expansion import Expansion, expand
from oddsmith.exact.loops.linear_names import LinearSolver
from oddsmith.exact.loops.outcomes import LoopOutcome, LoopTruncation, listed_in, with_chance
from oddsmith.exact.loops.passes import LOST, ExitState, LoopState, Passes
from oddsmith.exact.loops.probes import covering, ranges_at_exits
from oddsmith.exact.states import ABSTRACT, DOUBTFUL
from oddsmith.limits import LITTLE, MUCH, Allowance, meter
from oddsmith.model.traversal import deals, spins
from oddsmith.model.values import Names
from oddsmith.probability.distribution import LEFT_OUT
from oddsmith.probability.markov import State
from oddsmith.probability.numbers import Bound


class UnsolvedLoop:
    """Finds the outcomes of a loop that cannot be solved as a chain."""

    def __init__(self, passes: Passes, truncation: LoopTruncation) -> None:
        self._passes, self._truncation = passes, truncation
        self._spins = bool(spins(passes.loop.body))
        self._has_lazy_gains = self._spins and bool(truncation.sums)
        self._for_ranges = Allowance(MUCH)

    @cached_property
    def _linear(self) -> LinearSolver | None:
        return LinearSolver.of(self._passes, self._truncation)

    def is_plainly_endless(self, state: State) -> bool:
        """Whether, from a state that has no `Descent` of its own, it is plain that the states are endless."""
        return self._linear is not None and self._linear.is_countdown(state)

    def outcomes(self, start: Mapping[State, int]) -> list[LoopOutcome]:
        """The listed outcomes and the tail.

        It is an error if the listing gives up with much chance left, unless the loop is known to end.
        """
        passes, linear = self._passes, self._linear
        totals = linear and linear.totals(start)
        is_too_large = not totals and self._truncation.unsolved.get(passes.loop)
        if is_too_large and self._has_lazy_gains and passes.changes_its_spins:
            raise self._refusal()  # To list it would take the same counts of screens, and more.
        expansion = self._expansion(start, is_solved=bool(totals))
        self._truncation.gave_up |= expansion.gave_up
        listed = [outcome for outcome in listed_in(expansion) if self._is_sure(outcome.end)]
        if not (left := expansion.denominator - sum(outcome.weight for outcome in listed)):
            return listed
        is_followed = all(map(self._is_sure, expansion.ends)) and not any(x.is_abstract for x in passes.gains)
        reached = self._covering(
            expansion if is_followed else Expansion.of_nothing(len(self._passes.accumulators), start)
        )
        if linear and totals and (tails := linear.tails(totals, listed, reached)):
            self._truncation.unsolved[passes.loop] = None
            return listed + (
                self._in_bands(tails, expansion) if self._spins and linear.rises(reached) else tails
            )
        if expansion.gave_up and left >= LEFT_OUT * expansion.denominator:
            raise self._refusal()
        return listed + self._bounded(reached, left, expansion.denominator)

    def _expansion(self, start: Mapping[State, int], *, is_solved: bool) -> Expansion:
        """The listed cases. Lazy sums cannot be added pass by pass, so with those at most losses are."""
        passes, share = self._passes, LITTLE if is_solved else MUCH
        if self._has_lazy_gains and not is_solved:
            return Expansion.of_nothing(len(passes.accumulators), start)
        try:
            return expand(
                start, passes.node, len(passes.accumulators), self._truncation.cutoff, share, passes.expect
            )
        except LimitError as error:
            error.hint = joined("\n", [passes.widest(), error.hint])
            raise

    def _in_bands(self, tails: list[LoopOutcome], expansion: Expansion) -> list[LoopOutcome]:
        """A large tail in parts, by the least that the one accumulator, which only rises, can be.

        The parts have no exact moments. So this is for reels, whose moments the engine takes from a count in
        which nothing is listed.
        """
        tail, *others = tails
        end, chance = self._passes.meaning(tail.end), Fraction(tail.weight, tail.over)
        if others or self._truncation.cutoff >= 1 or chance < LEFT_OUT:
            return tails
        assert isinstance(end, ExitState)
        whole, weights = as_form(tail.added[0]), Counter[tuple[Bound, int]]()
        for floor, weight, over in expansion.floors:
            weights[max(_rounded_down(floor), whole.low), over] += weight
        chances = defaultdict[Bound, Fraction](Fraction, {whole.low: chance})
        for (floor, over), weight in weights.items():
            chances[floor] += Fraction(weight, over)
            chances[whole.low] -= Fraction(weight, over)
        unsure = self._passes.number(end._replace(names=tuple(covering([dict(end.names)]).items())))
        return [
            with_chance(
                unsure, (interval(floor, whole.high, whole.square and whole.square * chance / own),), own
            )
            for floor, own in chances.items()
            if own
        ]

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
        with suppress(LimitError), self._for_ranges.drawn_on(LITTLE):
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
        error = LimitError(f"this loop {verdict}: {why.message}", why.hint)
        error.limit = why.limit
        return error


def _rounded_down(amount: Bound) -> Bound:
    """If it is 1 or more, to four binary digits, so that there are few bands."""
    if amount < 1:
        return amount
    spare = max(math.floor(amount).bit_length() - 4, 0)
    return math.floor(amount) >> spare << spare
