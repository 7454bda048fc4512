"""Density estimates of how players ended: a histogram, a fitted normal curve and a Gaussian kernel estimate.

The bars and the kernel estimate are shares of `everyone` per unit, counting players who are not drawn.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from oddsmith.probability.floats.listings import Floats, gathered
from oddsmith.questions.forecast.lattices import spacing, usual_step
from oddsmith.questions.simulate.scene import Frequencies

_FEWEST_BARS, _MOST_BARS = 12, 60
_FENCE = 3


class NormalCurve(NamedTuple):
    mean: float
    sd: float

    @classmethod
    def of(cls, frequencies: Frequencies) -> NormalCurve:
        """The sample's mean and sd. They are computed in units of its range, so that no square overflows."""
        first, span = float(frequencies.values[0]), float(np.ptp(frequencies.values)) or 1.0
        shares = (frequencies.values - first) / span
        mean = float(np.average(shares, weights=frequencies.counts))
        return cls(
            first + span * mean,
            span * math.sqrt(np.average((shares - mean) ** 2, weights=frequencies.counts)),
        )

    def density(self, xs: Floats) -> Floats:
        from scipy.stats import norm  # SciPy is slow to import.

        return np.asarray(norm.pdf(xs, self.mean, self.sd), float)


class DensityBars(NamedTuple):
    """The bars of a histogram, of equal width."""

    centres: Floats
    densities: Floats
    width: float

    @classmethod
    def of(cls, frequencies: Frequencies, everyone: int, step: float | None) -> DensityBars:
        """Bin the values. If they lie on a lattice, each bar spans equally many points, to avoid aliasing."""
        values, (finest, is_regular) = (
            frequencies.values,
            (step, True) if step else spacing(frequencies.values),
        )
        width = float(np.ptp(values)) / min(
            max(1.5 * math.sqrt(frequencies.counts.sum()), _FEWEST_BARS), _MOST_BARS
        )
        if is_regular and (step or len(values) > 2):
            step = step or usual_step(values, frequencies.counts, finest, width, is_sample=True)
            width, edge = step * max(round(width / step), 1), -finest / 2
        else:
            edge = -width / 2
        bars, counts = gathered(np.floor((values - values[0] - edge) / width), frequencies.counts)
        return cls(values[0] + edge + (bars + 0.5) * width, counts / everyone / width, width)


def usual(frequencies: Frequencies) -> Frequencies:
    """The values, less outliers so far from the middle nine tenths that they would squash it."""
    low, high = _quantiles(frequencies, 0.05)
    fence = _FENCE * (high - low) or math.inf
    return only(frequencies, (low - fence <= frequencies.values) & (frequencies.values <= high + fence))


def only(frequencies: Frequencies, rows: np.ndarray) -> Frequencies:
    return Frequencies(frequencies.values[rows], frequencies.counts[rows])


def kernel_density(frequencies: Frequencies, everyone: int, xs: Floats, bar: float) -> Floats:
    """The Gaussian kernel estimate, with Silverman's bandwidth or enough to smooth bars `bar` wide."""
    from scipy.stats import gaussian_kde

    (low, high), players, first = (
        _quantiles(frequencies, 0.25),
        frequencies.counts.sum(),
        frequencies.values[0],
    )
    scatter = min(NormalCurve.of(frequencies).sd, (high - low) / 1.34 or math.inf)
    bandwidth = max(0.9 * scatter * players**-0.2, 0.6 * bar)
    points = (frequencies.values - first) / bandwidth
    # SciPy takes the bandwidth as a multiple of its own weighted sd.
    kernel = gaussian_kde(
        points, float(np.cov(points, aweights=frequencies.counts) ** -0.5), frequencies.counts
    )
    return np.asarray(kernel((xs - first) / bandwidth) * players / everyone / bandwidth, float)


def _quantiles(frequencies: Frequencies, tail: float) -> list[float]:
    found = np.quantile(
        frequencies.values, [tail, 1 - tail], weights=frequencies.counts, method="inverted_cdf"
    )
    return [float(value) for value in found]
