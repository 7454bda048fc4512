"""The textbook short cuts, to show beside the true figures: wins needed, and the normal approximation.

Both apply only if every player plays every round, at the same bet or the same share.
"""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction

from oddsmith.forecasting.outlooks import NamedFigures, Outlook
from oddsmith.forecasting.plans import HAS_STATE
from oddsmith.forecasting.players import NO_BANKROLL, plays_to_the_end
from oddsmith.forecasting.stakings import Flat, Steady
from oddsmith.probability.figures import Missing, enclosure
from oddsmith.probability.floats.estimates import Known, in_decimals, within
from oddsmith.probability.floats.normal import chance_above
from oddsmith.probability.numbers import Number, real

_NOT_TWO = Missing("does not apply: the wager does not have just two results")
_STOPS_EARLY = Missing("does not apply: play can stop early")


def thresholds(outlook: Outlook) -> NamedFigures | Missing:
    """For a wager with two results, how many wins it takes to end ahead, and to beat the pool."""
    if isinstance(play := _steady(outlook), Missing):
        return play
    staking, rounds = play
    if outlook.plan.net.rest or len(staking.sizes) != 2:
        return _NOT_TWO
    worse, better = staking.sizes
    if isinstance(worse, float) or isinstance(better, float) or worse == better:
        return Missing("does not apply: the bet is nothing, or everything is lost at once")
    figures: NamedFigures = {}
    for bound, least, points in zip(
        ("ahead", "beats_pool"), ("wins_to_be_ahead", "wins_to_beat_pool"), _marks(staking), strict=True
    ):
        if points is None:
            figures |= dict.fromkeys([bound, least], NO_BANKROLL)
            continue
        figures[bound] = wins = Fraction(points - rounds * worse, better - worse)
        needed = max(math.floor(wins) + 1, 0)
        too_many = Missing(f"it cannot be done: that takes {needed:,} wins, and there are fewer rounds")
        figures[least] = Fraction(needed) if needed <= rounds else too_many
    return figures


def normal(outlook: Outlook) -> NamedFigures | Missing:
    """The normal approximation to the chances of ending ahead and of beating the pool.

    It has no continuity correction. For a wager with two results, the mean and sd of the wins come too.
    """
    if isinstance(play := _steady(outlook), Missing):
        return play
    staking, rounds = play
    spread = _mean_and_variance(staking)

    def above(points: Number | None) -> Known | Missing:
        if points is None:
            return NO_BANKROLL
        if isinstance(spread, Missing):
            return spread
        mean, variance = spread
        sds = float((real(points) - rounds * mean) / (rounds * variance).sqrt())
        return in_decimals(chance_above(sds)) if sds < 37.2 else within(0, 0, 1e-301)

    figures = dict(zip(("p_ahead", "p_beats_pool"), map(above, _marks(staking)), strict=True))
    if outlook.plan.net.rest or len(staking.sizes) != 2:
        return figures | dict.fromkeys(["mean_wins", "sd_wins"], _NOT_TWO)
    worse, better = outlook.plan.chances.values()
    return figures | {
        "mean_wins": rounds * better,
        "sd_wins": in_decimals(real(rounds * worse * better).sqrt()),
    }


def _steady(outlook: Outlook) -> tuple[Steady, int] | Missing:
    """The staking and the rounds if the short cuts apply, or else why they do not."""
    if outlook.plan.has_state:
        return HAS_STATE
    if outlook.plan.stops:
        return _STOPS_EARLY
    if not isinstance(outlook.staking, Steady):
        return Missing("does not apply: the bet depends on the order of the results")
    if outlook.plan.rounds is None or not plays_to_the_end(outlook):
        return _STOPS_EARLY
    return outlook.staking, outlook.plan.rounds


def _marks(staking: Steady) -> tuple[Number, Number | None]:
    """The points of breaking even, and of matching the pool."""
    pool = staking.plan.pool_net
    return 0, None if pool is None else staking.scale.point(pool)


def _mean_and_variance(staking: Steady) -> tuple[Decimal, Decimal] | Missing:
    """The mean and variance of one round's points."""
    net = staking.plan.net
    if isinstance(staking, Flat):
        if isinstance(net.mean, Missing) or isinstance(net.variance, Missing):
            return Missing.out_of_reach("the variance of a round is not known")
        per_net = real(staking.size_of(1))
        mean, variance = (
            real(enclosure(net.mean).value) * per_net,
            real(enclosure(net.variance).value) * per_net**2,
        )
    elif staking.sizes[0] == -math.inf:
        return Missing("does not apply: one round can take everything")
    else:
        terms = [
            (real(x), real(p)) for x, p in zip(staking.sizes, staking.plan.chances.values(), strict=True)
        ]
        mean = sum((size * chance for size, chance in terms), Decimal(0))
        variance = sum(((size - mean) ** 2 * chance for size, chance in terms), Decimal(0))
    varies = variance and len(set(staking.sizes)) > 1
    return (mean, variance) if varies else Missing("does not apply: the result does not vary")
