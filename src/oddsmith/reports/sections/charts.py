"""The charts that `analyze` and `simulate` draw."""

from collections.abc import Iterator

from oddsmith.analysis.one_round import Analysis
from oddsmith.analysis.sheets import Note
from oddsmith.analysis.simulations.results import Simulation
from oddsmith.charts.chart import description_of
from oddsmith.errors import LimitError, UsageError
from oddsmith.reports.contents import Block
from oddsmith.reports.results import Report


def of_one_round(report: Report) -> Iterator[Block]:
    if (analysis := report.analysis) and (analysis.wagers or analysis.measures):
        yield drawn(analysis, "exactly")
        if analysis.slots:
            yield drawn(analysis, "at_least")


def drawn(result: Analysis | Simulation, chart: str) -> Block:
    try:
        return description_of(result.plot(chart=chart))
    except (LimitError, UsageError) as error:
        return Note(f"A chart is left out: {error.message}.")
