"""What `simulate` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError
from oddsmith.language.edits import inputs_of
from oddsmith.limits import Limits, metered
from oddsmith.model.values import Value
from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.charts.chart import Chart, File, check_plot, plotted
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.records import Computed, Record, to_json
from oddsmith.presentation.rows import ObservedRows
from oddsmith.questions.analyze import method
from oddsmith.questions.forecast.results import Forecast, HouseResult, PlayerResult, Setting

if TYPE_CHECKING:
    from oddsmith.presentation.document import Sheet
    from oddsmith.questions.simulate.scene import Scene
    from oddsmith.sampling.jobs import Job

TABLES = (*method.TABLES, "figures", "quantiles", "paths")
CHARTS = ("paths", "average", "histogram", "house")


@dataclass(frozen=True, kw_only=True)
class ObservedPay(Record):
    label: str
    value: Value
    net: Computed
    prize: Computed
    probability: Computed
    count: int
    total: Computed
    contribution: Computed
    rtp: Computed
    net_varies: bool
    _rule: int = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class ObservedPart(Record):
    mean: Computed
    standard_error: Computed
    rtp: Computed
    hit_frequency: Computed


@dataclass(frozen=True, kw_only=True)
class Observed(Record):
    standard_error: Computed
    variance: Computed
    sd: Computed
    distribution: ObservedRows


@dataclass(frozen=True, kw_only=True)
class ObservedWager(Observed):
    label: str
    sides: tuple[str, str] | None
    stake: Fraction
    expected_value: Computed
    house_edge: Computed
    house_edge_resolved: Computed
    rtp: Computed
    element_of_risk: Computed
    sd_per_stake: Computed
    p_win: Computed
    p_push: Computed
    p_lose: Computed
    hit_frequency: Computed
    break_even_odds: Computed
    best_net: Computed
    worst_net: Computed
    pays: tuple[ObservedPay, ...]
    parts: Mapping[str, ObservedPart]

    def _rows(self, exact: bool) -> Json:
        return {"distribution": self.distribution._to_json("net", exact)}


@dataclass(frozen=True, kw_only=True)
class ObservedMeasure(Observed):
    mean: Computed
    median: Computed
    is_truth: bool = field(repr=False)

    def _rows(self, exact: bool) -> Json:
        return {"distribution": self.distribution._to_json("value", exact)}


@dataclass(frozen=True, kw_only=True)
class Simulation(Result, Setting):
    """What happened in many rounds that were played. `print()` it for the answer in words."""

    repeats: int
    seed: int
    rounds_played: int
    rounds_per_second: float
    partial: bool
    compiled: bool
    wagers: Mapping[str, ObservedWager]
    measures: Mapping[str, ObservedMeasure]
    repeats_finished: int
    player: PlayerResult | None
    house: HouseResult | None
    analysis: method.Analysis | None = field(repr=False)
    forecast: Forecast | None = field(repr=False)
    warnings: tuple[str, ...]
    _exact: bool = field(repr=False)
    _limits: Limits = field(repr=False)
    _has_failed: bool = field(repr=False)
    _job: Job = field(repr=False, compare=False)
    _scene: Scene | None = field(repr=False, compare=False)

    def _rows(self, exact: bool) -> Json:
        computed = {"analysis": self.analysis, "forecast": self.forecast}
        return {name: result and result.to_dict() for name, result in computed.items()} | {"seed": self.seed}

    def to_dict(self) -> dict[str, Any]:
        return to_json(self, self._exact)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints: wagers, pays, parts, measures, distribution, figures, quantiles or paths."""
        from oddsmith.questions.simulate.paths import paths_of
        from oddsmith.questions.simulate.tables import beside_computed

        check_table(name, TABLES)
        with metered(self._limits):
            return paths_of(self._job) if name == "paths" else beside_computed(name, self)

    def plot(self, file: File | None = None, *, chart: str | None = None) -> Chart:
        """What `--plot` draws: paths, average, histogram or house. It is saved if there is a `file`."""
        from oddsmith.questions.simulate.charts import chart_of

        check_plot(file, chart, CHARTS)
        if self._scene is None:
            raise no_players()
        with metered(self._limits):
            return plotted(chart_of(self._scene, chart or CHARTS[0]), file, inputs_of(self._job.script.game))

    def _sheet(self) -> Sheet:
        from oddsmith.questions.simulate.text import explain

        return explain(self)


def no_players() -> UsageError:
    return UsageError(
        "the game has no wager, so it has no players to follow",
        Text("Add a [wagers.NAME] section. ", Tip.DRAW_A_MEASURE),
    )
