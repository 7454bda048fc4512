"""The rules of each staking, and the choice of the simplest that fits a plan."""

from __future__ import annotations

import math
from fractions import Fraction

from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.stakings.rules import Fate, Staking, State
from oddsmith.forecasting.stakings.steady import Flat, Proportional, Steady
from oddsmith.forecasting.stakings.varying import Compounding, Martingale
from oddsmith.probability.floats.estimates import real

__all__ = ["Compounding", "Fate", "Flat", "Martingale", "Proportional", "Staking", "State", "Steady"]


def staking_of(plan: Plan) -> Staking:
    if plan.share is None or plan.bankroll is None:
        return Martingale(plan) if plan.martingale and plan.most_stakes > 1 and plan.worst < 0 else Flat(plan)
    is_capped = plan.max_bet is not None and _can_bet_more(plan, plan.share, plan.bankroll, plan.max_bet)
    return (Compounding if is_capped else Proportional)(plan, plan.share, plan.bankroll)


def _can_bet_more(plan: Plan, share: Fraction, bankroll: Fraction, than: Fraction) -> bool:
    if not share or (plan.target is not None and share * plan.target <= than):
        return False
    rise = (1 + real(share / plan.stake) * real(max(plan.best, 0))).ln()
    rounds = math.inf if plan.rounds is None else plan.rounds - 1
    growth = rise * real(rounds) + real(1e-40) if rise and rounds else 0
    return growth > real(than / (share * bankroll)).ln()
