"""Playing a hand in the workbench: what the page is told, and what each choice is said to cost."""

import os
import random
import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest
from brute_force import TooLarge
from every_strategy import best_plays, mean
from random_choices import plays_in, random_game

from oddsmith import catalog
from oddsmith.errors import UsageError
from oddsmith.language.toml_writer import afresh, plain
from oddsmith.presentation.numbers import decimal
from oddsmith.web import hands
from oddsmith.web.source import HeldGame, bundled

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))


def held(game):
    return HeldGame(name="game.toml", text=afresh(plain(game)))


def given(name):
    return bundled(name, catalog.bundled()[name])


def any_option(question, chooser):
    if "options" in question:
        return chooser.choice(question["options"])
    members, size = question["members"], question["size"]
    places = chooser.sample(range(len(members)), chooser.randint(0, len(members)) if size is None else size)
    return " ".join(members[place] for place in sorted(places)) or "nothing"


def history_of(played):
    """What the player has seen, as `every_strategy` notes it."""
    history = []
    for position, event in enumerate([*played.seen, None]):
        if asked := played.askings.get(position):
            history.append(("asked", tuple(asked)))
        if event and not event.shown:
            history.append(("chose" if history and history[-1][0] == "asked" else "saw", event.value))
    return history


def coded(value):
    """With each of the search's cards as the product's number for it."""
    if type(value).__name__ == "Card":
        return 4 * value.rank + "cdhs".index(value.suit[0])
    return tuple(map(coded, value)) if isinstance(value, tuple | list) else value


def agrees(play, history):
    return coded(play.history[: len(history)]) == tuple(history)


def searched_game(seed):
    """With its plays. The search notes the draws of comprehensions and rolled functions in other groups."""
    with suppress(TooLarge):
        if not re.search(r"loaded|for _ in", (game := random_game(seed))["round"]):
            return game, plays_in(game)
    return searched_game(seed + 10**6)


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_the_page_learns_only_what_the_player_knows_and_each_cost_is_right(seed):
    (game, plays), chooser, told = searched_game(seed), random.Random(seed), {}
    source, sign = held(game), 1 if "maximize" in game else -1
    for deal in range(6):
        chosen = []
        while "question" in (page := hands.hand(source, deal, chosen)):
            history = history_of(hands._Round(source.game(), deal, chosen))
            assert told.setdefault(repr(history), page) == page
            chosen = [*chosen, any_option(page["question"], chooser)]
            if deal < 2:
                taken = history_of(hands._Round(source.game(), deal, chosen))[: len(history) + 1]
                best, own = (
                    best_plays([x for x in plays if agrees(x, known)], "goal", sign, len(known))
                    for known in (history, taken)
                )
                lost = sign * (mean(best, "goal") - mean(own, "goal")) / sum(x.chance for x in own)
                verdict = hands.cost(source, deal, chosen)
                assert verdict["is_best"] == (lost == 0)
                assert not lost or f"cost {decimal(lost)}." in verdict["verdict"]


def test_switching_wins_two_rounds_in_three_and_the_car_is_shown_only_at_the_end():
    source, wins = given("monty-hall-choice"), Counter()
    for seed in range(300):
        page = hands.hand(source, seed, ["1"])
        assert [(x["kind"], x["name"]) for x in page["events"]] == [("chosen", "pick"), ("seen", "opened")]
        other = page["question"]["options"][1]
        *_, car = (end := hands.hand(source, seed, ["1", other]))["events"]
        assert (car["kind"], end["ending"]["score"]) == ("hidden", car["faces"] == [other])
        wins[end["ending"]["score"]] += 1
    assert abs(wins[1] - 200) < 4 * (300 * Fraction(2, 9)) ** 0.5
    assert hands.cost(source, 0, ["1", "1"])["verdict"].startswith("That cost 0.3333.")


def test_a_spin_is_shown_but_a_choice_after_it_is_not_valued():
    reels = {"reels": ["A", "K"], "rows": 1, "lines": [[1, 1]], "pays": {"A": {"2": 3}}}
    script = "win = spin(base).win\nside = choose([0, 1])"
    source = held(
        {"round": script, "equipment": {"base": reels}, "maximize": "x", "measures": {"x": "side * win"}}
    )
    assert hands.hand(source, 0, [])["events"][0]["faces"] == ["A", "K"]
    with pytest.raises(UsageError, match="after reels"):
        hands.cost(source, 0, ["1"])


def test_a_deck_deals_no_card_twice():
    source = given("jacks-or-better")
    for seed in range(40):
        dealt, _, drawn = hands.hand(source, seed, ["nothing"])["events"]
        assert len({*dealt["faces"], *drawn["faces"]}) == 10


@pytest.mark.parametrize("chosen", [["4"], ["1", "1", "1"]])
def test_an_option_that_was_not_offered_is_refused(chosen):
    for question in (hands.hand, hands.cost):
        with pytest.raises(UsageError):
            question(given("monty-hall-choice"), 0, chosen)
