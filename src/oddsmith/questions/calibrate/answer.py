"""The answer of `calibrate` as users hold it: its figures, with their text, tables and JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.charts.chart import Chart, File, check_plot, plotted
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import to_json
from oddsmith.questions.calibrate.results import CHARTS, TABLES, CalibrationFigures


@dataclass(frozen=True, kw_only=True)
class Calibration(Result, CalibrationFigures):
    """The odds that the house can afford, allowing for swings of luck."""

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
