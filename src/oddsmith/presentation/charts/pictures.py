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

from oddsmith.presentation.charts.description import Description
from oddsmith.presentation.charts.layout import WIDTH, Layout
from oddsmith.presentation.charts.palette import FAINT, GREY, INK, WHITE
from oddsmith.presentation.charts.picture_marks import EM, RAMP, draw
from oddsmith.presentation.charts.scales import Scale
from oddsmith.presentation.charts.text_fit import LINE, depth, wrapped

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


def _slant(scale: Scale) -> dict[str, Any]:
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
