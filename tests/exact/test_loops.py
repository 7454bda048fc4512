"""Loops without a bound, against closed forms and plain recurrences."""

from collections import defaultdict
from fractions import Fraction as F  # noqa: N817
from itertools import product

import pytest
from brute_force import Interpreter
from helpers import DECK, chances, covers, measure, wager

import oddsmith

TOSSES = "tosses = 1\nwhile roll(coin) == 'tails':\n    tosses += 1"
DOUBLING = "pot = 2\nwhile roll(coin) == 'tails':\n    pot *= 2"
OPEN_ENDED = """
def open_ended(sides):
    total = 0
    while True:
        face = roll(range(1, sides + 1))
        total += face
        if face < sides:
            return total
"""
FREE_GAMES = """
left, win = 1, 0
while left > 0:
    result = roll(machine)
    win += 0 if result == "miss" else 2
    left += 2 if result == "bonus" else -1
"""
MACHINE = {"equipment": {"machine": {"faces": {"miss": 7, "hit": 2, "bonus": 1}}}}


def at_least(total, sides):
    """The chance that an open-ended die reaches `total`."""
    tops, rest = divmod(total - 1, sides)
    return F(sides - rest, sides ** (tops + 1))


def test_a_count_of_passes():
    result = measure(TOSSES, "tosses")
    assert (result.mean, result.variance, result.median) == (2, 2, 1)
    assert chances(result) == {n: F(1, 2**n) for n in range(1, 41)}
    assert result.unresolved == F(1, 2**40) < F(1, 10**12)
    assert result.outcomes is None


def test_gamblers_ruin():
    script = "purse, rounds = 3, 0\nwhile 0 < purse < 10:\n    purse += roll([-1, 1])\n    rounds += 1"
    assert chances(measure(script, "purse")) == {0: F(7, 10), 10: F(3, 10)}
    assert measure(script, "rounds").mean == 3 * 7


def test_two_tallies_keep_their_covariance():
    script = "a, b = 0, 0\nwhile chance(1 / 2):\n    a += 1\n    b += roll(d2)"
    # b − 3a/2 is a sum of a geometric number (mean 1) of steps of ±1/2.
    result = measure(script, "b - 3 * a / 2")
    assert (result.mean, result.variance) == (0, F(1, 4))


def test_the_throws_of_a_craps_shooter():
    """Nested loops. The published mean is 1671/196."""
    script = """
        throws, out = 0, False
        while not out:
            point = sum(roll(d6, 2))
            throws += 1
            if point in (4, 5, 6, 8, 9, 10):
                total = 0
                while total not in (point, 7):
                    total = sum(roll(d6, 2))
                    throws += 1
                out = total == 7
    """
    limits = oddsmith.Limits(steps=5_000_000)  # The listing may stop short; the mean may not.
    assert measure(script, "throws", limits).mean == F(1671, 196)


def test_a_tally_that_is_added_to_only_once_is_exact():
    script = "bonus, face = 0, 1\nwhile face < 5:\n    face = roll(d6)\n    bonus += face == 6"
    assert chances(measure(script, "bonus")) == {0: F(1, 2), 1: F(1, 2)}


def test_a_long_finite_loop_is_exact():
    script = "n = 0\nwhile n < 3000 and roll(d6) != 6:\n    n += 1"
    assert measure(script, "n").mean == 5 * (1 - F(5, 6) ** 3000)


def test_a_name_that_is_only_copied_is_not_a_tally():
    script = "g = roll(d2, 1)\nwhile chance(1 / 2):\n    g = g"
    assert measure(script, "sum(g)").mean == F(3, 2)


@pytest.mark.parametrize(
    "when", ["win > 0", "win", "win != 0", "win >= 2", "not win < 1", "win > 0 and stake > 0"]
)
def test_a_rule_that_leaves_the_net_linear(when):
    script = "win = 0\nwhile chance(1 / 2):\n    win += roll([0, 2])"
    result = wager(script, [{"when": when, "prize": "win"}])
    assert (result.expected_value, result.variance) == (0, 3)
    assert covers(result.hit_frequency, F(1, 3))


def test_free_games_that_retrigger():
    # The total T is 0, 2, or 2 plus three copies of T.
    mean = F(6, 10) / (1 - F(3, 10))
    square = (F(12, 10) + F(1, 10) * (12 * mean + 6 * mean**2)) / (1 - F(3, 10))
    result = wager(FREE_GAMES, [{"when": "win > 0", "prize": "win"}], MACHINE)
    assert (result.rtp, result.variance) == (mean, square - mean**2)
    assert (result.best_net, result.worst_net) == (None, -1)


def test_free_games_counted_upwards():
    script = (
        "due, played = 5, 0\nwhile played < due:\n    played += 1\n    if chance(1 / 10):\n        due += 5"
    )
    assert measure(script, "played").mean == 10


@pytest.mark.parametrize(
    ("test", "step", "last"),
    [("n >= 2", "1 if chance(0.1) else -1", 1), ("n < 9", "-1 if chance(0.1) else 1", 9)],
)
def test_the_count_ends_on_a_known_value(test, step, last):
    assert chances(measure(f"n = 4\nwhile {test}:\n    n += {step}", "n")) == {last: 1}


def test_a_cap_on_a_tally():
    assert chances(measure(FREE_GAMES, "min(win, 3)", **MACHINE)) == {
        0: F(7, 10),
        2: F(2, 10) + F(1, 10) * F(7, 10) ** 3,
        3: F(1, 10) * (1 - F(7, 10) ** 3),
    }


def test_the_better_of_two_open_ended_dice():
    script = OPEN_ENDED + "best = max(open_ended(8), open_ended(6))"
    reaches = [1 - (1 - at_least(n, 8)) * (1 - at_least(n, 6)) for n in range(1, 600)]
    assert covers(measure(script, "best").mean, sum(reaches), slack=F(1, 10**60))
    assert measure(script, "best >= 8").mean == reaches[7]
    assert covers(measure(script, "best >= 400").mean, reaches[399])


def test_a_branch_on_two_endless_totals():
    script = OPEN_ENDED + "x = 0\nif open_ended(6) > open_ended(6):\n    x = roll(d2)"
    tie = 5 * F(1, 36) / (1 - F(1, 36))
    assert covers(measure(script, "x").mean, (1 - tie) / 2 * F(3, 2))


@pytest.mark.parametrize(("script", "pot"), [(TOSSES, "2 ** tosses"), (DOUBLING, "pot")])
def test_st_petersburg(script, pot):
    uncapped = measure(script, pot)
    assert uncapped.mean is None
    assert "infinite" in uncapped.notes["mean"]
    assert uncapped.median == 2
    assert measure(script, f"min({pot}, 2 ** 60)").mean == 61


def test_a_loop_that_runs_long_is_listed_with_bounds():
    result = measure("n = 1\nwhile not chance(1 / 100):\n    n += 1", "n")
    assert (result.mean, result.variance, result.median) == (100, 9900, 69)
    assert result.unresolved < F(1, 10**12)
    row = result.distribution[1999]
    assert row.probability.low <= F(99, 100) ** 1999 / 100 <= row.probability.high


def test_a_chain_too_large_to_solve_has_bounds_and_a_warning():
    script = "purse = 2\nwhile 0 < purse < 60:\n    purse += 1 if chance(1 / 4) else -1"
    game = oddsmith.load({"round": script, "measures": {"m": "purse == 0"}}, limits=oddsmith.Limits(cycle=10))
    result = oddsmith.analyze(game, exact=True)
    assert covers(result.measures["m"].mean, 1 - F(3**2 - 1, 3**60 - 1))
    assert "cycle" in result.warnings[0]


def test_dealing_until_a_queen():
    script = "n = 1\nrank = deal(deck).rank\nwhile rank != 12:\n    rank = deal(deck).rank\n    n += 1"
    assert measure(script, "n", equipment=DECK).mean == F(53, 5)


@pytest.mark.parametrize(
    "script",
    [
        "x = roll(d6)\nwhile x == 6:\n    pass",
        "x = 1\nwhile True:\n    x = roll(d6)",
        "x = 1\nwhile x != 3:\n    x = roll([3, 4]) if x == 1 else 4",
        "x = 1\nwhile x > 0:\n    x += roll([-1, 2])",
        "x = 1\nwhile x > 0:\n    x += roll([-1, 1])",
        "x = 1\nwhile x > 0:\n    x += roll([-2, 3])",
        "def f(y):\n    while y:\n        pass\n    return y\nx = f(roll(d2))",
    ],
)
def test_a_loop_that_may_not_end_is_refused_even_if_nothing_depends_on_it(script):
    with pytest.raises(oddsmith.OddsmithError, match="loop"):
        measure(script, "x")
    if "def" not in script:
        with pytest.raises(oddsmith.OddsmithError, match="loop"):
            measure(script, "1")


def capped_mean(pays, more, start, cap):
    """E[min(win, cap)] in floats, spin by spin. `more` has the chance of each change in the spins left."""
    going, mean = {(start, 0): 1.0}, 0.0
    while sum(going.values()) > 1e-15:
        following = defaultdict(float)
        for ((left, win), p), pay, (change, q) in product(going.items(), pays, more.items()):
            if win + pay >= cap or not left + change:
                mean += min(win + pay, cap) * p * q / len(pays)
            else:
                following[left + change, win + pay] += p * q / len(pays)
        going = following
    return mean


@pytest.mark.parametrize(
    ("start", "step", "more"),
    [
        (10, "left += 4 if chance(1 / 20) else -1", {4: 1 / 20, -1: 19 / 20}),
        (1, "left = chance(19 / 20)", {0: 19 / 20, -1: 1 / 20}),
    ],
)
def test_a_cap_on_a_win_with_many_values(start, step, more):
    pays = [0, 0, 1, 2, 5, 10, 50]
    script = f"win, left = 0, {start}\nwhile left > 0:\n    win += roll({pays})\n    {step}"
    result = measure(script, "min(win, 120)", oddsmith.Limits(steps=20_000_000))
    assert isinstance(result.mean, oddsmith.Approximate)
    assert covers(result.mean, F(capped_mean(pays, more, start, 120)), slack=F(1, 10**10))
    assert result.unresolved < F(1, 10**12)


@pytest.mark.parametrize(
    ("head", "tail", "mean"),
    [
        ("while True:", "if left == 0:\n        break", F(30, 7)),
        ("while True:", "if left <= 0 or not bonus + 1:\n        break", F(30, 7)),
        ("while bonus and left >= 1:", "pass", F(15, 7)),
        ("while not left < 1:", "pass", F(30, 7)),
    ],
)
def test_spellings_of_a_count_of_passes_left(head, tail, mean):
    body = "win += roll([0, 0, 3])\n    left += 2 if chance(1 / 10) else -1"
    assert (
        measure(f"win, left, bonus = 0, 3, chance(1 / 2)\n{head}\n    {body}\n    {tail}", "win").mean == mean
    )


def test_a_tally_added_to_on_one_side_of_a_condition():
    script = "t = 0\nwhile chance(1 / 2):\n    t = t + roll(d6) if chance(1 / 2) else t"
    assert measure(script, "t").mean == F(7, 4)


@pytest.mark.parametrize("line", ["x = 1 / (tosses - 70)", "x = range(70)[tosses]", "x = deal(deck, tosses)"])
def test_a_fault_past_the_first_cutoff_is_found(line):
    with pytest.raises(oddsmith.GameError):
        measure(f"{TOSSES}\n{line}", "tosses", equipment=DECK)


def test_what_could_not_be_settled_gets_a_warning():
    (warning,) = oddsmith.analyze(
        {"round": TOSSES + "\nx = 1 / (tosses - 5000)", "measures": {"m": 1}}
    ).warnings
    assert "may go wrong" in warning
    game = {"round": "n = 0\nwhile chance(0.999):\n    n += 1", "measures": {"n": "n"}}
    result = oddsmith.analyze(oddsmith.load(game, limits=oddsmith.Limits(loop_states=100, rows=100)))
    assert (result.measures["n"].mean, "leaves out a chance of 0.90" in result.warnings[0]) == (999, True)


@pytest.mark.parametrize(
    "step", ["left += 1 if chance(1 / 8) else -1", "left = roll([0, 0, 1, 2]) * (left != 2 or chance(1 / 2))"]
)
def test_rounded_rows_cover_the_true_ones(step):
    """With little work allowed, a tally is listed with weights that are rounded down."""
    script = f"win, left = 0, 2\nwhile left > 0:\n    win += roll([0, 1 / 2, 3, 7])\n    {step}"
    truth = Interpreter({}, most_runs=10**6).distributions(
        script.replace("left > 0", "left > 0 and win < 8"), {"m": "win"}
    )["m"]
    result = measure(script, "win", oddsmith.Limits(steps=1_000_000))
    rows = [row for row in result.distribution if row.value < 8]
    assert {row.value for row in rows} == {value for value in truth if value < 8}
    for row in rows:
        assert row.probability.low - F(1, 10**16) <= truth[row.value] <= row.probability.high
        assert row.probability.high - row.probability.low < F(1, 10**12)
