"""Preparing a simulation: the plan of play, the sampler's job, and any quick exact answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TypeVar, cast

from oddsmith.advice import Text, Tip
from oddsmith.errors import LimitError, UsageError
from oddsmith.exact.state.rounds import Rounds
from oddsmith.language.loader import source_of
from oddsmith.limits import briefly, meter
from oddsmith.model import operators as op
from oddsmith.model.game import Game, Play, Wager, program_of
from oddsmith.model.nodes import Apply, Const, Expr
from oddsmith.model.strategies import is_full
from oddsmith.model.values import Table
from oddsmith.presentation.numbers import central, chance
from oddsmith.presentation.rows import Rows
from oddsmith.probability.distribution import Distribution, Remainder
from oddsmith.probability.figures import Missing
from oddsmith.probability.numbers import Number
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.analyze.method import analyze_round
from oddsmith.questions.forecast.answer import Forecast
from oddsmith.questions.forecast.method import forecast_play
from oddsmith.questions.forecast.plans import plan_of
from oddsmith.questions.nets.counts import count_nets
from oddsmith.questions.nets.played_round import played_round
from oddsmith.questions.options import PlayOptions
from oddsmith.questions.simulate.bets import play_of, sets_bets, terms_of
from oddsmith.questions.simulate.options import RunOptions
from oddsmith.questions.wager_choice import select_wagers
from oddsmith.sampling.bankrolls import bankrolls_for
from oddsmith.sampling.jobs import Job
from oddsmith.sampling.scripts import RoundScript

Found = TypeVar("Found")

NO_WAGER = Missing("does not apply: the game has no wager")

_ROUND_SHARE, _FORECAST_SHARE = 0.07, 0.02
"""The shares of the limit on steps that the exact analysis, and the forecast, may take."""
_STRATEGY_SHARE = 0.03
"""The analysis's share under a full strategy, which is how a game that is too large to solve gets played."""
_FOLLOWED = 200
"""The most players whose paths are recorded for charts."""
_NOT_QUICK = Missing.out_of_reach("it is not quick to compute")


class Preparation:
    """What is worked out before play. `wager` is the staked one, and `net` its exact distribution, if known.
    In a game with state, no one distribution holds for every round.

    No draw depends on the exact engine. Play takes from it only the Kelly share, and which nets there are.
    """

    def __init__(self, game: Game, chosen: Sequence[str], options: PlayOptions, running: RunOptions) -> None:
        self.game, self._options, self._running = game, options, running
        program = program_of(game)
        self.play, self.names = options.over(program.play), select_wagers(program, chosen)
        meter().check(
            "players", self.play.players or 1, "this table has {} players", Text(Tip.REPEAT_THE_TABLE)
        )
        self._state = program.state
        self._state.check_players(self.play.players or 1)
        if self._state and self.play.staking and self.play.staking.is_kelly:
            raise self._state.refusal("Kelly staking")
        preferred = select_wagers(program, [program.play.wager]) if program.play.wager else []
        staked_first = sorted(self.names, key=lambda name: name not in preferred)
        self.wager = next(iter(staked_first), None)
        self._script_of = partial(RoundScript, game, staked_first, not chosen, played_round)
        played_round(game)  # If the strategy must be found anyway, the quick analysis can then use it.
        self.analysis = self._quick_analysis(chosen)
        self.net = self._exact_net(self.wager) if self.wager and not self._state else None
        self._is_worst_counted = self.net is not None
        least = _least_net(game, program.wagers[self.wager]) if self.wager else 0
        self._make_plan(least or 0)
        if least is None and self.assumes_the_worst and not self.count_in_full():
            raise self.unknown_worst()

    def count_in_full(self) -> bool:
        """Count the worst result with the full limits, and plan again. Return whether it is known."""
        name, program = self.wager or "", program_of(self.game)
        if self._state:
            worst = _within(1, lambda: Rounds(program, program.wagers[name].net).least(lambda net: net))
        else:
            net = _within(1, lambda: count_nets(program, [name], [])[name])
            self.net = net if not isinstance(net, Missing) and net.values else None
            worst = 0 if self.net else _NOT_QUICK
        if isinstance(worst, int | Fraction):
            self._is_worst_counted = True
            self._make_plan(worst)
        return self._is_worst_counted

    def unknown_worst(self) -> UsageError:
        return UsageError(
            f'a bankroll must cover the worst result of "{self.wager}", which its pay table does not state '
            "and which was not counted",
            Text(
                'State it in each rule whose net varies, as in net = "max(result, -8)". ', Tip.PLAY_ON_CREDIT
            ),
        )

    def _make_plan(self, worst: Number) -> None:
        """Where the exact nets are not known, none is taken to be below `worst`."""
        self.warnings = list(self.game.warnings)
        net = self.net or Distribution({worst: 1}, 2, [Remainder(1, worst, math.inf)])
        stake = program_of(self.game).wagers[self.wager].stake if self.wager else Fraction(0)
        if not self.wager:
            _check_play_without_money(self.play)
        self.plan = plan = plan_of(net, stake, self.play, self.warnings)
        self._script = self._script_of(
            partial(play_of, self._options, stake, plan.share, plan.rounds),
            sets_bets(plan),
            plan.share is not None,
        )

    @property
    def assumes_the_worst(self) -> bool:
        """Whether the loss that a bankroll must cover is read from the pay table, and not counted."""
        return not self._is_worst_counted and self.plan.bankroll is not None

    @property
    def job(self) -> Job:
        repeats, seed = self._running.repeats, self._running.seed
        nets = self.net.values if self.net and not self.net.rest else self._script.net_steps
        bankrolls = bankrolls_for(terms_of(self.plan, self._script), nets)
        followed = min(self.plan.players * repeats, _FOLLOWED) if self.wager else 0
        return Job(
            script=self._script,
            bankrolls=bankrolls,
            rounds=self.plan.rounds,
            repeats=repeats,
            seed=seed,
            followed=followed,
        )

    def quick_forecast(self) -> Forecast | Missing:
        """The forecast to set beside the players' results, if it applies and is quick to compute."""
        if self.wager is None or (self.net is None and not self._state):
            return _NOT_QUICK if self.wager else NO_WAGER
        if self.plan.rounds is not None and self.plan.players * self._running.repeats == 1:
            return Missing("does not apply: one player gives no chances to set beside it")
        forecast = _within(
            _FORECAST_SHARE, partial(forecast_play, self.game, [self.wager], self._options, False)
        )
        if self.plan.rounds is None and isinstance(forecast, Forecast):
            _check_that_all_stop(forecast)
        return forecast

    def _quick_analysis(self, chosen: Sequence[str]) -> Analysis | Missing:
        """The exact analysis, if quick. A second try names the wagers, to leave out large measures."""
        is_unsolved = self.game.strategy is not None and is_full(program_of(self.game).script)
        found = _within(
            _STRATEGY_SHARE if is_unsolved else _ROUND_SHARE,
            partial(analyze_round, self.game, chosen, None, False),
        )
        if isinstance(found, Missing) and self.game.measures and self.names and not chosen:
            return self._quick_analysis(self.names)
        return found if isinstance(found, Missing) else _as_listed(found)

    def _exact_net(self, wager: str) -> Distribution | None:
        """The exact nets, if the analysis has them. Kelly staking needs them, so it counts in full."""
        if self.play.staking and self.play.staking.is_kelly and program_of(self.game).wagers[wager].stake:
            try:
                return count_nets(program_of(self.game), [wager], [])[wager]
            except LimitError as error:
                hint = "The Kelly fraction needs the exact chances. Choose a share, such as 10%."
                raise LimitError(error.message, hint) from None
        if isinstance(self.analysis, Missing):
            return None
        net = self.analysis.wagers[wager]._net
        return net if net.values else None


def _check_play_without_money(play: Play) -> None:
    plain = Play(rounds=play.rounds, players=play.players, stops=play.stops, tracks=play.tracks)
    if play != plain or (play.rounds == math.inf and not play.stops):
        raise UsageError(
            "the game has no wager, so there is no money to stake or to stop at", Text(Tip.GIVE_ONLY_ROUNDS)
        )


def _within(share: float, find: Callable[[], Found]) -> Found | Missing:
    """The result of `find`, unless it takes more than this share of the limit on steps."""
    with briefly(share):
        return find()
    return _NOT_QUICK


def _as_listed(analysis: Analysis) -> Analysis:
    """The analysis, with each lazily listed distribution cut off where it is, since listing more is slow."""
    wagers = {
        name: replace(wager, distribution=Rows(wager._net, wager.outcomes), _for_json=None)
        for name, wager in analysis.wagers.items()
        if wager.distribution._is_pending
    }
    return replace(analysis, wagers=Table({**analysis.wagers, **wagers}))


def _check_that_all_stop(forecast: Forecast) -> None:
    """Refuse to play with no horizon if the forecast shows that a player may never stop."""
    player = forecast.player
    ends = (forecast.bankroll, forecast.target, forecast.stops or None)
    chances = (player.p_ruin, player.p_target, player.p_stop)
    ways = [p for p, end in zip(chances, ends, strict=True) if end is not None]
    error = Fraction(forecast.error_bound or 0)
    if None not in ways and (endless := 1 - sum(Fraction(central(p)) for p in ways) - error) > error + 1e-9:
        raise UsageError(
            f"with rounds = inf a player has a chance of {chance(endless)} of never stopping",
            Text(Tip.GIVE_BOTH_ENDS),
        )


def _least_net(game: Game, wager: Wager) -> Number | None:
    """The worst net that the pay table allows, or None if a rule sets no limit on the loss.

    A prize or odds is taken not to be negative. Play checks that.
    """

    def floor(net: Expr) -> Number | None:
        match net:
            case Const(value=amount):
                return cast(Number, amount)
            case Apply(op.GREATEST, choices):
                stated = [choice.value for choice in choices if isinstance(choice, Const)]
                return max(stated or [x for x in map(floor, choices) if x is not None], default=None)
            case Apply(op.SUBTRACT, (_, Const(value=wager.stake))):
                return -wager.stake
        return None

    if wager.members:
        losses = [(_least_net(game, member.wager), member.scale) for member in wager.members.values()]
        known = [least * scale for least, scale in losses if least is not None]
        return sum(known) if len(known) == len(losses) else None
    written = source_of(game).document.data["wagers"][wager.family]["pays"]
    floors = []
    for position, rule in enumerate(wager.open_rules):
        if (least := floor(rule.net)) is None and "net" in written[position]:
            return None
        floors.append(-wager.stake if least is None else least)
    return min(floors)
