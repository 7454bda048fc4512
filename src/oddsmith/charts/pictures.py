"""A chart as PNG, SVG or PDF, drawn by matplotlib. No window opens, and no setting outlasts the call."""

import io
import threading
import warnings
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import fontManager
from matplotlib.transforms import offset_copy

from oddsmith.charts.description import Description
from oddsmith.charts.layout import WIDTH, Layout
from oddsmith.charts.lettering import wrapped
from oddsmith.charts.palette import FAINT, GREY, INK, WHITE
from oddsmith.charts.picture_marks import EM, RAMP, draw
from oddsmith.charts.scales import LINE

DPI = 200

_INCHES = EM / 72
_TITLE, _NOTE = 1.35, 0.9
_WIDE_TICKS = 7
"""Ticks this wide leave no room for the label of a z axis, so only the colour bar has it."""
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
_ONE_AT_A_TIME = threading.Lock()


def picture(description: Description, kind: str) -> bytes:
    installed, file = fontManager.get_font_names(), io.BytesIO()
    fonts = {"font.family": ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)]}
    with _ONE_AT_A_TIME, warnings.catch_warnings(), matplotlib.style.context(["default", _SETTINGS, fonts]):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _figure(description).savefig(file, format=kind, metadata=_UNDATED.get(kind))
    return file.getvalue()


def _figure(description: Description) -> Figure:
    layouts = [Layout.of(panel, alone=len(description.panels) == 1) for panel in description.panels]
    room = WIDTH - 3
    head = [(line, _TITLE, "bold") for line in wrapped(description.title, room / _TITLE / 1.15, 2)]
    head += [(line, 1.0, "normal") for line in wrapped(description.subtitle, room, 3)]
    foot = [(line, _NOTE, "normal") for note in description.notes for line in wrapped(note, room / _NOTE, 4)]
    above, below = (1 + sum(size * LINE for _, size, _ in lines) for lines in (head, foot))
    heights = [above, *(layout.height for layout in layouts), below]
    figure = Figure((WIDTH * _INCHES, sum(heights) * _INCHES), layout="constrained")
    figure.get_layout_engine().set(w_pad=1.2 * _INCHES, h_pad=0.4 * _INCHES)  # type: ignore[union-attr, call-arg]
    header, *parts, footer = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    _write(header, head, above, start=1)
    _write(footer, foot, below, start=0.3)
    for part, layout in zip(parts, layouts, strict=True):
        _panel(part, layout)
    return figure


def _write(part: SubFigure, lines: list[tuple[str, float, str]], height: float, start: float) -> None:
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
        part.legend(handles, names, loc="outside lower center", ncols=layout.legend_columns)
    if layout.has_colour_bar:
        side = "left" if layout.viewpoint in ((1, -1), (-1, 1)) else "right"  # Away from a surface's z axis.
        shades = ScalarMappable(Normalize(0, 1), RAMP)
        bar = part.colorbar(shades, ax=axes, location=side, aspect=30, fraction=0.04)
        bar.set_ticks(layout.z.places, labels=layout.z.texts)
        bar.set_label(layout.z.label)
        bar.outline.set_visible(False)
    _flags(axes, layout)


def _flat_axes(part: SubFigure, layout: Layout) -> Axes:
    x, y = layout.x, layout.y
    axes = part.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel=x.label, ylabel=y.label)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if x.slanted else {}
    axes.set_xticks(x.places, x.texts, **slant)
    axes.set_yticks(y.places, y.texts)
    axes.tick_params(color=GREY)
    if layout.is_ruled:
        axes.grid(axis="y")
        if 0 < y.base < 1:
            axes.axhline(y.base, color=GREY, linewidth=1, zorder=1)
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
        axis.labelpad = (0.68 if axis is axes.zaxis else 0.46) * EM * scale.widest
        axis.set_pane_color(WHITE)
    axes.zaxis.label.set_visible(layout.z.widest < _WIDE_TICKS)
    return axes


def _flags(axes: Axes, layout: Layout) -> None:
    figure = axes.get_figure(root=True)
    for flag in layout.flags:
        top, side = (flag.row + 1) * LINE * EM, -1 if flag.leftward else 1
        pole = {"arrowstyle": "-", "color": INK, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
        pole |= {"color": GREY, "linestyle": ":"} if layout.is_faint(flag) else {}
        tip = offset_copy(axes.transAxes, figure, y=top, units="points")
        axes.annotate("", (flag.pole, 0), (flag.pole, 1), "axes fraction", tip, pole, zorder=4)
        axes.annotate(
            flag.text,
            (flag.pole, 1),
            (0.4 * EM * side, top),
            "axes fraction",
            "offset points",
            ha="right" if flag.leftward else "left",
            va="top",
            bbox={"facecolor": WHITE, "linewidth": 0, "pad": 1},
            zorder=5,
        )
