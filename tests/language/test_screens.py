"""Screens, areas and the keys of reels: what the evaluator makes of them, and what is refused."""

import os
from collections import Counter

import every_stop
import pytest
from random_slots import random_slot

import oddsmith
from oddsmith.limits import metered
from oddsmith.model import areas
from oddsmith.model.dealers import Dealer
from oddsmith.model.evaluator import action, compiled, faces_of
from oddsmith.model.game import program_of
from oddsmith.model.nodes import Spin
from oddsmith.model.screens import Screen

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))


class EveryDraw(Dealer):
    def __init__(self):
        super().__init__()
        self.draws = every_stop.Draws()

    def faces(self, draw, count, names):
        if isinstance(source := draw.source, Spin):
            landings = [self.draws.pick((x, x.weight) for x in own) for own in source.reels.landings]
            return [Screen.of(source.reels, landings)]
        return [self.draws.pick(faces_of(source, names).items()) for _ in range(count)]


def evaluated(game):
    """{win: chance}, by playing every round on the evaluator."""
    program, dealer, found = program_of(game), EveryDraw(), Counter()
    play, win = action(program.round, dealer.draw), compiled(program.measures["win"].value)
    for _ in dealer.draws.rounds():
        dealer.start_round()
        play(names := {})
        found[win(names)] += dealer.draws.chance
    return dict(found)


@pytest.mark.parametrize("seed", range(30 * SCALE))
def test_random_slots_play_by_the_rules(seed):
    game = random_slot(seed)
    assert evaluated(oddsmith.load(game)) == every_stop.outcomes(game)


KEYS = {
    "reels": '["A K Q S", "K A Q W", "Q K A S"]',
    "rows": "2",
    "lines": "[[1, 1, 1], [2, 2, 2]]",
    "wild": '"W"',
    "scatter": '"S"',
    "pays": "{ A = { 3 = 5 }, K = { 3 = 2 }, Q = { 3 = 1 } }",
}
TALLER = '[equipment.other]\nlike = "base"\nrows = 3'


def slot(script="", more="", **keys):
    """A game's text. Its script comes after `s = spin(base)`, and may change `s` or set `extra`."""
    written = "".join(f"{key} = {value}\n" for key, value in (KEYS | keys).items())
    round_ = f"s = spin(base)\nextra = 0\n{script}\nwin = s.win + extra"
    return f'round = """\n{round_}\n"""\nmeasures.win = "win"\n[equipment.base]\n{written}{more}'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "game.toml").write_text(text, "utf-8")
        return oddsmith.load(tmp_path / "game.toml")

    return load


def shown(rows, **keys):
    """The screen with these rows, from the top, of reels that have these keys."""
    reels = [list(column) for column in zip(*map(str.split, rows.split("/")), strict=True)]
    pays = {symbol: {} for column in reels for symbol in column} | keys.pop("pays")
    base = {"reels": reels, "rows": len(reels[0]), "lines": [[1] * len(reels)], "pays": pays} | keys
    game = oddsmith.load({"round": "s = spin(base)", "equipment": {"base": base}, "measures": {"one": 1}})
    return Screen.at(program_of(game).reels["base"], [0] * len(reels))


A2, WILDS = {"A": {"2": 1, "3": 10}}, {"W": 2, "X": 3}


@pytest.mark.parametrize(
    ("rows", "keys", "money", "winners"),
    [
        ("K A A A K", {"runs": "any", "pays": A2}, 10, ".###."),
        ("A A K A A", {"runs": "any", "pays": A2}, 1, "##..."),
        ("A A K A A", {"runs": "both", "pays": A2}, 2, "##.##"),
        ("A A K A A", {"runs": "right", "pays": A2}, 1, "...##"),
        ("A A A A A", {"runs": "both", "pays": A2}, 10, "#####"),
        ("W W A", {"runs": "both", "wild": "W", "pays": A2 | {"W": {"2": 50}}}, 50, "##."),
        ("W W K", {"wild": "W", "wilds_alone": False, "pays": A2}, 0, "..."),
        ("A W X", {"wild": WILDS, "multipliers": "sum", "pays": A2}, 50, "###"),
        ("W X K", {"wild": WILDS, "groups": {"G": ["W", "X"]}, "pays": {"G": {"2": 7}}}, 7, "##."),
        ("A W K", {"wild": {"W": 2}, "groups": {"G": ["A", "K"]}, "pays": {"G": {"3": 7}}}, 14, "###"),
        (
            "A W / W K",
            {"lines": "ways", "wild": "W", "wilds_alone": False, "pays": {"A": {"2": 1}}},
            1,
            "##/..",
        ),
        (
            "A W K / A - K",
            {"lines": "clusters", "wild": {"W": 2}, "pays": A2 | {"K": {"3": 4}}},
            28,
            "###/#.#",
        ),
        ("A - A / - A -", {"lines": "clusters", "pays": A2}, 0, ".../..."),
        ("A - A / - A -", {"lines": "anywhere", "pays": A2}, 10, "#.#/.#."),
    ],
)
def test_screens_worked_by_hand(rows, keys, money, winners):
    screen = shown(rows, **keys)
    marked = {(x, y) for y, row in enumerate(winners.split("/")) for x, mark in enumerate(row) if mark == "#"}
    assert (screen.line_win, set(areas.positions(screen.winners))) == (money, marked)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (slot('s = put(s, "W", column(s, 0))'), "column", "there is no reel 0"),
        (slot('s = put(s, "W", row(s, [1, 3]))'), "row(", "there is no row 3"),
        (slot('s = put(s, "W", row(s, roll(d3)))'), "row(", "there is no row 3"),
        (slot('s = put(s, where(s, "A"), "W")'), "put", "put needs a symbol or a screen"),
        (slot('s = put(s, "w", s.winners)'), "put", 'Did you mean "W"?'),
        (slot('s = put(s, "G", s.winners)', groups='{ G = ["A"] }'), "put", "cannot be placed"),
        (slot('s = put(s, "W", where(s, ["A", "KK"]))'), "put", '"KK" is on no strip'),
        (slot("t = spin(other)\ns = put(t, s, row(t, 3))", TALLER), "put", "has no row 3 on reel 1"),
        (slot("s = read(s, other)", TALLER), "read", "another shape"),
        (slot("s = reroll(s, [[1], [2]], s.winners)"), "reroll", "reroll needs symbols"),
        (slot("extra = len(shift(s, s.winners, 0.5, 0))"), "shift", "whole number"),
        (slot("extra = 1 if s.winners else 0"), "winners", "len(area) > 0"),
        (slot("extra = len(s.winners - 1)"), "winners", "needs an area"),
        (slot("extra = s.win > 0 & s.win < 3"), "&", "Use and."),
        (slot('extra = s.cells[0][0] == "a"'), "cells", 'Did you mean "A"?'),
        (slot('s = put(s, "W", column(s, 1))', lines='"ways"'), "s.win", "wilds_alone"),
        (slot(lines='"ways"', runs='"right"', reels='["A K", "Q S", "A W"]'), "reels", "wilds_alone"),
        (slot(lines='"ways"', runs='"any"'), "runs", "is for lines"),
        (slot(lines='"clusters"', runs='"both"'), "runs", "runs is for lines and ways"),
        (slot(lines='"cluster"'), "lines", 'Did you mean "clusters"?'),
        (slot(lines='"clusters"', pays="{ A = { 7 = 1 } }"), "pays", "room for 6"),
        (slot(runs='"Both"'), "runs", 'Did you mean "both"?'),
        (slot(wilds_alone="2"), "wilds_alone", "true or false"),
        (slot(groups='{ A = ["K", "Q"] }'), "groups", "has the name of a symbol"),
        (slot(groups='{ G = ["A", "H"], H = ["K"] }'), "groups", "cannot hold the group"),
        (slot(groups='{ G = ["A", "k"] }'), "groups", 'Did you mean "K"?'),
        (slot(groups='{ G = ["A"] }', lines='"ways"', pays="{ G = { 3 = 1 } }"), "pays", "only on lines"),
        (slot(weights="[[1, 1, 1, 1]]"), "weights", "the number of reels is 3"),
        (slot(weights='["1 1 1 1", "1 1", "1 1 1 1"]'), "weights", "reel 2 has 4 stops, and 2 weights"),
        (slot(weights='["1 1 1 1", "0 0 0 0", "1 1 1 1"]'), "weights", "all 0"),
        (slot(weights='["1 1 1 1", "1 -1 1 1", "1 1 1 1"]'), "weights", "0 or more"),
        (slot(rows="[2, 2]"), "rows", "the number of reels is 3"),
        (slot(rows='"coin"'), "rows", "whole numbers"),
        (slot(rows='"2..3"'), "rows", "cannot be a range"),
        (slot(rows='[2, "d2", 2]'), "lines", "row 2 on reel 2, which may show only 1"),
        (slot(rows="64", lines='"clusters"'), "rows", "at most 63 rows"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_mistake_has_its_line_and_cause(load, text, line, cause):
    with pytest.raises(oddsmith.GameError) as caught:
        evaluated(load(text))
    assert cause in str(caught.value)
    assert line in str(caught.value).splitlines()[1]


@pytest.mark.parametrize(
    "text",
    [
        slot('s = put(s, "X", s.winners)\nextra = count(s, "X")', wild='["W", "X"]'),
        slot("s = reroll(s, [10, 20], s.winners)\nextra = len(where(s, [10, 20]))"),
        slot("s = put(s, 2 * roll(d2), s.winners)\nextra = count(s, 4)"),
        slot('if 1 > 2:\n    s = put(s, "X", s.winners)', wild='["W", "X"]'),
        slot('extra = count(s, "G")', groups='{ G = ["A", "K"] }', pays="{ G = { 3 = 1 }, Q = {} }"),
    ],
    ids=["put", "rerolled", "worked out", "switched off", "a group"],
)
def test_what_the_script_can_place_is_not_missed(load, text):
    assert load(text).warnings == ()


def test_a_symbol_that_is_never_placed_is_missed(load):
    (warning,) = load(slot('s = put(s, "A", s.winners)', wild='["W", "X"]')).warnings
    assert 'the wild "X" is on no strip' in warning


def test_like_passes_weights_on_only_with_the_strips(load):
    sets = '[equipment.same]\nlike = "base"\n[equipment.own]\nlike = "base"\nreels = ["A K", "A K", "A K"]'
    game = load(slot(more=sets, weights='["1 2 3 4", "1, 0, 0, 1", [1, 1, 1, 1]]'))
    assert {name: x.cycle for name, x in program_of(game).reels.items()} == {"base": 80, "same": 80, "own": 8}


def test_a_files_own_names_hide_the_new_ones(load):
    script = "def read(x):\n    return x\nrow = read(1)\nreroll = 2\nextra = row + reroll"
    game = load(slot(script, "[params]\nclusters = [[1, 1, 1]]", lines='"clusters"'))
    assert program_of(game).reels["base"].lines == ((0, 0, 0),)
    assert min(evaluated(game)) == 3


def test_a_cascade_that_draws_for_ever_is_refused(load):
    loop = 'while s.line_win > 0:\n    s = reroll(tumble(s, s.winners), ["A", "W"], column(s, 2))'
    game = load(slot(loop, reels='["A", "A K Q W S", "A"]', weights="[[1], [1, 0, 0, 0, 0], [1]]"))
    message = 'may never end from the stops 1, 1, 1 of "base"'
    with pytest.raises(oddsmith.LimitError, match=message), metered(oddsmith.Limits(tumbles=100)):
        evaluated(game)
