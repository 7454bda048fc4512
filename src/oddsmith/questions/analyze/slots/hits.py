"""How often each symbol pays at each length, counted a reel at a time and not a screen at a time."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from oddsmith.limits import meter
from oddsmith.model.line_states import readings
from oddsmith.model.reels import LineState, Reels, Symbol
from oddsmith.probability.numbers import Number


class Hits(NamedTuple):
    """Wins that are all alike, and how many of them the cycle holds."""

    symbol: Symbol
    length: int
    amount: Number
    times: int


def hits_in_cycle(reels: Reels) -> Iterator[Hits]:
    if reels.lines is None:
        for symbol in reels.paying:
            yield from _on_ways(reels, symbol)
    else:
        yield from _on_lines(reels, len(reels.lines))
    for symbol in reels.scatters:
        yield from _of_scatter(reels, symbol)


def _on_lines(reels: Reels, lines: int) -> Iterator[Hits]:
    """Over the cycle, each row of a reel shows each stop of its strip equally often. So lines are alike."""
    screens = Counter({reels.unread: 1})
    for moves, strip in zip(readings(reels), reels.strips, strict=True):
        further = Counter[LineState]()
        for (reading, times), (cell, stops) in product(screens.items(), Counter(strip).items()):
            further[moves[reading][cell]] += times * stops
        screens = further
    for reading, times in screens.items():
        if (win := reels.settled(reading, len(reels.strips))).amount:
            yield Hits(win.symbol, win.length, win.amount, times * lines)


def _on_ways(reels: Reels, symbol: Symbol) -> Iterator[Hits]:
    """A way is one cell from each reel so far, and it pays if the next reel cannot carry it on."""
    ways = Counter[Number]({1: 1})
    for length, strip in enumerate(reels.strips, start=1):
        meter().spend(10 * len(ways) * len(strip))
        longer = Counter[Number]()
        for (multiplier, times), (cell, stops) in product(ways.items(), Counter(strip).items()):
            if (gathered := reels.extended(symbol, multiplier, cell)) is not None:
                longer[gathered] += times * stops * reels.rows
        ways = longer
        if (pay := reels.pay(symbol, length)) and (endings := _endings(reels, symbol, length)):
            yield from (Hits(symbol, length, pay * by, times * endings) for by, times in ways.items())


def _endings(reels: Reels, symbol: Symbol, length: int) -> int:
    """In how many ways the later reels can stop, so that a stretch of `symbol` ends at this length."""
    if length == len(reels.strips):
        return 1
    carrying = {cell for cell in set(reels.strips[length]) if reels.extended(symbol, 1, cell) is not None}
    misses = sum(map(carrying.isdisjoint, reels.windows[length]))
    return misses * math.prod(map(len, reels.strips[length + 1 :]))


def _of_scatter(reels: Reels, symbol: Symbol) -> Iterator[Hits]:
    screens = Counter({0: 1})
    for windows in reels.windows:
        shown, further = Counter(window.count(symbol) for window in windows), Counter[int]()
        meter().spend(len(screens) * len(shown))
        for (count, times), (more, stops) in product(screens.items(), shown.items()):
            further[count + more] += times * stops
        screens = further
    for count, times in screens.items():
        if pay := reels.pay(symbol, count):
            yield Hits(symbol, count, pay, times)
