"""Visiting the stops in machine code, on every core.

`compiler.runtime.visits` searches them lazily. A few thousand random screens first tell how long that will
take (Knuth's estimate of the size of a search tree), so that a game that is too large is refused at once.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import accumulate, chain, product
from operator import mul
from queue import SimpleQueue

import numpy as np

from oddsmith.compiler.linker import CompiledFunction
from oddsmith.compiler.runtime import halts
from oddsmith.compiler.runtime import visits as runtime
from oddsmith.compiler.runtime.visits import AT, DEPTH, EFFORT, ENTRIES, FIRST, KNOWN, REEL, REELS, STOP
from oddsmith.compiler.translation.forms import WHOLE, UncompilableError
from oddsmith.compiler.translation.visits import Visit, pays_lazily, translate_visit
from oddsmith.compiler.words import fits
from oddsmith.exact.reels.looks import SPUN
from oddsmith.exact.reels.row_groups import Groups, IntArray, packed
from oddsmith.exact.states import Key
from oddsmith.limits import cores, meter
from oddsmith.model.nodes import Body, Expr
from oddsmith.model.paying import paying_of
from oddsmith.model.reels import Reels
from oddsmith.model.traversal import walk

_STEPS_TO_COMPILE = 3_000_000
_PROBES, _STEPS_AT_A_TIME = 2_000, 400_000
_FASTER = 1_500
"""About how many steps of the evaluator machine code does in the time of one."""


class HaltError(Exception):
    """Machine code could not go on, at a screen whose first reels have these landings, by their numbers."""


def scanned(reels: Reels, body: Body, views: Sequence[Expr]) -> Mapping[Key, int]:
    """The weight of the screens that give each list of `views`, once `body` has run.

    It raises `UncompilableError` or `HaltError` if machine code cannot do that.
    """
    cost = Fraction(paying_of(reels).cost + 5 * sum(1 for _ in walk(body)), _FASTER)
    sizes, what = (
        list(map(len, reels.landings)),
        f'visiting the stops of "{reels.name}" would take {{}} steps',
    )
    if not pays_lazily(reels):
        meter().check("steps", math.ceil(cost * math.prod(sizes)), what)
    meter().spend(_STEPS_TO_COMPILE)
    visit = translate_visit(reels, SPUN, body, views)
    program = CompiledFunction(visit.visit, 3, _weights(reels), visit.run)
    steps = math.ceil(cost * _effort(_Scanner(visit, program, sizes), sizes))
    meter().check("steps", steps, what)
    meter().expect(steps)
    if not fits(reels.cycle):
        raise UncompilableError("its cycle does not fit in 64 bits")
    rows: IntArray = np.zeros((0, 2 + len(views)), np.int64)
    for effort, more in _in_parts(lambda: _Scanner(visit, program, sizes), sizes, steps // _STEPS_AT_A_TIME):
        meter().spend(math.ceil(cost * effort))
        rows = _merged([rows, *more]) if more else rows
    return _decoded(_with_every_reel(rows, reels, visit), visit)


def _weights(reels: Reels) -> list[int]:
    """The weights of all the landings, after the place at which each reel's start.

    If their products could overflow, all are 1, which serves for the estimate.
    """
    starts = accumulate(map(len, reels.landings[:-1]), initial=len(reels.landings))
    return [*starts, *(landing.weight if fits(reels.cycle) else 1 for landing in chain(*reels.landings))]


class _Scanner:
    """The memory in which one thread searches. Its table builds up until it is full, or is emptied."""

    def __init__(self, visit: Visit, program: CompiledFunction, sizes: Sequence[int]) -> None:
        self._program, self._sizes = program, sizes
        self._memory = visit.constants.memory()
        self._orders = np.zeros(runtime.ORDERS, np.int64)
        self._reels = self._orders[REELS : REELS + REEL * len(sizes)].reshape(-1, REEL)
        self._table = np.zeros((runtime.SLOTS, 2 + len(visit.forms)), np.int64)
        self._arrays = [array.ctypes.data for array in (self._memory, self._orders, self._table)]

    @property
    def depth(self) -> int:
        """How many reels the last screen needed."""
        return int(self._orders[DEPTH])

    def search(self, landings: Sequence[int], depth: int) -> tuple[int, list[IntArray]]:
        """Search the screens whose first reels have these landings, starting with so many reels.

        It gives the effort, and the rows of the table from each time that it was full.
        """
        reels, fixed, full = self._reels, len(landings), []
        self._orders[DEPTH], self._orders[EFFORT] = depth, 0
        reels[:, FIRST], reels[:, STOP], reels[:, KNOWN] = 0, self._sizes, 0
        reels[:fixed, AT] = reels[:fixed, FIRST] = landings
        reels[:fixed, STOP] = reels[:fixed, FIRST] + 1
        while (halt := self._program.run(*self._arrays)) == halts.COUNTS_FULL:
            full.append(self.emptied())
        if halt != halts.DONE:
            raise HaltError(reels[: self.depth, AT].tolist())
        return int(self._orders[EFFORT]), full

    def emptied(self) -> IntArray:
        """The rows of the table, each a weight, a depth and an outcome. They are taken out of it."""
        used = np.flatnonzero(self._table[:, 0])
        rows: IntArray = self._table[used]
        self._table[used, 0] = self._orders[ENTRIES] = 0
        return rows


def _effort(scanner: _Scanner, sizes: Sequence[int]) -> int:
    """An estimate for the whole search. A screen that ends at some depth stands for all the others there."""
    chosen, total = random.Random(0), 0
    for _ in range(_PROBES):
        effort, _ = scanner.search(list(map(chosen.randrange, sizes)), 1)
        total += effort * math.prod(sizes[: scanner.depth])
    return total // _PROBES


def _in_parts(
    make: Callable[[], _Scanner], sizes: Sequence[int], parts: int
) -> Iterator[tuple[int, list[IntArray]]]:
    """The effort and rows of the whole search, in at least so many parts, which are shared among threads."""
    fixed = next((i for i, count in enumerate(accumulate(sizes, mul), 1) if count >= parts), len(sizes))
    scanners, idle = [make() for _ in range(min(cores(), parts + 1))], SimpleQueue[_Scanner]()
    for scanner in scanners:
        idle.put(scanner)

    def search(landings: Sequence[int]) -> tuple[int, list[IntArray]]:
        try:
            return (scanner := idle.get()).search(landings, fixed)
        finally:
            idle.put(scanner)

    pool = ThreadPoolExecutor(len(scanners))
    try:
        yield from pool.map(search, product(*map(range, sizes[:fixed])))
    finally:
        pool.shutdown(cancel_futures=True)
    yield 0, [scanner.emptied() for scanner in scanners]


def _merged(tables: Sequence[IntArray]) -> IntArray:
    """The rows of these tables, with the weights added up of those that are otherwise equal."""
    rows = np.concatenate(tables)
    meter().spend(len(rows))
    alike = Groups(packed((np.unique(column, return_inverse=True)[1] for column in rows.T[1:]), len(rows)))
    merged: IntArray = rows[alike.first]
    merged[:, 0] = alike.sums(rows[:, 0])
    meter().check("states", len(merged), "a spin has at least {} different results")
    return merged


def _with_every_reel(rows: IntArray, reels: Reels, visit: Visit) -> IntArray:
    """Bring every row to the full depth. A reel that was never needed adds only to the counts of symbols."""
    columns = [2 + position for position in visit.counted]
    for reel, landings in enumerate(reels.landings):
        lacks, shown = rows[:, 1] == reel, Counter[tuple[int, ...]]()
        for _, window, weight in landings:
            shown[tuple(sum(map(window.count, reels.members(x))) for x in visit.counted.values())] += weight
        parts = [rows[~lacks]]
        for counts, weight in shown.items():
            parts.append(part := rows[lacks])
            part[:, 0] *= weight
            part[:, [1, *columns]] += [1, *counts]
        rows = _merged(parts) if lacks.any() else rows
    return rows


def _decoded(rows: IntArray, visit: Visit) -> dict[Key, int]:
    meter().spend(len(rows) * len(visit.forms))
    weights, _, *columns = rows.T.tolist()
    for position, form in enumerate(visit.forms):
        if form != WHOLE:
            values = {word: visit.constants.read(iter([word]), form) for word in set(columns[position])}
            columns[position] = list(map(values.__getitem__, columns[position]))
    return dict(zip(zip(*columns, strict=True) if columns else [()], weights, strict=True))
