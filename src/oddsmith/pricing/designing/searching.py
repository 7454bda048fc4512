"""The best table that meets some conditions.

The solver proposes a table, and each condition is checked on it exactly. Where one fails, the region
is cut or split so as to leave that table out and lose none that would pass, and the search goes on.
"""

from __future__ import annotations

import heapq
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from oddsmith.pricing.designing.algebra import (
    Bound,
    Linear,
    Point,
    Quadratic,
    apart,
    at_most,
    elsewhere,
    holds,
    necessary,
    remedies,
)
from oddsmith.pricing.designing.conditions import Condition
from oddsmith.pricing.designing.solver import Goal, Least, Solver, weights
from oddsmith.probability.numbers import Number, magnitude

_CAREFUL_SHARE = 2 / 3
"""Of the time. If it finds nothing, the rest goes on finding any table at all."""
_HASTY_GAP, _HASTY_CAP = 0.2, 0.998
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Problem:
    present: Sequence[Number]
    conditions: Sequence[Condition]
    variance: Quadratic | None = None
    cap: Fraction | None = None
    """On the variance."""
    goal: Goal = Least.DISTANCE
    gap: float = 0
    """How far from the best will do, as a share."""

    def cost(self, point: Point) -> Number:
        if self.goal is Least.VARIANCE and self.variance:
            return self.variance.at(point)
        return self.goal.at(point) if isinstance(self.goal, Linear) else distance(self.present, point)


@dataclass(frozen=True)
class Found:
    point: Point | None
    is_proven: bool
    """That it is the best, or that there is none."""


def distance(present: Sequence[Number], point: Point) -> Number:
    return sum(
        weight * magnitude(new - old)
        for weight, old, new in zip(weights(present), present, point, strict=True)
    )


def search(problem: Problem, seconds: float) -> Found:
    start, searcher = time.monotonic(), _Searcher(problem)
    found = searcher.run(start + seconds * _CAREFUL_SHARE, in_haste=False)
    if found.point is not None or found.is_proven:
        return found
    return Found(searcher.run(start + seconds, in_haste=True).point, is_proven=False)


class _Searcher:
    def __init__(self, problem: Problem) -> None:
        self._problem, variance = problem, problem.variance
        unit = problem.cap or (variance and variance.at(tuple(map(round, problem.present)))) or 1
        self._solver = Solver(problem.present, variance, unit)
        self._everywhere = [bound for each in problem.conditions for bound in necessary(each.statement)]

    def run(self, deadline: float, *, in_haste: bool) -> Found:
        """The most promising region first. In haste, the newest first, until there is a table."""
        problem, serial = self._problem, count(1)
        most = None if problem.cap is None else _HASTY_CAP if in_haste else 1 + _ROUNDING
        gap = _HASTY_GAP if in_haste else problem.gap
        regions: list[tuple[float, int, list[Bound]]] = [(-math.inf, 0, [])]
        best, to_beat, is_proven = None, math.inf, True
        while regions and regions[0][0] < to_beat and not (in_haste and best):
            if (seconds := deadline - time.monotonic()) <= 0:
                return Found(best, is_proven=False)
            region = heapq.heappop(regions)[2]
            seen = self._solver.best(
                [*self._everywhere, *region], problem.goal, most, gap, seconds / (1 + 2 * in_haste)
            )
            is_proven &= seen.is_settled
            if seen.point is None:
                continue
            if (parts := self._leaving_out(seen.point, region)) is None:
                if best is None or problem.cost(seen.point) < problem.cost(best):
                    best, cost = seen.point, float(problem.cost(seen.point))
                    to_beat = cost - abs(cost) * (2 * gap + _ROUNDING)
                # The solver sees a variance only through its tangents, so it may think too well of a table.
                parts = [[]] if problem.goal is Least.VARIANCE and problem.cost(best) else []
                self._solver.refine(seen.point)
            for part in parts:
                heapq.heappush(regions, (0 if in_haste else seen.least, -next(serial), region + part))
        return Found(best, is_proven)

    def _leaving_out(self, point: Point, region: Sequence[Bound]) -> list[list[Bound]] | None:
        """The parts of `region` that are left to search, or None if `point` meets every condition."""
        problem = self._problem
        for bound in [*self._everywhere, *region]:
            if not holds(bound, point):  # It fails by less than the solver can see.
                slopes = bound.form.slopes
                return apart(elsewhere(point, sorted(slopes, key=lambda i: -magnitude(slopes[i]))))
        for condition in problem.conditions:
            if not condition.is_met(point):
                is_explained = not holds(condition.statement, point)
                return apart(
                    remedies(condition.statement, point)
                    if is_explained
                    else elsewhere(point, range(len(point)))
                )
        if (
            problem.variance
            and problem.cap
            and (tangent := problem.variance.tangent(point)).at(point) > problem.cap
        ):
            self._everywhere.append(at_most(tangent, problem.cap))
            self._solver.refine(point)
            return [[]]
        return None
