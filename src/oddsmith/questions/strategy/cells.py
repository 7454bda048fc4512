"""Sorting the situations that best play meets into the cells of a chart, and finding the rule for each cell.

A cell's situations need not offer the same options: a total of 11 may be doubled on two cards, but not on
three. So its rule is a list, of which the player takes the first that is offered: "double, else hit".
Two options are compared by their means over the situations that offer both. The one that no other beats goes
first (a Condorcet winner), and the rest of the list is found from the situations that do not offer it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, groupby, pairwise, permutations

from oddsmith.exact.choices.play import Meeting
from oddsmith.limits import meter
from oddsmith.model.nodes import Choice
from oddsmith.model.values import Table, Value
from oddsmith.probability.numbers import in_order, is_number
from oddsmith.questions.strategy.results import Plain, StrategyCell
from oddsmith.questions.strategy.values import plain, plain_option, text_of

_STEPS_FOR_AN_OPTION, _STEPS_TO_COMPARE = 30, 4
_BY_SIZE = (
    'The situations of a cell offer different parts, so "keep 2" stands for the best part of that size.'
)


@dataclass
class _Totals:
    """Sums over some situations that offer the same options. Each counts as often as it is met."""

    times: Fraction = Fraction(0)
    losses: dict[Value, Fraction] = field(default_factory=lambda: defaultdict(Fraction))
    """For each option, how far it falls short of the best."""
    times_best: dict[Value, Fraction] = field(default_factory=lambda: defaultdict(Fraction))

    def add(self, means: Mapping[Value, Fraction], times: Fraction) -> None:
        meter().spend(_STEPS_FOR_AN_OPTION * len(means))
        best = max(means.values())
        self.times += times
        for option, mean in means.items():
            if mean == best:
                self.times_best[option] += times
            else:
                self.losses[option] += times * (best - mean)


_Cell = dict[tuple[Value, ...], _Totals]
"""The totals for each list of options that a cell's situations offer."""
_Chart = dict[tuple[Value, ...], _Cell]


class Cells:
    """The cells of the chart of one choice, in rising order of what they are sorted by."""

    def __init__(self, choice: Choice, by: Sequence[str], meetings: Iterable[Meeting]) -> None:
        self._choice, self._by = choice, by
        self._is_by_size, self._totals = _totalled(meetings, choice.keeps and choice.size is None)
        self._positions = [_positions(set(side)) for side in zip(*self._totals, strict=True)]

    def __iter__(self) -> Iterator[StrategyCell]:
        return iter(sorted(map(self._cell, self._totals), key=lambda cell: cell._place))

    @property
    def order(self) -> list[str]:
        """The options, as text, in the order in which the game offers them."""
        offers = sorted((offer for cell in self._totals.values() for offer in cell), key=len, reverse=True)
        return [
            text_of(self._plain(option)) for option in dict.fromkeys(x for offer in offers for x in offer)
        ]

    @property
    def remarks(self) -> list[str]:
        return [_BY_SIZE] * self._is_by_size

    def _plain(self, option: Value) -> Plain:
        return f"keep {option}" if self._is_by_size else plain_option(option, self._choice)

    def _cell(self, values: tuple[Value, ...]) -> StrategyCell:
        cell = self._totals[values]
        rule, times = dict(_rule(cell)), sum((totals.times for totals in cell.values()), Fraction(0))
        main = max(rule, key=lambda option: sum(totals.times for totals in rule[option]))
        taken = [(option, totals) for option, some in rule.items() for totals in some]
        return StrategyCell(
            at=Table(zip(self._by, map(plain, values, self._choice.by), strict=True)),
            option=self._plain(main),
            share=sum(totals.times_best[main] for totals in cell.values()) / times,
            plays=tuple(text_of(self._plain(option)) for option in rule),
            p_mistake=1 - sum(totals.times_best[option] for option, totals in taken) / times,
            cost=sum(totals.losses[option] for option, totals in taken) / times,
            times=times,
            _main=list(rule).index(main),
            _place=tuple(side[value] for side, value in zip(self._positions, values, strict=True)),
        )


def _totalled(meetings: Iterable[Meeting], has_sizes: bool) -> tuple[bool, _Chart]:
    """Whether the options are sizes, and the totals of each cell.

    A cell whose situations keep from different groups has no part that they all offer. So if the player may
    keep any number (`has_sizes`), and there is such a cell, the whole chart says only how many to keep.
    """
    by_option: _Chart = defaultdict(lambda: defaultdict(_Totals))
    by_size: _Chart = defaultdict(lambda: defaultdict(_Totals))
    is_by_size = False
    for (_, means), values, times, is_pooled in meetings:
        is_by_size |= is_pooled
        if has_sizes:
            sizes = means if is_pooled else _best_of_each_size(means)
            by_size[values][tuple(sizes)].add(sizes, times)
        if not is_by_size:
            by_option[values][tuple(means)].add(means, times)
            is_by_size = has_sizes and len(by_option[values]) > 1
    chart = by_size if is_by_size else by_option
    meter().check("rows", len(chart), "this chart has {} cells")
    return is_by_size, chart


def _positions(values: set[Value]) -> dict[Value, int]:
    """Where each value comes, in rising order. A position is skipped where numbers leave a gap."""
    rising = in_order(values)
    steps = [b - a if is_number(a) and is_number(b) else 0 for a, b in pairwise(rising)]
    least = min(filter(None, steps), default=0)
    return dict(zip(rising, accumulate((1 + (step > least) for step in steps), initial=0), strict=True))


def _best_of_each_size(means: Mapping[Value, Fraction]) -> dict[Value, Fraction]:
    """The best mean among the parts of each size. `means` lists those of one size together."""
    meter().spend(_STEPS_TO_COMPARE * len(means))
    return {size: max(map(means.__getitem__, parts)) for size, parts in groupby(means, len)}


def _rule(cell: _Cell) -> Iterator[tuple[Value, list[_Totals]]]:
    """The options to prefer, in order, each with the situations in which it is then taken."""
    while cell:
        first = _unbeaten(cell)
        yield first, [totals for offer, totals in cell.items() if first in offer]
        cell = {offer: totals for offer, totals in cell.items() if first not in offer}


def _unbeaten(cell: _Cell) -> Value:
    """The option to put first: the one that loses least to its best rival, where both are offered.

    That is the minimax rule of voting. A tie goes to the option that is offered most, and then to the first.
    """
    if len(cell) == 1:
        [(offer, totals)] = cell.items()
        return min(offer, key=totals.losses.__getitem__)
    behind: dict[tuple[Value, Value], Fraction] = defaultdict(Fraction)
    offered: dict[Value, Fraction] = defaultdict(Fraction)
    for offer, totals in cell.items():
        meter().spend(_STEPS_FOR_AN_OPTION * len(offer) ** 2)
        for option in offer:
            offered[option] += totals.times
        for option, rival in permutations(offer, 2):
            behind[option, rival] += totals.losses[option] - totals.losses[rival]
    worst: dict[Value, Fraction] = defaultdict(Fraction)
    for (option, _), gap in behind.items():
        worst[option] = max(worst[option], gap)
    return min(offered, key=lambda option: (worst[option], -offered[option]))
