"""The meters of a game in the long run: their exact moments in each state, and their likely values.

A move replaces the vector u = (1, meters) by A·u, where A does not depend on u. So the means of u, and then
of its products, solve linear equations, as in a Markov jump linear system.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import flint

from oddsmith.exact.bounds.affine_forms import linear
from oddsmith.exact.loops.probes import covering, invariant
from oddsmith.exact.states import Key
from oddsmith.limits import meter
from oddsmith.model.values import Names
from oddsmith.probability.balls import Real, fraction, real
from oddsmith.probability.markov import State, TransitionRow
from oddsmith.probability.moments import Matrix
from oddsmith.probability.numbers import Number
from oddsmith.probability.stationary import Flow, Visits, row_of

UNIT = 2**128
"""Listed values have lower bounds on their chances, as whole weights out of this."""
_CUTOFF, _NEGLIGIBLE = UNIT * 4 // 10**13, UNIT // 10**26
_STEPS_A_MOVE, _SHARE_OF_STEPS = 60, 0.1


class Change(NamedTuple):
    """The moves from one state that lead to the same state, and do the same to the meters."""

    after: int
    matrix: Matrix
    chance: Fraction


Changes: TypeAlias = Mapping[int, Sequence[Change]]
_Axes: TypeAlias = tuple[int, ...]


class UnsettledError(Exception):
    """A meter is not reset often enough for it to have a mean and a variance."""


class MeterMoments:
    """`self[state, (i, j)]` is E[u[i]·u[j]; a round starts in `state`]. An index of 0 may be left out."""

    def __init__(self, changes: Changes, chances: Flow, size: int) -> None:
        self._changes, self._size = changes, size
        self._known: dict[State, Real] = {(state, ()): chance for state, chance in chances.items()}
        self.carried = self._solve(1) if size else None
        """Solves for the first moments, given what flows into each from elsewhere."""
        if size:
            self._solve(2)

    def __call__(self, state: int, *axes: int) -> Real:
        return self._known.get((state, tuple(filter(None, axes))), 0)

    def _solve(self, order: int) -> Visits:
        """Find the moments of one order, from those of lower orders."""
        edges: dict[State, dict[State, Number]] = {}
        inflow: dict[State, Real] = defaultdict(flint.fmpq)
        for state, changes in self._changes.items():
            meter().spend(len(changes) * 30 * (self._size + 1) ** (2 * order))
            edges |= {(state, x): defaultdict(int) for x in product(range(1, self._size + 1), repeat=order)}
            for after, matrix, chance in changes:
                for axes, sources, times in self._terms(matrix, order):
                    if all(sources):
                        edges[state, sources][after, axes] += chance * times
                    else:
                        inflow[after, axes] += self(state, *sources) * real(chance * times)
        visits = Visits({node: row_of(out.items()) for node, out in edges.items()}, may_round=False)
        try:  # With no negative entry, Σ Pⁿ converges just if v = 1 + vP has a solution above 0.
            if not all(x > 0 for x in visits(dict.fromkeys(edges, real(1))).values()):
                raise UnsettledError
        except ZeroDivisionError:
            raise UnsettledError from None
        self._known |= visits(inflow)
        return visits

    def _terms(self, matrix: Matrix, order: int) -> Iterator[tuple[_Axes, _Axes, Number]]:
        """Each product of meters after a move, with a product before it and the multiple of that it gets."""
        for axes in product(range(1, self._size + 1), repeat=order):
            for sources in product(range(self._size + 1), repeat=order):
                if times := math.prod(matrix[i][j] for i, j in zip(axes, sources, strict=True)):
                    yield axes, sources, times


class MeterValues:
    """The likely values of the meters at the start of a round, listed from their resets upwards.

    `listed[state][values]` is a weight. So is `beyond[state]`, of cases whose meters are within `ranges`.
    Both are lower bounds. Nothing is known of the cases that they leave out.
    """

    def __init__(self, changes: Changes, chances: Flow, names: Sequence[str]) -> None:
        self.listed: dict[int, dict[Key, int]] = {state: defaultdict(int) for state in changes}
        self._waiting: dict[Key, dict[int, int]] = {}
        self._heap: list[Key] = []
        self._unlisted = UNIT
        self._onward = {state: [x for x in own if not _is_reset(x.matrix)] for state, own in changes.items()}
        self._changing = {
            state: [x for x in own if not _is_identity(x.matrix)] for state, own in self._onward.items()
        }
        self._unchanged = Visits(_chain_of(changes, _is_identity), may_round=False)
        self._visits_from = cache(self._while_unchanged)
        for state, own in changes.items():
            for after, matrix, chance in (x for x in own if _is_reset(x.matrix)):
                weight = int((chances[state] * real(chance) * UNIT).floor())
                self._add(tuple(row[0] for row in matrix[1:]), after, weight)
        last_step = meter().steps + meter().limits.steps * _SHARE_OF_STEPS
        while self._heap and self._unlisted > _CUTOFF and meter().steps < last_step:
            self._list(heappop(self._heap))
        self.beyond = self._unlisted_weights()
        left = covering(dict(zip(names, values, strict=True)) for values in self._waiting)
        self.ranges = invariant(left, self._after_each_move) if left else {}

    def _add(self, values: Key, state: int, weight: int) -> None:
        if weight > _NEGLIGIBLE:
            if values not in self._waiting:
                heappush(self._heap, values)
                self._waiting[values] = defaultdict(int)
            self._waiting[values][state] += weight

    def _list(self, values: Key) -> None:
        """List the cases that have come to these values, and pass them on to the next."""
        weights: dict[int, int] = defaultdict(int)
        for entered, weight in self._waiting.pop(values).items():
            meter().spend(3 * len(visits := self._visits_from(entered)))
            for state, times in visits:
                weights[state] += weight * times.numerator // times.denominator
        for state, weight in weights.items():
            meter().spend(_STEPS_A_MOVE * (1 + len(self._changing[state])))
            self.listed[state][values] += weight
            self._unlisted -= weight
            for after, matrix, chance in self._changing[state]:
                self._add(_applied(matrix, values), after, weight * chance.numerator // chance.denominator)

    def _while_unchanged(self, state: int) -> list[tuple[Any, Number]]:
        """The visits to each state from this one, until a move changes a meter."""
        if len(self._changing[state]) == len(self._onward[state]):
            return [(state, 1)]
        return [(to, fraction(times)) for to, times in self._unchanged({state: real(1)}).items() if times]

    def _unlisted_weights(self) -> dict[State, int]:
        """The weight in each state of the cases that are waiting, and of all that follow before a reset."""
        inflow: dict[Any, Real] = defaultdict(flint.fmpq)
        for weights in self._waiting.values():
            for state, weight in weights.items():
                inflow[state] += weight
        reached, found = dict[int, Sequence[Change]](), list(inflow)
        while found:
            if (state := found.pop()) not in reached:
                reached[state] = self._onward[state]
                found += [x.after for x in reached[state]]
        visits = Visits(_chain_of(reached, lambda _: True), may_round=False)
        return {state: int(weight.floor()) for state, weight in visits(inflow).items()}

    def _after_each_move(self, ranges: Names) -> Iterator[Names]:
        for matrix in {x.matrix for own in self._onward.values() for x in own}:
            after = (linear(*zip(row, (1, *ranges.values()), strict=True)) for row in matrix[1:])
            yield dict(zip(ranges, after, strict=True))


def _chain_of(changes: Changes, is_wanted: Callable[[Matrix], bool]) -> dict[State, TransitionRow]:
    wanted = {state: [x for x in own if is_wanted(x.matrix)] for state, own in changes.items()}
    return {state: row_of((x.after, x.chance) for x in own) for state, own in wanted.items()}


def _is_identity(matrix: Matrix) -> bool:
    return all(x == (i == j) for i, row in enumerate(matrix) for j, x in enumerate(row))


def _is_reset(matrix: Matrix) -> bool:
    """Whether a move sets every meter to a constant."""
    return not any(x for row in matrix for x in row[1:])


def _applied(matrix: Matrix, values: Key) -> Key:
    return tuple(
        sum(
            (x if times == 1 else times * x for times, x in zip(row[1:], values, strict=True) if times),
            row[0],
        )
        for row in matrix[1:]
    )
