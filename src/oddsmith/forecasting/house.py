"""The house's figures. Its net is minus the sum of the nets of players who draw independently.

That sum is a convolution of one player's ending with itself. Logarithms of wealth cannot be added up in
that way, so under proportional staking each wealth is first rounded to a fine linear grid.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from oddsmith.errors import LimitError
from oddsmith.forecasting.endings import ExactTotal, PlayEnding, Total
from oddsmith.forecasting.outlooks import (
    LEVELS,
    QUANTILES,
    UNLISTED,
    NamedFigures,
    Outlook,
    amount,
    are_fine_enough,
    within_reach,
)
from oddsmith.forecasting.players import plays_to_the_end
from oddsmith.forecasting.scales import LinearScale, Listing, LogScale, PointScale
from oddsmith.forecasting.stakings import Flat
from oddsmith.limits import meter
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import TOLERANCE, Known, Tie, at_least_once, in_decimals, within
from oddsmith.probability.floats.listings import FloatDistribution, Floats, TailMass, gathered
from oddsmith.probability.floats.sums import Sum
from oddsmith.probability.numbers import common_step, real
from oddsmith.probability.sums import sum_of_copies, sum_of_scattered

_PARTS = 2**44
"""Compounded wealth is counted in this many parts of the most that matters."""
_NEGLIGIBLE = 1e-14


@dataclass(frozen=True)
class _Added:
    """The house's net where points are linear in money. `total` is the sum of all the players' points."""

    total: Total
    scale: PointScale

    def p_loses(self) -> Known:
        return self.total.split(0, ties=False).above

    def quantile(self, level: Fraction) -> Known | Missing:
        """The house's quantile at a level is minus the players' at 1 − level."""
        return amount(self.total.quantile(1 - level, strict=True), lambda point: -self.scale.net(point))

    def listing_near(self, level: Fraction) -> Listing:
        """The players' total net."""
        return self.total.listing, self.scale.net


@dataclass(frozen=True)
class _Compounded:
    """The house's net where points are logarithms. Each figure rounds wealth to a grid that suits it."""

    player: FloatDistribution
    scale: LogScale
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
        return within(middle, surely.above.low, (perhaps.above + perhaps.at).high).clipped(0, 1)

    def quantile(self, level: Fraction) -> Known | Missing:
        if (part := self._part_for(level)).is_infinite():
            return UNLISTED
        value, low, high = map(real, self._in_parts(part).quantile(1 - level, strict=True)[:3])
        blur = self._blur(part)
        parts = within(value, max(low, real(0)) / blur, high * blur)
        return self._pool - parts * part if high.is_finite() else UNLISTED

    def listing_near(self, level: Fraction) -> Listing:
        """The players' total net, on the grid that suits the house's quantile at this level."""
        part = self._part_for(level)
        return self._in_parts(part).listing, lambda parts: real(parts) * part - self._pool

    def _part_for(self, level: Fraction) -> Decimal:
        """The grid is sized by the richest player, since the total is at most `players` times that."""
        richest = self.player.quantile(Fraction((1 - 0.8 * float(level)) ** (1 / self.players))).high
        return 2 * self.players * real(self.scale.wealth(richest) or self.scale.bankroll) / _PARTS

    def _blur(self, part: Decimal) -> Decimal:
        """The factor by which a player's wealth may be off before it is rounded to parts."""
        logs = abs(part.ln()) + abs(real(self.scale.bankroll).ln()) + 100
        return (real(self.player.value_error) / self.scale.per_unit + logs * real(1e-14)).exp()

    def _in_parts(self, part: Decimal) -> Sum:
        """The total wealth, in whole parts."""
        player, tail_masses = self.player, []
        logs = self._log_wealths - float(part.ln())
        inside = logs <= math.log(_PARTS)
        parts, chances = np.rint(np.exp(logs[inside])).astype(np.int64), player.chances[inside]
        for tail in player.tail_masses:
            low, high = (real(self.scale.wealth(end)) / part for end in (tail.low, tail.high))
            if high:
                tail_masses.append(
                    TailMass(
                        tail.chance, int(min(low, real(_PARTS))), int(high) + 1 if high < _PARTS else math.inf
                    )
                )
            else:
                parts, chances = np.append(parts, 0), np.append(chances, tail.chance)
        tail_masses.append(TailMass(float(player.chances[~inside].sum()), _PARTS, math.inf))
        wealth = FloatDistribution(
            *gathered(parts, chances),
            tail_masses=tuple(tail for tail in tail_masses if tail.chance),
            least=0,
            relative_error=player.relative_error,
            absolute_error=player.error,
            value_error=1,
        )
        return Sum(wealth, self.players)


PooledNet: TypeAlias = _Added | _Compounded


def exact_pool(ending: PlayEnding, players: int) -> PooledNet:
    """The house's net in fractions, from an exact ending."""
    assert isinstance(ending.total, ExactTotal)
    assert isinstance(ending.scale, LinearScale)
    own = ending.total.distribution
    step = common_step(*own.values) or 1
    weights = {point // step: weight for point, weight in own.weights.items()}
    meter().spend(players * own.denominator.bit_length())
    totals = sum_of_copies(weights, players) or sum_of_scattered(weights, players)
    return _Added(
        ExactTotal(Distribution(totals, own.denominator**players)),
        replace(ending.scale, unit=ending.scale.unit * step),
    )


def pool_of(ending: PlayEnding, players: int) -> PooledNet:
    """The house's net from any ending. Adding up several players is done in floats."""
    if players == 1 or ending.total.listing.least == ending.total.listing.most == 0:
        return _Added(ending.total, ending.scale)
    if isinstance(ending.scale, LogScale):
        return _Compounded(ending.total.listing.above(_NEGLIGIBLE / players), ending.scale, players)
    return _Added(Sum(ending.total.listing, players), ending.scale)


FROM_CHANCES, FROM_MEANS = ("p_all_players_lose", "p_any_beats_pool"), ("mean_net",)

_QUICK_SHARE, _TIE_SHARE = 0.001, 0.01


def outlook_to_pool(outlook: Outlook) -> Outlook:
    """The outlook to pass to `p_loses` and `amounts`.

    Flat players who never stop add up to the same as one player who plays all their rounds, which is
    simpler to compute.
    """
    plan = outlook.plan
    if plan.players > 1 and plan.rounds and isinstance(outlook.staking, Flat) and plays_to_the_end(outlook):
        rounds = plan.rounds * plan.players
        return Outlook(replace(plan, rounds=rounds, players=1, bankroll=None, target=None))
    return outlook


def p_loses(outlook: Outlook) -> NamedFigures:
    """The chance that the house ends behind."""

    def is_enough(figures: NamedFigures) -> bool:
        chance = figures["p_loses"]
        is_close = isinstance(chance, Approximate) and chance.max_error < TOLERANCE / 2
        return are_fine_enough(figures) or (outlook.plan.share is not None and is_close)

    return _of_pool(outlook, ("p_loses",), lambda pool: {"p_loses": pool.p_loses()}, is_enough)


def amounts(outlook: Outlook) -> NamedFigures:
    """The quantiles of the house's net."""

    def find(pool: PooledNet) -> NamedFigures:
        return {name: pool.quantile(Fraction(level)) for name, level in zip(QUANTILES, LEVELS, strict=True)}

    return _of_pool(
        outlook, QUANTILES, find, lambda found: outlook.plan.share is not None or are_fine_enough(found)
    )


def from_the_player(player: NamedFigures, players: int) -> NamedFigures:
    """The figures that follow at once from one player's."""

    rules: dict[str, tuple[str, Callable[[Approximate[Decimal]], Approximate[Decimal]]]] = {
        "mean_net": ("mean_net", lambda mean: mean * -players),
        "p_behind": ("p_all_players_lose", lambda chance: _always(chance, players)),
        "p_beats_pool": ("p_any_beats_pool", partial(at_least_once, tries=players)),
    }
    return {
        name: figure if isinstance(figure := player[own], Missing) else rule(in_decimals(figure))
        for own, (name, rule) in rules.items()
        if own in player
    }


def _always(chance: Approximate[Decimal], tries: int) -> Approximate[Decimal]:
    return chance.map(lambda p: p**tries)


def _of_pool(
    outlook: Outlook,
    names: tuple[str, ...],
    find: Callable[[PooledNet], NamedFigures],
    is_enough: Callable[[NamedFigures], bool],
) -> NamedFigures:
    """Figures that `find` reads from the house's net, refined until they are enough.

    Fractions are used where they are cheap, and on a larger budget where floats may have met a tie.
    """

    def read(ending: PlayEnding) -> NamedFigures:
        if isinstance(ending.total, ExactTotal) and outlook.plan.players > 1:
            with suppress(LimitError), meter().on_the_side(_QUICK_SHARE):
                return find(exact_pool(ending, outlook.plan.players))
        return within_reach(names, lambda: find(pool_of(ending, outlook.plan.players)))

    found = outlook.finest(read, is_enough)
    if any(map(_may_be_a_tie, found, found.values())) and outlook.tie_breaker:
        with suppress(LimitError), meter().on_the_side(_TIE_SHARE):
            found = find(exact_pool(outlook.tie_breaker, outlook.plan.players))
    return dict.fromkeys(names, outlook.failure) | found


def _may_be_a_tie(name: str, figure: Known | Missing) -> bool:
    """Whether the figure may be wide only because of an exact tie, which floats cannot settle."""
    return isinstance(figure, Tie) or (
        isinstance(figure, Approximate) and name == "p_loses" and figure.max_error > TOLERANCE
    )
