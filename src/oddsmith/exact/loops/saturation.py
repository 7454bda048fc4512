"""Stopping a count at the value past which the script cannot tell its values apart (saturating arithmetic).

In the loop on the left, `times` takes endlessly many values, but all from 5 up pay the same. The loop on the
right gives the same results, and its multiplier has only five:

    win += min(times, 5) * prize       →      win += min(times, 5) * prize
    times += 1                                times = min(times + 1, 5)

That value is found by abstract interpretation, with the name held as a ray such as "5 or more", so it makes
no difference whether the script says `min`, `if` or looks in a table. A name that falls is stopped likewise.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import ANYTHING, as_form, is_abstract, linear, ray
from oddsmith.exact.bounds.evaluator import abstract_value
from oddsmith.exact.loops import shapes
from oddsmith.limits import LITTLE, meter
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Body, Cond, Const, Expr, If, Let, Loop, Name, Node, Statement
from oddsmith.model.slices import sliced_for
from oddsmith.model.traversal import statements, substitute, with_each_replaced
from oddsmith.model.values import Value

_ENDS = range(-1_000, 1_001)
"""Where a name may be stopped. One that goes further has too many values to be worth it."""


def with_saturated_counts(body: Body) -> Body:
    """The slice `body`, in which each count that a loop adds to stops where its value no longer matters."""
    loops = (statement for statement in statements(body) if isinstance(statement, Loop))
    for name in sorted({name for loop in loops for name in _counts(loop)}):
        for sign in (1, -1):
            if (end := _end(body, name, sign)) is not None:
                body = with_each_replaced(body, _Beyond(name, sign, end).stopped)
                break
    return body


def _counts(loop: Loop) -> Iterator[str]:
    """The names that `loop` adds to, but for those that decide when it ends and those that are linear.

    The solvers have better ways with both, which a `min` would hide from them.
    """
    added = {let.name for let in shapes.lets_of(loop.body) if _adds(let)}
    if added := added & loop.keep - shapes.accumulators(loop.body):
        steering = sliced_for((loop,), frozenset(), dict.fromkeys(loop.exits, frozenset()))[1]
        yield from added - steering - shapes.linear_names(loop)


def _adds(let: Let) -> bool:
    return shapes.adds_to(let.name, let.value) and shapes.has_sum(let.value)


def _end(body: Body, name: str, sign: int) -> int | None:
    """The nearest value from which on all those of `name` are alike, by bisection. None if there is none."""

    def are_alike(distance: int) -> bool:
        return not any(map(_Beyond(name, sign, sign * distance).is_seen_by, body))

    with suppress(LimitError), meter().on_the_side(LITTLE):  # A function may have very many paths.
        return sign * _ENDS[bisect_left(_ENDS, True, key=are_alike)] if are_alike(_ENDS[-1]) else None
    return None


@dataclass(frozen=True)
class _Beyond:
    """The values of `name` from `end` upwards or, if `sign` is −1, downwards."""

    name: str
    sign: int
    end: int

    def is_seen_by(self, node: Node) -> bool:
        """Whether `node` may tell two of these values apart, or bring one of them back past `end`."""
        match node:
            case _ if self.name not in node.reads:
                return False
            case Let(self.name, value) if _adds(node):
                added = self._value(substitute(value, self.name, Const(0)))
                return as_form(linear((self.sign, added))).low < 0
            case If(test, then, otherwise) if not is_abstract(holds := self._value(test)):
                return any(map(self.is_seen_by, then if holds else otherwise))
            case Cond((test, *_), (value, *_)) if not is_abstract(holds := self._value(test)):
                return self.is_seen_by(value if holds else node.otherwise)
        if isinstance(node, Expr) and not is_abstract(self._value(node)):
            return False
        return isinstance(node, Name) or any(map(self.is_seen_by, node.children))

    def stopped(self, statement: Statement) -> Body | None:
        """A statement that adds to the name, as one that goes no further than `end`."""
        match statement:
            case Let(self.name, value) if _adds(statement):
                nearer = Apply(op.LEAST if self.sign > 0 else op.GREATEST, (value, Const(self.end)))
                return (replace(statement, value=nearer),)
        return None

    def _value(self, expr: Expr) -> Value:
        names = dict.fromkeys(expr.reads, ANYTHING) | {self.name: ray(self.end, self.sign)}
        return abstract_value(expr, names)
