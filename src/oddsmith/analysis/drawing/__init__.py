"""The charts of one round, by name."""

from collections.abc import Callable, Mapping
from functools import partial

from oddsmith.analysis.drawing.chances import chance_chart
from oddsmith.analysis.drawing.grid import grid_chart
from oddsmith.analysis.results import MeasureResult, WagerResult
from oddsmith.charts.description import Description
from oddsmith.model.game import Game

BY_NAME: dict[str, Callable[[Game, Mapping[str, WagerResult], Mapping[str, MeasureResult]], Description]] = {
    "exactly": partial(chance_chart, chart="exactly"),
    "at_least": partial(chance_chart, chart="at_least"),
    "at_most": partial(chance_chart, chart="at_most"),
    "grid": grid_chart,
}
