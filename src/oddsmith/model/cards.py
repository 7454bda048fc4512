"""Playing cards and poker hands. A card is the number 4 × rank + suit."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from oddsmith.errors import Fault

RANKS = range(2, 15)
SUITS = ("clubs", "diamonds", "hearts", "spades")
COLORS = ("black", "red", "red", "black")
CATEGORIES = (
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
    "royal flush",
)
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH, ROYAL = range(10)
ACE = 14

Ranks = tuple[int, ...]
"""Different ranks, highest first."""


class Hand(NamedTuple):
    """A poker hand: its position in `CATEGORIES`, then the ranks that break ties. The greater hand wins."""

    strength: int
    ranks: Ranks

    @property
    def category(self) -> str:
        return CATEGORIES[self.strength]


def cards_of(rank: int) -> range:
    return range(4 * rank, 4 * rank + 4)


def card_name(card: int) -> str:
    rank, suit = divmod(card, 4)
    names = {11: "jack", 12: "queen", 13: "king", ACE: "ace"}
    return f"{names.get(rank, rank)} of {SUITS[suit]}"


@cache
def _straight(ranks: Ranks) -> Ranks | None:
    """The five ranks of the highest straight among these, if there is one. An ace may count as 1."""
    ladder = (*ranks, 1) if ranks[0] == ACE else ranks
    runs = (ladder[i : i + 5] for i in range(len(ladder) - 4) if ladder[i] - ladder[i + 4] == 4)
    return next(runs, None)


def suited_hand(ranks: Ranks) -> Hand:
    """The best hand in five or more cards of one suit."""
    if run := _straight(ranks):
        return Hand(ROYAL if run[0] == ACE else STRAIGHT_FLUSH, run)
    return Hand(FLUSH, ranks[:5])


def unsuited_hand(ranks: Ranks, pairs: Ranks, trips: Ranks, quads: Ranks) -> Hand:
    """The best hand if suits are ignored, from the ranks held at least 1, 2, 3 and 4 times."""
    if quads:
        return _with_kickers(QUADS, quads[:1], ranks, 1)
    if trips and len(pairs) > 1:
        return _with_kickers(FULL_HOUSE, trips[:1], pairs, 1)
    if len(ranks) > 4 and (run := _straight(ranks)):
        return Hand(STRAIGHT, run)
    if trips:
        return _with_kickers(TRIPS, trips, ranks, 2)
    if len(pairs) > 1:
        return _with_kickers(TWO_PAIR, pairs[:2], ranks, 1)
    return _with_kickers(PAIR, pairs, ranks, 3) if pairs else Hand(HIGH_CARD, ranks[:5])


def _with_kickers(strength: int, main: Ranks, others: Ranks, kickers: int) -> Hand:
    return Hand(strength, (*main, *[rank for rank in others if rank not in main][:kickers]))


def best_hand(cards: Sequence[int]) -> Hand:
    """The best poker hand of five among these cards.

    >>> best_hand([*cards_of(ACE)[:3], *cards_of(9)[:2]]).category
    'full house'
    """
    if len(cards) < 5:
        raise Fault(f"poker needs five or more cards, and has {len(cards)}", "Deal more cards.")
    if len(set(cards)) < len(cards):
        raise Fault("poker was given the same card twice", "Use deal, not roll, and join each card once.")
    falling = sorted(cards, reverse=True)
    held = Counter(card // 4 for card in falling)
    sets = (tuple(rank for rank in held if held[rank] > extra) for extra in range(4))
    suits = (tuple(card // 4 for card in falling if card % 4 == suit) for suit in range(4))
    return max([unsuited_hand(*sets), *(suited_hand(ranks) for ranks in suits if len(ranks) > 4)])
