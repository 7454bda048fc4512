"""A reelwise `Look` while it is being put together, by the symbolic execution in `reelwise`.

A screen or an area that comes from the spin is held as `Derived`: the name that it has in the look's body.
Where an `if` changes one, it is an `Either` of two, and what is done to it is done to both.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from oddsmith.exact.reels.looks import SPUN, Look, given, seen
from oddsmith.exact.reels.views import GIVE_AREAS
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Cond,
    Const,
    Draw,
    Expr,
    Fold,
    Let,
    Name,
    Node,
    Pick,
    Reroll,
    Spin,
    Statement,
)
from oddsmith.model.traversal import can_fail, substitute

_MOST_CHANGES = 2_000


class NotReelwiseError(Exception):
    """The script looks across the reels, or changes a screen by what it has seen of it."""


@dataclass(frozen=True)
class Derived:
    """A screen or an area that comes from the spin, by its name in the body of the `Look`."""

    name: str = SPUN
    is_area: bool = False
    can_fail: bool = False


@dataclass(frozen=True)
class Either:
    """One of two screens or areas, by the value that the script keeps in the name `test`."""

    test: str
    if_so: Cells
    if_not: Cells

    @property
    def is_area(self) -> bool:
        return self.if_so.is_area

    @property
    def can_fail(self) -> bool:
        return self.if_so.can_fail or self.if_not.can_fail


Cells: TypeAlias = Derived | Either
Path: TypeAlias = Mapping[str, bool]
"""How the tests that lead to some place in the script came out, by their names."""


class LookDraft:
    """The arguments, body and views that have been gathered. The names that it makes up start with `tag`."""

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._arguments: dict[Expr, int] = {}
        self._body: list[Statement] = []
        self._results: dict[Expr, Derived] = {}
        self._views: dict[Expr, list[Path]] = {}
        """Each view, with the paths on which it is read."""

    @property
    def seen(self) -> list[str]:
        """The name by which the script reads each view."""
        return [f"{self._tag} seen {position}" for position in range(len(self._views))]

    @property
    def changes_by_arguments(self) -> bool:
        return bool(self._body and self._arguments)

    def argument(self, value: Expr) -> Expr:
        """What the body calls an ordinary value, which is worked out just before the spin."""
        return Name(given(self._arguments.setdefault(value, len(self._arguments))))

    # The body

    def operation(self, expr: Apply, operands: Sequence[Cells | Expr], path: Path) -> Cells:
        """The result of the operator of `expr` on these operands."""

        def make(*arguments: Expr) -> Derived:
            if (value := replace(expr, arguments=arguments)) not in self._results:
                name = self._add(lambda name: Let(name, value))
                self._results[value] = Derived(name, expr.operator in GIVE_AREAS, expr.operator.can_fail)
            return self._results[value]

        return self._on_each_side(make, operands, path)

    def reroll(self, draw: Draw, reroll: Reroll, operands: Sequence[Cells | Expr], path: Path) -> Cells:
        """The result of `draw`, with the die of `reroll`. The operands are its screen and its area."""

        def make(screen: Expr, area: Expr) -> Derived:
            source = Reroll(screen, reroll.die, area)
            name = self._add(lambda name: replace(draw, source=source, lets=(Let(name, Name(DRAWN)),)))
            return Derived(name, can_fail=isinstance(reroll.die, Pick))

        return self._on_each_side(make, operands, path)

    def _on_each_side(
        self, make: Callable[..., Derived], operands: Sequence[Cells | Expr], path: Path
    ) -> Cells:
        """What `make` gives, for each way in which the tests behind its operands can come out."""
        operands = [_on_path(operand, path) for operand in operands]
        for test in (operand.test for operand in operands if isinstance(operand, Either)):
            return Either(
                test, *(self._on_each_side(make, operands, {**path, test: x}) for x in (True, False))
            )
        made = make(*(Name(x.name) if isinstance(x, Derived) else x for x in operands))
        return replace(made, can_fail=made.can_fail or any(map(self._can_fail, operands)))

    def _add(self, statement: Callable[[str], Statement]) -> str:
        """Add to the body a statement that sets a new name, and give that name."""
        if len(self._body) > _MOST_CHANGES:
            raise NotReelwiseError
        self._body.append(statement(name := f"#made {len(self._body)}"))
        return name

    def _can_fail(self, operand: Cells | Expr) -> bool:
        if isinstance(operand, Node):
            return any(operand == Name(given(i)) and can_fail(x) for x, i in self._arguments.items())
        return operand.can_fail

    # The views

    def view(self, operator: op.Operator, cells: Cells, others: Sequence[Expr], path: Path) -> Expr:
        """An expression by which the script reads `operator(cells, *others)`. It raises any fault of that."""
        if isinstance(own := _on_path(cells, path), Either):
            sides = (self.view(operator, own, others, {**path, own.test: x}) for x in (True, False))
            return Cond((Name(own.test),), tuple(sides))
        assert isinstance(own, Derived)
        self._views.setdefault(view := Apply(operator, (Name(own.name), *others)), []).append(path)
        value = Name(self.seen[list(self._views).index(view)])
        return Apply(op.SETTLE, (value,)) if any(map(self._can_fail, [own, *others])) else value

    def finished(self, spin: Draw, tests: Mapping[str, Expr]) -> Draw:
        """The draw that takes the place of `spin`. `tests` are those that can be worked out at the spin."""
        assert isinstance(spin.source, Spin)
        needs = tuple(self._need(paths, tests) for paths in self._views.values())
        look = Look(spin.source.reels, tuple(self._arguments), tuple(self._body), tuple(self._views), needs)
        return look.setting(self.seen, spin)

    def _need(self, paths: list[Path], tests: Mapping[str, Expr]) -> Expr:
        """A test for `Look.needs`, which fails only if play takes none of these paths."""
        conditions = [tuple(self._conditions(path, tests)) for path in paths]
        if not all(conditions):
            return Const(True)
        return _reduced(reducers.ANY, tuple(_reduced(reducers.ALL, each) for each in conditions))

    def _conditions(self, path: Path, tests: Mapping[str, Expr]) -> Iterator[Expr]:
        """What holds on `path`, in the look's own names. It leaves out any test that reads a line win."""
        positions = {name: position for position, name in enumerate(self.seen)}
        line_wins = {
            name
            for name, view in zip(positions, self._views, strict=True)
            if isinstance(view, Apply) and view.operator is op.LINE_WIN
        }
        for name, holds in path.items():
            if (test := tests.get(name)) and not test.reads & line_wins:
                for read in sorted(test.reads):
                    inside = Name(seen(positions[read])) if read in positions else self.argument(Name(read))
                    test = substitute(test, read, inside)
                yield test if holds else Apply(op.NOT, (test,))


def _reduced(reducer: reducers.Reducer, items: tuple[Expr, ...]) -> Expr:
    return Fold(reducer, Apply(op.LIST, items), DRAWN, Name(DRAWN))


def _on_path(cells: Cells | Expr, path: Path) -> Cells | Expr:
    """`cells`, with each `Either` settled whose test is on `path`."""
    while isinstance(cells, Either) and cells.test in path:
        cells = cells.if_so if path[cells.test] else cells.if_not
    return cells
