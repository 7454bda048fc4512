"""Solving for the value that gives an edge."""

import json
import math
import random
from fractions import Fraction as F  # noqa: N817

import pytest

import oddsmith
from oddsmith.limits import Limits, metered
from oddsmith.model.game import program_of
from oddsmith.probability.figures import between
from oddsmith.questions.nets.counts import count_nets
from oddsmith.questions.options import PlayOptions
from oddsmith.questions.solve.guesses import simplest
from oddsmith.questions.solve.method import solve_for_edge
from oddsmith.questions.solve.roots import RootSearch
from oddsmith.questions.solve.subintervals import SampleState

SIX = {"when": "face == 6"}
THROWS = "n = 1\nwhile roll(d6) < 6:\n    n += 1"


def game(x, *pays, stake=1, script="face = roll(d6)", **sections):
    return {
        "round": script,
        "params": {"x": x},
        "wagers": {"it": {"stake": stake, "pays": list(pays)}},
    } | sections


def equation(x, net, **sections):
    return game(x, {"net": net}, stake=0, **sections)


def refusal(source, name="x", **options):
    with pytest.raises(oddsmith.OddsmithError) as caught:
        oddsmith.solve(source, name, **options)
    return str(caught.value)


def nearby(solution):
    return [(row.value, row.figure) for row in solution.nearby]


def searched(function, start):
    search = RootSearch(function, F(start))
    search.run()
    return search


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ("die-stall prize", "60"),
        ("die-stall price", "25/3"),
        ("die-stall prize --edge 5%", "57"),
        ("die-stall prize --edge=-5%", "63"),
        ("die-stall prize --set prize=60", "60"),
        ("die-stall price --set price=0 --edge 5%", "500/57"),
        ("dice-product odd_points", "3"),
        ("buffalo-insurance --wager policy premium", "3000"),
        ("buffalo-insurance --wager policy risk", "2/75"),
        ("coin-toss lose", "1/2"),
        ("coin-toss heads", "4/9"),
        ("own-stall prizes.6", "40"),
        ("st-petersburg cap", "512"),  # A cap of 2 ** k is worth k + 1.
    ],
)
def test_known_answers(run, arguments, value):
    result = run("solve", *arguments.split(), "--json")
    assert (result.status, json.loads(result.out)["exact"]["value"]) == (0, value)


def test_the_tie_in_baccarat_costs_little_more_than_one_count():
    baccarat, no_options = oddsmith.load("baccarat"), PlayOptions(*[None] * 6)
    with metered(Limits()) as work:
        value = solve_for_edge(baccarat, "tie_odds", None, ["tie"], no_options).value
    with metered(Limits()) as one_count:
        count_nets(program_of(baccarat), ["tie"], [])
    ties, hands = 475_627_426_473_216, 4_998_398_275_503_360  # As published for eight decks
    assert value == F(hands - ties, ties)
    assert work.steps < 2 * one_count.steps


class TestPracticalValues:
    def test_whole_numbers_either_side(self):
        solution = oddsmith.solve("die-stall", "price")
        assert (solution.show, nearby(solution)) == ("house_edge", [(8, F(-1, 24)), (9, F(2, 27))])
        assert [row["value"] for row in solution.table("nearby")] == [8, 9]

    def test_a_practical_answer_stands_alone(self):
        assert nearby(oddsmith.solve("die-stall", "prize")) == [(60, 0)]

    def test_decimals_for_a_chance(self):
        assert nearby(oddsmith.solve("coin-toss", "heads")) == [
            (F("0.44"), F("0.004")),
            (F("0.45"), F("-0.005")),
        ]

    def test_the_expected_value_where_there_is_no_stake(self):
        solution = oddsmith.solve("dice-product", "even_points")
        assert solution.show == "expected_value"
        assert nearby(solution) == [(F("0.33"), F("0.0025")), (F("0.34"), F("-0.005"))]

    def test_the_params_own_step(self):
        prize = {"value": 50, "min": 0, "max": 55, "step": 5}
        solution = oddsmith.solve(game(prize, SIX | {"prize": "x"}, stake=10), "x", edge="5%")
        assert (solution.value, nearby(solution)) == (57, [(55, F(1, 12)), (60, 0)])
        assert "outside the range" in str(solution)

    def test_only_those_that_the_game_allows(self):
        solution = oddsmith.solve(equation(8, "3 * x - 25", require=["x < 8.5"]), "x")
        assert [row.value for row in solution.nearby] == [F("8.3"), F("8.4")]

    @pytest.mark.parametrize(
        ("name", "param", "shown"),
        [
            ("own-stall", "prizes.6", "= Rs 40."),
            ("coin-toss", "win", "= 1.4."),
            ("coin-toss", "lose", "= 0.5."),
        ],
    )
    def test_only_money_is_shown_as_money(self, name, param, shown):
        assert shown in str(oddsmith.solve(name, param))


class TestNotLinear:
    @pytest.mark.parametrize(
        ("source", "value"),
        [
            (game(1, SIX | {"odds": "3 to x"}), F(3, 5)),
            (equation(1, "(3 * x - 25) ** 2"), F(25, 3)),
            (equation(1, "(x - 7.31) * (x - 7.32)"), F("7.31")),
            (equation(20_000_000, "(x - 3) * (x - 5)"), 5),
            (equation(0, "x * x - 4"), 2),
            (equation(3, "(x - 2) * (x - 9)", require=["x > 2"]), 9),
            (equation(1, "min(x, 1e9) * 123456789123 - 987654321987"), F(987654321987, 123456789123)),
            (equation(50, "min(x, 60) - 60"), 60),
            (game(1, {"when": "face >= x", "odds": "1 to 1"}), 4),
            (game(6, {"when": "face >= x", "odds": "1 to 1"}), 4),
            (equation(2, "total - 350", script="total = sum(roll(d6, x))"), 100),
            (equation(1, "min(n, x) - 3", script=THROWS), 3 + (3 - F(91, 36)) / F(5, 6) ** 3),
        ],
    )
    def test_exact_roots(self, source, value):
        assert oddsmith.solve(source, "x").value == value

    def test_an_urn_has_whole_weights(self):
        """15 of 21 balls give a pair half the time."""
        urn = {"urn": {"faces": {"red": "x", "blue": 6}}}
        pair = {"when": "count(two, 'red') == 2", "odds": "1 to 1"}
        assert oddsmith.solve(game(3, pair, script="two = deal(urn, 2)", equipment=urn), "x").value == 15

    def test_an_irrational_root_has_true_bounds(self):
        both = game(0.5, {"when": "won", "odds": "1 to 1"}, script="won = chance(x) and chance(x)")
        solution = oddsmith.solve(both, "x")
        low, high = solution.value.low, solution.value.high
        assert low**2 < F(1, 2) < high**2
        assert high - low < 1e-12
        assert "bounds" in solution.to_dict()
        assert "≈0.7071" in str(solution)

    def test_a_bounded_mean_gives_true_bounds(self):
        """The cap takes far less than 1e-100 from a mean of 1 / 0.999."""
        script = "n = 1\nwhile chance(0.001):\n    n += 1"
        value = oddsmith.solve(equation(1, "x * min(n, 10 ** 6) - 3", script=script), "x").value
        assert value.low <= F("2.997") < value.high - F(1, 10**100)
        assert value.high - value.low < 1e-8

    def test_other_roots_are_mentioned(self):
        assert "also found −2" in str(oddsmith.solve(equation(0, "x * x - 4"), "x"))


class TestNoAnswer:
    @pytest.mark.parametrize(
        ("source", "words"),
        [
            (game(10, SIX | {"odds": "4 to 1"}, stake="x"), ["16.67%, whatever x is"]),
            (
                game(50, SIX | {"prize": "x"}, stake=10, require=["x < 55"]),
                ["have to be 60", "x < 55", "8.33%", "just under 55"],
            ),
            (game(6, {"when": "face >= x", "odds": "3 to 2"}), ["−25% at x = 4 and 16.67% at x = 5"]),
            (equation(1, "1 / (x * x - 2)"), ["was found", "−1 at x = 1 and +0.5 at x = 2"]),
            (equation(1, "(x - 3) ** 2 + 1"), ["found is +1, where x is 3", "run from"]),
            (equation(2, "2 ** x - 5"), ["−1 at x = 2 and +3 at x = 3", "whole numbers"]),
            (equation(1, "face"), ["x does not affect", "No wager"]),
        ],
    )
    def test_it_says_what_comes_nearest(self, source, words):
        message = refusal(source)
        assert [word for word in words if word not in message] == []

    def test_a_search_stops_at_its_limit(self):
        dice = equation(2, "total + 1", script="total = sum(roll(d6, x))")
        assert "limit" in refusal(oddsmith.load(dice, limits=Limits(steps=200_000)))

    @pytest.mark.parametrize(
        ("arguments", "words"),
        [
            ("andar-bahar bahar_odds", "used by bahar"),
            ("dice-product odd_points --edge 5%", "stake of 0"),
            ("die-stall prize --edge 5", "Write 5%"),
            ("die-stall prize --edge some", "share"),
            ("die-stall prize --rounds 10", "--until"),
            ("die-stall prise", "prize"),
            ("dice-sum dice", "no wager"),
        ],
    )
    def test_mistakes(self, run, arguments, words):
        result = run("solve", *arguments.split())
        assert (result.status, result.out) == (2, "")
        assert words in result.err


class TestProperties:
    @pytest.mark.parametrize("seed", range(12))
    def test_a_value_put_back_gives_the_edge(self, seed):
        pick = random.Random(seed).randint
        a, b, edge = pick(2, 40), pick(7, 30), F(pick(-20, 20), 100)
        wheel = {"wheel": {"faces": {"6": "x", "1": b}}}
        source = [
            game(pick(1, 99), SIX | {"prize": f"{a} * x"}, {"when": "face == 1", "prize": b}, stake=b),
            game(pick(1, 99), SIX | {"prize": f"{a} + x"}, stake=f"{b} * x"),
            game(pick(1, 99), SIX | {"odds": f"{a} to x"}, stake=b),
            game(pick(1, 99), SIX | {"odds": f"{a} to 1"}, script="face = roll(wheel)", equipment=wheel),
            game(pick(1, 99), {"prize": f"max(x * face, {a})"}, stake=2 * a),
            game(0.5, {"when": "won", "prize": a}, script=f"won = chance(x) and chance(x * {b} / {b + 1})"),
        ][seed % 6]

        def edge_at(x):
            return oddsmith.analyze(oddsmith.load(source, x=x)).wagers["it"].house_edge

        value = oddsmith.solve(source, "x", edge=edge).value
        if seed % 6 == 5 and isinstance(value, oddsmith.Approximate):
            assert edge_at(value.high) < edge < edge_at(value.low)
        else:
            assert edge_at(value) == edge

    @pytest.mark.parametrize("seed", range(12))
    def test_the_nearest_allowed_root_is_found(self, seed):
        rng = random.Random(seed)
        roots = [F(rng.randint(-60, 200), rng.randint(1, 7)) for _ in range(3)]
        start = rng.randint(-10, 60)
        floor = min(start, rng.choice(roots)) - F(1, 3)

        def function(x):
            return math.prod(x - root for root in roots) if x > floor else SampleState.REFUSED

        nearest = min((root for root in roots if root > floor), key=lambda root: (abs(root - start), -root))
        assert searched(function, start).answer() == nearest

    @pytest.mark.parametrize("error", [F(1, 10**14), F(1, 10**9), F(1, 1_000)])
    def test_bounds_hold_however_vague_the_function(self, error):
        root = searched(lambda x: between(x * x - 2 - error, x * x - 2 + error), 1).answer()
        assert root.low**2 < 2 - error < 2 + error < root.high**2
        assert root.high - root.low < error + F(1, 10**8)

    def test_simplest_fractions(self):
        rng = random.Random(0)
        for _ in range(200):
            low = F(rng.randint(-999, 999), rng.randint(1, 300))
            high = low + F(1, rng.randint(1, 500))
            least = next(n for n in range(1, 999) if math.ceil(low * n) <= high * n)
            assert low <= (found := simplest(low, high)) <= high
            assert found.denominator == least


def test_a_pole_at_0_does_not_hide_a_root_further_off():
    """The edge is 1 − (50 + x²/100) / 6x, which is 3/4 at 50 and at 100."""
    source = game(10, SIX | {"prize": "50 + x * x / 100"}, stake="x")
    solution = oddsmith.solve(source, "x", edge="75%")
    assert (solution.value, solution.warnings) == (50, ())
    assert "is >99.99%, where price is Rs 1,000,000,000,000" in refusal("die-stall", "price", edge="100%")


def test_a_game_that_is_slow_to_count_is_sampled_sparsely():
    def slow(net):
        script, shoe = "aces = count(deal(shoe, 5).rank, 14)", {"shoe": {"decks": "x"}}
        return oddsmith.load(equation(8, net, script=script, equipment=shoe), limits=Limits(steps=10_000))

    assert "the search kept to 5 values" in refusal(slow("aces"))
    assert oddsmith.solve(slow("13 * aces + x - 18"), "x").value == 13
