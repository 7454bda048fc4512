"""What `calibrate` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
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
    break_even_odds: Computed
    expected_value: Computed
    p_beyond: Computed


@dataclass(frozen=True, kw_only=True)
class CalibratedWager(Record):
    """Odds are what a win gains for each 1 that a loss costs."""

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
    p_house_behind: Computed
    sd: Computed
    sigma: tuple[SigmaRow, ...]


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
