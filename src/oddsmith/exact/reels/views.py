"""Finding what a script will read of each screen, so that screens which agree on that are counted as one.

It is a backward dataflow analysis, like liveness. For each name that is live it finds the **views** that will
later be taken of any screen in it: a win, the count of a symbol, or its cells themselves.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import Flag, auto
from functools import reduce
from operator import or_
from typing import NamedTuple, TypeAlias

from oddsmith.exact.reels.looks import ALL_COUNTS, COUNTS, PARTS, SORTED_CELLS, Look
from oddsmith.model import areas
from oddsmith.model import operators as op
from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Body,
    Cond,
    Const,
    Do,
    Draw,
    Expr,
    Fold,
    Let,
    Name,
    Node,
    Reroll,
    Spin,
    Statement,
    Trial,
)
from oddsmith.model.screens import Screen
from oddsmith.model.slices import RESULT
from oddsmith.model.traversal import can_fail, spins, substitute, walk


class View(NamedTuple):
    """One thing that is read of a screen."""

    operator: op.Operator
    symbol: Expr | None = None
    """What is counted, or the list that is sought. None if it is not yet known, so that any symbol may be."""


Views: TypeAlias = frozenset[View]
Wanted: TypeAlias = Mapping[str, Views]
"""For each live name, what will be seen of any screen or area that it now holds."""

OPENED = View(op.PUT)
"""Its cells are needed, so a summary will not do."""
PLACED = View(op.CELLS)
"""It matters too where each cell is. Without this, all the cells could change places unnoticed."""
VIEWED = op.Operator("viewed", lambda result, _: result)
"""Marks the result of a rolled function with the views that the round takes of it."""

_AS_IT_IS = op.Operator("as it is", lambda value: value)
_NOTHING = Views()
_WHOLE = Views([OPENED, PLACED])
_BY_PLACE = (View(op.WIN), View(op.LINE_WIN), PLACED)
_OF_SYMBOLS = (op.SHOWING, op.WHERE)

GIVE_SCREENS = (op.PUT, op.COPY, op.TUMBLE, op.READ, op.PAYABLE, SORTED_CELLS)
OF_AREAS = (op.UNION, op.INTERSECTION, op.DIFFERENCE)
GIVE_AREAS = (*OF_AREAS, op.WINNERS, op.WHERE, op.WITHIN, op.COLUMNS, op.ROWS, op.SHIFT, op.FIRST_CELL)
_NEED_CELLS = (op.CELLS, _AS_IT_IS, *GIVE_SCREENS, *GIVE_AREAS)


class Holds(Flag):
    """What a value may be or have inside it."""

    PLAIN = 0
    SCREEN, AREA, LIST = auto(), auto(), auto()


class ViewAnalysis(BackwardAnalysis[Wanted]):
    """Carries each view of `body` back from where it is taken to the spins that it could be taken of."""

    def __init__(self, body: Body) -> None:
        super().__init__({})
        self.holds = _holdings(body)
        self.widths = {len(spin.reels.strips) for spin in spins(body)}
        self._after: dict[int, Wanted] = {}
        shapes = (areas.whole_screen([x.reels.rows] * len(x.reels.strips)) for x in spins(body))
        self._everywhere = reduce(or_, shapes, 0)
        self.run(body, {RESULT: _NOTHING})

    def after(self, statement: Statement) -> Wanted:
        return self._after[id(statement)]

    def before(self, statement: Statement) -> Wanted:
        return self.run((statement,), self.after(statement))[1]

    def opened(self, wanted: Wanted) -> set[str]:
        """The names that may hold a screen whose cells will be needed."""
        return {
            name for name, views in wanted.items() if Holds.SCREEN in self.holds[name] and OPENED in views
        }

    def with_cells(self, wanted: Wanted) -> set[str]:
        """The names whose positions may yet meet those of another: all areas, and the opened screens."""
        return self.opened(wanted).union(name for name in wanted if Holds.AREA in self.holds[name])

    def keeps(self, statement: Statement, after: Wanted) -> bool:
        self._after[id(statement)] = after
        return True

    def join(self, *facts: Wanted) -> Wanted:
        joined: dict[str, Views] = {}
        for fact in facts:
            joined |= {name: views | joined.get(name, _NOTHING) for name, views in fact.items()}
        return joined

    def of_test(self, test: Expr) -> Wanted:
        return self._asked(test)

    def transfer(self, statement: Let | Draw, after: Wanted) -> tuple[Statement, Wanted]:
        if isinstance(statement, Let):
            values = [statement.value] if isinstance(statement.value, Const) else None
            wanted = dict(_without(statement.name, after, values))
            of_value = wanted.pop(statement.name, _NOTHING)
            return statement, self.join(wanted, self._asked(statement.value, of_value))
        wanted = dict(self.run(statement.lets, after)[1])
        views, source = wanted.pop(DRAWN, _NOTHING), statement.source
        if spins((statement,)):  # A new screen has its cells in fixed places, and others may meet it.
            wanted |= {name: wanted[name] | _WHOLE for name in self.with_cells(wanted)}
        of_source = self._asked(source, views) if isinstance(source, Node) else {}
        return statement, self.join(wanted, of_source, self._asked(statement.count or Const(1)))

    def of_trial(self, draw: Draw) -> Views:
        """What is read of the result of the function that `draw` rolls, as that function can know it."""
        views = self.run(draw.lets, self.after(draw))[1].get(DRAWN, _NOTHING)
        known = Views(View(x.operator) if x.symbol and x.symbol.reads else x for x in views)
        return known | _WHOLE if OPENED in known else known

    def _asked(self, node: Node, of_result: Views = _NOTHING) -> Wanted:
        """The views that `node` takes of each name, if `of_result` are later taken of its value."""
        match node:
            case Name(name):
                return {name: of_result}
            case Do(body, result):
                return self.run(body, self._asked(result, of_result))[1]
            case Fold(source=source, member=member):
                inside = self.join(self._asked(node.item, of_result), self._asked(node.where or Const(1)))
                values = list(map(Const, source.value)) if isinstance(source, Const) else None
                wanted = dict(_without(member, inside, values))
                of_source = self._asked(source, wanted.pop(member, _NOTHING))
                return self.join(wanted, of_source, self._asked(node.best or Const(1)))
        return self.join(*(self._asked(*part) for part in self._parts(node, of_result)))

    def _parts(self, node: Node, of_result: Views) -> Iterator[tuple[Node, Views]]:
        """Each child of `node`, with the views that are taken of it."""
        changed = of_result | (_WHOLE if of_result.intersection(_BY_PLACE) else {OPENED})
        taken: list[Views]
        match node:
            case Apply(operator, (_, *symbol)) if operator in PARTS:
                taken = [Views([_view(operator, *symbol)])]
            case Apply(op.WHERE, (_, symbols)):
                taken = [changed | {_view(op.WHERE, symbols)}]
            case Apply(op.WITHIN, (_, Const(area))) if not self._everywhere & ~area:
                taken = [changed]
            case Apply(op.PUT) | Reroll():
                taken = [changed, *[_NOTHING] * (len(node.children) - 2), changed]
            case Apply(operator) if operator in (op.COPY, *OF_AREAS):
                taken = [changed] * len(node.children)
            case Apply(operator, (_, Const(views))) if operator is VIEWED:
                taken = [views]
            case Apply(operator) if operator in _NEED_CELLS:
                taken = [_WHOLE] * len(node.children)
            case Look():
                taken = [_WHOLE] * len(node.children)
            case Cond(tests, values):
                taken = [_NOTHING] * len(tests) + [of_result] * len(values)
            case _:
                taken = [of_result] * len(node.children)
        return zip(node.children, taken + [_NOTHING] * len(node.children), strict=False)


def is_by_counts(views: Views) -> bool:
    """Whether these views see only how many cells show each symbol."""
    return not views.intersection(_BY_PLACE)


def symbols_in(views: Views) -> Expr:
    """The list of the symbols that `views` count or seek, which is None if that is not yet known."""
    named = [view for view in views if view.operator in _OF_SYMBOLS]
    lists = [Apply(op.LIST, (x,)) if operator is op.SHOWING else x for operator, x in named if x]
    return Const(None) if len(lists) < len(named) else Apply(op.CONCATENATE, tuple(sorted(lists, key=repr)))


def summary(screen: Expr, views: Views) -> Expr:
    """The summary of `screen` that serves for these views. It has None for a win that is not read."""
    wins = (Apply(part, (screen,)) if View(part) in views else Const(None) for part in PARTS[:-1])
    symbols = sorted((x.symbol for x in views if x.operator is op.SHOWING and x.symbol), key=repr)
    counts = Apply(
        COUNTS, (Apply(op.LIST, tuple(symbols)), *(Apply(op.SHOWING, (screen, x)) for x in symbols))
    )
    return Apply(op.LIST, (*wins, Apply(ALL_COUNTS, (screen,)) if View(op.SHOWING) in views else counts))


def with_result_viewed(draw: Draw, analysis: ViewAnalysis) -> Draw:
    """`draw`, with a mark on the result of any function that it rolls, of what the round reads of that.

    Such a function is counted as a round of its own, from which the rest of this round is out of sight.
    """
    trial = draw.source
    if not isinstance(trial, Trial) or not (views := analysis.of_trial(draw)):
        return draw
    return replace(draw, source=replace(trial, result=Apply(VIEWED, (trial.result, Const(views)))))


def seen_whole(result: Expr, body: Body) -> Expr:
    """`result`, marked so that any screen or area that it gets from `body` keeps its cells in place."""
    holds = _holdings(body)
    return Apply(_AS_IT_IS, (result,)) if any(holds[name] for name in result.reads) else result


def _view(operator: op.Operator, symbol: Expr | None = None) -> View:
    """A view, which keeps its symbol only if that can be worked out early: with no fault, and no screen."""
    is_safe = symbol and not can_fail(symbol) and not any(map(reads_a_screen, symbol.walk()))
    return View(operator, symbol if is_safe else None)


def reads_a_screen(node: Node) -> bool:
    return isinstance(node, Apply) and node.operator in (*PARTS, *_NEED_CELLS)


def _without(name: str, wanted: Wanted, values: list[Const] | None) -> Wanted:
    """`wanted`, as it stands before `name` is set to one of `values`, or to something not yet known."""

    def earlier(view: View) -> list[View]:
        if view.symbol is None or name not in view.symbol.reads:
            return [view]
        symbols = [None] if values is None else [substitute(view.symbol, name, value) for value in values]
        return [View(view.operator, symbol) for symbol in symbols]

    return {holder: Views(x for view in views for x in earlier(view)) for holder, views in wanted.items()}


def _holdings(body: Body) -> Mapping[str, Holds]:
    """What each name may hold at some time, by iterating to a fixed point."""
    holds = defaultdict[str, Holds](lambda: Holds.PLAIN)

    def of(node: object) -> Holds:
        match node:
            case Name(name):
                return holds[name]
            case Look():
                return Holds.PLAIN
            case Spin() | Reroll() | Const(Screen()):
                return Holds.SCREEN
            case Trial(inside, result):
                held = _holdings((*inside, Let(DRAWN, result)))[DRAWN]
                return held and held | Holds.LIST
            case Apply(operator) if operator in (*GIVE_SCREENS, *GIVE_AREAS):
                return Holds.SCREEN if operator in GIVE_SCREENS else Holds.AREA
            case Apply(operator) if operator in (*PARTS, op.CELLS, _AS_IT_IS, op.SIZE, op.EQUAL, op.LENGTH):
                return Holds.PLAIN
            case Cond(_, values):
                return reduce(or_, map(of, values))
            case Do(_, result):
                return of(result)
            case Fold(source=source, member=member):
                holds[member] |= of(source)
                return (held := of(node.item)) and held | Holds.LIST
            case Node():
                return (held := reduce(or_, map(of, node.children), Holds.PLAIN)) and held | Holds.LIST
        return Holds.PLAIN

    known = None
    while known != (known := {name: held for name, held in holds.items() if held and name != DRAWN}):
        for node in walk(body):
            if isinstance(node, Draw):  # Its lets come next in the walk.
                holds[DRAWN] = of(node.source)
            elif isinstance(node, Let):
                held = of(node.value)
                holds[node.name] |= held
    return holds
