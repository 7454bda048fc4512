"""Backward program slicing: keeping only the statements that a result depends on.

It is a liveness analysis, and it also records in each statement's `keep` the names that are live after it, so
that the exact engine can drop the others.

A deal whose cards are never read is dropped too. A shuffled deck is exchangeable, so skipping an unseen card
changes no chance. `exact.checks` tests separately whether the deck can run out.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.nodes import Body, Const, Draw, Expr, Let, Statement

RESULT = "#result"
"""The name that a slice is taken for. Callers end the body with a `Let` that sets it."""
Live = frozenset[str]
"""The names that may be read later, before they are set again."""


def sliced(body: Body, used: set[int] | None = None) -> Body:
    """The statements that `RESULT` and the pinned statements need. `used` gains the id of each that is kept.

    The slice starts with a shuffle of each deck that it may deal from before it shuffles that deck itself.

    >>> from oddsmith.model.nodes import Name
    >>> [let.name for let in sliced((Let("a", Const(1)), Let("b", Const(2)), Let(RESULT, Name("a"))))]
    ['a', '#result']
    """
    body, stocks = _Liveness(set() if used is None else used).run(body, frozenset([RESULT]))
    return (*(Let(stock, Const(None), keep=stocks) for stock in sorted(stocks - {RESULT})), *body)


def statements_for(body: Body, result: Expr) -> set[int]:
    """The ids of the statements of `body`, at any depth, that the slice for `result` keeps."""
    sliced((*body, ending := Let(RESULT, result)), used := set[int]())
    return used - {id(ending)}


def sliced_for(body: Body, after: Live, exits: Mapping[int, Live] | None = None) -> tuple[Body, Live]:
    """The statements that the names `after` need, and the names that must be set before them.

    `exits` has the names that are live after each block around `body`, by its label.
    """
    return _Liveness(set(), exits).run(body, after)


class _Liveness(BackwardAnalysis[Live]):
    """Drops each statement that sets no live name, unless it may leave a block or is pinned."""

    def __init__(self, used: set[int], exits: Mapping[int, Live] | None = None) -> None:
        super().__init__(frozenset())
        self._after_block |= exits or {}
        self._used = used

    def join(self, *facts: Live) -> Live:
        return frozenset().union(*facts)

    def of_test(self, test: Expr) -> Live:
        return test.reads

    def transfer(self, statement: Let | Draw, after: Live) -> tuple[Statement, Live]:
        if isinstance(statement, Draw):
            lets = tuple(let for let in statement.lets if let.name in after)
            statement = replace(statement, lets=lets, keep=after)
            return statement, after - statement.writes | statement.reads
        return replace(statement, keep=after), after - statement.writes | statement.reads

    def keeps(self, statement: Statement, after: Live) -> bool:
        if is_needed := bool(statement.writes & after or statement.exits or statement.has_pin):
            self._used.add(id(statement))
        return is_needed

    def rebuilt(self, statement: Statement, following: Live, **parts: Any) -> Statement:
        return replace(statement, keep=following, **parts)
