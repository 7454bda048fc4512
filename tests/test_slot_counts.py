"""The count of a slot machine's screens, against visiting every stop."""

import os

import every_stop as naive
import pytest

from oddsmith.exact.reels.folding import totals
from oddsmith.model.reels import Reels, Screen
from oddsmith.model.values import Table

SCALE = int(os.environ.get("ODDSMITH_TEST_SCALE", "1"))


def reels_of(machine):
    lines = machine["lines"]
    pays = {s: Table({int(n): money for n, money in row.items()}) for s, row in machine["pays"].items()}
    return Reels(
        name="base",
        strips=tuple(map(tuple, machine["reels"])),
        rows=machine["rows"],
        lines=None if lines == "ways" else tuple(tuple(row - 1 for row in line) for line in lines),
        wilds=Table(naive.wilds(machine)),
        multiplies_all=machine.get("multipliers") == "product",
        scatters=tuple(naive.scatters(machine)),
        pays=Table(pays),
    )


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
        ours, theirs = Screen(reels, stops), naive.screen_at(machine, stops)
        assert ours.line_win == naive.line_win(machine, theirs)
        assert ours.scatter_win == naive.scatter_win(machine, theirs)
        assert ours.count("A") == naive.count(theirs, "A")
