"""The section Measures: the distribution of each measure."""

from collections.abc import Iterator, Sequence

from oddsmith.model.values import spelling
from oddsmith.presentation.cells import FigureCell
from oddsmith.presentation.document import Answer, Column, Grid, Note, SheetBlock
from oddsmith.presentation.numbers import COUNTABLE, central, decimal
from oddsmith.presentation.rows import Row, distribution_of
from oddsmith.questions.analyze.measures import in_written_order
from oddsmith.questions.analyze.results import MeasureResult
from oddsmith.questions.analyze.text import endless_note, landmarks
from oddsmith.questions.analyze.verdicts import of_measure
from oddsmith.questions.report.cross_check import listing_of
from oddsmith.questions.report.formats import CHANCE, COUNT, PROBABILITY
from oddsmith.questions.report.results import ReportFigures

_MOST_ROWS = 60


def blocks(report: ReportFigures) -> Iterator[SheetBlock]:
    for name, measure in report.analysis.measures.items() if report.analysis else ():
        yield Answer(of_measure(name, measure))
        if listing_of(measure) is None:
            yield Note("Its distribution is too long to list within the limits.")
        elif rows := _shown(measure):
            yield _table(measure, rows)
            yield from _left_out(measure, len(rows))


def _shown(measure: MeasureResult) -> Sequence[Row]:
    """The rows to show. Of too many numbers, a selection. Text is in the order that `analyze` gives it."""
    rows = measure.distribution
    if not distribution_of(rows).numeric:
        likeliest = {x.value: x for x in sorted(rows, key=lambda row: -central(row.probability))[:_MOST_ROWS]}
        return [likeliest[value] for value in in_written_order(list(likeliest), [measure])]
    return rows if len(rows) <= _MOST_ROWS else landmarks(rows, has_end=not measure.unresolved)


def _table(measure: MeasureResult, rows: Sequence[Row]) -> Grid:
    outcomes, ordered = (
        measure.outcomes or COUNTABLE,
        rows if distribution_of(measure.distribution).numeric else (),
    )
    chances = [FigureCell(row.probability, PROBABILITY) for row in rows]
    return Grid.of_figures(
        Column("Value", [spelling(row.value, measure.is_truth) for row in rows], is_constant=False),
        Column(
            f"Ways in {decimal(outcomes)}",
            [FigureCell(row.ways, COUNT) for row in rows if outcomes < COUNTABLE],
        ),
        Column("Probability", chances),
        Column("At least", [FigureCell(row.at_least, CHANCE) for row in ordered]),
        Column("At most", [FigureCell(row.at_most, CHANCE) for row in ordered]),
        Column("Probability, exactly", [cell.exactly for cell in chances], is_working=True),
    )


def _left_out(measure: MeasureResult, shown: int) -> Iterator[Note]:
    if shown < (values := len(measure.distribution)):
        yield Note(f"These are {shown:,} of {values:,} values. For all, use analyze --csv distribution.")
    yield from endless_note(measure)
