"""The reels of a slot machine, and what one screen of them pays."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import product
from operator import getitem
from typing import Any, NamedTuple, TypeAlias

from oddsmith.model.values import Table, Value, spelling
from oddsmith.probability.numbers import Number, tidy

Symbol: TypeAlias = Value
"""Text, or a number such as 7."""
Window: TypeAlias = tuple[Symbol, ...]
"""What one reel shows, from the top."""


class Win(NamedTuple):
    """A run's pay on a line. The greatest is paid: the most money, then the longest, then a wild's own."""

    amount: Number
    length: int
    precedence: int
    symbol: Symbol


NO_WIN = Win(0, 0, 0, None)


class LineState(NamedTuple):
    """A line, read from the left as far as some reel."""

    runs: tuple[tuple[Symbol, Number], ...]
    """Each symbol whose run reaches that far, with the multiplier that it has gathered."""
    best: Win = NO_WIN
    """Among the runs that have ended."""


@dataclass(frozen=True)
class Reels:
    """A slot machine's strips, lines and pays. A **run** is a symbol, or wilds, on adjacent reels from the
    left.
    """

    name: str
    strips: tuple[tuple[Symbol, ...], ...]
    rows: int
    lines: tuple[tuple[int, ...], ...] | None
    """The row on each reel, counting from 0 at the top. None is for ways."""
    wilds: Table
    """Each with its multiplier, which is 1 or more."""
    multiplies_all: bool
    """Whether the multipliers in a run are multiplied together. Otherwise the highest counts."""
    scatters: tuple[Symbol, ...]
    pays: Table
    """For each symbol, a table from a count to money, which is 0 or more."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(getattr(self, own.name) for own in fields(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what it has cached: text hashes differently in another process."""
        return Reels, tuple(getattr(self, own.name) for own in fields(self))

    @property
    def cycle(self) -> int:
        """The number of equally likely screens."""
        return math.prod(map(len, self.strips))

    @cached_property
    def windows(self) -> tuple[tuple[Window, ...], ...]:
        """For each reel, what each stop shows. The stop is the top row."""
        return tuple(
            tuple(
                tuple(strip[(stop + row) % len(strip)] for row in range(self.rows))
                for stop in range(len(strip))
            )
            for strip in self.strips
        )

    @cached_property
    def paying(self) -> tuple[Symbol, ...]:
        """The symbols that pay for a run from the left."""
        return tuple(symbol for symbol in self.pays if symbol not in self.scatters)

    def pay(self, symbol: Symbol, count: int) -> Number:
        """The entry for the largest count that is not above this one."""
        entries: dict[int, Number] = self.pays.get(symbol, {})
        return entries.get(max((known for known in entries if known <= count), default=0), 0)

    def extended(self, symbol: Symbol, multiplier: Number, cell: Symbol) -> Number | None:
        """The multiplier of a run of `symbol` once it takes in `cell`, or None if that ends it."""
        if cell == symbol:
            return multiplier
        if cell not in self.wilds or symbol in self.wilds:
            return None
        return tidy(
            multiplier * self.wilds[cell] if self.multiplies_all else max(multiplier, self.wilds[cell])
        )

    # Lines

    @cached_property
    def unread(self) -> LineState:
        """The state of a line before the first reel, when any paying symbol could start a run."""
        return LineState(tuple((symbol, 1) for symbol in self.paying))

    def read_on(self, reading: LineState, reel: int, cell: Symbol) -> LineState:
        """The state of a line after `reel`, counting from 0, if it was `reading` before and shows `cell`
        there.
        """
        after = [(run, self.extended(*run, cell)) for run in reading.runs]
        ended = [run for run, multiplier in after if multiplier is None]
        going = tuple((symbol, multiplier) for (symbol, _), multiplier in after if multiplier is not None)
        return LineState(going, self.settled(LineState(tuple(ended), reading.best), reel))

    def settled(self, reading: LineState, length: int) -> Win:
        """What the line pays if its runs all end at this length."""
        wins = (
            Win(tidy(pay * multiplier), length, self._precedence[symbol], symbol)
            for symbol, multiplier in reading.runs
            if (pay := self.pay(symbol, length))
        )
        return max([reading.best, *wins])

    @cached_property
    def _precedence(self) -> dict[Symbol, int]:
        return {symbol: len(self.paying) * (symbol in self.wilds) - i for i, symbol in enumerate(self.paying)}

    @cached_property
    def _read_on(self) -> Callable[[LineState, int, Symbol], LineState]:
        return cache(self.read_on)

    def line_win(self, cells: Iterable[Symbol]) -> Win:
        """The best win of a line that shows these cells."""
        reading = self.unread
        for reel, cell in enumerate(cells):
            if not reading.runs:
                break
            reading = self._read_on(reading, reel, cell)
        return self.settled(reading, len(self.strips))

    # Ways

    def ways_win(self, symbol: Symbol, windows: Sequence[Window]) -> Number:
        """What `symbol` pays by ways: the pay for its run, times the sum of the multipliers of its ways."""
        ways, length = Counter[Number]({1: 1}), 0
        for window in windows:
            longer = Counter[Number]()
            for (multiplier, count), cell in product(ways.items(), window):
                if (gathered := self.extended(symbol, multiplier, cell)) is not None:
                    longer[gathered] += count
            if not longer:
                break
            ways, length = longer, length + 1
        return self.pay(symbol, length) * sum(multiplier * count for multiplier, count in ways.items())


@dataclass(frozen=True)
class Screen:
    """What one spin shows, by the stop of each reel. A script reads only its three wins and `count`."""

    reels: Reels
    stops: tuple[int, ...]

    def __lt__(self, other: Screen) -> bool:
        """Any order will do, to keep a group of screens in."""
        return (self.reels.name, self.stops) < (other.reels.name, other.stops)

    def __str__(self) -> str:
        return " / ".join(" ".join(map(spelling, row)) for row in zip(*self.windows, strict=True))

    @cached_property
    def windows(self) -> list[Window]:
        return [windows[stop] for windows, stop in zip(self.reels.windows, self.stops, strict=True)]

    @cached_property
    def line_win(self) -> Number:
        reels, windows = self.reels, self.windows
        if reels.lines is None:
            return tidy(sum(reels.ways_win(symbol, windows) for symbol in reels.paying))
        return tidy(sum(reels.line_win(map(getitem, windows, line)).amount for line in reels.lines))

    @property
    def scatter_win(self) -> Number:
        return tidy(sum(self.reels.pay(symbol, self.count(symbol)) for symbol in self.reels.scatters))

    @property
    def win(self) -> Number:
        return tidy(self.line_win + self.scatter_win)

    def count(self, symbol: Symbol) -> int:
        return sum(window.count(symbol) for window in self.windows)
