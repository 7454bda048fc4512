"""A forecast as a sheet: the sentences, then the figures behind them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from oddsmith.analysis.forecasts.sentences import answers, setting
from oddsmith.analysis.records import Record
from oddsmith.analysis.sheets import Answer, Block, Column, Grid, Note, Sheet
from oddsmith.analysis.wording import Money, Shown, chance, decimal, fraction, percent, read
from oddsmith.errors import listed

if TYPE_CHECKING:
    from oddsmith.analysis.forecasts.results import Forecast

_LONGEST_IN_A_TABLE = 40


def explain(forecast: Forecast) -> Sheet:
    money = Money(forecast.currency)
    blocks = [_chances(forecast), _amounts(forecast, money), _workings(forecast, money)]
    return [
        *map(Answer, answers(forecast)),
        Note(setting(forecast)),
        *(grid for grid in blocks if grid.rows),
        *_notes(forecast),
    ]


def _chances(forecast: Forecast) -> Grid:
    player, house, normal, many = forecast.player, forecast.house, forecast.normal, forecast.players > 1
    lines = [
        ("a player ends ahead", player, "p_ahead"),
        ("a player ends even", player, "p_even"),
        ("a player ends behind", player, "p_behind"),
        ("a player is ruined", player, "p_ruin"),
        ("a player reaches the target", player, "p_target"),
        *[
            ("a given player beats the pool", player, "p_beats_pool"),
            ("some player beats the pool", house, "p_any_beats_pool"),
            ("every player ends behind", house, "p_all_players_lose"),
            ("the house loses", house, "p_loses"),
        ]
        * many,
    ]
    lines = [line for line in lines if not line[1].notes.get(line[2], "").startswith("does not apply")]
    rough = [
        read(normal, key) if normal and own is player and hasattr(normal, key) else None
        for _, own, key in lines
    ]
    return Grid.of(
        Column("The chance that", [label for label, _, _ in lines], "<"),
        Column("Is", [chance(read(own, key)) for _, own, key in lines]),
        Column("Exactly", [_short(read(own, key)) for _, own, key in lines]),
        Column("Normal approximation", ["" if figure is None else chance(figure) for figure in rough]),
    )


def _amounts(forecast: Forecast, money: Money) -> Grid:
    levels = list(forecast.player.quantiles)
    labels = ["median" if level == "0.5" else f"{percent(Fraction(level))} quantile" for level in levels]

    def column(heading: str, record: Record, show: Callable[[Shown], str], of: str = "net") -> Column:
        table = "quantiles" if of == "net" else "wealth_quantiles"
        names = [f"mean_{of}", *(f"{table}.{level}" for level in levels)]
        return Column(heading, [show(read(record, name)) for name in names])

    signed = partial(money, signed=True)
    return Grid.of(
        Column("At the end", ["mean", *labels], "<"),
        column("A player's net", forecast.player, signed),
        column("Exactly", forecast.player, _short),
        *[column("Wealth", forecast.player, money, of="wealth")] * (forecast.bankroll is not None),
        *[column("The house's net", forecast.house, signed)] * (forecast.players > 1),
    )


def _workings(forecast: Forecast, money: Money) -> Grid:
    return Grid([], list(_working_lines(forecast, money)), "<<")


def _working_lines(forecast: Forecast, money: Money) -> Iterator[tuple[str, str]]:
    player, growth, needed = forecast.player, forecast.growth, forecast.thresholds
    if (sd := read(player, "sd_net")) is not None:
        yield "Standard deviation", money(sd)
    if needed:
        goals = [("be ahead", needed.wins_to_be_ahead), ("beat the pool", needed.wins_to_beat_pool)]
        counts = [f"{wins:,} to {goal}" for goal, wins in goals[: forecast.players] if wins is not None]
        if counts and forecast.normal:
            usual = f"{decimal(forecast.normal.mean_wins)} ± {decimal(forecast.normal.sd_wins)}"
            yield "Wins needed", f"{listed(counts)}, where the mean ± sd is {usual}"
    if growth.arithmetic_mean is not None:
        mean, typical = (decimal(x, digits=6) for x in (growth.arithmetic_mean, growth.geometric_mean))
        yield "Growth in a round", f"the mean ×{mean}, the typical player ×{typical} (the geometric mean)"
    if growth.kelly_fraction:
        yield (
            "Kelly fraction",
            f"{percent(growth.kelly_fraction)}, for a log growth of {decimal(growth.kelly_rate)} a round",
        )


def _short(figure: Shown) -> str:
    return text if len(text := fraction(figure, long=True)) <= _LONGEST_IN_A_TABLE else "(below)"


def _notes(forecast: Forecast) -> Iterator[Block]:
    reasons: dict[str, list[str]] = {}
    for owner, record in [("", forecast.player), ("house.", forecast.house)][: forecast.players]:
        for name, note in record.notes.items():
            if note.startswith(("out of reach", "infinite")):
                reasons.setdefault(note, []).append(owner + name)
    for note, names in reasons.items():
        yield Note(f"{listed(names, most=4)}: {note.removesuffix('.')}.")
    if forecast._exact:
        figures = vars(forecast.player) | {f"quantile {k}": x for k, x in forecast.player.quantiles.items()}
        texts = {name: fraction(figure, long=True) for name, figure in figures.items()}
        yield from (
            Note(f"{name} = {text}") for name, text in texts.items() if len(text) > _LONGEST_IN_A_TABLE
        )
    aside = ", the normal approximation aside" * bool(forecast.normal)
    yield Note(f"Before rounding, no chance is off by more than {forecast.error_bound:.2g}{aside}.")
