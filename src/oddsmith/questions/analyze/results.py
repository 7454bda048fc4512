"""What `analyze` finds, as plain data: the figures of each wager and measure, and all of them together."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import cast

from oddsmith.model.game import Game
from oddsmith.model.values import Table, Value
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.records import IF_ANY, Figure, Record
from oddsmith.presentation.rows import Rows, distribution_of
from oddsmith.probability.distribution import Distribution
from oddsmith.questions.analyze.slots.results import ReelsResult, SlotResult

_UNRESOLVED = property(lambda result: distribution_of(result.distribution).unresolved)
"""The chance that the listed rows leave out. It is a property, as a slot's rows are listed only when read."""


@dataclass(frozen=True, kw_only=True)
class PayResult(Record):
    """One rule of a pay table, or one value of its `by`."""

    label: str
    value: Value
    net: Figure
    prize: Figure
    probability: Figure
    ways: Figure
    combinations: int | None
    total: Figure
    contribution: Figure
    rtp: Figure
    net_varies: bool
    """Whether `net` and `prize` are means."""
    nets: Mapping[str, Fraction] | None = field(default=None, metadata=IF_ANY)
    """For a set of bets, the net of each member."""
    _rule: int = field(default=0, repr=False)


@dataclass(frozen=True, kw_only=True)
class PartResult(Record):
    """A named part of what a wager pays, such as a slot's free spins."""

    mean: Figure
    rtp: Figure
    hit_frequency: Figure


@dataclass(frozen=True, kw_only=True)
class MemberResult(Record):
    """One wager in a set of bets."""

    label: str
    amount: Fraction
    expected_value: Figure


@dataclass(frozen=True, kw_only=True)
class RemovalResult(Record):
    """A wager's mean net once a random one of the `count` items with this value has been dealt."""

    value: Value
    count: int
    expected_value: Figure
    effect: Figure


@dataclass(frozen=True, kw_only=True)
class WagerResult(Record):
    """The figures of one wager in one round."""

    label: str
    sides: tuple[str, str] | None
    stake: Fraction
    expected_value: Figure
    house_edge: Figure
    house_edge_resolved: Figure
    rtp: Figure
    element_of_risk: Figure
    variance: Figure
    sd: Figure | float
    long_run_sd: Figure | float
    """The limit of sd(total net) / √rounds. It is `sd` unless the game has state."""
    sd_per_stake: Figure | float
    p_win: Figure
    p_push: Figure
    p_lose: Figure
    hit_frequency: Figure
    break_even_odds: Figure
    best_net: Figure
    worst_net: Figure
    outcomes: int | None
    winning_ways: Figure
    combinations: int | None
    winning_combinations: int | None
    unresolved: Fraction = field(default=cast(Fraction, _UNRESOLVED), init=False, repr=False, compare=False)
    pays: tuple[PayResult, ...]
    parts: Mapping[str, PartResult]
    members: Mapping[str, MemberResult] | None = field(default=None, metadata=IF_ANY)
    """Only a set of bets has this and the next three."""
    covariance: Mapping[str, Mapping[str, Figure]] | None = field(default=None, metadata=IF_ANY)
    kelly: Mapping[str, Figure] | None = field(default=None, metadata=IF_ANY)
    kelly_rate: Figure = field(default=None, metadata=IF_ANY)
    removal: tuple[RemovalResult, ...] | None = field(default=None, metadata=IF_ANY)
    distribution: Rows
    _net: Distribution = field(repr=False, compare=False)
    """The distribution of the net, listed far enough for the figures and for bands of win size."""
    _for_json: Rows | None = field(default=None, repr=False, compare=False)
    """The first rows of a slot's long distribution, which JSON has in place of them all."""

    def _rows(self, exact: bool) -> Json:
        return {"distribution": self.distribution._to_json("net", exact)}


@dataclass(frozen=True, kw_only=True)
class MeasureResult(Record):
    """The distribution of one measure, and its summary figures."""

    mean: Figure
    median: Figure
    variance: Figure
    sd: Figure | float
    outcomes: int | None
    combinations: int | None
    unresolved: Fraction
    is_truth: bool = field(repr=False)
    """Whether its values 1 and 0 stand for true and false."""
    distribution: Rows
    _texts: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The texts that its script mentions, in order."""

    def _rows(self, exact: bool) -> Json:
        return {"distribution": self.distribution._to_json("value", exact)}


@dataclass(frozen=True, kw_only=True)
class AnalysisFigures:
    """All that `analyze` finds."""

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
    _removed: str = field(default="", repr=False)
    """What the wagers' effects of removal are of, such as "shoe.rank"."""
    _exact: bool = field(repr=False)
    _game: Game = field(repr=False, compare=False)
