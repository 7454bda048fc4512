"""What `compare` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import Computed, Figure, Record, to_json

TABLES = ("wagers",)


@dataclass(frozen=True, kw_only=True)
class ComparedWager(Record):
    label: str
    expected_value: Figure
    worst_net: Figure
    certainty_equivalent: Computed
    risk_premium: Computed


@dataclass(frozen=True, kw_only=True)
class Comparison(Result, Record):
    """Wagers by their average, and by what they do to the logarithm of wealth."""

    name: str
    currency: str
    wealth: Fraction
    wagers: Mapping[str, ComparedWager]
    best_by_average: str | None
    best_by_utility: str | None
    indifference_wealth: Computed
    warnings: tuple[str, ...]
    _richest: tuple[str, ...] = field(repr=False)
    _wisest: tuple[str, ...] = field(repr=False)
    """All that tie for best by average, and by utility."""
    _about: str = field(repr=False)
    _by_wealth: tuple[str, ...] = field(repr=False)
    """Of two wagers, the better one from the least wealth up, with one entry for each change."""

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints. The one table is wagers."""
        check_table(name, TABLES)
        return flat((({"wager": key}, to_json(wager)) for key, wager in self.wagers.items()), exact=False)

    def _sheet(self) -> Sheet:
        from oddsmith.questions.compare.text import explain

        return explain(self)
