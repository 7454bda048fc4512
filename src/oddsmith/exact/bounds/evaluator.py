"""The abstract interpreter: expressions and statements without draws, on names that hold abstract values.

It mirrors `model.evaluator`, and its result covers whatever that could give. A test that the intervals do not
decide is taken both ways.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import assert_never

from oddsmith.errors import Fault
from oddsmith.exact.bounds.affine_forms import (
    ANYTHING,
    AffineForm,
    are_numbers,
    as_form,
    hull,
    is_abstract,
    linear,
)
from oddsmith.exact.bounds.operators import apply, could_go_wrong, grouped, ranked
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import (
    Apply,
    Block,
    Body,
    Cond,
    Const,
    Do,
    Draw,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    writes,
)
from oddsmith.model.values import Names, Value

_COST = 60


def abstract_value(expr: Expr, names: Names) -> Value:
    """A value that covers every result of `expr`. A fault gives `ANYTHING`, since it may never really happen.

    An operation that may well fail in the tail is noted in the meter's `unchecked`, for the engine to warn
    of.
    """
    meter().spend(_COST)
    with suppress(Fault):
        match expr:
            case Const(value):
                return value
            case Name(name):
                return names[name]
            case _ if not any(is_abstract(names[name]) for name in expr.reads):
                return evaluate(expr, names)
            case Apply(operator, arguments):
                operands = [abstract_value(argument, names) for argument in arguments]
                if could_go_wrong(operator, operands):
                    meter().unchecked.add(expr.span)
                return apply(operator, operands)
            case Cond(tests, values):
                return _cond(tests, values, names)
            case Fold():
                return _fold(expr, names)
            case Do(body, result):
                return hull([abstract_value(result, after) for _, after in abstract_runs(body, names)])
    return ANYTHING


def abstract_runs(body: Body, names: Names) -> Iterator[tuple[int | None, Names]]:
    """Each path that statements without draws could take: the label that it leaves by, or None, and the
    names.

    A loop is not followed: whatever it sets becomes `ANYTHING`.
    """
    ways: list[tuple[int | None, Names]] = [(None, names)]
    for statement in body:
        yield from (way for way in ways if way[0] is not None)
        going, ways = [names for label, names in ways if label is None], []
        for before in going:
            match statement:
                case Let(name, value):
                    ways.append((None, before | {name: abstract_value(value, before)}))
                case If(test, then, otherwise):
                    for holds in possible_truths(test, before):
                        ways += abstract_runs(then if holds else otherwise, before)
                case Block(own, inner):
                    ways += (
                        (None if label == own else label, after)
                        for label, after in abstract_runs(inner, before)
                    )
                case Exit(label):
                    ways.append((label, before))
                case Loop():
                    lost = before | dict.fromkeys(writes((statement,)), ANYTHING)
                    ways += ((label, lost) for label in statement.exits)
                case Draw():
                    raise TypeError("a draw cannot be run on abstract values")
                case _:
                    assert_never(statement)
    yield from ways


def possible_truths(test: Expr, names: Names) -> list[bool]:
    """The ways that `test` could come out: one if the intervals decide it, and otherwise both."""
    value = abstract_value(test, names)
    return [True, False] if is_abstract(value) else [bool(value)]


# Conditions


def _cond(tests: Sequence[Expr], values: Sequence[Expr], names: Names) -> Value:
    for i, test in enumerate(tests):
        if (possible := possible_truths(test, names)) == [True]:
            return abstract_value(values[i], names)
        if len(possible) > 1:
            branches = {
                True: abstract_value(values[i], names),
                False: _cond(tests[i + 1 :], values[i + 1 :], names),
            }
            if point := _single_point(test, names):
                return _extended(branches[not point[0]], branches[point[0]], point[1])
            return hull(list(branches.values()))
    return abstract_value(values[-1], names)


def _single_point(test: Expr, names: Names) -> tuple[bool, AffineForm] | None:
    """If `test` comes out one way only at a single point: that way, and a form that is 0 just there.

    For example, `win > 0` is false only where `win` is 0, if `win` cannot be negative.
    """
    if isinstance(test, Cond):
        return _single_point_of_chain(test, names)
    if not isinstance(test, Apply):
        return None
    if test.operator is op.NOT:
        point = _single_point(test.arguments[0], names)
        return point and (not point[0], point[1])
    sides = [abstract_value(side, names) for side in test.arguments]
    if test.operator not in (op.EQUAL, op.LESS, op.AT_MOST) or not are_numbers(*sides):
        return None
    gap, holds = as_form(linear((1, sides[0]), (-1, sides[1]))), test.operator.apply
    if test.operator is op.EQUAL:
        return True, gap
    for way, end, inwards in ((True, gap.low, 1), (False, gap.high, -1)):
        if not isinstance(end, float) and (
            end == 0 or (gap.step and holds(end + inwards * gap.step, 0) != way)
        ):
            return way, as_form(linear((1, gap), (-1, end)))
    return None


def _single_point_of_chain(chain: Cond, names: Names) -> tuple[bool, AffineForm] | None:
    """`_single_point` for `and` and `or`, where all but one of their tests are decided."""
    if not chain.tests:
        return _single_point(chain.values[0], names)
    test, value, rest = chain.tests[0], chain.values[0], Cond(chain.tests[1:], chain.values[1:])
    if len(possible := possible_truths(test, names)) == 1:
        return _single_point(value if possible[0] else rest, names)
    yes, no = possible_truths(value, names), possible_truths(rest, names)
    point = _single_point(test, names) if len(yes) == len(no) == 1 and yes != no else None
    return point and (yes[0] if point[0] else no[0], point[1])


def _extended(usual: Value, special: Value, zero: AffineForm) -> Value:
    """A value that is `special` where the form `zero` is 0, and `usual` elsewhere.

    That is just `usual` if the two agree at that point, so `win if win > 0 else 0` keeps its exact moments.
    """
    if type(usual) is type(special) is tuple and len(usual) == len(special):
        return tuple(_extended(a, b, zero) for a, b in zip(usual, special, strict=True))
    if are_numbers(usual, special):
        gap, (variable, times) = as_form(linear((1, usual), (-1, special))), next(iter(zero.terms))
        if linear((1, gap), (-Fraction(dict(gap.terms).get(variable, 0), times), zero)) == 0:
            return usual
    return hull([usual, special])


# Folds


def _fold(fold: Fold, names: Names) -> Value:
    members = abstract_value(fold.source, names)
    if members is ANYTHING or (fold.best and is_abstract(abstract_value(fold.best, names))):
        return ANYTHING
    items = []
    for member in members:
        local = names | {fold.member: member}
        if len(wanted := possible_truths(fold.where, local) if fold.where else [True]) > 1:
            return ANYTHING
        items += [abstract_value(fold.item, local)] if wanted[0] else []
    best = abstract_value(fold.best, names) if fold.best else len(items)
    reducer = fold.reducer.of_best(best, fold.highest) if fold.best else fold.reducer
    if not is_abstract(tuple(items)):
        return reducer.of(items)
    if fold.best or fold.reducer is reducers.SORTED:
        if not are_numbers(*items):
            return ANYTHING
        items = ranked(items)[:: -1 if fold.best and fold.highest else 1][: int(best)]
    if fold.reducer in (reducers.LIST, reducers.GROUP, reducers.SORTED):
        listed = tuple(ranked(items) if fold.best else items)
        return grouped(listed) if fold.reducer is reducers.GROUP and not fold.best else listed
    if fold.reducer not in _PAIRWISE:
        return ANYTHING
    return reduce(lambda a, b: apply(_PAIRWISE[fold.reducer], [a, b]), items) if items else reducer.of([])


_PAIRWISE = {
    reducers.SUM: op.ADD,
    reducers.MIN: op.LEAST,
    reducers.MAX: op.GREATEST,
    reducers.ALL: op.LEAST,
    reducers.ANY: op.GREATEST,
}
