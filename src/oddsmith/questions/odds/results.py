"""The result of `odds`, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from oddsmith.presentation.records import IF_ANY, Figure, Record

TABLES = ("outcomes", "figures")
METHODS = ("proportional", "power")


@dataclass(frozen=True, kw_only=True)
class MarketOutcome(Record):
    """One outcome's price in each notation, and its chance with the margin and without it."""

    decimal: Fraction
    fractional: Fraction
    """What a win gains for each 1 staked."""
    american: Fraction
    implied: Fraction
    """The chance at which the price would be fair."""
    fair: Figure
    fair_decimal: Figure
    """The decimal price that would be fair at the `fair` chance."""
    chance: Fraction | None = field(default=None, metadata=IF_ANY)
    """The bettor's own chance. It and the next two are None unless those chances were given."""
    edge: Fraction | None = field(default=None, metadata=IF_ANY)
    """What each 1 staked gains on average, at that chance."""
    kelly: Figure = field(default=None, metadata=IF_ANY)
    """The share of wealth to stake, beside those on the other outcomes, for the fastest growth."""


@dataclass(frozen=True, kw_only=True)
class MarketFigures(Record):
    """All that `odds` finds, as plain data."""

    method: str
    overround: Fraction
    """How far the implied chances total more than 1."""
    margin: Fraction
    """The share of all stakes that the bookmaker keeps, if they are in proportion to those chances."""
    power: Figure
    """What the power method raises each implied chance to."""
    kelly_rate: Figure = field(default=None, metadata=IF_ANY)
    """The mean logarithm of the factor by which the Kelly shares multiply the wealth."""
    outcomes: Mapping[str, MarketOutcome]
    warnings: tuple[str, ...]
