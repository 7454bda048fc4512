"""Refusing early: telling from the first stages of some work that the rest cannot fit in the limit on steps.

It is a forecast, and so it is cautious. It never stops work that has taken under a fiftieth of the limit, and
it counts on little further growth.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from oddsmith.errors import Span, pointing_at
from oddsmith.exact.states import KEEP_LESS, States, described
from oddsmith.limits import meter
from oddsmith.model.nodes import Statement
from oddsmith.model.traversal import draws

_PATIENCE = 0.1
_MOST_GROWTH = 4


def check_stages(start: int, stages: int, what: str, hint: str) -> None:
    """Refuse if so many stages cannot fit, when each costs at least as much as the work since `start`."""
    if not _is_early(spent := meter().steps - start):
        meter().check("steps", spent * stages, what, hint)


def check_items(start: int, done: int, items: int) -> None:
    """Refuse if the rest of some items cannot fit, at half the average cost of those done since `start`."""
    if not _is_early(spent := meter().steps - start):
        meter().expect(spent * (items - done) / done / 2)


def _steps_to_come(marks: Sequence[int], stages: int) -> int:
    """A low estimate of the steps that so many more stages will take, or 0 if it is too soon to tell.

    `marks` are the readings of the meter before and after each stage so far. A stage's cost grows by the
    lesser of the last two ratios. If that growth is slowing it goes on slowing, and so turns to a fall, as it
    does when more and more of the rounds have ended.
    """
    costs = [max(after - before, 1) for before, after in pairwise(marks[-4:])]
    if len(costs) < 3 or stages < 1 or _is_early(marks[-1] - marks[0]):
        return 0
    earlier, later = costs[1] / costs[0], costs[2] / costs[1]
    ratio, slowing = min(earlier, later), min(later / earlier, 1)
    growth, to_come = 1.0, []
    for _ in range(stages):
        ratio *= slowing
        growth = min(growth * ratio, _MOST_GROWTH)
        to_come.append(int(growth * costs[-1]))
    return sum(to_come) if marks[-1] - marks[0] + to_come[0] > _PATIENCE * meter().limits.steps else 0


def _is_early(spent: int) -> bool:
    """Whether it is too soon to tell, however much the next stage grows."""
    return spent * (1 + _MOST_GROWTH) < _PATIENCE * meter().limits.steps


class Pace:
    """Watches one run through some statements, for the passes of a `for` loop that is written out in them.

    Those are known by their draws, which come from the same place in the file.
    """

    def __init__(self, body: Sequence[Statement]) -> None:
        self._body, self._meter = body, meter()
        self._marks: dict[int, int] = {}
        self._start = self._meter.steps

    def before(self, position: int, tables: Iterable[States]) -> None:
        """Note that the statement at `position` is next, and refuse if its passes to come cannot fit."""
        self._marks[position] = steps = self._meter.steps
        if _is_early(steps - self._start):
            return
        alike = self._alike.get(self._body[position].span, [])
        marks = [self._marks[each] for each in alike if each in self._marks]
        if position in alike and (more := _steps_to_come(marks, len(alike) - len(marks) + 1)):
            largest = max(tables, key=lambda table: table.size, default=States.of({}))
            what = f"{described(largest.names)} grew to {largest.size:,}, and the passes left need {{}} steps"
            with pointing_at(self._body[position].span):
                self._meter.check("steps", more, what, KEEP_LESS)

    @cached_property
    def _alike(self) -> dict[Span | None, list[int]]:
        """The positions of the statements that draw, by where they are written."""
        positions = defaultdict[Span | None, list[int]](list)
        for position, statement in enumerate(self._body):
            if statement.span and draws((statement,)):
                positions[statement.span].append(position)
        return dict(positions)
