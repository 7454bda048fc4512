"""How a number looks is known from its parts, whatever is written round it."""

from fractions import Fraction

import pytest

from oddsmith.presentation.numbers import (
    FAINT,
    Money,
    chance_numeral,
    decimal_numeral,
    fixed_percent,
    in_full,
    percent_numeral,
)
from oddsmith.probability.figures import between


def about(value, error):
    return between(Fraction(value) - Fraction(error), Fraction(value) + Fraction(error))


@pytest.mark.parametrize(
    ("write", "figure", "text"),
    [
        (decimal_numeral, about("1234.567", 3), "≈1,230"),
        (decimal_numeral, about(12_345_678, 30_000), "≈1.23e7"),
        (percent_numeral, about("0.12345", "0.0005"), "≈12.3%"),
        (chance_numeral, about("0.00003", "1e-8"), "≈1 in 33,300"),
        (Money("$").numeral, about("-12.345", "0.05"), "≈−$12.3"),
        (Money("G2 chips").numeral, about("12.345", "0.05"), "≈G2 chips 12.3"),
        (Money("$").numeral, about(1, 2), "−$1 to $3"),
    ],
)
def test_only_known_digits_are_written(write, figure, text):
    assert str(write(figure)) == text


@pytest.mark.parametrize(
    ("write", "figure", "other", "is_alike"),
    [
        (percent_numeral, 0.0099999, Fraction(1, 100), True),
        (percent_numeral, about("0.0099999", "1e-9"), Fraction(1, 100), True),
        (percent_numeral, 0.0099, Fraction(1, 100), False),
        (percent_numeral, 0.999999, Fraction("0.9999"), False),
        (decimal_numeral, -1.0, 1, False),
        (decimal_numeral, 1e-100, Fraction(1, 10**10), False),
        (Money("Rs.").numeral, 1, 100, False),
    ],
)
def test_which_figures_look_alike(write, figure, other, is_alike):
    assert write(figure).looks_like(write(other)) is is_alike


def test_a_limit_is_told_from_a_rounded_figure():
    limits = [percent_numeral(0.999999), decimal_numeral(FAINT)]
    assert [(x.limit, str(x)) for x in limits] == [(">", ">99.99%"), ("under ", "under 1e-300")]
    assert not percent_numeral(0.5).limit


def test_no_digit_of_a_long_number_is_lost():
    assert in_full(10**70 + Fraction(1, 8)) == f"{10**70:,}.125"
    assert fixed_percent(10**70 + Fraction(1, 800), 2) == f"{10**72:,}.13%"
