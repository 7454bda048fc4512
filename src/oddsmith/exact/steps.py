"""One step of play: from a state to its weighted successors.

`successors` finds them for any statements, from many starting states in one run. A `Step` remembers them by
just the values that they depend on, and applies them to whole tables.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, repeat
from operator import mul
from typing import Generic, TypeAlias, TypeVar

from oddsmith.exact.states import BATCH, GRADE, ORIGINS, ROW_COST, Batch, Key, States
from oddsmith.limits import meter
from oddsmith.model.nodes import Body
from oddsmith.model.values import Names

Runner: TypeAlias = Callable[[Body, States], dict[int | None, States]]
"""Runs statements, and gives the states that leave by each label, or by None at the bottom."""
Result = TypeVar("Result", bound=Hashable)


@dataclass
class Successors(Generic[Result]):
    """What can follow one state. Each result has the chance `ways[result] / over`."""

    ways: dict[Result, int]
    over: int


def successors(
    run: Runner,
    body: Body,
    names: tuple[str, ...],
    starts: Sequence[tuple[Key, int]],
    result: Callable[[int | None, Names, int], Result],
) -> Iterator[Successors[Result]]:
    """What `body` leads to from each of `starts`, in lowest terms.

    A start is a state over `names`, with its dealt counts. `result` says what the caller wants to know of an
    ending, from the label that it leaves by, its names and its dealt counts.

    The starts go through `body` together, as one table. Each marks its weights with its own number, beside
    the dealt counts, where the script cannot see it. So states that meet on the way are run only once.
    """
    for first in range(0, len(starts), ORIGINS):
        some = starts[first : first + ORIGINS]
        rows: dict[Key, dict[int, int]] = {}
        for origin, (key, dealt) in enumerate(some):
            rows.setdefault(key, {})[dealt + origin] = 1
        leaving = run(body, States(names, rows, 1))
        over = math.lcm(*(states.denominator for states in leaving.values()))
        found: list[dict[Result, int]] = [{} for _ in some]
        for label, states in leaving.items():
            scale = over // states.denominator
            meter().spend(100 + 20 * len(states.rows) + 10 * states.size)
            for after, weights in states:
                last = None
                for marked, weight in weights.items():
                    origin = marked % ORIGINS
                    if (dealt := marked - origin) != last:
                        last, outcome = dealt, result(label, after, dealt)
                    ways = found[origin]
                    ways[outcome] = ways.get(outcome, 0) + weight * scale
        for ways in found:
            shared = math.gcd(over, *ways.values())
            yield Successors(
                ways if shared == 1 else {r: w // shared for r, w in ways.items()}, over // shared
            )


class Step(ABC):
    """A random step that deals no cards. Its successors depend only on a state's grade and on `reads`.

    A successor is a new grade and a value for each of `sets`. Every other name stays as it is.
    """

    def __init__(self, reads: Iterable[str], sets: Iterable[str]) -> None:
        self.reads, self.sets = (GRADE, *reads), (GRADE, *sets)
        self.known: dict[Key, Successors[Key]] = {}
        """The successors that have been worked out, by the values of `reads`."""

    @abstractmethod
    def work_out(self, batch: Batch, rows: Sequence[int]) -> Iterable[Successors[Key]]:
        """The successors of each of these rows."""

    def after(self, batch: Batch, keep: Collection[str]) -> Iterator[Batch]:
        """The successors of every state of `batch`, a few thousand at a time, with the names in `keep`."""
        first: dict[Key, int] = {}
        alike = list(map(first.setdefault, batch.keys(self.reads), range(len(batch.weights))))
        if new := {key: row for key, row in first.items() if key not in self.known}:
            self.known.update(zip(new, self.work_out(batch, list(new.values())), strict=True))
        over = math.lcm(*{self.known[key].over for key in first})
        values, ways = dict[int, Collection[Key]](), dict[int, Iterable[int]]()
        for key, row in first.items():
            each = self.known[key]
            values[row], ways[row] = each.ways, each.ways.values()
            if each.over != over:
                ways[row] = list(map(mul, each.ways.values(), repeat(over // each.over)))
        counts = list(map(len, map(values.__getitem__, alike)))
        ends = list(accumulate(counts))
        what = f"this draw has {ends[-1]:,} results from {len(ends):,} states: {{}} steps"
        meter().check("steps", ends[-1] * ROW_COST, what)
        kept = {
            name: column for name, column in batch.columns.items() if name in keep and name not in self.sets
        }
        unchanged, start = Batch(kept, batch.weights, batch.dealt, batch.over), 0
        while start < len(ends):
            stop = min(bisect_left(ends, ends[start] + BATCH) + 1, len(ends))
            copies = unchanged.at(
                list(chain.from_iterable(map(repeat, range(start, stop), counts[start:stop])))
            )
            drawn = zip(*chain.from_iterable(map(values.__getitem__, alike[start:stop])))  # noqa: B905
            times = chain.from_iterable(map(ways.__getitem__, alike[start:stop]))
            columns = {**copies.columns, **dict(zip(self.sets, drawn, strict=True))}
            weights = list(map(mul, copies.weights, times))
            yield Batch(columns, weights, copies.dealt, batch.over * over).only(columns)
            start = stop
