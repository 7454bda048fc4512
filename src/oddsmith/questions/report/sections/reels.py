"""A section for each set of reels."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile, zip_longest

from oddsmith.model.game import program_of
from oddsmith.model.reels import Reels
from oddsmith.model.values import spelling
from oddsmith.presentation.document import Answer, Note
from oddsmith.questions.analyze.slots.results import ReelsResult, WinResult
from oddsmith.questions.analyze.slots.text import how_to_read, of_shape, win_label
from oddsmith.questions.report.cells import (
    COUNT,
    ONE_IN,
    ORDINARY,
    PROBABILITY,
    SHARE,
    Cell,
    Pays,
    Style,
    after,
    money,
)
from oddsmith.questions.report.contents import Advice, Block, Column, Heading, Section, Table
from oddsmith.questions.report.results import ReportFigures

_FOLLOWS = (
    "Change a yellow pay, and the mean and RTP of one spin of these reels follow. The change is to these "
    "reels alone. Features and caps lie between a spin and a wager, so for the wager's figures make the "
    "sheet again with --set."
)
_CONTESTED = (
    "The pays of lines cannot be changed here. A line that starts with wilds is paid for its best reading, "
    "so the hits depend on the pays. To change one, make the sheet again with --set."
)


def sections(report: ReportFigures) -> tuple[list[Section], Pays]:
    """With the pays that they offer for editing. Every figure in them follows those, or is constant."""
    made, offered = [], list[Cell]()
    for name, reels in report.analysis.reels.items() if report.analysis else ():
        model, amount = program_of(report._game).reels[name], money(report.currency)
        pays = _pays(reels.wins, model, amount)
        made.append(Section(f"Reels: {name}", list(_blocks(reels, model, pays, amount)), ()))
        offered += [pay for pay in pays if pay.is_input]
    return made, tuple(offered)


def _pays(wins: Sequence[WinResult], model: Reels, amount: Style) -> list[Cell]:
    """A length that has no entry in the pay table follows the entry below it, as in the game."""
    symbols = {spelling(symbol): symbol for symbol in model.pays}
    is_contested = _has_rival_readings(model)
    fit = all(Fraction(1, ORDINARY) < x < ORDINARY for win in wins for x in (win.pay, win.mean or 1))
    entries: dict[str, Cell] = {}
    pays = []
    for win in reversed(wins):  # The shortest length of each symbol then comes first.
        if win.length in model.pays[symbols[win.symbol]]:
            is_input = fit and not (win.kind == "line" and is_contested)
            entries[win.symbol] = Cell(win.pay, amount, is_input=is_input)
            pays.append(entries[win.symbol])
        else:
            pays.append(entries[win.symbol].again())
    return pays[::-1]


def _has_rival_readings(model: Reels) -> bool:
    """Whether a line can start with enough wilds to pay, so that it can be read in more than one way."""
    if model.lines is None:
        return False
    wilds = len(list(takewhile(lambda strip: not model.wilds.keys().isdisjoint(strip), model.strips)))
    return any(model.pay(symbol, length) for symbol in model.paying for length in range(1, wilds + 1))


def _blocks(reels: ReelsResult, model: Reels, pays: Sequence[Cell], amount: Style) -> Iterator[Block]:
    yield Answer(of_shape(model.name, reels))
    yield from (Heading("Symbols on each reel"), _symbols(reels))
    if reels.wins:
        stake = Cell(reels.stake, amount)
        yield Heading("Wins in one spin")
        if any(pay.is_input for pay in pays):
            yield Advice(_FOLLOWS)
        if _has_rival_readings(model):
            yield Advice(_CONTESTED)
        yield _wins(reels, pays, stake, amount)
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


def _wins(reels: ReelsResult, pays: Sequence[Cell], stake: Cell, amount: Style) -> Table:
    wins = reels.wins
    rows = (_win(win, pay, stake, amount) for win, pay in zip(wins, pays, strict=True))
    often, means, returns = zip(*rows, strict=True)
    mean, rtp = Cell(reels.mean, amount), Cell.of(reels, "rtp", SHARE)
    if any(pay.is_input for pay in pays):
        mean, rtp = mean.follows("SUM({0})", means), rtp.follows("SUM({0})", returns)
    return Table.of(
        Column("Win", [*map(win_label, wins), "All"]),
        Column("Pays", [*pays, ""]),
        Column("Hits in the cycle", [*(Cell(win.hits, COUNT) for win in wins), ""]),
        Column("1 in", [*(Cell.of(win, "one_in", ONE_IN) for win in wins), ""]),
        Column("Pays per spin, with multipliers", [*often, ""], is_working=True),
        Column("Mean per spin", [*means, mean]),
        Column("RTP", [*returns, rtp] if reels.stake else []),
        Column("Stake", [*[""] * len(wins), stake] if reels.stake else [], is_working=True),
        has_total=True,
    )


def _win(win: WinResult, pay: Cell, stake: Cell, amount: Style) -> tuple[Cell, Cell, Cell]:
    often = Cell(win.mean / win.pay, PROBABILITY)
    mean = after(Cell(win.mean, amount), "{0}*{1}", pay, often)
    return often, mean, after(Cell.of(win, "rtp", SHARE), "{0}/{1}", mean, stake)


def _strips(model: Reels) -> Table:
    rows = list(zip_longest(*(map(spelling, strip) for strip in model.strips), fillvalue=""))
    return Table.of(
        Column("Stop", [str(stop) for stop in range(1, len(rows) + 1)]),
        *(Column(f"Reel {i}", strip) for i, strip in enumerate(zip(*rows, strict=True), 1)),
    )
