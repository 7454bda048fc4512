"""What `solve` and `design` cost, in runs of `analyze`. `python setting_odds.py COMMAND...` times one."""

import contextlib
import importlib
import io
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

from once import peak_megabytes

HEADING = ["Command", "Time", "Analyze", "Ratio", "Allowed", "Peak memory"]
MOST_MEGABYTES = 500


@dataclass(frozen=True)
class Pair:
    command: str
    analyze: str
    allowed: int
    from_cold: bool
    """Whether starting Python and importing are timed."""


PAIRS = {
    "solve": Pair("solve baccarat tie_odds --wager tie", "analyze baccarat --wager tie", 4, from_cold=False),
    "design": Pair(
        "design keno --set spots=10 --free prizes.10 --rtp 94.9%..95.1% --max-sd 8",
        "analyze keno",
        10,
        from_cold=True,
    ),
}


def timed(command, from_cold):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, __file__, *command.split()], stdout=subprocess.PIPE, check=True)
    whole, inside = time.perf_counter() - start, json.loads(done.stdout)
    return whole if from_cold else inside["seconds"], inside["megabytes"]


def weigh(name, repeats):
    """A row of the table, and whether all is well. The two commands take turns."""
    pair = PAIRS[name]
    runs = [
        [timed(command, pair.from_cold) for command in (pair.command, pair.analyze)] for _ in range(repeats)
    ]
    ours, plain = (statistics.median(seconds for seconds, _ in side) for side in zip(*runs, strict=True))
    peak = max(run[0][1] for run in runs)
    checks = {"TOO SLOW": ours <= pair.allowed * plain, "TOO LARGE": peak < MOST_MEGABYTES}
    faults = [fault for fault, holds in checks.items() if not holds]
    cells = [f"`{pair.command}`", f"{ours * 1000:,.0f} ms", f"{plain * 1000:,.0f} ms", f"{ours / plain:.2g}"]
    return [*cells, f"{pair.allowed}", " ".join([f"{peak:.0f} MB", *faults])], not faults


def main(arguments):
    dispatch = importlib.import_module("oddsmith.cli.dispatch")
    importlib.import_module("oddsmith.api")  # Part of start-up, though a command imports it late.
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        status = dispatch.run_command(arguments)
    print(json.dumps({"seconds": time.perf_counter() - start, "megabytes": peak_megabytes()}))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
