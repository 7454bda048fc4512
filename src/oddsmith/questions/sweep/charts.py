"""A sweep's charts: lines, a surface or a heatmap, with the places where the game is fair.

Those are the zeros of the expected value. They are interpolated linearly between points on a line, and traced
as a contour (by marching squares) on a grid. Throughout, `values` holds the figure and `means` the expected
value, with a row for each value of the second name, and NaN where there is none.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from contourpy import LineType, contour_generator

from oddsmith.advice import Text, Tip, joined
from oddsmith.errors import UsageError, listed
from oddsmith.model.values import Value
from oddsmith.presentation.charts.description import (
    Axis,
    Bars,
    ChartMark,
    Curve,
    Description,
    Heatmap,
    Highlights,
    Line,
    Panel,
    Surface,
    signed_log,
)
from oddsmith.presentation.charts.palette import MOST_SERIES
from oddsmith.presentation.numbers import NUMBER, PERCENT, AxisUnit, Shown, central, counted, read
from oddsmith.probability.figures import Approximate
from oddsmith.probability.floats.listings import Floats
from oddsmith.probability.numbers import is_number, significant
from oddsmith.questions.points import label
from oddsmith.questions.sweep.figure_names import described, is_chance

if TYPE_CHECKING:
    from oddsmith.questions.sweep.results import SweepFigures

_FAIR = "Fair: expected value 0"
_BUNCHED, _SPREAD_OUT, _LARGEST = 100, 1_000, 10**300


@dataclass(frozen=True)
class _VariedAxis:
    """One varied name as an axis: its values, and the place of each on the axis."""

    name: str
    axis: Axis
    values: Sequence[Value]
    places: list[float]


def sweep_chart(sweep: SweepFigures, chart: str | None) -> Description:
    """`chart` is "lines", "surface" or "heatmap", or None for whichever suits the varied values."""
    varied_axes = [
        varied_axis(name, values, AxisUnit(sweep.currency) if name in sweep._money else NUMBER)
        for name, values in sweep.vary.items()
    ]
    shape = [len(varied.values) for varied in varied_axes]
    rows = {tuple(row.at.values()): row for row in sweep.rows}
    grid = [rows[at] for at in product(*(varied.values for varied in varied_axes))]
    values, means = (
        np.atleast_2d(np.reshape(list(map(_float, figures)), shape).T)
        for figures in ([read(row, "value") for row in grid], [row._expected_value for row in grid])
    )
    if not np.isfinite(values).any():
        raise UsageError("there is nothing to draw: no point has a value that an axis can show")
    means[np.isnan(values)] = math.nan
    axis = _figure_axis(sweep, values)
    notes = [_signed_log_note(axis, values)] if axis.knee else []
    if axis.log or axis.knee:
        values = np.log10(values) if axis.log else np.vectorize(signed_log)(values, axis.knee)
    chart = chart or _default_chart(varied_axes)
    if chart != "lines":
        panel = _field(varied_axes[0], varied_axes[1], axis, values, means, is_solid=chart == "surface")
    elif shape[0] == 1 < shape[-1]:
        panel = _lines(varied_axes[1], varied_axes[0], axis, values.T, means.T)
    else:
        panel = _lines(varied_axes[0], varied_axes[1] if varied_axes[1:] else None, axis, values, means)
    if gaps := int(np.isnan(values).sum()):
        notes.append(f"There is no value at {counted(gaps, 'point')}.")
    if any(isinstance(mark, Highlights | Curve) for mark in panel.marks):
        notes.append("Between points, the place where the game is fair is interpolated.")
    if any(isinstance(row.value, Approximate) for row in sweep.rows):
        notes.append(Text("Some values are approximate. ", Tip.SEE_THE_BOUNDS))
    title = f"{sweep._title}: {described(sweep.show)[0]}"
    return Description(title, [panel], joined(" ", [f"By {listed(sweep.vary)}.", sweep._held]), notes)


def _default_chart(varied_axes: Sequence[_VariedAxis]) -> str:
    """Categories get a heatmap, since a surface would join them as if there were something between."""
    if len(varied_axes) == 1 or any(len(varied.values) == 1 for varied in varied_axes):
        return "lines"
    return "heatmap" if any(varied.axis.categories for varied in varied_axes) else "surface"


def _figure_axis(sweep: SweepFigures, values: Floats) -> Axis:
    """The axis of the figure: linear, or logarithmic if the values are far apart (signed, if it must be)."""
    words, kind = described(sweep.show)
    unit = PERCENT if kind == "share" else AxisUnit(sweep.currency) if kind == "money" else NUMBER
    name = words[0].upper() + words[1:] + (f" ({unit.currency})" if unit.currency else "")
    least, most = np.nanmin(values), np.nanmax(values)
    may_be_a_chance = kind == "share" or (kind == "number" and most <= 1)
    knee = 0 if may_be_a_chance and 0 <= least <= most <= 1 else _knee(values)
    is_spread_out = most / _SPREAD_OUT > least and (not may_be_a_chance or most < 1 / _SPREAD_OUT)
    if least > 0 and (is_spread_out or knee):
        return Axis(f"{name}, log scale", unit, log=True)
    if knee:
        return Axis(f"{name}, signed log scale", unit, knee=knee)
    return Axis(name, unit, from_zero=is_chance(sweep.show))


def _knee(values: Floats) -> float:
    """Where a signed log axis turns linear, or 0 if none is needed.

    One is needed if a linear axis would press a quarter of the values flat against 0.
    """
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes) or sizes.max() <= _BUNCHED * (small := np.quantile(sizes, 0.25, method="lower")):
        return 0
    lesser_side = min(-np.nanmin(values), np.nanmax(values))
    if lesser_side > 0:  # Losses must show beside far greater gains, and the other way round.
        small = np.clip(lesser_side, small / _SPREAD_OUT, small)
    return 10.0 ** (math.ceil(math.log10(max(small, max(sizes.max(), 1) / _LARGEST))) - 1)


def _signed_log_note(axis: Axis, values: Floats) -> str:
    least, most = (axis.unit(significant(end, 3)) for end in (np.nanmin(values), np.nanmax(values)))
    return f"The scale counts powers of ten each side of 0, as values run from about {least} to {most}."


def _float(figure: Shown) -> float:
    """The figure as a float: NaN if there is none, or it is too large to draw."""
    return (
        float(central(figure)) if figure is not None and -_LARGEST < central(figure) < _LARGEST else math.nan
    )


def varied_axis(name: str, varied: Sequence[Value], unit: AxisUnit = NUMBER) -> _VariedAxis:
    """Numbers are set out to scale, on a log axis if they spread out fast. Other values are categories."""
    values = list(dict.fromkeys(varied))
    if not all(
        is_number(value) and not isinstance(value, bool) and abs(value) < _LARGEST for value in values
    ):
        return _VariedAxis(
            name,
            Axis(name, categories=list(map(label, values))),
            values,
            list(map(float, range(len(values)))),
        )
    values.sort()
    gaps = np.diff(places := list(map(float, values)))
    if places[0] > 0 and len(values) > 2 and gaps[-1] > 5 * gaps[0] and places[-1] >= _BUNCHED * places[0]:
        return _VariedAxis(
            name, Axis(f"{name}, log scale", unit, log=True), values, list(map(math.log10, places))
        )
    return _VariedAxis(name, Axis(name, unit), values, places)


def _lines(x: _VariedAxis, by: _VariedAxis | None, axis: Axis, values: Floats, means: Floats) -> Panel:
    """A line along `x` for each value of `by`. If those are many, a colour ramp replaces the legend."""
    is_ramp = by is not None and len(by.values) > MOST_SERIES
    marks: list[ChartMark] = []
    for i, ys in enumerate(values.tolist()):
        name = "" if by is None or is_ramp else f"{by.name} = {label(by.values[i])}"
        if x.axis.categories and by is None and not (axis.log or axis.knee):
            marks.append(Bars(name, x.places, ys, 0.6))
        else:
            marks.append(Line(name, x.places, ys, z=by.places[i] if by and is_ramp else None))
    fair = [
        (_at(x.places, place), _at(ys, place))
        for ys, own in zip(_heights(axis, values, means).tolist(), means, strict=True)
        for place in _crossings(own)
        if place.is_integer() or not x.axis.categories
    ]
    if fair:
        marks.append(Highlights(_FAIR, *zip(*fair, strict=True)))
    return Panel(x.axis, axis, marks, z=by.axis if by and is_ramp else None)


def _heights(axis: Axis, values: Floats, means: Floats) -> Floats:
    """The heights to interpolate between, to mark the places where the game is fair.

    They are `values`, with one exception. On a signed log axis, a figure that changes sign just where the
    expected value does is 0 there, which interpolating its logarithm would miss.
    """
    signs = np.sign(np.nan_to_num(values)) * np.sign(np.nan_to_num(means))
    return values * 0 if axis.knee and not signs.min() < 0 < signs.max() else values


def _crossings(means: Floats) -> Iterator[float]:
    """The indices, whole or interpolated, at which `means` is 0. There are none if it is 0 throughout."""
    if np.nan_to_num(means).any():
        yield from map(float, np.flatnonzero(means == 0))
    for i in np.flatnonzero(np.sign(means[:-1]) * np.sign(means[1:]) < 0):
        yield float(i + means[i] / (means[i] - means[i + 1]))


def _at(values: Sequence[float], position: float) -> float:
    """Linear interpolation at a fractional index."""
    before, after = values[math.floor(position)], values[math.ceil(position)]
    return before + (after - before) * (position % 1)


def _field(
    x: _VariedAxis, y: _VariedAxis, axis: Axis, values: Floats, means: Floats, *, is_solid: bool
) -> Panel:
    """A surface if it `is_solid`, or else a heatmap, with the contour along which the game is fair."""
    if is_solid and min(values.shape) < 2:
        raise UsageError("a surface needs two or more values of each name", "Choose lines or heatmap.")
    marks: list[ChartMark] = [(Surface if is_solid else Heatmap)(x.places, y.places, values.tolist())]
    if min(values.shape) > 1 and np.nan_to_num(means).any():
        found = contour_generator(z=np.ma.masked_invalid(means), line_type=LineType.Separate).lines(0)
        heights = _heights(axis, values, means).tolist()

        def point(i: float, j: float) -> tuple[float, float, float]:
            i, j = round(i, 9), round(j, 9)
            near = [_at(line, i) for line in heights[math.floor(j) : math.ceil(j) + 1]]
            return _at(x.places, i), _at(y.places, j), _at(near, j % 1)

        if strokes := [[point(i, j) for i, j in np.asarray(stroke).tolist()] for stroke in found]:
            marks.append(Curve(_FAIR, strokes))
    return Panel(x.axis, y.axis, marks, z=axis)
