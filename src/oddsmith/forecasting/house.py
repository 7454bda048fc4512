"""The house's side: the players' nets added up, with the sign changed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from oddsmith.errors import LimitError
from oddsmith.forecasting.endings import Ending, Exact
from oddsmith.forecasting.outlooks import LEVELS, QUANTILES, Figures, Outlook, are_sharp, within_reach
from oddsmith.forecasting.players import plays_to_the_end
from oddsmith.forecasting.pooled_net import Pool, exact_pool, pool_of
from oddsmith.forecasting.stakings import Flat
from oddsmith.limits import meter
from oddsmith.probability.figures import Missing
from oddsmith.probability.floats.estimates import TOLERANCE, Estimate, Known, Tie, at_least_once

FROM_CHANCES, FROM_MEANS = ("p_all_players_lose", "p_any_beats_pool"), ("mean_net",)

_QUICK_SHARE, _TIE_SHARE = 0.001, 0.01


def outlook_to_pool(outlook: Outlook) -> Outlook:
    """What `p_loses` and `amounts` take. Flat players who never stop are one, who plays all their rounds."""
    plan = outlook.plan
    if plan.players > 1 and plan.rounds and isinstance(outlook.staking, Flat) and plays_to_the_end(outlook):
        rounds = plan.rounds * plan.players
        return Outlook(replace(plan, rounds=rounds, players=1, bankroll=None, target=None))
    return outlook


def p_loses(outlook: Outlook) -> Figures:
    def is_enough(figures: Figures) -> bool:
        chance = figures["p_loses"]
        is_close = isinstance(chance, Estimate) and chance.error < TOLERANCE / 2
        return are_sharp(figures) or (outlook.plan.share is not None and is_close)

    return _of_pool(outlook, ("p_loses",), lambda pool: {"p_loses": pool.p_loses()}, is_enough)


def amounts(outlook: Outlook) -> Figures:
    def find(pool: Pool) -> Figures:
        return {name: pool.quantile(Fraction(level)) for name, level in zip(QUANTILES, LEVELS, strict=True)}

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
    def read(ending: Ending) -> Figures:
        if isinstance(ending.total, Exact) and outlook.plan.players > 1:
            with suppress(LimitError), meter().on_the_side(_QUICK_SHARE):
                return find(exact_pool(ending, outlook.plan.players))
        return within_reach(names, lambda: find(pool_of(ending, outlook.plan.players)))

    found = outlook.finest(read, is_enough)
    if any(map(_may_be_a_tie, found, found.values())) and outlook.tie_breaker:
        with suppress(LimitError), meter().on_the_side(_TIE_SHARE):
            found = find(exact_pool(outlook.tie_breaker, outlook.plan.players))
    return dict.fromkeys(names, outlook.failure) | found


def _may_be_a_tie(name: str, figure: Known | Missing) -> bool:
    """Rounding cannot settle a total that is right at the mark, and leaves the figure wide."""
    return isinstance(figure, Tie) or (
        isinstance(figure, Estimate) and name == "p_loses" and figure.error > TOLERANCE
    )
