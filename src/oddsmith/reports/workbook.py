"""A PAR sheet as a workbook, with a worksheet for each section. Every formula has its value stored."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from oddsmith.analysis.encoding import as_float
from oddsmith.analysis.wording import central
from oddsmith.errors import printable
from oddsmith.probability.figures import Approximate
from oddsmith.reports.cells import COUNT, MOST_IN_A_CELL, Cell
from oddsmith.reports.contents import Outline
from oddsmith.reports.worksheets import FONT, Formats, Placed, Worksheet

_LONGEST_NAME = 31
_TINY = 1e-6
_INPUT = {"bg_color": "#fff2b3", "font_color": "#0000cc", "border": 1, "border_color": "#c9b458"}
_FOLLOWS = {"bg_color": "#e1eff9"}


def workbook(outline: Outline) -> bytes:
    """Formulas are written last, since they may name cells that are further on."""
    file, places = io.BytesIO(), dict[Cell, Placed]()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_format_properties": FONT}) as book:
        book.set_properties({"title": printable(f"{outline.title}: PAR sheet"), "comments": outline.imprint})
        formats = Formats(book)
        for number, section in enumerate(outline.sections, 1):
            sheet = Worksheet(book.add_worksheet(_name(number, section.title)), formats, outline.imprint)
            places |= sheet.write(
                f"{outline.title}: {'PAR sheet' if number == 1 else section.title}", section
            )
        for cell in places:
            _write(cell, places, formats)
    return file.getvalue()


def _name(number: int, title: str) -> str:
    """Formulas quote it, so it keeps only letters and digits of a user's text."""
    words = re.findall(r"[^\W_]+", title)
    return "".join(c for c in " ".join([str(number), *words]) if c <= "\uffff")[:_LONGEST_NAME].strip()


def _write(cell: Cell, places: dict[Cell, Placed], formats: Formats) -> None:
    sheet, row, column, look = places[cell]
    if (number := _number(cell)) is None:
        sheet.write_string(row, column, printable(str(cell)), formats.of(look))
        return
    shade = _INPUT if cell.is_input else _FOLLOWS if cell.formula else {}
    style = formats.of({**look, **shade, "num_format": _pattern(cell, number)})
    if cell.formula:
        terms = (_reference(term, places, sheet) for term in cell.formula.terms)
        sheet.write_formula(row, column, f"={cell.formula.template.format(*terms)}", style, number)
    else:
        sheet.write_number(row, column, number, style)


def _number(cell: Cell) -> float | None:
    """None for what must be text: no figure, one outside a float's range, or a count of many digits."""
    if cell.figure is None or isinstance(figure := central(cell.figure), Decimal):
        return None
    number, note = as_float(*Fraction(figure).as_integer_ratio())
    return None if note or (cell.style is COUNT and figure >= MOST_IN_A_CELL) else number


def _pattern(cell: Cell, number: float) -> str:
    is_extreme = number and not _TINY <= abs(number) < MOST_IN_A_CELL
    pattern = "0.0000E+00" if is_extreme else cell.style.pattern
    return f'"≈"{pattern};"≈"-{pattern}' if isinstance(cell.figure, Approximate) else pattern


def _reference(term: Cell | Sequence[Cell], places: dict[Cell, Placed], home: Any) -> str:
    ends = [places[cell] for cell in ([term] if isinstance(term, Cell) else (term[0], term[-1]))]
    address = ":".join(xl_rowcol_to_cell(end.row, end.column) for end in ends)
    return address if ends[0].sheet is home else f"'{ends[0].sheet.name}'!{address}"
