"""A figure on a PAR sheet: how it reads, and how it follows from others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from oddsmith.presentation.numbers import Money, Shown, chance, decimal, fraction, read
from oddsmith.presentation.records import Record
from oddsmith.questions.analyze.slots.text import fine_percent, one_in

MOST_IN_A_CELL = 10**15
"""A workbook holds only the first 15 digits of a number."""
ORDINARY = 10**100
"""A workbook can square and add numbers that are within this factor of 1."""
_LONGEST_FRACTION = 120


@dataclass(frozen=True)
class Style:
    words: Callable[[Shown], str]
    pattern: str
    """Its number format in a workbook."""

    @property
    def is_share(self) -> bool:
        return self.pattern.endswith("%")


def _share(share: Shown) -> str:
    return fine_percent(Fraction(repr(share)) if isinstance(share, int | float) else share)


def _count(count: Shown) -> str:
    is_whole = isinstance(count, int | Fraction) and count.denominator == 1 and count < 10**60
    return f"{count.numerator:,}" if is_whole and isinstance(count, int | Fraction) else decimal(count)


SHARE = Style(_share, "0.0000%")
CHANCE = Style(chance, "0.0000%")
PROBABILITY = Style(partial(decimal, digits=6), "0.00000000")
NUMBER = Style(partial(decimal, digits=5), "#,##0.0000")
ROUGH = Style(partial(decimal, digits=2), "0.00##")
ONE_IN = Style(one_in, "#,##0.00")
COUNT = Style(_count, "#,##0")


def money(currency: str, *, signed: bool = False) -> Style:
    return Style(partial(Money(currency), signed=signed), "#,##0.00##")


@dataclass(frozen=True)
class Formula:
    template: str
    """With `{0}`, `{1}`... for the terms. It never holds a user's text."""
    terms: Sequence[Cell | Sequence[Cell]]
    """Each is a cell, or a run of cells down one column."""


@dataclass(frozen=True, eq=False)
class Cell:
    """It stands in one place on the sheet, where formulas find it."""

    figure: Shown
    style: Style
    reason: str = ""
    """Why there is no figure."""
    formula: Formula | None = None
    is_input: bool = False
    """Whether it is a pay that a workbook offers for editing."""
    rests_on: Pays | None = None
    """If it has no formula, it holds only while these are unchanged. None is for those of its section."""

    @classmethod
    def constant(cls, figure: Shown, style: Style) -> Cell:
        """A figure that no pay affects."""
        return cls(figure, style, rests_on=())

    @classmethod
    def of(cls, record: Record, name: str, style: Style) -> Cell:
        figure = read(record, name)
        return cls(figure, style, record.notes.get(name, "") if figure is None else "")

    def __str__(self) -> str:
        return self.style.words(self.figure)

    def follows(self, template: str, *terms: Cell | Sequence[Cell]) -> Cell:
        """The same figure, which a workbook works out by this formula if it has every term."""
        if self.figure is None or any(isinstance(term, Cell) and term.figure is None for term in terms):
            return self
        return replace(self, formula=Formula(template, terms))

    def resting_on(self, pays: Pays | None) -> Cell:
        return replace(self, rests_on=pays)

    def again(self) -> Cell:
        """For another place on the sheet."""
        copy = replace(self, formula=None, is_input=False)
        return copy.follows("{0}", self) if self.formula or self.is_input else copy

    @property
    def exactly(self) -> str:
        text = fraction(self.figure, long=True)
        return text if len(text) <= _LONGEST_FRACTION else ""


def after(cell: Cell, template: str, source: Cell, *others: Cell) -> Cell:
    """A figure follows by formula only if its source can change."""
    return cell.follows(template, source, *others) if source.formula or source.is_input else cell


Pays: TypeAlias = tuple[Cell, ...]
"""Cells that a workbook offers for editing."""
