"""How a loop can end, and with what added to its tallies."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import Unknown, opened
from oddsmith.exact.bounds.sum_expansion import Unfolder
from oddsmith.exact.loops.expansion import Gain, Listing
from oddsmith.exact.states import Key
from oddsmith.model.nodes import Loop
from oddsmith.model.values import Value
from oddsmith.probability.markov import State
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Bound, Number


class Ending(NamedTuple):
    end: State
    added: Key
    weight: int
    over: int


@dataclass
class Depth:
    """How far endless loops are followed, and what stood in the way."""

    cutoff: Fraction
    unsolved: dict[Loop, LimitError | None] = field(default_factory=dict)
    """Each loop that can only be listed: the limit that it passed, or None if it would pass any."""
    gave_up: bool = False
    sums: Unfolder | None = None
    """With this, wins are kept as open sums, and it lists them where that is needed."""


def with_chance(end: State, added: Key, chance: Number) -> Ending:
    return Ending(end, added, chance.numerator, chance.denominator)


def listed_in(listing: Listing) -> list[Ending]:
    over = listing.denominator
    return [
        Ending(end, added, weight, over)
        for end, rows in listing.ends.items()
        for added, weight in rows.items()
    ]


def with_remainders(
    listing: Listing,
    totals: Mapping[State, Moments],
    gains: set[Gain],
    ranges: Sequence[Mapping[State, tuple[Bound, Bound]]] = (),
) -> list[Ending]:
    """What was listed, and for each end the rest: its exact moments less those that were listed.

    `ranges` has what else is known of each tally at each end.
    """
    endings = listed_in(listing)
    reaches = [listing.reach(axis, gains) for axis in range(listing.size)] if totals else []

    def unlisted(end: State, rest: Moments, axis: int) -> Value:
        low, high, step = reaches[axis]
        least, most = ranges[axis][end] if ranges else (-math.inf, math.inf)
        return opened(Unknown(max(low, least), min(high, most), None, rest, axis, step))

    for end, total in totals.items():
        rest = Moments.total([(1, total), (-1, listing.moments(end))], listing.size)
        if rest.mass:
            added = tuple(unlisted(end, rest, axis) for axis in range(listing.size))
            endings.append(with_chance(end, added, rest.mass))
    return endings
