"""The charts of one round, by name."""

from collections.abc import Callable, Mapping
from functools import partial

from oddsmith.model.game import Game
from oddsmith.presentation.charts.description import Description
from oddsmith.questions.analyze.charts.chances import chance_chart
from oddsmith.questions.analyze.charts.grid import grid_chart
from oddsmith.questions.analyze.results import MeasureResult, WagerResult

BY_NAME: dict[str, Callable[[Game, Mapping[str, WagerResult], Mapping[str, MeasureResult]], Description]] = {
    "exactly": partial(chance_chart, chart="exactly"),
    "at_least": partial(chance_chart, chart="at_least"),
    "at_most": partial(chance_chart, chart="at_most"),
    "grid": grid_chart,
}
