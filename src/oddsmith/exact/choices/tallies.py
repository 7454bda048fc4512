"""Taking the tallies out of a round, so that they are no part of a situation.

A **tally** is a name that is never tested, and that reaches the goal only by being added, or scaled by a
constant. What it holds so far cannot change the best play. So each amount that goes into it is added straight
to `GOAL`, where the solver takes it away as a **gain**. Pig's count of turns has no end, but its
situations do.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from oddsmith.model import operators as op
from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import GOAL, Apply, Body, Cond, Const, Draw, Expr, Let, Loop, Name, Statement
from oddsmith.model.traversal import can_fail, statements, substitute, walk, with_part_replaced
from oddsmith.probability.numbers import Number, is_number, tidy

_Worth: TypeAlias = dict[str, Number]
"""For each tally, how much one more of it adds to the goal."""


def without_tallies(body: Body, always: bool) -> Body:
    """A slice for `GOAL`, with gains in place of its tallies: `always`, or else if a loop sets any."""
    tallies, body = _Tallies(), _without_idle_tests(body)
    while True:
        settled = len(tallies.state)
        rewritten, _ = tallies.run(body, {GOAL: 1})
        if len(tallies.state) == settled:
            break
    if not always and not any(s.writes - tallies.state for s in statements(body) if isinstance(s, Loop)):
        return body
    return Let(GOAL, Const(0)), *rewritten


def _without_idle_tests(body: Body) -> Body:
    """`body`, with `win` in place of `win if win > 0 else 0` wherever `win` cannot be negative.

    A slot's pay rules make that test, and it would stop `win` from being a tally.
    """
    lets = [let for let in walk(body) if isinstance(let, Let)]
    names = {let.name for let in lets}
    while doubted := {let.name for let in lets if let.name in names and not _is_at_least_0(let.value, names)}:
        names -= doubted

    def rewrite(node: Any) -> Any:
        match node := node.map(rewrite):
            case Cond((*_, Apply(op.LESS, (Const(0), tested))), (usual, *others, Const(otherwise))):
                at_0 = with_part_replaced(usual, tested, Const(0))
                is_same = all(other == usual for other in others) and not at_0.reads and not can_fail(at_0)
                if is_same and _is_at_least_0(tested, names) and evaluate(at_0, {}) == otherwise:
                    return usual
        return node

    return tuple(map(rewrite, body))


def _is_at_least_0(value: Expr, names: set[str]) -> bool:
    """Whether it is sure to be a number of 0 or more, if these names are."""
    match value:
        case Apply(op.ADD | op.MULTIPLY | op.DIVIDE | op.LEAST | op.GREATEST, parts) | Cond(_, parts):
            return all(_is_at_least_0(part, names) for part in parts)
        case Apply(operator):
            return operator in (
                op.WIN,
                op.LINE_WIN,
                op.SCATTER_WIN,
                op.SHOWING,
                op.LESS,
                op.AT_MOST,
                op.EQUAL,
            )
        case Const(number):
            return is_number(number) and number >= 0
    return isinstance(value, Name) and value.name in names


class _Tallies(BackwardAnalysis[_Worth | None]):
    """Finds how much each name adds to the goal, backwards. It is run until `state` stops growing."""

    def __init__(self) -> None:
        super().__init__(None)
        self.state: set[str] = set()
        """The names that are not tallies."""

    def join(self, *facts: _Worth | None) -> _Worth | None:
        known = [fact for fact in facts if fact is not None]
        self.state |= {
            name for one in known for other in known for name in one if one[name] != other.get(name)
        }
        return {name: worth for name, worth in known[0].items() if name not in self.state} if known else None

    def of_test(self, test: Expr) -> None:
        self.state |= test.reads

    def transfer(self, statement: Let | Draw, after: _Worth | None) -> tuple[Statement, _Worth | None]:
        if after is None:
            return statement, None
        if isinstance(statement, Draw) or statement.name in self.state or statement.name not in after:
            self.state |= statement.reads | statement.writes
            return statement, after
        before, parts = dict(after), self._parts(statement.value)
        worth = before.pop(statement.name)
        rest = reduce(lambda value, name: substitute(value, name, Const(0)), parts, statement.value)
        total = Apply(op.ADD, (Name(GOAL), Apply(op.MULTIPLY, (Const(tidy(worth)), rest))))
        return replace(statement, name=GOAL, value=total), _plus(before, parts, worth)

    def _parts(self, value: Expr) -> _Worth:
        """The multiple of each tally that `value` holds. A name that it reads in any other way is state."""
        match value:
            case Name(name) if name not in self.state:
                return {name: 1}
            case Apply(op.ADD | op.SUBTRACT as operator, (left, right)):
                return _plus(self._parts(left), self._parts(right), 1 if operator is op.ADD else -1)
            case Apply(op.MULTIPLY, (Const(times), part) | (part, Const(times))):
                return _plus({}, self._parts(part), times)
            case Apply(op.DIVIDE, (part, Const(divisor))) if divisor:
                return _plus({}, self._parts(part), 1 / Fraction(divisor))
            case Cond(tests, values):
                self.state.update(*(test.reads for test in tests))
                return self.join(*map(self._parts, values)) or {}
        self.state |= value.reads
        return {}


def _plus(first: _Worth, second: _Worth, times: Number) -> _Worth:
    return first | {name: first.get(name, 0) + times * worth for name, worth in second.items()}
