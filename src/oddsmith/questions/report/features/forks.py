"""Finding the features of a round from the shape of its script, and rewriting the round at each.

A statement is *eventful* if it draws or changes a screen. A *feature* is an eventful stretch that play can go
round without any event: one side of an `if`, a loop, or a roll of a number of dice that may be 0. Only the
outermost count, so the tumbles within free spins belong to the free spins.

What a feature *wins* is what it adds to the net: the net with it and those before it, less the net with only
those before it. The later ones are skipped in both, so the features' wins add up with no overlap.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

from oddsmith.errors import Place, Span
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Block, Body, Const, Draw, Exit, Expr, If, Let, Loop, Name, Statement
from oddsmith.model.slices import RESULT, sliced, sliced_for
from oddsmith.model.traversal import draws, statements, walk, with_each_replaced

_CHANGES = (op.PUT, op.COPY, op.TUMBLE)
_NONE = Const(0)


@dataclass(frozen=True)
class Feature:
    """A stretch of the script that some rounds play, and others skip."""

    played: Body
    skipped: Body
    """What is done instead when it does not come."""
    span: Span | None

    @property
    def place(self) -> Place:
        """Where the test that leads to it is written."""
        return next(filter(None, (self.span, *(node.span for node in walk(self.played))))).place()

    def counting_length(self, name: str) -> Body:
        """`played`, adding to `name` the passes of its loops or, if it has none, the things that it draws."""

        def add(amount: Expr) -> Let:
            return Let(name, Apply(op.ADD, (Name(name), amount)))

        def by_passes(statement: Statement) -> Body | None:
            if isinstance(statement, Loop) and _is_eventful(statement.body):
                return (replace(statement, body=(add(Const(1)), *statement.body)),)
            return None

        def by_draws(statement: Statement) -> Body | None:
            return (add(statement.count or Const(1)), statement) if isinstance(statement, Draw) else None

        if any(map(by_passes, statements(self.played))):
            return with_each_replaced(self.played, by_passes)
        return (
            with_each_replaced(self.played, by_draws) if draws(self.played) else (add(Const(1)), *self.played)
        )


Ending = Callable[[Body], Body]
"""Completes some statements with all that follows them in the round."""
Change = Callable[[int, Feature, Ending], Body]
"""Gives the statements to put in place of a feature's `played`. It is told the feature's number, from 0."""


def features_of(round_: Body) -> list[Feature]:
    """The features, in the order in which they can come."""
    found = []

    def note(_: int, feature: Feature, __: Ending) -> Body:
        found.append(feature)
        return feature.played

    rewritten(round_, note)
    return found


def with_only(first: int, round_: Body) -> Body:
    """The round with every feature skipped but the `first` so many."""
    return rewritten(round_, lambda number, feature, _: feature.played if number < first else feature.skipped)


@lru_cache(maxsize=256)
def without_features(body: Body) -> Body:
    return with_only(0, body)


def bears_on(expr: Expr, number: int, round_: Body) -> bool:
    """Whether this feature can change `expr` by itself, and not only by leading to a later one."""
    used = set[int]()
    sliced((*with_only(number + 1, round_), Let(RESULT, expr)), used)
    own = statements(features_of(round_)[number].played)
    return any(id(statement) in used for statement in own if isinstance(statement, Let | Draw))


def can_settle(expr: Expr, round_: Body) -> bool:
    """Whether the round sets every name that `expr` needs. Skipping a loop that always runs may undo that."""
    stocks = {draw.deck.stock for draw in draws(round_) if draw.deck}
    return sliced_for(round_, expr.reads)[1] <= stocks


def rewritten(round_: Body, change: Change) -> Body:
    """The round with `change` made at each feature."""
    numbers = count()

    def of_body(body: Body, ending: Ending) -> Body:
        done: list[Statement] = []
        for position, statement in enumerate(body):
            later = body[position + 1 :]
            if (way_out := _way_out(statement)) and _is_eventful(later):
                return (
                    *done,
                    statement,
                    *change(next(numbers), Feature(later, way_out, statement.span), ending),
                )
            done += of_statement(statement, _followed_by(later, ending))
        return tuple(done)

    def of_statement(statement: Statement, ending: Ending) -> Body:
        def at(played: Body, skipped: Body) -> Body:
            return change(next(numbers), Feature(played, skipped, statement.span), ending)

        match statement:
            case _ if not _is_eventful((statement,)):
                return (statement,)
            case If(_, then, otherwise):
                plain_then, plain_otherwise = without_features(then), without_features(otherwise)
                is_elif = len(otherwise) == 1 and isinstance(otherwise[0], If)
                if _is_eventful(then) and not _is_eventful(plain_otherwise):
                    then, otherwise = at(then, plain_otherwise), of_body(otherwise, ending)
                elif _is_eventful(plain_otherwise if is_elif else otherwise) and not _is_eventful(plain_then):
                    then, otherwise = of_body(then, ending), at(otherwise, plain_then)
                else:
                    then, otherwise = of_body(then, ending), of_body(otherwise, ending)
                return then if then == otherwise else (replace(statement, then=then, otherwise=otherwise),)
            case Block(label, body):
                return (replace(statement, body=of_body(body, lambda inner: ending((Block(label, inner),)))),)
            case Loop() if statement.exits:
                return at((statement,), (Exit(max(statement.exits)),))
            case Draw(count=size) if size and not isinstance(size, Const):
                played, skipped = (statement,), (replace(statement, count=_NONE),)
                if (changed := at(played, skipped)) in (played, skipped):
                    return changed
                return (If(Apply(op.LESS, (_NONE, size)), changed, skipped),)
        return (statement,)

    return of_body(round_, lambda inner: inner)


def _followed_by(later: Body, ending: Ending) -> Ending:
    return lambda inner: ending((*inner, *later))


def _way_out(statement: Statement) -> Body:
    """If it is a guard, such as the first test of a `while`, the statements by which it leaves. Else none."""
    if not isinstance(statement, If) or (statement.then and statement.otherwise):
        return ()
    side = statement.then or statement.otherwise
    return side if side and isinstance(side[-1], Exit) and not _is_eventful(side) else ()


def _is_eventful(body: Body) -> bool:
    return any(
        (isinstance(node, Draw) and node.count != _NONE)
        or (isinstance(node, Apply) and node.operator in _CHANGES)
        for node in walk(body)
    )
