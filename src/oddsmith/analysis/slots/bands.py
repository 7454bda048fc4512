"""Wins by their size, in multiples of the stake."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from oddsmith.analysis.records import Figure, Record, settled
from oddsmith.analysis.results import WagerResult
from oddsmith.analysis.wagers import LARGE_WIN, NO_STAKE
from oddsmith.probability.figures import Quantity, plus, ratio, sharing, times
from oddsmith.probability.numbers import Bound

_EDGES = (0, 1, 2, 5, 10, 20, 50, LARGE_WIN)


@dataclass(frozen=True, kw_only=True)
class Band(Record):
    """The rounds that return from `low` up to, but not including, `high` times the stake."""

    low: Fraction
    high: Fraction | None
    probability: Figure
    one_in: Figure
    rtp: Figure


def bands(wager: WagerResult) -> tuple[Band, ...]:
    """The first holds the rounds that return nothing, or less, and is left out of the second."""
    net, stake = wager._net, wager.stake

    def band(low: int, high: int | None, chance: Quantity, mean: Quantity) -> Band:
        returns_nothing = high == 0 and net.least() == -stake
        rtp = ratio(0 if returns_nothing else plus(mean, times(chance, stake)), stake, NO_STAKE)
        figures = settled(probability=chance, one_in=ratio(1, chance, "it never happens"), rtp=rtp)
        return Band(low=Fraction(low), high=None if high is None else Fraction(high), **figures)

    if not stake:
        return ()
    cuts: list[tuple[Bound, bool]] = [
        (-math.inf, False),
        *((stake * (edge - 1), not edge) for edge in _EDGES),
        (math.inf, True),
    ]
    parts = [net.within(*ends) for ends in pairwise(cuts)]
    means = sharing(net.mean, [part.mean for part in parts])
    return tuple(map(band, (0, *_EDGES), (*_EDGES, None), (part.mass for part in parts), means))
