"""Drawing without replacement, with hypergeometric weights.

What is left in a deck is known from the packed dealt counts (see `dealt_counts`), which key each state's
weights. A deal adds to those counts, unless it is the last from its deck, when they are forgotten.
"""

from collections import defaultdict
from collections.abc import Mapping
from math import comb
from typing import TypeAlias

from oddsmith.exact.draws.dealt_counts import CardField, Shoe
from oddsmith.exact.draws.methods import DEALT, DrawnPool
from oddsmith.exact.draws.step import DrawStep, Face
from oddsmith.exact.states import Key, StatesBuilder, Weights, add_into
from oddsmith.limits import meter
from oddsmith.model.evaluator import count_of, run_out
from oddsmith.model.nodes import Draw
from oddsmith.model.values import Names

_DealtWeights: TypeAlias = list[tuple[int, int]]
"""Dealt counts with their weights. All have the same number of cards left, and agree on other decks."""
_Hands: TypeAlias = list[tuple[Key, int, list[tuple[CardField, int]]]]
"""Each hand: what it sets the names to, what it adds to the dealt counts, and the cards that it takes."""

_SMALL_HAND = 7


class DealStep(DrawStep):
    """A deal from one deck. It has quick routes for one card and for a small hand."""

    def __init__(self, draw: Draw, shoe: Shoe) -> None:
        super().__init__(draw)
        self._shoe, self._is_last = shoe, shoe.deck.stock not in draw.keep
        self._fields = shoe.fields(tracked=not self._is_last)
        self._outcomes: dict[tuple[Key, int], Mapping[Key, Weights]] = {}
        self._hands: dict[Key, _Hands] = {}

    def from_state(self, names: Names, weights: Weights, into: StatesBuilder) -> None:
        shoe, count = self._shoe, count_of(self.draw, names)
        alike: dict[tuple[int, int], _DealtWeights] = defaultdict(list)
        for dealt, weight in weights.items():
            alike[shoe.left(dealt), dealt & ~shoe.bits].append((dealt, weight))
        for (left, _), dealt_weights in alike.items():
            if count > left:
                raise run_out(shoe.deck, count, left)
            if self.draw.count is None:
                after = self._last_card(dealt_weights) if self._is_last else self._one_card(dealt_weights)
            elif count <= _SMALL_HAND and not self._is_last:
                after = self._small_hand(names, count, dealt_weights)
            else:
                after = self._any_hand(names, count, dealt_weights)
            cases = comb(left, count)
            for values, following in after.items():
                if following:
                    into.add(names | dict(zip(self.targets, values)), following, over=cases)  # noqa: B905

    def _one_card(self, dealt_weights: _DealtWeights) -> dict[Key, Weights]:
        mask = self._shoe.mask
        return {
            (face,): {t + unit: w * left for t, w in dealt_weights if (left := stock - (t >> shift & mask))}
            for face, stock, shift, unit in self._fields
        }

    def _last_card(self, dealt_weights: _DealtWeights) -> dict[Key, Weights]:
        """One card, the last from this deck. The counts are not needed again, so they are summed over at
        once.
        """
        total, other_decks = (
            sum(weight for _, weight in dealt_weights),
            dealt_weights[0][0] & ~self._shoe.bits,
        )
        after = {}
        for face, stock, shift, _ in self._fields:
            bits = self._shoe.mask << shift
            if ways := stock * total - (
                sum([w * gone for t, w in dealt_weights if (gone := t & bits)]) >> shift
            ):
                after[face,] = {other_decks: ways}
        return after

    def _small_hand(self, names: Names, count: int, dealt_weights: _DealtWeights) -> dict[Key, Weights]:
        """A few cards, with more to be dealt later.

        The dealt counts keep every hand apart anyway. So list the hands once, and weigh them for each shoe.
        """
        mask = self._shoe.mask
        if (read := self.read(names)) not in self._hands:
            self._hands[read] = [
                (values, added, [(field, n) for field in self._fields if (n := added >> field.shift & mask)])
                for values, row in self._from_shoe(names, count, 0).items()
                for added in row
            ]
        after: dict[Key, Weights] = defaultdict(dict)
        meter().spend(len(self._hands[read]) * len(dealt_weights) * (count + 2))
        for values, added, cards in self._hands[read]:
            weighed = dealt_weights
            for (_, stock, shift, _), n in cards:
                weighed = [
                    (t, w * ways) for t, w in weighed if (ways := comb(stock - (t >> shift & mask), n))
                ]
            add_into(after[values], dict(weighed), shift=added)
        return after

    def _any_hand(self, names: Names, count: int, dealt_weights: _DealtWeights) -> dict[Key, Weights]:
        """Any number of cards: count the summaries afresh for each composition of the shoe."""
        after: dict[Key, Weights] = defaultdict(dict)
        for dealt, weight in dealt_weights:
            rows = self._from_shoe(names, count, dealt & self._shoe.bits)
            meter().spend(4 * len(rows))
            for values, row in rows.items():
                add_into(after[values], row, weight, dealt & ~self._shoe.bits if self._is_last else dealt)
        return after

    def _from_shoe(self, names: Names, count: int, dealt: int) -> Mapping[Key, Weights]:
        """What the deal can set its names to once `dealt` are gone, by what it adds to the dealt counts."""
        if (key := (self.read(names), dealt)) not in self._outcomes:
            pool = DrawnPool(count, DEALT, self._shoe.left(dealt))
            faces = [
                Face(face, left, unit=unit)
                for face, stock, shift, unit in self._fields
                if (left := stock - (dealt >> shift & self._shoe.mask))
            ]
            rows = self.summarised(pool, faces, names)
            self.foresee(sum(map(len, rows.values())))
            self._outcomes[key] = rows
        return self._outcomes[key]
