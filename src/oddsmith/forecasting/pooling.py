"""The total net of several players who draw independently."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from oddsmith.forecasting.endings import Ending, Total
from oddsmith.forecasting.outlooks import UNLISTED, amount
from oddsmith.forecasting.scales import Logarithmic, Scale
from oddsmith.numerics.estimates import Estimate, Known, real
from oddsmith.numerics.listings import Listing, Lump, gathered
from oddsmith.numerics.sums import Sum
from oddsmith.probability.figures import Missing

_PARTS = 2**44
"""Compounded wealth is counted in this many parts of the most that matters."""


@dataclass(frozen=True)
class _Added:
    """Where the players' points can simply be added."""

    total: Total
    scale: Scale

    def p_ahead(self) -> Known:
        return self.total.split(0, ties=False).above

    def quantile(self, level: Fraction) -> Known | Missing:
        """The least total with more than `level` at or below it."""
        return amount(self.total.quantile(level, strict=True), self.scale.net)


@dataclass(frozen=True)
class _Compounded:
    """Where points are logarithms. Each question rounds wealth on a scale of its own."""

    player: Listing
    scale: Logarithmic
    players: int

    @property
    def _pool(self) -> Decimal:
        return real(self.players * self.scale.bankroll)

    def p_ahead(self) -> Known:
        total, blur = self._in_parts(part := 2 * self._pool / _PARTS), self._blur(part)
        surely, perhaps = (total.split(Fraction(_PARTS // 2 * x), ties=False) for x in (blur, 1 / blur))
        middle = (surely.above.value + perhaps.above.value) / 2
        return Estimate.within(middle, surely.above.low, (perhaps.above + perhaps.at).high).clipped(0, 1)

    def quantile(self, level: Fraction) -> Known | Missing:
        """The total lies between the richest player's wealth and `players` times that."""
        richest = self.player.quantile(Fraction(float(level) ** (1 / self.players))).high
        if richest == math.inf:
            return UNLISTED
        most = real(self.scale.wealth(richest) or self.scale.bankroll)
        part = 2 * self.players * most / _PARTS
        value, low, high = map(real, self._in_parts(part).quantile(level, strict=True))
        blur = self._blur(part)
        parts = Estimate.within(value, max(low, real(0)) / blur, high * blur)
        return parts * part - self._pool if high.is_finite() else UNLISTED

    def _blur(self, part: Decimal) -> Decimal:
        """The factor by which a player's wealth may be off before it is rounded to parts."""
        logs = abs(part.ln()) + abs(real(self.scale.bankroll).ln()) + 100
        return (real(self.player.slack) / self.scale.per_unit + logs * real(1e-14)).exp()

    def _in_parts(self, part: Decimal) -> Sum:
        """The total wealth, in whole parts."""
        player, lumps = self.player, []
        logs = self.scale.log_wealths(player) - float(part.ln())
        inside = logs <= math.log(_PARTS)
        parts, chances = np.rint(np.exp(logs[inside])).astype(np.int64), player.chances[inside]
        for lump in player.lumps:
            low, high = (real(self.scale.wealth(end)) / part for end in (lump.low, lump.high))
            if high:
                lumps.append(
                    Lump(
                        lump.chance, int(min(low, real(_PARTS))), int(high) + 1 if high < _PARTS else math.inf
                    )
                )
            else:
                parts, chances = np.append(parts, 0), np.append(chances, lump.chance)
        lumps.append(Lump(float(player.chances[~inside].sum()), _PARTS, math.inf))
        wealth = Listing(
            *gathered(parts, chances),
            lumps=tuple(lump for lump in lumps if lump.chance),
            least=0,
            noise=player.noise,
            doubt=player.error,
            slack=1,
        )
        return Sum(wealth, self.players)


Pool: TypeAlias = _Added | _Compounded


def pool_of(ending: Ending, players: int) -> Pool:
    if players == 1:
        return _Added(ending.total, ending.scale)
    if isinstance(ending.scale, Logarithmic):
        return _Compounded(ending.total.listing, ending.scale, players)
    return _Added(Sum(ending.total.listing, players), ending.scale)
