"""The charts of a simulation, by name."""

from collections.abc import Callable
from decimal import localcontext

from oddsmith.presentation.charts.chart import check_plot
from oddsmith.presentation.charts.description import Description
from oddsmith.probability.floats.estimates import WIDE
from oddsmith.questions.simulate.charts.histogram import histogram_chart
from oddsmith.questions.simulate.charts.house import house_chart
from oddsmith.questions.simulate.charts.paths import average_chart, paths_chart
from oddsmith.questions.simulate.scene import Scene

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
