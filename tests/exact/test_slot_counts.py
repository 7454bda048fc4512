"""The count of a slot machine's screens, against visiting every stop."""

import math
import os
import random
from collections import Counter
from fractions import Fraction

import every_stop as naive
import numpy as np
import pytest
from helpers import chances

import oddsmith
from oddsmith.exact.reels import screen_counts
from oddsmith.exact.reels.row_groups import distinct
from oddsmith.exact.reels.windows import ReelResult
from oddsmith.limits import Limits, metered
from oddsmith.model.reels import Reels
from oddsmith.model.screens import Screen
from oddsmith.model.values import Table

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))


def reels_of(machine):
    lines = machine["lines"]
    pays = {s: Table({int(n): money for n, money in row.items()}) for s, row in machine["pays"].items()}
    return Reels(
        name="base",
        strips=tuple(map(tuple, machine["reels"])),
        heights=(Table({machine["rows"]: 1}),) * len(machine["reels"]),
        pays_by="ways" if lines == "ways" else "lines",
        lines=None if lines == "ways" else tuple(tuple(row - 1 for row in line) for line in lines),
        wilds=Table(naive.wilds(machine)),
        multipliers=machine.get("multipliers", "highest"),
        scatters=tuple(naive.scatters(machine)),
        pays=Table(pays),
    )


def totals(reels, counted, with_lines):
    """The screens with each line win and count of each symbol, by the fold."""
    faces = [
        Counter(ReelResult((window,) * with_lines, tuple(map(window.count, counted))) for window in windows)
        for windows in reels.windows
    ]
    found = screen_counts.totals([reels] * with_lines, faces)
    return {(sum(wins), counts): screens for (wins, counts), screens in found.items()}


def visited(machine, counted, with_lines=True):
    def figures(screen):
        counts = tuple(naive.count(screen, symbol) for symbol in counted)
        return naive.line_win(machine, screen) if with_lines else 0, counts

    return naive.screens_by(machine, figures)


@pytest.mark.parametrize("seed", range(100 * SCALE))
def test_the_fold_agrees_with_every_stop(seed):
    machine = naive.random_machine(seed)
    counted = (*naive.scatters(machine), *"AWZ"[: seed % 4])
    for with_lines in (True, False):
        found = totals(reels_of(machine), counted, with_lines=with_lines)
        assert found == visited(machine, counted, with_lines)
        assert all(type(win) is int or win.denominator > 1 for win, _ in found)
        assert {type(n) for (_, counts), screens in found.items() for n in (*counts, screens)} == {int}


@pytest.mark.parametrize("seed", range(40 * SCALE))
def test_each_screen_pays_by_the_rules(seed):
    machine = naive.random_machine(seed, most_screens=60)
    reels = reels_of(machine)
    for stops in naive.every_stop(machine):
        ours, theirs = Screen.at(reels, stops), naive.screen_at(machine, stops)
        assert ours.line_win == naive.line_win(machine, theirs)
        assert ours.scatter_win == naive.scatter_win(machine, theirs)
        assert ours.count("A") == naive.count(theirs, "A")


@pytest.mark.parametrize("seed", range(1000, 1000 + 20 * SCALE))
def test_analyze_agrees_with_every_stop(seed):
    machine = naive.random_machine(seed)
    figures = {
        "win": lambda screen: naive.win(machine, screen),
        "screen.scatter_win": lambda screen: naive.scatter_win(machine, screen),
        "screen.line_win * count(screen, 'A')": lambda screen: (
            naive.line_win(machine, screen) * naive.count(screen, "A")
        ),
    }
    names = [f"figure_{place}" for place in range(len(figures))]
    result = oddsmith.analyze(naive.game_of(machine, measures=dict(zip(names, figures, strict=True))))
    for name, figure in zip(names, figures.values(), strict=True):
        screens = naive.screens_by(machine, figure)
        assert chances(result.measures[name]) == {x: Fraction(n, screens.total()) for x, n in screens.items()}


@pytest.mark.parametrize("seed", range(2000, 2000 + 15 * SCALE))
def test_working_in_pieces_changes_nothing(seed, monkeypatch):
    monkeypatch.setattr("oddsmith.exact.reels.screen_counts._CELLS_AT_ONCE", 1 + seed % 3 * 500)
    monkeypatch.setattr("oddsmith.exact.reels.screen_counts._PAIRS_AT_ONCE", 5)
    monkeypatch.setattr("oddsmith.exact.reels.screen_counts._ROOM_BEFORE_MERGING", 0)
    machine = naive.random_machine(seed)
    assert totals(reels_of(machine), ("A",), with_lines=True) == visited(machine, ("A",))


@pytest.mark.parametrize("seed", range(3000, 3000 + 30 * SCALE))
def test_pays_near_and_past_a_machine_word(seed):
    machine, rng = naive.random_machine(seed), random.Random(seed)
    bits = [40, 50, 54, 58, 61, 63, 64, 200][seed % 8]
    for row in machine["pays"].values():
        row.update({count: rng.getrandbits(bits) for count in row})
    counted = tuple("AS"[: seed % 3])
    assert totals(reels_of(machine), counted, with_lines=True) == visited(machine, counted)


def test_counts_past_a_machine_word():
    symbols = [f"s{number}" for number in range(70)]
    machine = {"reels": [symbols, ["s0", "s1", "s2"]], "rows": 2, "lines": "ways", "pays": {"s1": {"2": 3}}}
    assert totals(reels_of(machine), tuple(symbols), with_lines=True) == visited(machine, symbols)


@pytest.mark.parametrize("width", [31, 32, 45])
@pytest.mark.parametrize("lines", ["ways", "one"])
def test_a_cycle_past_a_machine_word(width, lines):
    """A run of k is k reels on A and one on B, and its pay is k. The other reels are free."""
    machine = {
        "reels": [["A", "B", "B", "B"]] * width,
        "rows": 1,
        "lines": "ways" if lines == "ways" else [[1] * width],
        "pays": {"A": {str(k): k for k in range(1, width + 1)}},
    }
    expected = Counter({(width, (width,)): 1})
    for k in range(width):
        free = width - k - 1
        for more in range(free + 1):
            expected[k, (k + more,)] = 3 * math.comb(free, more) * 3 ** (free - more)
    assert totals(reels_of(machine), ("A",), with_lines=True) == expected


@pytest.mark.parametrize("bits", [2, 20, 40, 63])
def test_rows_too_wide_for_a_word_are_told_apart(bits):
    rng = random.Random(bits)
    values = [0, 1, 2**bits - 1, 2**bits - 2]
    rows = [rng.choices(values, k=3) + [values[2]] * 40 + rng.choices(values, k=1) for _ in range(300)]
    found, places = distinct(np.array(rows))
    assert list(map(tuple, found.tolist())) == sorted(set(map(tuple, rows)))
    assert found[places].tolist() == rows


@pytest.mark.parametrize("limits", [{"steps": 20_000}, {"states": 500}, {"memory": 1}])
def test_too_large_a_machine_is_refused(limits):
    rng = random.Random(0)
    machine = {
        "reels": [rng.choices("ABCDE", k=60) for _ in range(5)],
        "rows": 4,
        "lines": [rng.choices(range(1, 5), k=5) for _ in range(30)],
        "pays": {symbol: {"3": 1, "4": 5, "5": 20} for symbol in "ABCDE"},
    }
    with pytest.raises(oddsmith.LimitError) as refusal, metered(Limits(**limits)):
        totals(reels_of(machine), ("A", "B"), with_lines=True)
    assert [refusal.value.limit] == list(limits)
