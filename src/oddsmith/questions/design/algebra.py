"""Exact linear arithmetic over a pay table's free entries, which are whole numbers of steps.

A `Linear` or a `Quadratic` is a number that depends on the entries. A `Statement` is a test of them: linear
inequalities joined by "and" and "or". The last few functions give the branches into which a search splits
when a table fails a formula.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from oddsmith.probability.numbers import Number, common_step

Point: TypeAlias = tuple[int, ...]
"""A table: the number of steps in each free entry."""


@dataclass(frozen=True)
class Linear:
    """A constant, plus a slope times each free entry."""

    constant: Number
    slopes: Mapping[int, Number] = field(default_factory=dict)
    """By the position of the entry. Slopes of 0 are left out."""

    @classmethod
    def entry(cls, position: int) -> Linear:
        return cls(0, {position: 1})

    def __add__(self, other: Linear | Number) -> Linear:
        other = as_linear(other)
        slopes = {i: self.slopes.get(i, 0) + other.slopes.get(i, 0) for i in {*self.slopes, *other.slopes}}
        return Linear(self.constant + other.constant, {i: slope for i, slope in slopes.items() if slope})

    def __sub__(self, other: Linear | Number) -> Linear:
        return self + other * -1

    def __mul__(self, scale: Number) -> Linear:
        return Linear(self.constant * scale, {i: slope * scale for i, slope in self.slopes.items() if scale})

    def at(self, point: Sequence[Number]) -> Number:
        return self.constant + sum(slope * point[i] for i, slope in self.slopes.items())


def as_linear(value: Linear | Number) -> Linear:
    return value if isinstance(value, Linear) else Linear(value)


def through(origin: Sequence[Number], height: Number, slopes: Iterable[Number]) -> Linear:
    """The form with these slopes that has this height at `origin`."""
    tilt = Linear(0, {i: slope for i, slope in enumerate(slopes) if slope})
    return tilt + (height - tilt.at(origin))


@dataclass(frozen=True)
class Quadratic:
    """uᵀ·matrix·u, where u is 1 followed by the steps from `origin`."""

    origin: Sequence[Number]
    matrix: Sequence[Sequence[Number]]

    def tangent(self, point: Point) -> Linear:
        """The tangent plane at `point`. A variance is convex, and so never falls below it."""
        u = [1, *(here - start for here, start in zip(point, self.origin, strict=True))]
        half = [sum(q * x for q, x in zip(row, u, strict=True) if x) for row in self.matrix]
        return through(point, sum(h * x for h, x in zip(half, u, strict=True)), (2 * h for h in half[1:]))

    def at(self, point: Point) -> Number:
        return self.tangent(point).at(point)


@dataclass(frozen=True)
class Bound:
    """That `form`, which is in whole numbers, is 0 or more."""

    form: Linear


@dataclass(frozen=True)
class Every:
    """That all the parts hold."""

    parts: Sequence[Statement]


@dataclass(frozen=True)
class Some:
    """That at least one part holds."""

    parts: Sequence[Statement]


@dataclass(frozen=True)
class Unread:
    """A number or a test that is not linear. All that is known is which entries it depends on."""

    entries: frozenset[int]


Statement: TypeAlias = Bound | Every | Some | Unread


def at_most(low: Linear | Number, high: Linear | Number) -> Bound:
    """The inequality `low` ≤ `high`, in lowest terms.

    The entries are whole, so the constant can be rounded down without losing a table. Here 2x ≤ 7 becomes 3 −
    x ≥ 0:

    >>> form = at_most(Linear.entry(0) * 2, 7).form
    >>> form.constant, form.slopes
    (3, {0: -1})
    """
    form = as_linear(high) - low
    unit = common_step(*form.slopes.values()) or 1
    slopes = {i: slope // unit for i, slope in form.slopes.items()}
    return Bound(Linear(math.floor(Fraction(form.constant, unit)), slopes))


def below(low: Linear | Number, high: Linear | Number) -> Bound:
    """The strict inequality `low` < `high`."""
    return _beyond(at_most(high, low))


def _beyond(bound: Bound) -> Bound:
    """The negation of an inequality: in whole numbers, not f ≥ 0 is −f − 1 ≥ 0."""
    return Bound(bound.form * -1 - 1)


def opposite(statement: Statement) -> Statement:
    """The negation, by De Morgan's laws. That of an opaque test is as opaque, and so is the same."""
    match statement:
        case Bound():
            return _beyond(statement)
        case Every(parts):
            return Some([opposite(part) for part in parts])
        case Some(parts):
            return Every([opposite(part) for part in parts])
    return statement


def holds(statement: Statement, point: Point) -> bool | None:
    """Whether the formula is true at `point`. None if that depends on an opaque part."""
    if isinstance(statement, Bound | Unread):
        return statement.form.at(point) >= 0 if isinstance(statement, Bound) else None
    verdicts, decisive = {holds(part, point) for part in statement.parts}, isinstance(statement, Some)
    return decisive if decisive in verdicts else None if None in verdicts else not decisive


def necessary(statement: Statement) -> Iterator[Bound]:
    """Inequalities that the formula implies, and that can therefore be imposed on the whole search."""
    if isinstance(statement, Bound):
        yield statement
    elif isinstance(statement, Every) or (isinstance(statement, Some) and len(statement.parts) == 1):
        for part in statement.parts:
            yield from necessary(part)


def remedies(statement: Statement, point: Point) -> list[Bound]:
    """Branches for a formula that fails at `point`: inequalities that all fail there too.

    Every table that meets the formula meets at least one of them, so branching on them loses none.
    """
    if isinstance(statement, Bound | Unread):
        return [statement] if isinstance(statement, Bound) else elsewhere(point, sorted(statement.entries))
    suspects = [part for part in statement.parts if not holds(part, point)]
    if isinstance(statement, Every):
        suspects = [part for part in suspects if holds(part, point) is False][:1] or suspects
    return [bound for part in suspects for bound in remedies(part, point)]


def elsewhere(point: Point, entries: Iterable[int]) -> list[Bound]:
    """Inequalities of which one holds just when one of these entries differs from `point` (a no-good cut)."""
    return [
        way for i in entries for way in (below(Linear.entry(i), point[i]), below(point[i], Linear.entry(i)))
    ]


def apart(ways: Sequence[Bound]) -> list[list[Bound]]:
    """Disjoint regions that cover the union of `ways`.

    Each meets one inequality and fails those before it.
    """
    return [[*map(_beyond, ways[:position]), way] for position, way in enumerate(ways)]
