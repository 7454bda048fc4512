"""A loop as a Markov chain: one pass of its body is one step.

The chain is built lazily. The body is run, by the ordinary engine, from many states at a time, with the
accumulators at 0. What they hold after the pass is then the gain of that move.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from oddsmith.exact.bounds.affine_forms import detached, is_abstract
from oddsmith.exact.loops.expansion import Gain, gain_of
from oddsmith.exact.states import ABSTRACT, CONCRETE, DOUBTFUL, GRADE, Key, source_name
from oddsmith.exact.steps import Runner, successors
from oddsmith.limits import meter
from oddsmith.model.nodes import Loop
from oddsmith.model.traversal import spins
from oddsmith.model.values import Names, Value
from oddsmith.probability.markov import ChainMove, State, TransitionRow

_SAMPLE = 20
"""How many states are timed to estimate the cost of a whole level of a search."""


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
        self.gains: set[Gain] = set()
        self.run = run
        self._meanings: list[LoopState | ExitState | None] = [None]
        self._numbers: dict[LoopState | ExitState, int] = {}
        self.gain = cache(self._new_gain)
        self._nodes: dict[State, TransitionRow] = {}
        self._expected: dict[State, None] = {}

    def number(self, meaning: LoopState | ExitState) -> int:
        if (number := self._numbers.setdefault(meaning, len(self._meanings))) == len(self._meanings):
            self._meanings.append(meaning)
        return number

    def meaning(self, state: State) -> LoopState | ExitState | None:
        assert isinstance(state, int)
        return self._meanings[state]

    def names(self, going: LoopState) -> Names:
        return dict(zip(self.carried, going.values, strict=True))

    @property
    def changes_its_spins(self) -> bool:
        """Whether the state changes what a spin shows, so that each state needs its own count of screens."""
        return any(spin.reads.intersection(self.carried) for spin in spins(self.loop.body))

    @property
    def advice(self) -> str:
        """A hint for a loop of spins that is too large."""
        if self.changes_its_spins:
            return (
                "Sticky wilds and the like need a count of all the screens for each value, so few will fit."
            )
        return "Cap a win after the loop, and not in its test." if spins(self.loop.body) else ""

    def widest(self) -> str:
        """A hint for an error message: which name has taken the most values."""
        columns = zip(
            *(meaning.values for meaning in self._meanings if isinstance(meaning, LoopState)), strict=True
        )
        counts = {
            source_name(name): len(set(column)) for name, column in zip(self.carried, columns, strict=True)
        }
        name = max(filter(None, counts), key=counts.__getitem__, default="")
        return f'What grew most is "{name}", which took {counts[name]:,} values.' if name else ""

    def expect(self, states: Iterable[State]) -> None:
        """Say whose moves will be asked for next, so that `node` can find them all together."""
        self._expected = dict.fromkeys(states)

    def node(self, state: State) -> TransitionRow | None:
        """The moves of one pass from `state`, in lowest terms. None if `state` is absorbing."""
        if state not in self._nodes and isinstance(self.meaning(state), LoopState):
            self._explore(self._expected if state in self._expected else [state])
        return self._nodes.get(state)

    def _explore(self, states: Iterable[State]) -> None:
        """Find the moves of all these states. If they are many, it gives up when a sample costs too much."""
        level = [
            (state, going)
            for state in states
            if state not in self._nodes and isinstance(going := self.meaning(state), LoopState)
        ]
        if len(level) > 10 * _SAMPLE:
            # States that go together share work, so what counts is how much more a larger sample costs.
            # The very first sample pays for work that all the others share.
            costs = []
            for size in (_SAMPLE, _SAMPLE, 3 * _SAMPLE):
                start = meter().steps
                self._find_moves(level[:size])
                costs.append(meter().steps - start)
                level = level[size:]
            meter().expect((costs[2] - costs[1]) / (2 * _SAMPLE) * len(level))
        self._find_moves(level)

    def _find_moves(self, level: list[tuple[State, LoopState]]) -> None:
        names, nothing = (GRADE, *self.carried, *self.accumulators), (0,) * len(self.accumulators)
        starts = [((CONCRETE, *going.values, *nothing), going.dealt) for _, going in level]
        found, gain = successors(self.run, self.loop.body, names, starts, self._ending), self.gain
        for (state, _), each in zip(level, found, strict=True):
            moves = [
                ChainMove(to, weight, of) for (to, added), weight in each.ways.items() if (of := gain(added))
            ]
            self._nodes[state] = TransitionRow(each.over, moves)

    def _ending(self, label: int | None, names: Names, dealt: int) -> tuple[int, Key]:
        """The state in which a pass ends, and what it has added to the accumulators."""
        added = tuple([names.get(name, 0) for name in self.accumulators])
        target = self._target(label, names, dealt) if self.gain(added) else LOST
        return target, added if target != LOST else (0,) * len(added)

    def gain_of(self, added: Key) -> Gain | None:
        """The gain of a pass that leaves these values in the accumulators, if its moments are known."""
        return gain_of(added)

    def _new_gain(self, added: Key) -> Gain | None:
        if gain := self.gain_of(added):
            self.gains.add(gain)
        return gain

    def _target(self, label: int | None, names: Names, dealt: int) -> int:
        """The number of the state in which a pass ends. A `label` of None means that the loop goes on."""
        grade = names[GRADE]
        if label is None:
            values = tuple(map(names.get, self.carried))
            return (
                LOST
                if grade == DOUBTFUL or (grade and is_abstract(values))
                else self.number(LoopState(values, dealt))
            )
        held = tuple(
            (name, detached(value))
            for name, value in names.items()
            if name != GRADE and name not in self.accumulators
        )
        return self.number(
            ExitState(label, held, dealt, grade if grade != ABSTRACT or is_abstract(held) else CONCRETE)
        )
