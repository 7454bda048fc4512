"""Points with their readings as plotly's traces, and the marks that are made of several such."""

import html
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from oddsmith.presentation.charts import palette
from oddsmith.presentation.charts.description import Band, Bundle, Series
from oddsmith.presentation.charts.layout import WIDTH, Layout
from oddsmith.presentation.charts.scales import Scale, is_known
from oddsmith.presentation.charts.text_fit import width, wrapped

Json: TypeAlias = dict[str, Any]

EM, SMALL_EM = 14, 12
"""The size of text in pixels, and its size in a narrow chart."""
QUIET = {"showlegend": False, "hoverinfo": "skip"}
_HOVER_EDGE = 2
_MOST_READINGS = 4_000
"""Past this many points in a bundle, only some have a reading, which keeps the page small."""


def plain(text: str) -> str:
    """`text` as plotly must be given it, if it is not to read tags in it."""
    return html.escape(text, quote=False).replace("\n", "<br>")


def pixels_per_em(layout: Layout) -> int:
    return SMALL_EM if layout.is_narrow else EM


def readings_of(layout: Layout, scale: Scale, values: Sequence[float | None]) -> list[str]:
    """The lines of a hover label, which must fit within the chart."""
    label, room = _hover_label(scale.axis.label, layout.breadth), layout.breadth - _HOVER_EDGE
    readings = (scale.reading(value) if is_known(value) else "" for value in values)
    if scale.axis.categories:
        readings = (wrapped(reading, room, 3) for reading in readings)
    beside = room - width(label.rpartition("\n")[2]) - 1
    # No letter of a number is wider than an em, so most need not be measured.
    return [
        text and plain(label + (": " if len(text) < beside or width(text) < beside else ":\n") + text)
        for text in readings
    ]


@lru_cache(maxsize=512)
def _hover_label(text: str, breadth: float) -> str:
    return wrapped(text, min(breadth - _HOVER_EDGE, WIDTH / 2), 3)


def series_trace(layout: Layout, mark: Series) -> Json:
    name, key = plain(_hover_label(mark.label, layout.breadth)), plain(layout.key(mark))
    xs, ys = (mark.ys, mark.xs) if layout.is_turned else (mark.xs, mark.ys)
    readings = zip(readings_of(layout, layout.x, xs), readings_of(layout, layout.y, ys), strict=True)
    return {
        "x": layout.x(xs),
        "y": layout.y(ys),
        "name": key,
        "showlegend": bool(key),
        "cliponaxis": bool(layout.y.axis.ends),
        "hoverinfo": "text",
        "hovertext": ["<br>".join(filter(None, (name, *at))) for at in readings],
    }


def bundle_traces(layout: Layout, bundle: Bundle, colour: str) -> list[Json]:
    """The strands, the points of them that can be read, and a stand-in at full strength for the legend."""
    key, stride = plain(layout.key(bundle)), sum(len(s.xs) for s in bundle.strands) // _MOST_READINGS + 1
    line = {"mode": "lines", "line": {"color": colour, "width": 1 + bundle.opacity}}
    made: list[Json] = [line | {"x": [None], "y": [None], "name": key, "showlegend": bool(key)}]
    opacity = min(bundle.opacity * layout.theme.strength, 1)
    for strand in bundle.strands:
        places = {"x": _short(layout.x(strand.xs)), "y": _short(layout.y(strand.ys))}
        read = series_trace(layout, Series(strand.label, strand.xs[::-stride], strand.ys[::-stride]))
        unseen = {"mode": "markers", "marker": {"color": colour, "opacity": 0}, "showlegend": False}
        made += [
            line | places | QUIET | {"opacity": opacity, "zorder": round(bundle.opacity)},
            read | unseen,
        ]
    return [trace | {"legendgroup": key} for trace in made]


def band_traces(layout: Layout, band: Band, colour: str) -> list[Json]:
    area = series_trace(layout, band.outline) | {"mode": "none", "fill": "toself", "hoverinfo": "skip"}
    area |= {"fillcolor": palette.see_through(colour, palette.PALE * layout.theme.strength)}
    look = {"mode": "lines", "line": {"color": colour, "width": 1.5}, "showlegend": False, "zorder": 1}
    edges = (series_trace(layout, Series(band.label, band.xs, ys)) | look for ys in (band.lows, band.highs))
    return [trace | {"legendgroup": area["name"]} for trace in (area, *edges)]


def _short(places: Sequence[float]) -> list[float]:
    return [round(place, 5) for place in places]
