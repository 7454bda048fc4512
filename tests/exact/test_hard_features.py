"""Features that do more than add up their wins, against every pair of spins."""

from collections import Counter
from fractions import Fraction
from itertools import product

import every_stop
import pytest

import oddsmith
from oddsmith.exact import engine
from oddsmith.limits import briefly
from oddsmith.presentation.answers import with_ranges
from oddsmith.presentation.numbers import Money, chance, decimal, percent
from oddsmith.probability.figures import between, enclosure

STAKE = 10
SMALL = {
    "reels": [list("AKQWQSKQ"), list("KAQWSQKA"), list("QWAKSQKQ")],
    "rows": 2,
    "lines": [[1, 1, 1], [2, 2, 2], [1, 2, 1]],
    "wild": "W",
    "scatter": "S",
    "pays": {"A": {"3": 37}, "K": {"3": 7}, "Q": {"3": 2}},
}
LAST = "total = 0\nlast = 0\nfor i in range(2):\n    last = spin(base).win\n    total += last\n"
BANKER = "total = 0\nfor i in range(2):\n    total += spin(base).win + 5\n"
BEST = "best = 0\nfor i in range(2):\n    best = max(best, spin(base).win)\n"
TWO = "total = 0\nhits = 0\nfor i in range(2):\n    w = spin(base).win\n    total += w\n    hits += w > 0\n"
TANGLED = "a = spin(base).win\nb = spin(base).win\ntotal = a + b\nboth = a * b\n"
CASES = [
    (LAST, "last if total >= 40 else 0", lambda a, b: b * (a + b >= 40)),
    (LAST, "last * total", lambda a, b: b * (a + b)),
    (LAST, "total + last", lambda a, b: a + 2 * b),
    (LAST, "total + last if total >= 40 else total", lambda a, b: a + b + b * (a + b >= 40)),
    (TANGLED, "both if total >= 40 else 0", lambda a, b: a * b * (a + b >= 40)),
    (TANGLED + "g = join(a, b)\n", "50 * (g == join(0, 2))", lambda a, b: 50 * ({a, b} == {0, 2})),
    (BANKER, "200 - total", lambda a, b: 190 - a - b),
    (BANKER, "total", lambda a, b: a + b + 10),
    (BANKER.replace("+=", "-="), "total", lambda a, b: -a - b - 10),
    (BEST, "best", max),
    (TWO, "total + 5 * hits", lambda a, b: a + b + 5 * (a > 0) + 5 * (b > 0)),
    (TWO, "total * hits", lambda a, b: (a + b) * ((a > 0) + (b > 0))),
]


def game(script, prize, machine=SMALL):
    wager = {"stake": STAKE, "pays": [{"prize": prize}]}
    return {"round": script, "equipment": {"base": machine}, "wagers": {"spin": wager}}


def truths(prize_of, machine=SMALL):
    wins, nets = every_stop.screens_by(machine, lambda screen: every_stop.win(machine, screen)), Counter()
    for a, b in product(wins, repeat=2):
        nets[prize_of(a, b) - STAKE] += Fraction(wins[a] * wins[b], wins.total() ** 2)
    mean = sum(net * p for net, p in nets.items())
    return {
        "expected_value": mean,
        "variance": sum((net - mean) ** 2 * p for net, p in nets.items()),
        "hit_frequency": sum(p for net, p in nets.items() if net > -STAKE),
        "best_net": max(nets),
        "worst_net": min(nets),
    }


@pytest.fixture
def only_sums(monkeypatch):
    """As on a machine too large to list pass by pass."""
    monkeypatch.setattr(engine, "briefly", lambda _: briefly(1e-12))


@pytest.mark.parametrize(("script", "prize", "prize_of"), CASES)
def test_what_is_cheap_is_exact(script, prize, prize_of):
    result, expected = oddsmith.analyze(game(script, prize)), truths(prize_of)
    assert {name: getattr(result.wagers["spin"], name) for name in expected} == expected
    assert result.warnings == ()


def test_so_it_is_with_many_distinct_wins():
    machine = SMALL | {
        "reels": [list(strip) for strip in ("AKQWJSKQJA", "KAJWQSJKQA", "QJAWKSQJKA")],
        "rows": 3,
        "wild": {"W": 3},
        "lines": [list(line) for line in product((1, 2, 3), repeat=3) if sum(line) % 4],
        "pays": {"A": {"3": 101}, "K": {"3": 37}, "Q": {"3": 11}, "J": {"3": 1}, "S": {"2": 5, "3": 53}},
    }
    assert len(every_stop.screens_by(machine, lambda screen: every_stop.win(machine, screen))) > 100
    wager, expected = oddsmith.analyze(game(BEST, "best", machine)).wagers["spin"], truths(max, machine)
    assert {name: getattr(wager, name) for name in expected} == expected


@pytest.mark.usefixtures("only_sums")
@pytest.mark.parametrize(("script", "prize", "prize_of"), CASES)
def test_bounds_hold_the_truth_and_wide_ones_say_so(script, prize, prize_of):
    result, expected = oddsmith.analyze(game(script, prize)), truths(prize_of)
    wager = with_ranges(result.wagers["spin"])
    found = {name: getattr(wager, name) for name in expected}
    for name, figure in found.items():
        assert figure is None or enclosure(figure).low <= expected[name] <= enclosure(figure).high, name
    assert (found != expected) == any("wide bounds, or none" in warning for warning in result.warnings)
    assert all(enclosure(band.rtp or 0).low >= 0 for band in with_ranges(result.slots["spin"]).bands[1:])
    assert [word for word in ("endless", "infinite") if word in f"{result}{result.to_dict()}"] == []


@pytest.mark.usefixtures("only_sums")
def test_the_least_that_endless_free_spins_can_pay():
    """Two spins of at least 5 each."""
    script = "total = 0\nn = 2\nwhile n > 0:\n    s = spin(base)\n    total += s.win + 5\n"
    script += '    n += 1 if count(s, "S") >= 3 else -1\n'
    wager = oddsmith.analyze(game(script, "200 - total")).wagers["spin"]
    assert (wager.best_net, wager.notes["worst_net"]) == (180, "there is none: the losses have no limit")


@pytest.mark.usefixtures("only_sums")
def test_a_simulation_shows_a_wide_chance_as_a_range():
    wager = {"stake": STAKE, "pays": [{"label": "big", "when": "best > 30", "prize": 50}]}
    shown = str(oddsmith.simulate(game(BEST, "0") | {"wagers": {"spin": wager}}, rounds=50, seed=1))
    assert "% to " in next(line for line in shown.splitlines() if "big" in line)


@pytest.mark.parametrize(
    ("show", "low", "value", "high", "text"),
    [
        (decimal, "7.88205e18", "7.882605471527e18", "7.88261e18", "≈7.883e18"),
        (decimal, "1.23449", "1.2345", "1.23451", "≈1.235"),
        (decimal, "1.231", "1.2345", "1.236", "≈1.23"),
        (decimal, "6100", "6149", "6150", "≈6,100"),
        (decimal, "0", "0", "31.2", "0 to 32"),
        (decimal, "-1e-13", "0", "1e-13", "≈0"),
        (percent, "0.1517", "0.1517", "0.9891", "15% to 99%"),
        (percent, "0.3851", "0.3851", "0.3856", "≈38.5%"),
        (percent, "0.5", "0.99999", "1", "50% to 100%"),
        (chance, "1e-9", "1e-9", "1.0005e-9", "≈1 in 1.000e9"),
        (Money("$"), "-2.51", "-0.4", "1.27", "−$2.60 to $1.30"),
    ],
)
def test_a_figure_has_only_the_digits_that_its_bound_supports(show, low, value, high, text):
    assert show(between(Fraction(low), Fraction(high), Fraction(value))) == text
