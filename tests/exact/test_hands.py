"""The methods for poker-like games, against the general ones on small decks, and against known figures."""

import os
import random
from collections import Counter
from contextlib import contextmanager
from fractions import Fraction
from math import comb

import pytest
from helpers import DECK, chances, measure
from random_hands import KINDS, random_game, showdown

import oddsmith
from oddsmith.errors import UsageError
from oddsmith.exact.engine import Engine, best_play, spot_after
from oddsmith.exact.hands import entry
from oddsmith.exact.hands.masks import Deck
from oddsmith.exact.hands.plan import plan_for
from oddsmith.exact.hands.reading import Reading
from oddsmith.language.loader import source_of
from oddsmith.limits import Limits, metered
from oddsmith.model.choices import option_text
from oddsmith.model.dealers import Dealer
from oddsmith.model.evaluator import action, evaluate, faces_of
from oddsmith.model.game import program_of
from oddsmith.model.nodes import Choice
from oddsmith.model.traversal import draws

SEEDS = range(8 * int(os.environ.get("ODDSMITH_TEST_SCALE", "1")))
WITH_CHOICES = [seed for seed in SEEDS if KINDS[seed % len(KINDS)] is not showdown]
FEW = "unused = take(deck, '{}')\n".format(" ".join(rank + suit for rank in "23456789TJQ" for suit in "shdc"))
"""Leaves the kings and the aces."""


@pytest.fixture
def by_general_methods(monkeypatch):
    @contextmanager
    def turned_off():
        with monkeypatch.context() as patch:
            patch.setattr(entry, "_tried", lambda *_: None)
            yield

    return turned_off


def loaded(seed):
    game, strategy = random_game(seed)
    return oddsmith.load(game, strategy=strategy)


def distributions(game):
    return {name: chances(result) for name, result in oddsmith.analyze(game).measures.items()}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_spelling_is_counted_as_the_general_methods_count_it(seed, by_general_methods, monkeypatch):
    game = loaded(seed)
    with by_general_methods():
        expected = distributions(game)
    monkeypatch.setattr("oddsmith.exact.choices.solver._Solved", None)
    monkeypatch.setattr("oddsmith.exact.hands.branches._BATCH", 100)
    assert distributions(game) == expected


def test_a_round_without_choices_comes_here_only_if_it_has_several_groups(monkeypatch):
    monkeypatch.setattr("oddsmith.exact.engine.with_lazy_blocks", None)
    assert measure("a, b = deal(deck, 3), deal(deck, 3)", "poker3(a) == poker3(b)", equipment=DECK).mean > 0
    monkeypatch.undo()
    monkeypatch.setattr("oddsmith.exact.hands.play.counted", None)
    assert measure("a = deal(deck, 3)", "poker3(a).category == 'pair'", equipment=DECK).mean == Fraction(
        3744, 22100
    )


@pytest.mark.parametrize("seed", WITH_CHOICES[::2])
def test_the_scripted_round_has_the_same_figures(seed, by_general_methods):
    program = program_of(game := loaded(seed))
    with metered(Limits()):
        engine = Engine(best_play(program.round).scripted())
        with by_general_methods():
            counts = {x: engine.count(engine.question(m.value), bool) for x, m in program.measures.items()}
    found = {
        name: {
            value: Fraction(weight, count.distribution.denominator)
            for value, weight in count.distribution.weights.items()
        }
        for name, count in counts.items()
    }
    assert found == distributions(game)


class _Storyteller(Dealer):
    """Plays at random, and notes the history at each choice."""

    def __init__(self, round_, seed):
        super().__init__()
        self.round, self.rng, self.history, self.spots = round_, random.Random(seed), [], {}

    def faces(self, draw, count, names):
        if isinstance(draw.source, Choice):
            self.history += [option_text(evaluate(shown.value, names), True) for shown in draw.source.seeing]
            spot = self.spots[tuple(self.history)] = spot_after(self.round, self.history)
            self.history.append(option_text(option := self.rng.choice([*spot.means]), draw.source.keeps))
            return [option]
        gone = names[draw.deck.stock].copies if draw.deck else Counter()
        faces = self.rng.sample([*(Counter(faces_of(draw.source, names)) - gone).elements()], count)
        gone.update(faces)
        self.history += [option_text(tuple(faces), bool(draw.deck))] * (not draw.is_hidden)
        return faces


@pytest.mark.parametrize("seed", WITH_CHOICES[::2])
def test_a_spot_has_the_same_options_in_the_same_order(seed, by_general_methods):
    round_ = program_of(loaded(seed)).round
    action(round_, (teller := _Storyteller(round_, seed)).draw)({})
    assert teller.spots
    for history, spot in teller.spots.items():
        with by_general_methods():
            assert list(spot.means.items()) == list(spot_after(round_, history).means.items())


@pytest.mark.parametrize(
    ("seed", "name", "by"), [(1, "move", "max(own.rank)"), (2, "bet", "cards.suit"), (6, "bet", "len(cards)")]
)
def test_a_chart_meets_the_same_spots(seed, name, by, by_general_methods):
    round_ = program_of(source_of(loaded(seed)).charted(name, [by])).round

    def cells():
        times, costs = Counter(), Counter()
        for spot, values, met, _ in best_play(round_).meetings(name):
            times[values, spot.best] += met
            costs.update(
                {(values, x): met * (spot.means[spot.best] - mean) for x, mean in spot.means.items()}
            )
        return times, costs

    with by_general_methods():
        expected = cells()
    assert cells() == expected


def test_jacks_or_better_has_its_published_return():
    wager = oddsmith.analyze("jacks-or-better").wagers["coin"]
    assert wager.rtp == Fraction(1653526326983, 1661102543100)
    assert float(wager.variance) == pytest.approx(19.514676427086094, rel=1e-14)


def test_the_best_holds_are_played_in_machine_code():
    script = (
        "held = keep(deal(deck, 3))\nnet = poker3(join(held, deal(deck, 3 - len(held)))).category == 'flush'"
    )
    game = oddsmith.load(_game("") | {"round": script, "equipment": {"deck": {"decks": 1, "jokers": 2}}})
    played = oddsmith.simulate(game, rounds=400_000, seed=1)
    assert "in machine code" in str(played)
    assert (
        abs(played.measures["net"].mean - oddsmith.analyze(game).measures["net"].mean)
        < 4 * 0.5 / 400_000**0.5
    )


@pytest.mark.parametrize(
    ("test", "exchanges"),
    [
        ("any(count(a.rank, r) == 2 for r in [11, 12, 13, 14])", 6),
        ("all(r in a.rank for r in [10, 11, 12]) or sorted(a.rank) == [12, 13, 14]", 6),
        ("max([count(a.suit, s) for s in ['spades', 'hearts', 'diamonds', 'clubs']]) > 1", 6),
        ("[count(a.suit, s) for s in ['spades', 'hearts', 'diamonds', 'clubs']][0] > 1", 0),
        ("'spades' in a.suit", 3),
        ("distinct(a.color) == 1", 2),
        ("any(c.suit == d.suit for c in aces for d in a)", 2),
        ("a.suit", 0),
    ],
)
def test_suits_are_sorted_just_as_far_as_a_script_allows(test, exchanges):
    """The aces are put back, so only the script can tell their suits from the others."""
    script = "aces = take(deck, 'As Ah')\nshuffle(deck)\na = deal(deck, 3)"
    program = program_of(oddsmith.load({"round": script, "equipment": DECK, "measures": {"it": test}}))
    reading = Reading(program.round, Deck(draws(program.round)[0].deck))
    assert len(plan_for(reading, reading.at_the_end(program.measures["it"].value)[0], {}).swaps) == exchanges


def test_a_hold_is_valued_without_solving_the_game():
    spot = spot_after(program_of(oddsmith.load("jacks-or-better")).round, ["Qs Js Ts 4s Jd"])
    means = {option_text(option, True): mean for option, mean in spot.means.items()}
    assert (len(means), option_text(spot.best, True)) == (32, "Js Jd")
    assert (means["Js Jd"], means["Qs Js Ts"]) == (Fraction(580, 1081), Fraction(467, 1081))


@pytest.mark.parametrize(
    ("history", "message"),
    [
        (["As As Ks"], "cannot happen"),
        (["As Ks"], "cannot happen"),
        (["As Ks Qs", "stay"], "cannot happen"),
        (["As Ks Qs", "ride", "Ks"], "cannot happen"),
        (["As Ks Qs", "ride", "Js", "ride"], "no choice to make"),
        (["As Ks Qs", "ride"], "what the player sees next"),
    ],
)
def test_an_impossible_history_is_refused(history, message):
    with pytest.raises(UsageError, match=message):
        spot_after(program_of(oddsmith.load("let-it-ride")).round, history)


def test_three_card_poker_and_let_it_ride_have_their_published_edges():
    three = oddsmith.analyze("three-card-poker")
    assert three.wagers["ante"].expected_value == Fraction(-686689, 20358520)
    assert three.wagers["ante"].variance == Fraction(1113741108698391, 414469336590400)
    assert three.measures["plays"].mean == Fraction(149, 221)
    ride = oddsmith.analyze("let-it-ride")
    assert ride.wagers["bet"].expected_value == Fraction(-37963, 1082900)
    assert ride.wagers["bet"].element_of_risk == Fraction(37963, 1325152)


def test_cards_that_are_dealt_face_down_and_turned_over_later(monkeypatch):
    script = """
own, common = deal(deck, 3), [hidden(deal(deck)) for _ in range(2)]
first = choose([0, 1])
second = choose([0, 1], seeing=[common[0]])
hand = poker(join(own, common))
kind = "tens or better" if hand.category == "pair" and hand.ranks[0] >= 10 else hand.category
net = (1 + first + second) * odds.get(kind, -1)
"""
    monkeypatch.setattr("oddsmith.exact.choices.solver._Solved", None)
    game = _game("", params={"odds": dict(oddsmith.load("let-it-ride").params["odds"])}) | {"round": script}
    assert oddsmith.analyze(game).measures["net"].mean == Fraction(-37963, 1082900)


def test_cards_that_only_some_paths_turn_over_stay_hidden_on_the_others():
    """Looking costs 1/10, and shows whether there are three alike. Unseen, one guesses that there are not."""
    script = """
b = hidden(deal(deck, 3))
looks = choose([0, 1])
if looks:
    noted = choose([0], seeing=[b])
guess = choose([0, 1])
net = (guess == (poker3(b).category == 'three of a kind')) - looks / 10
"""
    assert oddsmith.analyze(_game(script)).measures["net"].mean == max(
        Fraction(9, 10), 1 - Fraction(8, comb(8, 3))
    )


def test_equity_against_a_random_hand():
    game = oddsmith.load("holdem-equity", hero="As Ks", villain="", shown="Js Ts 2c")
    assert oddsmith.analyze(game).measures["equity"].mean == Fraction(810343, 1070190)


def test_two_hands_of_three_tie_as_often_as_counting_by_ranks_says():
    """Two hands tie if they have the same ranks, and both or neither is a flush. Trips cannot tie."""
    flushes, mixed, pairs = comb(13, 3) * 4 * 3, comb(13, 3) * (60 * 27 - 4 * 27 + 4 * 3), 13 * 12 * 24 * 3
    result = measure(
        "def hands():\n    return [poker3(deal(deck, 3)) for _ in range(2)]\na, b = hands()",
        "(a > b) - (a < b)",
        equipment=DECK,
    )
    tie = Fraction(flushes + mixed + pairs, comb(52, 3) * comb(49, 3))
    assert chances(result) == {-1: (1 - tie) / 2, 0: tie, 1: (1 - tie) / 2}


def _game(script, goal="net", **more):
    return {"round": FEW + script, "equipment": DECK, "measures": {"net": goal}, "maximize": "net", **more}


@pytest.mark.parametrize(
    "ending",
    [
        "net = 1 / len(held) + (hand.category == 'pair')",
        "net = hand.ranks[0]\nunread = 1 / len(held)",
        "net = hand.ranks[0] + 1 / (len(held) + (hand.category == 'pair'))",
    ],
)
def test_a_fault_counts_even_if_only_a_bad_option_reaches_it(ending):
    script = "held = keep(deal(deck, 3))\nhand = poker3(join(held, deal(deck, 3 - len(held))))\n"
    with pytest.raises(oddsmith.OddsmithError, match="division by zero"):
        oddsmith.analyze(_game(script + ending))


def test_a_fault_that_no_cards_can_reach_does_not_count():
    script = """
a = deal(deck, 3)
move = choose([1, 2])
b = deal(deck, 3)
net = move / (count(a.rank, 14) + count(b.rank, 14) - 6) * (poker3(a).ranks[0] > 0)
"""
    aces = {n: Fraction(comb(4, n) * comb(4, 6 - n), comb(8, 6)) for n in (2, 3, 4)}
    assert oddsmith.analyze(_game(script)).measures["net"].mean == sum(p / (n - 6) for n, p in aces.items())


@pytest.mark.parametrize(
    "script",
    [
        "b = hidden(deal(deck, 3))\nguess = choose([0, 1], seeing=[count(b.rank, 14) == 3])",
        "b = hidden(deal(deck, 3))\nguess = choose([0, 1] if count(b.rank, 14) == 3 else [1, 0, 2])",
    ],
)
def test_a_glimpse_of_hidden_cards_is_neither_lost_nor_made_more(script):
    """Three aces are seen, but three kings are not. So the guess is wrong only with those."""
    game = _game(script, "guess == (poker3(b).category == 'three of a kind')")
    assert oddsmith.analyze(game).measures["net"].mean == 1 - Fraction(4, comb(8, 3))


def test_a_hidden_hand_that_is_offered_to_keep_is_seen(monkeypatch):
    """Of four kings and four aces, one keeps the two or three alike, and has two outs in five for a pair."""
    monkeypatch.setattr("oddsmith.exact.choices.solver._Solved", None)
    script = "held = keep(hidden(deal(deck, 3)))\nhand = poker3(join(held, deal(deck, 3 - len(held))))"
    found = oddsmith.analyze(_game(script, "hand.category == 'three of a kind'")).measures["net"]
    assert found.mean == (8 + 48 * Fraction(2, 5)) / comb(8, 3)


@pytest.mark.parametrize("named", ["As Ah", "2s 2s"])
def test_a_named_card_counts_beside_its_twin(named):
    """The twin may be in the deck, or named too."""
    script = f"mine = take(shoe, '{named}')\nown, rest = deal(deck, 2), deal(deck, 3)"
    game = _game(script, "sum(join(mine, own).rank) * (poker3(rest).ranks[0] > 0)")
    game |= {"equipment": DECK | {"shoe": {"decks": 2}}}
    del game["maximize"]
    assert oddsmith.analyze(game).measures["net"].mean == 27 + (28 if "A" in named else 4)


def test_a_strategy_that_keeps_what_is_not_offered_is_refused():
    script = "a = deal(deck, 3)\nb = deal(deck, 3)\nheld = keep(a)\nnet = len(held) + poker3(b).ranks[0]"
    with pytest.raises(oddsmith.OddsmithError, match=r"wrong.*not offered"):
        oddsmith.analyze(oddsmith.load(_game(script, strategies={"wrong": {"held": "b"}}), strategy="wrong"))


def test_a_game_that_is_far_too_large_is_refused_with_little_work():
    script = """
mine = deal(deck, 2)
flop = deal(deck, 3)
move = choose([0, 1])
board = join(flop, deal(deck, 2))
net = move * (2 * (poker(join(mine, board)) > poker(join(board, deal(deck, 2)))) - 1)
"""
    round_ = program_of(oddsmith.load(_game("") | {"round": script})).round
    with metered(Limits()) as used, pytest.raises(oddsmith.errors.LimitError, match="steps"):
        best_play(round_).scripted()
    assert used.steps < Limits().steps / 5
