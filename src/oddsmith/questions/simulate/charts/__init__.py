"""The charts of a simulation, by name. Each is a function from a `Scene` to a chart's description.

- `paths`: the charts `paths` and `average`, with a line for each player.
- `guides`, `forecasts`: the band and lines behind those, and the forecasts that they come from.
- `histogram`, `densities`: the chart of how players ended, and its density estimates.
- `house`: the chart of the house's running total.
- `frames`: what they all share.
"""

from collections.abc import Callable
from decimal import localcontext

from oddsmith.presentation.charts.chart import check_plot
from oddsmith.presentation.charts.description import Description
from oddsmith.probability.numbers import WIDE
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
