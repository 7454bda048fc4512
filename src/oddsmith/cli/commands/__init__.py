"""The commands, each with its help. A command is the function `run` in the module of its name.

Only the one that is run is imported, so that the program starts quickly.
"""

from typing import NamedTuple


class Command(NamedTuple):
    """What `--help` says of a command, with the names that its `--chart` and `--csv` take."""

    summary: str
    details: str = ""
    charts: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    @property
    def help(self) -> str:
        lists = {"Charts": self.charts, "Tables": self.tables}
        lines = [f"{heading}: {', '.join(names)}." for heading, names in lists.items() if names]
        return "\n".join([self.summary, "", *lines, self.details]).strip()


COMMANDS = {
    "analyze": Command(
        "Say whether a game is fair, and show the working.",
        "A game with reels also has the tables slots, bands, reels, symbols and wins.",
        charts=("exactly", "at_least", "at_most", "grid"),
        tables=("wagers", "pays", "parts", "measures", "distribution", "bets", "removal"),
    ),
    "dice": Command(
        "Give the chance of each total of some dice.",
        charts=("exactly", "at_least", "at_most", "grid"),
        tables=("measures", "distribution"),
    ),
    "odds": Command(
        "Give a bookmaker's margin on a market, and the fair chances.",
        "A price with a sign is American, one with a slash is fractional, and any other is decimal.",
        tables=("outcomes", "figures"),
    ),
    "strategy": Command(
        "Give the chart of the best play, or what each option is worth in one spot.",
        charts=("options",),
        tables=("options", "cells"),
    ),
    "forecast": Command(
        "Say what happens to the players and the house over many rounds.",
        charts=("distribution", "tracks"),
        tables=("figures", "quantiles", "distribution", "tracks"),
    ),
    "simulate": Command(
        "Play many rounds, and set what happens beside the exact figures.",
        "Ctrl-C reports the rounds so far.",
        charts=("paths", "average", "histogram", "house", "tracks"),
        tables=(
            *("wagers", "pays", "parts", "measures", "distribution"),
            *("figures", "quantiles", "paths", "tracks"),
        ),
    ),
    "sweep": Command(
        "Give one figure over a range of one or two params, rounds, players or bankrolls.",
        charts=("lines", "surface", "heatmap"),
        tables=("rows",),
    ),
    "compare": Command("Set wagers side by side, by average and by risk.", tables=("wagers",)),
    "solve": Command(
        "Find the prize, price or weight that makes a game fair, or the bankroll that makes it safe.",
        tables=("nearby",),
    ),
    "calibrate": Command(
        "Say what odds the house can afford, allowing for swings of luck.",
        charts=("bell",),
        tables=("wagers", "sigma"),
    ),
    "design": Command(
        "Find the nearest pay table, or strips, to meet an RTP and your other aims.",
        "The exit status is 1 if no strips meet them, and the nearest are given.",
        tables=("changes", "pays", "aims", "strips"),
    ),
    "audit": Command(
        "Say whether recorded play agrees with the game.",
        "The exit status is 1 if it does not.",
        tables=("figures", "prizes", "impossible", "finer"),
    ),
    "report": Command(
        "Write the PAR sheet, as a page that prints or a workbook with live formulas.",
        "The exit status is 1 if the simulation disagrees, or if a requirement is not shown to be met.",
        tables=("wagers", "confidence", "ruin", "checks", "requirements", "features"),
    ),
    "serve": Command(
        "Open the workbench and its lessons in a browser.",
        "Only this machine is let in, unless you give --class.",
    ),
    "games": Command("List the bundled games."),
    "new": Command(
        "Start a game file from a bundled game, or from another file.",
        "Its strips and tables are copied beside it.",
    ),
}
