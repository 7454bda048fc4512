"""Reading a pandas DataFrame as a page. Only its methods are used, so pandas is never imported."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from numbers import Integral, Real
from typing import Any, Protocol, runtime_checkable

import numpy as np

from oddsmith.tables.pages import Page, SourceCell, SourceRows

_BATCH = 50_000


@runtime_checkable
class DataFrame(Protocol):
    """The parts of a pandas DataFrame that are used."""

    @property
    def columns(self) -> Any: ...
    @property
    def index(self) -> Any: ...
    @property
    def iloc(self) -> Any: ...


def frame_page(frame: DataFrame, source: str) -> Page:
    """The headings are line 0, so a row's line is its position, counted from 1."""
    return Page(source, partial(_rows, frame))


def _rows(frame: DataFrame) -> SourceRows:
    """The index is read as columns, since it may hold stakes or a label, unless it only numbers the rows."""
    names = ["" if name is None or name in frame.columns else str(name) for name in frame.index.names]
    levels = [(name, frame.index.get_level_values(i)) for i, name in enumerate(names)]
    levels = [(name, level) for name, level in levels if name or level.dtype.kind not in "iu"]
    yield 0, [*(name for name, _ in levels), *map(_heading, frame.columns)]
    for start in range(0, len(frame.index), _BATCH):
        rows = slice(start, start + _BATCH)
        columns = [level[rows] for _, level in levels]
        columns += [frame.iloc[rows, i] for i in range(len(frame.columns))]
        yield from enumerate(zip(*map(_cells, columns), strict=True), start + 1)


def _heading(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _cells(column: Any) -> Sequence[SourceCell]:
    """Each different value is read once. Whatever pandas takes for missing has the code −1, and is empty."""
    if column.dtype == object:  # Here True would count as 1, and a list has no code.
        return ["" if gone else _cell(x) for x, gone in zip(column, column.isna(), strict=True)]
    codes, values = column.factorize()
    cells = [*map(_cell, np.asarray(values)), ""]
    return list(map(cells.__getitem__, codes.tolist()))


def _cell(value: object) -> SourceCell:
    if isinstance(value, Decimal):
        return value
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return Decimal(int(value))
    if isinstance(value, np.float32 | np.float16):
        return Decimal(str(value))
    return Decimal(f"{float(value):.15g}")  # As in a workbook, digits past the fifteenth are noise.
