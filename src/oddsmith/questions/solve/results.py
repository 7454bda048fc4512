"""What `solve` finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from oddsmith.presentation.document import SheetBlock
from oddsmith.presentation.records import Computed, Figure, Record

TABLES = ("nearby",)


@dataclass(frozen=True, kw_only=True)
class NearbyValue(Record):
    """A practical value near the answer, with the figure that it gives."""

    value: Fraction
    figure: Computed


@dataclass(frozen=True, kw_only=True)
class SolutionFigures(Record):
    """All that `solve` finds, as plain data."""

    name: str
    currency: str
    wager: str | None
    param: str
    value: Figure
    show: str
    """The figure that was aimed at, by the name that `sweep` takes."""
    nearby: tuple[NearbyValue, ...]
    """That figure at the practical values around the answer, rising."""
    warnings: tuple[str, ...]
    _explanation: Sequence[SheetBlock] = field(repr=False)
