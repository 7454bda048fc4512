"""The answer of `solve` as users hold it: its figures, with their text, tables and JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import to_json
from oddsmith.questions.solve.results import TABLES, SolutionFigures


@dataclass(frozen=True, kw_only=True)
class Solution(Result, SolutionFigures):
    """The value of one param, or of one option of play, that does what was asked."""

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints. The one table is nearby."""
        check_table(name, TABLES)
        return flat((({}, to_json(row)) for row in self.nearby), exact=False)

    def _sheet(self) -> Sheet:
        return list(self._explanation)
