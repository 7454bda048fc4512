"""Interval and affine arithmetic: the core's operators on abstract values.

An operator with no entry in `_RULES` gives `ANYTHING`. That is always safe, but a figure that depends on it
loses its bounds.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import chain

from oddsmith.exact.bounds.affine_forms import (
    ANYTHING,
    AffineForm,
    RandomVariable,
    are_numbers,
    as_form,
    form_of,
    forms_in,
    hull,
    interval,
    is_abstract,
    is_endless,
    linear,
    total_square,
)
from oddsmith.exact.reels.looks import PART
from oddsmith.model import operators as op
from oddsmith.model.values import Value
from oddsmith.probability.numbers import is_number, root_bounds

_LARGEST_POWER = 1_000


def apply(operator: op.Operator, values: list[Value]) -> Value:
    """A value that covers every result of `operator` on these values, which may be abstract."""
    if not any(map(is_abstract, values)):
        return operator.apply(*values)
    return _RULES[operator](*values) if operator in _RULES else ANYTHING


def could_go_wrong(operator: op.Operator, values: list[Value]) -> bool:
    """Whether an unbounded number is used as a position or key, or as a divisor that could be 0."""
    if operator is op.WITH_ITEM:
        return is_endless(values[1])
    if not values or not is_endless(last := values[-1]):
        return False
    divides = operator in (op.DIVIDE, op.QUOTIENT, op.MODULO) and last.low <= 0 <= last.high
    return divides or operator in (op.INDEX, op.LOOK_UP)


def _comparison(operator: op.Operator) -> Callable[[Value, Value], Value]:
    def compare(left: Value, right: Value) -> Value:
        if not are_numbers(left, right):
            return interval(0, 1)
        gap = as_form(linear((1, left), (-1, right)))
        at_low, at_high = operator.apply(gap.low, 0), operator.apply(gap.high, 0)
        undecided = gap.low < 0 < gap.high or at_low != at_high
        return interval(0, 1) if undecided else at_low

    return compare


def _multiply(left: Value, right: Value) -> Value:
    if is_number(left) or is_number(right):
        return linear((left, right) if is_number(left) else (right, left))
    a, b = as_form(left), as_form(right)
    for small, other in ((a, b), (b, a)):
        if (size := max(-small.low, small.high)) < math.inf:
            scaled = as_form(linear((Fraction(size), other)))
            far = max(-scaled.low, scaled.high)
            return interval(0 if min(a.low, b.low) >= 0 else -far, far, scaled.square)
    return interval(a.low * b.low if min(a.low, b.low) >= 0 else -math.inf, math.inf)


def _divide(left: Value, right: Value) -> Value:
    if is_number(right):
        return linear((op.DIVIDE.apply(1, right), left))
    form = as_form(right)
    low = form.low
    if low == 0 and form.step and not form.base % form.step:
        low = form.step  # To divide by 0 is a fault, and has no result to cover.
    return _multiply(left, interval(0, 1 / Fraction(low))) if low > 0 else ANYTHING


def _modulo(_: Value, right: Value) -> Value:
    return interval(min(right, 0), max(right, 0)) if is_number(right) and right else ANYTHING


def _power(base: Value, exponent: Value) -> Value:
    a, b = as_form(base), as_form(exponent)
    if a.low >= 1 and b.low >= 0:
        return interval(op.POWER.apply(a.low, min(math.floor(b.low), _LARGEST_POWER)), math.inf)
    if a.low >= 0 and a.high < math.inf and type(exponent) is int and 0 <= exponent <= _LARGEST_POWER:
        return interval(op.POWER.apply(a.low, exponent), op.POWER.apply(a.high, exponent))
    return interval(0, 1) if a.low >= 0 and a.high <= 1 and b.low >= 0 else ANYTHING


def _abs(value: Value) -> Value:
    form = as_form(value)
    if form.low >= 0 or form.high <= 0:
        return linear((1 if form.low >= 0 else -1, value))
    return interval(0, max(-form.low, form.high), form.square)


def _floor(value: Value) -> Value:
    form = as_form(value)
    whole = form.step and form.step.denominator == form.base.denominator == 1
    return value if whole else linear((1, value), (-1, interval(0, 1)))


def ranked(values: Sequence[Value]) -> list[Value]:
    """The order statistics of these numbers, lowest first. Where intervals overlap, each place gets an
    interval.
    """
    forms = sorted(map(as_form, values), key=lambda form: (form.low, form.high))
    highs, square = sorted(form.high for form in forms), total_square(forms)
    return [
        linear((1, form))
        if all(other.high <= form.low for other in forms[:i])
        and all(form.high <= other.low for other in forms[i + 1 :])
        else interval(form.low, highs[i], square)
        for i, form in enumerate(forms)
    ]


def grouped(members: Value) -> Value:
    """These members as a group, which must be in order once they are concrete.

    A loop's tail never becomes concrete, so it may stay out of order, and keep its moments. A lazy sum or a
    meter is given its values later, in place.
    """
    variables = (variable for form in forms_in(members) for variable, _ in form.terms)
    if all(not x.pgf and (x.moments or x.mean is not None) for x in variables):
        return members
    return tuple(ranked(members)) if are_numbers(*members) else ANYTHING


def _extreme(position: int) -> Callable[[Value, Value], Value]:
    def extreme(*values: Value) -> Value:
        numbers = [value for value in values if value is not ANYTHING]
        return ranked(values)[position] if numbers and are_numbers(*numbers) else ANYTHING

    return extreme


def _least(*values: Value) -> Value:
    """A number with exact moments loses little to a cap that is far above its mean.

    With mean m, variance v and cap c, it loses at most (√(v + (c − m)²) − (c − m)) / 2 on average (Scarf,
    1958).
    """
    caps, forms = list(filter(is_number, values)), [x for x in values if isinstance(x, AffineForm)]
    if len(values) != 2 or not (caps and forms) or not forms[0].low < caps[0] < forms[0].high:
        return _extreme(0)(*values)
    (cap,), (form,) = caps, forms
    if form.mean is None or form.square is None or not form.has_moments:
        return _extreme(0)(*values)
    room = cap - form.mean
    loss = Fraction(root_bounds(form.square - form.mean**2 + room**2)[1] - room, 2)
    square = form.square + min(cap, 0) ** 2
    return form_of(RandomVariable(form.low, cap, square, means=(form.mean - loss, min(form.mean, cap))))


def _could_be(value: Value, options: Sequence[Value]) -> list[Value]:
    """The `options` that the abstract `value` could equal."""
    if isinstance(value, AffineForm):
        return [x for x in options if is_abstract(x) or (is_number(x) and value.low <= x <= value.high)]
    return list(options)


def _contains(whole: Value, part: Value) -> Value:
    return interval(0, 1) if whole is ANYTHING or _could_be(part, whole) else False


def _get(table: Value, key: Value, default: Value) -> Value:
    if table is ANYTHING:
        return ANYTHING
    return (
        hull([default, *map(table.get, _could_be(key, table))])
        if is_abstract(key)
        else table.get(key, default)
    )


def _part(summary: Value, position: int, *symbol: Value) -> Value:
    """A win, or the count of a symbol, from the list that stands for a screen."""
    if type(summary) is not tuple:
        return ANYTHING
    return _get(summary[position], symbol[0], 0) if symbol else summary[position]


def _of_list(function: Callable[..., Value]) -> Callable[..., Value]:
    """The rule for an operator that needs a list's length and its other arguments, but not the items."""
    return lambda items, *others: (
        ANYTHING if items is ANYTHING or is_abstract(others) else function(items, *others)
    )


def _with_item(items: Value, position: Value, item: Value) -> Value:
    return (
        ANYTHING if items is ANYTHING or is_abstract(position) else op.WITH_ITEM.apply(items, position, item)
    )


def _chained(*parts: Value) -> Value:
    return ANYTHING if any(part is ANYTHING for part in parts) else tuple(chain(*parts))


_RULES: dict[op.Operator, Callable[..., Value]] = {
    op.ADD: lambda a, b: linear((1, a), (1, b)),
    op.SUBTRACT: lambda a, b: linear((1, a), (-1, b)),
    op.MULTIPLY: _multiply,
    op.DIVIDE: _divide,
    op.QUOTIENT: lambda a, b: _floor(_divide(a, b)),
    op.MODULO: _modulo,
    op.POWER: _power,
    op.ABS: _abs,
    op.FLOOR: _floor,
    op.CEIL: lambda a: linear((-1, _floor(linear((-1, a))))),
    **{operator: _comparison(operator) for operator in (op.EQUAL, op.LESS, op.AT_MOST)},
    op.NOT: lambda _: interval(0, 1),
    op.CONTAINS: _contains,
    op.LEAST: _least,
    op.GREATEST: _extreme(-1),
    op.LIST: op.LIST.apply,
    op.CONCATENATE: _chained,
    op.JOIN: lambda *parts: grouped(_chained(*parts)),
    **{operator: _of_list(operator.apply) for operator in (op.LENGTH, op.INDEX, op.UNPACK)},
    op.WITH_ITEM: _with_item,
    op.GET: _get,
    PART: _part,
    **dict.fromkeys((op.SHOWING, op.SIZE), lambda *_: interval(0, math.inf)),
    op.NUMBERS: op.NUMBERS.apply,
    op.SETTLE: op.SETTLE.apply,
}
