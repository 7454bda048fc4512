"""Points with their readings as plotly's traces, and the marks that are made of several such."""

import html
from collections.abc import Sequence
from typing import Any, TypeAlias

from oddsmith.charts import palette
from oddsmith.charts.description import (
    Band,
    Bundle,
    Series,
)
from oddsmith.charts.layout import WIDTH, Layout
from oddsmith.charts.lettering import fitted
from oddsmith.charts.scales import Scale, is_known

Json: TypeAlias = dict[str, Any]

QUIET = {"showlegend": False, "hoverinfo": "skip"}
_MOST_READINGS = 4_000
"""Past this many points in a bundle, only some have a reading, which keeps the page small."""


def plain(text: str) -> str:
    """`text` as plotly must be given it, if it is not to read tags in it."""
    return html.escape(text, quote=False).replace("\n", "<br>")


def readings_of(scale: Scale, values: Sequence[float | None]) -> list[str]:
    return [plain(f"{scale.label}: {scale.reading(value)}") if is_known(value) else "" for value in values]


def series_trace(layout: Layout, mark: Series) -> Json:
    name, key = plain(fitted(mark.label, WIDTH / 2)), plain(layout.key(mark))
    readings = zip(readings_of(layout.x, mark.xs), readings_of(layout.y, mark.ys), strict=True)
    return {
        "x": layout.x(mark.xs),
        "y": layout.y(mark.ys),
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
    for strand in bundle.strands:
        places = {"x": _short(layout.x(strand.xs)), "y": _short(layout.y(strand.ys))}
        read = series_trace(layout, Series(strand.label, strand.xs[::-stride], strand.ys[::-stride]))
        unseen = {"mode": "markers", "marker": {"color": colour, "opacity": 0}, "showlegend": False}
        made += [
            line | places | QUIET | {"opacity": bundle.opacity, "zorder": round(bundle.opacity)},
            read | unseen,
        ]
    return [trace | {"legendgroup": key} for trace in made]


def band_traces(layout: Layout, band: Band, colour: str) -> list[Json]:
    area = series_trace(layout, band.outline) | {"mode": "none", "fill": "toself", "hoverinfo": "skip"}
    area |= {"fillcolor": palette.see_through(colour, palette.PALE)}
    look = {"mode": "lines", "line": {"color": colour, "width": 1.5}, "showlegend": False, "zorder": 1}
    edges = (series_trace(layout, Series(band.label, band.xs, ys)) | look for ys in (band.lows, band.highs))
    return [trace | {"legendgroup": area["name"]} for trace in (area, *edges)]


def _short(places: Sequence[float]) -> list[float]:
    return [round(place, 5) for place in places]
