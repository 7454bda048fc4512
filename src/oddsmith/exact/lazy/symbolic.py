"""Symbolic execution: running statements with unknowns in place of their draws.

It mirrors `model.evaluator`. A test that is not known is taken both ways, and the names are merged afterwards
as choices. A loop is unrolled. Whatever has no rule here waits until all that it reads is known, and is then
left to the evaluator.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple, assert_never

from oddsmith.errors import Fault
from oddsmith.exact.draws.pools import attempt
from oddsmith.exact.lazy.lists import Lists
from oddsmith.exact.lazy.residuals import (
    Algebra,
    FoldEntry,
    NotLazy,
    Residual,
    alternatives,
    has_form,
    is_known,
    pending_of,
    range_of,
)
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import compiled, count_of
from oddsmith.model.nodes import (
    DRAWN,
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
    Node,
    Statement,
)
from oddsmith.model.reducers import GROUP, LIST, SUM
from oddsmith.model.values import Names, Value
from oddsmith.probability.numbers import is_number

_MOST_PASSES = 200
_PASSED = op.Operator("passed", lambda _: 0)
_UNSETTLED = op.Operator("unsettled", lambda _, summary: summary)
_EXTREMES = {op.LEAST: reducers.MIN, op.GREATEST: reducers.MAX}


class UnseenFace(NamedTuple):
    """A single draw. `deck` is the stock that it was dealt from, if it was dealt."""

    weights: Mapping[Value, int]
    deck: str | None
    face: Residual


class WayOut(NamedTuple):
    """One way out of some statements: whether play takes it, and the names if it does."""

    taken: Value
    names: Names


WaysOut = dict[int | None, WayOut]
"""Each way out, by the label of the block that it leaves, or by None for the bottom."""


class SymbolicRun:
    """One run. It collects the draws in `singles` and `lists.groups`, and what could fail in `checks`.

    `faces` gives the weights of what a draw draws from. A draw is made whether or not play reaches it, which
    changes no chance, as long as no deck runs out.
    """

    def __init__(self, algebra: Algebra, faces: Callable[[Draw, Names], Mapping[Value, int]]) -> None:
        self.algebra, self.lists, self._faces = algebra, Lists(algebra), faces
        self.singles: list[UnseenFace] = []
        self.checks: list[Value] = []
        """Values that become a `Failure` if play meets a fault, and otherwise 0."""
        self._path: list[Value] = []
        self._operators: dict[int, tuple[Expr, op.Operator]] = {}

    def check(self) -> Value:
        """All the `checks` as one."""
        return self.algebra.fold(SUM, [(check, 1) for check in self.checks])

    @contextmanager
    def _provided(self, test: Value) -> Iterator[None]:
        """Play reaches what is run inside only if `test` holds."""
        self._path.append(test)
        yield
        self._path.pop()

    def _checked(self, value: Value) -> Value:
        """`value`, after noting that it is a fault if it fails."""
        self.checks.append(self._if_reached(self.algebra.apply(_PASSED, value)))
        return value

    def _if_reached(self, value: Value) -> Value:
        """`value` if play gets here, and otherwise 0."""
        for test in reversed(self._path):
            value = self.algebra.choice(test, value, 0)
        return value

    def _not(self, test: Value) -> Value:
        return self.algebra.apply(op.NOT, test)

    # Statements

    def run(self, body: Body, names: Names) -> WaysOut:
        flows: WaysOut = {None: WayOut(True, dict(names))}
        for statement in body:
            if None in flows:
                self._go_on(flows, lambda names: self._statement(statement, names))  # noqa: B023
        return flows

    def _go_on(self, flows: WaysOut, run: Callable[[Names], WaysOut]) -> None:
        """Take the play that has not yet left through `run`, and add its ways out to `flows`."""
        going = flows.pop(None)
        with self._provided(going.taken):
            following = run(going.names)
        for label, (taken, names) in following.items():
            self._add(flows, label, WayOut(self.algebra.choice(going.taken, taken, False), names))

    def _add(self, flows: WaysOut, label: int | None, flow: WayOut) -> None:
        if flow.taken != 0 and (first := flows.setdefault(label, flow)) is not flow:
            taken = self.algebra.choice(first.taken, True, flow.taken)
            flows[label] = WayOut(taken, self._merged(first.taken, first.names, flow.names))

    def _statement(self, statement: Statement, names: Names) -> WaysOut:
        match statement:
            case Let(name, value):
                names[name] = self.lists.noted(self.value(value, names))
            case Draw():
                drawn = names | {DRAWN: self._draw(statement, names)}
                names |= {let.name: self._summary(let.value, drawn) for let in statement.lets}
            case If(test, then, otherwise):
                return self._if(self.lists.noted(self.value(test, names)), then, otherwise, names)
            case Block(label, body):
                flows = self.run(body, names)
                if label in flows:
                    self._add(flows, None, flows.pop(label))
                return _certain_if_alone(flows)
            case Loop(body):
                flows = {None: WayOut(True, names)}
                for _ in range(_MOST_PASSES):
                    self._go_on(flows, lambda names: self.run(body, names))
                    if None not in flows:
                        return _certain_if_alone(flows)
                raise NotLazy
            case Exit(label):
                return {label: WayOut(True, names)}
            case _:
                assert_never(statement)
        return {None: WayOut(True, names)}

    def _if(self, test: Value, then: Body, otherwise: Body, names: Names) -> WaysOut:
        if type(test) is not Residual:
            return self.run(then if is_known(test) and test else otherwise, names)
        with self._provided(test):
            yes = self.run(then, names)
        with self._provided(self._not(test)):
            no = self.run(otherwise, names)
        flows: WaysOut = {}
        for label in yes | no:
            one, other = yes.get(label), no.get(label)
            taken = self.algebra.choice(test, one.taken if one else False, other.taken if other else False)
            after = self._merged(test, one.names, other.names) if one and other else (yes | no)[label].names
            flows[label] = WayOut(taken, after)
        return flows

    def _merged(self, test: Value, yes: Names, no: Names) -> Names:
        self.algebra.spend(len(yes))
        return {name: self._either(test, value, no[name]) for name, value in yes.items() if name in no}

    def _either(self, test: Value, yes: Value, no: Value) -> Value:
        """A choice, with the terms that both sides share taken out: `wins + (1 if test else 0)`."""
        if yes is no or type(yes) is not Residual or type(no) is not Residual:
            return self.algebra.choice(test, yes, no)
        terms = [list(pending_of(side)) if has_form(side, SUM) else [(side, 1)] for side in (yes, no)]
        if not (shared := [term for term in terms[0] if term in terms[1]]):
            return self.algebra.choice(test, yes, no)
        common = self.algebra.fold(SUM, shared)
        rest = self.algebra.choice(test, self._gap(yes, common), self._gap(no, common))
        return self.algebra.fold(SUM, [(common, 1), (rest, 1)])

    def _draw(self, draw: Draw, names: Names) -> Value:
        deck = draw.deck.stock if draw.deck else None
        if isinstance(draw.source, Node) and not all(is_known(names[name]) for name in draw.source.reads):
            raise NotLazy
        try:
            weights = self._faces(draw, names)
        except Fault:
            raise NotLazy from None
        if draw.count is not None:
            counting = op.Operator("count", lambda n: count_of(replace(draw, count=Const(n)), {}))
            count = self.value(draw.count, names)
            checked = self._checked(self.algebra.apply(counting, count))
            return self.lists.drawn(weights, checked if is_known(count) else self._if_reached(count), deck)
        range_ = (min(weights), max(weights)) if all(map(is_number, weights)) else None
        self.singles.append(UnseenFace(weights, deck, self.algebra.unknown(range_)))
        return self.singles[-1].face

    def _summary(self, expr: Expr, names: Names) -> Value:
        """What a draw sets a name to. A summary that fails is a fault only where `SETTLE` reads it."""
        checks, path, self.checks, self._path = self.checks, self._path, [], []
        value, check = self.value(expr, names), self.check()
        self.checks, self._path = checks, path
        return value if check == 0 else self.algebra.apply(_UNSETTLED, check, value)

    # Expressions

    def value(self, expr: Expr, names: Names) -> Value:
        self.algebra.spend(15)
        match expr:
            case Name(name):
                return names[name]
            case Const(value):
                return value
            case Apply(_, arguments):
                return self._apply(expr, [self.value(argument, names) for argument in arguments])
            case Cond(tests, values):
                return self._cond(tests, values, names)
            case Fold() | Do() if all(is_known(names[name]) for name in expr.reads):
                return self._deferred(expr, names)
            case Fold():
                return self._fold(expr, names)
            case Do(body, result):
                return self.value(result, self.run(body, names)[None].names)
            case _:
                assert_never(expr)

    def _deferred(self, expr: Expr, names: Names) -> Value:
        """`expr` as the evaluator will give it, once the names that it reads are known."""
        reads = sorted(expr.reads)
        if any(is_unsettled(names[name]) for name in reads):
            raise NotLazy
        return self._left_to_evaluator(expr, expr, reads, [names[name] for name in reads])

    def _applied(self, expr: Apply, operands: list[Value]) -> Value:
        """An operator that can fail, applied so that its fault points at `expr`."""
        reads = [str(position) for position in range(len(operands))]
        return self._left_to_evaluator(
            expr, replace(expr, arguments=tuple(map(Name, reads))), reads, operands
        )

    def _left_to_evaluator(self, place: Expr, expr: Expr, reads: list[str], values: list[Value]) -> Value:
        if id(place) not in self._operators:
            evaluate = compiled(expr)
            operator = op.Operator("evaluate", lambda *given: evaluate(dict(zip(reads, given, strict=True))))
            self._operators[id(place)] = place, operator
        return self._checked(self.algebra.apply(self._operators[id(place)][1], *values))

    def _cond(self, tests: tuple[Expr, ...], values: tuple[Expr, ...], names: Names) -> Value:
        test = self.value(tests[0], names) if tests else True
        if is_known(test):
            return self.value(values[0], names) if test else self._cond(tests[1:], values[1:], names)
        with self._provided(test):
            yes = self.value(values[0], names)
        with self._provided(self._not(test)):
            no = self._cond(tests[1:], values[1:], names)
        return self._either(test, yes, no)

    def _gap(self, left: Value, right: Value) -> Value:
        return self.algebra.fold(SUM, [(left, 1), (right, -1)])

    def _apply(self, expr: Apply, operands: list[Value]) -> Value:
        algebra, operator = self.algebra, expr.operator
        match operator, operands:
            case op.SETTLE, [summary]:
                return self._checked(summary) if is_unsettled(summary) else summary
            case _ if Residual not in map(type, operands):
                value = algebra.apply(operator, *operands)
                return value if is_known(value) or not operator.can_fail else self._applied(expr, operands)
            case op.ADD, _:
                return algebra.fold(SUM, [(operand, 1) for operand in operands])
            case op.SUBTRACT, _:
                return self._gap(*operands)
            case op.LEAST | op.GREATEST, _:
                return algebra.fold(_EXTREMES[operator], [(operand, 1) for operand in operands])
            case op.EQUAL | op.LESS | op.AT_MOST, [left, right]:
                return self._compared(operator, left, right)
            case op.DIVIDE | op.QUOTIENT | op.MODULO, [_, divisor] if is_number(divisor) and divisor:
                return algebra.apply(operator, *operands)
            case op.NUMBERS, [number] if range_of(number):
                return number
        if (value := self._of_lists(expr, operands)) is not None:
            return value
        return self._applied(expr, operands) if operator.can_fail else algebra.apply(operator, *operands)

    def _compared(self, test: op.Operator, left: Value, right: Value) -> Value:
        """Sums are compared by their difference, and lists item by item, so that less is remembered."""
        algebra = self.algebra
        sums = [has_form(side, SUM) for side in (left, right)]
        if any(sums) and all(
            is_sum or range_of(side) for is_sum, side in zip(sums, (left, right), strict=True)
        ):
            return algebra.apply(test, self._gap(left, right), 0)
        if (ones := self.lists.members(left)) is None or (others := self.lists.members(right)) is None:
            return algebra.apply(test, left, right)
        holds = test.apply(len(ones), len(others))
        for one, other in reversed(list(zip(ones, others))):  # noqa: B905
            differing = test is not op.EQUAL and self._compared(op.LESS, one, other)
            holds = algebra.choice(self._compared(op.EQUAL, one, other), holds, differing)
        return holds

    def _of_lists(self, expr: Apply, operands: list[Value]) -> Value | None:
        """An operator on lists, worked out from their entries. None if that cannot be done."""
        lists, operator = self.lists, expr.operator
        if operator in (op.JOIN, op.CONCATENATE):
            parts = [lists.entries(part, ordered=operator is op.CONCATENATE) for part in operands]
            joined = [entry for part in parts for entry in part or ()]
            return None if None in parts else lists.fold(GROUP if operator is op.JOIN else LIST, joined)
        if (entries := lists.entries(operands[0], ordered=operator is op.INDEX)) is None:
            return None
        match operator, operands:
            case op.LENGTH, _:
                return lists.size(entries)
            case op.UNPACK, [whole, wanted] if lists.size(entries) == wanted:
                return whole
            case op.CONTAINS, [_, part]:
                return lists.fold(reducers.ANY, [(self._compared(op.EQUAL, x, part), n) for x, n in entries])
            case op.INDEX, [_, int(position)]:
                size = lists.size(entries)
                is_there = self.algebra.apply(op.LESS, max(position, -1 - position), size)
                with self._provided(self._not(is_there)):
                    missing = is_there == 1 or self._applied(
                        expr, [self.algebra.apply(op.RANGE, size), position]
                    )
                return missing if is_there == 0 else lists.item_at(entries, position)
        return None

    def _fold(self, fold: Fold, names: Names, *, in_any_order: bool = False) -> Value:
        """With `in_any_order`, the caller does not read the order of the result."""
        reducer, lists = GROUP if fold.reducer is reducers.SORTED else fold.reducer, self.lists
        is_ordered = reducer in (LIST, reducers.FLATTEN) and not in_any_order
        if isinstance(fold.source, Fold) and fold.source.reducer is reducers.FLATTEN:
            source = self._fold(fold.source, names, in_any_order=not is_ordered)
        else:
            source = self.value(fold.source, names)
        entries = lists.entries(source, ordered=is_ordered)
        entries = entries and self._items(fold, entries, dict(names))
        if entries is not None and reducer is reducers.FLATTEN:
            reducer, entries = LIST if is_ordered else GROUP, lists.flattened(entries, ordered=is_ordered)
        count = self.value(fold.best, names) if fold.best else 1
        if entries is None or not isinstance(count, int) or count < 1:
            return self._deferred(fold, names)
        if fold.best:
            value = lists.best(reducer, entries, count, highest=fold.highest)
        else:
            value = lists.fold(reducer, entries)
        if reducer not in _EXTREMES.values():
            return self._checked(value) if reducer.can_fail else value
        with self._provided(self._not(lists.size(entries))):
            self._checked(attempt(compiled(replace(fold, source=Const(()), best=None)), {}))
        return value

    def _items(self, fold: Fold, entries: list[FoldEntry], names: Names) -> list[FoldEntry]:
        """The entries of a fold's items, from those of its members."""
        items = []
        for names[fold.member], copies in entries:
            if fold.where:
                with self._provided(copies):
                    wanted = self.value(fold.where, names)
                if not is_known(wanted):
                    wanted = self.algebra.choice(copies, wanted, False)
                copies = self.algebra.choice(wanted, copies, 0)
            if copies != 0:
                with self._provided(copies):
                    items.append((self.value(fold.item, names), copies))
        return items


def is_unsettled(value: Value) -> bool:
    """Whether `value` may be a summary that failed, and has not been read."""
    return any(type(each) is op.Failure or has_form(each, _UNSETTLED) for each in alternatives(value))


def _certain_if_alone(flows: WaysOut) -> WaysOut:
    """If there is only one way out, play takes it."""
    return {label: WayOut(True, names) for label, (_, names) in flows.items()} if len(flows) == 1 else flows
