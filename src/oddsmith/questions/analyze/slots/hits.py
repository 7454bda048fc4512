"""How often each symbol pays at each length, over the cycle of a set of reels.

Hits are counted by dynamic programming, a reel at a time, so that only clusters need each screen to be
listed. Means add, so that gives the exact return of a spin even though the wins on one screen are not
independent.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, reduce
from itertools import product
from typing import NamedTuple, TypeVar

from oddsmith.errors import LimitError
from oddsmith.exact.reels.ways import Factor, Term, paid_runs
from oddsmith.limits import LITTLE, MUCH, meter
from oddsmith.model.line_states import readings
from oddsmith.model.paying import Lines, LineState, paying_of
from oddsmith.model.reels import Reels, Symbol, Window
from oddsmith.probability.numbers import Number

_State = TypeVar("_State", bound=Hashable)
_Shown = TypeVar("_Shown", bound=Hashable)


class Hits(NamedTuple):
    """Wins of one symbol and length: the `times` that they occur in the cycle, and what is `paid` in all."""

    symbol: Symbol
    length: int
    times: int
    paid: Number


def hits_in_cycle(reels: Reels) -> list[Hits] | None:
    """Every win that a spin can give, with those of scatters last. None if they are too costly to count."""
    count = {"lines": _on_lines, "ways": _on_ways, "clusters": _in_clusters, "anywhere": _anywhere}[
        reels.pays_by
    ]
    with suppress(LimitError), meter().on_the_side(LITTLE if count is _in_clusters else MUCH):
        found = [*count(reels), *(hits for symbol in reels.scatters for hits in _of_scatter(reels, symbol))]
        return [hits for hits in found if hits.times]
    return None


def _shown(reels: Reels, reel: int, seen: Callable[[Window], _Shown]) -> Counter[_Shown]:
    """The weight of each thing that is `seen` in a reel's window."""
    meter().spend(5 * len(reels.landings[reel]))
    weights = Counter[_Shown]()
    for landing in reels.landings[reel]:
        weights[seen(landing.window)] += landing.weight
    return weights


def _across(
    start: _State, shown: Iterable[Mapping[_Shown, int]], following: Callable[[int, _State, _Shown], _State]
) -> Counter[_State]:
    """Count the screens that end in each state of an automaton which reads them a reel at a time.

    `shown` has the weight of each thing that each reel can show. `following` gives the next state, from the
    reel's position, the state so far and what it shows.
    """
    screens = Counter({start: 1})
    for reel, weights in enumerate(shown):
        meter().spend(5 * len(screens) * len(weights))
        further = Counter[_State]()
        for (state, times), (seen, weight) in product(screens.items(), weights.items()):
            further[following(reel, state, seen)] += times * weight
        screens = further
    return screens


def _on_lines(reels: Reels) -> Iterator[Hits]:
    """Lines whose cells show each symbol equally often are counted once. Without weights, all do."""
    moves, lines = readings(reels), Lines(reels)

    @cache
    def cell(reel: int, row: int) -> frozenset[tuple[Symbol, int]]:
        return frozenset(_shown(reels, reel, lambda window: window[row]).items())

    for cells, copies in Counter(tuple(map(cell, range(len(x)), x)) for x in reels.lines or ()).items():
        ends = _across(LineState(), map(dict, cells), lambda reel, state, symbol: moves[reel][state][symbol])
        for state, times in ends.items():
            for win in lines.paid(state):
                yield Hits(win.symbol, win.length, times * copies, win.amount * times * copies)


def _on_ways(reels: Reels) -> Iterator[Hits]:
    """A way is one cell from each of the first reels. It pays if the next reel cannot extend it."""

    @cache
    def on_reel(reel: int, factor: Factor) -> Number:
        return sum(value * weight for value, weight in _shown(reels, reel, factor.of).items())

    def total(terms: list[Term]) -> Number:
        return sum(times * math.prod(map(on_reel, range(len(factors)), factors)) for times, factors in terms)

    for run in paid_runs(reels):
        yield Hits(run.symbol, run.length, int(total(run.ways)), run.pay * total(run.worth))


def _in_clusters(reels: Reels) -> Iterator[Hits]:
    paying, shown = paying_of(reels), [_shown(reels, reel, tuple) for reel in range(len(reels.strips))]
    meter().expect(steps := math.prod(map(len, shown)) * paying.cost)
    meter().spend(steps)
    for cells in product(*shown):
        for win in paying.wins(cells):
            times = math.prod(weights[window] for weights, window in zip(shown, cells, strict=True))
            yield Hits(win.symbol, win.size, times, win.amount * times)


class _Gathered(NamedTuple):
    """Some cells that match a symbol: their number and multiplier, and whether one is the symbol itself."""

    size: int = 0
    multiplier: Number = 1
    is_real: bool = False


def _anywhere(reels: Reels) -> Iterator[Hits]:
    def both(one: _Gathered, other: _Gathered) -> _Gathered:
        multiplier = reels.combined(one.multiplier, other.multiplier)
        return _Gathered(one.size + other.size, multiplier, one.is_real or other.is_real)

    def of_symbol(symbol: Symbol) -> Counter[_Gathered]:
        cells = {x: _Gathered(1, reels.extended(symbol, 1, x) or 1, x == symbol) for x in matching[symbol]}
        shown = (
            _shown(
                reels,
                reel,
                lambda window: reduce(both, (cells[x] for x in window if x in cells), _Gathered()),
            )
            for reel in range(len(reels.strips))
        )
        return _across(_Gathered(), shown, lambda _, so_far, more: both(so_far, more))

    matching = paying_of(reels).matching
    for symbol in matching:
        for (size, multiplier, is_real), times in of_symbol(symbol).items():
            if is_real and (pay := reels.pay(symbol, size)):
                yield Hits(symbol, size, times, pay * multiplier * times)


def _of_scatter(reels: Reels, symbol: Symbol) -> Iterator[Hits]:
    shown = (_shown(reels, reel, lambda window: window.count(symbol)) for reel in range(len(reels.strips)))
    for count, times in _across(0, shown, lambda _, so_far, more: so_far + more).items():
        if pay := reels.pay(symbol, count):
            yield Hits(symbol, count, times, pay * times)
