"""The matplotlib renderer: a chart as PNG, SVG or PDF. No window opens, and no setting outlasts the call."""

import io
import math
import threading
import warnings
from collections.abc import Sequence
from itertools import product
from typing import Any, TypeAlias, assert_never

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from oddsmith.presentation.charts import fields, labels
from oddsmith.presentation.charts.description import (
    Bars,
    ChartMark,
    Curve,
    Description,
    Guide,
    Heatmap,
    Highlights,
    Line,
    LineBundle,
    Reference,
    Ribbon,
    Stems,
    Surface,
)
from oddsmith.presentation.charts.layout import WIDTH, Layout
from oddsmith.presentation.charts.palette import FAINT, GREY, INK, LIGHT, PALE, WHITE, SeriesStyle
from oddsmith.presentation.charts.scales import AxisScale
from oddsmith.presentation.charts.text_fit import LINE, depth, wrapped

LegendEntries: TypeAlias = list[tuple[str, Any]]
"""Entries for the legend: each text, with what it stands beside."""

EM = 10
"""The size of text, in points."""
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


def draw(axes: Axes, layout: Layout, mark: ChartMark, style: SeriesStyle) -> LegendEntries:
    """Draw one mark, and return its entries for the legend. A `Reference` is left to `_flags`."""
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
        case Highlights():
            ring: dict[str, Any] = {"mfc": WHITE, "mec": style.colour, "mew": 1.6, "markersize": 7}
            drawn = axes.plot(x(mark.xs), y(mark.ys), "o", zorder=6, **ring)
        case Line():
            dotted, dash = layout.dotted(mark), "--" if style.dashed else "-"
            dots |= {"markevery": dotted} if any(dotted) else {"marker": ""}
            drawn = axes.plot(x(mark.xs), y(mark.ys), dash, drawstyle=_STEPS[mark.step], lw=1.6, **dots)
        case Guide():
            look: dict[str, Any] = {"color": style.colour, "linestyle": _DASHES[mark.dash], "lw": 1.7}
            drawn = axes.plot(x(mark.xs), y(mark.ys), zorder=3, **look)
        case LineBundle():
            return [(layout.key(mark), _bundle(axes, layout, mark))]
        case Ribbon():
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


def _bars(axes: Axes, layout: Layout, bars: Bars, style: SeriesStyle) -> Patch:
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
    _write_labels(axes, labels.on_bars(layout, bars))
    return Patch(color=style.colour)


def _write_labels(axes: Axes, texts: Sequence[labels.Label]) -> None:
    for x, y, text, size, ink, side in texts:
        across, up = _ALIGNMENTS[side]
        look: dict[str, Any] = {"color": ink, "size": size * EM, "ha": across, "va": up}
        axes.text(x, y, text, in_layout=side == "top", **look)


def _bundle(axes: Axes, layout: Layout, bundle: LineBundle) -> Line2D:
    strands = [np.column_stack([layout.x(strand.xs), layout.y(strand.ys)]) for strand in bundle.strands]
    lines = LineCollection(strands, color=bundle.colour, alpha=bundle.opacity, linewidth=0.8)
    lines.set_zorder(2 + bundle.opacity)
    axes.add_collection(lines, autolim=False)
    return Line2D([], [], color=bundle.colour, linewidth=0.8)


def _band(axes: Axes, layout: Layout, band: Ribbon) -> Patch:
    for edge in (band.lows, band.highs):
        axes.plot(layout.x(band.xs), layout.y(edge), color=band.colour, linewidth=1.1, zorder=2.5)
    xs, ys = layout.x(band.outline.xs), layout.y(band.outline.ys)
    return axes.fill(xs, ys, color=band.colour, alpha=PALE, linewidth=0, zorder=0.9)[0]


def _heatmap(axes: Axes, layout: Layout, mark: Heatmap) -> LegendEntries:
    xs, ys = layout.x(fields.edges(mark.xs)), layout.y(fields.edges(mark.ys))
    texts, shades = labels.in_cells(layout, mark), np.array([layout.z(row) for row in mark.zs])
    colours = ListedColormap(list(map(LIGHT, mark.colours))) if mark.colours else RAMP
    border, thickness = (WHITE, 1) if texts else ("face", 0.2)
    axes.pcolormesh(xs, ys, shades, cmap=colours, vmin=0, vmax=1, edgecolors=border, linewidth=thickness)
    _write_labels(axes, texts)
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
    """The weights for bilinear interpolation in a patch that is cut into so many facets each way.

    For each vertex of each facet, they are the weights of the patch's four corners.
    """
    around = ((0, 0), (1, 0), (1, 1), (0, 1))
    facets = [
        [((i + a) / columns, (j + b) / rows) for a, b in around]
        for i, j in product(range(columns), range(rows))
    ]
    return np.array([[np.outer((1 - v, v), (1 - u, u)) for u, v in facet] for facet in facets])


DPI = 200

_INCHES = EM / 72
_TITLE, _NOTE = 1.35, 0.9
_FALLBACKS = (
    *("Noto Sans CJK SC", "Noto Sans Devanagari", "Noto Sans Thai"),
    *("Arial Unicode MS", "Microsoft YaHei", "Nirmala UI"),
)
"""For the scripts that matplotlib's own font lacks, where they are installed."""
_SETTINGS = {
    "font.size": EM,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.labelpad": 0.7 * EM,
    "grid.color": FAINT,
    "legend.frameon": False,
    "savefig.dpi": DPI,
    "pdf.fonttype": 42,
    "svg.hashsalt": "oddsmith",
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
"""Leaves the date out of a file, so that it does not depend on when it was drawn."""
_ONE_AT_A_TIME = threading.Lock()
"""Matplotlib's settings are global, so threads take turns."""


def picture(description: Description, kind: str) -> bytes:
    """The bytes of a file whose `kind` is "png", "svg" or "pdf"."""
    installed, file = fontManager.get_font_names(), io.BytesIO()
    fonts = {"font.family": ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)]}
    with _ONE_AT_A_TIME, warnings.catch_warnings(), matplotlib.style.context(["default", _SETTINGS, fonts]):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _figure(description).savefig(file, format=kind, metadata=_UNDATED.get(kind))
    return file.getvalue()


def _figure(description: Description) -> Figure:
    layouts = [Layout.of(panel, alone=len(description.panels) == 1) for panel in description.panels]
    room = WIDTH - 3
    head = [(line, _TITLE, "bold") for line in _lines(description.title, room / _TITLE / 1.15)]
    head += [(line, 1.0, "normal") for line in _lines(description.subtitle, room)]
    foot = [(line, _NOTE, "normal") for note in description.notes for line in _lines(note, room / _NOTE)]
    above, below = (1 + sum(size * LINE for _, size, _ in lines) for lines in (head, foot))
    heights = [above, *(depth(layout.title) + layout.height + 1 for layout in layouts), below]
    figure = Figure((WIDTH * _INCHES, sum(heights) * _INCHES), layout="constrained")
    figure.get_layout_engine().set(w_pad=1.2 * _INCHES, h_pad=0.4 * _INCHES)  # type: ignore[union-attr, call-arg]
    header, *parts, footer = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    _write(header, head, above, start=1)
    _write(footer, foot, below, start=0.3)
    for part, layout in zip(parts, layouts, strict=True):
        _panel(part, layout)
    return figure


def _lines(text: str, room: float) -> list[str]:
    return wrapped(text, room, 4).splitlines()


def _write(part: SubFigure, lines: list[tuple[str, float, str]], height: float, start: float) -> None:
    """Write lines of (text, size, weight) down a part `height` ems high, from `start` ems below its top."""
    for text, size, weight in lines:
        part.text(1.5 / WIDTH, 1 - (start + size) / height, text, size=size * EM, weight=weight)
        start += size * LINE


def _panel(part: SubFigure, layout: Layout) -> None:
    axes = _solid_axes(part, layout) if layout.panel.is_solid else _flat_axes(part, layout)
    keys = [key for mark, style in layout.styled() for key in draw(axes, layout, mark, style) if key[0]]
    if layout.title:
        part.suptitle(layout.title, size=EM)
    if keys:
        names, handles = zip(*keys, strict=True)
        part.legend(handles, names, loc="outside lower center", ncols=layout.legend.columns)
    if scale := layout.colour_bar:
        length, shades = layout.colour_bar_length, ScalarMappable(Normalize(0, 1), RAMP)
        size: dict[str, Any] = {"shrink": length / layout.across, "aspect": length / 0.8, "pad": 0.02}
        bar = part.colorbar(shades, ax=axes, location="bottom", **size)
        bar.set_ticks(scale.places, labels=scale.texts, **_slant(scale))
        bar.set_label(scale.label)
        bar.outline.set_visible(False)
    _flags(axes, layout)


def _slant(scale: AxisScale) -> dict[str, Any]:
    return {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if scale.slanted else {}


def _flat_axes(part: SubFigure, layout: Layout) -> Axes:
    x, y = layout.x, layout.y
    axes = part.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel=x.label, ylabel=y.label)
    axes.set_xticks(x.places, x.texts, **_slant(x))
    axes.set_yticks(y.places, y.texts)
    axes.tick_params(color=GREY)
    if layout.is_ruled:
        heights, rule = (x, axes.axvline) if layout.is_turned else (y, axes.axhline)
        axes.grid(axis="x" if layout.is_turned else "y")
        if 0 < heights.base < 1:
            rule(heights.base, color=GREY, linewidth=1, zorder=1)
    return axes


def _solid_axes(part: SubFigure, layout: Layout) -> Any:
    side_x, side_y = layout.viewpoint
    azimuth = side_y * (52 if side_x > 0 else 128)
    axes: Any = part.add_subplot(projection="3d", computed_zorder=False, elev=28, azim=azimuth)
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), zlim=(-0.04, 1.04))
    axes.set_box_aspect((4, 4, 3), zoom=1 - 0.025 * max(layout.x.widest, layout.y.widest, layout.z.widest))
    axes.patch.set_visible(False)
    # Each tick's text runs away from the box, so that long ones do not meet at a corner.
    outward, other = ("left", "right") if side_x == side_y else ("right", "left")
    sides = (axes.xaxis, layout.x, outward), (axes.yaxis, layout.y, other), (axes.zaxis, layout.z, other)
    for axis, scale, align in sides:
        axis.set_ticks(scale.places, scale.texts, ha=align, va="center", size=_NOTE * EM)
        axis.set_tick_params(pad=-2)
        axis.set_label_text(scale.label)
        axis.labelpad = 0.46 * EM * scale.widest
        axis.set_pane_color(WHITE)
    return axes


def _flags(axes: Axes, layout: Layout) -> None:
    """Draw each `Reference`: a vertical line, with its label above the panel."""
    figure = axes.get_figure(root=True)
    for flag in layout.flags:
        top, side = ((flag.row + 1) * LINE + 0.3) * EM, -1 if flag.leftward else 1
        pole = {"arrowstyle": "-", "color": INK, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
        pole |= {"color": GREY, "linestyle": ":"} if layout.is_faint(flag) else {}
        tip = offset_copy(axes.transAxes, figure, y=top, units="points")
        axes.annotate("", (flag.pole, 0), (flag.pole, 1), "axes fraction", tip, pole, zorder=4)
        axes.annotate(
            flag.text,
            (flag.pole, 1),
            ((0.4 * side + flag.slide) * EM, top),
            "axes fraction",
            "offset points",
            ha="right" if flag.leftward else "left",
            va="top",
            bbox={"facecolor": WHITE, "linewidth": 0, "pad": 1},
            zorder=5,
        )
