"""One player's figures, read from an `Outlook` in three groups: chances, means and quantiles."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction
from functools import partial

from oddsmith.forecasting.endings import NetMoments, PlayEnding
from oddsmith.forecasting.float_endings import is_a_sum
from oddsmith.forecasting.moments import UNBOUNDED, of_free_doubling
from oddsmith.forecasting.outlooks import (
    LEVELS,
    QUANTILES,
    NamedFigures,
    Outlook,
    amount,
    are_fine_enough,
    within_reach,
)
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.stakings import Steady
from oddsmith.probability.figures import Missing
from oddsmith.probability.floats.estimates import Known, Tie, in_decimals
from oddsmith.probability.numbers import root_bounds

NO_BANKROLL = Missing("does not apply: there is no bankroll")
NO_TARGET = Missing("does not apply: there is no target")
NO_STOP = Missing("does not apply: there is no stop")

_SIDES = ("p_behind", "p_even", "p_ahead")
CHANCES = (*_SIDES, "p_ruin", "p_target", "p_stop", "p_beats_pool")
MEANS = ("mean_net", "mean_wealth", "sd_net")
_WEALTHS = (*(f"wealth_{name}" for name in QUANTILES), "median_wealth")
AMOUNTS = (*QUANTILES, "median_net", *_WEALTHS)


def chances(outlook: Outlook) -> NamedFigures:
    """The chances of ending behind, even or ahead, of ruin, of the target and of beating the pool."""
    found = outlook.finest(partial(_chances, outlook.plan), are_fine_enough)
    return applying(outlook.plan, found or dict.fromkeys(CHANCES, outlook.failure))


def risk_of_ruin(outlook: Outlook) -> NamedFigures:
    """The chance of ruin alone, which often needs less work than the other chances."""
    found = outlook.finest(lambda ending: {"p_ruin": ending.p_ruin}, are_fine_enough)
    return applying(outlook.plan, found or {"p_ruin": outlook.failure})


def means(outlook: Outlook) -> NamedFigures:
    """The mean net, the mean wealth and the standard deviation."""

    def is_enough(figures: NamedFigures) -> bool:
        return are_fine_enough(figures) and (UNBOUNDED not in figures.values() or bool(outlook.plan.net.rest))

    plan = outlook.plan
    is_free = (plan.bankroll, plan.target, plan.max_bet) == (None,) * 3 and not plan.net.rest
    if plan.doubles and plan.is_plain and plan.rounds and is_free and not outlook.is_exact:
        found = _means(of_free_doubling(plan, plan.rounds))
    else:
        found = outlook.finest(lambda ending: _means(ending.moments), is_enough)
        found = found or dict.fromkeys(MEANS, outlook.failure)
    is_confined = None not in (plan.bankroll, plan.target) and plan.share is None
    if plan.net.mean == 0 and not plan.has_state and (plan.rounds is not None or is_confined):
        # By the optional stopping theorem, no staking makes a fair game unfair.
        found |= {"mean_net": Fraction(0), "mean_wealth": plan.bankroll or Fraction(0)}
    return applying(plan, found)


def amounts(outlook: Outlook) -> NamedFigures:
    """The quantiles and medians of the net and of the wealth."""
    return applying(outlook.plan, _quantiles(outlook))


def _quantiles(outlook: Outlook) -> NamedFigures:
    found = outlook.finest(_amounts, are_fine_enough)
    if any(isinstance(figure, Tie) for figure in found.values()) and outlook.tie_breaker:
        found = _amounts(outlook.tie_breaker)
    return found or dict.fromkeys(AMOUNTS, outlook.failure)


def of_track(outlook: Outlook) -> NamedFigures:
    """The mean, variance, sd, median and quantiles of the track that this is the outlook of."""

    def moments(ending: PlayEnding) -> NamedFigures:
        return {"mean": ending.moments.mean_net, "variance": ending.moments.variance}

    found = outlook.finest(
        moments, lambda figures: are_fine_enough(figures) and UNBOUNDED not in figures.values()
    )
    found = found or dict.fromkeys(["mean", "variance"], outlook.failure)
    levels = _quantiles(outlook)
    return (
        found
        | {"sd": _root(found["variance"]), "median": levels["median_net"]}
        | {x: levels[x] for x in QUANTILES}
    )


def plays_to_the_end(outlook: Outlook) -> bool:
    """Whether every player makes every bet, and each of the same size or share."""
    staking, rounds = outlook.staking, outlook.plan.rounds
    if not isinstance(staking, Steady) or rounds is None:
        return False
    return is_a_sum(staking, rounds) and not staking.can_stop_within(rounds - 1)


def _chances(plan: Plan, ending: PlayEnding) -> NamedFigures:
    found = within_reach(_SIDES, lambda: dict(zip(_SIDES, ending.total.split(0), strict=True)))
    if pool := plan.pool_net:
        beating = partial(ending.total.split, ending.scale.point(pool), ties=False)
        found |= within_reach(("p_beats_pool",), lambda: {"p_beats_pool": beating().above})
    fates = {"p_ruin": ending.p_ruin, "p_target": ending.p_target, "p_stop": ending.p_stop}
    return {**fates, "p_beats_pool": found["p_ahead"], **found}


def _means(moments: NetMoments) -> NamedFigures:
    return {
        "mean_net": moments.mean_net,
        "mean_wealth": moments.mean_wealth,
        "sd_net": _root(moments.variance),
    }


def _root(square: Known | Missing) -> Known | Missing:
    if isinstance(square, Fraction) and (roots := root_bounds(square))[0] == roots[1]:
        return roots[0]
    return square if isinstance(square, Missing) else in_decimals(square).map(Decimal.sqrt)


def _amounts(ending: PlayEnding) -> NamedFigures:
    def find() -> NamedFigures:
        points = [ending.total.quantile(Fraction(level)) for level in (*LEVELS, "0.5")]
        found = (
            amount(point, money) for money in (ending.scale.net, ending.scale.wealth) for point in points
        )
        return dict(zip(AMOUNTS, found, strict=True))

    return within_reach(AMOUNTS, find)


def applying(plan: Plan, figures: NamedFigures) -> NamedFigures:
    """The figures, with those marked missing that need a bankroll, target or stop which the plan lacks."""
    idle = {"p_target": NO_TARGET} if plan.target is None else {}
    if not plan.stops:
        idle["p_stop"] = NO_STOP
    if plan.bankroll is None:
        idle |= dict.fromkeys(["p_ruin", "p_beats_pool", "mean_wealth", *_WEALTHS], NO_BANKROLL)
    return {name: idle.get(name, figure) for name, figure in figures.items()}
