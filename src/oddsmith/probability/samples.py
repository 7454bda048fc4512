"""Inference from a sample: 95% confidence intervals for a chance, a mean, and any other figure.

A chance has the Clopper–Pearson interval. A mean has a score interval that allows for skew. For any other
figure of a distribution there are its `Rivals`: distributions that the sample could as well have come from.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, ndtri, stdtrit

from oddsmith.probability.distribution import Distribution
from oddsmith.probability.floats.listings import Floats
from oddsmith.probability.numbers import Number
from oddsmith.probability.sampled import CONFIDENCE, Sampled, Sampling

_TAIL = float(1 - CONFIDENCE) / 2
_Z = -float(ndtri(_TAIL))
_RESAMPLES = 5
_T = -float(stdtrit(_RESAMPLES, _TAIL))
_FINENESS = 2**60
"""The total of the whole weights that stand for chances in floats."""
_STEEPEST = 500.0


def chance_of(count: int, sampling: Sampling) -> Sampled:
    """The chance of an event that came up `count` times.

    >>> round(chance_of(0, Sampling(1_000, 1)).high, 5)
    0.00368
    """
    misses = sampling.rounds - count
    low = float(betaincinv(count, misses + 1, _TAIL)) if count else 0.0
    high = float(betaincinv(count + 1, misses, 1 - _TAIL)) if misses else 1.0
    return Sampled(count / sampling.rounds, low, high, sampling)


def mean_of(values: Floats, counts: Floats, sampling: Sampling) -> Sampled:
    """The mean of something that took each of `values` so many times.

    The interval holds each mean m that is within z standard errors of the sample's, where the variance is
    what it would be if m were true. To first order that is σ² + (m − mean) μ₃ / σ². For a chance this is
    nearly Wilson's interval. For a slot it reaches further up than down, since a sample that is short of
    top awards understates the variance along with the mean.
    """
    total = float(counts.sum())
    mean = float(counts @ values) / total
    variance, third = (float(counts @ (values - mean) ** power) / total for power in (2, 3))
    lean = _Z**2 * third / variance / (2 * total) if values.min() < values.max() else 0.0
    reach = math.sqrt(lean**2 + _Z**2 * variance / total)
    return Sampled(mean, mean + lean - reach, mean + lean + reach, sampling)


@dataclass(frozen=True)
class Sample:
    """How often a number took each value. The weights of `seen` are those counts."""

    seen: Distribution
    sampling: Sampling
    unseen: tuple[Number, ...] = ()
    """Values that it may be able to take, though they never came up."""

    @cached_property
    def values(self) -> Floats:
        return np.array(self.seen.values, float)

    @cached_property
    def counts(self) -> Floats:
        return np.array([self.seen.weights[value] for value in self.seen.values], float)

    def chance(self, share: tuple[int, int]) -> Sampled:
        """The chance of the values that have this weight, such as `seen.above(0)`."""
        return chance_of(share[0], self.sampling)

    @cached_property
    def mean(self) -> Sampled:
        return self._mean_of(lambda values: values)

    @cached_property
    def variance(self) -> Sampled:
        return self._mean_of(lambda values: (values - self.mean.value) ** 2).map(lambda x: max(x, 0.0))

    def _mean_of(self, function: Callable[[Floats], Floats]) -> Sampled:
        """Its interval lets an unseen value have the greatest chance that the sample does not rule out."""
        seen = mean_of(function(self.values), self.counts, self.sampling)
        moves = (function(np.array(self.unseen, float)) - seen.value) * chance_of(0, self.sampling).high
        return replace(
            seen, low=seen.low + float(moves.min(initial=0)), high=seen.high + float(moves.max(initial=0))
        )

    def mean_per_round(self, offset: Fraction | int) -> Sampled:
        """The mean of the value plus `offset`, counted as 0 in the rounds that `seen` leaves out."""
        others = self.sampling.rounds - self.counts.sum()
        values, counts = np.append(self.values + float(offset), 0), np.append(self.counts, others)
        found = mean_of(values[counts > 0], counts[counts > 0], self.sampling)
        return found.map(lambda x: max(x, 0.0)) if values.min() >= 0 else found

    @cached_property
    def greatest_sway(self) -> float:
        """The largest share of the variance that one round accounts for."""
        squares = (self.values - self.mean.value) ** 2
        return float(squares.max() / (self.counts @ squares)) if len(squares) > 1 else 0.0


class Rivals:
    """The likeliest distribution behind a sample, and some that the sample does not rule out.

    A figure of many rounds is worked out from each of them, and `interval` is read from how it moves. Its
    error has two independent parts. One comes from the mean, and can be far from linear, so the first two
    rivals have the ends of the mean's interval as their means. The other comes from the shape, so the rest
    are resamples (Rubin's Bayesian bootstrap) that are brought back to the same mean. A mean is moved by
    exponential tilting.

    The least and the greatest `unseen` values each get a rival too, in which they have the greatest chance
    that the sample does not rule out.

    If the true `mean` is known, every rival has it, and only the shape is in doubt. But a sample that
    `lacks_results` may miss that mean by them alone, so it keeps the rivals at the ends of its own interval.
    """

    def __init__(self, sample: Sample, mean: float | None = None, *, lacks_results: bool = False) -> None:
        self._sample, estimate = sample, mean_of(sample.values, sample.counts, sample.sampling)
        centre = estimate.value if mean is None else mean
        ends = (estimate.low, estimate.high) if mean is None or lacks_results else ()
        unseen = sorted({min(sample.unseen), max(sample.unseen)}) if sample.unseen and mean is None else ()
        resamples = np.random.default_rng(sample.sampling.seed).gamma([sample.counts] * _RESAMPLES)
        self.distributions = [
            likeliest := self._with_mean(sample.counts, centre),
            *(self._with_mean(sample.counts, end) for end in ends),
            *(self._with_value(likeliest, value) for value in unseen),
            *(self._with_mean(weights, centre) for weights in resamples),
        ]
        """The likeliest comes first."""

    def _with_value(self, base: Distribution, value: Number) -> Distribution:
        extra = math.ceil(chance_of(0, self._sample.sampling).high * base.denominator)
        return Distribution(dict(Counter(base.weights) + Counter({value: extra})), base.denominator + extra)

    def _with_mean(self, weights: Floats, mean: float) -> Distribution:
        """These weights of the sample's values, tilted as near to `mean` as they will go."""
        values = self._sample.values
        gaps = (values - mean) / (np.ptp(values) or 1)

        def tilted(tilt: float) -> Floats:
            own = weights * np.exp(tilt * gaps - (tilt * gaps).max())
            return np.asarray(own / own.sum())

        def excess(tilt: float) -> float:
            return float(tilted(tilt) @ gaps)

        if excess(-_STEEPEST) < 0 < excess(_STEEPEST):
            chances = tilted(brentq(excess, -_STEEPEST, _STEEPEST, xtol=1e-15))
        else:
            chances = tilted(-math.copysign(_STEEPEST, excess(0)))
        wholes = [math.ceil(chance * _FINENESS) or 1 for chance in chances.tolist()]
        return Distribution(dict(zip(self._sample.seen.values, wholes, strict=True)), sum(wholes))

    def interval(
        self, estimate: Any, figures: Sequence[Any], *, is_chance: bool = False
    ) -> tuple[Floats, Floats]:
        """The ends of the interval of a figure, or of an array of them, from its value under each rival.

        A chance is also allowed that of a result which never came up.
        """
        moves = np.array(figures) - figures[0]
        by_mean, by_shape = moves[:-_RESAMPLES], np.hypot.reduce(moves[-_RESAMPLES:]) * _T / _RESAMPLES**0.5
        others = np.hypot(by_shape, chance_of(0, self._sample.sampling).high * is_chance)
        low, high = estimate - np.hypot(by_mean.min(0), others), estimate + np.hypot(by_mean.max(0), others)
        return (np.clip(low, 0, 1), np.clip(high, 0, 1)) if is_chance else (low, high)

    def end_of_quantile(self, level: float, chances: Sequence[float], *, upwards: bool) -> tuple[int, float]:
        """Where to read one end of a quantile's interval: the position of a rival, and a level of its own.

        `chances` are each rival's of being below the estimate or, for the upper end, at or below it. The
        level moves by as much as their interval reaches past that rival's chance (Woodruff's method). So the
        interval takes in the next value just where the sample cannot rule it out, however far off that is.
        """
        end = float(self.interval(chances[0], chances, is_chance=True)[not upwards])
        nearest = min(range(len(chances) - _RESAMPLES), key=lambda rival: abs(chances[rival] - end))
        return nearest, min(max(level + chances[nearest] - end, level / 10), 1 - (1 - level) / 10)
