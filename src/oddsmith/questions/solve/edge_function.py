"""A wager's house edge as a function of one param, cached, with a budget for evaluating it.

`practical_values` picks the round values beside an answer that the game allows.
"""

from __future__ import annotations

import math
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
from oddsmith.questions.solve.subintervals import SampleState

_ONE_SHARE, _ALL_SHARE = 0.01, 0.05
"""The shares of the limit on steps that one evaluation and a whole search get, in a cheap game."""
_ONE_IN_COUNTS, _ALL_IN_COUNTS = 10, 40
"""What they get in a costly game, as multiples of the work of the first count.

Neither gets more than the limit.
"""


@dataclass(frozen=True)
class Evaluation:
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


class EdgeFunction:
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
        self.is_costly = count > _ONE_SHARE
        self._cheap_until = meter().steps + game.limits.steps * _ALL_SHARE
        self._share = min(max(_ONE_SHARE, _ONE_IN_COUNTS * count), 1)
        self._last_step = meter().steps + game.limits.steps * min(max(_ALL_SHARE, _ALL_IN_COUNTS * count), 1)

    def at(self, x: Fraction) -> Evaluation | OddsmithError:
        """The wager with this value, or the reason why it cannot have it."""
        if x not in self._tried:
            try:
                with meter().on_the_side(self._share):
                    self._tried[x] = self._read(x, self._repricer.at({self.param.name: tidy(x)}))
            except OddsmithError as error:
                self._tried[x] = error.with_traceback(None)  # Its frames would keep large tables alive.
        return self._tried[x]

    def allows(self, x: Fraction) -> bool:
        return isinstance(self.at(x), Evaluation)

    def figure(self, x: Fraction) -> Fraction | Approximate | None:
        return evaluation.figure if isinstance(evaluation := self.at(x), Evaluation) else None

    def miss(self, x: Fraction) -> Fraction | Approximate | SampleState:
        """How far the figure is above the aim, or why it has no value.

        This is the function whose root is sought.
        """
        if isinstance(evaluation := self.at(x), OddsmithError):
            return SampleState.COSTLY if isinstance(evaluation, LimitError) else SampleState.REFUSED
        return _known(minus(evaluation.figure, self.aim))

    def may_go_on(self) -> bool:
        """Whether the search has any of its budget left."""
        return meter().steps < self._last_step

    @property
    def has_been_cheap(self) -> bool:
        """Whether the work so far fits a cheap game's budget.

        It may in a costly game, if the param changes no draw.
        """
        return meter().steps < self._cheap_until

    @property
    def is_money(self) -> bool:
        """Whether the param has equalled the stake, a prize or a net at each of several values."""
        roles = [
            evaluation.roles
            for x, evaluation in self._tried.items()
            if x and isinstance(evaluation, Evaluation)
        ]
        return len(roles) > 1 and bool(frozenset.intersection(*roles))

    def _read(self, x: Fraction, priced: Priced) -> Evaluation | OddsmithError:
        stake, mean = priced.stake, priced.net.mean
        if isinstance(mean, Missing):
            return UsageError(f"the expected value is {mean.reason}")
        if self.is_staked and not stake:
            return UsageError("the stake is 0")
        figure = _known(times(mean, -1 / stake)) if self.is_staked else mean
        # On a stake of 1, odds equal a net and a multiplier equals a prize.
        nets = {"prize": x - stake, "gain": x, "loss": -x} if stake != 1 else {}
        roles = [role for role, net in nets.items() if net in priced.net.weights] + ["stake"] * (x == stake)
        return Evaluation(stake, mean, figure, priced.warnings, frozenset(roles))


def _known(figure: Fraction | Approximate | Missing) -> Fraction | Approximate:
    assert not isinstance(figure, Missing)
    return figure


_MOST_PLACES, _USUAL_PLACES = 6, 2
_TENTH = Fraction(1, 10)


def practical_values(function: EdgeFunction, low: Fraction, high: Fraction) -> list[Fraction]:
    """Round values at or below `low` and at or above `high`, if the game allows them.

    They are what a person could use in place of the answer: Rs 8.33 cannot be charged in coins.
    """
    if (suggested := function.param.range) and suggested.step:
        steps = [Fraction(suggested.step)]
    else:
        steps = [
            _decimal_step(function.start, max(abs(low), abs(high))) * _TENTH**finer for finer in range(4)
        ]
    pairs = [sorted({step * math.floor(low / step), step * math.ceil(high / step)}) for step in steps]
    both = (pair for pair in pairs if all(map(function.allows, pair)))
    return next(both, None) or [x for x in pairs[0] if function.allows(x)]


def _decimal_step(present: Fraction, size: Fraction) -> Fraction:
    """The unit of the present value's last decimal place, or less, to give an answer under 1 two digits."""
    places = (n for n in range(_MOST_PLACES + 1) if (present * 10**n).denominator == 1)
    step = _TENTH ** next(places, _USUAL_PLACES)
    while 0 < size < 1 and size < 10 * step:
        step *= _TENTH
    return step
