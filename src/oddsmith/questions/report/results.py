"""What `report` finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from oddsmith.model.game import Game
from oddsmith.presentation.records import Computed, Figure, Record
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.simulate.answer import Simulation

if TYPE_CHECKING:
    from oddsmith.questions.report.options import Request

TABLES = ("wagers", "confidence", "ruin", "checks", "requirements")

AGREES, DISAGREES, UNCHECKED = "agrees", "disagrees", "not checked"
MET, NOT_MET, UNDECIDED = "met", "not met", "undecided"


@dataclass(frozen=True, kw_only=True)
class ConfidenceRow(Record):
    """Where the RTP of so many rounds falls, nine times in ten. With no stake, the net a round."""

    rounds: int
    margin: Computed
    low: Computed
    high: Computed
    """By the normal approximation."""
    true_low: Computed
    true_high: Computed
    """The 5% and 95% quantiles."""


@dataclass(frozen=True, kw_only=True)
class RuinRow(Record):
    """The chance that a player with this bankroll is ruined within so many rounds."""

    bankroll: Fraction
    rounds: int
    p_ruin: Computed


@dataclass(frozen=True, kw_only=True)
class ReportedWager(Record):
    """The figures of a wager that a PAR sheet leads with, and those of many rounds."""

    label: str
    stake: Fraction
    rtp: Figure
    volatility_index: Computed
    top_award: Figure
    top_award_probability: Figure
    top_award_one_in: Figure
    confidence: tuple[ConfidenceRow, ...]
    ruin: tuple[RuinRow, ...]


@dataclass(frozen=True, kw_only=True)
class CrossCheck(Record):
    """A wager or a measure as it was simulated, against its exact distribution."""

    name: str
    figure: str
    """What is compared: a wager's "rtp", its "expected_value" if it has no stake, or a measure's "mean"."""
    computed: Figure
    observed: Computed
    standard_error: Computed
    p_value: float | None
    verdict: str


@dataclass(frozen=True, kw_only=True)
class Requirement(Record):
    """One of the user's limits, checked against one wager."""

    wager: str
    setting: str
    limit: Fraction
    found: Figure
    verdict: str


@dataclass(frozen=True, kw_only=True)
class ReportFigures(Record):
    """All that `report` finds, as plain data."""

    name: str
    currency: str
    version: str
    sha256: str
    files: Mapping[str, str]
    """The SHA-256 of each."""
    settings: Mapping[str, str]
    seed: int
    rounds: int
    z: Fraction
    wagers: Mapping[str, ReportedWager]
    checks: tuple[CrossCheck, ...]
    requirements: tuple[Requirement, ...]
    verdict: str
    """Of the whole cross-check."""
    passed: bool
    """Whether nothing disagrees, and every requirement is met."""
    warnings: tuple[str, ...]
    analysis: Analysis | None = field(repr=False)
    simulation: Simulation = field(repr=False)
    _game: Game = field(repr=False, compare=False)
    _request: Request = field(repr=False, compare=False)
