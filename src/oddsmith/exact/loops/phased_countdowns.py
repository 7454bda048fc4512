"""Bounding a countdown whose passes come in a few kinds, such as free spins with a multiplier that has a top.

The loop's other names are its **phase**. While that can still change, the count can climb without limit, so
the chain is endless, and its answer is irrational in general. It is cut at a **ceiling** on the count that
play almost never passes, and solved exactly below that. What is gained above is bounded by a drift argument:

Let a pass lower the count by at least δ on average in every state, let s bound the mean square of that
change, and q that of the gain. From a height of v, the number of passes T has E[T] ≤ v/δ. Since δT is at most
v plus a martingale, its root mean square is at most t = (v + √(sv/δ))/δ. That of the total gain is at most
2t√q, by the same argument.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from oddsmith.errors import Fault, LimitError
from oddsmith.exact.bounds.affine_forms import as_form, interval
from oddsmith.exact.loops import shapes
from oddsmith.exact.loops.chains import MovesOf, reachable, solved_chain
from oddsmith.exact.loops.countdowns import with_value
from oddsmith.exact.loops.expansion import Gain
from oddsmith.exact.loops.outcomes import LoopOutcome, LoopTruncation, with_chance
from oddsmith.exact.loops.passes import LOST, ExitState, LoopState, Passes
from oddsmith.exact.loops.probes import covering, moves_of_count
from oddsmith.exact.states import ABSTRACT, CONCRETE, Key
from oddsmith.limits import MUCH, meter
from oddsmith.model.traversal import deals, spins
from oddsmith.model.values import Value
from oddsmith.probability.generating_functions import FiniteDistribution
from oddsmith.probability.markov import Chain, State, TransitionRow
from oddsmith.probability.numbers import Number, root_bounds

_MOST_PHASES = 64
_NEGLIGIBLE = Fraction(1, 10**18)
"""The chance of passing the ceiling."""
_FIRST_ROOM = 8
"""How far above the start the first ceiling is."""
_FEW_WINS = 100
"""If a spin has more different wins, the total keeps only its moments. It would take too long to list."""


def phased_outcomes(
    passes: Passes, moves_of: MovesOf, start: Mapping[State, int], truncation: LoopTruncation
) -> list[LoopOutcome] | None:
    """The outcomes of a loop of spins whose states are endless only because of one count, or else None.

    Some of the states that it tries may be out of play's reach, so a fault there is left to other solvers.
    """
    if truncation.unsolved.get(passes.loop):  # It passed a limit before its states were seen to be endless.
        return None
    if deals(passes.loop.body) or not spins(passes.loop.body) or _has_endless_phases(passes):
        return None
    for name in shapes.possible_counts(passes.loop):
        for sign in (1, -1) if name in passes.carried else ():
            with suppress(Fault, LimitError, _UnfitError), meter().on_the_side(MUCH):
                cut = _Count(passes, passes.carried.index(name), sign).cut(moves_of, start)
                return cut.outcomes(start, truncation)
    return None


def _has_endless_phases(passes: Passes) -> bool:
    """Whether some name plainly takes ever new values: it is linear, or only added to and never tested."""
    body, linear_names = passes.loop.body, shapes.linear_names(passes.loop, jointly=False)

    def is_added_to(name: str) -> bool:
        values = [let.value for let in shapes.lets_of(body) if let.name == name]
        return bool(values) and all(shapes.adds_to(name, value) for value in values)

    return any(
        x in linear_names or (is_added_to(x) and not shapes.is_tested(x, body)) for x in passes.carried
    )


def _has_many_values(gain: Gain) -> bool:
    wins = (variable.pgf for form in gain.forms for variable, _ in form.terms)
    return any(isinstance(win, FiniteDistribution) and len(win.weights) > _FEW_WINS for win in wins)


class _UnfitError(Exception):
    """The loop is no countdown in this name and direction."""


@dataclass(frozen=True)
class _Count:
    """One column of a loop's states, which times `sign` is what is left to go."""

    passes: Passes
    column: int
    sign: int

    def of(self, state: State) -> int | None:
        """None once the loop has ended."""
        if isinstance(going := self.passes.meaning(state), ExitState) and going.grade == CONCRETE:
            return None
        if not isinstance(going, LoopState) or type(count := going.values[self.column]) is not int:
            raise _UnfitError
        return self.sign * count

    def moved(self, state: State, count: Value) -> Key:
        """The values of a state of the same phase, with this in the column."""
        going = self.passes.meaning(state)
        assert isinstance(going, LoopState)
        return with_value(going.values, self.column, count)

    def cut(self, moves_of: MovesOf, start: Mapping[State, int]) -> _CutChain:
        """The chain under a ceiling, which is raised until play almost never passes it."""
        highest, room = max(self.of(state) or 0 for state in start), _FIRST_ROOM
        chances = {state: Fraction(weight, sum(start.values())) for state, weight in start.items()}
        while True:
            cut = _CutChain(self, highest + room, moves_of, start)
            over = cut.chain.ends(chances, 0).get(LOST)
            if not over or over.mass < _NEGLIGIBLE:
                return cut
            # The chance falls about geometrically with the room.
            needed = math.log(_NEGLIGIBLE) / min(math.log(over.mass), -1)
            room = math.ceil(room * min(needed, 4)) + _FIRST_ROOM


class _CutChain:
    """A loop's chain, in which all states above the `ceiling` are `LOST`."""

    def __init__(self, count: _Count, ceiling: int, moves_of: MovesOf, start: Mapping[State, int]) -> None:
        self._count, self._passes, self._ceiling, self._moves_of = count, count.passes, ceiling, moves_of
        self._typical = self._typical_states(start)
        self._nodes = reachable(start, self._node) or {}
        self.chain = Chain(self._nodes)
        meter().check("cycle", max(map(len, self.chain.cycles), default=0), "{} states")
        meter().expect(self.chain.steps_to_solve(len(self._passes.accumulators)))

    def _is_above(self, state: State) -> bool:
        return (count := self._count.of(state)) is not None and count > self._ceiling

    def _at_ceiling(self, state: State) -> State:
        return self._passes.number(LoopState(self._count.moved(state, self._count.sign * self._ceiling), 0))

    def _node(self, state: State) -> TransitionRow | None:
        if state == LOST or not (row := self._moves_of(state)):
            return None
        moves = [x._replace(target=LOST) if self._is_above(x.target) else x for x in row.moves]
        return TransitionRow(row.denominator, moves)

    def _typical_states(self, start: Mapping[State, int]) -> dict[State, TransitionRow]:
        """Each state that play can reach, with its moves. One at the ceiling stands for all above it."""
        count, passes, typical, phases = self._count, self._passes, dict[State, TransitionRow](), set[Key]()
        waiting = deque([*((self._at_ceiling(x), True) for x in start), *((x, False) for x in start)])
        seen = set(waiting)
        while waiting:
            state, stands_for_more = waiting.popleft()
            if (own := count.of(state)) is None:
                continue
            phases.add(count.moved(state, 0))
            meter().check("loop_states", len(typical), "{} states")
            if len(phases) > _MOST_PHASES or (stands_for_more and not self._is_alike_above(state)):
                raise _UnfitError
            row = passes.node(state)
            assert row
            typical[state] = row
            if stands_for_more and sum(x * p for x, p in self._changes(row, own, own - 1)) >= 0:
                raise _UnfitError
            for target in {move.target for move in row.moves}:
                onward = [] if self._is_above(target) else [(target, False)]
                if stands_for_more or not onward:
                    onward.append((self._at_ceiling(target), True))
                # Those at the ceiling go first, since they soonest show that there are too many phases.
                for each in (each for each in onward if each not in seen):
                    (waiting.appendleft if each[1] else waiting.append)(each)
                seen.update(onward)
        return typical

    def _is_alike_above(self, state: State) -> bool:
        """Whether each higher count has the moves of this state, shifted, and falls by at most 1."""
        count = self._count
        lowest = count.moved(state, count.sign * self._ceiling)
        moves = moves_of_count(self._passes, lowest, count.column, count.sign)
        return moves is not None and all(type(change) is int and change >= -1 for change, _ in moves)

    def _changes(self, row: TransitionRow, own: int, at_exit: int) -> Iterator[tuple[int, Fraction]]:
        """What each move does to a count of `own`, and its chance."""
        for target, weight, _ in row.moves:
            count = self._count.of(target)
            yield (at_exit if count is None else count) - own, Fraction(weight, row.denominator)

    def _passes_left(self) -> Number:
        """A bound on the root mean square of the passes that are left, on first passing the ceiling."""
        counts = {state: count for state in self._typical if (count := self._count.of(state)) is not None}
        at_exit = min(counts.values()) - 1
        changes = [list(self._changes(row, counts[state], at_exit)) for state, row in self._typical.items()]
        if (fall := min(-sum(x * p for x, p in each) for each in changes)) <= 0:
            raise _UnfitError
        square = max(sum(x * x * p for x, p in each) for each in changes)
        height = self._ceiling + max(x for each in changes for x, _ in each) - at_exit
        return Fraction(height + root_bounds(Fraction(square * height, fall))[1], fall)

    def _exit(self) -> State:
        """One exit state that covers them all."""
        targets = {move.target for row in self._typical.values() for move in row.moves}
        ends = [end for end in map(self._passes.meaning, targets) if isinstance(end, ExitState)]
        if len({end.label for end in ends}) != 1:
            raise _UnfitError
        names = covering(dict(end.names) for end in ends)
        return self._passes.number(ExitState(ends[0].label, tuple(names.items()), 0, ABSTRACT))

    def outcomes(self, start: Mapping[State, int], truncation: LoopTruncation) -> list[LoopOutcome]:
        """Those under the ceiling, and one tail for the cases that pass it."""
        passes_left, end = self._passes_left(), self._exit()
        is_wide = any(map(_has_many_values, self._passes.gains))
        own = replace(truncation, sums=None) if is_wide else truncation
        found = solved_chain(self._passes, self._nodes, self.chain, start, own)
        truncation.gave_up |= own.gave_up
        truncation.has_unlistable_spin |= is_wide
        if not (above := [outcome for outcome in found if outcome.end == LOST]):
            return found
        chance = sum(Fraction(outcome.weight, outcome.over) for outcome in above)

        def total(axis: int) -> Value:
            so_far = [(Fraction(x.weight, x.over), as_form(x.added[axis])) for x in above]
            if any(form.square is None for _, form in so_far):
                raise _UnfitError
            before = sum(p * (form.square or 0) for p, form in so_far) / chance
            each = max(
                Fraction(sum(w * gain.second[axis][axis] for _, w, gain in row.moves), row.denominator)
                for row in self._typical.values()
            )
            gains = [gain.forms[axis] for gain in self._passes.gains]
            return interval(
                min(form.low for _, form in so_far) if all(x.low >= 0 for x in gains) else -math.inf,
                max(form.high for _, form in so_far) if all(x.high <= 0 for x in gains) else math.inf,
                math.ceil(2 * before + 8 * each * passes_left**2),
            )

        tail = with_chance(end, tuple(map(total, range(len(self._passes.accumulators)))), chance)
        return [*(outcome for outcome in found if outcome.end != LOST), tail]
