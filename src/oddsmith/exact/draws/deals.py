"""Drawing without replacement, with hypergeometric weights.

What is left in a deck is known from the packed dealt counts (see `dealt_counts`), which key each state's
weights. A deal adds to those counts, unless it is the last from its deck, when they are forgotten.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from math import comb
from typing import NamedTuple, TypeAlias

from oddsmith.exact.bounds.affine_forms import ANYTHING, is_endless
from oddsmith.exact.bounds.evaluator import abstract_value
from oddsmith.exact.draws.dealt_counts import CardField, Shoe
from oddsmith.exact.draws.methods import DEALT, SMALLER, DrawnPool
from oddsmith.exact.draws.step import DrawParts, Face
from oddsmith.exact.states import BATCH, DOUBTFUL, GRADE, ROW_COST, Batch, Key, Weights, add_into
from oddsmith.limits import meter
from oddsmith.model.evaluator import count_of, run_out
from oddsmith.model.nodes import Draw, drawn_group
from oddsmith.model.values import Names

_DealtWeights: TypeAlias = list[tuple[int, int]]
"""Dealt counts with their weights. All have as many cards left and, for a last deal, agree on all else."""
_Hands: TypeAlias = list[tuple[Key, int, list[tuple[CardField, int]]]]
"""Each hand: what it sets the names to, what it adds to the dealt counts, and the cards that it takes."""

_SMALL_HAND = 7


class _Deal(NamedTuple):
    """What a deal can set its names to, with weights that are to be divided by `cases`."""

    cases: int
    grade: int
    after: dict[Key, Weights]


class DealStep(DrawParts):
    """A deal from one deck. It has quick routes for one card and for a small hand."""

    def __init__(self, draw: Draw, shoe: Shoe) -> None:
        super().__init__(draw)
        self._shoe, self._is_last = shoe, shoe.deck.stock not in draw.keep
        self._fields = shoe.fields(tracked=not self._is_last)
        self._outcomes: dict[tuple[int, Key, int], Mapping[Key, Weights]] = {}
        self._hands: dict[tuple[int, Key], _Hands] = {}
        self._to_do = 0

    def after(self, batch: Batch, keep: Collection[str]) -> Iterator[Batch]:
        """The successors of every state of `batch`, some at a time, with the names in `keep`."""
        all_dealt = batch.dealt or [{0: 1}] * len(batch.weights)
        kept = batch._replace(columns={name: batch.columns[name] for name in batch.columns if name in keep})
        waiting: dict[int, list[tuple[int, Key, Weights]]] = defaultdict(list)
        self._to_do, size = sum(map(len, all_dealt)), 0
        for row, weights in enumerate(all_dealt):
            for cases, grade, after in self._from_state(batch.names(row), weights):
                waiting[cases] += [(row, (grade, *values), dealt) for values, dealt in after.items() if dealt]
                size += sum(map(len, after.values()))
            self._to_do -= len(weights)
            if size > BATCH or not self._to_do:
                for cases, found in waiting.items():
                    rows, values, dealt = zip(*found, strict=True)
                    copies = kept.at(rows)
                    drawn = zip((GRADE, *self.targets), zip(*values), strict=False)  # noqa: B905
                    columns = {**copies.columns, **dict(drawn)}
                    yield Batch(columns, copies.weights, dealt, batch.over * cases).only(columns)
                waiting, size = defaultdict(list), 0

    def _from_state(self, names: Names, weights: Weights) -> list[_Deal]:
        # What is left of a deck is not known in a doubtful state.
        if names[GRADE] != DOUBTFUL and (deals := self.followed(names, partial(self._deals, weights))):
            return deals
        if self.draw.count and is_endless(abstract_value(self.draw.count, names)):
            meter().unchecked.add(self.draw.span)
        return [_Deal(1, DOUBTFUL, {(ANYTHING,) * len(self.targets): weights})]

    def _deals(self, weights: Weights, names: Names) -> list[_Deal]:
        """The deal from one state, for each number of cards that may be left there."""
        shoe, count = self._shoe, count_of(self.draw, names)
        others = ~shoe.bits if self._is_last else 0
        alike: dict[tuple[int, int], _DealtWeights] = defaultdict(list)
        for dealt, weight in weights.items():
            alike[shoe.left(dealt), dealt & others].append((dealt, weight))
        deals = []
        for (left, _), dealt_weights in alike.items():
            if count > left:
                raise run_out(shoe.deck, count, left)
            if self.draw.count is None:
                after = self._last_card(dealt_weights) if self._is_last else self._one_card(dealt_weights)
            elif count <= _SMALL_HAND and not self._is_last:
                after = self._small_hand(names, count, dealt_weights)
            else:
                after = self._any_hand(names, count, dealt_weights)
            deals.append(_Deal(comb(left, count), names[GRADE], after))
        return deals

    def _one_card(self, dealt_weights: _DealtWeights) -> dict[Key, Weights]:
        mask = self._shoe.mask
        return {
            (face,): {t + unit: w * left for t, w in dealt_weights if (left := stock - (t >> shift & mask))}
            for face, stock, shift, unit in self._fields
        }

    def _last_card(self, dealt_weights: _DealtWeights) -> dict[Key, Weights]:
        """One card, the last from this deck. Its dealt counts are not needed again, so are summed over."""
        total = sum(weight for _, weight in dealt_weights)
        other_decks = dealt_weights[0][0] & ~self._shoe.bits
        after = {}
        for face, stock, shift, _ in self._fields:
            bits = self._shoe.mask << shift
            taken = sum([w * gone for t, w in dealt_weights if (gone := t & bits)]) >> shift
            if ways := stock * total - taken:
                after[face,] = {other_decks: ways}
        return after

    def _small_hand(self, names: Names, count: int, dealt_weights: _DealtWeights) -> dict[Key, Weights]:
        """A few cards, with more to be dealt later.

        The dealt counts keep every hand apart anyway. So list the hands once, and weigh them for each shoe.
        """
        mask = self._shoe.mask
        if (read := (count, self.read(names))) not in self._hands:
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
        if (key := (count, self.read(names), dealt)) not in self._outcomes:
            pool = DrawnPool(count, DEALT, self._shoe.left(dealt))
            faces = [
                Face(face, left, unit=unit)
                for face, stock, shift, unit in self._fields
                if (left := stock - (dealt >> shift & self._shoe.mask))
            ]
            if not self._is_last or drawn_group() in self.folds:  # Then every different hand is a result.
                hands = comb(len(faces), count)
                meter().check("states", hands, "this deal has at least {} different hands", SMALLER)
                self._foresee(hands)
            rows = self.summarised(pool, faces, names)
            self._foresee(sum(map(len, rows.values())))
            self._outcomes[key] = rows
        return self._outcomes[key]

    def _foresee(self, outcomes: int) -> None:
        """Refuse early if the states still to come would cost too much, with this many outcomes each.

        That can be told only if the deal reads no name but its deck's stock.
        """
        if len(self.draw.reads) == 1:
            what = f"this draw has {outcomes:,} results from each of {self._to_do:,} states: {{}} steps"
            meter().check("steps", outcomes * self._to_do * ROW_COST, what)
