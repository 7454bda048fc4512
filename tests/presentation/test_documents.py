"""Every writer sets every kind of block."""

import io
from fractions import Fraction

import openpyxl
import pytest

import oddsmith
from oddsmith.presentation import document
from oddsmith.presentation.cells import FigureCell, NumberFormat
from oddsmith.presentation.charts.chart import description_of
from oddsmith.presentation.document import Bar, Column, EditingHint, Grid, Verdict
from oddsmith.presentation.numbers import percent
from oddsmith.presentation.writers.notebook import as_html
from oddsmith.presentation.writers.page import page
from oddsmith.presentation.writers.terminal import as_text
from oddsmith.presentation.writers.workbook import workbook
from oddsmith.web.replies import reply

SHARE = NumberFormat(percent, "0.00%")
PROSE = [kind(f"some {kind.__name__}") for kind in document.Prose.__subclasses__()]
SHEET = [
    *PROSE,
    Verdict("some Verdict", True),
    Grid.of_facts([("a name", "its text")]),
    Grid([], [("with", "no", "headings")], "<><"),
    Grid.of_figures(
        Column("Face", ["six", "seven"]),
        Column("Chance", [FigureCell(Fraction(1, 6), SHARE), FigureCell(None, SHARE, "it has no such face")]),
        Column("", [Bar(1.0), Bar(0.0)]),
        Column("Squared", ["36", "49"], is_working=True),
    ),
]
ALWAYS = ["some Heading", "some Paragraph", "some Answer", "some Note", "some Preformatted", "some Verdict"]
ALWAYS += ["a name", "its text", "headings", "seven", "– It has no such face."]


def paged(sheet):
    return document.PagedDocument("Title", "Sheet", "imprint", [document.DocumentSection("One", sheet)])


READ_ONLY = [as_text, as_html, lambda sheet: page(paged(sheet)), lambda sheet: str(reply(sheet))]


@pytest.mark.parametrize("write", READ_ONLY)
def test_all_but_the_workbook_leave_out_what_is_for_editing(write):
    written = write(SHEET)
    assert [words for words in [*ALWAYS, "16.67%"] if words not in written] == []
    assert "Squared" not in written
    assert EditingHint.__name__ not in written


def test_a_workbook_has_everything():
    cells = [
        x for row in openpyxl.load_workbook(io.BytesIO(workbook(paged(SHEET)))).active.values for x in row
    ]
    assert [x for x in [*ALWAYS, "Squared", "some EditingHint", "█" * 24] if x not in cells] == []
    assert pytest.approx(1 / 6) in cells


def test_a_chart_is_drawn_where_it_can_be_and_named_in_a_terminal():
    chart = description_of(oddsmith.dice("d4").plot())
    assert as_text([chart]) == f"  Chart: {chart.title}"
    assert "data:image/svg+xml" in as_html([chart])
    assert [block["kind"] for block in reply([chart])["blocks"]] == ["chart"]
