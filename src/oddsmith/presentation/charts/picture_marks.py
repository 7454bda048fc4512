"""Each mark, drawn by matplotlib."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, TypeAlias, assert_never

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from oddsmith.presentation.charts import fields, labels
from oddsmith.presentation.charts.description import (
    Band,
    Bars,
    Bundle,
    Curve,
    Guide,
    Heatmap,
    Line,
    Mark,
    Points,
    Reference,
    Stems,
    Surface,
)
from oddsmith.presentation.charts.layout import Layout
from oddsmith.presentation.charts.palette import INK, LIGHT, PALE, WHITE, Style

Keys: TypeAlias = list[tuple[str, Any]]
"""Entries for the legend: each text, with what it stands beside."""

EM = 10
"""In points."""
RAMP = LinearSegmentedColormap.from_list("ramp", LIGHT.ramp)

_DOTS = "os^DvPX*<>ph"
_STEPS = {None: "default", "before": "steps-pre", "after": "steps-post"}
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_ALIGNMENTS = {
    "top": ("center", "bottom"),
    "left": ("right", "center_baseline"),
    "right": ("left", "center_baseline"),
    "middle": ("center", "center_baseline"),
}
_SMOOTH = 48
"""A surface is cut into at least this many strips each way, so that its colour follows its height."""


def draw(axes: Axes, layout: Layout, mark: Mark, style: Style) -> Keys:
    x, y = layout.x, layout.y
    dots: dict[str, Any] = {"color": style.colour, "marker": _DOTS[style.dot], "ms": 4.5, "clip_on": False}
    match mark:
        case Bars():
            return [(layout.key(mark), _bars(axes, layout, mark, style))]
        case Stems():
            weight = layout.weight(mark)
            dots["ms"] *= weight
            axes.vlines(x(mark.xs), y.base, y(mark.ys), color=style.colour, linewidth=1.2 * weight)
            drawn = axes.plot(x(mark.xs), y(mark.ys), linestyle="", **dots)
        case Points():
            ring: dict[str, Any] = {"mfc": WHITE, "mec": style.colour, "mew": 1.6, "markersize": 7}
            drawn = axes.plot(x(mark.xs), y(mark.ys), "o", zorder=6, **ring)
        case Line():
            dotted, dash = layout.dotted(mark), "--" if style.dashed else "-"
            dots |= {"markevery": dotted} if any(dotted) else {"marker": ""}
            drawn = axes.plot(x(mark.xs), y(mark.ys), dash, drawstyle=_STEPS[mark.step], lw=1.6, **dots)
        case Guide():
            look: dict[str, Any] = {"color": style.colour, "linestyle": _DASHES[mark.dash], "lw": 1.7}
            drawn = axes.plot(x(mark.xs), y(mark.ys), zorder=3, **look)
        case Bundle():
            return [(layout.key(mark), _bundle(axes, layout, mark))]
        case Band():
            return [(layout.key(mark), _band(axes, layout, mark))]
        case Curve():
            scales = (x, y, layout.z) if layout.panel.is_solid else (x, y)
            places = [scale(fields.joined(mark, axis)) for axis, scale in enumerate(scales)]
            for colour, thickness in ((WHITE, 4.5), (INK, 2)):
                drawn = axes.plot(*places, color=colour, lw=thickness, solid_capstyle="round", zorder=5)
        case Heatmap():
            return _heatmap(axes, layout, fields.rising(mark))
        case Surface():
            _surface(axes, layout, fields.rising(mark))
            return []
        case Reference():
            return []
        case _:
            assert_never(mark)
    return [(layout.key(mark), drawn[0])]


def _bars(axes: Axes, layout: Layout, bars: Bars, style: Style) -> Patch:
    places, heights = (layout.y, layout.x) if layout.is_turned else (layout.x, layout.y)
    base, half = heights.base, bars.width / 2
    sides = zip(places(x - half for x in bars.xs), places(x + half for x in bars.xs), strict=True)
    outlines = [
        np.array([(left, base), (left, top), (right, top), (right, base)])[
            :, :: -1 if layout.is_turned else 1
        ]
        for (left, right), top in zip(sides, heights(bars.ys), strict=True)
        if not math.isnan(top) and top != base
    ]
    axes.add_collection(PolyCollection(outlines, color=style.colour, linewidth=0.6), autolim=False)
    _write(axes, labels.on_bars(layout, bars))
    return Patch(color=style.colour)


def _write(axes: Axes, texts: Sequence[labels.Label]) -> None:
    for x, y, text, size, ink, side in texts:
        across, up = _ALIGNMENTS[side]
        look: dict[str, Any] = {"color": ink, "size": size * EM, "ha": across, "va": up}
        axes.text(x, y, text, in_layout=side == "top", **look)


def _bundle(axes: Axes, layout: Layout, bundle: Bundle) -> Line2D:
    strands = [np.column_stack([layout.x(strand.xs), layout.y(strand.ys)]) for strand in bundle.strands]
    lines = LineCollection(strands, color=bundle.colour, alpha=bundle.opacity, linewidth=0.8)
    lines.set_zorder(2 + bundle.opacity)
    axes.add_collection(lines, autolim=False)
    return Line2D([], [], color=bundle.colour, linewidth=0.8)


def _band(axes: Axes, layout: Layout, band: Band) -> Patch:
    for edge in (band.lows, band.highs):
        axes.plot(layout.x(band.xs), layout.y(edge), color=band.colour, linewidth=1.1, zorder=2.5)
    xs, ys = layout.x(band.outline.xs), layout.y(band.outline.ys)
    return axes.fill(xs, ys, color=band.colour, alpha=PALE, linewidth=0, zorder=0.9)[0]


def _heatmap(axes: Axes, layout: Layout, mark: Heatmap) -> Keys:
    xs, ys = layout.x(fields.edges(mark.xs)), layout.y(fields.edges(mark.ys))
    texts, shades = labels.in_cells(layout, mark), np.array([layout.z(row) for row in mark.zs])
    colours = ListedColormap(list(map(LIGHT, mark.colours))) if mark.colours else RAMP
    border, thickness = (WHITE, 1) if texts else ("face", 0.2)
    axes.pcolormesh(xs, ys, shades, cmap=colours, vmin=0, vmax=1, edgecolors=border, linewidth=thickness)
    _write(axes, texts)
    return [(name, Patch(color=colour)) for name, colour in layout.swatches(mark)]


def _surface(axes: Any, layout: Layout, mark: Surface) -> None:
    xs, ys = np.meshgrid(layout.x(mark.xs), layout.y(mark.ys))
    points = np.stack([xs, ys, np.array([layout.z(row) for row in mark.zs])], axis=-1)
    if patches := fields.patches(mark):
        corners = np.array([points[j : j + 2, i : i + 2] for i, j in patches])
        weights = _facet_weights(math.ceil(_SMOOTH / len(mark.xs)), math.ceil(_SMOOTH / len(mark.ys)))
        facets = np.einsum("fvji,pjic->pfvc", weights, corners).reshape(-1, 4, 3)
        colours = RAMP(facets[..., 2].mean(axis=1))
        axes.add_collection3d(Poly3DCollection(facets, facecolors=colours, edgecolors=colours, linewidth=0.4))
    for x, y, z in fields.stranded(mark):
        place = layout.x.place(x), layout.y.place(y), layout.z.place(z)
        axes.plot(*place, "o", color=LIGHT(place[2]), markersize=4)


def _facet_weights(columns: int, rows: int) -> Any:
    """For each vertex of each facet that a patch is cut into, the weights of the patch's corners."""
    around = ((0, 0), (1, 0), (1, 1), (0, 1))
    facets = [
        [((i + a) / columns, (j + b) / rows) for a, b in around]
        for i, j in product(range(columns), range(rows))
    ]
    return np.array([[np.outer((1 - v, v), (1 - u, u)) for u, v in facet] for facet in facets])
