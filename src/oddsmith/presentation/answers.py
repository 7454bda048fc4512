"""`Result`, the base of what each command returns: it prints itself, and gives its JSON and its tables."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from oddsmith.errors import UsageError, listed
from oddsmith.model.values import Table
from oddsmith.presentation.choices import Choices
from oddsmith.presentation.document import Note, Paragraph, Sheet
from oddsmith.presentation.records import IF_ANY, Record, to_json
from oddsmith.presentation.rows import Rows
from oddsmith.presentation.writers.terminal import as_text

_Whole = TypeVar("_Whole")


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    """A command's answer. A subclass gives its JSON, its tables and a sheet, and the printing follows."""

    warnings: tuple[str, ...]
    choices: Choices | None = field(default=None, repr=False, metadata=IF_ANY)
    """How the player chooses, if the game has choices."""
    long_run: str | None = field(default=None, repr=False, metadata=IF_ANY)
    """If the game has state and the figures are of its long run, a sentence that says so."""
    _prints_ranges = True
    """Whether a figure that is too rough to use is printed as a range. If not, its note is printed."""

    def __init_subclass__(cls) -> None:
        """IPython would take a subclass's own `__repr__`, which is pages long, before an inherited method."""
        cls._repr_pretty_ = Result._repr_pretty_  # type: ignore[method-assign]

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints."""

    @abstractmethod
    def _sheet(self) -> Sheet: ...

    def _remarks(self) -> dict[str, Any]:
        """The keys "choices" and "long_run", for JSON that is not made from the fields."""
        remarks = {"choices": self.choices and to_json(self.choices), "long_run": self.long_run}
        return {key: remark for key, remark in remarks.items() if remark}

    def __str__(self) -> str:
        return as_text(sheet_of(self))

    def _repr_html_(self) -> str:
        from oddsmith.presentation.writers.notebook import as_html

        return as_html([*map(Note, self.warnings), *sheet_of(self)])

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))


def sheet_of(result: Result) -> Sheet:
    """The sentences and grids that a result prints. Any remarks come under the first."""
    sheet = with_ranges(result)._sheet()
    remarks = filter(None, [result.long_run, result.choices.summary if result.choices else None])
    return [*sheet[:1], *map(Paragraph, remarks), *sheet[1:]]


def with_ranges(whole: _Whole) -> _Whole:
    """A copy of a result to print from, in which each figure that was withheld as too rough is a `Rough`.

    Users get None for such a figure, so that they cannot calculate with it by mistake. Text shows its
    range.
    """
    return cast(_Whole, _ranged(whole))


def _ranged(part: Any) -> Any:
    if type(part) is tuple:
        return tuple(map(_ranged, part))
    if isinstance(part, Table):
        return Table({key: _ranged(value) for key, value in part.items()})
    if type(part) is Rows:
        rows = _RangedRows.__new__(_RangedRows)
        rows.__dict__ = part.__dict__  # Shared, so that a long distribution is listed only once.
        return rows
    if not (part._prints_ranges if isinstance(part, Result) else isinstance(part, Record)):
        return part
    inside = {name: _ranged(value) for name, value in vars(part).items() if not name.startswith("_")}
    rough = {name: ends.figure for name, ends in inside.get("bounds", {}).items()}
    vars(ranged := copy.copy(part)).update(inside | rough)
    return ranged


class _RangedRows(Rows):
    """Rows that go through `with_ranges` one at a time, as they are read."""

    def __getitem__(self, index: Any) -> Any:
        return _ranged(super().__getitem__(index))


def check_table(name: str, tables: Sequence[str]) -> None:
    """Refuse the name of a table that is not one of `tables`."""
    if name not in tables:
        raise UsageError(
            f'there is no table "{name}"',
            f"The tables are {listed(tables)}." if tables[1:] else f"The one table is {tables[0]}.",
        )
