"""The round of a game with state as a table: from each state, the chance of each result and next state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.advice import Text, Tip
from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.exact.state.endings import Ending, Endings, Start
from oddsmith.exact.states import DOUBTFUL, Key
from oddsmith.exact.steps import Successors
from oddsmith.limits import meter
from oddsmith.model.values import Names, Value


class Move(NamedTuple):
    """One way for a round to go."""

    after: int
    """The state in which the next round starts."""
    result: Value
    gains: Key
    """What each name that is kept out of the states holds at the end. A tally starts at 0, so it is the gain.
    """


class UnfollowedError(LimitError):
    """The next state, or its chance, depends on a number that is not listed."""


class RoundTable:
    """The moves of each state, found when they are asked for. States are numbered as they are met."""

    start = 0

    def __init__(self, endings: Endings, first: Names, outside: Names) -> None:
        """`first` has the starting value of each name that `endings` takes.

        Those that are `outside` are no part of a state. Every round starts with the value that they have
        there.
        """
        self._endings, self._all, self._outside = endings, tuple(first), outside
        self.names = tuple(name for name in first if name not in outside)
        self.states = [Start(tuple(first[name] for name in self.names), 0)]
        self._numbers = {self.states[0]: self.start}
        self._moves: dict[int, Successors[Move]] = {}
        self._parts: dict[Key, tuple[Key, Key]] = {}

    def values(self, state: int) -> Names:
        """What `names` hold in a state."""
        return dict(zip(self.names, self.states[state].values, strict=True))

    def moves(self, states: Sequence[int]) -> list[Successors[Move]]:
        """The moves of each state. Those that are asked for together share the work."""
        new = [state for state in dict.fromkeys(states) if state not in self._moves]
        for state, endings in zip(new, self._endings(list(map(self.start_of, new))), strict=True):
            ways = {self._move(ending): weight for ending, weight in endings.ways.items()}
            if len(ways) < len(endings.ways) or sum(ways.values()) != endings.over:
                raise _unfollowed()
            self._moves[state] = Successors(ways, endings.over)
        meter().check("states", len(self.states), "the game can be in {} states")
        return [self._moves[state] for state in states]

    def number_of(self, names: Names, dealt: int) -> int:
        """The state, already met, in which `self.names` hold what they do in `names`."""
        return self._numbers[Start(tuple(map(names.__getitem__, self.names)), dealt)]

    def start_of(self, state: int, changes: Names | None = None) -> Start:
        """The start of a round in this state, perhaps with some names changed."""
        names = self.values(state) | self._outside | (changes or {})
        return Start(tuple(map(names.__getitem__, self._all)), self.states[state].dealt)

    def _move(self, ending: Ending) -> Move:
        grade, values, dealt, result = ending
        if values not in self._parts:
            if grade == DOUBTFUL or type(values) is not tuple:
                raise _unfollowed()
            names = dict(zip(self._all, values, strict=True))
            self._parts[values] = tuple(map(names.get, self.names)), tuple(map(names.get, self._outside))
        inside, gains = self._parts[values]
        if grade == DOUBTFUL or (grade and is_abstract(inside)):
            raise _unfollowed()
        if (after := Start(inside, dealt)) not in self._numbers:
            self._numbers[after] = len(self.states)
            self.states.append(after)
        return Move(self._numbers[after], result, gains)


def _unfollowed() -> UnfollowedError:
    return UnfollowedError("the next round depends on how an endless loop turns out", Text(Tip.SIMULATE))
