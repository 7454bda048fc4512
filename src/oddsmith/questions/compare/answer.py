"""The answer of `compare` as users hold it: its figures, with their text, tables and JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import to_json
from oddsmith.questions.compare.results import TABLES, ComparisonFigures


@dataclass(frozen=True, kw_only=True)
class Comparison(Result, ComparisonFigures):
    """Wagers by their average, and by what they do to the logarithm of wealth."""

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints. The one table is wagers."""
        check_table(name, TABLES)
        return flat((({"wager": key}, to_json(wager)) for key, wager in self.wagers.items()), exact=False)

    def _sheet(self) -> Sheet:
        from oddsmith.questions.compare.text import explain

        return explain(self)
