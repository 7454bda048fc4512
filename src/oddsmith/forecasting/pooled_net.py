"""The house's net from several players who draw independently."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import numpy as np

from oddsmith.forecasting.endings import Ending, Exact, Total
from oddsmith.forecasting.outlooks import UNLISTED, amount
from oddsmith.forecasting.scales import Linear, Logarithmic, Scale
from oddsmith.limits import meter
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing
from oddsmith.probability.floats.estimates import Estimate, Known, real
from oddsmith.probability.floats.listings import Floats, Listing, Lump, gathered
from oddsmith.probability.floats.sums import Sum
from oddsmith.probability.numbers import common_step
from oddsmith.probability.sums import sum_of_copies, sum_of_scattered

_PARTS = 2**44
"""Compounded wealth is counted in this many parts of the most that matters."""
_NEGLIGIBLE = 1e-14


@dataclass(frozen=True)
class _Added:
    """Where the players' points can simply be added."""

    total: Total
    scale: Scale

    def p_loses(self) -> Known:
        return self.total.split(0, ties=False).above

    def quantile(self, level: Fraction) -> Known | Missing:
        """The house's worst nights are the players' best."""
        return amount(self.total.quantile(1 - level, strict=True), lambda point: -self.scale.net(point))


@dataclass(frozen=True)
class _Compounded:
    """Where points are logarithms. Each question rounds wealth on a scale of its own."""

    player: Listing
    scale: Logarithmic
    players: int

    @property
    def _pool(self) -> Decimal:
        return real(self.players * self.scale.bankroll)

    @cached_property
    def _log_wealths(self) -> Floats:
        return self.scale.log_wealths(self.player)

    def p_loses(self) -> Known:
        if self.player.most <= 0:
            return Fraction(0)
        total, blur = self._in_parts(part := 2 * self._pool / _PARTS), self._blur(part)
        surely, perhaps = (total.split(Fraction(_PARTS // 2 * x), ties=False) for x in (blur, 1 / blur))
        middle = (surely.above.value + perhaps.above.value) / 2
        return Estimate.within(middle, surely.above.low, (perhaps.above + perhaps.at).high).clipped(0, 1)

    def quantile(self, level: Fraction) -> Known | Missing:
        """The total lies between the richest player's wealth and `players` times that."""
        richest = self.player.quantile(Fraction((1 - 0.8 * float(level)) ** (1 / self.players))).high
        if richest == math.inf:
            return UNLISTED
        most = real(self.scale.wealth(richest) or self.scale.bankroll)
        part = 2 * self.players * most / _PARTS
        value, low, high = map(real, self._in_parts(part).quantile(1 - level, strict=True)[:3])
        blur = self._blur(part)
        parts = Estimate.within(value, max(low, real(0)) / blur, high * blur)
        return self._pool - parts * part if high.is_finite() else UNLISTED

    def _blur(self, part: Decimal) -> Decimal:
        """The factor by which a player's wealth may be off before it is rounded to parts."""
        logs = abs(part.ln()) + abs(real(self.scale.bankroll).ln()) + 100
        return (real(self.player.slack) / self.scale.per_unit + logs * real(1e-14)).exp()

    def _in_parts(self, part: Decimal) -> Sum:
        """The total wealth, in whole parts."""
        player, lumps = self.player, []
        logs = self._log_wealths - float(part.ln())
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


def exact_pool(ending: Ending, players: int) -> Pool:
    """From an exact ending."""
    assert isinstance(ending.total, Exact)
    assert isinstance(ending.scale, Linear)
    own = ending.total.distribution
    step = common_step(*own.values) or 1
    weights = {point // step: weight for point, weight in own.weights.items()}
    meter().spend(players * own.denominator.bit_length())
    totals = sum_of_copies(weights, players) or sum_of_scattered(weights, players)
    return _Added(
        Exact(Distribution(totals, own.denominator**players)),
        replace(ending.scale, unit=ending.scale.unit * step),
    )


def pool_of(ending: Ending, players: int) -> Pool:
    if players == 1 or ending.total.listing.least == ending.total.listing.most == 0:
        return _Added(ending.total, ending.scale)
    if isinstance(ending.scale, Logarithmic):
        return _Compounded(ending.total.listing.above(_NEGLIGIBLE / players), ending.scale, players)
    return _Added(Sum(ending.total.listing, players), ending.scale)
