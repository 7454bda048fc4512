"""The sections of a forecast. Each figure is worked out only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import fields
from decimal import ROUND_UP, Context
from fractions import Fraction
from functools import cached_property
from typing import Any

from oddsmith.forecasting import house, players, rules_of_thumb
from oddsmith.forecasting.growth import growth
from oddsmith.forecasting.outlooks import ADVICE, LEVELS, QUANTILES, NamedFigures, Outlook
from oddsmith.forecasting.plans import HAS_STATE, Plan
from oddsmith.forecasting.scales import Listing
from oddsmith.model.values import Table
from oddsmith.presentation.bounds import is_wide
from oddsmith.presentation.estimates import float_fields, is_chance, within_tolerance
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.numbers import real
from oddsmith.questions.forecast.results import SECTIONS


def _normal(outlook: Outlook) -> NamedFigures | Missing:
    if outlook.staking and (is_wide(outlook.plan.net.mean) or is_wide(outlook.plan.net.variance)):
        return Missing.out_of_reach("the mean or the variance of a round is known too roughly")
    return rules_of_thumb.normal(outlook)


_WHOLE: dict[str, Callable[[Outlook], NamedFigures | Missing]] = {
    "growth": lambda outlook: HAS_STATE if outlook.plan.has_state else growth(outlook.plan),
    "thresholds": rules_of_thumb.thresholds,
    "normal": _normal,
}
"""The sections that are computed all at once, and not in groups."""
_WINS = ("wins_to_be_ahead", "wins_to_beat_pool")


class Sections:
    """A plan's figures, computed in groups on demand, so that a sweep pays only for those it shows.

    All of it must be used under `decimal.localcontext(WIDE)`.
    """

    def __init__(self, plan: Plan, *, exact: bool) -> None:
        self.outlook = Outlook(plan, exact=exact)
        self.exact = self.outlook.is_exact

    @cached_property
    def _chances(self) -> NamedFigures:
        return players.chances(self.outlook)

    @cached_property
    def _means(self) -> NamedFigures:
        return players.means(self.outlook)

    @cached_property
    def _pooled(self) -> Outlook:
        return house.outlook_to_pool(self.outlook)

    @cached_property
    def _pool(self) -> house.PooledNet:
        assert self._pooled.ending
        return house.pool_of(self._pooled.ending, self._pooled.plan.players)

    @cached_property
    def _losing(self) -> NamedFigures:
        return house.p_loses(self._pooled)

    def _house(self, player: NamedFigures) -> NamedFigures:
        return house.from_the_player(player, self.outlook.plan.players)

    def _groups(self, section: str) -> list[tuple[Sequence[str], Callable[[], NamedFigures]]]:
        """The figures of the player or the house that are found together, and how to find them."""
        if section == "player":
            return [
                (players.CHANCES, lambda: self._chances),
                (players.MEANS, lambda: self._means),
                (players.AMOUNTS, lambda: players.amounts(self.outlook)),
            ]
        return [
            (["p_loses"], lambda: self._losing),
            (house.FROM_CHANCES, lambda: self._house(self._chances)),
            (house.FROM_MEANS, lambda: self._house(self._means)),
            (QUANTILES, lambda: house.amounts(self._pooled)),
        ]

    def figures(self, section: str, wanted: str | None = None) -> NamedFigures | Missing:
        """A whole section, or enough of it to hold the figure `wanted`."""
        if section in _WHOLE:
            return _WHOLE[section](self.outlook)
        if (section, wanted) == ("player", "p_ruin"):
            return within_tolerance(players.risk_of_ruin(self.outlook), ADVICE)
        groups = (find() for names, find in self._groups(section) if wanted in (None, *names))
        return {name: x for group in groups for name, x in within_tolerance(group, ADVICE).items()}

    def listing_for(self, section: str, name: str) -> Listing:
        """The distribution behind a quantile that has been found. The house's is of the players' net."""
        if section == "house":
            return self._pool.listing_near(level_of(name))
        ending = self.outlook.ending
        assert ending
        return ending.total.listing, ending.scale.wealth if "wealth" in name else ending.scale.net

    def public(self, section: str, figures: NamedFigures) -> dict[str, Any]:
        """The figures in the forms that users get, with their notes and bounds."""
        exact = self.exact and section in ("player", "growth")
        made = float_fields(figures, exact=exact, judged=section not in _WHOLE)
        return made | {name: int(made[name]) for name in _WINS if made.get(name) is not None}

    def error_bound(self) -> float:
        """The largest error of any chance given for the player or the house, rounded up to two digits."""
        own = (self._chances, self._losing, self._house(self._chances))
        kept = [pair for figures in own for pair in within_tolerance(figures, ADVICE).items()]
        errors = [
            figure.max_error for name, figure in kept if is_chance(name) and isinstance(figure, Approximate)
        ]
        return float(Context(prec=2, rounding=ROUND_UP).plus(max([real(EPSILON), *errors])))

    def fields(self, section: str, wanted: str | None = None) -> dict[str, Any] | Missing:
        """The arguments of a section's record, or of enough of it to hold the figure `wanted`."""
        figures = self.figures(section, wanted)
        return figures if isinstance(figures, Missing) else self.public(section, figures)


def level_of(quantile: str) -> Fraction:
    """The level of the figure with this name, such as "quantiles.0.05" or "median_net"."""
    return Fraction(quantile.partition(".")[2] or "0.5")


def record_of(section: str, figures: dict[str, Any] | Missing) -> Any:
    """A section's result class, from figures that have been through `float_fields`. Quantiles nest."""
    if isinstance(figures, Missing):
        return figures
    for name in (own.name for own in fields(SECTIONS[section]) if own.name.endswith("quantiles")):
        figures[name] = Table({level: figures.pop(f"{name}.{level}") for level in LEVELS})
    return SECTIONS[section](**figures)
