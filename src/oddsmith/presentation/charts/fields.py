"""The geometry of heatmaps and surfaces, which both show a scalar field: a `z` for each `x` and `y`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Any, TypeVar

from oddsmith.presentation.charts.description import Curve, Heatmap, ScalarField
from oddsmith.presentation.charts.scales import is_known

AnyField = TypeVar("AnyField", bound=ScalarField)


def rising(field: AnyField) -> AnyField:
    """The same field with its columns and rows in rising order, and none of them twice."""
    columns, rows = (sorted({x: i for i, x in enumerate(side)}.items()) for side in (field.xs, field.ys))
    tables = {"zs": field.zs} | ({"texts": field.texts} if isinstance(field, Heatmap) and field.texts else {})
    moved: dict[str, Any] = {
        name: [[table[j][i] for _, i in columns] for _, j in rows] for name, table in tables.items()
    }
    return replace(field, xs=[x for x, _ in columns], ys=[y for y, _ in rows], **moved)


def edges(centres: Sequence[float]) -> list[float]:
    """Where the cells around these coordinates meet: halfway between each two."""
    xs = sorted(set(centres))
    before, after = (2 * xs[0] - xs[1], 2 * xs[-1] - xs[-2]) if xs[1:] else (xs[0] - 1, xs[0] + 1)
    return [(a + b) / 2 for a, b in pairwise([before, *xs, after])]


def patches(field: ScalarField) -> list[tuple[int, int]]:
    """The first column and row of each patch (four neighbouring points) with no corner missing."""
    cells = product(range(len(field.xs) - 1), range(len(field.ys) - 1))
    return [(i, j) for i, j in cells if all(is_known(field.zs[b][a]) for a, b in _corners(i, j))]


def stranded(field: ScalarField) -> list[tuple[float, float, float]]:
    """The points that are in no patch, and so must be drawn as dots."""
    covered = {corner for patch in patches(field) for corner in _corners(*patch)}
    return [
        (x, y, z)
        for (i, x), (j, y) in product(enumerate(field.xs), enumerate(field.ys))
        if (i, j) not in covered and is_known(z := field.zs[j][i])
    ]


def _corners(i: int, j: int) -> list[tuple[int, int]]:
    return [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]


def viewpoint(field: ScalarField) -> tuple[int, int]:
    """The side to look from along x and along y, as -1 or 1: the low side, so that the slope shows."""

    def lower_end(lines: Sequence[Sequence[float | None]]) -> int:
        known = [zs for line in lines if (zs := list(filter(is_known, line)))]
        return 1 if sum(zs[-1] - zs[0] for zs in known) < 0 else -1

    return lower_end(field.zs), lower_end(list(zip(*field.zs, strict=True)))


def joined(curve: Curve, axis: int) -> list[float | None]:
    """A curve's coordinates on one axis, with a gap after each stroke."""
    return [value for stroke in curve.strokes for value in (*(point[axis] for point in stroke), None)]
