"""The moves of each pass of a bounded loop, with its counters taken out of the states.

Passes that `counters` finds alike are of one **kind**, and share their moves. So a loop of 1,000 passes whose
body does not read its counter has two kinds, the last pass and the rest, and runs its body just twice from
each state.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from oddsmith.errors import OddsmithError
from oddsmith.exact.bounds.affine_forms import are_numbers, hull, linear
from oddsmith.exact.loops.counters import Counters
from oddsmith.exact.loops.passes import ExitState, LoopState, Passes
from oddsmith.limits import meter
from oddsmith.model.evaluator import compiled
from oddsmith.model.values import Names, Value
from oddsmith.probability.markov import ChainMove, State, TransitionRow
from oddsmith.probability.numbers import is_number

_OUT_OF_PLACE = (OddsmithError, TypeError, KeyError, AttributeError)
"""How a formula may fail when it is worked out apart from the tests that guard it."""

_PASS_COST = 150
"""The steps that it takes to schedule a pass, however few its moves."""


@dataclass(eq=False)
class LikePasses:
    """Passes that make the same moves."""

    counts: Names
    """The counters at the first such pass, with which the body is run."""
    rows: dict[State, TransitionRow] = field(default_factory=dict)
    onward: dict[State, list[State]] = field(default_factory=dict)
    """For each state in `rows`, the targets in which the loop goes on."""
    ends: set[State] = field(default_factory=set)


class Pass(NamedTuple):
    counts: Names
    """The counters at its top."""
    kind: LikePasses
    moves: int
    """How many moves there are from all the states in which play can be at its top."""


class AbstractGainError(Exception):
    """A pass adds an amount that is not listed, which only a chain can carry."""


class Scheduler:
    """Finds the passes of one loop. A **bare** state is one whose counters are None."""

    def __init__(self, passes: Passes, counters: Counters) -> None:
        self._passes, self._counters = passes, counters
        self._views = [compiled(view) for view in counters.views]
        self._checks = [compiled(check) for check in counters.checks]
        self._at_exit = {
            label: {name: compiled(formula) for name, formula in formulas.items()}
            for label, formulas in counters.at_exit.items()
        }
        self._kinds: dict[Hashable, dict[Hashable, LikePasses]] = {}
        self._rows = 0
        self.can_stop_early = False
        """Whether some pass so far can both end the loop and go on."""
        self.bare = cache(lambda state: self._with(state, dict.fromkeys(counters.steps)))

    def counts(self, state: State) -> Names:
        """The counters of a state, with the names that they are compared with."""
        names = self._passes.names(self._going(state))
        return {name: value for name, value in names.items() if name in self._counters.reads}

    def _going(self, state: State) -> LoopState:
        going = self._passes.meaning(state)
        assert isinstance(going, LoopState)
        return going

    def most_passes(self, counts: Names) -> int | None:
        try:
            return self._counters.most_passes(counts)
        except _OUT_OF_PLACE:
            return None

    def schedule(self, start: Iterable[State], counts: Names) -> list[Pass]:
        """Every pass that play can make from these bare states."""
        fixed = tuple(value for name, value in counts.items() if name not in self._counters.steps)
        kinds, found = self._kinds.setdefault(fixed, {}), list[Pass]()
        going, new = set(start), None
        while going:
            now = self._counters.after(len(found), counts)
            kind = kinds.get(key := self._key(now)) or kinds.setdefault(key, LikePasses(now))
            # Once a pass keeps all its states, so does each like pass after it, so only new ones matter.
            if new is not None and kind is found[-1].kind:
                reached, moves = self._onward(kind, new)
                found.append(Pass(now, kind, found[-1].moves + moves))
                going |= (new := reached - going)
            else:
                reached, moves = self._onward(kind, going)
                found.append(Pass(now, kind, moves))
                going, new = reached, reached - going if reached >= going else None
            self.can_stop_early |= bool(going and kind.ends)
        return found

    def _onward(self, kind: LikePasses, states: set[State]) -> tuple[set[State], int]:
        """The states in which the loop goes on after a pass from these, and the number of their moves."""
        self._explore(kind, states.difference(kind.rows))
        moves = sum(len(kind.rows[state].moves) for state in states)
        meter().spend(_PASS_COST + moves // 2)
        return set().union(*map(kind.onward.__getitem__, states)), moves

    def _key(self, counts: Names) -> Hashable:
        """What a pass sees of its counters. One in which a formula fails is of a kind of its own."""
        try:
            for check in self._checks:
                check(counts)
            leaving = (
                formula(counts) for formulas in self._at_exit.values() for formula in formulas.values()
            )
            return *(view(counts) for view in self._views), *(None if is_number(x) else x for x in leaving)
        except _OUT_OF_PLACE:
            return frozenset(counts.items())

    def _explore(self, kind: LikePasses, states: Collection[State]) -> None:
        """Run the body from each of these bare states."""
        self._rows += len(states)
        meter().check("loop_states", self._rows, "this loop has at least {} states")
        counted = {state: self._with(state, kind.counts) for state in states}
        self._passes.expect(counted.values())
        for state in states:
            row, moves, onward = self._passes.node(counted[state]), [], list[State]()
            assert row is not None
            for target, weight, gain in row.moves:
                if isinstance(self._passes.meaning(target), LoopState):
                    onward.append(target := self.bare(target))
                else:
                    kind.ends.add(target)
                moves.append(ChainMove(target, weight, gain))
            kind.rows[state], kind.onward[state] = TransitionRow(row.denominator, moves), onward
        if states and any(gain.is_abstract for gain in self._passes.gains):
            raise AbstractGainError

    def _with(self, state: State, counts: Names) -> int:
        going = self._going(state)
        names = self._passes.names(going) | counts
        return self._passes.number(LoopState(tuple(names.values()), going.dealt))

    def end(self, state: State, made: Collection[Pass]) -> State:
        """The true exit state, when one of the passes `made`, which are of one kind, moves to `state`.

        The move was found with the counters of the first pass of that kind, so names that leave the loop with
        a counter's value are put right.
        """
        if not isinstance(end := self._passes.meaning(state), ExitState) or end.label not in self._at_exit:
            return state
        formulas, first = self._at_exit[end.label], next(iter(made)).kind.counts

        def corrected(name: str, value: Value) -> Value:
            if name not in formulas or not are_numbers(value) or all(each.counts is first for each in made):
                return value
            now = hull([formulas[name](each.counts) for each in made])
            return linear((1, value), (1, now), (-1, formulas[name](first)))

        return self._passes.number(end._replace(names=tuple((x, corrected(x, v)) for x, v in end.names)))
