"""Points, the units in which a player's position is followed, and their worth in money.

Every player starts at 0 points. Points are chosen so that, where possible, a round adds a whole number of
them. They measure the net under flat staking, and the logarithm of wealth under proportional staking.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from oddsmith.probability.floats.estimates import exp_less_one
from oddsmith.probability.floats.listings import FloatDistribution, Floats
from oddsmith.probability.numbers import Bound, Number, real

Amount: TypeAlias = Fraction | Decimal
"""An amount of money. It is a decimal if it is infinite, or known only to many digits."""
Listing: TypeAlias = tuple[FloatDistribution, Callable[[Bound], Amount]]
"""A distribution of points, and what turns them into money."""


@dataclass(frozen=True)
class LinearScale:
    """Each point is a net of `unit`."""

    unit: Number
    bankroll: Fraction

    def point(self, net: Number) -> Number:
        return Fraction(net) / self.unit

    def net(self, point: Bound) -> Amount:
        return Decimal(point) if isinstance(point, float) else Fraction(point * self.unit)

    def wealth(self, point: Bound) -> Amount:
        return Decimal(point) if isinstance(point, float) else point * self.unit + self.bankroll

    def log_wealths(self, listing: FloatDistribution) -> Floats:
        wealths = (Fraction(self.wealth(point)) for point in listing.values())
        return np.array(
            [math.log(w.numerator) - math.log(w.denominator) if w else -math.inf for w in wealths]
        )


@dataclass(frozen=True)
class LogScale:
    """Points are `per_unit` × log(wealth / bankroll). A wealth of 0 is minus infinity."""

    logs: Mapping[Fraction, int]
    """The points of each ratio of wealth that is needed. `point` works only for these."""
    per_unit: int
    bankroll: Fraction

    def point(self, net: Number) -> Number:
        return self.logs[1 + net / self.bankroll]

    def net(self, point: Bound) -> Amount:
        return Fraction(0) if point == 0 else real(self.bankroll) * exp_less_one(real(point) / self.per_unit)

    def wealth(self, point: Bound) -> Amount:
        return self.bankroll if point == 0 else real(self.bankroll) * (real(point) / self.per_unit).exp()

    def log_wealths(self, listing: FloatDistribution) -> Floats:
        start = listing.place_of(0)
        return listing.offsets(start, Fraction(self.per_unit) / listing.step) + float(
            real(self.bankroll).ln()
        )


PointScale: TypeAlias = LinearScale | LogScale
