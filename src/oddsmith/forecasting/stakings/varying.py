"""Stakings under which what a result adds depends on those before it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.scales import Linear
from oddsmith.forecasting.stakings.rules import Staking, State, last_short, repeated
from oddsmith.probability.numbers import Bound, common_step


class Martingale(Staking):
    """The bet doubles after a loss, stays after a push, and starts again after a win."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        most, unit = plan.most_stakes, common_step(*plan.chances) or 1
        chip = 1 if isinstance(most, float) else common_step(1, most)
        self.scale = Linear(unit * chip, plan.bankroll or Fraction(0))
        self.sizes = [net // unit for net in plan.chances]
        self.most_bet = most if isinstance(most, float) else most // chip
        self.start = 0, int(min(1 // chip, self.most_bet))
        self._worst, self._best = (
            x if isinstance(x, float) else x / Fraction(unit) for x in (plan.worst, plan.best)
        )
        self._floors: dict[Bound, Bound] = {}

    def floor_for(self, bet: Bound) -> Bound:
        """A player who has to make this bet is ruined at or below these points."""
        if bet not in self._floors:
            self._floors[bet] = last_short(self.plan, self.scale, repeated(self._worst, bet))
        return self._floors[bet]

    def is_ruined(self, state: State) -> bool:
        return state[0] <= self.floor_for(state[1])

    def after(self, state: State) -> Sequence[State]:
        points, bet = state
        doubled = int(min(2 * bet, self.most_bet))
        return [(points + bet * x, self.start[1] if x > 0 else doubled if x else bet) for x in self.sizes]

    @property
    def ends(self) -> tuple[Bound, Bound]:
        rounds = self.plan.rounds
        bets: Bound = self.most_bet
        if rounds is not None and rounds < 10_000:
            bets = min(bets, self.start[1] << rounds)
        if self.plan.bankroll is not None and self.plan.target is not None and self._worst < 0:
            bets = min(bets, (self.ceiling - self.scale.point(-self.plan.bankroll)) / -self._worst)
        # If no win is larger than the least loss, a run that ends in a win gains no more than a first win.
        losses = [-size for size in self.sizes if size < 0]
        evens = not self.plan.net.rest and self._best <= min(losses, default=math.inf)
        rise = repeated(max(self._best, 0), self.start[1] if evens else bets)
        lowest = repeated(repeated(min(self._worst, 0), bets), rounds)
        if self.plan.bankroll is not None:
            lowest = max(lowest, self.scale.point(-self.plan.bankroll))
        return lowest, self._highest(rise, from_whole_points=True)


class Compounding(Staking):
    """A share of the wealth up to the table limit, with the net kept as a fraction."""

    cost = 80

    def __init__(self, plan: Plan, share: Fraction, bankroll: Fraction) -> None:
        super().__init__(plan)
        self.scale, self.per_net = Linear(1, bankroll), share / plan.stake

    def is_ruined(self, state: State) -> bool:
        return state[0] == -self.scale.bankroll

    def after(self, state: State) -> Sequence[State]:
        stakes = min(self.per_net * (self.scale.bankroll + state[0]), self.plan.most_stakes)
        return [(state[0] + stakes * net, 1) for net in self.plan.chances]

    @property
    def ends(self) -> tuple[Bound, Bound]:
        rise = repeated(max(self.plan.best, 0), self.plan.most_stakes)
        return -self.scale.bankroll, self._highest(rise, from_whole_points=False)
