"""The charts that `analyze` and `simulate` draw."""

from collections.abc import Iterator

from oddsmith.errors import LimitError, UsageError
from oddsmith.presentation.charts.chart import description_of
from oddsmith.presentation.document import Note, SheetBlock
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.report.results import ReportFigures
from oddsmith.questions.simulate.answer import Simulation


def of_one_round(report: ReportFigures) -> Iterator[SheetBlock]:
    if (analysis := report.analysis) and (analysis.wagers or analysis.measures):
        yield drawn(analysis, "exactly")
        if analysis.slots:
            yield drawn(analysis, "at_least")


def drawn(result: Analysis | Simulation, chart: str) -> SheetBlock:
    """One of a result's charts, or a note that says why it cannot be drawn."""
    try:
        return description_of(result.plot(chart=chart))
    except (LimitError, UsageError) as error:
        return Note(f"A chart is left out: {error.message}.")
