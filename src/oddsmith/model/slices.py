"""Backward program slicing: keeping only the statements that a result depends on.

It is a liveness analysis, and it also records in each statement's `keep` the names that are live after it, so
that the exact engine can drop the others.

A deal whose cards are never read is dropped too. A shuffled deck is exchangeable, so skipping an unseen card
changes no chance. `exact.checks` tests separately whether the deck can run out.
"""

from dataclasses import dataclass, field, replace

from oddsmith.model.nodes import Block, Body, Const, Draw, Exit, If, Let, Loop, Statement

RESULT = "#result"
"""The name that a slice is taken for. Callers end the body with a `Let` that sets it."""
Live = frozenset[str]
"""The names that may be read later, before they are set again."""


def sliced(body: Body, used: set[int] | None = None) -> Body:
    """The statements that `RESULT` and the pinned statements need. `used` gains the id of each that is kept.

    The slice starts by setting the stock of each deck that it deals from, since every deal reads that name.

    >>> from oddsmith.model.nodes import Name
    >>> [let.name for let in sliced((Let("a", Const(1)), Let("b", Const(2)), Let(RESULT, Name("a"))))]
    ['a', '#result']
    """
    body, stocks = _Slicer(set() if used is None else used).body(body, frozenset([RESULT]))
    return (*(Let(stock, Const(None), keep=stocks) for stock in sorted(stocks - {RESULT})), *body)


@dataclass
class _Slicer:
    used: set[int]
    at_exit: dict[int, Live] = field(default_factory=dict)

    def body(self, body: Body, live: Live) -> tuple[Body, Live]:
        """The slice of `body` for the names that are live after it, and those live before it."""
        kept = []
        for statement in reversed(body):
            if statement.writes & live or statement.exits or statement.has_pin:
                self.used.add(id(statement))
                statement, live = self._statement(statement, live)
                kept.append(statement)
        return tuple(reversed(kept)), live

    def _statement(self, statement: Statement, live: Live) -> tuple[Statement, Live]:
        match statement:
            case Let():
                return replace(statement, keep=live), live - statement.writes | statement.reads
            case Draw(lets=lets):
                draw = replace(statement, lets=tuple(let for let in lets if let.name in live), keep=live)
                return draw, live - draw.writes | draw.reads
            case If(test, then, otherwise):
                (then, if_so), (otherwise, if_not) = (self.body(then, live), self.body(otherwise, live))
                return replace(
                    statement, then=then, otherwise=otherwise, keep=live
                ), if_so | if_not | test.reads
            case Block(label, body):
                self.at_exit[label] = live
                body, before = self.body(body, live)
                return replace(statement, body=body, keep=live), before
            case Exit(label):
                return replace(statement, keep=self.at_exit[label]), self.at_exit[label]
            case Loop():
                carried: Live = frozenset()
                while True:
                    body, before = self.body(statement.body, carried)
                    if before <= carried:
                        return replace(statement, body=body, keep=carried), carried
                    carried |= before
        raise TypeError(statement)
