"""Auditing against a sample of the game, by a two-sample permutation test.

The log and the sample are pooled. If the log is honest, its rounds are then a random subset of the pool,
whatever the game's true distribution may be. So the pool stands in for the game in the usual tests, and they
allow for the sample's error with no approximation. Every payout is in the pool, so none is impossible.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oddsmith.probability.distribution import Distribution
from oddsmith.probability.numbers import significant, tidy
from oddsmith.probability.samples import Sample
from oddsmith.questions.audit.logs import LogEntry
from oddsmith.questions.audit.matches import NO_PRIZE, MatchedLog, match
from oddsmith.questions.audit.prizes import Flags, Prizes, Ranges


def pooled(
    log: Sequence[LogEntry], sample: Sample, stake: Fraction, coin: Fraction
) -> tuple[Prizes, MatchedLog, list[LogEntry]]:
    """The prizes of the pool, the log matched to them, and the entries that pay with no stake.

    A payout that may be a rounding of a sampled net joins the nearest. Any other is a prize of its own.
    """
    sampled, counts = Prizes(sample.seen, stake), Counter(sample.seen.weights)
    bets, _ = match(log, sampled, coin, _always)
    for nearest, net, count in zip(
        bets.nearest.tolist(), bets.nets.tolist(), bets.counts.tolist(), strict=True
    ):
        prize = tidy(Fraction(significant(net, 15))) if nearest == NO_PRIZE else sampled.values[nearest]
        counts[prize] += count
    prizes = Prizes(Distribution(dict(counts), counts.total()), stake, sample)
    return prizes, *match(log, prizes, coin, _always)


def _always(_: Ranges, nets: Ranges) -> Flags:
    return np.ones(len(nets.lows), bool)
