"""solve --until, against closed forms and a scan of every value."""

import json
import math
import operator
import random
from fractions import Fraction
from itertools import count

import pytest

import oddsmith

SIGNS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
SMALL = oddsmith.Limits(steps=10_000_000)


def paying(prize, *, x=1, require=(), limits=None, script=""):
    """A game whose return to player is `prize`."""
    wagers = {"bet": {"pays": [{"prize": prize}]}}
    game = {"round": script, "params": {"x": x}, "require": list(require), "wagers": wagers}
    return oddsmith.load(game, limits=limits)


def more_wins_than(bound, tries, p):
    wins = range(math.floor(bound) + 1, tries + 1)
    return sum(math.comb(tries, k) * p**k * (1 - p) ** (tries - k) for k in wins)


def test_the_bankroll_for_a_risk_of_ruin(run):
    asked = ("solve", "even-money", "bankroll", "--set", "p=0.6", "--rounds", "inf")
    printed = run(*asked, "--until", "player.p_ruin <= 1%")
    assert (printed.status, printed.err) == (0, "")
    assert "the least bankroll at which the chance of ruin is at most 1% is 12." in printed.out
    assert "There it is 0.771%, and at 11 it is 1.16%." in printed.out
    assert "With rounds = inf, players = 1 and staking = flat." in printed.out
    nearby = json.loads(run(*asked, "--until", "1% >= player.p_ruin", "--json").out)["nearby"]
    assert {row["value"]: row["figure"] for row in nearby} == pytest.approx(
        {n: (2 / 3) ** n for n in (11, 12)}
    )


@pytest.mark.parametrize("seed", range(8))
def test_gamblers_ruin_with_the_threshold_on_or_beside_a_tie(seed):
    rng = random.Random(seed)
    p, target, sign = Fraction(rng.randint(3, 7), 10), rng.randint(5, 25), rng.choice(["<", "<="])
    r = (1 - p) / p

    def ruin(b):
        return 1 - Fraction(b, target) if r == 1 else (r**b - r**target) / (1 - r**target)

    threshold = ruin(rng.randrange(1, target)) + Fraction(rng.choice([-1, 0, 0, 1]), 10**30)
    game, until = oddsmith.load("even-money", p=p), f"player.p_ruin {sign} {threshold}"
    solved = oddsmith.solve(game, "bankroll", until=until, rounds="inf", target=target)
    assert solved.value == next(b for b in count(1) if SIGNS[sign](ruin(b), threshold))


@pytest.mark.parametrize("seed", range(4))
def test_a_saw_tooth_is_scanned(seed):
    rng = random.Random(seed)
    gain, threshold = rng.randint(1, 5), Fraction(rng.randint(5, 9), 100)
    p = Fraction(2, 3 * (gain + 1))
    solved = oddsmith.solve(
        oddsmith.load("even-money", p=p, gain=gain), "rounds", until=f"player.p_ahead <= {threshold}"
    )
    assert solved.value == next(
        n for n in count(1) if more_wins_than(Fraction(n, gain + 1), n, p) <= threshold
    )
    assert "Every smaller value was tried" in str(solved)
    assert not any("smaller" in warning for warning in solved.warnings)


def test_a_saw_tooth_too_long_to_scan_is_owned_up_to():
    solved = oddsmith.solve(paying("x - 20 * (x % 7)", limits=SMALL), "x", until="rtp >= 100000000%")
    assert solved.value == 1_000_006
    assert "of those tried" in str(solved)
    assert "a smaller value of x may also meet" in solved.warnings[0]
    assert "fails again at 1,000,007" in solved.warnings[1]


@pytest.mark.parametrize(
    ("name", "until", "options", "least"),
    [
        ("rounds", "house.mean_net >= 1000", {}, 600),
        ("rounds", "house.mean_net > 1000", {}, 601),
        ("players", "house.p_all_players_lose <= 125/216", {"rounds": 1}, 3),
        ("players", "house.p_all_players_lose < 125/216", {"rounds": 1}, 4),
        ("bankroll", "player.p_ruin <= 0", {"rounds": 3}, 40),
        ("max_bet", "player.mean_net ≤ −1", {"rounds": 1}, 6),
        ("prize", "house_edge <= 5%", {}, 57),
    ],
)
def test_ties_are_settled_exactly(name, until, options, least):
    assert oddsmith.solve("die-stall", name, until=until, **options).value == least


@pytest.mark.parametrize(
    ("p", "name", "until", "least"),
    [
        ("2/3", "bankroll", "player.p_ruin <= 25%", 2),
        ("2/3", "bankroll", "player.p_ruin < 25%", 3),
        ("2/3", "bankroll", "player.p_ahead >= 75%", 2),
        ("1/3", "target", "player.p_target <= 1/8", 3),
        ("0.5001", "bankroll", "player.p_ruin <= 1%", math.ceil(math.log(0.01, 4999 / 5001))),
    ],
)
def test_one_barrier_and_no_horizon(p, name, until, least):
    game = oddsmith.load("even-money", p=p, limits=SMALL)
    assert oddsmith.solve(game, name, until=until, rounds="inf").value == least


def test_a_tie_without_fractions_is_not_guessed():
    """Ruin from 2 is the square of (√5 − 1) / 2."""
    game = oddsmith.load("even-money", gain=2, limits=SMALL)
    with pytest.raises(oddsmith.UsageError, match=r"(?s)cannot tell .* = 2: .* surely is at bankroll = 3"):
        oddsmith.solve(game, "bankroll", until="player.p_ruin <= 0.38196601125010515", rounds="inf")


@pytest.mark.parametrize(
    ("game", "until", "least", "said"),
    [
        ({}, "rtp >= 0", 0, "from the very start"),
        (
            {"x": 50, "require": ["40 <= x <= 60"]},
            "rtp >= 700%",
            40,
            "very start: below it, the game requires",
        ),
        ({"require": ["x <= 1000"]}, "rtp >= 100000%", 1000, "at 999 it is"),
        ({"x": 3, "require": ["x % 3 == 0"]}, "rtp > 4000%", 42, "at 39 it is"),
        ({"x": -2}, "rtp >= -2100%", -21, "is −21."),
        (
            {"script": "n = len(range(x))", "limits": oddsmith.Limits(items=700)},
            "rtp >= 69000%",
            690,
            "is 690",
        ),
    ],
)
def test_where_the_search_starts_and_ends(game, until, least, said):
    solved = oddsmith.solve(paying("x", **game), "x", until=until)
    assert (solved.value, solved.nearby[-1].figure) == (least, least)
    assert said in str(solved)


def test_a_dotted_param_and_money():
    assert oddsmith.solve(paying("x[1].get(5, 0)", x=[0, {5: 1}]), "x.1.5", until="rtp > 900%").value == 10
    assert "is Rs 40." in str(oddsmith.solve("die-stall", "bankroll", until="player.p_ruin <= 0", rounds=3))


@pytest.mark.parametrize(
    ("prize", "game", "until", "why"),
    [
        ("1 - 1 / (x + 1)", {}, "rtp >= 2", "levels off"),
        ("1 / (x + 1)", {}, "rtp >= 2", r"wrong way\nThe nearest is 100%, at x = 0"),
        ("1", {}, "rtp >= 2", "x does not affect it"),
        ("x", {"require": ["x <= 77"]}, "rtp >= 7800%", r"from 0 to 77 .*\n.*x = 77.\n.*requires"),
        ("x", {"x": 0.5, "require": ["0 < x < 1"]}, "rtp >= 2", "no whole value of x"),
        ("x", {"x": -1}, "rtp <= 2", "no least value of x"),
        ("1", {"x": "a"}, "rtp >= 2", "only a number"),
    ],
)
def test_no_answer(prize, game, until, why):
    with pytest.raises(oddsmith.UsageError, match=why):
        oddsmith.solve(paying(prize, limits=SMALL, **game), "x", until=until)


def test_an_answer_past_a_limit_is_not_denied():
    game = paying("x", script="n = len(range(x))", limits=oddsmith.Limits(items=70))
    with pytest.raises(oddsmith.LimitError, match=r"cannot tell .* x = 71: .*limit.*\n.*x = 70"):
        oddsmith.solve(game, "x", until="rtp >= 8000%")


@pytest.mark.parametrize(
    ("name", "until", "options", "why"),
    [
        ("bankroll", "player.p_ruin <= 1%", ["--rounds", "inf"], "ruin is certain"),
        ("rounds", "player.p_ruin <= 1%", [], "there is no bankroll"),
        ("bankroll", "player.p_ruin = 1%", [], "not a condition"),
        ("bankroll", "0 < player.p_ruin < 1%", [], "not a condition"),
        ("bankroll", "player.p_ruin <= low", [], '"low" is not a number'),
        ("bankroll", "player.p_ruin <= 5", [], "Did you mean 5%?"),
        ("rounds", "player.mean_net <= 5%", [], "is money"),
        ("bankroll", "p_ruin <= 1%", [], "player.p_ruin?"),
        ("bankrol", "player.p_ruin <= 1%", [], 'Did you mean "bankroll"?'),
        ("bankroll", "player.p_ruin <= 1%", ["--bankroll", "5"], "both varied and given a value"),
        ("rounds", "rtp >= 1", [], "rounds does not affect it"),
        ("staking", "player.p_ahead >= 1%", [], "not a whole number"),
    ],
)
def test_refusals(run, name, until, options, why):
    result = run("solve", "die-stall", name, "--until", until, "--limit", "steps=3000000", *options)
    assert (result.status, result.out) == (2, "")
    assert why in result.err
