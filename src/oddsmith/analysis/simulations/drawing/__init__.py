"""The charts of a simulation, by name."""

from collections.abc import Callable
from decimal import localcontext

from oddsmith.analysis.simulations.drawing.histogram import histogram_chart
from oddsmith.analysis.simulations.drawing.house import house_chart
from oddsmith.analysis.simulations.drawing.paths import average_chart, paths_chart
from oddsmith.analysis.simulations.scene import Scene
from oddsmith.charts.chart import check_plot
from oddsmith.charts.description import Description
from oddsmith.numerics.estimates import WIDE

_CHARTS: dict[str, Callable[[Scene], Description]] = {
    "paths": paths_chart,
    "average": average_chart,
    "histogram": histogram_chart,
    "house": house_chart,
}


def chart_of(scene: Scene, name: str) -> Description:
    check_plot(None, name, list(_CHARTS))
    with localcontext(WIDE):
        return _CHARTS[name](scene)
