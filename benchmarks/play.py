"""Forecasts of real play, each beside a plain NumPy program that was written for that one question.

The NumPy programs give only the figures that are compared, and no error bounds. A forecast may take
`MOST_TIMES` as long, or one start-up if that is more. `python play.py TASK SIDE` times one side.

Scripted stakings are also simulated, beside flat bets. `python play.py STAKING` times one.
"""

import importlib
import json
import math
import statistics
import sys
import time

import numpy as np
from modern_slots import median, row
from once import peak_megabytes
from simulating import answer_of
from starting import COMMANDS, ODDSMITH, cold

HEADING = ["Task", "Oddsmith", "NumPy", "Times as long", "One start-up", "Peak memory"]
MOST_TIMES = 5

PITY = {
    "round": """
pity += 1
got = False
if chance(min(1, 0.006 + max(0, pity - 73) * 0.06)):
    pity = 0
    got = sure or chance(0.5)
    sure = not got
    featured += got
""",
    "state": {"pity": 0, "sure": False, "featured": 0},
    "wagers": {"pull": {"pays": [{"when": "got", "prize": 80}]}},
}


def pity(pulls=1_000, most_wins=63):
    """The axes are the pulls since a rare item, whether the next is sure, and the wins. More are too rare."""
    rare = np.minimum(1, 0.006 + np.maximum(0, np.arange(1, 91) - 73) * 0.06)[:, None, None]
    table = np.zeros((90, 2, most_wins + 1))
    table[0, 0, 0] = 1
    for _ in range(pulls):
        unsure, sure = (table * rare).sum(axis=0)
        table[1:] = (table * (1 - rare))[:-1]
        table[0] = np.roll(unsure / 2 + sure, 1), unsure / 2
    wins = table.sum(axis=(0, 1))
    return [wins @ np.arange(len(wins)), wins[13:].sum()]


def drawdown(bets=200, p=0.55):
    """The axes are the fall from the peak, and the greatest fall so far."""
    table, sizes = np.zeros((bets + 1, bets + 1)), np.arange(bets + 1)
    table[0, 0] = 1
    for _ in range(bets):
        after = np.zeros_like(table)
        after[:-1] = p * table[1:]
        after[0] += p * table[0]
        after[1:] += (1 - p) * table[:-1]
        after[sizes[1:], sizes[1:]] += after[sizes[1:], sizes[:-1]]
        after[sizes[1:], sizes[:-1]] = 0
        table = after
    return [table.sum(axis=0) @ sizes]


def dalembert(rounds=200, bankroll=500, p=18 / 38):
    """The axes are the next bet and the wealth."""
    largest = math.isqrt(2 * (richest := bankroll + rounds)) + 2
    table, ruined = np.zeros((largest + 2, richest + 1)), np.zeros(richest + 1)
    table[1, bankroll] = 1
    for _ in range(rounds):
        after = np.zeros_like(table)
        for bet in range(1, largest + 1):
            after[max(bet - 1, 1), bet:] += p * table[bet, :-bet]
            after[bet + 1, :-bet] += (1 - p) * table[bet, bet:]
        for bet in range(1, largest + 2):
            ruined[:bet] += after[bet, :bet]
            after[bet, :bet] = 0
        table = after
    return [(table.sum(axis=0) + ruined) @ np.arange(richest + 1) - bankroll, ruined.sum()]


def our_pity(oddsmith):
    result = oddsmith.forecast(PITY, rounds=1_000, track="featured")
    return [result.tracks["featured"].mean, result.player.p_ahead]


def our_drawdown(oddsmith):
    game = oddsmith.load("even-money", p="0.55")
    return [oddsmith.forecast(game, rounds=200, track="drawdown").tracks["drawdown"].mean]


def our_dalembert(oddsmith):
    player = oddsmith.forecast("roulette", wager="red", staking="dalembert", bankroll=500, rounds=200).player
    return [player.mean_net, player.p_ruin]


TASKS = {
    "pity": ("A gacha with pity, over 1,000 pulls", pity, our_pity),
    "drawdown": ("The drawdown of 200 bets", drawdown, our_drawdown),
    "dalembert": ("D'Alembert over 200 rounds, from 500", dalembert, our_dalembert),
}


def timed(name, side):
    """Imports are not timed."""
    import oddsmith

    oddsmith.forecast("even-money", rounds=2)
    importlib.import_module("psutil")
    _, theirs, ours = TASKS[name]
    start, used = time.perf_counter(), time.process_time()
    answer = ours(oddsmith) if side == "oddsmith" else theirs()
    seconds, used = time.perf_counter() - start, time.process_time() - used
    return {
        "seconds": seconds,
        "used": used,
        "answer": list(map(float, answer)),
        "megabytes": peak_megabytes(),
    }


def measure(name, repeats):
    """A row of the table, and whether all is well. The sides take turns, to share any noise."""
    turns = [
        [answer_of(sys.executable, __file__, name, side) for side in ("oddsmith", "numpy")]
        for _ in range(repeats)
    ]
    ours, theirs = zip(*turns, strict=True)
    seconds, its = median(ours, "seconds"), median(theirs, "seconds")
    start_up = statistics.median(cold([*ODDSMITH, *COMMANDS["start"][0].split()]) for _ in range(repeats))
    checks = {
        "ANSWERS DIFFER": np.allclose(ours[0]["answer"], theirs[0]["answer"], rtol=1e-9, atol=0),
        "TOO SLOW": seconds <= max(MOST_TIMES * its, start_up),
        "TOO LARGE": max(run["megabytes"] for run in ours) < 1_000,
    }
    times = [f"{x * 1000:,.0f} ms" for x in (seconds, its, start_up)]
    return row([TASKS[name][0], *times[:2], f"{seconds / its:.2g}", times[2]], ours, checks)


STAKED_HEADING = ["Staking", "Rounds a second", "Flat", "Ratio", "Target", "Peak memory"]
STAKED = {f"staked_{name}": name for name in ("martingale", "dalembert", "fibonacci", "paroli", "labouchere")}
LEAST_RATIO = 0.35
"""Half of what a martingale that is written by hand into the runtime reaches."""


def simulated(staking):
    """Red at roulette, with a table limit, so that the bets stay within 64 bits."""
    import oddsmith
    from oddsmith.sampling import executors

    executors.ROUNDS_FOR_AN_AUTOMATON = math.inf  # Flat bets are to be played round by round too.
    options = {"wager": "red", "staking": staking, "max_bet": 500, "rounds": 2e8, "seed": 1, "threads": 1}
    result = oddsmith.simulate("roulette", **options)
    return {"speed": result.rounds_per_second, "warnings": result.warnings, "megabytes": peak_megabytes()}


def race(name, repeats):
    """A scripted staking in `simulate`, beside flat bets on the same rounds."""
    turns = [
        [answer_of(sys.executable, __file__, side) for side in (STAKED[name], "flat")] for _ in range(repeats)
    ]
    ours, flat = zip(*turns, strict=True)
    speed, its = median(ours, "speed"), median(flat, "speed")
    checks = {"TOO SLOW": speed >= LEAST_RATIO * its, "NOT COMPILED": not ours[0]["warnings"]}
    millions = [f"{x / 1e6:,.0f} million" for x in (speed, its)]
    return row([STAKED[name], *millions, f"{speed / its:.2f}", f"{LEAST_RATIO}"], ours, checks)


if __name__ == "__main__":
    print(json.dumps(timed(*sys.argv[1:]) if sys.argv[2:] else simulated(sys.argv[1])))
