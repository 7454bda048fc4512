"""A plan's bets, in the sampler's terms: a constant, a share of the wealth, or a script for each."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from oddsmith.compiler.translation.forms import VARIES
from oddsmith.forecasting.habits import Constant, Doubling, Share
from oddsmith.forecasting.plans import Plan
from oddsmith.model.game import Game, Play, program_of
from oddsmith.model.stakings import BET, SHARE, STAKE
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.numbers import common_step
from oddsmith.questions.forecast.plans import staking_for
from oddsmith.questions.options import PlayOptions
from oddsmith.sampling.bankrolls import BettingTerms
from oddsmith.sampling.scripts import RoundScript

_SMALL_CHANGE = Fraction(1, 2**12 * 3**3 * 5**6 * 7)
"""The unit of bets, as a share of the stake, where none can be proven. Finer bets go to the evaluator."""


def sets_bets(plan: Plan) -> bool:
    """Whether the staking's script must run. The sampler needs none for a constant bet or a share."""
    return not isinstance(plan.habit, Constant | Share)


def play_of(
    options: PlayOptions, stake: Fraction, share: Fraction | None, rounds: int | None, game: Game
) -> Play:
    """The options as they are played. Scripts cannot be pickled, so each process lowers them again."""
    play = options.over(program_of(game).play)
    staking = staking_for(play, stake).given(STAKE, stake).given(SHARE, share or 0)
    return replace(play, staking=staking, rounds=rounds or math.inf)


def has_two_results(net: Distribution) -> bool:
    return len(net.values) == 2 and not net.rest


def terms_of(plan: Plan, script: RoundScript) -> BettingTerms:
    chip = _chip(plan, script)
    return BettingTerms(
        stake=plan.stake,
        players=plan.players,
        bankroll=plan.bankroll,
        target=plan.target,
        max_bet=plan.max_bet,
        chip=chip or _fine_chip(plan, script),
        is_scripted=sets_bets(plan),
        has_whole_chips=chip is not None,
        share=plan.share,
        worst=0 if plan.bankroll is None else Fraction(plan.worst),
        win_above=plan.net.values[0] if has_two_results(plan.net) else 0,
    )


def _chip(plan: Plan, script: RoundScript) -> Fraction | None:
    """A share of the stake of which every bet is proven to be a whole multiple, if there is one."""
    if isinstance(plan.habit, Doubling):
        return common_step(plan.habit.bet, plan.max_bet or 0) / plan.stake
    if not sets_bets(plan):
        return plan.stakes
    if isinstance(script.translation, str) or script.translation.bet_denominator == VARIES:
        return None
    return 1 / (script.translation.bet_denominator * plan.stake)


def _fine_chip(plan: Plan, script: RoundScript) -> Fraction:
    assert script.play
    first, most = (bet / plan.stake for bet in (script.play.opening[BET], plan.max_bet or 0))
    return Fraction(common_step(_SMALL_CHANGE, first, most))
