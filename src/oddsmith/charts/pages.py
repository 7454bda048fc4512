"""A chart as one interactive page, drawn by plotly. The page holds all that it needs."""

import html
from dataclasses import replace
from typing import Any

import plotly.io

from oddsmith.charts.description import Description
from oddsmith.charts.layout import WIDTH, Layout
from oddsmith.charts.lettering import Flag
from oddsmith.charts.page_marks import EM, traces
from oddsmith.charts.page_series import Json, plain
from oddsmith.charts.palette import DARK, GREY, INK, LIGHT, WHITE, Theme
from oddsmith.charts.scales import LINE, Scale
from oddsmith.errors import printable

_FONT = "system-ui, sans-serif"
_CLEAR = "rgba(0,0,0,0)"
_ROOMY = 56
"""In fewer ems than this, a surface is seen from further away."""
_OFFLINE = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = f"""
body {{ width: {WIDTH}em; margin: 1.5em auto; font: {EM}px {_FONT}; color: {INK}; background: {WHITE} }}
h1, h2, p {{ margin: 0.4em 0; overflow-wrap: anywhere }}
h1 {{ font-size: 1.4em }}
h2 {{ font: inherit; text-align: center; margin-bottom: 0 }}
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


def figures(description: Description, pixels: float = WIDTH * EM, *, dark: bool = False) -> list[Json]:
    """Plotly's figure for each panel, at this width. Its background is transparent."""
    is_alone = len(description.panels) == 1
    return [
        _figure(Layout.of(panel, is_alone, pixels / EM, DARK if dark else LIGHT))
        for panel in description.panels
    ]


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(printable(text))}</{tag}>" if text else ""


def _figure(layout: Layout) -> Json:
    theme = layout.theme
    frame = {
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "hoverlabel": {"bgcolor": theme.paper, "bordercolor": GREY, "font": {"color": theme.ink}},
        "width": layout.breadth * EM,
        "height": (layout.height + 2) * EM,
        "margin": {
            "l": (1 + 0.7 * layout.x.widest * layout.x.slanted) * EM,
            "r": 2 * EM,
            "b": EM,
            "t": (2.5 + layout.flag_rows * LINE) * EM,
        },
        "font": {"family": _FONT, "size": EM, "color": theme.ink},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yref": "container"},
        "hovermode": "closest",
        "barmode": "overlay",
        "coloraxis": {
            "colorscale": [[i / (len(theme.ramp) - 1), colour] for i, colour in enumerate(theme.ramp)],
            "cmin": 0,
            "cmax": 1,
            "colorbar": {**_ticks(layout.z, side="right"), "thickness": EM, "outlinewidth": 0},
        },
    }
    data = [trace for mark, style in layout.styled() for trace in traces(layout, mark, style)]
    return {"data": data, "layout": frame | (_solid(layout) if layout.panel.is_solid else _flat(layout))}


def _ticks(scale: Scale, **title: Any) -> Json:
    return {
        "title": {"text": plain(scale.label), "font": {"size": EM}, **title},
        "tickvals": scale.places,
        "ticktext": [plain(text) for text in scale.texts],
    }


def _flat(layout: Layout) -> Json:
    x, y = layout.x, layout.y
    axis = {"type": "linear", "range": [0, 1], "automargin": True, "zeroline": False, "ticks": "outside"}
    axis |= {"tickcolor": GREY, "gridcolor": layout.theme.grid}
    shapes = [
        *_AXES,
        *(shape for flag in layout.flags for shape in _pole(flag, layout.is_faint(flag), layout.theme)),
    ]
    if layout.is_ruled and 0 < y.base < 1:
        level = {"xref": "paper", "x0": 0, "x1": 1, "y0": y.base, "y1": y.base, "layer": "between"}
        shapes.append({"type": "line", "line": {"color": GREY, "width": 1}, **level})
    return {
        "xaxis": axis | _ticks(x, standoff=EM) | {"showgrid": False, "tickangle": -45 * x.slanted},
        "yaxis": axis | _ticks(y, standoff=EM) | {"showgrid": layout.is_ruled},
        "shapes": shapes,
        "annotations": [_flag(flag, layout.theme) for flag in layout.flags],
    }


def _solid(layout: Layout) -> Json:
    side_x, side_y = layout.viewpoint
    away = max(1, (_ROOMY / layout.breadth) ** 0.8)
    # The colour bar names the z axis, where a title would run into long ticks.
    scales = {"xaxis": layout.x, "yaxis": layout.y, "zaxis": replace(layout.z, label="")}
    return {
        "scene": {
            **{name: _solid_axis(scale, layout.theme) for name, scale in scales.items()},
            "aspectratio": {"x": 1, "y": 1, "z": 0.75},
            "camera": {
                "eye": {"x": 1.2 * away * side_x, "y": 1.5 * away * side_y, "z": 0.85 * away},
                "center": {"z": -0.15},
            },
        }
    }


def _solid_axis(scale: Scale, theme: Theme) -> Json:
    return {
        "title": {"text": scale.label.translate(_NO_TAGS), "font": {"size": EM}},
        "tickvals": scale.places,
        "ticktext": [text.translate(_NO_TAGS) for text in scale.texts],
        "tickfont": {"size": 0.85 * EM},
        "range": [-0.06, 1.06],
        "zeroline": False,
        "showbackground": True,
        "backgroundcolor": theme.wall,
        "gridcolor": theme.wall_grid,
    }


def _pole(flag: Flag, is_faint: bool, theme: Theme) -> list[Json]:
    line = {"type": "line", "x0": flag.pole, "x1": flag.pole, "yref": "paper", "y0": 0}
    line |= {
        "line": {"color": GREY, "width": 1, "dash": "dot"} if is_faint else {"color": theme.ink, "width": 1}
    }
    above = {"ysizemode": "pixel", "yanchor": 1, "y1": (flag.row + 1) * LINE * EM}
    return [line | {"y1": 1}, line | above]


def _flag(flag: Flag, theme: Theme) -> Json:
    return {
        "text": plain(flag.text),
        "showarrow": False,
        "x": flag.pole,
        "xanchor": "right" if flag.leftward else "left",
        "xshift": -3 if flag.leftward else 3,
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
        "yshift": flag.row * LINE * EM + 2,
        "borderpad": 0,
        "bgcolor": theme.paper,
    }
