import os
import re
from collections import Counter
from fractions import Fraction as F  # noqa: N817
from itertools import product
from math import comb
from random import Random

import dice_oracle
import pytest
from helpers import ways

import oddsmith
from oddsmith.language.notation import split

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))


@pytest.mark.parametrize(
    ("notation", "mean"),
    [
        ("d%", F(101, 2)),
        ("4dF", 0),
        ("2d20kh1+5", F(753, 40)),
        ("2D20 KL", F(287, 40)),
        ("2d6ro<=2", F(25, 3)),
        ("d6r1", 4),
        ("d6r>=5", F(5, 2)),
        ("6d6>=5", 2),
        ("3d6!", F(63, 5)),
        ("d6!r1", F(6, 5) + F(4 + 2 + 3 + 4 + 5, 5)),
        ("10d10!!=10>=8", 3),
        ("3d6!>=5", F(63, 4)),
        ("3d6!=6", F(63, 5)),
        ("d6!p", 4),
        ("2d6!kh1", F(161, 36)),
        ("4d6d1", F(15869, 1296)),
        ("4d6r1d1", 3 + F(sum(sum(sorted(dice)[1:]) for dice in product(range(1, 6), repeat=4)), 625)),
        ("d6r1r2", F(9, 2)),
        ("d6rr<3", F(9, 2)),
        ("d6r-1", 3),
        ("6d10!>=9>=8", F(9, 4)),
        ("6d10>=8!>=9", F(9, 4)),
        ("5d10>=8f=1", 1),
        ("5d10>=8f1+1", 2),
        ("5d10>=8+1", F(5, 2)),
        ("3d6>=5 + 2d8>=5", 2),
        ("max(1d8,1d6)", F(251, 48)),
        ("2d6min2", F(22, 3)),
        ("2d6max5", F(20, 3)),
        ("1d20+5>=15", F(11, 20)),
        ("1d20 − 1 ≥ 15", F(1, 4)),
        ("1d20+1d4>=15", F(7 + 8 + 9 + 10, 80)),
        ("(2d6)>=7", F(7, 12)),
        ("(2d6)!=7", F(5, 6)),
        ("{2d6}>=7", F(7, 12)),
        ("((6d6>=5)>=1)*729", 729 - 64),
        ("3d6>2d8", F(451, 768)),
        ("8d6 [fire]", 28),
        ("2d6cs>5cf<2sd /* a */ + d4 # b, 3d6", F(19, 2)),
        ("floor(3d6/2)", 5),
        ("(1d4)d6", F(35, 4)),
        ("2d(d4+2)", F(11, 2)),
        ("2d{0,0,1,1,2,3}", F(7, 3)),
        ("10d20u", 105),
        ("2d2u=1", 3 + F(1, 4)),
        ("2^3^2 + 0.5", F(1025, 2)),
        ("(d6 + 1) * 2 - -d4 * d4", 9 + F(25, 4)),
        ("0d6", 0),
    ],
)
def test_mean(notation, mean):
    assert oddsmith.dice(notation).measures[notation].mean == mean


@pytest.mark.parametrize(
    ("notation", "kept"),
    [
        ("4d6kh3", slice(1, 4)),
        ("4d6dl1", slice(1, 4)),
        ("4d6kl2", slice(2)),
        ("4d6dh", slice(3)),
        ("4d6dh1dl1", slice(1, 3)),
    ],
)
def test_keeping_and_dropping(notation, kept):
    expected = Counter(sum(sorted(dice)[kept]) for dice in product(range(1, 7), repeat=4))
    assert ways(oddsmith.dice(notation).measures[notation]) == expected


def test_the_variance_of_exploding_dice_is_exact():
    # One die is 6 for each of a geometric number of sixes, plus a d5.
    assert oddsmith.dice("3d6!").measures["3d6!"].variance == 3 * (36 * F(6, 25) + 2)


def test_the_saved_game_gives_the_same_figures(tmp_path):
    notations = ("4d6kh3", "2d6ro<=2!", "3d6!kh2", "3d6u", '{d4,d6}kl1 ["a" \\]', "(d2)d{0,1.5}>1d2")
    result = oddsmith.dice(*notations, out=tmp_path / "dice.toml")
    assert oddsmith.analyze(tmp_path / "dice.toml").to_dict()["measures"] == result.to_dict()["measures"]


@pytest.mark.parametrize(
    ("notation", "complaint", "marked"),
    [
        ("3d6x", "not dice notation", "       ^"),
        ("(3d6", "bracket", "        ^"),
        ("3d", "should come here", "    ^"),
        ("2d6kh3", "only 2 dice", "       ^^^"),
        ("d0", "at least one side", "    ^^"),
        ("d1!", "loop", "    ^^^"),
        ("d6r<7", "loop", "    ^^^^^"),
        ("d8r=4r<4r>4", "endless", "    ^^^^^^^^^^^"),
        ("5d3u", "endless", "    ^^^^"),
        ("d6r7", "no face", "       ^"),
        ("4d6 d4", "not dice notation", "        ^"),
        ("3d6//2", "comment or divide", "       ^"),
        ("5d10f=1", "must follow", "        ^"),
        ("5d10>=8f=11", "nothing can fail", "            ^^^"),
        ("sqrt(d6)", "no exact values", "    ^^^^"),
        ("max(2d20)", "two values or more", "    ^^^"),
        ("3d(5/2)", "whole number", "       ^^^"),
        ("{2d6*2d4}k2", "plain dice", "     ^^^^^^^"),
        ("2+1/0", "division by zero", "      ^^^"),
        ("d4+d6/(d4-1)", "division by zero", "       ^^^^^^^^^"),
        ("1/(d6!-8)", "division by zero", "    ^^^^^^^^^"),
        ("1+(d4-2)d6", "cannot draw", "      ^^^^^^^^"),
        ("1+(d2*100000)d6", "limit", "      ^^^^^^^^^^^^^"),
        ("1000000d6", "limit", "    ^^^^^^^^^"),
    ],
)
def test_mistakes(notation, complaint, marked):
    with pytest.raises(oddsmith.OddsmithError, match=complaint) as caught:
        oddsmith.dice(notation)
    assert str(caught.value).splitlines()[1:3] == [f"    {notation}", marked]
    assert not re.search(r"roll\(|total_", str(caught.value))


@pytest.mark.parametrize(
    ("notation", "spellings"),
    [
        ("2d6>=7", ["(2d6)>=7"]),
        ("3d6<=10", ["(3d6)<=10"]),
        ("{d6,d8}>=10", ["({d6,d8})>=10"]),
        ("1d4 + 1d6 > 3", ["(1d4 + 1d6)> 3", "1d4 + (1d6 > 3)"]),
        ("5+1d20>=15", ["(5+1d20)>=15", "5+(1d20>=15)"]),
        ("1d20>=10+5", ["(1d20)>=10+5", "(1d20>=10)+5"]),
        ("3d6>2+1d8", ["(3d6)>2+1d8", "(3d6>2)+1d8"]),
        ("3d6>=(5)", ["(3d6)>=(5)", "3d6>=5"]),
        ("3d6!=10", ["(3d6)!=10", "3d6!=6"]),
        ("3d6 != 6", ["(3d6)<>6", "3d6!=6"]),
        ("3d6!>=10", ["(3d6!)>=10", "3d6!!=6>=10"]),
        ("3d6! >=5", ["(3d6!)>=5", "3d6!>=5", "3d6>=5!"]),
        ("3d6!5", ["3d6!=5"]),
        ("3d6!>5d2", ["(3d6!)>5d2", "3d6!>5dl2"]),
        ("6d6>=5>=2", ["(6d6>=5)>=2"]),
    ],
)
def test_a_notation_with_two_meanings_is_refused_with_spellings_that_work(notation, spellings):
    with pytest.raises(oddsmith.GameError) as caught:
        oddsmith.dice(notation)
    assert all(spelling in caught.value.hint for spelling in spellings)
    assert len(oddsmith.dice(*spellings).measures) == len(spellings)


def test_keeps_on_which_dice_rollers_differ_are_refused():
    with pytest.raises(oddsmith.GameError, match="write dh2dl2"):
        oddsmith.dice("5d6kh3kl1")


@pytest.mark.parametrize(("notation", "sides"), [("2d6!!kh1", (6, 6)), ("{1d8!,1d6!}kh1", (8, 6))])
def test_the_better_of_two_exploding_dice(notation, sides):
    def above(n, size):
        return F(size - n % size, size ** (n // size + 1))

    mean = sum(1 - (1 - above(n, sides[0])) * (1 - above(n, sides[1])) for n in range(400))
    found = oddsmith.dice(notation).measures[notation].mean
    assert found.low <= mean <= found.high < found.low + 1e-9


def test_the_best_of_many_exploding_dice_is_exact():
    # Fewer than k dice reach a face if the tens, a negative binomial, and the ten last throws are too few.
    def fewer(k, face):
        p = F(10 - face, 9)
        return sum(
            comb(9 + tens, tens) * F(9**10, 10 ** (10 + tens)) * comb(10, n) * p**n * (1 - p) ** (10 - n)
            for tens in range(k)
            for n in range(k - tens)
        )

    mean = sum(1 - fewer(k, face) for k in (1, 2, 3) for face in range(1, 11))
    assert oddsmith.dice("10d10!kh3").measures["10d10!kh3"].mean == mean


@pytest.mark.parametrize(
    ("make", "times"), [(dice_oracle.a_pool, 60), (dice_oracle.a_group, 30), (dice_oracle.a_sum, 40)]
)
def test_random_notations_agree_with_listing_their_throws(make, times):
    refusals = []
    for seed in range(times * SCALE):
        notation, expected = make(Random(seed))
        try:
            rows = oddsmith.dice(notation).measures[notation].distribution
        except oddsmith.GameError as error:
            refusals.append(error.message)
            continue
        found = {row.value: float(getattr(row.probability, "value", row.probability)) for row in rows}
        lost = 1 - sum(expected.values())
        assert lost < 1e-3, notation
        for value in {*found, *expected}:
            assert -1e-9 < found.get(value, 0) - expected.get(value, 0) < lost + 1e-9, notation
    assert len(refusals) < times * SCALE / 3
    assert all(
        re.search("passes this test|can fail|choose from|dice rollers differ", why) for why in refusals
    )


@pytest.mark.parametrize(
    ("notation", "reading"),
    [
        ("4d6d1", "Throw 4 dice with 6 sides; drop the lowest; add them up."),
        ("2d6>=5", "Throw 2 dice with 6 sides; count the dice that are 5 or more."),
        (
            "d6!=6",
            "Throw 1 die with 6 sides; whenever a throw is 6, throw an extra die; add them up.",
        ),
        (
            "d20+5>=15 [hit]",
            "Work out whether the total of (d20 plus 5) is at least 15. For d20, throw 1 die with 20 sides. "
            "The result is the same without [hit].",
        ),
    ],
)
def test_every_answer_says_how_it_was_read(notation, reading):
    result = oddsmith.dice(notation)
    assert result.to_dict()["readings"] == result.readings == {notation: reading}
    assert result.table("measures")[0]["reading"] == reading
    assert reading in str(result)
    assert reading in result._repr_html_()


def test_warnings_and_limits_quote_the_notation():
    (warning,) = oddsmith.dice("d4", "1+1/(d6!-50000)").warnings
    assert warning.splitlines()[1:3] == ["    1+1/(d6!-50000)", "      ^^^^^^^^^^^^^"]
    for notation in ("1+9d20!!kh4", "1+9d20!pkh4", "1+30d20kh15"):
        with pytest.raises(oddsmith.LimitError) as caught:
            oddsmith.dice("d4", notation, limits=oddsmith.Limits(steps=2_000))
        assert caught.value.place.text == notation
        assert caught.value.hint.startswith("To raise the limit")


def test_a_list_is_split_only_between_notations():
    assert split("3d6, {d8,d6}k1,max(d4, 2) [a, (b] ,, d{0,1}") == [
        "3d6",
        "{d8,d6}k1",
        "max(d4, 2) [a, (b]",
        "d{0,1}",
    ]
