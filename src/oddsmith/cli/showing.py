"""Showing a result in the form that was asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oddsmith.cli import terminal
from oddsmith.cli.options import NO_CHART, Drawing, Output
from oddsmith.errors import OddsmithError, keeping
from oddsmith.presentation.answers import Result, sheet_of
from oddsmith.presentation.document import Note


def show(result: Result, output: Output, drawing: Drawing = NO_CHART) -> None:
    """Save any chart, and then print the result. So nothing is printed if the result has no such chart."""
    if drawing.plot is not None and hasattr(result, "plot"):
        chart = result.plot(chart=drawing.chart)
        with unsaved_results(output), keeping(result):
            chart.save(drawing.plot)
    print_result(result, output, drawing.plot)


@contextmanager
def unsaved_results(output: Output) -> Iterator[None]:
    """Print a result whose file could not be saved, before the error that says so."""
    try:
        yield
    except OddsmithError as error:
        if error.result is not None:
            print_result(error.result, output)
        raise


def print_result(result: Result, output: Output, chart: Path | None = None) -> None:
    terminal.show_warnings(result.warnings)
    if output.json:
        terminal.show_json(result.to_dict())
    elif output.csv:
        rows = result.table(output.csv)
        terminal.show_warnings([] if rows else [f"the table {output.csv} has no rows"])
        terminal.show_csv(rows)
    else:
        saved = [Note(f"The chart is in {chart}.")] if chart else []
        terminal.show_sheet([*sheet_of(result), *saved])
