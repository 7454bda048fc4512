"""A sheet as plain text, with the columns of each grid aligned by spaces."""

from collections.abc import Iterator

from oddsmith.errors import cells, printable
from oddsmith.presentation.document import (
    Answer,
    Bar,
    Grid,
    GridCell,
    Note,
    Preformatted,
    Prose,
    Sheet,
    SheetBlock,
    for_reading,
)

_BAR_WIDTH = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"


def text_blocks(sheet: Sheet) -> Iterator[tuple[SheetBlock, str]]:
    """Each block with its text. A blank line parts the blocks, except in a run of answers or of notes."""
    blocks = list(for_reading(sheet))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        in_a_run = any(isinstance(block, kind) and isinstance(following, kind) for kind in (Answer, Note))
        yield block, _block_text(block) + ("\n" if in_a_run or following is None else "\n\n")


def as_text(sheet: Sheet) -> str:
    """A sheet as a terminal shows it.

    >>> from oddsmith.presentation.document import Column
    >>> print(as_text([Answer("It is fair."), Grid.of(Column("Face", ["six"], "<"), Column("Net", ["+5"]))]))
    It is fair.
    <BLANKLINE>
      Face   Net
      six     +5
    """
    return "".join(text for _, text in text_blocks(sheet)).rstrip()


def _block_text(block: SheetBlock) -> str:
    match block:
        case Note(text):
            return f"  {printable(text)}"
        case Preformatted():
            return "\n".join(map(printable, block.lines))
        case Prose(text):
            return printable(text)
        case Grid():
            return _grid_text(block)
    return f"  Chart: {printable(block.title)}"


def _grid_text(grid: Grid) -> str:
    rows = [[cell_text(cell) for cell in row] for row in (grid.heading, *grid.rows) if row]
    widths = [max(map(cells, column)) for column in zip(*rows, strict=True)]

    def padded(text: str, width: int, align: str) -> str:
        space = " " * (width - cells(text))
        return text + space if align == "<" else space + text

    return "\n".join(("  " + "   ".join(map(padded, row, widths, grid.align))).rstrip() for row in rows)


def cell_text(cell: GridCell) -> str:
    """A bar is drawn with block characters, to an eighth of one."""
    if not isinstance(cell, Bar):
        return printable(str(cell))
    whole, part = divmod(round(cell.length * _BAR_WIDTH * 8), 8)
    return "█" * whole + _EIGHTHS[part].strip()
