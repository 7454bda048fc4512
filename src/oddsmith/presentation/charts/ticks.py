"""Round numbers to mark on an axis. They are decimals, so they are exact and of any size."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from typing import TypeAlias

from oddsmith.presentation.charts.description import signed_log
from oddsmith.presentation.charts.units import WIDE, Unit

Ticks: TypeAlias = list[tuple[float, str]]
"""Each tick's coordinate and text."""

_MOST, _MOST_WHOLE = 10, 22


def linear(low: float, high: float, unit: Unit, whole: bool) -> Iterator[Ticks]:
    """Ways to mark a range, from the finest. With `whole`, only whole numbers are marked."""
    for step, numbers in _multiples(Decimal(low), Decimal(high), whole):
        yield [(float(number), unit(number, step)) for number in numbers]


def logarithmic(low: float, high: float, unit: Unit) -> Iterator[Ticks]:
    """Ways to mark the range from 10^`low` to 10^`high`, from the finest."""
    if high - low < 1:
        for step, numbers in _multiples(antilog(low), antilog(high), whole=False):
            yield [(float(number.log10(WIDE)), unit(number, step)) for number in numbers]
        return
    if high - low < 3:
        powers = range(math.floor(low), math.ceil(high) + 1)
        ticks = [(p + math.log10(m), unit(Decimal(m).scaleb(p, WIDE))) for p in powers for m in (1, 2, 5)]
        yield [(at, text) for at, text in ticks if low <= at <= high]
    for _, exponents in _multiples(Decimal(low), Decimal(high), whole=True):
        yield [(float(power), unit(WIDE.power(10, power))) for power in exponents]


def signed_logarithmic(low: float, high: float, knee: float, unit: Unit) -> Iterator[Ticks]:
    """Ways to mark a range of `signed_log`s, from the finest: 0, and powers of ten on each side of it."""
    first, reach = round(math.log10(knee)), math.ceil(max(-low, high))
    for stride in strides():
        powers = [
            power for power in range(first + (stride + 1) // 2, first + reach + 1) if power % stride == 0
        ]
        numbers = sorted([Decimal(0), *(Decimal(sign).scaleb(p, WIDE) for p in powers for sign in (-1, 1))])
        ticks = [(signed_log(float(number), knee), number) for number in numbers]
        if len(within := [(at, number) for at, number in ticks if low <= at <= high]) <= _MOST:
            yield [(at, unit(number)) for at, number in within]


def strides() -> Iterator[int]:
    """1, 2, 3, 4, 5, 10, 20 and so on."""
    return (leading * 10**power for power in count() for leading in (1, 2, 3, 4, 5))


def antilog(coordinate: float) -> Decimal:
    power, fraction = divmod(coordinate, 1)
    return Decimal(10**fraction).scaleb(int(power), WIDE)


def _multiples(low: Decimal, high: Decimal, whole: bool) -> Iterator[tuple[Decimal, list[Decimal]]]:
    """Steps of 1, 2 and 5 times a power of ten, each with its multiples in the range."""
    power = WIDE.subtract(high, low).adjusted()
    for exponent in range(max(power - 2, 0) if whole else power - 2, max(power, 0) + 2):
        for leading in (1, 2, 5):
            step = Decimal(leading).scaleb(exponent, WIDE)
            first, last = math.ceil(WIDE.divide(low, step)), math.floor(WIDE.divide(high, step))
            if last - first < (_MOST_WHOLE if whole and step == 1 else _MOST):
                yield step, [WIDE.multiply(step, times) for times in range(first, last + 1)]
            if last <= first:
                return
