"""The solver's own methods: loops, cards dealt last, plain parts, and the strategy as a script."""

import itertools
import os
import random
from collections import Counter
from fractions import Fraction
from functools import cache

import every_stop
import pytest
from helpers import chances, measure, wager
from random_choices import random_game
from random_slots import random_slot

import oddsmith
from oddsmith.exact.engine import Engine, best_play
from oddsmith.limits import metered
from oddsmith.model.game import program_of

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))


def best(script, goal, **sections):
    return measure(script, goal, maximize="it", **sections)


# Loops


def solved(rows):
    """The x for which each row of coefficients, times x, gives its last number. None if there is none."""
    rows = [list(map(Fraction, row)) for row in rows]
    for i in range(len(rows)):
        pivot = next((row for row in rows[i:] if row[i]), None)
        if pivot is None:
            return None
        rows.insert(i, rows.pop(rows.index(pivot, i)))
        rows = [
            row if row is pivot else [a - b * row[i] / pivot[i] for a, b in zip(row, pivot, strict=True)]
            for row in rows
        ]
    return [row[-1] / row[i] for i, row in enumerate(rows)]


def value_of_every_policy(moves, costs):
    """The most that any fixed policy which surely ends gets from room 0. Room 3 is the way out."""
    values = []
    for policy in itertools.product(range(2), repeat=3):
        rooms = [0]
        for room in rooms:
            rooms += sorted(set(moves[room][policy[room]]) - {*rooms, 3})
        rows = [
            [(room == to) - Fraction(moves[room][policy[room]].count(to), 3) for to in rooms]
            + [-costs[room][policy[room]]]
            for room in rooms
        ]
        values += (solved(rows) or [])[:1]
    return max(values, default=None)


@pytest.mark.parametrize("seed", range(25 * SCALE))
def test_a_loop_gets_the_best_of_every_policy(seed):
    source = random.Random(seed)
    moves = [[[source.randrange(4) for _ in range(3)] for _ in range(2)] for _ in range(3)]
    moves[1][0][0] = moves[2][1][0] = 3
    moves[0][seed % 2][0] = 1
    costs = [[source.randint(1, 9) for _ in range(2)] for _ in range(3)]
    script = """
room, paid = 0, 0
while room < 3:
    door = choose([0, 1])
    paid += 2 * costs[room][door]
    room = roll(moves[room][door])
"""
    found = best(script, "1 - paid / 2", params={"moves": moves, "costs": costs})
    assert found.mean == 1 + value_of_every_policy(moves, costs)


@pytest.mark.parametrize(
    "passing",
    ["won += 1", "won += 0", "won += roll([-1, 1])", "won -= 2\n    if chance(1/2):\n        won += 4"],
)
def test_play_that_need_not_end_is_refused(passing):
    script = f"won, move = 0, 1\nwhile move:\n    {passing}\n    move = choose([0, 1])"
    with pytest.raises(oddsmith.GameError, match="for ever") as error:
        best(script, "won")
    assert "choose([0, 1])" in str(error.value)


def test_a_tie_in_a_loop_goes_to_the_first_option():
    # Stopping is worth 1. Throwing is worth 2 / 6 + 0 / 6 + 4 / 6 of playing on, which is 1 too.
    script = """
throws, won = 0, -1
while won < 0:
    move = choose(OPTIONS)
    throws += move == "throw"
    won = 1 if move == "stop" else roll([2, 0, -1, -1, -1, -1])
"""
    for options, throws in (['["stop", "throw"]', 0], ['["throw", "stop"]', 3]):
        game = {"round": script.replace("OPTIONS", options), "maximize": "won"}
        found = oddsmith.analyze(game | {"measures": {"won": "won", "throws": "throws"}}).measures
        assert (found["won"].mean, found["throws"].mean) == (1, throws)


def test_a_tally_may_be_returned_and_passed_on():
    script = """
def play():
    total = 0
    while True:
        die = choose([4, 6])
        face = roll(range(1, die + 1))
        total += face - 1
        if face == 1:
            return total
score = 3 * play() + 1
"""
    # A die of n sides is thrown n times on average, and adds (n - 1) / 2 each time.
    assert best(script, "score").mean == 3 * 15 + 1


# Cards dealt last


def twenty_one(deck, target, stands):
    """A plain recursion on the cards left. The dealer's card is unseen, and is known to be no 1."""

    def without(cards, card):
        return tuple((Counter(cards) - Counter([card])).elements())

    @cache
    def dealer(cards, total, mine):
        if total >= stands:
            return 1 if total > target else (mine > total) - (mine < total)
        return Fraction(sum(dealer(without(cards, x), total + x, mine) for x in cards), len(cards))

    @cache
    def player(unseen, mine):
        """The mean, times the number of ways in which the hole card can be no 1."""
        holes = [x for x in unseen if x != 1]
        if mine > target:
            return -len(holes)
        hit = Fraction(sum(player(without(unseen, x), mine + x) for x in unseen), len(unseen) - 1)
        return max(hit, sum(dealer(without(unseen, x), x, mine) for x in holes))

    return player(deck, 0) / len(deck)


@pytest.mark.parametrize("copies", [3, 4, 10**7])
def test_a_hidden_card_is_dealt_last(copies):
    script = """
theirs = hidden(deal(shoe))
mine, win, move = 0, 0, "hit"
if theirs != 1:
    while move == "hit" and mine <= 6:
        move = choose(["stand", "hit"])
        if move == "hit":
            mine += deal(shoe)
    while mine <= 6 and theirs < 5:
        theirs += deal(shoe)
    win = -1 if mine > 6 else 1 if theirs > 6 else (mine > theirs) - (mine < theirs)
"""
    mean = best(script, "win", equipment={"shoe": {"faces": dict.fromkeys("1234", copies)}}).mean
    if copies < 100:
        assert mean == twenty_one((1, 2, 3, 4) * copies, 6, 5)
    else:  # Its sums pass 64 bits. So large a shoe is all but a die.
        assert 0 < abs(mean - best(script.replace("deal(shoe)", "roll(d4)"), "win").mean) < 1e-6


def test_cards_that_are_known_only_to_be_no_ace_still_count():
    script = """
aces = 0
for card in range(3):
    aces += hidden(deal(shoe)) == 1
guess = choose([0, 1], seeing=[aces > 0])
win = (deal(shoe) == 1) == guess
"""
    deck = [1] * 4 + [2, 3, 4, 5]
    wins = Counter((1 in cards[:3], cards[3] == 1) for cards in itertools.permutations(deck, 4))
    expected = Fraction(sum(max(wins[seen, True], wins[seen, False]) for seen in (True, False)), wins.total())
    assert best(script, "win", equipment={"shoe": {"faces": dict(Counter(map(str, deck)))}}).mean == expected


def test_a_fault_that_needs_cards_the_deck_lacks_is_none():
    script = "a = hidden(deal(bag))\nb = hidden(deal(bag))\nn = choose([1, 2])\nwin = n / (4 - a - b)"
    assert best(script, "win", equipment={"bag": {"faces": {"1": 2, "2": 1}}}).mean == Fraction(5, 3)
    with pytest.raises(oddsmith.GameError, match="division by zero"):
        best(script, "win", equipment={"bag": {"faces": {"1": 2, "2": 2}}})


@pytest.mark.parametrize("copies", [2**61, 2**62, 2**70])
def test_an_urn_may_hold_more_than_a_word_can_count(copies):
    script = "first = deal(urn)\nsecond = hidden(deal(urn))\nguess = choose([0, 1])"
    found = best(script, "guess == second", equipment={"urn": {"faces": {"0": copies, "1": copies}}})
    assert found.mean == Fraction(copies, 2 * copies - 1)


def test_a_bad_option_can_run_a_deck_out():
    script = "n = choose([1, 4])\ncost = sum(hidden(deal(bag, n)))"
    with pytest.raises(oddsmith.GameError, match="can run out"):
        best(script, "-cost", equipment={"bag": {"faces": {"1": 2, "2": 1}}})


# Plain parts

REELS = {
    "base": {
        "reels": ["A S B", "A B B"],
        "rows": 1,
        "lines": [[1, 1]],
        "scatter": "S",
        "pays": {"A": {"2": 6}, "B": {"2": 1}},
    }
}


def test_a_win_on_the_reels_can_be_gambled():
    script = """
screen = spin(base)
move = choose(["take", "swap"])
win = screen.win if move == "take" else roll([0, 4])
"""
    # The reels pay 6 in 1 way of 9, and 1 in 2. Only the 6 beats the swap, which is worth 2.
    assert chances(best(script, "win", equipment=REELS)) == {
        0: Fraction(4, 9),
        4: Fraction(4, 9),
        6: Fraction(1, 9),
    }


@pytest.mark.parametrize("lines", [(0, 1), (1, 0)])
def test_a_spin_and_a_hidden_prize_come_before_a_pick(lines):
    draws = ["box = hidden(roll(d2))", "screen = spin(base)"]
    pick = "pick = choose([0, 1, 2])\nwin = 2 * (pick == box) if pick else screen.win"
    # A box is worth 1, so only the win of 6 is better kept.
    script = "\n".join([*map(draws.__getitem__, lines), pick])
    assert best(script, "win", equipment=REELS).mean == Fraction(6 + 8, 9)


def test_a_spin_that_depends_on_what_is_hidden():
    script = "box = hidden(roll(d2))\nif box == 1:\n    screen = spin(base)\n{}pick = choose([1, 2])"
    assert best(script.format(""), "pick == box", equipment=REELS).mean == 1
    with pytest.raises(oddsmith.LimitError, match="could tell the player about what is hidden"):
        best(script.format("else:\n    screen = spin(base)\n"), "pick == box", equipment=REELS)


def test_endless_free_spins_are_chosen_by_their_mean():
    script = """
screen = spin(base)
win = screen.win
if count(screen, "S"):
    spins = choose([2, 5])
    times = 3 if spins == 2 else 1
    while spins > 0:
        screen = spin(base)
        win += times * screen.win
        spins += count(screen, "S") - 1
"""
    # A spin wins 8/9. Each free spin leads to 3/2 in all, so the feature is worth 9 spins or 7.5.
    mean = Fraction(8, 9) * (1 + Fraction(9, 3))
    assert best(script, "win", equipment=REELS).mean == mean
    rules = [{"when": "win >= 20", "prize": "win"}, {"when": "win > 0", "prize": "win"}]
    assert wager(script, rules, {"equipment": REELS}).rtp == mean


def test_a_test_that_matters_is_kept():
    script = """
size, win, turn = 0, 0, 0
while turn < 1:
    size = choose([1, 2])
    win += 3 - size if chance(1/2) else -9 // size**3
    turn += roll([1])
"""
    # Without the test the larger size is the better, since it loses 2 and not 9.
    assert best(script, "win if win > 0 else 0").mean == 1


def test_a_reel_can_be_held():
    script = """
screen = spin(base)
held = choose([1, 2])
screen = put(spin(base), screen, column(screen, held))
"""
    # Holding an A is worth 2. Else the first reel's B is worth 2/3, and the second's 1/3.
    assert (
        best(script, "screen.win", equipment=REELS).mean == (5 * 2 + 2 * Fraction(2, 3) + Fraction(2, 3)) / 9
    )


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_a_choice_in_the_middle_of_a_slot(seed):
    game = random_slot(seed, most_screens=12, steps=2)
    lines, truth = game["round"].splitlines(), every_stop.outcomes(game)
    mean = sum(win * chance for win, chance in truth.items())
    cuts = [i for i, line in enumerate(lines) if line[:1].isalpha() and not line.startswith(("else", "elif"))]
    lines.insert(random.Random(seed).choice([*cuts, len(lines)]), "times = choose([1, 2])")
    game |= {"round": "\n".join(lines), "maximize": "it", "measures": {"it": "times * win"}, "wagers": {}}
    assert oddsmith.analyze(game).measures["it"].mean == 2 * mean


def test_many_dice_are_not_listed():
    script = "dice = roll(d20, 12)\nside = choose([0, 1])\nwin = side == (sum(dice) > 126)"
    assert best(script, "win").mean == 1
    blind = best("side = choose([0, 1])\nwin = side == (count(roll(d20, 12), 1) > 0)", "win")
    assert blind.mean == Fraction(19, 20) ** 12


def test_a_hidden_die_may_be_thrown_again_without_end():
    script = """
face = 6
while face > 3:
    face = hidden(roll([1, 2, 2, 3, 4, 5, 6]))
guess = choose([1, 2, 3])
"""
    assert best(script, "guess == face").mean == Fraction(1, 2)


def test_a_function_can_be_rolled_before_a_choice():
    script = """
def pair():
    return roll(d2) + roll(d2)
first = roll(pair)
move = choose([0, 1])
win = 3 if move else first
"""
    assert best(script, "win").mean == Fraction(13, 4)


# The strategy as a script


@pytest.mark.parametrize("seed", range(30 * SCALE))
def test_the_strategy_as_a_script_has_the_same_chances(seed):
    program = program_of(oddsmith.load(random_game(seed)))
    solver, plain = Engine(program.round), Engine(best_play(program.round).scripted())
    for own in program.measures.values():
        one, other = (x.count(x.question(own.value), lambda _: True).distribution for x in (solver, plain))
        assert {v: Fraction(w, one.denominator) for v, w in one.weights.items()} == {
            v: Fraction(w, other.denominator) for v, w in other.weights.items()
        }


def test_a_game_of_many_hidden_cases_is_refused_early():
    script = "code = hidden(roll(d300))\nn = choose(range(1, 300))\nodd = choose([0, 1], seeing=[code % n])"
    round_ = program_of(
        oddsmith.load({"round": script, "maximize": "it", "measures": {"it": "odd == code % 2"}})
    ).round
    with metered(oddsmith.Limits(steps=2_000_000)) as used, pytest.raises(oddsmith.LimitError, match="steps"):
        best_play(round_).scripted()
    assert used.steps < 500_000


def test_too_many_situations_are_refused():
    script = (
        "pot = 0\nmove = 1\nwhile move and pot >= 0:\n    pot += roll([-1, 2])\n    move = choose([0, 1])"
    )
    with pytest.raises(oddsmith.LimitError, match=r"(?s)still new after 51 passes.*simulate"):
        measure(script, "pot", oddsmith.Limits(cycle=50), maximize="it")
