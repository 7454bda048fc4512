"""The outcomes of a loop, and how the tail that an expansion leaves becomes one of them.

Moments here are not divided by the chance of their cases, so they add and subtract. The tail's chance, mean
and mean square are therefore exact: those of the whole loop, less those of the listed cases.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import RandomVariable, form_of
from oddsmith.exact.bounds.sum_expansion import SumExpander
from oddsmith.exact.loops.expansion import Expansion, Gain, expand
from oddsmith.exact.loops.wide_accumulators import only_rises
from oddsmith.exact.states import Key
from oddsmith.limits import LITTLE, MUCH
from oddsmith.model.nodes import Loop
from oddsmith.model.values import Value
from oddsmith.probability.markov import State, TransitionRow
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Bound, Number


class LoopOutcome(NamedTuple):
    """With chance `weight / over`, the loop stops in state `end`, and adds `added` to its accumulators."""

    end: State
    added: Key
    weight: int
    over: int
    rounding: Number = 0
    """If it was counted in floats, the true chance may be more by this share."""


@dataclass
class LoopTruncation:
    """How far one attempt at a count expands endless loops, and a record of what stood in its way."""

    cutoff: Fraction
    """A loop is expanded until the chance that it is still running is below this."""
    unsolved: dict[Loop, LimitError | None] = field(default_factory=dict)
    """Each loop that cannot be solved as a chain: the limit that it passed, or None if its states are
    endless.
    """
    gave_up: bool = False
    """Whether some expansion stopped short of the cutoff, so that a smaller cutoff would not help."""
    sums: SumExpander | None = None
    """If this is set, the wins of reels are kept as lazy sums, and it expands them where that is needed."""
    has_unlistable_spin: bool = False
    """Whether the wins of some spin are too many to list, so that a count without lazy sums is of no use."""
    has_crowd: bool = False
    """Whether some roll was counted as a crowd, whose unlikely results are not listed."""
    outlier: int | None = None
    """If this is set, crowds give only their `outliers` for this number."""
    may_round: bool = False
    """Whether a loop that is too costly in fractions may be counted in floats."""
    rounding: Number = 0
    """If some were, each weight after them is a lower bound, and the truth is at most this share more."""

    @contextmanager
    def in_fractions(self) -> Iterator[bool]:
        """Forbid floats in the loops inside one loop, whose error would count again at each of its passes.

        It gives whether the outer loop itself may use them.
        """
        before, self.may_round = self.may_round, False
        try:
            yield before
        finally:
            self.may_round = before


def with_chance(end: State, added: Key, chance: Number) -> LoopOutcome:
    return LoopOutcome(end, added, chance.numerator, chance.denominator)


def listing(
    start: Mapping[State, int],
    moves_of: Callable[[State], TransitionRow | None],
    gains: set[Gain],
    truncation: LoopTruncation,
    by_value: Callable[[Fraction], Expansion],
) -> Expansion:
    """List the accumulators of a solved loop down to the cutoff: pass by pass, which is exact.

    If that soon proves costly, and there is one accumulator which only rises, `by_value` lists the rest.
    """
    if not (size := len(next(iter(gains)).first)):
        return Expansion(0)
    rises = only_rises(gains)
    expansion = expand(start, moves_of, size, truncation.cutoff, LITTLE if rises else MUCH)
    if expansion.gave_up and rises:
        expansion = expansion.continued(by_value(truncation.cutoff))
    truncation.gave_up |= expansion.gave_up
    return expansion


def listed_in(expansion: Expansion) -> list[LoopOutcome]:
    """The outcomes that an expansion has listed, without its tail."""
    over = expansion.denominator
    return [
        LoopOutcome(end, added, weight, over)
        for end, rows in expansion.ends.items()
        for added, weight in rows.items()
    ]


def with_tails(
    expansion: Expansion,
    totals: Mapping[State, Moments],
    gains: set[Gain],
    ranges: Sequence[Mapping[State, tuple[Bound, Bound]]] = (),
) -> list[LoopOutcome]:
    """The listed outcomes, and one for the tail at each exit state, whose accumulators are abstract.

    `totals` has the moments of all the cases at each exit state. `ranges` may give, for each accumulator, its
    least and greatest value at each exit state, to narrow the tail's range.
    """
    outcomes = listed_in(expansion)
    reaches = [expansion.reach(axis, gains) for axis in range(expansion.size)] if totals else []

    def unlisted(end: State, rest: Moments, axis: int) -> Value:
        low, high, step = reaches[axis]
        least, most = ranges[axis][end] if ranges else (-math.inf, math.inf)
        return form_of(RandomVariable(max(low, least), min(high, most), None, rest, axis, step))

    for end, total in totals.items():
        rest = Moments.total([(1, total), (-1, expansion.moments(end))], expansion.size)
        if rest.mass:
            added = tuple(unlisted(end, rest, axis) for axis in range(expansion.size))
            outcomes.append(with_chance(end, added, rest.mass))
    return outcomes
