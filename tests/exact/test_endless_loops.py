"""Endless loops in many spellings, against recurrences in floats that share no code with the product."""

import os
import random
from collections import defaultdict
from fractions import Fraction as F  # noqa: N817
from itertools import product
from textwrap import indent

import pytest
from brute_force import Interpreter
from growing_slot import GROWING, HITS
from helpers import chances, covers, measure

import oddsmith
from oddsmith.exact import engine
from oddsmith.exact.loops import countdowns, linear_names
from oddsmith.limits import briefly
from oddsmith.probability.figures import enclosure

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))
SMALL, LARGER = oddsmith.Limits(steps=400_000), oddsmith.Limits(steps=3_000_000)
"""The listing may stop short. The mean and the variance may not."""

# In each, PASS sets `more`, which is the number of passes that it awards.
SPELLINGS = [
    "left = START\nwhile left > 0:\nPASS\n    left += more - 1",
    "left = START\nwhile True:\n    if left <= 0:\n        break\nPASS\n    left += more - 1",
    "left = START\nwhile True:\n    left -= 1\nPASS\n    left = more + left\n    if not left:\n        break",
    "left = START\nwhile left:\nPASS\n    left = max(left - 1, 0) + more",
    "left = START\nwhile left >= 1:\nPASS\n    left = max(0, left + more - 1)",
    "left = START\nwhile left != 0:\nPASS\n    if left > 0:\n        left -= 1\n    left += more",
    "left, on = START, True\nwhile on:\nPASS\n    left += more - 1\n    if left == 0:\n        on = False",
    "left, done = START, False\nwhile True:\n    if done:\n        break\nPASS\n    left += more - 1\n"
    "    done = left < 1",
    "left = START\nwhile True:\nPASS\n    if more:\n        left += more - 1\n        continue\n"
    "    if left == 1:\n        break\n    left -= 1",
    "n = 100 - START\nwhile n < 100:\nPASS\n    n += 1 - more",
    "credit = START / 2\nwhile credit > 0:\nPASS\n    credit += (more - 1) / 2",
    "played, given = 0, START\nwhile played < given:\nPASS\n    played += 1\n    given += more",
    "played, extra = 0, 0\nwhile played != START + extra:\n    played += 1\nPASS\n    extra += more",
    "played, given = 0, START\nwhile True:\n    left = given - played\n    if left <= 0:\n        break\n"
    "PASS\n    played += 1\n    given += more",
]
MULTIPLIERS = {
    "times": lambda times, pay, more: times,
    "times + 1": lambda times, pay, more: times + 1,
    "times + (pay > 0)": lambda times, pay, more: times + (pay > 0),
    "times + 2 if more else times": lambda times, pay, more: times + 2 * bool(more),
    "min(times + 1, 3)": lambda times, pay, more: min(times + 1, 3),
}


def moments(first, step):
    """The mean and variance of a total. `step` gives each (next state or None, gain, chance) of a state."""
    going, ended = {first: (1.0, 0.0, 0.0)}, (0.0, 0.0, 0.0)
    while going:
        after = defaultdict(lambda: (0.0, 0.0, 0.0), {None: ended})
        for state, (mass, mean, square) in going.items():
            for to, x, p in step(state):
                more = (mass, mean + x * mass, square + 2 * x * mean + x * x * mass)
                after[to] = tuple(a + p * b for a, b in zip(after[to], more, strict=True))
        ended = after.pop(None)
        going = {state: sums for state, sums in after.items() if sums[0] > 1e-20}
    return ended[1], ended[2] - ended[1] ** 2


def free_games(seed):
    """A random feature in every spelling, with the mean and variance of its win."""
    rng = random.Random(seed)
    start, award, odds = rng.randint(1, 4), rng.randint(2, 3), rng.choice([10, 12, 20])
    pays, multiplier = [0, *rng.sample(range(-2, 6), 2)], list(MULTIPLIERS)[seed % len(MULTIPLIERS)]
    one_pass = f"pay = roll({pays})\nmore = {award} if chance(1 / {odds}) else 0\nwin += times * pay\n"
    one_pass = indent(f"{one_pass}times = {multiplier}", "    ")

    def step(state):
        for pay, (more, p) in product(pays, [(award, 1 / odds), (0, 1 - 1 / odds)]):
            left, times = state[0] + more - 1, MULTIPLIERS[multiplier](state[1], pay, more)
            yield (left, times) if left else None, state[1] * pay, p / len(pays)

    scripts = [
        "win, times = 0, 1\n" + x.replace("START", str(start)).replace("PASS", one_pass) for x in SPELLINGS
    ]
    return scripts, moments((start, 1), step)


@pytest.mark.parametrize("seed", range(5 * SCALE))
def test_every_spelling_of_a_countdown_has_the_same_exact_moments(seed):
    scripts, truth = free_games(seed)
    found = {(x.mean, x.variance): script for script in scripts for x in [measure(script, "win", SMALL)]}
    assert len(found) == 1, "\n\n".join(found.values())
    ((mean, variance),) = found
    assert isinstance(mean, F)
    assert isinstance(variance, F)
    assert (float(mean), float(variance)) == pytest.approx(truth, rel=1e-9, abs=1e-12)


MECHANISMS = {
    "countdowns": (countdowns, "possible_counts", lambda loop: []),
    "single counts": (engine, "with_single_counts", lambda body: body),
    "linear names": (linear_names.LinearSolver, "of", lambda passes, truncation: None),
}


@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize("multiplier", ["times", "times + 1"])
@pytest.mark.slow
def test_the_chances_are_the_same_without_a_mechanism(mechanism, multiplier, monkeypatch):
    one_pass = f"    more = 2 * chance(1 / 1000)\n    win += times\n    times = {multiplier}"
    script = "win, times = 0, 1\n" + SPELLINGS[11].replace("START", "2").replace("PASS", one_pass)
    limits = oddsmith.Limits(loop_states=300)
    with_it = chances(measure(script, "win", limits))
    monkeypatch.setattr(*MECHANISMS[mechanism])
    assert chances(measure(script, "win", limits)) == with_it
    assert next(iter(with_it.values())) == F(999, 1000) ** 2


def linear_game(seed):
    """Two names that random affine maps change, in a loop with two states, and their exact-enough moments."""
    rng = random.Random(seed)
    maps = [[[rng.choice([0, 0, 1, 1, -1, 2]) for _ in range(3)] for _ in range(2)] for _ in range(2)]
    maps[0][0][:2] = 1, 1
    lines = [", ".join(f"{c} + {a} * x + y * {b}" for c, a, b in rows) for rows in maps]
    script = f"""
        x, y, hot = 1, 2, False
        while chance(1 / 20 if hot else 1 / 30):
            hot = chance(1 / 2)
            if hot:
                x, y = {lines[0]}
            else:
                x, y = {lines[1]}
    """
    going, sums = {False: [[1, 1, 2], [1, 1, 2], [2, 2, 4]]}, [0.0, 0.0]
    for _ in range(300):
        after = {hot: [[0.0] * 3 for _ in range(3)] for hot in (False, True)}
        for hot, table in going.items():
            p = 1 / 20 if hot else 1 / 30
            sums[0] += (1 - p) * (table[0][1] - table[0][2])
            sums[1] += (1 - p) * (table[1][1] - 2 * table[1][2] + table[2][2])
            for now, (i, j, a, b) in product((True, False), product(range(3), repeat=4)):
                rows = [[1, 0, 0], *maps[not now]]
                after[now][i][j] += p / 2 * rows[i][a] * rows[j][b] * table[a][b]
        going = after
    return script, (sums[0], sums[1] - sums[0] ** 2)


@pytest.mark.parametrize("seed", range(6 * SCALE))
def test_names_that_are_changed_linearly(seed):
    script, truth = linear_game(seed)
    result = measure(script, "x - y", SMALL)
    assert isinstance(result.mean, F)
    assert (float(result.mean), float(result.variance)) == pytest.approx(truth, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    ("start", "pays", "step"),
    [
        (1, "min(n, 3)", "n += 1"),
        (1, "n if n < 3 else 3", "n = 1 + n"),
        (0, "[1, 2, 3][min(n, 2)]", "n += 1"),
        (0, "1 + (n > 0) + (n >= 2)", "n += 1"),
        (1, "topped(n)", "n += 1"),
        (9, "10 - max(n, 7)", "n -= 1"),
        ("1 / 2", "2 * min(n, 1.5)", "n += 0.5"),
    ],
)
def test_a_count_that_stops_mattering_has_exact_moments(start, pays, step):
    # There are k passes with chance 2^-(k + 1). They pay 0, 1, and from two passes on 3k - 3.
    topped = "def topped(x):\n    if x > 3:\n        return 3\n    return x"
    result = measure(f"{topped}\nt = 0\nn = {start}\nwhile chance(0.5):\n    t += {pays}\n    {step}", "t")
    assert (result.mean, result.variance) == (F(7, 4), F(1, 4) + F(27, 2) - F(49, 16))


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_a_count_is_stopped_only_where_that_changes_nothing(seed):
    rng = random.Random(seed)
    steps = ["n += 1", "n += roll(d2) == 1", "n += roll([-1, 2])", "n -= 1", "n = 0", "n += 2 * (t > 3)"]
    uses = ["min(n, 2)", "min(n, 3)", "(n > 1)", "(n == 2)", "max(n, -1)", "n % 2", "(t if n < 2 else 1)"]
    script = f"""
t, n, left = 0, 0, 4
while left > 0:
    left -= 1
    n += 1
    if chance(1 / 3):
        {rng.choice(steps)}
    t += {rng.choice(uses)}
t += 100 * {rng.choice(["0", "0", "n", *uses])}"""
    assert chances(measure(script, "t")) == Interpreter({}, 10**4).distributions(script, {"m": "t"})["m"]


def test_a_streak_that_can_be_reset():
    # The streak is k or more just if there are k passes, and the last k all add to it.
    result = measure("t = 0\nwhile chance(0.1):\n    t = 0 if chance(0.1) else t + 1", "t")
    assert (result.mean, result.variance) == (F(9, 91), F(9, 100) / F(91, 100) ** 2)


@pytest.mark.parametrize(
    ("odds", "times", "mean", "variance"),
    [
        ("1 / 5", "2", F(4, 3), F(20, 9)),
        ("1 / 4", "2", F(3, 2), None),
        ("1 / 3", "2", 2, None),
        ("1 / 2", "2", None, None),
        ("2 / 3", "2", None, None),
        ("1 / 2", "-2", None, None),
        ("1 / 2", "roll([-3, 3])", None, None),
        ("1 / 2", "roll([0, 3])", 2, None),
        ("9 / 10", "1 / 2", F(2, 11), F(4, 31) - F(4, 121)),
    ],
)
def test_a_moment_that_diverges_is_never_a_number(odds, times, mean, variance):
    """With chance p of going on, E[pot^k] is (1 − p) / (1 − p·E[times^k]), if p·E|times|^k < 1."""
    result = measure(f"pot = 1\nwhile chance({odds}):\n    pot *= {times}", "pot", SMALL)
    assert (result.mean, result.variance) == (mean, variance)


def test_a_pot_that_diverges_spoils_no_other_name():
    script = "pot, n = 1, 0\nwhile chance(1 / 2):\n    pot *= 3\n    n = n / 2 + 1"
    assert measure(script, "n", SMALL).mean == F(2, 3)
    assert measure(script, "n + pot", SMALL).mean is None


def test_a_multiplier_that_grows_in_an_inner_loop():
    script = """
        win, times, left = 0, 1, 2
        while left > 0:
            while chance(1 / 4):
                win += times
                times += 1
            left += 1 if chance(1 / 8) else -1
    """

    def step(state):
        left, times = state
        yield (left, times + 1), times, 1 / 4
        yield (left + 1, times), 0, 3 / 32
        yield (left - 1, times) if left > 1 else None, 0, 21 / 32

    result = measure(script, "win", LARGER)
    assert (float(result.mean), float(result.variance)) == pytest.approx(moments((2, 1), step), rel=1e-9)


def test_a_multiplier_with_no_top_on_reels():
    game = GROWING | {
        "round": GROWING["round"].replace("sum([screen.win for i in range(times)])", "times * screen.win")
    }
    wager = oddsmith.analyze(oddsmith.load(game, limits=LARGER)).wagers["spin"]
    assert (wager.rtp, wager.hit_frequency) == (F(39775, 48552), HITS)
    assert float(wager.variance) == pytest.approx(80.6755148777169, rel=1e-13)


def test_the_hit_frequency_comes_from_the_spins_that_win_nothing(monkeypatch):
    """Of the 16 screens, 4 win and another 1 gives two more spins. So q = P(no win) = (11 + q^3) / 16."""
    machine = {
        "reels": ["A A K S", "A A Q S"],
        "rows": 1,
        "lines": [[1, 1]],
        "scatter": "S",
        "pays": {"A": {"2": 3}},
    }
    one_pass = (
        '    s = spin(b)\n    win += times * s.win\n    times += 1\n    more = 3 * (count(s, "S") == 2)'
    )
    script = "win, times = 0, 1\n" + SPELLINGS[0].replace("START", "2").replace("PASS", one_pass)
    game = {"round": script, "equipment": {"b": machine}, "wagers": {"w": {"pays": [{"prize": "win"}]}}}
    monkeypatch.setattr(engine, "briefly", lambda _: briefly(1e-12))  # As on a machine too large to list.
    nothing = 0
    for _ in range(60):
        nothing = (11 + nothing**3) / 16
    wager = oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(steps=20_000_000))).wagers["w"]
    assert covers(wager.hit_frequency, 1 - nothing**2, slack=1e-15)


@pytest.mark.parametrize("spelling", [1, 3])
def test_free_spins_with_a_test_at_the_top_or_a_clamp(spelling):
    one_pass = '    s = spin(b)\n    win += s.win\n    more = 5 if count(s, "S") >= 3 else 0'
    machine = {
        "reels": ["A K Q W S K Q A K Q Q J J J 9 9 9 9"] * 3,
        "rows": 2,
        "lines": [[1, 1, 1], [2, 2, 2]],
        "wild": "W",
        "scatter": "S",
        "pays": {symbol: {"3": pay} for symbol, pay in zip("AKQJ9", (50, 20, 9, 5, 2), strict=True)},
    }
    script = "win = 0\n" + SPELLINGS[spelling].replace("START", "5").replace("PASS", one_pass)
    assert measure(script, "win", equipment={"b": machine}).mean == F(21445, 2896)


def test_a_doubling_that_can_bust_keeps_its_sign():
    script = (
        "w = 1\nwhile chance(0.5):\n    w *= 2\n    if w >= 16 and chance(0.5):\n        w = 0\n        break"
    )
    result = oddsmith.analyze({"round": script, "measures": {"m": "min(w, 8)"}})
    assert covers(result.measures["m"].mean, F(13, 6))
    assert result.warnings == ()


def test_a_total_keeps_its_sign_when_the_count_falls_by_more_than_one():
    script = (
        "left, total = 2, 0\nwhile left > 0:\n    total += roll(d2)\n    left += 1 if chance(1 / 10) else -2"
    )
    assert covers(measure(script, "min(total, 2)").mean, 2 - F(9, 20))


def test_the_last_pass_may_differ_from_the_others():
    script = """
        left, win = 3, 0
        while left > 0:
            win += 5 if left == 1 else 1
            left += 1 if chance(1 / 4) else -1
    """
    # A walk from 3 makes 6 passes, and is at 1 for 4/3 of them.
    assert measure(script, "win", LARGER).mean == 6 + 4 * F(4, 3)
    assert measure(script, "min(win, 8)", LARGER).mean == 8 - F(3, 4) ** 3


@pytest.mark.parametrize(
    ("script", "mean"),
    [
        ("x = 1\nwhile chance(1 / 2):\n    x = 1 - x", F(2, 3)),
        ("n, x = 0, 0\nwhile chance(1 / 2):\n    n += 1 - 2 * x\n    x = x == 0\nx = n == 1", F(1, 3)),
        ("x = 0\nwhile chance(1 / 2):\n    x = min(x + 1, 300)", 1 - F(1, 2**300)),
        (
            "x, on = 0, 1\nwhile chance(1 / 2):\n    on = not on\n    if on:\n        x += 1\n"
            "    elif x > 59:\n        break",
            (1 - F(1, 4**60)) / 3,
        ),
    ],
)
def test_names_that_only_seem_to_grow_are_listed_in_full(script, mean):
    result = measure(script, "x")
    assert (result.mean, sum(chances(result).values())) == (mean, 1)


def test_a_start_from_which_nothing_is_gained_leaves_the_other_rows_exact():
    script = "x, step = 0, roll([0, 4])\nwhile chance(1 / 3):\n    x += step"
    assert chances(measure(script, "x"))[4] == F(1, 9)


def test_a_count_that_would_run_away_where_play_never_goes():
    script = "x = 3\nwhile x != 0 and x != 5:\n    x += 1 if chance(2 / 3) else -1"
    assert measure(script, "x == 5").mean == F(28, 31)


def test_a_fault_at_one_value_of_the_count_is_found():
    script = "left = 2\nwhile left > 0:\n    share = 1 / (left - 9)\n    left += 1 if chance(1 / 4) else -1"
    with pytest.raises(oddsmith.GameError, match="division by zero"):
        measure(script, "left")


def test_rows_that_are_exact_stay_so_when_the_rest_are_rounded():
    result = measure("n = 0\nwhile chance(0.9):\n    n += roll(d6)", "n", SMALL)
    rows = chances(result)
    assert (rows[0], rows[1]) == (F(1, 10), F(9, 600))
    assert enclosure(rows[200]).low < enclosure(rows[200]).high


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_the_best_of_several_dice(seed):
    rng = random.Random(seed)
    faces, dice, end = rng.choices(range(-4, 9), k=4), rng.randint(1, 4), rng.choice(["highest", "lowest"])
    kept, truth = rng.randint(0, 5), defaultdict(F)
    for shown in product(faces, repeat=dice):
        truth[sum(sorted(shown, reverse=end == "highest")[:kept])] += F(1, 4**dice)
    assert chances(measure(f"x = sum({end}(roll({faces}, {dice}), {kept}))", "x")) == truth
