"""What `sweep` finds, as plain data, and the names of its tables and charts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError
from oddsmith.model.values import Value
from oddsmith.presentation.records import Computed, Record

TABLES = ("rows",)
CHARTS = ("lines", "surface", "heatmap")


@dataclass(frozen=True, kw_only=True)
class SweepRow(Record):
    """The figure at one point."""

    at: Mapping[str, Value]
    """The value of each varied name."""
    value: Computed
    _expected_value: Fraction | None = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class SweepFigures:
    """All that `sweep` finds, as plain data."""

    name: str
    currency: str
    wager: str | None
    show: str
    vary: Mapping[str, tuple[Value, ...]]
    rows: tuple[SweepRow, ...]
    warnings: tuple[str, ...]
    _title: str = field(repr=False)
    _held: str = field(repr=False)
    """A sentence with the options of play that are held fixed."""
    _money: frozenset[str] = field(repr=False)
    """The varied names that are amounts of money."""
    _exact: bool = field(repr=False)


def check_chart(chart: str | None, names: int) -> None:
    """Refuse a chart that needs more varied names than there are."""
    if names == 1 and chart not in (None, "lines"):
        raise UsageError(f"a {chart} needs two varied names", Text(Tip.VARY_TWO_NAMES))
