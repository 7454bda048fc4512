"""The subinterval between two samples of a function: whether it may hide a root, and where to look next.

It may if its ends differ in sign or in whether they have a value, or if the function dips towards 0 there. A
change of sign is narrowed by interpolation safeguarded with bisection, as in Brent's method.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from oddsmith.probability.figures import Approximate, enclosure
from oddsmith.questions.solve.guesses import GraphPoint, near, simplest, zero_of_hyperbola, zero_of_line

FINE, COARSE = Fraction(1, 10**13), Fraction(1, 10**9)
"""The relative width at which narrowing stops: around a change of sign or a zero, and anywhere else."""
TINY = Fraction(1, 10**30)
"""The absolute width at which it stops beside 0."""

_SHALLOW = Fraction(1, 1_000)
"""A dip is ignored if its slope would lose less than this share of its height across the subinterval."""
_ROUGH = Fraction(1, 20)
"""The relative width at which a weak sign of a root is given up: a spike, a steep fall, or a costly point."""
_ROUND = 100
"""A fraction with no larger a denominator is a likely place for a jump."""


class SampleState(Enum):
    """What is known of the function at a point."""

    ABOVE = auto()
    BELOW = auto()
    ZERO = auto()
    UNSURE = auto()
    """The value is known only within bounds, and they include 0."""
    REFUSED = auto()
    """The function has no value here."""
    COSTLY = auto()
    """Working out the value passed a limit."""
    UNTRIED = auto()


SIGNS = {SampleState.ABOVE, SampleState.BELOW}


@dataclass(frozen=True, eq=False)
class Sample:
    """What is known of the function at `x`."""

    x: Fraction
    state: SampleState
    y: Fraction = Fraction(0)
    """The best estimate, where there is a value."""

    @classmethod
    def of(cls, x: Fraction, found: Fraction | Approximate | SampleState) -> Sample:
        if isinstance(found, SampleState):
            return cls(x, found)
        y = enclosure(found)
        about_zero = SampleState.ZERO if y.low == y.high else SampleState.UNSURE
        return cls(
            x, SampleState.ABOVE if y.low > 0 else SampleState.BELOW if y.high < 0 else about_zero, y.value
        )

    @property
    def has_value(self) -> bool:
        return self.state in SIGNS or self.state in (SampleState.ZERO, SampleState.UNSURE)

    @property
    def point(self) -> GraphPoint:
        return self.x, self.y


@dataclass(frozen=True, eq=False)
class Subinterval:
    """From the sample `low` to the sample `high`.

    `before` and `after` are their neighbours, which show the trend.

    With a `grain`, only its multiples may be sampled.
    """

    before: Sample
    low: Sample
    high: Sample
    after: Sample
    grain: Fraction | None

    @cached_property
    def crosses(self) -> bool:
        """Whether the ends have opposite signs."""
        return {self.low.state, self.high.state} == SIGNS

    @cached_property
    def is_costly(self) -> bool:
        return SampleState.COSTLY in (self.low.state, self.high.state)

    @cached_property
    def width(self) -> Fraction:
        return self.high.x - self.low.x

    @cached_property
    def is_open(self) -> bool:
        """Whether there is reason to take another sample here."""
        states = {self.low.state, self.high.state}
        if SampleState.UNTRIED in states:
            return not states <= {SampleState.UNTRIED, SampleState.COSTLY}
        if self.is_costly and (self._is_rough or not states & SIGNS):
            return False
        if self._is_narrow and (self.grain or self._simpler_point is None):
            return False
        return len(states) == 2 or (states < SIGNS and self._dips())

    def next_point(self, *, halving: bool) -> Fraction:
        """Where to sample next. Interpolation can stall, so the search asks for `halving` now and then."""
        if untried := [end for end in (self.low, self.high) if end.state is SampleState.UNTRIED]:
            return untried[0].x
        if self._is_narrow and self._simpler_point is not None:
            return self._simpler_point
        if (end := self._end_to_test()) is not None:
            step = min(self._tolerance(end.x), self.width) / 2
            guess = near(end.x + (step if end is self.low else -step), step / 2)
        elif self.crosses and not halving:
            guess = self._interpolated()
        else:
            guess = self._middle()
        if not self.grain:
            return guess
        multiple = self.grain * round(guess / self.grain)
        return min(max(multiple, self.low.x + self.grain), self.high.x - self.grain)

    def _tolerance(self, x: Fraction) -> Fraction:
        """The width at which narrowing stops, near `x`."""
        is_fine = self.crosses or SampleState.ZERO in (self.low.state, self.high.state)
        return self.grain or min(max(abs(x) * (FINE if is_fine else COARSE), TINY), Fraction(1, 2))

    @cached_property
    def _is_narrow(self) -> bool:
        return self.width <= self._tolerance(max(abs(self.low.x), abs(self.high.x)))

    @property
    def _is_rough(self) -> bool:
        return self.width < _ROUGH * (min(abs(self.low.x), abs(self.high.x)) or 1)

    @cached_property
    def _simpler_point(self) -> Fraction | None:
        """A fraction inside that is simpler than both ends, as a rational root or border would be."""
        x = simplest(self.low.x, self.high.x)
        return x if x.denominator < min(self.low.x.denominator, self.high.x.denominator) else None

    def _sides(self) -> tuple[tuple[Sample, Sample, Sample, Sample], ...]:
        """The four samples, read from each direction."""
        return (self.before, self.low, self.high, self.after), (self.after, self.high, self.low, self.before)

    def _dips(self) -> bool:
        """Whether the function may touch 0 inside, though both ends have the same sign.

        It must be heading for 0 as it enters, and either be steep enough to get there or have turned back by
        the far end.
        """
        for outer, end, far, beyond in self._sides():
            is_level = end.y == far.y == beyond.y
            if outer.state is end.state and abs(outer.y) > abs(end.y) and not is_level:
                fall = abs((outer.y - end.y) / (outer.x - end.x) * self.width / end.y)
                is_spike = far.y == beyond.y and self._is_rough
                turns_back = fall > _SHALLOW and abs(far.y) >= abs(end.y) and not is_spike
                if turns_back or (fall > 1 and not self._is_rough and not _is_like_a_power(outer, end, far)):
                    return True
        return False

    def _end_to_test(self) -> Sample | None:
        """An end to sample right beside, because the change may well be exactly there.

        That is a root whose outer neighbour is not one, or a round number at which a level function may jump.
        """
        for outer, end, far, beyond in self._sides():
            is_lone_root = (
                end.state in (SampleState.ZERO, SampleState.UNSURE) and outer.state is not end.state
            )
            may_jump = self.crosses and far.y == beyond.y and end.x.denominator <= _ROUND and not self.grain
            if is_lone_root or may_jump:
                return end
        return None

    def _middle(self) -> Fraction:
        if not ((self.low.x and self.high.x) or self.grain):
            return (self.low.x + self.high.x) / 100  # Beside 0, what matters is the order of size.
        return near(self.low.x + self.width / 2, self.width / 6)

    def _interpolated(self) -> Fraction:
        """An interpolated root, moved to the simplest fraction that is as good.

        If two interpolations agree, it is their value.
        """
        low, high = self.low, self.high
        others = sorted((self.before, self.after), key=lambda other: abs(other.y))
        zeros = [zero_of_hyperbola(low.point, high.point, other.point) for other in others if other.has_value]
        zeros.append(zero_of_line(low.point, high.point))
        best, *rest = (x for x in zeros if x is not None and low.x < x < high.x)
        if not rest or best in rest:
            return best if rest else self._middle()
        # Keeping off the ends makes a good guess overshoot, which closes the bracket from both sides.
        margin = min(self._tolerance(best), self.width) / 4
        best = min(max(best, low.x + 2 * margin), high.x - 2 * margin)
        slack = max(min(abs(best - x) for x in rest) / 16, margin)
        return near(best, min(slack, (best - low.x) / 2, (high.x - best) / 2))


def _is_like_a_power(*samples: Sample) -> bool:
    """Whether a fall keeps at least half its slope on log scales, as 1/x does without ever reaching 0."""
    if min(sample.x for sample in samples) <= 0 <= max(sample.x for sample in samples):
        return False
    (run, drop), (next_run, next_drop) = (
        (abs(_log(b.x / a.x)), _log(a.y / b.y)) for a, b in pairwise(samples)
    )
    return 2 * next_drop * run >= drop * next_run


def _log(x: Fraction) -> float:
    return math.log(x.numerator) - math.log(x.denominator)
