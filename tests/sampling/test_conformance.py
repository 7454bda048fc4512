"""The sampler agrees with the exact engine on whole distributions, and with the evaluator draw for draw."""

import math
import os
from itertools import islice

import numpy as np
import pytest
import random_scripts
from helpers import DECK, QUICK_GAMES, observed, quick_game
from scipy.stats import binom

import oddsmith
from oddsmith.model.traversal import draws
from oddsmith.questions.nets.played_round import played_round
from oddsmith.sampling.scripts import RoundScript

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))
FALSE_ALARM = 1e-7
"""The most that the chance can be of one honest comparison failing."""


def differences(counts, chances, rounds, *, is_whole=True):
    """What is wrong with these counts: of each value by the binomial tails, and overall by the DKW bound."""
    strays = [value for value, count in counts.items() if count and not chances.get(value)]
    seen, due = np.array([[counts.get(value, 0), float(chance)] for value, chance in chances.items()]).T
    tails = np.minimum(binom.cdf(seen, rounds, due), binom.sf(seen - 1, rounds, due))
    unlikely = [
        value for value, tail in zip(chances, tails, strict=True) if tail < FALSE_ALARM / 4 / len(due)
    ]
    drifts = abs(np.cumsum(seen / rounds - due)).max() > math.sqrt(math.log(4 / FALSE_ALARM) / (2 * rounds))
    return strays * is_whole + unlikely + ["the running totals"] * int(drifts)


def chance_of(row):
    """Far in a tail, a chance may be known only by its bounds. The lower is what was listed."""
    return row.bounds["probability"][0] if row.probability is None else row.probability


def disagreements(simulation, analysis):
    found, rounds = {}, simulation.rounds_played
    for kind in ("wagers", "measures"):
        for name, truth in getattr(analysis, kind).items():
            played = getattr(simulation, kind)[name]
            counts = {row.value: row.count for row in played.distribution}
            chances = {row.value: chance_of(row) for row in truth.distribution}
            found[kind, name] = differences(counts, chances, rounds, is_whole=truth.unresolved < 1e-11)
            if kind == "wagers":
                counts = {(pay._rule, pay.value): pay.count for pay in played.pays}
                chances = {(pay._rule, pay.value): chance_of(pay) for pay in truth.pays}
                found["pays", name] = differences(counts, chances, rounds)
    return {key: wrong for key, wrong in found.items() if wrong}


@pytest.mark.parametrize("name", QUICK_GAMES)
def test_bundled_game(name):
    """The comparison needs independent rounds, so a game with state is played fresh."""
    game = quick_game(name, fresh=True)
    options = {"bankroll": "none", "staking": "flat", "players": 1} if name == "coin-toss" else {}
    simulation = oddsmith.simulate(game, rounds=2_000_000 * SCALE, seed=1, threads=1, **options)
    assert (simulation.compiled, simulation.warnings) == (True, game.warnings)
    assert simulation.analysis.measures.keys() == simulation.measures.keys()
    assert disagreements(simulation, simulation.analysis) == {}


def test_the_comparison_sees_a_small_difference():
    loaded = oddsmith.simulate(oddsmith.load("even-money", p=0.503), rounds=2_000_000, seed=1)
    assert set(disagreements(loaded, oddsmith.analyze("even-money"))) == {("wagers", "bet"), ("pays", "bet")}


def figures_or_fault(simulate, game):
    """With so few steps, the exact engine seldom finds a fault first."""
    try:
        game = oddsmith.load(game, limits=oddsmith.Limits(steps=100_000))
        return observed(simulate(game, rounds=200, seed=2, threads=1))
    except oddsmith.GameError as error:
        return str(error)


def conforms(game, on_the_evaluator):
    """The simulation, unless the game goes wrong in play."""
    found = figures_or_fault(oddsmith.simulate, game)
    assert found == figures_or_fault(on_the_evaluator, game)
    if isinstance(found, str):
        with pytest.raises(oddsmith.GameError):
            oddsmith.analyze(game)
        return None
    simulation = oddsmith.simulate(game, rounds=200_000, seed=3, threads=1)
    assert simulation.compiled
    if simulation.analysis:
        assert disagreements(simulation, simulation.analysis) == {}
    return simulation


@pytest.mark.parametrize("batch", range(SCALE))
def test_random_bounded_scripts(batch, on_the_evaluator):
    scripts = map(random_scripts.bounded_script, range(10 * batch, 10 * batch + 10))
    sections = {"params": random_scripts.PARAMS, "equipment": random_scripts.EQUIPMENT}
    played = [conforms(sections | {"round": a, "measures": b}, on_the_evaluator) for a, b in scripts]
    assert sum(bool(simulation and simulation.analysis) for simulation in played) >= 4


def test_a_range_that_is_not_listed_has_the_same_numbers(on_the_evaluator):
    script = "start, stop, step = roll(d6) - 3, roll(d6) - 3, roll((-2, -1, 1, 3))"
    measures = {
        "doubles": "[2 * n for n in range(start, stop, step)]",
        "odd": "sum(n % 2 for n in range(stop))",
    }
    simulation = conforms({"round": script, "measures": measures}, on_the_evaluator)
    ends = range(-2, 4)
    expected = {tuple(2 * n for n in range(a, b, c)) for a in ends for b in ends for c in (-2, -1, 1, 3)}
    assert {tuple(row.value) for row in simulation.measures["doubles"].distribution} == expected


@pytest.mark.parametrize("seed", range(SCALE))
def test_random_scripts_with_wild_and_taken_cards(seed, on_the_evaluator):
    assert conforms(random_scripts.card_game(seed + 5)[0], on_the_evaluator).analysis


@pytest.mark.parametrize("seed", range(SCALE))
@pytest.mark.slow
def test_random_scripts_with_every_roll_drawn_as_a_crowd(seed, on_the_evaluator, monkeypatch):
    monkeypatch.setattr("oddsmith.sampling.crowds._FEWEST", 0)
    monkeypatch.setattr("oddsmith.sampling.crowds._FEWEST_A_FACE", 0)
    sections = {"params": random_scripts.PARAMS, "equipment": random_scripts.EQUIPMENT}
    scripts = map(random_scripts.bounded_script, range(1_000 * seed, 1_000 * seed + 1_000))
    games = (sections | {"round": script, "measures": measures} for script, measures in scripts)
    with_crowds = (
        game
        for game in games
        if any(draw.by_face for draw in draws(RoundScript(oddsmith.load(game), [], True, played_round).body))
    )
    assert sum(bool(conforms(game, on_the_evaluator)) for game in islice(with_crowds, 3)) >= 1


@pytest.mark.parametrize("seed", range(0, len(random_scripts.LOOPS) * SCALE, 2))
@pytest.mark.slow
def test_random_endless_scripts(seed, on_the_evaluator):
    script, measures = random_scripts.endless_script(
        seed, random_scripts.FIGURES + random_scripts.CURVED_FIGURES
    )
    assert conforms(
        {"round": script, "measures": measures, "params": random_scripts.PARAMS}, on_the_evaluator
    )


TABLES = {
    "params": {
        "units": [{"name": "orc", "hit": 0.5, "dice": [1, 2]}, {"name": "elf", "hit": 0.75, "dice": [3]}],
        "prizes": {"1": {"a": 1, "2": 0.5}, "2": {"a": 7, "b": "none"}},
        "halves": {"0.5": 1, "1.5": 2, "00": 3},
    }
}
URNS = {"equipment": {"big": {"faces": {"win": 10**9, "lose": 3 * 10**9}}, "mid": {"faces": "1..70000"}}}
FACES = {
    "equipment": {
        "symbols": {
            "faces": [["hit", "hit"], ["star"], []],
            "attributes": {"hits": "count(face, 'hit')", "rest": "[x for x in face if x != 'hit']"},
        },
        "scattered": {
            "faces": [-3, 0.5, 10**6],
            "attributes": {"twice": "2 * face", "word": "'low' if twice < 2 else 7"},
        },
        "tokens": {
            "faces": {"skull": 2, "1": 1},
            "attributes": {"worth": "-1 / 2 if face == 'skull' else face"},
        },
    }
}
CORNERS = {
    "fractions that vary": (
        "a, b = roll(d6), roll(d6) - 8",
        "a / b; a / b % (2 / 3); floor(a / b); a // (b / 4)",
        {},
    ),
    "powers": ("a, b = roll([-2, 1 / 2, 3]), roll(d6) - 3", "a ** b; a ** 3; 2 ** b; ceil(a ** b)", {}),
    "a product that grows": ("x = 1\nwhile chance(1 / 3):\n    x = x * 3 / 2", "min(x, 5)", {}),
    "a chance that varies": ("n = roll(d6)\nhit = chance(n / 8) + chance(1 / n)", "hit", {}),
    "text among numbers": (
        "a, b = roll(['00', 'A', 1 / 2, 3]), roll(['A', 3, 1 / 3])",
        "a == b; join(a, b); distinct([a, b, 3]); b if a == 'A' else 1 / 7; halves.get(a, 0); a in halves",
        TABLES,
    ),
    "text among varying fractions": ("n = roll(d3)\na = 'x' if n == 1 else 1 / n", "a; join(a, 1, 'w')", {}),
    "records": (
        "unit = roll(units)\nhit = chance(unit['hit'])",
        "unit['name']; hit * sum(unit['dice'])",
        TABLES,
    ),
    "tables in tables": (
        "k = roll(d2)\nt = prizes[k]",
        "t['a']; t.get(2, 9); 'b' in t; len(t); t.get('b', 0)",
        TABLES,
    ),
    "lists in lists": (
        "a = [[roll(d2), 1 / 2], [roll(d3)]]\nb = (roll(d2), a[0])",
        "sorted(a); max(a); a + [[]]; [y for x in a for y in x]; b < (2, [2]); b; a[1] in [[1], [3]]",
        {},
    ),
    "groups in lists": ("a = [roll(d2, 2), roll(d2, 2)]", "a[0] == a[1]; distinct(a); a", {}),
    "long groups": ("g = roll(d3, 20)", "pattern(g); sorted(g)[7]; sum(lowest(g, 5)); longest_run(g)", {}),
    "runs of fractions": ("g = roll([-1, 0, 1 / 2, 1, 2], 3)", "longest_run(g); prod(g); max(g)", {}),
    "ranges": ("n = roll(d6)", "range(n); range(n, -3, -2); n in range(2, 30, 2); range(1, 9)[-n]", {}),
    "large urns": ("a = count(deal(big, 3), 'win')\nb = roll(mid) // 10000", "a; b", URNS),
    "the whole deck": ("g = deal(deck, 51)\nc = deal(deck)", "c.suit", {"equipment": DECK}),
    "shuffles": (
        "n = 0\nwhile deal(d4) < 4:\n    n += 1\n    if n % 3 == 0:\n        shuffle(d4)\nshuffle(d6)",
        "n",
        {},
    ),
    "attributes of faces": (
        "a, b, c = roll(symbols, 2), roll(scattered), deal(tokens)",
        "sum(a.hits); a.rest; b.twice; b.word; c.worth; c",
        FACES,
    ),
    "items that are set": (
        "a, b = [[0] * 2, [1]], ['orc', [1, 2]]\nwhile chance(1 / 2) and a[1][0] > 1 / 8:\n"
        "    a[roll(d2) - 1][-1] /= 2\nb[1][roll(d2) - 1] = 'x'\nb[0] = roll(d2) / 3\n"
        "c = [join(), join()]\nc[roll(d2) - 1] = roll(d2, 2)",
        "a; b[0]; b[1]; c",
        {},
    ),
    "a crowd": (
        "pool = roll(ticket, 3 * 10**9)\nrare = [t for t in pool if t != 'miss']\nn = count(pool, 'hit')",
        "n; len(rare) - n; 'hit' in rare; distinct(pool); count(join(rare, 'hit'), 'hit'); "
        "sum(highest([t == 'hit' for t in pool], 2)); prod(-1 for t in rare)",
        {"equipment": {"ticket": {"faces": {"miss": 2 * 10**9, "hit": 1, "second": 2}}}},
    ),
    "crowds of a size that is drawn": (
        "n = roll([0, 10**6])\na = sum(chance(2 / n) for _ in range(n))\n"
        "b = count(roll(d2000, 10**6), 7)\ndef f():\n    return chance(1 - 1 / 10**6)\nc = roll(f, n)",
        "a; b; len(c) - sum(c)",
        {},
    ),
    "poker": ("h = poker(deal(deck, 5))", "h.category; h.ranks[0]; len(h.ranks)", {"equipment": DECK}),
}


@pytest.mark.parametrize("corner", CORNERS)
def test_corner_of_the_language(corner, on_the_evaluator):
    script, measures, sections = CORNERS[corner]
    game = {"round": script, "measures": {text: text for text in measures.split("; ")}, **sections}
    assert conforms(game, on_the_evaluator).warnings == ()


def test_a_long_list_whose_items_a_loop_sets_stays_in_machine_code():
    """A copy for each item that is set would not fit. Nor may the list that the loop starts from change."""
    script = "start = [0] * (1999 + roll(d1))\nseen = list(start)\nwhile seen[0] < 1000:\n"
    script += "    for i in range(roll(d1)):\n        seen[0] += 1\n    seen[-roll(d6)] += 1 / 2"
    played = oddsmith.simulate(
        {"round": script, "measures": {"x": "sum(seen) - sum(start)"}}, rounds=20, seed=1
    )
    assert (played.compiled, played.warnings, played.measures["x"].mean) == (True, (), 1500)


def test_hands_rank_as_the_evaluator_ranks_them(on_the_evaluator):
    """Large boards make the rare hands common."""
    script = "board = deal(deck, roll([3, 5, 10, 18]))\na = poker(join(board, deal(deck, 2)))"
    script += "\nb = poker(join(board, deal(deck, 2)))"
    game = {
        "round": script,
        "measures": {"a": "a", "wins": "a > b", "best": "max(a, b).ranks"},
        "equipment": DECK,
    }
    game = oddsmith.load(game, limits=oddsmith.Limits(steps=100_000))
    played = oddsmith.simulate(game, rounds=5_000, seed=1)
    assert len({row.value.category for row in played.measures["a"].distribution}) == 10
    assert observed(played) == observed(on_the_evaluator(game, rounds=5_000, seed=1))
