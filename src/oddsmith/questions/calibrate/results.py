"""What `calibrate` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from oddsmith.presentation.records import Computed, Figure, Record

TABLES = ("wagers", "sigma")
CHARTS = ("bell",)


@dataclass(frozen=True, kw_only=True)
class SigmaRow(Record):
    """The wager as it would be if its share of wins ran `k` standard deviations high."""

    k: int
    probability: Computed
    valid: bool
    """False if that share is above 1, and so is not a probability."""
    break_even_odds: Computed
    expected_value: Computed
    p_beyond: Computed
    """The true chance of a higher share of wins."""


@dataclass(frozen=True, kw_only=True)
class CalibratedWager(Record):
    """One wager's present, break-even and safe odds.

    Odds are what a win gains for each 1 that a loss costs.
    """

    label: str
    stake: Fraction
    winning_net: Fraction
    losing_net: Fraction
    odds: Fraction
    p_win: Figure
    p_push: Figure
    p_lose: Figure
    expected_value: Figure
    break_even_odds: Figure
    safe_odds: Figure
    """The highest odds at which the house's chance of being behind is within the risk."""
    p_house_behind: Computed
    """That chance, at the present odds."""
    sd: Computed
    """The standard deviation of the share of wins."""
    sigma: tuple[SigmaRow, ...]
    _any_odds_are_safe: bool = field(default=False, repr=False)
    """Whether `safe_odds` is None because it is infinite, and not because it is unknown."""


@dataclass(frozen=True, kw_only=True)
class CalibrationFigures(Record):
    """All that `calibrate` finds, as plain data."""

    name: str
    currency: str
    rounds: int
    risk: Fraction
    wagers: Mapping[str, CalibratedWager]
    left_out: tuple[str, ...]
    warnings: tuple[str, ...]
