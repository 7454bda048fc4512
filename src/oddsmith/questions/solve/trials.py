"""A wager's house edge as a function of one param, cached, with a budget for evaluating it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from oddsmith.advice import SetParam, Text
from oddsmith.errors import LimitError, OddsmithError, UsageError
from oddsmith.limits import meter
from oddsmith.model.game import Game
from oddsmith.probability.figures import Approximate, Missing, minus, times
from oddsmith.probability.numbers import tidy
from oddsmith.questions.pricing.params import Param
from oddsmith.questions.pricing.repricer import Priced, Repricer
from oddsmith.questions.solve.stretches import State

_ONE_TRIAL, _ALL_TRIALS = 0.01, 0.05
"""The shares of the limit on steps that one evaluation and a whole search get, in a cheap game."""
_ONE_IN_COUNTS, _ALL_IN_COUNTS = 10, 40
"""What they get in a costly game, as multiples of the work of the first count.

Neither gets more than the limit.
"""


@dataclass(frozen=True)
class Trial:
    """The wager at one value of the param."""

    stake: Fraction
    mean: Fraction | Approximate
    figure: Fraction | Approximate
    """The house edge, or the expected value where there is no stake."""
    warnings: tuple[str, ...]
    roles: frozenset[str]
    """Which of "stake", "prize", "gain" and "loss" the value equals here.

    That hints that the param is money.
    """


class Trials:
    """Evaluates the wager at any value of `param`, once for each value.

    `edge` is the house edge to reach. None asks for a fair game, which needs no stake.
    """

    def __init__(self, game: Game, wager: str, param: Param, edge: Fraction | None) -> None:
        self.game, self.wager, self.param, self.start = game, wager, param, Fraction(param.value)
        self.aim = edge or Fraction(0)
        self._repricer, before = Repricer(game, wager), meter().steps
        present = self._repricer.at({})
        if isinstance(present.net.mean, Missing):
            raise UsageError(
                f"there is nothing to start from: the expected value is {present.net.mean.reason}",
                Text(SetParam(param.name, has_searched=False)),
            )
        self.is_staked = bool(present.stake) or edge is not None
        self._tried = {self.start: self._read(self.start, present)}
        count = (meter().steps - before) / game.limits.steps
        self.is_costly = count > _ONE_TRIAL
        self._cheap_until = meter().steps + game.limits.steps * _ALL_TRIALS
        self._share = min(max(_ONE_TRIAL, _ONE_IN_COUNTS * count), 1)
        self._last_step = meter().steps + game.limits.steps * min(max(_ALL_TRIALS, _ALL_IN_COUNTS * count), 1)

    def at(self, x: Fraction) -> Trial | OddsmithError:
        """The wager with this value, or the reason why it cannot have it."""
        if x not in self._tried:
            try:
                with meter().on_the_side(self._share):
                    self._tried[x] = self._read(x, self._repricer.at({self.param.name: tidy(x)}))
            except OddsmithError as error:
                self._tried[x] = error.with_traceback(None)  # Its frames would keep large tables alive.
        return self._tried[x]

    def allows(self, x: Fraction) -> bool:
        return isinstance(self.at(x), Trial)

    def figure(self, x: Fraction) -> Fraction | Approximate | None:
        return trial.figure if isinstance(trial := self.at(x), Trial) else None

    def miss(self, x: Fraction) -> Fraction | Approximate | State:
        """How far the figure is above the aim, or why it has no value.

        This is the function whose root is sought.
        """
        if isinstance(trial := self.at(x), OddsmithError):
            return State.COSTLY if isinstance(trial, LimitError) else State.REFUSED
        return _known(minus(trial.figure, self.aim))

    def may_go_on(self) -> bool:
        """Whether the search has any of its budget left."""
        return meter().steps < self._last_step

    @property
    def have_been_cheap(self) -> bool:
        """Whether the work so far fits a cheap game's budget.

        It may in a costly game, if the param changes no draw.
        """
        return meter().steps < self._cheap_until

    @property
    def is_money(self) -> bool:
        """Whether the param has equalled the stake, a prize or a net at each of several values."""
        roles = [trial.roles for x, trial in self._tried.items() if x and isinstance(trial, Trial)]
        return len(roles) > 1 and bool(frozenset.intersection(*roles))

    def _read(self, x: Fraction, priced: Priced) -> Trial | OddsmithError:
        stake, mean = priced.stake, priced.net.mean
        if isinstance(mean, Missing):
            return UsageError(f"the expected value is {mean.reason}")
        if self.is_staked and not stake:
            return UsageError("the stake is 0")
        figure = _known(times(mean, -1 / stake)) if self.is_staked else mean
        # On a stake of 1, odds equal a net and a multiplier equals a prize.
        nets = {"prize": x - stake, "gain": x, "loss": -x} if stake != 1 else {}
        roles = [role for role, net in nets.items() if net in priced.net.weights] + ["stake"] * (x == stake)
        return Trial(stake, mean, figure, priced.warnings, frozenset(roles))


def _known(figure: Fraction | Approximate | Missing) -> Fraction | Approximate:
    assert not isinstance(figure, Missing)
    return figure
