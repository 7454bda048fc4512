"""Dealing cards last: chances as polynomials in a deck's faces, and their values for each shoe.

The order of a shuffled deck does not matter. So a deal need not look at what has gone: it multiplies a weight
by the variable of its face, as if the deck had no end. Only when the round is over is a term such as
`ace² ten` given its true chance, which is 4 × 3 × 16 / (52 × 51 × 50) from a fresh deck. The dealer's play at
blackjack is then worked out once for each upcard, and serves every hand.

A **shoe** says how many of each face are known to have gone, and how many more cards may have gone unseen.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any, TypeAlias

import flint
import numpy as np

from oddsmith.exact.arrays import Array, numbered
from oddsmith.exact.choices.arrays import Numbering, kind_for
from oddsmith.limits import meter
from oddsmith.model.nodes import Equipment

Polynomial: TypeAlias = Any
Cards: TypeAlias = tuple[int, ...]
"""How many of each face, and last how many unseen."""
LARGEST_DECK = 2**62
"""Counts of cards are held in 64-bit words. A larger deck is followed card by card."""
_AT_A_TIME = 16_384


class CannotDealLast(Exception):  # noqa: N818
    """The deck may run out, or a fault may need cards that it lacks. So it must be followed card by card."""


class Shoes:
    """The shoes of one deck, or of none, by number. The fresh deck is 0."""

    def __init__(self, deck: Equipment | None) -> None:
        faces = deck.faces if deck else {}
        self.stock, self.size = deck and deck.stock, sum(faces.values())
        self.ring = flint.fmpq_mpoly_ctx.get(("x", len(faces)))
        self.variables = dict(zip(faces, self.ring.gens(), strict=True))
        self.nothing: Cards = (0,) * (len(faces) + 1)
        self._counts = np.array([*faces.values()], dtype=np.int64)
        self._radices = np.array([*faces.values(), self.size], dtype=object) + 1
        self._units = np.cumprod([1, *self._radices], dtype=object)
        self._units = self._units[:-1].astype(kind_for(2 * self._units[-1]))
        self._numbers = Numbering[int]([0])
        self._gone = np.zeros((1, len(self.nothing)), dtype=np.int32)
        self._codes, self._depths = np.zeros(1, dtype=self._units.dtype), np.zeros(1, dtype=np.int32)
        """These three have each shoe's `Cards`, those packed into one number, and their total."""

    def after(self, shoes: Array, deals: Sequence[Cards], which: Array) -> tuple[Array, Array]:
        """Take `deals[which]` from each shoe. It gives the new shoes, and the ways to deal those cards.

        Where there are no ways, the shoe is left as it was.
        """
        meter().spend(len(shoes) + len(self._gone) // 8)
        taken, cards = np.array(deals, dtype=np.int32), [_card_by_card(deal[:-1]) for deal in deals]
        if (self._depths[shoes] + taken.sum(axis=1)[which] > self.size).any():
            raise CannotDealLast
        most = max(map(len, cards))
        ways = np.ones(len(shoes), dtype=kind_for(int(self._counts.max(initial=0)) ** most))
        for position in range(most):
            face, before = np.array([own[position] if position < len(own) else (-1, 0) for own in cards]).T
            left = (self._counts[face] - before)[which] - self._gone[shoes, face[which]]
            ways *= np.where(face[which] < 0, 1, left)
        codes = self._codes[shoes] + np.where(ways != 0, (taken @ self._units)[which], 0)
        codes, positions = np.unique(codes, return_inverse=True)
        numbers = np.array([self._numbers[code] for code in codes.tolist()], dtype=np.int32)
        fresh = codes[numbers >= len(self._codes)]
        gone = (fresh[:, None] // self._units % self._radices.astype(codes.dtype)).astype(np.int32)
        self._codes, self._gone = np.concatenate([self._codes, fresh]), np.concatenate([self._gone, gone])
        self._depths = np.concatenate([self._depths, gone.sum(axis=1)])
        return numbers[positions], ways

    def allow_anything(self, shoes: Array, dealt: int) -> bool:
        """Whether one of these shoes has enough of every face for any `dealt` more cards."""
        gone = self._gone[shoes]
        return bool((gone[:, :-1] + gone[:, -1:] + dealt <= self._counts).all(axis=1).any())

    def scales(self) -> Array:
        """For each number of cards gone, the ways to go on dealing until as many have gone as ever do.

        A chance times its shoe's scale is a whole number. Such numbers pass back across a deal by its ways
        alone, with no division.
        """
        deepest = int(self._depths.max())
        return np.array([math.perm(self.size - n, deepest - n) for n in range(deepest + 1)], dtype=object)

    def valued(
        self, weights: Sequence[Polynomial], shoes: Array, times: Array | None = None
    ) -> tuple[Array, int]:
        """The scaled chance of each weight (a column) in each shoe (a row), and what to divide them all by.

        Given `times`, a whole number for each of those, it gives each row's sum of products instead.
        """
        terms = [
            (_card_by_card(powers), i, share)
            for i, x in enumerate(weights)
            for powers, share in (self.ring.constant(0) + x).terms()
        ]
        over = math.lcm(*(int(share.q) for *_, share in terms))
        positions, first = numbered(shoes)
        gone, scales = self._gone[shoes[first], :-1], self.scales()
        meter().spend(len(terms) * (30 + len(first) // 100))
        by_degree = defaultdict(list)
        for cards, i, share in sorted(terms):
            by_degree[len(cards)].append((cards, i, int(share * over)))
        most = 1 if times is None else int(abs(times).max()) + 1
        bounds = {degree: most * self._most(some) for degree, some in by_degree.items()}
        sums: dict[int, Array] = {}
        for kind in {kind_for(bound) for bound in bounds.values()}:
            some = sorted(
                chain(*(by_degree[degree] for degree, bound in bounds.items() if kind_for(bound) is kind))
            )
            meter().spend(len(some) * len(first) // 2 if kind is object else 0)
            sums |= _summed(some, len(weights), (self._counts - gone).T.astype(kind, order="C"))
        # By Horner's rule, each term gains the ways to deal on up to the highest degree.
        dealt = gone.sum(axis=1)[positions if times is not None else slice(None), None]
        total, bound = np.zeros(1, dtype=np.int64), 0
        for degree in range(max(sums) + 1):
            bound = bound * self.size + bounds.get(degree, 0)
            total = total.astype(kind_for(bound), copy=False) * (self.size - dealt - degree + 1)
            if degree in sums:
                own = sums[degree].T
                own = own if times is None else (own[positions] * times).sum(axis=1, keepdims=True)
                meter().spend(own.size // 2 if total.dtype == object else 0)
                total = total + own
        total = total * scales[dealt + max(sums)]
        meter().spend(total.size)
        return total[positions] if times is None else total[:, 0], over

    def _most(self, terms: list[_Term]) -> int:
        """A bound on the size of the sum of these terms, in any shoe. None gives more than the fresh deck."""
        counts = self._counts.tolist()
        return sum(
            abs(times) * math.prod(max(counts[x] - n, 1) for x, n in cards) for cards, _, times in terms
        )


_CardByCard: TypeAlias = tuple[tuple[int, int], ...]
"""A product of variables: for each card its face, and how many of that face came before it."""
_Term: TypeAlias = tuple[_CardByCard, int, int]
"""That, the position of the weight that the term belongs to, and its coefficient."""


def _card_by_card(powers: Sequence[int]) -> _CardByCard:
    return tuple([(face, before) for face, power in enumerate(powers) if power for before in range(power)])


def _summed(terms: list[_Term], weights: int, left: Array) -> dict[int, Array]:
    """By degree, the sum of each weight's terms in each shoe. Sorted terms share their first factors."""
    sums = {n: np.zeros((weights, left.shape[1]), dtype=left.dtype) for n in {len(term[0]) for term in terms}}
    for start in range(0, left.shape[1], _AT_A_TIME):
        part = slice(start, start + _AT_A_TIME)
        factors = {card: left[card[0], part] - card[1] for card in {x for term in terms for x in term[0]}}
        products, last = [np.ones_like(sums[min(sums)][0, part])], _CardByCard()
        for cards, i, times in terms:
            while cards[: len(products) - 1] != last[: len(products) - 1]:
                products.pop()
            for card in cards[len(products) - 1 :]:
                products.append(products[-1] * factors[card])
            sums[len(cards)][i, part] += products[-1] * times
            last = cards
    return sums


def collapsed(weights: list[Polynomial]) -> list[Polynomial]:
    """The same weights in fewer terms, if the fact that the variables add up to 1 gives that.

    So a card that was dealt unseen and never read weighs 1, and one that is only known to be no ace weighs
    1 − ace.
    """
    variables = weights[0].context().gens()
    if max(map(len, weights)) < max(len(variables) - 1, 2) or max(w.total_degree() for w in weights) > 8:
        return weights
    tries = [weights]
    for gone in (variables[0], variables[-1]):
        values = [1 - sum(variables) + gone if variable == gone else variable for variable in variables]
        tries.append([weight.compose(*values) for weight in weights])
        meter().spend(10 * sum(map(len, [*weights, *tries[-1]])))
    return min(tries, key=lambda tried: sum(map(len, tried)))
