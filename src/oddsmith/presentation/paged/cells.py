"""A figure on a PAR sheet: how it reads, and how it follows from others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from oddsmith.presentation.document import GridFigure
from oddsmith.presentation.numbers import Shown, fraction, read
from oddsmith.presentation.records import Record

MOST_IN_A_CELL = 10**15
"""A workbook holds only the first 15 digits of a number."""
ORDINARY = 10**100
"""A workbook can square and add numbers that are within this factor of 1."""
_LONGEST_FRACTION = 120


@dataclass(frozen=True)
class NumberFormat:
    words: Callable[[Shown], str]
    pattern: str
    """Its number format in a workbook."""
    is_count: bool = False
    """Whether every digit matters, so that a number too long for a workbook is written as text."""

    @property
    def is_share(self) -> bool:
        return self.pattern.endswith("%")


@dataclass(frozen=True)
class CellFormula:
    template: str
    """With `{0}`, `{1}`... for the terms. It never holds a user's text."""
    terms: Sequence[FigureCell | Sequence[FigureCell]]
    """Each is a cell, or a run of cells down one column."""


@dataclass(frozen=True, eq=False)
class FigureCell(GridFigure):
    """It stands in one place on the sheet, where formulas find it."""

    figure: Shown
    style: NumberFormat
    reason: str = ""
    """Why there is no figure."""
    formula: CellFormula | None = None
    is_input: bool = False
    """Whether it is a pay that a workbook offers for editing."""
    rests_on: EditablePays | None = None
    """If it has no formula, it holds only while these are unchanged. None is for those of its section."""

    @classmethod
    def constant(cls, figure: Shown, style: NumberFormat) -> FigureCell:
        """A figure that no pay affects."""
        return cls(figure, style, rests_on=())

    @classmethod
    def of(cls, record: Record, name: str, style: NumberFormat) -> FigureCell:
        figure = read(record, name)
        return cls(figure, style, record.notes.get(name, "") if figure is None else "")

    def __str__(self) -> str:
        return self.style.words(self.figure)

    def follows(self, template: str, *terms: FigureCell | Sequence[FigureCell]) -> FigureCell:
        """The same figure, which a workbook works out by this formula if it has every term."""
        if self.figure is None or any(isinstance(term, FigureCell) and term.figure is None for term in terms):
            return self
        return replace(self, formula=CellFormula(template, terms))

    def resting_on(self, pays: EditablePays | None) -> FigureCell:
        return replace(self, rests_on=pays)

    def again(self) -> FigureCell:
        """For another place on the sheet."""
        copy = replace(self, formula=None, is_input=False)
        return copy.follows("{0}", self) if self.formula or self.is_input else copy

    @property
    def exactly(self) -> str:
        text = fraction(self.figure, long=True)
        return text if len(text) <= _LONGEST_FRACTION else ""


def derived(cell: FigureCell, template: str, source: FigureCell, *others: FigureCell) -> FigureCell:
    """A figure follows by formula only if its source can change."""
    return cell.follows(template, source, *others) if source.formula or source.is_input else cell


EditablePays: TypeAlias = tuple[FigureCell, ...]
"""Cells that a workbook offers for editing."""
