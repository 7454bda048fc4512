"""What the histogram counts, and how it is read."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from oddsmith.forecasting.outlooks import Outlook
from oddsmith.forecasting.players import plays_to_the_end
from oddsmith.presentation.charts.description import Axis
from oddsmith.presentation.numbers import Money
from oddsmith.probability.floats.listings import gathered
from oddsmith.questions.forecast.charts import money_axis
from oddsmith.questions.simulate.charts.densities import NormalCurve, only, usual
from oddsmith.questions.simulate.charts.frames import LARGEST, sized
from oddsmith.questions.simulate.scene import Frequencies, Scene

_LOG_PLACES = 9
"""Logarithms that agree this far are one wealth, reached in different orders."""


@dataclass(frozen=True)
class Ends:
    """The wins if there are any, or else the last heights."""

    scene: Scene

    @property
    def is_log(self) -> bool:
        return not self.scene.wins and self.scene.plan.share is not None

    @cached_property
    def frequencies(self) -> Frequencies:
        values, counts = frequencies = self.scene.wins or self.scene.endings
        return Frequencies(*gathered(values.round(_LOG_PLACES), counts)) if self.is_log else frequencies

    @property
    def everyone(self) -> int:
        return int(self.frequencies.counts.sum())

    @cached_property
    def known(self) -> Frequencies:
        return only(self.frequencies, np.abs(self.frequencies.values) <= LARGEST)

    @cached_property
    def shown(self) -> Frequencies:
        return usual(self.known)

    @property
    def axis(self) -> Axis:
        name = "Wealth at the end" if self.is_log else "Net at the end"
        return (
            Axis("Number of wins") if self.scene.wins else money_axis(name, self.scene.currency, self.is_log)
        )

    @property
    def money(self) -> Money:
        return Money("" if self.scene.wins else self.scene.currency)

    @property
    def unit(self) -> str:
        if self.scene.wins or self.is_log:
            return "win" if self.scene.wins else "power of ten"
        return self.money(1) if self.scene.currency else "unit"

    def reading(self, x: float) -> str:
        return self.money(sized(10 ** Decimal(x)) if self.is_log else x)


def in_theory(scene: Scene) -> NormalCurve | None:
    """The wins are binomial, if nobody can stop early. How they are staked does not matter."""
    plan = scene.plan
    if not scene.wins or not scene.is_counted or plan.rounds is None or len(plan.chances) != 2:
        return None
    if (plan.bankroll, plan.target) != (None, None) and not plays_to_the_end(Outlook(plan)):
        return None
    worse, better = plan.chances.values()
    return NormalCurve(float(plan.rounds * better), math.sqrt(plan.rounds * worse * better))
