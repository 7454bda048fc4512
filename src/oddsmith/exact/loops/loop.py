"""The entry point for loops: from the table of states before a loop to the tables after it.

It splits the names into the loop's state, its accumulators and the rest, and chooses how to find the
outcomes. Each outcome is then put back together with the names that the loop did not touch.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeAlias

from oddsmith.errors import Fault
from oddsmith.exact.bounds.affine_forms import ANYTHING, is_abstract, linear
from oddsmith.exact.loops import shapes
from oddsmith.exact.loops.branching_process import BranchingSolver
from oddsmith.exact.loops.chains import chain_outcomes
from oddsmith.exact.loops.outcomes import LoopOutcome, LoopTruncation
from oddsmith.exact.loops.passes import LOST, ExitState, LoopState, Passes
from oddsmith.exact.loops.phased_countdowns import phased_outcomes
from oddsmith.exact.loops.stepping import Stepper
from oddsmith.exact.loops.unsolved import UnsolvedLoop
from oddsmith.exact.states import ABSTRACT, DOUBTFUL, GRADE, ORIGINS, Key, States, StatesBuilder
from oddsmith.exact.steps import Runner
from oddsmith.model.nodes import Loop
from oddsmith.model.traversal import deals
from oddsmith.model.values import Names, Value
from oddsmith.probability.markov import State
from oddsmith.probability.numbers import Number

_Start: TypeAlias = tuple[tuple[State, int], ...]
"""The states in which a loop may start, with their weights."""
_FEW_STARTS = 8


class LoopSolver:
    """Counts one loop, for tables of states that have the given `names`.

    The chain holds only the names that the loop touches, so rows that differ in other names share one
    solution.
    """

    def __init__(self, loop: Loop, names: tuple[str, ...], run: Runner, truncation: LoopTruncation) -> None:
        self._loop, self._deals, self._truncation = loop, deals(loop.body), truncation
        touched = loop.keep & (loop.reads | loop.writes) & set(names)
        accumulators = shapes.accumulators(loop.body) & touched
        self._passes = Passes(loop, sorted(touched - accumulators), sorted(accumulators), run)
        self._others = [name for name in names if name not in self._passes.carried]
        self._stepper = Stepper.of(self._passes)
        self._branching = BranchingSolver(self._passes, truncation)
        self._unsolved = UnsolvedLoop(self._passes, truncation)
        self._outcomes = cache(self._find_outcomes)

    def apply(self, states: States, into: Callable[[int], StatesBuilder]) -> None:
        """Add the states in which the loop ends to the builder for the label that they leave by."""
        passes = self._passes
        groups: dict[tuple[Key, int], dict[State, int]] = defaultdict(lambda: defaultdict(int))
        for names, weights in states:
            values = tuple(names[name] for name in passes.carried)
            if is_abstract(values) or (self._deals and names[GRADE] == DOUBTFUL):
                self._lose(names, weights, 1, into)
                continue
            for dealt, weight in weights.items():
                outside = dealt % ORIGINS if self._deals else dealt
                others = tuple(names[name] for name in self._others)
                groups[others, outside][passes.number(LoopState(values, dealt - outside))] += weight
        roundings = [
            self._from_group(dict(zip(self._others, others, strict=True)), dealt, start, into)
            for (others, dealt), start in groups.items()
        ]
        self._truncation.rounding += max(roundings, default=0) * (1 + self._truncation.rounding)

    def _from_group(
        self, names: Names, dealt: int, start: Mapping[State, int], into: Callable[[int], StatesBuilder]
    ) -> Number:
        """Run the loop for the rows that agree on `names`, which are outside the chain's state, and on
        `dealt`. It gives the `LoopOutcome.rounding` of the result.

        `start` has their weights by state of the chain. Dividing out the common factor lets groups whose
        weights are in proportion share one cached solution.
        """
        shared, total = math.gcd(*start.values()), sum(start.values())
        try:
            outcomes = self._outcomes(tuple((state, weight // shared) for state, weight in start.items()))
        except Fault:
            if names[GRADE] != DOUBTFUL:
                raise
            outcomes = [LoopOutcome(LOST, (), 1, 1)]
        for state, added, weight, over, _ in outcomes:
            if not isinstance(end := self._passes.meaning(state), ExitState):
                self._lose(names, {dealt: total * weight}, over, into)
                continue
            after = names | dict(end.names)
            after |= {
                name: _plus(after[name], more)
                for name, more in zip(self._passes.accumulators, added, strict=False)
            }
            after[GRADE] = max(names[GRADE], end.grade, ABSTRACT * is_abstract(added))
            into(end.label).add(after, {dealt + end.dealt: total * weight}, over=over)
        return max({outcome.rounding for outcome in outcomes}, default=0)

    def _lose(
        self, names: Names, weights: dict[int, int], over: int, into: Callable[[int], StatesBuilder]
    ) -> None:
        """Add cases that could not be followed, as doubtful: they may take any exit, with any values."""
        unknown = dict.fromkeys(self._loop.writes.union(self._passes.carried), ANYTHING)
        for label in self._loop.exits:
            into(label).add(names | unknown | {GRADE: DOUBTFUL}, weights, over=over)

    def _find_outcomes(self, start: _Start) -> list[LoopOutcome]:
        """The outcomes by the first of the five solvers that applies."""
        weights, branching = dict(start), self._branching
        with self._truncation.in_fractions() as may_round:
            if self._stepper and (stepped := self._stepper.outcomes(weights, may_round)) is not None:
                return stepped
            if len(parts := self._apart(start)) == 1:
                if branching.finishes(start[0][0]) and not start[1:]:
                    return branching.outcomes(start[0][0])
                if any(
                    not branching.has_descent(x) and self._unsolved.is_plainly_endless(x) for x in weights
                ):
                    return self._unsolved.outcomes(weights)
                solved = chain_outcomes(self._passes, branching.node, weights, self._truncation, may_round)
                if solved is None:
                    solved = phased_outcomes(self._passes, branching.node, weights, self._truncation)
                return self._unsolved.outcomes(weights) if solved is None else solved
        return [
            outcome._replace(weight=outcome.weight * own, over=outcome.over * sum(weights.values()))
            for part in parts
            for own in [sum(weight for _, weight in part)]
            for outcome in self._outcomes(part)
        ]

    def _apart(self, start: _Start) -> list[_Start]:
        """The starting states, in sets that are best solved one by one.

        Each branching process is one. States that differ in a name which the loop never sets cannot meet, and
        if they have a tail each, more of the listed chances are exact.
        """
        passes, parts = self._passes, defaultdict[Key, _Start](tuple)
        if all(self._branching.finishes(state) for state, _ in start):
            return [(each,) for each in start]
        fixed = [i for i, name in enumerate(passes.carried) if name not in self._loop.writes]
        if not (fixed and passes.accumulators) or self._truncation.sums or len(start) > _FEW_STARTS:
            return [start]
        for state, weight in start:
            going = passes.meaning(state)
            assert isinstance(going, LoopState)
            parts[tuple(going.values[i] for i in fixed)] += ((state, weight),)
        return list(parts.values())


def _plus(before: Value, added: Value) -> Value:
    """The sum of two numbers, either of which may be abstract."""
    return linear((1, before), (1, added)) if is_abstract((before, added)) else before + added
