"""Stepping a Markov chain with rewards in floats, with a proven bound on the chance of each end.

The table has a row for each state and a column for each total of the rewards. A step is one sparse product
for each reward.

Nothing is ever subtracted. So a chance that has been through n roundings is within a factor (1 ± ε)ⁿ of the
truth, however small it is and in whatever order its terms were added (Higham, Accuracy and Stability of
Numerical Algorithms, chapter 3). Nothing underflows either: a chance above 0 and under `FAINT` is raised to
it, and all that this can add is taken off each lower bound.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from oddsmith.errors import LimitError
from oddsmith.limits import LITTLE, meter
from oddsmith.probability.distribution import Share
from oddsmith.probability.floats.listings import Floats, Wholes
from oddsmith.probability.markov import State, TransitionRow
from oddsmith.probability.moments import Vector

_BITS = 512
ONE = 2**_BITS
"""Bounds are given as whole weights out of this."""
FAINT = 2.0**-400
"""The least chance that is held. The product of two is still a normal float."""
_ROUNDING = 2**53
"""One operation on floats is off by at most one part in this."""
_MOST_ROUNDINGS, _MARGIN = 2**32, 1 + 2**-18
"""Up to that many roundings, their effects add to within this factor."""
_PER_STEP, _OVERHEAD = 100, 150
"""The operations on arrays that count as one step of work, and the steps for starting on an array."""
_BRIEF_WORK, _BRIEF_PASSES = 10**8, 300
_PILE = 1_000_000
"""Arrivals at the ends are merged once there are this many more."""


class _Product(NamedTuple):
    """The moves of one step that have the same reward."""

    reward: int
    targets: Wholes | slice
    matrix: Any
    """The chance of moving to each of `targets` from each state."""


class _Step(NamedTuple):
    products: list[_Product]
    ends: list[State]
    """These follow the states, as further rows of the table."""
    terms: int
    """The most moves that lead to one state."""
    terms_at_ends: int


class _Arrivals(NamedTuple):
    """Chances of one end."""

    totals: Wholes
    chances: Floats
    roundings: Floats
    """Each chance is off by no more than if it had been through this many roundings."""

    @classmethod
    def merged(cls, parts: Sequence[_Arrivals]) -> _Arrivals:
        """The sum of `parts`. Its error is the mean of theirs, by chance, and a rounding for each term."""
        totals, chances, roundings = map(np.concatenate, zip(*parts, strict=True))
        distinct, places, terms = np.unique(totals, return_inverse=True, return_counts=True)
        sums = np.asarray(np.bincount(places, chances), float)
        return cls(distinct, sums, np.bincount(places, chances * roundings) / sums * _MARGIN + terms)


class ChanceFlow:
    """The chance of each of these `states` with each total, from the weights `start`, out of `over`.

    `reward` gives the whole number that a move's gain adds to the total, which is never further than
    `largest` from 0. A total whose chance falls under `floor` is dropped.

    >>> from oddsmith.probability.markov import ChainMove
    >>> from oddsmith.probability.moments import Moments
    >>> one = Moments.of([1])
    >>> toss = {"again": TransitionRow(3, [ChainMove("again", 2, one), ChainMove("out", 1, one)])}
    >>> flow = ChanceFlow(toss, {"again": 1}, 1, sum, 100, floor=1e-9)
    >>> flow.finish(toss, ["out"])
    >>> low, high = flow.ended()["out", 2]
    >>> 9 * low < 2 * ONE < 9 * high, round(low / ONE, 12)
    (True, 0.222222222222)
    """

    def __init__(
        self,
        states: Iterable[State],
        start: Mapping[State, int],
        over: int,
        reward: Callable[[Vector], int],
        largest: int,
        floor: float,
    ) -> None:
        self._index = {state: i for i, state in enumerate(states)}
        self._reward, self._floor = reward, floor
        self._table: Floats = np.zeros((len(self._index), 1))
        self._totals: Wholes = np.zeros(1, np.int64 if largest < 2**62 else object)
        for state, weight in start.items():
            self._table[self._index[state]] = max(weight / over, FAINT)
        self._steps: dict[int, _Step] = {}
        self._arrived: dict[State, list[_Arrivals]] = defaultdict(list)
        self._piled = 0
        self._roundings = 1
        """The most roundings that a chance in the table has been through."""
        self._raised = len(start)
        """Raising faint chances has added at most this many times `FAINT`, before rounding."""
        self._dropped = 0.0
        self.dropped_totals: set[int] = set()

    @property
    def is_going(self) -> bool:
        return bool(len(self._totals))

    @property
    def dropped(self) -> int:
        """A bound on the weight of all the cases that were dropped. Doubling it covers any rounding."""
        return math.ceil(math.ldexp(2 * self._dropped, _BITS))

    def step(
        self,
        rows: Mapping[State, TransitionRow],
        ends: Collection[State],
        renamed: Callable[[State], State] = lambda end: end,
    ) -> None:
        """Make one move by `rows`, and set aside what reaches the `ends`, each under its `renamed` state."""
        step, size, before = self._step(rows, ends), len(self._index), self._totals
        # These are sorted runs, which a stable sort merges. `np.unique` would hash them, far more slowly.
        totals = np.sort(np.concatenate([before + x.reward for x in step.products]), kind="stable")
        meter().spend(10 * len(totals) // _PER_STEP)
        totals = np.append(totals[:1], totals[1:][totals[1:] != totals[:-1]])
        cells = (size + len(step.ends)) * len(totals)
        meter().reserve(3 * 8 * cells, "the table of this loop")
        table = np.zeros((size + len(step.ends), len(totals)))
        for reward, targets, matrix in step.products:
            meter().spend(
                _OVERHEAD + (matrix.nnz + 3 * matrix.shape[0] + 10) * (len(before) + 1) // _PER_STEP
            )
            columns = _as_slice(np.searchsorted(totals, before + reward))
            rows_of = (
                targets if isinstance(targets, slice) or isinstance(columns, slice) else targets[:, None]
            )
            table[rows_of, columns] += matrix @ self._table
            self._raised += 2 * matrix.nnz
        meter().spend(_OVERHEAD + 4 * cells // _PER_STEP)
        np.maximum(table, FAINT, out=table, where=table > 0)
        self._raised += cells
        # A sum of k products takes k roundings, and the chances of the moves took one more.
        at_ends, self._roundings = (self._roundings + k + 1 for k in (step.terms_at_ends, step.terms))
        if max(at_ends, self._roundings) > _MOST_ROUNDINGS:
            raise LimitError("this loop is too long for floats to follow")
        for row in np.flatnonzero(table[size:].any(axis=1)).tolist():
            self._set_aside(renamed(step.ends[row]), totals, table[size + row], at_ends)
        self._keep(table[:size], totals)

    def finish(self, rows: Mapping[State, TransitionRow], ends: Collection[State]) -> None:
        """Make the same step until nothing is still going."""
        made = 0
        while self.is_going:
            meter().check("loop_states", made := made + 1, "following this loop takes at least {} passes")
            self.step(rows, ends)

    def _keep(self, table: Floats, totals: Wholes) -> None:
        """Make this the table, without the totals that are too rare."""
        chances = table.sum(axis=0)
        rare = chances < self._floor
        self._dropped += float(chances[rare].sum())
        self.dropped_totals.update(totals[rare & (chances > 0)].tolist())
        kept = _as_slice(np.flatnonzero(~rare))
        self._table, self._totals = np.ascontiguousarray(table[:, kept]), totals[kept]

    def _set_aside(self, end: State, totals: Wholes, chances: Floats, roundings: int) -> None:
        reached = np.flatnonzero(chances)
        meter().spend(30 + len(reached) // 2)
        self._arrived[end].append(
            _Arrivals(totals[reached], chances[reached], np.full(len(reached), float(roundings)))
        )
        self._piled += len(reached) + 20
        if self._piled > _PILE:
            self._merge()

    def _merge(self) -> None:
        for parts in self._arrived.values():
            if len(parts) > 1:
                parts[:] = [_Arrivals.merged(parts)]
        self._piled = 0
        held = sum(len(parts[0].totals) for parts in self._arrived.values())
        meter().check("states", held, "this loop can end in {} states")

    def ended(self) -> dict[tuple[State, int], Share]:
        """The least and the most weight of each end with each total, leaving out what was dropped."""
        self._merge()
        raised, found = 2 * self._raised * int(math.ldexp(FAINT, _BITS)), {}
        for end, [(totals, chances, roundings)] in self._arrived.items():
            weights, counts = np.ldexp(chances, _BITS).tolist(), np.ceil(roundings * _MARGIN).tolist()
            for total, weight, count in zip(
                totals.tolist(), map(int, weights), map(int, counts), strict=True
            ):
                error = weight * count // _ROUNDING + 1
                found[end, total] = max(weight - error - raised, 0), weight + error
        return found

    def half_life(
        self, rows: Mapping[State, TransitionRow], ends: Collection[State], briefly: bool
    ) -> int | None:
        """A number of moves within which play is more likely to end than not, from whatever state.

        None if that is many, or with `briefly` if stepping would cost more than solving is likely to.
        """
        step, size = self._step(rows, ends), len(self._index)
        moves = sum(product.matrix.nnz + _OVERHEAD * _PER_STEP for product in step.products)
        lasting = np.concatenate([np.ones(size), np.zeros(len(step.ends))])
        work = _BRIEF_WORK if briefly else int(LITTLE * meter().limits.steps) * _PER_STEP
        for made in range(
            1, 1 + min(work // moves, _BRIEF_PASSES if briefly else meter().limits.loop_states)
        ):
            meter().spend(moves // _PER_STEP)
            lasting[:size] = sum(lasting[targets] @ matrix for _, targets, matrix in step.products)
            if lasting.max() < 0.49:  # The rest of the half is far more than rounding can hide.
                return made
        return None

    def _step(self, rows: Mapping[State, TransitionRow], ends: Collection[State]) -> _Step:
        if id(rows) not in self._steps:
            self._steps[id(rows)] = self._new_step(rows, list(ends))
        return self._steps[id(rows)]

    def _new_step(self, rows: Mapping[State, TransitionRow], ends: list[State]) -> _Step:
        index, size = self._index, len(self._index)
        of_ends = {end: size + i for i, end in enumerate(ends)}
        by_gain: dict[Vector, list[tuple[int, int, float]]] = defaultdict(list)
        for state, (denominator, moves) in rows.items():
            meter().spend(3 * len(moves))
            source = index[state]
            for target, weight, gain in moves:
                # A state that play cannot be in may lead to one that has no row.
                if (row := index.get(target, of_ends.get(target))) is not None:
                    by_gain[gain.first].append((row, source, weight / denominator))
        products, reached = [], []
        for gained, entries in by_gain.items():
            targets, sources, chances = map(np.array, zip(*entries, strict=True))
            distinct, places = np.unique(targets, return_inverse=True)
            matrix = sparse.csr_array((np.maximum(chances, FAINT), (places, sources)), (len(distinct), size))
            products.append(_Product(self._reward(gained), _as_slice(distinct), matrix))
            reached.append(targets)
        terms = np.bincount(np.concatenate(reached), minlength=size)
        return _Step(products, ends, int(terms[:size].max()), int(terms[size:].max(initial=0)))


def _as_slice(rising: Wholes) -> Wholes | slice:
    """These positions as a slice, if they have no gaps. NumPy is far quicker with one."""
    if len(rising) and rising[-1] - rising[0] + 1 == len(rising):
        return slice(rising[0], rising[-1] + 1)
    return rising
