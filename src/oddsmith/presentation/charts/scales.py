"""An axis with its range and ticks settled.

Both drawers plot places from 0 to 1 and are handed the text of every tick. So they agree, and neither
meets a number that is too large or too small for it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import TypeGuard

from oddsmith.presentation.charts import ticks
from oddsmith.presentation.charts.description import Axis
from oddsmith.presentation.charts.text_fit import LINE, depth, fitted, widest_number, width, wrapped
from oddsmith.presentation.charts.ticks import Ticks
from oddsmith.presentation.charts.units import WIDE, Unit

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
    return value is not None and math.isfinite(value)


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float
    high: float
    label: str = ""
    places: Sequence[float] = ()
    texts: Sequence[str] = ()
    slanted: bool = False
    """Whether the ticks' texts must be turned to fit."""

    @classmethod
    def over(cls, axis: Axis, values: Iterable[float | None], margin: float, floor: bool = False) -> Scale:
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
    ) -> Scale:
        """With as many ticks as fit in `room` ems.

        `at` are the coordinates that the marks have. With `each`, a few of those are the ticks themselves.
        Past `longest` ems, numbers are written briefly and names are wrapped or shortened.
        """
        if self.axis.categories:
            return self._first_fit(self._names(room, across, longest), room, across)
        at, unit = sorted(set(at)), self.axis.unit
        full = self._first_fit(self._numbers(at, each, unit), room, across)
        if full.widest <= longest:
            return full
        brief = self._first_fit(self._numbers(at, False, replace(unit, is_brief=True)), room, across)
        return brief if 0 < brief.widest < full.widest else full

    def _first_fit(self, choices: Iterable[tuple[Ticks, bool]], room: float, across: bool) -> Scale:
        for choice, slanted in choices:
            places, texts = [self.place(x) for x, _ in choice], [text for _, text in choice]
            sizes = [_SLANTED_PITCH if slanted else width(t) + 0.7 if across else depth(t) for t in texts]
            gaps = ((b - a) * room + 1e-9 for a, b in pairwise(places))
            if all(gap >= (a + b) / 2 for gap, (a, b) in zip(gaps, pairwise(sizes), strict=True)):
                return replace(self, places=places, texts=texts, slanted=slanted)
        raise AssertionError("the last choice has one tick at most")

    def _names(self, room: float, across: bool, longest: float) -> Iterator[tuple[Ticks, bool]]:
        """Every category if they fit, on one line or more. Otherwise some, with the first and the last."""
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
        for stride in ticks.strides():
            yield [*named[: max(len(named) - stride, 0) : stride], named[-1]], slant

    def _numbers(self, at: Sequence[float], each: bool, unit: Unit) -> Iterator[tuple[Ticks, bool]]:
        axis = self.axis
        if each and len(at) <= _FEW:
            own = [(x, self.reading(x)) for x in at]
            if not any(text.startswith("≈") for _, text in own):
                yield own, False
        if axis.knee:
            choices = ticks.signed_logarithmic(self.low, self.high, axis.knee, unit)
        elif axis.log:
            choices = ticks.logarithmic(self.low, self.high, unit)
        else:
            whole = bool(at) and not unit.percent and all(x % 1 == 0 for x in at)
            choices = ticks.linear(self.low, self.high, unit, whole)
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

    def labelled(self, room: float) -> Scale:
        return replace(self, label=wrapped(self.axis.label, room, _LABEL_LINES))

    def reversed(self) -> Scale:
        return replace(self, low=self.high, high=self.low, places=[1 - place for place in self.places])

    def reading(self, value: float) -> str:
        """A coordinate in words, to six digits unless it is whole."""
        if names := self.axis.categories:
            return fitted(names[min(max(round(value), 0), len(names) - 1)], _LONGEST_READING)
        if self.axis.knee:
            value = math.copysign(math.expm1(abs(value) * math.log(10)) * self.axis.knee, value)
        number = ticks.antilog(value) if self.axis.log else Decimal(value)
        close, rounded = (WIDE.create_decimal(f"{number:.{digits - 1}e}") for digits in (13, 6))
        if close == close.to_integral_value() and close.adjusted() < 12:
            rounded = close
        return "≈" * (rounded != close) + self.axis.unit(rounded)
