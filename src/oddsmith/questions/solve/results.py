"""What `solve` finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.document import Block, Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import Computed, Figure, Record, to_json

TABLES = ("nearby",)


@dataclass(frozen=True, kw_only=True)
class NearbyValue(Record):
    value: Fraction
    figure: Computed


@dataclass(frozen=True, kw_only=True)
class Solution(Result, Record):
    """The value of one param, or of one option of play, that does what was asked."""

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
    _explanation: Sequence[Block] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints. The one table is nearby."""
        check_table(name, TABLES)
        return flat((({}, to_json(row)) for row in self.nearby), exact=False)

    def _sheet(self) -> Sheet:
        return list(self._explanation)
