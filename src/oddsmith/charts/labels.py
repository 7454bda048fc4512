"""The texts on bars and in cells. A mark gets all of them or, if there is no room, none."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from oddsmith.charts import palette
from oddsmith.charts.description import Bars, Heatmap
from oddsmith.charts.layout import WIDTH, Layout
from oddsmith.charts.lettering import fitted, width
from oddsmith.charts.scales import is_known

_ON_BARS = 0.8
_IN_CELLS = (1.1, 0.9, 0.75)
_LEAST_ROOM = 5
"""Text is cut short to fit a cell only if this many ems of it are left."""


class Label(NamedTuple):
    x: float
    y: float
    text: str
    size: float
    ink: str


def on_bars(layout: Layout, bars: Bars) -> list[Label]:
    """On one line each, or else on two. Beside other bars, each must keep within its own."""
    is_alone = sum(isinstance(mark, Bars) for mark in layout.panel.marks) == 1
    room = WIDTH if is_alone else layout.across * bars.width / (layout.x.high - layout.x.low)
    whole = [[fitted(text, WIDTH)] for text in bars.texts]
    for texts in (whole, [text.rsplit(" ", 1) for (text,) in whole]):
        placed = sorted(zip(layout.x(bars.xs), layout.y(bars.ys), texts, strict=False))
        halves = [(x * layout.across, _ON_BARS * max(map(width, lines)) / 2) for x, _, lines in placed]
        are_apart = all(left + a < right - b for (left, a), (right, b) in pairwise(halves))
        if are_apart and all(2 * half < room for _, half in halves):
            return [
                Label(x, y, "\n".join(lines), _ON_BARS, layout.theme.ink)
                for x, y, lines in placed
                if is_known(y)
            ]
    return []


def in_cells(layout: Layout, mark: Heatmap) -> list[Label]:
    """In the largest size that fits."""
    xs, ys = layout.x(mark.xs), layout.y(mark.ys)
    across, up = layout.across * _least_gap(xs) - 0.3, layout.up * _least_gap(ys) - 0.2
    widest = max((width(text) for row in mark.texts for text in row), default=0)
    size = next((size for size in _IN_CELLS if size <= up and size * widest <= across), _IN_CELLS[-1])
    if size > up or size * min(widest, _LEAST_ROOM) > across:
        return []
    return [
        Label(x, y, fitted(text, across / size), size, palette.ink_on(_fill(layout, mark, z)))
        for y, zs, texts in zip(ys, mark.zs, mark.texts, strict=False)
        for x, z, text in zip(xs, zs, texts, strict=True)
    ]


def _fill(layout: Layout, mark: Heatmap, z: float | None) -> str:
    if not is_known(z):
        return layout.theme.paper
    return layout.theme(mark.colours[round(z)] if mark.colours else layout.z.place(z))


def _least_gap(places: Sequence[float]) -> float:
    return min((b - a for a, b in pairwise(places)), default=1)
