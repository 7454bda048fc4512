"""The legend's texts, and the rows and columns that they take. Sizes are in ems."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oddsmith.presentation.charts.description import Band, Bundle, Curve, Heatmap, Line, Panel, Series
from oddsmith.presentation.charts.text_fit import depth, width, wrapped

_KEY = 4.2
"""What an entry needs beside its text."""
_MOST_LINES, _ROW_GAP = 3, 0.15


@dataclass(frozen=True)
class Legend:
    texts: Mapping[str, str]
    """Each label, wrapped to fit."""
    columns: int
    height: float

    @classmethod
    def of(cls, panel: Panel, room: float) -> Legend:
        """It has as few columns as keep it as short as it can be."""
        labels = list(filter(None, _labels(panel)))
        if not labels:
            return cls({}, 1, 0)
        texts = [wrapped(label, room - _KEY, _MOST_LINES) for label in labels]
        widths = [width(text) + _KEY for text in texts]
        most = len(texts) if sum(widths) <= room else max(1, int(room / max(widths)))
        rows = math.ceil(len(texts) / most)
        height = sum(sorted(map(depth, texts))[-rows:]) + rows * _ROW_GAP + 1
        return cls(dict(zip(labels, texts, strict=True)), math.ceil(len(texts) / rows), height)


def _labels(panel: Panel) -> Iterator[str]:
    for mark in panel.marks:
        if isinstance(mark, Heatmap) and mark.colours and panel.z:
            yield from panel.z.categories
        elif isinstance(mark, Line) and mark.z is not None:
            continue
        elif isinstance(mark, Series | Bundle | Band | Curve):
            yield mark.label
