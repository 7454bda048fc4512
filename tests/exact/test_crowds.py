"""Counts among too many trials to count in full."""

from fractions import Fraction as F  # noqa: N817
from itertools import product
from math import comb, exp, factorial, log1p, prod

import pytest
from helpers import covers, measure, wager

import oddsmith
from oddsmith.probability.likely_counts import likely_counts

COMBOS, SOLD = 175_711_536, 651_915_940
LOTTERY = {
    "params": {"combos": COMBOS, "sold": SOLD},
    "equipment": {"ticket": {"faces": {"hit": 1, "second": 2, "miss": "combos - 3"}}},
}
P = F(1, COMBOS)
NONE_HIT = exp(SOLD * log1p(-1 / COMBOS))


@pytest.mark.parametrize(("trials", "weights"), [(0, [1, 1]), (300, [1, 50]), (200, [7, 3]), (40, [1, 2, 9])])
@pytest.mark.parametrize("bits", [8, 60])
def test_each_listed_chance_is_a_close_lower_bound(trials, weights, bits):
    found = likely_counts(trials, weights, bits)
    for first in product(range(trials + 1), repeat=len(weights) - 1):
        if (last := trials - sum(first)) >= 0:
            counts = (*first, last)
            ways = prod(F(w**k, factorial(k)) for w, k in zip(weights, counts, strict=True)) * factorial(
                trials
            )
            assert 0 <= ways / sum(weights) ** trials * 2**bits - found.get(counts, 0) < len(weights) + 1


def test_a_shared_jackpot():
    """It was published as 0.3560. One's share is on average (1 − (1 − p)^n) / np, among n tickets in all."""
    script = 'won = chance(1 / combos)\nothers = count(roll(ticket, sold - 1), "hit")'
    rtp = wager(script, [{"when": "won", "prize": "640000000 * 0.3717 / (1 + others)"}], LOTTERY).rtp
    assert covers(rtp, 640_000_000 * 0.3717 * (1 - NONE_HIT) / SOLD, 1e-14)
    assert f"{rtp:.4f}" == "0.3560"


@pytest.mark.parametrize(
    "script",
    [
        "x = count(roll(ticket, sold), 'hit')",
        "x = sum(t == 'hit' for t in roll(ticket, sold))",
        "pool = roll(ticket, sold)\nwinners = [t for t in pool if t == 'hit']\nx = len(winners)",
        "pool = roll(ticket, sold)\nx = len(pool) - count(pool, 'miss') - count(pool, 'second')",
        "x = count(join(roll(ticket, sold - 10**8), roll(ticket, 10**8)), 'hit')",
        "x = sum(chance(1 / combos) for _ in range(sold))",
        "x = len([1 for _ in range(sold) if chance(1 / combos)])",
        "def wins():\n    return roll(ticket) == 'hit'\nx = sum(roll(wins, sold))",
    ],
)
def test_each_spelling_has_exact_moments_and_bounded_chances(script):
    found = measure(script, "x", **LOTTERY)
    assert (found.mean, found.variance) == (SOLD * P, SOLD * P * (1 - P))
    for row in found.distribution[:20]:
        chance = comb(SOLD, int(row.value)) * F(1, COMBOS - 1) ** row.value * NONE_HIT
        assert covers(row.probability, chance, 1e-14 * chance)
    assert found.unresolved < 1e-30


@pytest.mark.parametrize(
    ("expression", "mean"),
    [
        ("'hit' in pool", 1 - NONE_HIT),
        ("max(t == 'hit' for t in pool)", 1 - NONE_HIT),
        ("sum(highest([t == 'hit' for t in pool], 1))", 1 - NONE_HIT),
        ("count(pool, 'hit') ** 2", SOLD * P * (1 - P) + (SOLD * P) ** 2),
        ("count(pool, 'hit') * count(pool, 'second')", SOLD * (SOLD - 1) * P * 2 * P),
        ("n * (1 / n) if n > 0 else 0", 1 - NONE_HIT),
    ],
)
def test_other_figures_have_tight_bounds(expression, mean):
    script = "pool = roll(ticket, sold)\nn = count(pool, 'hit')"
    assert covers(measure(script, expression, **LOTTERY).mean, mean, 1e-14)


WINNERS = "n = count(roll(ticket, 10**9), 'hit')\n"
RAFFLE = {"equipment": {"ticket": {"faces": {"hit": 1, "second": 1, "miss": 10**6}}}}
"""A thousand of each prize are expected, so counts under 500 or over 1,600 are never listed."""


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (WINNERS + "x = 1000 / n", "by zero"),
        (WINNERS + "x = 1 / (n - 77)", "by zero"),
        (WINNERS + "x = 1\nunused = 5 % n", "by zero"),
        (WINNERS + "x = ([1] * 2000)[n]", "2,?000"),
        ("def share():\n    " + WINNERS + "    return 1 // n\nx = sum(roll(share, 2))", "by zero"),
        ("x = 1 / (6 * 10**9 - sum(roll(d6, 10**9)))", "by zero"),
    ],
)
def test_a_fault_among_the_unlisted_results_is_refused(script, words):
    with pytest.raises(oddsmith.GameError, match=words):
        measure(script, "x", **RAFFLE)


def test_so_it_is_with_state():
    with pytest.raises(oddsmith.GameError, match="by zero"):
        measure(WINNERS + "x = 1 / n\nodd = not odd", "x + odd", state={"odd": False}, **RAFFLE)


def test_a_guard_is_enough():
    """The mean of 1/n is 1/m + 1/m² + 2/m³ + ... for a Poisson count with the mean m."""
    found, m = measure(WINNERS + "x = 1 / n if n else 0", "x", **RAFFLE), 10**9 / (10**6 + 2)
    assert float(found.mean) == pytest.approx(1 / m + 1 / m**2 + 2 / m**3, rel=1e-7)


def test_a_crowd_too_wide_to_list_keeps_its_moments():
    found = measure("x = sum(roll(d6, 10**9))", "2 * x + 1")
    assert (found.mean, found.variance, found.unresolved) == (7 * 10**9 + 1, F(35, 3) * 10**9, 1)


@pytest.mark.parametrize(
    "script",
    [
        "x = 0\nfor i in range(3):\n    x += sum(roll(d6, 10**9))",
        "x = i = 0\nwhile i < 3:\n    i += 1\n    x += sum(roll(d6, 10**9))",
        "def total():\n    return sum(roll(d6, 10**9))\nx = sum(roll(total, 3))",
    ],
)
def test_crowds_that_one_line_draws_are_independent(script):
    assert measure(script, "x").variance == F(35, 12) * 3 * 10**9


def test_a_roll_under_the_limit_on_dice_becomes_a_crowd_if_its_fractions_would_not_fit():
    assert measure("x = count(roll(ticket, 90_000), 'hit')", "x", **LOTTERY).mean == 90_000 * P


@pytest.mark.parametrize(
    ("script", "limit"), [("x = sorted(roll(d6, 10**6))[0]", "dice"), ("x = sum(roll(d6, 10**12))", "crowd")]
)
@pytest.mark.parametrize("command", [oddsmith.analyze, oddsmith.simulate])
def test_what_is_still_too_large(script, limit, command):
    with pytest.raises(oddsmith.LimitError, match=f"--limit {limit}="):
        command({"round": script, "measures": {"x": "x"}})


def test_a_roll_under_the_limit_on_dice_becomes_a_crowd_if_it_would_take_too_many_steps():
    raffle = {"equipment": {"ticket": {"faces": {"hit": 1, "miss": 999_999}}}}
    script = "x = 0\nfor sold in [30_000, 20_000]:\n    x += 'hit' in roll(ticket, sold)"
    found = measure(script, "x == 0", oddsmith.Limits(steps=5_000_000), **raffle)
    assert covers(found.mean, exp(50_000 * log1p(-1e-6)), 1e-14)
