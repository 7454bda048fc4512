"""Revealing drawn groups, face by face.

At each face, each group chooses how many of its remaining members show it. Groups that the script compares
closely go through the faces together, in one **phase**. A group of which it reads little has a phase to
itself, and so does a group whose size depends on another's members.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from math import perm, prod
from typing import TypeAlias, TypeVar

from oddsmith.exact.lazy.lists import Lists, UnseenGroup
from oddsmith.exact.lazy.residuals import Algebra, NotLazy, Residual, reads_only, unknowns_of, views
from oddsmith.limits import meter
from oddsmith.model.values import Value
from oddsmith.probability.numbers import order

ResidualWays: TypeAlias = dict[Value, int]
"""The number of ways to come to each residual or value."""
Decks: TypeAlias = Mapping[str, Mapping[Value, int]]
"""For each deck, by its stock, how many cards of each face it has left."""
_Left: TypeAlias = tuple[int, ...]
"""The number of members that each group has yet to show."""
_Key = TypeVar("_Key")

_FEW_VIEWS = 2


@dataclass(frozen=True)
class Phase:
    """Groups that are revealed together."""

    algebra: Algebra
    groups: list[UnseenGroup]
    stages: list[tuple[Hashable, Value]]
    """Each source and face to reveal, in order."""
    apart: tuple[Residual, ...]
    """If this is set, it is all that is read of the groups. It is counted once, for every residual."""

    @property
    def cases(self) -> int:
        """The number of ways to roll the groups that are not dealt."""
        return prod(sum(g.weights.values()) ** g.most for g in self.groups if not g.deck)

    def before(self, residual: Value) -> Value:
        """`residual` as `after` wants it: paired with the sizes of the groups, which are known by then."""
        return self.algebra.together(self.algebra.together(*(g.count for g in self.groups)), residual)

    def after(self, pairs: ResidualWays, decks: Decks) -> ResidualWays:
        by_sizes: dict[_Left, ResidualWays] = defaultdict(dict)
        for pair, weight in pairs.items():
            sizes, residual = pair.parts if type(pair) is Residual else pair
            by_sizes[sizes][residual] = weight
        found: ResidualWays = defaultdict(int)
        for sizes, residuals in by_sizes.items():
            if not all(isinstance(size, int) and size >= 0 for size in sizes):
                raise NotLazy
            spare = prod(
                sum(g.weights.values()) ** (g.most - size) for g, size in zip(self.groups, sizes, strict=True)
            )
            revealed = (self._apart if self.apart else self._revealed)(residuals, sizes, decks)
            for residual, ways in revealed.items():
                found[residual] += ways * spare
        return found

    def _apart(self, residuals: ResidualWays, sizes: _Left, decks: Decks) -> ResidualWays:
        unknowns, counted = sum(g.unknowns for g in self.groups), dict[tuple[Residual, ...], ResidualWays]()
        found: ResidualWays = defaultdict(int)
        for residual, weight in residuals.items():
            seen = self.apart if reads_only(residual, unknowns, self.apart) else views(residual, unknowns)
            if seen not in counted:
                counted[seen] = self._revealed({self.algebra.together(*seen): 1}, sizes, decks)
            for values, ways in counted[seen].items():
                found[self.algebra.given_all(seen, values)[residual]] += weight * ways
            self.algebra.spend(5 * len(counted[seen]))
        return found

    def _revealed(self, residuals: ResidualWays, sizes: _Left, decks: Decks) -> ResidualWays:
        unknowns, found = sum(g.unknowns for g in self.groups), defaultdict[Value, int](int)
        faces = {g.source: decks[g.deck] if g.deck else g.weights for g in self.groups}
        rest = {source: sum(weights.values()) for source, weights in faces.items()}
        table, stages = {sizes: residuals}, iter(self.stages)
        while True:
            asking: dict[_Left, ResidualWays] = defaultdict(dict)
            for left, residuals in table.items():
                ways = self._ways_to_finish(left, rest)
                self.algebra.spend(_cost(ways))
                for residual, weight in residuals.items() if ways else ():
                    if type(residual) is Residual and residual.unknowns & unknowns:
                        asking[left][residual] = weight
                    else:
                        found[residual] += weight * ways
            if not asking:
                return found
            source, face = next(stages)
            rest[source] -= (weight := faces[source][face])
            table = self._after_face(asking, sizes, source, face, weight, is_last=not rest[source])

    def _ways_to_finish(self, left: _Left, rest: Mapping[Hashable, int]) -> int:
        """The ways for the members that are left to show any of the faces that are left."""
        members = Counter[Hashable]()
        for unseen, count in zip(self.groups, left, strict=True):
            members[unseen.source] += count
        return prod((perm if type(source) is str else pow)(rest[source], n) for source, n in members.items())

    def _after_face(
        self,
        table: dict[_Left, ResidualWays],
        sizes: _Left,
        source: Hashable,
        face: Value,
        weight: int,
        is_last: bool,
    ) -> dict[_Left, ResidualWays]:
        """The table once each group from `source` has shown how many of its members have this face."""
        algebra, by_taken = self.algebra, {(left, 0): residuals for left, residuals in table.items()}
        sharing = [(i, unseen) for i, unseen in enumerate(self.groups) if unseen.source == source]
        for i, unseen in sharing:
            following: dict[tuple[_Left, int], ResidualWays] = defaultdict(lambda: defaultdict(int))
            pair = unseen.copies[face], unseen.so_far[face]
            asked = unknowns_of(*(residual for residuals in by_taken.values() for residual in residuals))
            is_asked = [bool(unknown.unknowns & asked) for unknown in pair]
            for (left, taken), residuals in by_taken.items():
                for copies, ways in _ways_to_show(left[i], weight - taken, bool(unseen.deck), is_last):
                    after = (*left[:i], left[i] - copies, *left[i + 1 :])
                    into = following[after, 0 if i == sharing[-1][0] else taken + copies]
                    given = algebra.given_all(
                        pair, (copies * is_asked[0], (sizes[i] - after[i]) * is_asked[1])
                    )
                    for residual, before in residuals.items():
                        into[given[residual]] += before * ways
                    algebra.spend(15 + len(residuals) * _cost(ways))
            by_taken = within_limit(following)
        return {left: residuals for (left, _), residuals in by_taken.items()}


def _ways_to_show(members: int, weight: int, is_dealt: bool, is_last: bool) -> Iterator[tuple[int, int]]:
    """Each number of the `members` that can show a face with this weight, and the ways in which they can."""
    copies = members if is_last else 0
    ways = perm(weight, copies) if is_dealt else weight**copies
    while ways:
        yield copies, ways
        ways = ways * (members - copies) * (weight - copies * is_dealt) // (copies + 1)
        copies += 1


def _cost(ways: int) -> int:
    """The steps that it takes to multiply a weight by `ways`."""
    return 5 + ways.bit_length() // 200 + (ways.bit_length() // 1_000) ** 2


def within_limit(table: dict[_Key, ResidualWays]) -> dict[_Key, ResidualWays]:
    """`table`, unless it holds more residuals than the limit on states allows."""
    meter().check("states", sum(map(len, table.values())), "lazy draws hold {} states")
    return table


def phases_of(lists: Lists, result: Value) -> list[Phase]:
    """The phases that reveal the groups on which `result` depends, in order."""
    asked, needed = unknowns_of(result), []
    for unseen in reversed(lists.groups):
        if unseen.unknowns & asked:
            needed.append(unseen)
            asked |= unknowns_of(unseen.count)
    whole = lists.algebra.together(result, *(unseen.count for unseen in needed))
    sources: dict[Hashable, list[UnseenGroup]] = defaultdict(list)
    for unseen in reversed(needed):
        sources[unseen.source].append(unseen)
    depths: dict[UnseenGroup, int] = {}
    together: dict[tuple[int, int, tuple[Residual, ...]], list[UnseenGroup]] = defaultdict(list)
    for position, groups in enumerate(sources.values()):
        depth = max(
            (d + 1 for g, d in depths.items() if g.unknowns & unknowns_of(groups[0].count)), default=0
        )
        depths |= dict.fromkeys(groups, depth)
        seen = views(whole, sum(unseen.unknowns for unseen in groups))
        is_apart = len(sources) > 1 and (len(seen) <= _FEW_VIEWS or bool(lists.read_in_items & set(groups)))
        together[(depth, position, seen) if is_apart else (depth, len(sources), ())] += groups
    return [
        Phase(lists.algebra, groups, _stages(groups, asked, lists.is_falling()), seen)
        for (_, _, seen), groups in sorted(together.items(), key=lambda phase: phase[0][:2])
    ]


def _stages(groups: list[UnseenGroup], asked: int, is_falling: bool) -> list[tuple[Hashable, Value]]:
    """Only the faces that are asked about are revealed, but a running total needs them all."""
    stages = {
        (unseen.source, face): None
        for unseen in groups
        for needs_all in [unknowns_of(*unseen.so_far.values()) & asked]
        for face, copies in unseen.copies.items()
        if needs_all or copies.unknowns & asked
    }
    return sorted(stages, key=lambda stage: order(stage[1]), reverse=is_falling)
