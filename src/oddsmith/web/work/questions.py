"""What pages ask of the API."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from oddsmith import api
from oddsmith.analysis.answers import Result, sheet_of
from oddsmith.analysis.one_round import Analysis
from oddsmith.analysis.sheets import Answer, Sheet
from oddsmith.analysis.simulations import counts
from oddsmith.charts.chart import Chart
from oddsmith.errors import OddsmithError, UsageError
from oddsmith.limits import Limits
from oddsmith.web.work.sources import Source, loaded

_NEAR_ENOUGH = Context(prec=10)


@dataclass(frozen=True)
class Reply:
    sheet: Sheet
    warnings: Sequence[str] = ()
    chart: Chart | None = None


@lru_cache(maxsize=1)
def _analysis(source: Source, wager: str | None) -> Analysis:
    return api.analyze(loaded(source), wager=wager or ())


def working(source: Source, wager: str | None) -> Reply:
    analysis = _analysis(source, wager)
    return Reply(sheet_of(analysis), analysis.warnings)


def chances(source: Source, wager: str | None, chart: str) -> Reply:
    """It is asked apart from the working, which for a slot is far quicker."""
    return Reply([], chart=_analysis(source, wager).plot(chart=chart))


def fair(source: Source, wager: str | None, param: str) -> tuple[Fraction, str]:
    """The value, to ten digits if it is irrational, and the sentence that gives it."""
    solution = api.solve(loaded(source), param, wager=wager or ())
    if (value := solution.value) is None:
        raise UsageError(f"the fair value is {solution.notes['value']}")
    if not isinstance(value, Fraction):
        value = Fraction(_NEAR_ENOUGH.create_decimal(float(value)))
    return value, next(block.text for block in sheet_of(solution) if isinstance(block, Answer))


def played(source: Source, wager: str | None, rounds: int, players: int, seed: int, chart: str) -> Reply:
    """With one seed, more rounds or more players leave what was played before as it was."""
    game = loaded(source)
    run = api.simulate(game, wager=wager or (), rounds=rounds, players=players, seed=seed, threads=1)
    sheet = list(counts.of_wagers(run))
    if run.staking != "flat":  # Its sentence is about a flat stake, and may tell of gains as the lines fall.
        sheet = [block for block in sheet if not isinstance(block, Answer)]
    sheet += counts.of_measures(run)
    return Reply(sheet, run.warnings, run.plot(chart=chart) if game.wagers else None)


def forecast(source: Source, wager: str | None, play: Mapping[str, str]) -> Reply:
    return _with_any_chart(api.forecast(loaded(source), wager=wager or (), **play))  # type: ignore[arg-type]


def surface(source: Source, wager: str | None, play: Mapping[str, str], vary: list[str], show: str) -> Reply:
    sweep = api.sweep(loaded(source), vary=vary, show=show, wager=wager or (), **play)  # type: ignore[arg-type]
    return Reply([], sweep.warnings, sweep.plot())


def dice(notations: Sequence[str], chart: str, limits: Limits) -> Reply:
    return _with_any_chart(api.dice(*notations, limits=limits), chart)


def par_sheet(source: Source, wager: str | None, suffix: str) -> bytes:
    with TemporaryDirectory() as folder:
        api.report(loaded(source), out=(file := Path(folder, f"sheet{suffix}")), wager=wager or ())
        return file.read_bytes()


def _with_any_chart(result: Result, chart: str | None = None) -> Reply:
    """The figures are not lost for want of their chart."""
    try:
        return Reply(sheet_of(result), result.warnings, result.plot(chart=chart))  # type: ignore[attr-defined]
    except OddsmithError as error:
        return Reply(sheet_of(result), [*result.warnings, error.message])
