"""Ways in two forms: automata, for the whole distribution of a win, and sums of products, for its moments.

A symbol's win is its pay times the number of its ways, which is a product with a factor for each reel. Reels
stop independently, so the mean of such a product is the product of the means. The square of a sum of products
is another sum of products. So the mean and variance cost little even where the wins have millions of values.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from oddsmith.limits import meter
from oddsmith.model.line_states import OVER, TrackMove
from oddsmith.model.paying import paying_of
from oddsmith.model.reels import Reels, Symbol, Window
from oddsmith.probability.numbers import Number

_STEPS_PER_MOVE = 10


def ends_of(reels: Reels) -> list[bool]:
    """For each end from which ways pay, whether it is the right."""
    return [False] * (reels.runs != "right") + [True] * (reels.runs != "left")


def _pay(reels: Reels, symbol: Symbol, length: int, from_right: bool) -> Number:
    """The pay for one way. A run across all the reels is paid once, from the left."""
    is_repeat = from_right and reels.runs == "both" and length == len(reels.strips)
    return 0 if is_repeat else reels.pay(symbol, length)


def _multipliers(reels: Reels, symbol: Symbol) -> dict[Symbol, Number]:
    """What each cell that matches `symbol` multiplies its ways by."""
    return {cell: 1 if cell == symbol else reels.wilds[cell] for cell in paying_of(reels).matching[symbol]}


# Automata

_Path: TypeAlias = tuple[Number, bool]
"""A multiplier, and whether the symbol itself has been met or need not be."""
_Matches: TypeAlias = tuple[_Path, ...]
"""The cells of a window that carry a run on."""


class _Run(NamedTuple):
    """A state of one symbol's ways: its length, and how many ways there are of each kind."""

    length: int
    ways: tuple[tuple[_Path, Number], ...]


START = 1
"""The state before the first reel."""


class WaysTrack:
    """The automaton for the ways of one symbol from one end. If it `only_hits`, each win gains just 1."""

    def __init__(self, reels: Reels, symbol: Symbol, from_right: bool, only_hits: bool) -> None:
        self._reels, self._symbol, self._from_right, self._only_hits = reels, symbol, from_right, only_hits
        self._unstarted = _Run(0, (((1, reels.wilds_alone), 1),))
        self._cells = {
            cell: (1 if only_hits else multiplier, reels.wilds_alone or cell == symbol)
            for cell, multiplier in _multipliers(reels, symbol).items()
        }

    def stages(
        self, windows: Sequence[Iterable[Window]]
    ) -> Iterator[tuple[list[list[TrackMove]], list[int]]]:
        """For each reel, each state's move for each kind of window, and the kind of each of its `windows`."""
        arriving: list[_Run | None] = [None, self._unstarted]
        for reel, shown in enumerate(windows):
            kinds: dict[_Matches, int] = {}
            inputs = [kinds.setdefault(self._matches(window), len(kinds)) for window in shown]
            meter().spend(len(inputs) * 2 + _STEPS_PER_MOVE * len(arriving) * len(kinds))
            states: dict[_Run | None, int] = {None: OVER}
            moves = [[self._move(run, matches, reel) for matches in kinds] for run in arriving]
            yield (
                [[TrackMove(gain, states.setdefault(to, len(states))) for gain, to in x] for x in moves],
                inputs,
            )
            arriving = list(states)

    def _matches(self, window: Window) -> _Matches:
        matches = [self._cells[cell] for cell in window if cell in self._cells]
        return tuple(sorted(set(matches) if self._only_hits else matches))

    def _move(self, run: _Run | None, matches: _Matches, reel: int) -> tuple[Number, _Run | None]:
        """What is won on this reel, and the run after it. One from the right starts afresh after a gap."""
        if run is None or not (matches or self._from_right):
            return self._worth(run) if run else 0, None
        after = self._longer(run, matches) if matches else self._unstarted
        if not (to_come := len(self._reels.strips) - 1 - reel):
            return self._worth(after), None
        can_pay = after.length + to_come >= paying_of(self._reels).shortest[self._symbol]
        return 0, after if can_pay else None

    def _worth(self, run: _Run) -> Number:
        ways = sum(multiplier * count for (multiplier, is_real), count in run.ways if is_real)
        won = _pay(self._reels, self._symbol, run.length, self._from_right) * ways
        return int(won > 0) if self._only_hits else won

    def _longer(self, run: _Run, matches: _Matches) -> _Run:
        """`run`, after one more reel. Where multipliers multiply, a doubled way is two ways."""
        longer = defaultdict[_Path, Number](int)
        for (multiplier, is_real), count in run.ways:
            for more, is_symbol in matches:
                if self._reels.multipliers == "product":
                    longer[1, is_real or is_symbol] += count * more
                else:
                    longer[self._reels.combined(multiplier, more), is_real or is_symbol] += count
        return _Run(
            run.length + 1, tuple(sorted((x, 1 if self._only_hits else n) for x, n in longer.items()))
        )


# Sums of products


class Factor(NamedTuple):
    """A number that depends on one window: the sum of the `weights` of its cells, or whether that is 0."""

    weights: tuple[tuple[Symbol, Number], ...] = ()
    is_gap: bool = True

    def of(self, window: Window) -> Number:
        total = sum(weight * window.count(cell) for cell, weight in self.weights)
        return int(not total) if self.is_gap else total


ONE = Factor()


class Term(NamedTuple):
    """`times` a product with a factor for each reel."""

    times: Number
    factors: tuple[Factor, ...]


class Paid(NamedTuple):
    """The runs of one symbol and length from one end: their ways, and those times their multipliers."""

    symbol: Symbol
    length: int
    pay: Number
    ways: list[Term]
    worth: list[Term]


def paid_runs(reels: Reels) -> Iterator[Paid]:
    """Every run that pays. The sum of `pay` times `worth` is the line win of any screen."""
    for symbol in paying_of(reels).shortest:
        for from_right in ends_of(reels):
            for length in range(1, len(reels.strips) + 1):
                if pay := _pay(reels, symbol, length, from_right):
                    cells = _multipliers(reels, symbol)
                    terms = (
                        list(_terms(reels, symbol, own, length, from_right))
                        for own in (dict.fromkeys(cells, 1), cells)
                    )
                    yield Paid(symbol, length, pay, *terms)


def _terms(
    reels: Reels, symbol: Symbol, cells: Mapping[Symbol, Number], length: int, from_right: bool
) -> Iterator[Term]:
    """The terms for runs of just this length. If wilds cannot pay alone, their own paths are taken away."""
    wilds = {cell: multiplier for cell, multiplier in cells.items() if cell != symbol}
    after = (Factor(tuple(dict.fromkeys(cells, 1).items())), *[ONE] * len(reels.strips))
    for sign, own in [(1, cells), *[(-1, wilds)] * bool(wilds and not reels.wilds_alone)]:
        for times, weights in _products(reels, own, length):
            factors = (*(Factor(tuple(x.items()), is_gap=False) for x in weights), *after)[
                : len(reels.strips)
            ]
            yield Term(sign * times, factors[::-1] if from_right else factors)


def _products(
    reels: Reels, cells: Mapping[Symbol, Number], length: int
) -> Iterator[tuple[Number, list[Mapping[Symbol, Number]]]]:
    """The sum of the multipliers of all paths through `cells`, as products of the cells' weights."""

    def up_to(most: Number) -> dict[Symbol, Number]:
        return {cell: 1 for cell, multiplier in cells.items() if multiplier <= most}

    levels = sorted({1, *cells.values()}, reverse=True)
    if reels.multipliers == "product" or len(levels) == 1:
        yield 1, [cells] * length
    elif reels.multipliers == "sum":  # Each multiplier counts once for every path through its cell.
        yield 1, [up_to(1)] * length
        above = {cell: multiplier for cell, multiplier in cells.items() if multiplier > 1}
        for reel in range(length):
            yield 1, [above if other == reel else up_to(levels[0]) for other in range(length)]
    else:  # Every path gets the highest level, and those with nothing above a lower one give back the step.
        yield levels[0], [up_to(levels[0])] * length
        for higher, lower in pairwise(levels):
            yield lower - higher, [up_to(lower)] * length
