"""The binomial distribution, to 24 digits however many the tries and however far the tail.

Single terms come from Stirling's series, and tails from a continued fraction. It must run under
`decimal.localcontext(WIDE)`.
"""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import count

from oddsmith.limits import meter
from oddsmith.probability.numbers import real

ERROR = Decimal("1e-24")
"""A bound on the relative error of any chance from this module."""

_LARGE = 1_000
_STIRLING = (12, -360, 1_260, -1_680, 1_188, Fraction(-360_360, 691))
"""The divisors of 1/n, 1/n³, ... in Stirling's series. From `_LARGE` up, the next term is under 1e-41."""


def exactly(wins: int, tries: int, p: Fraction) -> Decimal:
    """The chance of exactly this number of wins, for p strictly between 0 and 1."""
    ways = _log_factorial(tries) - _log_factorial(wins) - _log_factorial(tries - wins)
    return (ways + wins * real(p).ln() + (tries - wins) * real(1 - p).ln()).exp()


def more_than(wins: int, tries: int, p: Fraction) -> Decimal:
    """The chance of more than this number of wins.

    >>> from decimal import localcontext
    >>> from oddsmith.probability.numbers import WIDE
    >>> with localcontext(WIDE):
    ...     float(more_than(8, 10, Fraction(1, 2)) * 2**10)
    11.0
    """
    if wins >= tries:
        return Decimal(0)
    if wins + 1 < (tries + 1) * p:
        return 1 - more_than(tries - wins - 1, tries, 1 - p)
    return exactly(wins + 1, tries, p) * _tail_over_first_term(wins, tries, real(p / (1 - p)))


def usual_wins(tries: int, p: Fraction, rare: Decimal) -> range:
    """The numbers of wins outside which the total chance is under `rare`, by Bernstein's inequality."""
    rarity, variance = (2 / rare).ln(), real(tries * p * (1 - p))
    reach = math.ceil(rarity / 3 + (rarity**2 / 9 + 2 * rarity * variance).sqrt()) if variance else 0
    return range(max(math.floor(tries * p) - reach, 0), min(math.ceil(tries * p) + reach, tries) + 1)


def _tail_over_first_term(wins: int, tries: int, odds: Decimal) -> Decimal:
    """Markov's continued fraction 1/(1 − c₁/(1 + d₁/(1 − c₂/...))), for a tail above the mean.

    Cut off after each dₖ, it is too high and too low by turns, so the last change bounds the error.
    """
    top, bottom, top_before, bottom_before = Decimal(1), Decimal(1), Decimal(0), Decimal(1)
    last, spend = Decimal(1), meter().spend
    for k in count(1):
        spend(60)
        middle = wins + 2 * k
        c = odds * ((tries - wins - k) * (wins + k)) / ((middle - 1) * middle)
        d = odds * (k * (tries + k)) / (middle * (middle + 1))
        top_before, bottom_before = top - c * top_before, bottom - c * bottom_before
        top, bottom = top_before + d * top, bottom_before + d * bottom
        value = top / bottom
        if not c or 100 * abs(value - last) < ERROR * value:
            break
        last = value
    return value


def _log_factorial(n: int) -> Decimal:
    if n <= _LARGE:
        return _small_log_factorial(n)
    return _small_log_factorial(_LARGE) + _stirling(n) - _stirling(_LARGE)


@cache
def _small_log_factorial(n: int) -> Decimal:
    return real(math.factorial(n)).ln()


def _stirling(n: int) -> Decimal:
    """log n!, less a constant."""
    series = sum(1 / real(divisor * n ** (2 * i + 1)) for i, divisor in enumerate(_STIRLING))
    return (n + Decimal("0.5")) * Decimal(n).ln() - n + series
