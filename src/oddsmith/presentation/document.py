"""A sheet is sentences and tables for people. It is drawn as text or as HTML."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from oddsmith.errors import cells, printable

_BAR_WIDTH = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"


@dataclass(frozen=True)
class Answer:
    text: str


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Bar:
    length: float
    """As a share of the longest."""


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str | Bar]
    align: str = ">"


@dataclass(frozen=True)
class Grid:
    heading: Sequence[str]
    """Empty for a grid with no row of headings."""
    rows: Sequence[Sequence[str | Bar]]
    align: str
    """For each column, "<" or ">"."""

    @classmethod
    def of(cls, *columns: Column) -> Grid:
        """A grid of the columns that are not empty."""
        used = [column for column in columns if any(column.cells)]
        rows = list(zip(*(column.cells for column in used), strict=True))
        return cls([column.heading for column in used], rows, "".join(column.align for column in used))


Block: TypeAlias = Answer | Note | Grid
Sheet: TypeAlias = list[Block]


def text_blocks(sheet: Sheet) -> Iterator[tuple[Block, str]]:
    """Each block with its text, which ends in the right number of new lines."""
    for block, following in zip(sheet, [*sheet[1:], None], strict=True):
        close = following is None or (type(block) is type(following) and not isinstance(block, Grid))
        text = (
            _grid_text(block)
            if isinstance(block, Grid)
            else "  " * isinstance(block, Note) + printable(block.text)
        )
        yield block, text + ("\n" if close else "\n\n")


def as_text(sheet: Sheet) -> str:
    return "".join(text for _, text in text_blocks(sheet)).rstrip()


def _grid_text(grid: Grid) -> str:
    rows = [[_cell_text(cell) for cell in row] for row in (grid.heading, *grid.rows) if row]
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]

    def padded(text: str, width: int, align: str) -> str:
        space = " " * (width - cells(text))
        return text + space if align == "<" else space + text

    return "\n".join(("  " + "   ".join(map(padded, row, widths, grid.align))).rstrip() for row in rows)


def _cell_text(cell: str | Bar) -> str:
    if isinstance(cell, str):
        return printable(cell)
    whole, part = divmod(round(cell.length * _BAR_WIDTH * 8), 8)
    return "█" * whole + _EIGHTHS[part].strip()


def as_html(sheet: Sheet) -> str:
    # The classes keep a notebook from reading "$5 ... $10" as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block_html, sheet))}</div>'


def _block_html(block: Block) -> str:
    if isinstance(block, Answer):
        return f"<p><strong>{html.escape(block.text)}</strong></p>"
    if isinstance(block, Note):
        return f'<p style="white-space:pre-wrap">{html.escape(block.text)}</p>'

    def row(tag: str, contents: Sequence[str | Bar]) -> str:
        sides = ("left" if align == "<" else "right" for align in block.align)
        inside = (
            f'<{tag} style="text-align:{side}">{_cell_html(c)}</{tag}>'
            for c, side in zip(contents, sides, strict=True)
        )
        return f"<tr>{''.join(inside)}</tr>"

    heading = f"<thead>{row('th', block.heading)}</thead>" if block.heading else ""
    return f"<table>{heading}<tbody>{''.join(row('td', line) for line in block.rows)}</tbody></table>"


def _cell_html(cell: str | Bar) -> str:
    if isinstance(cell, str):
        return html.escape(cell)
    return f'<div style="background:#0072b2;height:0.9em;width:{12 * cell.length:.2f}em"></div>'
