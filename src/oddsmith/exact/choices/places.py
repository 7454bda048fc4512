"""A round as a flow chart, whose boxes are the **places** at which a situation can stand.

A place runs a few statements. The solver works each place out once for each set of values that it reads, so
places are kept small: a statement joins the one before it only if it reads nothing new.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from oddsmith.model.nodes import (
    GOAL,
    NO_EXITS,
    Block,
    Body,
    Choice,
    Draw,
    Exit,
    If,
    Let,
    Loop,
    Statement,
    writes,
)
from oddsmith.model.slices import Live, sliced_for
from oddsmith.model.traversal import draws, statements

Targets: TypeAlias = Mapping[int | None, int]
"""The place that follows each label's block, and under None the place that comes next."""
DONE, END = 0, 1
"""The two last places. `END` runs nothing, and leaves only what is valued at `DONE`."""
_OTHERWISE = -(2**62)


@dataclass(frozen=True, eq=False)
class Place:
    """A few statements that run together, and the places to which they lead."""

    body: Body
    """Only its first statement may be a draw that the player sees or makes."""
    targets: Targets
    live: Live
    """The names that may be read from here on."""
    needs: Live = frozenset()
    """Those that decide what this place does."""
    is_head: bool = False
    """Whether a loop comes back to it."""

    @cached_property
    def seen(self) -> Draw | None:
        """The open draw or the choice with which it starts. A place that has none is **silent**."""
        return next((s for s in self.body[:1] if isinstance(s, Draw) and not s.is_hidden), None)

    @cached_property
    def choice(self) -> Choice | None:
        return self.seen.source if self.seen and isinstance(self.seen.source, Choice) else None

    @cached_property
    def writes(self) -> Live:
        """The names that it may set, with the stock of each deck that it deals from."""
        return writes(self.body).union(draw.deck.stock for draw in draws(self.body) if draw.deck)


class FlowChart:
    """The places of a slice, by number. Of several that wait, the one with the highest number runs first.

    Numbers fall as play goes on, except that a loop's head comes below the rest of its pass. So all that is
    in one pass moves together, and paths that have parted meet again.
    """

    def __init__(self, body: Body, results: Live) -> None:
        self.places = [Place((), {}, results), Place((), {None: DONE}, results, results)]
        self.start = self._of(body, {None: END})
        self.ahead = {number for number, place in enumerate(self.places) if place.choice}
        """The places from which a choice may still come. The others are the round's **playout**."""
        while more := {
            number
            for number, place in enumerate(self.places)
            if number not in self.ahead and not self.ahead.isdisjoint(place.targets.values())
        }:
            self.ahead |= more

    def live_at(self, numbers: Iterable[int]) -> Live:
        return frozenset().union(*(self.places[number].live for number in numbers))

    def _of(self, body: Body, targets: Targets) -> int:
        """Add the places of `body`, last first, and give the number of its first."""
        following = targets[None]
        for run in reversed(list(_runs(body))):
            following = self._of_run(run, {**targets, None: following})
        return following

    def _of_run(self, run: Body, targets: Targets) -> int:
        match run:
            case (Exit(label),):
                return targets[label]
            case (Block(label, inner) as block,) if not _is_whole(block):
                return self._of(inner, {**targets, label: targets[None]})
            case (If(_, then, otherwise) as branch,) if not _is_whole(branch):
                no, yes = self._of(otherwise, targets), self._of(then, targets)
                test = replace(branch, then=(), otherwise=(Exit(_OTHERWISE),))
                return self._of_run((test,), {None: yes, _OTHERWISE: no})
            case (Loop(inner) as loop,) if not _is_whole(loop):
                head = len(self.places)
                self.places.append(Place((), {}, self._live_before(run, targets)))
                self.places[head] = replace(
                    self.places[self._of(inner, {**targets, None: head})], is_head=True
                )
                return head
        taken = {label: targets[label] for label in (None, *run[-1].exits)}
        live, needs = self._live_before(run, taken), self._live_before(run, taken, among=writes(run))
        self.places.append(Place(run, taken, live, needs))
        return len(self.places) - 1

    def _live_before(self, run: Body, targets: Targets, among: Live | None = None) -> Live:
        """The names that `run` needs to give those that are live after it, or only those `among` these."""
        after = {label: self.places[target].live for label, target in targets.items()}
        after = {label: live if among is None else live & among for label, live in after.items()}
        exits = {label: live for label, live in after.items() if label is not None}
        return sliced_for(run, after[None], exits)[1]


def _is_whole(statement: Statement) -> bool:
    """Whether a statement runs at one place: a draw, one that draws nothing, or a loop that is hidden."""
    if isinstance(statement, Loop):
        return all(draw.is_hidden for draw in draws(statement.body))
    return isinstance(statement, Draw) or not any(
        isinstance(s, Draw | Loop) for s in statements((statement,))
    )


def _runs(body: Body) -> Iterator[Body]:
    """`body`, cut into the statements of each place. A statement that is not whole stands alone."""
    run: Body = ()
    for statement in _flattened(body):
        if run and not _may_follow(statement, run):
            yield run
            run = ()
        run = (*run, statement)
    if run:
        yield run


def _flattened(body: Body) -> Iterator[Statement]:
    for statement in body:
        is_bundle = isinstance(statement, Block) and statement.label == NO_EXITS
        yield from _flattened(statement.inner) if is_bundle else [statement]


def _may_follow(statement: Statement, run: Body) -> bool:
    """Whether `statement` can join the place of `run`, without making it read any more names."""
    if not _is_whole(run[0]) or run[-1].exits or draws((statement,)):
        return False
    if statement.writes and not isinstance(statement, Let):  # It might leave old values, and so reads them.
        return False
    at_hand = writes(run).union(*(earlier.reads for earlier in run))
    # A gain is added to the value of what follows, so it cannot be among the options of a choice.
    return _is_whole(statement) and statement.reads <= at_hand and GOAL not in statement.writes
