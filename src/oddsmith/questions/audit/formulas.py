"""A wager as formulas in the stake, each with its chance, and their exact values at many stakes at once.

This is partial evaluation. The round does not depend on the stake, so it is counted once, for just the
*facts*: the parts of the rules that do not read the stake. Putting each outcome's facts into the rules leaves
a formula in the stake alone. Formulas are then evaluated on NumPy arrays of exact rationals.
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
_ON_NUMERATORS: dict[op.Operator, Callable[[Any, Any], Any]] = {
    op.ADD: operator.add,
    op.SUBTRACT: operator.sub,
    op.LEAST: np.minimum,
    op.GREATEST: np.maximum,
}
_TESTS = (op.EQUAL, op.LESS, op.AT_MOST)


class StakeFormula(NamedTuple):
    """One way that a round can end. Both parts read nothing but the stake."""

    net: Expr
    wagered: Expr


def count_formulas(program: Program, wager: Wager, warnings: list[str]) -> Distribution:
    """The chance of each `StakeFormula`. Those of an endless round add up to less than 1."""
    ends = [Apply(op.LIST, (rule.net, rule.wagered or STAKE)) for rule in wager.rules]
    facts, fill = _split(wager.first_that_holds(ends), frozenset([STAKE.name]), is_sure=True)
    engine, weights = Engine(program.round), defaultdict[StakeFormula, int](int)
    with pointing_at(wager.rules[0].span):
        counted = engine.count(engine.question(facts), lambda own: 1 - own.listed < LEFT_OUT).distribution
    for known, weight in counted.weights.items():
        meter().spend(100)
        if weight:
            end = fill(known)
            weights[StakeFormula(_item(end, 0), _item(end, 1))] += weight
    warnings += engine.warnings()
    return Distribution(dict(weights), counted.denominator)


def _item(pair: Any, position: int) -> Expr:
    """One item of an expression for a pair, which may be a choice between pairs."""
    if isinstance(pair, Cond):
        return Cond(pair.tests, tuple(_item(own, position) for own in pair.values), span=pair.span)
    item: Expr = Const(pair.value[position]) if isinstance(pair, Const) else pair.arguments[position]
    return item


def _split(node: Any, unknown: frozenset[str], *, is_sure: bool) -> tuple[Expr, Callable[[Value], Node]]:
    """An expression for the facts that `node` needs, and a function that puts their values into `node`.

    A fact reads none of the `unknown` names. `is_sure` says that `node` is reached at every stake. If it may
    not be, a part that could fail is not taken as a fact, since the game itself might never evaluate it.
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


class RationalArray(NamedTuple):
    """An array of exact rationals, as `numerators` over one `denominator`.

    The numerators are 64-bit integers where those cannot overflow, and Python's own numbers otherwise.

    >>> halves_and_thirds = RationalArray.of([Fraction(1, 2), Fraction(2, 3)])
    >>> halves_and_thirds.numerators.tolist(), halves_and_thirds.denominator
    ([3, 4], 6)
    """

    numerators: NDArray[Any]
    denominator: int

    @classmethod
    def of(cls, numbers: Sequence[Number]) -> RationalArray:
        denominator = math.lcm(*{number.denominator for number in numbers})
        numerators = [number.numerator * (denominator // number.denominator) for number in numbers]
        return cls(
            np.array(numerators, np.int64 if max(map(abs, numerators)) < _WORD else object), denominator
        )

    def floats(self) -> Floats:
        numerators = self.numerators if self.denominator < _WORD else self.numerators.astype(object)
        return np.asarray(numerators / self.denominator, float)

    def totals(self, counts: NDArray[np.int64]) -> list[Number]:
        """The sum of the numerators in each row, with each column taken `counts` times."""
        is_small = self.numerators.dtype != object and _size(self.numerators) * int(counts.sum()) < _WORD
        return list((self.numerators.astype(np.int64 if is_small else object, copy=False) @ counts).tolist())


class FormulaBatch(NamedTuple):
    """Expressions that differ only in their numbers, such as the many wins of a slot, evaluated together."""

    rows: list[int]
    """Their positions among all the expressions."""
    members: list[Expr]
    shape: Expr
    """What the members have in common, with a name in place of each number."""
    numbers: dict[str, RationalArray]
    """For each name in the shape but the stake, a column of what it stands for."""

    def at(self, stakes: RationalArray) -> RationalArray:
        """The values, with a row for each member and a column for each stake.

        If the shape cannot be evaluated on arrays, the evaluator works out each value in turn.
        """
        size = (len(self.rows), len(stakes.numerators))
        meter().spend(1_000)
        with suppress(_NotVectorizedError, Fault):
            values = _vectorized(self.shape, {**self.numbers, STAKE.name: stakes})
            return RationalArray(np.broadcast_to(values.numerators, size), values.denominator)
        meter().spend(math.prod(size) * 2 * sum(1 for _ in self.shape.walk()))
        each = [
            {STAKE.name: tidy(Fraction(numerator, stakes.denominator))}
            for numerator in stakes.numerators.tolist()
        ]
        return RationalArray(
            np.array([list(map(compiled(member), each)) for member in self.members], object), 1
        )


def batches(exprs: Sequence[Expr]) -> list[FormulaBatch]:
    """Group expressions by their shape."""
    by_shape = defaultdict[Expr, dict[int, list[Number]]](dict)
    for row, expr in enumerate(exprs):
        numbers: list[Number] = []
        by_shape[_shape(expr, numbers)][row] = numbers
    found = []
    for shape, rows in by_shape.items():
        columns = enumerate(map(RationalArray.of, zip(*rows.values(), strict=True)))
        named = {
            f"#{i}": RationalArray(numerators[:, None], denominator)
            for i, (numerators, denominator) in columns
        }
        found.append(FormulaBatch(list(rows), [exprs[row] for row in rows], shape, named))
    return found


def _shape(expr: Expr, numbers: list[Number]) -> Expr:
    """`expr` with a name in place of each number, which is appended to `numbers`.

    Divisors stay as they are, since an array can be divided only by a single number.
    """
    match expr:
        case Const(value) if is_number(value):
            numbers.append(value)
            return Name(f"#{len(numbers) - 1}")
        case Apply(op.DIVIDE | op.QUOTIENT, (numerator, denominator)):
            return replace(expr, arguments=(_shape(numerator, numbers), denominator))
        case Apply() | Cond() if expr.reads:
            return expr.map(lambda child: _shape(child, numbers))
    return expr


class _NotVectorizedError(Exception):
    """A formula has an operation that is not implemented on arrays."""


def _vectorized(expr: Expr, names: Mapping[str, RationalArray]) -> RationalArray:
    """Evaluate `expr` with each name standing for an array."""
    match expr:
        case _ if not expr.reads:
            if not is_number(value := evaluate(expr, {})):
                raise _NotVectorizedError
            return RationalArray.of([value])
        case Name(name):
            return names[name]
        case Cond((), (value,)):
            return _vectorized(value, names)
        case Cond((test, *tests), (value, *values)):
            holds, rest = _vectorized(test, names).numerators != 0, Cond(tuple(tests), tuple(values))
            if holds.all() or not holds.any():
                return _vectorized(value if holds.all() else rest, names)
            yes, no, denominator = _aligned(_vectorized(value, names), _vectorized(rest, names))
            return RationalArray(np.where(holds, yes, no), denominator)
        case Apply(operation, arguments):
            return _applied(operation, [_vectorized(argument, names) for argument in arguments])
    raise _NotVectorizedError


def _applied(operation: op.Operator, arguments: list[RationalArray]) -> RationalArray:
    match operation, arguments:
        case _, [left, right] if operation in _ON_NUMERATORS:
            *numerators, denominator = _aligned(left, right)
            return RationalArray(_ON_NUMERATORS[operation](*numerators), denominator)
        case _, [left, right] if operation in _TESTS:
            return RationalArray(operation.apply(*_aligned(left, right)[:2]).astype(np.int64), 1)
        case op.MULTIPLY, [left, right]:
            return RationalArray(
                _times(left.numerators, right.numerators), left.denominator * right.denominator
            )
        case op.DIVIDE, [left, right] if right.numerators.size == 1 and right.numerators.item():
            return _applied(
                op.MULTIPLY, [left, RationalArray.of([Fraction(right.denominator, right.numerators.item())])]
            )
        case op.QUOTIENT, [_, _]:
            return _applied(op.FLOOR, [_applied(op.DIVIDE, arguments)])
        case op.FLOOR | op.CEIL, [only]:
            sign = 1 if operation is op.FLOOR else -1
            return RationalArray(
                sign * (sign * only.numerators // RationalArray.of([only.denominator]).numerators), 1
            )
        case op.ABS, [only]:
            return RationalArray(abs(only.numerators), only.denominator)
        case op.NOT, [only]:
            return RationalArray((only.numerators == 0).astype(np.int64), 1)
    raise _NotVectorizedError


def _aligned(left: RationalArray, right: RationalArray) -> tuple[NDArray[Any], NDArray[Any], int]:
    """The numerators of both over a common denominator, and that denominator."""
    denominator = math.lcm(left.denominator, right.denominator)
    first, second = (
        _times(own.numerators, RationalArray.of([denominator // own.denominator]).numerators)
        for own in (left, right)
    )
    return first, second, denominator


def _times(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """The product, in Python's own integers if 64 bits could overflow."""
    fits = max(_size(left), 1) * max(_size(right), 1) < _WORD
    kind = np.int64 if fits else object
    return np.asarray(left.astype(kind, copy=False) * right.astype(kind, copy=False))


def _size(numerators: NDArray[Any]) -> int:
    """The greatest absolute value."""
    return max(int(numerators.max()), -int(numerators.min()))
