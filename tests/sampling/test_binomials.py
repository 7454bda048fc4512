"""Crowds are drawn by face, with no bias."""

from collections import Counter
from fractions import Fraction
from math import comb

import pytest

from oddsmith.compiler.runtime import crowds


class Fork(Exception):  # noqa: N818
    pass


def every_way(play, path=(), chance=Fraction(1)):
    """The chance of each result of `play(below)`, by following every number that `below` can give."""
    given = iter(path)

    def below(_, bound):
        if (number := next(given, None)) is None:
            raise Fork(bound)
        return number

    try:
        return Counter({play(below): chance})
    except Fork as fork:
        (bound,) = fork.args
    return sum((every_way(play, (*path, number), chance / bound) for number in range(bound)), Counter())


@pytest.mark.parametrize(("trials", "hit", "miss"), [(1, 1, 1), (3, 1, 4), (5, 1, 1), (4, 1, 2), (6, 1, 1)])
def test_a_walk_ends_at_each_value_in_exact_proportion_to_its_chance(trials, hit, miss):
    mode, width = (trials + 1) * hit // (hit + miss), crowds._width(trials, hit, miss)
    for a, b, start in ((hit, miss, mode), (miss, hit, trials - mode)):
        ends = every_way(lambda below: crowds._walk([], below, trials, a, b, start, width))  # noqa: B023
        heights = {k: comb(trials, k) * a**k * b ** (trials - k) for k in range(start, trials + 1)}
        del ends[-1]
        assert ends == {k: Fraction(height, 2 * width * heights[start]) for k, height in heights.items()}
