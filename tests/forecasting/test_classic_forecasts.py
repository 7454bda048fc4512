"""The many-round figures of the classic problems. Each is published, or follows from a formula here."""

import math
from fractions import Fraction
from functools import cache

import pytest
from helpers import figure
from pytest import approx  # noqa: PT013

import oddsmith

ROULETTE = {"p": "18/37"}


@cache
def coin_toss(**options):
    return oddsmith.forecast("coin-toss", **options)


def binomial_tail(rounds, least, p=Fraction(1, 2)):
    return sum(math.comb(rounds, k) * p**k * (1 - p) ** (rounds - k) for k in range(least, rounds + 1))


def test_the_coin_toss_grows_on_average_while_nearly_everyone_loses():
    player, growth = coin_toss().player, coin_toss().growth
    assert player.mean_wealth == approx(10 * 1.05**100, rel=1e-12) == approx(1315, abs=0.5)
    assert player.median_wealth == approx(10 * 0.9**50, rel=1e-12) == approx(0.05, abs=0.005)
    assert player.p_ahead == approx(binomial_tail(100, 56), rel=1e-12) == approx(0.136, abs=0.0005)
    assert (growth.arithmetic_mean, growth.kelly_fraction) == (1.05, 0.25)
    assert (growth.geometric_mean, growth.rate) == approx((math.sqrt(0.9), math.log(0.9) / 2), rel=1e-12)
    assert growth.kelly_rate == approx(math.log(1.125 * 0.9) / 2, rel=1e-12)
    assert "part ways" in str(coin_toss())


def test_the_heads_that_are_needed():
    needed, normal = coin_toss().thresholds, coin_toss().normal
    assert needed.ahead == approx(100 * math.log(1 / 0.6) / math.log(2.5), rel=1e-12)
    assert needed.beats_pool == approx(needed.ahead + math.log(10) / math.log(2.5), rel=1e-12)
    assert (needed.wins_to_be_ahead, needed.wins_to_beat_pool) == (56, 59)
    assert (normal.mean_wins, normal.sd_wins) == (50, 5)
    assert (normal.p_ahead, normal.p_beats_pool) == approx((0.12510097, 0.04922170), rel=1e-6)


def test_winning_it_all_is_three_different_chances():
    one, house = binomial_tail(100, 59), coin_toss().house
    assert coin_toss().player.p_beats_pool == approx(one, rel=1e-12) == approx(0.044, abs=0.0005)
    assert house.p_any_beats_pool == approx(1 - (1 - one) ** 10, rel=1e-12) == approx(0.364, abs=0.0005)
    assert house.p_all_players_lose == approx((1 - binomial_tail(100, 56)) ** 10, rel=1e-12)


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ({}, 0.41697, 0.41718),
        ({"players": 100}, 0.93458, 0.93479),
        ({"players": 100, "rounds": 500}, 0.12633, 0.12655),
    ],
)
def test_the_host_of_the_coin_toss_loses(options, low, high):
    result = coin_toss(**options)
    assert low < float(result.house.p_loses) < high
    assert result.house.p_loses.high - result.house.p_loses.low <= 2 * result.error_bound <= 2e-4


def test_staking_a_quarter_makes_the_coin_toss_good():
    player = coin_toss(staking="25%", players=1).player
    assert player.p_ahead == approx(binomial_tail(100, 48), rel=1e-12) == approx(0.691350293205374)
    assert player.median_wealth == approx(10 * (1.125 * 0.9) ** 50, rel=1e-12)
    assert coin_toss(staking="kelly", players=1).player == player


def test_where_the_mean_and_the_median_break_even():
    def player(win, lose):
        return oddsmith.forecast(oddsmith.load("coin-toss", win=win, lose=lose), players=1).player

    assert player(1.3, 0.7).mean_net == 0 > player(1.3, 0.7).median_net
    assert player(1.25, 0.8).median_net == 0 < player(1.25, 0.8).mean_net


def test_a_biased_coin_weights_the_geometric_mean():
    growth = oddsmith.forecast(oddsmith.load("coin-toss", heads=0.7), players=1).growth
    assert growth.geometric_mean == approx(1.5**0.7 * 0.6**0.3, rel=1e-12)


def test_nine_in_ten_at_the_die_stall():
    result = oddsmith.forecast("die-stall", rounds=1000)
    assert [result.player.quantiles[level] for level in ("0.05", "0.5", "0.95")] == [-2650, -1650, -700]
    assert result.player.p_ahead == approx(binomial_tail(1000, 201, Fraction(1, 6)), rel=1e-12)
    assert "Nine players in ten end between Rs 700 and Rs 2,650 down." in str(result)


@pytest.mark.parametrize(("farmers", "published"), [(100, "32%"), (1000, "7.6%"), (10_000, "0.0003%")])
def test_the_insurer_loses(farmers, published):
    house = oddsmith.forecast("buffalo-insurance", wager="policy", rounds=1, players=farmers).house
    affordable = farmers * 4_000 // 150_000
    safe = sum(math.comb(farmers, k) * 49 ** (farmers - k) for k in range(affordable + 1))
    assert house.p_loses == approx(1 - Fraction(safe, 50**farmers), rel=1e-9)
    assert f"{house.p_loses:.{len(published.partition('.')[2][:-1])}%}" == published
    assert house.mean_net == 1_000 * farmers


@pytest.mark.parametrize(
    ("game", "params", "options", "name", "known"),
    [
        ("coin-toss", {}, {"rounds": 10_000, "players": 1}, "player.p_ahead", 6.399653227881901e-31),
        ("die-stall", {}, {"rounds": 100, "bankroll": 100}, "player.p_ruin", 0.8487743045484628),
        ("chuck-a-luck", {}, {"rounds": 10_000}, "player.p_ahead", 1.00713870431081e-12),
        ("chuck-a-luck", {}, {"rounds": 10_000}, "player.median_net", -7870),
        ("chuck-a-luck", {}, {"rounds": 1000, "bankroll": 1000}, "player.p_ruin", 0.33662330644618943),
        (
            "chuck-a-luck",
            {},
            {"rounds": "inf", "bankroll": 1000, "target": 2000},
            "player.p_target",
            3.950855352766051e-06,
        ),
        ("even-money", {}, {"rounds": 10, "bankroll": 2}, "player.p_ruin", 281 / 512),
        (
            "even-money",
            ROULETTE,
            {"bankroll": 100, "staking": "martingale"},
            "player.p_ruin",
            0.503773742619981,
        ),
        (
            "even-money",
            ROULETTE,
            {"bankroll": 100, "staking": "martingale"},
            "player.mean_net",
            -6.277316646245396,
        ),
    ],
)
def test_figures_that_other_tools_give(game, params, options, name, known):
    result = oddsmith.forecast(oddsmith.load(game, **params), **options)
    assert figure(result, name) == approx(known, rel=1e-9, abs=0)


@pytest.mark.parametrize(("max_bet", "known"), [(None, 0.5135957178164356), (4, 0.42063210902390324)])
@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.usefixtures("floats_only")
def test_doubling_until_ruin_or_the_target(max_bet, known, exact):
    options = {"staking": "martingale", "bankroll": 20, "target": 30, "rounds": math.inf, "max_bet": max_bet}
    result = oddsmith.forecast(oddsmith.load("even-money", **ROULETTE), **options, exact=exact)
    assert result.player.p_ruin == approx(known, rel=1e-12)


@pytest.mark.parametrize("players", [1, 10])
def test_several_players_are_said_to_draw_separately(players):
    said = str(oddsmith.forecast("coin-toss", players=players, rounds=5))
    assert ("draws separately, from full equipment" in said) == (players > 1)
