"""Turning a requirement into a formula of linear inequalities, by symbolic evaluation.

The expression is run with a linear form in place of each free entry. Sums and multiples stay linear,
comparisons become inequalities, and `min`, `max`, `abs` and conditionals become "and" and "or". Anything else
is opaque: the search can still test it on each table, but learns less from a failure.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import compress

from oddsmith.errors import Fault
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import Apply, Cond, Expr, Fold, Name
from oddsmith.model.values import Names, Value
from oddsmith.probability.numbers import is_number
from oddsmith.questions.design.algebra import (
    AllOf,
    AnyOf,
    Inequality,
    LinearForm,
    Opaque,
    TableFormula,
    as_linear,
    at_most,
    holds,
    negation,
)
from oddsmith.questions.pricing.params import entries

_OF_SHAPE = (op.LENGTH, op.UNPACK, op.INDEX, op.WITH_ITEM, op.LOOK_UP, op.GET)
"""These look at a list or table, and a key, but not at the items."""


@dataclass(frozen=True)
class _Extreme:
    """The greatest or the least of some values, kept as it is until it is compared with something."""

    parts: Sequence[Value]
    is_greatest: bool


def formula_of(expr: Expr, names: Names) -> TableFormula:
    """The formula for the test `expr`. In `names`, each free entry is a linear form."""
    try:
        return _as_formula(_value(expr, names))
    except Fault:  # It may be in a branch that only some tables take.
        return _opaque(*names.values())


def _value(expr: Expr, names: Names) -> Value:
    return _plain(_run(expr, names))


def _plain(value: Value) -> Value:
    """A symbolic value as an ordinary number or truth, unless it really depends on an entry."""
    if not isinstance(value, LinearForm | TableFormula | _Extreme) or entries_in(value):
        return value
    if isinstance(value, _Extreme):
        return (max if value.is_greatest else min)(map(_plain, value.parts))
    return value.constant if isinstance(value, LinearForm) else holds(value, ())


def _run(expr: Expr, names: Names) -> Value:
    if not (unknown := _opaque(*(names[name] for name in expr.reads))).entries:
        return evaluate(expr, names)
    match expr:
        case Name(name):
            return names[name]
        case Apply(operator, arguments):
            return _applied(operator, [_value(argument, names) for argument in arguments])
        case Cond(tests, values):
            return _chosen(tests, values, names)
        case Fold(best=None) if isinstance(members := _value(expr.source, names), tuple):
            scopes = [{**names, expr.member: member} for member in members]
            kept = [_value(expr.where, scope) if expr.where else True for scope in scopes]
            if not _opaque(*kept).entries:
                return _folded(expr.reducer, [_value(expr.item, scope) for scope in compress(scopes, kept)])
    return unknown


def _chosen(tests: Sequence[Expr], values: Sequence[Expr], names: Names) -> Value:
    """The value of a conditional. If a test depends on an entry, it is a formula or else opaque."""
    if not _opaque(test := _value(tests[0], names) if tests else True).entries:
        return _value(values[0], names) if test else _chosen(tests[1:], values[1:], names)
    yes, no = _value(values[0], names), _chosen(tests[1:], values[1:], names)
    if not all(isinstance(branch, bool | TableFormula) for branch in (yes, no)):
        return _opaque(test, yes, no)
    test, otherwise = _as_formula(test), _as_formula(no)
    if isinstance(yes, bool):
        return AnyOf([test, otherwise]) if yes else AllOf([negation(test), otherwise])
    return AllOf([AnyOf([negation(test), yes]), AnyOf([test, otherwise])])


def _applied(operator: op.Operator, values: list[Value]) -> Value:
    is_of_shape = operator in _OF_SHAPE and isinstance(values[0], tuple | dict)
    if not _opaque(*(values[1:2] if is_of_shape else values)).entries:
        return operator.apply(*values)
    found = _RULES[operator](*values) if operator in _RULES else None
    return _opaque(*values) if found is None else found


def _folded(reducer: reducers.Reducer, items: list[Value]) -> Value:
    if reducer is reducers.LIST or not _opaque(*items).entries:
        return reducer.of(items)
    if reducer is reducers.SUM:
        return reduce(lambda total, item: _plain(_applied(op.ADD, [total, item])), items)
    if reducer in (reducers.MIN, reducers.MAX):
        return _Extreme(items, reducer is reducers.MAX)
    if reducer in (reducers.ALL, reducers.ANY):
        return (AllOf if reducer is reducers.ALL else AnyOf)([_as_formula(item) for item in items])
    return _opaque(*items)


def _are_linear(*values: Value) -> bool:
    return all(isinstance(value, LinearForm) or is_number(value) for value in values)


def _at_most(low: Value, high: Value) -> TableFormula:
    if isinstance(low, _Extreme):
        return (AllOf if low.is_greatest else AnyOf)([_at_most(part, high) for part in low.parts])
    if isinstance(high, _Extreme):
        return (AnyOf if high.is_greatest else AllOf)([_at_most(low, part) for part in high.parts])
    if _are_linear(low, high):
        return at_most(low, high)
    return _opaque(low, high) if _opaque(low, high).entries else _as_formula(low <= high)


def _equal(left: Value, right: Value) -> TableFormula:
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        return AllOf(list(map(_equal, left, right)))
    if not _opaque(left, right).entries:
        return _as_formula(left == right)
    return AllOf([_at_most(left, right), _at_most(right, left)])


def _contains(whole: Value, part: Value) -> TableFormula | None:
    return AnyOf([_equal(item, part) for item in whole]) if isinstance(whole, tuple | dict) else None


def _scaled(value: Value, scale: Value) -> Value:
    if isinstance(value, _Extreme) and is_number(scale):
        parts = [_plain(_applied(op.MULTIPLY, [part, scale])) for part in value.parts]
        return _Extreme(parts, value.is_greatest == (scale >= 0))
    return value * scale if isinstance(value, LinearForm) and is_number(scale) else None


_RULES: dict[op.Operator, Callable[..., Value]] = {
    op.ADD: lambda a, b: as_linear(a) + b if _are_linear(a, b) else None,
    op.SUBTRACT: lambda a, b: as_linear(a) - b if _are_linear(a, b) else None,
    op.MULTIPLY: lambda a, b: _scaled(a, b) or _scaled(b, a),
    op.DIVIDE: lambda a, b: _scaled(a, Fraction(1, b)) if is_number(b) and b else None,
    op.ABS: lambda a: _Extreme([a, a * -1], is_greatest=True) if _are_linear(a) else None,
    op.LEAST: lambda *parts: _Extreme(parts, is_greatest=False),
    op.GREATEST: lambda *parts: _Extreme(parts, is_greatest=True),
    op.AT_MOST: _at_most,
    op.LESS: lambda a, b: negation(_at_most(b, a)),
    op.EQUAL: _equal,
    op.NOT: lambda test: negation(_as_formula(test)),
    op.CONTAINS: _contains,
    op.LIST: op.LIST.apply,
    op.NUMBERS: op.NUMBERS.apply,
    op.CONCATENATE: lambda a, b: a + b if type(a) is type(b) is tuple else None,
}
"""How each operator acts on symbolic values. A rule gives None where its result is not linear."""


def _as_formula(test: Value) -> TableFormula:
    return test if isinstance(test, TableFormula) else at_most(not test, 0)


def _opaque(*values: Value) -> Opaque:
    """An opaque value that depends on every entry that these values do."""
    return Opaque(frozenset().union(*map(entries_in, values)))


def entries_in(value: Value) -> frozenset[int]:
    """The positions of the free entries on which a value depends."""
    match value:
        case LinearForm(_, slopes) | Inequality(LinearForm(_, slopes)):
            return frozenset(slopes)
        case Opaque(known):
            return known
        case AllOf(parts) | AnyOf(parts) | _Extreme(parts):
            return _opaque(*parts).entries
    return _opaque(*(item for _, item in entries(value))).entries
