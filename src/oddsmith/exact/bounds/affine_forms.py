"""Abstract values: affine forms in random variables, each known by an interval and perhaps its moments.

An abstract value is an `AffineForm`, or `ANYTHING`, or a list that holds one. As in affine arithmetic, a form
remembers which variables it is made of, so linear operations lose nothing and keep exact moments exact. Any
other operation makes a new variable, with only an interval and perhaps a bound on its mean square.

>>> x = interval(10, math.inf)
>>> net = linear((2, x), (-1, 5))
>>> net.low, net.high
(15, inf)
>>> linear((1, net), (-2, x))
-5
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from oddsmith.model.values import Value
from oddsmith.probability.distribution import Remainder
from oddsmith.probability.generating_functions import GeneratingFunction
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Bound, Number, common_step, is_number, magnitude, root_bounds, tidy


class _Anything:
    """A value of which nothing is known, not even its kind."""


ANYTHING = _Anything()


@dataclass(frozen=True, eq=False)
class RandomVariable:
    """A number from `low` to `high` whose value is not listed. Either end may be infinite.

    Variables compare by identity. Their means and mean squares are conditional on the row that holds them.
    """

    low: Bound
    high: Bound
    square: Number | None = None
    """An upper bound on its mean square, for use where it has no `moments`."""
    moments: Moments | None = None
    """Exact joint moments, of which it is component `axis`. Variables with other `moments` are independent of
    it.
    """
    axis: int = 0
    step: Number | None = None
    """It is a whole multiple of this."""
    pgf: GeneratingFunction | None = None
    """The probability generating function of the number of steps by which it is above `low`.

    A variable that has one can be listed, and its interval is tight.
    """
    is_apart: bool = False
    """Whether it is known to be independent of the variables that have a `pgf`, although it has no moments.
    """
    mean: Number | None = None
    """Its exact mean, where it has no `moments` because its variance may be infinite."""
    means: tuple[Number, Number] | None = None
    """The least and the most that its mean can be, where that is not exact."""

    @cached_property
    def given_a_sum(self) -> RandomVariable:
        """What still holds of it once its row is split by the value of a lazy sum.

        Unless it is independent of that sum, the bounds on its moments may fail in some of the new rows.
        """
        is_kept = self.is_apart or (self.square is None and self.means is None)
        return self if is_kept else replace(self, square=None, means=None)


@dataclass(frozen=True)
class AffineForm:
    """`base` + Σ coefficient × variable, with a (variable, coefficient) pair in `terms` for each."""

    base: Number
    terms: frozenset[tuple[RandomVariable, Number]]

    @cached_property
    def low(self) -> Bound:
        return _total(self.base, [(u.low if times > 0 else u.high, times) for u, times in self.terms])

    @cached_property
    def high(self) -> Bound:
        return _total(self.base, [(u.high if times > 0 else u.low, times) for u, times in self.terms])

    @property
    def step(self) -> Number | None:
        """A number that divides the difference between any two of its values, if one is known."""
        steps = [times * variable.step for variable, times in self.terms if variable.step]
        return common_step(*steps) if len(steps) == len(self.terms) else None

    @cached_property
    def mean(self) -> Number | None:
        """Its exact mean, if that of each variable is known."""
        means = [
            (Fraction(u.moments.first[u.axis], u.moments.mass) if u.moments else u.mean, times)
            for u, times in self.terms
        ]
        known = [mean * times for mean, times in means if mean is not None]
        return self.base + sum(known) if len(known) == len(means) else None

    @property
    def means(self) -> tuple[Number, Number] | None:
        """The least and the most that its mean can be, if that of each variable is known or bounded."""
        bounded = [sorted(times * end for end in u.means) for u, times in self.terms if u.means]
        rest = AffineForm(self.base, frozenset(term for term in self.terms if not term[0].means)).mean
        return (
            None if rest is None else (rest + sum(x for x, _ in bounded), rest + sum(x for _, x in bounded))
        )

    @property
    def has_moments(self) -> bool:
        """Whether its mean and its mean square are both exact."""
        return all(variable.moments for variable, _ in self.terms)

    @cached_property
    def square(self) -> Number | None:
        """The mean square if it `has_moments`, and otherwise a bound on that, if there is one."""
        if self.mean is not None and self.has_moments:
            return self.mean**2 + covariance(self, self)
        size = _total(
            magnitude(self.base), [(_size(variable), magnitude(times)) for variable, times in self.terms]
        )
        return None if isinstance(size, float) else math.ceil(size**2 * 2**32) / Fraction(2**32)


_ABSTRACT = frozenset([AffineForm, _Anything])


def _total(base: Number, terms: list[tuple[Bound, Number]]) -> Bound:
    """base + Σ bound × times, where no two of the products are opposite infinities."""
    for bound, times in terms:
        if isinstance(bound, float):
            return bound if times > 0 else -bound
    return base + sum(bound * times for bound, times in terms)


def _size(variable: RandomVariable) -> Bound:
    """An upper bound on the root mean square."""
    square = variable.square
    if moments := variable.moments:
        square = Fraction(moments.second[variable.axis][variable.axis], moments.mass)
    return min(max(-variable.low, variable.high), math.inf if square is None else root_bounds(square)[1])


def covariance(first: Value, second: Value) -> Number:
    """The covariance of two numbers, each of which is concrete or has exact moments."""
    if not (isinstance(first, AffineForm) and isinstance(second, AffineForm)):
        return 0
    return sum(
        a * b * one.moments.covariance(one.axis, other.axis)
        for one, a in first.terms
        for other, b in second.terms
        if one.moments and one.moments is other.moments
    )


def form_of(variable: RandomVariable) -> Value:
    """The value that is just this variable. It is concrete if the interval is a single point."""
    return variable.low if variable.low == variable.high else AffineForm(0, frozenset([(variable, 1)]))


def interval(low: Bound, high: Bound, square: Number | None = None) -> Value:
    """A new number, known only by its range and perhaps a bound on its mean square."""
    return form_of(RandomVariable(low, high, square))


def ray(start: Number, sign: int) -> Value:
    """Any number from `start` upwards or, if `sign` is −1, downwards."""
    return linear((1, start), (sign, interval(0, math.inf)))


def is_abstract(value: Value) -> bool:
    """Whether `value` stands for many values, or is a list with an item that does."""
    if type(value) is not tuple:
        return type(value) in _ABSTRACT
    kinds = set(map(type, value))
    return not kinds.isdisjoint(_ABSTRACT) or (tuple in kinds and any(map(is_abstract, value)))


def forms_in(value: Value) -> Iterator[AffineForm]:
    """The affine forms in a value, at any depth of lists."""
    if isinstance(value, AffineForm):
        yield value
    elif type(value) is tuple:
        for item in value:
            yield from forms_in(item)


def are_numbers(*values: Value) -> bool:
    return all(is_number(value) or isinstance(value, AffineForm) for value in values)


def is_endless(value: Value) -> bool:
    """Whether it is an unbounded number with an exact mean, and not merely one of which little is known."""
    return isinstance(value, AffineForm) and value.mean is not None and math.inf in (-value.low, value.high)


def as_form(value: Value) -> AffineForm:
    """A number, concrete or abstract, as a form."""
    if value is ANYTHING:
        value = interval(-math.inf, math.inf)
    return value if isinstance(value, AffineForm) else AffineForm(value, frozenset())


def linear(*parts: tuple[Number, Value]) -> Value:
    """Σ coefficient × value over these pairs. It is a concrete number if the variables cancel."""
    base: Number = 0
    terms: dict[RandomVariable, Number] = defaultdict(int)
    for times, value in parts:
        form = as_form(value)
        base += times * form.base
        for variable, own in form.terms:
            terms[variable] += times * own
    left = frozenset((variable, times) for variable, times in terms.items() if times)
    return AffineForm(base, left) if left else tidy(base)


def total_square(forms: Sequence[AffineForm]) -> Number | None:
    """An upper bound on the mean square of any value that is always one of these forms, if each has one."""
    squares = [form.square for form in forms if form.square is not None]
    return sum(squares) if len(squares) == len(forms) else None


def hull(values: Sequence[Value]) -> Value:
    """A value that covers all of these: their join, in the terms of abstract interpretation."""
    first = values[0]
    if all(value == first for value in values):
        return first
    if all(type(value) is tuple and len(value) == len(first) for value in values):
        return tuple(map(hull, zip(*values, strict=True)))
    if not are_numbers(*values):
        return ANYTHING
    forms = [as_form(value) for value in values]
    return interval(min(form.low for form in forms), max(form.high for form in forms), total_square(forms))


def detached(value: Value) -> Value:
    """`value` with new variables, which keep its bounds but not its correlation with any other value."""
    if isinstance(value, AffineForm):
        return interval(value.low, value.high, value.square)
    return tuple(map(detached, value)) if type(value) is tuple else value


def given_a_sum(value: Value) -> Value:
    """What still holds of `value` once its row is split by the value of a lazy sum."""
    if isinstance(value, AffineForm):
        return AffineForm(
            value.base, frozenset((variable.given_a_sum, times) for variable, times in value.terms)
        )
    return tuple(map(given_a_sum, value)) if type(value) is tuple else value


def remainder(value: Value, weight: int, certain: bool) -> Remainder:
    """A row's result as an unlisted part of a `Distribution`. It is not `certain` if the row is doubtful."""
    if isinstance(value, AffineForm):
        square = value.square if value.has_moments or value.mean is None else None
        return Remainder(weight, value.low, value.high, value.mean, square, certain, means=value.means)
    if is_abstract(value):
        return Remainder(weight, -math.inf, math.inf, certain=certain)
    return Remainder(weight, value, value, certain=certain)
