"""Proving that a loop is bounded, and finding which of its passes are alike.

A **counter** is a name that every pass moves by the same amount. A loop is **bounded** if it cannot go on
once some comparison of its counters has turned, as `i < 200` does. Both are found by symbolic execution of
one pass, so the spelling does not matter: the count may run up or down, and be tested anywhere.

A pass seldom needs the counter itself. It reads only **views** of it, such as `i < 200` or `i % 10 == 9`.
Passes whose views have the same values make the same moves.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias, assert_never

from oddsmith.model import operators as op
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import (
    Apply,
    Block,
    Body,
    Chance,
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
    Node,
)
from oddsmith.model.values import Names
from oddsmith.probability.numbers import Number, is_number

_Known: TypeAlias = dict[str, Expr]
"""What some names hold at one point of a pass, each as a formula in the names at its top."""

_LONGEST = 60
"""A formula with more nodes than this is forgotten, since formulas of formulas can double at each line."""
_TRUTH = "#truth of "
"""Before a name, this keys whether its value is true, which may be known although the value is not."""


@dataclass(frozen=True)
class Counters:
    """The counters of a bounded loop. Every formula here is in the names at the top of a pass."""

    steps: Mapping[str, Number]
    """How far a pass moves each counter."""
    bound: Apply
    """A comparison that turns, once, as the counters move. No pass goes on after that."""
    views: tuple[Expr, ...]
    """All that a pass reads of the counters."""
    checks: tuple[Expr, ...]
    """Formulas that are worked out on the way, and that matter only if they fail."""
    at_exit: Mapping[int, Mapping[str, Expr]]
    """By the label of an exit, the names that leave as a formula in the counters plus some constant."""

    @property
    def reads(self) -> frozenset[str]:
        """The counters and the other names in the bound. They settle which passes there are."""
        return self.bound.reads.union(self.steps)

    def after(self, passes: int, start: Names) -> Names:
        return start | {name: start[name] + passes * step for name, step in self.steps.items()}

    def most_passes(self, start: Names) -> int | None:
        """The most passes that can be made from `start`. None if the counters never meet their bound."""
        if not all(is_number(start[name]) for name in self.steps):
            return None
        left, right = (evaluate(side, start) for side in self.bound.arguments)
        if not (is_number(left) and is_number(right)):
            return None
        meeting = Fraction(right - left) / _closing(self.bound, self.steps)
        if self.bound.operator is op.EQUAL:
            return int(meeting) + 1 if meeting >= 0 and meeting.denominator == 1 else None
        turns_on_meeting = (self.bound.operator is op.AT_MOST) == _ends_up(self.bound, self.steps)
        return max(math.ceil(meeting) if turns_on_meeting else math.floor(meeting) + 1, 0) + 1


def counters(loop: Loop, carried: Collection[str]) -> Counters | None:
    """The loop's counters, if it is bounded. `carried` are the names that one pass hands to the next."""
    first = _Pass(loop, carried)
    steps = {
        name: step
        for name in carried
        for base, step in [_base_and_constant((first.bottom or {}).get(name, Const(None)))]
        if base == Name(name) and step
    }
    steady = set(carried) - loop.writes | steps.keys()
    for bound in first.comparisons:
        if bound.reads <= steady and _closing(bound, steps):
            names = bound.reads.union(steps)
            if _Pass(loop, names, {bound: _ends_up(bound, steps)}).bottom is None:
                return _with_views(_Pass(loop, names), steps, bound, carried)
    return None


def _with_views(run: _Pass, steps: Mapping[str, Number], bound: Apply, carried: Collection[str]) -> Counters:
    """Gather what `run` saw. Whatever it hands on to the next pass, but for the counters, is a view too."""
    handed_on = (
        formula for name, formula in (run.bottom or {}).items() if name in carried and name not in steps
    )
    views, at_exit = [*run.views, *handed_on], defaultdict[int, dict[str, Expr]](dict)
    for label, ways in run.leaving.items():
        for name in {name for known in ways for name in known}:
            bases = {_base_and_constant(known[name])[0] if name in known else None for known in ways}
            if len(bases) == 1 and (base := bases.pop()) and base.reads & steps.keys():
                at_exit[label][name] = base
            else:
                views += [known[name] for known in ways if name in known]

    def moving(formulas: Collection[Expr]) -> tuple[Expr, ...]:
        return tuple(formula for formula in dict.fromkeys(formulas) if formula.reads & steps.keys())

    return Counters(steps, bound, moving(views), moving(run.checks), dict(at_exit))


def _base_and_constant(formula: Expr) -> tuple[Expr, Number]:
    """`formula` as something plus a constant."""
    match formula:
        case Apply(op.ADD, (rest, Const(more)) | (Const(more), rest)):
            base, constant = _base_and_constant(rest)
            return base, constant + more
        case Apply(op.SUBTRACT, (rest, Const(less))):
            base, constant = _base_and_constant(rest)
            return base, constant - less
    return formula, 0


def _slope(formula: Expr, steps: Mapping[str, Number]) -> Number | None:
    """How far a pass moves `formula`, if that is always the same."""
    match formula:
        case _ if not formula.reads & steps.keys():
            return 0
        case Name(name):
            return steps[name]
        case Apply(op.ADD | op.SUBTRACT as operator, (left, right)):
            slopes = _slope(left, steps), _slope(right, steps)
        case Apply(op.MULTIPLY as operator, (rest, Const(times)) | (Const(times), rest)):
            slopes = _slope(rest, steps), times
        case _:
            return None
    slope: Number | None = None if None in slopes else operator.apply(*slopes)
    return slope


def _closing(comparison: Apply, steps: Mapping[str, Number]) -> Number:
    """How far a pass moves the left side less the right. It is 0 unless that is always the same."""
    return _slope(Apply(op.SUBTRACT, comparison.arguments), steps) or 0


def _ends_up(comparison: Apply, steps: Mapping[str, Number]) -> bool:
    """Whether the comparison holds once it has turned."""
    return comparison.operator is op.EQUAL or _closing(comparison, steps) < 0


class _Pass:
    """Symbolic execution of one pass, which follows only what can be worked out from the `names` at its top.

    It takes both sides of a test, unless that is settled by the comparisons whose truth is `assumed`.
    """

    def __init__(
        self, loop: Loop, names: Collection[str], assumed: Mapping[Expr, bool] | None = None
    ) -> None:
        self.views: list[Expr] = []
        """The formulas whose values go where they are no longer followed."""
        self.checks: list[Expr] = []
        self.comparisons: dict[Apply, None] = {}
        self.leaving: dict[int, list[_Known]] = defaultdict(list)
        """What is known at each `Exit`, by its label."""
        self._assumed = assumed or {}
        self.bottom = self._run(loop.body, {name: Name(name) for name in names})
        """What is known when the pass goes on to the next. None if it cannot."""

    def _run(self, body: Body, known: _Known) -> _Known | None:
        after: _Known | None
        for statement in body:
            assert isinstance(statement, Let | Draw | If | Block | Loop | Exit)
            match statement:
                case Let():
                    after = self._let(statement, known)
                case Draw():
                    self._read(statement, known)
                    after = _without(known, statement.writes)
                case If(test, then, otherwise):
                    self._read(test, known)
                    truth = self._truth(test, known)
                    sides = [
                        side for side, holds in ((then, True), (otherwise, False)) if truth in (None, holds)
                    ]
                    after = self._joined([self._run(side, known) for side in sides], statement.keep)
                case Block(label, inner):
                    after = self._joined(
                        [self._run(inner, known), *self.leaving.pop(label, [])], statement.keep
                    )
                case Loop(inner):
                    bottom = self._run(inner, _without(known, statement.writes)) or {}
                    handed_on = statement.writes & statement.keep
                    self.views += [*_only(known, handed_on).values(), *_only(bottom, handed_on).values()]
                    after = None
                case Exit(label):
                    self.leaving[label].append(_only(known, statement.keep))
                    after = None
                case _:
                    assert_never(statement)
            if after is None:
                return None
            known = after
        return known

    def _let(self, let: Let, known: _Known) -> _Known:
        after = _without(known, [let.name])
        if (formula := self._formula(let.value, known)) is None:
            self._read(let.value, known)
        else:
            after[let.name] = formula
            self.checks.append(formula)
        if (truth := self._truth(let.value, known)) is not None:
            after[_TRUTH + let.name] = Const(truth)
        return after

    def _joined(self, ways: list[_Known | None], live: Collection[str]) -> _Known | None:
        """What is known where several ways meet: that on which they all agree."""
        if not (reached := [_only(known, live) for known in ways if known is not None]):
            return None
        agreed = {name: x for name, x in reached[0].items() if all(known.get(name) == x for known in reached)}
        self.views += [x for known in reached for name, x in known.items() if name not in agreed]
        return agreed

    def _formula(self, expr: Node, known: _Known) -> Expr | None:
        """`expr` in the names at the top of the pass, if it can be written so."""
        if not isinstance(expr, Expr) or not expr.reads <= known.keys():
            return None
        if any(isinstance(node, Do | Fold) for node in expr.walk()):  # These have names of their own.
            return None
        formula: Expr = _substituted(expr, known)
        if next(islice(formula.walk(), _LONGEST, None), None):
            return None
        self.comparisons |= dict.fromkeys(_comparisons(formula))
        return formula

    def _read(self, node: Node, known: _Known) -> None:
        """Note the largest parts of `node` that have formulas, as views."""
        if (formula := self._formula(node, known)) is not None:
            self.views.append(formula)
        elif isinstance(node, Apply | Cond | Chance | Draw):
            for child in node.children:
                self._read(child, known)
        else:
            self.views += [known[name] for name in sorted(node.reads & known.keys())]

    def _truth(self, test: Expr, known: _Known) -> bool | None:
        """Whether `test` holds, if that is settled."""
        match test:
            case Const(value):
                return bool(value)
            case Name(name) if _TRUTH + name in known:
                return known[_TRUTH + name] == Const(True)
            case Apply(op.NOT, (inner,)):
                return None if (truth := self._truth(inner, known)) is None else not truth
            case Cond(tests, values):
                possible = set()
                for condition, value in zip((*tests, Const(True)), values, strict=True):
                    if (holds := self._truth(condition, known)) is not False:
                        possible.add(self._truth(value, known))
                    if holds:
                        break
                return possible.pop() if len(possible) == 1 else None
        return (
            self._assumed.get(formula) if self._assumed and (formula := self._formula(test, known)) else None
        )


def _comparisons(formula: Expr) -> Iterator[Apply]:
    for node in formula.walk():
        if isinstance(node, Apply) and node.operator in (op.LESS, op.AT_MOST, op.EQUAL):
            yield node


def _substituted(node: Any, known: _Known) -> Any:
    return known[node.name] if isinstance(node, Name) else node.map(lambda child: _substituted(child, known))


def _only(known: _Known, names: Collection[str]) -> _Known:
    return {key: formula for key, formula in known.items() if key.removeprefix(_TRUTH) in names}


def _without(known: _Known, names: Collection[str]) -> _Known:
    return {key: formula for key, formula in known.items() if key.removeprefix(_TRUTH) not in names}
