"""The forecast command: its options, what it prints, and what it refuses."""

import csv
import io
import json
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import oddsmith

RAISES = """
round = "won = chance(0.7)"
wagers.bet.pays = [{ when = "won", net = 1 }, { net = -2 }]
"""


def answer(run, command, **files):
    result = run(*command.split(), "--json", **files)
    assert result.status == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("die-stall --rounds 2.5", "rounds must be a whole number"),
        ("die-stall --rounds 0", "rounds must be a whole number"),
        ("die-stall --rounds many", "rounds must be a whole number"),
        ("die-stall --players inf", "players must be a whole number"),
        ("die-stall --rounds 1e16", "limit"),
        ("die-stall --bankroll 0", "bankroll must be above 0"),
        ("die-stall --bankroll lots", "must be an amount of money"),
        ("die-stall --max-bet -1", "max-bet must be above 0"),
        ("die-stall --staking 25%", "needs a bankroll"),
        ("die-stall --staking kelly", "needs a bankroll"),
        ("coin-toss --bankroll none", "needs a bankroll"),
        ("die-stall --staking 25 --bankroll 9", "at most 100%"),
        ("die-stall --staking martingal", 'Did you mean "martingale"?'),
        ("game.toml --staking 60% --bankroll 9", "can lose more than the wealth"),
        ("game.toml --staking all --bankroll 9", "at most 1/2"),
        ("die-stall --rounds inf", "never stop"),
        ("coin-toss --rounds inf", "never stop"),
        ("dice-sum", "no wager"),
        ("baccarat --wager banker --wager tie", "one wager"),
        ("chuck-a-luck --rounds 1e6 --exact", "Without --exact"),
        ("die-stall --plot chart.jpg", ".png"),
        ("die-stall --plot chart.png --chart grid", "distribution"),
        ("die-stall --chart distribution", "--plot"),
        ("die-stall --plot nowhere/chart.png", "nowhere"),
        ("die-stall --csv pays", "distribution"),
    ],
)
def test_a_request_that_makes_no_sense(run, arguments, cause):
    result = run("forecast", *arguments.split(), game=RAISES)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert [path.name for path in Path().iterdir()] == ["game.toml"]


@pytest.mark.parametrize(
    ("arguments", "warning"),
    [
        ("baccarat --rounds 1", "the first of"),
        ("die-stall --bankroll 9", "cannot cover the first bet"),
        ("die-stall --bankroll 100 --staking kelly", "bets nothing"),
        ("dice-product --max-bet 5", "no bet to cap"),
    ],
)
def test_a_request_that_may_not_be_what_was_meant(run, arguments, warning):
    result = run("forecast", *arguments.split())
    assert (result.status, warning in result.err) == (0, True)


def test_options_come_from_the_file_and_then_the_defaults(run):
    keys = ("wager", "rounds", "players", "bankroll", "staking")
    assert list(map(answer(run, "forecast even-money").get, keys)) == ["bet", 100, 1, None, "flat"]
    assert list(map(answer(run, "forecast coin-toss --players 1").get, keys)) == ["toss", 100, 1, 10, "all"]


def test_what_does_not_apply_is_null_with_a_note(run):
    credit = answer(run, "forecast chuck-a-luck")
    for owner, key in [
        (credit["player"], "p_ruin"),
        (credit["house"], "p_any_beats_pool"),
        (credit, "thresholds"),
    ]:
        assert (owner[key], owner["notes"][key].partition(":")[0]) == (None, "does not apply")
    assert (credit["growth"]["rate"], credit["growth"]["kelly_fraction"]) == (None, 0)
    stopping = answer(run, "forecast die-stall --rounds 100 --bankroll 990")
    assert (stopping["normal"], stopping["thresholds"]) == (None, None)
    assert (
        answer(run, "forecast die-stall --rounds 100 --bankroll 1000")["thresholds"]["wins_to_be_ahead"] == 21
    )


def test_kelly_where_nothing_loses_and_where_it_would_borrow():
    sure = oddsmith.forecast(oddsmith.bet({0: "1/2", 1: "1/2"}), bankroll=1, staking="kelly")
    assert (sure.growth.kelly_fraction, sure.share) == (None, 1)
    keen = oddsmith.forecast(oddsmith.bet({"-1/10": "1/2", 1: "1/2"}), bankroll=1, staking="kelly")
    assert (keen.growth.kelly_fraction, keen.share) == (4.5, 1)


def test_fractions_come_only_when_asked_for(run):
    command = "forecast even-money --rounds 10 --bankroll 2"
    assert "exact" not in answer(run, command)["player"]
    player = answer(run, f"{command} --exact")["player"]
    assert (player["exact"]["p_ruin"], player["quantiles"]["exact"]["0.5"]) == ("281/512", "-2")


def test_a_fraction_of_thousands_of_digits(run):
    text = answer(run, "forecast die-stall --rounds 6000 --bankroll 60000 --exact")["player"]["exact"][
        "p_ruin"
    ]
    assert (len(text), text[-6:]) == (4194 + 1 + 4669, f"{6**6000 % 10**6:06}")  # (5/6)^6000


def test_too_large_a_forecast_is_null_and_points_to_simulate(run):
    whole = answer(run, "forecast coin-toss --max-bet 20 --limit steps=1e6")
    assert whole["player"]["p_ahead"] is whole["house"]["p_loses"] is None
    assert all(word in whole["player"]["notes"]["p_ahead"] for word in ("limit", "simulate"))
    assert whole["growth"]["kelly_fraction"] == 0.25
    assert (
        run("forecast", "coin-toss", "--max-bet", "20", "--limit", "steps=1e6", "--plot", "a.png").status == 2
    )


def test_the_tables(run):
    def rows(name):
        printed = run("forecast", "even-money", "--rounds", "2", "--bankroll", "5", "--csv", name).out
        return list(csv.DictReader(io.StringIO(printed)))

    assert [list(map(float, row.values()))[:5] for row in rows("distribution")] == [
        [-2, 3, 0.25, 1, 0.25],
        [0, 5, 0.5, 0.75, 0.75],
        [2, 7, 0.25, 0.25, 1],
    ]
    assert {(row["section"], row["figure"]): row["value"] for row in rows("figures")}[
        "player", "p_even"
    ] == "0.5"
    assert [float(row["value"]) for row in rows("quantiles")] == [-2, -2, -2, 0, 0, 2, 2] * 2


def test_a_result_is_frozen_and_travels():
    result = oddsmith.forecast("chuck-a-luck", rounds=5000, staking="flat", bankroll=Fraction(10**5))
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, copy.table("distribution")) == (result, result.table("distribution"))
    with pytest.raises(AttributeError):
        result.player.p_ahead = 1


def test_a_users_text_stays_text():
    game = {
        "name": "<b>Stall</b>",
        "round": "x = roll(d2)",
        "wagers": {"bet": {"pays": [{"net": "2 * x - 3"}]}},
    }
    assert "&lt;b&gt;Stall" in oddsmith.forecast(game)._repr_html_()


def marks(result, **options):
    (panel,) = result.plot(**options)._description.panels
    return panel, {mark.label.split(" ")[0].rstrip(":"): mark for mark in panel.marks}


def test_the_chart_of_flat_play():
    _, named = marks(oddsmith.forecast("die-stall", rounds=2))
    assert (list(named["Behind"].xs), list(named["Ahead"].xs)) == ([-20], [30, 80])
    assert list(named["Ahead"].ys) == pytest.approx([10 / 36, 1 / 36])
    assert [named[line].x for line in ("Mean", "Median", "Break-even")] == pytest.approx([-10 / 3, -20, 0])


def test_the_chart_of_compounding_has_a_log_axis():
    panel, named = marks(oddsmith.forecast("coin-toss", players=1))
    assert (panel.x.log, panel.x.unit.currency) == (True, "€")
    assert [10 ** named[line].x for line in ("Mean", "Median")] == pytest.approx(
        [10 * 1.05**100, 10 * 0.9**50]
    )
    assert max(named["Behind"].xs) < named["Break-even"].x == 1 < min(named["Ahead"].xs)


def test_ruin_has_a_bar_of_its_own_on_a_log_axis():
    _, named = marks(oddsmith.forecast("die-stall", rounds=3, bankroll=100, staking="all"))
    assert named["Ruined"].ys == pytest.approx([215 / 216])
    assert named["Ruined"].xs[0] < named["Mean"].x < named["Ahead"].xs[0]


def test_a_quantile_that_is_not_known_to_the_last_unit_says_so():
    assert isinstance(oddsmith.forecast("chuck-a-luck", rounds=1e12).player.median_net, oddsmith.Approximate)


def test_arrays_are_taken_where_they_make_sense():
    assert set(oddsmith.analyze("baccarat", wager=np.array(["tie", "player"])).wagers) == {"player", "tie"}
    with pytest.raises(oddsmith.UsageError, match="one number"):
        oddsmith.forecast("die-stall", rounds=np.arange(3))


def test_bars_that_gather_results_keep_winners_from_losers():
    result = oddsmith.forecast("even-money", rounds=10_001)
    _, named = marks(result)
    assert len(named["Ahead"].xs) + len(named["Behind"].xs) <= 122
    assert sum(named["Ahead"].ys) == pytest.approx(0.5, abs=2e-5)


@pytest.mark.parametrize("command", ["analyze dice-product --chart grid", "dice 2d6", "forecast die-stall"])
def test_a_chart_is_written_beside_the_json(run, command):
    assert answer(run, f"{command} --plot chart.svg")["name"]
    assert Path("chart.svg").read_text("utf-8").count("</svg>") == 1
