"""The least whole value that meets a condition, by galloping (exponential) search and bisection.

Bisection is right only if the figure is monotonic, and many are not: the chance of being ahead is a saw-tooth
in the number of rounds. So the search then tries values around its answer. If they show the figure both
rising and falling, or gaps in the values that the game allows, it scans the smaller values as far as its
budget goes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby

from oddsmith.probability.numbers import real
from oddsmith.questions.solve.until.conditions import Condition
from oddsmith.questions.solve.until.probes import BRIEF, FAIR, FULL, Probe, Prober, ProbeVerdict

FURTHEST = 10**15

_ALL, _SCANNING, _LOOKING, _HOPING = 5, 1, 1 / 25, 1 / 25
"""Budgets, as multiples of the limit on steps.

They are for the whole search; for trying every value; for a look around; and for galloping on after the
figure has levelled off or turned away.
"""
_FIRST, _FURTHER = 100, 1_000
"""A look around covers so many of the first values, and reaches at least so far beyond its centre."""
_OPEN = (ProbeVerdict.MET, ProbeVerdict.TOO_NEAR, ProbeVerdict.OUT_OF_REACH)
"""The verdicts that do not rule a value out."""


class IntegerSearch:
    """One search, from `start` up to `FURTHEST`. It keeps every value that it has tried."""

    def __init__(self, prober: Prober, start: int) -> None:
        self.start, self._prober = start, prober
        self._tried: dict[int, Probe] = {}

    @property
    def probes(self) -> list[Probe]:
        return [self._tried[value] for value in sorted(self._tried)]

    @property
    def first(self) -> Probe | None:
        """The least value tried that is not ruled out."""
        return next((probe for probe in self.probes if probe.verdict in _OPEN), None)

    @property
    def answer(self) -> Probe | None:
        """`first`, if it meets the condition and is the start, or the value below it was tried."""
        if not (first := self.first) or first.verdict is not ProbeVerdict.MET:
            return None
        is_lowest = first.value == self.start >= 0
        return first if is_lowest or first.value - 1 in self._tried else None

    @property
    def is_spent(self) -> bool:
        return self._prober.spent > _ALL

    def run(self, present: int | None) -> None:
        """`present` is the game's own value, which is tried since the game may refuse all around it."""
        if present is not None and present < self.start:
            self._descend(present)
        self._gallop(present)
        self._try_neighbours()
        self._look_around()
        if is_uneven(self.probes):
            self._scan()
        self._close_in()

    def _descend(self, present: int) -> None:
        """Move the start below the game's own value, and on down while the condition holds."""
        self.start = present
        while self.start > -FURTHEST and not self.is_spent and self._try(self.start).verdict in _OPEN:
            self.start = max(2 * self.start, -FURTHEST)

    def _gallop(self, present: int | None) -> None:
        """Try values that double until one is not ruled out or the budget is spent, and then bisect."""
        doublings, allowed, hoping = _doublings(self.start), None, 0.0
        for value in sorted({*doublings, self.start if present is None else present}):
            passed = [self._tried[x] for x in doublings if x < value]
            before, is_hopeful = self._prober.spent, is_promising(passed, self._prober.condition)
            effort = FAIR if is_flat(passed) else FULL if is_hopeful else BRIEF
            probe = self._try(value) if effort == FULL else self._glance(value, effort)
            hoping += 0 if is_hopeful else self._prober.spent - before
            if probe and probe.verdict is ProbeVerdict.REFUSED and allowed is not None:
                self._bisect(allowed, value, refusals_are_high=True)
            if not probe or self.first or self.is_spent or hoping > _HOPING:
                break
            allowed = value if probe.verdict is ProbeVerdict.UNMET else None
        self._close_in()

    def _close_in(self) -> None:
        """Bisect between `first` and the nearest value tried below it."""
        if first := self.first:
            below = max((value for value in self._tried if value < first.value), default=first.value)
            self._bisect(below, first.value)

    def _bisect(self, low: int, high: int, *, refusals_are_high: bool = False) -> None:
        """Narrow to two neighbours.

        A value that cannot be settled counts as high, so as to hide no answer below it.
        """
        while high - low > 1 and not self.is_spent:
            verdict = self._try(middle := (low + high) // 2).verdict
            is_high = verdict in _OPEN or (verdict is ProbeVerdict.REFUSED and refusals_are_high)
            low, high = (low, middle) if is_high else (middle, high)

    def _try_neighbours(self) -> None:
        """Try the values just outside the final pair, at full effort.

        They can show a saw-tooth, or get past a tie.
        """
        if (first := self.first) and not first.error:
            for value in (first.value - 2, first.value + 1):
                if self.start <= value <= FURTHEST and not self.is_spent:
                    self._try(value)

    def _look_around(self) -> None:
        """Try values on both sides of the best so far, and the first values, until none is better."""
        for centre in self._centres():
            self._try_each(_around(centre, self.start), _LOOKING)
            below = self.first.value if self.first else FURTHEST
            self._try_each(range(self.start, min(self.start + _FIRST, below)), _LOOKING / 2)
            self._close_in()

    def _scan(self) -> None:
        """Try every value below the best. If they are too many, go on only while that finds better ones."""
        for centre in self._centres():
            cost = self._try_each(range(centre, self.start - 1, -1), _LOOKING)
            if not self.first:
                self._try_each(range(centre, centre + _FURTHER), _LOOKING)
            elif cost * (centre - self.start) < _SCANNING:
                self._try_each(range(centre, self.start - 1, -1), _SCANNING)
        self._try_each(_around(self._best(), self.start), _LOOKING)

    def _centres(self) -> Iterator[int]:
        """Yield the best value so far, again each time that it changes.

        With no answer yet, the budget is small.
        """
        centre, end = None, self._prober.spent + 2 * _HOPING
        while self._best() != centre and not self.is_spent and (self.first or self._prober.spent <= end):
            yield (centre := self._best())

    def _best(self) -> int:
        """`first` if it has a figure, or else the value that is nearest to meeting the condition."""
        first = self.first
        best = first if first and not first.error else nearest(self.probes, self._prober.condition)
        return best.value if best else self.start

    def _try_each(self, values: Iterable[int], work: float) -> float:
        """Try as many of `values` as the budget `work` allows, each briefly. Returns the mean cost of one."""
        before, count = self._prober.spent, 0
        for value in values:
            if self._prober.spent > before + work or self.is_spent:
                break
            if self.start <= value <= FURTHEST and value not in self._tried:
                self._glance(value)
                count += 1
        return (self._prober.spent - before) / max(count, 1)

    def _try(self, value: int) -> Probe:
        if value not in self._tried:
            self._tried[value] = self._prober.probe(value, FULL)
        return self._tried[value]

    def _glance(self, value: int, effort: float = BRIEF) -> Probe | None:
        """Try a value with limited effort.

        If more might settle it, it is left untried, and the result is None.
        """
        if value not in self._tried:
            probe = self._prober.probe(value, effort)
            if probe.is_rough and not probe.is_settled:
                return None
            self._tried[value] = probe
        return self._tried[value]


def _doublings(start: int) -> list[int]:
    origin = min(start, 0)
    further = (origin + 2**power for power in range((FURTHEST - origin).bit_length()))
    return sorted({start, *further, FURTHEST})


def _around(centre: int, start: int) -> Iterator[int]:
    """Values on both sides of `centre`, ever further off.

    The steps are uneven, so as not to match a saw-tooth's period.
    """
    step = 1
    while step <= max(centre - start, _FURTHER):
        yield from (centre - step, centre + step)
        step += step // 3 + 1


_ENOUGH = 4
"""Fewer figures than this show no trend."""
_DOUBLINGS = 50
"""No search has more than this many left."""


def known(probes: Sequence[Probe]) -> list[Probe]:
    """The probes that have a figure. Here and below, probes are given in rising order of value."""
    return [probe for probe in probes if probe.error is None]


def directions(probes: Sequence[Probe]) -> set[int]:
    """A set that has 1 if the figure surely rises somewhere, and -1 if it surely falls somewhere."""
    own = known(probes)
    floors, ceilings = accumulate((x.high for x in own), min), accumulate((x.low for x in own), max)
    rises = any(x.low > floor for x, floor in zip(own, floors, strict=True))
    falls = any(x.high < ceiling for x, ceiling in zip(own, ceilings, strict=True))
    return {sign for sign, is_seen in ((1, rises), (-1, falls)) if is_seen}


def has_gaps(probes: Sequence[Probe]) -> bool:
    """Whether the game refuses values between two that it allows."""
    stretches = groupby(probe.verdict is ProbeVerdict.REFUSED for probe in probes)
    return sum(not is_refused for is_refused, _ in stretches) > 1


def is_uneven(probes: Sequence[Probe]) -> bool:
    """Whether bisection could miss a value: the figure is not monotonic, or the allowed values have gaps."""
    return len(directions(probes)) == 2 or has_gaps(probes)


def shortfall(probe: Probe, condition: Condition) -> Decimal:
    """How far the figure is from meeting the condition. It is negative beyond the threshold."""
    return (real(condition.threshold) - probe.middle) * condition.direction


def nearest(probes: Sequence[Probe], condition: Condition) -> Probe | None:
    return max(known(probes), key=lambda probe: probe.middle * condition.direction, default=None)


def is_flat(probes: Sequence[Probe]) -> bool:
    """Whether the figure has been seen often, and has yet to move."""
    return len(known(probes)) >= _ENOUGH and not directions(probes)


def is_promising(doublings: Sequence[Probe], condition: Condition) -> bool:
    """Whether the figure has yet to move, or is on its way to the threshold and not levelling off."""
    own = known(doublings)
    if len(own) < _ENOUGH or not directions(own):
        return True
    first, second, third = (shortfall(probe, condition) for probe in own[-3:])
    gain = second - third
    return condition.direction in directions(own[-2:]) and (
        gain > first - second or gain * _DOUBLINGS > third
    )
