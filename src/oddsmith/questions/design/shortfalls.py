"""The error when no table meets the targets: why not, and what comes nearest.

It is worked out by short searches of relaxed problems, each with a target or a constraint taken away.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count

from oddsmith.errors import GameError, UsageError, listed
from oddsmith.model.values import show
from oddsmith.presentation.numbers import decimal
from oddsmith.probability.figures import enclosure
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.design.algebra import Point, below
from oddsmith.questions.design.brief import Brief
from oddsmith.questions.design.conditions import Condition
from oddsmith.questions.design.moments import Moments
from oddsmith.questions.design.search import Found, Problem, search
from oddsmith.questions.design.solver import Least

_SHARE_OF_TIME = 0.1
"""The share of the time limit that each of those searches gets."""
_RTP_GAP, _SD_GAP = 1e-6, 1e-4
_FEW = 4
_NONE = Found(None, is_proven=True)
"""The result of a search that proves that there is no table."""
_CLOSELY = ", more closely"


def no_table(brief: Brief, moments: Moments, *, is_proven: bool) -> UsageError:
    """The error to raise when the search found no table. `is_proven` is whether it ran to its end."""
    targets, names = brief.targets, listed((param.name for param in brief.tables.free), most=8)
    capped = "" if targets.max_sd is None else f" and a standard deviation of at most {show(targets.max_sd)}"
    aim = f"a return to player of {targets.range}{capped}"
    shortfall = _Shortfall(brief, moments, brief.problem(moments))
    if clash := shortfall.clash():
        return UsageError(
            f"no choice of {names}, in steps of {show(targets.step)}, meets {listed(clash)}",
            "No pay may be negative, and one that is now above another in its table never falls below it.",
        )
    hints = [*(f"{idle}." for idle in brief.idle()), *shortfall.explanation()]
    if targets.low == targets.high:
        hints.append("Few tables hit one figure exactly. Give a range, such as --rtp 95.9%..96.1%.")
    if is_proven and not brief.doubt:
        advice = "Widen the targets, take a smaller --step, or free more params."
        return UsageError(f"no choice of {names} gives {aim}", "\n".join([*hints, advice]))
    why = (
        f"One may exist: {brief.doubt}."
        if brief.doubt
        else "One may exist: raise --time-limit to search for longer."
    )
    return UsageError(f"no choice of {names} was found that gives {aim}", "\n".join([*hints, why]))


def either_side(brief: Brief, moments: Moments, problem: Problem) -> list[Found]:
    """The tables whose returns are next below and next above the range."""
    rtp, targets = moments.rtp, brief.targets
    return [
        _briefly(
            brief,
            replace(problem, conditions=[Condition.of("", side), *brief.conditions], goal=goal, gap=_RTP_GAP),
        )
        for side, goal in ((below(rtp, targets.low), rtp * -1), (below(targets.high, rtp), rtp))
    ]


def _briefly(brief: Brief, problem: Problem) -> Found:
    return search(problem, brief.targets.seconds * _SHARE_OF_TIME)


@dataclass(frozen=True)
class _Shortfall:
    """The diagnosis of a problem for which no table was found."""

    brief: Brief
    moments: Moments
    problem: Problem

    def clash(self) -> list[str]:
        """The names of any constraints that no table meets together, whatever its return.

        Each is dropped in turn if the rest still clash, which leaves an irreducible infeasible subset.
        """

        def is_impossible(conditions: list[Condition]) -> bool:
            return _briefly(self.brief, Problem(self.problem.present, conditions)) == _NONE

        if not is_impossible(needed := self.brief.conditions):
            return []
        for condition in self.brief.conditions:
            if is_impossible(fewer := [other for other in needed if other is not condition]):
                needed = fewer
        return [condition.name for condition in needed]

    def explanation(self) -> Iterator[str]:
        """Sentences on the nearest returns, the least standard deviation, and what stands in the way."""
        yield from self._nearest(self.problem, ", under the cap" * bool(self.problem.cap))
        if self.problem.cap:
            steadiest = _briefly(
                self.brief, replace(self.problem, cap=None, goal=Least.VARIANCE, gap=_SD_GAP)
            )
            if steadiest == _NONE:
                yield from self._nearest(replace(self.problem, variance=None, cap=None), ", without the cap")
            yield from self._least_sd(steadiest)
        yield from self._obstacles()

    def _nearest(self, problem: Problem, cap: str) -> Iterator[str]:
        """A sentence on the returns next below and above the range.

        `cap` is words to say whether the cap applied.
        """
        found = either_side(self.brief, self.moments, problem)
        if reached := [self._reached(point, wager) for point, wager in self._counted(found)]:
            # The search is not as fine as the extra digits are.
            is_sure = (
                all(x.is_proven for x in found) and not self.brief.doubt and _CLOSELY not in str(reached)
            )
            step, verb = show(self.brief.targets.step), "are" if reached[1:] else "is"
            how = "reachable" if is_sure else "found"
            yield f"In steps of {step}{cap}, the nearest {how} {verb} {listed(reached)}."

    def _least_sd(self, found: Found) -> Iterator[str]:
        for point, wager in self._counted([found]):
            least = "least" if found.is_proven and not self.brief.doubt else "least found"
            sd = f"{decimal(wager.sd_per_stake)}{self._values(point)}"
            yield f"Within the range, the {least} standard deviation is {sd}."

    def _obstacles(self) -> Iterator[str]:
        """Sentences on negative entries, and on a constraint without which there would be a table."""
        if negative := [param.name for param in self.brief.tables.free if param.value < 0]:
            yield f"No free entry may stay negative, so leave {listed(negative, most=_FEW)} out of --free."
        for condition in self.brief.conditions[:_FEW]:
            others = [other for other in self.problem.conditions if other is not condition]
            if _briefly(self.brief, replace(self.problem, conditions=others, gap=1)).point:
                yield f"What stands in the way is {condition.name}."
                return

    def _counted(self, found: list[Found]) -> Iterator[tuple[Point, WagerResult]]:
        """The tables that were found, each with the exact engine's figures.

        Any that the game refuses is skipped.
        """
        for point in (each.point for each in found if each.point is not None):
            with suppress(GameError):
                if (wager := self.brief.counted(point)[1]).rtp is not None:
                    yield point, wager

    def _reached(self, point: Point, wager: WagerResult) -> str:
        """To two decimals, and to more as well where that would seem to be in the range."""
        rtp, targets = enclosure(wager.rtp or 0).value, self.brief.targets

        def is_inside(share: Fraction) -> bool:
            return targets.low <= share <= targets.high

        places = next(n for n in count(2) if is_inside(round(rtp, n + 2)) == is_inside(rtp))
        closely = f"{_CLOSELY} {_percent(rtp, places)}" * (places > 2)
        return f"{_percent(rtp, 2)}{closely}{self._values(point)}"

    def _values(self, point: Point) -> str:
        tables = self.brief.tables
        pairs = zip(tables.free, tables.values(point), strict=True)
        return (
            f" ({', '.join(f'{x.name} = {show(value)}' for x, value in pairs)})" if len(point) <= _FEW else ""
        )


def _percent(share: Fraction, places: int) -> str:
    whole, part = divmod(math.floor(abs(share) * 10 ** (places + 2) + Fraction(1, 2)), 10**places)
    return f"{'−' * (share < 0)}{whole:,}.{part:0{places}d}%"
