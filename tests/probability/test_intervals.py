"""Interval arithmetic, with ends of either type, against plain arithmetic on points inside the intervals."""

import operator
import random
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import product

import pytest

from oddsmith.probability.figures import Approximate, Missing, at_least, enclosure, minus, plus, ratio, times
from oddsmith.probability.floats.estimates import in_decimals, within
from oddsmith.probability.numbers import WIDE


def pairs(count=200):
    """Intervals in eighths, which decimals hold exactly."""
    draw = random.Random(1)

    def interval():
        low, value, high = sorted(Fraction(draw.randint(-20, 20), 8) for _ in range(3))
        return Approximate(value, low, high)

    return [(interval(), interval()) for _ in range(count)]


def by_points(operation, a, b):
    found = [operation(x, y) for x, y in product(vars(a).values(), vars(b).values())]
    return Approximate(operation(a.value, b.value), min(found), max(found))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
@pytest.mark.parametrize(("form", "end"), [(enclosure, Fraction), (in_decimals, Decimal)])
def test_operators_give_the_least_interval_and_keep_the_type_of_its_ends(operation, form, end):
    with localcontext(WIDE):
        for a, b in pairs():
            for found, expected in [
                (operation(form(a), form(b)), by_points(operation, a, b)),
                (operation(form(a), float(b.value)), by_points(operation, a, enclosure(b.value))),
                (operation(b.value, form(a)), by_points(operation, enclosure(b.value), a)),
            ]:
                assert found == expected
                assert set(map(type, vars(found).values())) == {end}


@pytest.mark.parametrize(
    ("lifted", "operation"),
    [(plus, operator.add), (minus, operator.sub), (times, operator.mul), (at_least, max)],
)
def test_quantities(lifted, operation):
    for a, b in pairs():
        assert enclosure(lifted(a, b)) == by_points(operation, a, b)
        assert lifted(a.value, b.value) == operation(a.value, b.value)
        assert lifted(a, Missing("why")) == lifted(Missing("why"), b) == Missing("why")


def test_a_ratio_is_missing_if_its_divisor_may_be_zero():
    for a, b in pairs():
        if b.low <= 0 <= b.high:
            assert isinstance(ratio(a, b, "zero"), Missing)
        else:
            assert enclosure(ratio(a, b, "zero")) == by_points(operator.truediv, a, b)
    assert ratio(Missing("why"), 0, "zero") == Missing("zero")


def test_zero_times_an_infinite_end_is_zero():
    with localcontext(WIDE):
        assert within(1, 0, float("inf")) * 0 == Approximate(0, 0, 0)
