"""Games with choices, beside programs that are each written by hand for one of them.

`python choices.py TASK SIDE` times one side once, in a fresh process. Both sides give processor time.
"""

import importlib
import json
import sys
import time
from dataclasses import dataclass

from modern_slots import median, row
from once import peak_megabytes
from simulating import answer_of, peer

HEADING = ["Game", "Oddsmith", "Peer", "Ratio", "Allowed", "Peak memory"]
IMPORTS = ["oddsmith.api", "oddsmith.exact.choices.solver", "oddsmith.exact.hands.play", "psutil"]
CLOSE = 1e-13
"""The C programs print 15 digits, and that for blackjack works in floats."""


@dataclass(frozen=True)
class Contest:
    title: str
    game: str
    figure: str
    """A wager or measure, and its figure that the peer finds too."""
    program: str | None
    """The C program with its arguments, or None for Storm."""
    allowed: int


TASKS = {
    "jacks_or_better": Contest("Jacks or Better", "jacks-or-better", "coin.rtp", "video_poker jacks", 25),
    "deuces_wild": Contest("Deuces Wild", "deuces-wild", "coin.rtp", "video_poker deuces", 25),
    "three_card_poker": Contest(
        "Three Card Poker", "three-card-poker", "ante.expected_value", "three_card_poker plain", 15
    ),
    "holdem": Contest("Hold'em, two known hands", "holdem-equity", "equity.mean", "holdem_equity", 100),
    "blackjack_quick": Contest(
        "Six-deck `blackjack-quick`",
        "blackjack-quick",
        "main.expected_value",
        "blackjack 6 0 1 0 2 1.5 1",
        25,
    ),
    "pig": Contest("Pig, to 100", "pig-solitaire", "turns.mean", None, 2),
}


def by_oddsmith(task):
    oddsmith = importlib.import_module("oddsmith")
    for module in IMPORTS:
        importlib.import_module(module)
    start = time.process_time()
    analysis = oddsmith.analyze(oddsmith.load(task.game))
    analysis.to_dict()
    seconds, (name, figure) = time.process_time() - start, task.figure.split(".")
    return seconds, getattr({**analysis.wagers, **analysis.measures}[name], figure)


def by_storm(task):
    solve = getattr(importlib.import_module("peer_storm"), task.game.replace("-", "_"))
    start = time.process_time()
    answer = solve()
    return time.process_time() - start, answer()["mean"]


def measure(name, repeats):
    """A row of the table, and whether all is well. The two sides take turns, to share any noise."""
    task = TASKS[name]
    if task.program:
        program, *arguments = task.program.split()
        command = [peer(f"peer_{program}"), *arguments]
    else:
        command = [sys.executable, __file__, name, "storm"]
    turns = [
        (answer_of(sys.executable, __file__, name, "oddsmith"), answer_of(*command))
        for _ in range(min(repeats, 5))
    ]
    ours, theirs = zip(*turns, strict=True)
    seconds, its = median(ours, "seconds"), median(theirs, "seconds")
    checks = {
        "ANSWERS DIFFER": all(
            abs(a["answer"] - b["answer"]) < CLOSE and b.get("exactly") in (None, a["exactly"])
            for a, b in turns
        ),
        "TOO SLOW": seconds <= task.allowed * its,
    }
    cells = [task.title, f"{seconds:.2f} s", f"{'C' if task.program else 'Storm'}, {its:.3f} s"]
    return row([*cells, f"{seconds / its:.3g}", f"{task.allowed}"], ours, checks)


if __name__ == "__main__":
    taken, found = {"oddsmith": by_oddsmith, "storm": by_storm}[sys.argv[2]](TASKS[sys.argv[1]])
    figures = {"seconds": taken, "answer": float(found), "exactly": str(found)}
    print(json.dumps(figures | {"megabytes": peak_megabytes()}))
