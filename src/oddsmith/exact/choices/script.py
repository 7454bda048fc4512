"""Preparing a round for the solver: slicing it, and choosing how its deals are followed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import cast

from oddsmith.exact.choices.knowledge import shows_cards
from oddsmith.exact.choices.plain_parts import (
    CountPart,
    as_draw,
    has_plain_parts,
    is_plain_part,
    results_of,
    with_plain_parts,
)
from oddsmith.exact.choices.shoes import LARGEST_DECK
from oddsmith.exact.choices.tallies import without_tallies
from oddsmith.exact.rewrite.card_classes import Representatives, card_classes, decks_of, with_representatives
from oddsmith.exact.rewrite.fusion import with_folds_composed
from oddsmith.exact.rewrite.growing_lists import with_lists_digested
from oddsmith.model import operators as op
from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.nodes import (
    GOAL,
    Apply,
    Body,
    Choice,
    Const,
    Draw,
    Equipment,
    Expr,
    Let,
    Name,
    Pick,
    Shown,
    Statement,
)
from oddsmith.model.slices import RESULT, Live, sliced, statements_for
from oddsmith.model.traversal import draws, hides, shuffles, statements, walk, with_each_replaced


@dataclass(frozen=True)
class Script:
    """A slice of a round for its goal, and perhaps for one more expression, which `RESULT` gets."""

    body: Body
    results: Live
    deck: Equipment | None
    """The deck whose cards are dealt last. See `shoes`."""
    classes: Mapping[str, Representatives]
    """For each deck's stock, the face that stands for each of its faces."""
    parts: Mapping[int, Expr]
    """What each plain part gives, by its label."""

    @property
    def has_gains(self) -> bool:
        """Whether tallies were taken out, so that the script adds to `GOAL` as it goes."""
        return any(GOAL in statement.reads for statement in self.body)


def prepared(round_: Body, *, sees_all: bool = False) -> Body:
    """`round_`, with its plain parts marked, and with a pin on each choice and on each sight before one.

    A **sight** is an open draw that could tell the player something: one that the goal depends on, or a deal.
    If anything is hidden, or if the player `sees_all`, it is any open draw at all.
    """
    sees_all = sees_all or hides(round_)
    round_ = _pinned(
        with_plain_parts(round_), lambda draw: sees_all or draw.deals or isinstance(draw.source, Choice)
    )
    used = statements_for(round_, Name(GOAL))
    return _pinned(round_, lambda draw: id(draw) in used)


def with_goal(expr: Expr) -> Expr:
    """The pair of the goal and `expr`. A slice for the solver always keeps the goal."""
    return Apply(op.LIST, (Name(GOAL), expr))


def unshuffled_decks(round_: Body) -> dict[str, Equipment]:
    """The decks whose cards are never put back during the round, by their stocks."""
    reshuffled = {shuffle.name for shuffle in shuffles(round_)}
    return {deck.stock: deck for deck in decks_of(round_) if deck.stock not in reshuffled}


def script_of(round_: Body, count: CountPart, expr: Expr | None, deals_last: bool) -> Script:
    """The script for a `prepared` round. Without an `expr`, it keeps no tallies, and may have plain parts."""
    ending = Let(RESULT, with_goal(expr or Const(0)))
    body = sliced(with_folds_composed(sliced((*round_, ending))))
    # The strategy reads what a plain part leaves by its name in the round, which a digest would replace.
    if not has_plain_parts(body):
        body = sliced(with_folds_composed(with_lists_digested(body)))
    merged = {deck: chosen for deck, chosen in card_classes(body).items() if _may_merge(deck, body)}
    *others, last = with_representatives(body, merged)
    assert isinstance(last, Let)
    if expr:
        body = (*others, replace(last, value=cast("Apply", last.value).arguments[1]))
    else:
        body = sliced((*without_tallies(tuple(others), has_plain_parts(body)), last))[:-1]
    parts = {part.label: results_of(part) for part in statements(body) if is_plain_part(part)}
    body = with_each_replaced(
        body, lambda part: as_draw(part, round_, count) if is_plain_part(part) else None
    )
    stocks = {stock for stock, deck in unshuffled_decks(round_).items() if deck.size < LARGEST_DECK}
    decks = Counter(draw.deck for draw in draws(body) if draw.deck and draw.deck.stock in stocks)
    deck = decks.most_common(1)[0][0] if deals_last and decks else None
    classes = {deck.stock: chosen for deck, chosen in merged.items()}
    results = frozenset([GOAL, RESULT] if expr else [GOAL])
    return Script(_with_cheap_playout(body, deck), results, deck, classes, parts)


def _may_merge(deck: Equipment, body: Body) -> bool:
    """Whether the player, too, gains nothing by telling apart faces that are alike to the script.

    They might if they choose among cards, or if a face could show which line drew it.
    """
    if deck.is_cards and any(isinstance(node, Shown | Pick) and node.of_cards for node in walk(body)):
        return False
    seen = (draw for draw in draws(body) if not draw.is_hidden and not isinstance(draw.source, Choice))
    is_alone = all(draw.deck == deck for draw in seen if shows_cards(draw) == deck.is_cards)
    return is_alone or not hides(body)


def _pinned(body: Body, tells: Callable[[Draw], bool]) -> Body:
    """`body`, with a pin on each open draw that `tells` the player something while a choice is ahead."""

    def change(draw: Draw, is_ahead: bool) -> Draw:
        return replace(draw, pinned=draw.pinned or (is_ahead and not draw.is_hidden and tells(draw)))

    return _ChoiceAhead(change).run(body, False)[0]


def _with_cheap_playout(body: Body, deck: Equipment | None) -> Body:
    """`body`, with the draws after the last choice hidden or open, whichever is cheaper to count.

    What the player sees there no longer matters. Deals from `deck` cost less hidden, as they make one
    polynomial.
    """

    def change(draw: Draw, is_ahead: bool) -> Draw:
        return draw if is_ahead else replace(draw, is_hidden=deck is not None and draw.deck == deck)

    return _ChoiceAhead(change).run(body, False)[0]


class _ChoiceAhead(BackwardAnalysis[bool]):
    """Changes each draw, given whether it is a choice or one may come after it."""

    def __init__(self, change: Callable[[Draw, bool], Draw]) -> None:
        super().__init__(False)
        self._change = change

    def join(self, *facts: bool) -> bool:
        return any(facts)

    def of_test(self, test: Expr) -> bool:
        return False

    def transfer(self, statement: Let | Draw, after: bool) -> tuple[Statement, bool]:
        if not isinstance(statement, Draw):
            return statement, after
        is_ahead = after or isinstance(statement.source, Choice)
        return self._change(statement, is_ahead), is_ahead
