"""Rounds played from an automaton's table are those that the script plays, draw for draw."""

import os
import random

import pytest
from helpers import DECK, observed

import oddsmith
from oddsmith.sampling.automata import Automaton

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))


@pytest.fixture
def from_the_table(monkeypatch):
    """Calls `simulate` with an automaton however short the run. It adds the share of rounds so played."""
    take_counts = Automaton.take_counts

    def simulate(*arguments, **options):
        rounds = []

        def noting(automaton, words):
            rounds.extend(int(words[address]) for address in automaton.outcomes)
            return take_counts(automaton, words)

        with monkeypatch.context() as patch:
            patch.setattr("oddsmith.sampling.executors.ROUNDS_FOR_AN_AUTOMATON", 0)
            patch.setattr("oddsmith.questions.simulate.preparation._FOLLOWED", 1)
            patch.setattr(Automaton, "take_counts", noting)
            played = oddsmith.simulate(*arguments, **options)
        return observed(played), sum(rounds) / played.rounds_played

    return simulate


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("craps", {"wager": ["pass", "odds"], "rounds": 1_100, "players": 3}),
        ("baccarat", {"rounds": 1_100, "players": 3}),
        ("coin-toss", {"repeats": 5}),
        ("roulette", {"wager": ["red", "straight_17", "dozen_1"], "rounds": 300, "repeats": 9}),
        ("even-money", {"rounds": 900, "repeats": 6, "bankroll": 135, "target": 275}),
        ("even-money", {"rounds": 900, "repeats": 6, "bankroll": 100, "target": 190, "staking": "0.5%"}),
    ],
)
def test_the_table_plays_the_evaluators_rounds(game, options, from_the_table, on_the_evaluator):
    figures, share = from_the_table(game, **options, seed=5, threads=2)
    assert figures == observed(on_the_evaluator(game, **options, seed=5))
    assert share > 0.1


def test_no_stretch_hides_the_end_of_a_play(from_the_table, on_the_evaluator):
    """The net rises in nine rounds of ten, and would pass the target in the middle of a stretch."""
    game, options = (
        oddsmith.load("even-money", p=0.9),
        {"rounds": 600, "repeats": 8, "target": 300, "seed": 1},
    )
    figures, share = from_the_table(game, **options)
    assert (figures, figures["player"]["p_target"]) == (observed(on_the_evaluator(game, **options)), 1)
    assert 0.3 < share < 1


def small_game(seed):
    """Some draws of one kind, a loop of them, and a wager on what they came to."""
    pick = random.Random(seed).choice
    first, again = [
        ("sum(roll(d4, 2))", "roll(d6)"),
        ("max(roll(loaded, 3))", "2 * chance(2 / 5)"),
        ("sum(deal(deck, 2).rank) % 5", "(deal(deck).rank > 9) + 1"),
        ("deal(urn)", "deal(urn)"),
    ][seed % 4]
    loop = pick(["for _ in range(2):", "if x % 2:", "for _ in range(x % 3):"])
    return {
        "round": f"x = {first}\n{loop}\n    x = (x + {again}) % {pick([3, 4, 7])}",
        "equipment": {
            **DECK,
            "loaded": {"faces": {"1": 2, "2": 1}},
            "urn": {"faces": {"0": 1, "1": 2, "5": 1}},
        },
        "wagers": {"w": {"pays": [{"when": "x > 1", "prize": pick(["x", "x / 3", "2"])}]}},
        "measures": {"x": pick(["x", "[x, x > 2]"])},
    }


@pytest.mark.parametrize("seed", range(4 * SCALE))
def test_random_small_games(seed, from_the_table, on_the_evaluator):
    game, options = small_game(seed), {"rounds": 300, "players": 4, "seed": seed}
    assert from_the_table(game, **options) == (observed(on_the_evaluator(game, **options)), 0.75)


@pytest.mark.parametrize(
    "script",
    [
        "x = deal(d4) + roll(d4)",
        "x = deal(d4)\nshuffle(d4)\nx += deal(d4)",
        "x = 0\nwhile roll(d4) < 4:\n    x += 1",
    ],
)
def test_other_rounds_are_played_one_by_one(script, from_the_table, on_the_evaluator):
    game, options = {"round": script, "measures": {"x": "x"}}, {"rounds": 300, "seed": 1}
    assert from_the_table(game, **options) == (observed(on_the_evaluator(game, **options)), 0)


def test_best_play_need_not_know_of_deals_that_cannot_happen(from_the_table, on_the_evaluator):
    """Finding the states tries 1, 1, 1, and the strategy has no entry for a total of 3."""
    script = "a, b, c = deal(d4), deal(d4), hidden(deal(d4))\nguess = choose([0, 1], seeing=[a + b + c])"
    game = {"round": script, "measures": {"right": "guess == (c > 2)"}, "maximize": "right"}
    options = {"rounds": 300, "seed": 1}
    assert from_the_table(game, **options) == (observed(on_the_evaluator(game, **options)), 1)


@pytest.mark.parametrize(("lines", "share"), [(1, 1), (20, 0)])
def test_the_search_for_states_is_charged_for_the_scripts_length(lines, share, from_the_table):
    script = "x, y = roll(d6), roll(d6)\n" + "x = (x * y + 1) % 7\n" * lines
    game = oddsmith.load({"round": script, "measures": {"x": "x"}}, limits=oddsmith.Limits(steps=600_000))
    assert from_the_table(game, rounds=300, seed=1)[1] == share


def test_a_play_with_fewer_rounds_than_outcomes_has_no_table(from_the_table):
    game = {"round": "x = roll(d20)", "measures": {"x": "x"}}
    assert [from_the_table(game, rounds=rounds, seed=1)[1] for rounds in (19, 20)] == [0, 1]


def test_a_fault_in_the_table_is_reported_with_its_draws(from_the_table, monkeypatch):
    monkeypatch.setattr("oddsmith.questions.simulate.preparation._ROUND_SHARE", 1e-9)
    game = {"round": "x = 1 / (sum(roll(d6, 2)) - 2)", "measures": {"x": "x"}}
    with pytest.raises(oddsmith.GameError, match=r"(?s)by zero.*gives 1, 1"):
        from_the_table(game, rounds=1_000, seed=1)
