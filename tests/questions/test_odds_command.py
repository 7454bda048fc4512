"""A market's margin and fair chances."""

import json
import random
from decimal import Decimal, localcontext
from fractions import Fraction as F  # noqa: N817

import pandas
import pytest

import oddsmith


def test_a_market_with_a_price_in_each_notation(run):
    found = json.loads(run("odds", "home=2.10", "draw=12/5", "away=+260", "--json").out)
    home, draw, away = (outcome["exact"] for outcome in found["outcomes"].values())
    assert found["exact"] == {"overround": "103/2142", "margin": "103/2245"}
    assert (home["fair"], home["american"], home["fair_decimal"]) == ("204/449", "110", "449/204")
    assert (draw["decimal"], away["implied"], away["fractional"]) == ("17/5", "5/18", "13/5")


@pytest.mark.parametrize(
    ("price", "decimal", "american"),
    [
        ("Evens", 2, 100),
        ("-100", 2, 100),
        ("−125", F(9, 5), -125),
        (-125, F(9, 5), -125),
        ("+1,200", 13, 1200),
        ("150 american", F(5, 2), 150),
        ("4 / 5", F(9, 5), -125),
        (F(5, 2), F(5, 2), 150),
        (1.1, F(11, 10), -1000),
    ],
)
def test_spellings(price, decimal, american):
    outcome = oddsmith.odds({"a": price}, b=1.01).outcomes["a"]
    assert (outcome.decimal, outcome.american) == (decimal, american)


def test_the_power_method_where_the_power_is_whole():
    """The chances 3/5 and 4/5 have squares that total 1."""
    market = oddsmith.odds(a="2/3", b="1/4", method="power")
    assert market.power.low <= 2 <= market.power.high
    assert market.outcomes["a"].fair.low <= F(9, 25) <= market.outcomes["a"].fair.high
    assert "≈36" in str(market)
    assert "off by at most" in str(market)
    assert {"fair_low", "fair_high"} <= market.table("outcomes")[0].keys()
    assert oddsmith.odds(a=4, b="1/3", method="power").outcomes["a"].fair == F(1, 4)


@pytest.mark.parametrize("seed", range(8))
def test_the_power_methods_bounds_hold_newtons_answer(seed):
    rng = random.Random(seed)
    prices = [1 + Decimal(rng.randint(1, 10 ** rng.randint(1, 4))) / 100 for _ in range(rng.randint(2, 9))]
    with localcontext(prec=60):
        power = Decimal(0)
        for _ in range(30):
            slope = sum(price**-power * price.ln() for price in prices)
            power += (sum(price**-power for price in prices) - 1) / slope
        expected = [F(price**-power) for price in prices]
    market = oddsmith.odds(dict(enumerate(prices)), method="power")
    for outcome, chance in zip(market.outcomes.values(), expected, strict=True):
        assert outcome.fair.low <= chance <= outcome.fair.high < outcome.fair.low + F(1, 10**18)


def test_warnings():
    (short,) = (market := oddsmith.odds("a=3 b=3")).warnings
    assert "missing" in short
    assert "gains 50%" in str(market)
    assert "+150" in oddsmith.odds("a=-170 b=150").warnings[0]
    assert oddsmith.odds("a=1.001 b=150").warnings == ()


def test_a_plus_that_python_drops_is_not_guessed():
    with pytest.raises(oddsmith.UsageError, match="American or decimal"):
        oddsmith.odds(home=-170, away=+150)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "two outcomes"),
        ("a=2", "two outcomes"),
        ("a=2 a=3", "twice"),
        ("a=2 3", "name=price"),
        ("a=2 b=", "name=price"),
        ("a=2 b=1", "above 1"),
        ("a=2 b=0/1", "win nothing"),
        ("a=2 b=+99", "+100 or more"),
        ("a=2 b=2,100", "with a point"),
        ("a=2 b=5-2", "12/5"),
        ("a=2 b=5/0", "cannot be read"),
        ("a=2 b=250%", "cannot be read"),
        ("a=2 b=1e99", "40 digits"),
        ("a=2 b=2 --chance a=50%", "no chance for b"),
        ("a=2 b=2 --chance a=50% --chance c=50%", '"c" has a chance, but no price'),
        ("a=2 b=2 --chance a=60 --chance b=40", "45%"),
        ("a=2 b=2 --chance a=60% --chance b=50%", "total 1.1"),
        ("a=2 b=2 --method shin", "proportional and power"),
    ],
)
def test_refusals(run, words, cause):
    result = run("odds", *words.split())
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


@pytest.mark.parametrize("seed", range(10))
def test_kelly_shares_are_those_of_the_formula_for_a_horse_race(seed):
    """Smoczynski and Tomkins: back horses by falling edge, while p × price is above the share kept."""
    rng = random.Random(seed)
    counts = [rng.randint(0, 9) for _ in range(4)] + [5]
    chances = [F(count, sum(counts)) for count in counts]
    prices = [F(rng.randint(15, 49), 10) for _ in chances]
    kept, backed = F(1), []
    for p, price in sorted(zip(chances, prices, strict=True), key=lambda pair: -pair[0] * pair[1]):
        if p * price > kept:
            backed.append((p, price))
            kept = (1 - sum(p for p, _ in backed)) / (1 - sum(1 / price for _, price in backed))
    outcomes = oddsmith.odds(prices, chances=chances).outcomes
    assert list(outcomes) == list("12345")
    assert [(x.edge, x.kelly) for x in outcomes.values()] == [
        (p * price - 1, max(p - kept / price, 0)) for p, price in zip(chances, prices, strict=True)
    ]


def test_own_chances_on_the_command_line_and_in_a_table(run):
    out = run("odds", "a=2", "b=2", "--chance", "b=2/5", "--chance", "a=60%").out
    assert "fastest with 20% on a." in out
    table = pandas.DataFrame({"price": [2.0, 2.0], "mine": [0.1 + 0.2, 0.7]}, index=["a", "b"])
    market = oddsmith.odds(table.price, chances=table.mine[::-1])
    assert market.table("outcomes")[1]["edge"] == pytest.approx(0.4)
    assert "edge" not in oddsmith.odds(table.price).table("outcomes")[0]
    with pytest.raises(oddsmith.UsageError, match="one column"):
        oddsmith.odds(table)
