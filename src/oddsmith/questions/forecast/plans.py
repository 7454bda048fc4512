"""Makes a `Plan` from a wager and the settings for play, and refuses those that make no sense."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsmith.advice import GiveOption, KeyName, Text, Tip
from oddsmith.errors import LimitError, UsageError
from oddsmith.forecasting.growth import NOT_PROPORTIONAL, kelly_fraction
from oddsmith.forecasting.outlooks import ADVICE
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.players import NO_BANKROLL, NO_TARGET
from oddsmith.model.game import Game, Play
from oddsmith.presentation.numbers import decimal, percent
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import has_nine_digits
from oddsmith.probability.numbers import real, significant
from oddsmith.questions.options import check_counts

ROUNDS = 100
"""The number of rounds if none is given."""

_LEAST_KEPT = 1e-15
_MOST_DIGITS = 10**17


def staking_for(play: Play, stake: Fraction) -> str | Fraction:
    """The staking's name or share. It is "flat" if none is given, or if the stake is 0."""
    return play.staking if play.staking and stake else "flat"


def setting_of(game: Game, plan: Plan, play: Play) -> dict[str, Any]:
    """The fields of a `Setting`, all but `wager`."""
    share = float(plan.share or 0) if plan.is_rounded else plan.share
    return {
        "name": game.name,
        "currency": game.currency,
        "stake": plan.stake,
        "rounds": plan.rounds or Missing.infinite("there is no horizon"),
        "players": plan.players,
        "bankroll": plan.bankroll or NO_BANKROLL,
        "staking": "share" if isinstance(staking := staking_for(play, plan.stake), Fraction) else staking,
        "share": NOT_PROPORTIONAL if share is None else share,
        "max_bet": plan.max_bet or Missing("does not apply: there is no table limit"),
        "target": NO_TARGET if plan.target is None else plan.target,
    }


def plan_of(net: Distribution, stake: Fraction, play: Play, warnings: list[str]) -> Plan:
    """The checked plan. What is odd but can be forecast is added to `warnings`."""
    check_counts(play)
    staking = staking_for(play, stake)
    if not stake and play.staking not in (None, "flat"):
        raise UsageError("this wager's stake is 0, so there is no bet to raise", Text(Tip.STAKE_FLAT))
    if not stake and play.max_bet:
        warnings.append("this wager's stake is 0, so the table limit has no bet to cap.")
    plan = Plan(
        net=net,
        stake=stake,
        rounds=None if play.rounds == math.inf else int(play.rounds or ROUNDS),
        players=play.players or 1,
        bankroll=play.bankroll,
        target=play.target,
        max_bet=play.max_bet,
        martingale=staking == "martingale",
    )
    if not net.values:
        raise UsageError("none of this wager's results could be listed", ADVICE)
    if plan.bankroll is not None and isinstance(plan.worst, float):
        raise UsageError(
            "this wager has no known worst result, so no bankroll can be said to cover it",
            "Cap its loss with max(), or leave out the bankroll.",
        )
    if staking not in ("flat", "martingale"):
        plan = _with_share(plan, staking, warnings)
        _check_growth(plan)
    if plan.target_net is not None and plan.target_net <= 0:
        warnings.append(
            "where the target is no more than the bankroll, it is reached before the first round."
        )
    elif (
        plan.bankroll is not None
        and plan.share is None
        and plan.bankroll < -plan.worst * min(1, plan.most_stakes)
    ):
        warnings.append("the bankroll cannot cover the first bet, so every player is ruined before it.")
    elif plan.rounds is None:
        _check_that_it_stops(plan)
    return plan


def _with_share(plan: Plan, staking: str | Fraction, warnings: list[str]) -> Plan:
    """The plan with the share of the wealth that a proportional staking bets."""
    if plan.bankroll is None:
        named = staking if isinstance(staking, str) else percent(staking)
        raise UsageError(
            f'the staking "{named}" is proportional, so it needs a bankroll',
            Text(GiveOption("bankroll", 100)),
        )
    if staking == "kelly":
        return _with_kelly(plan, warnings)
    share = Fraction(1) if isinstance(staking, str) else staking
    if share * -plan.worst > plan.stake:
        stakes = Fraction(-plan.worst / plan.stake)
        raise UsageError(
            f"a share of {percent(share)} can lose more than the wealth: a round can cost {decimal(stakes)} "
            "times the bet",
            f"Use a share of at most {1 / stakes}.",
        )
    return replace(plan, share=share)


def _with_kelly(plan: Plan, warnings: list[str]) -> Plan:
    """The plan that bets the Kelly fraction, or everything if that is less.

    A fraction that is not known exactly is rounded to about 30 digits.
    """
    best = kelly_fraction(plan.net, plan.stake)
    if isinstance(best, Missing):
        if plan.worst < 0:
            raise UsageError(f"the Kelly fraction is {best.reason}", "Choose a share, such as 10%.")
        return replace(plan, share=Fraction(1))
    if best == 0:
        warnings.append("this wager gains nothing on average, so the Kelly rule bets nothing.")
    if isinstance(best, Approximate) and best.low < 1:
        if not has_nine_digits(best) or 1 + best.high * real(plan.worst / plan.stake) < _LEAST_KEPT:
            raise LimitError("the Kelly fraction is too near its limit to be staked", "Choose a share.")
        return replace(
            plan, share=Fraction(significant(best.low * (1 - best.low.scaleb(-30)), 31)), is_rounded=True
        )
    return replace(plan, share=min(best, Fraction(1)) if isinstance(best, Fraction) else Fraction(1))


def _check_growth(plan: Plan) -> None:
    """Refuse a plan whose wealth could overflow even the exponent of a wide decimal."""
    factors = (1 + (plan.share or 0) * net / plan.stake for net in plan.chances)
    digits = max((abs(real(factor).adjusted()) for factor in factors if factor), default=0)
    if digits * (plan.rounds or 0) > _MOST_DIGITS:
        raise LimitError("the wealth could pass the limit of 1e17 digits", "Ask for fewer rounds.")


def _check_that_it_stops(plan: Plan) -> None:
    can_be_ruined = plan.bankroll is not None and (
        plan.worst < 0 if plan.share is None else plan.can_lose_all
    )
    if not can_be_ruined and (plan.target is None or plan.best <= 0 or plan.share == 0):
        ruin = "there is no bankroll to lose" if plan.bankroll is None else "the wealth can never run out"
        target = "there is no target" if plan.target is None else "the target can never be reached"
        raise UsageError(
            Text("with ", KeyName("rounds"), f" = inf play would never stop: {ruin}, and {target}"),
            Text(Tip.GIVE_AN_END),
        )
