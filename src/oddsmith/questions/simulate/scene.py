"""The data that a simulation's charts are drawn from, so that they need nothing from the sampler."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from oddsmith.forecasting.plans import Plan
from oddsmith.probability.floats.listings import Floats


class Trail(NamedTuple):
    """A sampled time series: every step up to 512, then 256 steps in each doubling, and the last."""

    steps: Floats
    """Rising from 0."""
    heights: Floats


class LastPoint(NamedTuple):
    """How one player's play ended."""

    rounds: int
    money: Fraction | Decimal
    """The wealth, or the net if there is no bankroll. It is a decimal only where it has been rounded."""


class Frequencies(NamedTuple):
    """A frequency table: different values, rising, and how many players ended on each."""

    values: Floats
    counts: Floats


@dataclass(frozen=True, kw_only=True)
class Scene:
    """All that the charts show of one simulation.

    A player's **height** is what is plotted: the net or, under proportional staking, the log10 of the wealth.
    A wealth of 0 is then minus infinity. Any other infinity is a figure outside a float's range.
    """

    title: str
    currency: str
    setting: str
    """How the game was played, as a sentence."""
    plan: Plan
    is_counted: bool
    """Whether the plan's `net` is exact. If not, it holds the counts that were observed."""
    is_plain: bool
    """Whether forecasts are quick: there is no state or stop, and bets are flat, a share or a martingale."""
    repeats: int
    seed: int
    is_partial: bool
    trails: Sequence[Trail]
    """The heights of the first players, at most 200, by round. Each ends where its player stopped."""
    last_points: Sequence[LastPoint]
    """Where the same players ended, with their money in full."""
    endings: Frequencies
    """The last height of every player who finished. A partial run may have none."""
    wins: Frequencies | None
    """For a wager with two results, how often those players had the better one."""
    house: Trail
    """The house's running net, by the number of repeats finished."""
