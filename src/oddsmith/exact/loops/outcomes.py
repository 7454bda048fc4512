"""How a loop can end, and with what added to its tallies."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import RandomVariable, form_of
from oddsmith.exact.bounds.sum_expansion import SumExpander
from oddsmith.exact.loops.expansion import Expansion, Gain
from oddsmith.exact.states import Key
from oddsmith.model.nodes import Loop
from oddsmith.model.values import Value
from oddsmith.probability.markov import State
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Bound, Number


class LoopOutcome(NamedTuple):
    end: State
    added: Key
    weight: int
    over: int


@dataclass
class Truncation:
    """How far endless loops are followed, and what stood in the way."""

    cutoff: Fraction
    unsolved: dict[Loop, LimitError | None] = field(default_factory=dict)
    """Each loop that can only be listed: the limit that it passed, or None if it would pass any."""
    gave_up: bool = False
    sums: SumExpander | None = None
    """With this, wins are kept as open sums, and it lists them where that is needed."""


def with_chance(end: State, added: Key, chance: Number) -> LoopOutcome:
    return LoopOutcome(end, added, chance.numerator, chance.denominator)


def listed_in(expansion: Expansion) -> list[LoopOutcome]:
    over = expansion.denominator
    return [
        LoopOutcome(end, added, weight, over)
        for end, rows in expansion.ends.items()
        for added, weight in rows.items()
    ]


def with_remainders(
    expansion: Expansion,
    totals: Mapping[State, Moments],
    gains: set[Gain],
    ranges: Sequence[Mapping[State, tuple[Bound, Bound]]] = (),
) -> list[LoopOutcome]:
    """What was listed, and for each end the rest: its exact moments less those that were listed.

    `ranges` has what else is known of each tally at each end.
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
