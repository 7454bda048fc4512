"""What every staking says: what is bet next, and when a player stops."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import TypeAlias

from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.scales import Scale
from oddsmith.probability.floats.listings import shifted
from oddsmith.probability.numbers import Bound, Number

State: TypeAlias = tuple[Bound, int]
"""A player's points, and the size of the next bet where that has to be remembered."""


class Fate(Enum):
    RUIN = auto()
    TARGET = auto()


class Staking(ABC):
    scale: Scale
    start: State = (0, 1)
    cost = 8
    """The steps of work in one move."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @cached_property
    def ceiling(self) -> Bound:
        """The target, in points. One that is below the start is reached at the start."""
        return math.inf if (net := self.plan.target_net) is None else self.scale.point(net if net > 0 else 0)

    @cached_property
    def whole_ceiling(self) -> Bound:
        """The least whole points that reach the target."""
        return self.ceiling if isinstance(self.ceiling, float) else math.ceil(self.ceiling)

    def fate(self, state: State) -> Fate | None:
        return Fate.TARGET if state[0] >= self.ceiling else Fate.RUIN if self.is_ruined(state) else None

    def moves(self, state: State) -> Sequence[State]:
        """The state after each listed net. There are none once the player has stopped."""
        return () if self.fate(state) else self.after(state)

    @abstractmethod
    def is_ruined(self, state: State) -> bool: ...

    @abstractmethod
    def after(self, state: State) -> Sequence[State]: ...

    @property
    @abstractmethod
    def ends(self) -> tuple[Bound, Bound]:
        """Points below and above which play cannot end."""

    @property
    def risks_ruin(self) -> bool:
        return self.plan.bankroll is not None and (self.plan.share is None or self.plan.can_lose_all)

    def _highest(self, rise: Bound, *, from_whole_points: bool) -> Bound:
        """The most points at which play can end, if no round adds more than `rise`."""
        last = self.whole_ceiling - 1 if from_whole_points and not self.plan.net.rest else self.ceiling
        return min(repeated(rise, self.plan.rounds), max(shifted(last, rise), 0))


def last_short(plan: Plan, scale: Scale, worst: Bound) -> Bound:
    """The most points at which a player has nothing, or cannot cover a result of `worst` points."""
    if plan.bankroll is None:
        return -math.inf
    nothing = scale.point(-plan.bankroll)
    return math.inf if isinstance(worst, float) else max(math.floor(nothing), math.ceil(nothing - worst) - 1)


def repeated(size: Bound, times: Number | float | None) -> Bound:
    """A product in which 0 beats infinity. None stands for endlessly many times."""
    if not size or times == 0:
        return 0
    if times is None or isinstance(times, float) or isinstance(size, float):
        return math.inf if size > 0 else -math.inf
    return size * times
