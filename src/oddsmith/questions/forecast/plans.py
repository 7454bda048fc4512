"""Makes a `Plan` from a wager and the settings for play, and refuses those that make no sense."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsmith.advice import GiveOption, KeyName, Option, Text, Tip
from oddsmith.errors import LimitError, UsageError
from oddsmith.forecasting.growth import NOT_PROPORTIONAL, kelly_fraction
from oddsmith.forecasting.habits import Constant, Doubling, Share, habit_of
from oddsmith.forecasting.outlooks import ADVICE
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.players import NO_BANKROLL, NO_TARGET
from oddsmith.language.stakings import bundled_staking
from oddsmith.model.evaluator import evaluate
from oddsmith.model.game import Game, Play
from oddsmith.model.round_tables import RoundTable
from oddsmith.model.stakings import SHARE, STAKE, WEALTH, Staking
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


def staking_for(play: Play, stake: Fraction) -> Staking:
    """The staking that is played. It is flat if none is given, or if the stake is 0."""
    return play.staking if play.staking and stake else bundled_staking("flat")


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
        "staking": plan.staking.name,
        "share": NOT_PROPORTIONAL if share is None else share,
        "max_bet": plan.max_bet or Missing("does not apply: there is no table limit"),
        "target": NO_TARGET if plan.target is None else plan.target,
        "stops": tuple(plan.stops),
        "_habit": plan.habit,
    }


def plan_of(
    net: Distribution, stake: Fraction, play: Play, warnings: list[str], table: RoundTable | None = None
) -> Plan:
    """The checked plan. What is odd but can be forecast is added to `warnings`."""
    check_counts(play)
    staking = staking_for(play, stake)
    if not stake and play.staking and play.staking.name != "flat":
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
        staking=staking.given(STAKE, stake),
        stops=play.stops,
        tracks=play.tracks,
        table=table,
    )
    if not net.values:
        raise UsageError("none of this wager's results could be listed", ADVICE)
    if plan.bankroll is not None and isinstance(plan.worst, float):
        raise UsageError(
            "this wager has no known worst result, so no bankroll can be said to cover it",
            "Cap its loss with max(), or leave out the bankroll.",
        )
    if plan.bankroll is None:
        _check_credit(plan)
    if staking.share is not None:
        plan = (
            _with_kelly(plan, staking.share, warnings)
            if staking.is_kelly
            else _with_share(plan, staking.share)
        )
    elif staking.name == "all":
        plan = _with_share(plan, Fraction(1))
    if plan.share is not None:
        _check_growth(plan)
    if plan.target_net is not None and plan.target_net <= 0:
        warnings.append(
            "where the target is no more than the bankroll, it is reached before the first round."
        )
    elif (
        plan.bankroll is not None
        and isinstance(plan.habit, Constant | Doubling)
        and plan.bankroll < -plan.worst * plan.stakes
    ):
        warnings.append("the bankroll cannot cover the first bet, so every player is ruined before it.")
    elif plan.rounds is None and not any(stop.reads or evaluate(stop, {}) for stop in plan.stops.values()):
        _check_that_it_stops(plan)
    return plan


def name_of(staking: Staking) -> str:
    """The staking as it is typed."""
    return staking.name if staking.share is None or staking.is_kelly else percent(staking.share)


def _check_credit(plan: Plan) -> None:
    """Refuse whatever reads the wealth, where there is none."""
    give = Text(GiveOption("bankroll", 100))
    if WEALTH in plan.staking.reads:
        is_share = isinstance(habit_of(plan.staking.given(SHARE, 1), None, Fraction(1), None), Share)
        why = "is proportional" if is_share else "reads wealth"
        raise UsageError(f'the staking "{name_of(plan.staking)}" {why}, so it needs a bankroll', give)
    for text, expr in {**plan.stops, **{text: track.value for text, track in plan.tracks.items()}}.items():
        if WEALTH in expr.reads:
            raise UsageError(f'"{text}" reads wealth, so it needs a bankroll', Text(give, " Or use net."))


def _with_share(plan: Plan, share: Fraction) -> Plan:
    """The plan that bets this share of the wealth."""
    if share * -plan.worst > plan.stake:
        stakes = Fraction(-plan.worst / plan.stake)
        raise UsageError(
            f"a share of {percent(share)} can lose more than the wealth: a round can cost {decimal(stakes)} "
            "times the bet",
            f"Use a share of at most {1 / stakes}.",
        )
    return replace(plan, staking=plan.staking.given(SHARE, share))


def _with_kelly(plan: Plan, part: Fraction, warnings: list[str]) -> Plan:
    """The plan that bets a part of the Kelly fraction, or everything if that is less.

    A fraction that is not known exactly is rounded to about 30 digits.
    """
    if plan.has_state:
        raise UsageError(
            "the Kelly fraction assumes that all rounds are alike, and this game has state",
            Text(
                "Choose a share, such as 10%, or start every round from the starting state with ",
                Option("fresh"),
                ".",
            ),
        )
    best = kelly_fraction(plan.net, plan.stake)
    if isinstance(best, Missing):
        if plan.worst < 0:
            raise UsageError(f"the Kelly fraction is {best.reason}", "Choose a share, such as 10%.")
        return _with_share(plan, Fraction(1))
    if best == 0:
        warnings.append("this wager gains nothing on average, so the Kelly rule bets nothing.")
    if isinstance(best, Approximate) and best.low * real(part) < 1:
        kept = 1 + best.high * real(min(part, Fraction(1)) * plan.worst / plan.stake)
        if not has_nine_digits(best) or kept < _LEAST_KEPT:
            raise LimitError("the Kelly fraction is too near its limit to be staked", "Choose a share.")
        rounded = Fraction(significant(best.low * (1 - best.low.scaleb(-30)), 31))
        return replace(_with_share(plan, part * rounded), is_rounded=True)
    return _with_share(plan, min(part * best, Fraction(1)) if isinstance(best, Fraction) else Fraction(1))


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
        why = f"{'no stop can hold, ' * bool(plan.stops)}{ruin}, and {target}"
        raise UsageError(
            Text("with ", KeyName("rounds"), f" = inf play would never stop: {why}"), Text(Tip.GIVE_AN_END)
        )
