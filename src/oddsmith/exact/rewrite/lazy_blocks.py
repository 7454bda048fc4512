"""Marking the stretches of a slice that are best counted with lazy draws (see `exact.lazy`).

A name **holds** a draw if its value is the draw's result as it fell, or a list or group made from that. While
names hold several draws at once, the table of states lists every combination of their results. A stretch runs
from a draw until little is held again, and is marked if the combinations on the way are many.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import assert_never

from oddsmith.exact.rewrite.card_classes import CardClassifier, decks_of
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import compiled
from oddsmith.model.nodes import (
    DRAWN,
    NO_EXITS,
    Apply,
    Block,
    Body,
    Chance,
    Cond,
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
    Pick,
    Spin,
    Statement,
)
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.traversal import can_fail, draws, statements, walk
from oddsmith.model.values import Value

MANY = 3_000
"""The number of combinations from which a stretch is marked."""
_MANY_DECKS = 20_000
_FEW = 100
_MOST_SUMS = 3
"""A group with more sums and counts than this taken of it is as good as listed."""
_MOST_RETRIES = 12
"""How often the search starts again inside a stretch that cannot be marked. Each try may scan it all."""
_SOME = 12
"""A guess at a number of faces or of dice that is not known until play."""
_COLLECTING = (op.LIST, op.JOIN, op.CONCATENATE, op.UNPACK, op.SETTLE)


@dataclass(frozen=True)
class LazyBlock(Block):
    """A block to count with lazy draws. It means the same as any other block."""

    combinations: int = 0
    """About how many states listing its draws would take."""


def with_lazy_blocks(body: Body) -> Body:
    """The slice `body`, with each such stretch in a `LazyBlock`. The result is a slice too."""
    marked = _marked(body, {deck.stock for deck in decks_of(body) if _is_held(deck, body)}, is_top=True)
    return sliced(marked) if any(isinstance(s, LazyBlock) for s in statements(marked)) else body


def _is_held(deck: Equipment, body: Body) -> bool:
    """Whether listing the deals from a deck would track too many compositions of what is left.

    Lazy draws avoid that only if each deal tells apart far fewer kinds of card than all of them do together.
    """
    deals, kinds = [draw for draw in draws(body) if draw.deck == deck], len(deck.faces)
    if math.comb(kinds + sum(_most(draw.count or Const(1)) for draw in deals[:-1]), kinds) < _MANY_DECKS:
        return False
    classifier = CardClassifier(body, seen_later={RESULT}, known={})
    return all(
        2 * len(set(classifier.representatives(deck, [draw]).values())) <= kinds for draw in deals[-2:]
    )


def _marked(body: Body, stocks: set[str], *, is_top: bool = False) -> Body:
    """`body`, with its stretches marked. `stocks` are those of the decks for which `_is_held` is true."""
    done: list[Statement] = []
    retries = _MOST_RETRIES
    while body:
        stretch, combinations, has_ended = _stretch(body, _Held(stocks), is_top)
        if has_ended and combinations >= MANY and (parts := _split(stretch)):
            before, inside = parts
            done += _marked(before, stocks, is_top=is_top)
            done.append(LazyBlock(NO_EXITS, inside, combinations, span=inside[0].span))
        else:
            if combinations >= MANY and retries:
                stretch, retries = stretch[:1], retries - 1
            done += (_marked_inside(statement, stocks) for statement in stretch)
        body = body[len(stretch) :]
    return tuple(done)


def _marked_inside(statement: Statement, stocks: set[str]) -> Statement:
    match statement:
        case Let() | Draw() | Exit():
            return statement
        case _ if not draws((statement,)):
            return statement
        case If(_, then, otherwise):
            return replace(statement, then=_marked(then, stocks), otherwise=_marked(otherwise, stocks))
        case Block(body=body) | Loop(body=body):
            return replace(statement, body=_marked(body, stocks))
        case _:
            assert_never(statement)


def _stretch(body: Body, held: _Held, is_top: bool) -> tuple[Body, int, bool]:
    """The stretch that starts `body`, the most combinations that are held in it at once, and whether it ends.

    It does not end while they are held, or its decks are still to be dealt from. At the top level, names that
    no statement has brought together are in separate tables, and so do not combine (see `exact.factors`).
    """
    most, stocks, tables = 1, set[str](), dict[str, frozenset[str]]()
    for end, statement in enumerate(body, 1):
        touched = statement.reads | statement.writes
        table = touched.union(*(tables.get(name, ()) for name in touched))
        tables |= dict.fromkeys(live := table & statement.keep, live)
        most = max(most, held.combinations(table & (statement.reads | statement.keep - statement.writes)))
        for inner in statements((statement,)):
            held.follow(inner)
            most = max(most, held.combinations(inner.keep & table if is_top else inner.keep))
            stocks |= {inner.deck.stock} if isinstance(inner, Draw) and inner.deck else set()
        if not held.draws(statement.keep) and (most < MANY or end == 1):
            return body[:end], 0, True
        if most >= MANY and held.combinations(statement.keep) <= _FEW and not stocks & statement.keep:
            return body[:end], most, True
    return body, most, False


class _Held:
    """The draws that each name holds, as play goes through the statements."""

    def __init__(self, stocks: set[str]) -> None:
        self._stocks = stocks
        self._by_name: dict[str, set[int]] = {}
        self._results: list[int] = []
        self._collected: set[int] = set()
        """The draws that count. A rolled face counts once it is in a list and so leaves its own table."""

    def follow(self, statement: Statement) -> None:
        if isinstance(statement, Draw):
            own = {len(self._results)}
            self._results.append(_results(statement))
            self._collected |= own if statement.count or statement.deals else set()
            self._by_name |= dict.fromkeys(statement.writes, own if _is_listed(statement) else set())
            self._by_name |= {stock: own | self.draws([stock]) for stock in self._stocks & statement.reads}
        elif isinstance(statement, Let):
            self._by_name[statement.name] = own = self.draws(_collected_names(statement.value))
            self._collected |= set() if isinstance(statement.value, Name) else own

    def draws(self, names: Iterable[str]) -> set[int]:
        return {draw for name in names for draw in self._by_name.get(name, ())}

    def combinations(self, names: Iterable[str]) -> int:
        return math.prod(self._results[draw] for draw in self.draws(names) & self._collected)


def _collected_names(expr: Expr) -> set[str]:
    """The names whose whole values are in the value of `expr`."""
    match expr:
        case Name(name):
            return {name}
        case Apply(operator, parts) if operator in _COLLECTING:
            return set().union(*map(_collected_names, parts))
        case Cond(_, parts):
            return set().union(*map(_collected_names, parts))
        case Fold(reducer, best=None) if _collects(reducer):
            return set(expr.reads)
    return set()


def _collects(reducer: reducers.Reducer) -> bool:
    return reducer.collects and not reducer.can_fail


def _is_listed(draw: Draw) -> bool:
    """Whether the names that a draw sets tell most of its results apart."""
    folds = [let.value for let in draw.lets if isinstance(let.value, Fold)]
    sums = [fold for fold in folds if fold.reducer in (reducers.SUM, reducers.ANY, reducers.ALL)]
    is_listed = not folds or len(sums) > _MOST_SUMS or any(_collects(fold.reducer) for fold in folds)
    return is_listed and not isinstance(draw.source, Spin)


def _results(draw: Draw) -> int:
    """About how many results a draw has."""
    match draw.source:
        case Equipment(faces=options) | Pick(Const(options)):
            faces = _told_apart(set(options), draw)
        case _:
            faces = 2 if isinstance(draw.source, Chance) else _SOME
    return math.comb(faces + _most(draw.count or Const(1)) - 1, max(faces - 1, 0))


def _told_apart(faces: set[Value], draw: Draw) -> int:
    """How many kinds of face a draw lists. For `sorted(hand.rank)` that is 13 ranks, and not 52 cards."""
    lists = [let.value for let in draw.lets if isinstance(let.value, Fold) and _collects(let.value.reducer)]
    if not lists or any(f.reads != {DRAWN} or f.item == Name(f.member) or can_fail(f) for f in lists):
        return len(faces)
    listings = list(map(compiled, lists))
    return len({tuple(listing({DRAWN: (face,)}) for listing in listings) for face in faces})


def _most(count: Expr) -> int:
    """A guess at the most that a number of dice can be."""
    match count:
        case Const(int(dice)):
            return min(max(dice, 1), MANY)
        case Apply(op.LEAST, parts):
            return min(map(_most, parts))
        case Apply(op.SUBTRACT, (whole, _)):
            return _most(whole)
    return _SOME


def _split(stretch: Body) -> tuple[Body, Body] | None:
    """The statements to move before the block, and those to keep in it. None if it cannot be lazy.

    A draw that is already summarised is counted better as it is, so it goes first if it can.
    """
    before: list[Statement] = []
    inside: list[Statement] = []
    for statement in stretch:
        must_leave = any(map(_is_beyond_unknowns, statements((statement,))))
        wants_to = must_leave or any(not d.deals and not _is_listed(d) for d in draws((statement,)))
        if wants_to and inside and all(_commute(statement, other) for other in inside):
            before.append(statement)
        elif must_leave:
            return None
        else:
            inside.append(statement)
    has_poker = any(isinstance(n, Fold) and n.reducer.collects and n.reducer.can_fail for n in walk(stretch))
    return None if has_poker else (tuple(before), tuple(inside))


def _is_beyond_unknowns(statement: Statement) -> bool:
    """Whether it is random in a way that a fixed set of unknowns cannot stand for."""
    match statement:
        case Draw(Spin()) | Let(shuffles=True):
            return True
    return isinstance(statement, Loop) and bool(draws(statement.body))


def _commute(one: Statement, other: Statement) -> bool:
    touches = one.writes & (other.reads | other.writes) or other.writes & one.reads
    shares_deck = any(draw.deck and draw.deck.stock in other.reads for draw in draws((one,)))
    return not (touches or shares_deck or one.exits or other.exits)
