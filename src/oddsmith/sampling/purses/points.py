"""Flat and martingale players, whose nets are counted exactly in points."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from oddsmith.numerics.estimates import real
from oddsmith.probability.numbers import Number, common_step, tidy
from oddsmith.sampling.arrays import Exact, with_room
from oddsmith.sampling.purses.terms import Purse, Standing
from oddsmith.sampling.runtime import purses as words
from oddsmith.sampling.runtime.playing import Settle


@dataclass(frozen=True)
class Points(Purse):
    net_unit: Number

    @cached_property
    def _bets(self) -> tuple[Fraction, Fraction]:
        """The first bet and the largest, in stakes. The largest is 0 if there is no limit."""
        most = (
            self.terms.max_bet / self.terms.stake if self.terms.max_bet and self.terms.stake else Fraction(0)
        )
        return min(most or Fraction(1), Fraction(1)), most * self.terms.martingale

    @cached_property
    def _chip(self) -> Number:
        """The part of a stake that bets are counted in."""
        return common_step(*self._bets)

    @cached_property
    def unit(self) -> Fraction:
        """The money in a point."""
        net = common_step(self.net_unit, self.terms.worst) * self._chip
        return Fraction(common_step(net, self.terms.bankroll or 0, self.terms.target or 0))

    @property
    def is_additive(self) -> bool:
        """Whether a round adds the same whatever came before it, so that stretches can be played apart."""
        return not self.terms.martingale and self.terms.bankroll is None and self.terms.target is None

    @property
    def settle(self) -> Settle:
        return words.settle_martingale if self.terms.martingale else words.settle_flat

    @cached_property
    def rules(self) -> list[int]:
        bankroll, target = self.terms.bankroll, self.terms.target
        floor, ceiling = -(bankroll or 0), 0 if target is None else target - (bankroll or 0)
        ends: list[Number] = [
            bankroll is not None,
            floor / self.unit,
            target is not None,
            ceiling / self.unit,
        ]
        bets = [bet / self._chip for bet in self._bets]
        return [int(word) for word in (*ends, *self.change(self.terms.worst), *bets)]

    @cached_property
    def seat(self) -> list[int]:
        seat = [0] * words.SEAT
        seat[words.MONEY + words.BET] = bet = self.rules[words.FIRST_BET]
        seat[words.FATE] = words.fate_in_points(self.rules, 0, bet)
        return seat

    def change(self, net: Number) -> list[Number]:
        return [tidy(net * self._chip / self.unit)]

    def standing(self, tables: Exact) -> Standing:
        points = with_room(tables[:, :, words.MONEY + words.POINTS], tables.shape[1]).sum(axis=1)
        return Standing(points, np.full(len(points), True), np.full(len(points), False))

    def marks(self, seats: int) -> tuple[Number, Number]:
        return 0, tidy((self.terms.players - seats) * (self.terms.bankroll or 0) / self.unit)

    def keys(self, first: Exact, second: Exact) -> Exact:
        return first

    def worth(self, key: Number) -> Fraction:
        return key * self.unit

    def in_proportion(self, keys: Exact) -> tuple[Exact, Fraction]:
        return keys.astype(object), self.unit

    def heights(self, keys: Exact) -> NDArray[np.float64]:
        if keys.dtype == object:
            return np.array([float(real(self.worth(key))) for key in keys])
        return keys * float(real(self.unit))
