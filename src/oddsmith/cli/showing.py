"""Showing a result in the form that was asked for."""

from pathlib import Path

from oddsmith.analysis.answers import Result, sheet_of
from oddsmith.analysis.sheets import Note
from oddsmith.cli import terminal
from oddsmith.cli.options import NO_CHART, Drawing, Output


def show(result: Result, output: Output, drawing: Drawing = NO_CHART) -> None:
    """The chart comes first, so that nothing is printed if it is refused."""
    draw(result, drawing)
    print_result(result, output, drawing.plot)


def draw(result: Result, drawing: Drawing) -> None:
    if drawing.plot is not None and hasattr(result, "plot"):
        result.plot(drawing.plot, chart=drawing.chart)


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
