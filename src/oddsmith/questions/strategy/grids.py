"""A chart's cells as players lay them out, for both its text and its picture.

The last expression runs across, and the one before it runs down. With three, the first has a grid for each
of its values. One expression alone runs down.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from oddsmith.errors import listed
from oddsmith.questions.strategy.results import StrategyCell, StrategyFigures
from oddsmith.questions.strategy.values import text_of

_Item = TypeVar("_Item")
_MOST_IN_A_CELL = 2
"""How many of a rule's options a cell has room for."""
_FEW_VALUES = 24
"""In a grid with more rows than this, neighbours that are played alike become one row."""


@dataclass(frozen=True)
class CellGrid:
    title: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[StrategyCell | None]]]
    """Each row's value, and its cells. None is a cell that best play never meets."""


def grids_of(chart: StrategyFigures) -> list[CellGrid]:
    *panels, down = range(max(len(chart.by) - 1, 1))
    has_columns = len(chart.by) > 1
    grids = []
    for _, inside in groupby(chart.cells, lambda cell: cell._place[: len(panels)]):
        cells = list(inside)
        title = "".join(f"Where {chart.by[i]} is {value_in(cells[0], i)}" for i in panels)
        columns = (
            {cell._place[-1]: value_in(cell, -1) for cell in cells} if has_columns else {0: chart.choice}
        )
        rows = []
        for place, some in groupby(cells, lambda cell: cell._place[down]):
            row = {cell._place[-1] if has_columns else 0: cell for cell in some}
            name = value_in(next(iter(row.values())), down)
            rows.append((place, name, list(map(row.get, sorted(columns)))))
        alike = _as_played if len(rows) > _FEW_VALUES else id
        grids.append(CellGrid(title, [columns[place] for place in sorted(columns)], list(runs(rows, alike))))
    return grids


def value_in(cell: StrategyCell, position: int) -> str:
    return text_of(list(cell.at.values())[position])


def _as_played(row: Sequence[StrategyCell | None]) -> Hashable:
    return tuple(cell and (cell.plays, cell._main) for cell in row)


def runs(
    items: Iterable[tuple[int, str, _Item]], key: Callable[[_Item], Hashable]
) -> Iterator[tuple[str, _Item]]:
    """One item for each run of neighbours with the same `key`. Each comes with its position and its name.

    >>> list(runs([(0, "1", "hit"), (1, "2", "hit"), (3, "5", "hit")], str))
    [('1 to 2', 'hit'), ('5', 'hit')]
    """
    for _, run in groupby(enumerate(items), lambda pair: (pair[1][0] - pair[0], key(pair[1][2]))):
        (_, first, item), *others = (each for _, each in run)
        yield f"{first} to {others[-1][1]}" if others else first, item


def rule_text(cell: StrategyCell) -> str:
    """A cell's rule in full."""
    return ", else ".join(cell.plays)


@dataclass(frozen=True)
class Key:
    """A short way to write the cells' rules: in words, or in `letters` as "Dh" for "double, else hit"."""

    chart: StrategyFigures
    letters: Mapping[str, str]

    @classmethod
    def lettered(cls, chart: StrategyFigures) -> Key:
        """Each option gets the first of its letters that is free. If one has none, all stay words."""
        letters: dict[str, str] = {}
        for option in chart._order:
            own = (x.upper() for x in option if x.islower() or x.isupper())
            letters[option] = next((x for x in own if len(x) == 1 and x not in letters.values()), "")
        is_of_words = all(option.replace(" ", "").isalpha() for option in letters)
        return cls(chart, letters if is_of_words and all(letters.values()) else {})

    def __call__(self, cell: StrategyCell | None) -> str:
        if cell is None:
            return ""
        main, *others = cell.plays[cell._main :][:_MOST_IN_A_CELL]
        star = "*" * (cell._main > 0)
        if self.letters:
            return self.letters[main] + "".join(self.letters[option].lower() for option in others) + star
        return " / ".join([main, *others]) + star

    def name(self, option: str) -> str:
        """An option as a legend has it."""
        return f"{self.letters[option]} = {option}" if self.letters else option

    def notes(self) -> Iterator[str]:
        """What a second option and a star mean, if any cell has them."""
        cells, offered = self.chart.cells, "allowed" if self.chart._is_bound else "offered"
        if doubles := [cell for cell in cells if cell.plays[cell._main + 1 :]]:
            main, other, *_ = (cell := max(doubles, key=lambda cell: cell.times)).plays[cell._main :]
            written = self(cell).removesuffix("*")
            yield f'"{written}" means {main} where that is {offered}, and otherwise {other}.'
        if firsts := {option for cell in cells for option in cell.plays[: cell._main]}:
            options = listed((option for option in self.chart._order if option in firsts), "or", most=6)
            yield f"* But {options} where that is {offered}."
