"""The sum of many copies of a value with few results, from the multinomial counts of the results.

Its cost does not depend on how far apart the results are, so it suits sums too scattered for an FFT.
"""

import math

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.listings import FloatDistribution, Floats, Wholes, wholes
from oddsmith.probability.floats.tails import window

_TOTALS_PER_ROW = 8
"""A row here costs as much as several totals of a transform."""


def has_few_counts(step: FloatDistribution, copies: int) -> bool:
    """Whether the likely combinations of counts seem few enough to list, going by their entropy."""
    means = np.append(float(copies) * step.chances / step.chances.sum(), float(copies))
    entropies = np.where(means < 0.5, means * (1 - np.log(means)), np.log(2 * np.pi * np.e * means) / 2)
    rows = entropies[:-1].sum() - entropies[-1] + min(len(step), copies, 8) / 2
    return bool(rows < math.log(meter().limits.totals / _TOTALS_PER_ROW))


def by_counts(step: FloatDistribution, copies: int, floor: float) -> FloatDistribution:
    """The sum of `copies` places, less the cases whose chance is under `floor`.

    Results are taken from the rarest up. Among the copies left, the count of each is binomial.
    """
    from scipy.stats import binom  # It takes a second to import, and most sums do not come here.

    places = wholes(step.places, room=copies)
    rarest_first = np.argsort(step.chances)
    later = np.cumsum(step.chances[rarest_first][::-1])[::-1]
    left, totals, chances, absolute_error = np.array([copies]), np.zeros(1, places.dtype), np.ones(1), 0.0
    for position, result in enumerate(rarest_first[:-1]):
        share = step.chances[result] / later[position]
        coin = FloatDistribution(np.arange(2), np.array([1 - share, share]))
        first, stop = window(coin, int(left.min()), floor).start, window(coin, int(left.max()), floor).stop
        meter().check("totals", len(left) * (stop - first), "this sum has {} cases")
        meter().spend(2_000 + len(left) * (stop - first) // 2)
        counts, (sizes, which) = np.arange(first, stop), np.unique(left, return_inverse=True)
        grid = chances[:, None] * np.asarray(binom.pmf(counts, sizes[:, None], share))[which]
        absolute_error += float(grid[grid <= floor].sum()) + 2 * floor * (first > 0 or stop <= left.max())
        rows, columns = np.nonzero(grid > floor)
        meter().check("totals", len(rows) * _TOTALS_PER_ROW, "this sum needs room for {} totals")
        added = counts.astype(places.dtype) * places[result]
        left, totals, chances = (
            left[rows] - counts[columns],
            totals[rows] + added[columns],
            grid[rows, columns],
        )
    totals = totals + left.astype(places.dtype) * places[rarest_first[-1]]
    relative_error = EPSILON * (len(step) * 100 + 400 * math.sqrt(copies))
    return FloatDistribution(
        *_merged(totals, chances), absolute_error=absolute_error, relative_error=relative_error
    )


def _merged(totals: Wholes, chances: Floats) -> tuple[Wholes, Floats]:
    """In order, with equal totals joined. Long numbers are first sorted by their leading bits."""
    meter().spend(10 * len(totals))
    spare_bits = max(int(totals.max()).bit_length() - 62, 0)
    order = np.argsort((totals >> spare_bits).astype(np.int64))
    order = order[np.argsort(totals[order], kind="stable")]
    totals = totals[order]
    firsts = np.flatnonzero(np.append(True, totals[1:] != totals[:-1]))
    return totals[firsts], np.add.reduceat(chances[order], firsts)
