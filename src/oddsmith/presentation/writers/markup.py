"""The HTML that a page and a notebook share: prose, bars, and charts embedded as SVG."""

from __future__ import annotations

import base64
import html
import re
from typing import TYPE_CHECKING

from oddsmith.errors import printable
from oddsmith.presentation.document import Bar, Heading, Preformatted, Prose, Verdict

if TYPE_CHECKING:
    from oddsmith.presentation.charts.description import Description

_CLIP_NAME = re.compile(rb'(?<=[#"])p[0-9a-f]{10}(?=[)"])')
_MOODS = {True: " good", False: " bad", None: ""}


def escaped(text: str) -> str:
    return html.escape(printable(text))


def element(block: Prose | Description) -> str:
    match block:
        case Heading(text):
            return f"<h3>{escaped(text)}</h3>"
        case Verdict(text, is_good):
            return f'<p class="verdict{_MOODS[is_good]}">{escaped(text)}</p>'
        case Preformatted():
            return "<pre>{}</pre>".format("\n".join(map(escaped, block.lines)))
        case Prose(text):
            return f'<p class="{type(block).__name__.lower()}">{escaped(text)}</p>'
    drawn = base64.b64encode(_svg(block)).decode()
    return f'<img alt="{escaped(block.title)}" src="data:image/svg+xml;base64,{drawn}">'


def bar(cell: Bar) -> str:
    return f'<div style="background:#0072b2;height:0.9em;width:{12 * cell.length:.2f}em"></div>'


def _svg(chart: Description) -> bytes:
    """A chart as SVG. Its clipping paths are renumbered, since matplotlib's names differ from run to run."""
    from oddsmith.presentation.charts.pictures import picture

    numbers: dict[bytes, int] = {}
    drawn = picture(chart, "svg")
    return _CLIP_NAME.sub(lambda name: b"clip%d" % numbers.setdefault(name[0], len(numbers)), drawn)
