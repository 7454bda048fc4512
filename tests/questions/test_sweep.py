"""Sweeps: their ranges, their figures and their charts."""

import json
import math
from fractions import Fraction

import pytest

import oddsmith


def values(*arguments, **options):
    return [row.value for row in oddsmith.sweep(*arguments, **options).rows]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("prize=10..13", [10, 11, 12, 13]),
        ("prize=3..1", [3, 2, 1]),
        ("prize=1.1..2:4", [Fraction(11, 10), Fraction(7, 5), Fraction(17, 10), 2]),
        ("prize = 1/3, 50%, 1e3, 7..8", [Fraction(1, 3), Fraction(1, 2), 1000, 7, 8]),
        ("rounds=1..10:3", [1, 6, 10]),
        ("bankroll=10..11:3", [10, Fraction(21, 2), 11]),
    ],
)
def test_ranges(written, meant):
    result = oddsmith.sweep("die-stall", vary=written, show="growth.kelly_fraction")
    assert [value for row in result.rows for value in row.at.values()] == meant


def test_the_last_name_changes_fastest_and_a_broken_requirement_is_null(run):
    command = "sweep coin-toss --vary win=1..2:3 --vary lose=0.5,0.6 --show growth.arithmetic_mean --json"
    result = run(*command.split())
    rows = json.loads(result.out)["rows"]
    assert [(row["win"], row["lose"], row["value"]) for row in rows] == [
        (win, lose, (win + lose) / 2 if win > 1 else None) for win in (1, 1.5, 2) for lose in (0.5, 0.6)
    ]
    assert (rows[0]["notes"]["value"], result.err) == ('the game requires "win > 1"', "")


def test_figures_of_one_round_are_exact():
    edges = [Fraction(60 - prize, 60) for prize in (50, 60)]
    assert values("die-stall", vary={"prize": [50, 60]}, show="house_edge") == edges
    assert values("die-stall", vary={"prize": [50, 60]}, show="wagers.six.house_edge") == edges
    assert values("die-stall", vary={"prize": [50, 60]}, show="wagers.six.pays.0.net") == [40, 50]
    assert values("dice-sum", vary="dice=1..2", show="measures.total.mean") == [Fraction(7, 2), 7]


def test_a_dot_reaches_inside_a_param():
    low, high = values("own-stall", vary="prizes.6=0,60", show="expected_value")
    assert high - low == 10


def test_the_chance_of_beating_the_pool_over_players_and_rounds():
    def truth(rounds, players):
        wins = (k for k in range(rounds + 1) if 15**k * 6 ** (rounds - k) > players * 10**rounds)
        return sum(math.comb(rounds, k) for k in wins) / 2**rounds

    vary = {"rounds": [100, 500], "players": [10, 100]}
    truths = [truth(rounds, players) for rounds in vary["rounds"] for players in vary["players"]]
    assert values("coin-toss", vary=vary, show="player.p_beats_pool") == pytest.approx(truths, rel=1e-10)
    rough = values("coin-toss", vary=vary, show="normal.p_beats_pool")
    assert (rough[0], rough[1], rough[3]) == pytest.approx((0.04922170, 0.01557952, 0.00126099), rel=1e-5)


def test_a_quantile_and_the_other_options():
    assert values("even-money", vary="bankroll=1,2", show="player.quantiles.0.05", rounds=50) == [-1, -2]


def test_a_point_that_fails_is_null_with_a_warning():
    result = oddsmith.sweep(
        "even-money", vary="loss=1,3", show="player.p_ahead", bankroll=9, staking="50%", rounds=1
    )
    assert [row.value for row in result.rows] == [0.5, None]
    assert "can lose more than the wealth" in result.warnings[0]


def test_a_new_key_gets_its_warning():
    game = {
        "round": "x = roll(d6)",
        "params": {"t": {"6": 5}},
        "wagers": {"w": {"pays": [{"prize": "t.get(x, 0)"}]}},
    }
    assert "no key 5" in oddsmith.sweep(game, vary="t.5=1,2", show="rtp").warnings[0]


def test_the_headline_does_not_speak_for_points_with_no_value():
    result = oddsmith.sweep("even-money", vary="p=0.4,0.6", show="player.mean_net", rounds="inf", bankroll=10)
    assert "the mean net is −10, where it has a value." in str(result)


def test_params_may_be_named_like_options_and_keys():
    pays = [{"net": "value * rounds"}]
    game = {"round": "", "params": {"value": 1, "rounds": 1}, "wagers": {"bet": {"pays": pays}}}
    (row,) = oddsmith.sweep(game, vary=["value=2", "rounds=3"], show="player.mean_net").to_dict()["rows"]
    assert (row["params.value"], row["rounds"], row["value"]) == (2, 3, 600)
    assert values(game, vary="play.rounds=3", show="player.mean_net") == [3]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary prise=1..3 --show rtp", 'Did you mean "prize"?'),
        ("--vary prize --show rtp", "name=values"),
        ("--vary prize=1.5..3 --show rtp", "Say how many"),
        ("--vary prize=a..b --show rtp", "must be numbers"),
        ("--vary prize=1..3:2.5 --show rtp", "whole"),
        ("--vary prize=1,,2 --show rtp", "missing"),
        ("--vary prize=1..1e12 --show rtp", "limit"),
        ("--vary prize=1..200 --vary price=1..200 --show rtp", "limit"),
        ("--vary prize=1 --vary prize=2 --show rtp", "twice"),
        ("--vary prize=1 --vary price=2 --vary rounds=3 --show rtp", "one or two"),
        ("--vary rounds=1.5,2 --show player.p_ahead", "whole"),
        ("--vary rounds=1,2 --rounds 5 --show player.p_ahead", "both varied and given"),
        ("--vary prize=1,2 --wager nosuch --show wagers.six.rtp", "no wager"),
        ("--vary rounds=1,2 --show rtp", "does not affect"),
        ("--vary prize=1,2 --show p_ahead", "player.p_ahead"),
        ("--vary prize=1,2 --show wagers.six.rpt", 'Did you mean "rtp"?'),
        ("--vary prize=1,2 --show wagers.seven.rtp", "none of the game's wagers"),
        ("--vary prize=1,2 --show wagers.six.pays", "not a number"),
        ("--vary prize=1,2 --show player.p_ahead --staking all", "needs a bankroll"),
        ("--vary prize=1,2 --show rtp --chart surface --plot a.png", "two varied names"),
    ],
)
def test_a_request_that_makes_no_sense(run, arguments, cause):
    result = run("sweep", "die-stall", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def marks(result, chart=None):
    (panel,) = result.plot(chart=chart)._description.panels
    return {type(mark).__name__: mark for mark in panel.marks}


@pytest.mark.parametrize(
    ("vary", "mark"),
    [
        (["win=2", "lose=0.1,0.2"], "Line"),
        (["staking=all,kelly"], "Bars"),
        (["staking=all,flat", "win=2,3"], "Heatmap"),
    ],
)
def test_the_default_chart_suits_the_values(vary, mark):
    assert len(marks(oddsmith.sweep("coin-toss", vary=vary, show="player.p_ahead", rounds=2))[mark].xs) == 2


def test_lines_mark_where_the_game_is_fair():
    fair = marks(oddsmith.sweep("die-stall", vary="prize=40,55,70", show="rtp"))["Highlights"]
    assert (fair.xs, fair.ys) == (pytest.approx([60]), pytest.approx([1]))


@pytest.mark.parametrize(("chart", "mark"), [(None, "Surface"), ("heatmap", "Heatmap")])
def test_the_coin_toss_is_fair_along_a_straight_line(tmp_path, chart, mark):
    vary = ["win=1..2:6", "lose=0.15..0.85:4"]
    result = oddsmith.sweep("coin-toss", vary=vary, show="player.p_ahead", rounds=2)
    found = marks(result, chart)
    points = [point for stroke in found["Curve"].strokes for point in stroke]
    assert len(points) > 3
    assert [win + lose for win, lose, _ in points] == pytest.approx([2] * len(points))
    assert (found[mark].zs[0][-1], found[mark].zs[-1][-1], math.isnan(found[mark].zs[0][0])) == (
        0.25,
        0.75,
        True,
    )
    result.plot(tmp_path / "chart.png", chart=chart)
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("key", "words", "chances"),
    [
        ("at_least.7", "is at least 7", [0, Fraction(21, 36)]),
        ("at_most.3.5", "is at most 3.5", [Fraction(1, 2), Fraction(3, 36)]),
        ("probability.1", "is 1", [Fraction(1, 6), 0]),
    ],
)
def test_the_chance_of_a_value_whose_row_moves(key, words, chances):
    game = {"params": {"n": 1}, "round": "total = sum(roll(d6, n))", "measures": {"total": "total"}}
    result = oddsmith.sweep(game, vary={"n": [1, 2]}, show=f"measures.total.distribution.{key}")
    assert [row.value for row in result.rows] == chances
    assert f"the chance that total {words} " in str(result)
