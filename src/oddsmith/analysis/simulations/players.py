"""The figures of the players and the house, as they were observed."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property
from math import ceil

import numpy as np

from oddsmith.forecasting.outlooks import LEVELS, QUANTILES, Figures
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.players import CHANCES, NO_BANKROLL, applying
from oddsmith.numerics.estimates import WIDE, Estimate, Known, real
from oddsmith.probability.numbers import root_bounds
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.histograms import Histogram
from oddsmith.sampling.purses import Purse

SHOWN = Context(prec=12, Emax=WIDE.Emax, Emin=WIDE.Emin)
_OFF_AT_THE_END, _OFF_IN_A_ROUND = Decimal(2) ** -46, Decimal(2) ** -59
"""As shares of a proportional player's wealth."""


def of_players(plan: Plan, purse: Purse, endings: Endings) -> Figures:
    count = endings.counts["players"]
    held = _Holdings(purse, endings.players, count, 1, endings.longest)
    quantiles = [held.ranked(ceil(Fraction(level) * count)) for level in LEVELS]
    figures: Figures = {name: Fraction(endings.counts[name.removeprefix("p_")], count) for name in CHANCES}
    for of, money, table in (("net", held.net, ""), ("wealth", held.wealth, "wealth_")):
        figures |= {table + name: money(x) for name, x in zip(QUANTILES, quantiles, strict=True)}
        figures |= {f"mean_{of}": money(held.mean), f"median_{of}": figures[f"{table}quantiles.0.5"]}
    return applying(plan, figures | {"sd_net": held.sd})


def of_the_house(plan: Plan, purse: Purse, endings: Endings) -> Figures:
    count = endings.counts["tables"]
    held = _Holdings(purse, endings.tables, count, plan.players, endings.longest)
    quantiles = (held.ranked(count + 1 - ceil(Fraction(level) * count)) for level in LEVELS)
    figures: Figures = {name: -held.net(x) for name, x in zip(QUANTILES, quantiles, strict=True)}
    for name in ("loses", "all_players_lose", "any_beats_pool"):
        figures[f"p_{name}"] = Fraction(endings.counts[name], count)
    if plan.bankroll is None:
        figures["p_any_beats_pool"] = NO_BANKROLL
    each = _Holdings(purse, endings.players, endings.counts["players"], 1, endings.longest)
    return figures | {"mean_net": each.net(each.mean) * -plan.players}


@dataclass(frozen=True)
class _Holdings:
    """What `count` groups of so many `seats` ended with. Amounts are in the purse's own terms."""

    purse: Purse
    histogram: Histogram
    count: int
    seats: int
    rounds: int

    @property
    def _with_nothing(self) -> int:
        return self.count - int(self.histogram.counts.sum())

    def ranked(self, rank: int) -> Known:
        """The amount that is this far from the bottom, counting from 1."""
        if rank <= self._with_nothing:
            return Fraction(0)
        key = self.histogram.values.tolist()[
            self.histogram.counts.cumsum().searchsorted(rank - self._with_nothing)
        ]
        return _between(*(self.purse.worth(key + more) for more in (0, self.histogram.width)))

    @cached_property
    def _moments(self) -> tuple[Fraction, Fraction, Fraction, Fraction, Fraction | Decimal]:
        """The mean and mean square of the bins' lower ends and of their widths, and the scale of those."""
        keys, counts = self.histogram.values.astype(object), self.histogram.counts.astype(object)
        (lows, highs), scale = self.purse.in_proportion(np.array([keys, keys + self.histogram.width]))
        a, b, c, d = (
            Fraction((x**n * counts).sum(), self.count) for x in (lows, highs - lows) for n in (1, 2)
        )
        return a, b, c, d, scale

    @property
    def mean(self) -> Known:
        mean, _, gap, _, scale = self._moments
        return _between(_scaled(mean, scale), _scaled(mean + gap, scale))

    @property
    def sd(self) -> Known:
        """Moving each value changes it by no more than the root mean square of the moves."""
        mean, square, _, gap, scale = self._moments
        (low, high), slack = root_bounds(square - mean**2), root_bounds(gap)[1]
        sd = _between(_scaled(max(low - slack, Fraction(0)), scale), _scaled(high + slack, scale))
        return self._blurred(sd, self.mean) if isinstance(sd, Estimate) and square != mean**2 else sd

    def net(self, amount: Known) -> Known:
        if self.purse.terms.share is None:
            return amount
        brought = self.seats * (self.purse.terms.bankroll or Fraction(0))
        if Estimate.of(amount) == Estimate.of(self.purse.worth(self.purse.marks(self.seats)[0])):
            return Fraction(0)
        return self._blurred(Estimate.of(amount) - brought, amount)

    def wealth(self, amount: Known) -> Known:
        is_net = self.purse.terms.share is None
        return (
            amount + (self.purse.terms.bankroll or 0)
            if is_net
            else self._blurred(Estimate.of(amount), amount)
        )

    def _blurred(self, figure: Estimate, wealth: Known) -> Estimate:
        """With bounds for the rounding of a proportional wealth, if that reaches its first nine digits."""
        if self.purse.terms.share is None:
            return figure
        off = Estimate.of(wealth).high * (_OFF_AT_THE_END + self.rounds * _OFF_IN_A_ROUND)
        wide = figure + Estimate.around(0.0, off)
        return Estimate.of(SHOWN.plus(figure.value)) if wide.is_sharp else wide


def _scaled(amount: Fraction, scale: Fraction | Decimal) -> Fraction | Decimal:
    return amount * scale if isinstance(scale, Fraction) else real(amount) * scale


def _between(low: Fraction | Decimal, high: Fraction | Decimal) -> Known:
    if isinstance(low, Fraction) and low == high:
        return low
    return Estimate.within((real(low) + real(high)) / 2, low, high)
