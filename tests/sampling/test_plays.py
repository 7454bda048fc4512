"""Scripted stakings, stops, tracks and state, played in machine code and on the evaluator."""

import math
import os
from fractions import Fraction
from itertools import accumulate, pairwise

import pytest
from every_path import plays, spread_of
from helpers import observed
from random_plays import random_play
from test_conformance import differences

import oddsmith

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))
EVEN_MONEY = {"round": "won = chance(1/2)", "wagers": {"it": {"pays": [{"when": "won", "odds": "1 to 1"}]}}}
PITY = {
    "round": """
pity += 1
got = False
if chance(min(1, 0.006 + max(0, pity - 73) * 0.06)):
    pity = 0
    got = sure or chance(0.5)
    sure = not got
    featured += got
""",
    "state": {"pity": 0, "sure": False, "featured": 0},
    "measures": {"got": "got"},
    "wagers": {"pull": {"pays": [{"when": "got", "prize": 80}]}},
}
CUT_CARD = {
    "round": "won = deal(shoe) == 'high' or deal(shoe) == 'high'",
    "equipment": {"shoe": {"faces": {"high": 4, "low": 6}, "refill_below": 4}},
    "wagers": {"high": {"pays": [{"when": "won", "odds": "1 to 2"}]}},
}


def unaided(game, steps=20_000):
    """With so few steps, no exact figures are worked out beside the simulation."""
    return oddsmith.load(game, limits=oddsmith.Limits(steps=steps))


def staked(staking, game=EVEN_MONEY):
    return unaided({**game, "stakings": {"own": staking}, "play": {"staking": "own"}})


@pytest.mark.parametrize("has_state", [False, True])
@pytest.mark.parametrize("seed", range(3 * SCALE))
def test_random_plays_agree_with_every_path_and_with_the_evaluator(seed, has_state, on_the_evaluator):
    game, options = random_play(seed, has_state)
    paths, players, loaded = (
        plays(game, **options),
        5_000,
        unaided(game, 300_000),
    )  # Its worst result is counted.
    result = oddsmith.simulate(loaded, **options, repeats=players, seed=seed, threads=1, exact=True)
    assert result.compiled
    for text, track in result.tracks.items():
        counts = {row.value: row.count for row in track.distribution}
        assert differences(counts, spread_of(paths, lambda *end: end[2][text]), players) == [], text  # noqa: B023
    fates = {
        fate: (getattr(result.player, f"p_{fate}") or 0) * players for fate in ("target", "stop", "ruin")
    }
    fates["time"] = players - sum(fates.values())
    assert (
        differences({x: int(n) for x, n in fates.items()}, spread_of(paths, lambda *end: end[0]), players)
        == []
    )
    mean = sum(chance * net for chance, _, net, _ in paths)
    sd = math.sqrt(sum(chance * (net - mean) ** 2 for chance, _, net, _ in paths))
    assert abs(result.player.mean_net - mean) <= 6 * sd / math.sqrt(players) + 1e-9
    few = {**options, "repeats": 30, "seed": seed, "threads": 1}
    assert observed(oddsmith.simulate(loaded, **few)) == observed(on_the_evaluator(loaded, **few))


@pytest.mark.parametrize(
    ("game", "options", "known"),
    [
        (
            "roulette",
            {"wager": "red", "staking": "dalembert", "bankroll": 50, "target": 70, "rounds": 100},
            {"p_ruin": 0.4599739966143, "p_target": 0.5388017990501},
        ),
        (
            "roulette",
            {"wager": "red", "staking": "labouchere", "bankroll": 100, "rounds": 16},
            {"p_ruin": 0.1534870098001, "p_ahead": 0.5644417844146},
        ),
        (
            "roulette",
            {"wager": "red", "staking": "martingale", "target": 10, "rounds": "inf", "stop": "net <= -20"},
            {"p_stop": 0.3378364543117},
        ),
        (PITY, {"rounds": 1_000}, {"p_ahead": 0.08432609144986}),
    ],
)
def test_known_chances(game, options, known):
    result = oddsmith.simulate(unaided(game), **options, repeats=20_000, seed=1)
    assert (result.compiled, result.warnings) == (True, ())
    for name, chance in known.items():
        assert getattr(result.player, name) == pytest.approx(
            chance, abs=5 * math.sqrt(chance * (1 - chance) / 2e4)
        )


def test_a_cut_card_makes_a_fair_wager_unfair():
    wager = oddsmith.simulate(unaided(CUT_CARD), rounds=1e6, seed=1).wagers["high"]
    assert wager.expected_value == pytest.approx(-9 / 320, abs=0.002)
    assert wager.standard_error == pytest.approx(0.4251853389151 / 1_000, rel=0.35)  # The sd is 0.72.


def test_a_whole_print_run_always_pays_the_same():
    game = {
        "round": "p = deal(run)",
        "equipment": {"run": {"faces": {0: 70, 5: 20, 10: 8, 50: 1, 100: 1}, "refill_below": 1}},
        "wagers": {"card": {"stake": 5, "pays": [{"when": "p > 0", "prize": "p"}]}},
    }
    result = oddsmith.simulate(unaided(game), rounds=300, repeats=50)
    assert (result.player.mean_net, result.player.sd_net, result.wagers["card"].standard_error) == (
        -510,
        0,
        0,
    )
    with pytest.raises(oddsmith.UsageError, match="raffle of 100 tickets"):
        oddsmith.simulate(game, players=2)


def test_standard_errors_by_batch_means_cover_the_long_run_mean():
    """The spread of single rounds would give intervals that are more than twice as wide."""
    run = oddsmith.simulate(PITY, rounds=40_000, seed=1).wagers["pull"]
    assert abs(run.rtp - 0.8561094285612) < 4 * run.standard_error
    assert 0.999 < run.standard_error / (3.81627371852 / 200) < 1.4


def moods(script, start):
    """A game whose net is its `mood`, give or take 1."""
    pays = [{"net": "mood + luck"}]
    round_ = f"luck = roll([-1, 1])\n{script}"
    return {"round": round_, "state": {"mood": start}, "wagers": {"it": {"pays": pays}}}


@pytest.mark.parametrize(
    "script",
    [
        "if mood == 0: mood = roll([-5, 5])",
        "if mood == 0: mood = roll([-5, 5])\nif chance(1e-9): mood = 1",
        "mood += roll([-1, 1])",
    ],
)
def test_one_play_gives_no_standard_error_where_plays_differ_for_good(script):
    result = oddsmith.simulate(moods(script, 0), rounds=2_000)
    assert result.wagers["it"].standard_error is None
    assert "repeats=20" in str(result).replace("--repeats ", "repeats=")


def test_many_plays_show_how_they_differ():
    result = oddsmith.simulate(moods("if mood == 0: mood = roll([-5, 5])", 0), rounds=500, repeats=64, seed=1)
    assert result.wagers["it"].standard_error == pytest.approx(5 / 8, rel=0.1)


def test_a_memory_longer_than_the_play_is_allowed_for():
    """A sign that flips with chance p has a long-run variance of (1 − p) / p."""
    result = oddsmith.simulate(moods("if chance(1/10001): mood = -mood", 1), rounds=2_500, seed=1)
    assert result.wagers["it"].standard_error == pytest.approx((10_001 / 2_500) ** 0.5)


HOARD = {
    "round": """
card = deal(pack)
if card.rank == 14:
    shuffle(pack)
seen = seen + [[card.rank / (1 + len(seen)), 'red' if card.rank > 7 else 'black']] if len(seen) < 5 else []
pot = pot * 3 + 1 if card.rank > 2 else 0
""",
    "equipment": {"pack": {"decks": 1, "refill_below": 10}},
    "state": {"seen": [], "pot": 0},
    "measures": {"size": "len(seen)", "last": "seen[-1][0] if len(seen) > 0 else 0"},
    "wagers": {"it": {"pays": [{"when": "pot % 7 == 0", "odds": "2 to 1"}]}},
}
"""Its state has a deck, lists, fractions and text, and a number that often passes 64 bits and comes back."""


def test_state_passes_between_machine_code_the_evaluator_and_chunks(on_the_evaluator, monkeypatch):
    game = unaided(HOARD)
    options = {
        "rounds": 1_100,
        "staking": "labouchere",
        "max_bet": 50,
        "track": "pot % 10",
    }
    whole = oddsmith.simulate(game, **options, seed=3, threads=1)
    assert (whole.compiled, "64 bits" in whole.warnings[0]) == (True, True)
    assert observed(on_the_evaluator(game, **options, seed=3, threads=1)) == observed(whole)
    monkeypatch.setattr("oddsmith.sampling.scheduler._GRACE", 0.03)
    assert observed(oddsmith.simulate(game, **options, seed=3, threads=3)) == observed(whole)


def nets_of(game, rounds):
    """The one player's results. The draws are the same whatever the staking."""
    rows = oddsmith.simulate(game, staking="flat", rounds=rounds, seed=4).table("paths")
    return [int(b["player_1"] - a["player_1"]) for a, b in pairwise(rows)]


def test_bets_with_no_common_unit_stay_exact():
    game = staked({"bet": "1 + wealth / 11"})
    wealth = Fraction(1_000)
    for net in nets_of(game, 60):
        wealth += net * (1 + wealth / 11)
    result = oddsmith.simulate(game, rounds=60, bankroll=1_000, seed=4, exact=True, track="wealth")
    assert result.player.mean_wealth == result.tracks["wealth"].mean == wealth


@pytest.mark.parametrize("stop", ["wealth <= 9", "-7 >= net"])
def test_a_share_of_the_wealth_stops_at_a_level_in_machine_code(stop, on_the_evaluator):
    """From 16, two losses of a quarter leave exactly 9."""
    game, options = unaided(EVEN_MONEY), {"staking": "25%", "bankroll": 16, "stop": stop, "track": "played"}
    wealths = accumulate(nets_of(game, 200), lambda held, net: held * (4 + net) / 4, initial=Fraction(16))
    played = next(played for played, wealth in enumerate(wealths) if wealth <= 9)
    assert oddsmith.simulate(game, **options, rounds=200, seed=4).tracks["played"].mean == played
    result = oddsmith.simulate(game, **options, rounds=200, repeats=12, seed=4)
    assert (result.warnings, result.tracks["played"].distribution[0].value) == ((), 2)
    assert observed(on_the_evaluator(game, **options, rounds=200, repeats=12, seed=4)) == observed(result)


def test_a_negative_bet_is_an_error_with_the_results_that_reach_it():
    game = staked({"bet": "3 - played"})
    with pytest.raises(oddsmith.GameError) as caught:
        oddsmith.simulate(game, rounds=10, seed=4)
    assert f"bets -1 after the results {tuple(nets_of(game, 4))}" in str(caught.value)
    assert oddsmith.simulate(game, rounds=10, stop="played == 4").player.p_stop == 1


def test_a_play_that_is_over_before_it_starts_has_tracks():
    result = oddsmith.simulate(unaided(PITY), stop="pity == 0", track="pity + 2", repeats=7)
    assert (result.rounds_played, result.player.p_stop, result.tracks["pity + 2"].mean) == (0, 1, 2)


def test_a_stop_that_never_holds_is_refused():
    game = oddsmith.load(EVEN_MONEY, limits=oddsmith.Limits(horizon=10_000, steps=20_000))
    with pytest.raises(oddsmith.OddsmithError, match=r"never stop"):
        oddsmith.simulate(game, rounds="inf", stop="played < 0")


def test_a_game_with_no_wager_has_stops_and_tracks():
    game = {"round": "sixes += roll(d6) == 6", "state": {"sixes": 0}, "measures": {"odd": "sixes % 2"}}
    result = oddsmith.simulate(
        unaided(game), rounds="inf", stop="sixes == 2", track="played", repeats=20_000, seed=1
    )
    track = result.tracks["played"]
    assert (track.mean, track.variance) == (pytest.approx(12, abs=0.3), pytest.approx(60, rel=0.1))
