"""Past a limit a game is refused, the message says what grew, and the limit can be raised."""

from contextlib import suppress

import pytest
from helpers import DECK, measure

import oddsmith
from oddsmith import LimitError, Limits
from oddsmith.exact.engine import Engine
from oddsmith.limits import Allowance, Meter, metered
from oddsmith.model.game import program_of

SMALL = [
    ("nesting", 5, "x = " + "-" * 10 + "1", "nested"),
    ("code", 30, "x = 0\nfor i in range(20):\n    x += i", "script"),
    ("digits", 30, "x = roll(d2) * 10 ** 40", "41 digits"),
    ("items", 50, "x = len(range(roll(d2) * 40))", "80 items"),
    ("items", 50, "x = roll(d100)", "100 faces"),
    ("dice", 10, "x = sum(roll(d6, 10 * roll(d2)))", "draws 20"),
    ("states", 50, "x = sorted(roll(d6, 4))[1]", "126 results"),
    ("states", 50, "x = roll(d20) * roll(d20)", "400 states"),
    ("loop_states", 20, "x = 0\nwhile x < 100:\n    x += roll(d2)", 'grew most is "x"'),
    ("rows", 10, "x = roll(d20)", "20 values"),
    ("steps", 1_000, "x = sum(highest(roll(d20, 20), 5))", "steps"),
    ("memory", 1, "x = sum(roll(d6, 2000))", "MB"),
]


@pytest.mark.parametrize(("limit", "size", "script", "what"), SMALL)
def test_a_limit_can_be_lowered_and_raised(limit, size, script, what):
    with pytest.raises(LimitError, match=f"--limit {limit}=") as caught:
        measure(script, "x", Limits(**{limit: size}))
    assert what in str(caught.value)
    assert measure(script, "x").mean is not None


def test_file_size_and_wagers():
    with pytest.raises(LimitError, match="file_size"):
        oddsmith.load("sic-bo", limits=Limits(file_size=100))
    with pytest.raises(LimitError, match="wagers"):
        oddsmith.load("sic-bo", limits=Limits(wagers=20))


@pytest.mark.parametrize(
    "script",
    [
        "x = sum(roll(d6, 10 ** 12))",
        "x = sum(roll(d6, 100000))",
        "x = roll(d1000000000000)",
        "x = 9 ** 9 ** 9 ** 9",
        "x = len(range(10 ** 30))",
        "x = poker(deal(deck, 8)) > poker(deal(deck, 8))",
        "x = sorted(roll(d100, 100))[3]",
        "x = " + "(" * 5000 + "1" + ")" * 5000,
        "x = " + " + ".join(["1"] * 50_000),
        "x = [1]\nfor i in range(99):\n    x = x + x",
        "x = []\nwhile chance(0.5):\n    x = [x]",
    ],
    ids=lambda script: script[:40],
)
def test_what_can_be_foreseen_is_refused_with_little_work(script):
    with pytest.raises(oddsmith.OddsmithError, match="limit") as caught:
        measure(script, "x", Limits(steps=5_000_000), equipment=DECK)
    assert "--limit steps" not in str(caught.value)


@pytest.mark.parametrize(
    ("script", "what"),
    [
        ("x = prod(roll(d20, 30))", "the summaries of this draw"),
        (
            "a, b = 0, 0\nfor i in range(20):\n    a += roll(d30)\n    b += a\nx = a * a > b",
            "for a, b grew to",
        ),
        (
            "a = deal(deck, 9)\nx = distinct(a.suit) > poker(deal(deck, 5)).ranks[0] % len(a)",
            "different hands",
        ),
    ],
)
def test_work_that_plainly_cannot_fit_is_refused_long_before_the_limit(script, what, monkeypatch):
    used, spend = [], Meter.spend
    monkeypatch.setattr(Meter, "spend", lambda self, steps: used.append(steps) or spend(self, steps))
    with pytest.raises(LimitError, match=f"(?s){what}.*simulate"):
        measure(script, "x", Limits(steps=3_000_000), equipment=DECK)
    assert sum(used) < 1_000_000


def test_running_out_of_steps_says_what_grew():
    script = "a, b = roll(d60), roll(d60)\nb += a * 60\n" + "b += roll(d2)\n" * 20
    with pytest.raises(LimitError, match=r"states for .*b had grown to \d,\d+, and counting this needs more"):
        measure(script, "a + b", Limits(steps=500_000))


def test_a_loop_that_is_too_large_says_what_grew_and_points_to_simulate():
    script = "seen = join()\nx = 0\nwhile distinct(seen) < 20:\n    seen = join(seen, roll(d20))\n    x += 1"
    with pytest.raises(LimitError, match=r'(?s)grew most is "seen".*use simulate') as caught:
        measure(script, "x", Limits(loop_states=300))
    assert str(caught.value).count("simulate") == 1


def test_a_table_that_grows_and_then_empties_is_not_refused():
    script = "t, n = 0, 0\nfor i in range(24):\n    if t < 60:\n        t += roll(d20)\n        n += t % 7"
    with metered(Limits()) as meter:
        engine = Engine(
            (program := program_of(oddsmith.load({"round": script, "measures": {"n": "n"}}))).round
        )
        mean = engine.count(engine.question(program.measures["n"].value), bool).distribution.mean
    assert measure(script, "n", Limits(steps=meter.steps * 3 // 2)).mean == mean


def test_a_large_measure_does_not_stand_in_the_way_of_a_chosen_wager():
    game = {
        "round": "small = roll(d2)\nlarge = sorted(roll(d100, 100))",
        "wagers": {"w": {"pays": [{"net": "small"}]}},
        "measures": {"large": "large"},
    }
    result = oddsmith.analyze(game, wager="w")
    assert (result.wagers["w"].best_net, dict(result.measures)) == (2, {})
    assert '"large" is left out' in result.warnings[0]


def test_output_too_large_to_hold_is_refused():
    result = oddsmith.dice("500d6", exact=True, limits=Limits(memory=10))
    with pytest.raises(LimitError, match="writing out"):
        result.to_dict()


@pytest.mark.parametrize(
    "text",
    ["a." * 40_000 + "a = 1", "a = " + "[" * 5_000, "a = " + "9" * 5_000],
    ids=["key", "list", "number"],
)
def test_toml_past_a_limit_is_refused_at_its_line(tmp_path, text):
    (tmp_path / "game.toml").write_text(f"[params]\n{text}")
    with pytest.raises(LimitError, match=r"game\.toml:2: "):
        oddsmith.load(tmp_path)


def test_work_on_the_side_cannot_be_repeated_past_its_allowance():
    allowance, done = Allowance(0.25), []
    with metered(Limits(steps=1_000)) as meter:
        for steps in (150, 60, 60, 10):
            with suppress(LimitError), allowance.drawn_on(most=0.1):
                meter.spend(steps)
                done.append(steps)
        meter.spend(1_000)
    assert done == [60]
