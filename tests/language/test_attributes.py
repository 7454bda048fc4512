"""Attributes of faces that are not playing cards."""

from fractions import Fraction as F  # noqa: N817
from itertools import chain, combinations, product

import pytest
from helpers import chances, measure

import oddsmith

SIDES = [["hit"], ["hit"], ["hit", "hit"], ["star"], ["hit", "star"], []]
BY_NAME = {
    "faces": ["hit", "hit", "double", "star", "both", "blank"],
    "attributes": {"hits": "hits_on.get(face, 0)", "stars": "face in ['star', 'both']"},
}
BY_LIST = {"faces": SIDES, "attributes": {"hits": "count(face, 'hit')", "stars": "'star' in face"}}
BY_NUMBER = {"faces": "0..5", "attributes": {"hits": "[1, 1, 2, 0, 1, 0][face]", "stars": "face in (3, 4)"}}
PARAMS = {"hits_on": {"hit": 1, "double": 2, "both": 1}}


@pytest.mark.parametrize("attack", [BY_NAME, BY_LIST, BY_NUMBER])
@pytest.mark.parametrize("verb", ["roll", "deal"])
def test_dice_with_several_symbols(attack, verb):
    pools = [
        [*chain(*pool)] for pool in (product(SIDES, repeat=3) if verb == "roll" else combinations(SIDES, 3))
    ]
    expected = F(sum(pool.count("hit") >= 3 and "star" in pool for pool in pools), len(pools))
    good = "sum(pool.hits) >= 3 and sum(pool.stars) >= 1"
    assert (
        measure(f"pool = {verb}(attack, 3)", good, equipment={"attack": attack}, params=PARAMS).mean
        == expected
    )
    assert verb == "deal" or expected == F(8, 27)


def test_a_dealt_face_is_still_seen_whole():
    """Two faces have one hit each. They must not be taken for one, as two cards would be."""
    found = measure(
        "a, b = deal(bag), deal(bag)", "(a, b.hits > 1)", equipment={"bag": BY_NAME}, params=PARAMS
    )
    assert chances(found)["both", True] == F(1, 6) * F(1, 5)
    assert chances(found)["hit", True] == F(2, 6) * F(1, 5)


DICE = {
    "red": {"faces": "1..2", "attributes": {"hits": "face"}},
    "blue": {"faces": "2..3", "attributes": {"hits": "0"}},
}


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("x = roll(red) if chance(0.5) else roll(d2)", 'no attribute "hits"'),
        ("x = roll(red) + 0", 'no attribute "hits"'),
        ("x = join(roll(red), 1)", 'no attribute "hits"'),
        ("x = join(roll(red), roll(blue))", 'disagree about "hits"'),
    ],
)
def test_what_may_not_be_such_a_face_has_no_attributes(script, message):
    with pytest.raises(oddsmith.GameError, match=message):
        measure(script, "x.hits", equipment=DICE)


def test_solve_does_not_take_an_attribute_to_be_linear_in_its_face():
    game = {
        "round": "x = roll(die)",
        "params": {"sides": [0, 1]},
        "equipment": {"die": {"faces": "sides", "attributes": {"square": "face * face"}}},
        "wagers": {"w": {"stake": 8, "pays": [{"prize": "x.square"}]}},
    }
    assert abs(oddsmith.solve(game, "sides.1").value) == 4
