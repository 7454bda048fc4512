"""Several statements as one cached step, for the body of a loop that has many states.

In a battle of `a` armies against `b`, a pass rolls `min(a, 3)` dice against `min(b, 2)`, and takes the losses
off `a` and `b`. There may be ten thousand states, but there are only six different passes:

- A **view** is a largest expression that reads only names which the stretch has not yet changed, such as
  `min(a, 3)`. It is worked out beforehand, and the stretch's successors are remembered by its value.
- A name that the stretch only adds to starts it at 0. What it **gains** is added afterwards.

A **stretch** starts at a draw, and runs until the names that it brings in are no longer needed. It does not
deal, spin, leave its block, or hold a loop that draws.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from oddsmith.errors import OddsmithError
from oddsmith.exact.columns import column_of
from oddsmith.exact.loops.shapes import accumulators
from oddsmith.exact.states import GRADE, ORIGINS, Batch, Key, States
from oddsmith.exact.steps import Runner, Step, Successors, successors
from oddsmith.model import operators as op
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Body,
    Const,
    Do,
    Draw,
    Expr,
    Fold,
    Let,
    Loop,
    Name,
    Statement,
    writes,
)
from oddsmith.model.slices import sliced_for
from oddsmith.model.traversal import deals, draws, shuffles, spins, statements
from oddsmith.model.values import Names

_LONGEST = 40
_ROWS_PER_ORIGIN = 50
"""A stretch follows each state apart. From a larger table than this, merging on the way may save more."""


def suits_stretches(states: States) -> bool:
    """Whether the states are concrete, and few for each of the starts that are being followed."""
    origins = {dealt % ORIGINS for dealt in set[int]().union(*states.rows.values())}
    return len(states.rows) <= _ROWS_PER_ORIGIN * len(origins) and states.is_concrete


def lengths(body: Body, live: frozenset[str]) -> Iterator[int]:
    """The lengths of the stretches that start `body`, before which the names `live` are needed.

    Each is shorter than the last, so it reads less, but it leaves more names of its own in its successors.
    """
    most = min(
        next((i for i, statement in enumerate(body) if _ends_a_stretch(statement)), len(body)), _LONGEST
    )
    brought_in = [len(statement.keep - live) for statement in body[:most]]
    most = brought_in.index(0) + 1 if 0 in brought_in else most
    while drawing := [i for i in range(most) if draws((body[i],))]:
        most = min(range(drawing[-1], most), key=brought_in.__getitem__)
        if most or not isinstance(body[0], Draw):
            yield most + 1


def _ends_a_stretch(statement: Statement) -> bool:
    alone = (statement,)
    loops = (inner for inner in statements(alone) if isinstance(inner, Loop))
    return bool(
        statement.exits
        or deals(alone)
        or shuffles(alone)
        or spins(alone)
        or any(draws(loop.body) for loop in loops)
    )


class Stretch(Step):
    """The statements `body` as one step. The statements `adding` must follow it, to add on the gains."""

    def __init__(self, body: Body, run: Runner) -> None:
        viewer, self._run = _Viewer(), run
        self._results = sorted(body[-1].keep & writes(body))
        self._body, needed = sliced_for(tuple(map(viewer.rewritten, body)), frozenset(self._results))
        self._gains = sorted(needed & accumulators(self._body))
        self._views = {name: column_of(view) for view, name in viewer.views.items() if name in needed}
        self._met: set[Key] = set()
        self._can_view = True
        gained = {name: f"#gain {name}" for name in self._gains if name in self._results}
        super().__init__(sorted(needed.difference(self._gains)), [gained.get(x, x) for x in self._results])
        self.adding: Body = tuple(Let(x, Apply(op.ADD, (Name(x), Name(gain)))) for x, gain in gained.items())

    def viewed(self, batch: Batch) -> Batch | None:
        """These concrete states with their views. None if too few of them look like others for it to pay."""
        kinds = {kind for name in self._gains for kind in set(map(type, batch.columns[name]))}
        if not self._can_view or not kinds <= {int, bool, Fraction}:
            return None
        try:
            views = {name: column(batch) for name, column in self._views.items()}
        except (OddsmithError, TypeError, LookupError, AttributeError):
            # The script may guard a view with a test, as when a name can hold text or a number.
            self._can_view = False
            return None
        batch, before = batch._replace(columns={**batch.columns, **views}), len(self._met)
        self._met.update(batch.keys(self.reads))
        return batch if 2 * (len(self._met) - before) <= len(batch.weights) else None

    def work_out(self, batch: Batch, rows: Sequence[int]) -> Iterator[Successors[Key]]:
        nothing = (0,) * len(self._gains)
        starts = [(key + nothing, 0) for key in batch.at(rows).keys(self.reads)]
        return successors(self._run, self._body, (*self.reads, *self._gains), starts, self._result)

    def _result(self, _label: int | None, names: Names, _dealt: int) -> Key:
        return names[GRADE], *map(names.__getitem__, self._results)


class _Viewer:
    """Rewrites statements, in the order in which they run, with a name in place of each view."""

    def __init__(self) -> None:
        self.views: dict[Expr, str] = {}
        self._changed = {DRAWN}

    def rewritten(self, node: Any, members: frozenset[str] = frozenset()) -> Any:
        """`members` are the names that the folds around `node` give to their members."""
        if isinstance(node, Const | Name):
            return node
        if isinstance(node, Expr) and self._is_view(node, members):
            return Name(self.views.setdefault(node, f"#view {len(self.views)}"))
        if isinstance(node, Do):
            return node
        if isinstance(node, Loop) or (isinstance(node, Let) and accumulators((node,))):
            self._changed |= node.writes
        inner = members | {node.member} if isinstance(node, Fold) else members
        node = node.map(lambda child: self.rewritten(child, inner))
        if isinstance(node, Let):
            self._changed.add(node.name)
        return node

    def _is_view(self, expr: Expr, members: frozenset[str]) -> bool:
        is_known = expr.reads and self._changed.isdisjoint(expr.reads) and members.isdisjoint(expr.reads)
        return bool(is_known) and not any(isinstance(node, Loop) for node in expr.walk())
