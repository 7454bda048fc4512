"""Logarithmic utility: the Kelly criterion, certainty equivalents, and the wealth of indifference.

`per_net` is the share of the wealth that is won for each unit of net, so that a round multiplies the wealth
by 1 + per_net × net.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import partial
from itertools import count, pairwise
from typing import TypeAlias

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Approximate, Missing, enclosure
from oddsmith.probability.floats.estimates import (
    EPSILON,
    LAST_DIGITS,
    Known,
    around,
    exp_less_one,
    in_decimals,
    within,
)
from oddsmith.probability.floats.listings import Floats
from oddsmith.probability.logarithms import whole_logs
from oddsmith.probability.numbers import WIDE, real

Prospect: TypeAlias = list[tuple[Fraction, Fraction]]
"""Nets, each with its chance."""

_HALVINGS = 170
_SMALL, _TERMS = 1e-3, 22


def prospects(net: Distribution) -> list[Prospect] | Missing:
    """The wager as a finite list or, if it is endless, as two that bracket it: a worse and a better.

    The worse puts the unlisted chance at its lowest net, and the better at its highest possible mean. By
    Jensen's inequality they bracket it under any rising, concave utility.
    """
    listed = [(Fraction(value), Fraction(net.weights[value], net.denominator)) for value in net.values]
    if not net.rest or not net.unlisted:
        return [listed]
    lowest = min(part.low for part in net.rest)
    if isinstance(net.mean, Missing) or isinstance(lowest, float):
        return Missing.out_of_reach("nothing bounds the endless results that were left out")
    highest_mean = (enclosure(net.mean).high - sum(value * chance for value, chance in listed)) / net.unlisted
    return [[*listed, (Fraction(value), net.unlisted)] for value in (lowest, highest_mean)]


def over(
    prospects: list[Prospect] | Missing, figure: Callable[[Prospect], Known | Missing]
) -> Known | Missing:
    """Bound a `figure` by its values for the worse and the better prospect. It must rise between them."""
    if isinstance(prospects, Missing):
        return prospects
    found = [figure(prospect) for prospect in prospects]
    known = [in_decimals(each) for each in found if not isinstance(each, Missing)]
    if len(known) < len(found) or found[0] == found[-1]:
        return next((each for each in found if isinstance(each, Missing)), found[0])
    return within(known[0].value, known[0].low, known[-1].high)


def mean_log(prospect: Prospect, per_net: Fraction) -> Approximate[Decimal]:
    """E log(1 + per_net × net), which is minus infinity if all can be lost."""
    meter().spend(500 * len(prospect))
    factors = [(1 + per_net * net, chance) for net, chance in prospect]
    terms = [real(chance) * _log(factor) for factor, chance in factors]
    if not (total := sum(terms, Decimal(0))).is_finite():
        return in_decimals(total)
    mean = around(total, max(map(abs, terms)) * LAST_DIGITS * len(terms))
    if mean.low <= 0 <= mean.high:
        logs, _ = whole_logs([factor for factor, _ in factors])
        return mean if sum(chance * logs[factor] for factor, chance in factors) else in_decimals(0)
    return mean


def _log(factor: Fraction) -> Decimal:
    """The natural logarithm, by its Taylor series near 1, where digits would otherwise be lost."""
    excess = real(factor - 1)
    if abs(excess) < _SMALL:
        return -sum(((-excess) ** power / power for power in range(1, _TERMS)), Decimal(0))
    return real(factor).ln()


def kelly(prospect: Prospect) -> Known | Missing:
    """The `per_net` that makes `mean_log` greatest. It is exact if it is a short fraction.

    >>> with localcontext(WIDE):
    ...     kelly([(Fraction(1), Fraction(3, 5)), (Fraction(-1), Fraction(2, 5))])
    Fraction(1, 5)
    """
    worst = min(net for net, _ in prospect)
    if sum(net * chance for net, chance in prospect) <= 0:
        return Fraction(0)
    if worst >= 0:
        return Missing.infinite("nothing can be lost")
    meter().spend(10 * _HALVINGS * len(prospect))
    terms = [(real(net / -worst), real(chance)) for net, chance in prospect]
    share = crossing(lambda f: sum(p * x / (1 + f * x) for x, p in terms) > 0, real(0), real(1), _HALVINGS)
    short = Fraction(share.low).limit_denominator(10**20)
    if abs(real(short) - share.low) < 1e-48 and 0 < short < 1:
        per_net = short / -worst
        if sum(chance * net / (1 + per_net * net) for net, chance in prospect) == 0:
            return per_net
    return share * (1 / -worst)


def crossing(
    holds: Callable[[Decimal], bool], low: Decimal, high: Decimal, halvings: int
) -> Approximate[Decimal]:
    """Bisect for the point at which a condition that `holds` at `low`, and not at `high`, changes."""
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return Approximate(low, low, high)


def certainty_equivalent(prospect: Prospect, wealth: Fraction) -> Known:
    """The sure net that has the same mean logarithm of wealth as the prospect."""
    if len(prospect) == 1 or min(net for net, _ in prospect) == -wealth:
        return min(net for net, _ in prospect)
    return mean_log(prospect, 1 / wealth).map(exp_less_one) * wealth


_STEP, _BEYOND = 0.02, 40
_WEALTH_HALVINGS = 64


def indifference(first: Prospect, second: Prospect) -> tuple[Approximate[Decimal] | Missing, list[int]]:
    """The least wealth at which two wagers are equally good, and which (0 or 1) is better in each range.

    The wealth left after the worst loss is scanned in steps of 2%, and at each turning point of the
    difference, since two changes within a step have one between them. The first change is then bisected.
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
    spares = sorted([*spares, *_turning_points(spares, sizes, weights)])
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
        """Whether the wager that is better at the least wealth still is, with e^spare left at worst.

        The precision grows with the wealth, because the terms nearly cancel.
        """
        with localcontext(prec=WIDE.prec + int(max(spare - real(finite[0]), real(0)))) as context:
            meter().spend(len(terms) * context.prec**2 // 10)
            logs = ((1 + _exactly(size) / spare.exp()).ln() * _exactly(gain) for size, gain in terms.items())
            return (sum(logs) < 0) == order[0]

    (low, _), (high, _) = changes[0]
    if low == -math.inf:
        return within(0, 0, real(high).exp()) + needed, order
    if high == math.inf:
        high = next(low + 2**i for i in count() if not is_unchanged(real(low + 2**i)))
    return crossing(is_unchanged, real(low), real(high), _WEALTH_HALVINGS).map(Decimal.exp) + needed, order


def _turning_points(spares: list[float], sizes: Floats, weights: Floats) -> Iterator[float]:
    """Where the slope of Σ weight × log(1 + e^(size − spare)) changes sign, between neighbouring `spares`."""

    def sign(spare: float) -> int | None:
        return _better(weights * np.exp(-np.logaddexp(0, spare - sizes)))

    def has_sign(wanted: int | None, spare: Decimal) -> bool:
        return sign(float(spare)) == wanted

    for (low, before), (high, after) in pairwise(zip(spares, map(sign, spares), strict=True)):
        if {before, after} == {0, 1}:
            yield float(crossing(partial(has_sign, before), real(low), real(high), _WEALTH_HALVINGS).low)


def _exactly(number: Fraction) -> Decimal:
    return Decimal(number.numerator) / number.denominator


def _better(terms: Floats) -> int | None:
    """0 if their sum is above 0, 1 if it is below, and None if rounding could have decided that."""
    total = float(terms.sum())
    return None if abs(total) <= 1_000 * EPSILON * np.abs(terms).sum() else int(total < 0)
