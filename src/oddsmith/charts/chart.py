"""A chart as users hold it. The drawing libraries are slow to load, so that waits until it is drawn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from oddsmith import files
from oddsmith.errors import UsageError, listed

if TYPE_CHECKING:
    from oddsmith.charts.description import Description

File: TypeAlias = str | PathLike[str]

SUFFIXES = (".png", ".svg", ".pdf", ".html")


@dataclass(frozen=True, repr=False, eq=False)
class Chart:
    """What `plot()` gives. It shows itself in a notebook."""

    _description: Description

    def save(self, file: File) -> None:
        """Write it as .png, .svg, .pdf or an interactive .html, by the end of the file's name."""
        drawn = _drawn(self._description, _suffix(file))
        files.write_bytes(Path(file), drawn, overwrite=True)

    def __repr__(self) -> str:
        return f"<Chart {self._description.title!r}>"

    def _repr_png_(self) -> bytes:
        return _drawn(self._description, ".png")


def description_of(chart: Chart) -> Description:
    """The inside of a chart, which is not part of the public API."""
    return chart._description


def check_plot(file: File | None, chart: str | None, charts: Sequence[str]) -> None:
    """Refuse a chart that is not one of `charts`, or a file that could not hold it. None passes."""
    if chart is not None and chart not in charts:
        raise UsageError(f'there is no chart "{chart}"', f"Choose {listed(charts, 'or')}.")
    if file is not None:
        _suffix(file)
        files.check_place(Path(file))


def plotted(description: Description, file: File | None) -> Chart:
    """The chart, saved first if there is a `file`."""
    chart = Chart(description)
    if file is not None:
        chart.save(file)
    return chart


def _suffix(file: File) -> str:
    if not isinstance(file, str | PathLike):
        raise UsageError(f"a chart is saved under a file's name, not in a {type(file).__name__}")
    if (suffix := Path(file).suffix.lower()) not in SUFFIXES:
        raise UsageError(
            f'cannot tell what kind of chart "{Path(file)}" should be',
            f"End its name with {listed(SUFFIXES, 'or')}.",
        )
    return suffix


def _drawn(description: Description, suffix: str) -> bytes:
    if suffix == ".html":
        from oddsmith.charts.pages import page

        return page(description).encode()
    from oddsmith.charts.pictures import picture

    return picture(description, suffix.removeprefix("."))
