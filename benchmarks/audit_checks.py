"""Measure `audit`: `python audit_checks.py [alarms] [power] [size]`. It prints the tables of docs/audit.md.

The logs are drawn here, from chances worked out here, so they owe nothing to Oddsmith's engines.
It fails if false alarms are provably above 5%, or if a long log takes 2 GB.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from math import comb
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

import oddsmith

HONEST_LOGS, DISHONEST_LOGS, LONG = 1_000, 200, 10_000_000
RISK, MOST_MEGABYTES = 0.05, 2_000


def chances(pairs):
    """From each return on a stake of 1 and its ways."""
    ways = Counter()
    for prize, own in pairs:
        ways[prize] += own
    return {prize: own / ways.total() for prize, own in ways.items()}


def powerball(white, red):
    prizes = {
        (5, 1): 10**7,
        (5, 0): 500_000,
        (4, 1): 25_000,
        (4, 0): 50,
        (3, 1): 50,
        (3, 0): 3.5,
        (2, 1): 3.5,
    }
    return prizes.get((white, red), 2 * red), comb(5, white) * comb(64, 5 - white) * (1 if red else 25)


EVEN = {0: 0.5, 2: 0.5}
KENO = chances((x, comb(6, k) * comb(74, 20 - k)) for k, x in enumerate([1, 0, 0, 2, 6, 50, 1000]))
PLINKO = chances(([1000, 130, 26, 9, 4, 2, 0.2, 0.2, 0.2][min(k, 16 - k)], comb(16, k)) for k in range(17))
POWERBALL = chances(powerball(white, red) for white in range(6) for red in (0, 1))
GAMES = {
    "fair coin": (oddsmith.bet({1: "1/2", -1: "1/2"}), EVEN),
    "keno": (oddsmith.load("keno"), KENO),
    "plinko": (oddsmith.load("plinko"), PLINKO),
    "powerball": (oddsmith.load("powerball"), POWERBALL),
}
HONEST = [
    *((game, rounds, stakes) for game in GAMES for rounds in (100, 5_000) for stakes in ("equal", "mixed")),
    ("fair coin", 1_000, "martingale"),
    ("keno", 1_000, "martingale"),
]
DISHONEST = [
    ("Wins 48% of tosses", "fair coin", {0: 0.52, 2: 0.48}, 10_000, "equal"),
    ("Wins 48% of tosses", "fair coin", {0: 0.52, 2: 0.48}, 10_000, "mixed"),
    (
        "Half the prizes of 50 pay 0",
        "keno",
        KENO | {50: KENO[50] / 2, 0: KENO[0] + KENO[50] / 2},
        10_000,
        "equal",
    ),
    ("Never pays 130 or 1000", "plinko", {x: p for x, p in PLINKO.items() if x < 130}, 30_000, "mixed"),
]


def stakes_for(staking, prizes, random):
    if staking != "martingale":
        return random.choice([1, 2, 5, 10, 50] if staking == "mixed" else [2], len(prizes))
    stakes = [1]
    for prize in prizes[:-1]:
        stakes.append(min(2 * stakes[-1], 256) if prize < 1 else 1 if prize > 1 else stakes[-1])
    return np.array(stakes)


def played(game, truth, rounds, staking, random, folder):
    weights = np.array(list(truth.values()))
    prizes = random.choice(list(truth), rounds, p=weights / weights.sum())
    stakes = stakes_for(staking, prizes, random)
    rows = Counter(zip(stakes.tolist(), (stakes * prizes).tolist(), strict=True))
    path = folder / "log.csv"
    path.write_text("stake,payout\n" + "".join(f"{s},{x:.2f}\n" * count for (s, x), count in rows.items()))
    return oddsmith.audit(GAMES[game][0], path, last_row="round")  # A round may hold sums by chance.


def rate(hits, tries):
    """As text with its 95% Clopper-Pearson interval, and the low end of that."""
    low, high = binomtest(hits, tries).proportion_ci()
    return f"{hits / tries:.1%} ({low:.1%} to {high:.1%})", low


def alarms(folder):
    print("| Game | Rounds | Stakes | False alarms | Outside the trade's tolerance |")
    print("| --- | ---: | --- | ---: | ---: |")
    random, holds = np.random.default_rng(1), True
    for game, rounds, staking in HONEST:
        audits = [played(game, GAMES[game][1], rounds, staking, random, folder) for _ in range(HONEST_LOGS)]
        ours, least = rate(sum(audit.verdict == "inconsistent" for audit in audits), HONEST_LOGS)
        theirs = np.mean([abs(x.observed_rtp - x.expected_rtp) > x.tolerance for x in audits])
        print(f"| {game} | {rounds:,} | {staking} | {ours} | {theirs:.1%} |", flush=True)
        holds &= least <= RISK
    return holds


def power(folder):
    print("| Game | Fault | Rounds | Stakes | Caught |\n| --- | --- | ---: | --- | ---: |")
    random = np.random.default_rng(2)
    for fault, game, truth, rounds, staking in DISHONEST:
        audits = [played(game, truth, rounds, staking, random, folder) for _ in range(DISHONEST_LOGS)]
        caught, _ = rate(sum(audit.verdict == "inconsistent" for audit in audits), DISHONEST_LOGS)
        print(f"| {game} | {fault} | {rounds:,} | {staking} | {caught} |", flush=True)
    return True


def write_long(path, most_cents, has_ids):
    random, batch = np.random.default_rng(3), 100_000
    with path.open("w", encoding="utf-8") as file:
        file.write("id,time," * has_ids + "stake,payout\n")
        for start in range(0, LONG, batch):
            stakes = random.integers(100, most_cents + 1, batch) / 100
            payouts = stakes * random.choice(list(KENO), batch, p=list(KENO.values()))
            for n, (s, x) in enumerate(zip(stakes.tolist(), payouts.tolist(), strict=True), start):
                file.write(
                    f"{n:032x},2025-01-01T00:00:00.{n:07}Z,€{s:.2f},€{x:.2f}\n" if has_ids else f"{s},{x}\n"
                )


def size(folder):
    print("| Ten million rounds of keno | File | Time | Peak memory |\n| --- | ---: | ---: | ---: |")
    holds, path = True, folder / "long.csv"
    for title, most_cents, has_ids in [
        ("One stake, two columns", 100, False),
        ("One stake, with a unique id and time", 100, True),
        ("100,000 different stakes, with a unique id and time", 100_099, True),
    ]:
        write_long(path, most_cents, has_ids)
        start, command = (
            time.perf_counter(),
            [sys.executable, "-m", "oddsmith", "audit", "keno", path, "--json"],
        )
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            rounds = json.load(process.stdout)["rounds"]
            peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 2**20
        seconds, on_disk = time.perf_counter() - start, path.stat().st_size / 2**20
        print(f"| {title} | {on_disk:,.0f} MB | {seconds:.0f} s | {peak:,.0f} MB |", flush=True)
        holds &= rounds == LONG and peak < MOST_MEGABYTES
    return holds


def main(names):
    checks = {check.__name__: check for check in (alarms, power, size)}
    with tempfile.TemporaryDirectory() as folder:
        held = [checks[name](Path(folder)) for name in names or checks]
    return not all(held)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
