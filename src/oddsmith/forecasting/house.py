"""The house's side: the players' nets added up, with the sign changed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from oddsmith.forecasting.endings import Ending
from oddsmith.forecasting.outlooks import LEVELS, QUANTILES, Figures, Outlook, are_sharp, within_reach
from oddsmith.forecasting.players import plays_to_the_end
from oddsmith.forecasting.pooling import Pool, pool_of
from oddsmith.forecasting.stakings import Flat
from oddsmith.numerics.estimates import TOLERANCE, Estimate, at_least_once
from oddsmith.probability.figures import Missing


def p_loses(outlook: Outlook) -> Figures:
    def is_enough(figures: Figures) -> bool:
        chance = figures["p_loses"]
        is_close = isinstance(chance, Estimate) and chance.error < TOLERANCE / 2
        return are_sharp(figures) or (outlook.plan.share is not None and is_close)

    return _of_pool(outlook, ("p_loses",), lambda pool: {"p_loses": pool.p_ahead()}, is_enough)


def amounts(outlook: Outlook) -> Figures:
    """The quantiles of the house's net. Its worst nights are the players' best."""

    def find(pool: Pool) -> Figures:
        nets = {f"quantiles.{level}": pool.quantile(1 - Fraction(level)) for level in LEVELS}
        return {name: net if isinstance(net, Missing) else -net for name, net in nets.items()}

    return _of_pool(
        outlook, QUANTILES, find, lambda found: outlook.plan.share is not None or are_sharp(found)
    )


def from_the_player(player: Figures, players: int) -> Figures:
    """The figures that follow at once from one player's."""

    rules: dict[str, tuple[str, Callable[[Estimate], Estimate]]] = {
        "mean_net": ("mean_net", lambda mean: mean * -players),
        "p_behind": ("p_all_players_lose", lambda chance: _always(chance, players)),
        "p_beats_pool": ("p_any_beats_pool", partial(at_least_once, tries=players)),
    }
    return {
        name: figure if isinstance(figure := player[own], Missing) else rule(Estimate.of(figure))
        for own, (name, rule) in rules.items()
        if own in player
    }


def _always(chance: Estimate, tries: int) -> Estimate:
    return chance.map(lambda p: p**tries)


def _of_pool(
    outlook: Outlook,
    names: tuple[str, ...],
    find: Callable[[Pool], Figures],
    is_enough: Callable[[Figures], bool],
) -> Figures:
    plan = outlook.plan
    if plan.players > 1 and plan.rounds and isinstance(outlook.staking, Flat) and plays_to_the_end(outlook):
        # Many players are then just one, who plays all their rounds.
        outlook = Outlook(
            replace(plan, rounds=plan.rounds * plan.players, players=1, bankroll=None, target=None)
        )

    def read(ending: Ending) -> Figures:
        return within_reach(names, lambda: find(pool_of(ending, outlook.plan.players)))

    found = outlook.finest(read, is_enough)
    if names == QUANTILES and outlook.plan.players == 1 and not are_sharp(found) and outlook.tie_breaker:
        found = read(outlook.tie_breaker)
    return dict.fromkeys(names, outlook.failure) | found
