"""A paged document as one HTML file, with no script and nothing to fetch. Charts are embedded as SVG."""

import base64
import html
import re
from collections.abc import Iterator, Sequence
from importlib.resources import files

from oddsmith.errors import printable
from oddsmith.presentation.charts.description import Description
from oddsmith.presentation.charts.pictures import picture
from oddsmith.presentation.document import Answer, Grid, GridCell, Note
from oddsmith.presentation.writers.contents import (
    Callout,
    Facts,
    Heading,
    PagedDocument,
    Paragraph,
    Preformatted,
    SectionBlock,
    Unaffected,
    footnotes,
)

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}: {kind}</title>
<style>
{style}@page {{ @bottom-left {{ content: "{imprint}"; color: #555; font: 7.5pt Arial, sans-serif; }} }}
</style>
</head>
<body>
<header><p>{kind}</p><h1>{title}</h1><nav>{links}</nav></header>
{sections}
<footer>{imprint}</footer>
</body>
</html>
"""
_WIDE, _SHORT, _LONG_WORD = 6, 20, 24
"""The columns from which a table is wide, the rows up to which it is short, and the letters of a long cell.
"""
_CLIP_NAME = re.compile(rb'(?<=[#"])p[0-9a-f]{10}(?=[)"])')
_MOODS = {True: " good", False: " bad", None: ""}


def page(document: PagedDocument) -> str:
    """The whole file. It leaves out what is only for a workbook: columns of working, and hints on editing."""
    numbered = list(enumerate(document.sections, 1))
    return _PAGE.format(
        title=_text(document.title),
        kind=document.kind,
        style=files(__package__).joinpath("page.css").read_text("utf-8"),
        imprint=document.imprint,
        links=" ".join(f'<a href="#s{i}">{i}. {_text(section.title)}</a>' for i, section in numbered),
        sections="\n".join(_section(i, section.title, section.blocks) for i, section in numbered),
    )


def _text(text: str) -> str:
    return html.escape(printable(text))


def _section(number: int, title: str, blocks: Sequence[SectionBlock]) -> str:
    inside = "\n".join(filter(None, map(_block, blocks)))
    return f'<section id="s{number}">\n<h2>{number}. {_text(title)}</h2>\n{inside}\n</section>'


def _block(block: SectionBlock) -> str:
    match block:
        case Unaffected(inner):
            return _block(inner)
        case Heading(text):
            return f"<h3>{_text(text)}</h3>"
        case Paragraph(text) | Answer(text) | Note(text):
            return f'<p class="{type(block).__name__.lower()}">{_text(text)}</p>'
        case Callout(text, is_good):
            return f'<p class="verdict{_MOODS[is_good]}">{_text(text)}</p>'
        case Preformatted():
            return "<pre>{}</pre>".format("\n".join(map(_text, block.lines)))
        case Facts(pairs):
            facts = (f"<div><dt>{_text(name)}</dt><dd>{_text(text)}</dd></div>" for name, text in pairs)
            return "<dl>{}</dl>".format("\n".join(facts))
        case Grid():
            return "\n".join(_table(block.without_working()))
        case Description():
            drawn = base64.b64encode(_svg(block)).decode()
            return f'<img alt="{_text(block.title)}" src="data:image/svg+xml;base64,{drawn}">'
    return ""


def _svg(chart: Description) -> bytes:
    """A chart as SVG. Its clipping paths are renumbered, since matplotlib's names differ from run to run."""
    numbers: dict[bytes, int] = {}
    drawn = picture(chart, "svg")
    return _CLIP_NAME.sub(lambda name: b"clip%d" % numbers.setdefault(name[0], len(numbers)), drawn)


def _table(table: Grid) -> Iterator[str]:
    rows, texts = table.rows, [side == "<" for side in table.align]

    def row(tag: str, cells: Sequence[GridCell]) -> str:
        return "".join(_cell(tag, str(cell), is_text) for cell, is_text in zip(cells, texts, strict=True))

    yield f'<div class="table{" wide" * (len(texts) >= _WIDE)}{" short" * (len(rows) <= _SHORT)}"><table>'
    yield f"<thead><tr>{row('th', table.heading)}</tr></thead><tbody>"
    for number, cells in enumerate(rows, 1):
        kind = ' class="total"' * (table.has_total and number == len(rows))
        yield f"<tr{kind}>{row('td', cells)}</tr>"
    yield "</tbody></table></div>"
    yield from map(_block, footnotes(table))


def _cell(tag: str, text: str, is_text: bool) -> str:
    kind = f' class="text{" long" * (len(text) > _LONG_WORD)}"' * is_text
    return f"<{tag}{kind}>{_text(text)}</{tag}>"
