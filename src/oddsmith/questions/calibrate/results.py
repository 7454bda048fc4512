"""What `calibrate` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.charts.chart import Chart, File, check_plot, plotted
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import Computed, Figure, Record, to_json

TABLES = ("wagers", "sigma")
CHARTS = ("bell",)


@dataclass(frozen=True, kw_only=True)
class SigmaRow(Record):
    """The wager as it would be if its share of wins ran `k` standard deviations high."""

    k: int
    probability: Computed
    valid: bool
    break_even_odds: Computed
    expected_value: Computed
    p_beyond: Computed


@dataclass(frozen=True, kw_only=True)
class CalibratedWager(Record):
    """Odds are what a win gains for each 1 that a loss costs."""

    label: str
    stake: Fraction
    winning_net: Fraction
    losing_net: Fraction
    odds: Fraction
    p_win: Figure
    p_push: Figure
    p_lose: Figure
    expected_value: Figure
    break_even_odds: Figure
    safe_odds: Figure
    p_house_behind: Computed
    sd: Computed
    sigma: tuple[SigmaRow, ...]


@dataclass(frozen=True, kw_only=True)
class Calibration(Result, Record):
    """The odds that the house can afford, allowing for swings of luck."""

    name: str
    currency: str
    rounds: int
    risk: Fraction
    wagers: Mapping[str, CalibratedWager]
    left_out: tuple[str, ...]
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints: the rows of wagers or sigma."""
        check_table(name, TABLES)
        objects = (
            ({"wager": key}, to_json(record))
            for key, wager in self.wagers.items()
            for record in (wager.sigma if name == "sigma" else [wager])
        )
        return flat(objects, exact=False)

    def plot(self, file: File | None = None, *, chart: str | None = None) -> Chart:
        """What `--plot` draws: the bell. It is saved if there is a `file`."""
        from oddsmith.questions.calibrate.charts import bell_chart

        check_plot(file, chart, CHARTS)
        return plotted(bell_chart(self), file)

    def _sheet(self) -> Sheet:
        from oddsmith.questions.calibrate.text import explain

        return explain(self)
