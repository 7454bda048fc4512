"""What a spin becomes in a plan: a `Look`, which gives only what the script needs of it.

A screen that is handed on only for its wins and counts becomes a **summary**: a plain list of its win, its
line win, its scatter win and a table of counts. Screens with the same summary are then one state.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from oddsmith.model import operators as op
from oddsmith.model.nodes import DRAWN, Apply, Body, Const, Draw, Expr, Let, Name, Spin
from oddsmith.model.reels import Symbol
from oddsmith.model.screens import Screen
from oddsmith.model.values import Names, Table, Value

SPUN = "#spun"
"""The screen of the spin, as the body of a `Look` sees it."""
PARTS = (op.WIN, op.LINE_WIN, op.SCATTER_WIN, op.SHOWING)
"""The operators that read a summary, in the order of its list."""


@dataclass(frozen=True)
class Look(Spin):
    """A draw of the list of `views`, once the reels have been spun and `body` has run.

    Those are a small script of their own. It starts with `SPUN`, and with `given(i)` for each of `arguments`.
    """

    arguments: tuple[Expr, ...] = ()
    body: Body = ()
    views: tuple[Expr, ...] = (Name(SPUN),)
    needs: tuple[Expr, ...] | None = None
    """For each view, a test that is false only where the script will not read it, so it need not be counted.

    Such a test may read `seen(i)`, the value of view number i. It is None unless the look is reelwise.
    """
    companions: tuple[Look, ...] = field(default=(), compare=False, repr=False)
    """Other looks of the round that one visit of the stops can serve as well."""
    _parts = ("arguments",)

    @property
    def is_reelwise(self) -> bool:
        """Whether the body acts on each reel alone, so that the screens can be folded."""
        return self.needs is not None

    def bound(self, inputs: Names, views: Iterable[Expr]) -> Look:
        """A look to be visited for these views. Its body starts by setting the `inputs` that it reads."""
        views = tuple(views)
        reads = frozenset().union(*(node.reads for node in (*self.body, *views)))
        lets = (Let(name, Const(value)) for name, value in inputs.items() if name in reads)
        return Look(self.reels, (), (*lets, *self.body), views, companions=self.companions)

    def setting(self, names: Iterable[str], draw: Draw) -> Draw:
        """A draw that gives each view to one of `names`, and stands at the place of `draw` in the file."""
        lets = (Let(name, Apply(op.INDEX, (Name(DRAWN), Const(i)))) for i, name in enumerate(names))
        return Draw(self, None, False, tuple(lets), span=draw.span)


def given(position: int) -> str:
    """The name of an argument, inside a look."""
    return f"#given {position}"


def seen(position: int) -> str:
    """The name of a view, inside one of a look's `needs`."""
    return f"#seen {position}"


def positions_in(draw: Draw) -> list[int]:
    """For each name that a draw made by `Look.setting` still sets, the number of its view."""
    return [node.value for let in draw.lets for node in let.walk() if isinstance(node, Const)]


def _part(screen: Screen | tuple[Value, ...], position: int, *symbol: Symbol) -> Value:
    """One of the `PARTS` of a summary, or of a screen that has not been made one."""
    if isinstance(screen, Screen):
        return PARTS[position].apply(screen, *symbol)
    return screen[position].get(*symbol, 0) if symbol else screen[position]


def _all_counts(screen: Screen) -> Table:
    shown = (cell for window in screen.cells for cell in window)
    return Table({x: count for x in {*shown, *screen.reels.groups} if (count := screen.count(x))})


def symbol_counts(screen: Screen, symbols: Iterable[Symbol] | None) -> Counter[Symbol]:
    """How many cells show each scatter and each of `symbols`, or of all. The rest count as None."""
    cells = [cell for window in screen.cells for cell in window]
    sought = cells if symbols is None else [*symbols, *screen.reels.scatters]
    named = {member for symbol in sought for member in screen.reels.members(symbol)}
    return Counter(cell if cell in named else None for cell in cells)


def screen_with_counts(screen: Screen, counts: Counter[Symbol]) -> Screen:
    """The one screen that stands for all those of the same reels with these counts."""
    cells, rows, reels = sorted(counts.elements(), key=repr), screen.spun.rows, range(len(screen.cells))
    windows = tuple(tuple(cells[rows * reel : rows * (reel + 1)]) for reel in reels)
    return Screen(screen.reels, screen.spun, (0,) * len(reels), windows)


SORTED_CELLS = op.Operator(
    "sorted cells", lambda screen, symbols: screen_with_counts(screen, symbol_counts(screen, symbols))
)
FAULT_CHECK = op.Operator("sound", lambda _: 0)
"""A view that is read only to raise the fault, if making its screen or area met one."""
AREA = op.Operator("area", lambda area: area)
"""The view that hands on a whole area."""
PART = op.Operator("part", _part)
COUNTS = op.Operator("counts", lambda symbols, *counts: Table(zip(symbols, counts, strict=True)))
ALL_COUNTS = op.Operator("all counts", _all_counts)


def reading_summaries(node: Any) -> Any:
    """`node`, with each win or count read in a way that suits a summary too."""
    match node := node.map(reading_summaries):
        case Apply(operator, (screen, *symbol)) if operator in PARTS:
            return Apply(PART, (screen, Const(PARTS.index(operator)), *symbol), span=node.span)
    return node
