"""The mixed-integer linear program that proposes a table, solved in floats by `scipy.optimize.milp` (HiGHS).

What it gives is only a candidate, which `search` checks exactly. The unknowns are each entry's steps from the
present table, so the numbers stay small. A variance is not linear, so it is written as a sum of squares, and
each square is held above its tangents. That needs far fewer cutting planes than tangents to the whole.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from itertools import count
from operator import gt, sub
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from oddsmith.probability.numbers import Number, magnitude
from oddsmith.questions.design.algebra import Inequality, LinearForm, Point, QuadraticForm, at_most

MOST_STEPS = 10**14
_LARGEST = 10**5
"""Rows are scaled down to this. The solver takes anything under 1e-9 for 0."""
_SD = 100.0
"""The unit standard deviation, as the solver sees it. Its tolerance is about 1e-6."""
_NEGLIGIBLE = 1e-12
_FIRST_TANGENTS = [sign * _SD / 2**halvings for sign in (1, -1) for halvings in range(7)]
_AROUND = (0.9, 0.98, 1, 1.02, 1.1)
_OPTIMAL, _INFEASIBLE = 0, 2


class Minimize(Enum):
    """What to minimize: the distance from the present table, or the variance."""

    DISTANCE = auto()
    VARIANCE = auto()


Objective: TypeAlias = Minimize | LinearForm
"""One of those, or any linear form to minimize."""
SolverRow: TypeAlias = tuple[Mapping[int, float], float]
"""Σ coefficient × unknown + constant ≥ 0."""


@dataclass(frozen=True)
class SolverSettings:
    """The settings of one run of the solver."""

    cap: float | None
    """The most variance that is allowed, as a multiple of the solver's `unit`."""
    gap: float
    """The relative optimality gap: how far from the best will do."""
    presolves: bool = True


@dataclass(frozen=True)
class Candidate:
    """The table that the solver proposes for a region, or None."""

    point: Point | None
    least: float
    """A lower bound on the cost of every table in the region."""
    is_settled: bool
    """Whether the solver finished: the point is the best that it sees, or there is none."""


class Solver:
    """Builds and solves the program for each region, and keeps the tangents between them.

    Its columns are, in order: each entry's change, the size of that change, the linear terms whose squares
    add up to the variance ("roots"), those squares, a 0 or 1 for each value on a menu, and the constant 1.
    """

    def __init__(
        self,
        present: Sequence[Number],
        variance: QuadraticForm | None,
        unit: Number,
        menus: Sequence[Sequence[int]],
    ) -> None:
        """`unit` is the variance against which others are measured. `menus` are as in a `Problem`."""
        if max(map(magnitude, present)) > MOST_STEPS:
            raise OverflowError
        self._present, self._base, self._unit = present, tuple(map(round, present)), unit
        self._roots = _roots(variance, self._base, unit) if variance else np.zeros((0, len(present) + 1))
        self._tangents = [set(_FIRST_TANGENTS) for _ in self._roots]
        entries, squares = len(present), len(self._roots)
        self._root, self._square, self._choice = 2 * entries, 2 * entries + squares, 2 * (entries + squares)
        self._menus, self._one = menus, self._choice + sum(map(len, menus))

    def refine(self, point: Point) -> None:
        """Add tangents, so that the solver sees the variance truly at `point` and nearly so around it."""
        roots = self._roots @ [1, *(float(x - base) for x, base in zip(point, self._base, strict=True))]
        for tangents, root in zip(self._tangents, roots, strict=True):
            tangents.update(float(root) * factor for factor in _AROUND)

    def best(
        self,
        region: Sequence[Inequality],
        objective: Objective,
        to_beat: float,
        settings: SolverSettings,
        seconds: float,
    ) -> Candidate:
        """The best table that meets the inequalities of `region` and costs no more than `to_beat`."""
        low, high = _box(region, len(self._base))
        fixed = {i: x for i, x in enumerate(low) if x == high[i]}
        forms = [_given(inequality.form, fixed) for inequality in region if len(inequality.form.slopes) != 1]
        if any(map(gt, low, high)) or any(form.constant < 0 and not form.slopes for form in forms):
            return Candidate(None, math.inf, is_settled=True)
        costs, scale = self._costs(objective)
        rows = [
            *(self._row(form) for form in forms if form.slopes),
            *self._distances(),
            *self._squares(settings.cap),
            *self._choices(),
        ]
        rows.append(({i: -cost * scale for i, cost in costs.items()}, to_beat * scale))
        free, choices = [math.inf] * (self._choice - len(low)), self._one - self._choice
        found = milp(
            _matrix([costs], self._one + 1).toarray()[0] * scale,
            integrality=np.repeat([1, 0, 1, 0], [len(low), len(free), choices, 1]),
            bounds=Bounds(
                [
                    *(-_slack(room) for room in map(sub, self._base, low)),
                    *(-x for x in free),
                    *[0] * choices,
                    1,
                ],
                [*map(_slack, map(sub, high, self._base)), *free, *[1] * choices, 1],
            ),
            constraints=LinearConstraint(
                _matrix([row for row, _ in rows], self._one + 1), [-x for _, x in rows]
            ),
            options={"mip_rel_gap": settings.gap, "time_limit": seconds, "presolve": settings.presolves},
        )
        if found.x is None:
            # SciPy gives the same status to a problem that the solver could not take.
            is_infeasible = found.status == _INFEASIBLE and "infeasible" in found.message
            return Candidate(None, -math.inf, is_settled=is_infeasible)
        point = tuple(base + round(float(x)) for base, x in zip(self._base, found.x, strict=False))
        return Candidate(point, found.mip_dual_bound / scale, is_settled=found.status == _OPTIMAL)

    def _row(self, form: LinearForm) -> SolverRow:
        largest = max(map(magnitude, form.slopes.values()))
        scale = max(Fraction(1), largest / _LARGEST)
        slack = _slack(form.at(self._base) / largest) * float(largest / scale)
        return {i: float(slope / scale) for i, slope in form.slopes.items()}, slack

    def _distances(self) -> Iterable[SolverRow]:
        """Rows that hold each size at or above the absolute change in its entry."""
        for i, (present, base) in enumerate(zip(self._present, self._base, strict=True)):
            for sign in (1, -1):
                yield {len(self._base) + i: 1, i: sign}, sign * float(base - present)

    def _squares(self, most: float | None) -> Iterable[SolverRow]:
        """Rows that define each root, hold its square above its tangents, and cap the sum of the squares."""
        for k, (constant, *slopes) in enumerate(self._roots):
            for sign in (1, -1):
                yield (
                    {self._root + k: -sign, **{i: sign * x for i, x in enumerate(slopes) if x}},
                    sign * constant,
                )
            for at in sorted({0.0, *self._tangents[k]}):
                yield {self._square + k: 1, self._root + k: -2 * at}, at**2
        if most is not None:
            yield dict.fromkeys(range(self._square, self._choice), -1), most * _SD**2

    def _choices(self) -> Iterable[SolverRow]:
        """Rows that choose one value from each menu, and make the entry that value.

        Its size is then that value's too, which is a far tighter bound than `_distances` gives.
        """
        columns = count(self._choice)
        for i, menu in enumerate(self._menus):
            values = {next(columns): value for value in menu}
            for sign in (1, -1):
                yield dict.fromkeys(values, sign), -sign
                yield {i: -sign, **{j: sign * (x - self._base[i]) for j, x in values.items()}}, 0
            sizes = {j: -float(magnitude(x - self._present[i])) for j, x in values.items()}
            yield {len(self._base) + i: 1, **sizes}, 0

    def _costs(self, objective: Objective) -> tuple[dict[int, float], float]:
        """The cost of each column, and a scale that lifts the least clear of the solver's tolerance."""
        if objective is Minimize.VARIANCE:
            squares, unit = range(self._square, self._choice), float(self._unit)
            return dict.fromkeys(squares, unit / _SD**2), _SD**2 / unit
        if objective is Minimize.DISTANCE:
            costs = {len(self._base) + i: float(weight) for i, weight in enumerate(weights(self._present))}
            return costs, 100 / math.sqrt(min(costs.values()))
        slopes = {i: float(x) for i, x in objective.slopes.items()}
        return {self._one: float(objective.at(self._base)), **slopes}, _LARGEST


def weights(present: Sequence[Number]) -> list[Fraction]:
    """What a step in each entry adds to the distance between two tables."""
    return [1 / max(magnitude(steps), Fraction(1)) for steps in present]


def _slack(steps: Number | float) -> float:
    """The room left inside a bound, as a float.

    Too much for floats to count in steps is taken as no bound.
    """
    if steps < -MOST_STEPS:
        raise OverflowError
    return math.inf if steps > MOST_STEPS else float(steps)


def _box(region: Sequence[Inequality], entries: int) -> tuple[list[Number], list[Number | float]]:
    """The least and the most of each entry, from the inequalities on one entry alone.

    No entry may be negative.
    """
    low: list[Number] = [0] * entries
    high: list[Number | float] = [math.inf] * entries
    for form in (inequality.form for inequality in region if len(inequality.form.slopes) == 1):
        ((i, sign),) = form.slopes.items()
        if sign > 0:
            low[i] = max(low[i], -form.constant)
        else:
            high[i] = min(high[i], form.constant)
    return low, high


def _given(form: LinearForm, fixed: Mapping[int, Number]) -> LinearForm:
    """`form` with the `fixed` entries put in exactly, which leaves a row that the solver sees more finely."""
    known = sum(slope * fixed[i] for i, slope in form.slopes.items() if i in fixed)
    return at_most(
        0, LinearForm(form.constant + known, {i: x for i, x in form.slopes.items() if i not in fixed})
    ).form


def _roots(variance: QuadraticForm, base: Point, unit: Number) -> NDArray[np.float64]:
    """By Cholesky's method, R such that the variance is the sum of squares of R·(1, steps from `base`)."""
    left = np.array([[float(q / unit) for q in row] for row in variance.matrix]) * _SD**2
    sizes, rows = left.diagonal().copy(), []
    for i in [*range(1, len(left)), 0]:
        if left[i, i] > _NEGLIGIBLE * sizes[i] > 0:
            rows.append(row := left[i] / math.sqrt(left[i, i]))
            left -= np.outer(row, row)
        left[i], left[:, i] = 0, 0
    roots = np.array(rows).reshape(-1, len(left))
    roots[:, 0] += roots[:, 1:] @ [float(x - start) for x, start in zip(base, variance.origin, strict=True)]
    return roots


def _matrix(rows: Sequence[Mapping[int, float]], columns: int) -> coo_array[np.float64]:
    cells = np.array([(x, i, j) for i, row in enumerate(rows) for j, x in row.items()], float).reshape(-1, 3)
    return coo_array(
        (cells[:, 0], (cells[:, 1].astype(int), cells[:, 2].astype(int))), shape=(len(rows), columns)
    )
