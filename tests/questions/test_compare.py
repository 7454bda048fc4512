"""Comparing wagers by average and by risk."""

import json
import math
from fractions import Fraction

import pytest

import oddsmith

CHOICES = ["insured", "uninsured"]


def game(**pays):
    wagers = {name: {"stake": 0, "pays": [{"net": net}]} for name, net in pays.items()}
    return {"round": "x = roll(d2)", "wagers": wagers}


def test_the_farmer_insures_though_it_loses_on_average(run):
    command = "compare buffalo-insurance --wager insured --wager uninsured --wealth 200000"
    whole = json.loads(run(*command.split(), "--json").out)
    assert (whole["best_by_average"], whole["best_by_utility"]) == ("uninsured", "insured")
    insured, uninsured = whole["wagers"].values()
    assert (insured["certainty_equivalent"], uninsured["worst_net"]) == (-4000, -150_000)
    assert uninsured["certainty_equivalent"] == pytest.approx(200_000 * (0.25**0.02 - 1), rel=1e-12)
    assert whole["indifference_wealth"] == pytest.approx(324_773.06, abs=0.005)
    assert 'Below a wealth of Rs 324,773.06 the wiser choice is "insured"' in run(*command.split()).out


@pytest.mark.parametrize(
    ("wealth", "wiser"), [(150_000, "insured"), (324_773, "insured"), (324_774, "uninsured")]
)
def test_the_choice_turns_at_that_wealth(wealth, wiser):
    assert oddsmith.compare("buffalo-insurance", wealth=wealth, wager=CHOICES).best_by_utility == wiser


def test_a_tie_is_not_called_a_win():
    assert "equally good" in str(oddsmith.compare("roulette", wealth=100, wager=["red", "odd"]))
    fair = oddsmith.compare(oddsmith.load("buffalo-insurance", premium=3000), wealth=200_000, wager=CHOICES)
    assert (fair.best_by_average, "on average they are equally good" in str(fair)) == ("insured", True)


def test_losing_everything_is_as_bad_as_losing_it_for_sure():
    result = oddsmith.compare("buffalo-insurance", wealth=150_000)
    assert result.wagers["uninsured"].certainty_equivalent == -150_000
    assert (result.indifference_wealth, len(result.table("wagers"))) == (None, 3)


def test_indifference_has_a_formula_for_a_coin():
    """(W + 2)(W − 1) = W² at W = 2. There the tie goes to the better average."""
    result = oddsmith.compare(game(stay=0, toss="2 if x == 1 else -1"), wealth=2)
    assert (result.indifference_wealth, result.best_by_utility) == (pytest.approx(2, rel=1e-14), "toss")


@pytest.mark.parametrize(
    ("other", "note"), [("2 * x - 3", "one is better"), ("x", "one is better"), ("0 * x", "equally good")]
)
def test_no_indifference(other, note):
    result = oddsmith.compare(game(stay=0, toss=other), wealth=10)
    assert (result.indifference_wealth, note in result.notes["indifference_wealth"]) == (None, True)


def test_two_changes_that_are_close_together():
    """W(W + 10)² = (W + 1)²(W + t) has the roots (99 − 2t ± √(9801 − 324t)) / (2t − 36), under 0.1% apart."""
    t, pays = 30.249999, {"even": "[0, 10, 10][x]", "odd": "[1, 1, 30.249999][x]"}
    wagers = {name: {"stake": 0, "pays": [{"net": net}]} for name, net in pays.items()}
    result = oddsmith.compare({"round": "x = roll([0, 1, 2])", "wagers": wagers}, wealth=5)
    assert result.indifference_wealth == pytest.approx((99 - 2 * t - (9801 - 324 * t) ** 0.5) / (2 * t - 36))


def test_bernoullis_price_for_st_petersburg():
    """With nothing else to one's name, prizes of 2, 4, 8... are worth 4."""
    result = oddsmith.compare(oddsmith.load("st-petersburg", price=0, cap=2**200), wealth=Fraction(1, 10**12))
    assert result.wagers["game"].certainty_equivalent == pytest.approx(4, rel=1e-11)


def test_a_wager_with_endless_results():
    script = "tails = 0\nwhile roll(coin) == 'tails':\n    tails += 1"
    result = oddsmith.compare({"round": script, "wagers": {"bet": {"pays": [{"prize": "tails"}]}}}, wealth=3)
    truth = math.exp(sum(math.log(2 + k) / 2 ** (k + 1) for k in range(200))) - 3
    assert float(result.wagers["bet"].certainty_equivalent) == pytest.approx(truth, rel=1e-9)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("buffalo-insurance --wealth 100000", "more than the wealth"),
        ("buffalo-insurance --wealth 0", "above 0"),
        ("buffalo-insurance", "--wealth"),
        ("dice-sum --wealth 5", "no wager"),
    ],
)
def test_a_request_that_makes_no_sense(run, arguments, cause):
    result = run("compare", *arguments.split())
    assert (result.status, cause in result.err) == (2, True)


def test_a_tiny_edge_wins_in_the_end():
    """The wealth is the variance over twice the mean, and the cost of the risk that over twice the wealth."""
    rules = [{"when": "won", "net": 1}, {"net": -1}]
    wagers = {"toss": {"pays": rules}, "stay": {"pays": [{"net": 0}]}}
    result = oddsmith.compare({"round": "won = chance(1/2 + 1 / 10**13)", "wagers": wagers}, wealth=10**26)
    assert result.indifference_wealth == pytest.approx(2.5e12, rel=1e-9)
    assert result.wagers["toss"].risk_premium == pytest.approx(0.5e-26, rel=1e-9, abs=0)
