"""How the cost grows when one size of the input is multiplied by ten. `python growth.py TASK SIZE` times one.

Each task writes any files that it needs, and gives the question to time. A warm-up at a tenth of the usual
size keeps imports out of the figures.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import large_slots
from once import peak_megabytes
from simulating import answer_of
from tasks import MOST_MEGABYTES

import oddsmith

HEADING = ["Input", "At the usual size", "At ten times the size", "Growth in time"]


def risk(armies):
    return lambda: oddsmith.analyze(oddsmith.load("risk", attackers=armies, defenders=armies))


def board(squares):
    """Snakes and ladders on any number of squares: a ladder or a snake starts on every seventh."""
    jumps = {str(n): n + 17 if n % 2 else max(n // 2 + 1, n - 20) for n in range(7, squares - 17, 7)}
    script = """
square, turns = 0, 0
while square < last:
    turns += 1
    square += roll(d6)
    square = jumps.get(square, square)
"""
    game = {"round": script, "params": {"last": squares, "jumps": jumps}, "measures": {"turns": "turns"}}
    return partial(oddsmith.analyze, game)


def pulls(count):
    return lambda: oddsmith.analyze(oddsmith.load("pity-counter", pulls=count))


def pity(longest):
    """A rare item is sure by the pull `longest`, and the game's state counts the pulls."""
    script = f"""
pity += 1
got = pity == {longest} or chance(1 / {2 * longest})
if got:
    pity = 0
"""
    wager = {"pays": [{"when": "got", "prize": longest // 2}]}
    return partial(oddsmith.analyze, {"round": script, "state": {"pity": 0}, "wagers": {"pull": wager}})


def prizes(rows):
    Path("prizes.csv").write_text("prize,count\n" + "".join(f"{n / 4},{rows - n}\n" for n in range(rows)))
    Path("game.toml").write_text("""
round = "won = roll(run)"
tables.prizes = { file = "prizes.csv", key = "prize", value = "count" }
equipment.run.faces = "prizes"
wagers.card = { stake = 5, pays = [{ when = "won > 0", by = "won", prize = "won" }] }
""")
    return partial(oddsmith.analyze, "game.toml")


def market(outcomes):
    prices = {f"runner {n}": f"{outcomes / 2 + n * 0.83:.2f}" for n in range(2, outcomes + 2)}
    return partial(oddsmith.odds, prices, method="power")


def bets(members):
    """Each is on one runner, at a price that gains on every other one, so there are Kelly shares to find."""
    rule = {"when": "winner == n", "prize": f"{2 * members} * (0.8 + n % 2 * (0.3 + n / {10 * members}))"}
    wagers = {"on": {"each": {"n": f"1..{members}"}, "pays": [rule]}}
    game = {"round": f"winner = roll(d{2 * members})", "wagers": wagers}
    return partial(oddsmith.analyze, game, bet={f"on_{n}": 1 for n in range(1, members + 1)})


def options(count):
    """The player sees one die, and guesses the total of two."""
    script = f"""
seen = roll(d20)
guess = choose(range({count}))
miss = abs(guess - seen * {count // 20} - roll(d20))
"""
    return partial(oddsmith.analyze, {"round": script, "minimize": "miss", "measures": {"miss": "miss"}})


def strips(stops):
    game, rng = large_slots.machine(5, 3, 20, large_slots.WILD), random.Random(1)
    reels = game["equipment"]["base"]["reels"]
    reels[:] = [rng.choices(strip, k=stops) for strip in reels]
    return partial(oddsmith.analyze, game)


def log(lines):
    rng = random.Random(1)
    stakes = rng.choices([1, 2, 5, 10, 50], k=lines)
    rows = (f"{n},{stake},{5 * stake * (rng.randrange(6) == 0)}\n" for n, stake in enumerate(stakes))
    with Path("log.csv").open("w") as file:
        file.write("round,stake,payout\n")
        file.writelines(rows)
    return partial(oddsmith.audit, "die-stall", "log.csv")


def horizon(rounds):
    return partial(oddsmith.forecast, "roulette", wager="red", staking="paroli", bankroll=100, rounds=rounds)


TASKS = {
    "growing_risk": ("Risk, armies a side", 20, risk),
    "growing_board": ("Snakes and ladders, squares", 100, board),
    "growing_pity": ("Pity counter, pulls in one round", 1_000, pulls),
    "growing_state": ("Pity counter, states between rounds", 90, pity),
    "growing_prizes": ("A prize table, rows", 1_000, prizes),
    "growing_market": ("A market by the power method, prices", 150, market),
    "growing_bets": ("A set of bets with Kelly shares, members", 20, bets),
    "growing_options": ("A choice in each of 20 situations, options", 200, options),
    "growing_strips": ("A slot of 20 lines, stops on each reel", 100, strips),
    "growing_log": ("An audit, lines of CSV", 100_000, log),
    "growing_horizon": ("A forecast of Paroli from 100, rounds", 200, horizon),
}


def timed(name, size):
    _, usual, task = TASKS[name]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        task(max(usual // 10, 2))().to_dict()
        ask = task(int(size))
        start = time.process_time()
        ask().to_dict()
        return {"seconds": time.process_time() - start, "megabytes": peak_megabytes()}


def measure(name, repeats):
    """A row of the table, and whether all is well. Each size is run at most three times."""
    title, usual, _ = TASKS[name]
    cells, seconds = [title], []
    for size in (usual, 10 * usual):
        runs = [answer_of(sys.executable, __file__, name, size) for _ in range(min(repeats, 3))]
        seconds.append(statistics.median(run["seconds"] for run in runs))
        peak = max(run["megabytes"] for run in runs)
        cells.append(f"{size:,}: {seconds[-1]:.2f} s, {peak:.0f} MB")
    return [*cells, f"{seconds[1] / seconds[0]:.1f}"], peak < MOST_MEGABYTES


if __name__ == "__main__":
    print(json.dumps(timed(*sys.argv[1:])))
