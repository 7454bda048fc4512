"""Laying one section of a PAR sheet out on a worksheet."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from matplotlib.image import imread

from oddsmith.analysis.sheets import Answer, Note
from oddsmith.charts.description import Description
from oddsmith.charts.pictures import DPI, picture
from oddsmith.errors import cells, printable
from oddsmith.reports.cells import Cell
from oddsmith.reports.contents import (
    Advice,
    Block,
    Facts,
    Heading,
    Listing,
    Paragraph,
    Section,
    Table,
    Verdict,
)

Look: TypeAlias = Mapping[str, Any]

FONT = {"font_name": "Arial", "font_size": 10}

_FIRST, _OTHERS, _PROSE = 28, 16, 8
"""The widths of the columns in letters, and how many of them a sentence runs across."""
_LINE, _TALLEST = 14, 409
"""In points."""
_CHART_SCALE = 0.8
_NAVY = "#0b4f79"
_RULED: Look = {"bottom": 1, "bottom_color": "#e1e4e8"}
_HEAD: Look = {"bold": True, "font_color": "#ffffff", "bg_color": _NAVY, "valign": "bottom"}
_TOTAL: Look = {"bold": True, "top": 1}
_SENTENCES: dict[type, Look] = {
    Paragraph: {},
    Answer: {"bold": True},
    Note: {"font_color": "#555555", "font_size": 9},
    Advice: {"font_color": "#7a4b00", "italic": True},
}
_MOODS = {True: "#eaf7f2", False: "#fbd9c2", None: "#f3f4f6"}


class Placed(NamedTuple):
    sheet: Any
    row: int
    column: int
    look: Look


class Formats:
    """A workbook may hold only so many, so those that are alike are made once."""

    def __init__(self, book: Any) -> None:
        self._book, self._made = book, dict[frozenset[tuple[str, Any]], Any]()

    def of(self, look: Look) -> Any:
        if (key := frozenset(look.items())) not in self._made:
            self._made[key] = self._book.add_format({"valign": "top", **look})
        return self._made[key]


class Worksheet:
    def __init__(self, sheet: Any, formats: Formats, imprint: str) -> None:
        self._sheet, self._formats, self._row = sheet, formats, 0
        self._places: dict[Cell, Placed] = {}
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, _FIRST)
        sheet.set_column(1, 40, _OTHERS)
        sheet.fit_to_pages(1, 0)
        sheet.set_footer(f"&L{imprint}&RPage &P of &N")
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def write(self, title: str, section: Section) -> dict[Cell, Placed]:
        """It writes all the text, and says where each figure is to go."""
        self._across(title, {"bold": True, "font_size": 16, "font_color": _NAVY})
        self._row += 1
        for block in section.blocks:
            self._block(block)
        return self._places

    def _block(self, block: Block) -> None:
        match block:
            case Heading(text):
                self._row += self._row > 2
                self._across(text, {"bold": True, "font_size": 12, "font_color": _NAVY})
            case Paragraph(text) | Answer(text) | Note(text) | Advice(text):
                self._across(text, _SENTENCES[type(block)])
            case Verdict(text, is_good):
                self._across(text, {"bg_color": _MOODS[is_good], "bold": is_good is False})
            case Listing():
                for line in block.lines:
                    self._across(line, {"font_name": "Courier New", "font_size": 9})
            case Facts(pairs):
                for name, text in pairs:
                    self._string(0, name, {**_RULED, "font_color": "#555555"})
                    self._across(text, _RULED, start=1, least=_lines(name, _FIRST))
            case Table():
                self._table(block)
            case Description():
                self._chart(block)

    def _string(self, column: int, text: str, look: Look) -> None:
        """The one way in for a user's text. The library would take "<r>...</r>" for markup of its own."""
        text = printable(text) + " " * text.endswith("</r>")
        style = self._formats.of({"text_wrap": True, "quote_prefix": True, **look})
        self._sheet.write_string(self._row, column, text, style)

    def _across(self, text: str, look: Look, start: int = 0, least: int = 1) -> None:
        self._sheet.merge_range(self._row, start, self._row, _PROSE - 1, "", self._formats.of(look))
        self._string(start, text, look)
        scale, room = look.get("font_size", 10) / 10, _FIRST * (not start) + _OTHERS * (_PROSE - 1)
        self._end_row(max(least, _lines(text, room / scale)) * scale)

    def _end_row(self, lines: float) -> None:
        self._sheet.set_row(self._row, min(_LINE * lines + 1, _TALLEST))
        self._row += 1

    def _table(self, table: Table) -> None:
        sides = [
            {"align": "left", "indent": int(i > 0)} if x.is_text else {"align": "right"}
            for i, x in enumerate(table.columns)
        ]
        rows = [[column.heading for column in table.columns], *table.rows]
        for number, row in enumerate(rows):
            look = _HEAD if not number else _TOTAL if table.has_total and number == len(rows) - 1 else _RULED
            self._table_row(row, [{**look, **side} for side in sides])
        for note in table.footnotes():
            self._block(note)
        self._end_row(0.4)

    def _table_row(self, row: Any, looks: list[Look]) -> None:
        lines = 1
        for column, (cell, look) in enumerate(zip(row, looks, strict=True)):
            if isinstance(cell, Cell):
                self._places[cell] = Placed(self._sheet, self._row, column, {**look, "shrink": True})
            elif cell:
                self._string(column, cell, look)
                lines = max(lines, _lines(cell, _OTHERS - 1 if column else _FIRST))
            else:
                self._sheet.write_blank(self._row, column, None, self._formats.of(look))
        self._end_row(lines)

    def _chart(self, chart: Description) -> None:
        drawn = picture(chart, "png")
        options = {"image_data": io.BytesIO(drawn), "description": printable(chart.title)}
        self._sheet.insert_image(
            self._row, 0, "chart.png", options | {"x_scale": _CHART_SCALE, "y_scale": _CHART_SCALE}
        )
        points = len(imread(io.BytesIO(drawn))) / DPI * 72 * _CHART_SCALE
        for _ in range(math.ceil(points / _LINE)):
            self._end_row(1)


def _lines(text: str, room: float) -> int:
    return max(math.ceil(cells(text) / room), 1)
