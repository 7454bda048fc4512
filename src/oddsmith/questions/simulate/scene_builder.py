"""From what was played to the scene that its charts show."""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from oddsmith.presentation.rows import distribution_of
from oddsmith.probability.floats.listings import gathered
from oddsmith.questions.forecast.sentences import setting
from oddsmith.questions.simulate.answer import Simulation
from oddsmith.questions.simulate.paths import last_points
from oddsmith.questions.simulate.preparation import Preparation, has_two_results
from oddsmith.questions.simulate.scene import Scene, Spread, Trail
from oddsmith.questions.wager_choice import title_of
from oddsmith.sampling.arrays import ExactArray
from oddsmith.sampling.bankrolls import Purse
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.ledgers import Ledger


def scene_of(simulation: Simulation, prepared: Preparation, ledger: Ledger) -> Scene:
    plan, purse, endings, name = prepared.plan, ledger.job.purse, ledger.endings, prepared.wager or ""
    has_two = has_two_results(plan.net)
    if prepared.net is None and ledger.rounds:
        plan = replace(plan, net=distribution_of(simulation.wagers[name].distribution))
        has_two = has_two_results(plan.net) and plan.net.values[0] <= 0 < plan.net.values[1]
    tables = [0, *(min(mark, endings.counts["tables"]) for mark in endings.takings)]
    return Scene(
        title=title_of(prepared.game, name),
        currency=simulation.currency,
        setting=setting(simulation),
        plan=plan,
        is_counted=prepared.net is not None,
        repeats=simulation.repeats,
        seed=simulation.seed,
        is_partial=simulation.partial,
        trails=[_trail(rows, purse) for rows in ledger.trails() if len(rows) > 1 or not simulation.partial],
        last_points=last_points(ledger),
        endings=_spread(endings, purse),
        wins=Spread(endings.wins.values.astype(float), endings.wins.counts.astype(float))
        if has_two
        else None,
        house=Trail(np.array(tables, float), np.array([0.0, *accumulate(endings.takings.values())])),
    )


def _trail(rows: ExactArray, purse: Purse) -> Trail:
    heights = purse.heights(purse.keys(rows[:, 1], rows[:, 2]))
    has_nothing = (rows[:, 1] == 0) & (purse.terms.share is not None)
    return Trail(rows[:, 0].astype(float), np.where(has_nothing, -np.inf, heights))


def _spread(endings: Endings, purse: Purse) -> Spread:
    heights, counts = purse.heights(endings.players.values), endings.players.counts
    if with_nothing := endings.counts["players"] - counts.sum():
        heights, counts = np.append(-np.inf, heights), np.append(with_nothing, counts)
    return Spread(*gathered(heights, counts.astype(float)))
