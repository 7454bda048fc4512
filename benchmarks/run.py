"""Run Oddsmith beside its peers, check that the answers agree, and print the ratios."""

import argparse
import json
import statistics
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import choices
import growth
import large_slots
import modern_slots
import play
import refusals
import setting_odds
import simulating
import starting
import workbench
from tasks import LONG_PLAY, MOST_MEGABYTES, SIMULATIONS, TASKS

ROUNDS, MOST_GROWTH = (10**4, 10**5, 10**6, 10**7), 20
"""Ten times the rounds may cost this many times the time."""
LONG_SECONDS = 5
"""A peer that takes longer than this is run only once."""


def once(name, side):
    command = [sys.executable, Path(__file__).with_name("once.py"), name, side]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])


def compare(name, repeats):
    """A row of the table, and whether all is well. The sides take turns, to share any noise."""
    task, ours, theirs = TASKS[name], [], []
    for _ in range(repeats):
        ours.append(once(name, "oddsmith"))
        if not theirs or theirs[0]["seconds"] < LONG_SECONDS:
            theirs.append(once(name, task.peer))
    our_time, their_time = (statistics.median(run["seconds"] for run in runs) for runs in (ours, theirs))
    ratio, peak = their_time / our_time, max(run["megabytes"] for run in ours)
    checks = {
        "ANSWERS DIFFER": len({run["answer"] for run in ours + theirs}) == 1,
        "TOO SLOW": ratio >= (task.target or 0),
        "TOO LARGE": peak < MOST_MEGABYTES,
    }
    faults = [fault for fault, holds in checks.items() if not holds]
    cells = [task.title, f"{our_time * 1000:,.1f} ms", f"{task.peer} {their_time * 1000:,.1f} ms"]
    cells += [f"{ratio:.3g}", f"{task.target or ''}", f"{peak:.0f} MB", ", ".join(faults) or "agree"]
    return cells, not faults


def scale(name, repeats):
    """The same for long play, at each number of rounds."""
    runs = [[once(name, str(rounds)) for rounds in ROUNDS] for _ in range(repeats)]
    times = [statistics.median(run["seconds"] for run in alike) for alike in zip(*runs, strict=True)]
    rise = max(longer / shorter for shorter, longer in pairwise(times))
    peak = max(run["megabytes"] for turn in runs for run in turn)
    checks = {"TOO SLOW": rise <= MOST_GROWTH, "TOO LARGE": peak < MOST_MEGABYTES}
    faults = [fault for fault, holds in checks.items() if not holds]
    cells = [LONG_PLAY[name][0], *(f"{seconds * 1000:,.0f} ms" for seconds in times)]
    return [*cells, f"{rise:.2g}", f"{MOST_GROWTH}", " ".join([f"{peak:.0f} MB", *faults])], not faults


def cost(name, repeats):
    """The same for a large slot machine, which is run at most three times."""
    runs = [once(name, "oddsmith") for _ in range(min(repeats, 3))]
    seconds, peak = statistics.median(run["seconds"] for run in runs), max(run["megabytes"] for run in runs)
    fits = peak < large_slots.MOST_MEGABYTES
    memory = f"{peak:.0f} MB" + ("" if fits else " TOO LARGE")
    return [large_slots.MACHINES[name][0], f"{seconds:.2f} s", memory], fits


def table(heading, measure, names, repeats):
    """Print it row by row, and say whether all is well."""
    if names:
        print(f"\n| {' | '.join(heading)} |\n| --- |{' ---: |' * (len(heading) - 1)}")
    all_well = True
    for name in names:
        cells, well = measure(name, repeats)
        print(f"| {' | '.join(cells)} |", flush=True)
        all_well &= well
    return all_well


BESIDE_A_PEER = ["Task", "Oddsmith", "Peer", "Times as fast", "Target", "Peak memory", "Answers"]
BY_ROUNDS = ["Wager", *(f"{rounds:,} rounds" for rounds in ROUNDS), "Most growth", "Allowed", "Peak memory"]
TABLES = [
    (BESIDE_A_PEER, compare, TASKS),
    (BY_ROUNDS, scale, LONG_PLAY),
    (growth.HEADING, growth.measure, growth.TASKS),
    (["Machine", "Time", "Peak memory"], cost, large_slots.MACHINES),
    (simulating.HEADING, simulating.race, SIMULATIONS),
    (play.STAKED_HEADING, play.race, play.STAKED),
    (modern_slots.HEADING, modern_slots.measure, modern_slots.TASKS),
    (choices.HEADING, choices.measure, choices.TASKS),
    (play.HEADING, play.measure, play.TASKS),
    (setting_odds.HEADING, setting_odds.weigh, setting_odds.PAIRS),
    (starting.HEADING, starting.weigh, starting.COMMANDS),
    (refusals.HEADING, refusals.measure, refusals.TASKS),
]
"""For each table: its heading, the function that measures a row, and the names of its tasks."""


def main():
    known = [*(name for _, _, names in TABLES for name in names), "workbench"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"any of {', '.join(known)}")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    if unknown := set(options.tasks) - set(known):
        parser.error(f"unknown tasks: {', '.join(unknown)}")
    chosen = options.tasks or known
    starting.compile_the_package()
    held = [
        table(heading, measure, [name for name in chosen if name in names], options.repeats)
        for heading, measure, names in TABLES
    ]
    held.append("workbench" not in chosen or workbench.measure(table, options.repeats))
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
