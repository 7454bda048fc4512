"""Power analysis: how small an error in the RTP a log can catch, and how many rounds would catch less.

These figures use the normal approximation, and no verdict rests on them.
"""

from __future__ import annotations

import math
from decimal import Decimal, localcontext
from fractions import Fraction
from statistics import NormalDist
from typing import Any

from oddsmith.presentation.estimates import float_fields
from oddsmith.presentation.records import merged, record_fields
from oddsmith.probability.figures import Missing
from oddsmith.probability.floats.estimates import in_decimals
from oddsmith.probability.numbers import WIDE, real
from oddsmith.probability.sampled import Estimate, Sampled, Sampling, linear
from oddsmith.questions.analyze.pay_tables import NO_STAKE
from oddsmith.questions.audit.logs import LogTotals
from oddsmith.questions.audit.results import FinerVerdict

_POWER = 0.9
_GAPS = [Fraction(digit, 10**places) for places in range(2, 12) for digit in (10, 5)]
_ROWS = 3
_WILD = Missing.out_of_reach("the game swings too widely")
_UNSEEN = Missing.out_of_reach("the tests cannot see what the unlisted results pay")


def precision(
    totals: LogTotals, of_net: Estimate, risk: Fraction, is_cut: bool, sampling: Sampling | None
) -> dict[str, Any]:
    """The figures that follow from `of_net`, the variance of the net of the whole log.

    The `tolerance` is half the width of the confidence interval for the RTP. The `detectable_gap` is the
    error in the RTP that the test would catch nine times in ten. `finer` gives the rounds needed for smaller
    gaps, with any sample grown in proportion.
    """
    variance = linear(of_net, 1 / totals.stake**2) if totals.stake else Missing(NO_STAKE)
    if isinstance(variance, Missing):
        return record_fields(tolerance=variance, detectable_gap=variance, finer=())
    if isinstance(variance, Sampled):
        sd = variance.value**0.5
        tolerance = record_fields(tolerance=variance.map(lambda x: x**0.5 * _z(risk / 2)))
    else:
        with localcontext(WIDE):
            root = in_decimals(variance).map(Decimal.sqrt)
            sd, tolerance = float(root.high), float_fields({"tolerance": root * real(_z(risk / 2))})
    is_mixed = totals.squared_stakes * totals.rounds != totals.stake**2
    # How many standard deviations off the RTP must be to fail. Some logs are tested by Chernoff's bound.
    alarm = math.sqrt(2 * math.log(4 / risk)) if is_mixed or sampling else _z(risk / 4)
    # The log is tested against a pool that includes it, which shrinks any true gap by this factor.
    pull = 1 + totals.rounds / sampling.rounds if sampling else 1
    if (gap := sd * (alarm * pull + _z(1 - _POWER) * pull**0.5)) > 1e50 or is_cut:
        return merged(tolerance, record_fields(detectable_gap=_UNSEEN if is_cut else _WILD, finer=()))
    finer = tuple(_finer(own, gap, totals.rounds) for own in _GAPS if own < gap)
    return merged(tolerance, record_fields(detectable_gap=gap, finer=finer[:_ROWS]))


def _z(tail: float | Fraction) -> float:
    """The standard normal score that is exceeded with this chance."""
    return -NormalDist().inv_cdf(float(tail))


def _finer(gap: Fraction, present_gap: float, rounds: int) -> FinerVerdict:
    """The rounds needed to catch `gap`, which shrinks as 1/√rounds.

    The number still lacking is an estimate, so it is rounded up to two digits.
    """
    lacking = max(math.ceil(rounds * (present_gap / gap) ** 2) - rounds, 1)
    unit = 10 ** max(len(str(lacking)) - 2, 0)
    more = -(-lacking // unit) * unit
    return FinerVerdict(gap=gap, rounds=rounds + more, more_rounds=more)
