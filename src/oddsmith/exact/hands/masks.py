"""Groups of cards as bit masks, and renamings of their suits.

A mask has a **field** of 13 bits for each suit, and above those one for jokers. The suits that a script
cannot tell apart are given as **swaps**: each pair of them, in order. Exchanging the pairs that are the wrong
way round sorts the fields, and gives the one mask that stands for all its renamings (its orbit).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from operator import or_
from typing import TypeAlias

import numpy as np

from oddsmith.exact.arrays import Array, charge
from oddsmith.exact.hands.terms import MOST_JOKERS
from oddsmith.limits import meter
from oddsmith.model.cards import JOKER, RANKS
from oddsmith.model.nodes import Equipment
from oddsmith.model.values import Value

Swaps: TypeAlias = tuple[tuple[int, int], ...]

WIDTH = len(RANKS)
FIELD = (1 << WIDTH) - 1
JOKERS = 4 * WIDTH
"""Where the jokers' field starts. Those of the deck take its low bits, and those that are named the rest."""
MOST_PILES = 4
"""How many masks' fields fit side by side in a word."""
ALL_SWAPS: Swaps = tuple((a, b) for a in range(4) for b in range(a + 1, 4))
CARD_AT = (*(4 * rank + suit for suit in range(4) for rank in RANKS), *[JOKER] * 2 * MOST_JOKERS)
"""The card that each bit stands for."""
BIT_OF = {card: 1 << position for position, card in enumerate(CARD_AT[:JOKERS])}
HOME = [WIDTH * suit for suit in range(4)]
"""Where each suit's field is to begin with."""
_AT_A_TIME = 2**15
"""So many masks fit in a processor's cache."""


def mask_of(cards: Sequence[int], first_joker: int = JOKERS + MOST_JOKERS) -> int:
    """The mask of some cards.

    >>> cards_in(mask_of([JOKER, 9, 59]))
    (0, 9, 59)
    """
    return sum(BIT_OF.get(card, 0) for card in cards) | (1 << cards.count(JOKER)) - 1 << first_joker


def cards_in(mask: int) -> tuple[int, ...]:
    cards = []
    while mask:
        cards.append(CARD_AT[top := mask.bit_length() - 1])
        mask ^= 1 << top
    return tuple(sorted(cards))


def sizes_of(masks: Array) -> Array:
    return np.bitwise_count(masks).astype(np.int64)


def fields_of(masks: Array) -> list[Array]:
    return [(masks >> WIDTH * suit & FIELD).astype(np.int16) for suit in range(4)]


def subsets_of(masks: Array, size: int) -> Array:
    """For masks of `size` cards each, a row for each subset. Row `i` has the cards at the set bits of `i`."""
    meter().reserve(8 * len(masks) << size, "the parts of these hands")
    charge(len(masks) << size)
    subsets = np.zeros((1 << size, len(masks)), np.int64)
    for place in range(size):
        subsets[1 << place : 2 << place] = subsets[: 1 << place] | masks & -masks
        masks = masks & masks - 1
    return subsets


def with_jokers_from(offered: Array, parts: Array) -> Array:
    """`parts`, each with as many jokers as before, but the first ones of those that are `offered`."""
    wanted, jokers, parts = sizes_of(parts >> JOKERS), offered >> JOKERS << JOKERS, parts & (1 << JOKERS) - 1
    for taken in range(wanted.max()):
        parts = parts | (jokers & -jokers) * (wanted > taken)
        jokers = jokers & jokers - 1
    return parts


def sum_over(masks: Array, amounts: tuple[int, ...]) -> Array:
    """For each mask, the sum of its bits' amounts."""
    charge(12 * len(masks))
    sums = (table.take(masks >> WIDTH * place & FIELD) for place, table in enumerate(_sums(amounts)))
    return reduce(np.add, sums)


@lru_cache(maxsize=16)
def _sums(amounts: tuple[int, ...]) -> list[Array]:
    tables = [np.zeros(1, np.int64)] * 5
    for position, amount in enumerate(amounts):
        tables[position // WIDTH] = np.append(tables[position // WIDTH], tables[position // WIDTH] + amount)
    return tables


def class_counts(masks: Array, look: Callable[[int], Value]) -> Array:
    """For each mask, one number that says how many of its cards give each value of `look`."""
    looks = list(map(look, CARD_AT))
    kinds = {each: looks.count(each) + 1 for each in looks}
    units = dict(zip(kinds, accumulate(kinds.values(), int.__mul__, initial=1), strict=False))
    return sum_over(masks, tuple(units[each] for each in looks))


# Renaming suits


def in_suit_order(masks: Array, swaps: Swaps) -> Array:
    """Each mask with its suits sorted."""
    jokers: Array = masks >> JOKERS << JOKERS
    return packed(fields_of(masks), swaps) | jokers


def packed(fields: list[Array], swaps: Swaps) -> Array:
    """The masks that have these fields, once they are sorted."""
    charge(10 * len(fields[0]))
    for a, b in swaps:
        fields[a], fields[b] = np.minimum(fields[a], fields[b]), np.maximum(fields[a], fields[b])
    return reduce(or_, (field.astype(np.int64) << WIDTH * suit for suit, field in enumerate(fields)))


def signatures(piles: Sequence[Array], rows: int) -> list[Array]:
    """For each suit, its fields in several masks side by side."""
    charge(12 * rows * len(piles))
    return [
        sum(
            ((pile >> WIDTH * suit & FIELD) << WIDTH * j for j, pile in enumerate(piles)), np.zeros(rows, int)
        )
        for suit in range(4)
    ]


def alike_suits(suit: int, swaps: Swaps) -> list[int]:
    """The suits that this one can be renamed as, with itself."""
    return sorted({suit}.union(*(swap for swap in swaps if suit in swap)))


def sorted_places(piles: Sequence[Array], rows: int, swaps: Swaps) -> list[Array]:
    """For each suit, where its field goes when suits are sorted by signature. Equal ones keep their order."""
    signs, ahead = signatures(piles[:MOST_PILES], rows), np.zeros((4, rows), np.uint8)
    for a, b in swaps:
        is_turned = signs[a] > signs[b]
        ahead[a] += is_turned
        ahead[b] += ~is_turned
    return [WIDTH * np.array(alike_suits(suit, swaps)).take(ahead[suit]) for suit in range(4)]


def moved(masks: Array, starts: Iterable[Array | int], ends: Iterable[Array | int]) -> Array:
    """The masks with each field moved from its start to its end."""
    charge(16 * len(masks))
    fields = ((masks >> start & FIELD) << end for start, end in zip(starts, ends, strict=True))
    return reduce(or_, fields, masks >> JOKERS << JOKERS)


def renamings(swaps: Swaps) -> int:
    """In how many ways the suits can be renamed."""
    return math.prod(1 + sum(b == suit for _, b in swaps) for suit in range(4))


class Deck:
    """A deck with one of each card, and the lists of its hands, each of which is made once."""

    def __init__(self, equipment: Equipment) -> None:
        cards = [card for card, copies in equipment.faces.items() for _ in range(copies)]
        self.mask, self.size = mask_of(cards, JOKERS), len(cards)
        self._hands = [np.zeros(1, np.int64)]
        self._sorted_hands: dict[tuple[int, Swaps], tuple[Array, Array]] = {}
        self._own_orbits: dict[tuple[int, Swaps], Array] = {}
        self.ranked: dict[Value, Value] = {}
        """The poker hands that have been worked out, by all that decides them."""

    def hands(self, size: int) -> Array:
        """Every hand of this size, in rising order."""
        bits = [bit for place in range(len(CARD_AT)) if (bit := self.mask & 1 << place)]
        while (cards := len(self._hands)) <= size:
            meter().reserve(24 * math.comb(self.size, cards), f"the hands of {cards} cards")
            charge(2 * math.comb(self.size, cards))
            topped = (self._hands[-1][: math.comb(i, cards - 1)] | bit for i, bit in enumerate(bits))
            self._hands.append(np.concatenate(list(topped)))
        return self._hands[size]

    def sorted_hands(self, size: int, swaps: Swaps) -> tuple[Array, Array]:
        """The hands whose suits are sorted, in rising order, and how many hands each stands for."""
        if (size, swaps) not in self._sorted_hands:
            every = self.hands(size)
            some = (every[start : start + _AT_A_TIME] for start in range(0, len(every), _AT_A_TIME))
            hands = np.concatenate([each[in_suit_order(each, swaps) == each] for each in some])
            fields, equal = fields_of(hands), np.ones((4, len(hands)), np.uint8)
            for a, b in swaps:
                equal[b] += fields[a] == fields[b]
            self._sorted_hands[size, swaps] = hands, renamings(swaps) // equal.prod(axis=0, dtype=np.int64)
        return self._sorted_hands[size, swaps]

    def orbits(self, masks: Array, size: int, most: int, swaps: Swaps) -> Array:
        """For masks of `size` cards, the orbit of each of their subsets, in rows as `subsets_of` has them.

        Orbits are numbered from the empty hand upwards. Subsets of more than `most` cards are left out.
        """
        lists = [self.sorted_hands(cards, swaps)[0] for cards in range(most + 1)]
        firsts = list(accumulate(map(len, lists), initial=0))
        meter().reserve(4 * len(masks) << size, "the parts of these hands")
        orbits = np.zeros((1 << size, len(masks)), np.int32)
        for start in range(0, len(masks), _AT_A_TIME):
            some = slice(start, start + _AT_A_TIME)
            for row, subsets in enumerate(subsets_of(masks[some], size)):
                if (cards := row.bit_count()) <= most:
                    charge(8 * len(subsets))
                    places = np.searchsorted(lists[cards], in_suit_order(subsets, swaps))
                    orbits[row, some] = firsts[cards] + places
        return orbits

    def own_orbits(self, size: int, swaps: Swaps) -> Array:
        """The same for the sorted hands of a size."""
        if (size, swaps) not in self._own_orbits:
            self._own_orbits[size, swaps] = self.orbits(self.sorted_hands(size, swaps)[0], size, size, swaps)
        return self._own_orbits[size, swaps]
