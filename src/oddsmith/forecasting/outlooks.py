"""Adaptive refinement: ever more precise endings for a plan, computed only as figures need them.

Exact fractions are tried first, on a small budget. Then come the methods in floats, cheapest first.
The net of a plain plan has fast methods. Everything else goes to the `general` one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import count
from typing import TypeAlias

from oddsmith.advice import OutOfReach, Text, Tip, joined
from oddsmith.errors import LimitError
from oddsmith.forecasting import float_endings, no_horizon
from oddsmith.forecasting.barrier_stops import as_barriers
from oddsmith.forecasting.endings import PlayEnding
from oddsmith.forecasting.exact_endings import by_formula, why_not_exact
from oddsmith.forecasting.general.exact import exact_ending, lists_exactly
from oddsmith.forecasting.general.floats import FloatMethod
from oddsmith.forecasting.general.readings import Graphs, NeverEndsError, Reading
from oddsmith.forecasting.moments import INFINITE
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.scales import Amount
from oddsmith.forecasting.stakings import staking_of
from oddsmith.limits import meter
from oddsmith.model.game import Measure
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import Known, Tie, is_fine_enough, within
from oddsmith.probability.floats.listings import Quantile
from oddsmith.probability.numbers import Bound

NamedFigures: TypeAlias = dict[str, Known | Missing]
"""Figures by their names in the result, such as "p_ruin" or "quantiles.0.05"."""

LEVELS = ("0.01", "0.05", "0.25", "0.5", "0.75", "0.95", "0.99")
QUANTILES = tuple(f"quantiles.{level}" for level in LEVELS)
ADVICE = Text(Tip.SIMULATE_TO_ESTIMATE)
UNLISTED = Missing.out_of_reach("it lies among results too rare or too large to list. " + ADVICE)

_QUICK_SHARE, _TIE_SHARE, _FIRST_SHARE, _REFINING_SHARE = 0.0003, 0.02, 0.7, 0.2
"""Shares of the limit on work: for a first try in fractions, for fractions to settle a tie, for the first
distribution in floats, and for each finer one.
"""


class Outlook:
    """The endings found so far for one plan, and the means to find finer ones.

    They are of the net or, if one is given, of a `track`. With `exact`, fractions get the whole of the
    limits, if the plan has an answer in fractions at all.
    """

    def __init__(
        self, plan: Plan, *, exact: bool = False, track: Measure | None = None, graphs: Graphs | None = None
    ) -> None:
        self.plan, self._track, self._insists = plan, track, exact
        self._barriers = as_barriers(plan)
        self._played = played = self._barriers.plain if self._barriers else plan
        self._graphs = graphs or Graphs(played)
        self._fast = staking_of(played) if played.is_plain else None
        self.staking = None if self._barriers else self._fast
        """The state machine of a plain plan."""
        self.why_not_exact = why_not_exact(played, self._fast)
        self.is_exact = exact and not self.why_not_exact
        self._found: list[PlayEnding] = []
        self._more = self._endings()
        self.failure = Missing(OutOfReach("out of reach"))
        """Why the last attempt at an ending failed."""

    def of_track(self, track: Measure) -> Outlook:
        """The outlook of a track, which shares the positions that this one has explored."""
        track = replace(track, value=self.plan.in_nets(track.value))
        return Outlook(self.plan, exact=self._insists, track=track, graphs=self._graphs)

    def finest(
        self, read: Callable[[PlayEnding], NamedFigures], is_enough: Callable[[NamedFigures], bool]
    ) -> NamedFigures:
        """Read figures from each ending in turn until they are enough, and give the finest of each.

        The result is empty if no ending could be found, and `failure` then says why.
        """
        figures: NamedFigures = {}
        for tried in count():
            if tried == len(self._found):
                if not (ending := next(self._more, None)):
                    break
                self._found.append(ending)
            latest = read(ending := self._found[tried])
            figures = {name: _finer(figures.get(name), figure) for name, figure in latest.items()}
            if (_are_complete if ending.is_stopgap else is_enough)(figures):
                break
        return figures

    @property
    def ending(self) -> PlayEnding | None:
        """The finest so far."""
        return self._found[-1] if self._found else None

    @cached_property
    def tie_breaker(self) -> PlayEnding | None:
        """The exact ending, if it can be had at a fair cost."""
        return self._exactly(_TIE_SHARE)

    @cached_property
    def _reading(self) -> Reading:
        return Reading(self._graphs, self._track)

    def _own(self, ending: PlayEnding) -> PlayEnding:
        """An ending of the plan that is played, in the terms of the one that was asked about."""
        return (
            self._barriers.ending(ending, self._ruin_within) if self._barriers and not self._track else ending
        )

    def _ruin_within(self, rounds: int) -> Known:
        """The chance of ruin if play had only so many rounds."""
        shorter = Outlook(replace(self._played, rounds=rounds), exact=self._insists)
        found = shorter.finest(lambda ending: {"p_ruin": ending.p_ruin}, are_fine_enough)
        return (
            p_ruin if isinstance(p_ruin := found.get("p_ruin"), Fraction | Approximate) else within(0, 0, 1)
        )

    def _in_fractions(self) -> PlayEnding:
        found = by_formula(self._fast) if self._fast and not self._track else None
        return self._own(found or exact_ending(self._reading))

    def _exactly(self, share: float) -> PlayEnding | None:
        """The exact ending, if there is one and this share of the limit on work is enough to find it."""
        with suppress(LimitError), meter().on_the_side(share):
            return None if self.why_not_exact or not lists_exactly(self._reading) else self._in_fractions()
        return None

    def _at_any_cost(self) -> PlayEnding | None:
        """The exact ending, with the whole of the limits. None if play may never end."""
        try:
            return self._in_fractions()
        except NeverEndsError:
            return None
        except LimitError as error:
            raise LimitError(error.message, Text(Tip.LEAVE_OUT_EXACT, "\n") + error.hint) from None

    def _attempts(self) -> Iterator[float_endings.Attempt]:
        staking, rounds = self._fast, self._played.rounds
        if staking is None or self._track:
            return FloatMethod(self._reading).attempts()
        if fate := staking.fate(staking.start):
            return iter([partial(float_endings.certain_ending, staking, fate, 0, 0)])
        return no_horizon.attempts(staking) if rounds is None else float_endings.attempts(staking, rounds)

    def _endings(self) -> Iterator[PlayEnding]:
        if ending := self._at_any_cost() if self.is_exact else self._exactly(_QUICK_SHARE):
            yield ending
            return
        try:
            for attempt in self._attempts():
                has_rows = any(not found.is_stopgap for found in self._found)
                with meter().on_the_side(_REFINING_SHARE if has_rows else _FIRST_SHARE):
                    ending = attempt()
                yield self._own(ending)
        except NeverEndsError as error:
            self.failure = Missing(f"does not apply: {error.message}")
        except LimitError as error:
            self.failure = out_of_reach(error)


def out_of_reach(error: LimitError) -> Missing:
    return Missing.out_of_reach(joined(" ", [f"{error.message}.", ADVICE, error.hint]))


def within_reach(names: tuple[str, ...], find: Callable[[], Mapping[str, Known | Missing]]) -> NamedFigures:
    """The figures that `find` gives, or else the reason why it could not."""
    try:
        with meter().on_the_side(1):
            return dict(find())
    except LimitError as error:
        return dict.fromkeys(names, out_of_reach(error))


def amount(quantile: Quantile, money: Callable[[Bound], Amount]) -> Known | Missing:
    """A quantile of points, in money."""
    value, low, high = map(money, quantile[:3])
    if isinstance(value, Fraction) and quantile.low == quantile.high:
        return value
    estimate = within(value, *sorted([low, high]))
    if estimate.low.is_finite() and estimate.high.is_finite():
        return Tie(**vars(estimate)) if quantile.is_tie else estimate
    return INFINITE if low == high else UNLISTED


def are_fine_enough(figures: NamedFigures) -> bool:
    return all(is_fine_enough(figure) for figure in figures.values() if isinstance(figure, Approximate))


def _finer(earlier: Known | Missing | None, later: Known | Missing) -> Known | Missing:
    """The later figure, unless its bounds are wider. Sharpening small chances may blunt others."""
    if isinstance(earlier, Approximate) and isinstance(later, Approximate):
        return earlier if earlier.high - earlier.low < later.high - later.low else later
    return later


def _are_complete(figures: NamedFigures) -> bool:
    return are_fine_enough(figures) and not any(isinstance(figure, Missing) for figure in figures.values())
