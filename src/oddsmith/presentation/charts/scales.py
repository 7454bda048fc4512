"""The range of an axis, and its ticks.

Both renderers plot *places*, from 0 to 1 along an axis, and are handed the text of every tick. So they
agree, and neither meets a number that is too large or too small for it.

Ticks are "nice numbers" (1, 2 or 5 times a power of ten), held as decimals so that they are exact at any
size. Sets of ticks are tried from the finest, and the first whose texts do not overlap is taken.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from itertools import count, pairwise
from typing import TypeAlias, TypeGuard

from oddsmith.presentation.charts.description import Axis, signed_log
from oddsmith.presentation.charts.text_fit import LINE, depth, fitted, widest_number, width, wrapped
from oddsmith.presentation.numbers import AxisUnit
from oddsmith.probability.numbers import significant

Ticks: TypeAlias = list[tuple[float, str]]
"""Each tick's coordinate and text."""

_WIDE = Context(prec=28, Emax=MAX_EMAX, Emin=MIN_EMIN)
"""Holds numbers far outside a float's range."""
_MOST, _MOST_WHOLE = 10, 22


def linear(low: float, high: float, unit: AxisUnit, whole: bool) -> Iterator[Ticks]:
    """Ways to mark a range, from the finest. With `whole`, only whole numbers are marked."""
    for step, numbers in _multiples(Decimal(low), Decimal(high), whole):
        yield [(float(number), unit(number, step)) for number in numbers]


def logarithmic(low: float, high: float, unit: AxisUnit) -> Iterator[Ticks]:
    """Ways to mark the range from 10^`low` to 10^`high`, from the finest."""
    if high - low < 1:
        for step, numbers in _multiples(antilog(low), antilog(high), whole=False):
            yield [(float(number.log10(_WIDE)), unit(number, step)) for number in numbers]
        return
    if high - low < 3:
        powers = range(math.floor(low), math.ceil(high) + 1)
        ticks = [(p + math.log10(m), unit(Decimal(m).scaleb(p, _WIDE))) for p in powers for m in (1, 2, 5)]
        yield [(at, text) for at, text in ticks if low <= at <= high]
    for _, exponents in _multiples(Decimal(low), Decimal(high), whole=True):
        yield [(float(power), unit(_WIDE.power(10, power))) for power in exponents]


def signed_logarithmic(low: float, high: float, knee: float, unit: AxisUnit) -> Iterator[Ticks]:
    """Ways to mark a range of `signed_log`s, from the finest: 0, and powers of ten on each side of it."""
    first, reach = round(math.log10(knee)), math.ceil(max(-low, high))
    for stride in strides():
        powers = [
            power for power in range(first + (stride + 1) // 2, first + reach + 1) if power % stride == 0
        ]
        numbers = sorted([Decimal(0), *(Decimal(sign).scaleb(p, _WIDE) for p in powers for sign in (-1, 1))])
        ticks = [(signed_log(float(number), knee), number) for number in numbers]
        if len(within := [(at, number) for at, number in ticks if low <= at <= high]) <= _MOST:
            yield [(at, unit(number)) for at, number in within]


def strides() -> Iterator[int]:
    """The steps by which crowded ticks are thinned: 1, 2, 3, 4, 5, 10, 20 and so on."""
    return (leading * 10**power for power in count() for leading in (1, 2, 3, 4, 5))


def antilog(coordinate: float) -> Decimal:
    """10 to the power of `coordinate`, which may be far outside a float's range."""
    power, fraction = divmod(coordinate, 1)
    return Decimal(10**fraction).scaleb(int(power), _WIDE)


def _multiples(low: Decimal, high: Decimal, whole: bool) -> Iterator[tuple[Decimal, list[Decimal]]]:
    """Steps of 1, 2 and 5 times a power of ten, each with its multiples in the range."""
    power = _WIDE.subtract(high, low).adjusted()
    for exponent in range(max(power - 2, 0) if whole else power - 2, max(power, 0) + 2):
        for leading in (1, 2, 5):
            step = Decimal(leading).scaleb(exponent, _WIDE)
            first, last = math.ceil(_WIDE.divide(low, step)), math.floor(_WIDE.divide(high, step))
            if last - first < (_MOST_WHOLE if whole and step == 1 else _MOST):
                yield step, [_WIDE.multiply(step, times) for times in range(first, last + 1)]
            if last <= first:
                return


SLANT = math.sqrt(0.5)
"""The width, and the height, that a slanted text takes for each em of its length."""

_LONGEST_READING, _LABEL_LINES, _NAME_LINES = 42, 3, 3
_SLANTED_PITCH = 1.65
_FEW = 12
_NOISE = 1e-12
"""A range narrower than this share of its ends is taken for one value."""
_JUST_OFF, _FAR_OFF = 0.01, 1_000
"""How far past the ends of an axis an infinity is placed, and anything else at most."""


def is_known(value: float | None) -> TypeGuard[float]:
    """Whether a coordinate can be drawn: it is not a gap, a NaN or an infinity."""
    return value is not None and math.isfinite(value)


@dataclass(frozen=True)
class AxisScale:
    """An axis with its range and, once `marked`, its ticks. Calling it turns coordinates into places."""

    axis: Axis
    low: float
    high: float
    label: str = ""
    places: Sequence[float] = ()
    texts: Sequence[str] = ()
    slanted: bool = False
    """Whether the ticks' texts must be turned to fit."""

    @classmethod
    def over(
        cls, axis: Axis, values: Iterable[float | None], margin: float, floor: bool = False
    ) -> AxisScale:
        """A scale that holds `values`. With `floor`, it reaches to 0, or on a log axis well below them."""
        floor |= axis.from_zero
        known = [*filter(is_known, axis.ends or values), *[0] * (floor and not axis.log)]
        low, high = min(known, default=0), max(known, default=0)
        if axis.categories:
            low, high = min(low, 0), max(high, len(axis.categories) - 1)
            if margin or low == high:
                low, high = min(low, -0.5), max(high, len(axis.categories) - 0.5)
            return cls(axis, low, high)
        if high - low <= _NOISE * max(abs(low), abs(high), axis.log):
            spread = 0.5 if axis.log else abs(high) / 10 or 1
            low, high = low if floor and low == 0 and not axis.log else low - spread, high + spread
        spare = (high - low) * margin
        if floor and axis.log:
            return cls(axis, low - max(spare, 0.5), high + spare)
        return cls(axis, low if floor and low == 0 else low - spare, high + spare)

    def marked(
        self, room: float, *, across: bool, at: Sequence[float] = (), each: bool = False, longest: float = 14
    ) -> AxisScale:
        """A copy with as many ticks as fit in `room` ems. `across` is whether the axis is horizontal.

        `at` are the coordinates of the marks. With `each`, they are the ticks themselves if they are few. A
        text wider than `longest` ems is written briefly if it is a number, and wrapped or shortened if it
        is a name.
        """
        if self.axis.categories:
            return self._first_fit(self._names(room, across, longest), room, across)
        at, unit = sorted(set(at)), self.axis.unit
        full = self._first_fit(self._numbers(at, each, unit), room, across)
        if full.widest <= longest:
            return full
        brief = self._first_fit(self._numbers(at, False, replace(unit, is_brief=True)), room, across)
        return brief if 0 < brief.widest < full.widest else full

    def _first_fit(self, choices: Iterable[tuple[Ticks, bool]], room: float, across: bool) -> AxisScale:
        """A copy with the first choice (ticks, and whether they slant) whose texts do not overlap."""
        for choice, slanted in choices:
            places, texts = [self.place(x) for x, _ in choice], [text for _, text in choice]
            sizes = [_SLANTED_PITCH if slanted else width(t) + 0.7 if across else depth(t) for t in texts]
            gaps = ((b - a) * room + 1e-9 for a, b in pairwise(places))
            if all(gap >= (a + b) / 2 for gap, (a, b) in zip(gaps, pairwise(sizes), strict=True)):
                return replace(self, places=places, texts=texts, slanted=slanted)
        raise AssertionError("the last choice has one tick at most")

    def _names(self, room: float, across: bool, longest: float) -> Iterator[tuple[Ticks, bool]]:
        """Choices of ticks for categories: all of them, and then ever fewer, always with the last."""
        names = self.axis.categories
        longest = max(longest, min(widest_number(names), 2 * longest))
        if across:
            share = room / (self.high - self.low) - 0.7
            if all(width(word) <= share for name in names for word in name.split()):
                texts = [wrapped(name, share, _NAME_LINES) for name in names]
                if not any("…" in text for text in texts):
                    yield list(enumerate(texts)), False
        else:
            yield [(i, wrapped(name, longest, _NAME_LINES)) for i, name in enumerate(names)], False
        named: Ticks = [(i, fitted(name, longest)) for i, name in enumerate(names)]
        slant = across and any(len(name) > 2 for name in names)
        for stride in strides():
            yield [*named[: max(len(named) - stride, 0) : stride], named[-1]], slant

    def _numbers(self, at: Sequence[float], each: bool, unit: AxisUnit) -> Iterator[tuple[Ticks, bool]]:
        """Choices of ticks for numbers, from the finest."""
        axis = self.axis
        if each and len(at) <= _FEW and not any(self._number_at(x)[1] for x in at):
            yield [(x, self.reading(x)) for x in at], False
        if axis.knee:
            choices = signed_logarithmic(self.low, self.high, axis.knee, unit)
        elif axis.log:
            choices = logarithmic(self.low, self.high, unit)
        else:
            whole = bool(at) and not unit.percent and all(x % 1 == 0 for x in at)
            choices = linear(self.low, self.high, unit, whole)
        yield from ((choice, False) for choice in choices)

    def place(self, value: float | None) -> float:
        """How far along the axis `value` is. A gap is NaN."""
        if is_known(value):
            return min(max((value - self.low) / (self.high - self.low), -_FAR_OFF), _FAR_OFF)
        if self.axis.ends and value and math.isinf(value):
            return 1 + _JUST_OFF if value > 0 else -_JUST_OFF
        return math.nan

    def __call__(self, values: Iterable[float | None]) -> list[float]:
        return [self.place(value) for value in values]

    @property
    def base(self) -> float:
        """The place that bars rise from."""
        return 0 if self.axis.log else self.place(0)

    @property
    def widest(self) -> float:
        return max(map(width, self.texts), default=0)

    @property
    def depth(self) -> float:
        """The height of the ticks' texts, along the foot of a panel."""
        return SLANT * (self.widest + LINE) if self.slanted else max(map(depth, self.texts), default=0)

    def overhangs(self, room: float) -> tuple[float, float]:
        """How far the ticks' texts stick out to the left and the right, if the axis is `room` wide."""
        left = right = 0.0
        for place, size in zip(self.places, map(width, self.texts), strict=True):
            before, after = (SLANT * (size + 1), 0.5) if self.slanted else (size / 2, size / 2)
            left, right = max(left, before - place * room), max(right, after - (1 - place) * room)
        return left, right

    def labelled(self, room: float) -> AxisScale:
        return replace(self, label=wrapped(self.axis.label, room, _LABEL_LINES))

    def reversed(self) -> AxisScale:
        return replace(self, low=self.high, high=self.low, places=[1 - place for place in self.places])

    def reading(self, value: float) -> str:
        """The value at a coordinate as text: whole, or to six digits with "≈" if that rounds it."""
        if names := self.axis.categories:
            return fitted(names[min(max(round(value), 0), len(names) - 1)], _LONGEST_READING)
        number, is_rounded = self._number_at(value)
        return self.axis.unit(number, is_rounded=is_rounded)

    def _number_at(self, value: float) -> tuple[Decimal, bool]:
        """The number to show for a coordinate, and whether it is off by more than a float's error."""
        if self.axis.knee:
            value = math.copysign(math.expm1(abs(value) * math.log(10)) * self.axis.knee, value)
        number = antilog(value) if self.axis.log else Decimal(value)
        close, rounded = significant(number, 13), significant(number, 6)
        if close == close.to_integral_value() and close.adjusted() < 12:
            rounded = close
        return rounded, rounded != close
