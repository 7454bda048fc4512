"""Wins by their size, in multiples of the stake."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from oddsmith.presentation.records import Figure, Record, settled
from oddsmith.probability.figures import (
    Missing,
    Quantity,
    at_least,
    between,
    enclosure,
    overlap,
    plus,
    ratio,
    sharing,
    times,
)
from oddsmith.probability.numbers import Bound
from oddsmith.questions.analyze.nets import BAND_EDGES
from oddsmith.questions.analyze.pay_tables import NO_STAKE
from oddsmith.questions.analyze.results import WagerResult


@dataclass(frozen=True, kw_only=True)
class Band(Record):
    """The rounds that return from `low` up to, but not including, `high` times the stake."""

    low: Fraction
    high: Fraction | None
    probability: Figure
    one_in: Figure
    rtp: Figure


def _held(rtp: Quantity, chance: Quantity, low: int, high: int | None) -> Quantity:
    """A band returns from `low` to `high` times its chance."""
    if isinstance(chance, Missing):
        return rtp
    least, most = enclosure(chance).low, enclosure(chance).high
    return at_least(rtp, low * least) if high is None else overlap(rtp, between(low * least, high * most))


def bands(wager: WagerResult) -> tuple[Band, ...]:
    """The first holds the rounds that return nothing, or less, and is left out of the second."""
    net, stake = wager._net, wager.stake

    def band(low: int, high: int | None, chance: Quantity, mean: Quantity) -> Band:
        returns_nothing = high == 0 and net.least() == -stake
        rtp = ratio(0 if returns_nothing else plus(mean, times(chance, stake)), stake, NO_STAKE)
        rtp = rtp if high == 0 else _held(rtp, chance, low, high)
        figures = settled(probability=chance, one_in=ratio(1, chance, "it never happens"), rtp=rtp)
        return Band(low=Fraction(low), high=None if high is None else Fraction(high), **figures)

    if not stake:
        return ()
    cuts: list[tuple[Bound, bool]] = [
        (-math.inf, False),
        *((stake * (edge - 1), not edge) for edge in BAND_EDGES),
        (math.inf, True),
    ]
    parts = [net.within(*ends) for ends in pairwise(cuts)]
    means = sharing(net.mean, [part.mean for part in parts])
    return tuple(map(band, (0, *BAND_EDGES), (*BAND_EDGES, None), (part.mass for part in parts), means))
