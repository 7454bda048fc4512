"""The wealth of proportional players, as a software float (a "real"): see `compiler.runtime.bankrolls`.

A key is a real's power of two, followed by the first 48 of its digits after the leading one.
"""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.runtime import bankrolls as words
from oddsmith.compiler.runtime.bankrolls import DIGITS, MONEY, PLAYED, POWER, PRIME, RESIDUE, UNIT_BITS
from oddsmith.compiler.runtime.seats import Settle
from oddsmith.probability.numbers import Number, magnitude, real
from oddsmith.sampling.arrays import ExactArray, with_room
from oddsmith.sampling.bankrolls.terms import Bankrolls, Standing

KEY_BITS = 48

_FAR = 2**61
_HALF, _DEPTH = 31, 256


class FloatingPointBankrolls(Bankrolls):
    """Holds wealth as a multiple of the bankroll, with a range far beyond that of a hardware float."""

    @cached_property
    def _share(self) -> Fraction:
        return self.terms.share or Fraction(0)

    @cached_property
    def _bankroll(self) -> Fraction:
        return self.terms.bankroll or Fraction(1)

    @cached_property
    def _cap(self) -> Fraction:
        """The table limit as a multiple of the bankroll, or 0 if there is none."""
        return (self.terms.max_bet or 0) / self._bankroll if self._share else Fraction(0)

    @property
    def settle(self) -> Settle:
        return words.settle_capped_share if self._cap else words.settle_share

    @cached_property
    def rules(self) -> list[int]:
        return [
            *real_words((self.terms.target or 0) / self._bankroll),
            *real_words(self._cap and self._cap / self._share),
        ]

    @cached_property
    def seat(self) -> list[int]:
        seat = [*[0] * MONEY, *real_words(1)]
        if self.terms.target is not None and self.terms.target <= self._bankroll:
            seat[words.FATE] = words.ON_TARGET
        return seat

    def change(self, net: Number, times: int = 1) -> list[int]:
        """Two reals: the factor that multiplies the wealth, and what is added instead at the table limit."""
        stakes = net / self.terms.stake
        factor = max(1 + self._share * stakes, Fraction(0))
        return [*real_words(factor**times), *real_words(self._cap * stakes)]

    def standing(self, tables: ExactArray) -> Standing:
        seats = tables.shape[1]
        digits, power = _summed(tables[:, :, MONEY + DIGITS], tables[:, :, MONEY + POWER])
        keys, is_doubted, has_some = self.keys(digits, power), np.full(len(tables), False), digits > 0
        off = words.OFF_IN_A_ROUND * tables[:, :, PLAYED]
        off += tables[:, :, words.SLACK]
        off *= tables[:, :, MONEY + DIGITS] > 0
        most = int(off.max()) + seats
        for multiple, reference in zip((seats, self.terms.players), self.reference_keys(seats), strict=True):
            reach = _in_keys(most + words.NEAR)
            near = np.flatnonzero((keys >= reference - reach) & (keys <= reference + reach) & has_some)
            near = near[abs(keys[near] - reference) <= _in_keys(off[near].max(axis=1) + seats + words.NEAR)]
            is_tied = tables[near, :, MONEY + RESIDUE].astype(object).sum(axis=1) % PRIME == multiple
            keys[near] = np.where(is_tied, reference, keys[near] + (keys[near] == reference))
            is_doubted[near[~is_tied]] = True
        return Standing(keys, has_some, is_doubted, _in_keys(most))

    def reference_keys(self, seats: int) -> tuple[int, int]:
        return _key_of(seats), _key_of(self.terms.players)

    def keys(self, first: ExactArray, second: ExactArray) -> ExactArray:
        keys: ExactArray = _keys(first, with_room(second * (first > 0), 2 ** (KEY_BITS + 1)))
        return keys

    def worth(self, key: int) -> Decimal:
        power, digits = divmod(key, 1 << KEY_BITS)
        return real(self._bankroll) * ((1 << KEY_BITS) + digits) * Decimal(2) ** (power - KEY_BITS)

    def in_proportion(self, keys: ExactArray) -> tuple[ExactArray, Decimal]:
        """As in `Bankrolls`, but a worth below about 2^−256 of the largest counts as 0."""
        powers, digits = (keys >> KEY_BITS).astype(object), (keys % 2**KEY_BITS + 2**KEY_BITS).astype(object)
        top = max(powers.flat, default=0)
        return digits << _DEPTH >> top - powers, self.worth(top - _DEPTH - KEY_BITS << KEY_BITS)

    def heights(self, keys: ExactArray) -> NDArray[np.float64]:
        power, digits = (keys >> KEY_BITS).astype(float), (keys % 2**KEY_BITS).astype(float) / 2**KEY_BITS
        heights: NDArray[np.float64] = power * math.log10(2) + np.log10(1 + digits)
        return heights + float(real(self._bankroll).log10())

    def rough_nets(self, standing: Standing, seats: int) -> NDArray[np.float64]:
        with np.errstate(over="ignore", invalid="ignore"):
            return 10 ** self.heights(standing.keys) * standing.has_some - float(real(seats * self._bankroll))


@lru_cache(maxsize=16)
def _key_of(number: int) -> int:
    digits, power, _ = real_words(number)
    return int(_keys(digits, power))


def _keys(digits: Any, power: Any) -> Any:
    return (power - 1 << KEY_BITS) + (digits >> UNIT_BITS - KEY_BITS)


def _in_keys(digits: Any) -> Any:
    """An error in a real's last digits as a bound on the error in its key, even across a power of two."""
    return (digits >> UNIT_BITS - KEY_BITS) * 4 + 4


def real_words(number: Number) -> list[int]:
    """A number as a real: its digits, its power of two, and its residue."""
    if not number:
        return [0, -_FAR, 0]
    top, bottom = number.as_integer_ratio()
    power = top.bit_length() - bottom.bit_length()
    power -= magnitude(number) < Fraction(2) ** power
    digits = int(number * Fraction(2) ** (UNIT_BITS - power))
    return [digits, power, top * pow(bottom, PRIME - 2, PRIME) % PRIME]


def _summed(digits: ExactArray, powers: ExactArray) -> tuple[ExactArray, ExactArray]:
    """The digits and power of the sum of each row. Only whole numbers are added, so order does not matter."""
    if digits.shape[1] == 1:
        return digits[:, 0], powers[:, 0]
    digits, powers = np.asfortranarray(digits), np.asfortranarray(powers)  # Short rows are slow to sum.
    top = powers.max(axis=1)
    aligned = (digits >> np.minimum(top[:, None] - powers, 63)).astype(np.int64)
    share, more = np.frexp((aligned >> _HALF).sum(axis=1) * 2.0**_HALF + (aligned & 2**_HALF - 1).sum(axis=1))
    return np.ldexp(share, UNIT_BITS + 1).astype(np.int64), top + more - UNIT_BITS - 1
