"""The money of flat and martingale players, as a net in fixed point: see `compiler.runtime.bankrolls`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.runtime import bankrolls as words
from oddsmith.compiler.runtime.bankrolls import FINE, FINE_BITS, MONEY, POINTS, SLACK
from oddsmith.compiler.runtime.seats import Settle
from oddsmith.compiler.words import fits
from oddsmith.probability.numbers import Number, common_step, real
from oddsmith.sampling.arrays import ExactArray, with_room
from oddsmith.sampling.bankrolls.terms import Bankrolls, Standing

_FINE_IN_A_KEY = 20
"""How many of the fine bits a key keeps."""


@dataclass(frozen=True)
class FixedPointBankrolls(Bankrolls):
    """Counts in points, a unit that divides the bankroll, the target and, unless `has_fine`, all nets."""

    net_unit: Number
    has_fine: bool
    """Whether some nets may not be whole multiples of `net_unit`."""

    @cached_property
    def _bets(self) -> tuple[Fraction, Fraction]:
        """The first bet and the largest, in stakes. The largest is 0 if there is no limit."""
        most = (
            self.terms.max_bet / self.terms.stake if self.terms.max_bet and self.terms.stake else Fraction(0)
        )
        return min(most or Fraction(1), Fraction(1)), most * self.terms.martingale

    @cached_property
    def _chip(self) -> Number:
        """The fraction of a stake that bets are counted in."""
        return common_step(*self._bets)

    @cached_property
    def unit(self) -> Fraction:
        """The money in a point."""
        net = common_step(self.net_unit, self.terms.worst) * self._chip
        return Fraction(common_step(net, self.terms.bankroll or 0, self.terms.target or 0))

    @property
    def is_additive(self) -> bool:
        """Whether a round's net is independent of earlier ones, so that a player's rounds can be split up."""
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
        return [int(word) for word in (*ends, self.change(self.terms.worst)[POINTS], *bets, self.has_fine)]

    @cached_property
    def seat(self) -> list[int]:
        seat = [0] * words.SEAT
        seat[MONEY + words.BET] = bet = self.rules[words.FIRST_BET]
        seat[words.FATE] = words.fate_in_points(self.rules, 0, bet)
        return seat

    def change(self, net: Number) -> list[int]:
        points, rest = divmod(net * self._chip / self.unit, 1)
        return [points, math.ceil(rest * 2**FINE_BITS), (net > 0) - (net < 0)]

    def standing(self, tables: ExactArray) -> Standing:
        seats = tables.shape[1]
        keys = with_room(self.keys(tables[:, :, MONEY + POINTS], tables[:, :, MONEY + FINE]), seats).sum(
            axis=1
        )
        if not self.has_fine:
            return Standing(keys, np.full(len(keys), True), np.full(len(keys), False), 0)
        slack = with_room(-(-tables[:, :, SLACK] >> FINE_BITS - self._key_bits) * 2, seats).sum(axis=1)
        is_doubted = np.full(len(keys), False)
        for reference in self.reference_keys(seats):
            keys = keys if fits(2 * reference) else keys.astype(object)
            is_near = (abs(keys - reference) <= slack) & (slack > 0)
            keys[is_near], is_doubted = reference, is_doubted | is_near
        return Standing(keys, np.full(len(keys), True), is_doubted, 2 * int(slack.max()))

    def reference_keys(self, seats: int) -> tuple[int, int]:
        return 0, int((self.terms.players - seats) * (self.terms.bankroll or 0) / self.worth(1))

    def keys(self, first: ExactArray, second: ExactArray) -> ExactArray:
        """The points, followed by the leading fine bits if there are any."""
        if not self.has_fine:
            return first
        keys: ExactArray = (with_room(first, 4 << self._key_bits) << self._key_bits) + (
            second >> FINE_BITS - self._key_bits
        )
        return keys

    def worth(self, key: int) -> Fraction:
        return key * self.unit / (1 << self._key_bits)

    def in_proportion(self, keys: ExactArray) -> tuple[ExactArray, Fraction]:
        return keys.astype(object), self.worth(1)

    def heights(self, keys: ExactArray) -> NDArray[np.float64]:
        if keys.dtype == object:
            return np.array([float(real(self.worth(key))) for key in keys])
        return keys * float(real(self.worth(1)))

    @property
    def _key_bits(self) -> int:
        return _FINE_IN_A_KEY * self.has_fine
