"""The document model: a `Sheet` is a list of blocks, each a sentence or a grid.

Every result describes itself as a sheet. This file writes one for a terminal (`as_text`) and for a notebook
(`as_html`), and the workbench sends the same blocks as JSON. `paged/` adds the blocks that only a long
document needs, and writes web pages and workbooks.
"""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TypeAlias

from oddsmith.errors import cells, printable

_BAR_WIDTH = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"


@dataclass(frozen=True)
class Prose:
    """A block of text. Its subclass says what part the text plays, and so how each form sets it."""

    text: str


class Answer(Prose):
    """The answer to the question, set in bold."""


class Note(Prose):
    """A remark on the answer or on the table above it."""


@dataclass(frozen=True)
class Bar:
    """A cell that is drawn as a horizontal bar, for a histogram inside a grid."""

    length: float
    """As a share of the longest."""


class GridFigure(ABC):
    """A figure in a grid that keeps its number, for a workbook to store. See `paged.cells.FigureCell`."""

    @abstractmethod
    def __str__(self) -> str:
        """The figure as every other form shows it."""


GridCell: TypeAlias = str | Bar | GridFigure


@dataclass(frozen=True)
class Column:
    """One column of a `Grid`, for building it with `Grid.of`."""

    heading: str
    cells: Sequence[GridCell]
    align: str = ">"
    _: KW_ONLY
    is_working: bool = False
    """Whether it holds working, which only a workbook shows."""
    is_constant: bool | None = None
    """Whether its text stays true when a workbook's pays are edited. Unless given, only the first does."""


@dataclass(frozen=True)
class Grid:
    """A table of text, bars and figures."""

    heading: Sequence[str]
    """Empty for a grid with no row of headings."""
    rows: Sequence[Sequence[GridCell]]
    align: str
    """For each column, "<" or ">"."""
    _: KW_ONLY
    has_total: bool = False
    """Whether the last row is a total."""
    working: frozenset[int] = frozenset()
    """The positions of the columns that are `Column.is_working`."""
    constant: frozenset[int] = frozenset({0})
    """The positions of the columns that are `Column.is_constant`."""

    @classmethod
    def of(cls, *columns: Column, has_total: bool = False) -> Grid:
        """A grid of the columns that are not empty."""
        used = [column for column in columns if any(column.cells)]
        constant = [not i if x.is_constant is None else x.is_constant for i, x in enumerate(used)]
        return cls(
            [column.heading for column in used],
            list(zip(*(column.cells for column in used), strict=True)),
            "".join(column.align for column in used),
            has_total=has_total,
            working=frozenset(i for i, column in enumerate(used) if column.is_working),
            constant=frozenset(i for i, is_constant in enumerate(constant) if is_constant),
        )

    def without_working(self) -> Grid:
        """Without the columns that only a workbook shows."""
        kept = [i for i in range(len(self.align)) if i not in self.working]
        return Grid(
            [self.heading[i] for i in kept if self.heading],
            [[row[i] for i in kept] for row in self.rows],
            "".join(self.align[i] for i in kept),
            has_total=self.has_total,
            constant=frozenset(new for new, old in enumerate(kept) if old in self.constant),
        )

    def written(self) -> Grid:
        """With each `GridFigure` as its text. A result's sheet needs this, since it may be sent as JSON."""
        rows = [[str(cell) if isinstance(cell, GridFigure) else cell for cell in row] for row in self.rows]
        return replace(self, rows=rows)


SheetBlock: TypeAlias = Answer | Note | Grid
"""What every form of a document can show."""
Sheet: TypeAlias = list[SheetBlock]


def text_blocks(sheet: Sheet) -> Iterator[tuple[SheetBlock, str]]:
    """Each block with its text. A blank line parts the blocks, except for sentences of the same type."""
    for block, following in zip(sheet, [*sheet[1:], None], strict=True):
        close = following is None or (type(block) is type(following) and not isinstance(block, Grid))
        text = (
            _grid_text(block)
            if isinstance(block, Grid)
            else "  " * isinstance(block, Note) + printable(block.text)
        )
        yield block, text + ("\n" if close else "\n\n")


def as_text(sheet: Sheet) -> str:
    """A sheet as a terminal shows it.

    >>> print(as_text([Answer("It is fair."), Grid.of(Column("Face", ["six"], "<"), Column("Net", ["+5"]))]))
    It is fair.
    <BLANKLINE>
      Face   Net
      six     +5
    """
    return "".join(text for _, text in text_blocks(sheet)).rstrip()


def _grid_text(grid: Grid) -> str:
    rows = [[_cell_text(cell) for cell in row] for row in (grid.heading, *grid.rows) if row]
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]

    def padded(text: str, width: int, align: str) -> str:
        space = " " * (width - cells(text))
        return text + space if align == "<" else space + text

    return "\n".join(("  " + "   ".join(map(padded, row, widths, grid.align))).rstrip() for row in rows)


def _cell_text(cell: GridCell) -> str:
    if not isinstance(cell, Bar):
        return printable(str(cell))
    whole, part = divmod(round(cell.length * _BAR_WIDTH * 8), 8)
    return "█" * whole + _EIGHTHS[part].strip()


def as_html(sheet: Sheet) -> str:
    """A sheet as a fragment of HTML, for a notebook."""
    # The classes keep a notebook from reading "$5 ... $10" as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block_html, sheet))}</div>'


def _block_html(block: SheetBlock) -> str:
    if isinstance(block, Answer):
        return f"<p><strong>{html.escape(block.text)}</strong></p>"
    if isinstance(block, Note):
        return f'<p style="white-space:pre-wrap">{html.escape(block.text)}</p>'

    def row(tag: str, contents: Sequence[GridCell]) -> str:
        sides = ("left" if align == "<" else "right" for align in block.align)
        inside = (
            f'<{tag} style="text-align:{side}">{_cell_html(c)}</{tag}>'
            for c, side in zip(contents, sides, strict=True)
        )
        return f"<tr>{''.join(inside)}</tr>"

    heading = f"<thead>{row('th', block.heading)}</thead>" if block.heading else ""
    return f"<table>{heading}<tbody>{''.join(row('td', line) for line in block.rows)}</tbody></table>"


def _cell_html(cell: GridCell) -> str:
    if not isinstance(cell, Bar):
        return html.escape(str(cell))
    return f'<div style="background:#0072b2;height:0.9em;width:{12 * cell.length:.2f}em"></div>'
