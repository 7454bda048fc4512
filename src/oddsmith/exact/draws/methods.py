"""The combinatorics of drawing a group: how many ways there are to get so many copies of each face.

Rolled groups have multinomial weights, dealt groups have multivariate hypergeometric weights, and
`COMBINATIONS` counts each multiset once. The algorithms in `pools` work with any of the three.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from oddsmith.exact.states import Weights, add_into
from oddsmith.limits import meter

Codes: TypeAlias = Mapping[int, int]
"""Some faces, as a weight for each **code**: the number that a member adds to the packed summaries."""

SMALLER = "Summarise the group with sum(), count(), highest() and the like, or draw fewer."


@dataclass(frozen=True)
class CountingRule:
    """One way of weighing the groups that a draw can give."""

    ways: Callable[[int, int], int]
    """The ways to take so many members from faces of this total weight."""
    in_order: bool = False
    """Whether members taken in another order make another case."""
    runs_out: bool = False
    """Whether a face can come up no more often than its weight."""

    def places(self, among: int, copies: int) -> int:
        """The ways to choose which `copies` of `among` positions show a face, or 1 if order is ignored."""
        return math.comb(among, copies) if self.in_order else 1

    def copies(self, left: int, weight: int, others: int) -> range:
        """How many of the members `left` can show a face of this `weight`, if later faces weigh `others`."""
        if self.runs_out:
            return range(max(0, left - others), min(left, weight) + 1)
        return range(0 if others else left, left + 1)

    def at_least(self, left: int, copies: int, weight: int, others: int) -> int:
        """The ways for `copies` or more of the members `left` to show a face, whatever the rest show."""
        fewer = range(self.copies(left, weight, others).start, copies)
        exactly = (self.ways(weight, k) * self.places(left, k) * self.ways(others, left - k) for k in fewer)
        return self.ways(weight + others, left) - sum(exactly)


ROLLED = CountingRule(pow, in_order=True)
DEALT = CountingRule(math.comb, runs_out=True)
COMBINATIONS = CountingRule(lambda faces, copies: math.comb(faces + copies - 1, copies) if copies else 1)
"""Results without regard to order, each counted once. Every face must weigh 1."""


@dataclass(frozen=True)
class DrawnPool:
    """A group to be drawn: `count` members, from faces whose weights add up to `weight`."""

    count: int
    counting: CountingRule
    weight: int

    @property
    def cases(self) -> int:
        return self.counting.ways(self.weight, self.count)

    def spend(self, steps: int) -> None:
        """Charge the meter for `steps` of arithmetic, which cost more as the weights get longer."""
        bits = self.count * self.weight.bit_length()
        meter().spend(steps * (1 + bits // 1_000 + (bits // 2_000) ** 2 // 2))

    def spread(self, codes: Codes, *, whole: bool) -> dict[int, Weights]:
        """For each number of members taken from these faces, the weight of each total of codes.

        If the faces are the `whole` lot, only the entry for all the members is complete.
        """
        count, counting, others = self.count, self.counting, sum(codes.values())
        table: dict[int, Weights] = defaultdict(dict, {0: {0: 1}})
        for code, weight in codes.items():
            others -= weight
            # Going from the fullest down, an entry is added to only after it has been used.
            for taken in sorted(table.keys() - {count}, reverse=True):
                totals = table[taken]
                options = counting.copies(count - taken, weight, others if whole else count)
                self.spend(len(options) * (len(totals) + 4))
                for copies in filter(None, options):
                    ways = counting.ways(weight, copies) * counting.places(taken + copies, copies)
                    add_into(table[taken + copies], totals, ways, code * copies)
                if len(totals) > 100:
                    check_size(table.values())
        return table


def check_size(rows: Iterable[Weights]) -> None:
    meter().check("states", sum(map(len, rows)), "counting this draw needs {} states", SMALLER)
