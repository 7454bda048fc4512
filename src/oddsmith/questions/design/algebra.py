"""Exact statements about a pay table, whose free entries are whole numbers of steps."""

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
    constant: Number
    slopes: Mapping[int, Number] = field(default_factory=dict)
    """By the position of the entry. None is 0."""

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
        """It touches at `point`. A variance is convex, and so never falls below it."""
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
    parts: Sequence[Statement]


@dataclass(frozen=True)
class Some:
    parts: Sequence[Statement]


@dataclass(frozen=True)
class Unread:
    """A number or a test that is not linear. All that is known is which entries it depends on."""

    entries: frozenset[int]


Statement: TypeAlias = Bound | Every | Some | Unread


def at_most(low: Linear | Number, high: Linear | Number) -> Bound:
    """In lowest terms. Whole entries cannot use a fraction of slack, so that is rounded away."""
    form = as_linear(high) - low
    unit = common_step(*form.slopes.values()) or 1
    slopes = {i: slope // unit for i, slope in form.slopes.items()}
    return Bound(Linear(math.floor(Fraction(form.constant, unit)), slopes))


def below(low: Linear | Number, high: Linear | Number) -> Bound:
    return _beyond(at_most(high, low))


def _beyond(bound: Bound) -> Bound:
    return Bound(bound.form * -1 - 1)


def opposite(statement: Statement) -> Statement:
    match statement:
        case Bound():
            return _beyond(statement)
        case Every(parts):
            return Some([opposite(part) for part in parts])
        case Some(parts):
            return Every([opposite(part) for part in parts])
    return statement


def holds(statement: Statement, point: Point) -> bool | None:
    """None if that turns on something unread."""
    if isinstance(statement, Bound | Unread):
        return statement.form.at(point) >= 0 if isinstance(statement, Bound) else None
    verdicts, decisive = {holds(part, point) for part in statement.parts}, isinstance(statement, Some)
    return decisive if decisive in verdicts else None if None in verdicts else not decisive


def necessary(statement: Statement) -> Iterator[Bound]:
    """The bounds that hold wherever it does."""
    if isinstance(statement, Bound):
        yield statement
    elif isinstance(statement, Every) or (isinstance(statement, Some) and len(statement.parts) == 1):
        for part in statement.parts:
            yield from necessary(part)


def remedies(statement: Statement, point: Point) -> list[Bound]:
    """For a statement that fails at `point`: bounds that fail there too. Wherever it holds, one does."""
    if isinstance(statement, Bound | Unread):
        return [statement] if isinstance(statement, Bound) else elsewhere(point, sorted(statement.entries))
    suspects = [part for part in statement.parts if not holds(part, point)]
    if isinstance(statement, Every):
        suspects = [part for part in suspects if holds(part, point) is False][:1] or suspects
    return [bound for part in suspects for bound in remedies(part, point)]


def elsewhere(point: Point, entries: Iterable[int]) -> list[Bound]:
    """The ways in which one of these entries can differ from `point`."""
    return [
        way for i in entries for way in (below(Linear.entry(i), point[i]), below(point[i], Linear.entry(i)))
    ]


def apart(ways: Sequence[Bound]) -> list[list[Bound]]:
    """Regions that do not overlap, and that together cover all these ways."""
    return [[*map(_beyond, ways[:position]), way] for position, way in enumerate(ways)]
