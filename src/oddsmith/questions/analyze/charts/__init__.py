"""The charts of one round, by name. Each gives a `Description`, which `presentation/charts/` draws.

- `chances.py`: the charts `exactly`, `at_least` and `at_most`. It sorts the distributions into panels.
- `series.py`: the part of one distribution that a chart shows.
- `overlays.py`: the usual panel, with one or more distributions on shared axes.
- `sizes.py`: the panel for a slot's wins, in bands of size.
- `pairs.py`: the panel for a measure whose values are pairs, as a heatmap.
- `grid.py`: the chart `grid`, with a cell for each pair of faces of two dice.
"""

from collections.abc import Callable, Mapping
from functools import partial

from oddsmith.model.game import Game
from oddsmith.presentation.charts.description import Description
from oddsmith.questions.analyze.charts.chances import analysis_chart
from oddsmith.questions.analyze.charts.grid import grid_chart
from oddsmith.questions.analyze.results import MeasureResult, WagerResult

BY_NAME: dict[str, Callable[[Game, Mapping[str, WagerResult], Mapping[str, MeasureResult]], Description]] = {
    "exactly": partial(analysis_chart, chart="exactly"),
    "at_least": partial(analysis_chart, chart="at_least"),
    "at_most": partial(analysis_chart, chart="at_most"),
    "grid": grid_chart,
}
