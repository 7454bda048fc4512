"""A wager as formulas in the stake, each with its chance, and their exact values at many stakes at once.

The round does not depend on the stake. So it is counted once, for just the facts that the rules read of it.
"""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.errors import Fault, pointing_at
from oddsmith.exact.engine import Engine
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.evaluator import compiled, evaluate
from oddsmith.model.game import Program, Wager
from oddsmith.model.nodes import Apply, Cond, Const, Do, Expr, Fold, Name, Node, Statement, writes
from oddsmith.model.traversal import can_fail
from oddsmith.model.values import Value
from oddsmith.probability.distribution import LEFT_OUT, Distribution
from oddsmith.probability.floats.listings import Floats
from oddsmith.probability.numbers import Number, is_number, tidy
from oddsmith.questions.audit.stakes import STAKE

_WORD = 2**62
"""Two whole numbers under this can be added in 64 bits."""
_ON_TOPS: dict[op.Operator, Callable[[Any, Any], Any]] = {
    op.ADD: operator.add,
    op.SUBTRACT: operator.sub,
    op.LEAST: np.minimum,
    op.GREATEST: np.maximum,
}
_TESTS = (op.EQUAL, op.LESS, op.AT_MOST)


class Formula(NamedTuple):
    """One way that a round can end. Both parts read nothing but the stake."""

    net: Expr
    wagered: Expr


def count_formulas(program: Program, wager: Wager, warnings: list[str]) -> Distribution:
    """The chance of each `Formula`. Those of an endless round add up to less than 1."""
    ends = [Apply(op.LIST, (rule.net, rule.wagered or STAKE)) for rule in wager.rules]
    facts, fill = _split(wager.first_that_holds(ends), frozenset([STAKE.name]), is_sure=True)
    engine, weights = Engine(program.round), defaultdict[Formula, int](int)
    with pointing_at(wager.rules[0].span):
        counted = engine.count(engine.question(facts), lambda own: 1 - own.listed < LEFT_OUT).distribution
    for known, weight in counted.weights.items():
        meter().spend(100)
        if weight:
            end = fill(known)
            weights[Formula(_item(end, 0), _item(end, 1))] += weight
    warnings += engine.warnings()
    return Distribution(dict(weights), counted.denominator)


def _item(pair: Any, position: int) -> Expr:
    if isinstance(pair, Cond):
        return Cond(pair.tests, tuple(_item(own, position) for own in pair.values), span=pair.span)
    item: Expr = Const(pair.value[position]) if isinstance(pair, Const) else pair.arguments[position]
    return item


def _split(node: Any, unknown: frozenset[str], *, is_sure: bool) -> tuple[Expr, Callable[[Value], Node]]:
    """An expression for the facts that `node` needs, and a function that puts their values in its place.

    Unless `node` is sure to be reached at every stake, no part of it that could fail is worked out early.
    """

    def is_fact(part: Node) -> bool:
        return not (isinstance(part, Statement) or part.reads & unknown) and (is_sure or not can_fail(part))

    if isinstance(node, Const):
        return Const(0), lambda _: node
    if is_fact(node):
        return node, Const
    if isinstance(node, Cond) and all(map(is_fact, node.tests)):
        branches = [_split(value, unknown, is_sure=is_sure) for value in node.values]
        numbered = tuple(Apply(op.LIST, (Const(i), facts)) for i, (facts, _) in enumerate(branches))
        return Cond(node.tests, numbered, span=node.span), lambda known: branches[known[0]][1](known[1])
    if isinstance(node, Fold | Do):
        unknown |= {node.member} if isinstance(node, Fold) else writes(node.body)
    parts = [_split(child, unknown, is_sure=is_sure and isinstance(node, Apply)) for child in node.children]

    def fill(known: Value) -> Node:
        filled = (own(value) for (_, own), value in zip(parts, known, strict=True))
        whole: Node = node.map(lambda _: next(filled))
        return whole

    return Apply(op.LIST, tuple(facts for facts, _ in parts)), fill


class Exact(NamedTuple):
    """Numbers as `tops` over one `bottom`. The tops are 64-bit words, or Python's numbers if they must be."""

    tops: NDArray[Any]
    bottom: int

    @classmethod
    def of(cls, numbers: Sequence[Number]) -> Exact:
        bottom = math.lcm(*{number.denominator for number in numbers})
        tops = [number.numerator * (bottom // number.denominator) for number in numbers]
        return cls(np.array(tops, np.int64 if max(map(abs, tops)) < _WORD else object), bottom)

    def floats(self) -> Floats:
        tops = self.tops if self.bottom < _WORD else self.tops.astype(object)
        return np.asarray(tops / self.bottom, float)

    def totals(self, counts: NDArray[np.int64]) -> list[Number]:
        """The sum of the tops in each row, with each column taken so many times."""
        is_small = self.tops.dtype != object and _size(self.tops) * int(counts.sum()) < _WORD
        return list((self.tops.astype(np.int64 if is_small else object, copy=False) @ counts).tolist())


class Family(NamedTuple):
    """Expressions that differ only in their numbers, such as the many wins of a slot."""

    rows: list[int]
    """Their positions among all the expressions."""
    members: list[Expr]
    shape: Expr
    numbers: dict[str, Exact]
    """For each name in the shape but the stake, a column of what it stands for."""

    def at(self, stakes: Exact) -> Exact:
        """A row for each member. The evaluator does, one by one, whatever is not done on arrays."""
        size = (len(self.rows), len(stakes.tops))
        meter().spend(1_000)
        with suppress(_UnusualError, Fault):
            values = _all_at_once(self.shape, {**self.numbers, STAKE.name: stakes})
            return Exact(np.broadcast_to(values.tops, size), values.bottom)
        meter().spend(math.prod(size) * 2 * sum(1 for _ in self.shape.walk()))
        each = [{STAKE.name: tidy(Fraction(top, stakes.bottom))} for top in stakes.tops.tolist()]
        return Exact(np.array([list(map(compiled(member), each)) for member in self.members], object), 1)


def families(exprs: Sequence[Expr]) -> list[Family]:
    by_shape = defaultdict[Expr, dict[int, list[Number]]](dict)
    for row, expr in enumerate(exprs):
        numbers: list[Number] = []
        by_shape[_shape(expr, numbers)][row] = numbers
    found = []
    for shape, rows in by_shape.items():
        columns = enumerate(map(Exact.of, zip(*rows.values(), strict=True)))
        named = {f"#{i}": Exact(tops[:, None], bottom) for i, (tops, bottom) in columns}
        found.append(Family(list(rows), [exprs[row] for row in rows], shape, named))
    return found


def _shape(expr: Expr, numbers: list[Number]) -> Expr:
    """With a name for each number, which is added to `numbers`. Divisors stay, as arrays need just one."""
    match expr:
        case Const(value) if is_number(value):
            numbers.append(value)
            return Name(f"#{len(numbers) - 1}")
        case Apply(op.DIVIDE | op.QUOTIENT, (top, bottom)):
            return replace(expr, arguments=(_shape(top, numbers), bottom))
        case Apply() | Cond() if expr.reads:
            return expr.map(lambda child: _shape(child, numbers))
    return expr


class _UnusualError(Exception):
    """A formula has a step that is not done on arrays."""


def _all_at_once(expr: Expr, names: Mapping[str, Exact]) -> Exact:
    match expr:
        case _ if not expr.reads:
            if not is_number(value := evaluate(expr, {})):
                raise _UnusualError
            return Exact.of([value])
        case Name(name):
            return names[name]
        case Cond((), (value,)):
            return _all_at_once(value, names)
        case Cond((test, *tests), (value, *values)):
            holds, rest = _all_at_once(test, names).tops != 0, Cond(tuple(tests), tuple(values))
            if holds.all() or not holds.any():
                return _all_at_once(value if holds.all() else rest, names)
            yes, no, bottom = _aligned(_all_at_once(value, names), _all_at_once(rest, names))
            return Exact(np.where(holds, yes, no), bottom)
        case Apply(operation, arguments):
            return _applied(operation, [_all_at_once(argument, names) for argument in arguments])
    raise _UnusualError


def _applied(operation: op.Operator, arguments: list[Exact]) -> Exact:
    match operation, arguments:
        case _, [left, right] if operation in _ON_TOPS:
            *tops, bottom = _aligned(left, right)
            return Exact(_ON_TOPS[operation](*tops), bottom)
        case _, [left, right] if operation in _TESTS:
            return Exact(operation.apply(*_aligned(left, right)[:2]).astype(np.int64), 1)
        case op.MULTIPLY, [left, right]:
            return Exact(_times(left.tops, right.tops), left.bottom * right.bottom)
        case op.DIVIDE, [left, right] if right.tops.size == 1 and right.tops.item():
            return _applied(op.MULTIPLY, [left, Exact.of([Fraction(right.bottom, right.tops.item())])])
        case op.QUOTIENT, [_, _]:
            return _applied(op.FLOOR, [_applied(op.DIVIDE, arguments)])
        case op.FLOOR | op.CEIL, [only]:
            sign = 1 if operation is op.FLOOR else -1
            return Exact(sign * (sign * only.tops // Exact.of([only.bottom]).tops), 1)
        case op.ABS, [only]:
            return Exact(abs(only.tops), only.bottom)
        case op.NOT, [only]:
            return Exact((only.tops == 0).astype(np.int64), 1)
    raise _UnusualError


def _aligned(left: Exact, right: Exact) -> tuple[NDArray[Any], NDArray[Any], int]:
    """The tops of both over one bottom, and that bottom."""
    bottom = math.lcm(left.bottom, right.bottom)
    first, second = (_times(own.tops, Exact.of([bottom // own.bottom]).tops) for own in (left, right))
    return first, second, bottom


def _times(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    fits = max(_size(left), 1) * max(_size(right), 1) < _WORD
    kind = np.int64 if fits else object
    return np.asarray(left.astype(kind, copy=False) * right.astype(kind, copy=False))


def _size(tops: NDArray[Any]) -> int:
    return max(int(tops.max()), -int(tops.min()))
