"""Each bundled game against a published figure, or one counted here by other means."""

import csv
import tomllib
from collections import Counter
from fractions import Fraction as F  # noqa: N817
from functools import cache
from itertools import combinations, product
from math import comb, prod
from pathlib import Path

import pytest
from helpers import LARGE, quick_game, ways

import oddsmith
from oddsmith import catalog

SNAKES_MEAN = F(
    225837582538403273407117496273279920181931269186581786048583,
    5757472998140039232950575874628786131130999406013041613400,
)
WAGERS = [
    ("die-stall", "six", "expected_value", F(50 - 60, 6)),
    ("die-stall", "six", "variance", F(3125, 9)),
    ("own-stall", "throw", "expected_value", F(5 + 15 + 30 - 60, 6)),
    ("dice-product", "odd", "expected_value", F(9 - 27, 36)),
    ("chuck-a-luck", "number", "house_edge", F(17, 216)),
    ("chuck-a-luck", "number", "p_win", 1 - F(5, 6) ** 3),
    ("buffalo-insurance", "policy", "expected_value", -1000),
    ("buffalo-insurance", "uninsured", "expected_value", -3000),
    ("five-coins", "heads_4", "break_even_odds", F(27, 5)),
    ("five-coins", "more_heads", "break_even_odds", F(17, 15)),
    ("coin-toss", "toss", "rtp", F(21, 20)),
    ("even-money", "bet", "expected_value", 0),
    ("roulette", "straight_00", "house_edge", F(1, 19)),
    ("roulette", "top_line", "house_edge", F(3, 38)),
    ("roulette", "red", "variance", F(360, 361)),
    ("sic-bo", "small", "house_edge", F(1, 36)),
    ("sic-bo", "total_9", "house_edge", F(41, 216)),
    ("sic-bo", "triple_3", "house_edge", F(35, 216)),
    ("sic-bo", "double_2", "house_edge", F(5, 27)),
    ("sic-bo", "two_faces_25", "house_edge", F(1, 6)),
    ("craps", "pass", "house_edge", F(7, 495)),
    ("craps", "dont_pass", "house_edge", F(3, 220)),
    ("craps", "dont_pass", "house_edge_resolved", F(27, 1925)),
    ("craps", "odds", "expected_value", 0),
    ("craps", "pass_with_odds", "element_of_risk", F(7, 1870)),
    ("craps", "pass_with_odds", "variance", F(5920646, 245025)),
    ("craps", "hard_8", "house_edge", F(1, 11)),
    ("baccarat", "banker", "house_edge", F(114753351728, 10847218479825)),
    ("baccarat", "player", "house_edge", F(241149546272, 19524993263685)),
    ("baccarat", "tie", "house_edge", F(103841353768, 723147898655)),
    ("pair-plus", "pair_plus", "house_edge", F(128, 5525)),
    ("three-card-poker", "ante", "house_edge", F(686689, 20358520)),
    ("three-card-poker", "pair_plus", "house_edge", F(128, 5525)),
    ("let-it-ride", "bet", "house_edge", F(37963, 1082900)),
    ("three-card-side-bet", "side_bet", "house_edge", F(4059, 125333)),
    ("plinko", "ball", "house_edge", F(1677, 163840)),
    ("monty-hall", "stay", "p_win", F(1, 3)),
    ("monty-hall", "switch", "p_win", F(2, 3)),
    ("st-petersburg", "game", "expected_value", 31 - 10),
    ("night-sky", "spin", "rtp", F(2825856453853, 2979100160000)),
]
MEANS = [
    ("snakes-and-ladders", {}, SNAKES_MEAN),
    ("exploding-d6", {}, F(21, 5)),
    ("keep-highest", {}, F(15869, 1296)),
    ("dice-sum", {"dice": 1000}, 3500),
    ("keno", {"spots": 10}, F(10 * 20, 80)),
]
SEVEN_CARDS = {
    "royal flush": 4_324,
    "straight flush": 37_260,
    "four of a kind": 224_848,
    "full house": 3_473_184,
    "flush": 4_047_644,
    "straight": 6_180_020,
    "three of a kind": 6_461_620,
    "two pair": 31_433_400,
    "pair": 58_627_800,
    "high card": 23_294_460,
}


@cache
def analysis(name):
    return oddsmith.analyze(quick_game(name))


@pytest.mark.parametrize(("game", "wager", "figure", "expected"), WAGERS)
def test_wager(game, wager, figure, expected):
    assert getattr(analysis(game).wagers[wager], figure) == expected


@pytest.mark.parametrize(("game", "params", "mean"), MEANS)
def test_mean(game, params, mean):
    (measure,) = oddsmith.analyze(oddsmith.load(game, **params)).measures.values()
    assert measure.mean == mean


def test_keno_ten_spots():
    prizes = {0: 1, 4: 1, 5: 5, 6: 18, 7: 100, 8: 500, 9: 2500, 10: 10_000}
    rtp = sum(F(prize * comb(10, k) * comb(70, 20 - k), comb(80, 20)) for k, prize in prizes.items())
    assert oddsmith.analyze(oddsmith.load("keno", spots=10)).wagers["ticket"].rtp == rtp


def test_five_card_hands():
    found = ways(analysis("poker-hands").measures["category"])
    assert [found[name] for name in SEVEN_CARDS] == [
        *(4, 36, 624, 3_744, 5_108, 10_200, 54_912, 123_552, 1_098_240, 1_302_540)
    ]


def test_seven_card_hands():
    assert ways(oddsmith.analyze(oddsmith.load("poker-hands", cards=7)).measures["category"]) == SEVEN_CARDS


def test_la_partage_halves_the_edge():
    result = oddsmith.analyze(oddsmith.load("roulette", partage=True), wager="red")
    assert result.wagers["red"].house_edge == F(1, 38)


def test_opposed_pools():
    expected = Counter(
        sum(x > y for x, y in zip(sorted(dice[:3])[1:], sorted(dice[3:]), strict=True))
        for dice in product(range(6), repeat=5)
    )
    assert expected == {0: 2275, 1: 2611, 2: 2890}  # These are the published ways for one throw in Risk.
    small = oddsmith.load("opposed-pools", attack=3, defence=2)
    assert ways(oddsmith.analyze(small).measures["hits"]) == expected


def test_symbol_dice():
    expected = Counter()
    for blow in product(["h", "h", "hh", "hs", "s", ""], repeat=4):
        for block in product([0, 0, 0, 1, 1, 2], repeat=2):
            through = max(0, "".join(blow).count("h") - sum(block))
            expected[through + (through > 0 and "".join(blow).count("s") >= 2)] += 1
    assert ways(analysis("symbol-dice").measures["damage"]) == expected


def test_an_opening_hand():
    bad = 1 - sum(F(comb(24, lands) * comb(36, 7 - lands), comb(60, 7)) for lands in range(2, 6))
    assert analysis("opening-hand").measures["mulligans"].mean == bad + bad**2


def test_risk():
    @cache
    def losses(attack, defence):
        throws = product(range(6), repeat=attack + defence)
        pairs = (zip(sorted(t[:attack])[::-1], sorted(t[attack:])[::-1], strict=False) for t in throws)
        return Counter(sum(x > y for x, y in throw) for throw in pairs)

    @cache
    def conquers(a, d):
        if not a or not d:
            return F(not d)
        throws, fought = losses(min(a, 3), min(d, 2)), min(a, d, 2)
        return sum(n * conquers(a - fought + won, d - won) for won, n in throws.items()) / throws.total()

    assert analysis("risk").measures["conquered"].mean == conquers(10, 10)


def test_a_race():
    """Kelly's rule for a race stakes p − b / price on each horse that it backs, and keeps the share b."""
    horses = {"ash": (F(45, 100), F(5, 2)), "birch": (F(30, 100), F(18, 5)), "cedar": (F(15, 100), F(11, 2))}
    kept = F(10, 100) / (1 - sum(1 / price for _, price in horses.values()))
    wagers = analysis("race").wagers
    for name, (chance, price) in horses.items():
        assert wagers[name].rtp == chance * price
        assert float(wagers["book"].kelly[name]) == pytest.approx(chance - kept / price)
    assert (wagers["dock"].rtp, wagers["book"].kelly["dock"]) == (F(6, 10), 0)


def test_a_scratch_card():
    card = analysis("scratch-card").wagers["card"]
    assert (card.rtp, card.long_run_sd) == (F(10 * 5 + 4 * 10 + 75, 50 * 5), 0)


def test_a_gacha():
    """By renewal: a featured item takes one and a half rare ones, and the wait for each is a sum of tails."""
    misses = [1 - min(1, F(6, 1000) + F(6, 100) * max(0, pull - 73)) for pull in range(1, 91)]
    wait = sum(prod(misses[:pulls]) for pulls in range(91))
    assert float(analysis("gacha").wagers["pull"].rtp) == pytest.approx(80 / (wait * F(3, 2)), rel=1e-9)


def test_a_progressive():
    """Every contribution is paid out in the end, with one seed in 250 spins."""
    assert analysis("progressive").wagers["spin"].rtp == F(75 * 2, 250) + F(1, 10) + F(50, 250)
    assert oddsmith.solve(oddsmith.load("progressive", fresh=True), "meter").value == 100 - F(1, 10)


def test_a_pity_counter():
    states, mean = {(0, False): 1.0}, 0
    for _ in range(120):
        following = Counter()
        for (since, sure), p in states.items():
            rare = min(1, 0.006 + 0.06 * max(0, since - 72))
            featured = rare if sure else rare / 2
            following += {(since + 1, sure): p * (1 - rare), (0, False): p * featured}
            following += {(0, True): p * (rare - featured)}
            mean += p * featured
        states = following
    assert float(analysis("pity-counter").measures["featured"].mean) == pytest.approx(mean, rel=1e-12)


@pytest.mark.parametrize(
    ("game", "measure", "mean"),
    [
        ("monty-hall-choice", "wins", F(2, 3)),
        ("pig-solitaire", "turns", F(15116544, 5675645)),
        ("holdem-equity", "equity", F(37, 66)),
    ],
)
def test_a_small_game_with_choices_or_known_cards(game, measure, mean):
    """The last two are from programs written for those games alone."""
    assert analysis(game).measures[measure].mean == mean


def test_queen_six_four_is_the_best_play_at_three_card_poker():
    by_rule = oddsmith.analyze(oddsmith.load("three-card-poker", strategy="queen_six_four"))
    assert by_rule.wagers["ante"].expected_value == analysis("three-card-poker").wagers["ante"].expected_value


def test_the_chance_of_a_yahtzee():
    result = oddsmith.analyze(oddsmith.load("yahtzee-one-turn", boxes=["yahtzee"]), measure="five_alike")
    assert (result.measures["five_alike"].mean, result.warnings) == (F(347897, 7558272), ())  # 4.6029%


def blackjack(name, ranks, **params):
    """One of the blackjacks under basic strategy, from a shoe with only these ranks."""
    game, real = (tomllib.loads(catalog.bundled()[key].read_text("utf-8")) for key in (name, "blackjack"))
    game |= {"params": real["params"], "strategies": real["strategies"]}
    game["equipment"]["shoe"]["ranks"] = ranks
    return oddsmith.analyze(oddsmith.load(game, strategy="basic", **params)).wagers["main"]


def test_one_hand_splits_have_the_real_edge_and_a_higher_variance():
    real, quick = (blackjack(name, [8, 10, 14], most_hands=2) for name in ("blackjack", "blackjack-quick"))
    assert real.expected_value == quick.expected_value
    assert real.variance < quick.variance


def test_real_blackjack_is_refused_with_the_strategies_that_can_be_played():
    with pytest.raises(oddsmith.LimitError, match=r'--strategy NAME\.\n.* "basic" or "like_the_dealer"\.'):
        oddsmith.analyze(oddsmith.load("blackjack", limits=oddsmith.Limits(steps=200_000)))


def reels_in_file(name):
    return tomllib.loads(catalog.bundled()[name].read_text("utf-8"))["equipment"]["base"]


def strips_beside_file(name):
    with catalog.bundled()[name].with_name(reels_in_file(name)["reels"]).open(encoding="utf-8") as file:
        return list(zip(*list(csv.reader(file))[1:], strict=True))


def test_night_sky():
    result = analysis("night-sky")
    spin, base_win = result.wagers["spin"], result.measures["base_win"]
    assert float(spin.variance) == pytest.approx(6371.687967136544, rel=1e-14)
    assert spin.parts["base"].rtp == result.reels["base"].rtp == F(3736477, 5120000)
    assert (base_win.mean, base_win.variance) == (F(3736477, 256000), F(114912196063671, 65536000000))
    assert base_win.distribution[0].probability == F(16126183, 25600000)


def test_brass_sevens():
    reels = reels_in_file("brass-sevens")

    def prize(line):
        best = 1500 if line == ("WILD",) * 3 else 0
        for symbol in reels["pays"].keys() - {"WILD"}:
            length = [cell in (symbol, "WILD") for cell in (*line, None)].index(False)
            best = max(best, reels["pays"][symbol].get(str(length), 0) * 2 ** line[:length].count("WILD"))
        return best or 5 * (set(line) <= {"BAR", "BAR2", "BAR3", "WILD"})

    strips, nets = [Counter(strip.split()) for strip in reels["reels"]], Counter()
    for line in product(*strips):
        nets[prize(line) - 1] += prod(strip[cell] for strip, cell in zip(strips, line, strict=True))
    assert ways(analysis("brass-sevens").wagers["spin"]) == nets


def test_coral_reef():
    """Reels are independent, so the mean number of ways is a product of means. A pearl counts as two."""
    windows = [[(strip * 2)[i : i + 3] for i in range(30)] for strip in strips_beside_file("coral-reef")]
    on_ways = 0
    for symbol, pays in reels_in_file("coral-reef")["pays"].items():
        shown = [[window.count(symbol) + 2 * window.count("PEARL") for window in reel] for reel in windows]
        means, misses = [F(sum(reel), 30) for reel in shown], [*(F(reel.count(0), 30) for reel in shown), 1]
        on_ways += sum(pay * prod(means[: int(n)]) * misses[int(n)] for n, pay in pays.items())
    picks = list(map(sum, combinations([100] * 5 + [200] * 4 + [500] * 2 + [2000], 3)))
    bonus = F(6, 30) ** 3 * F(sum(picks), len(picks))
    spin = analysis("coral-reef").wagers["spin"]
    assert [part.mean for part in spin.parts.values()] == [on_ways, bonus]
    assert spin.rtp == (on_ways + bonus) / 50


@pytest.mark.parametrize("name", oddsmith.games())
def test_every_game_is_described_tested_and_free_of_warnings(name):
    game = oddsmith.load(name)
    assert game.description
    assert game.warnings == ()
    here = Path(__file__)
    tests = [here, here.with_name("test_published_games.py"), here.parents[1] / "benchmarks/published.py"]
    if name not in LARGE:
        assert analysis(name).warnings == ()
        assert str(analysis(name)).startswith(game.name)
    assert any(f'"{name}"' in path.read_text("utf-8") for path in tests)


@pytest.mark.parametrize(
    ("game", "wager", "line"),
    [
        ("coin-toss", (), "Fair win a net of +€0.40, as a loss costs €0.40"),
        ("dice-product", "odd", "Fair win a net of +3, as a loss costs 1"),
        ("five-coins", "heads_4", "Break-even odds 5.4 to 1 (27 to 5)"),
        ("chuck-a-luck", (), "Break-even odds 1.374 to 1, if every win paid alike"),
        (
            oddsmith.bet({1: "1/4", 5: "1/4", -1: "1/4", -3: "1/4"}),
            (),
            "Fair win a net of +2 on average, with the losses as they are",
        ),
    ],
)
def test_odds_are_given_only_where_a_loss_costs_the_stake(game, wager, line):
    said = [" ".join(text.split()) for text in str(oddsmith.analyze(game, wager=wager)).splitlines()]
    assert [text for text in said if text.startswith(("Fair win", "Break-even"))] == [line]
