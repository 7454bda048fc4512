"""All that `analyze` finds, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from oddsmith.model.game import Game
from oddsmith.model.values import Table
from oddsmith.questions.analyze.results import MeasureResult, WagerResult
from oddsmith.questions.analyze.slots.results import ReelsResult, SlotResult


@dataclass(frozen=True, kw_only=True)
class AnalysisFigures:
    name: str
    currency: str
    wagers: Mapping[str, WagerResult]
    measures: Mapping[str, MeasureResult]
    slots: Mapping[str, SlotResult]
    """More about each wager that depends on a spin."""
    reels: Mapping[str, ReelsResult]
    readings: Mapping[str, str] = field(default_factory=Table)
    """For dice, how each notation was read, in plain words."""
    warnings: tuple[str, ...]
    _exact: bool = field(repr=False)
    _game: Game = field(repr=False, compare=False)
