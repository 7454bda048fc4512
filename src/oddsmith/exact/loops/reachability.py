"""Finding the states that a loop can reach, and seeing early that they are endless or too many."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from oddsmith.exact.loops.passes import LoopState, Passes
from oddsmith.exact.states import Key
from oddsmith.limits import meter
from oddsmith.probability.markov import Node, State
from oddsmith.probability.numbers import Bound

NodeOf: TypeAlias = Callable[[State], Node | None]

_SETTLING_PASSES = 20
_SAMPLE = 20


class GrowthDetector:
    """Watches the states that are new after each pass."""

    def __init__(self, passes: Passes) -> None:
        self._passes, self._made = passes, -1
        self._controls, self._phases = set[Key](), set[Key]()
        self._highest: Bound = -math.inf

    def is_endless(self, found: Iterable[State]) -> bool:
        """They are if new ones keep coming after far more passes than there are ways to be steered."""
        new = [going for going in map(self._passes.meaning, found) if isinstance(going, LoopState)]
        self._made += 1
        self._controls.update(map(self._passes.control, new))
        return self._keeps_rising(new) or self._made > 4 * len(self._controls) + _SETTLING_PASSES

    def _keeps_rising(self, new: list[LoopState]) -> bool:
        """A count that sets a record after more passes than there are phases has risen on a circuit."""
        if not (shape := self._passes.countdown):
            return False
        self._phases.update(self._passes.control(going, without=shape.counters) for going in new)
        before = self._highest
        self._highest = max(before, *(shape.left(self._passes.names(going)) for going in new))
        return self._highest > before and self._made > len(self._phases) + _SETTLING_PASSES


def reachable(
    start: Iterable[State], node_of: NodeOf, is_endless: Callable[[Iterable[State]], bool] = lambda _: False
) -> dict[State, Node] | None:
    """The states that play can reach, or None once they are seen to be endless."""
    nodes: dict[State, Node] = {}
    level = list(start)
    while found := dict(_nodes_of(level, node_of)):
        if is_endless(found):
            return None
        nodes |= found
        level = list(
            {move.target: None for node in found.values() for move in node.moves if move.target not in nodes}
        )
        meter().check("loop_states", len(nodes), "this loop has at least {} states")
    return nodes


def _nodes_of(level: list[State], node_of: NodeOf) -> Iterator[tuple[State, Node]]:
    """Give up early if the first of many show that all of them would cost far too much."""
    for done, state in enumerate(level):
        if done == _SAMPLE:  # The very first may pay for work that the others share.
            start = meter().steps
        if done == 2 * _SAMPLE:
            meter().check(
                "steps", (meter().steps - start) * len(level) // _SAMPLE, "one pass would take {} steps"
            )
        if node := node_of(state):
            yield state, node
