"""The table of weighted states that is carried through a script."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import TypeAlias

from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.limits import meter
from oddsmith.model.values import Names, Value

GRADE = "#grade"
"""The first name of every state. It holds one of the next three."""
CONCRETE = 0
ABSTRACT = 1
"""Some name holds an open value."""
DOUBTFUL = 2
"""Play may not get here at all: it passed a test on an open value that could go either way."""

Key: TypeAlias = tuple[Value, ...]
Weights: TypeAlias = dict[int, int]
"""A weight for each tally of the cards dealt, packed into one number. The script cannot read
that tally, so it runs once for each state and not once for each shoe."""

ROW_COST = 12
"""The steps that it takes to handle one state."""
_BATCH = 20_000


@dataclass(frozen=True)
class States:
    names: tuple[str, ...]
    rows: Mapping[Key, Weights]
    denominator: int

    @classmethod
    def of(cls, names: Names, dealt: int = 0) -> States:
        """One state, which is certain."""
        return cls((GRADE, *names), {(CONCRETE, *names.values()): {dealt: 1}}, 1)

    def __iter__(self) -> Iterator[tuple[Names, Weights]]:
        for key, weights in self.rows.items():
            yield dict(zip(self.names, key)), weights  # noqa: B905

    @property
    def size(self) -> int:
        return sum(map(len, self.rows.values()))

    def where(self, wanted: Callable[[Key], bool]) -> States:
        return States(
            self.names, {key: row for key, row in self.rows.items() if wanted(key)}, self.denominator
        )

    def times(self, other: States) -> States:
        """The states of two independent parts of a round, together."""
        size = self.size * other.size
        meter().check("states", size, "this brings together independent results, which make {} states")
        meter().reserve(size * (self.denominator * other.denominator).bit_length() // 8, "these states")
        rows: dict[Key, Weights] = {}
        for key, weights in self.rows.items():
            meter().spend(len(other.rows) * ROW_COST)
            for other_key, others in other.rows.items():
                grade = max(key[0], other_key[0])
                joint = {a + b: x * y for a, x in weights.items() for b, y in others.items()}
                add_into(rows.setdefault((grade, *key[1:], *other_key[1:]), {}), joint)
        return States(self.names + other.names[1:], rows, self.denominator * other.denominator)


def add_into(total: Weights, weights: Weights, times: int = 1, shift: int = 0) -> None:
    """Add `times` the `weights` to `total`, with each tally moved on by `shift`."""
    for dealt, weight in weights.items():
        total[dealt + shift] = total.get(dealt + shift, 0) + weight * times


class StatesBuilder:
    """Collects states, drops their dead names, and merges those that are then the same."""

    def __init__(self, names: Iterable[str], denominator: int = 1, forget: int = 0) -> None:
        """`forget` has the bits of the tally for decks that will not be dealt from again."""
        self.names = (GRADE, *sorted(names))
        self._key = itemgetter(*self.names) if self.names[1:] else lambda names: (names[GRADE],)
        self._denominator, self._forget = denominator, forget
        self._parts: dict[int, dict[Key, Weights]] = {}
        self._size = self._work = 0

    def add(self, names: Names, weights: Weights, times: int = 1, over: int = 1) -> None:
        key = self._key(names)
        if key[0] == ABSTRACT and not is_abstract(key):
            key = (CONCRETE, *key[1:])
        self._work += ROW_COST + len(weights)
        if self._forget:
            weights = self._forgotten(weights)
        rows = self._parts.get(over) or self._parts.setdefault(over, {})
        if (row := rows.get(key)) is None:
            rows[key] = dict(weights) if times == 1 else {dealt: w * times for dealt, w in weights.items()}
            self._size += len(weights)
        else:
            before = len(row)
            add_into(row, weights, times)
            self._size += len(row) - before
        if self._work > _BATCH:
            self._take_stock(over)

    def add_all(self, states: States) -> None:
        for names, weights in states:
            self.add(names, weights, over=states.denominator)

    def _forgotten(self, weights: Weights) -> Weights:
        kept: Weights = {}
        mask = ~self._forget
        for dealt, weight in weights.items():
            kept[dealt & mask] = kept.get(dealt & mask, 0) + weight
        return kept

    def _take_stock(self, over: int) -> None:
        bits = self._denominator.bit_length() + over.bit_length()
        meter().spend(self._work * (1 + bits // 10_000))
        self._work = 0
        if self._size > meter().limits.states:
            held = ", ".join(name for name in map(shown_name, self.names) if name) or "its draws"
            hint = "Keep less: sum or count a group as soon as it is drawn."
            raise meter().refusal("states", f"the table of states for {held} grew", hint)

    def finish(self) -> States:
        common = math.lcm(*self._parts)
        self._take_stock(common)
        rows = self._parts.pop(common, {})
        for over, part in self._parts.items():
            for key, weights in part.items():
                add_into(rows.setdefault(key, {}), weights, common // over)
            self._work = sum(map(len, part.values()))
            self._take_stock(common)
        return States(self.names, rows, self._denominator * common)


def shown_name(name: str) -> str:
    """The user's own name for a name of the core, or "" if there is none."""
    return "" if "#" in name else name.partition("·")[0]
