"""Lists and groups whose members are not known yet.

One is held as **entries**: items, each with a number of copies. A rolled group has an entry for each face,
with an unknown number of copies. A comprehension changes the items, and its `if` the copies. An item at a
position, such as `sorted(dice)[2]`, is the first entry at which the running total of copies passes it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import takewhile
from operator import eq

from oddsmith.exact.lazy.residuals import (
    Algebra,
    Construct,
    FoldEntry,
    NotLazy,
    Residual,
    has_form,
    is_known,
    pending_of,
    range_of,
    unknowns_of,
)
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.reducers import GROUP, LIST, SUM, Reducer
from oddsmith.model.values import Value
from oddsmith.probability.numbers import in_order, order


@dataclass(frozen=True, eq=False)
class UnseenGroup:
    """A drawn group. `deck` is the stock that it was dealt from, if it was dealt."""

    weights: Mapping[Value, int]
    count: Value
    """The number of members. For a rolled group it may depend on earlier draws."""
    most: int
    deck: str | None
    copies: dict[Value, Residual]
    """For each face, from the lowest up, the unknown number of members that show it."""
    so_far: dict[Value, Residual]
    """For each face, the unknown number of members that show it or a face that is revealed before it."""

    @cached_property
    def faces(self) -> list[Value]:
        return list(self.copies)

    @cached_property
    def unknowns(self) -> int:
        return unknowns_of(*self.copies.values(), *self.so_far.values())

    @property
    def source(self) -> Hashable:
        """What its members come out of: its deck, which it may share, or else itself."""
        return self.deck or self


@dataclass
class Lists:
    """Operations on lists of residuals. It keeps the groups drawn, and decides the order of their faces."""

    algebra: Algebra
    groups: list[UnseenGroup] = field(default_factory=list)
    read_in_items: set[UnseenGroup] = field(default_factory=set)
    """The groups that are read as a whole by the items of a fold over another: `count(a, max(b))`."""
    _falling: bool | None = None
    _places: dict[Residual, tuple[UnseenGroup, int]] = field(default_factory=dict)
    """For each unknown number of copies, its group and the position of its face."""
    _totals: dict[tuple[Value, ...], list[Value]] = field(default_factory=dict)

    def is_falling(self, wish: bool = True) -> bool:
        """Whether faces are revealed from the highest down. The first `wish` decides it.

        A script that works through the faces is then followed in its own order, and needs little remembered.
        """
        if self._falling is None:
            self._falling = wish
        return self._falling

    def drawn(self, weights: Mapping[Value, int], count: Value, deck: str | None) -> Value:
        """A new group of `count` members with these faces."""
        if count == 0:
            return ()
        if not (sizes := range_of(count)) or sizes[1] > meter().limits.dice or (deck and not is_known(count)):
            raise NotLazy
        faces, most = in_order(weights), max(int(sizes[1]), 0)
        copies = {face: self.algebra.unknown((0, most)) for face in faces}
        so_far = {face: self.algebra.unknown((0, most)) for face in faces}
        self.groups.append(unseen := UnseenGroup(weights, count, most, deck, copies, so_far))
        self._places |= {unknown: (unseen, position) for position, unknown in enumerate(copies.values())}
        return self.algebra.fold(GROUP, copies.items())

    def entries(self, value: Value, *, ordered: bool) -> list[FoldEntry] | None:
        """The entries of a list or group, in its own order if `ordered`. None if they cannot be told yet."""
        if type(value) is tuple or has_form(value, op.LIST):
            return [(item, 1) for item in (value if type(value) is tuple else value.parts)]
        if has_form(value, LIST, GROUP):
            entries = [*((item, 1) for item in value.parts[0]), *pending_of(value)]
            return _sorted(entries) if ordered and value.form is GROUP else entries
        return self._of_choice(*value.parts, ordered=ordered) if has_form(value, Construct.CHOICE) else None

    def _of_choice(self, test: Value, *lists: Value, ordered: bool) -> list[FoldEntry] | None:
        """The entries of one list or another. Those with which both start are there either way."""
        yes = self.entries(lists[0], ordered=ordered)
        if yes is None or (no := self.entries(lists[1], ordered=ordered)) is None:
            return None
        self.algebra.spend(15 + 5 * len(yes + no))
        shared = sum(takewhile(bool, map(eq, yes, no)))
        choice = self.algebra.choice
        return [
            *yes[:shared],
            *((item, choice(test, copies, 0)) for item, copies in yes[shared:]),
            *((item, choice(test, 0, copies)) for item, copies in no[shared:]),
        ]

    def fold(self, reducer: Reducer, entries: Sequence[FoldEntry]) -> Value:
        """`reducer` of the members that `entries` stand for."""
        algebra = self.algebra
        for item, copies in entries:
            if type(item) is Residual and copies in self._places:
                others = (unseen for unseen in self.groups if unseen is not self._places[copies][0])
                self.read_in_items.update(g for g in others if (g.unknowns & item.unknowns).bit_count() > 1)
        if reducer is SUM and all(item == 1 for item, _ in entries):
            return self.size(entries)
        if reducer is SUM:
            return algebra.fold(SUM, [(self._product(item, copies), 1) for item, copies in entries])
        if not reducer.in_order:
            return algebra.fold(reducer, entries)
        if not all(is_known(item) for item, _ in entries):
            return algebra.apply(_on_members(reducer), algebra.fold(GROUP, entries))
        by_item = defaultdict(list)
        for item, copies in entries:
            by_item[item].append((copies, 1))
        items = in_order(by_item)[:: -1 if self.is_falling() else 1]
        return algebra.fold(reducer, [(item, algebra.fold(SUM, by_item[item])) for item in items])

    def _product(self, item: Value, copies: Value) -> Value:
        """`item` times `copies`. An item that no member shows may have failed, and counts for nothing."""
        product = self.algebra.apply(op.MULTIPLY, item, copies)
        return product if is_known(item) or is_known(copies) else self.algebra.choice(copies, product, 0)

    def noted(self, value: Value) -> Value:
        """`value`, unchanged. If it is the first to ask about one face, faces are revealed from that end."""
        if self._falling is None and type(value) is Residual:
            asked = [place for copies, place in self._places.items() if copies.unknowns & value.unknowns]
            if len({unseen.faces[position] for unseen, position in asked}) == 1:
                self.is_falling(2 * asked[0][1] >= len(asked[0][0].faces))
        return value

    def size(self, entries: Sequence[FoldEntry]) -> Value:
        """The number of members. It is known if they are all those of some groups."""
        terms = Counter(copies for _, copies in entries)
        for unseen in self.groups:
            if times := min(terms[copies] for copies in unseen.copies.values()):
                terms.subtract(dict.fromkeys(unseen.copies.values(), times))
                terms[unseen.count] += times
        self.algebra.spend(len(entries) + len(self._places))
        return self.algebra.fold(SUM, terms.items())

    def item_at(self, entries: Sequence[FoldEntry], position: int) -> Value:
        """The member at a position, which counts from the end if it is negative. There must be one."""
        if all(copies == 1 for _, copies in entries):
            return entries[position][0]
        if is_known(size := self.size(entries)):
            position %= size
            position -= size * self.is_falling(2 * position >= size - 1)
        else:
            self.is_falling(position < 0)
        if position < 0:
            entries, position = entries[::-1], -1 - position
        if (copies := tuple([copies for _, copies in entries])) not in self._totals:
            self._totals[copies] = self._running_totals(copies)
        totals, found = self._totals[copies], entries[-1][0]
        self.algebra.spend(30 * len(entries))
        for (item, _), total in zip(entries[-2::-1], totals[-2::-1], strict=True):
            found = self.algebra.choice(self.algebra.apply(op.LESS, position, total), item, found)
        return found

    def _running_totals(self, numbers: Sequence[Value]) -> list[Value]:
        """The running totals of some numbers of copies.

        Where they follow a group's faces as they are revealed, that is one of its `so_far`. Unlike a
        sum of copies, it does not change as earlier faces are revealed, so more residuals stay equal.
        """
        totals, others, reached = [], list[Value](), dict[UnseenGroup, int]()
        step = -1 if self.is_falling() else 1
        for copies in numbers:
            unseen, position = self._places.get(copies, (None, 0))
            if unseen and position == reached.get(unseen, len(unseen.faces) if step < 0 else -1) + step:
                reached[unseen] = position
            else:
                others.append(copies)
            terms = [*others, *(unseen.so_far[unseen.faces[at]] for unseen, at in reached.items())]
            totals.append(self.algebra.fold(SUM, [(term, 1) for term in terms]))
        return totals

    def best(self, reducer: Reducer, entries: Sequence[FoldEntry], count: int, *, highest: bool) -> Value:
        """`reducer` of the `count` highest or lowest members."""
        if (rising := _sorted(entries)) is None:
            kept = self.fold(_keeping_best(count, highest), entries)
            return self.algebra.apply(_on_members(reducer), kept)
        size = self.size(entries)
        most = range_of(size)
        best = [
            (self.item_at(rising, -1 - i if highest else i), self.algebra.apply(op.LESS, i, size))
            for i in range(min(count, int(most[1])) if most else count)
        ]
        return self.fold(reducer, best)

    def flattened(self, entries: Sequence[FoldEntry], *, ordered: bool) -> list[FoldEntry] | None:
        """The entries of a list of lists, laid end to end. None if they cannot be told yet."""
        flat = []
        for inner, times in entries:
            most = range_of(times)
            if (own := self.entries(inner, ordered=ordered)) is None or (
                ordered and not (most and most[1] <= 1)
            ):
                return None
            flat += [(item, self._product(copies, times)) for item, copies in own]
        return flat

    def members(self, value: Value) -> list[Value] | None:
        """Each member of a list or group in order, if it is known how many there are."""
        entries = self.entries(value, ordered=True)
        if entries is None or not is_known(size := self.size(entries)):
            return None
        return [self.item_at(entries, position) for position in range(size)]


@cache
def _on_members(reducer: Reducer) -> op.Operator:
    return op.Operator(reducer.name, reducer.of)


@cache
def _keeping_best(count: int, highest: bool) -> Reducer:
    """A reducer that takes members in any order, and keeps the best so far."""

    def step(kept: tuple[Value, ...], item: Value, copies: int) -> tuple[Value, ...]:
        return tuple(in_order([*kept, *[item] * copies])[:: -1 if highest else 1][:count])

    return Reducer("best", (), step)


def _sorted(entries: Sequence[FoldEntry]) -> list[FoldEntry] | None:
    if not all(is_known(item) for item, _ in entries):
        return None
    return sorted(entries, key=lambda entry: order(entry[0]))
