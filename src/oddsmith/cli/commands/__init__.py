"""The commands, each with its help. A command is the `run` of the module of its name.

Only the one that is run is imported, so that the program starts quickly.
"""

HELP = {
    "analyze": (
        "Say whether a game is fair, and show the working.\n\n"
        "Charts: exactly, at_least, at_most, grid. Tables: wagers, pays, parts, measures, distribution.\n"
        "A game with reels also has the tables slots, bands, reels, symbols and wins."
    ),
    "dice": (
        "Give the chance of each total of some dice.\n\n"
        "Charts: exactly, at_least, at_most, grid. Tables: measures, distribution."
    ),
    "forecast": (
        "Say what happens to the players and the house over many rounds.\n\n"
        "Chart: distribution. Tables: figures, quantiles, distribution."
    ),
    "simulate": (
        "Play many rounds, and set what happens beside the exact figures.\n\n"
        "Ctrl-C reports the rounds so far.\n"
        "Charts: paths, average, histogram, house.\n"
        "Tables: wagers, pays, parts, measures, distribution, figures, quantiles, paths."
    ),
    "sweep": (
        "Give one figure over a range of one or two params, rounds, players or bankrolls.\n\n"
        "Charts: lines, surface, heatmap. Table: rows."
    ),
    "compare": "Set wagers side by side, by average and by risk.\n\nTable: wagers.",
    "solve": (
        "Find the prize, price or weight that makes a game fair, or the bankroll that makes it safe.\n\n"
        "Table: nearby."
    ),
    "calibrate": (
        "Say what odds the house can afford, allowing for swings of luck.\n\n"
        "Chart: bell. Tables: wagers, sigma."
    ),
    "design": (
        "Find the nearest pay table that meets an RTP, a cap on volatility and your conditions.\n\n"
        "Tables: changes, pays."
    ),
    "audit": (
        "Say whether recorded play agrees with the game.\n\n"
        "The exit status is 1 if it does not.\n"
        "Tables: figures, prizes, impossible, finer."
    ),
    "report": (
        "Write the PAR sheet, as a page that prints or a workbook with live formulas.\n\n"
        "The exit status is 1 if the simulation disagrees, or if a requirement is not shown to be met.\n"
        "Tables: wagers, confidence, ruin, checks, requirements."
    ),
    "serve": "Open the workbench and its lessons in a browser.\n\nIt listens on this machine only.",
    "games": "List the bundled games.",
    "new": (
        "Start a game file from a bundled game, or from another file.\n\nIts strips are copied beside it."
    ),
}
