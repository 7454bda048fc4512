"""Each mark as plotly's traces (its series of data), with the hover text of its points."""

import html
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from oddsmith.presentation.charts import fields, labels, palette
from oddsmith.presentation.charts.description import (
    Bars,
    ChartMark,
    Curve,
    Guide,
    Heatmap,
    Highlights,
    Line,
    LineBundle,
    Reference,
    Ribbon,
    ScalarField,
    Series,
    Stems,
    Surface,
)
from oddsmith.presentation.charts.layout import WIDTH, Layout
from oddsmith.presentation.charts.palette import SeriesStyle
from oddsmith.presentation.charts.scales import AxisScale, is_known
from oddsmith.presentation.charts.text_fit import width, wrapped

PlotlyJson: TypeAlias = dict[str, Any]

EM, SMALL_EM = 14, 12
"""The size of text in pixels, and its size in a narrow chart."""
QUIET = {"showlegend": False, "hoverinfo": "skip"}
"""Keeps a trace out of the legend, and gives it no hover text."""
_HOVER_EDGE = 2
_MOST_READINGS = 4_000
"""Past this many points in a bundle, only some have hover text, which keeps the page small."""


def plain(text: str) -> str:
    """`text` escaped, so that plotly reads no HTML tags in it."""
    return html.escape(text, quote=False).replace("\n", "<br>")


def pixels_per_em(layout: Layout) -> int:
    return SMALL_EM if layout.is_narrow else EM


def readings_of(layout: Layout, scale: AxisScale, values: Sequence[float | None]) -> list[str]:
    """For each value, its line of hover text ("label: value"), wrapped to fit within the chart."""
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


def series_trace(layout: Layout, mark: Series) -> PlotlyJson:
    """What the traces of all series share: the points, the entry in the legend and the hover text."""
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


def bundle_traces(layout: Layout, bundle: LineBundle, colour: str) -> list[PlotlyJson]:
    """The faint lines, invisible points that carry their hover text, and an opaque line for the legend."""
    key, stride = plain(layout.key(bundle)), sum(len(s.xs) for s in bundle.strands) // _MOST_READINGS + 1
    line = {"mode": "lines", "line": {"color": colour, "width": 1 + bundle.opacity}}
    made: list[PlotlyJson] = [line | {"x": [None], "y": [None], "name": key, "showlegend": bool(key)}]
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


def band_traces(layout: Layout, band: Ribbon, colour: str) -> list[PlotlyJson]:
    area = series_trace(layout, band.outline) | {"mode": "none", "fill": "toself", "hoverinfo": "skip"}
    area |= {"fillcolor": palette.see_through(colour, palette.PALE * layout.theme.strength)}
    look = {"mode": "lines", "line": {"color": colour, "width": 1.5}, "showlegend": False, "zorder": 1}
    edges = (series_trace(layout, Series(band.label, band.xs, ys)) | look for ys in (band.lows, band.highs))
    return [trace | {"legendgroup": area["name"]} for trace in (area, *edges)]


def _short(places: Sequence[float]) -> list[float]:
    return [round(place, 5) for place in places]


_DOTS = (
    *("circle", "square", "triangle-up", "diamond", "triangle-down", "cross"),
    *("x", "star", "triangle-left", "triangle-right", "pentagon", "hexagon"),
)
_STEPS = {None: "linear", "before": "vh", "after": "hv"}
_SIDES = {"top": "top center", "left": "middle left", "right": "middle right", "middle": "middle center"}
_LIFT = 0.008
"""How far a curve stands off a surface, so that the surface does not cut through it."""
_SEE_THROUGH = 0.8
"""Where the surface bulges between its points, a curve can still be seen beneath it."""


def traces(layout: Layout, mark: ChartMark, style: SeriesStyle) -> list[PlotlyJson]:
    """The traces that draw one mark. A `Reference` has none, since `pages` draws it as a shape."""
    dots = {"color": style.colour, "symbol": _DOTS[style.dot], "size": 7, "opacity": 1, "line": {"width": 0}}
    match mark:
        case Bars():
            return _bars(layout, mark, style)
        case Stems():
            dots |= {"size": 7 * layout.weight(mark)}
            heights = [y - layout.y.base for y in layout.y(mark.ys)]
            stalks = {"array": [0] * len(heights), "arrayminus": heights, "width": 0, "color": style.colour}
            stalks |= {"thickness": 2 * layout.weight(mark)}
            look = {"mode": "markers", "marker": dots, "error_y": stalks}
            return [series_trace(layout, mark) | look]
        case Highlights():
            ring = {"color": layout.theme.paper, "size": 10, "line": {"color": style.colour, "width": 2}}
            return [series_trace(layout, mark) | {"mode": "markers", "marker": ring, "zorder": 1}]
        case Line():
            line = {"color": style.colour, "shape": _STEPS[mark.step], "dash": "dash" * style.dashed or None}
            dots |= {"size": [7 * layout.weight(mark) * dotted for dotted in layout.dotted(mark)]}
            mode = "lines+markers" if any(layout.dotted(mark)) else "lines"
            drawn = series_trace(layout, mark) | {"mode": mode, "line": line, "marker": dots}
            return [drawn] if mark.z is None else [drawn, _colour_bar()]
        case Guide():
            stroke = {"color": style.colour, "dash": mark.dash, "width": 2.2}
            return [series_trace(layout, mark) | {"mode": "lines", "line": stroke, "zorder": 1}]
        case LineBundle():
            return bundle_traces(layout, mark, style.colour)
        case Ribbon():
            return band_traces(layout, mark, style.colour)
        case Curve():
            return _curve(layout, mark)
        case Heatmap():
            return _heatmap(layout, fields.rising(mark))
        case Surface():
            return _surface(layout, fields.rising(mark))
        case Reference():
            return []


def _texts(layout: Layout, texts: Sequence[labels.Label]) -> PlotlyJson:
    xs, ys, words, sizes, inks, sides = zip(*texts, strict=True) if texts else [()] * 6
    font = {"size": [size * pixels_per_em(layout) for size in sizes], "color": inks}
    look = {"mode": "text", "textposition": [_SIDES[side] for side in sides], "textfont": font}
    return {"x": xs, "y": ys, "text": list(map(plain, words)), "cliponaxis": False, **look, **QUIET}


def _colour_bar() -> PlotlyJson:
    """An empty trace that makes plotly show the colour bar."""
    return {"x": [None], "y": [None], "marker": {"color": [0], "coloraxis": "coloraxis"}, **QUIET}


def _bars(layout: Layout, bars: Bars, style: SeriesStyle) -> list[PlotlyJson]:
    places, heights, along = (layout.y, layout.x, "x") if layout.is_turned else (layout.x, layout.y, "y")
    shape = {"type": "bar", "base": heights.base, "width": bars.width / abs(places.high - places.low)}
    shape |= {along: [top - heights.base for top in heights(bars.ys)]}
    shape |= {"orientation": "h" if layout.is_turned else "v"}
    paint = {"color": style.colour, "line": {"color": style.colour, "width": 0.5}}
    return [
        series_trace(layout, bars) | shape | {"marker": paint},
        _texts(layout, labels.on_bars(layout, bars)),
    ]


def _curve(layout: Layout, curve: Curve) -> list[PlotlyJson]:
    """A curve over a wider line of the paper's colour. On a surface, one just above and one below."""
    key = plain(layout.key(curve))
    casing = {"x": layout.x(fields.joined(curve, 0)), "y": layout.y(fields.joined(curve, 1)), **QUIET}
    casing |= {
        "mode": "lines",
        "name": key,
        "legendgroup": key,
        "line": {"color": layout.theme.paper, "width": 6},
    }
    if not layout.panel.is_solid:
        return [casing, casing | {"line": {"color": layout.theme.ink, "width": 2.5}, "showlegend": bool(key)}]
    zs = layout.z(fields.joined(curve, 2))
    line = casing | {"type": "scatter3d", "line": {"color": layout.theme(palette.VERMILION), "width": 8}}
    above, below = (line | {"z": [z + lift for z in zs]} for lift in (_LIFT, -_LIFT))
    return [above | {"showlegend": bool(key)}, below]


def _field(layout: Layout, mark: ScalarField) -> PlotlyJson:
    xs, ys = readings_of(layout, layout.x, mark.xs), readings_of(layout, layout.y, mark.ys)
    hover = [
        [f"{x}<br>{y}<br>{z}" for x, z in zip(xs, readings_of(layout, layout.z, row), strict=True)]
        for y, row in zip(ys, mark.zs, strict=True)
    ]
    return {"z": [layout.z(row) for row in mark.zs], "text": hover, "hoverinfo": "text", "showlegend": False}


def _heatmap(layout: Layout, mark: Heatmap) -> list[PlotlyJson]:
    texts, count = labels.in_cells(layout, mark), len(mark.colours)
    cells = _field(layout, mark) | {"type": "heatmap", "hoverongaps": False}
    cells |= {"x": layout.x(fields.edges(mark.xs)), "y": layout.y(fields.edges(mark.ys))}
    cells |= dict.fromkeys(("xgap", "ygap"), 2 * bool(texts))
    bands = [
        [(i + end) / count, layout.theme(colour)] for i, colour in enumerate(mark.colours) for end in (0, 1)
    ]
    keyed = {"colorscale": bands, "zmin": 0, "zmax": 1, "showscale": False}
    cells |= keyed if bands else {"coloraxis": "coloraxis"}
    swatch = {"x": [None], "y": [None], "mode": "markers"}
    swatches = (
        swatch | {"name": plain(name), "marker": {"color": colour, "symbol": "square", "size": 14}}
        for name, colour in layout.swatches(mark)
    )
    return [cells, _texts(layout, texts), *swatches]


def _surface(layout: Layout, mark: Surface) -> list[PlotlyJson]:
    sheet = _field(layout, mark) | {"type": "surface", "x": layout.x(mark.xs), "y": layout.y(mark.ys)}
    sheet |= {"coloraxis": "coloraxis", "lighting": {"ambient": 0.9, "diffuse": 0.2, "specular": 0}}
    if any(isinstance(other, Curve) for other in layout.panel.marks):
        sheet["opacity"] = _SEE_THROUGH
    lone, scales = fields.stranded(mark), (layout.x, layout.y, layout.z)
    dots: PlotlyJson = {"xyz"[i]: scale(point[i] for point in lone) for i, scale in enumerate(scales)}
    dots |= {"marker": {"color": dots["z"], "coloraxis": "coloraxis", "size": 4}, **QUIET}
    return [sheet, dots | {"type": "scatter3d", "mode": "markers"}]
