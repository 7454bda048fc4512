"""Slot machines in machine code: the evaluator's draws, and the chances found by visiting every stop."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import every_stop
import pytest
from every_stop import game_of
from helpers import observed
from test_conformance import SCALE, differences, disagreements

import oddsmith

ROUNDS = 100_000
READINGS = {
    "screen.line_win": every_stop.line_win,
    "screen.scatter_win": every_stop.scatter_win,
    "count(screen, 'A')": lambda _, screen: every_stop.count(screen, "A"),
}
PAYS_THE_WIN = {"spin": {"pays": [{"prize": "win"}]}}
"""For a script that never wins, where a rule for wins would be refused as idle."""
BASE = {
    "reels": [list("WAKS-"), list("AWKSK"), list("KXAS")],
    "rows": 2,
    "lines": [[1, 1, 1], [2, 2, 2], [1, 2, 1]],
    "wild": {"W": 2, "X": Fraction(3, 2)},
    "scatter": "S",
    "pays": {"W": {"2": 9}, "A": {"2": 1, "3": 10}, "K": {"3": Fraction(7, 3)}, "S": {"3": 5}},
}
FREE = {
    "reels": [list("AKS"), list("AWK"), list("KWA-"), list("AK")],
    "rows": 2,
    "lines": "ways",
    "wild": {"W": 3},
    "pays": {"A": {"3": Fraction(1, 5), "4": 2}, "K": {"4": 1}},
}


def conforms(game, on_the_evaluator, rounds=100):
    """Machine code plays every round, and matches the evaluator draw for draw."""
    game = oddsmith.load(game, limits=oddsmith.Limits(steps=3_000_000))
    short = oddsmith.simulate(game, rounds=rounds, seed=1, threads=1)
    assert observed(short) == observed(on_the_evaluator(game, rounds=rounds, seed=1, threads=1))
    assert short.compiled
    assert not any("evaluator" in warning for warning in short.warnings)


def counts_of(result):
    return {row.value: row.count for row in result.distribution}


def chances_of(machine, figure):
    screens = every_stop.screens_by(machine, lambda screen: figure(machine, screen))
    return {value: Fraction(count, screens.total()) for value, count in sorted(screens.items())}


@pytest.mark.parametrize("batch", range(SCALE))
def test_random_machines(batch, on_the_evaluator):
    """They share a game, which is compiled once."""
    machines = {
        f"m{seed}": every_stop.random_machine(seed, 150) for seed in range(6 * batch + 21, 6 * batch + 27)
    }
    asked = {(name, text): text.replace("screen", f"{name}_shows") for name in machines for text in READINGS}
    script = "\n".join(f"{name}_shows = spin({name})" for name in machines)
    game = {"round": script, "equipment": machines, "measures": {text: text for text in asked.values()}}
    conforms(game, on_the_evaluator)
    simulation = oddsmith.simulate(game, rounds=ROUNDS, seed=2, threads=1)
    assert disagreements(simulation, simulation.analysis) == {}
    for (name, text), measure in asked.items():
        chances = chances_of(machines[name], READINGS[text])
        assert differences(counts_of(simulation.measures[measure]), chances, ROUNDS) == []


def test_screens_go_wherever_values_do(on_the_evaluator):
    script = """
def better(a, b):
    return a if a.scatter_win > b.scatter_win else b
def one():
    return spin(free) if chance(1 / 2) else spin(base)
screen = first = spin(base)
win, spins = screen.win, count(screen, "S")
while spins > 0:
    screen = spin(free)
    win += screen.win
    spins -= 1
row = [first, one(), screen]
bag = roll(one, 3)
picked = roll(bag)
symbol = roll(["A", "W", "S", "-"])
"""
    measures = {
        "in_a_list": "sum(s.win for s in row)",
        "in_a_group": "sum(count(s, symbol) for s in bag)",
        "by_a_function": "better(first, picked).line_win",
    }
    game = game_of(BASE, script, measures=measures)
    conforms(game | {"equipment": {"base": BASE, "free": FREE}}, on_the_evaluator, rounds=300)


def test_more_lines_than_a_word_has_bits_and_more_screens_than_it_has_values(on_the_evaluator):
    rng = random.Random(1)
    machine = BASE | {
        "reels": [rng.choices("AAAKKWXS", k=60 + reel) for reel in range(12)],
        "lines": [[*rows, 1, 2, 1, 2, 1] for rows in product([1, 2], repeat=7)],
        "pays": {"A": {"3": 1, "12": 500}, "K": {"5": 3}, "S": {"4": 2}},
    }
    conforms(game_of(machine), on_the_evaluator, rounds=15)


def test_pays_with_many_decimals_add_up_over_all_the_lines():
    """There are two words of lines, and nine symbols take two vectors. A line through "X" is not plain."""
    third = Fraction("0.333333333333")
    machine = {
        "reels": [["A", "A", "X"], *[["A"]] * 6],
        "rows": 2,
        "lines": [list(rows) for rows in product([1, 2], repeat=7)][:70],
        "wild": {"X": 2},
        "pays": {f"B{n}": {"3": n} for n in range(1, 9)} | {"A": {"3": 7, "7": third}},
    }
    machine["reels"][0] += [f"B{n}" for n in range(1, 9)]
    game = game_of(machine, measures={"again": "screen.line_win"})
    simulation = oddsmith.simulate(game, rounds=500, seed=1)
    wins = chances_of(machine, every_stop.line_win).keys()
    assert (counts_of(simulation.measures["again"]).keys(), simulation.warnings) == (wins, ())


def test_every_stop_is_as_likely_as_any_other():
    """Each stop shows its own symbol, and the last reels' stops come from a second random word."""
    lengths, watched = [97] * 8 + [3, 5], {"a": 0, "b": 7, "c": 8, "d": 9}
    strips = [["A", *(f"R{reel}S{stop}" for stop in range(1, size))] for reel, size in enumerate(lengths)]
    machine = {"reels": strips, "rows": 1, "lines": "ways", "pays": {"A": {"10": 1}}}
    script = "screen, win = spin(base), 0\n" + "\n".join(
        f"{name} = sum(i * count(screen, {strips[reel][:4]}[i]) for i in range(1, {min(lengths[reel], 4)}))"
        for name, reel in watched.items()
    )
    simulation = oddsmith.simulate(
        oddsmith.load(
            game_of(machine, script, wagers=PAYS_THE_WIN, measures={"all": "(a, b, c, d)"}),
            limits=oddsmith.Limits(steps=100_000),
        ),
        rounds=1_000_000,
        seed=1,
    )
    ways = Counter()
    for stops in product(*(range(lengths[reel]) for reel in watched.values())):
        ways[tuple(stop * (stop < 4) for stop in stops)] += 1
    chances = {stops: count / ways.total() for stops, count in ways.items()}
    assert differences(counts_of(simulation.measures["all"]), chances, 1_000_000) == []


SURE_WIN = {"reels": [["A"], ["A"]], "rows": 2, "lines": [[1, 1], [2, 2], [1, 2]]}


@pytest.mark.parametrize(
    ("pay", "warning"),
    [(2**62, "some rounds ran on the evaluator"), (2**64, "this game ran on the evaluator")],
)
def test_wins_past_64_bits_are_exact(pay, warning):
    simulation = oddsmith.simulate(game_of(SURE_WIN | {"pays": {"A": {"2": pay}}}), rounds=5, seed=1)
    assert counts_of(simulation.wagers["spin"]) == {3 * pay - 1: 5}
    assert warning in simulation.warnings[0]


@pytest.mark.parametrize("pay", [2**31 - 1, 2**31, 2**32 + 5, 2**40])
def test_large_pays_are_exact_where_a_longer_run_pays_less(pay):
    """Either one line has a run of three and two have runs of two, or the other way round."""
    reels, lines = [["A"], ["A"], ["A", "-"]], [[1, 1, 1], [2, 2, 2], [1, 2, 2]]
    machine = {"reels": reels, "rows": 2, "lines": lines, "pays": {"A": {"2": pay, "3": 1}}}
    simulation = oddsmith.simulate(game_of(machine), rounds=100, seed=1)
    assert counts_of(simulation.wagers["spin"]).keys() == {2 * pay, pay + 1}


@pytest.mark.parametrize("kept", ["0", "screen.win"], ids=["in machine code", "on the evaluator"])
def test_free_spins_that_never_end_are_refused(kept):
    """With its last screen kept, the loop runs out of room. `% 2` hides it from the exact engine."""
    script = f"""
screen, spins, win = spin(base), 1, 0
while spins > 0:
    screen = spin(base)
    spins += 1 + spins % 2 * count(screen, "A")
win = {kept}
"""
    game = oddsmith.load(game_of(BASE, script, wagers=PAYS_THE_WIN), limits=oddsmith.Limits(steps=300_000))
    with pytest.raises(oddsmith.LimitError, match="this loop may never end"):
        oddsmith.simulate(game, rounds=10, seed=1)
