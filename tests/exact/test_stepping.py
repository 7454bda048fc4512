"""Bounded loops are stepped, and large loops are counted in floats whose bounds hold the truth."""

import json
import os
import random
import re
from fractions import Fraction
from math import comb, factorial

import pytest
import random_scripts
from brute_force import Interpreter, TooLarge
from helpers import chances, covers, measure

import oddsmith
from oddsmith import Approximate, Limits
from oddsmith.presentation.records import quantity

F = Fraction
SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))

PITY = """
pity, sure, featured = 0, False, 0
for i in range({pulls}):
    pity += 1
    if chance(min(1, 3 / 50 + max(0, pity - 3) * 3 / 10)):
        pity = 0
        if sure or chance(1 / 2):
            featured += 1
            sure = False
        else:
            sure = True
"""
DRAWDOWN = """
down, worst = 0, 0
for i in range(12):
    down = max(0, down - 1) if chance(11 / 20) else down + 1
    worst = max(worst, down)
"""
RACE = """
a, b, turns = 0, 0, 0
while a < 5 and b < 5:
    turns += 1
    a += roll(d2)
    a = 0 if a == 4 and chance(1 / 20) else a
    if a < 5:
        b += roll(d2)
        b = 1 if b == 3 and chance(1 / 30) else b
"""
RUIN = "purse = {start}\nwhile 0 < purse < {goal}:\n    purse += 1 if chance({p}) else -1"


@pytest.fixture
def never_unrolled(monkeypatch):
    monkeypatch.setattr("oddsmith.language.statements._MOST_UNROLLED", 0)


@pytest.fixture
def in_floats(monkeypatch, never_unrolled):
    monkeypatch.setattr("oddsmith.exact.loops.stepping._FRACTIONS_SHARE", 0)


@pytest.fixture
def no_chains(monkeypatch):
    monkeypatch.setattr("oddsmith.exact.loops.loop.chain_outcomes", None)


def truths(script, measures, most_runs=10**5):
    return Interpreter(random_scripts.CONSTANTS, most_runs).distributions(script, measures)


def counted(script, measures, **options):
    game = {"params": random_scripts.PARAMS, "equipment": random_scripts.EQUIPMENT}
    return oddsmith.analyze(game | {"round": script, "measures": measures}, **options).measures


def holds(figure, truth, slack=0):
    low, high = (figure.low, figure.high) if isinstance(figure, Approximate) else (figure, figure)
    return low - slack <= truth <= high + slack


def assert_bounds_hold(found, truth, slack=0):
    for row in found.distribution:
        assert holds(row.probability, truth[row.value], slack)
        assert holds(row.at_most, sum(p for value, p in truth.items() if value <= row.value), slack)
        assert holds(row.at_least, sum(p for value, p in truth.items() if value >= row.value), slack)
    mean = sum(value * p for value, p in truth.items())
    assert holds(found.mean, mean, 10**3 * slack)
    assert holds(found.variance, sum((value - mean) ** 2 * p for value, p in truth.items()), 10**6 * slack)


# Each makes five passes at most, and leaves `i` behind. {} is the body.
HEADS = [
    "for i in range(5):\n{}",
    "for i in range(10, 0, -2):\n{}",
    "for i in [3, 1, 4, 1, 5]:\n{}",
    "i = 0\nwhile i < 5:\n    i += 1\n{}",
    "i = 1\nwhile i <= 5:\n    i = 1 + i\n{}",
    "i = 5\nwhile i:\n    i -= 1\n{}",
    "i = roll(d3) + 2\nwhile i >= 1:\n    i -= 1\n{}",
    "i = 0\nwhile i != 10:\n    i += 2\n{}",
    "i = 0\nwhile True:\n    if i > 2:\n        break\n    i += 1 / 2\n{}",
    "i, j = 0, 9\nwhile i < j:\n    i, j = i + 1, j - 1\n{}",
    "i, goal = 0, roll(d3) + 2\nwhile 2 * i < 2 * goal and s != 2:\n    i += 1\n{}",
    "i = 0\nwhile i < 5 and roll(d3) != 1:\n    i += 1\n{}",
    "i, done = 0, False\nwhile not done:\n    i += 1\n    done = i == 5 or chance(1 / 4)\n{}",
]
LINES = [
    "a += roll(d2)",
    "a -= chance(1 / 3)",
    "b += roll([0, 1 / 2, 1000])",
    "b += 1",
    "s = (s + roll(d2)) % 3",
    "s = max(s, roll(d3) - 1)",
    "a += s",
    "a += i",
    "s = s if chance(1 / 2) else i % 2",
    "b += chance(1 / (2 + abs(i)))",
    "s = deal(urn) if i == 2 else s",
    "if i % 2 == 0:\n        a += roll(d2)",
    "if chance(1 / 5):\n        break",
    "if s == 1:\n        b += i\n        break",
    "if chance(1 / 2):\n        continue",
    "for k in range(2):\n        b += k * i > s",
]


def bounded_loop(seed):
    body = "\n".join(f"    {line}" for line in random.Random(seed).sample(LINES, 3))
    script = "a, b, s = 0, 0, 0\n" + HEADS[seed % len(HEADS)].format(body)
    return script, {"a": "a + s", "b": "a - 3 * b", "i": "10 * i + a"}


@pytest.mark.parametrize("seed", range(2 * len(HEADS) * SCALE))
def test_bounded_loops_agree_with_brute_force_however_they_are_counted(seed, monkeypatch, never_unrolled):
    script, measures = bounded_loop(seed)
    expected = truths(script, measures)
    with monkeypatch.context() as patch:
        patch.setattr("oddsmith.exact.loops.loop.chain_outcomes", None)
        assert {name: chances(x) for name, x in counted(script, measures).items()} == expected
        patch.setattr("oddsmith.exact.loops.stepping._FRACTIONS_SHARE", 0)
        for floor in (2.0**-200, 0.02):
            patch.setattr("oddsmith.exact.loops.rounded._BOUNDED_FLOOR", floor)
            for name, found in counted(script, measures).items():
                if floor < 0.01:
                    assert_bounds_hold(found, expected[name])
                    assert all(covers(p, expected[name][value]) for value, p in chances(found).items())
                    assert chances(found).keys() == expected[name].keys()
                    continue
                for row in found.distribution:  # So much is dropped that a wrong bound would show.
                    assert holds(quantity(row, "probability"), expected[name][row.value])
    monkeypatch.setattr("oddsmith.exact.loops.stepping.counters", lambda *_: None)
    assert {name: chances(x) for name, x in counted(script, measures).items()} == expected


@pytest.mark.parametrize("batch", range(SCALE))
def test_random_scripts_in_floats(batch, in_floats):
    rounded = 0
    for seed in range(60 * batch, 60 * batch + 60):
        script, measures = random_scripts.bounded_script(seed)
        if not re.search(r"(for|while) i\d", script):
            continue
        try:
            expected = truths(script, measures, 1_000)
        except (TooLarge, ArithmeticError, LookupError, TypeError, ValueError):
            continue
        for name, found in counted(script, measures).items():
            assert_bounds_hold(found, expected[name])
            rounded += isinstance(found.mean, Approximate)
    assert rounded


@pytest.mark.parametrize(("script", "name"), [(PITY.format(pulls=9), "featured"), (DRAWDOWN, "worst")])
def test_a_pity_counter_and_a_drawdown(script, name, in_floats, no_chains):
    truth = truths(script, {name: name})[name]
    assert chances(counted(script, {name: name}, exact=True)[name]) == truth
    found = counted(script, {name: name})[name]
    assert isinstance(found.mean, Approximate)
    assert_bounds_hold(found, truth)
    assert found.unresolved == 0


def test_a_long_loop_that_is_cheap_stays_exact(no_chains):
    found = measure("n = 0\nfor i in range(400):\n    n += chance(1 / 3)", "n")
    assert chances(found) == {k: F(comb(400, k) * 2 ** (400 - k), 3**400) for k in range(401)}


def test_a_for_of_a_hundred_passes_is_stepped_too():
    script = "n, s = 0, 0\nfor i in range(100):\n    s = (s + roll(d6)) % 6\n    n += s == 0"
    assert measure(script, "n", Limits(code=500)).mean == F(100, 6)


def test_passes_that_are_alike_share_their_moves(no_chains):
    script = "s = 0\nfor i in range(150):\n    s = 0 if i % 50 == 9 else min(s + chance(1 / 2), 60)"
    assert measure(script, "s", Limits(loop_states=200)).mean == 20


def test_rare_values_keep_their_digits(in_floats):
    found = measure("n = 0\nfor i in range(300):\n    n += chance(1 / 100)", "n")
    truth = [F(comb(300, k) * 99 ** (300 - k), 100**300) for k in range(301)]
    row = found.distribution[40]
    assert truth[40] < 1e-30
    assert covers(row.probability, truth[40])
    assert covers(row.at_least, sum(truth[40:]))
    assert covers(found.mean, 3)
    assert covers(found.variance, F(297, 100))
    assert found.median == 3
    assert found.distribution[-1].value < 300
    assert 0 < found.unresolved < 1e-50


def test_chances_too_small_for_floats_are_bounded_and_not_lost(in_floats):
    script = "clean = True\nfor i in range(200):\n    clean = clean and chance(1 / 1000)"
    assert holds(measure(script, "clean").mean, F(1, 1000**200))
    assert holds(measure(script, "1000 ** 200 * clean * 1e-500").mean, F(1, 10**500))


def test_the_round_goes_on_after_floats(in_floats):
    script = (
        "n = 0\nfor k in range(3):\n    n += deal(urn)\nfor k in range(n):\n    n += roll(d2)\nn -= deal(urn)"
    )
    assert_bounds_hold(counted(script, {"n": "n"})["n"], truths(script, {"n": "n"})["n"])


def test_floats_are_not_used_where_their_error_would_count_many_times(in_floats):
    inner = "def ten():\n    n = 0\n    for i in range(10):\n        n += chance(1 / 3)\n    return n\n"
    assert measure(inner + "x = sum(roll(ten, 3))", "x").mean == 10
    assert measure(inner + "x = 0\nwhile chance(1 / 2):\n    x += ten()", "x").mean == F(10, 3)


@pytest.mark.parametrize(
    "script",
    ["x = 0\nfor i in range(200):\n    x = 2 * x + roll(d2)", "x = 0\nwhile x < 10 ** 9:\n    x += 1"],
)
def test_a_bounded_loop_is_never_said_to_be_endless(script):
    with pytest.raises(oddsmith.LimitError) as refusal:
        measure(script, "x", Limits(loop_states=300, states=1_000))
    assert "never end" not in str(refusal.value)
    assert "endless" not in str(refusal.value)


def test_a_counter_that_misses_its_bound_is_not_bounded():
    with pytest.raises(oddsmith.OddsmithError, match="loop"):
        measure("i = 1\nwhile i != 10:\n    i += 2", "i", Limits(loop_states=300))


def test_a_fault_in_one_late_pass_is_found(no_chains):
    with pytest.raises(oddsmith.GameError, match="division by zero"):
        measure("n = 0\nfor i in range(200):\n    n += (1 / (i - 150) > 2) + roll(d2)", "n")


@pytest.mark.parametrize("value", ["a >= 5", "turns", "turns * (a - b)"])
def test_a_large_chain_is_stepped_in_floats(value):
    truth = truths(RACE, {"it": value})["it"]
    found = measure(RACE, value, Limits(cycle=1))
    assert_bounds_hold(found, truth, slack=1 - sum(truth.values()))
    assert 0 < found.mean.high - found.mean.low < 1e-10
    assert found.unresolved < 1e-12


@pytest.mark.parametrize(
    ("start", "goal", "p"), [(100, 300, F(1, 2)), (20, 300, F(9, 19)), (3, 300, F(2, 5))]
)
def test_a_slow_chain_is_solved_in_floats(start, goal, p):
    odds = (1 - p) / p
    truth = F(start, goal) if odds == 1 else (odds**start - 1) / (odds**goal - 1)
    found = measure(RUIN.format(start=start, goal=goal, p=p), f"purse == {goal}", Limits(cycle=10)).mean
    assert isinstance(found, Approximate)
    assert covers(found, truth)


def test_a_rare_end_of_a_quick_chain_keeps_its_digits():
    found = measure(RUIN.format(start=1, goal=20, p="1 / 100"), "purse == 20", Limits(cycle=10)).mean
    assert covers(found, F(98, 99**20 - 1))


def test_a_chain_listed_in_floats_keeps_its_exact_moments(monkeypatch):
    exact = measure(RACE, "turns")
    monkeypatch.setattr("oddsmith.exact.loops.chains._FEW_MOVES", 0)
    monkeypatch.setattr("oddsmith.exact.loops.chains.count_passes", lambda *_: None)
    monkeypatch.setattr("oddsmith.exact.loops.outcomes.LITTLE", 0)
    monkeypatch.setattr("oddsmith.exact.loops.wide_accumulators.of_chain", None)
    found, truth = measure(RACE, "turns"), truths(RACE, {"it": "turns"})["it"]
    assert (found.mean, found.variance) == (exact.mean, exact.variance)
    assert_bounds_hold(found, truth, slack=1 - sum(truth.values()))
    assert isinstance(found.distribution[0].probability, Approximate)
    assert found.unresolved < 1e-12


def test_an_unused_item_costs_no_second_count():
    script = "purse = 9\nfor i in range(200):\n    purse += roll([-1, 1])\n    if purse == 0:\n        break"
    game = oddsmith.load({"round": script, "measures": {"m": "purse"}}, limits=Limits(steps=1_000_000))
    analysis = oddsmith.analyze(game)
    assert covers(analysis.measures["m"].mean, 9)  # A fair game, stopped in bounded time.
    assert not analysis.warnings


def test_a_long_chain_in_floats_has_a_mean():
    script = "purse, n = 2, 0\nwhile 0 < purse < 500:\n    purse += 1 if chance(2 / 5) else -1\n    n += 1"
    wins = (F(3, 2) ** 2 - 1) / (F(3, 2) ** 500 - 1)
    assert covers(measure(script, "n", Limits(cycle=10)).mean, 5 * (2 - 500 * wins))


def test_exact_refuses_a_loop_that_fractions_cannot_afford():
    game = {"round": PITY.format(pulls=300), "measures": {"m": "featured"}}
    game = oddsmith.load(game, limits=Limits(steps=400_000))
    assert isinstance(oddsmith.analyze(game).measures["m"].mean, Approximate)
    with pytest.raises(oddsmith.LimitError, match="Without --exact"):
        oddsmith.analyze(game, exact=True)


ALBUM = """
seen, bought = join(), 0
while distinct(seen) < {size}:
    card = roll({cards})
    seen = seen if card in seen else join(seen, card)
    bought += 1
"""


def test_states_with_the_same_future_are_merged():
    # The coupon collector. With its 511 sets of cards kept apart, the steps would not suffice to list it.
    found = measure(ALBUM.format(size=9, cards="range(9)"), "bought", Limits(steps=3_000_000))
    assert found.mean == sum(F(9, k) for k in range(1, 10))
    assert found.unresolved < 1e-12
    assert found.distribution[1].probability == F(factorial(9) * 36, 9**10)


@pytest.mark.parametrize("cards", ["[1, 2, 3, 4]", "[1, 1, 2, 3, 4]"])
@pytest.mark.parametrize("extra", ["", "    bought += card == 1"])
def test_merging_states_changes_no_figure(cards, extra, monkeypatch):
    script = ALBUM.format(size=2, cards=cards) + extra
    monkeypatch.setattr("oddsmith.exact.loops.chains._FEW_STATES", 0)
    truth = truths(script, {"it": "bought"})["it"]
    assert_bounds_hold(measure(script, "bought"), truth, slack=1 - sum(truth.values()))


def test_every_output_takes_rounded_figures(in_floats):
    pays = [{"when": "featured >= 3", "prize": "featured"}]
    game = {"round": PITY.format(pulls=9), "wagers": {"w": {"pays": pays}}, "measures": {"m": "featured"}}
    truth = truths(game["round"], {"m": "featured"})["m"]
    analysis = oddsmith.analyze(game)
    assert covers(analysis.wagers["w"].rtp, sum(k * p for k, p in truth.items() if k >= 3))
    assert (analysis.wagers["w"].worst_net, analysis.wagers["w"].best_net) == (-1, 8)
    assert "≈" in str(analysis)
    assert "endless" not in str(analysis) + json.dumps(analysis.to_dict(), allow_nan=False)
    assert not analysis.warnings
    assert "mean" in analysis.to_dict()["measures"]["m"]["bounds"]
    exact, rounded = (oddsmith.forecast(game, rounds=5, bankroll=3, exact=x).player for x in (True, False))
    assert float(rounded.p_ruin) == pytest.approx(float(exact.p_ruin), rel=1e-9)
