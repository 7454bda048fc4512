"""A forecast from a sample of one round's net.

The usual forecast is made from the likeliest distribution, and again from each of its `Rivals`. How a figure
moves between them gives its interval. So an error in the mean of a round grows with the rounds, just as it
does in play. For long play the rivals are put on a coarse grid, since only their differences matter.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from oddsmith.errors import LimitError, UsageError
from oddsmith.forecasting.habits import habit_of
from oddsmith.forecasting.outlooks import ADVICE, out_of_reach
from oddsmith.forecasting.plans import Plan, worst_of
from oddsmith.forecasting.scales import Amount, Listing
from oddsmith.limits import MUCH, briefly, meter, metered
from oddsmith.model.game import Play
from oddsmith.model.stakings import SHARE, STAKE
from oddsmith.presentation.bounds import SizeNote
from oddsmith.presentation.estimates import float_fields, is_chance
from oddsmith.presentation.json_form import BESIDE
from oddsmith.presentation.kinds import FigureKind, kind_of
from oddsmith.presentation.records import merged, record_fields
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Approximate, Missing, Quantity, enclosure, root, times
from oddsmith.probability.numbers import common_step, real, tidy
from oddsmith.probability.sampled import Sampled
from oddsmith.questions.forecast.plans import plan_of, staking_for
from oddsmith.questions.forecast.sections import Sections, level_of
from oddsmith.questions.nets.sampled import SampledNet

_KELLY = (
    "the Kelly fraction needs the exact chances, since it turns on the edge and on the worst results, "
    "which a sample knows least well"
)
_NO_KELLY = dict.fromkeys(["kelly_fraction", "kelly_rate"], Missing(f"does not apply: {_KELLY}"))
_NO_THRESHOLDS = Missing("does not apply: a sample cannot show that a wager has only two results")
_NO_FLOAT = Missing.out_of_reach("no float can hold it")
_LARGEST_LOG = 700
_QUICK = 2_000
"""No grid is needed if the most that play can lose is at most this many times the nets' common divisor."""
_STEPS_IN_AN_SD, _FINER = 8, 8
_TOLERABLE_IN_A_RIVAL = 0.02
"""The widest bounds allowed on a rival's chance. Its true error is far less, and alike in all rivals."""


def check_staking(play: Play, stake: Fraction) -> None:
    """Refuse play that cannot be worked out from a sample."""
    if play.staking and play.staking.is_kelly and stake:
        raise UsageError(f"this game can only be sampled, and {_KELLY}", "Choose a share, such as 10%.")
    staking = staking_for(play, stake).given(STAKE, stake).given(SHARE, 1)
    scripted = {
        "stops": play.stops,
        "tracks": play.tracks,
        f'the staking "{staking.name}"': not habit_of(
            staking, None, play.bankroll or Fraction(1), play.max_bet
        ),
    }
    for what in (what for what, is_asked in scripted.items() if is_asked):
        raise UsageError(
            f"this game can only be sampled, and a forecast from a sample cannot follow {what}", ADVICE
        )


class SampledSections:
    """Like `Sections`, but each figure is `Sampled`, unless it follows from what was counted."""

    def __init__(
        self,
        net: SampledNet,
        stake: Fraction,
        play: Play,
        warnings: list[str],
        change: Callable[[Distribution], Distribution] = lambda net: net,
        *,
        is_hurried: bool = False,
    ) -> None:
        """Each distribution goes through `change` before it is forecast.

        With `is_hurried`, the estimates too are found on a grid, which is finer than the rivals'.
        """
        rivals = list(map(change, net.rivals.distributions))
        plan, self.net = plan_of(rivals[0], stake, play, warnings), net
        if plan.bankroll is not None and any(unseen < plan.worst for unseen in net.sample.unseen):
            raise UsageError(
                "a bankroll must cover the worst result in the pay table, which never came up in the sample",
                "Sample more rounds, leave out the bankroll, or remove the rule if it cannot apply.",
            )
        self._grid = _grid_for(plan, net.sample.variance.value**0.5)
        is_finer = self._grid > _FINER * common_step(*plan.net.values)
        self._own_grid = self._grid / _FINER if is_hurried and is_finer else Fraction(0)
        self.plan, self._rivals = plan, [_sections(plan, _on_grid(rival, self._grid)) for rival in rivals]
        self.likeliest = (
            _sections(plan, _on_grid(plan.net, self._own_grid)) if self._grid else self._rivals[0]
        )
        self._listed: Sections | None = None
        """The forecast from the part of the distribution that the exact engine listed."""
        if (
            net.counted
            and net.counted.values
            and (play.bankroll is None or worst_of(net.counted) == plan.worst)
        ):
            self._listed = _sections(plan, change(net.counted))

    def fields(self, section: str, wanted: str | None = None) -> dict[str, Any] | Missing:
        """The arguments of a section's record, or of enough of it to hold the figure `wanted`."""
        if section == "thresholds":
            return _NO_THRESHOLDS
        found = []
        for sections in (self.likeliest, *self._rivals):
            with roughly(self.net, is_rival=sections is not self.likeliest):
                if isinstance(fields := sections.fields(section, wanted), Missing):
                    return fields
            found.append(fields)
        names = [name for name in found[0] if name not in BESIDE]
        counted = self._precise(section, wanted) | self._means(section) | _NO_KELLY
        counted = {name: x for name, x in counted.items() if name in names}
        sampled = {name: self._sampled(section, name, found) for name in names if name not in counted}
        return merged(record_fields(**sampled), float_fields(counted))

    def _precise(self, section: str, wanted: str | None) -> dict[str, Any]:
        """The figures that need no sample, since the listed part of the net gives them to nine digits."""
        with briefly(MUCH):
            if self._listed and not isinstance(fields := self._listed.fields(section, wanted), Missing):
                return {
                    name: x
                    for name, x in fields.items()
                    if isinstance(x, float) and name not in fields["notes"]
                }
        return {}

    def _means(self, section: str) -> dict[str, Quantity | Decimal]:
        """The means, which follow from the moments of one round if stakes are flat and nothing stops play."""
        plan, moments = self.plan, self.net.moments
        if plan.rounds is None or plan.doubles or (plan.bankroll, plan.target) != (None, None):
            return {}
        stakes = plan.stakes
        mean = times(moments.mean, plan.rounds * stakes)
        means: dict[str, dict[str, Quantity | Decimal]] = {
            "player": {"mean_net": mean, "sd_net": root(times(moments.variance, plan.rounds * stakes**2))},
            "house": {"mean_net": times(mean, -plan.players)},
        }
        return {name: x for name, x in means.get(section, {}).items() if not isinstance(x, Missing)}

    def _sampled(self, section: str, name: str, found: Sequence[dict[str, Any]]) -> Sampled | Missing:
        """One figure with its interval, which takes in the error of computing it too."""
        figures = [_figure(fields, name) for fields in found]
        if missing := [figure for figure in figures if isinstance(figure, Missing)]:
            return missing[0]
        own, *others = (enclosure(figure) for figure in figures if not isinstance(figure, Missing))
        value, values, floor = float(own), list(map(float, others)), self._floor(section, name)
        if self.plan.share is not None and not is_chance(name) and min(value, *values) > floor > -math.inf:
            # Wealth multiplies, so its errors do too.
            logs = [math.log(x - floor) for x in (value, *values)]
            if (ends := self.net.rivals.interval(logs[0], logs[1:]))[1] > _LARGEST_LOG:
                return _NO_FLOAT
            low, high = (floor + math.exp(end) for end in ends)
        else:
            low, high = map(float, self.net.rivals.interval(value, values, is_chance=is_chance(name)))
        if kind_of(name) is FigureKind.QUANTILE:
            if isinstance(neighbours := self._neighbours(section, name), Missing):
                return neighbours
            low, high = min(low, *neighbours), max(high, *neighbours)
        # The error of a grid is in proportion to its step. A quantile on it can move by a step unseen.
        slack = 2 * abs(values[0] - value) * float(self._own_grid / (self._grid or 1))
        slack += float(self._grid) * (kind_of(name) is FigureKind.QUANTILE and self.plan.share is None)
        low = max(low - slack - float(own.value - own.low), floor)
        high = min(high + slack + float(own.high - own.value), 1 if is_chance(name) else math.inf)
        return Sampled(value, min(low, value), max(high, value), self.net.sampling)

    def _neighbours(self, section: str, name: str) -> list[float] | Missing:
        """The ends of a quantile's interval as its chances give them.

        Where a total has few values, or a gap, every rival may agree on a quantile that is in doubt.
        """
        sign, level = (-1, 1 - level_of(name)) if section == "house" else (1, level_of(name))
        try:
            with roughly(self.net, is_rival=True):
                listings = [rival.listing_for(section, name) for rival in self._rivals]
        except LimitError as error:
            return out_of_reach(error)
        estimate, ends = _quantile(listings[0], level), []
        for upwards in (False, True):
            chances = [next(chances_up_to(listing, [estimate], inclusive=upwards)) for listing in listings]
            rival, own = self.net.rivals.end_of_quantile(float(level), chances, upwards=upwards)
            ends.append(sign * float(real(_quantile(listings[rival], Fraction(own)))))
        return ends if all(map(math.isfinite, ends)) else _NO_FLOAT

    def _floor(self, section: str, name: str) -> float:
        """The least that a figure can be."""
        if is_chance(name) or "wealth" in name or name == "sd_net":
            return 0
        return -float(self.plan.bankroll) if section == "player" and self.plan.bankroll else -math.inf


@contextmanager
def roughly(net: SampledNet, *, is_rival: bool) -> Iterator[None]:
    """Give the work inside a whole budget of its own, and let it neglect what this sample cannot see."""
    with metered(meter().limits) as own:
        own.negligible = 1 / net.sampling.rounds
        own.tolerable = _TOLERABLE_IN_A_RIVAL * is_rival
        yield


def _sections(plan: Plan, net: Distribution) -> Sections:
    return Sections(replace(plan, net=net), exact=False)


def _grid_for(plan: Plan, sd: float) -> Fraction:
    """The step of a grid on which long play is quick to forecast, or 0 if the nets will do as they are.

    It divides the worst loss, which a bankroll must cover, and is small beside the spread of one round.
    """
    loss, step = Fraction(-plan.worst), common_step(*plan.net.values)
    if loss <= 0 or not sd or (plan.rounds or math.inf) * loss <= _QUICK * step:
        return Fraction(0)
    grid = loss / max(2, math.ceil(_STEPS_IN_AN_SD * loss / sd))
    return grid if grid > 2 * step else Fraction(0)


def _on_grid(net: Distribution, grid: Fraction) -> Distribution:
    """The distribution with each value shared between the multiples of `grid` beside it, keeping the mean."""
    if not grid:
        return net
    weights, (step, parts) = Counter[int](), grid.as_integer_ratio()  # Whole numbers are far quicker.
    for value, weight in net.weights.items():
        below, beyond = divmod(value * parts, step)
        weights[below + 1] += (upper := weight * beyond // step)
        weights[below] += weight - upper
    return Distribution({tidy(place * grid): x for place, x in weights.items() if x}, net.denominator)


def _quantile(listing: Listing, level: Fraction) -> Amount:
    points, money = listing
    return money(points.quantile(level).value)


def chances_up_to(listing: Listing, amounts: Iterable[Amount], *, inclusive: bool = True) -> Iterator[float]:
    """The chance of being below each amount, or at it too. A tail mass counts at its lowest value."""
    points, money = listing
    search = bisect_right if inclusive else bisect_left
    rows, money_at = range(len(points)), cache(lambda row: money(points.value(row)))
    running, tails = np.append(0, points.running), [(money(x.low), x.chance) for x in points.tail_masses]
    for amount in amounts:
        lumped = sum(chance for low, chance in tails if search([low], amount))
        yield float(running[search(rows, amount, key=money_at)]) + lumped


def _figure(fields: dict[str, Any], name: str) -> Quantity:
    """A figure of a record, to calculate with."""
    figure: float | Approximate | None = (
        fields["bounds"][name].figure if name in fields["bounds"] else fields[name]
    )
    if figure is None:
        return _NO_FLOAT if isinstance(note := fields["notes"][name], SizeNote) else Missing(note)
    return Fraction(figure) if isinstance(figure, float) else figure
