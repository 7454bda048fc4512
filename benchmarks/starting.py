"""What a command costs from a cold start, in imports of NumPy."""

import compileall
import statistics
import subprocess
import sys
import time
from pathlib import Path

import oddsmith

HEADING = ["Command", "Time", "`import numpy`", "Ratio", "Allowed"]
COMMANDS = {"start": ("analyze die-stall", 5), "help": ("--help", 3)}
ODDSMITH = [sys.executable, "-m", "oddsmith"]


def compile_the_package():
    """As pip does for NumPy and for an installed Oddsmith, but not for one that is run from its source."""
    compileall.compile_dir(Path(oddsmith.__file__).parent, quiet=1)


def cold(command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def weigh(name, repeats):
    """A row of the table, and whether all is well. The two take turns."""
    words, allowed = COMMANDS[name]
    pair = [*ODDSMITH, *words.split()], [sys.executable, "-c", "import numpy"]
    runs = [list(map(cold, pair)) for _ in range(repeats)]
    ours, plain = map(statistics.median, zip(*runs, strict=True))
    is_quick = ours <= allowed * plain
    cells = [f"`{words}`", f"{ours * 1000:,.0f} ms", f"{plain * 1000:,.0f} ms", f"{ours / plain:.2g}"]
    return [*cells, f"{allowed}" + ("" if is_quick else " TOO SLOW")], is_quick
