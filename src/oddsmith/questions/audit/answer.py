"""`Audit`, the public result of `audit`: the figures, with their text, tables and JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import flat
from oddsmith.presentation.records import to_json
from oddsmith.questions.audit.results import TABLES, AuditFigures


@dataclass(frozen=True, kw_only=True)
class Audit(Result, AuditFigures):
    """A log of play, set against the game."""

    def to_dict(self) -> dict[str, Any]:
        return to_json(self)

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints. The tables are figures, prizes, impossible and finer."""
        check_table(name, TABLES)
        records = [self] if name == "figures" else getattr(self, name)
        return flat((({}, to_json(record)) for record in records), exact=False)

    def _sheet(self) -> Sheet:
        from oddsmith.questions.audit.text import explain

        return explain(self)
