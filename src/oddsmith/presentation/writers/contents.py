"""A long document as plain data: titled sections of text, grids and charts.

It extends the model in `presentation.document`, whose blocks it uses as they are.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from oddsmith.errors import listed
from oddsmith.presentation.bounds import is_wide
from oddsmith.presentation.cells import EditablePays, FigureCell
from oddsmith.presentation.charts.description import Description
from oddsmith.presentation.document import Answer, Column, Grid, Note, Prose
from oddsmith.presentation.numbers import rounded_up
from oddsmith.probability.figures import Approximate


class Heading(Prose):
    """A heading inside a section."""


class Paragraph(Prose):
    """Ordinary text."""


@dataclass(frozen=True)
class Callout(Prose):
    """A verdict, set in a coloured box."""

    is_good: bool | None
    """None for neither good nor bad."""


class EditingHint(Prose):
    """Says which pays may be edited, and what follows from that. Only a workbook shows it."""


class Preformatted(Prose):
    """Text that keeps its lines and spaces."""

    @property
    def lines(self) -> list[str]:
        return self.text.expandtabs(4).split("\n")


@dataclass(frozen=True)
class Facts:
    """A list of names, each with a text that may be long."""

    pairs: Sequence[tuple[str, str]]


def figure_grid(*columns: Column, has_total: bool = False) -> Grid:
    """Like `Grid.of`, but a column is set to the right only if it holds a `FigureCell`."""
    sides = (">" if any(isinstance(cell, FigureCell) for cell in x.cells) else "<" for x in columns)
    aligned = (replace(column, align=side) for column, side in zip(columns, sides, strict=True))
    return Grid.of(*aligned, has_total=has_total)


def footnotes(grid: Grid) -> Iterator[Note]:
    """Why each missing figure of a grid is missing, and how far off the approximate ones can be."""
    cells = [
        (heading, cell)
        for i, heading in enumerate(grid.heading)
        for row in grid.rows
        if isinstance(cell := row[i], FigureCell)
    ]
    for reason in dict.fromkeys(cell.reason for _, cell in cells if cell.reason):
        yield Note(f"– {sentence(reason)}")
    widest: dict[tuple[str, bool], Fraction] = {}
    for heading, cell in cells:
        if isinstance(figure := cell.figure, Approximate) and not is_wide(figure):
            key = heading, cell.style.is_share
            error = max(figure.high - figure.value, figure.value - figure.low)
            widest[key] = max(widest.get(key, error), error)
    if widest:
        bounds = (_bound(error, *key) for key, error in widest.items())
        yield Note(f"≈ Before rounding, off by at most {listed(bounds)}.")


def _bound(error: Fraction, heading: str, is_share: bool) -> str:
    size = f"{rounded_up(100 * error)} points" if is_share else rounded_up(error)
    return f'{size} under "{heading}"'


def sentence(words: str) -> str:
    """`words` with a capital letter and a full stop."""
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."


@dataclass(frozen=True)
class Unaffected:
    """Wraps a block that stays true however a workbook's pays are edited."""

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
    | Grid
    | Description
    | Unaffected
)
"""What a section can hold. A `Description` is a chart."""


@dataclass(frozen=True)
class DocumentSection:
    """A numbered part of a page, or one worksheet of a workbook."""

    title: str
    blocks: Sequence[SectionBlock]
    rests_on: EditablePays | None = None
    """The pays whose editing outdates what it says. None means every pay in the workbook."""


@dataclass(frozen=True)
class PagedDocument:
    """A whole document, ready for `page` or `workbook` to write."""

    title: str
    kind: str
    """What sort of document it is, such as "PAR sheet". It is never a user's text."""
    imprint: str
    """For the foot of every page. It never holds a user's text."""
    sections: Sequence[DocumentSection]
