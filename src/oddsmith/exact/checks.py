"""Finding the statements that no figure depends on, but that could still fail.

Slicing would drop them, and hide a division by zero or a deck that runs out. So they are **pinned**, which
makes a slice keep them, and the engine runs them once just for their faults.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, assert_never

from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.nodes import (
    NO_EXITS,
    Apply,
    Block,
    Body,
    Const,
    Draw,
    Equipment,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    Spin,
    Statement,
)
from oddsmith.model.slices import statements_for
from oddsmith.model.traversal import can_fail, draws, statements
from oddsmith.probability.numbers import Bound


def with_unused_pinned(body: Body, results: Iterable[Expr]) -> Body:
    """`body`, with a pin on whatever could fail but would not run for any of these results."""
    slices = [statements_for(body, names) for names in {result.reads: result for result in results}.values()]
    used = set().union(*slices)
    pins = {id(statement) for statement in statements(body) if _can_fail(statement)} - used
    for deck in _DealsToCome(body).decks_at_risk():
        deals = {id(draw) for draw in draws(body) if draw.deck is deck}
        if not any(deals <= part for part in slices):
            pins |= deals

    # Fusion computes a comprehension's items only where they are read, so they get their own check.
    derived = {id(s): check for s in statements(body) if id(s) in used and (check := _check_of_items(s))}

    def pin(node: Any) -> Any:
        if not isinstance(node, Statement):
            return node
        if id(node) in derived:
            return Block(NO_EXITS, (derived[id(node)], node))
        return replace(node.map(pin), pinned=id(node) in pins)

    return tuple(map(pin, body)) if pins or derived else body


def _check_of_items(statement: Statement) -> Let | None:
    """A pinned statement that computes each item of the group that `statement` makes, if that could fail."""
    match statement:
        case Let(value=Fold(reducers.GROUP) as fold) if can_fail(fold):
            return Let("#checked", replace(fold, reducer=reducers.ANY), pinned=True, span=statement.span)
        case Let(value=Apply(op.JOIN) as join) if can_fail(join):
            return Let("#checked", Fold(reducers.ANY, join, "#item", Name("#item")), pinned=True)
    return None


def _can_fail(statement: Statement) -> bool:
    match statement:
        case Let(value=expr) | If(test=expr):
            return can_fail(expr)
        case Draw(source, count):
            return count is not None or not isinstance(source, Equipment | Spin)
        case Loop():
            return True
        case Block() | Exit():
            return False
        case _:
            assert_never(statement)


class _DealsToCome(BackwardAnalysis[frozenset[int]]):
    """Finds for each deal the deals that can follow it before its deck is shuffled, by their ids."""

    def __init__(self, body: Body) -> None:
        super().__init__(frozenset())
        self._deals = {id(draw): draw for draw in draws(body) if draw.deck}
        self._following: dict[int, frozenset[int]] = {}
        if self._deals:
            self.run(body, frozenset())

    def join(self, *facts: frozenset[int]) -> frozenset[int]:
        return frozenset().union(*facts)

    def of_test(self, test: Expr) -> frozenset[int]:
        return frozenset()

    def transfer(self, statement: Let | Draw, after: frozenset[int]) -> tuple[Statement, frozenset[int]]:
        if isinstance(statement, Draw) and statement.deck:
            self._following[id(statement)] = self._from(statement.deck.stock, after)
            return statement, after | {id(statement)}
        if isinstance(statement, Let) and statement.shuffles:
            return statement, after - self._from(statement.name, after)
        return statement, after

    def _from(self, stock: str, deals: frozenset[int]) -> frozenset[int]:
        return frozenset(deal for deal in deals if stock in self._deals[deal].reads)

    def decks_at_risk(self) -> set[Equipment]:
        """The decks that could run out, as far as the counts written in the script show."""
        return {
            deck
            for first, later in self._following.items()
            if (deck := self._deals[first].deck)
            if first in later or sum(map(self._most, [first, *later])) > deck.size
        }

    def _most(self, deal: int) -> Bound:
        count = self._deals[deal].count or Const(1)
        return abs(count.value) if isinstance(count, Const) else math.inf
