"""The figures of one set of reels."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import spelling
from oddsmith.presentation.records import settled
from oddsmith.probability.figures import Missing, ratio
from oddsmith.questions.analyze.pay_tables import NO_STAKE
from oddsmith.questions.analyze.slots.hits import Hits, hits_in_cycle
from oddsmith.questions.analyze.slots.results import ReelsResult, SymbolResult, WinResult

_NO_WAGER = Missing("does not apply: no wager with a stake depends on these reels")


def analyze_reels(reels: Reels, wager: str | None, stake: Fraction | None) -> ReelsResult:
    """Each RTP is a share of `stake`, which is that of `wager`."""
    staked = stake or _NO_WAGER
    wins = tuple(_wins(reels, staked))
    mean = sum((win.mean for win in wins), Fraction(0))
    return ReelsResult(
        **settled(stake=staked, rtp=ratio(mean, staked, NO_STAKE)),
        cycle=reels.cycle,
        stops=tuple(map(len, reels.strips)),
        rows=reels.rows,
        lines=None if reels.lines is None else len(reels.lines),
        ways=reels.rows ** len(reels.strips) if reels.lines is None else None,
        wager=wager,
        mean=mean,
        symbols=tuple(_symbols(reels)),
        wins=wins,
    )


def _symbols(reels: Reels) -> Iterator[SymbolResult]:
    """Wilds, then the order of the pay table, then the rest."""
    strips = [Counter(strip) for strip in reels.strips]
    for symbol in dict.fromkeys(chain(reels.wilds, reels.pays, reels.scatters, *strips)):
        role = "scatter" if symbol in reels.scatters else "wild" if symbol in reels.wilds else "plain"
        yield SymbolResult(
            symbol=spelling(symbol), role=role, counts=tuple(strip[symbol] for strip in strips)
        )


def _wins(reels: Reels, stake: Fraction | Missing) -> Iterator[WinResult]:
    """Each length that hits, and each entry of the pay table even if it never does. The longest is first."""
    found: dict[Symbol, dict[int, list[Hits]]] = defaultdict(lambda: defaultdict(list))
    for hits in hits_in_cycle(reels):
        found[hits.symbol][hits.length].append(hits)
    for symbol, entries in reels.pays.items():
        for length in sorted({*found[symbol], *filter(entries.get, entries)}, reverse=True):
            yield _win(reels, symbol, length, found[symbol][length], stake)


def _win(reels: Reels, symbol: Symbol, length: int, hits: list[Hits], stake: Fraction | Missing) -> WinResult:
    times = sum(each.times for each in hits)
    mean = Fraction(sum(each.amount * each.times for each in hits), reels.cycle)
    return WinResult(
        **settled(one_in=ratio(reels.cycle, times, "it never hits"), rtp=ratio(mean, stake, NO_STAKE)),
        symbol=spelling(symbol),
        kind="scatter" if symbol in reels.scatters else "way" if reels.lines is None else "line",
        length=length,
        pay=Fraction(reels.pay(symbol, length)),
        hits=times,
        mean=mean,
    )
