"""Telling, during the search for a loop's states, that they will never run out.

It is a heuristic. A false alarm gives no wrong figure: the loop is then listed without being solved as a
chain.
"""

from collections.abc import Collection, Iterable
from functools import cached_property

from oddsmith.exact.loops.passes import LoopState, Passes
from oddsmith.exact.loops.probes import decided_endings, rays_past_records
from oddsmith.exact.loops.shapes import linear_names
from oddsmith.exact.states import Key
from oddsmith.model.traversal import deals
from oddsmith.probability.markov import State

_SETTLING_PASSES = 4


class GrowthDetector:
    """Watches a breadth-first search, in which each level is one more pass.

    Leave out the names that may be growing, and what is left of a state is its **phase**. After more passes
    than there are phases, play has gone round a cycle of them. If those names still grow, they do so on a
    cycle, and only a test could stop them.
    """

    def __init__(self, passes: Passes) -> None:
        self._passes, self._made = passes, 0
        self._states: list[LoopState] = []
        self._made_then = self._found_then = 0
        """The passes made and the states found at the last check. Checks get rarer, so they cost little."""

    @cached_property
    def _untested(self) -> frozenset[str]:
        return linear_names(self._passes.loop, jointly=False).intersection(self._passes.carried)

    def is_endless(self, found: Iterable[State]) -> bool:
        """Take in the new states of one more level, and judge."""
        self._states += (going for going in map(self._passes.meaning, found) if isinstance(going, LoopState))
        self._made += 1
        if 2 * self._made < 3 * self._made_then and len(self._states) < 3 * self._found_then:
            return False
        is_endless = self._made > _SETTLING_PASSES and (self._untested_grow() or self._tested_grow())
        self._made_then, self._found_then = self._made, len(self._states)
        return is_endless

    def _untested_grow(self) -> bool:
        """Whether the phases ran out long ago, so that only untested names are making new states.

        Names that only swap places or signs take new values for a while too, which is allowed for.
        """
        most = self._made // (2 + len(self._untested) ** 2) - 1
        return bool(self._untested) and self._phases(self._untested, most) is not None

    def _tested_grow(self) -> bool:
        """Whether some names have set records since the last check, and no test will ever notice them."""
        if deals((passes := self._passes).loop.body):
            return False
        rays = rays_past_records(passes.carried, [going.values for going in self._states], self._found_then)
        rays = {name: ray for name, ray in rays.items() if name not in self._untested}
        phases = rays and self._phases(self._untested.union(rays), self._made_then - _SETTLING_PASSES)
        return bool(phases) and all(decided_endings(passes, passes.names(x) | rays) for x in phases or ())

    def _phases(self, without: Collection[str], most: int) -> Collection[LoopState] | None:
        """One state of each phase, or None if there are more than `most`."""
        kept = [i for i, name in enumerate(self._passes.carried) if name not in without]
        phases: dict[Key, LoopState] = {}
        for going in self._states:
            phases[going.dealt, *[going.values[i] for i in kept]] = going
            if len(phases) > most:
                return None
        return phases.values()
