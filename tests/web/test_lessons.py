"""The lessons' figures, against the classic answers and against counts made here."""

import math
import pickle
import re
import subprocess
import sys
from collections import Counter
from functools import cache, partial
from itertools import product
from types import SimpleNamespace

import pytest

import oddsmith
from oddsmith.presentation.document import Grid
from oddsmith.web.lessons import TOPICS
from oddsmith.web.lessons.writing import prose

each_lesson = pytest.mark.parametrize("name", TOPICS)


@cache
def lesson(name):
    topic = TOPICS[name]
    puzzle, sections = pickle.loads(pickle.dumps((topic.pose(), topic.explain())))
    return SimpleNamespace(**vars(puzzle), sections=sections)


def parts(written, kind):
    return [part for section in written.sections for part in section.parts if isinstance(part, kind)]


def text(written):
    opening = [written.story, written.guess.question, written.guess.answer, written.playground.invitation]
    return "\n\n".join([*opening, *parts(written, str)])


def column(name, heading):
    [grid] = [grid for grid in parts(lesson(name), Grid) if heading in grid.heading]
    return [row[grid.heading.index(heading)] for row in grid.rows]


def number(cell):
    return float(re.sub(r"[^\d.-]", "", cell.removesuffix(" to 1").replace("−", "-")))


def shows(cell, value):
    """Whether the cell is the value, rounded to the decimals that it has."""
    if cell.startswith("1 in "):
        return float(cell[5:].replace(",", "")) == pytest.approx(1 / value, rel=0.005)
    decimals = len(re.search(r"\.(\d+)|$", cell)[1] or "")
    return abs(number(cell) - value * (100 if "%" in cell else 1)) <= 0.5001 * 10**-decimals


def assert_column(name, heading, values):
    for cell, value in zip(column(name, heading), values, strict=True):
        assert shows(cell, value), (cell, value)


def binomial(n, p, k):
    ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
    return math.exp(ways + k * math.log(p) + (n - k) * math.log(1 - p))


def above(n, p, most):
    return sum(binomial(n, p, k) for k in range(math.floor(most) + 1, n + 1))


def test_the_classic_problems_are_in_order():
    order = "die-stall dice-product chuck-a-luck buffalo-insurance five-coins coin-toss monty-hall-choice"
    assert " ".join(TOPICS) == order + " roulette"


def test_monty_hall_on_paper():
    assert column("monty-hall-choice", "Switching gets").count("car") == 4
    assert column("monty-hall-choice", "Staying gets").count("car") == 2


def test_every_system_loses_the_same_share():
    assert column("roulette", "Lost ÷ bet") == ["5.26%"] * 4  # 2 pockets in 38
    assert column("roulette", "Chips lost")[1] == "1.05"


def test_lessons_need_no_browser_library():
    check = "import sys, oddsmith.web.lessons; sys.exit('starlette' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_prose_is_never_taken_for_code_or_a_list():
    assert (
        prose("\n    It comes to\n    12. So:\n\n    > 1 +\n    2\n    ") == "It comes to 12. So:\n\n> 1 + 2"
    )


@each_lesson
def test_a_lesson_is_short_and_fits_a_phone(name):
    written = lesson(name)
    assert len(text(written).split()) < 1_200
    assert not re.search(r"[{}<$\\]|None|Fraction\(|\de-?\d", text(written))
    assert 1 <= len(parts(written, oddsmith.Chart)) <= 3
    assert any("usual mistake" in section.title for section in written.sections)
    for grid in parts(written, Grid):
        assert {len(row) for row in grid.rows} == {len(grid.heading)} == {len(grid.align)}
        assert len(grid.heading) <= 5


@pytest.mark.parametrize(
    ("name", "right", "secret"),
    [
        ("die-stall", "The stall", "1.67"),
        ("dice-product", "3 points", "3 points"),
        ("chuck-a-luck", "Less than half", "91"),
        ("buffalo-insurance", "Buy, though it loses money on average", "Rs 1,000"),
        ("five-coins", "2.2 to 1", "2.2"),
        ("coin-toss", "About €0.05", "0.05"),
        ("monty-hall-choice", "Switching", "2/3"),
        ("roulette", "It does worse", "Worse"),
    ],
)
def test_the_answer_is_right_and_is_not_given_away(name, right, secret):
    written = lesson(name)
    guess = written.guess
    assert guess.choices[guess.right] == right
    assert len(set(guess.choices)) == len(guess.choices)
    assert secret in guess.answer
    assert secret not in TOPICS[name].teaches + written.story + guess.question + written.playground.invitation


@pytest.mark.parametrize(
    ("name", "mean", "fair"),
    [
        ("die-stall", -5 / 3, 60),
        ("dice-product", -1 / 2, 3),
        ("chuck-a-luck", -170 / 216, 20),
        ("buffalo-insurance", -1_000, 3_000),
        ("five-coins", -12 / 32, 2.2),
        ("coin-toss", 0.05, 0.5),
    ],
)
def test_the_playground_is_the_story_s_game_and_can_be_made_fair(name, mean, fair):
    playground = lesson(name).playground
    game = oddsmith.load(playground.game, set=playground.settings)
    wager = playground.wager or game.wagers[0]
    assert float(oddsmith.analyze(game).wagers[wager].expected_value) == pytest.approx(mean)
    assert float(oddsmith.solve(game, playground.fair_by, wager=wager).value) == pytest.approx(fair)


PHRASES = {
    "roulette": ["**5.26%**", "1 + 2 + 4 + 8 + 16 + 32 = 63", f"{100 * (20 / 38) ** 6:.2f}% of your tries"],
    "monty-hall-choice": ["chance of **1/2**, and switching with **1/2**", "10%. All the rest, **90%**"],
    "die-stall": [
        "6 × Rs 10 = Rs 60",
        "1/6 × 40 − 5/6 × 10 = −5/3",
        "staked = 16.67%",
        "prize to **Rs 60**",
        "exactly 25/3",
        "between Rs 700 and Rs 2,650",
        "are **5 to 1**",
        "really pays **4 to 1**",
    ],
    "dice-product": ["3 × 3 = 9", "36 − 9 = 27", "9 × 3 = 27 × 1", "**9 in 36**, not 6 in 21"],
    "chuck-a-luck": [
        "3 × 5 × 5 = 75",
        "216 − 125 = **91**",
        "75 × 1 + 15 × 2 + 1 × 3 = 108",
        "17 × Rs 10 = Rs 170",
        f"**{170 / 2160:.2%}**",
        f"only {1 - (5 / 6) ** 6:.2%}",
        "**Rs 200** in place of Rs 30",
    ],
    "buffalo-insurance": [
        "2% × Rs 150,000 − Rs 4,000 = −Rs 1,000",
        f"⁵⁰√(200,000⁴⁹ × 50,000¹) ≈ {200_000**0.98 * 50_000**0.02:,.0f}",
        f"Rs {196_000 - 200_000**0.98 * 50_000**0.02:,.0f} better off",
        "**Rs 324,773**",
    ],
    "five-coins": [
        "6 **combinations**",
        "32 **permutations**",
        "5!/(3!·2!) = 120/(6 × 2) = 10",
        "22 ÷ 10 = 2.2",
        f"1,000) = {math.sqrt(10 * 22 / 32**2 / 1_000):.4f}",
        f"At 2 to 1, you are behind after 1,000 rounds {above(1_000, 10 / 32, 1_000 / 3):.2%}",
        "3 combinations and 16 ways in 32",
        "**2 combinations** and 10 + 5 = **15 ways**",
        "+2σ about 15% of the time",
        f"only **{math.erfc(math.sqrt(2)) / 2:.2%}**",
    ],
    "coin-toss": [
        f"€10 × 1.05¹⁰⁰ = €{10 * 1.05**100:,.2f}",
        f"€10 × 0.9⁵⁰ = €{10 * 0.9**50:.4f}",
        f"log wealth = −{-1 - 100 * math.log10(0.6):.2f} + {math.log10(2.5):.4f} × h",
        f"by about {2.5**5:.0f}",
        f"≈ {100 * math.log(0.6) / math.log(0.4):.1f}",
        "**56 heads**",
        "**59 heads**",
        f"supply {above(100, 0.75 / 1.05, 69):.2%} of the mean",
        "With 100 guests, the host loses on 93.5%",  # It lies between 93.458% and 93.479%.
        "says that 12.5",
        f"gives {above(100, 0.5, 55):.2%}",
        "just 25% of your money",
        f"**€{10 * (1.125 * 0.9) ** 50:.2f}**, and {above(100, 0.5, 47):.2%}",
    ],
}


@each_lesson
def test_the_figures_in_the_text(name):
    assert [phrase for phrase in PHRASES[name] if phrase not in text(lesson(name))] == []


def test_the_coin_toss_is_posed_without_the_host_s_slow_forecast(monkeypatch):
    real = oddsmith.forecast

    def forecast(game, players):
        assert players == 1
        return real(game, players=players)

    monkeypatch.setattr("oddsmith.api.forecast", forecast)
    assert "to 10 guests" in TOPICS["coin-toss"].pose().story


def test_figures_follow_the_game(monkeypatch):
    monkeypatch.setattr("oddsmith.api.load", partial(oddsmith.load, price=12, prize=48))
    written = text(lesson.__wrapped__("die-stall"))
    assert "1/6 × 36 − 5/6 × 12 = −4" in written
    assert "prize to **Rs 72**" in written
    assert not re.search(r"Rs (10|40|50|60|1\.67)\b(?!,)", written)


def test_the_die_stall_s_long_runs():
    assert column("die-stall", "Low")[2] == "−Rs 2.65"
    assert column("die-stall", "High")[2] == "−Rs 0.70"
    assert_column("die-stall", "Chance ahead", [above(n, 1 / 6, n / 5) for n in (10, 100, 1_000, 4_000)])


def test_odd_s_chance_of_leading():
    assert_column("dice-product", "Old points", [above(n, 1 / 4, n / 2) for n in (1, 5, 25, 100)])
    assert_column("dice-product", "Fair points", [above(n, 1 / 4, n / 4) for n in (1, 5, 25, 100)])


def test_the_formulas_for_sixes_give_the_engine_s_counts():
    listed = Counter(throw.count(6) for throw in product(range(1, 7), repeat=3))
    engine = [row.ways for row in oddsmith.analyze("chuck-a-luck").measures["hits"].distribution]
    formulas = [math.prod(map(int, cell.split(" × "))) for cell in column("chuck-a-luck", "Choices")[:-1]]
    assert formulas == engine == [listed[sixes] for sixes in range(4)]
    assert_column("chuck-a-luck", "Ways", [*engine, 216])


def test_the_formulas_for_heads_give_the_engine_s_counts():
    listed = Counter(map(sum, product((0, 1), repeat=5)))
    wagers = oddsmith.analyze("five-coins").wagers
    engine = [wagers[f"heads_{heads}"].winning_ways for heads in range(6)]
    factorials = [
        [math.factorial(int(n)) for n in re.findall(r"(\d)!", cell)]
        for cell in column("five-coins", "Formula")
    ]
    assert [top / (h * t) for top, h, t in factorials] == engine == [listed[heads] for heads in range(6)]
    assert_column("five-coins", "Ways", engine)
    assert_column("five-coins", "Break-even odds", [(32 - ways) / ways for ways in engine])


def test_the_sigma_tables():
    p = 10 / 32
    shares = [p + k * math.sqrt(p * (1 - p) / 1_000) for k in (1, 2, 3)]
    assert_column("five-coins", "Share won", shares)
    assert_column("five-coins", "Beyond", [above(1_000, p, 1_000 * share) for share in shares])
    assert_column(
        "five-coins", "Share at +2σ", [p + 2 * math.sqrt(p * (1 - p) / n) for n in (1, 100, 10_000)]
    )


def test_the_farmers_and_their_insurer():
    wealths = [number(cell) for cell in column("buffalo-insurance", "Wealth")]
    assert_column("buffalo-insurance", "Top premium", [w - w**0.98 * (w - 150_000) ** 0.02 for w in wealths])
    assert column("buffalo-insurance", "At Rs 4,000") == ["buy" if w < 324_773 else "refuse" for w in wealths]
    losses = [above(n, 0.02, n * 4_000 / 150_000) for n in (100, 1_000, 10_000)]
    assert_column("buffalo-insurance", "Chance of a loss", losses)


def test_the_coin_toss_by_its_heads():
    heads = [int(cell) for cell in column("coin-toss", "Heads")]
    assert_column("coin-toss", "You end with", [10 * 1.5**h * 0.6 ** (100 - h) for h in heads])
    assert_column("coin-toss", "This or better", [above(100, 0.5, h - 1) for h in heads])
    assert [round(number(cell), 1) for cell in column("coin-toss", "Is")] == [4.4, 36.4, 41.7]
