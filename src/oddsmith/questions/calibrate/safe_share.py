"""The safe share: the least share of wins that the player exceeds with a chance of at most the risk.

It is a quantile of the wins as a share of the settled rounds, and the safe odds are those that break even at
it. It is always exact. For a long run it is found from tails with error bounds, and only if those cannot
prove it is every result counted in whole numbers.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache
from statistics import NormalDist
from typing import TypeVar

from oddsmith.probability.figures import Approximate
from oddsmith.probability.numbers import real
from oddsmith.questions.calibrate import binomial
from oddsmith.questions.calibrate.runs import NEGLIGIBLE, RunOfRounds

_HALF = Fraction(1, 2)
_Weight = TypeVar("_Weight", int, Decimal)


def safe_share(run: RunOfRounds, risk: Fraction) -> Fraction:
    if risk == run.p_win == run.p_lose == _HALF:  # By symmetry, an odd number of rounds is a tie.
        return Fraction(run.rounds // 2, run.rounds)
    share = None if run.is_short else _estimated(run, risk)
    return _counted(run, risk) if share is None else share


def _counted(run: RunOfRounds, risk: Fraction) -> Fraction:
    """The safe share, by adding up every result exactly from the highest share down."""
    falling = _falling(run.results(), run)  # This comes first, as it refuses a run that is too long.
    allowed, above = math.floor(risk * run.cases**run.rounds), 0
    return next(share for share, ways in falling if (above := above + ways) > allowed)


def _estimated(run: RunOfRounds, risk: Fraction) -> Fraction | None:
    """The safe share, or None if the error bounds cannot prove it.

    First it is placed between two multiples of 1 / rounds. Between those, each number of settled rounds has
    at most one result, so they can all be listed.
    """
    allowed, rare = real(risk), real(min(risk, 1 - risk)) * NEGLIGIBLE

    @cache
    def chance_above(multiple: int) -> Approximate[Decimal]:
        return run.estimate_above(Fraction(multiple, run.rounds), rare)

    top = _least(lambda multiple: chance_above(multiple).value <= allowed, _guess(run, risk), run.rounds)
    between = (
        (cutoff.wins, cutoff.settled, cutoff.p_settled * cutoff.p_at)
        for cutoff in run.cutoffs(Fraction(top, run.rounds), rare)
        if cutoff.wins * run.rounds > (top - 1) * (cutoff.settled or 1)
    )
    above = chance_above(top).value
    error = chance_above(top).max_error + run.left_out(rare) + allowed * binomial.ERROR
    for share, chance in _falling(between, run):
        if above + chance > allowed:
            is_proven = above + error <= allowed < above + chance * (1 - binomial.ERROR) - error
            return share if is_proven else None
        above += chance
    return None


def _falling(
    results: Iterable[tuple[int, int, _Weight]], run: RunOfRounds
) -> Iterator[tuple[Fraction, _Weight]]:
    """Each share of wins with its weight, from the highest down. With nothing settled, the share is 0."""
    fine = run.rounds**2  # No two shares are nearer than 1 in this.
    weights: dict[int, _Weight] = {}
    shares = {}
    for wins, settled, weight in results:
        place = wins * fine // (settled or 1)
        shares[place], weights[place] = (wins, settled or 1), weights.get(place, 0) + weight
    return ((Fraction(*shares[place]), weights[place]) for place in sorted(shares, reverse=True))


def _guess(run: RunOfRounds, risk: Fraction) -> int:
    """The safe share times the rounds, by the normal curve with Cornish and Fisher's term for skew."""
    z = -NormalDist().inv_cdf(min(max(float(risk), 1e-300), 1 - 1e-15))
    p, settled = run.mean_share, run.rounds * run.p_settled
    swing = z * math.sqrt(settled * p * (1 - p)) + (z * z - 1) * (1 - 2 * p) / 6
    return min(max(round(run.rounds * p + Fraction(swing) / run.p_settled), 0), run.rounds)


def _least(is_enough: Callable[[int], bool], guess: int, most: int) -> int:
    """The least whole number that `is_enough`, as `most` is, by galloping from `guess` and bisecting."""
    low, high, stride = guess - 1, guess, 1
    while not is_enough(high):
        low, high, stride = high, min(high + stride, most), 2 * stride
    while low >= 0 and is_enough(low):
        low, high, stride = max(low - stride, -1), low, 2 * stride
    return bisect_left(range(high), True, lo=low + 1, key=is_enough)
