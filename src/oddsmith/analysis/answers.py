"""What the result of every command can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from oddsmith.analysis import sheets
from oddsmith.errors import UsageError, listed


class Result(ABC):
    warnings: tuple[str, ...]

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints."""

    @abstractmethod
    def _sheet(self) -> sheets.Sheet: ...

    def __str__(self) -> str:
        return sheets.as_text(self._sheet())

    def _repr_html_(self) -> str:
        return sheets.as_html([*map(sheets.Note, self.warnings), *self._sheet()])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))


def sheet_of(result: Result) -> sheets.Sheet:
    return result._sheet()


def check_table(name: str, tables: Sequence[str]) -> None:
    if name not in tables:
        raise UsageError(
            f'there is no table "{name}"',
            f"The tables are {listed(tables)}." if tables[1:] else f"The one table is {tables[0]}.",
        )
