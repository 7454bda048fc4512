"""What the charts of a simulation are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from oddsmith.forecasting.plans import Plan
from oddsmith.probability.floats.listings import Floats


class Trail(NamedTuple):
    """A running figure: at every step up to 512, and then at 256 in each doubling, and at the last."""

    steps: Floats
    """Rising from 0."""
    heights: Floats


class LastPoint(NamedTuple):
    """How one player's play ended."""

    rounds: int
    money: Fraction | Decimal
    """The wealth, or the net if there is no bankroll. It is a decimal only where it has been rounded."""


class Frequencies(NamedTuple):
    """Different values, rising, and how many players ended on each."""

    values: Floats
    counts: Floats


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A player's height is the net. Under proportional staking it is the log10 of the wealth.

    Nothing left is then minus infinity. Otherwise an infinity is a figure outside a float's range.
    """

    title: str
    currency: str
    setting: str
    """How the game was played, as a sentence."""
    plan: Plan
    is_counted: bool
    """Whether the plan's `net` is exact. If not, it holds the counts that were observed."""
    repeats: int
    seed: int
    is_partial: bool
    trails: Sequence[Trail]
    """The heights of the first players, at most 200, by round. Each ends where its player stopped."""
    last_points: Sequence[LastPoint]
    """Of the same players."""
    endings: Frequencies
    """The last height of every player who finished. A partial run may have none."""
    wins: Frequencies | None
    """For a wager with two results, how often those players had the better one."""
    house: Trail
    """The house's running net, by the number of repeats finished."""
