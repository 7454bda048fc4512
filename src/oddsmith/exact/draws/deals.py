"""Drawing without replacement."""

from collections import defaultdict
from collections.abc import Mapping
from math import comb
from typing import TypeAlias

from oddsmith.exact.draws.dealt_counts import Shoe, Slot
from oddsmith.exact.draws.methods import DEALT, Draws
from oddsmith.exact.draws.step import Drawing, Face
from oddsmith.exact.states import Builder, Key, Weights, add_into
from oddsmith.limits import meter
from oddsmith.model.evaluator import count_of, run_out
from oddsmith.model.nodes import Draw
from oddsmith.model.values import Names

_Tallies: TypeAlias = list[tuple[int, int]]
"""Tallies with their weights. All have the same number of cards left, and agree on other decks."""
_Hands: TypeAlias = list[tuple[Key, int, list[tuple[Slot, int]]]]
"""Each hand: what it sets the names to, what it adds to the tally, and the cards that it takes."""

_SMALL_HAND = 7


class Dealing(Drawing):
    def __init__(self, draw: Draw, shoe: Shoe) -> None:
        super().__init__(draw)
        self._shoe, self._is_last = shoe, shoe.deck.stock not in draw.keep
        self._slots = shoe.slots(tracked=not self._is_last)
        self._outcomes: dict[tuple[Key, int], Mapping[Key, Weights]] = {}
        self._hands: dict[Key, _Hands] = {}

    def from_state(self, names: Names, weights: Weights, into: Builder) -> None:
        shoe, count = self._shoe, count_of(self.draw, names)
        alike: dict[tuple[int, int], _Tallies] = defaultdict(list)
        for tally, weight in weights.items():
            alike[shoe.left(tally), tally & ~shoe.bits].append((tally, weight))
        for (left, _), tallies in alike.items():
            if count > left:
                raise run_out(shoe.deck, count, left)
            if self.draw.count is None:
                after = self._last_card(tallies) if self._is_last else self._one_card(tallies)
            elif count <= _SMALL_HAND and not self._is_last:
                after = self._small_hand(names, count, tallies)
            else:
                after = self._any_hand(names, count, tallies)
            cases = comb(left, count)
            for values, following in after.items():
                if following:
                    into.add(names | dict(zip(self.targets, values)), following, over=cases)  # noqa: B905

    def _one_card(self, tallies: _Tallies) -> dict[Key, Weights]:
        mask = self._shoe.mask
        return {
            (face,): {t + unit: w * left for t, w in tallies if (left := stock - (t >> shift & mask))}
            for face, stock, shift, unit in self._slots
        }

    def _last_card(self, tallies: _Tallies) -> dict[Key, Weights]:
        """The tally is not needed again, so only the weighted total of each kind left is."""
        total, other_decks = sum(weight for _, weight in tallies), tallies[0][0] & ~self._shoe.bits
        after = {}
        for face, stock, shift, _ in self._slots:
            field = self._shoe.mask << shift
            if ways := stock * total - (sum([w * gone for t, w in tallies if (gone := t & field)]) >> shift):
                after[face,] = {other_decks: ways}
        return after

    def _small_hand(self, names: Names, count: int, tallies: _Tallies) -> dict[Key, Weights]:
        """The tally tells every hand apart anyway. So list them once, and weigh them for each shoe."""
        mask = self._shoe.mask
        if (read := self.read(names)) not in self._hands:
            self._hands[read] = [
                (values, added, [(slot, n) for slot in self._slots if (n := added >> slot.shift & mask)])
                for values, row in self._from_shoe(names, count, 0).items()
                for added in row
            ]
        after: dict[Key, Weights] = defaultdict(dict)
        meter().spend(len(self._hands[read]) * len(tallies) * (count + 2))
        for values, added, cards in self._hands[read]:
            weighed = tallies
            for (_, stock, shift, _), n in cards:
                weighed = [
                    (t, w * ways) for t, w in weighed if (ways := comb(stock - (t >> shift & mask), n))
                ]
            add_into(after[values], dict(weighed), shift=added)
        return after

    def _any_hand(self, names: Names, count: int, tallies: _Tallies) -> dict[Key, Weights]:
        after: dict[Key, Weights] = defaultdict(dict)
        for tally, weight in tallies:
            rows = self._from_shoe(names, count, tally & self._shoe.bits)
            meter().spend(4 * len(rows))
            for values, row in rows.items():
                add_into(after[values], row, weight, tally & ~self._shoe.bits if self._is_last else tally)
        return after

    def _from_shoe(self, names: Names, count: int, tally: int) -> Mapping[Key, Weights]:
        """What the deal can set its names to, by what it adds to the tally."""
        if (key := (self.read(names), tally)) not in self._outcomes:
            draws = Draws(count, DEALT, self._shoe.left(tally))
            faces = [
                Face(face, left, unit=unit)
                for face, stock, shift, unit in self._slots
                if (left := stock - (tally >> shift & self._shoe.mask))
            ]
            rows = self.summarised(draws, faces, names)
            self.foresee(sum(map(len, rows.values())))
            self._outcomes[key] = rows
        return self._outcomes[key]
