"""Revealing the unknowns of a residual, to count the ways in which it becomes each value.

It is a dynamic programme over residuals. Single draws go first, one at a time. Then the groups go through
their faces together: at each face, each group chooses how many of its remaining members show it.

Cards are counted as if dealt in order, and in whatever order suits, since a shuffled deck is exchangeable.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import comb, perm, prod
from typing import NamedTuple, TypeAlias

from oddsmith.exact.lazy.lists import UnseenGroup
from oddsmith.exact.lazy.residuals import Form, NotLazy, Residual
from oddsmith.exact.lazy.symbolic import SymbolicRun, UnseenFace
from oddsmith.model.values import Value
from oddsmith.probability.numbers import order

Ways: TypeAlias = dict[Value, int]
"""The number of ways to come to each residual or value."""
Decks: TypeAlias = Mapping[str, Mapping[Value, int]]
"""For each deck, by its stock, how many cards of each face it has left."""
_Card: TypeAlias = tuple[str, int]
"""A deck's stock, and the position of a face in it."""
_Dealt: TypeAlias = tuple[_Card, ...]
"""The cards that single draws have taken, sorted."""


class Revealer:
    """Counts the values of `result`, a residual from `run`, for any contents of the decks."""

    def __init__(self, run: SymbolicRun, result: Value) -> None:
        self._algebra, self._result = run.algebra, result
        asked = result.unknowns if type(result) is Residual else 0
        self._to_deal = Counter[str]()
        for deck, count in [
            *((s.deck, 1) for s in run.singles),
            *((g.deck, g.count) for g in run.lists.groups),
        ]:
            if deck:
                self._to_deal[deck] += count
        self._groups = [unseen for unseen in run.lists.groups if _faces_asked(unseen, asked)]
        self._stages = _stages(self._groups, asked, falling=run.lists.is_falling())
        self._singles = self._with_classes([single for single in run.singles if single.face.unknowns & asked])

    def _with_classes(self, singles: list[UnseenFace]) -> list[_Single]:
        """The single draws in the order in which to reveal them, each with the faces that it tells apart.

        The cards that are looked at most closely go first. A card that is gone is then remembered only as
        closely as the later ones are looked at.
        """
        looks = {}
        for single in singles:
            views = list(_views(self._result, single.face.unknowns, set()))
            given = (self._algebra.given(single.face, face) for face in single.weights)
            looks[single.face] = [tuple([table[view] for view in views]) for table in given]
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

    def count(self, decks: Decks) -> tuple[Ways, int]:
        """The ways to come to each value, and the number of cases that they are out of."""
        sizes = {deck: sum(faces.values()) for deck, faces in decks.items()}
        if any(count > sizes[deck] for deck, count in self._to_deal.items()):
            raise NotLazy
        table: dict[_Dealt, Ways] = {(): {self._result: 1}}
        for single in self._singles:
            table = self._after_single(table, single, decks)
        found: Ways = defaultdict(int)
        for dealt, residuals in table.items():
            # The cards that were never asked about may be any.
            taken = Counter(deck for deck, _ in dealt)
            for unseen in self._groups:
                taken[unseen.deck or ""] += unseen.count
            others = prod(
                perm(sizes[deck] - taken[deck], n - taken[deck]) for deck, n in self._to_deal.items()
            )
            for value, ways in self._after_groups(residuals, _without(decks, dealt)).items():
                found[value] += ways * others
        cases = prod(sum(s.unseen.weights.values()) for s in self._singles if not s.unseen.deck)
        cases *= prod(sum(g.weights.values()) ** g.count for g in self._groups if not g.deck)
        return found, cases * prod(perm(sizes[deck], count) for deck, count in self._to_deal.items())

    def _after_single(self, table: dict[_Dealt, Ways], single: _Single, decks: Decks) -> dict[_Dealt, Ways]:
        (weights, deck, unknown), classes, coarser = single
        faces, stock = list(weights), Counter[int]()
        for face, first in zip(faces, classes, strict=True):
            stock[first] += decks[deck][face] if deck else weights[face]
        following: dict[_Dealt, Ways] = defaultdict(lambda: defaultdict(int))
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

    def _after_groups(self, residuals: Ways, decks: Decks) -> Ways:
        """The table is keyed by the number of members that each group has left."""
        groups, found = self._groups, defaultdict[Value, int](int)
        faces = {_source(unseen): decks[unseen.deck] if unseen.deck else unseen.weights for unseen in groups}
        rest = {source: sum(weights.values()) for source, weights in faces.items()}
        table = {tuple(unseen.count for unseen in groups): residuals}
        for source, face in [*self._stages, (None, None)]:
            for left, residuals in list(table.items()):
                # The members that are left may show any of the faces that are left.
                members = Counter[Hashable]()
                for unseen, count in zip(groups, left, strict=True):
                    members[_source(unseen)] += count
                ways = prod((perm if type(own) is str else pow)(rest[own], n) for own, n in members.items())
                table[left] = going = {}
                for residual, weight in residuals.items() if ways else ():
                    if type(residual) is Residual:
                        going[residual] = weight
                    else:
                        found[residual] += weight * ways
                if not going:
                    del table[left]
            if not table:
                break
            rest[source] -= faces[source][face]
            table = self._after_face(table, source, face, faces[source][face], is_last=not rest[source])
        return found

    def _after_face(
        self, table: dict[tuple[int, ...], Ways], source: Hashable, face: Value, weight: int, *, is_last: bool
    ) -> dict[tuple[int, ...], Ways]:
        """The table once each group from `source` has shown how many of its members have this face."""
        algebra, by_taken = self._algebra, {(left, 0): residuals for left, residuals in table.items()}
        sharing = [(i, unseen) for i, unseen in enumerate(self._groups) if _source(unseen) == source]
        for i, unseen in sharing:
            following: dict[tuple[tuple[int, ...], int], Ways] = defaultdict(lambda: defaultdict(int))
            for (left, taken), residuals in by_taken.items():
                most = min(left[i], weight - taken) if unseen.deck else left[i]
                for copies in range(left[i] if is_last else 0, most + 1):
                    ways = comb(left[i], copies) * (
                        perm(weight - taken, copies) if unseen.deck else weight**copies
                    )
                    after = (*left[:i], left[i] - copies, *left[i + 1 :])
                    into = following[after, 0 if i == sharing[-1][0] else taken + copies]
                    shown = algebra.given(unseen.copies[face], copies)
                    so_far = algebra.given(unseen.so_far[face], unseen.count - after[i])
                    for residual, before in residuals.items():
                        into[so_far[shown[residual]]] += before * ways
                    algebra.spend(15 + len(residuals) * (5 + ways.bit_length() // 200))
            by_taken = following
        return {left: residuals for (left, _), residuals in by_taken.items()}


class _Single(NamedTuple):
    """A single draw, with the equivalence class of each face: the position of its first face."""

    unseen: UnseenFace
    classes: Sequence[int]
    """The classes that this draw, or a later one from its deck, tells apart."""
    later_classes: Sequence[int]


def _classes(looks: Sequence[Hashable]) -> list[int]:
    first: dict[Hashable, int] = {}
    return [first.setdefault(look, position) for position, look in enumerate(looks)]


def _views(residual: Value, unknown: int, seen: set[Residual]) -> Iterator[Residual]:
    """The largest parts of `residual` that have only this unknown."""
    if type(residual) is Residual and residual.unknowns & unknown and residual not in seen:
        seen.add(residual)
        if residual.unknowns == unknown and residual.form is not Form.PENDING:
            yield residual
        else:
            for part in residual.parts:
                yield from _views(part, unknown, seen)


def _source(unseen: UnseenGroup) -> Hashable:
    """What a group's members come out of: its deck, which it may share, or else itself."""
    return unseen.deck or unseen


def _faces_asked(unseen: UnseenGroup, asked: int) -> list[Value]:
    """The faces that must be revealed for the unknowns `asked`. A running total needs them all."""
    if any(total.unknowns & asked for total in unseen.so_far.values()):
        return unseen.faces
    return [face for face, copies in unseen.copies.items() if copies.unknowns & asked]


def _stages(groups: list[UnseenGroup], asked: int, *, falling: bool) -> list[tuple[Hashable, Value]]:
    """Each source and face to reveal, in order."""
    stages = {(_source(unseen), face): None for unseen in groups for face in _faces_asked(unseen, asked)}
    return sorted(stages, key=lambda stage: order(stage[1]), reverse=falling)


def _without(decks: Decks, dealt: _Dealt) -> Decks:
    left = {deck: dict(faces) for deck, faces in decks.items()}
    for deck, position in dealt:
        left[deck][list(left[deck])[position]] -= 1
    return left
