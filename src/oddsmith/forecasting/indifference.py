"""The wealth at which two wagers are equally good under logarithmic utility."""

from __future__ import annotations

import math
from collections import defaultdict
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import count, pairwise

import numpy as np

from oddsmith.forecasting.utility import Prospect, crossing
from oddsmith.limits import meter
from oddsmith.probability.figures import Missing
from oddsmith.probability.floats.estimates import EPSILON, WIDE, Estimate, real
from oddsmith.probability.floats.listings import Floats

_STEP, _BEYOND = 0.02, 40
_HALVINGS = 64


def indifference(first: Prospect, second: Prospect) -> tuple[Estimate | Missing, list[int]]:
    """The least such wealth, and which of the two (0 or 1) is better in each stretch of wealth.

    What is left after the worst loss is scanned in steps of 2%. The first change is then halved down.
    """
    gains: dict[Fraction, Fraction] = defaultdict(Fraction)
    for net, chance in [*first, *((net, -chance) for net, chance in second)]:
        gains[net] += chance
    needed = max(-min(gains), Fraction(0))
    if not (terms := {net + needed: gain for net, gain in sorted(gains.items()) if gain}):
        return Missing("does not apply: the two are equally good at every wealth"), []
    sizes, largest = np.array([float(real(size).ln()) for size in terms]), max(map(abs, terms.values()))
    finite, weights = sizes[np.isfinite(sizes)], np.array([float(gain / largest) for gain in terms.values()])
    spares = np.arange(finite[0] - _BEYOND, finite[-1] + _BEYOND, _STEP).tolist()
    meter().spend(len(spares) * (100 + len(terms)))
    scan = [(spare, _better(weights * np.logaddexp(0, sizes - spare))) for spare in spares]
    if 0 in terms:  # With nothing to spare, the one that is likelier to take it all is infinitely worse.
        scan.insert(0, (-math.inf, int(terms[Fraction(0)] > 0)))
    told = [(spare, better) for spare, better in scan if better is not None]
    # At great wealth the first moment in which they differ decides, and floats cannot see that far.
    moments = (sum(-gain * (-size) ** power for size, gain in terms.items()) for power in count(1))
    told.append((math.inf, int(next(filter(None, moments)) < 0)))
    changes = [(before, after) for before, after in pairwise(told) if before[1] != after[1]]
    order = [told[0][1], *(after[1] for _, after in changes)]
    if not changes:
        return Missing("does not apply: one is better at every wealth"), order

    def is_unchanged(spare: Decimal) -> bool:
        """For the logarithm of what is to spare, with digits enough for the terms that cancel."""
        with localcontext(prec=WIDE.prec + int(max(spare - real(finite[0]), real(0)))) as context:
            meter().spend(len(terms) * context.prec**2 // 10)
            logs = ((1 + _exactly(size) / spare.exp()).ln() * _exactly(gain) for size, gain in terms.items())
            return (sum(logs) < 0) == order[0]

    (low, _), (high, _) = changes[0]
    if low == -math.inf:
        return Estimate.within(0, 0, real(high).exp()) + needed, order
    if high == math.inf:
        high = next(low + 2**i for i in count() if not is_unchanged(real(low + 2**i)))
    return crossing(is_unchanged, real(low), real(high), _HALVINGS).map(Decimal.exp) + needed, order


def _exactly(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / number.denominator


def _better(terms: Floats) -> int | None:
    """0 if their sum is above 0, 1 if it is below, and None if rounding could have decided that."""
    total = float(terms.sum())
    return None if abs(total) <= 1_000 * EPSILON * np.abs(terms).sum() else int(total < 0)
