"""The texts on bars and in cells. A mark gets all of them or, if there is no room, none."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from oddsmith.presentation.charts import palette
from oddsmith.presentation.charts.description import Bars, Heatmap
from oddsmith.presentation.charts.layout import WIDTH, Layout
from oddsmith.presentation.charts.scales import is_known
from oddsmith.presentation.charts.text_fit import LEADING, fitted, width

_ON_BARS, _BESIDE_BARS = 0.8, 0.9
_IN_CELLS = (1.1, 0.9, 0.75)
_LEAST_ROOM = 5
"""Words are cut short to fit a cell only if this many ems of them are left."""


class Label(NamedTuple):
    """A text at a place in a panel. Its `size` is in ems, and `ink` is its colour."""

    x: float
    y: float
    text: str
    size: float
    ink: str
    side: Literal["top", "left", "right", "middle"] = "middle"
    """Where it lies from its point."""


def on_bars(layout: Layout, bars: Bars) -> list[Label]:
    """The texts at the ends of bars, on one line each or else on two.

    If the panel has several series of bars, each text must be narrower than its own bar.
    """
    if layout.is_turned:
        return _beside_bars(layout, bars)
    is_alone = sum(isinstance(mark, Bars) for mark in layout.panel.marks) == 1
    room = WIDTH if is_alone else layout.across * bars.width / (layout.x.high - layout.x.low)
    whole = [fitted(text, WIDTH) for text in bars.texts]
    for texts in (whole, ["\n".join(text.rsplit(" ", 1)) for text in whole]):
        placed = sorted(zip(layout.x(bars.xs), layout.y(bars.ys), texts, strict=False))
        halves = [(x * layout.across, _ON_BARS * width(text) / 2) for x, _, text in placed]
        walled = [(-0.6, 0), *halves, (layout.across + layout.right, 0)]
        are_apart = all(left + a + 0.3 < right - b for (left, a), (right, b) in pairwise(walled))
        if are_apart and all(2 * half < room for _, half in halves):
            return [
                Label(x, y, text, _ON_BARS, layout.theme.ink, "top") for x, y, text in placed if is_known(y)
            ]
    return []


def _beside_bars(layout: Layout, bars: Bars) -> list[Label]:
    """Past the end of each bar that lies on its side, or inside it if it is too long for that."""
    if layout.up * bars.width / abs(layout.y.high - layout.y.low) < LEADING * _BESIDE_BARS:
        return []
    fill = next(style.colour for mark, style in layout.styled() if mark is bars)
    gap, found = 0.3 / layout.across, []
    for x, y, text in zip(layout.x(bars.ys), layout.y(bars.xs), bars.texts, strict=False):
        length = _BESIDE_BARS * width(text) / layout.across + 2 * gap
        if x + length <= 1:
            found.append(Label(x + gap, y, text, _BESIDE_BARS, layout.theme.ink, "right"))
        elif length <= x - layout.x.base:
            found.append(Label(x - gap, y, text, _BESIDE_BARS, palette.ink_on(fill), "left"))
        elif is_known(x):
            return []
    return found


def in_cells(layout: Layout, mark: Heatmap) -> list[Label]:
    """The texts in a heatmap's cells, in the largest size that fits. One with digits is never shortened."""
    xs, ys = layout.x(mark.xs), layout.y(mark.ys)
    across, up = layout.across * _least_gap(xs) - 0.3, layout.up * _least_gap(ys) - 0.2
    widths = {text: width(text) for text in {text for row in mark.texts for text in row}}
    widest = max(widths.values(), default=0)
    size = next((s for s in _IN_CELLS if 1.1 * s <= up and s * widest <= across), _IN_CELLS[-1])
    least = max(
        (w if re.search(r"\d", text) else min(w, _LEAST_ROOM) for text, w in widths.items()), default=0
    )
    if 1.1 * size > up or size * least > across:
        return []
    return [
        Label(x, y, fitted(text, across / size), size, palette.ink_on(_fill(layout, mark, z)))
        for y, zs, texts in zip(ys, mark.zs, mark.texts, strict=False)
        for x, z, text in zip(xs, zs, texts, strict=True)
        if text
    ]


def _fill(layout: Layout, mark: Heatmap, z: float | None) -> str:
    if not is_known(z):
        return layout.theme.paper
    return layout.theme(mark.colours[round(z)] if mark.colours else layout.z.place(z))


def _least_gap(places: Sequence[float]) -> float:
    return min((b - a for a, b in pairwise(places)), default=1)
