"""A panel of distributions on shared axes, with the scales and marks that suit their values.

The x axis is linear, logarithmic, signed logarithmic (symlog) or by rank, which spaces the values evenly. The
marks are bars, stems, a frequency polygon or, for running totals, steps.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from oddsmith.model.values import Value, spelling
from oddsmith.presentation.charts.description import (
    Axis,
    Bars,
    ChartMark,
    Line,
    Panel,
    Reference,
    Stems,
    signed_log,
)
from oddsmith.presentation.charts.palette import COLOURS
from oddsmith.presentation.numbers import PERCENT, AxisUnit, Money, chance, decimal
from oddsmith.probability.numbers import Number, common_step, in_order, is_number
from oddsmith.questions.analyze.charts.series import MOST_NAMED, ChanceSeries, is_prize_table, note_of_error
from oddsmith.questions.analyze.measures import in_written_order

_BAR = 0.8
_MOST_BARS, _MOST_STEMS = 200, 1_000
_THINNEST = 1 / 250
"""Bars on a smaller share of the axis than this give way to stems."""
_LOPSIDED = 8
"""Values are lopsided if the mean gap between them is this many times the median gap."""
_FLOATS, _FINEST = 10**300, 10**9
_VAST = 10**4
"""A long tail gets a log axis if its values span more than this factor, however evenly."""
_FAINT = 3
"""Chances that span more powers of ten than this need a log axis."""
CHANCE_LABELS = {
    "exactly": "Chance",
    "at_least": "Chance of at least this",
    "at_most": "Chance of at most this",
}


class ValueKind(Enum):
    """What the values of a distribution are. Only distributions of one kind share a panel."""

    NET, NUMBER, TRUTH, TEXT = auto(), auto(), auto(), auto()

    @property
    def is_ordered(self) -> bool:
        return self in (ValueKind.NET, ValueKind.NUMBER)


@dataclass(frozen=True)
class Overlay:
    """One panel. `chart` is "exactly", "at_least" or "at_most"."""

    kind: ValueKind
    series: Sequence[ChanceSeries]
    chart: str
    money: Money
    results: Sequence[object] = ()
    """The wagers and measures that are drawn."""

    def panel(self) -> Panel:
        is_net, names = self.kind is ValueKind.NET, self._rank_names() if self._by_rank else ()
        currency = self.money.currency * is_net
        label = f"Net of one round{f' ({currency})' * bool(currency)}" if is_net else "Value"
        label += ", log scale" * self._log_x + ", signed log scale" * bool(self._knee)
        x = Axis(label, AxisUnit(currency), log=self._log_x, knee=self._knee, categories=names)
        y = Axis(
            CHANCE_LABELS[self.chart] + ", log scale" * self._log_y, PERCENT, log=self._log_y, from_zero=True
        )
        return Panel(x, y, [*map(self._mark, self.series), *self._top_prize()])

    def notes(self) -> Iterator[str]:
        if self._by_rank and self.kind.is_ordered and len(set(self._gaps)) > 1:
            what = "nets" if self.kind is ValueKind.NET else "values"
            yield f"The {what} are set out in order, not to scale."
        cut = [one for one in self.series if one.left_out]
        if cut[2:]:
            most = chance(max(one.left_out for one in cut))
            yield f"The rarest values are not drawn. In no series do they have a chance of over {most}."
        else:
            yield from (note for one in cut for note in one.note_of_cut(self._spell))
        yield from note_of_error(max(one.error for one in self.series))

    # Axes

    @cached_property
    def _values(self) -> list[Value]:
        """Numbers rise. Text goes in the order of the script, or else from the likeliest down."""
        values = in_order({value for one in self.series for value in one.shares})
        if self.kind is not ValueKind.TEXT:
            return values
        wholes = [one.distribution for one in self.series]
        sums = {value: sum(w.weights.get(value, 0) / w.denominator for w in wholes) for value in values}
        values.sort(key=lambda value: -sums[value] if isinstance(value, str) else -math.inf)
        return in_written_order(values, self.results)

    @cached_property
    def _gaps(self) -> list[Number]:
        return sorted(b - a for a, b in pairwise(self._values))

    @cached_property
    def _is_lopsided(self) -> bool:
        gaps = self._gaps
        return bool(gaps) and _LOPSIDED * gaps[(len(gaps) - 1) // 2] * len(gaps) < sum(gaps)

    @cached_property
    def _is_long_tailed(self) -> bool:
        return any(one.far_end is not None for one in self.series)

    @cached_property
    def _sizes(self) -> tuple[Number, Number] | None:
        """The least and greatest distance from 0, if the values are many and need a log axis."""
        if not self.kind.is_ordered or len(self._values) <= MOST_NAMED:
            return None
        sizes = [abs(value) for value in self._values if value]
        least, most = min(sizes), max(sizes)
        factor = 100 if self._is_lopsided else _VAST if self._is_long_tailed else None
        return (least, most) if factor and factor * least < most else None

    @cached_property
    def _log_x(self) -> bool:
        return self._sizes is not None and self._values[0] > 0

    @cached_property
    def _knee(self) -> float:
        """Where a signed log axis turns linear, to have a place for 0 and losses. 0 for any other axis."""
        if self._sizes is None or self._log_x:
            return 0
        least, most = self._sizes
        suits_floats = max(most, 1) < min(least, 1) * _FLOATS
        return 10.0 ** (math.floor(math.log10(least)) - 1) if suits_floats else 0

    @cached_property
    def _by_rank(self) -> bool:
        """Whether each value gets an equal share of the axis, as a true scale would hide some."""
        if not self.kind.is_ordered:
            return True
        low, high = self._values[0], self._values[-1]
        size = max(-low, high)
        suits_floats = Fraction(1, _FLOATS) < size < min(_FLOATS, (high - low) * _FINEST)
        are_few = all(len(one.shares) <= 2 for one in self.series) or self.kind is ValueKind.NET
        would_pile_up = are_few and len(self.series) > 1 and len(self._values) <= MOST_NAMED
        return not (self._log_x or self._knee) and (not suits_floats or self._is_lopsided or would_pile_up)

    @cached_property
    def _log_y(self) -> bool:
        logs = [y for one in self.series for y in one.heights(log=True) if y is not None]
        is_sparse = (
            self._by_rank and len(self._values) > 2 and (self.kind is ValueKind.TEXT or self._is_lopsided)
        )
        has_prizes = self._is_long_tailed or self._sizes is not None
        return (is_sparse or has_prizes) and max(logs) - min(logs) > _FAINT

    def _spell(self, value: Value) -> str:
        if self.kind is ValueKind.TRUTH or not is_number(value):
            return spelling(value, self.kind is ValueKind.TRUTH)
        return self.money(value) if self.kind is ValueKind.NET else decimal(value)

    def _rank_names(self) -> list[str]:
        """The labels of an axis by rank. They are written in full if rounding would make two the same."""
        names = list(map(self._spell, self._values))
        return names if len(set(names)) == len(names) else list(map(spelling, self._values))

    @cached_property
    def _places(self) -> dict[Value, float]:
        """The position of each value on the x axis."""
        if self._by_rank:
            return {value: rank for rank, value in enumerate(self._values)}
        if self._log_x:
            return {v: math.log10(v.numerator) - math.log10(v.denominator) for v in self._values}
        return {v: signed_log(float(v), self._knee) if self._knee else float(v) for v in self._values}

    # Marks

    def _mark(self, one: ChanceSeries) -> ChartMark:
        xs, ys = [self._places[value] for value in one.shares], one.heights(self._log_y)
        is_alone = len(self.series) == 1
        if self.chart != "exactly":
            return Line(one.name, xs, ys, step="before" if self.chart == "at_least" else "after")
        if self._by_rank and not is_alone:
            return self._side_by_side(one, ys)
        if (not is_alone or len(xs) > _MOST_BARS) and (line := self._polygon(one, ys)):
            return line
        if not is_alone:
            return Stems(one.name, xs, ys)
        room = 1 if self._by_rank else min((xs[-1] - xs[0]) / 6, *(b - a for a, b in pairwise(xs)))
        if room < _THINNEST * (xs[-1] - xs[0]) and len(xs) <= _MOST_STEMS:
            return Stems(one.name, xs, ys)
        return Bars(one.name, xs, ys, _BAR * room, one.texts)

    def _top_prize(self) -> Iterator[Reference]:
        """A label at the far end of a prize table, which is the hardest to read and the first looked for."""
        one, *others = self.series
        if not others and is_prize_table(whole := one.distribution):
            end = one.far_end
            which = "Highest" if end == self._values[-1] else "Lowest"
            rarity = chance(whole.probability(whole.at(end)))
            yield Reference(f"{which}: {self._spell(end)} ({rarity})", self._places[end], is_faint=True)

    def _side_by_side(self, one: ChanceSeries, ys: Sequence[float | None]) -> ChartMark:
        """One series of a grouped bar chart. The series that have a value divide its place among them."""
        sharing = {v: [other for other in self.series if v in other.shares] for v in self._values}
        width = _BAR / max(2, *map(len, sharing.values()))
        xs = [
            self._places[v] + width * (sharing[v].index(one) - (len(sharing[v]) - 1) / 2) for v in one.shares
        ]
        if len(self.series) > len(COLOURS):
            return Stems(one.name, xs, ys)
        return Bars(one.name, xs, ys, width, one.texts)

    def _polygon(self, one: ChanceSeries, ys: Sequence[float | None]) -> Line | None:
        """A frequency polygon, if the values nearly fill a lattice. It drops to 0 where one cannot occur."""
        values = list(one.shares)
        if self._by_rank or self._sizes or self._log_y or len(values) < 3:
            return None
        step = common_step(*(b - a for a, b in pairwise(values)))
        if (steps := (values[-1] - values[0]) // step) > 1.5 * len(values):
            return None
        lattice, heights = (
            [values[0] + i * step for i in range(steps + 1)],
            dict(zip(values, ys, strict=True)),
        )
        return Line(one.name, list(map(float, lattice)), [heights.get(value, 0) for value in lattice])
