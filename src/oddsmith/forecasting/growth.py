"""Growth rates under proportional staking, and the Kelly fraction, which makes the rate greatest."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from oddsmith.forecasting.moments import known
from oddsmith.forecasting.outlooks import NamedFigures
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.utility import Prospect, kelly, mean_log, over, prospects
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Approximate, Missing, enclosure, plus, times
from oddsmith.probability.floats.estimates import Known, in_decimals, within

NOT_PROPORTIONAL = Missing("does not apply: the staking is not proportional")


def kelly_fraction(net: Distribution, stake: Fraction) -> Known | Missing:
    """The share of the wealth to stake that maximises the mean logarithm of wealth."""
    if not isinstance(net.mean, Missing) and enclosure(net.mean).high <= 0:
        return Fraction(0)
    if not stake:
        return Missing("does not apply: the stake is 0")
    per_net = over(prospects(net), kelly)
    return per_net if isinstance(per_net, Missing) else per_net * stake


def growth(plan: Plan) -> NamedFigures:
    """The growth in a round at the plan's share, and the Kelly fraction with its rate.

    A rate is the mean logarithm of the factor by which a round multiplies the wealth.
    """
    fraction = kelly_fraction(plan.net, plan.stake)
    is_settled = isinstance(fraction, Missing) or fraction == 0
    best = {
        "kelly_fraction": fraction,
        "kelly_rate": fraction if is_settled else over(prospects(plan.net), _best),
    }
    if plan.share is None:
        return dict.fromkeys(["rate", "geometric_mean", "arithmetic_mean"], NOT_PROPORTIONAL) | best
    per_net = plan.share / plan.stake
    rate = over(prospects(plan.net), lambda prospect: mean_log(prospect, per_net))
    geometric = rate if isinstance(rate, Missing) else in_decimals(rate).map(Decimal.exp)
    if isinstance(rate, Approximate) and rate.low.is_infinite():
        rate = Missing("minus infinity: one round can take everything")
    arithmetic = known(plus(1, times(plan.net.mean, per_net)))
    return {"rate": rate, "geometric_mean": geometric, "arithmetic_mean": arithmetic} | best


def _best(prospect: Prospect) -> Known | Missing:
    """The growth rate at the Kelly fraction.

    The rate's slope is at most the mean net, which bounds what an error in the fraction can cost.
    """
    if isinstance(per_net := kelly(prospect), Missing):
        return per_net
    best, mean = in_decimals(per_net), sum(net * chance for net, chance in prospect)
    at = per_net if isinstance(per_net, Fraction) else Fraction(best.low)
    return mean_log(prospect, at) + within(0, 0, best.high - best.low) * mean
