"""Best play, named strategies and the proof that one does not cheat, against a search of every strategy."""

import os
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest
from brute_force import TooLarge
from every_strategy import Cheats, best_plays, distribution, every_mean, mean, plays_of
from helpers import chances
from random_choices import CONSTANTS, EQUIPMENT, plays_in, random_game

import oddsmith
from oddsmith.model.game import program_of
from oddsmith.model.nodes import Choice, Draw
from oddsmith.model.secrecy import doubts

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))

GUESSES = {
    "an open draw is seen, though nothing reads it": (
        "burnt = deal(urn)\nguess = choose([1, 2])\nsecret = deal(urn)",
        "2/7",
    ),
    "a hidden one is not": ("burnt = hidden(deal(urn))\nguess = choose([1, 2])\nsecret = deal(urn)", "1/4"),
    "one name is one question": (
        "secret = hidden(roll(d2))\nif secret == 1:\n    guess = choose([1, 2])\n"
        "else:\n    guess = choose([1, 2])",
        "1/2",
    ),
    "two names are two": (
        "secret = hidden(roll(d2))\nif secret == 1:\n    hint = choose([0])\nguess = choose([1, 2])",
        "1",
    ),
    "the options are seen": (
        "secret = hidden(roll(d6))\nguess = choose([1, 2, 3, 4, 5, 6] if secret > 2 else [1, 2, 3])",
        "1/3",
    ),
    "a face is seen, but not which die gave it": (
        "secret = hidden(chance(1/2))\nface = roll(range(1, 9)) if secret else roll(d6)\n"
        "guess = choose([0, 1])",
        "5/8",
    ),
    "nor what a rolled function drew": (
        "def fair():\n    return 1 if chance(1/2) else 2\nsecret = hidden(chance(1/2))\n"
        "face = roll(fair) if secret else roll(d2)\nguess = choose([0, 1])",
        "1/2",
    ),
    "nor whether a comprehension drew it": (
        "secret = hidden(chance(1/2))\n"
        "total = sum(roll(d2) for _ in range(2)) if secret else roll(d2) + roll(d2)\nguess = choose([0, 1])",
        "1/2",
    ),
    "a pool of hidden draws stays hidden": (
        "secret = sum(hidden(roll(d2)) for _ in range(2))\nguess = choose([2, 3, 4])",
        "1/2",
    ),
    "and so do a function's": (
        "def two():\n    return roll(d2) + roll(d2)\nsecret = hidden(two())\nguess = choose([2, 3, 4])",
        "1/2",
    ),
    "what was seen is remembered": (
        "secret = hidden(roll(d6))\nlook = choose(['on'], seeing=[secret % 3])\nguess = choose(range(1, 7))",
        "1/2",
    ),
}


@pytest.mark.parametrize(("script", "chance"), GUESSES.values(), ids=GUESSES)
def test_what_the_player_knows(script, chance):
    """The chances were worked by hand, so this tests the search too."""
    game = {
        "round": script,
        "equipment": EQUIPMENT,
        "maximize": "wins",
        "measures": {"wins": "guess == secret"},
    }
    searched = max(every_mean(plays_of(script, game["measures"], CONSTANTS), "wins"))
    assert oddsmith.analyze(game).measures["wins"].mean == searched == Fraction(chance)


def assert_best(game, strategy, plays):
    """The goal's mean is the best that any strategy has, and ties are settled as the docs say."""
    measures = oddsmith.analyze(oddsmith.load(game, strategy=strategy)).measures
    best = best_plays(plays, "goal", 1 if "maximize" in game else -1)
    with suppress(TooLarge):
        assert mean(best, "goal") == (max if "maximize" in game else min)(every_mean(plays, "goal")), game
    assert {name: chances(x) for name, x in measures.items()} == {
        x: distribution(best, x) for x in measures
    }, game


def test_best_play_in_random_games():
    searched = 0
    for game in map(random_game, range(45 * SCALE)):
        with suppress(TooLarge):
            assert_best(game, None, plays_in(game, most_runs=300))
            searched += 1
    assert searched > 30 * SCALE


def test_any_roll_can_be_handed_to_the_other_engine(monkeypatch):
    """That is done for reels and large pools, and must neither show nor hide anything."""
    monkeypatch.setattr(
        "oddsmith.exact.choices.plain_parts._is_too_large",
        lambda draw: isinstance(draw, Draw) and not (draw.deals or isinstance(draw.source, Choice)),
    )
    for game in map(random_game, range(2_000, 2_000 + 12 * SCALE)):
        with suppress(TooLarge):
            assert_best(game, None, plays_in(game, most_runs=200))


def test_named_strategies_in_random_games():
    """One that cheats is refused by the solver, and is never proven fair."""
    found = Counter()
    for seed in range(1_000, 1_000 + 45 * SCALE):
        game = random_game(seed, with_strategy=True)
        loaded = oddsmith.load(game, strategy="habit")
        is_proven = not any(doubts(program_of(loaded).round))
        try:
            assert_best(game, "habit", plays_in(game, "habit", most_runs=200))
            found["proven" if is_proven else "fair"] += 1
        except Cheats:
            assert not is_proven, game
            with pytest.raises(oddsmith.GameError, match=r'"habit".*hidden'):
                oddsmith.analyze(loaded)
            found["cheats"] += 1
        except TooLarge:
            continue
    assert found["cheats"] >= 2
    assert found["proven"] > 4 * found["fair"]
