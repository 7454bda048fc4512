"""The terms on which a wager is played, and what a bankrolls does for any staking."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.runtime import bankrolls as words
from oddsmith.compiler.runtime.seats import Settle
from oddsmith.probability.numbers import Number
from oddsmith.sampling.arrays import ExactArray


@dataclass(frozen=True, kw_only=True)
class BettingTerms:
    stake: Fraction
    players: int
    bankroll: Fraction | None = None
    target: Fraction | None = None
    max_bet: Fraction | None = None
    martingale: bool = False
    share: Fraction | None = None
    worst: Number = 0
    """The least net of a round, which a bankroll has to cover."""
    win_above: Number = 0
    """A net above this counts as a win."""


class Standing(NamedTuple):
    """Amounts as keys, which are whole numbers in the same order."""

    keys: ExactArray
    has_some: NDArray[np.bool_]
    """False where a wealth is 0, which has no key."""
    is_doubted: NDArray[np.bool_]
    """True where it is too near the start, or the pool, to be sure of the side."""
    slack: int
    """The most that rounding has moved a key."""


@dataclass(frozen=True)
class Bankrolls(ABC):
    terms: BettingTerms

    @property
    @abstractmethod
    def settle(self) -> Settle: ...

    @property
    @abstractmethod
    def rules(self) -> list[int]: ...

    @property
    @abstractmethod
    def seat(self) -> list[int]:
        """Before the first round."""

    @abstractmethod
    def change(self, net: Number) -> list[int]:
        """The words of a step from `CHANGE` on."""

    @abstractmethod
    def standing(self, tables: ExactArray) -> Standing:
        """What the seats in each row of `tables` hold together."""

    @abstractmethod
    def reference_keys(self, seats: int) -> tuple[int, int]:
        """The keys of what so many seats bring, and of the pool."""

    @abstractmethod
    def keys(self, first: ExactArray, second: ExactArray) -> ExactArray:
        """From the first two words of the money."""

    @abstractmethod
    def worth(self, key: int) -> Fraction | Decimal:
        """The net that a key stands for or, if the staking is proportional, the wealth."""

    @abstractmethod
    def in_proportion(self, keys: ExactArray) -> tuple[ExactArray, Fraction | Decimal]:
        """Exact numbers, and what to multiply them by to have the worth of each key."""

    @abstractmethod
    def heights(self, keys: ExactArray) -> NDArray[np.float64]:
        """The same roughly, for a chart. A wealth is given as its log10."""

    def step(self, net: Number) -> list[int]:
        step = [1, int(net > self.terms.win_above), *self.change(net)]
        return step + [0] * (words.STEP_SIZE - len(step))

    def rough_nets(self, standing: Standing, seats: int) -> NDArray[np.float64]:
        """For a chart. A net outside a float's range is infinite."""
        return self.heights(standing.keys)
