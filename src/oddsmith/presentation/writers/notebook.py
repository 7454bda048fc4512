"""A sheet as a fragment of HTML. A notebook has no style sheet of ours, so each element styles itself."""

import html
from collections.abc import Sequence

from oddsmith.presentation.document import Answer, Bar, Grid, GridCell, Note, Sheet, SheetBlock, for_reading
from oddsmith.presentation.writers import markup


def as_html(sheet: Sheet) -> str:
    # The classes keep a notebook from reading "$5 ... $10" as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_block, for_reading(sheet)))}</div>'


def _block(block: SheetBlock) -> str:
    match block:
        case Answer(text):
            return f"<p><strong>{html.escape(text)}</strong></p>"
        case Note(text):
            return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>'
        case Grid():
            return _table(block)
    return markup.element(block)


def _table(grid: Grid) -> str:
    def row(tag: str, contents: Sequence[GridCell]) -> str:
        sides = ("left" if align == "<" else "right" for align in grid.align)
        inside = (
            f'<{tag} style="text-align:{side}">{_cell(c)}</{tag}>'
            for c, side in zip(contents, sides, strict=True)
        )
        return f"<tr>{''.join(inside)}</tr>"

    heading = f"<thead>{row('th', grid.heading)}</thead>" if grid.heading else ""
    return f"<table>{heading}<tbody>{''.join(row('td', line) for line in grid.rows)}</tbody></table>"


def _cell(cell: GridCell) -> str:
    return markup.bar(cell) if isinstance(cell, Bar) else html.escape(str(cell))
