"""Players' money as a net in fixed point: see `compiler.runtime.bankrolls`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.runtime import bankrolls as words
from oddsmith.compiler.runtime.bankrolls import FINE, FINE_BITS, MONEY, POINTS, SLACK
from oddsmith.compiler.runtime.seats import Settle
from oddsmith.compiler.words import fits
from oddsmith.probability.numbers import Number, common_step, real, tidy
from oddsmith.sampling.arrays import ExactArray, with_room
from oddsmith.sampling.bankrolls.terms import Bankrolls, Standing

_FINE_IN_A_KEY = 20
"""How many of the fine bits a key keeps."""


@dataclass(frozen=True)
class FixedPointBankrolls(Bankrolls):
    """Counts in points, a unit that divides the bankroll, the target and, unless `has_fine`, all nets.

    A bet that is no whole number of chips, or a net that was not foreseen, makes the points a fraction.
    """

    net_unit: Number
    has_fine: bool
    """Whether some nets may not be whole multiples of `net_unit`."""

    @cached_property
    def unit(self) -> Fraction:
        """The money in a point."""
        net = common_step(self.net_unit, self.terms.worst) * self.terms.chip
        return Fraction(common_step(net, self.terms.bankroll or 0, self.terms.target or 0))

    @property
    def settle(self) -> Settle:
        return words.settle_placed_bet if self.terms.is_scripted else words.settle_flat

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
        chip = (self.terms.chip * self.terms.stake).as_integer_ratio()
        return [int(word) for word in (*ends, self.change(self.terms.worst)[POINTS], *chip, self.has_fine)]

    @cached_property
    def seat(self) -> list[int]:
        seat = [0] * words.SEAT
        words.place_bet(seat, self.rules, int(not self.terms.is_scripted))
        return seat

    def change(self, net: Number, times: int = 1) -> list[Any]:
        points = tidy(times * net * self.terms.chip / self.unit)
        return [points // 1, math.ceil(points % 1 * 2**FINE_BITS)] if self.has_fine else [points]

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
