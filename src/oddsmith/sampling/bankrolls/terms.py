"""The terms on which a wager is played, and the interface that each encoding of players' money implements."""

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
    """How the players at one table bet, and when they stop."""

    stake: Fraction
    players: int
    bankroll: Fraction | None = None
    target: Fraction | None = None
    max_bet: Fraction | None = None
    chip: Fraction = Fraction(1)
    """The fraction of a stake that bets are counted in, unless there is a `share`."""
    is_scripted: bool = False
    """Whether the play's script sets each bet. If not, every bet is one chip."""
    has_whole_chips: bool = True
    """Whether every bet is known to be a whole number of chips."""
    share: Fraction | None = None
    """The fraction of their wealth that players bet, if the staking is proportional."""
    worst: Number = 0
    """The least net of a round, which a bankroll has to cover."""
    win_above: Number = 0
    """A net above this counts as a win."""


class Standing(NamedTuple):
    """What some players, or tables, hold. Each amount is a **key**: an integer that sorts as the amounts do.

    The **pool** is the sum of the bankrolls that a table's players bring.
    """

    keys: ExactArray
    has_some: NDArray[np.bool_]
    """False where a wealth is 0, which has no key."""
    is_doubted: NDArray[np.bool_]
    """True where rounding leaves it unsure on which side of the start, or of the pool, the amount lies."""
    slack: int
    """The most that rounding has moved a key."""


@dataclass(frozen=True)
class Bankrolls(ABC):
    """An encoding of players' money. It builds the rules, seats and steps of `compiler.runtime.bankrolls`."""

    terms: BettingTerms

    @property
    @abstractmethod
    def settle(self) -> Settle:
        """The runtime function that applies a step to a seat."""

    @property
    @abstractmethod
    def rules(self) -> list[int]:
        """The limits that `settle` is given."""

    @property
    @abstractmethod
    def seat(self) -> list[int]:
        """A player's seat before the first round."""

    @abstractmethod
    def change(self, net: Number, times: int = 1) -> list[int]:
        """The words of a step from `CHANGE` on."""

    @abstractmethod
    def standing(self, tables: ExactArray) -> Standing:
        """What the players in each row of `tables` hold together. Its axes are table, player and word."""

    @abstractmethod
    def reference_keys(self, seats: int) -> tuple[int, int]:
        """The keys of what so many players start with, and of their holding the whole pool."""

    @abstractmethod
    def keys(self, first: ExactArray, second: ExactArray) -> ExactArray:
        """The keys of amounts, from the first two words of each seat's money."""

    @abstractmethod
    def worth(self, key: int) -> Fraction | Decimal:
        """The net that a key stands for or, if the staking is proportional, the wealth."""

    @abstractmethod
    def in_proportion(self, keys: ExactArray) -> tuple[ExactArray, Fraction | Decimal]:
        """Exact integers, and one scale that multiplies them to give the worth of each key."""

    @abstractmethod
    def heights(self, keys: ExactArray) -> NDArray[np.float64]:
        """The worth of each key as a float, for a chart. A wealth is given as its log10."""

    @property
    def is_commutative(self) -> bool:
        """Whether a player's money, while play goes on, depends only on how often each net has come."""
        return not self.terms.is_scripted and not (self.terms.share and self.terms.max_bet)

    def step(self, net: Number, times: int = 1) -> list[int]:
        """The words that tell `settle` what a round with this net does or, if it commutes, several such."""
        step = [1, times * (net > self.terms.win_above), *self.change(net, times)]
        return step + [0] * (words.STEP_SIZE - len(step))

    def rough_nets(self, standing: Standing, seats: int) -> NDArray[np.float64]:
        """The nets as floats, for a chart. A net outside a float's range is infinite."""
        return self.heights(standing.keys)
