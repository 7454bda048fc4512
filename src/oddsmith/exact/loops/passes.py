"""A loop as a Markov chain: one pass of its body is one step.

The chain is built lazily. The body is run, by the ordinary engine, from one state at a time, with the
accumulators at 0. What they hold after the pass is then the gain of that move.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from oddsmith.exact.bounds.affine_forms import detached, is_abstract
from oddsmith.exact.loops.expansion import Gain, gain_of
from oddsmith.exact.loops.shapes import countdown, non_control_names
from oddsmith.exact.states import ABSTRACT, CONCRETE, DOUBTFUL, GRADE, Key, States, shown_name
from oddsmith.limits import meter
from oddsmith.model.nodes import Body, Loop
from oddsmith.model.traversal import deals
from oddsmith.model.values import Names, Value
from oddsmith.probability.markov import ChainMove, State, TransitionRow

Runner: TypeAlias = Callable[[Body, States], dict[int | None, States]]
"""Runs statements, and gives the states that leave by each label, or by None at the bottom."""


class LoopState(NamedTuple):
    """A transient state of the chain: where play stands at the top of a pass."""

    values: Key
    """The values of `Passes.carried`, in that order."""
    dealt: int
    """The packed counts of the cards dealt. It is 0 if the loop does not deal."""


class ExitState(NamedTuple):
    """An absorbing state: the loop has left the block `label`, with these names still needed after it."""

    label: int
    names: tuple[tuple[str, Value], ...]
    dealt: int
    grade: int = CONCRETE


LOST = 0
"""The absorbing state for cases that cannot be followed, as when the next pass depends on an abstract value.
"""


class Passes:
    """The chain of one loop. `node(state)` gives a state's moves, and `gain(added)` a move's `Gain`.

    `carried` are the names that make up a state. States are numbered as they are met, which makes them quick
    to look up: `number` and `meaning` convert each way. `gains` collects every gain met so far.
    """

    def __init__(self, loop: Loop, carried: Sequence[str], accumulators: Sequence[str], run: Runner) -> None:
        self.loop, self.carried, self.accumulators = loop, carried, accumulators
        self.countdown = None if deals(loop.body) else countdown(loop)
        self.gains: set[Gain] = set()
        self._run, self._non_control = run, non_control_names(loop)
        self._meanings: list[LoopState | ExitState | None] = [None]
        self._numbers: dict[LoopState | ExitState, int] = {}
        self.gain = cache(self._new_gain)
        self.node = cache(self._node)

    def number(self, meaning: LoopState | ExitState) -> int:
        if meaning not in self._numbers:
            self._numbers[meaning] = len(self._meanings)
            self._meanings.append(meaning)
        return self._numbers[meaning]

    def meaning(self, state: State) -> LoopState | ExitState | None:
        assert isinstance(state, int)
        return self._meanings[state]

    def names(self, going: LoopState) -> Names:
        return dict(zip(self.carried, going.values, strict=True))

    def control(self, going: LoopState, without: Collection[str] = ()) -> Key:
        """The part of a state that affects control flow, leaving out the names in `without` too."""
        names = self.names(going)
        return going.dealt, *(names[x] for x in names if x not in self._non_control and x not in without)

    def widest(self) -> str:
        """A hint for an error message: which name has taken the most values."""
        columns = zip(
            *(meaning.values for meaning in self._meanings if isinstance(meaning, LoopState)), strict=True
        )
        counts = {
            shown_name(name): len(set(column)) for name, column in zip(self.carried, columns, strict=True)
        }
        name = max(filter(None, counts), key=counts.__getitem__, default="")
        return f'What grew most is "{name}", which took {counts[name]:,} values.' if name else ""

    def _node(self, state: State) -> TransitionRow | None:
        """The moves of one pass from `state`, in lowest terms. None if `state` is absorbing."""
        if not isinstance(going := self.meaning(state), LoopState):
            return None
        start = States.of(self.names(going) | dict.fromkeys(self.accumulators, 0), going.dealt)
        leaving = self._run(self.loop.body, start)
        denominator = math.lcm(*(states.denominator for states in leaving.values()))
        moves: dict[tuple[int, Key], int] = defaultdict(int)
        nothing = (0,) * len(self.accumulators)
        for label, states in leaving.items():
            scale = denominator // states.denominator
            meter().spend(300 + 30 * states.size)
            for names, weights in states:
                added = tuple([names.pop(name, 0) for name in self.accumulators])
                for dealt, weight in weights.items():
                    target = self._target(label, names, dealt) if self.gain(added) else LOST
                    moves[target, added if target != LOST else nothing] += weight * scale
        shared = math.gcd(denominator, *moves.values())
        found = [
            ChainMove(target, weight // shared, gain)
            for (target, added), weight in moves.items()
            if (gain := self.gain(added))
        ]
        return TransitionRow(denominator // shared, found)

    def _new_gain(self, added: Key) -> Gain | None:
        if gain := gain_of(added):
            self.gains.add(gain)
        return gain

    def _target(self, label: int | None, names: Names, dealt: int) -> int:
        """The number of the state in which a pass ends. A `label` of None means that the loop goes on."""
        grade = names[GRADE]
        if label is None:
            values = tuple([names.get(name) for name in self.carried])
            return (
                LOST
                if grade == DOUBTFUL or (grade and is_abstract(values))
                else self.number(LoopState(values, dealt))
            )
        held = tuple((name, detached(value)) for name, value in names.items() if name != GRADE)
        return self.number(
            ExitState(label, held, dealt, grade if grade != ABSTRACT or is_abstract(held) else CONCRETE)
        )
