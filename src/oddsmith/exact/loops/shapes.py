"""Static analysis of a loop: what its statements show about it, before any pass is run.

It finds the accumulators, the names that do not affect control flow, the names that only rise, and whether
the loop is a countdown. `with_exits_outside` rewrites loops so that more of their names count as
accumulators.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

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
    Statement,
    writes,
)
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.traversal import can_fail, statements
from oddsmith.model.values import Names
from oddsmith.probability.numbers import Number, is_number


def accumulators(body: Body) -> frozenset[str]:
    """The names that `body` only adds to, and never otherwise reads. They stay out of a loop's state."""
    others: set[str] = set()
    for statement in statements(body):
        match statement:
            case Let(name, value):
                others |= value.reads - {name} if _adds_to(name, value) else value.reads | {name}
            case Draw():
                others |= statement.reads | statement.writes
            case If(test):
                others |= test.reads
    lets = (let for let in statements(body) if isinstance(let, Let))
    return frozenset(let.name for let in lets if _has_sum(let.value)) - others


def _has_sum(value: Expr) -> bool:
    """Whether a value that `_adds_to` a name really adds. `x = x` need not be about a number."""
    return any(map(_has_sum, value.values)) if isinstance(value, Cond) else isinstance(value, Apply)


def _adds_to(name: str, value: Expr) -> bool:
    """Whether `value` is `name` plus something that does not depend on it."""
    match value:
        case Apply(op.ADD | op.SUBTRACT as operator, (left, right)):
            if name not in right.reads:
                return _adds_to(name, left)
            return operator is op.ADD and name not in left.reads and _adds_to(name, right)
        case Cond(tests, values):
            return not any(name in test.reads for test in tests) and all(_adds_to(name, v) for v in values)
    return value == Name(name)


def non_control_names(loop: Loop) -> frozenset[str]:
    """The names that the loop changes, but that affect none of its tests or draws.

    Those that one pass hands to the next count only if they are just added to or multiplied. A cycle of the
    other names can be repeated at will, so if these change on one, the loop has endlessly many states.
    """
    lets = [statement for statement in statements(loop.body) if isinstance(statement, Let)]

    def with_sources(names: set[str]) -> set[str]:
        """`names`, and every name from which they are computed, directly or not."""
        while more := {name for let in lets if let.name in names for name in let.reads} - names:
            names = names | more
        return names

    feeds_back = (
        let for let in lets if not _grows(let) or let.name in with_sources({*let.reads} - {let.name})
    )
    control = {let.name for let in feeds_back} & loop.keep
    for statement in statements(loop.body):
        if isinstance(statement, If | Draw):
            control |= (
                statement.test.reads if isinstance(statement, If) else statement.reads | statement.writes
            )
    return loop.writes - with_sources(control)


def rising(body: Body) -> frozenset[str]:
    """The names that `body` only adds a positive constant to, or multiplies by one of 1 or more."""
    return writes(body) - {
        name for s in statements(body) if isinstance(s, Let | Draw) and not _rises(s) for name in s.writes
    }


def _rises(statement: Statement) -> bool:
    match statement:
        case Let(
            name, Apply(op.ADD | op.MULTIPLY as operator, (Name(own), Const(by)) | (Const(by), Name(own)))
        ):
            return bool(own == name and by >= (operator is op.MULTIPLY))
    return False


def _grows(let: Let) -> bool:
    """Whether `let` only adds to its name, or multiplies it, by something that does not read it."""
    match let.value:
        case Apply(op.MULTIPLY, (left, right)) if Name(let.name) in (left, right):
            return let.name not in left.reads & right.reads
    return _adds_to(let.name, let.value)


@dataclass(frozen=True)
class Countdown:
    """A loop that goes on while its count, `above − below + slack`, is over 0.

    `while spins > 0` and `while played < awarded` are both of this shape. The names in the test are only
    added to. Besides those and the accumulators, a pass changes only the `phase`, so once that stops
    changing, all passes are alike.
    """

    one_pass: Body
    """The loop's body, without the test at its end."""
    above: Expr
    below: Expr
    slack: int
    """1 if the loop goes on when the two sides are equal, and otherwise 0."""
    provided: list[Expr]
    """Other conditions of the loop, which no pass changes."""
    label: int
    """The block that the loop leaves when the count runs out."""
    counters: frozenset[str]
    """The one or two names in the test that a pass changes."""
    kept: list[str]
    """Of two counters, those that are read after the loop. A lone counter's last value is known in advance.
    """
    phase: frozenset[str]
    """The other names that one pass hands on to the next, such as a multiplier."""

    @cached_property
    def ignores_phase(self) -> bool:
        """Whether the count moves in the same way in every phase."""
        count = Let(RESULT, Apply(op.SUBTRACT, (self.above, self.below)))
        return not any(statement.reads & self.phase for statement in sliced((*self.one_pass, count)))

    def left(self, names: Names) -> Number:
        """The count, given these names. It is 0 if either side is not a concrete number."""
        above, below = evaluate(self.above, names), evaluate(self.below, names)
        return cast(Number, above - below + self.slack if is_number(above) and is_number(below) else 0)


def countdown(loop: Loop) -> Countdown | None:
    """The loop as a `Countdown`, if it is one. A `while` is lowered with its test at the end of the body."""
    *one_pass, last = loop.body
    match last:
        case If(test, (), (Exit(label, keep=after),)):
            tests = _conjuncts(test, holds=True)
        case If(test, (Exit(label, keep=after),), ()):
            tests = _conjuncts(test, holds=False)
        case _:
            return None
    added, changed = accumulators(tuple(one_pass)), writes(tuple(one_pass))
    match [test for test in tests if test.reads & changed]:
        case [Apply(op.LESS | op.AT_MOST as operator, (below, above))]:
            slack = int(operator is op.AT_MOST)
        case [Apply(op.NOT, (Apply(op.LESS | op.AT_MOST as operator, (above, below)),))]:
            slack = int(operator is op.LESS)
        case [Apply(op.NOT, (Apply(op.EQUAL, (above, below)),))]:
            slack = 0
        case _:
            return None
    counters, provided = test.reads & changed, [test for test in tests if not test.reads & changed]
    moving = [(side, side.reads & changed) for side in (above, below) if side.reads & changed]
    if (
        not any(statement.exits for statement in one_pass)
        and not any(map(can_fail, provided))
        and all(len(names) == 1 and _adds_to(min(names), side) for side, names in moving)
        and counters <= loop.keep & added
        and changed & after <= loop.keep | added
    ):
        kept = sorted(counters & after) if len(counters) > 1 else []
        phase = changed & loop.keep - added
        return Countdown(tuple(one_pass), above, below, slack, provided, label, counters, kept, phase)
    return None


def _conjuncts(test: Expr, *, holds: bool) -> list[Expr]:
    """Tests that all hold exactly when `test` comes out as `holds`. `and` and `or` are taken apart."""
    match test:
        case Apply(op.NOT, (inner,)):
            return _conjuncts(inner, holds=not holds)
        case Cond(tests, (*early, last)) if all(value == Const(not holds) for value in early):
            return [
                *(part for each in tests for part in _conjuncts(each, holds=False)),
                *_conjuncts(last, holds=holds),
            ]
    return [test if holds else Apply(op.NOT, (test,))]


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
