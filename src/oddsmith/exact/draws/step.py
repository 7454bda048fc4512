"""One draw applied to a table of states: the part that rolling and dealing share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from oddsmith.errors import Fault
from oddsmith.exact.bounds.affine_forms import ANYTHING, is_abstract, is_endless
from oddsmith.exact.bounds.evaluator import abstract_value, possible_truths
from oddsmith.exact.draws import poker
from oddsmith.exact.draws.methods import DrawnPool
from oddsmith.exact.draws.pools import SKIPPED, Summary, attempt, summarise, summary_of
from oddsmith.exact.states import CONCRETE, DOUBTFUL, GRADE, ROW_COST, Key, States, StatesBuilder, Weights
from oddsmith.limits import meter
from oddsmith.model.evaluator import compiled, reducer_of
from oddsmith.model.nodes import Draw, Fold
from oddsmith.model.values import Names, Value


class Face(NamedTuple):
    """One thing that a draw can give, with its weight."""

    value: Value
    weight: int
    grade: int = CONCRETE
    unit: int = 0
    """What dealing it adds to the packed dealt counts."""


class DrawStep(ABC):
    """Applies one `Draw` to each state. `targets` are the names that it sets, and `folds` its summaries."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.targets = [let.name for let in draw.lets]
        self.folds = [let.value for let in draw.lets if isinstance(let.value, Fold)]
        self.reads = sorted(draw.reads)
        self._to_do = 0

    @abstractmethod
    def from_state(self, names: Names, weights: Weights, into: StatesBuilder) -> None:
        """Add the states that follow one state. `names` may be changed."""

    def apply(self, states: States, into: StatesBuilder) -> None:
        """Add the states that follow `states`. A draw that depends on an abstract value gives `ANYTHING`."""
        self._to_do = states.size
        for names, weights in states:
            grade = names[GRADE]
            # What is left of a deck is not known in a doubtful state.
            lost = grade and (is_abstract(self.read(names)) or (self.draw.deals and grade == DOUBTFUL))
            try:
                if not lost:
                    self.from_state(dict(names), weights, into)
            except Fault as fault:
                if not (lost := grade == DOUBTFUL):
                    raise fault.given(names) from None
            if (
                lost
                and self.draw.deals
                and self.draw.count
                and is_endless(abstract_value(self.draw.count, names))
            ):
                meter().unchecked.add(self.draw.span)
            if lost:
                unknown = dict.fromkeys(self.targets, ANYTHING)
                into.add(names | unknown | {GRADE: DOUBTFUL if self.draw.deals else grade}, weights)
            self._to_do -= len(weights)

    def read(self, names: Names) -> Key:
        """The values on which the outcomes depend."""
        return tuple([names[name] for name in self.reads])

    def foresee(self, outcomes: int) -> None:
        """Refuse early if the states still to come would cost too much, with this many outcomes each.

        That can be told only if the draw reads no name but its deck's stock.
        """
        if len(self.reads) == self.draw.deals:
            what = f"this draw has {outcomes:,} results from each of {self._to_do:,} states: {{}} steps"
            meter().check("steps", outcomes * self._to_do * ROW_COST, what)

    def summarised(self, pool: DrawnPool, faces: Sequence[Face], names: Names) -> Mapping[Key, Weights]:
        """The weight of each joint result of the draw's summaries, by what it adds to the dealt counts."""
        meter().spend(len(faces) * (len(self.folds) + 1) * 10)
        summaries = [
            Summary(attempt(reducer_of, fold, names), tuple(map(item_of(fold, names), faces)))
            for fold in self.folds
        ]
        if not pool.count:
            return {tuple(summary_of(summary.reducer, []) for summary in summaries): {0: 1}}
        weights, units = [face.weight for face in faces], [face.unit for face in faces]
        if self.draw.deals and weights == [1] * 52 and not any(units):
            deck = tuple(face.value for face in faces)
            if hands := poker.summarise(summaries, deck, pool.count):
                return hands
        return summarise(pool, summaries, weights, units)


def item_of(fold: Fold, names: Names) -> Callable[[Face], Value]:
    """A function that gives the item which `fold` takes from a face, or `SKIPPED`, or a `Failure`."""
    item, where, local = compiled(fold.item), fold.where and compiled(fold.where), dict(names)

    def plain() -> Value:
        return item(local) if not where or where(local) else SKIPPED

    def of(face: Face) -> Value:
        local[fold.member] = face.value
        if face.grade == CONCRETE:
            return attempt(plain)
        wanted = possible_truths(fold.where, local) if fold.where else [True]
        return ANYTHING if len(wanted) > 1 else abstract_value(fold.item, local) if wanted[0] else SKIPPED

    return of
