"""The normal approximation to a sum, with its error bounded by the Berry–Esseen theorem."""

import math
from fractions import Fraction

import numpy as np

from oddsmith.probability.floats.listings import FloatDistribution
from oddsmith.probability.floats.tails import mean_place, steps_of

_BERRY_ESSEEN = 0.4748
"""Shevtsova's constant (2011), for sums of copies of one value."""
_CELLS_PER_SD, _SDS = 2**14, 6


def chance_above(sds: float) -> float:
    """The chance that a normal value is more than so many standard deviations above its mean."""
    return math.erfc(sds / math.sqrt(2)) / 2


def distance_from_normal(step: FloatDistribution, copies: int) -> float:
    """The most by which the normal curve can miss the chance that a sum is under any value."""
    steps = steps_of(step, mean_place(step))
    variance, third = (float(np.abs(steps.sizes) ** power @ steps.chances) for power in (2, 3))
    return _BERRY_ESSEEN * third / variance / math.sqrt(variance * copies) if variance else 0.0


def by_normal_curve(step: FloatDistribution, copies: int) -> FloatDistribution:
    """The sum of `copies` places as a normal curve on a fine grid, with the Berry–Esseen error."""
    mean = mean_place(step)
    steps = steps_of(step, mean)
    cell = Fraction(math.sqrt(copies * (steps.sizes**2 @ steps.chances))) * step.span / _CELLS_PER_SD
    places = np.arange(-_SDS * _CELLS_PER_SD, _SDS * _CELLS_PER_SD + 1)
    heights = np.exp(-((places / _CELLS_PER_SD) ** 2) / 2)
    return FloatDistribution(
        places,
        heights / heights.sum(),
        copies * (mean + Fraction(steps.mean) * step.span),
        cell,
        absolute_error=distance_from_normal(step, copies) + 4 * chance_above(_SDS),
        value_error=cell + Fraction(copies * step.span, 2**50),
    )
