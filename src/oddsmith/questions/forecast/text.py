"""The printed form of a forecast: the opening sentences, then tables of the figures, then notes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from oddsmith.advice import Infinite, OutOfReach, Resample, Text
from oddsmith.errors import listed
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet, sampling_note
from oddsmith.presentation.numbers import Money, Shown, chance, decimal, fraction, general, percent, read
from oddsmith.presentation.records import Record
from oddsmith.questions.forecast.sentences import answers, setting
from oddsmith.questions.forecast.tracks import level_label, track_grid, track_notes

if TYPE_CHECKING:
    from oddsmith.questions.forecast.results import ForecastFigures, Setting

_LONGEST_IN_A_TABLE = 40
CHANCES = {
    "p_ahead": "a player ends ahead",
    "p_even": "a player ends even",
    "p_behind": "a player ends behind",
    "p_ruin": "a player is ruined",
    "p_target": "a player reaches the target",
    "p_stop": "a stop ends the play",
    "p_beats_pool": "a given player beats the pool",
    "p_any_beats_pool": "some player beats the pool",
    "p_all_players_lose": "every player ends behind",
    "p_loses": "the house loses",
}
_NORMAL = "Normal approximation"


def explain(forecast: ForecastFigures) -> Sheet:
    money = Money(forecast.currency)
    grids = [_chances(forecast), _amounts(forecast, money), Grid.of_facts(_workings(forecast, money))]
    numbers = {text: track for text, track in forecast.tracks.items() if not track.is_truth}
    tracks = [track_grid(forecast, numbers)] if numbers else []
    reasons = [*_reasons(forecast), *track_notes(forecast.tracks)]
    if forecast._ending is None:
        return [*map(Answer, answers(forecast)), *_setting(forecast), *reasons]
    return [
        *map(Answer, answers(forecast)),
        *_setting(forecast),
        *(grid for grid in (*grids, *tracks) if grid.rows),
        *reasons,
        *_long_fractions(forecast),
        *_accuracy(forecast, has_normal=_NORMAL in grids[0].heading),
    ]


def _accuracy(forecast: ForecastFigures, *, has_normal: bool) -> Iterator[Note]:
    if forecast.error_bound is not None:
        aside = ", the normal approximation aside" * has_normal
        yield Note(
            f"Before rounding, no chance is off by more than {general(forecast.error_bound, 2)}{aside}."
        )
    if forecast.sample and forecast._sampled:
        yield from (sampling_note(forecast.sample), Note(Text(Resample(**vars(forecast.sample)))))
        if forecast.bankroll is not None:
            worst = Money(forecast.currency)(forecast._sampled.sample.seen.values[0], signed=True)
            yield Note(f"A bankroll must cover {worst} on the stake, the worst result in the sample.")


def _setting(forecast: ForecastFigures) -> Iterator[Note]:
    yield Note(setting(forecast))
    if forecast.players > 1:
        yield Note("Each player draws separately, from full equipment. They share no throw, spin or deal.")


def chances_that_apply(play: Setting) -> list[str]:
    """The names of the chances that are worth showing, given the players, bankroll and target."""
    idle = set()
    if play.players == 1:
        idle |= {"p_beats_pool", "p_any_beats_pool", "p_all_players_lose", "p_loses"}
    if play.bankroll is None:
        idle |= {"p_ruin", "p_beats_pool", "p_any_beats_pool"}
    if play.target is None:
        idle.add("p_target")
    if not play.stops:
        idle.add("p_stop")
    return [name for name in CHANCES if name not in idle]


def _chances(forecast: ForecastFigures) -> Grid:
    names = chances_that_apply(forecast)
    found = [read(forecast.player if hasattr(forecast.player, x) else forecast.house, x) for x in names]
    rough = [read(forecast.normal, name) if hasattr(forecast.normal, name) else None for name in names]
    return Grid.of(
        Column("The chance that", [CHANCES[name] for name in names], "<"),
        Column("Is", list(map(chance, found))),
        Column("Exactly", list(map(_short, found))),
        Column(_NORMAL, ["" if figure is None else chance(figure) for figure in rough]),
    )


def _amounts(forecast: ForecastFigures, money: Money) -> Grid:
    levels = list(forecast.player.quantiles)

    def column(heading: str, record: Record, show: Callable[[Shown], str], of: str = "net") -> Column:
        table = "quantiles" if of == "net" else "wealth_quantiles"
        names = [f"mean_{of}", *(f"{table}.{level}" for level in levels)]
        return Column(heading, [show(read(record, name)) for name in names])

    signed = partial(money, signed=True)
    columns = [column("A player's net", forecast.player, signed), column("Exactly", forecast.player, _short)]
    if forecast.bankroll is not None:
        columns.append(column("Wealth", forecast.player, money, of="wealth"))
    if forecast.players > 1:
        columns.append(column("The house's net", forecast.house, signed))
    return Grid.of(Column("At the end", ["mean", *map(level_label, levels)], "<"), *columns)


def _workings(forecast: ForecastFigures, money: Money) -> Iterator[tuple[str, str]]:
    player, growth, needed = forecast.player, forecast.growth, forecast.thresholds
    if (sd := read(player, "sd_net")) is not None:
        yield "Standard deviation", money(sd)
    if needed:
        goals = {"be ahead": needed.wins_to_be_ahead}
        if forecast.players > 1:
            goals["beat the pool"] = needed.wins_to_beat_pool
        counts = [f"{wins:,} to {goal}" for goal, wins in goals.items() if wins is not None]
        if counts and forecast.normal:
            usual = f"{decimal(forecast.normal.mean_wins)} ± {decimal(forecast.normal.sd_wins)}"
            yield "Wins needed", f"{listed(counts)}, where the mean ± sd is {usual}"
    if growth and growth.arithmetic_mean is not None:
        mean, typical = (decimal(x, digits=6) for x in (growth.arithmetic_mean, growth.geometric_mean))
        heading = "Growth in a round" if forecast.max_bet is None else "Growth below the limit"
        yield heading, f"the mean ×{mean}, the typical player ×{typical} (the geometric mean)"
    if growth and growth.kelly_fraction:
        yield (
            "Kelly fraction",
            f"{percent(growth.kelly_fraction)}, for a log growth of {decimal(growth.kelly_rate)} a round",
        )


def _short(figure: Shown) -> str:
    """The exact fraction for a table's cell, or a pointer to the notes if it is too long."""
    return text if len(text := fraction(figure, long=True)) <= _LONGEST_IN_A_TABLE else "(below)"


def _reasons(forecast: ForecastFigures) -> Iterator[Note]:
    """Why the figures that would apply are missing, with each reason said once."""
    sides = [forecast.player] if forecast.players == 1 else [forecast.player, forecast.house]
    notes = [pair for side in sides for pair in side.notes.items()]
    names: dict[str, list[str]] = {}
    for name, note in notes:
        if isinstance(note, OutOfReach | Infinite):
            names.setdefault(note if note.endswith(".") else note + ".", []).append(name)
    for note, missing in names.items():
        if all(name in CHANCES for name in missing):
            events = listed(f"that {CHANCES[name]}" for name in missing)
            yield Note(Text("Each of the chances" if missing[1:] else "The chance", f" {events} is ", note))
        else:
            yield Note(Text("A figure that is missing is ", note))


def _long_fractions(forecast: ForecastFigures) -> Iterator[Note]:
    """The exact fractions that were too long for the tables."""
    if forecast._exact:
        figures = vars(forecast.player) | {f"quantile {k}": x for k, x in forecast.player.quantiles.items()}
        figures |= {f"mean of {text}": track.mean for text, track in forecast.tracks.items()}
        texts = {name: fraction(figure, long=True) for name, figure in figures.items()}
        yield from (
            Note(f"{name} = {x}")
            for name, x in texts.items()
            if len(x) > _LONGEST_IN_A_TABLE or (x and name.startswith("mean of"))
        )
