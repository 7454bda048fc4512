"""The band and the lines that players' paths are read against, each under its true name."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from oddsmith.forecasting.growth import growth
from oddsmith.forecasting.moments import known
from oddsmith.limits import briefly
from oddsmith.presentation.charts.description import Band, Dash, Guide
from oddsmith.presentation.charts.palette import BLACK, ORANGE, VERMILION
from oddsmith.presentation.numbers import Money, percent
from oddsmith.probability.floats.estimates import real
from oddsmith.questions.simulate.charts.courses import ENOUGH_PLAYERS, BandSource, Course
from oddsmith.questions.simulate.charts.forecasts import FORECAST_SHARE, start_of, value_of
from oddsmith.questions.simulate.charts.frames import why_unknown
from oddsmith.questions.simulate.scene import Trail

_SUFFIXES = {
    BandSource.FORECAST: "",
    BandSource.NORMAL_CURVE: " (normal approximation)",
    BandSource.PLAYERS: " (observed)",
}


@dataclass(frozen=True)
class Guides:
    course: Course
    view: Callable[[Trail], Trail]
    """Turns heights into what the chart shows."""

    def bands(self) -> Iterator[Band]:
        low, high, source = self.course.trail("low"), self.course.trail("high"), self.course.snapshots[1]
        if low and high and source:
            (xs, lows), (_, highs) = self.view(low), self.view(high)
            label = f"Nine players in ten{_SUFFIXES[source]}"
            yield Band(label, xs.tolist(), lows.tolist(), highs.tolist(), ORANGE)

    def lines(self) -> Iterator[Guide]:
        if self.course.scene.plan.share is not None:
            yield from self._typical()
        if mean := self.course.mean:
            yield self._line(self._name_of_the_mean(), mean, BLACK, "dash")

    def notes(self) -> Iterator[str]:
        scene, (snapshots, source) = self.course.scene, self.course.snapshots
        why = why_unknown(scene)
        if source is None:
            advice = f"A whole run of {ENOUGH_PLAYERS} players or more shows the observed one."
            yield f"The band of nine in ten {why}. {advice}"
        elif source is BandSource.PLAYERS:
            yield f"The band is that of the {len(scene.trails)} players drawn. The true one {why}."
        else:
            joined = f", worked out at {len(snapshots)} rounds and joined" * (
                len(snapshots) < self.course.horizon
            )
            yield f"The band runs from the 5% to the 95% quantile{joined}."
        if self._rate is not None:
            yield "The geometric mean is the median player's path in the long run, not the expected one."
        if not self.course.mean:
            yield f"The {'expected' if scene.plan.share is None else 'mean'} line {why}."

    def _line(self, label: str, trail: Trail, colour: str, dash: Dash) -> Guide:
        xs, ys = self.view(trail)
        return Guide(label, xs.tolist(), ys.tolist(), colour=colour, dash=dash)

    def _name_of_the_mean(self) -> str:
        plan, money = self.course.scene.plan, Money(self.course.scene.currency)
        name, net = "Expected" if plan.share is None else "Mean", value_of(known(plan.net.mean))
        if not self.course.is_steady or net is None:
            return name
        if plan.share is None:
            mean = net * real(min(1, plan.most_stakes))
            shown = float(mean) if math.isfinite(mean) else Fraction(mean)
            return f"{name}: {money(shown, signed=True)} a round"
        return f"{name}: {_change(net * real(plan.share / plan.stake))}"

    @cached_property
    def _rate(self) -> Decimal | None:
        """The mean log growth. It gives the median's path only where nothing stops or caps the bets."""
        course = self.course
        if course.scene.plan.share is not None and course.scene.is_counted and course.is_steady:
            with briefly(FORECAST_SHARE):
                return value_of(growth(course.scene.plan)["rate"])
        return None

    def _typical(self) -> Iterator[Guide]:
        course = self.course
        if (rate := self._rate) is not None:
            steps = np.array(sorted({0, 1, course.horizon}), float)
            heights = start_of(course.scene.plan) + steps * float(rate / Decimal(10).ln())
            label = f"Geometric mean: {_change(rate.exp() - 1)}"
            yield self._line(label, Trail(steps, heights), VERMILION, "solid")
        elif (median := course.trail("median")) and (source := course.snapshots[1]):
            yield self._line(f"Median{_SUFFIXES[source]}", median, VERMILION, "solid")


def _change(share: Decimal) -> str:
    return f"{'+' * (share > 0)}{percent(float(share))} a round"
