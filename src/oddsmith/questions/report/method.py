"""Gathers the figures of a PAR sheet: analyzes the game, simulates it, and compares the two."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsmith.errors import Fault
from oddsmith.model.game import Game, Program, program_of
from oddsmith.model.values import Table
from oddsmith.presentation.records import estimate, quantity, record_fields
from oddsmith.probability.figures import Missing, Quantity
from oddsmith.probability.sampled import Estimate, Sampled, Sampling, linear
from oddsmith.questions.analyze.measures import OF_A_TALLY
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.analyze.slots.method import Z, analyze_slot, reels_behind
from oddsmith.questions.knowledge import choices_of, long_run_of
from oddsmith.questions.nets.counts import expressions
from oddsmith.questions.nets.played_round import played_round
from oddsmith.questions.nets.sampled import (
    FEWEST,
    SampledNet,
    not_listed,
    usual_size,
    within_patience,
)
from oddsmith.questions.options import PlayOptions
from oddsmith.questions.report import provenance
from oddsmith.questions.report.answer import Report
from oddsmith.questions.report.counts import Counts
from oddsmith.questions.report.cross_check import cross_checks, verdict_of
from oddsmith.questions.report.features.rows import feature_rows
from oddsmith.questions.report.features.sampled import probed, sampled_figures
from oddsmith.questions.report.many_rounds import FlatPlay
from oddsmith.questions.report.options import Request
from oddsmith.questions.report.requirements import requirements
from oddsmith.questions.report.results import DISAGREES, MET, ReportedWager, SampledWager
from oddsmith.questions.report.sampled import sampled_nets, sampled_wager
from oddsmith.questions.simulate.answer import Simulation
from oddsmith.questions.simulate.method import simulate_play
from oddsmith.questions.wager_choice import select_wagers
from oddsmith.sampling.scripts import RoundScript

_ROUNDS = 1_000_000
"""Those of a simulation that only checks the figures."""
_OF_THE_TRADE = ("volatility_index", "top_award", "top_award_probability", "top_award_one_in")
"""The figures that are taken from the analysis of a slot, which works for any wager."""
_NO_TOP = Missing.out_of_reach("a sample cannot show the top award, or how rare it is")


def report_on(game: Game, request: Request, version: str) -> Report:
    """The report. What is too large to count is taken from the simulation, with a warning."""
    program, contents = program_of(game), provenance.contents_of(game)
    names = select_wagers(program, request.wagers)
    counts = Counts(game, names)
    if (request.rounds or FEWEST) < FEWEST and (counts.to_sample or counts.to_probe):
        counts.warnings.append(f"no figure was sampled, since that takes at least {FEWEST:,} rounds.")
        counts.to_sample, counts.to_probe = [], []
    simulation, analysis = _simulation(game, request, counts), counts.analysis
    sampling = Sampling(simulation.rounds_played, simulation.seed)
    wagers = Table(_reported(program, names, counts, simulation, sampling))
    checks = cross_checks(analysis, simulation, counts.to_sample)
    held = tuple(requirements({name: program.wagers[name] for name in names}, wagers, request))
    return Report(
        name=game.name,
        currency=game.currency,
        version=version,
        sha256=provenance.sha256(contents.values()),
        files=Table({name: provenance.sha256([content]) for name, content in contents.items()}),
        settings=Table(provenance.settings_of(game)),
        seed=simulation.seed,
        rounds=simulation.rounds_played,
        sample=sampling if counts.to_sample or counts.to_probe else None,
        z=Z,
        wagers=wagers,
        checks=checks,
        requirements=held,
        verdict=verdict_of(checks),
        passed=verdict_of(checks) != DISAGREES and all(each.verdict == MET for each in held),
        choices=choices_of(game),
        long_run=long_run_of(game),
        warnings=tuple(dict.fromkeys([*counts.warnings, *simulation.warnings])),
        analysis=analysis,
        simulation=simulation,
        _reels=counts.reels,
        _game=game,
        _request=request,
    )


def _simulation(game: Game, request: Request, counts: Counts) -> Simulation:
    """One player with credit, whatever `[play]` says, so that every round is played.

    The features of the wagers `to_probe` are counted too. Their wins are not, if the round fails without one.
    A measure that reads a tally is left out: it has no long run to check, and ever new values.
    """
    to_sample, to_probe = counts.to_sample, counts.to_probe
    known = counts.analysis.measures if counts.analysis else {}
    tallied = {name for name, measure in known.items() if quantity(measure, "mean") == OF_A_TALLY}
    measures = {name: x for name, x in program_of(game).measures.items() if name not in tallied}

    def play(rounds: int, *, has_wins: bool = True) -> Simulation:
        program = probed(program_of(game), to_probe, has_wins=has_wins) if to_probe else program_of(game)
        staking = "flat" if game.wagers else None
        options = PlayOptions(rounds, 1, "none", staking, max_bet="none", target="none", stop=(), track=())
        try:
            played = replace(game, _program=replace(program, measures=measures))
            simulation = simulate_play(played, request.wagers, options, request.running, False)
        except Fault:
            if to_probe and has_wins:
                return play(rounds, has_wins=False)
            raise
        if simulation.partial:
            raise KeyboardInterrupt
        return simulation

    if request.rounds or not to_sample:
        return play(request.rounds or _ROUNDS)
    return within_patience(
        play, usual_size(RoundScript(game, to_sample, True, played_round)), counts.warnings
    )


def _reported(
    program: Program, names: Sequence[str], counts: Counts, simulation: Simulation, sampling: Sampling
) -> Iterator[tuple[str, ReportedWager]]:
    """The figures of each wager. Those with the same distribution share their forecasts."""
    alike: dict[Hashable, FlatPlay] = {}
    for name in names:
        wager, counted, listing = program.wagers[name], counts.wagers.get(name), counts.listings.get(name)
        if name in counts.to_sample:
            nets = sampled_nets(name, wager, simulation, sampling, counts.warnings)
            play = FlatPlay(net := SampledNet(nets, listing), wager.stake)
            counts.warnings += [*([not_listed(name, listing)] if listing else []), *net.cautions(name)]
            one_round = sampled_wager(name, wager, nets, simulation, counted)
        elif counted and listing and program.state:
            play, one_round = FlatPlay(listing, wager.stake, long_run_sd=_long_run_sd(counted)), None
        elif listing:
            play, one_round = FlatPlay(listing, wager.stake), None
            play = alike.setdefault(play.key, play)
        else:
            continue
        exact = counts.of_features[name]
        seen = {
            x: sampled_figures(simulation._answers, name, x, sampling)
            for x in exact
            if name in counts.to_probe
        }
        yield (
            name,
            ReportedWager(
                **_figures(counted, one_round, play),
                label=wager.label,
                stake=wager.stake,
                confidence=play.confidence,
                features=tuple(feature_rows(wager, counts.features, exact, seen)),
                one_round=one_round,
                _is_slot=bool(reels_behind(expressions(wager)[0], program.script)),
            ),
        )


def _long_run_sd(wager: WagerResult) -> Quantity:
    sd = wager.long_run_sd
    return Fraction(sd) if isinstance(sd, float) else quantity(wager, "long_run_sd")


def _figures(counted: WagerResult | None, sampled: SampledWager | None, play: FlatPlay) -> dict[str, Any]:
    """The figures that a sheet leads with, and the risk of ruin."""
    figures: dict[str, Estimate] = dict.fromkeys(_OF_THE_TRADE, _NO_TOP)
    if counted:
        slot = analyze_slot(counted)
        figures = {"rtp": quantity(counted, "rtp"), **{name: quantity(slot, name) for name in _OF_THE_TRADE}}
    if sampled:
        figures["rtp"] = estimate(sampled, "rtp")
        if isinstance(sampled.sd_per_stake, Sampled | None):
            figures["volatility_index"] = linear(estimate(sampled, "sd_per_stake"), Z)
    fields = record_fields(**figures, ruin=play.ruin)
    return fields | {"ruin": ()} if isinstance(play.ruin, Missing) else fields
