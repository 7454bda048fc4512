"""What a PAR sheet holds, as plain data: sections of sentences, tables and charts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from oddsmith.errors import listed
from oddsmith.presentation.bounds import is_wide
from oddsmith.presentation.charts.description import Description
from oddsmith.presentation.document import Answer, Grid, Note
from oddsmith.presentation.numbers import rounded_up
from oddsmith.presentation.paged.cells import EditablePays, FigureCell
from oddsmith.probability.figures import Approximate


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Callout:
    text: str
    is_good: bool | None
    """None for neither good nor bad."""


@dataclass(frozen=True)
class EditingHint:
    """Which pays may be changed, and what that means. Only a workbook has it."""

    text: str


@dataclass(frozen=True)
class Preformatted:
    """Text that keeps its lines and spaces."""

    text: str

    @property
    def lines(self) -> list[str]:
        return self.text.expandtabs(4).split("\n")


@dataclass(frozen=True)
class Facts:
    """Names, each with a text that may be long."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[FigureCell | str]
    is_working: bool = False
    """Whether only a workbook has it."""
    is_constant: bool | None = None
    """Whether its text holds whatever the pays are. Unless given, only that of the first column does."""

    @property
    def is_text(self) -> bool:
        return not any(isinstance(cell, FigureCell) for cell in self.cells)


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    has_total: bool = False
    """Whether the last row is one."""

    @classmethod
    def of(cls, *columns: Column, has_total: bool = False) -> Table:
        """A table of the columns that are not empty."""
        return cls([column for column in columns if any(column.cells)], has_total)

    @property
    def rows(self) -> list[tuple[FigureCell | str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def without_working(self) -> Table:
        return Table([column for column in self.columns if not column.is_working], self.has_total)

    def as_grid(self) -> Grid:
        align = "".join("<" if column.is_text else ">" for column in self.columns)
        return Grid([column.heading for column in self.columns], [[*map(str, x)] for x in self.rows], align)

    def footnotes(self) -> Iterator[Note]:
        """Why each missing figure is missing, and how far off the approximate ones can be."""
        cells = [(x.heading, cell) for x in self.columns for cell in x.cells if isinstance(cell, FigureCell)]
        for reason in dict.fromkeys(cell.reason for _, cell in cells if cell.reason):
            yield Note(f"– {sentence(reason)}")
        widest: dict[tuple[str, bool], Fraction] = {}
        for heading, cell in cells:
            if isinstance(figure := cell.figure, Approximate) and not is_wide(figure):
                key, error = (
                    (heading, cell.style.is_share),
                    max(figure.high - figure.value, figure.value - figure.low),
                )
                widest[key] = max(widest.get(key, error), error)
        if widest:
            bounds = (_bound(error, *key) for key, error in widest.items())
            yield Note(f"≈ Before rounding, off by at most {listed(bounds)}.")


def _bound(error: Fraction, heading: str, is_share: bool) -> str:
    size = f"{rounded_up(100 * error)} points" if is_share else rounded_up(error)
    return f'{size} under "{heading}"'


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."


@dataclass(frozen=True)
class Unaffected:
    """A block that holds whatever the pays are."""

    block: SectionBlock


SectionBlock: TypeAlias = (
    Heading
    | Answer
    | Callout
    | Paragraph
    | Note
    | EditingHint
    | Preformatted
    | Facts
    | Table
    | Description
    | Unaffected
)


@dataclass(frozen=True)
class DocumentSection:
    title: str
    blocks: Sequence[SectionBlock]
    rests_on: EditablePays | None = None
    """What it says holds only while these are unchanged. None is for every pay in the workbook."""


@dataclass(frozen=True)
class PagedDocument:
    title: str
    imprint: str
    """For the foot of every page. It never holds a user's text."""
    sections: Sequence[DocumentSection]
