"""A simulation as a document: the rounds' outcomes, then how the players ended, then how it ran."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from oddsmith.forecasting.outlooks import LEVELS
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet, SheetBlock
from oddsmith.presentation.numbers import Money, Shown, chance, counted, percent, read
from oddsmith.questions.forecast.text import CHANCES, chances_that_apply, level_label
from oddsmith.questions.simulate import sentences
from oddsmith.questions.simulate.counts import of_measures, of_wagers
from oddsmith.questions.simulate.results import SimulationFigures

_MARGINS = '"Give or take" and ± are one standard error. They leave out rare results that did not come up.'


def explain(simulation: SimulationFigures) -> Sheet:
    sheet: Sheet = []
    if simulation.partial:
        sheet.append(Answer(f"Partial: stopped after {counted(simulation.rounds_played, 'round')}."))
    sheet += [*of_wagers(simulation), *of_measures(simulation), *_players(simulation)]
    sheet += map(Note, sentences.how_it_ran(simulation))
    if simulation.rounds_played > 1:
        sheet.append(Note(_MARGINS))
    return sheet


def _players(simulation: SimulationFigures) -> Iterator[SheetBlock]:
    money = Money(simulation.currency)
    yield from map(Answer, sentences.of_players(simulation, money))
    if simulation.players * simulation.repeats_finished > 1:
        yield from (_chances(simulation), _amounts(simulation, money))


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
