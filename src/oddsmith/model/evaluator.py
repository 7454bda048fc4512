"""The core's interpreter, which defines what a script means.

It turns each node into a Python closure once (closure compilation), to be called many times. Nothing that a
user wrote is ever run as Python. It makes no draws itself: a `Drawer` is passed in for that.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import TypeAlias, assert_never

from oddsmith.errors import Fault, OddsmithError, point, pointing_at
from oddsmith.limits import meter
from oddsmith.model.cascades import Cascade, is_cascade, steering
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Block,
    Body,
    Chance,
    Choice,
    Cond,
    Const,
    Do,
    Draw,
    Equipment,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    Pick,
    Statement,
)
from oddsmith.model.operators import whole
from oddsmith.model.reducers import Reducer
from oddsmith.model.values import Names, Value, brief

Compiled: TypeAlias = Callable[[Names], Value]
"""Gives an expression's value, from the values of the names."""
Action: TypeAlias = Callable[[Names], int | None]
"""Runs statements on names, in place. It gives the label of the block to leave, if any."""
Drawer: TypeAlias = Callable[[Draw, Names], Value]
"""Gives the face, or the group of faces, that a draw comes up with."""


def evaluate(expr: Expr, names: Names) -> Value:
    """The value of `expr`. The latest expressions stay compiled, but `compiled` is quicker still.

    >>> from oddsmith.model.operators import ADD
    >>> evaluate(Apply(ADD, (Name("x"), Const(1))), {"x": 2})
    3
    """
    return _compiled_lately(_ByIdentity(expr))(names)


@dataclass(frozen=True, eq=False)
class _ByIdentity:
    """A cache key for one expression. An equal one may be written elsewhere, and is slow to compare."""

    expr: Expr

    def __hash__(self) -> int:
        return id(self.expr)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.expr is self.expr


@lru_cache(maxsize=256)
def _compiled_lately(key: _ByIdentity) -> Compiled:
    return compiled(key.expr)


def compiled(expr: Expr) -> Compiled:
    match expr:
        case Const(value):
            return lambda _: value
        case Name(name):
            return itemgetter(name)
        case Apply():
            return _apply(expr)
        case Cond():
            return _cond(expr)
        case Fold():
            return _fold(expr)
        case Do(body, result):
            run, give = action(body), compiled(result)

            def do(names: Names) -> Value:
                run(local := dict(names))
                return give(local)

            return do


def _apply(expr: Apply) -> Compiled:
    function, arguments = expr.operator.apply, [compiled(argument) for argument in expr.arguments]
    first, second = [*arguments, None, None][:2] if len(arguments) <= 2 else (None, None)

    def apply(names: Names) -> Value:
        try:
            if first:
                return function(first(names), second(names)) if second else function(first(names))
            return function(*[argument(names) for argument in arguments])
        except OddsmithError as error:
            point(error, expr.span)
            raise

    return apply


def _cond(expr: Cond) -> Compiled:
    *values, otherwise = map(compiled, expr.values)
    cases = list(zip(map(compiled, expr.tests), values, strict=True))

    def cond(names: Names) -> Value:
        for test, value in cases:
            if test(names):
                return value(names)
        return otherwise(names)

    return cond


def _fold(expr: Fold) -> Compiled:
    source, item = compiled(expr.source), compiled(expr.item)
    where = compiled(expr.where) if expr.where else None
    as_they_are = where is None and expr.item == Name(expr.member)
    cost = 1 + sum(1 for _ in expr.item.walk())

    def fold(names: Names) -> Value:
        try:
            items = members = source(names)
            meter().spend(cost * len(members))
            if not as_they_are:
                local, items = dict(names), []
                for local[expr.member] in members:
                    if where is None or where(local):
                        items.append(item(local))
            return reducer_of(expr, names).of(items)
        except OddsmithError as error:
            point(error, expr.span)
            raise

    return fold


def reducer_of(fold: Fold, names: Names) -> Reducer:
    """A fold's reducer, with its choice of the best members built in."""
    if fold.best is None:
        return fold.reducer
    return fold.reducer.of_best(evaluate(fold.best, names), fold.highest)


def action(body: Body, drawer: Drawer | None = None) -> Action:
    """Compile statements. Without a `drawer`, they must not draw."""
    steps = [_statement(statement, drawer) for statement in body]

    def run(names: Names) -> int | None:
        for step in steps:
            if (label := step(names)) is not None:
                return label
        return None

    return run


def _statement(statement: Statement, drawer: Drawer | None) -> Action:
    match statement:
        case Let(name, value):
            compute = compiled(value)
            return lambda names: names.__setitem__(name, compute(names))
        case If(test, then, otherwise):
            holds, yes, no = compiled(test), action(then, drawer), action(otherwise, drawer)
            return lambda names: yes(names) if holds(names) else no(names)
        case Block(label, body):
            run = action(body, drawer)
            return lambda names: None if (left := run(names)) == label else left
        case Exit(label):
            return lambda _: label
        case Loop():
            return _loop(statement, drawer)
        case Draw(lets=lets):
            assert drawer, "a draw needs something to draw with"
            bind = action(lets)

            def draw(names: Names) -> None:
                with pointing_at(statement.span):
                    names[DRAWN] = drawer(statement, names)
                bind(names)

            return draw
        case _:
            assert_never(statement)


def _loop(loop: Loop, drawer: Drawer | None) -> Action:
    one_pass, cost = action(loop.body, drawer), sum(1 for _ in loop.walk())
    is_watched = is_cascade(loop)
    steered_by = steering(loop) if is_watched else None

    def run(names: Names) -> int:
        cascade = Cascade(loop, steered_by, names) if is_watched else None
        with pointing_at(loop.span):
            for _ in range(meter().limits.loop_states):
                meter().spend(cost)
                if (label := one_pass(names)) is not None:
                    return label
                if cascade:
                    cascade.check(names)
            raise meter().refusal("loop_states", "this loop makes more passes", "Check that it can end.")

    return run


def faces_of(source: Equipment | Pick | Chance | Choice, names: Names) -> Mapping[Value, int]:
    """Each face that can be drawn, with its weight."""
    assert not isinstance(source, Choice), "a choice is solved, and never left to chance"
    if isinstance(source, Equipment):
        return source.faces
    if isinstance(source, Pick):
        if options := evaluate(source.options, names):
            return Counter(options)
        raise Fault("there is nothing to roll: the list is empty", "Test len() first.")
    chance = evaluate(source.probability, names)
    if not 0 <= chance <= 1:
        raise Fault(f"a chance must be from 0 to 1, not {brief(chance)}", 'Write 25% as 0.25 or "25%".')
    weights = {True: chance.numerator, False: chance.denominator - chance.numerator}
    return {face: weight for face, weight in weights.items() if weight}


def count_of(draw: Draw, names: Names, limit: str = "dice") -> int:
    """How many faces a draw takes. Where they will not be listed, the `limit` on that is "crowd"."""
    count = 1 if draw.count is None else whole(evaluate(draw.count, names), "the number to draw")
    if count < 0:
        raise Fault(f"cannot draw {brief(count)} times", "Draw 0 or more: max(n, 0).")
    meter().check(limit, count, "this draws {} at once")
    return count


def run_out(deck: Equipment, wanted: int, left: int) -> Fault:
    """The fault for dealing more than a deck has left."""
    return Fault(
        f'"{deck.name}" can run out: this deals {wanted:,} with {left:,} left',
        "Raise its refill_below to the most that one round can deal."
        if deck.is_kept
        else "Deal fewer, add more to it, or use roll, which puts each one back.",
    )
