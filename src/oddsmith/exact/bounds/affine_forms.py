"""Values that stand for all the cases which an endless loop left unlisted.

Such a value is a linear form in some unknowns. Each unknown has a range, and either exact moments
or a bound on its mean square. Linear arithmetic keeps the moments exact; anything else keeps only
bounds.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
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
    low: Bound
    high: Bound
    square: Number | None = None
    """At least its mean square."""
    moments: Moments | None = None
    """It is gain `axis` of these. Unknowns with different moments are independent."""
    axis: int = 0
    step: Number | None = None
    """It is a whole multiple of this."""
    pgf: GeneratingFunction | None = None
    """Of the number of steps by which it is above `low`. With a law, it does reach both ends of its range."""
    is_apart: bool = False
    """Whether it is known to be independent of those that have a law, although it has no moments."""

    @cached_property
    def given_a_sum(self) -> RandomVariable:
        """What still holds once another unknown has been listed. Its mean square may differ in each case."""
        return self if self.is_apart or self.square is None else replace(self, square=None)


@dataclass(frozen=True)
class AffineForm:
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
        """The least gap between two of its values, if that is known."""
        steps = [times * variable.step for variable, times in self.terms if variable.step]
        return common_step(*steps) if len(steps) == len(self.terms) else None

    @cached_property
    def mean(self) -> Number | None:
        means = [
            Fraction(times * u.moments.first[u.axis], u.moments.mass) for u, times in self.terms if u.moments
        ]
        return self.base + sum(means) if len(means) == len(self.terms) else None

    @cached_property
    def square(self) -> Number | None:
        """The mean square where the mean is known, and otherwise a bound on it, if there is one."""
        if self.mean is not None:
            return self.mean**2 + covariance(self, self)
        size = _total(
            magnitude(self.base), [(_size(variable), magnitude(times)) for variable, times in self.terms]
        )
        return None if isinstance(size, float) else math.ceil(size**2 * 2**32) / Fraction(2**32)


def _total(base: Number, terms: list[tuple[Bound, Number]]) -> Bound:
    """base + Σ bound × times, where no two of the products are opposite infinities."""
    for bound, times in terms:
        if isinstance(bound, float):
            return bound if times > 0 else -bound
    return base + sum(bound * times for bound, times in terms)


def _size(variable: RandomVariable) -> Bound:
    """At least the root mean square."""
    square = variable.square
    if moments := variable.moments:
        square = Fraction(moments.second[variable.axis][variable.axis], moments.mass)
    return min(max(-variable.low, variable.high), math.inf if square is None else root_bounds(square)[1])


def covariance(first: Value, second: Value) -> Number:
    """Of two numbers, each of which is plain or has exact moments."""
    if not (isinstance(first, AffineForm) and isinstance(second, AffineForm)):
        return 0
    return sum(
        a * b * one.moments.covariance(one.axis, other.axis)
        for one, a in first.terms
        for other, b in second.terms
        if one.moments and one.moments is other.moments
    )


def form_of(variable: RandomVariable) -> Value:
    return variable.low if variable.low == variable.high else AffineForm(0, frozenset([(variable, 1)]))


def interval(low: Bound, high: Bound, square: Number | None = None) -> Value:
    """A new number, known only by its range and perhaps a bound on its mean square."""
    return form_of(RandomVariable(low, high, square))


def is_abstract(value: Value) -> bool:
    return isinstance(value, AffineForm | _Anything) or (
        type(value) is tuple and any(map(is_abstract, value))
    )


def are_numbers(*values: Value) -> bool:
    return all(is_number(value) or isinstance(value, AffineForm) for value in values)


def is_endless(value: Value) -> bool:
    """Whether it is a number that truly takes endlessly many values, and is not merely little known."""
    return isinstance(value, AffineForm) and value.mean is not None and math.inf in (-value.low, value.high)


def as_form(value: Value) -> AffineForm:
    """A number, open or not, as a form."""
    if value is ANYTHING:
        value = interval(-math.inf, math.inf)
    return value if isinstance(value, AffineForm) else AffineForm(value, frozenset())


def linear(*parts: tuple[Number, Value]) -> Value:
    """Σ times × value, which is a plain number if the unknowns cancel."""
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
    """At least the mean square of any value that is always one of these."""
    squares = [form.square for form in forms if form.square is not None]
    return sum(squares) if len(squares) == len(forms) else None


def hull(values: Sequence[Value]) -> Value:
    """A value that covers all of these."""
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
    """`value`, keeping its bounds but not its ties to any other."""
    if isinstance(value, AffineForm):
        return interval(value.low, value.high, value.square)
    return tuple(map(detached, value)) if type(value) is tuple else value


def given_a_sum(value: Value) -> Value:
    """`value` in each of the cases into which listing a sum splits a state."""
    if isinstance(value, AffineForm):
        return AffineForm(
            value.base, frozenset((variable.given_a_sum, times) for variable, times in value.terms)
        )
    return tuple(map(given_a_sum, value)) if type(value) is tuple else value


def remainder(value: Value, weight: int, certain: bool) -> Remainder:
    if isinstance(value, AffineForm):
        return Remainder(weight, value.low, value.high, value.mean, value.square, certain)
    if is_abstract(value):
        return Remainder(weight, -math.inf, math.inf, certain=certain)
    return Remainder(weight, value, value, certain=certain)
