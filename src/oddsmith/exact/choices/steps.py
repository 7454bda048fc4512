"""One place, run on many situations at once.

Situations that stand at the same places, and know the same names, have one **layout**. They are held as
columns of numbers: one for each known name, one for each belief, and the shoe. A **step** works out the moves
once for each combination of what its place reads, and copies the other columns. It reads known names
through its **views**, which are the largest expressions that read nothing else. So a comparison of
`total(hand)` with a hidden card is worked out for each total, and not for each hand.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oddsmith.errors import Fault
from oddsmith.exact.arrays import Array, numbered
from oddsmith.exact.choices.arrays import Numbering
from oddsmith.exact.choices.cases import PLACE
from oddsmith.exact.choices.knowledge import GAIN, Belief, Knowledge, Move
from oddsmith.exact.choices.places import END, Place
from oddsmith.exact.choices.shoes import Cards
from oddsmith.exact.pace import check_items
from oddsmith.limits import meter
from oddsmith.model.evaluator import compiled
from oddsmith.model.nodes import GOAL, Do, Draw, Expr, Fold, Let, Name, Node, writes
from oddsmith.model.slices import Live
from oddsmith.model.values import Names, Value

_FORK_COST, _BELIEF_COST = 200, 200


class Layout(NamedTuple):
    """Where some situations stand, and which columns they have."""

    places: frozenset[int]
    known: tuple[str, ...]
    beliefs: tuple[tuple[str, ...], ...]
    """The names of each."""
    is_asked: bool = False
    """Whether the player has seen the choice at these places, and so now chooses."""


class Columns(NamedTuple):
    """Some situations with one layout."""

    known: dict[str, Array]
    beliefs: list[Array]
    shoes: Array

    def flat(self) -> list[Array]:
        return [self.shoes, *self.known.values(), *self.beliefs]

    @classmethod
    def joined(cls, parts: list[Columns]) -> Columns:
        shoes, *columns = map(np.concatenate, zip(*(part.flat() for part in parts), strict=True))
        return cls(dict(zip(parts[0].known, columns, strict=False)), columns[len(parts[0].known) :], shoes)

    def at(self, rows: Array) -> Columns:
        known = {name: column[rows] for name, column in self.known.items()}
        return Columns(known, [column[rows] for column in self.beliefs], self.shoes[rows])


class Outcome(NamedTuple):
    """The effect of a move, as the numbers that it puts in columns. Many moves have the same."""

    change: Layout
    """The layout of just the columns that it gives."""
    numbers: tuple[int, ...]
    cards: Cards
    is_gain: bool


@dataclass(frozen=True)
class Fork:
    """The moves from all the situations that look the same to a step."""

    known: Names
    beliefs: Sequence[Belief]
    """These two are what the step reads of one of those situations."""
    labels: list[Value]
    outcomes: list[int]
    shares: list[int]
    over: int
    """What each share is to be divided by."""
    is_certain: bool
    """Whether it has one move, which shows nothing and weighs 1."""


class Codebook:
    """The values and beliefs that the numbers in columns stand for."""

    def __init__(self) -> None:
        self.values: dict[str, Numbering[Value]] = defaultdict(Numbering)
        self.beliefs = Numbering[Belief]()


def touched(knowledge: Knowledge, layout: Layout) -> tuple[Live, list[int]]:
    """The known names that the next step of a layout needs, and the positions of the beliefs that it does."""
    places = knowledge.chart.places
    running = [places[number] for number in knowledge.running(layout.places)]
    live = knowledge.chart.live_at(layout.places)
    written = frozenset().union(*(place.writes for place in running))
    needs = frozenset().union(
        *(place.needs for place in running), written & live if len(layout.places) > 1 else ()
    )
    is_ahead = not knowledge.chart.ahead.isdisjoint(layout.places)
    return needs.intersection(layout.known), [
        position
        for position, names in enumerate(layout.beliefs)
        if not (needs | written | {PLACE}).isdisjoint(names)
        or END in layout.places
        # Beliefs about names that are dead are added up, so that they keep no situations apart.
        or (is_ahead and live.isdisjoint(names))
    ]


class Step:
    """The moves from some places, for any layout that has these known names and beliefs among its own."""

    def __init__(self, knowledge: Knowledge, codebook: Codebook, layout: Layout) -> None:
        self._knowledge, self._codebook, self.layout = knowledge, codebook, layout
        running = [knowledge.chart.places[number] for number in knowledge.running(layout.places)]
        is_sure = not layout.beliefs and len(layout.places) == 1
        self.chooses = layout.is_asked or (is_sure and running[0].choice is not None)
        """A player who is sure of all that a choice reads learns nothing by being asked."""
        self._key = _Key(_read(running, layout), codebook)
        self._forks: dict[tuple[int, ...], Fork] = {}
        self.outcomes = Numbering[Outcome]()

    def forks(self, situations: Columns) -> tuple[list[Fork], Array]:
        """The different forks of these situations, and the position of each one's among them."""
        keys = self._key.columns(situations) + situations.beliefs
        positions, rows = numbered(*(keys := keys or [np.zeros_like(situations.shoes)]))
        some = situations.at(rows)
        known = {name: some.known[name].tolist() for name in self.layout.known}
        different = list(zip(*(column[rows].tolist() for column in keys), strict=True))
        new, start = [i for i, key in enumerate(different) if key not in self._forks], meter().steps
        with self._knowledge.within(lambda: situations.shoes[positions == i]):
            for done, i in enumerate(new, 1):
                names = {name: self._codebook.values[name].things[known[name][i]] for name in known}
                beliefs = [self._codebook.beliefs.things[column[i]] for column in some.beliefs]
                self._forks[different[i]] = self._fork(names, beliefs)
                check_items(start, done, len(new))
        return [self._forks[key] for key in different], positions

    def _fork(self, known: Names, beliefs: list[Belief]) -> Fork:
        gains = self._knowledge.chart.places[END].live == {GOAL}
        moves = self._knowledge.moves(self.layout.places, known, beliefs, self.chooses, gains)
        meter().spend(_FORK_COST + _BELIEF_COST * sum(len(move.beliefs) for move in moves))
        over = math.lcm(*(int(move.share.denominator) for move in moves))
        outcomes = [self.outcomes[self._outcome(move)] for move in moves]
        shares = [int(move.share * over) for move in moves]
        is_certain = shares == [over] and not any(moves[0].cards) and moves[0].label is None
        return Fork(known, beliefs, [move.label for move in moves], outcomes, shares, over, is_certain)

    def _outcome(self, move: Move) -> Outcome:
        values, beliefs = self._codebook.values, self._codebook.beliefs
        numbers = [values[name][value] for name, value in move.known.items()]
        numbers += map(beliefs.__getitem__, move.beliefs)
        change = Layout(move.places, tuple(move.known), tuple([b.names for b in move.beliefs]), move.is_asked)
        return Outcome(change, tuple(numbers), move.cards, move.label is GAIN)


class _Key:
    """Some views, whose values are all that matters of the known names."""

    def __init__(self, views: Iterable[Expr], codebook: Codebook) -> None:
        views = dict.fromkeys(views)
        self._whole = sorted(view.name for view in views if isinstance(view, Name))
        self._others = [_View(view, codebook) for view in views if view.reads.difference(self._whole)]

    def columns(self, situations: Columns) -> list[Array]:
        return [
            *map(situations.known.__getitem__, self._whole),
            *(x.column(situations) for x in self._others),
        ]


class _View:
    """An expression of known names. It is worked out once for each value of the views inside it."""

    def __init__(self, expr: Expr, codebook: Codebook) -> None:
        self._value, self._cost = compiled(expr), 10 + sum(1 for _ in expr.walk())
        self._values = {name: codebook.values[name].things for name in expr.reads}
        self._key = _Key(_views(expr, expr.reads, fewer=True), codebook)
        self._seen: dict[tuple[int, ...], int] = {}
        self._numbers = Numbering[Hashable]()

    def column(self, situations: Columns) -> Array:
        positions, rows = numbered(*(columns := self._key.columns(situations)))
        keys = list(zip(*(column[rows].tolist() for column in columns), strict=True))
        fresh = [i for i, key in enumerate(keys) if key not in self._seen]
        meter().spend(len(positions) // 16 + len(keys) + self._cost * len(fresh))
        held = (
            map(things.__getitem__, situations.known[x][rows[fresh]].tolist())
            for x, things in self._values.items()
        )
        for i, *values in zip(fresh, *held, strict=True):
            try:
                value = self._value(dict(zip(self._values, values, strict=True)))
            except (Fault, TypeError, KeyError, AttributeError):
                value = object()  # A test may guard it from these values. If none does, the step fails too.
            self._seen[keys[i]] = self._numbers[value]
        return np.array([self._seen[key] for key in keys], dtype=np.int32)[positions]


def _read(running: list[Place], layout: Layout) -> Iterator[Expr]:
    """The views through which some places read the known names of a layout."""
    for place in running:
        unchanged = frozenset(layout.known)
        for statement in place.body:
            # An old value is read as it is if it may be set in passing, or may be left as it was.
            unsure = frozenset() if isinstance(statement, Let | Draw) else statement.writes
            yield from map(Name, unchanged & unsure)
            yield from _views(statement, unchanged - unsure)
            unchanged -= statement.writes
        yield from map(Name, place.writes & (set(layout.known) if len(layout.places) > 1 else unchanged))


def _views(node: Node, free: Live, fewer: bool = False) -> Iterator[Expr]:
    """The largest expressions in `node` that read only `free` names or, with `fewer`, only some of those."""
    if isinstance(node, Name) or (
        isinstance(node, Expr) and (node.reads < free if fewer else node.reads <= free)
    ):
        yield from [node] if node.reads & free else []
    elif free & (
        {node.member} if isinstance(node, Fold) else writes(node.body) if isinstance(node, Do) else set()
    ):
        yield from map(Name, node.reads & free)
    else:
        for child in node.children:
            yield from _views(child, free, fewer)
