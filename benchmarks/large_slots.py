"""Slot machines far larger than the usual, made from a seed. They have no peer, so only the cost is shown."""

import random
from functools import partial
from itertools import pairwise, product

MOST_MEGABYTES = 2_000

SHARES = {
    "A": 5,
    "B": 6,
    "C": 7,
    "D": 8,
    "E": 10,
    "F": 10,
    "G": 11,
    "H": 11,
    "I": 13,
    "J": 13,
    "S": 2,
    "W": 4,
}
"""How many of each symbol are on a strip of 100 stops."""
PAYS = {
    "A": (100, 500, 2500, 5000),
    "B": (60, 250, 1000, 2000),
    "C": (40, 150, 500, 1000),
    "D": (30, 100, 400, 800),
    "E": (20, 60, 200, 400),
    "F": (15, 50, 175, 350),
    "G": (10, 40, 150, 300),
    "H": (10, 30, 100, 200),
    "I": (5, 25, 90, 180),
    "J": (5, 20, 80, 160),
    "S": (100, 400, 2000, 5000),
}
"""For three or more."""


def strip(rng, wilds):
    """The wilds share the places of W."""
    symbols = [symbol for symbol, share in SHARES.items() if symbol != "W" for _ in range(share)]
    symbols += (list(wilds or "J") * SHARES["W"])[: SHARES["W"]]
    return rng.sample(symbols, len(symbols))


def some_lines(rng, width, rows, count):
    """Lines that rise or fall by at most one row from reel to reel."""
    paths = product(range(1, rows + 1), repeat=width)
    return rng.sample([list(path) for path in paths if all(abs(a - b) < 2 for a, b in pairwise(path))], count)


def machine(width, rows, lines, wilds, **more):
    """`lines` is how many there are, or "ways". There are no wilds on the first reel."""
    rng = random.Random(1)
    base = {
        "reels": [strip(rng, wilds if reel else {}) for reel in range(width)],
        "rows": rows,
        "lines": lines if lines == "ways" else some_lines(rng, width, rows, lines),
        "wild": wilds,
        "scatter": "S",
        "pays": {s: {str(n): pay for n, pay in enumerate(row[: width - 2], 3)} for s, row in PAYS.items()},
    }
    wager = {"stake": 50, "pays": [{"when": "win > 0", "prize": "win"}]}
    return {"round": "win = spin(base).win", "equipment": {"base": base | more}, "wagers": {"spin": wager}}


WILD, MULTIPLYING = {"W": 1}, {"W": 2, "X": 3}
MACHINES = {
    "slot_lines_3": ("50 lines, 5 reels of 100 stops, 3 rows", partial(machine, 5, 3, 50, WILD)),
    "slot_lines_4": ("50 lines, 5 reels of 100 stops, 4 rows", partial(machine, 5, 4, 50, WILD)),
    "slot_ways": ("4,096 ways, 6 reels of 100 stops", partial(machine, 6, 4, "ways", WILD)),
    "slot_ways_multiplied": (
        "The same, with wilds of ×2 and ×3 that multiply together",
        partial(machine, 6, 4, "ways", MULTIPLYING, multipliers="product"),
    ),
}
