"""How `simulate` is computed: prepare a job, run it on the sampler, and turn its totals into figures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import localcontext
from typing import Any

from oddsmith.advice import SlowPlay, Text
from oddsmith.errors import keeping
from oddsmith.forecasting.plans import Plan
from oddsmith.model.game import Game, program_of
from oddsmith.model.values import Table
from oddsmith.presentation.estimates import float_fields, within_tolerance
from oddsmith.presentation.numbers import Money, counted
from oddsmith.presentation.records import record_fields
from oddsmith.probability.figures import Missing
from oddsmith.probability.numbers import WIDE, Number
from oddsmith.questions.forecast.answer import Forecast
from oddsmith.questions.forecast.plans import setting_of
from oddsmith.questions.forecast.sections import record_of
from oddsmith.questions.knowledge import FOR_ONE_ROUND, choices_of
from oddsmith.questions.options import PlayOptions
from oddsmith.questions.simulate import paths, players
from oddsmith.questions.simulate.answer import Simulation
from oddsmith.questions.simulate.observations import Observer
from oddsmith.questions.simulate.options import RunOptions
from oddsmith.questions.simulate.preparation import NO_WAGER, Preparation
from oddsmith.questions.simulate.scene_builder import scene_of
from oddsmith.sampling.scheduler import run_job
from oddsmith.sampling.scripts import NET
from oddsmith.sampling.totals import RunTotals


def simulate_play(
    game: Game, chosen: Sequence[str], options: PlayOptions, running: RunOptions, exact: bool
) -> Simulation:
    """Simulate the `chosen` wagers, or all if none is named, and write the paths if they were asked for."""
    with localcontext(WIDE):
        prepared = Preparation(game, chosen, options, running)
        if running.paths:
            paths.check_size(prepared.job)
        forecast = prepared.quick_forecast()
        totals = _played(prepared, running)
        simulation = _simulation(prepared, totals, forecast, exact)
        if running.paths:
            with keeping(simulation):
                paths.write(running.paths, simulation.table("paths"))
        return simulation


def _played(prepared: Preparation, running: RunOptions) -> RunTotals:
    """Run the job. If play does not bear out an assumed worst net, count the nets and run again."""
    totals = run_job(prepared.job, running.threads, running.scheduler)
    if not prepared.assumes_the_worst or (seen := _worst_seen(totals)) == prepared.plan.worst:
        return totals
    if not totals.is_partial and prepared.count_in_full():
        return _played(prepared, running)
    if seen is not None and seen < prepared.plan.worst:
        raise prepared.unknown_worst()
    return totals


def _worst_seen(totals: RunTotals) -> Number | None:
    return min((answer[NET] for observable, answer in totals.counts if observable == 0), default=None)


def _simulation(
    prepared: Preparation, totals: RunTotals, forecast: Forecast | Missing, exact: bool
) -> Simulation:
    game, plan, job = prepared.game, prepared.plan, totals.job
    observer = Observer.of(totals, exact, is_counted=not isinstance(prepared.analysis, Missing))
    program = program_of(game)
    wagers, measures = (prepared.names, game.measures) if totals.rounds else ((), ())
    simulation = Simulation(
        **record_fields(
            **setting_of(game, plan, prepared.play),
            **(
                _endings(plan, totals, exact)
                if prepared.wager
                else dict.fromkeys(["player", "house"], NO_WAGER)
            ),
            forecast=forecast,
            analysis=prepared.analysis,
            wager=prepared.wager or NO_WAGER,
        ),
        repeats=job.repeats,
        seed=job.seed,
        rounds_played=totals.rounds,
        rounds_per_second=totals.rounds / totals.seconds,
        partial=totals.is_partial,
        compiled=not job.why_not_compiled,
        wagers=Table({name: observer.wager(name, program.wagers[name]) for name in wagers}),
        measures=Table({name: observer.measure(name, program.measures[name]) for name in measures}),
        tracks=observer.tracks(plan.tracks),
        repeats_finished=totals.endings.counts["tables"],
        choices=choices_of(game, FOR_ONE_ROUND * (plan.bankroll is not None or plan.target is not None)),
        warnings=(*prepared.warnings, *_warnings(prepared, totals)),
        _exact=exact,
        _limits=game.limits,
        _answers=observer.answers,
        _job=job,
        _has_state=bool(program.state),
        _has_failed=bool(totals.failure),
        _scene=None,
    )
    return (
        replace(simulation, _scene=scene_of(simulation, prepared, totals)) if prepared.wager else simulation
    )


def _endings(plan: Plan, totals: RunTotals, exact: bool) -> dict[str, Any]:
    """The records `player` and `house`, or the reason why they are missing."""
    finders = {"player": players.of_players, "house": players.of_the_house}
    if not totals.endings.counts:
        return dict.fromkeys(finders, Missing("the run was stopped before any table of players had finished"))
    found = {side: find(plan, totals.job.bankrolls, totals.endings) for side, find in finders.items()}
    return {
        side: record_of(
            side, float_fields(within_tolerance(figures, "Use fewer repeats."), exact=exact, judged=True)
        )
        for side, figures in found.items()
    }


def _warnings(prepared: Preparation, totals: RunTotals) -> Iterator[str]:
    if totals.is_partial:
        yield f"these figures are partial: {totals.failure or 'the run was stopped before its end.'}"
    if why := totals.job.why_not_compiled:
        yield Text(SlowPlay(why, in_all_rounds=True))
    for reason in sorted(totals.replayed):
        yield Text(SlowPlay(reason, in_all_rounds=False))
    if prepared.assumes_the_worst and _worst_seen(totals) != prepared.plan.worst:
        worst = Money(prepared.game.currency)(prepared.plan.worst, signed=True)
        yield (
            f"each bankroll had to cover {worst}, the worst result in the pay table. It never came up, "
            "and the wager was not counted to see whether it can."
        )
    if doubted := max(totals.endings.counts[f"doubted_{kind}"] for kind in ("players", "tables")):
        effect = "That counts as equal" if prepared.plan.share is None else "The chances' bounds allow for it"
        yield (
            f"{counted(doubted, 'time')}, a player's money came within rounding of the start, pool, target "
            f"or table limit. {effect}."
        )
