"""The table of weighted states that the engine carries through a round.

A **state** gives a value to each live name. Its chance is a whole weight over the table's one denominator, so
no fractions are reduced along the way. Equal states are merged by adding their weights.

Between one table and the next, states travel in a `Batch`, which holds them by column and merges nothing. A
`StatesBuilder` makes the next table from those.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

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

ORIGINS = 4_096
"""The remainder of a key of `Weights` by this is no count of cards. It is 0, unless several starting states
are being followed at once, and then it tells which of them the weight came from. See `steps.successors`.
"""

ROW_COST = 12
"""The steps that it takes to handle one state."""
BATCH = 4_000
"""About how many states are worked on at a time."""
KEEP_LESS = "Keep less: sum or count a group as soon as it is drawn."
_STEPS_AT_A_TIME = 20_000
_MANY = 1_000
_WORD = 60
"""Dividing weights by a factor with fewer bits than this costs more than it saves."""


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

    @classmethod
    def with_chances(cls, name: str, chances: Iterable[tuple[Value, Fraction]]) -> States:
        """The table of one name, from its values with their chances. A value may be listed more than once."""
        chances = list(chances)
        table = StatesBuilder([name], over := math.lcm(*(chance.denominator for _, chance in chances)))
        for value, chance in chances:
            table.add({GRADE: CONCRETE, name: value}, {0: int(chance * over)})
        return table.finish()

    def __iter__(self) -> Iterator[tuple[Names, Weights]]:
        for key, weights in self.rows.items():
            yield dict(zip(self.names, key)), weights  # noqa: B905

    @property
    def size(self) -> int:
        return sum(map(len, self.rows.values()))

    @property
    def is_concrete(self) -> bool:
        return not any(map(itemgetter(0), self.rows))

    def where(self, wanted: Callable[[Key], bool]) -> States:
        return States(
            self.names, {key: row for key, row in self.rows.items() if wanted(key)}, self.denominator
        )

    def times(self, other: States) -> States:
        """The product of two independent tables: every state of one with every state of the other."""
        size = self.size * other.size
        meter().check("states", size, "this brings together independent results, which make {} states")
        meter().reserve(size * (self.denominator * other.denominator).bit_length() // 8, "these states")
        names, rows = self.names + other.names[1:], dict[Key, Weights]()
        _note(names, size)
        # Concrete states with no cards dealt make the usual product, which is quick.
        is_plain = other.is_concrete and not any(map(any, other.rows.values()))
        tails = [(key[1:], weights[0]) for key, weights in other.rows.items()] if is_plain else []
        for key, weights in self.rows.items():
            meter().spend(len(other.rows) * ROW_COST)
            if is_plain and len(weights) == 1:
                ((dealt, weight),) = weights.items()
                for tail, times in tails:
                    rows[key + tail] = {dealt: weight * times}
                continue
            for other_key, others in other.rows.items():
                grade = max(key[0], other_key[0])
                joint = {a + b: x * y for a, x in weights.items() for b, y in others.items()}
                add_into(rows.setdefault((grade, *key[1:], *other_key[1:]), {}), joint)
        return States(names, rows, self.denominator * other.denominator)


def add_into(total: Weights, weights: Weights, times: int = 1, shift: int = 0) -> None:
    """Add `times` the `weights` to `total`, with `shift` added to each key."""
    for dealt, weight in weights.items():
        total[dealt + shift] = total.get(dealt + shift, 0) + weight * times


def picker(positions: Sequence[int]) -> Callable[[Sequence[Any]], tuple[Any, ...]]:
    """A function that gives the items at these positions, as a tuple however few they are."""
    return (
        itemgetter(*positions) if len(positions) > 1 else lambda items: tuple([items[i] for i in positions])
    )


class Batch(NamedTuple):
    """Some states, by column. The same state may be there more than once.

    Row `i` has the chance `weights[i] / over`, times its `dealt[i]` if cards have been dealt. Those dicts may
    belong to a table, and are never changed.
    """

    columns: Mapping[str, Sequence[Value]]
    weights: Sequence[int]
    dealt: Sequence[Weights] | None
    over: int

    @classmethod
    def of(cls, states: States) -> Batch:
        """All the states of a table that is not empty."""
        columns = dict(zip(states.names, zip(*states.rows), strict=True))  # noqa: B905
        rows = states.rows.values()
        if any(map(any, rows)):
            return cls(columns, [1] * len(rows), list(rows), states.denominator)
        return cls(columns, list(map(itemgetter(0), rows)), None, states.denominator)

    def keys(self, names: Iterable[str]) -> Iterator[Key]:
        """For each row, its values of one or more names."""
        return zip(*map(self.columns.__getitem__, names))  # noqa: B905

    def names(self, row: int) -> Names:
        return {name: column[row] for name, column in self.columns.items()}

    def only(self, names: Iterable[str]) -> Batch:
        """Just these columns. A state that is left with no abstract value becomes concrete."""
        columns = {name: self.columns[name] for name in names}
        if ABSTRACT in columns[GRADE]:
            columns[GRADE] = tuple(
                CONCRETE if grade == ABSTRACT and not is_abstract(key) else grade
                for grade, key in zip(columns[GRADE], self.keys(columns), strict=True)
            )
        return Batch(columns, self.weights, self.dealt, self.over)

    def at(self, rows: Sequence[int]) -> Batch:
        """These rows, each as often as it is listed."""
        pick = picker(rows)
        columns = {name: pick(column) for name, column in self.columns.items()}
        return Batch(columns, pick(self.weights), self.dealt and pick(self.dealt), self.over)

    def pieces(self) -> Iterator[Batch]:
        """The same rows, `BATCH` at a time."""
        if len(self.weights) <= BATCH:
            yield self
            return
        for start in range(0, len(self.weights), BATCH):
            part = slice(start, start + BATCH)
            columns = {name: column[part] for name, column in self.columns.items()}
            yield Batch(columns, self.weights[part], self.dealt and self.dealt[part], self.over)


class StatesBuilder:
    """Builds a table over `names`: it takes states, drops other names, and merges those that are equal."""

    def __init__(self, names: Iterable[str], denominator: int = 1, forget: int = 0) -> None:
        """`forget` masks the dealt counts of the decks that will not be dealt from again."""
        self.names = (GRADE, *sorted(names))
        self._denominator, self._forget = denominator, forget
        self._parts: dict[int, dict[Key, Weights]] = {}
        """The states so far, by what their weights are to be divided by."""
        self._undealt: dict[int, dict[Key, int]] = {}
        """The same for states with no cards dealt, which need only one number each."""
        self._size = self._work = 0

    def add(self, names: Names, weights: Weights, times: int = 1, over: int = 1) -> None:
        """Add a state, with its weights multiplied by `times / over`."""
        key = tuple(map(names.__getitem__, self.names))
        if key[0] == ABSTRACT and not is_abstract(key):
            key = (CONCRETE, *key[1:])
        self._add_dealt([(key, times, weights)], over)

    def add_batch(self, batch: Batch) -> None:
        keys = batch.only(self.names).keys(self.names)
        if batch.dealt:
            self._add_dealt(zip(keys, batch.weights, batch.dealt, strict=True), batch.over)
            return
        totals = self._undealt.setdefault(batch.over, {})
        before, so_far = len(totals), totals.get
        for key, weight in zip(keys, batch.weights, strict=True):
            totals[key] = so_far(key, 0) + weight
        self._size += len(totals) - before
        self._work += ROW_COST * len(batch.weights)
        self._take_stock(batch.over)

    def add_all(self, states: States) -> None:
        for batch in Batch.of(states).pieces() if states.rows else ():
            self.add_batch(batch)

    def _add_dealt(self, states: Iterable[tuple[Key, int, Weights]], over: int) -> None:
        rows, forget = self._parts.setdefault(over, {}), self._forget
        for key, times, weights in states:
            self._work += ROW_COST + len(weights)
            if forget:
                weights = self._forgotten(weights)
            if (row := rows.get(key)) is None:
                rows[key] = weights.copy() if times == 1 else {t: w * times for t, w in weights.items()}
                self._size += len(weights)
            else:
                before = len(row)
                for dealt, weight in weights.items():
                    row[dealt] = row.get(dealt, 0) + weight * times
                self._size += len(row) - before
            if self._work > _STEPS_AT_A_TIME:
                self._take_stock(over)

    def _forgotten(self, weights: Weights) -> Weights:
        kept: Weights = {}
        mask = ~self._forget
        for dealt, weight in weights.items():
            kept[dealt & mask] = kept.get(dealt & mask, 0) + weight
        return kept

    def _take_stock(self, over: int) -> None:
        """Charge the work done so far to the meter, and refuse a table that has grown too large."""
        bits = self._denominator.bit_length() + over.bit_length()
        _note(self.names, self._size)
        meter().spend(self._work * (1 + bits // 10_000))
        self._work = 0
        if self._size > meter().limits.states:
            raise meter().refusal("states", f"{described(self.names)} grew", KEEP_LESS)

    def finish(self) -> States:
        """The table, with all its weights brought to one denominator."""
        common = math.lcm(*self._parts, *self._undealt)
        self._take_stock(common)
        totals = self._undealt.pop(common, {})
        for over, others in self._undealt.items():
            scale = common // over
            for key, weight in others.items():
                totals[key] = totals.get(key, 0) + weight * scale
            self._work = len(others)
            self._take_stock(common)
        rows = self._parts.pop(common, {})
        if rows:
            self._parts[common] = {key: {0: weight} for key, weight in totals.items()}
        else:
            rows = {key: {0: weight} for key, weight in totals.items()}
        for over, part in self._parts.items():
            scale = common // over
            for key, weights in part.items():
                add_into(rows.setdefault(key, {}), weights, scale)
            self._work = sum(map(len, part.values()))
            self._take_stock(common)
        return States(self.names, rows, _cancel(rows, self._denominator * common))


def _cancel(rows: Mapping[Key, Weights], denominator: int) -> int:
    """Divide the weights in place by a large factor that they share with `denominator`, and give the rest.

    Such factors come from adding up parts that have different denominators.
    """
    shared, weights = denominator, chain.from_iterable(map(dict.values, rows.values()))
    least, at_a_time = max(_WORD, denominator.bit_length() // 8), 4
    while shared.bit_length() > least and (some := list(islice(weights, at_a_time))):
        shared, at_a_time = math.gcd(shared, *some), min(4 * at_a_time, BATCH)
    if shared.bit_length() <= least:
        return denominator
    for row in rows.values():
        for dealt in row:
            row[dealt] //= shared
    return denominator // shared


def _note(names: Iterable[str], size: int) -> None:
    """Tell the meter of a large table, so that it can say what grew if the steps run out."""
    if size > _MANY:
        meter().grown = f"{described(names)} had grown to {size:,}"


def described(names: Iterable[str]) -> str:
    """A table with these names, as a message calls it."""
    held = dict.fromkeys(filter(None, map(source_name, names)))
    return "the table of states for " + (", ".join(held) or "its draws")


def source_name(name: str) -> str:
    """The user's name that a name of the core is, or holds a summary of. "" if there is none."""
    return shown_name(name.partition("#")[0])


def shown_name(name: str) -> str:
    """The user's own name for a name of the core, or "" if there is none."""
    return "" if "#" in name else name.partition("·")[0]
