"""`simulate` as users meet it: its figures, seeds, fallbacks, refusals, files and Ctrl-C."""

import csv
import io
import json
import math
import re
import signal
import statistics
from itertools import pairwise
from pathlib import Path

import pytest
from helpers import DECK, observed

import oddsmith
from oddsmith.limits import round_progress

RUNS = [
    ("craps", {"rounds": 300_000}),
    ("die-stall", {"rounds": 20_000, "players": 7, "repeats": 3}),
    ("coin-toss", {"repeats": 3_000}),
    ("coin-toss", {"players": 3_000, "repeats": 2, "staking": "25%", "max_bet": 20, "target": 100}),
    (
        "chuck-a-luck",
        {"rounds": "inf", "bankroll": 300, "target": 900, "staking": "martingale", "repeats": 2_000},
    ),
    ("even-money", {"rounds": 3_000_000, "bankroll": 2_000, "players": 3}),
]


@pytest.mark.parametrize(("game", "options"), RUNS)
def test_a_seed_gives_the_same_however_the_work_is_shared(game, options, monkeypatch):
    alone = oddsmith.simulate(game, seed=7, threads=1, **options)
    monkeypatch.setattr("oddsmith.sampling.scheduler._GROWTH", 1)
    monkeypatch.setattr("oddsmith.sampling.scheduler._GRACE", 0.002)
    shared = oddsmith.simulate(game, seed=7, threads=3, **options)
    assert observed(shared) == observed(alone)
    for one, other in zip(alone._scene.trails, shared._scene.trails, strict=True):
        assert (one.steps.tolist(), one.heights.tolist()) == (other.steps.tolist(), other.heights.tolist())


def test_the_seed_that_is_printed_plays_the_same_again(run):
    first, second = (run("simulate", "keno", "--rounds", "5000").out for _ in range(2))
    seed = first.split("--seed ")[1].split(".")[0]
    assert run("simulate", "keno", "--rounds", "5000", "--seed", seed).out == first != second


def test_the_figures_are_those_of_the_counts():
    wager = oddsmith.simulate("casino-war", rounds=5_000, seed=1, exact=True).wagers["go_to_war"]
    nets = [row.net for row in wager.distribution for _ in range(row.count)]
    wars = sum(pay.count for pay in wager.pays if pay.label.startswith("war"))
    assert (len(nets), wager.expected_value, wager.variance) == (
        5_000,
        statistics.mean(nets),
        statistics.pvariance(nets),
    )
    assert wager.standard_error == pytest.approx(statistics.stdev(nets) / math.sqrt(5_000))
    assert wager.element_of_risk == -sum(nets) / (5_000 + wars)


def test_a_mean_is_printed_as_finely_as_it_is_known(run):
    """The sd is Rs 18.63, so the standard error is Rs 0.00186."""
    answer = run("simulate", "die-stall", "--rounds", "1e8", "--seed", "1").out.split("\n")[0]
    assert re.search(
        r"lost Rs 1\.\d{4} a round \(16\.\d{3}% .* take Rs 0\.00186\. .* is Rs 1\.6667\.$", answer
    )


def test_parts_and_rows_by_a_value():
    pays = [{"when": "n > 3", "by": "n", "prize": "n"}, {"label": "low", "prize": "n / 2"}]
    game = {"round": "n = roll(d6)", "wagers": {"it": {"pays": pays, "parts": {"high": "n * (n > 3)"}}}}
    result = oddsmith.simulate(game, rounds=60_000, seed=1)
    assert [(row["label"], row["computed_probability"]) for row in result.table("pays")] == [
        *[(f"n: {n}", 1 / 6) for n in (4, 5, 6)],
        ("low", 0.5),
        ("no rule holds", 0),
    ]
    assert result.table("parts")[0]["computed_mean"] == 2.5
    assert result.wagers["it"].parts["high"].mean == pytest.approx(2.5, abs=0.05)
    assert "Exact" in str(result)


def test_division_rounds_down():
    game = {
        "round": "total = sum(roll([-1, 0, 1], 4))",
        "measures": {"half": "total // 2", "odd": "total % 2"},
    }
    result = oddsmith.simulate(game, rounds=1e6, seed=1)
    assert result.measures["half"].mean == pytest.approx(-20 / 81, abs=0.005)
    assert result.measures["odd"].mean == pytest.approx(40 / 81, abs=0.003)
    assert (result.player, result.wager) == (None, None)


def test_overflow_never_wraps():
    game = {"round": "n = roll(d6)\nx = n * 2 ** 61 * 3 - n", "measures": {"x": "x", "n": "n"}}
    result = oddsmith.simulate(game, rounds=600, seed=1)
    faces = {row.value * (3 * 2**61 - 1): row.count for row in result.measures["n"].distribution}
    assert {row.value: row.count for row in result.measures["x"].distribution} == faces
    assert (result.compiled, len(faces)) == (True, 6)
    assert "a number passed 64 bits" in result.warnings[0]


def test_a_round_that_fills_the_room_is_played_on_the_evaluator():
    script = "xs = []\nwhile len(xs) < 1100:\n    xs += [roll(d2)]"
    result = oddsmith.simulate({"round": script, "measures": {"n": "len(xs)"}}, rounds=2, seed=1)
    assert result.measures["n"].mean == 1100
    assert "too much room" in result.warnings[0]


def test_a_long_loop_stays_in_machine_code():
    script = "n = 1\nwhile sum(roll(d6, 6)) > 6:\n    n += 1"
    game = oddsmith.load({"round": script, "measures": {"n": "n"}}, limits=oddsmith.Limits(steps=5e6))
    result = oddsmith.simulate(game, rounds=100, seed=1)
    assert result.measures["n"].mean == pytest.approx(6**6, rel=0.5)
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("x = roll(d2) * 10 ** 30 // 10 ** 30", "does not fit in 64 bits"),
        ("x = 1 + chance(1 / 2 + 1 / 10 ** 30)", "does not fit in 64 bits"),
        ("x = roll(d2) + vast.get(roll(d6), 0)", "does not fit in 64 bits"),
        ("t = roll([one, two])\nx = 1 + (join(t) == join(one))", "tables"),
    ],
)
def test_a_game_that_cannot_be_compiled_still_runs(script, why):
    game = {
        "round": script,
        "measures": {"x": "x"},
        "params": {"one": {"a": 1}, "two": {"a": 2}, "vast": {2**64 + 3: 7}},
    }
    result = oddsmith.simulate(game, rounds=2_000, seed=1)
    assert result.measures["x"].mean == pytest.approx(1.5, abs=0.06)
    assert (result.compiled, why in result.warnings[0], "on the evaluator" in str(result)) == (
        False,
        True,
        True,
    )


def test_what_is_too_large_to_count_points_to_simulate_and_plays():
    game = {
        "round": "a = deal(deck, 5)\nb = deal(deck, 5)",
        "measures": {"wins": "poker(a) > poker(b)"},
        "equipment": DECK,
    }
    game = oddsmith.load(game, limits=oddsmith.Limits(steps=1_000_000))
    with pytest.raises(oddsmith.LimitError, match="use simulate"):
        oddsmith.analyze(game)
    result = oddsmith.simulate(game, rounds=1e6, seed=1)
    assert (result.analysis, result.measures["wins"].mean) == (None, pytest.approx(0.5, abs=0.003))


def test_a_rare_fault_is_found_with_its_line_and_draw(run):
    game = 'round = "n = roll(d6)\\nx = 1 / (n - 6)"\nmeasures = { x = "x" }'
    result = run("simulate", "game.toml", "--limit", "steps=60", game=game)
    assert result.status == 2
    assert "game.toml:1: division by zero" in result.err
    assert "roll(d6) gives 6" in result.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("die-stall --seed -1", "seed must be a whole number"),
        ("die-stall --seed x", "seed must be a whole number"),
        ("die-stall --threads 0", "threads must be a whole number"),
        ("die-stall --threads 1e6", "limit"),
        ("die-stall --repeats 1.5", "repeats must be a whole number"),
        ("die-stall --players 1e7", "Use --repeats"),
        ("die-stall --staking all", "needs a bankroll"),
        ("die-stall --rounds inf", "never stop"),
        ("even-money --set p=0.9 --bankroll 1e4 --rounds inf", ">99.99% of never stopping"),
        ("die-stall --rounds inf --target 100", "never stopping"),
        ("even-money --rounds inf --bankroll 50 --repeats 999 --seed 1 --limit horizon=1e4", "still going"),
        ("die-stall --rounds 1e12 --paths paths.csv", "limit"),
        ("die-stall --rounds 1e12 --paths nowhere/paths.csv", "cannot write"),
        ("die-stall --paths paths.xlsx", "CSV"),
        ("die-stall --chart bell --plot x.png", "bell"),
        ("dice-sum --bankroll 5", "no wager"),
        ("dice-sum --rounds 1e12 --paths paths.csv", "no wager"),
        ("dice-sum --rounds 1e12 --plot x.png", "no wager"),
        ("dice-sum --set sides=1000 --rounds 1e12 --limit rows=500", "different values"),
    ],
)
def test_refusal(run, arguments, cause):
    result = run("simulate", *arguments.split())
    assert (result.status, result.out, cause in result.err) == (2, "", True), result.err


def test_a_loop_that_never_ends_is_refused():
    game = {
        "round": "n = roll(d2)\nwhile n != 0:\n    n = (7 * n + roll(d6)) % 999983 + 1",
        "measures": {"n": "n"},
    }
    with pytest.raises(oddsmith.LimitError, match="loop may never end"):
        oddsmith.simulate(oddsmith.load(game, limits=oddsmith.Limits(steps=100_000)))


@pytest.mark.parametrize("numbers", ["range(n)", "listed", "range(5000)"])
def test_folds_within_folds_are_held_to_the_limit_on_steps(numbers):
    """They have 25 million members in all."""
    script = f"""
n = 5000 + roll(d2)
listed = range(n)
x = sum(sum(i * j % n for j in {numbers}) % 5 for i in {numbers})
"""
    game = oddsmith.load({"round": script, "measures": {"x": "x"}}, limits=oddsmith.Limits(steps=100_000))
    with pytest.raises(oddsmith.LimitError, match="past the limit of 100,000"):
        oddsmith.simulate(game, rounds=2, seed=1)


def test_a_game_of_many_parts_is_compiled():
    script = "a = roll(d200)\nif a == 1:\n    p = 1\n" + "".join(
        f"elif a == {i}:\n    p = {i}\n" for i in range(2, 150)
    )
    wagers = {"on": {"each": {"n": "1..100"}, "pays": [{"when": "n in g", "net": "count(g, n) + p"}]}}
    game = {"round": script + "else:\n    p = 0\ng = roll(d100, 1)", "wagers": wagers}
    result = oddsmith.simulate(
        oddsmith.load(game, limits=oddsmith.Limits(steps=200_000)), rounds=20_000, seed=1
    )
    assert (result.compiled, sum(wager.pays[0].count for wager in result.wagers.values())) == (True, 20_000)


def test_many_different_values_outgrow_the_first_tally():
    result = oddsmith.simulate({"round": "n = roll(d20000)", "measures": {"n": "n"}}, rounds=400_000, seed=1)
    assert [row.value for row in result.measures["n"].distribution] == list(range(1, 20_001))
    assert sum(row.count for row in result.measures["n"].distribution) == 400_000


def test_paths_and_charts_are_written(run):
    result = run(
        "simulate", "coin-toss", "--seed", "1", "--paths", "paths.csv", "--plot", "paths.png", "--json"
    )
    rows = list(csv.DictReader(io.StringIO(Path("paths.csv").read_text("utf-8"))))
    assert (list(rows[0])[:2], len(rows[0]), len(rows)) == (["round", "player_1"], 11, 101)
    assert {round(float(b["player_3"]) / float(a["player_3"]), 9) for a, b in pairwise(rows)} == {0.6, 1.5}
    finals = [float(cell) for cell in list(rows[-1].values())[1:]]
    assert json.loads(result.out)["player"]["mean_wealth"] == pytest.approx(statistics.mean(finals))
    assert Path("paths.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "table", ["wagers", "pays", "measures", "distribution", "figures", "quantiles", "paths"]
)
def test_table(run, table):
    result = run("simulate", "chuck-a-luck", "--players", "3", "--seed", "1", "--csv", table)
    heading = result.out.split("\n")[0]
    assert (result.status, result.err, "computed_" in heading) == (0, "", table != "paths")


@pytest.fixture
def ctrl_c_soon():
    token = round_progress.set(lambda rounds, _: rounds > 200_000 and signal.raise_signal(signal.SIGINT))
    yield
    round_progress.reset(token)


@pytest.mark.usefixtures("ctrl_c_soon")
def test_ctrl_c_reports_the_rounds_so_far(run):
    result = run("simulate", "die-stall", "--rounds", "1e14", "--threads", "1", "--plot", "x.png")
    assert (result.status, result.out.startswith("Partial"), "partial" in result.err) == (130, True, True), (
        result.err
    )
    result = run("simulate", "die-stall", "--rounds", "1e14", "--plot", "x.png", "--chart", "histogram")
    assert (result.status, result.out.startswith("Partial")) == (2, True)
    some = oddsmith.simulate("coin-toss", repeats=1e11, seed=1, threads=1)
    assert some.partial
    assert sum(pay.count for pay in some.wagers["toss"].pays) == some.rounds_played > 200_000
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    round_progress.set(lambda *_: None)
    assert some.player == oddsmith.simulate("coin-toss", repeats=some.repeats_finished, seed=1).player


def test_progress_shows_the_time_left(run, monkeypatch):
    shown = []
    monkeypatch.setattr("os.isatty", lambda _: True)
    monkeypatch.setattr("oddsmith.cli.progress._SECONDS_BEFORE_PROGRESS", 0)
    monkeypatch.setattr("rich.status.Status.update", lambda _, text: shown.append(text))
    run("simulate", "die-stall", "--rounds", "1e6")
    assert "Playing: 1,000,000 rounds, 100%, about 0 s left" in shown[-1]
