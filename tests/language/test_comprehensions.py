"""Comprehensions that draw."""

from fractions import Fraction as F  # noqa: N817

import pytest
from brute_force import Equipment, Interpreter, deck
from helpers import chances, measure, wager

import oddsmith

EQUIPMENT = {"urn": {"faces": [1, 2, 2, 3]}, "pack": {"ranks": [2, 3]}}
SCRIPTS = [
    "x = [roll(d2) for i in range(3)]",
    "x = [roll(range(n)) for n in [1, 2, 3] if n != 2]",
    "x = [deal(urn) * i for i in range(roll(d3))]",
    "x = [i for i in range(3) if chance(1 / 3) if i or chance(1 / 2)]",
    "x = [[roll(d2) + j for j in range(i)] for i in (1, 2)]",
    "x = [a + b for a in (0, 10) for b in range(roll(d2))]",
    "x = [a * roll(d2) for a, b in [(1, 2), (3, 4)] for c in range(b - 2)]",
    "x = [roll(d2) + a for a in roll(d3, 2) if a > 1]",
    "x = [deal(urn) for a in roll(d3, 3) if a > 1]",
    "x = [c.rank + deal(pack).rank for c in deal(pack, 2)]",
    "x = sum(deal(pack).rank for _ in range(3)) + deal(pack).rank",
    "n = roll(d3) - 1\nx = sum(chance(1 / n) for _ in range(n))",
    "n = roll(d3) - 2\nx = sum(roll(range(n)) + n for _ in range(n))",
    "n = roll(d2)\nx = sorted(max(roll(d3, n)) for _ in range(2))",
    "x = pattern([max(roll(d3), roll(d2)) for _ in range(3)])",
    "x = max([roll(d2) for _ in range(2)], [2, 1])",
    "i = roll(d2)\nx = ([i + roll(d2) for i in range(i + 1)], i)",
    "i = 5\nx = ([roll(d2) for i in range(roll(d2))], i)",
    "def f(n):\n    return [roll(d2) + i for i in range(n)]\nx = f(1) + f(roll(d2))",
    "x = 0\nwhile x < 2 and any(chance(1 / 2) for i in (1, 2)):\n    x += 1",
    "x = roll(d2) == 1 and all([chance(1 / i) for i in (2, 3)])",
    "n = roll(d2)\nx = sum(n for _ in range(3) if deal(urn) > n)",
    "x = [roll(d2) for i in []]",
    "x = [deal(urn) if a == 2 else a + roll(d2) for a in deal(urn, 2) if a < 3]",
    "x = [c.rank if c.suit == 'clubs' else deal(pack).rank for c in deal(pack, 2)]",
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_it_agrees_with_brute_force(script):
    constants = {"urn": Equipment([1, 2, 2, 3]), "pack": deck([2, 3])}
    expected = Interpreter(constants, 10_000).distributions(script, {"x": "x"})["x"]
    assert chances(measure(script, "x", equipment=EQUIPMENT)) == expected


def test_a_parlay():
    params = {"ps": [0.55, 0.5, 0.6], "os": [1.91, 2.0, 1.7]}
    pays = [{"when": "won", "odds": "prod(os) for 1"}]
    assert wager("won = all([chance(p) for p in ps])", pays, {"params": params}).rtp == F(107151, 100000)


@pytest.mark.parametrize(
    ("total", "mean"),
    [
        ("sum(roll(d6) for _ in range(300))", 300 * F(7, 2)),
        ("sum([max(roll(d6, 2)) for _ in range(50)])", 50 * F(161, 36)),
        ("sum(roll(d6) >= 4 for hit in roll(d6, 40) if hit >= 3)", 40 * F(2, 3) * F(1, 2)),
    ],
)
def test_the_same_draw_for_each_member_is_counted_as_a_pool(total, mean):
    assert measure(f"x = {total}", "x", oddsmith.Limits(steps=2_000_000)).mean == mean


@pytest.mark.parametrize("item", ["roll(d6) if d < 3 else d", "d if d > 2 else roll(d6) if d else 0"])
def test_low_dice_that_are_rolled_again(item):
    """Each die is then worth (3.5 + 3.5 + 3 + 4 + 5 + 6) / 6."""
    script = f"dice = roll(d6, 30)\ntotal = sum({item} for d in dice)"
    assert measure(script, "total", oddsmith.Limits(states=20_000)).mean == 30 * F(25, 6)


def test_a_measure_still_cannot_draw():
    with pytest.raises(oddsmith.GameError, match="roll cannot be used in a pay rule or a measure"):
        measure("", "[roll(d6) for i in (1, 2)]")
