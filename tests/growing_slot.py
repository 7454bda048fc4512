"""A small slot whose multiplier has no top and is applied in a way that bounds cannot follow."""

from fractions import Fraction

import oddsmith

GROWING = {
    "round": """
screen = spin(base)
win = screen.win
spins = 3 if count(screen, "S") >= 2 else 0
times = 1
while spins > 0:
    screen = spin(base)
    win += sum([screen.win for i in range(times)])
    if screen.win > 0:
        times += 1
    spins += 1 if count(screen, "S") >= 2 else -1
""",
    "equipment": {
        "base": {
            "reels": ["A K S Q K Q", "K Q A W Q K", "Q A K S Q K A"],
            "rows": 2,
            "lines": [[1, 1, 1], [2, 2, 2], [1, 2, 1]],
            "wild": "W",
            "scatter": "S",
            "pays": {"A": {"3": 12}, "K": {"3": 6}, "Q": {"3": 3}, "S": {"2": 2}},
        }
    },
    "wagers": {
        "spin": {"stake": 4, "pays": [{"when": "win > 0", "prize": "win"}]},
        "any": {"stake": 1, "pays": [{"when": "win > 0", "prize": 3}]},
    },
}
HITS = Fraction(85, 252)
"""Scatters pay, so a round hits just if its first screen does, and 85 of the 252 screens do."""


def growing(steps=300_000, **changes):
    return oddsmith.load(GROWING | changes, limits=oddsmith.Limits(steps=steps))


def holds(bounds, truth):
    low, high = bounds
    return low <= truth <= high and high - low > 0.01
