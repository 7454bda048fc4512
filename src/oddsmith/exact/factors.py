"""Keeping the joint distribution factored: independent names stay in separate tables as long as they can.

This is variable elimination, in the order of the script. A statement multiplies together only the tables
whose names it reads or sets. Where that product would be large, an expression is worked out a part at a time,
and a sum of two tables is found by convolution.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import TypeAlias

from oddsmith.errors import pointing_at
from oddsmith.exact.draws.methods import ROLLED
from oddsmith.exact.lazy.step import LazyStep
from oddsmith.exact.rewrite.lazy_blocks import LazyBlock
from oddsmith.exact.states import CONCRETE, GRADE, States, StatesBuilder
from oddsmith.exact.transitions import Propagator
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Cond, Expr, Fold, Let, Name, Statement
from oddsmith.model.traversal import can_fail, with_part_replaced
from oddsmith.probability.sums import sum_of_two

Factors: TypeAlias = tuple[States, ...]
"""Tables with no name in common. The states of the round are their product."""

_SMALL = 500
"""A product of up to this many states is simply made."""
_TESTS = (op.EQUAL, op.LESS, op.AT_MOST, op.NOT)


def advance(factors: Factors, statement: Statement, propagator: Propagator) -> Factors:
    """Run one statement of the top level on just the tables that it touches."""
    names = statement.reads | statement.writes
    touched = [table for table in factors if names.intersection(table.names)]
    others = [table for table in factors if not names.intersection(table.names)]
    with pointing_at(statement.span):
        result = None
        if isinstance(statement, Let) and len(touched) > 1 and math.prod(t.size for t in touched) > _SMALL:
            if halves := _split(statement, touched):
                return advance(advance(factors, halves[0], propagator), halves[1], propagator)
            result = _convolved(statement, touched, propagator)
        if isinstance(statement, LazyBlock) and (result := _lazily(statement, touched, propagator)) is None:
            return reduce(lambda tables, inner: advance(tables, inner, propagator), statement.body, factors)
        if result is None:
            result = propagator.run((statement,), _joint(touched))[None]
    return (*others, result) if result.names[1:] else tuple(others)


def _joint(tables: list[States]) -> States:
    return reduce(States.times, tables) if tables else States.of({})


def _lazily(block: LazyBlock, touched: list[States], propagator: Propagator) -> States | None:
    """The table after `block`, by lazy draws. None if its statements are better run on their own tables.

    Lazy draws need the product of all the tables that the block touches, which may cost more than they save.
    """
    most = min(block.combinations, meter().limits.states)
    is_large = len(touched) > 1 and math.prod(table.size for table in touched) > most
    if is_large or propagator.counting is not ROLLED:
        return None
    leaving = LazyStep(block, {None: block.keep}, propagator.shoes, propagator.play).leaving(_joint(touched))
    return leaving[None] if leaving else None


def _split(let: Let, touched: list[States]) -> tuple[Let, Let] | None:
    """`let` as two, of which the first works out a part of its value.

    The names that only that part reads can then be dropped before more tables are multiplied in.
    """
    has_abstract = any(key[0] != CONCRETE for table in touched for key in table.rows)
    for part in _parts(let.value, always_runs=True):
        # A test on an abstract value stays in its `Cond`, where its branches may be proved to agree.
        if part is not let.value and not (
            has_abstract and isinstance(part, Apply) and part.operator in _TESTS
        ):
            taken = let.keep | let.reads
            name = next(name for i in range(len(taken) + 1) if (name := f"#part {i}") not in taken)
            rest = replace(let, value=with_part_replaced(let.value, part, Name(name)))
            return Let(name, part, keep=let.keep - let.writes | rest.reads, span=let.span), rest
    return None


def _parts(expr: Expr, always_runs: bool) -> Iterator[Expr]:
    """The parts of `expr` that can safely be worked out ahead of it, innermost first."""
    if isinstance(expr, Apply):
        for argument in expr.arguments:
            yield from _parts(argument, always_runs)
    elif isinstance(expr, Cond):
        for part in (*expr.tests, *expr.values):
            yield from _parts(part, always_runs and part is expr.children[0])
    narrows = isinstance(expr, Fold) or (isinstance(expr, Apply) and expr.operator is not op.LIST)
    if narrows and expr.reads and (always_runs or not can_fail(expr)):
        yield expr


def _convolved(let: Let, touched: list[States], propagator: Propagator) -> States | None:
    """`a + b` or `a - b` by convolution, if each is whole, alone in its table, and not needed again."""
    match let.value:
        case Apply(op.ADD | op.SUBTRACT as operator, (Name(a), Name(b))) if not (let.keep - let.writes) & {
            a,
            b,
        }:
            tables = {table.names: table for table in touched}
        case _:
            return None
    if tables.keys() != {(GRADE, a), (GRADE, b)}:
        return None
    left, right, sign = tables[GRADE, a], tables[GRADE, b], 1 if operator is op.ADD else -1
    concrete = [
        {key[1]: row[0] for key, row in table.rows.items() if key[0] == CONCRETE} for table in (left, right)
    ]
    if not all(concrete) or not all(isinstance(value, int) for weights in concrete for value in weights):
        return None
    if (
        total := sum_of_two(concrete[0], {sign * value: weight for value, weight in concrete[1].items()})
    ) is None:
        return None
    into = StatesBuilder([let.name])
    into.add_all(
        States(
            (GRADE, let.name),
            {(CONCRETE, v): {0: w} for v, w in total.items()},
            left.denominator * right.denominator,
        )
    )
    abstract_left, abstract_right = (table.where(lambda key: key[0] != CONCRETE) for table in (left, right))
    for rest in (
        abstract_left.times(right),
        left.where(lambda key: key[0] == CONCRETE).times(abstract_right),
    ):
        into.add_all(propagator.run((let,), rest)[None])
    return into.finish()
