"""Batches, stretches and the passes of many states at once, each on and off, against a plain interpreter."""

import os
import random
from fractions import Fraction as F  # noqa: N817
from functools import cache
from itertools import product

import pytest
import random_scripts
from brute_force import Interpreter, TooLarge
from helpers import chances, measure
from random_scripts import options

import oddsmith
from oddsmith.exact import states, steps, stretches, transitions
from oddsmith.exact.draws import deals
from oddsmith.exact.loops.passes import Passes

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))
SECTIONS = {"params": random_scripts.PARAMS, "equipment": random_scripts.EQUIPMENT}

COUNTS = options("min(a, 2); max(b, 0) % 2 + 1; 1; 1 + (a > b); 2 if mood == 'calm' else 1")
TESTS = options("""
    x > y; x + a % 2 > y; x == y and b > 1; a > b; y in [1, a]; b != 0 and 2 / b > x - 1; mood != 'calm'
    any(face > min(b, 1) for face in g); any(a > x for a in g); x > twice(min(a, 1))
""")
CHANGES = [
    *options("""
        a -= 1; b -= 1; b -= x - 1; a, b = b, a; a = max(a - y, 0); c += x; c += min(a, 2); c = x; x += 1
        c = c + 1 if x > y else c; c += c % 2; mood = x; c += roll(d2); c += 6 // (a + y - 1); c += deal(urn)
        break; continue
    """),
    "if mood != 'calm': mood += x",
    "if mood != 'calm': c += mood * 2",
    "for face in sorted(g): c += face > min(b, 1)",
    "while x > 1: x, b = x - 1, b - 1",
]


def battle(seed):
    """A loop whose pass rolls, changes its names by what it rolled, and reads them before and after."""
    pick = random.Random(seed).choice
    lines = [
        "turns += 1",
        f"g = roll(d2, {pick(COUNTS)})",
        "x = sum(g)",
        f"y = {pick(['roll(d2)', '1 + chance(1 / 3 if a > 1 else 1 / 2)', '2'])}",
        *[f"if {pick(TESTS)}:", f"    {pick(CHANGES)}", "else:", f"    {pick(CHANGES)}"],
        pick(CHANGES),
    ]
    start = "a, b, c, turns = roll(d3), 2, 0, 0\nmood = 'calm' if chance(1 / 2) else 1"
    loop = "\n".join(["while a > 0 and turns < 2:", *random_scripts.indented(lines)])
    return f"{random_scripts.FUNCTIONS}{start}\n{loop}", "[a, b, c, mood != 'calm' and mood > 1]"


def with_every_mechanism(patch):
    """Stretches wherever they can be, and batches so small that every table needs several."""
    viewed = stretches.Stretch.viewed
    patch.setattr(stretches.Stretch, "viewed", lambda self, batch: viewed(self, batch) or viewed(self, batch))
    patch.setattr(transitions, "_WORTH_STRETCHING", -1)
    for module in (states, steps, deals):
        patch.setattr(module, "BATCH", 3)


def with_none(patch):
    patch.setattr(transitions, "_WORTH_STRETCHING", 10**15)
    patch.setattr(transitions, "_PLAIN_PASSES", 0)
    patch.setattr(Passes, "expect", lambda *_: None)


def found(script, expression, switch):
    with pytest.MonkeyPatch.context() as patch:
        switch(patch)
        try:
            return chances(measure(script, expression, **SECTIONS))
        except oddsmith.GameError:
            return "fails in play"


def agrees(script, expression):
    """Whether the script was small enough to be checked, and plays."""
    try:
        expected = Interpreter(random_scripts.CONSTANTS, 4_000).distributions(script, {"it": expression})[
            "it"
        ]
    except TooLarge:
        return False
    except (ArithmeticError, LookupError, TypeError, ValueError):
        expected = "fails in play"
    for switch in (with_every_mechanism, with_none):
        assert found(script, expression, switch) == expected, (
            f"{switch.__name__}: {expression} after\n{script}"
        )
    return expected != "fails in play"


@pytest.fixture
def stretched(monkeypatch):
    """The number of states from which stretches have been worked out, for each time that one was."""
    sizes, work_out = [], stretches.Stretch.work_out

    def counting(self, batch, rows):
        sizes.append(len(rows))
        return work_out(self, batch, rows)

    monkeypatch.setattr(stretches.Stretch, "work_out", counting)
    return sizes


@pytest.mark.parametrize("batch", range(SCALE))
def test_random_battles(batch, stretched):
    assert sum(agrees(*battle(seed)) for seed in range(25 * batch, 25 * batch + 25)) >= 12
    assert len(stretched) >= 20


@pytest.mark.parametrize("batch", range(SCALE))
def test_random_scripts(batch):
    scripts = map(random_scripts.bounded_script, range(-20 * batch - 20, -20 * batch))
    assert sum(agrees(script, measures["m2"]) for script, measures in scripts) >= 4


@cache
def losses(attackers, defenders):
    """The chance of each pair of losses in one throw of Risk, over every way that the dice can fall."""
    chance = {}
    for dice in product(range(6), repeat=attackers + defenders):
        pairs = list(zip(sorted(dice[:attackers])[::-1], sorted(dice[attackers:])[::-1], strict=False))
        won = sum(mine > theirs for mine, theirs in pairs)
        chance[len(pairs) - won, won] = chance.get((len(pairs) - won, won), 0) + 1
    return {lost: F(ways, 6 ** (attackers + defenders)) for lost, ways in chance.items()}


@cache
def conquers(a, b):
    if not a or not b:
        return int(a > 0)
    return sum(p * conquers(a - x, b - y) for (x, y), p in losses(min(a, 3), min(b, 2)).items())


@pytest.mark.parametrize(
    "ending",
    [
        "for i in range(1, pairs + 1):\n        if att[-i] > dfn[-i]: b -= 1\n        else: a -= 1",
        "won = sum(att[-i] > dfn[-i] for i in range(1, pairs + 1))\n    a, b = a - pairs + won, b - won",
        "won = sum(att[-i] > dfn[-i] for i in range(1, pairs + 1))\n"
        "    a = max(0, a - pairs + won)\n    b = max(0, b - won)",
    ],
)
def test_a_battle_has_few_different_passes(ending, stretched):
    script = f"""a, b = 30, 30
while a > 0 and b > 0:
    att = sorted(roll(d6, min(a, 3)))
    dfn = sorted(roll(d6, min(b, 2)))
    pairs = min(len(att), len(dfn))
    {ending}"""
    assert measure(script, "b == 0").mean == conquers(30, 30)
    assert 1 <= sum(stretched) <= 60  # There are over 400 states.


def test_a_fault_in_a_stretch_is_told_by_the_names_of_the_script(monkeypatch):
    with_every_mechanism(monkeypatch)
    monkeypatch.setattr("oddsmith.exact.witness._ROUNDS", 0)
    script = "a, c = 5, 0\nwhile a > 0:\n    x = roll(d2)\n    c += 1 / (min(a, 3) - x)\n    a -= 1"
    with pytest.raises(oddsmith.GameError, match=r"(?s)division by zero.*a is 2"):
        measure(script, "c")


def test_parts_over_different_denominators_are_reduced():
    over, big = 7**40, 5**40
    builder = states.StatesBuilder(["x"])
    builder.add({states.GRADE: 0, "x": 1}, {0: big}, over=over * big)
    builder.add({states.GRADE: 0, "x": 2}, {0: over - 1}, over=over)
    table = builder.finish()
    assert (table.denominator, table.rows) == (over, {(0, 1): {0: 1}, (0, 2): {0: over - 1}})


def test_a_duel_with_many_results_to_a_pass():
    """Neither side's hit points are a countdown, and the search is not taken to cost more than it does."""
    script = """
hero, ogre = 30, 30
while hero > 0 and ogre > 0:
    ogre -= sum(roll(d6, 3)) if chance(1 / 2) else 0
    hero -= sum(roll(d6, 3)) if chance(1 / 2) else 0
"""
    game = {"round": script, "measures": {"lead": "(hero > 0) - (ogre > 0)"}}
    found = oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(steps=20_000_000)))
    assert (found.measures["lead"].mean, found.warnings) == (0, ())  # The two sides are alike.
