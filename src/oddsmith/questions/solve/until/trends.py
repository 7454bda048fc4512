"""What the values tried so far say about how a figure moves. Each function takes them rising."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate, groupby

from oddsmith.probability.floats.estimates import real
from oddsmith.questions.solve.until.conditions import Condition
from oddsmith.questions.solve.until.samples import Sample, Verdict

_ENOUGH = 4
"""Fewer figures than this show no trend."""
_DOUBLINGS = 50
"""No search has more than this many left."""


def known(samples: Sequence[Sample]) -> list[Sample]:
    """The probes that have a figure. Here and below, probes are given in rising order of value."""
    return [sample for sample in samples if sample.error is None]


def directions(samples: Sequence[Sample]) -> set[int]:
    """A set that has 1 if the figure surely rises somewhere, and -1 if it surely falls somewhere."""
    own = known(samples)
    floors, ceilings = accumulate((x.high for x in own), min), accumulate((x.low for x in own), max)
    rises = any(x.low > floor for x, floor in zip(own, floors, strict=True))
    falls = any(x.high < ceiling for x, ceiling in zip(own, ceilings, strict=True))
    return {sign for sign, is_seen in ((1, rises), (-1, falls)) if is_seen}


def has_gaps(samples: Sequence[Sample]) -> bool:
    """Whether the game refuses values between two that it allows."""
    stretches = groupby(sample.verdict is Verdict.REFUSED for sample in samples)
    return sum(not is_refused for is_refused, _ in stretches) > 1


def is_uneven(samples: Sequence[Sample]) -> bool:
    """Whether bisection could miss a value: the figure is not monotonic, or the allowed values have gaps."""
    return len(directions(samples)) == 2 or has_gaps(samples)


def shortfall(sample: Sample, condition: Condition) -> Decimal:
    """How far the figure is from meeting the condition. It is negative beyond the threshold."""
    return (real(condition.threshold) - sample.middle) * condition.direction


def nearest(samples: Sequence[Sample], condition: Condition) -> Sample | None:
    return max(known(samples), key=lambda sample: sample.middle * condition.direction, default=None)


def is_flat(samples: Sequence[Sample]) -> bool:
    """Whether the figure has been seen often, and has yet to move."""
    return len(known(samples)) >= _ENOUGH and not directions(samples)


def is_promising(doublings: Sequence[Sample], condition: Condition) -> bool:
    """Whether the figure has yet to move, or is on its way to the threshold and not levelling off."""
    own = known(doublings)
    if len(own) < _ENOUGH or not directions(own):
        return True
    first, second, third = (shortfall(sample, condition) for sample in own[-3:])
    gain = second - third
    return condition.direction in directions(own[-2:]) and (
        gain > first - second or gain * _DOUBLINGS > third
    )
