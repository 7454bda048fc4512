"""The outcomes of one spin, with the screens that the script cannot tell apart counted as one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TypeAlias
from weakref import WeakKeyDictionary

from oddsmith.exact.bounds.affine_forms import linear
from oddsmith.exact.bounds.lazy_sums import variable_with
from oddsmith.exact.reels.views import PARTS
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import Spin
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import Names, Table, Value
from oddsmith.probability.numbers import Number, tidy

_ScreenCounts: TypeAlias = Mapping[tuple[Number, tuple[int, ...]], int]

_folded: WeakKeyDictionary[Reels, dict[tuple[tuple[Symbol, ...], bool], _ScreenCounts]] = WeakKeyDictionary()
"""The counts already made for each set of reels. All questions share them, for as long as the game lives."""


def screens(spin: Spin, names: Names, *, as_sums: bool) -> Mapping[Value, int]:
    """The number of screens for each outcome, which is the list that `views` describes, with None for unread
    wins.

    With `as_sums`, the line wins above 0 are not listed, but are kept as one lazy sum for each set of counts.
    """
    reels, asked = spin.reels, dict.fromkeys(evaluate(symbol, names) for symbol in spin.counted)
    counted = tuple(dict.fromkeys([*reels.scatters, *asked]))
    totals = _totals(reels, counted, with_lines=bool(spin.wins - {op.SCATTER_WIN}))
    meter().spend(6 * len(totals))
    looks = {}
    for counts in {counts for _, counts in totals}:
        showing = dict(zip(counted, counts, strict=True))
        paid = tidy(sum(reels.pay(symbol, showing[symbol]) for symbol in reels.scatters))
        looks[counts] = (
            paid * bool(spin.wins - {op.LINE_WIN}),
            Table({symbol: showing[symbol] for symbol in asked}),
        )
    alike: dict[tuple[Number, Table], Counter[Value]] = defaultdict(Counter)
    for (lines, counts), weight in totals.items():
        alike[looks[counts]][lines] += weight
    found = Counter[Value]()
    for (scatters, table), wins in alike.items():
        for lines, weight in (_as_sums(wins) if as_sums else wins).items():
            parts = (
                linear((1, lines), (1, scatters)) if as_sums else tidy(lines + scatters),
                lines,
                scatters,
            )
            found[
                *(x if part in spin.wins else None for part, x in zip(PARTS, parts, strict=False)), table
            ] += weight
    return found


def _as_sums(wins: Counter[Value]) -> Mapping[Value, int]:
    """The wins above 0 as one variable. A win of 0 stays apart, so that the test `win > 0` is decided."""
    some = {win: weight for win, weight in wins.items() if win}
    return +Counter({0: wins[0], variable_with(some): sum(some.values())}) if some else wins


def _totals(reels: Reels, counted: tuple[Symbol, ...], *, with_lines: bool) -> _ScreenCounts:
    from oddsmith.exact.reels.screen_counts import totals  # Only a game with reels pays for NumPy.

    known = _folded.setdefault(reels, {})
    if (counted, with_lines) not in known:
        known[counted, with_lines] = totals(reels, counted, with_lines=with_lines)
    return known[counted, with_lines]
