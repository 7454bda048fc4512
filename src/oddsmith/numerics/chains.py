"""Markov chains in floats, whose states are explored only as play reaches them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from oddsmith.errors import LimitError
from oddsmith.limits import meter
from oddsmith.numerics.estimates import EPSILON
from oddsmith.numerics.listings import DEEP, Floats, Wholes

State = TypeVar("State", bound=Hashable)

_MOST_NOISE = 1e-4
_TOO_LONG = "play lasts so long that it is past the limit of what floats can solve"
_TOTALS_PER_ENTRY = 0.15
"""An entry of a solved system counts as this many totals, since few of those allowed for are needed."""


class Spread(NamedTuple, Generic[State]):
    """The chance of each state, with errors as in a `Listing`."""

    chances: dict[State, float]
    noise: float
    doubt: float


class Chain(Generic[State]):
    """`moves` gives the state after each of the results that have these `chances`, or none at an end.

    If the chances add up to under 1, the rest leaves the chain, and counts as doubt.
    """

    def __init__(
        self, start: State, moves: Callable[[State], Sequence[State]], chances: Floats, leak: float, cost: int
    ) -> None:
        self._moves, self._chances, self._leak, self._cost = moves, chances, leak, cost
        self._states, self._numbers = [start], {start: 0}
        self._targets = np.zeros((1, len(chances)), np.int32)
        self._explored, self._is_end = np.zeros(1, bool), np.zeros(1, bool)

    def after(self, rounds: float, floor: float) -> Spread[State]:
        """Where it is after so many rounds. States whose chance is under `floor` are dropped on the way."""
        chances: Floats
        going, chances, ended, doubt = np.zeros(1, int), np.ones(1), np.zeros(0), 0.0
        for played in count():
            self._explore(going)
            if len(ended) < len(self._is_end):
                ended = np.append(ended, np.zeros(len(self._is_end) - len(ended)))
            ends = self._is_end[going]
            ended[going[ends]] += chances[ends]
            going, chances = going[~ends], chances[~ends]
            if played == rounds or not len(going):
                break
            targets = self._targets[going].ravel()
            first = targets.min()
            arrived = np.asarray(
                np.bincount(targets - first, np.outer(chances, self._chances).ravel()), float
            )
            meter().spend(400 + len(targets) // 6 + len(arrived) // 40)
            doubt += float(arrived[arrived <= floor].sum()) + self._leak * float(chances.sum())
            if chances.min() * self._chances.min() < DEEP:
                doubt += math.ulp(0) * len(targets)
            kept = np.flatnonzero(arrived > floor)
            going, chances = kept + first, arrived[kept]
        ended[going] += chances
        return self._spread(ended, EPSILON * (200 + 3 * played), doubt)

    def at_the_end(self, position: Callable[[State], int]) -> Spread[State]:
        """Where it ends, from the expected visits v to each state: v = start + vP."""
        from scipy import sparse  # It is slow to import, and only play with no horizon needs it.
        from scipy.sparse.csgraph import connected_components
        from scipy.sparse.linalg import splu

        while len(fresh := np.flatnonzero(~self._explored[: len(self._states)])):
            self._explore(fresh)
        size = len(self._states)
        going = np.flatnonzero(~self._is_end[:size])
        targets, sources = self._targets[going].ravel(), np.repeat(going, len(self._chances))
        moves = sparse.csc_array((np.tile(self._chances, len(going)), (targets, sources)), (size, size))

        ranks = np.argsort(sorted(range(size), key=lambda state: position(self._states[state])))
        cycle = int(np.bincount(connected_components(moves, connection="strong")[1]).max())
        entries = cycle * min(cycle, int(np.abs(ranks[targets] - ranks[sources]).max(initial=0)))
        meter().check(
            "totals", math.ceil(entries * _TOTALS_PER_ENTRY), "solving this needs room for {} totals"
        )

        try:
            solve = splu(sparse.eye_array(size, format="csc") - moves, diag_pivot_thresh=0).solve
        except RuntimeError:
            raise LimitError(_TOO_LONG) from None
        start = np.eye(1, size)[0]
        visits = solve(start)
        # Rounding acts like a leak in every round. The flows that it leaves unbalanced put that right.
        flows = np.outer(visits[going].astype(np.longdouble), self._chances)
        unbalanced = start.astype(np.longdouble) - visits * np.where(self._is_end[:size], 1, self._leak)
        np.add.at(unbalanced, targets, flows.ravel())
        unbalanced[going] -= flows.sum(axis=1)
        visits = np.maximum(visits + solve(unbalanced.astype(float)), 0)

        longest = float((solve(visits)[visits > 1e-290] / visits[visits > 1e-290]).max(initial=0))
        noise = EPSILON * (200 + 4 * size) + (8 * EPSILON * longest) ** 2
        noise += 2 * float(np.finfo(np.longdouble).eps) * longest
        doubt = self._leak * float(visits[going].sum()) + DEEP * size
        ends = visits * self._is_end[:size]
        if not abs(1 - ends.sum()) - doubt <= noise < _MOST_NOISE:
            raise LimitError(_TOO_LONG)
        return self._spread(ends, noise, doubt)

    def _spread(self, chances: Floats, noise: float, doubt: float) -> Spread[State]:
        rows = np.flatnonzero(chances)
        found = zip(rows.tolist(), chances[rows].tolist(), strict=True)
        return Spread({self._states[row]: chance for row, chance in found}, noise, doubt)

    def _explore(self, states: Wholes) -> None:
        fresh = states[~self._explored[states]]
        meter().spend(50 + len(fresh) * (1 + len(self._chances)) * self._cost)
        meter().check("totals", len(self._states) * len(self._chances), "play can make {} moves")
        for number in fresh.tolist():
            if moves := self._moves(self._states[number]):
                self._targets[number] = [self._number(state) for state in moves]
            else:
                self._is_end[number] = True
        meter().check("states", len(self._states), "play can reach {} states")
        self._explored[fresh] = True
        if len(self._states) > len(self._explored):
            more = 2 * len(self._states) - len(self._explored)
            self._targets = np.pad(self._targets, [(0, more), (0, 0)])
            self._explored, self._is_end = np.pad(self._explored, (0, more)), np.pad(self._is_end, (0, more))

    def _number(self, state: State) -> int:
        if (number := self._numbers.setdefault(state, len(self._states))) == len(self._states):
            self._states.append(state)
        return number
