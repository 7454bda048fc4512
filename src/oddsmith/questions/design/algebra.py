"""Exact linear arithmetic over a pay table's free entries, which are whole numbers of steps.

A `LinearForm` or a `QuadraticForm` is a number that depends on the entries. A `TableFormula` is a test of
them: linear inequalities joined by "and" and "or". The last few functions give the branches into which a
search splits when a table fails a formula.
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
class LinearForm:
    """A constant, plus a slope times each free entry."""

    constant: Number
    slopes: Mapping[int, Number] = field(default_factory=dict)
    """By the position of the entry. Slopes of 0 are left out."""

    @classmethod
    def entry(cls, position: int) -> LinearForm:
        return cls(0, {position: 1})

    def __add__(self, other: LinearForm | Number) -> LinearForm:
        other = as_linear(other)
        slopes = {i: self.slopes.get(i, 0) + other.slopes.get(i, 0) for i in {*self.slopes, *other.slopes}}
        return LinearForm(self.constant + other.constant, {i: slope for i, slope in slopes.items() if slope})

    def __sub__(self, other: LinearForm | Number) -> LinearForm:
        return self + other * -1

    def __mul__(self, scale: Number) -> LinearForm:
        return LinearForm(
            self.constant * scale, {i: slope * scale for i, slope in self.slopes.items() if scale}
        )

    def at(self, point: Sequence[Number]) -> Number:
        return self.constant + sum(slope * point[i] for i, slope in self.slopes.items())


def as_linear(value: LinearForm | Number) -> LinearForm:
    return value if isinstance(value, LinearForm) else LinearForm(value)


def through(origin: Sequence[Number], height: Number, slopes: Iterable[Number]) -> LinearForm:
    """The form with these slopes that has this height at `origin`."""
    tilt = LinearForm(0, {i: slope for i, slope in enumerate(slopes) if slope})
    return tilt + (height - tilt.at(origin))


@dataclass(frozen=True)
class QuadraticForm:
    """uᵀ·matrix·u, where u is 1 followed by the steps from `origin`."""

    origin: Sequence[Number]
    matrix: Sequence[Sequence[Number]]

    def tangent(self, point: Point) -> LinearForm:
        """The tangent plane at `point`. A variance is convex, and so never falls below it."""
        u = [1, *(here - start for here, start in zip(point, self.origin, strict=True))]
        half = [sum(q * x for q, x in zip(row, u, strict=True) if x) for row in self.matrix]
        return through(point, sum(h * x for h, x in zip(half, u, strict=True)), (2 * h for h in half[1:]))

    def at(self, point: Point) -> Number:
        return self.tangent(point).at(point)


@dataclass(frozen=True)
class Inequality:
    """That `form` ≥ 0. Its constant and slopes are whole numbers."""

    form: LinearForm


@dataclass(frozen=True)
class AllOf:
    """That all the parts hold."""

    parts: Sequence[TableFormula]


@dataclass(frozen=True)
class AnyOf:
    """That at least one part holds."""

    parts: Sequence[TableFormula]


@dataclass(frozen=True)
class Opaque:
    """A number or a test that is not linear. All that is known is which entries it depends on."""

    entries: frozenset[int]


TableFormula: TypeAlias = Inequality | AllOf | AnyOf | Opaque


def at_most(low: LinearForm | Number, high: LinearForm | Number) -> Inequality:
    """The inequality `low` ≤ `high`, in lowest terms.

    The entries are whole, so the constant can be rounded down without losing a table. Here 2x ≤ 7 becomes 3 −
    x ≥ 0:

    >>> form = at_most(LinearForm.entry(0) * 2, 7).form
    >>> form.constant, form.slopes
    (3, {0: -1})
    """
    form = as_linear(high) - low
    unit = common_step(*form.slopes.values()) or 1
    slopes = {i: slope // unit for i, slope in form.slopes.items()}
    return Inequality(LinearForm(math.floor(Fraction(form.constant, unit)), slopes))


def below(low: LinearForm | Number, high: LinearForm | Number) -> Inequality:
    """The strict inequality `low` < `high`."""
    return _negated(at_most(high, low))


def _negated(inequality: Inequality) -> Inequality:
    """The negation of an inequality: in whole numbers, not f ≥ 0 is −f − 1 ≥ 0."""
    return Inequality(inequality.form * -1 - 1)


def negation(formula: TableFormula) -> TableFormula:
    """The negation, by De Morgan's laws. That of an opaque test is as opaque, and so is the same."""
    match formula:
        case Inequality():
            return _negated(formula)
        case AllOf(parts):
            return AnyOf([negation(part) for part in parts])
        case AnyOf(parts):
            return AllOf([negation(part) for part in parts])
    return formula


def holds(formula: TableFormula, point: Point) -> bool | None:
    """Whether the formula is true at `point`. None if that depends on an opaque part."""
    if isinstance(formula, Inequality | Opaque):
        return formula.form.at(point) >= 0 if isinstance(formula, Inequality) else None
    verdicts, decisive = {holds(part, point) for part in formula.parts}, isinstance(formula, AnyOf)
    return decisive if decisive in verdicts else None if None in verdicts else not decisive


def necessary(formula: TableFormula) -> Iterator[Inequality]:
    """Inequalities that the formula implies, and that can therefore be imposed on the whole search."""
    if isinstance(formula, Inequality):
        yield formula
    elif isinstance(formula, AllOf) or (isinstance(formula, AnyOf) and len(formula.parts) == 1):
        for part in formula.parts:
            yield from necessary(part)


def branches(formula: TableFormula, point: Point) -> list[Inequality]:
    """Branches for a formula that fails at `point`: inequalities that all fail there too.

    Every table that meets the formula meets at least one of them, so branching on them loses none.
    """
    if isinstance(formula, Inequality | Opaque):
        return [formula] if isinstance(formula, Inequality) else elsewhere(point, sorted(formula.entries))
    suspects = [part for part in formula.parts if not holds(part, point)]
    if isinstance(formula, AllOf):
        suspects = [part for part in suspects if holds(part, point) is False][:1] or suspects
    return [inequality for part in suspects for inequality in branches(part, point)]


def elsewhere(point: Point, entries: Iterable[int]) -> list[Inequality]:
    """Inequalities of which one holds just when one of these entries differs from `point` (a no-good cut)."""
    return [
        way
        for i in entries
        for way in (below(LinearForm.entry(i), point[i]), below(point[i], LinearForm.entry(i)))
    ]


def disjoint(ways: Sequence[Inequality]) -> list[list[Inequality]]:
    """Disjoint regions that cover the union of `ways`.

    Each meets one inequality and fails those before it.
    """
    return [[*map(_negated, ways[:position]), way] for position, way in enumerate(ways)]
