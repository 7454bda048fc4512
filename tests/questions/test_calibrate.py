"""`calibrate` against the classroom's figures, and against sums of fractions."""

import json
import random
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction
from math import comb, sqrt

import flint
import pytest

import oddsmith
from oddsmith.presentation.charts.description import Guide, Reference, Ribbon, Stems
from oddsmith.probability.distribution import Distribution, Remainder
from oddsmith.probability.numbers import WIDE
from oddsmith.questions.calibrate import binomial
from oddsmith.questions.calibrate.runs import RunOfRounds
from oddsmith.questions.calibrate.terms import suitable


def calibrated(win, lose, odds=1, **options):
    chances = {odds: Fraction(win), -1: Fraction(lose), 0: 1 - Fraction(win) - Fraction(lose)}
    game = oddsmith.bet({net: chance for net, chance in chances.items() if chance}, stake=1)
    return oddsmith.calibrate(game, **options)


def bet(*terms, **options):
    (wager,) = calibrated(*terms, **options).wagers.values()
    return wager


def every_result(win, lose, push, rounds):
    """The ways of each number of wins and of losses, given the ways of one round."""
    return {
        (w, x): comb(rounds, w) * comb(rounds - w, x) * win**w * lose**x * push ** (rounds - w - x)
        for w in range(rounds + 1)
        for x in (range(rounds - w + 1) if push else [rounds - w])
    }


def behind(results, odds):
    top, bottom = odds.as_integer_ratio()
    return Fraction(
        sum(ways for (w, x), ways in results.items() if w * top > x * bottom), sum(results.values())
    )


def is_close(figure, truth):
    return abs(Fraction(figure) - truth) <= truth / 10**12


@pytest.fixture
def never_short(monkeypatch):
    """Short runs are counted in fractions. This makes them take the way that long ones do."""
    monkeypatch.setattr(RunOfRounds, "is_short", False)


def test_the_classroom_table():
    wagers = oddsmith.calibrate("five-coins", rounds=1).wagers
    five, four, three = (wagers[f"heads_{n}"] for n in (5, 4, 3))
    found = [
        *(five.sd, five.sigma[0].probability, five.sigma[0].break_even_odds, five.sigma[2].break_even_odds),
        *(four.sigma[1].break_even_odds, three.sigma[1].probability),
        wagers["more_heads"].sigma[2].break_even_odds,
    ]
    assert found == pytest.approx(
        [0.173993, 0.205243, 3.872282, 0.807573, 0.133229, 1.239525, -0.491306], 1e-5
    )
    assert (five.sigma[0].p_beyond, four.sigma[1].valid, three.sigma[1].valid) == (
        Fraction(1, 32),
        True,
        False,
    )


def test_five_coins_over_a_thousand_rounds(run):
    wagers = json.loads(run("calibrate", "five-coins", "--json").out)["wagers"]
    assert wagers["heads_5"]["sigma"][1]["break_even_odds"] == pytest.approx(22.666253, 1e-6)
    assert [wagers[name]["exact"]["safe_odds"] for name in ("heads_5", "heads_3")] == ["479/21", "659/341"]


def check_against_every_result(seed):
    dice = random.Random(seed)
    win, lose, push = dice.randint(1, 9), dice.choice([1, 2, 7, 40, 999]), dice.choice([0, 0, 1, 5, 300])
    rounds, cases = dice.randint(1, 30 if push else 150), win + lose + push
    odds, results = Fraction(dice.randint(1, 60), dice.randint(1, 9)), every_result(win, lose, push, rounds)
    risk = dice.choice([Fraction(1, 40), Fraction(1, 10**9), Fraction(7, 10), behind(results, odds)])
    risk = risk if 1e-300 < risk < 1 else Fraction(1, 2)
    p = Fraction(win, cases)
    wager = bet(p, Fraction(lose, cases), odds, rounds=rounds, risk=risk)
    if wager.safe_odds is None:
        assert behind(results, Fraction(rounds + 1)) <= risk
    else:
        assert (
            behind(results, wager.safe_odds) <= risk < behind(results, wager.safe_odds + Fraction(1, 10**9))
        )
    assert behind(results, odds) < 1e-300 or is_close(wager.p_house_behind, behind(results, odds))
    for row in wager.sigma:
        far = {
            w
            for w in range(rounds + 1)
            if (w - rounds * p) * abs(w - rounds * p) > row.k**2 * rounds * p * (1 - p)
        }
        assert is_close(
            row.p_beyond, Fraction(sum(n for (w, _), n in results.items() if w in far), cases**rounds)
        )


@pytest.mark.parametrize("seed", range(25))
def test_against_every_result(seed):
    check_against_every_result(seed)


@pytest.mark.parametrize("seed", range(100, 160))
def test_the_way_of_long_runs_against_every_result(seed, never_short):
    check_against_every_result(seed)


def test_many_rounds_with_pushes():
    """Don't pass wins 949 ways in 1,980, loses 976 and pushes 55."""
    wager = oddsmith.calibrate("craps", wager="dont_pass", rounds=160).wagers["dont_pass"]
    results = every_result(949, 976, 55, 160)
    assert behind(results, wager.safe_odds) <= 0.025 < behind(results, wager.safe_odds + Fraction(1, 10**9))
    assert is_close(wager.p_house_behind, behind(results, Fraction(1)))
    won = 949 / 1980 + 2 * sqrt(949 * 1031 / 160) / 1980
    assert wager.sigma[1].break_even_odds == pytest.approx((1 - won) * 976 / 1031 / won, 1e-12)


def test_a_far_tail_with_pushes():
    odds = Fraction(1, 20)
    wager = bet("1/4", "1/4", odds, rounds=200)
    assert is_close(wager.p_house_behind, behind(every_result(1, 1, 2, 200), odds))


@pytest.mark.parametrize(("nudge", "most_wins"), [(0, 220), (1, 220), (-1, 221)])
def test_a_risk_that_is_just_the_tail(nudge, most_wins):
    tail = Fraction(sum(comb(400, w) for w in range(221, 401)), 2**400)
    wager = bet("1/2", "1/2", rounds=400, risk=tail + Fraction(nudge, 10**90))
    assert wager.safe_odds == Fraction(400 - most_wins, most_wins)


def test_a_risk_too_near_the_tail_of_a_long_run_is_refused():
    """The chance of any win is under the risk by only about 1e-176."""
    rare = Fraction(1, 10**100)
    with pytest.raises(oddsmith.LimitError, match="too near"):
        bet(rare, 1 - rare, rounds=10**12, risk=rare * 10**12)


def test_a_wager_that_is_seldom_settled():
    assert bet("3/1000000", "6/100000", rounds=3_000, risk="50%").safe_odds is None


def test_an_even_risk_on_a_fair_coin():
    assert bet("1/2", "1/2", "1/2", rounds=10**9 + 1, risk="50%").safe_odds == Fraction(
        500_000_001, 500_000_000
    )


def test_a_sigma_that_falls_on_a_whole_count():
    """With p = 1/10 and 100 rounds, σ is three wins."""
    row = bet("1/10", "9/10", 8, rounds=100).sigma[0]
    assert (row.probability, row.break_even_odds) == (Fraction(13, 100), Fraction(87, 13))
    assert row.expected_value == Fraction(13 * 8 - 87, 100)
    assert is_close(
        row.p_beyond, Fraction(sum(comb(100, w) * 9 ** (100 - w) for w in range(14, 101)), 10**100)
    )
    assert [row.valid for row in bet("1/2", "1/2", rounds=4).sigma] == [True, True, False]


def test_any_odds_and_none():
    rare, common = bet("1/40", "39/40", rounds=1), bet("1/39", "38/39", rounds=1)
    assert (rare.safe_odds, common.safe_odds) == (None, 0)
    assert "any odds are safe" in rare.notes["safe_odds"]
    assert "no odds" in common.notes["safe_odds"]
    assert "can afford any odds" in str(calibrated("1/1000000", "999999/1000000"))


@pytest.mark.parametrize(
    ("wins", "tries"), [(3, 5_000), (1_666, 5_000), (1_667, 5_000), (4_000, 5_000), (0, 1)]
)
def test_the_binomial_keeps_its_digits(wins, tries):
    ways, total = 1, 0
    for w in range(tries, wins, -1):
        ways, total = ways * 2 * w // (tries - w + 1), total + ways
    with localcontext(WIDE):
        found = binomial.more_than(wins, tries, Fraction(1, 3))
        assert abs(found * 3**tries / total - 1) < binomial.ERROR


def test_a_billion_rounds():
    """The tail is added up term by term, from a first term by Arb."""
    rounds, wager = 10**9, bet("1/38", "37/38", 35, rounds="1e9")
    wins = rounds / (1 + wager.safe_odds)
    with flint.ctx.workprec(200):
        ways = flint.arb.bin_uiui(rounds, int(wins))
        first = float(ways * flint.arb(37) ** (rounds - int(wins)) / flint.arb(38) ** rounds)
    term, tail = first, 0
    for w in range(int(wins), int(wins) + 50_000):
        term *= (rounds - w) / (w + 1) / 37
        tail += term
    assert wins.denominator == 1
    assert tail <= 0.025 < tail + first
    assert wager.p_house_behind == 0
    assert Decimal(wager.notes["p_house_behind"]) < Decimal("1e-300")


def test_odds_are_to_what_a_loss_costs():
    toss, product = (next(iter(oddsmith.calibrate(g).wagers.values())) for g in ("coin-toss", "dice-product"))
    assert (toss.odds, toss.break_even_odds) == (Fraction(5, 4), 1)
    assert (product.stake, product.odds, product.break_even_odds) == (0, 1, 3)


def test_chances_within_bounds(monkeypatch):
    truths = [bet(Fraction(ways, 100), Fraction(100 - ways, 100), 2, rounds=200) for ways in (30, 31)]
    doubt = [Remainder(1, net, net, certain=False) for net in (2, -1)]
    net = Distribution({2: 30, -1: 69}, 100, doubt)
    monkeypatch.setattr("oddsmith.questions.calibrate.method.checked_nets", lambda *_: {"bet": net})
    found = bet("1/2", "1/2", rounds=200)
    for truth in truths:
        pairs = [(found, truth, name) for name in ("safe_odds", "p_house_behind", "sd")]
        pairs += [(found.sigma[1], truth.sigma[1], name) for name in ("p_beyond", "break_even_odds")]
        for loose, sharp, name in pairs:
            found_within = getattr(loose, name) or loose.bounds[name]
            assert found_within.low <= getattr(sharp, name) <= found_within.high


def test_a_remainder_that_could_hide_another_prize():
    with pytest.raises(oddsmith.UsageError, match="could not be counted"):
        suitable({"bet": Distribution({2: 30, -1: 69}, 100, [Remainder(1, -1, 2)])}, [], [])


def test_wagers_without_odds_are_left_out(run):
    result = run("calibrate", "sic-bo", "--csv", "sigma")
    rows = Counter(line.split(",")[0] for line in result.out.splitlines()[1:])
    assert (result.status, len(rows), set(rows.values())) == (0, 44, {3})
    assert all(word in result.err for word in ('"single_1"', "several amounts", "forecast"))


SURE = """
    round = "face = roll(d6)"
    wagers.never.pays = [{ when = "face == 6", odds = "push" }]
    wagers.always.pays = [{ net = 1 }]
    wagers.varied.pays = [{ when = "face == 6", net = 9 }, { net = "-face" }]
    wagers.six.pays = [{ when = "face == 6", odds = "4 to 1" }]
"""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("chuck-a-luck", "forecast"),
        ("game.toml --wager six --wager never", '"never", which cannot win'),
        ("game.toml --wager always", "cannot lose"),
        ("game.toml --wager varied", "can lose several amounts"),
        ("die-stall --rounds 0", "whole"),
        ("die-stall --rounds 2.5", "whole"),
        ("die-stall --rounds inf", "whole"),
        ("die-stall --rounds 1e16", "limit"),
        ("craps --wager dont_pass --rounds 1e14", "limit"),
        ("die-stall --risk 0", "risk must be"),
        ("die-stall --risk 2.5", "2.5%"),
        ("die-stall --risk some", "risk must be"),
        ("die-stall --csv pays", "sigma"),
    ],
)
def test_refusals(run, arguments, words):
    result = run("calibrate", *arguments.split(), game=SURE)
    assert (result.status, result.out) == (2, "")
    assert words in result.err


def test_the_sheet():
    text = str(oddsmith.calibrate("five-coins", wager="heads_5"))
    assert "the house can afford 22.8 to 1 (exactly 479/21)" in text.splitlines()[0]
    classroom = str(oddsmith.calibrate("five-coins", rounds=1))
    assert classroom.count("not a probability\n") == 10
    assert "1/√N" in classroom


def marks(calibration, kind):
    return [mark for mark in calibration.plot()._description.panels[0].marks if isinstance(mark, kind)]


def test_the_bell(run, tmp_path):
    calibration = calibrated("1/2", "1/2", rounds=4)
    (stems,) = marks(calibration, Stems)
    assert (stems.xs, stems.ys) == (
        [0, 0.25, 0.5, 0.75, 1],
        pytest.approx([comb(4, w) / 16 for w in range(5)]),
    )
    assert [line.x for line in marks(calibration, Reference)] == [0.5, 0.75, 1, 1.25]
    assert "0.3333 to 1" in marks(calibration, Reference)[1].label
    assert {x for band in marks(calibration, Ribbon) for x in (band.xs[0], band.xs[-1])} == {
        -0.25,
        0,
        0.25,
        0.75,
        1,
        1.25,
    }
    assert run("calibrate", "die-stall", "--plot", "bell.svg").status == 0
    assert (tmp_path / "bell.svg").stat().st_size


def test_the_bell_of_a_long_run_is_the_normal_curve():
    true, normal = marks(calibrated("1/38", "37/38", 35, rounds=10**12), Guide)
    assert len(true.xs) <= 120
    assert max(true.ys) == pytest.approx(max(normal.ys), 1e-2)
