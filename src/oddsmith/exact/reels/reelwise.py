"""Moving into a spin what is done to its screen one reel at a time, so that it can still be folded.

`where`, `column`, `put`, `reroll` and the like make each reel of their result from the same reel of their
arguments. The statements after a spin are run symbolically. Each such operation goes to the body of a `Look`,
and each number that is read of a screen or an area becomes one of its views:

    screen = spin(base)                                   symbol = roll(reveal)
    symbol = roll(reveal)                          →      a, b = look(base, symbol)
    win = put(screen, symbol, where(screen, "M")).win     win = a + b

`_Expressions` and `_Statements` do the symbolic execution, and `drafts` gathers the look. A draw on which the
changes depend must be made ahead of the spin, as here. When the run meets such a draw, it starts again.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import islice
from typing import Any, TypeAlias

from oddsmith.exact.reels.drafts import Cells, Derived, Either, LookDraft, NotReelwiseError, Path
from oddsmith.exact.reels.looks import ALL_COUNTS, AREA, FAULT_CHECK, SORTED_CELLS
from oddsmith.exact.reels.views import OF_AREAS, OPENED, ViewAnalysis, Wanted, summary
from oddsmith.model import operators as op
from oddsmith.model.nodes import (
    Apply,
    Block,
    Body,
    Chance,
    Cond,
    Const,
    Do,
    Draw,
    Equipment,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Name,
    Node,
    Pick,
    Reroll,
    Statement,
    Trial,
)
from oddsmith.model.traversal import can_fail, spins, substitute

_REELWISE = (*OF_AREAS, op.WHERE, op.WITHIN, op.COLUMNS, op.PUT, op.COPY, op.READ, op.PAYABLE)
_VIEWS = (op.LINE_WIN, op.SCATTER_WIN, op.SHOWING, op.SIZE, ALL_COUNTS, SORTED_CELLS)
_MOST_NODES = 500

_Unknown: TypeAlias = frozenset[int]
"""A value that cannot be worked out at the spin, as the ids of the later draws that it waits for."""
_NEVER: _Unknown = frozenset([0])
"""No draw has this id. A value that waits for it stays unknown, whichever draws are made early."""


class _LaterDrawsError(Exception):
    """The changes depend on these draws, by their ids, which come after the spin."""


@dataclass
class _Scope:
    """What each name that has been set since the spin holds, at one place in the script."""

    cells: dict[str, Cells]
    """The screens and areas that come from the spin."""
    values: dict[str, Expr | _Unknown] = field(default_factory=dict)
    """The other names, in terms of the views and of the names as they were at the spin."""
    path: Path = field(default_factory=dict)

    def given_that(self, test: str, holds: bool) -> _Scope:
        return _Scope(dict(self.cells), dict(self.values), {**self.path, test: holds})

    def has_cells_in(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint(self.cells)


def folded(spin: Draw, rest: Body, analysis: ViewAnalysis, tag: str) -> tuple[Body, Body] | None:
    """Statements to stand for `spin` and the start of `rest`, and the rest of that, if it is reelwise.

    The names that it makes up start with `tag`.
    """
    early = frozenset[int]()
    while True:
        try:
            return _Statements(analysis, tag, early).of(spin, rest)
        except _LaterDrawsError as error:
            early |= error.args[0]
        except NotReelwiseError:
            return None


def can_be_early(draw: Draw, changed: frozenset[str], *, is_sure: bool) -> bool:
    """Whether `draw` can be made before the names `changed` are set. If not `is_sure`, it must not fail."""
    if draw.deals or draw.reads & changed or spins((draw,)):
        return False
    if is_sure:
        return isinstance(draw.source, Equipment | Pick | Chance | Trial)
    match draw.source:
        case Equipment() | Pick(Const((_, *_))):
            return draw.count is None
        case Chance(Const(chance)):
            return draw.count is None and bool(0 <= chance <= 1)
    return False


class _Expressions:
    """Rewrites expressions, and adds to `_draft` what they do to the spin's screens."""

    def __init__(self, tag: str) -> None:
        self._tag, self._draft = tag, LookDraft(tag)
        self._written: list[Statement] = []
        """The statements that will follow the look."""
        self._tests: dict[str, Expr | _Unknown] = {}
        """The value of each test that has been given a name."""
        self._test_names: dict[Expr, str] = {}
        """The names of those in the statement at hand."""

    def _read(self, node: Any, scope: _Scope) -> Any:
        """`node`, with a view in place of each number that it reads of the spin."""
        if not scope.has_cells_in(node.reads):
            return node
        match node:
            case Apply(op.WIN):
                wins = (replace(node, operator=part) for part in (op.LINE_WIN, op.SCATTER_WIN))
                return Apply(op.ADD, tuple(self._read(win, scope) for win in wins), span=node.span)
            case Apply(operator, (first, *others)) if operator in _VIEWS:
                if cells := self._cells(first, scope):
                    return self._draft.view(
                        operator, cells, [self._given(x, scope) for x in others], scope.path
                    )
            case Apply(op.EQUAL, (one, other)) if any(self._is_area(side, scope) for side in (one, other)):
                sides = (Apply(op.DIFFERENCE, (one, other)), Apply(op.DIFFERENCE, (other, one)))
                return Apply(op.NOT, (self._read(Apply(op.SIZE, (Apply(op.UNION, sides),)), scope),))
            case Fold() if scope.has_cells_in(node.reads - node.source.reads):
                return self._read(_written_out(node), scope)
            case Cond((test, *_), (value, *_)) if any(map(_pays, node.values)) and not can_fail(test):
                name = self._test(test, scope)
                yes, no = scope.given_that(name, True), scope.given_that(name, False)
                return Cond((Name(name),), (self._read(value, yes), self._read(node.otherwise, no)))
            case Do(body, result):
                return self._read(_inlined(body, result), scope)
            case Name() | Apply() if cells := self._cells(node, scope):
                if not cells.is_area:
                    raise NotReelwiseError
                return self._draft.view(AREA, cells, [], scope.path)
        return node.map(partial(self._read, scope=scope))

    def _cells(self, expr: Expr, scope: _Scope) -> Cells | None:
        """The screen or area that `expr` is, if it is one that comes from the spin."""
        if not scope.has_cells_in(expr.reads):
            return None
        match expr:
            case Name(name):
                return scope.cells[name]
            case Apply(operator, arguments) if operator in _REELWISE:
                if operands := self._operands(arguments, scope):
                    return self._draft.operation(expr, operands, scope.path)
            case Cond((test, *_), (value, *_)):
                if (yes := self._cells(value, scope)) and not can_fail(test):
                    no = self._cells(expr.otherwise, scope)
                    return no and self._either(self._test(test, scope), yes, no)
            case Do(body, result):
                return self._cells(_inlined(body, result), scope)
        return None

    def _is_area(self, expr: Expr, scope: _Scope) -> bool:
        return (cells := self._cells(expr, scope)) is not None and cells.is_area

    def _operands(self, arguments: Sequence[Expr], scope: _Scope) -> list[Cells | Expr]:
        """The arguments of an operation as the `Look` has them, or none unless one comes from the spin."""
        if not any(found := [self._cells(argument, scope) for argument in arguments]):
            return []
        return [cells or self._given(x, scope) for cells, x in zip(found, arguments, strict=True)]

    def _given(self, expr: Expr, scope: _Scope) -> Expr:
        """What the body of the `Look` calls an ordinary value, which must be known ahead of the spin."""
        known = self._at_spin(self._read(expr, scope), scope)
        if isinstance(known, frozenset):
            raise NotReelwiseError if known >= _NEVER else _LaterDrawsError(known)
        if known.reads.intersection(self._draft.seen):
            raise NotReelwiseError
        return known if isinstance(known, Const) else self._draft.argument(known)

    def _at_spin(self, expr: Expr, scope: _Scope) -> Expr | _Unknown:
        """`expr`, in terms of the views and of the names as they were at the spin."""
        known = {name: x for name in expr.reads if (x := scope.values.get(name) or self._tests.get(name))}
        if unknown := [value for value in known.values() if isinstance(value, frozenset)]:
            return frozenset().union(*unknown)
        for name in known:
            expr = substitute(expr, name, Name(f"#was {name}"))
        for name, value in known.items():
            assert isinstance(value, Node)
            expr = substitute(expr, f"#was {name}", value)
        return expr if _is_small(expr) else _NEVER

    def _test(self, test: Expr, scope: _Scope) -> str:
        """Keep the value of a test in a name of its own, and give that."""
        if (test := self._read(test, scope)) not in self._test_names:
            self._test_names[test] = name = f"{self._tag} test {len(self._tests)}"
            self._tests[name] = self._at_spin(test, scope)
            self._written.append(Let(name, test, span=test.span))
        return self._test_names[test]

    def _either(self, test: str, if_so: Cells, if_not: Cells) -> Cells:
        """One of two screens. If the test waits for draws, making those first saves counting both."""
        if if_so == if_not:
            return if_so
        if isinstance(later := self._tests[test], frozenset) and not later >= _NEVER:
            raise _LaterDrawsError(later)
        return Either(test, if_so, if_not)


class _Statements(_Expressions):
    """One run through the statements after a spin. The draws whose ids are `early` are made ahead of it."""

    def __init__(self, analysis: ViewAnalysis, tag: str, early: frozenset[int]) -> None:
        super().__init__(tag)
        self._analysis, self._early = analysis, early
        self._ahead: list[Statement] = []
        self._is_sure = True
        """Whether every round that makes the spin comes this far."""

    def of(self, spin: Draw, rest: Body) -> tuple[Body, Body]:
        scope = _Scope(dict.fromkeys(spin.writes, Derived()))
        wanted, waiting = self._analysis.after(spin), list(rest)
        while waiting and _goes_on(scope, wanted, waiting[0]):
            wanted = self._analysis.after(waiting[0])
            self._run(waiting.pop(0), scope)
        self._written += self._handed_on(scope, wanted)
        if self._draft.changes_by_arguments and len(self._analysis.widths) > 1:
            raise NotReelwiseError  # An argument may have reels that this spin lacks.
        draw = self._draft.finished(
            spin, {k: x for k, x in self._tests.items() if not isinstance(x, frozenset)}
        )
        tests = (Let(name, Const(False)) for name in self._tests)
        return (*self._ahead, draw, *tests, *self._written), tuple(waiting)

    def _run(self, statement: Statement, scope: _Scope) -> None:
        """Write what stands for `statement`, and bring `scope` up to date."""
        self._test_names.clear()
        match statement:
            case Let(name, value) if cells := self._cells(value, scope):
                self._set(name, cells, scope, is_checked=can_fail(value))
            case Let(name, value):
                value = self._read(value, scope)
                self._written.append(replace(statement, value=value))
                scope.values[name] = _NEVER if statement.shuffles else self._at_spin(value, scope)
                scope.cells.pop(name, None)
            case Draw(Reroll() as reroll) if operands := self._operands([reroll.screen, reroll.area], scope):
                if isinstance(reroll.die, Pick):
                    reroll = replace(reroll, die=reroll.die.map(partial(self._given, scope=scope)))
                cells = self._draft.reroll(statement, reroll, operands, scope.path)
                for name in statement.writes:
                    self._set(name, cells, scope, is_checked=cells.can_fail)
            case Draw():
                self._draw(statement, scope)
            case If():
                self._if(statement, scope)
            case _ if not statement.exits and not scope.has_cells_in(statement.reads | statement.writes):
                self._keep(statement, scope)
            case Block(label, body):
                path, inside = scope.path, self._branch(body, scope)
                scope.path = path
                if any(label in inner.exits for inner in body):
                    inside += self._handed_on(scope, self._analysis.after(statement))
                    scope.values |= dict.fromkeys(statement.writes, _NEVER)
                self._written.append(replace(statement, body=inside))
            case _:  # A loop or an exit, which the screens do not outlast.
                self._written += self._handed_on(scope, self._analysis.before(statement))
                self._keep(statement, scope)
        self._is_sure &= not statement.exits

    def _keep(self, statement: Statement, scope: _Scope) -> None:
        """Write `statement` as it is. What it sets is not followed."""
        self._written.append(statement)
        scope.values |= dict.fromkeys(statement.writes, _NEVER)

    def _set(self, name: str, cells: Cells, scope: _Scope, *, is_checked: bool) -> None:
        """Let `name` hold a screen or area. If it `is_checked`, a fault in making that is raised here."""
        if is_checked:
            self._written.append(
                Let("#checked", self._draft.view(FAULT_CHECK, cells, [], scope.path), pinned=True)
            )
        scope.cells[name] = cells
        scope.values.pop(name, None)

    def _draw(self, draw: Draw, scope: _Scope) -> None:
        if id(draw) in self._early:
            names = {let.name: f"{self._tag} early {len(self._ahead)} {let.name}" for let in draw.lets}
            self._ahead.append(replace(draw, lets=tuple(replace(x, name=names[x.name]) for x in draw.lets)))
            self._written += [Let(name, Name(early)) for name, early in names.items()]
            scope.values |= {name: Name(early) for name, early in names.items()}
        else:
            is_movable = can_be_early(draw, frozenset([*scope.cells, *scope.values]), is_sure=self._is_sure)
            self._written.append(self._read(draw, scope))
            scope.values |= dict.fromkeys(draw.writes, frozenset([id(draw)]) if is_movable else _NEVER)
        for name in draw.writes:
            scope.cells.pop(name, None)

    def _if(self, statement: If, scope: _Scope) -> None:
        test, wanted = self._test(statement.test, scope), self._analysis.after(statement)
        yes, no = scope.given_that(test, True), scope.given_that(test, False)
        then, otherwise = self._branch(statement.then, yes), self._branch(statement.otherwise, no)
        if _leaves(statement.then) or _leaves(statement.otherwise):
            only = no if _leaves(statement.then) else yes
            scope.cells, scope.values, scope.path = only.cells, only.values, only.path
        else:
            unmatched = {name: wanted[name] for name in wanted.keys() & (yes.cells.keys() ^ no.cells.keys())}
            then += self._handed_on(yes, unmatched, keeps_others=True)
            otherwise += self._handed_on(no, unmatched, keeps_others=True)
            shared = sorted(wanted.keys() & yes.cells.keys() & no.cells.keys())
            scope.cells = {name: self._either(test, yes.cells[name], no.cells[name]) for name in shared}
            for name in yes.values.keys() | no.values.keys():
                sides = (x.values.get(name, _NEVER if name in x.cells else Name(name)) for x in (yes, no))
                scope.values[name] = _chosen(self._tests[test], *sides)
        self._written.append(replace(statement, test=Name(test), then=then, otherwise=otherwise))

    def _branch(self, body: Body, scope: _Scope) -> Body:
        """What stands for the statements inside another."""
        around, was_sure, self._written, self._is_sure = self._written, self._is_sure, [], False
        for statement in body:
            self._run(statement, scope)
        inside, self._written, self._is_sure = self._written, around, was_sure
        return tuple(inside)

    def _handed_on(self, scope: _Scope, wanted: Wanted, *, keeps_others: bool = False) -> Body:
        """Statements that give ordinary values to the screens and areas that are `wanted` later."""
        values = {}
        for name in sorted(wanted.keys() & scope.cells.keys()):
            is_area = scope.cells[name].is_area
            if not is_area and OPENED in wanted[name]:
                raise NotReelwiseError
            try:
                values[name] = self._read(Name(name) if is_area else summary(Name(name), wanted[name]), scope)
            except NotReelwiseError:  # A symbol that is counted depends on what the spin shows.
                views = frozenset(view._replace(symbol=None) for view in wanted[name])
                values[name] = self._read(summary(Name(name), views), scope)
        scope.cells = {name: x for name, x in scope.cells.items() if keeps_others and name not in values}
        scope.values |= dict.fromkeys(values, _NEVER)
        return tuple(Let(name, value) for name, value in values.items())


def _goes_on(scope: _Scope, wanted: Wanted, following: Statement) -> bool:
    """Whether to follow the screens and areas further. An area is handed on before a new spin."""
    return any(
        not spins((following,)) if cells.is_area else OPENED in wanted[name]
        for name, cells in scope.cells.items()
        if name in wanted
    )


def _pays(expr: Expr) -> bool:
    return any(isinstance(node, Apply) and node.operator in (op.WIN, op.LINE_WIN) for node in expr.walk())


def _chosen(test: Expr | _Unknown, if_so: Expr | _Unknown, if_not: Expr | _Unknown) -> Expr | _Unknown:
    """The value of a name after an `if`, from its values at the ends of the two branches."""
    if if_so is if_not:
        return if_so
    if isinstance(test, Node) and isinstance(if_so, Node) and isinstance(if_not, Node):
        return either if _is_small(either := Cond((test,), (if_so, if_not))) else _NEVER
    return frozenset().union(*(part for part in (test, if_so, if_not) if isinstance(part, frozenset)))


def _leaves(body: Body) -> bool:
    return bool(body) and isinstance(body[-1], Exit)


def _is_small(expr: Expr) -> bool:
    return not any(islice(expr.walk(), _MOST_NODES, None))


def _written_out(fold: Fold) -> Fold:
    """A comprehension over a fixed list, with an expression of its own for each member."""
    match fold.source:
        case Const(values) if len(values) <= _MOST_NODES:
            members: Sequence[Expr] = list(map(Const, values))
        case Apply(op.LIST, members):
            pass
        case _:
            raise NotReelwiseError
    kept = (
        Cond((fold.where,), (Apply(op.LIST, (fold.item,)), Const(())))
        if fold.where
        else Apply(op.LIST, (fold.item,))
    )
    source = Apply(op.CONCATENATE, tuple(substitute(kept, fold.member, member) for member in members))
    return replace(fold, source=source, item=Name(fold.member), where=None)


def _inlined(body: Body, result: Expr, exits: Mapping[int, Expr] = {}) -> Expr:
    """One expression for a function's `result` after `body`. `exits` has that for each block around it."""

    def before(after: Expr, statement: Statement) -> Expr:
        match statement:
            case Let(name, value) if name in after.reads or not can_fail(value):
                found: Expr = substitute(after, name, value)
            case If(test, then, otherwise):
                found = Cond((test,), (_inlined(then, after, exits), _inlined(otherwise, after, exits)))
            case Block(label, inside):
                found = _inlined(inside, after, {**exits, label: after})
            case Exit(label):
                found = exits[label]
            case _:
                raise NotReelwiseError
        if not _is_small(found):
            raise NotReelwiseError
        return found

    return reduce(before, reversed(body), result)
