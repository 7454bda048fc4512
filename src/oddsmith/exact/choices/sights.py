"""What could tell the player something, and so must stay in a slice though the goal never reads it.

A burnt card, or a glimpse that a choice gives with `seeing`, sets no name that matters. It still changes the
best play. So whoever slices a round with choices pins these first.
"""

from collections.abc import Callable
from dataclasses import replace

from oddsmith.exact.rewrite.card_classes import Representatives, card_classes
from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.nodes import GOAL, Body, Choice, Draw, Equipment, Expr, Let, Name, Pick, Shown, Statement
from oddsmith.model.slices import statements_for
from oddsmith.model.traversal import draws, hides, walk


def with_sights_pinned(round_: Body, *, sees_all: bool = False) -> Body:
    """`round_`, with a pin on each choice and on each sight before one.

    A **sight** is an open draw that could tell the player something: one that the goal depends on, or a deal.
    If anything is hidden, or if the player `sees_all`, it is any open draw at all.
    """
    sees_all = sees_all or hides(round_)
    round_ = _pinned(round_, lambda draw: sees_all or draw.deals or isinstance(draw.source, Choice))
    used = statements_for(round_, Name(GOAL))
    return _pinned(round_, lambda draw: id(draw) in used)


def classes_seen(body: Body) -> dict[Equipment, Representatives]:
    """For each deck of such a slice, the faces that neither the script nor the player need tell apart."""
    return {
        deck: classes if _may_merge(deck, body) else {face: face for face in deck.faces}
        for deck, classes in card_classes(body).items()
    }


def _may_merge(deck: Equipment, body: Body) -> bool:
    """Whether the player, too, gains nothing by telling apart faces that are alike to the script.

    They might if they choose among cards, or if a face could show which line drew it.
    """
    if deck.is_cards and any(isinstance(node, Shown | Pick) and node.of_cards for node in walk(body)):
        return False
    seen = (draw for draw in draws(body) if not draw.is_hidden and not isinstance(draw.source, Choice))
    is_alone = all(draw.deck == deck for draw in seen if shows_cards(draw) == deck.is_cards)
    return is_alone or not hides(body)


def shows_cards(draw: Draw) -> bool:
    source = draw.source
    return source.is_cards if isinstance(source, Equipment) else isinstance(source, Pick) and source.of_cards


def _pinned(body: Body, tells: Callable[[Draw], bool]) -> Body:
    """`body`, with a pin on each open draw that `tells` the player something while a choice is ahead."""

    def change(draw: Draw, is_ahead: bool) -> Draw:
        return replace(draw, pinned=draw.pinned or (is_ahead and not draw.is_hidden and tells(draw)))

    return with_draws_changed(body, change)


def with_draws_changed(body: Body, change: Callable[[Draw, bool], Draw]) -> Body:
    """`body` with each draw changed, given whether it is a choice or one may come after it."""
    return _ChoiceAhead(change).run(body, False)[0]


class _ChoiceAhead(BackwardAnalysis[bool]):
    """The fact at each point is whether a choice may still come."""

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
