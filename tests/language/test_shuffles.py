"""`shuffle(deck)` puts back all that was dealt."""

from fractions import Fraction as F  # noqa: N817
from math import comb

import pytest
from brute_force import Equipment, Interpreter
from helpers import chances, measure

import oddsmith

URNS = {"urn": {"faces": [1, 2, 3]}, "bag": {"faces": [0, 0, 1]}}
SCRIPTS = [
    "a = deal(urn)\nshuffle(urn)\nx = a == deal(urn)",
    "a = deal(urn)\nif a == 1:\n    shuffle(urn)\nx = 10 * a + deal(urn)",
    "a = deal(urn)\nif a == 1:\n    pass\nelse:\n    a += 1\n    shuffle(urn)\nx = 10 * a + deal(urn)",
    "a = deal(urn)\nshuffle(urn)\nb = deal(urn)\nx = distinct(join(a, b))",
    "a = deal(urn, 2)\nif chance(1 / 3):\n    shuffle(urn)\nb = deal(urn)\nx = distinct(join(a, b))",
    "a, b = deal(urn), deal(bag)\nshuffle(urn)\nx = (a, b, deal(urn), deal(bag))",
    "a = deal(urn)\nn = roll(d3)\nwhile n > 1:\n    n -= 1\n    shuffle(urn)\nx = a == deal(urn)",
    "x = 0\nwhile x < 7:\n    c = deal(urn)\n    x += c\n    if c == 3:\n        shuffle(urn)",
    "x = 0\nfor i in range(roll(d3)):\n    shuffle(urn)\n    x += deal(urn)\nx = 10 * x + deal(urn)",
    "def again(n):\n    if n > 1:\n        shuffle(urn)\n    return n\nx = 10 * again(deal(urn)) + deal(urn)",
    "x = sum(deal(urn, 3))\nshuffle(urn)\nx += sum(deal(urn, 2))\nshuffle(bag)",
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_it_agrees_with_brute_force(script):
    urns = {name: Equipment(section["faces"]) for name, section in URNS.items()}
    expected = Interpreter(urns, 10_000).distributions(script, {"x": "x"})["x"]
    assert chances(measure(script, "x", equipment=URNS)) == expected


def test_a_mulligan():
    script = 'first = count(deal(deck, 7), "land")\nshuffle(deck)\nsecond = count(deal(deck, 7), "land")'
    deck = {"deck": {"faces": {"land": 24, "spell": 36}}}
    both = measure(script, "not 2 <= first <= 5 and not 2 <= second <= 5", equipment=deck)
    bad = F(sum(comb(24, lands) * comb(36, 7 - lands) for lands in (0, 1, 6, 7)), comb(60, 7))
    assert both.mean == bad**2 == F(643789129, 26420877025)
    assert both.outcomes == comb(60, 7) ** 2


def test_mulligans_until_a_hand_is_good():
    script = "tries = 1\nwhile sum(deal(urn, 2)) < 5:\n    shuffle(urn)\n    tries += 1\nleft = deal(urn)"
    assert measure(script, "tries + left", equipment=URNS).mean == 3 + 1


def test_a_shuffle_that_may_not_happen_leaves_no_equally_likely_cases():
    """If both draws were taken for certain there would be 3 × 2 cases, and a chance of 1/9 is not so many."""
    assert measure(SCRIPTS[1], "x", equipment=URNS).outcomes == 18


@pytest.mark.parametrize(
    "script",
    [
        "a = deal(urn, 2)\nif chance(1 / 2):\n    shuffle(urn)\nb = deal(urn, 2)",
        "a = deal(urn, 2)\nshuffle(bag)\nb = deal(urn, 2)",
        "shuffle(urn)\nwhile chance(1 / 2):\n    a = deal(urn)",
        "a = deal(urn, 4)\nshuffle(urn)",
    ],
)
def test_a_deck_can_still_run_out_between_shuffles(script):
    with pytest.raises(oddsmith.GameError, match='"urn" can run out'):
        measure(script, "1", equipment=URNS)


def test_the_name_can_be_hidden():
    assert measure("def shuffle(n):\n    return n + 1\nx = shuffle(1)", "x").mean == 2
