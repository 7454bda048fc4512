"""A policy: the best option at one choice, as a table of situations with their suits sorted.

A situation is known by some **digits**: the signature of each suit, the number of jokers in each pile, and
each variable. `answers` looks them up in arrays. `statements` writes the same in the core, for the sampler.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from oddsmith.exact.arrays import Array, charge, different_in
from oddsmith.exact.hands import masks
from oddsmith.exact.hands.arrays import widened
from oddsmith.exact.hands.masks import BIT_OF, HOME, JOKERS, WIDTH, Swaps
from oddsmith.exact.hands.plan import Layout
from oddsmith.exact.hands.reading import Choose
from oddsmith.exact.hands.rows import Pile, Rows
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.cards import JOKER
from oddsmith.model.nodes import Apply, Choice, Const, Expr, Fold, Let, Name
from oddsmith.model.values import Table, Value

_CARD = "#card"


class Policy:
    """The best option in every situation in which one choice is met."""

    def __init__(self, step: Choose, layout: Layout, swaps: Swaps, met: Iterable[tuple[Rows, Array]]) -> None:
        """`met` has every situation that the choice is met in, with the code or mask of its best option."""
        self.step, self.layout, self._swaps = step, layout, swaps
        self._values: dict[str, Sequence[Value]] = {}
        parts = []
        for rows, best in met:
            digits, places = self._digits(rows)
            parts.append([*digits, masks.moved(best, HOME, places) if step.choice.keeps else best])
            self._values = {name: rows.known[name].values for name in layout.variables}
        *digits, answers = map(np.concatenate, zip(*parts, strict=True))
        self._alphabets = list(map(different_in, digits))
        self._keys, firsts = np.unique(self._key(digits), return_index=True)
        self._answers = answers[firsts]

    def _digits(self, rows: Rows) -> tuple[list[Array], list[Array]]:
        """The digits of each row, and where sorting puts each suit."""
        piles = list(map(rows.cards_of, self.layout.piles))
        places = masks.sorted_places(piles, len(rows), self._swaps)
        suits = masks.signatures([masks.moved(pile, HOME, places) for pile in piles], len(rows))
        jokers = [masks.sizes_of(pile >> JOKERS) for pile in piles]
        return [*suits, *jokers, *(rows.known[name].codes for name in self.layout.variables)], places

    def _key(self, digits: Sequence[Array]) -> Array:
        charge(20 * len(digits) * len(digits[0]))
        key, bound = np.zeros(len(digits[0]), np.int64), 1
        for digit, alphabet in zip(digits, self._alphabets, strict=True):
            key = widened(key, bound := bound * len(alphabet)) * len(alphabet) + np.searchsorted(
                alphabet, digit
            )
        return key

    def answers(self, rows: Rows) -> Array:
        """The code or mask of the best option in each row."""
        digits, places = self._digits(rows)
        best = self._answers[np.searchsorted(self._keys, self._key(digits))]
        if not self.step.choice.keeps:
            return best
        return masks.with_jokers_from(
            rows.masks(self.step.choice.offered.value), masks.moved(best, places, HOME)
        )

    def statements(self, cards_of: Callable[[Pile], Expr]) -> tuple[list[Let], Expr]:
        """Statements that look the situation up, and the option that they find."""
        lets: list[Let] = []

        def named(value: Expr) -> Name:
            lets.append(Let(f"{self.step.name} {len(lets)}", value))
            return Name(lets[-1].name)

        piles = [named(cards_of(pile)) for pile in self.layout.piles]
        signs: list[Expr] = [
            named(_total(_sum_over(pile, _bits_of(suit, WIDTH * j)) for j, pile in enumerate(piles)))
            for suit in range(4)
        ]
        digits = list(signs)
        for a, b in self._swaps:
            digits[a], digits[b] = (named(Apply(x, (digits[a], digits[b]))) for x in (op.LEAST, op.GREATEST))
        digits += [_sum_over(pile, {JOKER: 1}) for pile in piles] + list(map(Name, self.layout.variables))
        alphabets = [alphabet.tolist() for alphabet in self._alphabets]
        for position, values in enumerate(self._values.values(), len(digits) - len(self._values)):
            alphabets[position] = [values[code] for code in alphabets[position]]
        key: Expr = Const(0)
        for digit, alphabet in zip(digits, alphabets, strict=True):
            if len(alphabet) > 1:
                place = _looked_up(zip(alphabet, range(len(alphabet)), strict=True), digit)
                key = _total([_apply(op.MULTIPLY, key, len(alphabet)), place])
        answer = named(_looked_up(zip(self._keys.tolist(), self._answers.tolist(), strict=True), key))
        if not self.step.choice.keeps:
            return lets, _apply(op.INDEX, Const(tuple(self.step.codes)), answer)
        return lets, self._kept(named(self._unsorted(answer, signs)), answer)

    def _unsorted(self, answer: Expr, signs: Sequence[Expr]) -> Expr:
        """The mask `answer`, with each suit put back where it was before sorting."""
        fields = []
        for suit, sign in enumerate(signs):
            peers = masks.alike_suits(suit, self._swaps)
            ahead = (Apply(op.AT_MOST if x < suit else op.LESS, (signs[x], sign)) for x in peers if x != suit)
            unit = _apply(op.INDEX, Const(tuple(1 << HOME[other] for other in peers)), _total(ahead))
            ranks = _apply(op.MODULO, _apply(op.QUOTIENT, answer, unit), 1 << WIDTH)
            fields.append(_apply(op.MULTIPLY, ranks, 1 << HOME[suit]))
        return _total(fields)

    def _kept(self, mask: Expr, answer: Expr) -> Expr:
        """The offered cards that are in `mask`, and as many jokers as `answer` has."""
        written = self.step.draw.source
        assert isinstance(written, Choice)
        bit = _apply(op.ATTRIBUTE, Const(Table(BIT_OF | {JOKER: 1 << JOKERS})), Name(_CARD))
        is_kept = _apply(op.MODULO, _apply(op.QUOTIENT, mask, bit), 2)
        cards = Fold(reducers.GROUP, written.offered.value, _CARD, Name(_CARD), is_kept)
        fields = different_in(self._answers >> JOKERS).tolist()
        if fields == [0]:
            return cards
        jokers = ((field, (JOKER,) * field.bit_count()) for field in fields)
        return _apply(op.JOIN, cards, _looked_up(jokers, _apply(op.QUOTIENT, answer, 1 << JOKERS)))


def _apply(operator: op.Operator, *arguments: Expr | int) -> Expr:
    return Apply(operator, tuple(Const(x) if isinstance(x, int) else x for x in arguments))


def _total(numbers: Iterable[Expr]) -> Expr:
    return reduce(lambda a, b: _apply(op.ADD, a, b), list(numbers) or [Const(0)])


def _looked_up(entries: Iterable[tuple[Value, Value]], key: Expr) -> Expr:
    return _apply(op.LOOK_UP, Const(Table(entries)), key)


def _bits_of(suit: int, shift: int) -> dict[int, int]:
    """For each card of a suit, its bit in a field that starts at `shift`."""
    return {card: bit >> HOME[suit] << shift for card, bit in BIT_OF.items() if card % 4 == suit}


def _sum_over(cards: Expr, amounts: Mapping[int, int]) -> Expr:
    table = Table({card: amounts.get(card, 0) for card in (JOKER, *BIT_OF)})
    return Fold(reducers.SUM, cards, _CARD, _apply(op.ATTRIBUTE, Const(table), Name(_CARD)))
