"""Counting a plan's last deal from subset tables.

That can be done where the result sees the last cards only as part of one **final hand**. The result is split
into terms that read only that hand, which sort hands into **kinds**, and terms that do not read it, which
sort rows into **cases**. One comparison between the two is left to the sweep, so that a hand's strength need
not be part of its kind. The result is then worked out once for each case, side of that comparison, and kind.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from oddsmith.errors import LimitError
from oddsmith.exact.arrays import Array, charge, cost_of, numbered
from oddsmith.exact.hands.arrays import Ratios, alike, largest, totals, widened
from oddsmith.exact.hands.masks import sizes_of
from oddsmith.exact.hands.plan import Plan
from oddsmith.exact.hands.reading import Deal
from oddsmith.exact.hands.rows import COMPARISONS, Column, Rows, is_ordered, standings
from oddsmith.exact.hands.subsets import SEARCHING, SubsetTables, can_be_listed
from oddsmith.exact.hands.symmetry import shows_suits, swaps_of
from oddsmith.limits import meter
from oddsmith.model.nodes import Apply, Name

_MOST_RESULTS = 3_000_000
_SIDES = 3
"""The final hand is weaker than its opponent, as strong, or stronger."""
_LOOK_UPS_PER_ROW = 4
"""How many entries of a table can be read in the time that it takes to list one deal."""


class _Showdown(NamedTuple):
    """A comparison in the result, between a value of the final hand and an opponent's that the row has."""

    strength: Column
    opponent: Name
    tests: dict[str, list[bool]]
    """Each term that compares them, with its value on each side."""


class _FinalHands(NamedTuple):
    """The final hands of one size."""

    size: int
    tables: SubsetTables
    kinds: dict[str, Column]
    """What the result reads of each kind."""
    showdown: _Showdown | None


class Part(NamedTuple):
    """Rows whose last deal is counted from one set of tables."""

    rows: Rows
    held: Array
    """For each row, the cards of the final hand that are already out."""
    ways: Array
    """For each row, how many deals there are."""
    hands: _FinalHands
    cases: Array
    results: Column
    """The result for each case, side and kind. Its codes have those three axes."""

    def means(self) -> Ratios:
        """The mean of the result in each row."""
        if self.results.failures().any():
            # This raises a fault if some deal reaches one.
            self.distribution(np.ones(len(self.rows), np.int64))
        tops, over = Ratios.of(self.results.without_failures())
        common, containing = self._common(), self.hands.tables.containing
        most_terms = math.comb(self.rows.deck.size, self.hands.size) << int(self.rows.gone[0]).bit_count()
        pays = widened(tops, largest(tops) * max(common, most_terms))[self.results.codes]
        if len(pays) == 1 and not self.hands.showdown:
            charge(containing.size)
            sums = self._completions(containing @ pays[0].T)[:, 0, 0]
        else:
            sums = (self._completions(containing) * pays[self.cases]).sum(axis=(1, 2))
        return Ratios(sums * (common // self.ways), over * common)

    def distribution(self, weights: Array) -> tuple[Column, Ratios]:
        """The results that can come up, and the share of the rows' weights that each gets."""
        common = self._common()
        weights = widened(weights, largest(weights) * len(weights) * common) * (common // self.ways)
        counts = self._completions(self.hands.tables.containing) * weights[:, None, None]
        sums = totals(self.cases, len(self.results.codes), counts)
        return self.results.at(sums > 0).settled(), Ratios(sums[sums > 0], common)

    def _common(self) -> int:
        return math.lcm(*self.ways[numbered(self.ways)[1]].tolist())

    def _completions(self, table: Array) -> Array:
        showdown = self.hands.showdown
        opponents = standings(showdown.strength, self.rows.column(showdown.opponent)) if showdown else ()
        return self.hands.tables.completions(self.rows.gone, self.held, opponents, table)


class LastDeal:
    """The tables for a plan's last deal, each made when it first saves work."""

    def __init__(self, plan: Plan, deal: Deal, hand: str) -> None:
        self._plan, self._deal, self._hand, self._terms = plan, deal, hand, plan.reading.terms
        self._by_size: dict[int, _FinalHands | None] = {}

    @classmethod
    def of(cls, plan: Plan) -> LastDeal | None:
        """None unless the plan ends with a deal that is read in just one group."""
        terms = plan.reading.terms
        if not plan.steps or not isinstance(deal := plan.steps[-1], Deal):
            return None
        hands = terms.readers(deal.name, terms.sources(plan.result))
        return cls(plan, deal, min(hands)) if len(hands) == 1 else None

    def parts(self, rows: Rows, repeats: float) -> Iterator[tuple[Array, Part | None]]:
        """The positions of some rows, with None if they are best listed. Such calls come `repeats` times."""
        counts, deck = rows.column(self._deal.count).wholes(), rows.deck
        held = rows.cards_of(self._terms.groups[self._hand].draws)
        gone, sizes = sizes_of(rows.gone), sizes_of(held) + counts
        holds_named = held & ~rows.gone != 0
        for same in alike(gone, sizes, holds_named):
            out, size, own = int(gone[same[0]]), int(sizes[same[0]]), counts[same]
            ways = np.array([math.comb(deck.size - out, count) for count in range(own.max() + 1)])[own]
            listing, look_ups = ways.sum(dtype=float), np.exp2(out - size + own).sum()
            is_cheaper = listing * _LOOK_UPS_PER_ROW > look_ups and not holds_named[same[0]]
            if is_cheaper and size not in self._by_size and listing * repeats >= math.comb(deck.size, size):
                self._by_size[size] = self._final_hands(size)
            hands = self._by_size.get(size) if is_cheaper else None
            if hands and hands.showdown:
                meter().expect(cost_of(look_ups * repeats * SEARCHING))
            some = rows if len(same) == len(rows) else rows.at(same)
            yield same, hands and self._part(some, held[same], ways, hands)

    def _inputs(self, tests: Collection[str] = ()) -> tuple[list[str], list[str], list[str]]:
        """The largest terms in the result that read only the final hand, and those that do not read it.

        Third come all that read both. The `tests` are not looked into.
        """
        of_hand, of_row, mixed = [], [], []
        waiting = sorted(self._plan.result.reads.difference(tests))
        seen = {*waiting, *tests}
        while waiting:
            sources = self._terms.sources(Name(name := waiting.pop()))
            if self._hand not in sources:
                of_row.append(name)
            elif len(sources) == 1:
                of_hand.append(name)
            else:
                mixed.append(name)
                waiting += sorted(fresh := self._terms.definitions[name].reads - seen)
                seen |= fresh
        return of_hand, of_row, mixed

    def _final_hands(self, size: int) -> _FinalHands | None:
        """The subset tables for final hands of this size. None if the hands or their kinds are too many."""
        terms, deck = self._terms, self._plan.reading.deck
        read = list(map(Name, self._inputs()[0]))
        swaps = () if shows_suits(terms, read) else swaps_of(terms, deck, read)
        if Name(self._hand) in read or not can_be_listed(deck, size, swaps):
            return None
        hands = deck.sorted_hands(size, swaps)[0]
        final = Rows(terms, deck, hands, {terms.groups[self._hand].draws: hands})
        showdown = self._showdown(final)
        kind, _, kinds = _sorted_by(final, self._inputs(showdown.tests if showdown else ())[0])
        strengths = standings(showdown.strength, showdown.strength)[0] if showdown else None
        try:
            return _FinalHands(size, SubsetTables(deck, size, swaps, kind, strengths), kinds, showdown)
        except LimitError as error:
            if error.limit != "memory":
                raise
            return None

    def _showdown(self, final: Rows) -> _Showdown | None:
        """Of the comparisons between the final hand and the row, those of its value that varies most."""
        of_hand, of_row, mixed = self._inputs()
        tests: dict[tuple[Name, Name], dict[str, list[bool]]] = defaultdict(dict)
        for name in mixed:
            match self._terms.definitions[name]:
                case Apply(operator, (Name() as a, Name() as b)) if operator in COMPARISONS:
                    own, opponent = (a, b) if a.name in of_hand else (b, a)
                    if own.name in of_hand and opponent.name in of_row and is_ordered(final.column(own)):
                        pairs = ((side, 1) if own is a else (1, side) for side in range(_SIDES))
                        tests[own, opponent][name] = [operator.apply(*pair) for pair in pairs]
        found = (_Showdown(final.column(own), opponent, some) for (own, opponent), some in tests.items())
        return max(found, key=lambda showdown: len(showdown.strength.values), default=None)

    def _part(self, rows: Rows, held: Array, ways: Array, hands: _FinalHands) -> Part | None:
        """These rows, ready to be counted. None if the opponent has no order, or the results are too many."""
        if (showdown := hands.showdown) and not is_ordered(showdown.strength, rows.column(showdown.opponent)):
            return None
        tests = showdown.tests if showdown else {}
        cases, count, of_cases = _sorted_by(rows, self._inputs(tests)[1])
        shape = count, _SIDES if showdown else 1, hands.tables.containing.shape[1]
        if math.prod(shape) > _MOST_RESULTS:
            return None
        case, side, kind = np.indices(shape).reshape(len(shape), -1)
        known = {name: column.at(case) for name, column in of_cases.items()}
        known |= {name: Column(side, values) for name, values in tests.items()}
        known |= {name: column.at(kind) for name, column in hands.kinds.items()}
        codes, values = rows.knowing(len(case), known).column(self._plan.result)
        return Part(rows, held, ways, hands, cases, Column(codes.reshape(shape), values))


def _sorted_by(rows: Rows, names: list[str]) -> tuple[Array, int, dict[str, Column]]:
    """Each row's class by the values of these terms, the number of classes, and those values in each."""
    columns = {name: rows.column(Name(name)) for name in names}
    classes, examples = numbered(np.zeros(len(rows), np.uint8), *(each.codes for each in columns.values()))
    return classes, len(examples), {name: column.at(examples) for name, column in columns.items()}
