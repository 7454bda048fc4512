"""The screens of one spin, as far as a script tells them apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias
from weakref import WeakKeyDictionary

from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import Spin
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import Names, Table, Value
from oddsmith.probability.numbers import Number, tidy

_Totals: TypeAlias = Mapping[tuple[Number, tuple[int, ...]], int]

_folded: WeakKeyDictionary[Reels, dict[tuple[tuple[Symbol, ...], bool], _Totals]] = WeakKeyDictionary()
"""Every question about a game shares one fold, which is kept as long as the game is."""


def screens(spin: Spin, names: Names) -> Mapping[Value, int]:
    """Each as the list that `views` reads, with None for what is not seen."""
    reels, asked = spin.reels, dict.fromkeys(evaluate(symbol, names) for symbol in spin.counted)
    counted = tuple(dict.fromkeys([*reels.scatters, *asked]))
    totals = _totals(reels, counted, with_lines=bool(spin.wins - {op.SCATTER_WIN}))
    meter().spend(6 * len(totals))
    by_counts = {}
    for counts in {counts for _, counts in totals}:
        showing = dict(zip(counted, counts, strict=True))
        paid = tidy(sum(reels.pay(symbol, showing[symbol]) for symbol in reels.scatters))
        by_counts[counts] = paid, Table({symbol: showing[symbol] for symbol in asked})
    sees_win, sees_lines, sees_scatters = (
        part in spin.wins for part in (op.WIN, op.LINE_WIN, op.SCATTER_WIN)
    )
    found = Counter[Value]()
    for (lines, counts), weight in totals.items():
        scatters, table = by_counts[counts]
        win = tidy(lines + scatters) if sees_win else None
        found[win, lines if sees_lines else None, scatters if sees_scatters else None, table] += weight
    return found


def _totals(reels: Reels, counted: tuple[Symbol, ...], *, with_lines: bool) -> _Totals:
    from oddsmith.exact.reels.folding import totals  # Only a game with reels pays for NumPy.

    known = _folded.setdefault(reels, {})
    if (counted, with_lines) not in known:
        known[counted, with_lines] = totals(reels, counted, with_lines=with_lines)
    return known[counted, with_lines]
