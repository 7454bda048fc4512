"""The answer of `forecast` as users hold it: its figures, with their text, tables and JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.charts.chart import Chart, File, check_plot, plotted
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import to_json
from oddsmith.questions.forecast.results import CHARTS, TABLES, ForecastFigures, figure_rows

if TYPE_CHECKING:
    from oddsmith.presentation.document import Sheet


@dataclass(frozen=True, kw_only=True)
class Forecast(Result, ForecastFigures):
    """What happens over many rounds. `print()` it for the answer in words."""

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints: the rows of figures, quantiles or distribution."""
        from oddsmith.questions.forecast.distribution import rows_of

        check_table(name, TABLES)
        if name == "distribution":
            return rows_of(self)
        return flat(figure_rows(name, self.to_dict()), exact=self._exact)

    def plot(self, file: File | None = None, *, chart: str | None = None) -> Chart:
        """What `--plot` draws: the distribution at the end. It is saved if there is a `file`."""
        from oddsmith.questions.forecast.charts import distribution_chart

        check_plot(file, chart, CHARTS)
        return plotted(distribution_chart(self), file)

    def _sheet(self) -> Sheet:
        from oddsmith.questions.forecast.text import explain

        return explain(self)
