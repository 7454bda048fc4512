"""The joint distribution of a measure whose every value is a pair, as a heatmap of chances."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from oddsmith.model.nodes import Apply, Expr, Name
from oddsmith.model.operators import LIST
from oddsmith.model.values import Value
from oddsmith.presentation.charts.description import Axis, Heatmap, Panel
from oddsmith.presentation.numbers import PERCENT, chance
from oddsmith.presentation.rows import Rows
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.numbers import in_order, is_number
from oddsmith.questions.analyze.charts.grid import spelled
from oddsmith.questions.analyze.charts.series import FAR_TAIL, ChanceSeries, note_of_error

_MOST_ALONG, _MOST_TEXTS = 60, 400
_DWARFED = 100
"""Colours follow a log scale if the greatest chance is this many times that of three cells in four."""


def are_pairs(rows: Rows) -> bool:
    """Whether every value is a list of two. A poker hand is a tuple of two as well, but of a subclass."""
    return all(type(value) is tuple and len(value) == 2 for value in rows._distribution.shown)


@dataclass(frozen=True)
class PairTable:
    """The first of each pair runs across, and the second up. A pair that cannot occur is left blank."""

    chances: ChanceSeries
    labels: Sequence[str]

    @classmethod
    def of(cls, name: str, rows: Rows, written: Expr) -> PairTable:
        """`written` is the measure. If it is a list of two expressions, they label the axes."""
        whole = rows._distribution
        firsts, seconds = (_likeliest(whole, side) for side in (0, 1))
        shares = {pair: whole.at(pair) for pair in whole.shown if pair[0] in firsts and pair[1] in seconds}
        parts = written.arguments if isinstance(written, Apply) and written.operator is LIST else ()
        labels = ["First of the pair", "Second of the pair"]
        for side, part in enumerate(parts):
            if isinstance(part, Name) and part.name.isidentifier() and "·" not in part.name:
                labels[side] = part.name
            elif part.span:
                labels[side] = part.span.quote()
        return cls(ChanceSeries([name], whole, shares), labels)

    @cached_property
    def _sides(self) -> list[list[Value]]:
        return [in_order({pair[side] for pair in self.chances.shares}) for side in (0, 1)]

    def panel(self) -> Panel:
        chances, (firsts, seconds) = self.chances, self._sides
        weights = sorted(least for least, _ in chances.shares.values())
        is_log = weights[-1] > _DWARFED * weights[3 * (len(weights) - 1) // 4]
        heights = dict(zip(chances.shares, chances.heights(is_log), strict=True))
        zs, texts = [[heights.get((a, b)) for a in firsts] for b in seconds], []
        if len(firsts) * len(seconds) <= _MOST_TEXTS:
            words = {pair: chance(chances.distribution.probability(s)) for pair, s in chances.shares.items()}
            texts = [[words.get((a, b), "") for a in firsts] for b in seconds]
        x, y = (
            Axis(label, categories=list(map(spelled, values)))
            for label, values in zip(self.labels, self._sides, strict=True)
        )
        z = Axis("Chance" + ", log scale" * is_log, PERCENT, log=is_log, from_zero=not is_log)
        return Panel(x, y, [Heatmap(range(len(firsts)), range(len(seconds)), zs, texts)], z, chances.name)

    def notes(self) -> Iterator[str]:
        numeric = (values for values in self._sides if is_number(values[-1]))
        if any(len({b - a for a, b in pairwise(values)}) > 1 for values in numeric):
            yield f"{self.chances.name}: the values are set out in order, not to scale."
        yield from self.chances.note_of_cut(spelled, "the likeliest rows and columns")
        yield from note_of_error(self.chances.error)


def _likeliest(whole: Distribution, side: int) -> set[Value]:
    """The values that one side of the heatmap has room for, less the far tail of an endless measure."""
    totals = Counter[Value]()
    for pair in whole.shown:
        totals[pair[side]] += whole.weights[pair]
    least = totals.total() // FAR_TAIL if whole.has_tail else 0
    return {value for value, weight in totals.most_common(_MOST_ALONG) if weight >= least}
