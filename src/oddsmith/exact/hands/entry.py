"""Which rounds are counted as lists of hands. Each function gives None for a round that is not.

NumPy is loaded only for those that are.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from oddsmith.errors import LimitError
from oddsmith.exact.choices.play import BestPlay, Spot
from oddsmith.exact.hands.terms import MOST_JOKERS, UnfitError
from oddsmith.exact.rewrite.card_classes import card_classes
from oddsmith.exact.states import States
from oddsmith.model import reducers
from oddsmith.model.cards import JOKER
from oddsmith.model.nodes import GOAL, Body, Const, Equipment, Fold, Let, Name
from oddsmith.model.slices import RESULT
from oddsmith.model.traversal import choices, draws, walk

if TYPE_CHECKING:
    from oddsmith.exact.hands.masks import Deck

_Found = TypeVar("_Found")


def best_play(round_: Body) -> BestPlay | None:
    """The solved round."""

    def solve(deck: Equipment) -> BestPlay:
        from oddsmith.exact.hands.play import Solved

        solved = Solved(round_, deck)
        if not _ranks_hands(round_):
            solved.policies()  # If that is too much work, it must show while another method can be tried.
        return solved

    return _tried(round_, solve)


def spot_after(round_: Body, history: Sequence[str]) -> Spot | None:
    """The choice that comes after what the player has seen and chosen."""

    def value(deck: Equipment) -> Spot:
        from oddsmith.exact.hands.history import spot

        return spot(round_, deck, history)

    return _tried(round_, value)


class HandCounter:
    """Counts slices that have no choices, and keeps each deck's lists of hands for the next slice."""

    def __init__(self) -> None:
        self._decks: dict[Equipment, Deck] = {}

    def count(self, slice_: Body, plan: Body) -> States | None:
        """The table of `RESULT`. `plan` is the same slice as the engine would otherwise run it."""

        def count(deck: Equipment) -> States:
            from oddsmith.exact.hands.masks import Deck
            from oddsmith.exact.hands.play import counted

            return counted(slice_, self._decks.setdefault(deck, Deck(deck)))

        return _tried(slice_, count) if _ranks_hands(slice_) and not _is_one_hand(plan) else None


def _tried(body: Body, work: Callable[[Equipment], _Found]) -> _Found | None:
    """The result of `work` on the round's deck, or None if the round must go to the general methods.

    It does if it has another shape, or is too large here, since they may lump cards together. They cannot do
    that for poker hands with choices, so such a round's `LimitError` stands.
    """
    match list({draw.deck for draw in draws(body) if draw.deck}):
        case [deck] if _is_single(deck) and _tells_cards_apart(body, deck):
            is_last_resort = choices(body) and _ranks_hands(body)
            with suppress(UnfitError, *([] if is_last_resort else [LimitError])):
                return work(deck)
    return None


def _is_single(deck: Equipment) -> bool:
    """Whether it is a deck of cards with at most one of each, and few jokers."""
    copies = deck.faces.items()
    return deck.is_cards and all(times <= (MOST_JOKERS if card == JOKER else 1) for card, times in copies)


def _ranks_hands(body: Body) -> bool:
    return any(isinstance(node, Fold) and node.reducer in reducers.OF_CARDS for node in walk(body))


def _tells_cards_apart(body: Body, deck: Equipment) -> bool:
    """Whether the round ranks poker hands, keeps cards, or can tell most of its cards from each other."""
    if _ranks_hands(body) or any(choice.keeps and choice.offered.of_cards for choice in choices(body)):
        return True
    classes = card_classes((*body, Let(RESULT, Name(GOAL))))[deck]
    return 2 * len(set(classes.values())) > deck.size


def _is_one_hand(plan: Body) -> bool:
    """Whether a plan only ranks the cards of one deal, and reads no suits. `draws.poker` counts that."""
    deals = [(draw, draw.deck) for draw in draws(plan) if draw.deck]
    if len(deals) != 1 or _ranks_hands(tuple(each for each in plan if each is not deals[0][0])):
        return False
    attributes = deals[0][1].attributes or {}
    return not any(node == Const(attributes[name]) for node in walk(plan) for name in ("suit", "color"))
