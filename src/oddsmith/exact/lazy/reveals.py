"""Revealing the unknowns of a residual, to count the ways in which it becomes each value.

It is a dynamic programme over residuals. Single draws go first, one at a time, and then the groups, in
phases (see `groups`).

Cards are counted as if dealt in order, and in whatever order suits, since a shuffled deck is exchangeable.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import perm, prod
from typing import NamedTuple, TypeAlias

from oddsmith.exact.lazy.groups import Decks, ResidualWays, phases_of, within_limit
from oddsmith.exact.lazy.lists import UnseenGroup
from oddsmith.exact.lazy.residuals import NotLazy, Residual, unknowns_of, views
from oddsmith.exact.lazy.symbolic import SymbolicRun, UnseenFace
from oddsmith.model.values import Value

_Card: TypeAlias = tuple[str, int]
"""A deck's stock, and the position of a face in it."""
_Dealt: TypeAlias = tuple[_Card, ...]
"""The cards that single draws have taken, sorted."""


class Revealer:
    """Counts the values of `result`, a residual from `run`, for any contents of the decks."""

    def __init__(self, run: SymbolicRun, result: Value) -> None:
        self._algebra, self._phases = run.algebra, phases_of(run.lists, result)
        self._groups = [unseen for phase in self._phases for unseen in phase.groups]
        for phase in reversed(self._phases):
            result = phase.before(result)
        self._result, asked = result, unknowns_of(result)
        self._singles = self._with_classes([single for single in run.singles if single.face.unknowns & asked])
        self._to_deal = _cards_in(run.lists.groups) + Counter(s.deck for s in run.singles if s.deck)

    def _with_classes(self, singles: list[UnseenFace]) -> list[_Single]:
        """The single draws in the order in which to reveal them, each with the faces that it tells apart.

        The cards that are looked at most closely go first. A card that is gone is then remembered only as
        closely as the later ones are looked at.
        """
        looks = {}
        for single in singles:
            seen = views(self._result, single.face.unknowns)
            given = (self._algebra.given(single.face, face) for face in single.weights)
            looks[single.face] = [tuple([table[view] for view in seen]) for table in given]
        singles = sorted(singles, key=lambda single: -len(set(looks[single.face])) if single.deck else 0)
        later = {g.deck: list(range(len(g.weights))) for g in self._groups if g.deck}
        planned = []
        for single in reversed(singles):
            after = later.get(single.deck or "", [0] * len(single.weights))
            classes = _classes(list(zip(looks[single.face], after, strict=True)))
            planned.append(_Single(single, classes, after))
            if single.deck:
                later[single.deck] = classes
        return planned[::-1]

    def count(self, decks: Decks) -> tuple[ResidualWays, int]:
        """The ways to come to each value, and the number of cases that they are out of."""
        sizes = {deck: sum(faces.values()) for deck, faces in decks.items()}
        if any(count > sizes[deck] for deck, count in self._to_deal.items()):
            raise NotLazy
        table: dict[_Dealt, ResidualWays] = {(): {self._result: 1}}
        for single in self._singles:
            table = within_limit(self._after_single(table, single, decks))
        found: ResidualWays = defaultdict(int)
        for dealt, residuals in table.items():
            # The cards that were never asked about may be any.
            taken = Counter(deck for deck, _ in dealt) + _cards_in(self._groups)
            others = prod(
                perm(sizes[deck] - taken[deck], n - taken[deck]) for deck, n in self._to_deal.items()
            )
            for phase in self._phases:
                residuals = phase.after(residuals, _without(decks, dealt))
            for value, ways in residuals.items():
                found[value] += ways * others
        cases = prod(sum(s.unseen.weights.values()) for s in self._singles if not s.unseen.deck)
        cases *= prod(phase.cases for phase in self._phases)
        return found, cases * prod(perm(sizes[deck], count) for deck, count in self._to_deal.items())

    def _after_single(
        self, table: dict[_Dealt, ResidualWays], single: _Single, decks: Decks
    ) -> dict[_Dealt, ResidualWays]:
        (weights, deck, unknown), classes, coarser = single
        faces, stock = list(weights), Counter[int]()
        for face, first in zip(faces, classes, strict=True):
            stock[first] += decks[deck][face] if deck else weights[face]
        following: dict[_Dealt, ResidualWays] = defaultdict(lambda: defaultdict(int))
        for dealt, residuals in table.items():
            gone = [(own, coarser[position] if own == deck else position) for own, position in dealt]
            asking = []
            for residual, weight in residuals.items():
                if type(residual) is Residual and residual.unknowns & unknown.unknowns:
                    asking.append((residual, weight))
                else:
                    following[tuple(sorted(gone))][residual] += weight * (1 if deck else stock.total())
            self._algebra.spend(len(residuals) * 4 + len(stock) * (len(asking) * 5 + 12 * bool(asking)))
            for position, ways in stock.items() if asking else ():
                if ways := ways - dealt.count((deck or "", position)):
                    into = following[tuple(sorted([*gone, (deck, coarser[position])])) if deck else dealt]
                    given = self._algebra.given(unknown, faces[position])
                    for residual, weight in asking:
                        into[given[residual]] += weight * ways
        return following


class _Single(NamedTuple):
    """A single draw, with the equivalence class of each face: the position of its first face."""

    unseen: UnseenFace
    classes: Sequence[int]
    """The classes that this draw, or a later one from its deck, tells apart."""
    later_classes: Sequence[int]


def _classes(looks: Sequence[Hashable]) -> list[int]:
    first: dict[Hashable, int] = {}
    return [first.setdefault(look, position) for position, look in enumerate(looks)]


def _cards_in(groups: list[UnseenGroup]) -> Counter[str]:
    return Counter(unseen.deck for unseen in groups if unseen.deck for _ in range(unseen.most))


def _without(decks: Decks, dealt: _Dealt) -> Decks:
    left = {deck: dict(faces) for deck, faces in decks.items()}
    for deck, position in dealt:
        left[deck][list(left[deck])[position]] -= 1
    return left
