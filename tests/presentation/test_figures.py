"""The figures of a result, in Python, in JSON and in tables."""

import dataclasses
import json
import math
import pickle
from fractions import Fraction as F  # noqa: N817
from itertools import combinations_with_replacement

import pytest
from helpers import DECK, measure, wager

import oddsmith


def test_every_figure_of_a_small_wager():
    pays = [
        {"when": "x == 6", "odds": "3 to 1", "wagered": "2 * stake"},
        {"when": "x == 5", "odds": "push"},
        {"when": "x == 4", "prize": 4},
    ]
    result = wager("x = roll(d6)", pays, stake=10, parts={"top": "40 * (x == 6)"})
    mean = F(30 + 0 - 6 - 30, 6)
    variance = F(900 + 36 + 300, 6) - mean**2
    assert (result.expected_value, result.variance) == (mean, variance)
    assert (result.house_edge, result.house_edge_resolved, result.rtp) == (F(1, 10), F(6, 50), F(9, 10))
    assert result.element_of_risk == F(6, 70)
    assert (result.sd, result.sd_per_stake) == pytest.approx((math.sqrt(variance), math.sqrt(variance) / 10))
    assert (result.p_win, result.p_push, result.p_lose) == (F(1, 6), F(1, 6), F(4, 6))
    assert (result.hit_frequency, result.break_even_odds) == (F(1, 2), 4)
    assert (result.best_net, result.worst_net) == (30, -10)
    assert [(pay.ways, pay.net, pay.prize, pay.total, pay.contribution, pay.rtp) for pay in result.pays] == [
        (1, 30, 40, 30, 5, F(4, 6)),
        (1, 0, 10, 0, 0, F(1, 6)),
        (1, -6, 4, -6, -1, F(4, 60)),
        (3, -10, 0, -30, -5, 0),
    ]
    top = result.parts["top"]
    assert (top.mean, top.rtp, top.hit_frequency) == (F(40, 6), F(4, 6), F(1, 6))


def test_a_net_that_varies_is_given_as_its_mean():
    first, _ = wager("x = roll(d6)", [{"when": "x > 4", "net": "x"}]).pays
    assert (first.net, first.net_varies) == (F(11, 2), True)


def test_by_gives_a_row_for_each_value():
    pays = wager("x = roll(d6)", [{"when": "x > 2", "by": "x // 2", "label": "half", "net": "x"}]).pays
    assert [(pay.label, pay.value, pay.ways) for pay in pays] == [
        *[("half: 1", 1, 1), ("half: 2", 2, 2), ("half: 3", 3, 1)],
        ("otherwise", None, 2),
    ]


@pytest.mark.parametrize(
    ("script", "outcomes", "combinations"),
    [
        ("x = count(roll(coin, 5), 'heads') > 2", 32, 6),
        ("unused = roll(d20)\nx = roll(d6) > 3", 6, None),
        ("x = roll(d6) > 3 or roll(d6) > 3", 4, None),
        ("x = 0\nfor i in range(3):\n    x += roll(d4) > 2", 64, None),
        ("burnt = deal(deck)\nx = distinct(deal(deck, 2).color)", 1326, None),
        ("x = deal(deck).color == deal(deck).color", 52 * 51, None),
        ("x = chance(0.02)", 50, None),
        ("x = 1\nwhile chance(0.5):\n    x += 1", None, None),
    ],
)
def test_outcomes(script, outcomes, combinations):
    result = measure(script, "x", equipment=DECK)
    assert (result.outcomes, result.combinations) == (outcomes, combinations)


def test_combinations_of_each_rule():
    pays = [{"when": "sum(highest(g, 2)) > 9", "net": 1}, {"when": "distinct(g) == 2", "net": 2}]
    groups = list(combinations_with_replacement(range(1, 7), 4))
    first = [g for g in groups if sum(g[-2:]) > 9]
    second = [g for g in groups if g not in first and len(set(g)) == 2]
    expected = [len(first), len(second), len(groups) - len(first) - len(second)]
    assert [pay.combinations for pay in wager("g = roll(d6, 4)", pays).pays] == expected


def test_out_of_may_leave_fractions_of_a_way():
    result = oddsmith.analyze("die-stall", out_of="1e2").wagers["six"]
    assert (result.outcomes, result.pays[0].ways) == (100, F(50, 3))


def test_numbers_come_before_text():
    result = measure("x = roll(['b', 10, 'a', 2])", "x")
    assert [(row.value, row.at_least, row.at_most) for row in result.distribution] == [
        *[(2, 1, F(1, 4)), (10, F(3, 4), F(1, 2))],
        *[("a", F(1, 2), F(3, 4)), ("b", F(1, 4), 1)],
    ]
    assert result.mean is None
    assert "not every value is a number" in result.notes["mean"]


def test_a_stake_of_zero_has_no_edge():
    result = oddsmith.analyze("dice-product").to_dict()["wagers"]["odd"]
    assert result["house_edge"] is None
    assert "stake is 0" in result["notes"]["house_edge"]


def test_figures_outside_the_range_of_a_float():
    total = oddsmith.dice("1000d6").to_dict()["measures"]["1000d6"]
    lowest = total["distribution"][0]
    assert (total["outcomes"], total["notes"]["outcomes"]) == (None, "1.42e778")
    assert total["exact"]["outcomes"] == str(6**1000)
    assert (lowest["probability"], lowest["notes"]["probability"]) == (0, "7.06e-779")
    assert "exact" not in lowest


def test_exact_gives_fractions_too_long_for_str():
    result = oddsmith.analyze({"round": "x = max(roll(d10, 5000)) == 1", "measures": {"x": "x"}}, exact=True)
    assert result.to_dict()["measures"]["x"]["distribution"][1]["exact"]["probability"] == "1/1" + "0" * 5000


def test_a_large_count_is_a_float():
    total = oddsmith.dice("30d6").to_dict()["measures"]["30d6"]
    assert (type(total["outcomes"]), type(total["distribution"][0]["ways"])) == (float, int)


def test_an_approximate_figure_has_bounds_and_is_not_called_exact():
    figures = oddsmith.dice("2d6!!kh1").to_dict()["measures"]["2d6!!kh1"]
    low, high = figures["bounds"]["mean"]
    assert low <= figures["mean"] <= high
    assert "mean" not in figures["exact"]
    (row,) = oddsmith.dice("2d6!!kh1").table("measures")
    assert (row["mean_low"], row["mean_high"]) == (low, high)


@pytest.mark.parametrize("game", ["keno", "exploding-d6", "craps"])
@pytest.mark.parametrize("table", ["wagers", "pays", "parts", "measures", "distribution"])
def test_tables_are_flat(game, table):
    rows = oddsmith.analyze(game).table(table)
    assert len({tuple(row) for row in rows}) <= 1
    assert all(isinstance(cell, str | int | float | None) for row in rows for cell in row.values())
    assert json.loads(json.dumps(rows, allow_nan=False)) == rows


def test_bet():
    result = oddsmith.analyze(oddsmith.bet({40: "1/6", -10: "5/6"}, stake=10))
    assert result.wagers["bet"].house_edge == F(1, 6)
    assert oddsmith.analyze(oddsmith.bet({0.1: 0.6, -0.1: "40%"})).wagers["bet"].expected_value == F(1, 50)
    with pytest.raises(oddsmith.GameError, match=r"total 0\.9"):
        oddsmith.bet({1: 0.5, -1: 0.4})


def test_results_and_params_are_frozen():
    game = oddsmith.load("own-stall")
    result = oddsmith.analyze(game)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.wagers["throw"].rtp = 1
    with pytest.raises(TypeError):
        result.wagers["other"] = None
    with pytest.raises(TypeError):
        game.params["prizes"][6] = 1


def test_a_notebook_gets_tables_in_which_text_stays_text():
    game = {"name": "<b>x</b>", "round": "x = roll(['<script>', 'b'])", "measures": {"m": "x"}}
    page = oddsmith.analyze(game)._repr_html_()
    assert "<table>" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page


def test_games_and_results_can_be_sent_to_another_process():
    game = pickle.loads(pickle.dumps(oddsmith.load("die-stall", prize=60)))
    assert pickle.loads(pickle.dumps(oddsmith.analyze(game))).wagers["six"].expected_value == 0


def test_a_wager_shows_as_a_table_too():
    assert ">1/6</td>" in oddsmith.analyze("die-stall").wagers["six"]._repr_html_()


def test_parts_are_printed_and_tabled():
    keys = {"pays": [{"prize": "x"}], "stake": 2, "parts": {"top": "4 * (x == 4)"}}
    result = oddsmith.analyze({"round": "x = roll(d4)", "wagers": {"w": keys}})
    assert result.table("parts") == [
        {"wager": "w", "part": "top", "mean": 1, "rtp": 0.5, "hit_frequency": 0.25}
    ]
    assert ["top", "1", "50%", "25%"] in [line.split() for line in str(result).splitlines()]


def test_ipython_shows_what_a_result_prints_and_a_refusal_without_our_frames():
    """IPython takes the first class that has either `_repr_pretty_` or `__repr__` of its own."""
    assert "_repr_pretty_" in vars(type(oddsmith.analyze("die-stall")))
    with pytest.raises(oddsmith.UsageError) as caught:
        exec("oddsmith.odds(a=2)", {"__name__": "__main__", "oddsmith": oddsmith})
    where, message = caught.value._render_traceback_()
    assert (where.split(",")[1], message.split(":")[0]) == (" line 1", "UsageError")
