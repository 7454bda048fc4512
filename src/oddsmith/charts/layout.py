"""What both drawers need to know about a panel: its scales, looks, legend and size. Sizes are in ems."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

from oddsmith.charts import palette
from oddsmith.charts.description import (
    Band,
    Bars,
    Bundle,
    Curve,
    Field,
    Guide,
    Heatmap,
    Line,
    Mark,
    Panel,
    Points,
    Reference,
    Series,
    Stems,
    Surface,
    Values,
)
from oddsmith.charts.fields import edges, rising, viewpoint
from oddsmith.charts.lettering import Flag, fitted, flags, width
from oddsmith.charts.palette import LIGHT, Style, Theme
from oddsmith.charts.scales import LINE, Scale, is_known

WIDTH = 64

_MARGIN, _HEADROOM = 0.03, 0.07
_SOLID_EDGE, _NARROWEST = 20, 6
_FLAT = 0.6
"""The most height for each unit of breadth."""
_KEY = 5
"""What an entry of the legend needs beside its text."""
_FEW_POINTS = 60


@dataclass(frozen=True)
class Layout:
    panel: Panel
    x: Scale
    y: Scale
    z: Scale
    across: float
    up: float
    """The size of the plotted area, at least."""
    breadth: float
    """Of the whole chart."""
    theme: Theme

    @classmethod
    def of(cls, panel: Panel, alone: bool, breadth: float = WIDTH, theme: Theme = LIGHT) -> Layout:
        marks, solid = panel.marks, panel.is_solid
        filled, standing = (any(isinstance(m, kind) for m in marks) for kind in (Field, Bars | Stems))
        xs, ys, zs = ([v for mark in marks for v in _extent(mark)[axis]] for axis in range(3))
        plotted = [own for m in marks for own in _parts(m) if isinstance(own, Series | Field)]
        at_x, at_y = ([v for m in plotted for v in getattr(m, side) if is_known(v)] for side in ("xs", "ys"))
        up = min(38 if solid else 32 if filled else 27 if alone else 20, breadth * (1 if solid else _FLAT))
        edge = min(_SOLID_EDGE, breadth / 2)
        x = Scale.over(panel.x, xs, 0 if filled else _MARGIN)
        y = Scale.over(panel.y, ys, 0 if filled else _HEADROOM, floor=standing)
        z = Scale.over(panel.z or panel.y, zs, 0).marked(0.6 * (edge if solid else up), across=False)
        z = replace(z, label=fitted(z.axis.label, edge if solid else up))
        y = y.marked(edge if solid else up, across=solid, at=at_y, each=filled)
        across = max(breadth - 8 - y.widest - (z.widest + 7 if _has_colour_bar(panel) else 0), _NARROWEST)
        is_labelled = any(isinstance(mark, Bars) and mark.texts for mark in marks)
        x = x.marked(edge if solid else across, across=True, at=at_x, each=filled or is_labelled)
        return cls(panel, x, y, z, across, up, breadth, theme)

    @property
    def title(self) -> str:
        return fitted(self.panel.title, self.breadth - 4)

    @property
    def has_colour_bar(self) -> bool:
        return _has_colour_bar(self.panel)

    @cached_property
    def viewpoint(self) -> tuple[int, int]:
        surfaces = (mark for mark in self.panel.marks if isinstance(mark, Surface))
        return next((viewpoint(rising(surface)) for surface in surfaces), (-1, -1))

    @property
    def is_ruled(self) -> bool:
        return not any(isinstance(mark, Field) for mark in self.panel.marks)

    @property
    def height(self) -> float:
        """With all that surrounds the plotted area."""
        legend_rows = math.ceil(len(self._keys) / self.legend_columns)
        return (
            self.up
            + LINE * (3 + bool(self.title) + self.flag_rows + legend_rows)
            + 0.7 * self.x.widest * self.x.slanted
        )

    @cached_property
    def flags(self) -> list[Flag]:
        references = (mark for mark in self.panel.marks if isinstance(mark, Reference))
        return flags([(self.x.place(r.x), r.label) for r in references if is_known(r.x)], self.across)

    @property
    def flag_rows(self) -> int:
        return max((flag.row + 1 for flag in self.flags), default=0)

    def is_faint(self, flag: Flag) -> bool:
        references = (mark for mark in self.panel.marks if isinstance(mark, Reference))
        return all(r.is_faint for r in references if self.x.place(r.x) == flag.pole)

    def styled(self) -> Iterator[tuple[Mark, Style]]:
        positions = count()
        for mark in self.panel.marks:
            if isinstance(mark, Line) and mark.z is not None:
                yield mark, Style(self.theme(self.z.place(mark.z)))
            elif isinstance(mark, Bars | Stems | Line):
                yield mark, palette.style(self.theme, next(positions), mark.colour)
            elif isinstance(mark, Points | Guide | Bundle | Band):
                yield mark, Style(self.theme(mark.colour or palette.INK))
            else:
                yield mark, Style(self.theme.ink)

    def key(self, mark: Series | Bundle | Band | Curve) -> str:
        """What the legend calls a mark, if it is there."""
        return "" if isinstance(mark, Line) and mark.z is not None else self._in_legend(mark.label)

    def swatches(self, mark: Heatmap) -> list[tuple[str, str]]:
        """The legend's text and colour for each category of a heatmap."""
        return list(
            zip(map(self._in_legend, self.z.axis.categories), map(self.theme, mark.colours), strict=False)
        )

    def _in_legend(self, name: str) -> str:
        return fitted(name, min(self.breadth - 2, WIDTH - 2 * _KEY))

    @cached_property
    def _keys(self) -> list[str]:
        marks = self.panel.marks
        keys = [self.key(mark) for mark in marks if isinstance(mark, Series | Bundle | Band | Curve)]
        keys += [name for mark in marks if isinstance(mark, Heatmap) for name, _ in self.swatches(mark)]
        return list(filter(None, keys))

    @property
    def legend_columns(self) -> int:
        """As few as keep the legend as short as it can be."""
        most = max(1, int((self.breadth - 2) / (max(map(width, self._keys), default=0) + _KEY)))
        return math.ceil(len(self._keys) / math.ceil(len(self._keys) / most)) if self._keys else 1

    def dotted(self, line: Line) -> list[bool]:
        """Which points get a dot: all if they are few, and always one that has gaps on both sides."""
        known, few = [False, *map(is_known, line.ys), False], len(line.xs) <= _FEW_POINTS and line.z is None
        return [known[i + 1] and (few or not (known[i] or known[i + 2])) for i in range(len(line.xs))]


def _has_colour_bar(panel: Panel) -> bool:
    return panel.z is not None and not any(isinstance(m, Heatmap) and m.colours for m in panel.marks)


def _parts(mark: Mark) -> Sequence[Mark | Series]:
    return mark.strands if isinstance(mark, Bundle) else [mark.outline if isinstance(mark, Band) else mark]


def _extent(mark: Mark | Series) -> tuple[Values, Values, Values]:
    """The coordinates that a mark needs on each axis."""
    match mark:
        case Bars():
            return [x + side * mark.width / 2 for x in mark.xs for side in (-1, 1)], mark.ys, ()
        case Line():
            return mark.xs, mark.ys, [mark.z]
        case Series():
            return mark.xs, mark.ys, ()
        case Reference():
            return [mark.x], (), ()
        case Curve():
            return (), (), [z for stroke in mark.strokes for point in stroke for z in point[2:]]
        case Bundle() | Band():
            xs, ys, _ = zip(*map(_extent, _parts(mark)), ((), (), ()), strict=True)
            return list(chain(*xs)), list(chain(*ys)), ()
        case _:
            reach = edges if isinstance(mark, Heatmap) else list
            return reach(mark.xs), reach(mark.ys), [z for row in mark.zs for z in row]
