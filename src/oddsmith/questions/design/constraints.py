"""The constraints on a new pay table: the game's requirements, the user's, and the order of its pays."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise, product
from operator import itemgetter

from oddsmith.errors import Fault
from oddsmith.language.params import dotted, value_at
from oddsmith.language.requirements import requirements
from oddsmith.model.evaluator import evaluate
from oddsmith.model.game import Game
from oddsmith.model.nodes import OPEN, Expr
from oddsmith.model.values import Names, Value
from oddsmith.probability.numbers import Number, tidy
from oddsmith.questions.design.algebra import AllOf, LinearForm, Point, TableFormula, at_most, holds
from oddsmith.questions.design.symbolic import formula_of
from oddsmith.questions.pricing.params import Param, numbers_in, settable, settings_for


@dataclass(frozen=True)
class Constraint:
    """One constraint.

    `is_met` decides it exactly, and the formula guides the search but may be partly opaque.
    """

    name: str
    formula: TableFormula
    is_met: Callable[[Point], bool]

    @classmethod
    def of(cls, name: str, formula: TableFormula) -> Constraint:
        return cls(name, formula, lambda point: holds(formula, point) is True)


@dataclass(frozen=True)
class TableSpace:
    """All the pay tables that may be chosen: each `free` entry is a whole multiple of `step`."""

    game: Game
    free: Sequence[Param]
    step: Number

    @property
    def present(self) -> list[Number]:
        """The table as it is, in steps, which need not be whole."""
        return [tidy(Fraction(param.value, self.step)) for param in self.free]

    @property
    def unknowns(self) -> list[LinearForm]:
        """The pay of each free entry, as a form in its number of steps."""
        return [LinearForm.entry(i) * self.step for i in range(len(self.free))]

    def values(self, point: Sequence[Number]) -> list[Number]:
        """The pay of each free entry at `point`."""
        return [tidy(steps * self.step) for steps in point]

    def wholes(self, values: Sequence[Value]) -> Names:
        """Each param or set of reels that has a free entry, with these values in place."""
        return settings_for(self.game, dict(zip(self.free, values, strict=True)))

    def settings(self, point: Sequence[Number]) -> Names:
        """The settings with which to load the game for the table at `point`.

        Pays of reels are set one by one, so that the others still follow any param that they name.
        """
        values, params = self.values(point), self.game.params
        pays = {x.name: value for x, value in zip(self.free, values, strict=True) if x.keys[0] not in params}
        return {name: whole for name, whole in self.wholes(values).items() if name in params} | pays


def written(space: TableSpace, required: Sequence[str]) -> list[Constraint]:
    """The constraints that were written out: the game's `require`, and then the request's `--require`."""
    left_open = {param.keys[0] for param in space.free}
    return [_written(text, expr, space) for text, expr in requirements(space.game, required, left_open)]


def _written(text: str, expr: Expr, space: TableSpace) -> Constraint:
    def names(values: Sequence[Value]) -> Names:
        return {OPEN + name: value for name, value in space.wholes(values).items()}

    def is_met(point: Point) -> bool:
        with suppress(Fault):
            return bool(evaluate(expr, names(space.values(point))))
        return False

    try:
        evaluate(expr, names([param.value for param in space.free]))
    except Fault:  # It may only divide by a pay that is now 0. One that fails here too is a mistake.
        evaluate(expr, names(space.values([round(x) + i for i, x in enumerate(space.present, 1)])))
    return Constraint(f'"{text}"', formula_of(expr, names(space.unknowns)), is_met)


def orders(space: TableSpace) -> Iterator[Constraint]:
    """The constraints that in each table or list, an entry that pays more than another never pays less."""
    unknown = {param.keys: form for param, form in zip(space.free, space.unknowns, strict=True)}
    for table in dict.fromkeys(keys[:-1] for keys in unknown if keys[1:]):
        inside = numbers_in(value_at(settable(space.game), table), table)
        rising = sorted(((keys, pay) for keys, pay in inside if keys[:-1] == table), key=itemgetter(1))
        levels = [
            [unknown.get(keys, pay) for keys, pay in alike] for _, alike in groupby(rising, itemgetter(1))
        ]
        inequalities = [at_most(low, high) for pair in pairwise(levels) for low, high in product(*pair)]
        if open_inequalities := [inequality for inequality in inequalities if inequality.form.slopes]:
            yield Constraint.of(f"the order of the entries of {dotted(table)}", AllOf(open_inequalities))
