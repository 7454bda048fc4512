"""The answer of `design` as users hold it: its figures, with their text, tables and JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import to_json
from oddsmith.questions.design.results import TABLES, DesignFigures


@dataclass(frozen=True, kw_only=True)
class Design(Result, DesignFigures):
    """A pay table that meets the targets, beside the one that it replaces."""

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints: the rows of changes, or of the new pays."""
        check_table(name, TABLES)
        rows = self.changes if name == "changes" else self.wager.pays
        return flat((({}, to_json(row)) for row in rows), exact=False)

    def _sheet(self) -> Sheet:
        from oddsmith.questions.design.text import explain

        return explain(self)
