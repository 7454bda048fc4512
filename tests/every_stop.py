"""Slot machines by visiting every stop, straight from the rules. It shares no code with the product.

A machine is a dict shaped like a section of `[equipment]`, with its strips as lists.
"""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import product


def wilds(machine):
    """{wild: multiplier}"""
    wild = machine.get("wild", {})
    return wild if isinstance(wild, dict) else {wild: 1}


def scatters(machine):
    scatter = machine.get("scatter", [])
    return scatter if isinstance(scatter, list) else [scatter]


def every_stop(machine):
    return product(*(range(len(strip)) for strip in machine["reels"]))


def screen_at(machine, stops):
    """What each reel shows, from the top."""
    return [
        [strip[(stop + row) % len(strip)] for row in range(machine["rows"])]
        for strip, stop in zip(machine["reels"], stops, strict=True)
    ]


def count(screen, symbol):
    return sum(cell == symbol for column in screen for cell in column)


def pay(machine, symbol, number):
    entries = {int(key): money for key, money in machine["pays"].get(symbol, {}).items()}
    reached = [key for key in entries if key <= number]
    return entries[max(reached)] if reached else 0


def stands_for(machine, cell, symbol):
    return cell == symbol or (cell in wilds(machine) and symbol not in wilds(machine))


def run_win(machine, symbol, run):
    multipliers = [wilds(machine)[cell] for cell in run if cell != symbol] or [1]
    combine = math.prod if machine.get("multipliers") == "product" else max
    return pay(machine, symbol, len(run)) * combine(multipliers)


def one_line_win(machine, symbols, cells):
    best = 0
    for symbol in symbols:
        length = 0
        while length < len(cells) and stands_for(machine, cells[length], symbol):
            length += 1
        if length:
            best = max(best, run_win(machine, symbol, cells[:length]))
    return best


def ways_win(machine, symbol, screen):
    stretch = []
    for column in screen:
        matching = [cell for cell in column if stands_for(machine, cell, symbol)]
        if not matching:
            break
        stretch.append(matching)
    return sum(run_win(machine, symbol, way) for way in product(*stretch))


def line_win(machine, screen):
    symbols = [symbol for symbol in machine["pays"] if symbol not in scatters(machine)]
    if machine["lines"] == "ways":
        return sum(ways_win(machine, symbol, screen) for symbol in symbols)
    lines = ([column[row - 1] for column, row in zip(screen, line, strict=True)] for line in machine["lines"])
    return sum(one_line_win(machine, symbols, cells) for cells in lines)


def scatter_win(machine, screen):
    return sum(pay(machine, symbol, count(screen, symbol)) for symbol in scatters(machine))


def win(machine, screen):
    return line_win(machine, screen) + scatter_win(machine, screen)


def screens_by(machine, figure):
    """{figure(screen): the number of screens}"""
    return Counter(figure(screen_at(machine, stops)) for stops in every_stop(machine))


def random_machine(seed, most_screens=300):
    """Lines or ways on 1 to 6 reels of 1 to 4 rows. Every symbol that it names is on some strip."""
    rng = random.Random(seed)
    width, rows, has_ways = rng.choice([1, 2, 3, 3, 4, 4, 5, 5, 6]), rng.randint(1, 4), rng.random() < 0.4
    rows = min(rows, 3) if has_ways and width > 4 else rows
    plain, wild, scatter = "ABCD"[: rng.randint(1, 4)], "WXY"[: rng.randint(0, 3)], "ST"[: rng.randint(0, 2)]
    lengths = [rng.randint(1, 9) for _ in range(width)]
    while math.prod(lengths) > most_screens:
        lengths[lengths.index(max(lengths))] -= 1
    strips = [
        rng.choices(2 * plain + scatter + "-" + ("" if has_ways and not reel else wild), k=length)
        for reel, length in enumerate(lengths)
    ]
    strips[0][0] = "A"
    shown = {symbol for strip in strips for symbol in strip}
    plain, wild, scatter = ([s for s in symbols if s in shown] for symbols in (plain, wild, scatter))
    lines = {tuple(rng.choices(range(1, rows + 1), k=width)) for _ in range(rng.randint(1, 12))}
    paying = plain + [symbol for symbol in wild if not has_ways and rng.random() < 0.6]
    machine = {
        "reels": strips,
        "rows": rows,
        "lines": "ways" if has_ways else [list(line) for line in sorted(lines)],
        "pays": {symbol: random_pays(rng, width) for symbol in paying + scatter},
    }
    if wild:
        machine["wild"] = {symbol: rng.choice([1, 1, 2, 3, Fraction(3, 2)]) for symbol in wild}
    if wild and rng.random() < 0.5:
        machine["multipliers"] = "product"
    return machine | ({"scatter": scatter} if scatter else {})


def random_pays(rng, width):
    """A longer run need not pay more."""
    counts = sorted(rng.sample(range(1, width + 1), rng.randint(1, min(width, 3))))
    return {str(n): rng.choice([0, 1, 2, 5, 10, 10, 25, 100, Fraction(1, 2), Fraction(7, 3)]) for n in counts}


def game_of(machine, script="screen = spin(base)\nwin = screen.win", **sections):
    """A game in which the machine is called `base`, and the script sets `win`."""
    wagers = {"spin": {"stake": 1, "pays": [{"when": "win > 0", "prize": "win"}]}}
    return {"round": script, "equipment": {"base": machine}, "wagers": wagers, **sections}


def random_game(seed, most_screens=300):
    return game_of(random_machine(seed, most_screens))
