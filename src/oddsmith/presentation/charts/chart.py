"""The public `Chart`. The drawing libraries are slow to load, so they are imported only to draw one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oddsmith.errors import UsageError, listed
from oddsmith.files import Destination, Input, OutputKind, path_of
from oddsmith.files import File as File

if TYPE_CHECKING:
    from oddsmith.presentation.charts.description import Description

_CHART = OutputKind("the chart", (".png", ".svg", ".pdf", ".html"))


@dataclass(frozen=True, repr=False, eq=False)
class Chart:
    """What `plot()` gives. It shows itself in a notebook."""

    _description: Description
    _inputs: Sequence[Input] = ()

    def save(self, file: File) -> None:
        """Write it as .png, .svg, .pdf or an interactive .html, by the end of the file's name."""
        place = Destination(path_of(file), _CHART, self._inputs)
        place.write(_drawn(self._description, place.ending))

    def __repr__(self) -> str:
        return f"<Chart {self._description.title!r}>"

    def _repr_png_(self) -> bytes:
        return _drawn(self._description, ".png")


def description_of(chart: Chart) -> Description:
    """The inside of a chart, which is not part of the public API."""
    return chart._description


def check_plot(
    file: File | None, chart: str | None, charts: Sequence[str], inputs: Sequence[Input] = ()
) -> None:
    """Refuse a chart that is not one of `charts`, or a file that may not hold it. None passes."""
    if chart is not None and chart not in charts:
        raise UsageError(f'there is no chart "{chart}"', f"Choose {listed(charts, 'or')}.")
    if file is not None:
        Destination(path_of(file), _CHART, inputs)


def plotted(description: Description, file: File | None, inputs: Sequence[Input] = ()) -> Chart:
    """The chart, saved first if there is a `file`. It is never saved over one of `inputs`."""
    chart = Chart(description, inputs)
    if file is not None:
        chart.save(file)
    return chart


def _drawn(description: Description, suffix: str) -> bytes:
    if suffix == ".html":
        from oddsmith.presentation.charts.pages import page

        return page(description).encode()
    from oddsmith.presentation.charts.pictures import picture

    return picture(description, suffix.removeprefix("."))
