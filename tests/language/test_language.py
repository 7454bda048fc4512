"""What the parts of a game file mean."""

from fractions import Fraction as F  # noqa: N817

import pytest
from helpers import DECK, chances, measure, wager

import oddsmith


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", F(3, 10)),
        ("0.12345678901234567890123", F(12345678901234567890123, 10**23)),
        ("1 / 3 * 3", 1),
        ("2 ** -2", F(1, 4)),
        ("-7 // 2", -4),
        ("-7 % 3", 2),
        ("(abs(2) or abs(3)) + (abs(2) and abs(3))", 2),
        ("1 < 2 < 2", 0),
        ("'7' + '1/3' + '2%'", 7 + F(1, 3) + F(1, 50)),
        ("'00'", "00"),
        ("'é' if 0.5 == 1 / 2 else 'x'", "é"),
        ("[1, 2] + (3,)", (1, 2, 3)),
        ("(1, 2) < (1, 3)", 1),
        ("[5, 6, 7][-1]", 7),
        ("[a * b for a, b in [(1, 2), (3, 4)] if a > 1]", (12,)),
        ("[a + b for a in (10, 20) for b in (1, 2)]", (11, 12, 21, 22)),
        ("range(10, 0, -4)", (10, 6, 2)),
        ("pattern([3, 3, 5, 5, 5])", (3, 2)),
        ("longest_run([2, 3, 3, 4, 7, 4.5])", 3),
        ("highest([1, 2], 5) == join(2, 1)", 1),
        ("len(join())", 0),
        ("true + True", 2),
    ],
)
def test_expression(expression, value):
    assert chances(measure("", expression)) == {value: 1}


def test_own_names_hide_built_in_ones():
    script = "def count(x):\n    return x + max\nsum = sum(roll(d6, 2))\ncoin = roll(coin)"
    result = measure(script, "count(sum)", params={"max": 100}, equipment={"d6": {"faces": [1]}})
    assert chances(result) == {102: 1}


def test_a_skipped_draw_is_not_made():
    script = "first = false and deal(urn) == 1\nsecond = deal(urn)"
    assert chances(measure(script, "second", equipment={"urn": {"faces": [1]}})) == {1: 1}


def test_a_draw_in_a_chained_comparison_is_made_once():
    assert measure("x = 2 < roll(d6) < 5", "x").mean == F(1, 3)


def test_one_draw_given_to_two_names():
    script = "def both(x):\n    return x, x\na, b = both(roll(d6))\nc = d = roll(d6)\nc, a = a, c"
    assert chances(measure(script, "b == c and a == d")) == {1: 1}


def test_roll_ignores_what_was_dealt():
    assert measure("a = deal(d2)\nb = roll(d2)", "a == b").mean == F(1, 2)


def test_a_comprehension_can_test_one_group_against_another():
    assert measure("x = roll(d6, 2)\ny = roll(d6, 2)", "sum(v in x for v in y)").mean == 2 * F(11, 36)


def test_a_name_may_hold_cards_of_two_decks_in_turn():
    script = "card = deal(low)\nfirst = card.rank\ncard = deal(high)"
    decks = {"low": {"ranks": "2..3"}, "high": {"ranks": [14]}}
    assert chances(measure(script, "first + card.rank", equipment=decks)) == {16: F(1, 2), 17: F(1, 2)}


def test_the_script_may_be_indented():
    assert measure("\n    x = roll(d2)\n    if x == 1:\n        x = 4\n", "x").mean == 3


def test_the_five_low_straight():
    script = "hand = poker(deal(deck, 5))"
    assert measure(script, "hand.ranks == (5, 4, 3, 2, 1)", equipment=DECK).distribution[1].ways == 4**5


@pytest.mark.parametrize(
    ("faces", "expected"),
    [
        (["00", "0..n"], {"00": F(1, 4), 0: F(1, 4), 1: F(1, 4), 2: F(1, 4)}),
        ("n - 1..n", {1: F(1, 2), 2: F(1, 2)}),
        ([-1, -1, "1/2"], {-1: F(2, 3), F(1, 2): F(1, 3)}),
        ({"a": "1 / n", "b": 1.5, "c": 0}, {"a": F(1, 4), "b": F(3, 4)}),
        ({"1.5": "25%", "2..4": "25%"}, dict.fromkeys([F(3, 2), 2, 3, 4], F(1, 4))),
    ],
)
def test_faces(faces, expected):
    result = measure("x = roll(die)", "x", params={"n": 2}, equipment={"die": {"faces": faces}})
    assert chances(result) == expected


@pytest.mark.parametrize(
    ("rule", "net"),
    [
        ({"odds": "3 to 2"}, 15),
        ({"odds": "3:2"}, 15),
        ({"odds": "5 for 1"}, 40),
        ({"odds": "push"}, 0),
        ({"odds": "95% to 1"}, F(19, 2)),
        ({"odds": "to to 1"}, 70),
        ({"odds": "sum(x for x in (1, 2)) for 1"}, 20),
        ({"prize": 50}, 40),
        ({"net": "-2 * stake"}, -20),
    ],
)
def test_what_a_rule_pays(rule, net):
    assert chances(wager("to = 7", [rule], stake=10)) == {net: 1}


def test_the_first_rule_that_holds_applies():
    pays = [{"when": "x > 4", "net": 1}, {"when": "x > 2", "net": 2}]
    assert chances(wager("x = roll(d6)", pays)) == dict.fromkeys([-1, 1, 2], F(1, 3))


def test_each_name_acts_as_a_param():
    flip = {"each": {"chips": [1, 5, 10]}, "stake": "chips", "label": "{chips} chips"}
    flip["pays"] = [{"when": "won", "prize": "floor(1.9 * stake)"}]
    wagers = oddsmith.analyze({"round": "won = chance(0.5)", "wagers": {"flip": flip}}).wagers
    assert {name: (wager.label, wager.house_edge) for name, wager in wagers.items()} == {
        "flip_1": ("1 chips", F(1, 2)),
        "flip_5": ("5 chips", F(1, 10)),
        "flip_10": ("10 chips", F(1, 20)),
    }


def test_params_are_exact_at_any_depth():
    params = {"a": {"value": 0.1, "min": 0, "max": 1}, "b": {"7": ["1/3", "007", True]}}
    game = oddsmith.load({"params": params, "measures": {"m": 1}}, set={"a": 5, "b.7.2": 0.6})
    assert game.params == {"a": 5, "b": {7: (F(1, 3), "007", F(3, 5))}}


def warnings(script, pays, **params):
    return oddsmith.analyze({"round": script, "params": params, "wagers": {"w": {"pays": pays}}}).warnings


def test_text_that_only_these_params_rule_out_gets_a_warning():
    (warning,) = warnings("won = roll(sides) in ('a', 'c')", [{"net": "won"}], sides=["a", "b"])
    assert 'with these params, the text "c" can never occur' in warning


def test_text_that_comes_up_on_a_later_pass_gets_none():
    script = "state = 'start'\nwhile state != 'heads':\n    state = roll(coin)"
    assert warnings(script, [{"net": 1}]) == ()


@pytest.mark.parametrize(
    ("when", "warned"),
    [
        ("x == 7 and bonus == 2", True),
        ("x == 1 and bonus", False),
        ("lucky", False),
        ("x == 7 and bonus", True),
    ],
)
def test_a_rule_that_can_never_apply(when, warned):
    pays = [{"when": "x > 4", "net": 1}, {"when": when, "net": 2}]
    found = warnings("x = roll(d6)\nlucky = bonus and x == 2", pays, bonus=False)
    assert ["can never apply" in warning for warning in found] == [True] * warned


def test_settings_reach_inside_tables_and_lists():
    params = {"t": {"1.5": 1, "a": [0, {"2": 0}]}}
    game = oddsmith.load(
        {"params": params, "measures": {"m": "len(t)"}}, set={"t.1.5": 7, "t.a.-1.2": 8, "t.3": 9}
    )
    assert game.params["t"] == {F(3, 2): 7, "a": (0, {2: 8}), 3: 9}
    assert game.warnings == ("t had no key 3, so the setting adds it",)


def test_a_filter_of_a_filter():
    script = "big = [x for x in roll(d6, 40) if x > 2]\neven = [x for x in big if x % 2 == 0]"
    assert measure(script, "sum(even)").mean == F(40 * (4 + 6), 6)
