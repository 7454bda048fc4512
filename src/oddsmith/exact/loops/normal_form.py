"""Rewriting loops so that as few of their names as possible are tested, or read on the way out.

Other differences of spelling need no rewriting, since `branching_process` goes by what a pass does.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import Any, TypeAlias

from oddsmith.exact.loops.shapes import adds_to, is_tested, lets_of
from oddsmith.model import operators as op
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import (
    Apply,
    Block,
    Body,
    Cond,
    Const,
    Draw,
    Exit,
    Expr,
    If,
    Let,
    Loop,
    Name,
    Node,
    Statement,
)
from oddsmith.model.slices import sliced
from oddsmith.model.traversal import can_fail, draws, statements, substitute, walk, with_each_replaced
from oddsmith.probability.numbers import Number, tidy

_Terms: TypeAlias = dict[str, Number]
"""The coefficient of each name in a sum."""
_COMPARISONS = (op.LESS, op.AT_MOST, op.EQUAL)


def with_exits_outside(body: Body, labels: Iterator[int]) -> Body:
    """Move the statements that a loop runs only on its way out to just after it. `labels` gives fresh labels.

    Then `return total` inside a loop does not count as the loop reading `total`, which stays an accumulator.
    """

    def rewrite(node: Any) -> Any:
        if not isinstance(node, Statement) or isinstance(node, Draw) or not node.inner:
            return node
        node = node.map(rewrite)
        return _moved_out(node, labels) if isinstance(node, Loop) else node

    return tuple(map(rewrite, body))


def _moved_out(loop: Loop, labels: Iterator[int]) -> Statement:
    """`loop`, with each run of statements that ends by leaving it replaced by a jump to a copy outside."""
    moved: list[tuple[int, Body]] = []

    def cut(body: Body) -> Body:
        start = len(body)
        if body and isinstance(body[-1], Exit):
            while start and body[start - 1].exits <= loop.exits:
                start -= 1
        kept, leaving = tuple(map(inside, body[:start])), body[start:]
        if len(leaving) < 2:
            return kept + leaving
        moved.append((next(labels), leaving))
        return (*kept, Exit(moved[-1][0]))

    def inside(statement: Statement) -> Statement:
        match statement:
            case If(_, then, otherwise):
                return replace(statement, then=cut(then), otherwise=cut(otherwise))
            case Block(_, body):
                return replace(statement, body=cut(body))
        return statement

    whole: Statement = replace(loop, body=cut(loop.body))
    for label, leaving in moved:
        whole = Block(next(labels), (Block(label, (whole,)), *leaving))
    return whole


def with_single_counts(body: Body) -> Body:
    """A slice in which a loop that tests only a difference or sum of names keeps that in a new name.

    So `while played < awarded` becomes a countdown, and `played` and `awarded` become accumulators or go.
    """
    fresh = (f"#count {i}" for i in count())

    def rewrite(statement: Statement) -> Body | None:
        if isinstance(statement, Loop):
            for terms in _sums_in(statement):
                start, loop = _with_count(statement, terms, next(fresh))
                if not any(is_tested(name, loop.body) for name in terms):
                    return start, replace(loop, body=with_each_replaced(loop.body, rewrite))
        return None

    if not any(isinstance(statement, Loop) for statement in statements(body)):
        return body
    rewritten = with_each_replaced(body, rewrite)
    return body if rewritten == body else sliced(rewritten)


def _sums_in(loop: Loop) -> Iterator[_Terms]:
    """Each sum that the loop compares or stores, of several tested names that it only adds to."""
    others = {let.name for let in lets_of(loop.body) if not adds_to(let.name, let.value)}
    added = loop.writes.difference(others, *(draw.writes for draw in draws(loop.body)))
    if len(added) > 1 and len(added := frozenset(x for x in added if is_tested(x, loop.body))) > 1:
        compared = (x for x in walk(loop.body) if isinstance(x, Apply) and x.operator in _COMPARISONS)
        for expr in (*compared, *(let.value for let in lets_of(loop.body) if let.name in others)):
            if len(terms := _terms(expr, added) or {}) > 1 and all(terms.values()):
                yield terms


def _terms(expr: Node, names: frozenset[str]) -> _Terms | None:
    """The coefficients of `names`, if they are constant. A comparison stands for its left less its right."""
    parts: tuple[tuple[Number, Expr], ...]
    match expr:
        case _ if not expr.reads & names:
            return {}
        case Name(name):
            return {name: 1}
        case Apply(operator, (left, right)) if operator in (op.ADD, op.SUBTRACT, *_COMPARISONS):
            parts = (1, left), (1 if operator is op.ADD else -1, right)
        case Apply(op.MULTIPLY, (Const(times), part) | (part, Const(times))):
            parts = ((times, part),)
        case _:
            return None
    terms: _Terms = {}
    for times, part in parts:
        is_truth = isinstance(part, Apply) and part.operator in _COMPARISONS and part.reads & names
        if is_truth or (own := _terms(part, names)) is None:
            return None
        terms |= {name: terms.get(name, 0) + times * own[name] for name in own}
    return terms


def _with_count(loop: Loop, terms: _Terms, name: str) -> tuple[Let, Loop]:
    """A statement that sets `name` to the sum `terms`, and the loop that keeps it so and reads it instead."""
    names, first = frozenset(terms), min(terms)

    def plus(rest: Expr, times: Number, part: Expr) -> Expr:
        more: Expr = Apply(op.MULTIPLY, (Const(tidy(times)), part))
        return Apply(op.ADD, (rest, more if more.reads or can_fail(more) else Const(evaluate(more, {}))))

    def without(expr: Expr) -> Expr:
        return reduce(lambda rest, own: substitute(rest, own, Const(0)), names, expr)

    def reading(expr: Any) -> Any:
        own = _terms(expr, names) or {}
        times = Fraction(own.get(first, 0), terms[first])
        if not times or own != {x: times * terms[x] for x in terms}:
            return expr.map(reading) if isinstance(expr, Apply | Cond | Let | If | Block | Loop) else expr
        if expr.operator not in _COMPARISONS:
            return plus(without(expr), times, Name(name))
        left, right = map(without, expr.arguments)
        if expr.arguments[0].reads & names:
            return replace(expr, arguments=(plus(left, times, Name(name)), right))
        return replace(expr, arguments=(left, plus(right, -times, Name(name))))

    def keeping(let: Statement) -> Body | None:
        if not isinstance(let, Let) or let.name not in names:
            return None
        more = substitute(let.value, let.name, Const(0))
        return Let(name, plus(Name(name), terms[let.name], more), span=let.span), let

    start: Expr = Const(0)
    for own, times in terms.items():
        start = plus(start, times, Name(own))
    return Let(name, start), replace(loop, body=with_each_replaced(reading(loop).body, keeping))
