"""The chart of the house's running total."""

from collections.abc import Iterator
from dataclasses import replace

from oddsmith.advice import Text, Tip
from oddsmith.forecasting import players
from oddsmith.forecasting.outlooks import Outlook
from oddsmith.limits import briefly
from oddsmith.presentation.charts.description import Axis, Description, Guide, Panel
from oddsmith.presentation.charts.palette import BLACK, BLUE
from oddsmith.presentation.numbers import Money, counted
from oddsmith.questions.forecast.charts import money_axis
from oddsmith.questions.simulate.charts.forecasts import FORECAST_SHARE, value_of
from oddsmith.questions.simulate.charts.frames import (
    AxisRange,
    downsampled,
    framed,
    nothing_to_draw,
    sampling_note,
    sized,
    why_unknown,
)
from oddsmith.questions.simulate.scene import Scene

_MOST_POINTS, _REACH = 2_000, 4


def house_chart(scene: Scene) -> Description:
    repeats, totals = int(scene.house.steps[-1]), scene.house.heights
    if not repeats:
        raise nothing_to_draw("no repeat of the table was finished")
    if not (y_range := AxisRange.around(totals)).holds(totals[:2]):
        raise nothing_to_draw("the house's total is too large", Text(Tip.CHART_THE_PATHS))
    is_cut, lines = not y_range.holds(totals), list(_expected(scene, repeats))
    y_range = y_range.widened(lines, _REACH)
    notes = [
        "The total grows too large to draw, and runs off the scale." * is_cut,
        *y_range.notes(lines),
        f"The expected line {why_unknown(scene)}." * (not lines),
        sampling_note([scene.house], "repeat"),
        Text("There was one repeat. ", Tip.MORE_REPEATS) if scene.repeats == 1 else "",
    ]
    x = Axis(f"Repeats of the table of {counted(scene.plan.players, 'player')}")
    y = replace(money_axis("The house's net so far", scene.currency), ends=y_range)
    thinned = downsampled("The house", scene.house, _MOST_POINTS)
    house = Guide(thinned.label, thinned.xs, thinned.ys, colour=BLUE)
    return framed(scene, "the house's running total", Panel(x, y, [house, *lines]), notes)


def _expected(scene: Scene, repeats: int) -> Iterator[Guide]:
    """The line of the house's expected total, if it is quick to forecast."""
    mean = None
    if scene.is_counted:
        with briefly(FORECAST_SHARE):
            mean = value_of(players.means(Outlook(scene.plan))["mean_net"])
    if mean is not None:
        each = -mean * scene.plan.players
        label = f"Expected: {Money(scene.currency)(sized(each), signed=True)} a repeat"
        yield Guide(label, [0, repeats], [0, float(each * repeats)], colour=BLACK, dash="dash")
