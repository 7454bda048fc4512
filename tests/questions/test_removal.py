"""Effects of removal, against published figures and against decks that are written without the item."""

import itertools
import math
from fractions import Fraction

import pytest

import oddsmith


def rows_of(game, removal, **options):
    (wager,) = oddsmith.analyze(game, removal=removal, **options).wagers.values()
    return {row.value: row for row in wager.removal}


def urn(script, net, **faces):
    faces = faces or {"red": 3, "blue": 2}
    return {
        "round": script,
        "equipment": {"urn": {"faces": faces}},
        "wagers": {"w": {"pays": [{"net": net}]}},
    }


def lucky_lucky(decks):
    pays = {
        "suited and ranks == [7, 7, 7]": 200,
        "suited and ranks == [6, 7, 8]": 100,
        "ranks == [7, 7, 7]": 50,
        "ranks == [6, 7, 8]": 30,
        "suited and total == 21": 15,
        "total == 21": 3,
        "total in (19, 20)": 2,
    }
    script = [
        "hand = deal(shoe, 3)",
        "hard = sum(hand.points)",
        "total = hard + 10 if 14 in hand.rank and hard <= 11 else hard",
        "suited, ranks = distinct(hand.suit) == 1, sorted(hand.rank)",
    ]
    return {
        "round": "\n".join(script),
        "params": {"decks": decks},
        "equipment": {
            "shoe": {"decks": "decks", "attributes": {"points": "1 if rank == 14 else min(rank, 10)"}}
        },
        "wagers": {"lucky": {"pays": [{"when": when, "net": net} for when, net in pays.items()]}},
    }


def test_lucky_lucky_has_the_published_tags():
    """Eliot Jacobson, "Card Counting the Lucky Lucky Side Bet" (2012): 115.81 times each, for two decks."""
    analysis = oddsmith.analyze(lucky_lucky(2), removal="shoe.points")
    rows = analysis.wagers["lucky"].removal
    tags = [-0.98, 0.90, 0.70, 0.47, 0.37, -1.21, -2.00, -1.46, 0.29, 0.73]
    assert [115.81 * row.effect for row in rows] == pytest.approx(tags, abs=0.01)
    assert sum(row.count * row.effect for row in rows) == 0
    assert 'A running count by points can beat "lucky"' in str(analysis)
    assert [row["count"] for row in analysis.table("removal")] == [8] * 9 + [32]


def test_baccarat_cannot_be_counted():
    analysis = oddsmith.analyze("baccarat", wager="banker", removal="shoe.rank")
    rows = {row.value: row.effect for row in analysis.wagers["banker"].removal}
    assert sum(rows.values()) == 0
    assert rows[10] == rows[13] != rows[14]
    assert 'does not beat "banker"' in str(analysis)


def test_an_urn():
    rows = rows_of(urn("two = deal(urn, 2)", "count(two, 'red') == 2"), "urn")
    assert {value: (row.expected_value, row.effect) for value, row in rows.items()} == {
        "blue": (Fraction(1, 2), Fraction(1, 5)),
        "red": (Fraction(1, 6), Fraction(-2, 15)),
    }


def test_a_shuffle_puts_the_item_back_and_a_roll_never_misses_it():
    script = "a = deal(urn)\nb = roll(urn)\nif chance(1/2): shuffle(urn)\nc = deal(urn)"
    rows = rows_of(urn(script, "(a == 'red') + 10 * (b == 'red') + 100 * (c == 'red')"), "urn")
    assert rows["red"].expected_value == Fraction(1, 2) + 6 + 100 * (Fraction(1, 2) + Fraction(3, 5)) / 2


def test_the_strategy_is_found_again():
    game = urn("call = choose(['red', 'blue'])\nball = deal(urn)", "call == ball", red=2, blue=2)
    assert [row.effect for row in rows_of(game, "urn").values()] == [Fraction(1, 6), Fraction(1, 6)]


NAMES = [rank + suit for rank in "QKA" for suit in "cdhs"]


@pytest.mark.parametrize(
    ("script", "net", "plainly"),
    [
        ("", "distinct(hand.suit)", lambda a, b: len({a[1], b[1]})),
        ("", "count(hand.suit, 'hearts') * max(hand.rank)", lambda a, b: (a + b).count("h") * top(a, b)),
        (
            "",
            "distinct(hand.color) * distinct(hand.suit)",
            lambda a, b: (1 + reds(a, b) % 2) * len({a[1], b[1]}),
        ),
        (
            "",
            "sum(c.rank for c in hand if c.suit in ('clubs', 'spades'))",
            lambda *two: sum(top(x) for x in two if x[1] in "cs"),
        ),
        ("ace = take(spare, 'As')", "distinct(join(hand, ace).suit)", lambda a, b: len({a[1], b[1], "s"})),
        (
            "trump = roll(trumps)",
            "count(hand.suit, trump)",
            lambda a, b: Fraction(2 * (a + b).count("h") + (a + b).count("c"), 3),
        ),
    ],
)
def test_cards_share_a_count_only_if_they_are_alike(script, net, plainly):
    game = {
        "round": f"hand = deal(pack, 2)\n{script}",
        "equipment": {
            "pack": {"ranks": [12, 13, 14]},
            "spare": {"decks": 1},
            "trumps": {"faces": {"hearts": 2, "clubs": 1}},
        },
        "wagers": {"w": {"pays": [{"net": net}]}},
    }
    found = {card: row.expected_value for card, row in rows_of(game, "pack").items()}
    hands = {gone: itertools.combinations([x for x in NAMES if x != gone], 2) for gone in NAMES}
    assert found == {x: Fraction(sum(itertools.starmap(plainly, hands[x])), math.comb(11, 2)) for x in NAMES}


def top(*cards):
    return max(12 + "QKA".index(card[0]) for card in cards)


def reds(*cards):
    return sum(card[1] in "dh" for card in cards)


def test_after_a_take_it_is_one_of_the_cards_left():
    game = {
        "round": "mine = take(deck, 'As Ah')\nc = deal(deck)",
        "equipment": {"deck": {"decks": 1}},
        "wagers": {"w": {"pays": [{"net": "c.rank == 14"}]}},
    }
    ace = rows_of(game, "deck.rank")[14]
    assert (ace.count, ace.expected_value) == (2, Fraction(1, 49))


@pytest.mark.parametrize(
    ("game", "removal", "said"),
    [
        (urn("a = roll(urn)", "a == 'red'"), "urn", "never dealt"),
        (urn("a = deal(urn)", "a == 'red'"), "urn.rank", "no attribute"),
        (urn("a = deal(urn)", "a == 'red'", red=1), "urn", "only one item"),
        (urn("a = deal(urn, 5)", "count(a, 'red')"), "urn", "once .* is removed"),
        (urn("a = deal(urn)\nn = 1 - n", "n * (a == 'red')") | {"state": {"n": 0}}, "urn", "fresh"),
        (urn("a = deal(urn)", "") | {"wagers": {}, "measures": {"a": "a"}}, "urn", "is for wagers"),
    ],
)
def test_refusals(game, removal, said):
    with pytest.raises(oddsmith.OddsmithError, match=said):
        oddsmith.analyze(game, removal=removal)


def test_state_is_left_out_if_fresh():
    game = urn("a = deal(urn)\nn = 1 - n", "n * (a == 'red')") | {"state": {"n": 0}}
    assert rows_of(oddsmith.load(game, fresh=True), "urn")["red"].effect == Fraction(-1, 10)
