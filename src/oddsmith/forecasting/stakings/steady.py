"""Stakings under which the order of the results does not change their sum."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.scales import Linear, Logarithmic
from oddsmith.forecasting.stakings.rules import Staking, State, last_short, repeated
from oddsmith.probability.floats.listings import DEEP, Listing, Lump, shifted
from oddsmith.probability.logarithms import whole_logs
from oddsmith.probability.numbers import Bound, common_step


class Steady(Staking):
    """A staking under which each net always adds the same points."""

    sizes: list[Bound]
    floor: Bound
    """A player is ruined at or below these points."""

    @abstractmethod
    def size_of(self, net: Bound) -> Bound:
        """The points that any net would add, or about that."""

    def is_ruined(self, state: State) -> bool:
        return state[0] <= self.floor

    def after(self, state: State) -> Sequence[State]:
        return [(shifted(size, state[0]), 1) for size in self.sizes]

    @cached_property
    def step(self) -> Listing:
        """One round."""
        chances: dict[Bound, float] = {}
        for size, chance in zip(self.sizes, self.plan.chances.values(), strict=True):
            chances[size] = chances.get(size, 0.0) + float(chance)
        lumps = [Lump(chances.pop(-math.inf), -math.inf, -math.inf)] if -math.inf in chances else []
        if rest := self.plan.net.rest:
            low, high = min(part.low for part in rest), max(part.high for part in rest)
            lumps.append(Lump(float(self.plan.net.unlisted), self.size_of(low), self.size_of(high)))
        heard = {size: chance for size, chance in chances.items() if chance > DEEP}
        return Listing.of(
            heard,
            lumps=tuple(lumps),
            least=min([self.sizes[0], *(lump.low for lump in lumps)]),
            most=max([self.sizes[-1], *(lump.high for lump in lumps)]),
            noise=0.0,
            doubt=DEEP * (len(chances) - len(heard)),
        )

    def can_be_ruined(self, rounds: int) -> bool:
        return self.plan.bankroll is not None and repeated(min(self.step.least, 0), rounds) <= self.floor

    def can_reach_target(self, rounds: int) -> bool:
        return self.plan.target is not None and repeated(max(self.step.most, 0), rounds) >= self.ceiling

    def can_stop_within(self, rounds: int) -> bool:
        return bool(self.fate(self.start)) or self.can_be_ruined(rounds) or self.can_reach_target(rounds)

    @property
    def ends(self) -> tuple[Bound, Bound]:
        fall, rise = min(self.step.least, 0), max(self.step.most, 0)
        lowest = max(repeated(fall, self.plan.rounds), min(shifted(shifted(self.floor, 1), fall), 0))
        return lowest, self._highest(rise, from_whole_points=True)


class Flat(Steady):
    """The same bet in every round."""

    scale: Linear

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.stakes = Fraction(min(1, plan.most_stakes))
        self._unit = common_step(*plan.chances) or 1
        self.scale = Linear(self._unit * self.stakes, plan.bankroll or Fraction(0))
        self.sizes = [net // self._unit for net in plan.chances]
        self.floor = last_short(plan, self.scale, self.size_of(plan.worst))

    def size_of(self, net: Bound) -> Bound:
        return net if isinstance(net, float) else Fraction(net) / self._unit


class Proportional(Steady):
    """A share of the wealth, where no table limit comes into it."""

    scale: Logarithmic

    def __init__(self, plan: Plan, share: Fraction, bankroll: Fraction) -> None:
        super().__init__(plan)
        self.per_net = share / plan.stake
        self.factors = [1 + self.per_net * net for net in plan.chances]
        ends = [end for part in plan.net.rest for end in (part.low, part.high) if not isinstance(end, float)]
        marks = [Fraction(1), Fraction(plan.players), (plan.target or bankroll) / bankroll]
        numbers = {*self.factors, *marks, *(1 + self.per_net * end for end in ends)}
        self.scale = Logarithmic(*whole_logs([x for x in numbers if x > 0]), bankroll)
        self.sizes, self.floor = [self.size_of(net) for net in plan.chances], -math.inf

    def size_of(self, net: Bound) -> Bound:
        if not self.per_net:
            return 0
        return net if isinstance(net, float) else self.scale.logs.get(1 + self.per_net * net, -math.inf)
