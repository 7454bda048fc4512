"""How soon each limit refuses an input that is past it, with the default limits and 2 GB of address space.

`totals` is not here. Past it a forecast is not refused, but gives wider bounds or leaves figures out.
"""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from starting import ODDSMITH

HEADING = ["Limit", "Input", "Refused in", "Peak memory"]
ADDRESS_SPACE = 2_000_000 * 1_024


class Excess(NamedTuple):
    """An input that is past a limit. `write` puts its files into the folder where the command is run."""

    limit: str
    title: str
    write: Callable[[Path], object] = lambda _: None
    command: str = "analyze game.toml"


def game(script, more=""):
    text = f'round = """\n{script}\n"""\nmeasures.x = "x"\n{more}'
    return lambda folder: (folder / "game.toml").write_text(text)


def walk(squares):
    return game(f"x, place = 0, 0\nwhile abs(place) < {squares // 2}:\n  place += roll((-1, 1))\n  x += 1")


def log_of_different_stakes(folder):
    with (folder / "log.csv").open("w") as log:
        log.write("stake,payout\n")
        log.writelines(f"{stake},0\n" for stake in range(1, 2_100_000))


DOUBLING_CALLS = "def f0(n):\n  return n + roll(d2)\n" + "".join(
    f"def f{i + 1}(n):\n  return f{i}(f{i}(n))\n" for i in range(30)
)
MANY_WAGERS = game("x = 1", 'wagers.w = { each.n = "1..5000", pays = [{ net = "n" }] }')
MANY_PRIZES = game(
    "x = roll(d300)", f'params.prizes = {list(range(300))}\nwagers.w.pays = [{{ prize = "prizes[x - 1]" }}]'
)
LONG_CASCADE = game(
    "shown, x = spin(base), 0\nwhile x < 10**6:\n  x += shown.win\n  shown = tumble(shown, shown.winners)",
    'equipment.base = { reels = ["A", "A"], rows = 1, lines = "ways", pays.A.2 = 1 }',
)
MASTERMIND = game(
    """
code, x = hidden([roll(d4), roll(d4), roll(d4)]), 0
right = 0
while right < 3 and x < 8:
  a = choose(range(1, 5), seeing=[right])
  b = choose(range(1, 5))
  c = choose(range(1, 5))
  right, x = (code[0] == a) + (code[1] == b) + (code[2] == c), x + 1""",
    'minimize = "x"',
)

EXCESSES = [
    Excess("file_size", "A game of 2 MB", game("# " + "x" * 2_000_000)),
    Excess("nesting", "A sum of 300 terms", game("x = " + " + ".join(["1"] * 300))),
    Excess("code", "Calls that double 30 times", game(DOUBLING_CALLS + "x = f30(0)")),
    Excess("digits", "`9 ** 9 ** 9`", game("x = 9 ** 9 ** 9")),
    Excess("items", "A list that doubles 99 times", game("x = [1]\nfor i in range(99):\n  x = x + x")),
    Excess("dice", "A million dice, sorted", game("x = sorted(roll(d6, 1000000))[3]")),
    Excess("crowd", "The sixes among 10^12 dice", game("x = count(roll(d6, 10 ** 12), 6)")),
    Excess("wagers", "5,000 wagers", MANY_WAGERS),
    Excess("states", "The product of two d2000", game("x = roll(d2000) * roll(d2000)")),
    Excess("states", "The whole of `blackjack`", command="analyze blackjack"),
    Excess("states", "A log of 2.1 million stakes", log_of_different_stakes, "audit die-stall log.csv"),
    Excess("loop_states", "A walk on 400,000 squares", walk(400_000)),
    Excess("cycle", "A walk on 6,000, with `--exact`", walk(6_000), "analyze game.toml --exact"),
    Excess("tumbles", "A cascade of a million tumbles", LONG_CASCADE),
    Excess("rows", "A die of 300,000 faces", game("x = roll(d300000)")),
    Excess("points", "A sweep of 100,000 prices", command="sweep die-stall --vary price=1..1e5 --show rtp"),
    Excess("free", "300 prizes to design", MANY_PRIZES, "design game.toml --free prizes --rtp 95%"),
    Excess("players", "A table of ten million", command="simulate coin-toss --players 1e7"),
    Excess(
        "horizon",
        "Doubling a million at a fair game",
        command="simulate even-money --set p=0.5 --bankroll 1e6 --target 2e6 --rounds inf --seed 1",
    ),
    Excess("steps", "The product of 30d20", game("x = prod(roll(d20, 30))")),
    Excess("steps", "Mastermind, three pegs of four colours", MASTERMIND),
    Excess("memory", "The sum of 100,000 dice", game("x = sum(roll(d6, 100000))")),
]
TASKS = {f"refusal_{number}": excess for number, excess in enumerate(EXCESSES, 1)}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def measure(name, _repeats):
    """A row of the table, and whether the command ends in a refusal that names the limit. It is run once."""
    limit, title, write, command = TASKS[name]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        write(Path(folder))
        start, words = time.perf_counter(), [*ODDSMITH, *command.split()]
        with subprocess.Popen(words, cwd=folder, stdout=output, stderr=output, preexec_fn=capped) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        said = output.read()
    is_refused = os.waitstatus_to_exitcode(status) == 2 and f"--limit {limit}=" in said
    memory = f"{usage.ru_maxrss / 1_024:,.0f} MB" + ("" if is_refused else f" NOT SO REFUSED: {said[:300]!r}")
    return [f"`{limit}`", title, f"{seconds:.1f} s", memory], is_refused
