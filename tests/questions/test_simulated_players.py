"""Simulated players stake and stop by the rules, and their figures are those of what happened."""

import itertools
import math
import operator
import os
import statistics
from fractions import Fraction
from itertools import pairwise

import pytest
from every_path import LEVELS, figures
from helpers import figure, observed
from random_requests import STAKINGS, random_request

import oddsmith

SEEDS = range(3 * int(os.environ.get("ODDSMITH_TEST_SCALE", "1")))


def results_of(game, rounds, players, seed):
    """Each player's nets at the stake. The draws are the same whatever the staking."""
    options = {"bankroll": "none", "staking": "flat", "rounds": rounds, "players": players, "seed": seed}
    rows = oddsmith.simulate(game, **options).table("paths")
    paths = ([row[f"player_{i + 1}"] for row in rows] for i in range(players))
    return [[Fraction(b - a).limit_denominator(1_000) for a, b in pairwise(path)] for path in paths]


def by_hand(nets, worst, stake, bankroll=None, staking="flat", max_bet=None, target=None):
    """One player's wealth after each round that is played, and how play ended."""
    path, doubled = [Fraction(bankroll or 0)], 1
    for net in [*nets, None]:
        bet = stake * doubled if isinstance(staking, str) else staking * path[-1]
        bet = Fraction(bet if max_bet is None else min(bet, max_bet))
        if target is not None and path[-1] >= target:
            return path, "target"
        if bankroll is not None and (path[-1] <= 0 or path[-1] + bet / stake * worst < 0):
            return path, "ruin"
        if net is not None:
            path.append(path[-1] + bet / stake * net)
            doubled = 1 if staking != "martingale" or net > 0 else doubled * (2 if net else 1)
    return path, "time"


def figures_by_hand(ends, players):
    nets, fates = [path[-1] - path[0] for path, _ in ends], [fate for _, fate in ends]
    tables = [nets[first : first + players] for first in range(0, len(nets), players)]
    house, start = sorted(-sum(table) for table in tables), ends[0][0][0]

    def share(truths):
        return statistics.mean(map(Fraction, truths))

    def quantile(rising, level):
        return next(x for rank, x in enumerate(rising, 1) if rank >= Fraction(level) * len(rising))

    return {
        "player.mean_net": statistics.mean(nets),
        "player.sd_net": statistics.pstdev(nets),
        "player.p_ahead": share(net > 0 for net in nets),
        "player.p_even": share(net == 0 for net in nets),
        "player.p_behind": share(net < 0 for net in nets),
        "player.p_target": share(fate == "target" for fate in fates),
        "player.p_ruin": share(fate == "ruin" for fate in fates),
        "player.median_wealth": start + quantile(sorted(nets), "0.5"),
        "player.p_beats_pool": share(net > (players - 1) * start for net in nets),
        "house.mean_net": statistics.mean(house),
        "house.p_loses": share(net < 0 for net in house),
        "house.p_all_players_lose": share(max(table) < 0 for table in tables),
        "house.p_any_beats_pool": share(max(table) > (players - 1) * start for table in tables),
        **{f"player.quantiles.{level}": quantile(sorted(nets), level) for level in LEVELS},
        **{f"house.quantiles.{level}": quantile(house, level) for level in LEVELS},
    }


def assert_as_by_hand(game, worst, stake, options, rules, repeats=40):
    players, rounds = options["players"], options["rounds"]
    rules = {name: rule for name, rule in rules.items() if name not in ("players", "rounds")}
    ends = [by_hand(nets, worst, stake, **rules) for nets in results_of(game, rounds, players * repeats, 5)]
    result = oddsmith.simulate(game, **options, repeats=repeats, seed=5)
    assert result.rounds_played == sum(len(path) - 1 for path, _ in ends)
    for name, truth in figures_by_hand(ends, players).items():
        if isinstance(found := figure(result, name), oddsmith.Approximate):
            assert found.low <= truth <= found.high, name
        elif found is not None:
            assert abs(Fraction(found) - Fraction(truth)) <= abs(truth) / 10**9, name
    rows = result.table("paths")
    for player, (path, _) in enumerate(ends[:players], 1):
        padded = path + path[-1:] * (rounds + 1 - len(path))
        assert [row[f"player_{player}"] for row in rows] == pytest.approx(padded, rel=1e-10, abs=1e-11)
    return result


@pytest.mark.parametrize("staking", STAKINGS)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_wagers(seed, staking):
    nets, stake, options, rules = random_request(seed, staking)
    result = assert_as_by_hand(oddsmith.bet(nets, stake), min(nets), stake, options, rules)
    truths = figures(nets, stake, **rules)
    assert [name for name, truth in truths.items() if (truth is None) != (figure(result, name) is None)] == []


@pytest.mark.parametrize(
    ("nets", "rules"),
    [
        ({2: "1/2", -1: "1/2"}, {"staking": Fraction(1, 2)}),
        ({2: "1/2", -1: "1/2"}, {"staking": Fraction(1, 2), "target": 80}),
        ({"1/4": "1/3", "-1/5": "1/3", 0: "1/3"}, {"staking": 1, "target": Fraction(125, 8)}),
        ({1: "1/2", -1: "1/2"}, {"staking": 1, "max_bet": 3, "target": 16}),
        ({1: "1/2", -1: "1/2"}, {"staking": Fraction(1, 3), "max_bet": Fraction(10, 3)}),
    ],
)
def test_wealths_that_tie_are_seen_to(nets, rules):
    rules |= {"bankroll": 10, "players": 2, "rounds": 8}
    result = assert_as_by_hand(oddsmith.bet(nets), min(map(Fraction, nets)), 1, rules, rules, repeats=200)
    assert (result.player.p_even > 0.02, result.warnings) == (True, ())


def test_a_near_miss_is_not_taken_for_a_tie():
    game = oddsmith.bet({1: "1/2", -1: "1/2"})
    result = oddsmith.simulate(game, rounds=2, bankroll=1, staking="1e-8", repeats=400, seed=1)
    assert result.player.p_even == 0
    ahead = sum(min(nets) > 0 for nets in results_of(game, 2, 400, 1))  # A win and a loss leave 1 - 1e-16.
    low, high = result.player.bounds["p_ahead"]
    assert (low <= Fraction(ahead, 400) <= high, result.player.p_ahead, result.player.p_ruin) == (
        True,
        None,
        0,
    )
    assert "within rounding" in result.warnings[0]


def test_a_martingale_outgrows_64_bits_and_stays_exact():
    game, rules = oddsmith.bet({35: "1/38", -1: "37/38"}), {"staking": "martingale"}
    ends = [by_hand(nets, -1, 1, **rules) for nets in results_of(game, 300, 20, 5)]
    result = oddsmith.simulate(game, rounds=300, players=20, seed=5, exact=True, **rules)
    assert result.player.mean_net == statistics.mean(path[-1] for path, _ in ends)
    assert abs(result.player.mean_net) > 2**80
    assert "64 bits" in result.warnings[0]


def test_nets_with_a_fine_common_unit_stay_exact():
    game = {"round": "n = roll(d20)", "wagers": {"share": {"pays": [{"prize": "7 / n"}]}}}
    result = oddsmith.simulate(game, rounds=3_000, seed=1, exact=True)
    assert result.player.mean_net == sum(row.net * row.count for row in result.wagers["share"].distribution)
    assert result.player.mean_net.denominator % (17 * 19) == 0


SHARED_POT = {Fraction(99, winners) - 1: Fraction(1, 120) for winners in range(40, 100)} | {
    -1: Fraction(1, 2)
}


@pytest.mark.parametrize("staking", ["flat", "martingale"])
@pytest.mark.parametrize(
    "stops", [{}, {"bankroll": 6, "target": 9}, {"bankroll": 9, "max_bet": Fraction(5, 2)}]
)
@pytest.mark.slow
def test_nets_with_no_common_unit_are_rounded_within_bounds(staking, stops):
    options = {"rounds": 20, "players": 3, "staking": staking, **stops}
    result = assert_as_by_hand(oddsmith.bet(SHARED_POT), -1, 1, options, options)
    assert not [warning for warning in result.warnings if "evaluator" in warning]


def test_rounded_nets_add_up_over_a_long_run():
    game = {
        "round": "t, r = roll(d100), roll(d100)",
        "wagers": {"it": {"pays": [{"net": "99 / t - 1 if r <= t else -1"}]}},
    }
    result = oddsmith.simulate(game, rounds=3e6, seed=1)
    total = sum(row.net * row.count for row in result.wagers["it"].distribution)
    assert (result.player.mean_net, result.warnings) == (pytest.approx(total, rel=1e-9), ())
    assert result.analysis.wagers["it"].house_edge == Fraction(1, 100)


def test_rounded_nets_that_tie_are_even():
    nets = {
        Fraction(1, 97): "1/2",
        Fraction(-1, 97): "49/100",
        Fraction(-1, 10**9 + 7): "1/200",
        100: "1/200",
    }
    result = oddsmith.simulate(oddsmith.bet(nets), rounds=2, repeats=20_000, seed=1)
    assert result.player.p_even == pytest.approx(2 * 0.5 * 0.49, abs=0.02)
    assert "within rounding" in result.warnings[0]


@pytest.mark.parametrize("bankroll", [300, 3_000_000])
def test_losing_nearly_all_under_a_table_limit(bankroll):
    options = {"rounds": bankroll - 2, "bankroll": bankroll, "staking": "all", "max_bet": 1}
    wealth = oddsmith.simulate(oddsmith.bet({-1: 1}), **options).player.mean_wealth
    assert wealth == 2 if bankroll == 300 else wealth.low < 2 < wealth.high < 2.01


def test_players_who_never_bet_end_even():
    result = oddsmith.simulate("die-stall", bankroll=7, players=3, repeats=2, staking="kelly")
    assert (result.player.mean_net, result.player.p_even, result.forecast.player.p_even) == (0, 1, 1)


def test_wealth_far_outside_a_floats_range():
    result = oddsmith.simulate("coin-toss", rounds=1_000_000, players=1, seed=1)
    heads, tails, _ = (pay.count for pay in result.wagers["toss"].pays)
    size, exponent = result.player.notes["mean_wealth"].split("e")
    assert math.log10(float(size)) + int(exponent) == pytest.approx(
        1 + heads * math.log10(1.5) + tails * math.log10(0.6), abs=0.003
    )


def test_gamblers_ruin_with_no_horizon():
    """From 3 to 10 at even money: the chance is 3/10, and play lasts 3 × 7 rounds on average."""
    result = oddsmith.simulate("even-money", rounds="inf", bankroll=3, target=10, repeats=200_000, seed=1)
    assert result.player.p_target == pytest.approx(0.3, abs=0.005)
    assert result.rounds_played / 200_000 == pytest.approx(21, abs=0.25)


def test_the_coin_toss():
    result = oddsmith.simulate("coin-toss", repeats=100_000, seed=1)
    assert result.player.p_ahead == pytest.approx(0.1356, abs=0.0018)
    assert result.house.p_loses == pytest.approx(0.417, abs=0.008)
    assert result.player.median_wealth == pytest.approx(10 * 0.9**50)


@pytest.mark.parametrize("staking", ["flat", "25%"])
def test_too_many_endings_are_binned_within_their_bounds(staking, monkeypatch):
    options = {"rounds": 30, "bankroll": 50, "staking": staking, "players": 3, "repeats": 500, "seed": 1}
    game = oddsmith.load("plinko", limits=oddsmith.Limits(steps=1e6))
    whole = oddsmith.simulate(game, **options)
    monkeypatch.setattr("oddsmith.sampling.histograms.MOST_BINS", 50)
    binned = oddsmith.simulate(game, **options)
    for name in ["player.mean_net", "player.sd_net", "player.median_wealth", "house.quantiles.0.25"]:
        side, key = name.split(".", 1)
        ends = figure(binned, name) or getattr(binned, side).bounds[key]
        assert ends.low <= figure(whole, name) <= ends.high
    assert (binned.player.p_ahead, binned.house.p_loses) == (whole.player.p_ahead, whole.house.p_loses)
    monkeypatch.setattr("oddsmith.sampling.scheduler._GROWTH", 1)
    assert observed(oddsmith.simulate(game, **options)) == observed(binned)


SLOW, TOO_FEW = 50_000, 1_000
"""Limits on steps under which the next game can be counted but not quickly, and cannot be counted."""


def with_a_rare_loss(rule, steps):
    """The worst result comes once in 900 rounds."""
    script = "a = roll(d30)\nb = roll(d30)\nresult = -4 if a * b == 900 else -1 if a * b % 2 else 1"
    game = {"round": script, "wagers": {"it": {"pays": [rule]}}}
    return oddsmith.load(game, limits=oddsmith.Limits(steps=steps))


@pytest.mark.parametrize(
    ("rule", "steps"), [("result", SLOW), ("max(result, -4)", SLOW), ("max(result, -4)", TOO_FEW)]
)
def test_a_bankroll_must_cover_a_loss_too_rare_to_come_up(rule, steps):
    result = oddsmith.simulate(
        with_a_rare_loss({"net": rule}, steps), rounds=5, bankroll=3, repeats=9, seed=1
    )
    assert (result.analysis, result.player.p_ruin, result.rounds_played) == (None, 1, 0)


@pytest.mark.parametrize("rule", [{"net": "result"}, {"prize": "2 * result"}])
def test_a_worst_result_that_cannot_be_known_is_not_guessed(rule):
    game = with_a_rare_loss(rule, TOO_FEW)
    with pytest.raises(oddsmith.UsageError, match="must cover the worst result"):
        oddsmith.simulate(game, rounds=50, bankroll=30, seed=1)
    assert oddsmith.simulate(game, rounds=50, seed=1).rounds_played == 50


@pytest.mark.parametrize("rule", [{"prize": "max(result, 0)"}, {"net": "max(result, 0) - 1"}])
def test_a_prize_that_varies_costs_at_most_the_stake(rule):
    """Nothing is ever won, and a quarter of the rounds are lost."""
    result = oddsmith.simulate(with_a_rare_loss(rule, TOO_FEW), rounds=200, bankroll=3, repeats=9, seed=1)
    assert (result.analysis, result.player.mean_net, result.warnings) == (None, -3, ())


def test_several_players_are_said_to_draw_separately():
    one, three = (str(oddsmith.simulate(oddsmith.bet({-1: 1}), players=count)) for count in (1, 3))
    assert ("the player lost" in one, "separately" in one) == (True, False)
    assert ("the players lost" in three, "draws separately, from full equipment" in three) == (True, True)


@pytest.mark.parametrize("gain", [Fraction("1.1600000000000001"), 3 * 10**9])
def test_the_drawdown_of_a_share_is_that_of_some_path(gain):
    """With a third of 300 staked, one loss is a fall of just 100. The larger gain overflows a word."""
    falls = []
    for path in itertools.product([1 + Fraction(gain, 3), Fraction(2, 3)], repeat=4):
        wealths = list(itertools.accumulate(path, operator.mul, initial=300))
        falls.append(max(map(operator.sub, itertools.accumulate(wealths, max), wealths)))
    play = {"rounds": 4, "bankroll": 300, "staking": "1/3", "repeats": 400, "seed": 1}
    tracks = oddsmith.simulate(
        oddsmith.bet({gain: 1, -1: 1}), track=["drawdown", "drawdown == 100"], **play
    ).tracks
    seen = {f"{float(row.value):.9g}" for row in tracks["drawdown"].distribution}
    assert seen == {f"{float(fall):.9g}" for fall in falls}
    assert float(tracks["drawdown == 100"].mean) == pytest.approx(falls.count(100) / len(falls), abs=0.05)


def test_a_long_share_with_a_drawdown_does_not_compound_its_digits():
    game = oddsmith.bet({2.16 - 1: 1, -1: 1})
    played = oddsmith.simulate(game, rounds=400, bankroll=1000, staking="kelly", track="drawdown", seed=1)
    assert played.tracks["drawdown"].mean > 60
