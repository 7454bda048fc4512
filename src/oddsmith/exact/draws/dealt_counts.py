"""The dealt counts: how many cards of each kind have left each deck, as bit fields of one integer.

One integer is quick to hash, and dealing a card is one addition.
"""

from collections.abc import Iterable
from typing import NamedTuple

from oddsmith.exact.states import ORIGINS
from oddsmith.model.nodes import Body, Equipment
from oddsmith.model.traversal import draws
from oddsmith.model.values import Value


class CardField(NamedTuple):
    """The field for one kind of card, of which a full deck has `stock`.

    `dealt >> shift & mask` of them have been dealt, and dealing one more adds `unit` to `dealt`.
    """

    face: Value
    stock: int
    shift: int
    unit: int


class Shoe:
    """One deck's fields, from bit `shift` up: the total dealt, then one for each kind of card.

    `mask` is as wide as one field, and `bits` covers them all.
    """

    def __init__(self, deck: Equipment, shift: int) -> None:
        width = deck.size.bit_length()
        self.deck, self.mask, self.shift = deck, (1 << width) - 1, shift
        self.end = shift + width * (len(deck.faces) + 1)
        self.bits = (1 << self.end) - (1 << shift)
        self._shifts = range(shift + width, self.end, width)

    def fields(self, *, tracked: bool) -> list[CardField]:
        """The field of each kind. A deck that is not dealt from again is not `tracked`: its units are 0."""
        return [
            CardField(face, stock, shift, (1 << shift) + (1 << self.shift) if tracked else 0)
            for (face, stock), shift in zip(self.deck.faces.items(), self._shifts, strict=True)
        ]

    def faces_left(self, dealt: int) -> dict[Value, int]:
        """The number of cards of each kind that are left in this deck."""
        stock = zip(self.deck.faces.items(), self._shifts, strict=True)
        return {face: full - (dealt >> shift & self.mask) for (face, full), shift in stock}

    def left(self, dealt: int) -> int:
        """The number of cards left in this deck."""
        return self.deck.size - (dealt >> self.shift & self.mask)


class Shoes(dict[str, Shoe]):
    """A shoe for each deck, by the name of its stock."""

    @classmethod
    def of(cls, body: Body) -> "Shoes":
        shoes, end = cls(), ORIGINS.bit_length() - 1
        for deck in (draw.deck for draw in draws(body)):
            if deck and deck.stock not in shoes:
                shoes[deck.stock] = Shoe(deck, end)
                end = shoes[deck.stock].end
        return shoes

    def bits(self, names: Iterable[str]) -> int:
        """The mask of the fields of every deck whose stock is among `names`."""
        return sum(self[name].bits for name in names if name in self)
