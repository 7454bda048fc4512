"""The result of `compare`, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from oddsmith.presentation.records import Computed, Figure, Record

TABLES = ("wagers",)


@dataclass(frozen=True, kw_only=True)
class ComparedWager(Record):
    """One wager's figures. The risk premium is the expected value less the certainty equivalent."""

    label: str
    expected_value: Figure
    worst_net: Figure
    certainty_equivalent: Computed
    risk_premium: Computed


@dataclass(frozen=True, kw_only=True)
class ComparisonFigures(Record):
    """All that `compare` finds, as plain data."""

    name: str
    currency: str
    wealth: Fraction
    wagers: Mapping[str, ComparedWager]
    best_by_average: str | None
    best_by_utility: str | None
    indifference_wealth: Computed
    warnings: tuple[str, ...]
    _richest: tuple[str, ...] = field(repr=False)
    _wisest: tuple[str, ...] = field(repr=False)
    """All that tie for best by average, and by utility."""
    _about: str = field(repr=False)
    _by_wealth: tuple[str, ...] = field(repr=False)
    """Of two wagers, the better one from the least wealth up, with one entry for each change."""
