"""Expanding a lazy sum into concrete values, as the power series of its generating function.

A row that holds the sum is split into a row for each value up to a horizon, and a few rows for the tail. Any
other name that is a linear function of the sum gets its matching value in each. `lazy_sums` makes the sums.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from oddsmith.exact.bounds.affine_forms import (
    ANYTHING,
    AffineForm,
    RandomVariable,
    as_form,
    form_of,
    forms_in,
    given_a_sum,
    is_abstract,
    linear,
)
from oddsmith.exact.bounds.lazy_sums import has_pgf, mixture, unit_of
from oddsmith.exact.states import CONCRETE, DOUBTFUL, GRADE, ROW_COST, Key, States, StatesBuilder
from oddsmith.limits import meter
from oddsmith.model.values import Names, Value
from oddsmith.probability.generating_functions import FiniteDistribution, SeriesExpander
from oddsmith.probability.numbers import Bound, Number, tidy


class Horizon(NamedTuple):
    """How far sums are expanded: to `length` terms, and then on until less chance than `beyond` is left."""

    length: int
    beyond: Fraction = Fraction(1)


MOMENTS_ONLY = Horizon(0)
"""Expands no sum, except that the win of a single spin is listed where it is needed, since that is exact."""


@dataclass(frozen=True)
class _Along:
    """A placeholder for an abstract value that equals `times` × the sum being expanded + `base`."""

    times: Number
    base: Number


class _Piece(NamedTuple):
    """Some values of a sum, with weights out of `over`. If it is not certain, its rows are doubtful."""

    values: Mapping[Value, int]
    over: int
    is_certain: bool = True


@dataclass
class SumExpander:
    """Expands the lazy sums in tables of states, as far as one horizon."""

    lister: SeriesExpander
    horizon: Horizon
    is_cut: bool = False
    """Whether a further horizon would list more."""

    def expanded(self, states: States, reads: Collection[str], needs: Callable[[Names], bool]) -> States:
        """`states`, with the sums held by the names `reads` expanded, in each row for which `needs` holds.

        It repeats until no such row has a sum left that can be expanded.
        """
        while True:
            groups: dict[tuple[Key, int], list[tuple[int, AffineForm]]] = defaultdict(list)
            kept = dict(states.rows)
            for key in (key for key in states.rows if key[0] != CONCRETE):
                names = dict(zip(states.names, key, strict=True))
                if (
                    found := self._sum_to_list(key, [names[x] for x in sorted(reads) if x in names])
                ) and needs(names):
                    for dealt, weight in kept.pop(key).items():
                        groups[found[1], dealt].append((weight, found[0]))
            if not groups:
                return states
            into = StatesBuilder(states.names[1:], states.denominator)
            for names, weights in States(states.names, kept, 1):
                into.add(names, weights)
            for (shape, dealt), cases in groups.items():
                self._add(dict(zip(states.names, shape, strict=True)), dealt, cases, into)
            states = into.finish()

    def _sum_to_list(self, key: Key, read: list[Value]) -> tuple[AffineForm, Key] | None:
        """A sum among the values `read` that can be expanded, and the row `key` with placeholders for it.

        A sum will not do if the row holds another value that shares its variables but is no linear function
        of it.
        """
        for value in forms_in(tuple(read)):
            for form in (value, as_form(linear((-1, value)))):
                if has_pgf(form) and (self.horizon.length or _is_one_spin(form)):
                    shape = _in_terms_of(form, key)
                    if not any(_shares_variables(form, other) for other in forms_in(shape)):
                        return form, given_a_sum(shape)
        return None

    def _add(
        self, shape: Names, dealt: int, cases: list[tuple[int, AffineForm]], into: StatesBuilder
    ) -> None:
        """Add a row for each value of the sums in `cases`, by filling in the placeholders of `shape`."""
        moving = {name: _filler(value) for name, value in shape.items() if _is_moving(value)}
        single = [case for case in cases if _is_one_spin(case[1])]
        sums = [case for case in cases if not _is_one_spin(case[1])]
        for values, over, is_certain in [
            *(_spun(*case) for case in single),
            *(self._pieces(sums) if sums else ()),
        ]:
            meter().spend(len(values) * ROW_COST)
            names = dict(shape) if is_certain else shape | {GRADE: DOUBTFUL}
            for value, weight in values.items():
                for name, fill in moving.items():
                    names[name] = fill(value)
                into.add(names, {dealt: weight}, over=over)

    def _length(self, span: Bound) -> int:
        """How many terms to list. A sum with `span` possible values is listed whole, if that is not many
        more.
        """
        length, beyond = self.horizon
        return int(span) if span <= (4 * length if beyond == 1 else meter().limits.rows) else length

    def _pieces(self, cases: list[tuple[int, AffineForm]]) -> Iterator[_Piece]:
        """The listed values of a mixture of sums, and then its tail as abstract values.

        The weight that rounding lost may lie on either side of the horizon, so it is put on both, as
        doubtful.
        """
        whole, forms = sum(weight for weight, _ in cases), [form for _, form in cases]
        low, high = Fraction(min(form.low for form in forms)), max(form.high for form in forms)
        unit = unit_of(forms, start := tidy(low))
        pgf = mixture(((Fraction(weight, whole), form) for weight, form in cases), unit, start)
        length, series = self.lister.far_enough(
            pgf, self._length((high - low) / unit + 1), self.horizon.beyond
        )
        listed = {tidy(start + unit * steps): weight * whole for steps, weight in series.items().items()}
        yield _Piece(listed, series.over)
        if not (left := series.over - int(series.listed * series.over)):
            return
        cut = tidy(start + unit * length)
        lost = left if cut > high else min(left, math.ceil(Fraction(series.missing) * series.over))
        square = sum(weight * (form.square or 0) for weight, form in cases) * series.over
        square -= sum(value**2 * weight for value, weight in listed.items())
        self.is_cut |= left > lost and length < meter().limits.rows
        ranges = [
            (start, min(cut - unit, high), lost, False),
            (cut, high, lost, False),
            (cut, high, left - lost, True),
        ]
        for least, most, weight, is_certain in ranges:
            if weight and least <= most:
                value = form_of(RandomVariable(least, most, Fraction(square, weight * whole), is_apart=True))
                yield _Piece({value: weight * whole}, series.over, is_certain)


def lacks_pgf(value: Value) -> bool:
    """Whether `value` has an abstract part with no generating function, which can never be listed."""
    if type(value) is tuple:
        return any(map(lacks_pgf, value))
    return value is ANYTHING or (
        isinstance(value, AffineForm) and not all(variable.pgf for variable, _ in value.terms)
    )


def spoils_a_sum(read: Key, result: Value) -> bool:
    """Whether `result` cannot be listed, and may owe that to a lazy sum among the values `read`."""
    unlisted = {variable for form in forms_in(read) for variable, _ in form.terms if not variable.pgf}
    return lacks_pgf(result) and not (
        isinstance(result, AffineForm) and unlisted >= dict(result.terms).keys()
    )


def _is_one_spin(form: AffineForm) -> bool:
    return [type(variable.pgf) for variable, _ in form.terms] == [FiniteDistribution]


def _spun(weight: int, form: AffineForm) -> _Piece:
    """The exact values of a form in the win of a single spin, for a row of this weight."""
    ((variable, times),) = form.terms
    assert isinstance(variable.pgf, FiniteDistribution)
    start, step = tidy(Fraction(form.low)), times * (variable.step or 1)
    top, over = Fraction(weight, variable.pgf.over).as_integer_ratio()
    return _Piece({tidy(start + step * steps): ways * top for steps, ways in variable.pgf.weights}, over)


def _shares_variables(first: AffineForm, second: AffineForm) -> bool:
    return not dict(first.terms).keys().isdisjoint(dict(second.terms))


def _in_terms_of(form: AffineForm, value: Value) -> Value:
    """`value`, with a placeholder for each part that is a linear function of `form`."""
    if type(value) is tuple:
        return tuple(_in_terms_of(form, item) for item in value)
    if isinstance(value, AffineForm):
        variable, own = next(iter(form.terms))
        times = tidy(Fraction(dict(value.terms).get(variable, 0), own))
        if not is_abstract(base := linear((1, value), (-times, form))):
            return _Along(times, base)
    return value


def _is_moving(value: Value) -> bool:
    """Whether `value` holds a placeholder."""
    return isinstance(value, _Along) or (type(value) is tuple and any(map(_is_moving, value)))


def _filler(value: Value) -> Callable[[Value], Value]:
    """A function from the value of the sum to `value` with its placeholders filled in."""
    if type(value) is tuple:
        fillers = list(map(_filler, value))
        return lambda total: tuple([fill(total) for fill in fillers])
    if not isinstance(value, _Along):
        return lambda _: value
    times, base = value.times, value.base
    return lambda total: (
        linear((times, total), (1, base)) if type(total) is AffineForm else tidy(times * total + base)
    )
