"""Playing cards, and how they are written. A card is the number 4 × rank + suit, and a joker is 0."""

import re
from collections.abc import Iterable

from oddsmith.errors import Fault

RANKS = range(2, 15)
SUITS = ("clubs", "diamonds", "hearts", "spades")
COLORS = ("black", "red", "red", "black")
ACE = 14
JOKER = 0
"""All of a deck's jokers are this one face."""

_RANK_LETTERS, _SUIT_LETTERS = "23456789TJQKA", "cdhs"
_NO_CARDS = "nothing"
_WRITTEN = re.compile(r"joker|(10|[2-9tjqka])([cdhs])")
_SUIT_SIGNS = str.maketrans("♣♦♥♠♧♢♡♤", 2 * _SUIT_LETTERS, "\ufe0e\ufe0f")


def cards_of(rank: int) -> range:
    return range(4 * rank, 4 * rank + 4)


def card_name(card: int) -> str:
    """A card in words, such as "queen of spades"."""
    rank, suit = divmod(card, 4)
    names = {11: "jack", 12: "queen", 13: "king", ACE: "ace"}
    return "joker" if card == JOKER else f"{names.get(rank, rank)} of {SUITS[suit]}"


def card_text(card: int) -> str:
    """A card as players write it, such as "Qs"."""
    rank, suit = divmod(card, 4)
    return "joker" if card == JOKER else _RANK_LETTERS[rank - RANKS.start] + _SUIT_LETTERS[suit]


def cards_text(cards: Iterable[int]) -> str:
    """A group of cards as players write it: falling, with suits in the order s, h, d, c.

    >>> cards_text(read_cards("joker 10s Jd Js")), cards_text([])
    ('Js Jd Ts joker', 'nothing')
    """
    return " ".join(map(card_text, sorted(cards, reverse=True))) or _NO_CARDS


def read_cards(text: str) -> tuple[int, ...]:
    """The group of cards that `text` names. Case does not matter, nor do spaces and commas between cards.

    >>> read_cards("As Th") == read_cards("10♥, A♠") == read_cards("ASTH")
    True
    """
    words = text.replace(",", " ").split()
    if [word.lower() for word in words] == [_NO_CARDS]:
        return ()
    return tuple(sorted(card for word in words for card in _cards_in(word)))


def cards_of_rank(word: str) -> list[int]:
    """The four cards of a rank that is written with no suit, such as "K" or "10". Other words have none."""
    is_rank = word.upper() in (*_RANK_LETTERS, "10")
    return [_card(word, suit) for suit in _SUIT_LETTERS] if is_rank else []


def _cards_in(word: str) -> list[int]:
    plain = word.lower().translate(_SUIT_SIGNS)
    if _WRITTEN.sub("", plain):
        raise Fault(
            f'"{word[:30]}" is not a card',
            'Write a rank (2 to 9, T, J, Q, K or A) and a suit (s, h, d or c), as in "As Th", or joker.',
        )
    return [_card(rank, suit) if rank else JOKER for rank, suit in _WRITTEN.findall(plain)]


def _card(rank: str, suit: str) -> int:
    return cards_of(RANKS[_RANK_LETTERS.index(rank.upper().replace("10", "T"))])[_SUIT_LETTERS.index(suit)]
