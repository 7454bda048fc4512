"""The plotly renderer: a chart as one interactive HTML page that needs no network, or as figures in JSON."""

import html
import math
from typing import Any

import plotly.io

from oddsmith.errors import printable
from oddsmith.presentation.charts.description import Description
from oddsmith.presentation.charts.layout import NARROW, WIDTH, Layout
from oddsmith.presentation.charts.palette import DARK, GREY, INK, LIGHT, WHITE
from oddsmith.presentation.charts.scales import AxisScale
from oddsmith.presentation.charts.text_fit import LINE, Flag, depth
from oddsmith.presentation.charts.traces import EM, SMALL_EM, PlotlyJson, pixels_per_em, plain, traces

_FONT = "system-ui, sans-serif"
_CLEAR = "rgba(0,0,0,0)"
_BOX = 0.88
"""How wide the box around a surface looks from the nearest viewpoint, as a share of the scene's height."""
_SOLID_MARGIN = 1
"""The ems kept beside that box, as well as the width of its ticks."""
_OFFLINE = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = f"""
body {{ width: {WIDTH}em; margin: 1.5em auto; font: {EM}px {_FONT}; color: {INK}; background: {WHITE} }}
h1, h2, p {{ margin: 0.4em 0; overflow-wrap: anywhere }}
h1 {{ font-size: 1.4em }}
h2 {{ font: inherit; text-align: center; margin-bottom: 0 }}
body > div {{ margin-top: 2em }}
.modebar {{ top: -2em !important }}
"""
_NO_TAGS = str.maketrans("<>", "\u2039\u203a")
"""Text in three dimensions cannot be escaped, so it gets angle quotes for angle brackets."""
_AXIS = {
    "type": "line",
    "line": {"color": GREY, "width": 1},
    "xref": "paper",
    "yref": "paper",
    "x0": 0,
    "y0": 0,
}
_AXES = (_AXIS | {"x1": 1, "y1": 0}, _AXIS | {"x1": 0, "y1": 1})
"""Plotly leaves out its own axis lines when traces have a `zorder`."""
CONFIG = {"displaylogo": False, "showSendToCloud": False, "modeBarButtonsToRemove": ["select2d", "lasso2d"]}


def page(description: Description) -> str:
    """The whole HTML file, with plotly's script inside it."""
    plots = (
        _element("h2", panel.title)
        + plotly.io.to_html(
            figure,
            config=CONFIG,
            include_plotlyjs=position == 0,
            full_html=False,
            validate=False,
            div_id=f"panel-{position + 1}",
        )
        for position, (panel, figure) in enumerate(zip(description.panels, figures(description), strict=True))
    )
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_OFFLINE}">',
            _element("title", description.title),
            f"<style>{_STYLE}</style>",
            _element("h1", description.title),
            _element("p", description.subtitle),
            *plots,
            *(_element("p", note) for note in description.notes),
            "</html>\n",
        ]
    )


def figures(description: Description, pixels: float = WIDTH * EM, *, dark: bool = False) -> list[PlotlyJson]:
    """Plotly's figure for each panel, at this width, from 280 pixels up. Its background is transparent."""
    is_alone, theme = len(description.panels) == 1, DARK if dark else LIGHT
    breadth = pixels / EM if pixels >= NARROW * EM else min(pixels / SMALL_EM, NARROW - 0.01)
    return [_figure(Layout.of(panel, is_alone, breadth, theme), pixels) for panel in description.panels]


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(printable(text))}</{tag}>" if text else ""


def _figure(layout: Layout, pixels: float) -> PlotlyJson:
    """One panel. Its margins come from the layout, which spares plotly from drawing twice to find them."""
    theme, em = layout.theme, pixels_per_em(layout)
    axis, bar, _ = layout.below
    font = {"family": _FONT, "size": em, "color": theme.ink}
    spare = (pixels - layout.breadth * em) / 2
    margins = {"l": layout.left * em + spare, "r": layout.right * em + spare}
    margins |= {"t": layout.above * em, "b": sum(layout.below) * em}
    frame = {
        "width": pixels,
        "height": math.ceil(layout.height * em),
        "margin": {**margins, "autoexpand": False},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": font,
        "hoverlabel": {"bgcolor": theme.paper, "bordercolor": GREY, "font": font},
        "hovermode": "closest",
        "modebar": {"bgcolor": _CLEAR, "color": GREY, "activecolor": theme.ink},
        "barmode": "overlay",
        "showlegend": True,
        "legend": _legend(layout, axis + bar),
    }
    if layout.colour_bar:
        frame["coloraxis"] = _colour_axis(layout, layout.colour_bar, axis)
    data = [trace for mark, style in layout.styled() for trace in traces(layout, mark, style)]
    return {"data": data, "layout": frame | (_solid(layout) if layout.panel.is_solid else _flat(layout))}


def _legend(layout: Layout, drop: float) -> PlotlyJson:
    """A legend `drop` ems under the plotted area. It starts in the left margin, so as to use that too."""
    place = {"x": min(layout.padding - layout.left, -0.01) / layout.across, "y": -(drop + 0.1) / layout.up}
    look = {"orientation": "h", "traceorder": "normal", "maxheight": 10_000, "bgcolor": _CLEAR}
    return place | look | {"xanchor": "left", "yanchor": "top"}


def _colour_axis(layout: Layout, scale: AxisScale, drop: float) -> PlotlyJson:
    """The colour ramp, and its bar `drop` ems under the plotted area."""
    em, ramp = pixels_per_em(layout), layout.theme.ramp
    bar = {"orientation": "h", "thickness": 0.8 * em, "outlinewidth": 0, "xpad": 0, "ypad": 0}
    bar |= {"lenmode": "pixels", "len": layout.colour_bar_length * em, "tickangle": -45 * scale.slanted}
    bar |= {"x": (layout.breadth / 2 - layout.left) / layout.across, "xanchor": "center"}
    bar |= {"y": -(drop + 0.3) / layout.up, "yanchor": "top", "ticks": "outside", "tickcolor": GREY}
    stops = [[i / (len(ramp) - 1), colour] for i, colour in enumerate(ramp)]
    return {"colorscale": stops, "cmin": 0, "cmax": 1, "colorbar": bar | _ticks(scale)}


def _ticks(scale: AxisScale) -> PlotlyJson:
    texts = [plain(text) for text in scale.texts]
    return {"tickvals": scale.places, "ticktext": texts, "ticklabeloverflow": "allow"}


def _caption(layout: Layout, text: str, x: float, y: float, **look: Any) -> list[PlotlyJson]:
    """Text that hangs from a point, in ems from the top left of the chart."""
    place = {"x": (x - layout.left) / layout.across, "y": 1 - (y - layout.above) / layout.up}
    fixed = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "top", "showarrow": False}
    return [{"text": plain(text), "borderpad": 0, "borderwidth": 0, **place, **fixed, **look}] if text else []


def _colour_bar_caption(layout: Layout) -> list[PlotlyJson]:
    label = layout.colour_bar.label if layout.colour_bar else ""
    return _caption(layout, label, layout.breadth / 2, layout.height - layout.legend.height - depth(label))


def _flat(layout: Layout) -> PlotlyJson:
    """Plotly's layout for a two-dimensional panel."""
    x, y, theme = layout.x, layout.y, layout.theme
    axis = {"type": "linear", "range": [0, 1], "zeroline": False, "ticks": "outside"}
    axis |= {"tickcolor": GREY, "gridcolor": theme.grid, "ticklabelstandoff": 2}
    shapes = [*_AXES, *(shape for flag in layout.flags for shape in _pole(layout, flag))]
    heights, along, other = (x, "x", "y") if layout.is_turned else (y, "y", "x")
    if layout.is_ruled and 0 < heights.base < 1:
        level = {f"{along}ref": along, f"{along}0": heights.base, f"{along}1": heights.base, f"{other}1": 1}
        shapes.append(_AXIS | level | {"layer": "between"})
    foot = layout.above + layout.up + layout.below[0]
    captions = _caption(layout, x.label, layout.left + layout.across / 2, foot - depth(x.label) - 0.1)
    if layout.is_narrow:
        captions += _caption(layout, layout.heading, layout.padding, 0.1, xanchor="left", align="left")
    else:
        side = {"xanchor": "left", "yanchor": "middle", "textangle": -90}
        captions += _caption(layout, y.label, layout.padding, layout.above + layout.up / 2, **side)
    return {
        "xaxis": axis | _ticks(x) | {"showgrid": layout.is_turned, "tickangle": -45 * x.slanted},
        "yaxis": axis | _ticks(y) | {"showgrid": layout.is_ruled and not layout.is_turned},
        "shapes": shapes,
        "annotations": [*captions, *_colour_bar_caption(layout), *(_flag(layout, f) for f in layout.flags)],
    }


def _solid(layout: Layout) -> PlotlyJson:
    """Plotly's layout for a three-dimensional panel. The camera backs away until the ticks fit."""
    side_x, side_y = layout.viewpoint
    beside = max(layout.z.widest, layout.x.widest + 1, layout.y.widest + 1) + _SOLID_MARGIN
    away = max(1.08, _BOX * layout.up / (layout.breadth - 2 * beside))
    scales = {"xaxis": layout.x, "yaxis": layout.y, "zaxis": layout.z}
    return {
        "annotations": _colour_bar_caption(layout),
        "scene": {
            **{name: _solid_axis(layout, scale) for name, scale in scales.items()},
            "aspectratio": {"x": 1, "y": 1, "z": 0.75},
            "camera": {
                "eye": {"x": 1.2 * away * side_x, "y": 1.5 * away * side_y, "z": 0.85 * away},
                "center": {"z": -0.15},
            },
        },
    }


def _solid_axis(layout: Layout, scale: AxisScale) -> PlotlyJson:
    """One axis of a surface. The colour bar names z, whose label would run into long ticks."""
    foot = 0.22 if scale is layout.z and layout.is_narrow else 0.06  # Keeps its lowest tick off the floor's.
    return {
        "title": {"text": scale.label.translate(_NO_TAGS), "font": {"size": pixels_per_em(layout)}},
        "tickvals": scale.places,
        "ticktext": [text.replace("\n", " ").translate(_NO_TAGS) for text in scale.texts],
        "tickfont": {"size": SMALL_EM},
        "range": [-foot, 1.06],
        "zeroline": False,
        "showbackground": True,
        "backgroundcolor": layout.theme.wall,
        "gridcolor": layout.theme.wall_grid,
        "spikecolor": GREY,
    }


def _top_of(layout: Layout, flag: Flag) -> float:
    """The height of a flag's top over the plotted area, in pixels. It clears the top tick of the y axis."""
    return ((flag.row + 1) * LINE + 0.5) * pixels_per_em(layout)


def _pole(layout: Layout, flag: Flag) -> list[PlotlyJson]:
    """The vertical line of a `Reference`: through the plotted area, and on up to its label."""
    stroke = {"color": GREY, "dash": "dot"} if layout.is_faint(flag) else {"color": layout.theme.ink}
    line = {"type": "line", "x0": flag.pole, "x1": flag.pole, "yref": "paper", "y0": 0}
    line |= {"line": {**stroke, "width": 1}}
    return [line | {"y1": 1}, line | {"ysizemode": "pixel", "yanchor": 1, "y1": _top_of(layout, flag)}]


def _flag(layout: Layout, flag: Flag) -> PlotlyJson:
    """The label of a `Reference`."""
    side = "right" if flag.leftward else "left"
    return {
        "text": plain(flag.text),
        "showarrow": False,
        "x": flag.pole,
        "xanchor": side,
        "align": side,
        "xshift": flag.slide * pixels_per_em(layout) + (-3 if flag.leftward else 3),
        "yref": "paper",
        "y": 1,
        "yanchor": "top",
        "yshift": _top_of(layout, flag),
        "borderpad": 0,
        "bgcolor": layout.theme.paper,
    }
