"""Each method for long play, against a formula or a plain count in whole numbers."""

import math
import os
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from every_path import LEVELS, added, figures, quantile
from helpers import agrees, figure
from pytest import approx  # noqa: PT013
from scipy import stats

import oddsmith
from oddsmith.forecasting.barrier_walks import walks
from oddsmith.limits import step_progress

pytestmark = pytest.mark.usefixtures("floats_only")

SEEDS = range(12 * int(os.environ.get("ODDSMITH_TEST_SCALE", "1")))


def bet(weights, **limits):
    faces = {"nets": {"faces": {str(net): weight for net, weight in weights.items()}}}
    game = {"round": "net = roll(nets)", "equipment": faces, "wagers": {"bet": {"pays": [{"net": "net"}]}}}
    return oddsmith.load(game, limits=oddsmith.Limits(**limits))


def walked(weights, rounds, is_over=lambda _: False):
    """The chance of each net, a round at a time."""
    whole, nets = sum(weights.values()), Counter({0: 1})
    for _ in range(rounds):
        before, nets = nets, Counter()
        for net, ways in before.items():
            for step, weight in {0: whole}.items() if is_over(net) else weights.items():
                nets[net + step] += ways * weight
    return nets, whole**rounds


def check(result, nets, whole, side="player"):
    def chance(test):
        return Fraction(sum(ways for net, ways in nets.items() if test(net)), whole)

    if side == "house":
        assert agrees(result, "house.p_loses", chance(lambda net: net > 0))
        nets = {-net: ways for net, ways in nets.items()}
    else:
        assert agrees(result, "player.p_ahead", chance(lambda net: net > 0))
        assert agrees(result, "player.p_even", chance(lambda net: net == 0))
        assert agrees(result, "player.p_behind", chance(lambda net: net < 0))
    assert agrees(result, f"{side}.mean_net", Fraction(sum(net * ways for net, ways in nets.items()), whole))
    for level in LEVELS:
        assert agrees(result, f"{side}.quantiles.{level}", quantile(nets, Fraction(level) * whole)), level
    return chance


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("exact", [False, True])
def test_a_walk_long_enough_to_be_halved(seed, exact):
    rng = random.Random(seed)
    weights = {net: rng.randint(1, 9) for net in {-rng.randint(1, 3), *rng.sample(range(-2, 4), 2)}}
    rounds, bankroll = rng.randint(130, 300), rng.choice([None, 5, 30, 120])
    goal = rng.choice([7, 150] + [None] * bool(bankroll))

    def is_ruined(net):
        return bankroll is not None and bankroll + net + min(weights) < 0

    def has_won(net):
        return goal is not None and net >= goal

    target = goal and goal + (bankroll or 0)
    result = oddsmith.forecast(bet(weights), rounds=rounds, bankroll=bankroll, target=target, exact=exact)
    chance = check(result, *walked(weights, rounds, lambda net: is_ruined(net) or has_won(net)))
    assert agrees(result, "player.p_ruin", bankroll and chance(is_ruined))
    assert agrees(result, "player.p_target", goal and chance(has_won))
    assert type(result.player.p_ahead) is (Fraction if exact else float)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_horizon_in_fractions_and_in_floats(seed):
    """Each chance of reaching the target must be the mean of those one round later."""
    rng = random.Random(seed)
    weights = {net: rng.randint(1, 9) for net in {rng.choice([-3, -1, 2]), *rng.sample(range(-2, 5), 2)}}
    game, target, worst = bet(weights), rng.randint(5, 12), min(weights)
    options = {"rounds": "inf", "target": target}
    chances = {wealth: int(wealth >= target) for wealth in range(-3, 20)}
    playing = range(max(-worst, 1), target)
    for wealth in playing:
        chances[wealth] = oddsmith.forecast(game, bankroll=wealth, exact=True, **options).player.p_target
    for wealth in playing:
        later = sum(weight * chances[wealth + net] for net, weight in weights.items())
        assert chances[wealth] * sum(weights.values()) == later
    assert agrees(
        oddsmith.forecast(game, bankroll=playing[0], **options), "player.p_target", chances[playing[0]]
    )


@pytest.fixture
def renewal_only(monkeypatch):
    monkeypatch.setattr("oddsmith.forecasting.barrier_walks._QUICK", -1)
    monkeypatch.setattr("oddsmith.forecasting.barrier_walks._WORTH_SAVING", -math.inf)
    monkeypatch.setattr("oddsmith.forecasting.float_endings.walks", lambda *course: [next(walks(*course))])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("side", [1, -1])
def test_a_walk_with_a_long_tail_by_renewal(seed, side, renewal_only, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr("oddsmith.probability.floats.renewal._UNKNOWNS", rng.choice([1, 30, 400]))
    monkeypatch.setattr("oddsmith.probability.floats.free_walks._Epoch._is_crowded", lambda *_: seed % 3 == 0)
    weights = {-rng.randint(1, 6): 101, rng.randint(-2, 5): rng.randint(20, 90), rng.randint(9, 40): 5}
    weights = {side * net: weight for net, weight in weights.items()}
    rounds, bankroll = rng.randint(2, 70), rng.choice([None, 45, 90])
    goal = rng.choice([1, 7, 60] + [None] * 2 * bool(bankroll))

    def is_ruined(net):
        return bankroll is not None and bankroll + net + min(*weights, -1) < 0

    def has_won(net):
        return goal is not None and net >= goal

    target = goal and goal + (bankroll or 0)
    result = oddsmith.forecast(bet(weights), rounds=rounds, bankroll=bankroll, target=target)
    nets, whole = walked(weights, rounds, lambda net: is_ruined(net) or has_won(net))
    chance = check(result, nets, whole)
    assert agrees(result, "player.p_ruin", bankroll and chance(is_ruined))
    assert agrees(result, "player.p_target", goal and chance(has_won))
    assert result.error_bound < 1e-9
    assert {row["net"] for row in result.table("distribution")} <= set(nets)


@pytest.mark.parametrize(("rounds", "bankroll", "ways"), [(100_000, 3_000, 9), (10**9, 100, 5)])
def test_ruin_after_very_many_rounds(rounds, bankroll, ways):
    """By the hitting time theorem, ruin comes in round t with bankroll / t of the chance of that net then."""
    wins = np.arange(min((rounds - bankroll) // 100 + 1, 10**5))
    times = bankroll + 100 * wins
    truth = (bankroll / times * stats.binom.pmf(wins, times, ways / 1_000)).sum()
    game = bet({-1: 1_000 - ways, 99: ways}, steps=10_000_000)
    result = oddsmith.forecast(game, rounds=rounds, bankroll=bankroll)
    assert float(result.player.p_ruin) == approx(truth, rel=0, abs=1e-10)
    assert truth < 0.999 or "part ways" not in str(result)
    assert result.error_bound < 1e-8


@pytest.mark.parametrize("limits", [{"steps": 8_000_000}, {"steps": 8_000_000, "memory": 1}])
def test_the_renewal_equation_costs_no_digits_that_convolution_can_afford(limits):
    """By reflection, a fair walk that ends at 0 has touched −b as often as a free one ends at −2b."""
    rounds, bankroll = 100_000, 100
    player = oddsmith.forecast(bet({-1: 1, 1: 1}, **limits), rounds=rounds, bankroll=bankroll).player
    free, touched = stats.binom.pmf([rounds // 2, rounds // 2 - bankroll], rounds, 0.5)
    assert player.p_even == approx(free - touched, rel=1e-9, abs=0)


def test_rounds_after_all_have_stopped_cost_no_digits():
    player = oddsmith.forecast(bet({-1: 2, 1: 1}), rounds=10**9, bankroll=5, target=105).player
    assert player.p_target == approx((2**5 - 1) / (2**105 - 1), rel=1e-9, abs=0)


def test_a_walk_that_any_win_ends_is_not_declined_as_long():
    """Ruin takes 50 losses in a row."""
    game = bet({-20: 9_994, 17_569: 6}, steps=3_000_000)
    player = oddsmith.forecast(game, rounds=100_000, bankroll=1_000, target=11_000).player
    assert player.p_ruin == approx(0.9994**50, rel=1e-9)
    assert player.p_even == 0


@pytest.mark.parametrize(
    "weights", [{-3: 1, 3: 1}, {-2: 900, 5: 95, 265: 5}, {-1: 999, 999: 1}, {-1: 400, 1: 1}]
)
def test_a_walk_between_barriers_is_followed_only_until_it_is_over(weights, renewal_only):
    """The chance of ruin from each wealth is the mean of those a round later."""
    wealths = np.arange(-min(weights), 60)
    moves = sum(w / sum(weights.values()) * np.eye(len(wealths), k=net) for net, w in weights.items())
    at_once = (wealths < -2 * min(weights)) * weights[min(weights)] / sum(weights.values())
    truth = np.linalg.solve(np.eye(len(wealths)) - moves, at_once)[wealths == 30].item()
    result = oddsmith.forecast(bet(weights, steps=5_000_000), rounds=10**12, bankroll=30, target=60)
    assert float(result.player.p_ruin) == approx(truth, rel=0, abs=result.error_bound)
    assert result.error_bound < 1e-8


@pytest.mark.parametrize(
    ("weights", "bankroll"),
    [({-20: 4462, 0: 952, 19: 4586}, 10**6), ({-1: 10**7, 3: 10**5, 10**7: 1}, 10**7)],
)
def test_a_walk_out_of_reach_is_declined_before_the_work(weights, bankroll):
    reported = []
    token = step_progress.set(reported.append)
    player = oddsmith.forecast(bet(weights), rounds=10**8, bankroll=bankroll).player
    step_progress.reset(token)
    assert player.p_ruin is None
    assert "steps" in player.notes["p_ruin"]
    assert max(reported, default=0) < 2_000_000


@pytest.mark.parametrize("rounds", [2_000, 40_000, 10**6, 10**8])
def test_far_tails_keep_nine_digits(rounds):
    """The edge is set so that the chance is about 1e-200."""
    wins, of = round(500_000 - 15_000_000 / math.sqrt(rounds)), 10**6
    player = oddsmith.forecast(bet({1: wins, -1: of - wins}), rounds=rounds).player
    assert 0 < player.p_ahead < 1e-150
    assert player.p_ahead == approx(stats.binom.sf(rounds // 2, rounds, wins / of), rel=1e-9, abs=0)
    assert player.p_even == approx(stats.binom.pmf(rounds // 2, rounds, wins / of), rel=1e-9, abs=0)
    assert player.quantiles["0.05"] == 2 * stats.binom.ppf(0.05, rounds, wins / of) - rounds


def test_a_million_rounds_with_a_commission():
    """Given the rounds that were not ties, the wins are binomial."""
    win, lose, tie, rounds = 4586, 4462, 952, 10**6
    result = oddsmith.forecast(bet({"19/20": win, -1: lose, 0: tie}), rounds=rounds)
    played = range(900_000, 910_000)
    ahead = stats.binom.sf([20 * n // 39 for n in played], played, win / (win + lose))
    assert result.player.p_ahead == approx(ahead @ stats.binom.pmf(played, rounds, 0.9048), rel=1e-9, abs=0)


def test_a_chance_too_small_for_a_float_is_0_with_its_size():
    player = oddsmith.forecast(bet({1: 1, -1: 3}), rounds=200_000).to_dict()["player"]
    exponent, digits = divmod(stats.binom.logpmf(100_000, 200_000, 0.25) / math.log(10), 1)
    assert (player["p_even"], player["notes"]["p_even"]) == (0, f"{10**digits:.2f}e{exponent:.0f}")


def test_a_mean_too_large_for_a_float_is_null_with_its_size():
    player = oddsmith.forecast("coin-toss", rounds=100_000, players=1).to_dict()["player"]
    assert (player["mean_wealth"], player["notes"]["mean_wealth"]) == (None, "8.51e2119")  # 10 × 1.05^100000
    assert (player["median_wealth"], player["notes"]["median_wealth"]) == (0, "1.33e-2287")  # 10 × 0.9^50000


def test_a_rare_way_to_survive_is_not_rounded_away():
    player = oddsmith.forecast("chuck-a-luck", bankroll=10, staking="all").player
    assert player.p_ahead == approx(Fraction(91, 216) ** 100, rel=1e-12, abs=0)
    assert player.p_ruin < 1


@pytest.mark.parametrize("totals", [8_000_000, 2**15])
def test_a_lottery_with_a_huge_prize(totals):
    weights = {-2: 10**6, 5: 30_000, 49_998: 40, 10**9 + 1: 1}
    result = oddsmith.forecast(bet(weights, totals=totals), rounds=12, players=3)
    check(result, *walked(weights, 12))
    check(result, *walked(weights, 36), side="house")


@pytest.mark.parametrize("by_renewal", [False, True])
def test_a_shared_pot_does_not_make_the_walk_too_wide(request, by_renewal):
    if by_renewal:
        request.getfixturevalue("renewal_only")
    weights = {-2: 900, 3: 97, Fraction(10**9, 1_009): 2, Fraction(10**9, 1_013): 1}
    result = oddsmith.forecast(bet(weights, totals=1_000), rounds=16, bankroll=Fraction(19, 2))
    nets, whole = walked(weights, 16, lambda net: net <= -8)
    check(oddsmith.forecast(bet(weights), rounds=16, bankroll=Fraction(19, 2)), nets, whole)
    for name, test in {"p_ruin": lambda net: net <= -8, "p_ahead": lambda net: net > 0}.items():
        assert agrees(result, f"player.{name}", Fraction(sum(w for x, w in nets.items() if test(x)), whole))
    mean, square = (Fraction(sum(net**power * ways for net, ways in nets.items()), whole) for power in (1, 2))
    assert agrees(result, "player.sd_net", math.sqrt(square - mean**2))


def test_a_prize_that_ends_all_risk_of_ruin():
    weights = {-1: 900, 3: 99, 10**9: 1}
    result = oddsmith.forecast(bet(weights), rounds=40, bankroll=10)
    nets, whole = walked(weights, 40, lambda net: net <= -10)
    assert agrees(result, "player.p_ruin", Fraction(nets[-10], whole))
    assert agrees(
        result, "player.p_ahead", Fraction(sum(ways for net, ways in nets.items() if net > 0), whole)
    )
    mean, square = (Fraction(sum(net**power * ways for net, ways in nets.items()), whole) for power in (1, 2))
    assert (result.player.mean_net, result.player.sd_net) == approx(
        (mean, math.sqrt(square - mean**2)), rel=1e-9
    )


@pytest.mark.parametrize("rounds", [15, 28])
@pytest.mark.parametrize("method", ["counts", "blurring"])
def test_compounding_with_three_results(monkeypatch, rounds, method):
    monkeypatch.setattr(
        "oddsmith.probability.floats.sum_methods.has_few_counts", lambda *_: method == "counts"
    )
    factors, wealths = {Fraction(9, 10): 5, Fraction(11, 10): 3, Fraction(13, 10): 1}, Counter({1: 1})
    for _ in range(rounds):
        before, wealths = wealths, Counter()
        for wealth, ways in before.items():
            for factor, weight in factors.items():
                wealths[wealth * factor] += ways * weight
    result = oddsmith.forecast(bet({-1: 5, 1: 3, 3: 1}), rounds=rounds, bankroll=1, staking="10%")
    check(result, {wealth - 1: ways for wealth, ways in wealths.items()}, 9**rounds)
    assert isinstance(result.player.median_net, float if method == "counts" else oddsmith.Approximate)


@pytest.mark.parametrize("target", [None, 45])
def test_compounding_under_a_table_limit_is_thinned(monkeypatch, target):
    """The grain is made coarse, so that 13 rounds are thinned, and the bounds are kept however wide."""
    monkeypatch.setattr("oddsmith.forecasting.float_endings._SHORT_TRY", 0)
    monkeypatch.setattr("oddsmith.forecasting.capped_growth._DOUBT", 0.04)
    monkeypatch.setattr("oddsmith.probability.floats.estimates.TOLERANCE", 1)
    monkeypatch.setattr("oddsmith.presentation.estimates._WIDEST", 100)
    rules = {"rounds": 13, "bankroll": 10, "staking": Fraction(1), "max_bet": 12, "target": target}
    result = oddsmith.forecast("coin-toss", players=1, **rules)
    half = Fraction(1, 2)
    for name, truth in figures({half: half, Fraction(-2, 5): half}, 1, **rules).items():
        if isinstance(found := figure(result, name), oddsmith.Approximate):
            assert found.low <= truth <= found.high, name
            assert ".p_" not in name or found.high - found.low < 0.09, name
        else:
            assert found == truth, name
    assert len(result._ending.total.listing) <= 13 / 0.04 + 1


def test_so_many_rounds_that_the_normal_curve_is_provably_close():
    rounds, edge = 10**14, Fraction(1, 10**7)
    result = oddsmith.forecast(oddsmith.load("even-money", p=(1 + edge) / 2), rounds=rounds)
    assert agrees(result, "player.p_behind", stats.binom.cdf(rounds // 2 - 1, rounds, float((1 + edge) / 2)))
    assert isinstance(result.player.p_behind, oddsmith.Approximate)


def test_a_house_whose_players_can_be_ruined():
    weights = {-1: 7, 1: 3}
    result = oddsmith.forecast(bet(weights), rounds=12, bankroll=4, players=60)
    check(result, *walked(walked(weights, 12, lambda net: net <= -4)[0], 60), side="house")
    assert 0 < result.house.p_loses < 1e-15


def test_a_tie_in_compounding_is_a_tie():
    def chances(win):
        player = oddsmith.forecast(
            oddsmith.load("coin-toss", win=win, lose=0.8), rounds=2000, players=1
        ).player
        return player.p_even, player.p_ahead

    level = Fraction(math.comb(2000, 1000), 2**2000)
    assert chances(1.25) == approx((level, (1 - level) / 2), rel=1e-11)
    assert chances(Fraction(5, 4) + Fraction(1, 10**60)) == approx((0, (1 + level) / 2), rel=1e-11)


def test_a_median_too_close_to_call_shows_both_sides():
    median = oddsmith.forecast("even-money", rounds=101).player.median_net
    assert (median.value, round(median.low), round(median.high)) == (-1, -1, 1)


@pytest.mark.parametrize(
    ("p", "bankroll", "target"), [("18/37", 50, 100), ("1/3", 10, 900), ("1/2", 3000, 9000)]
)
def test_gamblers_ruin(p, bankroll, target):
    against = 1 / Fraction(p) - 1
    truth = Fraction(bankroll, target) if against == 1 else (against**bankroll - 1) / (against**target - 1)
    result = oddsmith.forecast(
        oddsmith.load("even-money", p=p), rounds="inf", bankroll=bankroll, target=target
    )
    assert result.player.p_target == approx(truth, rel=1e-9, abs=0)
    assert result.player.mean_net == approx(truth * target - bankroll, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("p", "options", "name", "truth"),
    [
        (0.6, {"bankroll": 12}, "p_ruin", Fraction(2, 3) ** 12),
        (0.6, {"bankroll": 1000}, "p_ruin", Fraction(2, 3) ** 1000),
        (0.5, {"bankroll": 12}, "p_ruin", 1),
        (0.5, {"bankroll": 12}, "mean_net", -12),
        (0.4, {"bankroll": 12, "staking": "martingale", "max_bet": 4}, "p_ruin", 1),
        (0.9, {"bankroll": 12, "staking": "all"}, "p_ruin", 1),
        (0.4, {"target": 10}, "p_target", Fraction(2, 3) ** 10),
        (0.5, {"target": 10}, "median_net", 10),
        (0.4, {"target": 10, "staking": "martingale"}, "p_target", 1),
        (0.3, {"bankroll": 1, "target": 8, "staking": "all"}, "p_target", Fraction(3, 10) ** 3),
    ],
)
def test_no_horizon_and_one_barrier(p, options, name, truth):
    result = oddsmith.forecast(oddsmith.load("even-money", p=p), rounds="inf", **options)
    assert getattr(result.player, name) == approx(truth, rel=1e-9, abs=0)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("distance", [1, 2, 30])
def test_a_barrier_that_cannot_be_jumped(side, distance):
    """z = 1/2 solves 6/z + 5 + 8z² = 19."""
    game, chance = bet({-side: 6, 0: 5, 2 * side: 8}), 2.0**-distance
    player = oddsmith.forecast(game, rounds="inf", **{"bankroll" if side == 1 else "target": distance}).player
    stopped = player.p_ruin if side == 1 else player.p_target
    assert (stopped, player.p_even) == (chance, 0)
    assert (player.p_behind, player.p_ahead)[::side] == (chance, 1 - chance)
    assert player.quantiles["0.25"] == (-distance if side == 1 and chance >= 0.25 else None)


@pytest.mark.parametrize(
    ("weights", "note"), [({-1: 2, 1: 3}, "5.51e-176092"), ({-2: 2, 3: 3}, "under 1e-300")]
)
def test_a_remote_barrier_takes_no_work(weights, note):
    player = oddsmith.forecast(bet(weights, steps=100_000), rounds="inf", bankroll=10**6).player
    assert (player.p_ruin, player.notes["p_ruin"], player.notes["p_behind"]) == (0, note, note)
    assert 1 - 1e-15 < player.p_ahead < 1


def test_compounding_towards_a_target_for_ever():
    """Doubling or halving is a plain walk in the exponent."""
    game = oddsmith.load("coin-toss", win=2, lose=0.5, heads="1/3")
    player = oddsmith.forecast(game, rounds="inf", target=80, players=1).player
    assert (player.p_target, player.median_wealth) == approx((1 / 8, 0), rel=1e-9)


@pytest.mark.parametrize("stop", ["false", "price > 10"])
def test_a_stop_that_cannot_hold_is_no_end(stop):
    with pytest.raises(oddsmith.UsageError, match="never stop: no stop can hold"):
        oddsmith.forecast("die-stall", rounds="inf", stop=stop)


def test_those_who_never_stop_have_no_mean():
    player = oddsmith.forecast(oddsmith.load("even-money", p=0.6), rounds="inf", bankroll=1).player
    assert (player.mean_net, player.median_net, player.quantiles["0.75"]) == (None, -1, None)
    assert player.notes["mean_net"].startswith("infinite")


def test_the_mean_of_doubling_on_credit():
    """Before round t the mean bet is p + 2q times the last one."""
    p, bets = Fraction(18, 37), [Fraction(1)]
    while len(bets) < 300:
        bets.append(p + 2 * (1 - p) * bets[-1])
    result = oddsmith.forecast(oddsmith.load("even-money", p=p), rounds=300, staking="martingale")
    assert result.player.mean_net == approx(-sum(bets) / 37, rel=1e-12)


GEOMETRIC = {
    "round": "tails = 0\nwhile roll(coin) == 'tails':\n    tails += 1",
    "wagers": {"bet": {"stake": 2, "pays": [{"prize": "tails"}]}},
}


def test_a_wager_with_endless_results():
    """The tails in all the rounds together have a negative binomial distribution."""
    result = oddsmith.forecast(GEOMETRIC, rounds=10, exact=True)
    ahead = 1 - sum(Fraction(math.comb(k + 9, k), 2 ** (k + 10)) for k in range(21))
    assert agrees(result, "player.p_ahead", ahead)
    assert (result.player.mean_net, result.player.sd_net) == approx((-10, math.sqrt(20)), rel=1e-12)
    assert "no exact fractions" in result.warnings[0]


def test_a_wager_with_endless_results_and_a_bankroll():
    result = oddsmith.forecast(GEOMETRIC, rounds=3, bankroll=3)
    nets = {tails - 2: Fraction(1, 2 ** (tails + 1)) for tails in range(70)}
    ends = Counter()
    for first, p in nets.items():
        for second, q in ({0: 1} if first < -1 else nets).items():
            for third, r in ({0: 1} if first + second < -1 else {-2: 0.5, -1: 0.25, 1: 0.25}).items():
                ends[first + second + third] += p * q * r  # The last round's gains are put at their mean.
    assert float(result.player.p_ruin) == approx(sum(p for net, p in ends.items() if net < -1), rel=1e-9)
    assert float(result.player.mean_net) == approx(sum(net * p for net, p in ends.items()), rel=1e-9)


@pytest.mark.parametrize("target", [None, 30])
@pytest.mark.parametrize("by_renewal", [False, True])
def test_the_spread_of_endless_results_between_barriers(request, target, by_renewal):
    if by_renewal:
        request.getfixturevalue("renewal_only")
    wealths, chances = np.arange(400), np.eye(400)[20]
    playing = (wealths >= 2) & (wealths < (target or 400))
    for _ in range(40):
        chances = chances * ~playing + np.convolve(chances * playing, 0.5 ** np.arange(1, 70))[2:402]
    player = oddsmith.forecast(GEOMETRIC, rounds=40, bankroll=20, target=target).player
    mean = wealths @ chances
    truths = chances[:2].sum(), mean, math.sqrt(wealths**2 @ chances - mean**2)
    assert [float(x) for x in (player.p_ruin, player.mean_wealth, player.sd_net)] == approx(truths, rel=1e-7)


def test_prizes_that_are_not_listed_do_not_blur_a_ruin_that_they_rule_out():
    """Only the worst result in every round loses it all."""
    player = oddsmith.forecast(GEOMETRIC, rounds=200, bankroll=401, target=420).player
    assert player.p_ruin == approx(2.0**-200, rel=1e-9, abs=0)


def test_the_kelly_fraction_of_three_results():
    """The slope of the mean log growth is 0 there."""
    result = oddsmith.forecast(bet({-1: 3, 1: 2, 3: 1}), bankroll=1, staking="kelly", rounds=2, exact=True)
    slope = sum(w * x / (1 + result.growth.kelly_fraction * x) for x, w in {-1: 3, 1: 2, 3: 1}.items())
    assert (slope, result.share) == approx((0, result.growth.kelly_fraction), abs=1e-14)
    assert "Kelly fraction is not one" in result.warnings[0]
    nets = added({math.log(1 + result.share * x): Fraction(w, 6) for x, w in {-1: 3, 1: 2, 3: 1}.items()}, 2)
    assert result.player.p_ahead == approx(sum(p for log, p in nets.items() if log > 0), rel=1e-12)


TINY = Fraction(1, 10**400)


@pytest.mark.parametrize("moving", [Fraction(1, 10**12), TINY])
def test_pushes_do_not_change_how_play_with_no_horizon_ends(moving):
    game = oddsmith.bet({0: 1 - moving, 1: moving / 2, -1: moving / 2})
    player = oddsmith.forecast(game, rounds="inf", bankroll=1000, target=3000).player
    assert (player.p_ruin, player.p_target) == approx((2 / 3, 1 / 3), rel=1e-9)


def test_the_far_rows_of_a_table_are_within_their_bound():
    rounds, p = 100_000, 18 / 37
    rows = oddsmith.forecast(bet({1: 18, -1: 19}), rounds=rounds).table("distribution")
    for row in (rows[0], rows[len(rows) // 2], rows[-1]):
        wins = (row["net"] + rounds) // 2
        truths = (
            stats.binom.pmf(wins, rounds, p),
            stats.binom.sf(wins - 1, rounds, p),
            stats.binom.cdf(wins, rounds, p),
        )
        assert (row["probability"], row["at_least"], row["at_most"]) == approx(
            truths, rel=0, abs=row["error_bound"]
        )
        assert row["error_bound"] < 1e-10


def test_a_prize_too_rare_for_a_float_still_counts_in_the_mean():
    game = oddsmith.bet({-1: "1/2", 1: Fraction(1, 2) - TINY, 10**500: TINY})
    assert oddsmith.forecast(game, rounds=30, bankroll=20, staking="martingale").player.mean_net is None


def test_a_tiny_spread_is_not_called_none():
    game = oddsmith.bet({-1: 1 - Fraction(1, 10**30), 1: Fraction(1, 10**30)})
    assert oddsmith.forecast(game, rounds=200, bankroll=500, staking="martingale").player.sd_net != 0


def test_a_tiny_share_of_a_vast_bankroll_is_flat_play():
    result = oddsmith.forecast(bet({-1: 1, 2: 1}), rounds=1000, bankroll=10**70, staking=Fraction(1, 10**70))
    assert result.player.median_net == approx(500, rel=1e-9)
    for name, truth in {"player.mean_net": 500, "player.sd_net": 1.5 * math.sqrt(1000)}.items():
        assert figure(result, name) is None or agrees(result, name, truth)


def test_the_kelly_rate_of_a_tiny_edge_is_not_called_0():
    edge = Fraction(1, 10**60)
    result = oddsmith.forecast(oddsmith.bet({-1: Fraction(1, 2) - edge, 1: Fraction(1, 2) + edge}), rounds=1)
    assert agrees(result, "growth.kelly_rate", 2 * edge**2)


def test_growth_past_any_size_is_refused():
    with pytest.raises(oddsmith.LimitError, match="digits"):
        oddsmith.forecast(oddsmith.bet({-1: "1/2", 10**3000: "1/2"}), rounds=1e15, bankroll=1, staking=0.5)


@pytest.mark.usefixtures("floats_only")
def test_staking_all_on_a_long_shot_with_several_prizes():
    game = oddsmith.bet({-1: "0.99", 24: "0.008", 249: "0.0018", 999: "0.0002"})
    player = oddsmith.forecast(game, rounds=10, bankroll=50, staking="all").player
    assert (player.p_ahead, player.quantiles["0.99"]) == (approx(1e-20, rel=1e-9), -50)


def test_a_chance_near_the_smallest_float():
    """It makes no difference to the chance of missing both prizes every time."""
    whens = {"chance(1e-307)": 3, "face == 6": 1_000_003, "face == 5": 70_000_001}
    script = "face = roll(d6)\n" + "".join(f"x{i} = {test}\n" for i, test in enumerate(whens))
    pays = [{"when": f"x{i}", "prize": prize} for i, prize in enumerate(whens.values())]
    result = oddsmith.forecast({"round": script, "wagers": {"w": {"pays": pays}}}, rounds=1000)
    assert abs(float(result.player.p_behind) - (2 / 3) ** 1000) <= result.error_bound <= 1e-4
