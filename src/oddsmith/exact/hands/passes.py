"""The two ways through a plan: backward for means and best options, and forward for a distribution.

Both go depth first, a batch of branches at a time, so that memory stays small. Each batch shows how many more
there will be, and work that cannot fit is refused when the first reaches the end.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from oddsmith.exact.arrays import Array, charge
from oddsmith.exact.hands import masks
from oddsmith.exact.hands.arrays import Ratios, largest, totals, widened
from oddsmith.exact.hands.branches import Branches, branches_of, grown, merged
from oddsmith.exact.hands.last_deal import LastDeal, Part
from oddsmith.exact.hands.plan import Plan
from oddsmith.exact.hands.policy import Policy
from oddsmith.exact.hands.reading import Choose, Deal
from oddsmith.exact.hands.rows import Column, Rows
from oddsmith.exact.states import States
from oddsmith.limits import meter
from oddsmith.model.cards import JOKER, RANKS
from oddsmith.model.slices import RESULT
from oddsmith.model.values import Value

_TIE_BREAKS = tuple(5 ** len(RANKS) + (0 if x == JOKER else 5 ** (x // 4 - RANKS[0])) for x in masks.CARD_AT)
"""Of two parts that are as good, `keep` takes that with the greater sum of these: the larger or higher."""


class _Pass:
    """What the two passes share: subset tables for the last deal, merging rows, and refusing early."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._last_deal = plan, LastDeal.of(plan)
        self._repeats = 1.0
        """About how many more times the work that is running will be done for other batches."""

    def _parts(self, position: int, rows: Rows) -> Iterator[tuple[Array, Part | None]]:
        """The positions of some rows, with the subset tables that finish them, if any do."""
        if self._last_deal and position == len(self.plan.steps) - 1:
            return self._last_deal.parts(rows, self._repeats)
        return iter([(np.arange(len(rows)), None)])

    def _paced(self, batches: Iterator[Branches]) -> Iterator[Branches]:
        """The same batches, with a refusal as soon as the cost of one shows that the rest cannot fit.

        The first batch also pays for tables that the others use, so it is a poorer guide.
        """
        repeats = self._repeats
        for number, branches in enumerate(batches):
            start, self._repeats = meter().steps, repeats * branches.batches
            yield branches
            meter().expect((self._repeats - 1) * (meter().steps - start) / (2 if number else 20))
        self._repeats = repeats

    def _following(self, position: int, rows: Rows, branches: Branches) -> tuple[Array | None, Rows]:
        """The rows that the branches lead to. If equal ones were merged, it also gives each branch's row."""
        plan, step = self.plan, self.plan.steps[position]
        following = grown(step, rows, branches, plan.layouts[position + 1])
        left = len(plan.steps) - position - 1
        if left > 1 or (left and isinstance(step, Deal)):
            return merged(following, plan.swaps)
        return None, following


class Backward(_Pass):
    """Backward induction: the mean of the plan's result, when each choice makes it as great as it can be."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.met: dict[Choose, list[tuple[Rows, Array]]] = defaultdict(list)
        """For each choice, the rows in which it was met, with the best option in each."""

    def means(self, position: int, rows: Rows) -> Ratios:
        """The mean in each row, from before the step at this position."""
        if position == len(self.plan.steps):
            codes, values = rows.column(self.plan.result).settled()
            return Ratios.of(values).at(codes)
        parts: list[tuple[Array, Ratios]] = []
        for same, part in self._parts(position, rows):
            if part:
                parts.append((same, part.means()))
            else:
                parts += [(same[some], means) for some, means in self._listed(position, rows.at(same))]
        return Ratios.gathered(parts, len(rows))

    def branches(self, position: int, rows: Rows) -> Iterator[tuple[Branches, Ratios]]:
        """The branches of a step, with the mean after each."""
        for branches in self._paced(branches_of(self.plan.steps[position], rows, self.plan.swaps)):
            numbers, following = self._following(position, rows, branches)
            tops, over = self.means(position + 1, following)
            charge(6 * branches.drawn.size)
            yield (
                branches,
                Ratios((tops if numbers is None else tops[numbers]).reshape(branches.drawn.shape), over),
            )

    def _listed(self, position: int, rows: Rows) -> Iterator[tuple[Array, Ratios]]:
        step = self.plan.steps[position]
        for (parents, drawn, weights, _), (tops, over) in self.branches(position, rows):
            if not isinstance(step, Choose):
                ways = int(weights.sum())
                yield parents, Ratios(widened(tops, largest(tops) * ways) @ weights, over * ways)
                continue
            best = tops.max(axis=1)
            merits = (tops == best[:, None]).astype(np.int64)
            if step.choice.keeps:
                merits[merits > 0] += masks.sum_over(drawn[merits > 0], _TIE_BREAKS)
            self.met[step].append((rows.at(parents), drawn[np.arange(len(drawn)), merits.argmax(axis=1)]))
            meter().reserve(200 * sum(len(each) for each, _ in self.met[step]), "the table of best options")
            yield parents, Ratios(best, over)


class Forward(_Pass):
    """Carries chances through a plan, with each choice made by its policy."""

    def __init__(self, plan: Plan, policies: Mapping[Choose, Policy]) -> None:
        super().__init__(plan)
        self._policies = policies

    def distribution(self) -> States:
        """The table of `RESULT`, which has the chance of each value of the plan's result."""
        chances: dict[Value, Fraction] = defaultdict(Fraction)
        for (codes, values), (tops, over) in self._results():
            meter().spend(10 * len(values))
            for value, weight in zip(values, totals(codes, len(values), tops).tolist(), strict=True):
                if weight:
                    chances[value] += Fraction(weight, over)
        return States.with_chances(RESULT, chances.items())

    def _results(self) -> Iterator[tuple[Column, Ratios]]:
        last = max(len(self.plan.steps) - 1, 0)
        for rows, chances in self.reached(last):
            for same, part in self._parts(last, rows):
                if part:
                    results, (tops, over) = part.distribution(chances.tops[same])
                    yield results, Ratios(tops, chances.over * over)
                    continue
                for ends, own in self._from(last, len(self.plan.steps), rows.at(same), chances.at(same)):
                    yield ends.column(self.plan.result).settled(), own

    def reached(self, position: int) -> Iterator[tuple[Rows, Ratios]]:
        """The rows that play comes to before the step at this position, with their chances."""
        return self._from(0, position, self.plan.reading.start, Ratios.of([1]))

    def _from(self, position: int, end: int, rows: Rows, chances: Ratios) -> Iterator[tuple[Rows, Ratios]]:
        if position == end:
            yield rows, chances
            return
        for branches in self._paced(self._branches(position, rows)):
            numbers, following = self._following(position, rows, branches)
            over = chances.over * int(branches.weights.sum())
            tops = np.outer(widened(chances.tops[branches.parents], over), branches.weights).ravel()
            tops = tops if numbers is None else totals(numbers, len(following), tops)
            yield from self._from(position + 1, end, following, Ratios(tops, over))

    def _branches(self, position: int, rows: Rows) -> Iterator[Branches]:
        if not isinstance(step := self.plan.steps[position], Choose):
            return branches_of(step, rows, self.plan.swaps)
        answers = self._policies[step].answers(rows)
        return iter([Branches(np.arange(len(rows)), answers[:, None], np.ones(1, np.int64))])
