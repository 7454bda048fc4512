"""The power to which some chances must be raised to total 1, by bisection in ball arithmetic."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from flint import arb

from oddsmith.limits import meter
from oddsmith.probability.balls import middle, precisely, real
from oddsmith.probability.figures import Approximate

_HALVINGS = 64
_BITS = 512


def raised_to_total_one(chances: Sequence[Fraction]) -> tuple[Approximate, list[Approximate]]:
    """That power, and each chance raised to it. There are two or more chances, all above 0 and under 1.

    The total falls as the power rises, so the power is above any at which the total is surely over 1, and
    under any at which it is surely under 1.

    >>> power, raised = raised_to_total_one([Fraction(3, 5), Fraction(4, 5)])
    >>> power.low < 2 < power.high, float(raised[0])
    (True, 0.36)
    """
    with precisely(_BITS):
        logs = [arb(real(chance)).log() for chance in chances]

        def raised(power: Fraction) -> list[arb]:
            meter().spend(20 * len(logs))
            exponent = arb(real(power))
            return [(log * exponent).exp() for log in logs]

        low, _ = _turning_point(lambda power: sum(raised(power), arb(0)) > 1)
        _, high = _turning_point(lambda power: not sum(raised(power), arb(0)) < 1)
        ends = zip(raised(high), raised(low), strict=True)
        return _between(low, high), [_between(max(_floor(x), Fraction(0)), -_floor(-y)) for x, y in ends]


def _turning_point(holds: Callable[[Fraction], bool]) -> tuple[Fraction, Fraction]:
    """Two close numbers above 0: one at which a test holds, and a greater at which it does not."""
    low = high = Fraction(1)
    while not holds(low):
        low, high = low / 2, low
    while holds(high):
        low, high = high, high * 2
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low, high


def _floor(ball: arb) -> Fraction:
    """A short fraction that is at most every number in the ball."""
    scale = 1 << _BITS // 2
    return middle((ball * scale).lower().floor()) / scale


def _between(low: Fraction, high: Fraction) -> Approximate:
    return Approximate((low + high) / 2, low, high)
