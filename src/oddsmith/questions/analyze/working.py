"""The working behind a wager's verdict: its pay table, figures and parts. Also the table of many wagers."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from oddsmith.advice import SeeTable, Text
from oddsmith.presentation.document import Column, Grid, Note, SheetBlock
from oddsmith.presentation.numbers import (
    COUNTABLE,
    MOST_ROWS,
    Money,
    Shown,
    chance,
    clipped,
    decimal,
    fraction,
    odds,
    percent,
    with_fraction,
)
from oddsmith.presentation.records import Figure
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, enclosure, minus, ratio
from oddsmith.questions.analyze.results import PayResult, WagerResult


def summary(wagers: Sequence[WagerResult], money: Money, exact: bool) -> Grid:
    """A row for each wager, with its chance to win, its edge and what a fair win would pay."""
    ways = "Permutations" if any(wager.combinations for wager in wagers) else "Ways to win"
    priced = [(wager, wager.break_even_odds and _loses_the_stake(wager)) for wager in wagers]
    return Grid.of(
        Column("Wager", [clipped(wager.label) for wager in wagers], "<"),
        Column("Combinations", [_out_of(wager.winning_combinations, wager.combinations) for wager in wagers]),
        Column(ways, [_out_of(wager.winning_ways, wager.outcomes) for wager in wagers]),
        Column("P(win)", [chance(wager.p_win) for wager in wagers]),
        Column("Expectation", [money(wager.expected_value, signed=True) for wager in wagers]),
        Column("Exactly", [fraction(wager.expected_value, long=True) if exact else "" for wager in wagers]),
        Column("House edge", [percent(wager.house_edge) if wager.stake else "" for wager in wagers]),
        Column("Break-even odds", [odds(x.break_even_odds) if has_odds else "" for x, has_odds in priced]),
        Column(
            "Fair win",
            [
                money(_fair_win(x), signed=True) if x.break_even_odds and not has_odds else ""
                for x, has_odds in priced
            ],
        ),
    )


def _out_of(part: Shown, whole: int | None) -> str:
    return f"{decimal(part)} of {whole:,}" if part is not None and whole and whole < COUNTABLE else ""


def working(wager: WagerResult, money: Money, exact: bool) -> Iterator[SheetBlock]:
    """The tables that follow a wager's verdict."""
    yield from pay_table(wager, money)
    yield Grid.of_facts(_figures(wager, money, exact))
    yield from parts(wager, money)


def pay_table(wager: WagerResult, money: Money) -> Iterator[SheetBlock]:
    pays = pays_to_show(wager)
    yield _pay_grid(wager, pays[:MOST_ROWS], money)
    if len(pays) > MOST_ROWS:
        yield Note(Text(f"{len(pays) - MOST_ROWS:,} more rows are in the totals. ", SeeTable("pays")))


def parts(wager: WagerResult, money: Money) -> Iterator[SheetBlock]:
    if shares := wager.parts.values():
        yield Grid.of(
            Column("Part", list(wager.parts), "<"),
            Column("Mean", [money(part.mean) for part in shares]),
            Column("RTP", [percent(part.rtp) for part in shares]),
            Column("Hit frequency", [chance(part.hit_frequency) for part in shares]),
        )


def pays_to_show(wager: WagerResult) -> list[PayResult]:
    """The pay table's rows, less the last (which loses the stake if no rule holds) if it never applies."""
    return list(_in_reading_order(wager.pays[:-1] if wager.pays[-1].probability == 0 else wager.pays))


def _in_reading_order(pays: Sequence[PayResult]) -> Iterator[PayResult]:
    """Rows whose `by` is a text, such as a poker hand, go from the best pay down and not by the alphabet."""
    for by_text, rows in groupby(pays, key=lambda pay: isinstance(pay.value, str)):
        yield from sorted(rows, key=lambda pay: -enclosure(pay.net or 0).value * by_text)


def _pay_grid(wager: WagerResult, pays: Sequence[PayResult], money: Money) -> Grid:
    """The pay table, with totals as if every outcome came up once.

    If the outcomes are too many, or the mean is not exact, each total is the chance times the net instead.
    """
    outcomes, mean = wager.outcomes, wager.expected_value
    if outcomes is not None and outcomes < COUNTABLE and isinstance(mean, Fraction):
        ways = [Column(f"Ways in {outcomes:,}", [*(decimal(pay.ways) for pay in pays), f"{outcomes:,}"])]
        heading, totals = "Total", [*(pay.total for pay in pays), mean * outcomes]
    else:
        ways, heading, totals = [], "Chance × net", [*(pay.contribution for pay in pays), mean]
    returns = (
        [*(percent(pay.rtp) for pay in pays), percent(wager.rtp)] if wager.stake and len(pays) > 2 else []
    )
    return Grid.of(
        Column("Result", [*(clipped(pay.label) for pay in pays), ""], "<"),
        *ways,
        Column("Chance", [*(chance(pay.probability) for pay in pays), ""]),
        Column(
            "Net",
            [
                *(
                    "mean " * (pay.net_varies and pay.net is not None) + money(pay.net, signed=True)
                    for pay in pays
                ),
                "",
            ],
        ),
        Column(heading, [money(total, signed=True) for total in totals]),
        Column("Return", returns),
    )


def _figures(wager: WagerResult, money: Money, exact: bool) -> Iterator[tuple[str, str]]:
    can_push = bool(enclosure(wager.p_push or 0).value)
    player, house = wager.sides or ("", "")
    names = (f"{player} wins", "tie", f"{house} wins") if wager.sides else ("win", "push", "lose")
    chances = zip(names, (wager.p_win, wager.p_push, wager.p_lose), strict=True)
    yield (
        "Probability",
        ", ".join(
            f"{name} {with_fraction(chance(p), p, long=exact)}"
            for name, p in chances
            if p and enclosure(p).value
        ),
    )
    if wager.expected_value is None:
        return
    mean = with_fraction(money(wager.expected_value, signed=True), wager.expected_value, long=exact)
    yield "Expectation", f"{mean} a round for {player}" if player else f"{mean} a round"
    if wager.stake:
        edge = with_fraction(percent(wager.house_edge), wager.house_edge, long=exact)
        yield "House edge", f"{edge} of the stake, so the return to player is {percent(wager.rtp)}"
        if can_push and wager.house_edge_resolved is not None:
            yield "", f"{percent(wager.house_edge_resolved)} with pushes left out"
        if wager.element_of_risk != wager.house_edge:
            yield "", f"{percent(wager.element_of_risk)} of all the money wagered"
    if wager.break_even_odds:
        yield _break_even(wager, money)
    yield "Standard deviation", money(wager.sd)
    if wager.long_run_sd not in (None, wager.sd):
        yield "", f"{money(wager.long_run_sd)} × √n for the total of n rounds, in the long run"


def _break_even(wager: WagerResult, money: Money) -> tuple[str, str]:
    """The label and text for what would make the wager fair.

    Odds are read as a multiple of the stake, so they are given only if every loss costs just the stake.
    """
    wins_vary = len(wager._net.within((0, True), (math.inf, True)).values_and_ends) > 1
    if _loses_the_stake(wager):
        return "Break-even odds", odds(wager.break_even_odds) + ", if every win paid alike" * wins_vary
    loss, *others = _losses(wager).values_and_ends
    cost = "with the losses as they are" if others or loss == -math.inf else f"as a loss costs {money(-loss)}"
    return "Fair win", f"a net of {money(_fair_win(wager), signed=True)}{' on average' * wins_vary}, {cost}"


def _losses(wager: WagerResult) -> Distribution:
    return wager._net.within((-math.inf, False), (0, False))


def _loses_the_stake(wager: WagerResult) -> bool:
    return _losses(wager).values_and_ends == {-wager.stake}


def _fair_win(wager: WagerResult) -> Figure:
    """The mean net of a win at which the wins would just pay for the losses."""
    win = ratio(minus(0, _losses(wager).mean), wager.p_win or 0, "it cannot win")
    return None if isinstance(win, Missing) else win
