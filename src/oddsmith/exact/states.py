"""The table of weighted states that the engine carries through a round.

A **state** gives a value to each live name. Its chance is a whole weight over the table's one denominator, so
no fractions are reduced along the way. Equal states are merged by adding their weights.
"""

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
"""The first name of every state. It says how much is known of the state, by one of the next three."""
CONCRETE = 0
"""Every name holds an ordinary value."""
ABSTRACT = 1
"""The state's chance is exact, but some name holds an abstract value. See `exact.bounds`."""
DOUBTFUL = 2
"""The weight is only an upper bound, as when a test on an abstract value was taken both ways."""

Key: TypeAlias = tuple[Value, ...]
"""A state: its values, in the order of the table's names."""
Weights: TypeAlias = dict[int, int]
"""A state's weight, split by the counts of the cards dealt, which `draws.dealt_counts` packs into one number.

The script cannot read those counts, so it runs once for each state and not once for each composition of the
shoe. With no cards dealt, this is `{0: weight}`.
"""

ROW_COST = 12
"""The steps that it takes to handle one state."""
_BATCH = 20_000


@dataclass(frozen=True)
class States:
    """A joint distribution of `names`. Iterating gives each state as a dict, with its weights.

    >>> coin = States((GRADE, "a"), {(CONCRETE, 0): {0: 1}, (CONCRETE, 1): {0: 1}}, 2)
    >>> both = coin.times(States((GRADE, "b"), coin.rows, 2))
    >>> heads = StatesBuilder(["heads"], both.denominator)
    >>> for names, weights in both:
    ...     heads.add(names | {"heads": names["a"] + names["b"]}, weights)
    >>> [(names["heads"], weights[0]) for names, weights in heads.finish()]
    [(0, 1), (1, 2), (2, 1)]
    """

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
        """The product of two independent tables: every state of one with every state of the other."""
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
    """Add `times` the `weights` to `total`, with `shift` added to each key."""
    for dealt, weight in weights.items():
        total[dealt + shift] = total.get(dealt + shift, 0) + weight * times


class StatesBuilder:
    """Builds a table over `names`: it takes states, drops other names, and merges those that are equal."""

    def __init__(self, names: Iterable[str], denominator: int = 1, forget: int = 0) -> None:
        """`forget` masks the dealt counts of the decks that will not be dealt from again."""
        self.names = (GRADE, *sorted(names))
        self._key = itemgetter(*self.names) if self.names[1:] else lambda names: (names[GRADE],)
        self._denominator, self._forget = denominator, forget
        self._parts: dict[int, dict[Key, Weights]] = {}
        self._size = self._work = 0

    def add(self, names: Names, weights: Weights, times: int = 1, over: int = 1) -> None:
        """Add a state, with its weights multiplied by `times / over`."""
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
        """Charge the work done so far to the meter, and refuse a table that has grown too large."""
        bits = self._denominator.bit_length() + over.bit_length()
        meter().spend(self._work * (1 + bits // 10_000))
        self._work = 0
        if self._size > meter().limits.states:
            held = ", ".join(name for name in map(shown_name, self.names) if name) or "its draws"
            hint = "Keep less: sum or count a group as soon as it is drawn."
            raise meter().refusal("states", f"the table of states for {held} grew", hint)

    def finish(self) -> States:
        """The table, with all its weights brought to one denominator."""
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
