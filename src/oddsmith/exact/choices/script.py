"""Preparing a round for the solver: slicing it, and choosing how its deals are followed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

from oddsmith.exact.choices.plain_parts import (
    CountPart,
    as_draw,
    has_plain_parts,
    is_plain_part,
    results_of,
    with_plain_parts,
)
from oddsmith.exact.choices.shoes import LARGEST_DECK
from oddsmith.exact.choices.sights import classes_seen, with_draws_changed, with_sights_pinned
from oddsmith.exact.choices.tallies import without_tallies
from oddsmith.exact.rewrite.card_classes import Representatives, decks_of, with_representatives
from oddsmith.exact.rewrite.fusion import with_folds_composed
from oddsmith.exact.rewrite.growing_lists import with_lists_digested
from oddsmith.model import operators as op
from oddsmith.model.nodes import (
    GOAL,
    Apply,
    Body,
    Const,
    Draw,
    Equipment,
    Expr,
    Let,
    Name,
)
from oddsmith.model.slices import RESULT, Live, sliced
from oddsmith.model.traversal import draws, shuffles, statements, with_each_replaced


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
    """`round_`, with its plain parts marked and its `sights` pinned."""
    return with_sights_pinned(with_plain_parts(round_), sees_all=sees_all)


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
    merged = classes_seen(body)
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


def _with_cheap_playout(body: Body, deck: Equipment | None) -> Body:
    """`body`, with the draws after the last choice hidden or open, whichever is cheaper to count.

    What the player sees there no longer matters. Deals from `deck` cost less hidden, as they make one
    polynomial.
    """

    def change(draw: Draw, is_ahead: bool) -> Draw:
        return draw if is_ahead else replace(draw, is_hidden=deck is not None and draw.deck == deck)

    return with_draws_changed(body, change)
