"""A simulation as a document: the rounds' outcomes, then how the players ended, then how it ran."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from oddsmith.advice import Text
from oddsmith.forecasting.outlooks import LEVELS
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet, SheetBlock
from oddsmith.presentation.numbers import Money, Shown, chance, counted, percent, read
from oddsmith.questions.forecast.results import TrackResult
from oddsmith.questions.forecast.text import CHANCES, chances_that_apply
from oddsmith.questions.forecast.tracks import level_label, track_sentences, written
from oddsmith.questions.simulate import sentences
from oddsmith.questions.simulate.counts import of_rounds
from oddsmith.questions.simulate.memory import TOO_FEW_PLAYS
from oddsmith.questions.simulate.results import SimulationFigures

_MARGINS = '"Give or take" and ± are one standard error. They leave out rare results that did not come up.'
_WITH_STATE = "Rounds depend on each other here, so the standard errors come from the means of long batches."
_LONG_RUN = " Each play begins in the starting state, so a short one need not match the long run."


def explain(simulation: SimulationFigures) -> Sheet:
    sheet: Sheet = []
    if simulation.partial:
        sheet.append(Answer(f"Partial: stopped after {counted(simulation.rounds_played, 'round')}."))
    sheet += [*of_rounds(simulation), *_players(simulation), *of_tracks(simulation)]
    sheet += map(Note, sentences.how_it_ran(simulation))
    if simulation.rounds_played > 1:
        sheet.append(Note(_MARGINS))
    if simulation._has_state:
        sheet.append(Note(_WITH_STATE + _LONG_RUN * bool(simulation.analysis)))
    figures = (*simulation.wagers.values(), *simulation.measures.values())
    if any(x.notes.get("standard_error") == TOO_FEW_PLAYS.reason for x in figures):
        sheet.append(Note(Text("Some figures have no ±: ", TOO_FEW_PLAYS.reason, ".")))
    return sheet


def _players(simulation: SimulationFigures) -> Iterator[SheetBlock]:
    money = Money(simulation.currency)
    yield from map(Answer, sentences.of_players(simulation, money))
    if simulation.players * simulation.repeats_finished > 1:
        yield from (_chances(simulation), _amounts(simulation, money))


def of_tracks(simulation: SimulationFigures) -> Iterator[SheetBlock]:
    """The tracks in words, and then in a grid beside the forecast."""
    tracks, known = simulation.tracks, simulation.forecast.tracks if simulation.forecast else {}
    if simulation.players * simulation.repeats == 1:
        yield from map(Answer, sentences.of_one_players_tracks(simulation))
    elif tracks:
        yield from map(Answer, track_sentences(simulation, tracks))
        figures = {"mean": "mean", "standard_error": "±", "sd": "standard deviation"}
        figures |= {f"quantiles.{level}": level_label(level) for level in LEVELS}
        columns = [
            Column(heading, [_cell(simulation, text, track, name) for name in figures])
            for text in tracks
            for heading, track in ((text, tracks[text]), ("Forecast", known.get(text)))
        ]
        yield Grid.of(Column("Tracked", list(figures.values()), "<"), *columns)


def _cell(simulation: SimulationFigures, text: str, track: TrackResult | None, name: str) -> str:
    figure = read(track, name) if track and hasattr(track, name.partition(".")[0]) else None
    return "" if figure is None else written(simulation, text, figure)


def _chances(simulation: SimulationFigures) -> Grid:
    """How often players and tables ended each way, with binomial standard errors, beside the forecast."""

    def side_of(name: str) -> str:
        return "player" if hasattr(simulation.player, name) else "house"

    tables = simulation.repeats_finished
    names = [name for name in chances_that_apply(simulation) if tables > 1 or side_of(name) == "player"]
    seen, known = (
        [read(getattr(result, side_of(name)), name) if result else None for name in names]
        for result in (simulation, simulation.forecast)
    )
    tries = (tables * (simulation.players if side_of(name) == "player" else 1) for name in names)
    errors = (
        math.sqrt(share * (1 - share) / n) if isinstance(share, float | Fraction) else 0
        for share, n in zip(seen, tries, strict=True)
    )
    return Grid.of(
        Column("How often", [CHANCES[name] for name in names], "<"),
        Column("Observed", list(map(chance, seen))),
        Column("±", [percent(error) if error else "" for error in errors]),
        Column("Forecast", ["" if figure is None else chance(figure) for figure in known]),
    )


def _amounts(simulation: SimulationFigures, money: Money) -> Grid:
    """The mean and quantiles of the final money, beside the forecast."""
    signed = partial(money, signed=True)

    def both(
        heading: str, side: str, mean: str, table: str, show: Callable[[Shown], str]
    ) -> Iterator[Column]:
        names = [mean, *(f"{table}.{level}" for level in LEVELS)]
        for title, result in ((heading, simulation), ("Forecast", simulation.forecast)):
            figures = (read(getattr(result, side), name) if result else None for name in names)
            yield Column(title, ["" if figure is None else show(figure) for figure in figures])

    if simulation.share is None:
        columns = [*both("A player's net", "player", "mean_net", "quantiles", signed)]
    else:
        columns = [*both("Wealth", "player", "mean_wealth", "wealth_quantiles", money)]
    if simulation.players > 1 and simulation.repeats_finished > 1:
        columns += both("The house's net", "house", "mean_net", "quantiles", signed)
    return Grid.of(Column("At the end", ["mean", *map(level_label, LEVELS)], "<"), *columns)
