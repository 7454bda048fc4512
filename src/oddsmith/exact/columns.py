"""Running statements that neither draw nor loop on a whole batch of states at once.

This is a vectorised interpreter. A name is a column of values, an operator is mapped over its arguments'
columns, and a test splits the list of the rows that are running. So the cost of finding the way through the
script is paid once for a batch, and not for each state. An operation that is not trivial is done just once
for each value of the names that it reads.

`model.evaluator` defines the meaning, and takes over for folds, calls and faults. States that are not
concrete go to `exact.bounds`, one at a time.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import compress, repeat
from operator import not_
from types import FunctionType
from typing import TypeAlias, assert_never

from oddsmith.errors import Fault, OddsmithError
from oddsmith.exact.bounds.evaluator import abstract_runs
from oddsmith.exact.states import DOUBTFUL, GRADE, Batch, StatesBuilder
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import action, compiled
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
    Statement,
)
from oddsmith.model.traversal import can_fail, walk
from oddsmith.model.values import Names, Value

_Columns: TypeAlias = dict[str, Sequence[Value]]
"""Each name's values. A tuple may be shared with others, and a list may be changed in place."""
_Rows: TypeAlias = Sequence[int]
"""The positions of the rows that are running. It is a `range` just when they all are."""
_Values: TypeAlias = Callable[[_Columns, _Rows], Iterable[Value]]
"""Gives an expression's value in each of some rows."""
_Exits: TypeAlias = dict[int | None, list[int]]
_Run: TypeAlias = Callable[[_Columns, _Rows, _Exits], _Rows]
"""Runs statements. It gives the rows that reach the bottom, and adds the others to the exits."""

_REMEMBERED = 16_384


class Calculation:
    """Statements that neither draw nor loop, so that each concrete state leads to just one other."""

    def __init__(self, body: Body) -> None:
        self._body, self._run, self._cost = body, _body(body), sum(1 for _ in walk(body))

    def apply(self, batch: Batch, into: Callable[[int | None], StatesBuilder]) -> None:
        """Add what each state becomes to the builder for the label that it leaves by, or for None."""
        meter().spend(self._cost * len(batch.weights) // 2)
        rows: _Rows = range(len(batch.weights))
        if self._body and any(batch.columns[GRADE]):
            others, rows = _split(rows, batch.columns[GRADE])
            for row in others:
                self._apply_abstractly(batch, row, into)
        columns: _Columns = dict(batch.columns)
        exits: _Exits = defaultdict(list)
        try:
            bottom = self._run(columns, rows, exits)
        except OddsmithError:
            _replay(action(self._body), batch, rows)
            raise
        after = Batch(columns, batch.weights, batch.dealt, batch.over)
        for label, leaving in (*exits.items(), (None, bottom)):
            if len(leaving) == len(batch.weights):
                into(label).add_batch(after)
            elif leaving:
                kept = {name: columns[name] for name in into(label).names}
                into(label).add_batch(after._replace(columns=kept).at(leaving))

    def _apply_abstractly(self, batch: Batch, row: int, into: Callable[[int | None], StatesBuilder]) -> None:
        ways = list(abstract_runs(self._body, batch.names(row)))
        weights = batch.dealt[row] if batch.dealt else {0: 1}
        for label, after in ways:
            graded = after | {GRADE: DOUBTFUL} if len(ways) > 1 else after
            into(label).add(graded, weights, batch.weights[row], batch.over)


def column_of(expr: Expr) -> Callable[[Batch], tuple[Value, ...]]:
    """A function that gives the value of `expr` in each state of a batch. They must all be concrete."""
    values = _values(expr)

    def column(batch: Batch) -> tuple[Value, ...]:
        rows = range(len(batch.weights))
        try:
            return tuple(values(dict(batch.columns), rows))
        except OddsmithError:
            _replay(compiled(expr), batch, rows)
            raise

    return column


def _replay(run: Callable[[Names], object], batch: Batch, rows: _Rows) -> None:
    """Meet an error again, a state at a time, so that it has its place in the file and that state's names."""
    for names in map(batch.names, rows):
        try:
            run(names)
        except Fault as fault:
            raise fault.given(names) from None


def _split(rows: _Rows, tests: Iterable[Value]) -> tuple[_Rows, _Rows]:
    """The rows whose test holds, and the others."""
    tests = tuple(tests)
    if all(tests):
        return rows, ()
    return (list(compress(rows, tests)), list(compress(rows, map(not_, tests)))) if any(tests) else ((), rows)


def _joined(before: _Rows, some: _Rows, others: _Rows) -> _Rows:
    """Two parts of the rows `before`, together again."""
    return before if len(some) + len(others) == len(before) else [*some, *others]


# Statements


def _body(body: Body) -> _Run:
    steps = [_statement(statement) for statement in body]

    def run(columns: _Columns, rows: _Rows, exits: _Exits) -> _Rows:
        for step in steps:
            if not rows:
                break
            rows = step(columns, rows, exits)
        return rows

    return run


def _statement(statement: Statement) -> _Run:
    match statement:
        case Let(name, value):
            return _let(name, _values(value))
        case If(test, then, otherwise):
            tests, if_so, if_not = _values(test), _body(then), _body(otherwise)

            def branch(columns: _Columns, rows: _Rows, exits: _Exits) -> _Rows:
                yes, no = _split(rows, tests(columns, rows))
                return _joined(rows, if_so(columns, yes, exits), if_not(columns, no, exits))

            return branch
        case Block(label, body):
            run = _body(body)
            return lambda columns, rows, exits: _joined(rows, run(columns, rows, exits), exits.pop(label, ()))
        case Exit(label):

            def leave(_: _Columns, rows: _Rows, exits: _Exits) -> _Rows:
                exits[label] += rows
                return ()

            return leave
        case Draw() | Loop():
            raise TypeError("a calculation neither draws nor loops")
        case _:
            assert_never(statement)


def _let(name: str, values: _Values) -> _Run:
    def let(columns: _Columns, rows: _Rows, _: _Exits) -> _Rows:
        found = tuple(values(columns, rows))
        if type(rows) is range:
            columns[name] = found
            return rows
        if not isinstance(column := columns.get(name), list):
            column = columns[name] = list(column or repeat(None, len(columns[GRADE])))
        deque(map(column.__setitem__, rows, found), maxlen=0)
        return rows

    return let


# Expressions


def _values(expr: Expr, distinct: frozenset[str] | None = None) -> _Values:
    """Compile an expression. The rows that it is given are known to differ in the names `distinct`."""
    match expr:
        case Const(value):
            return lambda _, rows: repeat(value, len(rows))
        case Name(name):
            return lambda columns, rows: _read(columns[name], rows)
        case Cond():
            return _cond(expr, distinct)
        case Fold(reducers.ANY, source, member, Apply(op.EQUAL, (Name(own), sought)), None, None) if (
            own == member and member not in sought.reads and not can_fail(sought)
        ):
            return _values(Apply(op.CONTAINS, (source, sought)), distinct)
        case Apply(operator) if expr.reads != distinct and isinstance(operator.apply, FunctionType):
            # An operator that is written in Python takes longer than looking its value up.
            return _once_each(expr)
        case Apply(operator, arguments) if arguments:
            function, parts = operator.apply, [_values(argument, distinct) for argument in arguments]
            return lambda columns, rows: map(function, *[part(columns, rows) for part in parts])
        case Apply() | Fold() | Do():
            return _row_by_row(expr)
        case _:
            assert_never(expr)


def _read(column: Sequence[Value], rows: _Rows) -> Iterable[Value]:
    return column if type(rows) is range else map(column.__getitem__, rows)


def _once_each(expr: Expr) -> _Values:
    """Evaluate `expr` in one row for each value of the names that it reads."""
    values, names = _values(expr, expr.reads), sorted(expr.reads)

    def once_each(columns: _Columns, rows: _Rows) -> Iterable[Value]:
        if len(rows) == 1:
            return values(columns, rows)
        read = [_read(columns[name], rows) for name in names or [GRADE]]
        first: dict[Value, int] = {}
        alike = list(map(first.setdefault, zip(*read) if read[1:] else read[0], rows))  # noqa: B905
        if len(first) == len(rows):
            return values(columns, rows)
        some = list(first.values())
        return map(dict(zip(some, values(columns, some), strict=True)).__getitem__, alike)

    return once_each


def _row_by_row(expr: Expr) -> _Values:
    """Leave `expr` to the evaluator. Its latest values are remembered from one batch to the next."""
    evaluate, names = compiled(expr), [*expr.reads] or [GRADE]
    value = lru_cache(_REMEMBERED)(lambda *read: evaluate(dict(zip(names, read))))  # noqa: B905
    return lambda columns, rows: map(value, *[_read(columns[name], rows) for name in names])


def _cond(expr: Cond, distinct: frozenset[str] | None) -> _Values:
    *values, otherwise = (_values(value, distinct) for value in expr.values)
    cases = list(zip((_values(test, distinct) for test in expr.tests), values, strict=True))

    def cond(columns: _Columns, rows: _Rows) -> Iterable[Value]:
        found: dict[int, Value] = {}
        left, last = rows, otherwise
        for test, value in cases:
            yes, no = _split(left, test(columns, left))
            if not no:
                last = value
                break
            if yes:
                found.update(zip(yes, value(columns, yes), strict=True))
            left = no
        if not found:
            return last(columns, rows)
        found.update(zip(left, last(columns, left), strict=True))
        return map(found.__getitem__, rows)

    return cond
