"""Recognising a countdown that can also go up, such as free spins that retrigger, by what its passes do.

One pass is run with the count held as a ray, such as "2 or more". If that decides every test, goes on in
every case, and changes nothing of the state but to shift the count, then all passes from there up are
alike. The lowest such ray is found by bisection. So it makes no difference whether the count runs up or
down, is tested at the top or by a `break`, sets a flag, or is kept from falling below 0.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from oddsmith.errors import Fault
from oddsmith.exact.loops.expansion import Gain
from oddsmith.exact.loops.passes import LOST, ExitState, LoopState, Passes
from oddsmith.exact.loops.probes import moves_of_count
from oddsmith.exact.loops.shapes import possible_counts
from oddsmith.exact.states import Key
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Const, Exit
from oddsmith.model.traversal import deals, statements, walk
from oddsmith.model.values import Value, brief
from oddsmith.probability.markov import State
from oddsmith.probability.numbers import Number, common_step, is_number, tidy

_FAR = 2**48
"""The tests of a count are looked for up to about this far away."""


class Descent(NamedTuple):
    """Passes that are all alike, until the count has fallen by `left` and the loop is in state `end`."""

    left: int
    steps: list[tuple[int, int, Gain]]
    """For each result of a pass: the change in the count, which is −1 or more, the weight and the gain."""
    end: State


class Countdowns:
    """Finds the `Descent` from a state, if it has one. The state's other names are its **phase**."""

    def __init__(self, passes: Passes) -> None:
        self._passes = passes
        names = [] if deals(passes.loop.body) else possible_counts(passes.loop)
        self._columns = [i for i, name in enumerate(passes.carried) if name in names]
        self._by_phase: dict[tuple[int, Key], list[_Countdown]] = {}

    def descent(self, state: State) -> Descent | None:
        if not self._columns or not isinstance(going := self._passes.meaning(state), LoopState):
            return None
        for column in self._columns:
            if (phase := (column, _without(going.values, column))) not in self._by_phase:
                if not (onward := self._onward(state)):
                    return None
                if _changes_phase(going, onward, column):
                    continue
                self._by_phase[phase] = self._countdowns(going, onward, column)
            for countdown in self._by_phase[phase]:
                if descent := countdown.descent(going.values[column]):
                    return descent
        return None

    def _onward(self, state: State) -> list[LoopState]:
        """The states in which the next pass may start."""
        _, moves = self._passes.node(state) or (1, ())
        return [x for move in moves if isinstance(x := self._passes.meaning(move.target), LoopState)]

    def _countdowns(self, going: LoopState, onward: list[LoopState], column: int) -> list[_Countdown]:
        """One for each direction in which a pass from `going` moves the count, and can do so for ever."""
        found = []
        for axis in (_CountAxis(self._passes, going.values, column, sign) for sign in (1, -1)):
            own, *counts = (axis.count(each) for each in (going, *onward))
            rises = own is not None and any(count is not None and count > own for count in counts)
            if own is not None and rises and (countdown := axis.countdown(own)):
                found.append(countdown)
        return found


def _changes_phase(going: LoopState, onward: list[LoopState], column: int) -> bool:
    """Whether a pass can change other names though the count stands still, which rules out a countdown.

    The last pass of a countdown may do that, by setting a flag, but only when the count runs out.
    """
    return any(after.values[column] == going.values[column] and after != going for after in onward)


def with_value(values: Key, column: int, value: Value) -> Key:
    return *values[:column], value, *values[column + 1 :]


def _without(values: Key, column: int) -> Key:
    return values[:column] + values[column + 1 :]


@dataclass(frozen=True)
class _CountAxis:
    """The states that differ from `values` only in one column. Their **count** is its value times `sign`."""

    passes: Passes
    values: Key
    column: int
    sign: int

    def state(self, count: Number) -> State:
        return self.passes.number(LoopState(with_value(self.values, self.column, tidy(self.sign * count)), 0))

    def count(self, going: LoopState | ExitState | None) -> Number | None:
        """The count of a state, if it is one of these."""
        if not isinstance(going, LoopState) or not is_number(value := going.values[self.column]):
            return None
        count: Number = self.sign * value
        return count if _without(going.values, self.column) == _without(self.values, self.column) else None

    def changes(self, least: Number) -> set[Number] | None:
        """What a pass can do to a count of `least` or more, if all such passes are alike."""
        lowest = with_value(self.values, self.column, self.sign * least)
        moves = moves_of_count(self.passes, lowest, self.column, self.sign)
        if moves is None or any(others != _without(self.values, self.column) for _, others in moves):
            return None
        return {change for change, _ in moves}

    def countdown(self, known: Number) -> _Countdown | None:
        """The countdown among these states, if any, with its floor a whole number of units from `known`."""
        if not (changes := self.changes(known + _FAR)) or not (unit := common_step(*changes)):
            return None
        offset = known % unit
        guess = (max((x for x in self._thresholds() if x <= known), default=0) - offset) // unit + 2
        least = _least(lambda units: self.changes(offset + units * unit) is not None, guess)
        return None if least is None else _Countdown(self, offset + least * unit, unit)

    def _thresholds(self) -> Iterator[Number]:
        """The constants that the count is compared with. The floor is usually just above one of them."""
        for node in walk(self.passes.loop.body):
            match node:
                case Apply(op.LESS | op.AT_MOST | op.EQUAL, (Const(x), other) | (other, Const(x))):
                    if is_number(x) and self.passes.carried[self.column] in other.reads:
                        yield self.sign * x


def _least(holds: Callable[[int], bool], guess: int) -> int | None:
    """The least whole number for which `holds`, which must hold for all above it. None if it is too far.

    >>> [_least(lambda n: n >= least, 2) for least in (-7, 2, 31, -(2**60))]
    [-7, 2, 31, None]
    """
    at_guess = holds(guess)
    near, step = guess, -1 if at_guess else 1
    while holds(near + step) == at_guess:
        near, step = near + step, 2 * step
        if abs(step) > _FAR:
            return None
    low, high = sorted((near, near + step))
    return low + 1 + bisect_left(range(low + 1, high), True, key=holds)


@dataclass(frozen=True)
class _Countdown:
    """States among which all passes from the count `floor` up are alike, and move it by whole `unit`s."""

    axis: _CountAxis
    floor: Number
    unit: Number

    def descent(self, value: Number) -> Descent | None:
        above = Fraction(self.axis.sign * value - self.floor, self.unit) if is_number(value) else None
        if above is None or above.denominator != 1 or above < -1:
            return None
        if above < 0 and not self._rises_from_last():
            return None
        if min(change for change, *_ in self._steps) < -1:
            return None
        if self._last_end is not None:
            return Descent(int(above) + 2, self._steps, self._last_end)
        return Descent(int(above) + 1, self._steps, self._last) if above >= 0 else None

    @cached_property
    def _last(self) -> State:
        """The state just under the floor. In most spellings, it is the one with a single pass left."""
        return self.axis.state(self.floor - self.unit)

    def _rises_from_last(self) -> bool:
        """Whether play can get from there up to the floor. If not, what happens up there is no fault."""
        node = self.axis.passes.node(self._last)
        counts = (self._count(move.target) for move in (node.moves if node else ()))
        return any(count is not None and count >= self.floor for count in counts)

    def _count(self, state: State) -> Number | None:
        return self.axis.count(self.axis.passes.meaning(state))

    @cached_property
    def _steps(self) -> list[tuple[int, int, Gain]]:
        """The results of a pass from the floor. It is a fault unless the count falls on average."""
        node, steps = self.axis.passes.node(self.axis.state(self.floor)), []
        assert node
        for target, weight, gain in node.moves:
            count = self._count(target)
            assert count is not None
            assert isinstance(gain, Gain)
            steps.append(((count - self.floor) // self.unit, weight, gain))
        drift = self.unit * Fraction(sum(change * weight for change, weight, _ in steps), node.denominator)
        if drift >= 0:
            raise Fault(
                "this loop may never end" if drift else "this loop never ends on average",
                f"What is left to go changes by {brief(drift)} a pass on average. It must fall.",
            )
        return steps

    @cached_property
    def _last_end(self) -> State | None:
        """The one state that a fall from `_last` leads to, if that pass is otherwise like the rest."""
        passes, node = self.axis.passes, self.axis.passes.node(self._last)
        assert node
        targets = {x: self.axis.state(self.floor + (x - 1) * self.unit) for x, *_ in self._steps if x >= 0}
        others = {move.target for move in node.moves}.difference(targets.values())
        if len(others) != 1 or (end := others.pop()) == LOST:
            return None
        dead = self._dead_at(end)

        def seen(target: State, gain: Gain) -> tuple[State, Key]:
            width = len(gain.forms) // len(passes.accumulators or [0])
            forms = (x for i, x in enumerate(gain.forms) if target != end or i // width not in dead)
            return target, tuple(forms)

        difference, over = Counter[tuple[State, Key]](), sum(weight for _, weight, _ in self._steps)
        for change, weight, gain in self._steps:
            difference[seen(targets.get(change, end), gain)] += weight * node.denominator
        for target, weight, own in node.moves:
            assert isinstance(own, Gain)
            difference[seen(target, own)] -= weight * over
        return None if any(difference.values()) else end

    def _dead_at(self, state: State) -> set[int]:
        """The positions of the accumulators that are not needed once play is in `state`."""
        passes = self.axis.passes
        if not isinstance(end := passes.meaning(state), ExitState):
            return set()
        exits = (x for x in statements(passes.loop.body) if isinstance(x, Exit) and x.label == end.label)
        live = next(exits).keep
        return {i for i, name in enumerate(passes.accumulators) if name not in live}
