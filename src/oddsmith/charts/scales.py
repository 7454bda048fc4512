"""An axis with its range and ticks settled.

Both drawers plot places from 0 to 1 and are handed the text of every tick. So they agree, and neither
meets a number that is too large or too small for it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count, pairwise
from typing import TypeGuard

from oddsmith.charts import ticks
from oddsmith.charts.description import Axis
from oddsmith.charts.lettering import fitted, width
from oddsmith.charts.ticks import Ticks
from oddsmith.charts.units import WIDE

LINE = 1.5
"""The height of a line of text, in ems."""

_LONGEST_CATEGORY = 14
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

    def marked(self, room: float, *, across: bool, at: Sequence[float] = (), each: bool = False) -> Scale:
        """With as many ticks as fit in `room` ems.

        `at` are the coordinates that the marks have. With `each`, a few of those are the ticks themselves.
        """
        for choice, slanted in self._choices(sorted(set(at)), across, each):
            sizes = [width(text) + 1 if across and not slanted else LINE for _, text in choice]
            gaps = (self.place(b) - self.place(a) for (a, _), (b, _) in pairwise(choice))
            if all(gap * room >= (a + b) / 2 for gap, (a, b) in zip(gaps, pairwise(sizes), strict=True)):
                places, texts = [self.place(x) for x, _ in choice], [text for _, text in choice]
                label = fitted(self.axis.label, room)
                return replace(self, label=label, places=places, texts=texts, slanted=slanted)
        raise AssertionError("the last choice has one tick at most")

    def _choices(self, at: Sequence[float], across: bool, each: bool) -> Iterator[tuple[Ticks, bool]]:
        axis = self.axis
        if each and len(at) <= _FEW and not axis.categories:
            own = [(x, self.reading(x)) for x in at]
            if not any(text.startswith("≈") for _, text in own):
                yield own, False
        if axis.categories:
            named: Ticks = [(i, fitted(name, _LONGEST_CATEGORY)) for i, name in enumerate(axis.categories)]
            slant = across and any(len(name) > 3 for name in axis.categories)
            yield named, False
            strides = (leading * 10**power for power in count() for leading in (1, 2, 5))
            yield from ((named[::stride], slant) for stride in strides)
        elif axis.log:
            yield from ((choice, False) for choice in ticks.logarithmic(self.low, self.high, axis.unit))
        else:
            whole = bool(at) and not axis.unit.percent and all(x % 1 == 0 for x in at)
            yield from ((choice, False) for choice in ticks.linear(self.low, self.high, axis.unit, whole))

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

    def reading(self, value: float) -> str:
        """A coordinate in words, to six digits unless it is whole."""
        if names := self.axis.categories:
            return fitted(names[min(max(round(value), 0), len(names) - 1)], 3 * _LONGEST_CATEGORY)
        number = ticks.antilog(value) if self.axis.log else Decimal(value)
        close, rounded = (WIDE.create_decimal(f"{number:.{digits - 1}e}") for digits in (13, 6))
        if close == close.to_integral_value() and close.adjusted() < 12:
            rounded = close
        return "≈" * (rounded != close) + self.axis.unit(rounded)
