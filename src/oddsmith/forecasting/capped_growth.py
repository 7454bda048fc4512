"""Proportional staking under a table limit, by quantising the distribution function of the wealth.

Nearly every sequence of results ends in a different wealth, so there are too many to list. After each round
the cumulative chances are rounded to multiples of a small grain, which leaves about 1 / grain wealths at
most. More wealth before a round never leaves less after it, so a round does not magnify the earlier errors,
and they only add up.
"""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from oddsmith.errors import LimitError
from oddsmith.forecasting import moments
from oddsmith.forecasting.endings import FloatTotal, PlayEnding
from oddsmith.forecasting.scales import LogScale
from oddsmith.forecasting.stakings import Compounding
from oddsmith.limits import meter
from oddsmith.probability.floats.estimates import in_decimals
from oddsmith.probability.floats.listings import FloatDistribution, Floats, TailMass, gathered
from oddsmith.probability.numbers import real

_DOUBT = 9e-5
"""The absolute error that all the rounds together may add to a chance."""
_PER_UNIT, _RELATIVE_ERROR = 2**44, 1e-9
_MOST_LOG = 600


def thinned(staking: Compounding, rounds: int) -> PlayEnding:
    """The ending, with wealth counted in bankrolls.

    Those who reach the target are held at exactly the target, so that a round keeps the wealths in order.
    """
    plan, bankroll, grain = staking.plan, staking.scale.bankroll, _DOUBT / rounds
    nets = np.array([float(net * staking.per_net) for net in plan.chances])
    if rounds * np.abs(np.log1p(nets[nets > -1])).max(initial=0) > _MOST_LOG:
        raise LimitError("under a table limit, the wealth must stay within the limits of a float")
    meter().check("totals", int(len(nets) / grain), "this needs a table of {} wealths")
    meter().spend(int(rounds * len(nets) / grain / 3))
    capped = float(plan.most_stakes / staking.per_net / bankroll)
    target = math.inf if plan.target is None else float(plan.target / bankroll) * (1 - _RELATIVE_ERROR / 2)
    odds = np.array([float(chance) for chance in plan.chances.values()])
    wealths, chances = np.ones(1), np.ones(1)
    for _ in range(rounds):
        bets = np.where(wealths < target, np.minimum(wealths, capped), 0)
        after = np.minimum(wealths + np.outer(nets, bets), target)
        wealths, chances = _thinned(after.ravel(), np.outer(odds, chances).ravel(), grain)
    return _ending(staking, wealths, chances, target, _DOUBT + rounds * float(plan.net.unlisted))


def _thinned(wealths: Floats, chances: Floats, grain: float) -> tuple[Floats, Floats]:
    """Sort and merge the wealths. If they are too many, round their cumulative chances to the grain."""
    order = np.argsort(wealths, kind="stable")
    wealths, running = wealths[order], np.cumsum(chances[order])
    lasts = np.append(wealths[1:] != wealths[:-1], True)
    wealths, running = wealths[lasts], running[lasts]
    if len(wealths) * grain > 1:
        running = np.minimum(np.rint(running / grain) * grain, 1)
    chances = np.diff(running, prepend=0)
    return wealths[chances > 0], chances[chances > 0]


def _ending(
    staking: Compounding, wealths: Floats, chances: Floats, target: float, absolute_error: float
) -> PlayEnding:
    plan, bankroll = staking.plan, staking.scale.bankroll

    def point(wealth: Fraction | float) -> int:
        return round(real(wealth).ln() * _PER_UNIT)

    scale = LogScale({x: point(x) for x in map(Fraction, (1, plan.players))}, _PER_UNIT, bankroll)
    most = staking.ends[1]
    most = most if isinstance(most, float) else point(1 + most / bankroll) + 1
    ruined, won = (float(chances[rows].sum()) for rows in (wealths <= 0, wealths >= target))
    tail_masses = [TailMass(ruined, -math.inf, -math.inf), TailMass(won, point(target) if won else 0, most)]
    going = (wealths > 0) & (wealths < target)
    listing = FloatDistribution(
        *gathered(np.rint(np.log(wealths[going]) * _PER_UNIT).astype(np.int64), chances[going]),
        tail_masses=tuple(tail for tail in tail_masses if tail.chance),
        most=most,
        relative_error=_RELATIVE_ERROR,
        absolute_error=absolute_error,
        value_error=round(_RELATIVE_ERROR * _PER_UNIT),
    )
    p_ruin = listing.bounded(in_decimals(ruined)) if staking.risks_ruin else Fraction(0)
    p_target = Fraction(0) if plan.target is None else listing.bounded(in_decimals(won))
    return PlayEnding(FloatTotal(listing), scale, p_ruin, p_target, moments.of_listing(listing, scale))
