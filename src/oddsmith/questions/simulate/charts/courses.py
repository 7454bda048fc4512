"""The course of play, round by round: the band that holds nine in ten, the median and the mean."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from oddsmith.forecasting.stakings import Staking, staking_of
from oddsmith.limits import briefly, meter
from oddsmith.questions.simulate.charts import forecasts
from oddsmith.questions.simulate.charts.forecasts import FORECAST_SHARE, LEVELS, Snapshot
from oddsmith.questions.simulate.scene import Scene, Trail

ENOUGH_PLAYERS = 20

_FINENESS = (12, 24, 48)
_SHARE, _SETTING_UP = 0.025, 200
"""More rounds are forecast until this share of the limit on steps is spent. Each net costs some besides."""


class BandSource(Enum):
    FORECAST = auto()
    NORMAL_CURVE = auto()
    PLAYERS = auto()


@dataclass(frozen=True)
class Course:
    """As far as the longest trail goes. A player who has stopped keeps the last height."""

    scene: Scene
    horizon: int

    @cached_property
    def staking(self) -> Staking:
        return staking_of(replace(self.scene.plan, rounds=self.horizon))

    @property
    def is_steady(self) -> bool:
        return forecasts.is_steady(self.staking, self.horizon)

    @cached_property
    def snapshots(self) -> tuple[Mapping[int, Snapshot], BandSource | None]:
        """By round, from the best source that has them."""
        if self.scene.is_counted:
            if found := self._forecast(forecasts.true_snapshot):
                return found, BandSource.FORECAST
            if found := self._forecast(forecasts.normal_snapshot):
                return found, BandSource.NORMAL_CURVE
        if len(self.scene.trails) >= ENOUGH_PLAYERS and not self.scene.is_partial:
            return _observed(self.scene.trails, self.horizon), BandSource.PLAYERS
        return {}, None

    def trail(self, figure: str) -> Trail | None:
        """One figure of the snapshots, if they all have it."""
        return self._from_the_start(
            {n: getattr(snapshot, figure) for n, snapshot in self.snapshots[0].items()}
        )

    @cached_property
    def mean(self) -> Trail | None:
        if not self.scene.is_counted:
            return None
        rounds = spaced(self.horizon, _FINENESS[-1])
        by_formula = {n: forecasts.mean_by_formula(self.staking, n) for n in rounds}
        return self._from_the_start(by_formula) or self.trail("mean")

    def _from_the_start(self, heights: Mapping[int, float | None]) -> Trail | None:
        if not heights or None in heights.values():
            return None
        steps, known = zip((0, forecasts.start_of(self.scene.plan)), *sorted(heights.items()), strict=True)
        return Trail(np.array(steps, float), np.array(known, float))

    def _forecast(self, snapshot: Callable[[Staking, int], Snapshot | None]) -> dict[int, Snapshot]:
        """At ever more rounds, while the work is light. The last comes first, as the likeliest to fail."""
        snapshots: dict[int, Snapshot] = {}
        allowance = _SHARE * meter().limits.steps
        for count in _FINENESS:
            for rounds in sorted({*spaced(self.horizon, count)} - {*snapshots}, reverse=True):
                found = None
                with briefly(FORECAST_SHARE) as work:
                    work.spend(_SETTING_UP * len(self.staking.plan.chances))
                    found = snapshot(self.staking, rounds)
                if found is None:
                    return {} if count == _FINENESS[0] else snapshots
                snapshots[rounds], allowance = found, allowance - work.steps
            if allowance < 0:
                break
        return snapshots


def spaced(horizon: int, count: int) -> list[int]:
    """So many rounds, closest together at first, where the band widens fastest. Or all, if they are few."""
    if horizon <= count:
        return list(range(1, horizon + 1))
    return sorted({-(-horizon * k**2 // count**2) for k in range(1, count + 1)})


def _observed(trails: Sequence[Trail], horizon: int) -> dict[int, Snapshot]:
    steps = max(trails, key=lambda trail: trail.steps[-1]).steps
    rounds = np.unique(steps[steps.searchsorted(spaced(horizon, _FINENESS[-1]))])
    heights = [trail.heights[trail.steps.searchsorted(rounds, "right") - 1] for trail in trails]
    levels = np.quantile(heights, list(map(float, LEVELS)), axis=0, method="inverted_cdf")
    return {int(n): Snapshot(*snapshot) for n, snapshot in zip(rounds, levels.T.tolist(), strict=True)}
