"""A section for each set of reels."""

from collections.abc import Iterator
from itertools import zip_longest

from oddsmith.analysis.sheets import Answer, Note
from oddsmith.analysis.slots.explaining import how_to_read, of_shape, win_label
from oddsmith.analysis.slots.results import ReelsResult, WinResult
from oddsmith.model.game import program_of
from oddsmith.model.reels import Reels
from oddsmith.model.values import spelling
from oddsmith.reports.cells import COUNT, ONE_IN, PROBABILITY, SHARE, Cell, Style, money
from oddsmith.reports.contents import Advice, Block, Column, Heading, Section, Table
from oddsmith.reports.results import Report

_FOLLOWS = (
    "Change a yellow pay, and the mean and RTP of one spin of these reels follow. The wager's figures do "
    "not, as features and caps lie between: for those, make the sheet again with --set."
)
_READINGS = (
    "A line is paid for its best reading, and the hits here are fixed. So if a new pay changes which reading "
    "is best, as when wilds alone come to pay more than the symbol that they stand for, the RTP here is "
    "too low."
)


def sections(report: Report) -> Iterator[Section]:
    for name, reels in report.analysis.reels.items() if report.analysis else ():
        blocks = _blocks(reels, program_of(report._game).reels[name], money(report.currency))
        yield Section(f"Reels: {name}", list(blocks))


def _blocks(reels: ReelsResult, model: Reels, amount: Style) -> Iterator[Block]:
    yield Answer(of_shape(model.name, reels))
    yield from (Heading("Symbols on each reel"), _symbols(reels))
    if reels.wins:
        stake = Cell(reels.stake, amount)
        yield from (Heading("Wins in one spin"), Advice(_FOLLOWS))
        if reels.lines:
            yield Advice(_READINGS)
        yield _wins(reels, stake, amount)
        whose = [f'The RTP is of the stake of the wager "{reels.wager}", {stake}.'] if reels.stake else []
        yield Note(" ".join([*how_to_read([reels]), *whose]))
    yield from (Heading("Strips"), _strips(model))


def _symbols(reels: ReelsResult) -> Table:
    names = [row.symbol + f" ({row.role})" * (row.role != "plain") for row in reels.symbols]
    by_reel = zip(*(row.counts for row in reels.symbols), reels.stops, strict=True)
    return Table.of(
        Column("Symbol", [*names, "Stops"]),
        *(Column(f"Reel {i}", [Cell(n, COUNT) for n in counts]) for i, counts in enumerate(by_reel, 1)),
        has_total=True,
    )


def _wins(reels: ReelsResult, stake: Cell, amount: Style) -> Table:
    wins = reels.wins
    pays, often, means, returns = zip(*(_win(win, stake, amount) for win in wins), strict=True)
    rtp = Cell.of(reels, "rtp", SHARE).follows("SUM({0})", returns)
    return Table.of(
        Column("Win", [*map(win_label, wins), "All"]),
        Column("Pays", [*pays, ""]),
        Column("Hits in the cycle", [*(Cell(win.hits, COUNT) for win in wins), ""]),
        Column("1 in", [*(Cell.of(win, "one_in", ONE_IN) for win in wins), ""]),
        Column("Pays per spin, with multipliers", [*often, ""], is_working=True),
        Column("Mean per spin", [*means, Cell(reels.mean, amount).follows("SUM({0})", means)]),
        Column("RTP", [*returns, rtp] if reels.stake else []),
        Column("Stake", [*[""] * len(wins), stake] if reels.stake else [], is_working=True),
        has_total=True,
    )


def _win(win: WinResult, stake: Cell, amount: Style) -> tuple[Cell, Cell, Cell, Cell]:
    pay, often = Cell(win.pay, amount, is_input=True), Cell(win.mean / win.pay, PROBABILITY)
    mean = Cell(win.mean, amount).follows("{0}*{1}", pay, often)
    return pay, often, mean, Cell.of(win, "rtp", SHARE).follows("{0}/{1}", mean, stake)


def _strips(model: Reels) -> Table:
    rows = list(zip_longest(*(map(spelling, strip) for strip in model.strips), fillvalue=""))
    return Table.of(
        Column("Stop", [str(stop) for stop in range(1, len(rows) + 1)]),
        *(Column(f"Reel {i}", strip) for i, strip in enumerate(zip(*rows, strict=True), 1)),
    )
