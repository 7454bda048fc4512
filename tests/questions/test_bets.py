"""Several wagers at once. Expected values are worked by hand, or by methods that share nothing with ours."""

import itertools
import json
import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import oddsmith
from oddsmith.probability import portfolios
from oddsmith.probability.figures import enclosure
from oddsmith.probability.portfolios import kelly_shares

COVER = {"red": 5, "straight_17": 1}


def race(chances, pays):
    """A game with one of several outcomes, a wager for each list of prizes, and the set of them all."""
    wagers = {name: {"pays": [{"prize": f"{list(prizes)}[winner]"}]} for name, prizes in pays.items()}
    return {
        "round": "winner = roll(field)",
        "equipment": {"field": {"faces": dict(enumerate(chances))}},
        "wagers": wagers | {"book": {"bets": dict.fromkeys(pays, 1)}},
    }


def book(chances, **pays):
    return oddsmith.analyze(race(chances, pays), wager="book").wagers["book"]


def test_red_and_a_black_number():
    bets = oddsmith.analyze("roulette", bet=COVER).wagers["bets"]
    assert (bets.stake, bets.expected_value, bets.variance) == (6, Fraction(-6, 19), Fraction(17748, 361))
    assert [(*pay.nets.values(), pay.net, 38 * pay.probability) for pay in bets.pays[:-1]] == [
        (-5, -1, -6, 19),
        (-5, 35, 30, 1),
        (5, -1, 4, 18),
    ]
    assert bets.covariance["red"] == {"red": Fraction(9000, 361), "straight_17": Fraction(-1620, 361)}
    assert (bets.kelly, bets.kelly_rate) == ({"red": 0, "straight_17": 0}, 0)


def test_ruin_is_being_unable_to_cover_the_whole_set():
    play = oddsmith.forecast("roulette", bet=["red=5", "straight_17=1"], bankroll=60, rounds=50)
    assert play.player.p_ruin == pytest.approx(0.3313160600525, rel=1e-9)


def test_raises_are_scaled_and_added():
    bets = oddsmith.analyze("craps", bet={"pass_with_odds": 3, "dont_pass": 2}).wagers["bets"]
    # A pass bet with 3-4-5 odds risks 34/9 on average.
    assert bets.expected_value == 3 * Fraction(-7, 495) + 2 * Fraction(-3, 220)
    assert bets.element_of_risk == -bets.expected_value / (3 * Fraction(34, 9) + 2)


def test_an_endless_set_has_exact_covariance():
    game = {
        "round": "n = 1\nwhile roll(d6) != 6: n += 1",
        "wagers": {
            "long": {"stake": 7, "pays": [{"prize": "n"}]},
            "first": {"pays": [{"when": "n == 1", "prize": 7}]},
        },
    }
    bets = oddsmith.analyze(game, bet={"long": 14, "first": 1}).wagers["bets"]
    assert bets.covariance["long"] == {"long": 4 * 30, "first": 2 * 7 * (Fraction(1, 6) - 1)}
    assert bets.kelly_rate is None
    assert (bets.pays[0].nets, bets.pays[0].probability) == ({"long": -12, "first": 6}, Fraction(1, 6))
    assert "out of reach" in bets.notes["kelly.first"]


def test_a_set_on_free_spins_keeps_its_moments():
    script = "win = spin(base).win\nwhile chance(1/2): win += spin(base).win"
    reels = {"reels": ["A K", "A K"], "rows": 1, "lines": [[1, 1]], "pays": {"A": {2: 4}}}
    game = {"round": script, "equipment": {"base": reels}, "wagers": {"spin": {"pays": [{"prize": "win"}]}}}
    bets = oddsmith.analyze(game, bet={"spin": 10}).wagers["bets"]
    # A spin has mean 1 and variance 3, and their number has mean 2 and variance 2.
    assert (bets.expected_value, bets.covariance["spin"]["spin"]) == (10, 100 * (2 * 3 + 2))


def test_with_state_it_is_the_long_run_and_has_no_kelly_shares():
    game = {
        "round": "before = now\nnow = chance(1/4 if before else 1/2)",
        "state": {"now": False},
        "wagers": {name: {"pays": [{"when": name, "prize": 3}]} for name in ("before", "now")},
    }
    bets = oddsmith.analyze(game, bet={"before": 1, "now": 1}).wagers["bets"]
    assert bets.covariance["before"]["now"] == 9 * (Fraction(2, 5) / 4 - Fraction(2, 5) ** 2)
    assert (bets.kelly["now"], bets.kelly_rate) == (None, None)
    assert "state" in bets.notes["kelly_rate"]


def test_a_race_follows_kellys_own_rule():
    """Back horses in order of return while that is above the reserve, each with chance − reserve / price."""
    chances, prices = (
        [Fraction(45, 100), Fraction(30, 100), Fraction(15, 100), Fraction(10, 100)],
        [Fraction(5, 2), Fraction(18, 5), Fraction(11, 2), 6],
    )
    reserve = (1 - sum(chances[:3])) / (1 - sum(1 / price for price in prices[:3]))
    found = book([45, 30, 15, 10], a=[2.5, 0, 0, 0], b=[0, 3.6, 0, 0], c=[0, 0, 5.5, 0], d=[0, 0, 0, 6])
    pairs = list(zip(chances, prices, strict=True))
    assert list(found.kelly.values()) == [max(0, p - reserve / price) for p, price in pairs]
    assert float(found.kelly_rate) == pytest.approx(sum(p * math.log(max(p * x, reserve)) for p, x in pairs))


@pytest.mark.parametrize(
    ("chances", "pays", "shares"),
    [
        ([3, 2], {"tails": [0, 2], "heads": [2, 0]}, [0, Fraction(1, 5)]),  # Not 2/5 and 3/5.
        ([3, 2], {"heads": [2, 0], "same": [2, 0]}, [Fraction(1, 5), 0]),
        ([3, 2], {"half": [1.5, 0.5], "heads": [2, 0]}, [0, Fraction(1, 5)]),  # The least total comes first.
        ([1, 1], {"both": [1.5, 1.5], "heads": [3, 0], "tails": [0, 3]}, [1, 0, 0]),
        ([1, 1], {"heads": [3, 0], "tails": [0, 3], "both": [1.5, 1.5]}, [Fraction(1, 2), Fraction(1, 2), 0]),
        ([1, 1], {"free": [2, 1], "push": [1, 1]}, [1, 0]),
        ([10**30 - 1, 1], {"safe": [2, 0]}, [None]),
    ],
)
def test_ties_and_extremes(chances, pays, shares):
    found = list(book(chances, **pays).kelly.values())
    if shares == [None]:
        assert found[0].low <= 1 - Fraction(2, 10**30) <= found[0].high < 1
    else:
        assert found == shares


def test_an_irrational_share_is_bracketed():
    found = book([1, 1, 1], spread=[0, 1.5, 3]).kelly["spread"]

    def slope(share):
        return sum(net / (1 + share * net) for net in (-1, Fraction(1, 2), 2))

    assert slope(found.low) > 0 > slope(found.high)
    assert found.max_error < 1e-25


@pytest.mark.parametrize("sides", [1, 2])
def test_bounds_hold_beside_a_fair_coin_whose_slope_is_just_0(sides):
    nets, coin = (Fraction(-1), Fraction(1, 2), Fraction(2)), [(1, -1), (-1, 1)]
    joint = {(net, net, *map(Fraction, side[:sides])): Fraction(1, 6) for net in nets for side in coin}
    first, *others = map(enclosure, kelly_shares(joint)[0])
    assert sum(x / (1 + first.low * x) for x in nets) > 0 > sum(x / (1 + first.high * x) for x in nets)
    assert all(share.low == 0 and share.high < 1e-25 for share in others)


def test_the_bounds_do_not_rest_on_the_search(monkeypatch):
    step = portfolios._Portfolio._newton_step
    monkeypatch.setattr(portfolios._Portfolio, "grow", lambda x: (x._enter(1), [step(x) for _ in range(3)]))
    nets = (Fraction(-1), Fraction(1, 2), Fraction(2))
    (share,), _ = kelly_shares({(net,): Fraction(1, 3) for net in nets})
    assert share.max_error > 1e-9
    assert sum(x / (1 + share.low * x) for x in nets) > 0 > sum(x / (1 + share.high * x) for x in nets)


def first_mix(assets, wealths):
    """Of all mixes that give these wealths, the one with the most of the earliest assets: try every basis."""
    mixes = []
    for size in range(1, assets.shape[1] + 1):
        for basis in map(list, itertools.combinations(range(assets.shape[1]), size)):
            mix = np.zeros(assets.shape[1])
            mix[basis] = np.linalg.lstsq(assets[:, basis], wealths, rcond=None)[0]
            if (
                mix.min() > -1e-9
                and np.allclose(assets @ mix, wealths, atol=1e-9)
                and abs(mix.sum() - 1) < 1e-9
            ):
                mixes.append(tuple(mix.round(8)))
    return max(mixes)


@pytest.mark.parametrize("seed", range(60))
def test_random_shares_are_best_and_first(seed):
    rng = random.Random(seed)
    bets, prizes = rng.randint(1, 5), rng.choice([[0, 2], [0, 0, 1, 3], [-2, 0, 0, 1, 2, 5]])
    rows = list(
        {tuple(Fraction(rng.choice(prizes) - 1) for _ in range(bets)) for _ in range(rng.randint(2, 6))}
    )
    weights = [rng.randint(1, 4) for _ in rows]
    shares, rate = kelly_shares(
        {row: Fraction(x, sum(weights)) for row, x in zip(rows, weights, strict=True)}
    )
    mix = [1 - float(sum(enclosure(x).value for x in shares)), *map(float, shares)]
    assets, chances = 1 + np.array([(0, *row) for row in rows], float), np.array(weights) / sum(weights)
    wealths = assets @ mix
    assert min(mix) > -1e-12
    assert all(enclosure(x).max_error < 1e-25 for x in [*shares, rate])
    assert max(chances / wealths @ assets) < 1 + 1e-12  # The Kuhn-Tucker conditions.
    assert float(rate) == pytest.approx(chances @ np.log(wealths), abs=1e-12)
    assert mix == pytest.approx(first_mix(assets, wealths), abs=1e-7)


def test_text_json_and_tables():
    analysis = oddsmith.analyze(race([3, 2], {"exact": [2, 0], "value": [0, 2]}), wager="book")
    assert "Wealth grows fastest with 20% on exact" in str(analysis)
    written = json.loads(json.dumps(analysis.to_dict()))["wagers"]["book"]
    assert written["kelly"] == {"exact_": 0.2, "value": 0, "exact": {"exact_": "1/5", "value": "0"}}
    assert [(row["kelly"], row["covariance.value"]) for row in analysis.table("bets")] == [
        (0.2, -0.96),
        (0, 0.96),
    ]
    assert [row["nets.value"] for row in analysis.table("pays")] == [1, -1, None]
    assert "kelly" not in oddsmith.analyze("die-stall").to_dict()["wagers"]["six"]


def test_amounts_may_be_solved_for_and_swept():
    game = race([1, 1], {"good": [3, 0], "bad": [0, 1]}) | {"params": {"more": 3}}
    game["wagers"]["book"]["bets"] = {"good": 2, "bad": "more"}
    assert oddsmith.solve(game, "more", wager="book").value == 2
    swept = oddsmith.sweep(game, vary="more=1,2", show="covariance.good.bad", wager="book")
    assert [row.value for row in swept.rows] == [Fraction(-3, 2), -3]


def test_a_members_pays_may_be_solved_for():
    assert oddsmith.solve("die-stall", "prize", bet={"six": 3}).value == 60
    assert oddsmith.solve("die-stall", "price", bet={"six": 3}).value == Fraction(25, 3)


def test_audit_checks_the_total_at_any_size():
    def verdict(*payouts):
        log = pd.DataFrame({"stake": [6, 6, 12], "payout": payouts})
        return oddsmith.audit("roulette", log, bet=COVER).verdict

    assert verdict(10, 0, 20) != "inconsistent"
    assert verdict(10, 0, 46) == "inconsistent"


GUESS = {
    "round": "pick = choose([1, 2])\nface = roll(d6)",
    "wagers": {
        "main": {"pays": [{"when": "face <= 4 - pick", "odds": "1 to 1"}]},
        "side": {"pays": [{"when": "pick == 2 and face == 1", "prize": 1}]},
        "both": {"bets": {"main": 1, "side": 3}},
    },
}


@pytest.mark.parametrize(("goal", "mean"), [("main", -3), ("both", Fraction(-1, 3) - Fraction(5, 2))])
def test_a_set_is_played_for_the_files_goal(goal, mean):
    assert oddsmith.analyze(GUESS | {"maximize": goal}, wager="both").wagers["both"].expected_value == mean


@pytest.mark.parametrize(
    ("section", "said"),
    [
        ({"bets": {"a": 0}}, "above 0"),
        ({"bets": {"a": -1}}, "above 0"),
        ({"bets": {}}, "at least one"),
        ({"bets": {"aa": 1}}, 'no wager "aa"'),
        ({"bets": {"many": 1}}, "family of 2"),
        ({"bets": {"book": 1}}, "itself a set"),
        ({"bets": {"own": 1}}, "itself a set"),
        ({"bets": {"gift": 1}}, "no stake"),
        ({"bets": {"a": 1}, "stake": 2}, "cannot have stake"),
        ({"bets": {"a": 1}, "pays": [{"net": 1}]}, "cannot have pays"),
    ],
)
def test_a_bad_set_is_refused(section, said):
    game = race([1, 1], {"a": [2, 0]})
    game["wagers"] |= {
        "many": {"each": {"n": [1, 2]}, "pays": [{"net": "n"}]},
        "gift": {"stake": 0, "pays": [{"net": 1}]},
        "own": section,
    }
    with pytest.raises(oddsmith.GameError, match=said):
        oddsmith.load(game)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--bet red=1 --bet red=2", "two bets"),
        ("--bet red", "needs a wager and an amount"),
        ("--bet red=0", "above 0"),
        ("--bet red=1.000", "could be"),
        ("--bet straight=1", "family"),
        ("--bet red=1 --wager red", "--bet and --wager"),
    ],
)
def test_a_bad_option_is_refused(run, options, said):
    result = run("forecast", "roulette", *options.split())
    assert result.status == 2
    assert said in result.err
