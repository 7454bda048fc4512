"""A slot's screen: what it pays, the areas that a script finds on it, and the screens made from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import zip_longest
from operator import or_

from oddsmith.errors import Fault
from oddsmith.limits import meter
from oddsmith.model import areas
from oddsmith.model.areas import Area
from oddsmith.model.paying import Cells, Win, paying_of
from oddsmith.model.reels import Landing, Reels, Symbol, Window
from oddsmith.model.values import brief, spelling
from oddsmith.probability.numbers import Number, tidy


@dataclass(frozen=True)
class Screen:
    """Some cells, the stops that they came from, and the reels whose rules they are paid by.

    Each method that takes an area ignores the positions that this screen lacks.
    """

    reels: Reels
    """Whose rules it is paid by."""
    spun: Reels
    """Whose strips were spun. Only `read` makes the two differ."""
    stops: tuple[int, ...]
    cells: Cells

    @classmethod
    def of(cls, reels: Reels, landings: Sequence[Landing]) -> Screen:
        """The spin in which each reel comes to rest in this way."""
        return cls(reels, reels, tuple([x.stop for x in landings]), tuple([x.window for x in landings]))

    @classmethod
    def at(cls, reels: Reels, stops: Sequence[int]) -> Screen:
        """The spin with these stops, and each reel at its greatest height."""
        cells = tuple([windows[stop] for windows, stop in zip(reels.windows, stops, strict=True)])
        return cls(reels, reels, tuple(stops), cells)

    def __lt__(self, other: Screen) -> bool:
        """Any order will do, to keep a group of screens in."""
        return self._place() < other._place()

    def _place(self) -> tuple[str, tuple[int, ...], str, str]:
        return self.spun.name, self.stops, self.reels.name, repr(self.cells)

    def __str__(self) -> str:
        return " / ".join(" ".join(map(spelling, row)) for row in zip_longest(*self.cells, fillvalue="·"))

    # What it pays

    @cached_property
    def wins(self) -> tuple[Win, ...]:
        """Those of its lines, ways or clusters."""
        paying = paying_of(self.reels)
        self._charge(paying.cost)
        return tuple(paying.wins(self.cells))

    @cached_property
    def line_win(self) -> Number:
        return tidy(sum(win.amount for win in self.wins))

    @property
    def scatter_win(self) -> Number:
        return tidy(sum(self.reels.pay(symbol, self.count(symbol)) for symbol in self.reels.scatters))

    @property
    def win(self) -> Number:
        return tidy(self.line_win + self.scatter_win)

    def count(self, symbol: Symbol) -> int:
        return sum(window.count(member) for member in self.reels.members(symbol) for window in self.cells)

    def payable(self) -> Screen:
        """This screen, unless the script has put a wild where its ways start."""
        for reel in self.reels.reels_without_wilds:
            for wild in filter(self.reels.wilds.__contains__, self.cells[reel]):
                raise Fault(
                    f'"{self.reels.name}" pays by ways, so the wild {brief(wild)} '
                    f"cannot be on reel {reel + 1}",
                    "Keep it off there, or set wilds_alone = false, so that each way needs a real symbol.",
                )
        return self

    # Areas

    @cached_property
    def area(self) -> Area:
        """All its positions."""
        return areas.whole_screen(map(len, self.cells))

    @property
    def winners(self) -> Area:
        return reduce(or_, (win.area for win in self.wins), 0)

    def where(self, symbols: Iterable[Symbol]) -> Area:
        """The cells that show any of these symbols, or a member of one that is a group."""
        wanted = {member for symbol in symbols for member in self.reels.members(symbol)}
        self._charge()
        return sum(
            areas.cell(reel, row)
            for reel, window in enumerate(self.cells)
            for row, cell in enumerate(window)
            if cell in wanted
        )

    def columns(self, area: Area) -> Area:
        """Every cell of the reels that `area` touches."""
        self._charge()
        return areas.whole_screen(len(window) * bool(rows) for window, rows in self._by_reel(area))

    def rows(self, area: Area) -> Area:
        """Every cell of the rows that `area` touches."""
        self._charge()
        touched = reduce(or_, (rows for _, rows in self._by_reel(area)))
        return self.area & touched * areas.whole_screen([1] * len(self.cells))

    def shifted(self, area: Area, right: int, down: int) -> Area:
        self._charge()
        moved = ((reel + right, row + down) for reel, row in areas.positions(area & self.area))
        width, height = len(self.cells), self.spun.rows
        return self.area & sum(areas.cell(x, y) for x, y in moved if 0 <= x < width and 0 <= y < height)

    # New screens

    def filled(self, area: Area, symbols: Iterable[Symbol]) -> Screen:
        """The screen with these symbols in `area`, reel by reel from the top. Spare ones are left."""
        self._charge()
        cells = list(map(list, self.cells))
        for (reel, row), symbol in zip(areas.positions(area & self.area), symbols, strict=False):
            cells[reel][row] = symbol
        return replace(self, cells=tuple(map(tuple, cells)))

    def put(self, symbol: Symbol, area: Area) -> Screen:
        return self.filled(area, [symbol] * area.bit_count())

    def copied(self, source: Screen, area: Area) -> Screen:
        """The screen with the cells of `source` in `area`."""
        for reel, row in areas.positions(area & self.area & ~source.area):
            raise Fault(
                f"the screen that is copied from has no row {row + 1} on reel {reel + 1}",
                "Keep the area to the cells that it has, as in area & column(other, area).",
            )
        return self.filled(area, (source.cells[reel][row] for reel, row in areas.positions(area & self.area)))

    def tumbled(self, area: Area) -> Screen:
        """The screen once the cells of `area` have gone, the rest have fallen and the gaps are filled."""
        self._charge()
        stops, cells = [], []
        for reel, (window, gone) in enumerate(self._by_reel(area)):
            stops.append(stop := (self.stops[reel] - gone.bit_count()) % len(self.spun.strips[reel]))
            survivors = (cell for row, cell in enumerate(window) if not gone >> row & 1)
            cells.append((*self.spun.window(reel, stop, gone.bit_count()), *survivors) if gone else window)
        return Screen(self.reels, self.spun, tuple(stops), tuple(cells))

    def read(self, other: Reels) -> Screen:
        return replace(self, reels=other)

    def _by_reel(self, area: Area) -> Iterable[tuple[Window, int]]:
        """Each reel's window, with a bit for each of its rows that is in `area`."""
        area &= self.area
        return ((window, areas.rows_on(area, reel)) for reel, window in enumerate(self.cells))

    def _charge(self, more: int = 0) -> None:
        meter().spend(more + 80 + 2 * len(self.cells) * self.spun.rows)
