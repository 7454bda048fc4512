"""The commands that ask about a game as it is. Each docstring is the command's help."""

import shlex
import tomllib
from pathlib import Path
from textwrap import shorten
from typing import Annotated

from cyclopts import Parameter

import oddsmith
from oddsmith import catalog
from oddsmith.analysis import one_round
from oddsmith.analysis.audits import results as audits
from oddsmith.analysis.comparisons import results as comparisons
from oddsmith.analysis.forecasts import results as forecasts
from oddsmith.analysis.sheets import Grid, Note
from oddsmith.analysis.simulations import results as simulations
from oddsmith.analysis.sweeps import results as sweeps
from oddsmith.cli import showing, terminal
from oddsmith.cli.options import (
    AS_IN_THE_FILE,
    FOR_PEOPLE,
    NO_CHART,
    Drawing,
    Exact,
    GameName,
    Json,
    OutOf,
    Output,
    Playing,
    RaisedLimits,
    Reading,
    Running,
    Settings,
    Wagers,
    limits_of,
    loaded,
)
from oddsmith.language import document, editing

MISTAKE, INTERRUPTED = 2, 130

_ONCE_HERE, _AS_USUAL = Running(), Reading()


def analyze(
    game: GameName,
    /,
    *,
    settings: Settings = (),
    wager: Wagers = (),
    out_of: OutOf = None,
    exact: Exact = False,
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> None:
    """Say whether a game is fair, and show the working.

    Charts: exactly, at_least, at_most, grid. Tables: wagers, pays, parts, measures, distribution.
    A game with reels also has the tables slots, bands, reels, symbols and wins.
    """
    output.check(one_round.ALL_TABLES)
    drawing.check(one_round.CHARTS)
    with terminal.progress():
        result = oddsmith.analyze(loaded(game, settings, limit), wager=wager, out_of=out_of, exact=exact)
    showing.show(result, output, drawing)


def dice(
    *notation: Annotated[str, Parameter(help="Such as 3d6, 4d6kh3, 3d6! or 6d6>=5.")],
    out: Annotated[Path | None, Parameter(help="Save the dice as a game file.")] = None,
    out_of: OutOf = None,
    exact: Exact = False,
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> None:
    """Give the chance of each total of some dice.

    Charts: exactly, at_least, at_most, grid. Tables: measures, distribution.
    """
    output.check(one_round.TABLES)
    drawing.check(one_round.CHARTS)
    with terminal.progress():
        result = oddsmith.dice(*notation, out=out, out_of=out_of, exact=exact, limits=limits_of(limit))
    showing.show(result, output, drawing)


def forecast(
    game: GameName,
    /,
    *,
    settings: Settings = (),
    play: Playing = AS_IN_THE_FILE,
    exact: Annotated[bool, Parameter(help="Give the player's figures as fractions too.")] = False,
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> None:
    """Say what happens to the players and the house over many rounds.

    Chart: distribution. Tables: figures, quantiles, distribution.
    """
    output.check(forecasts.TABLES)
    drawing.check(forecasts.CHARTS)
    with terminal.progress():
        result = oddsmith.forecast(loaded(game, settings, limit), **vars(play), exact=exact)
    showing.show(result, output, drawing)


def simulate(
    game: GameName,
    /,
    *,
    settings: Settings = (),
    play: Playing = AS_IN_THE_FILE,
    running: Running = _ONCE_HERE,
    exact: Annotated[bool, Parameter(help="Give the observed figures as fractions too.")] = False,
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> int:
    """Play many rounds, and set what happens beside the exact figures. Ctrl-C reports the rounds so far.

    Charts: paths, average, histogram, house.
    Tables: wagers, pays, parts, measures, distribution, figures, quantiles, paths.
    """
    output.check(simulations.TABLES)
    drawing.check(simulations.CHARTS)
    with terminal.progress():
        if not (played := loaded(game, settings, limit)).wagers and (drawing.plot or output.csv == "paths"):
            raise simulations.no_players()
        result = oddsmith.simulate(played, **vars(play), **vars(running), exact=exact)
    try:
        showing.draw(result, drawing)
    except oddsmith.OddsmithError:
        showing.print_result(result, output)  # A long run is not lost for want of its chart.
        raise
    showing.print_result(result, output, drawing.plot)
    return MISTAKE if result._has_failed else INTERRUPTED * result.partial


def sweep(
    game: GameName,
    /,
    *,
    vary: Annotated[
        tuple[str, ...],
        Parameter(help="A name and its values: win=1.1..2:10, dice=1..6 or lose=0.1,0.5. Once or twice."),
    ],
    show: Annotated[
        str, Parameter(help="A figure of analyze or forecast, such as house_edge or player.p_ahead.")
    ],
    settings: Settings = (),
    play: Playing = AS_IN_THE_FILE,
    exact: Exact = False,
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> None:
    """Give one figure over a range of one or two params, rounds, players or bankrolls.

    Charts: lines, surface, heatmap. Table: rows.
    """
    output.check(sweeps.TABLES)
    drawing.check(sweeps.CHARTS)
    sweeps.check_chart(drawing.chart, len(vary))
    with terminal.progress():
        result = oddsmith.sweep(
            loaded(game, settings, limit), vary=vary, show=show, **vars(play), exact=exact
        )
    showing.show(result, output, drawing)


def compare(
    game: GameName,
    /,
    *,
    wealth: Annotated[
        str | None, Parameter(help="All that the chooser has, with whatever can be lost.")
    ] = None,
    settings: Settings = (),
    wager: Wagers = (),
    limit: RaisedLimits = (),
    output: Output = FOR_PEOPLE,
) -> None:
    """Set wagers side by side, by average and by risk.

    Table: wagers.
    """
    output.check(comparisons.TABLES)
    with terminal.progress():
        result = oddsmith.compare(loaded(game, settings, limit), wealth=wealth, wager=wager)
    showing.show(result, output)


def audit(
    game: GameName,
    /,
    *log: Annotated[Path, Parameter(help="A CSV or .xlsx file with a stake and a payout for each round.")],
    settings: Settings = (),
    wager: Annotated[tuple[str, ...], Parameter(help="The wager that was played.")] = (),
    confidence: Annotated[str, Parameter(help="How surely an honest log passes: 95% unless given.")] = "0.95",
    reading: Reading = _AS_USUAL,
    limit: RaisedLimits = (),
    output: Output = FOR_PEOPLE,
) -> int:
    """Say whether recorded play agrees with the game. The exit status is 1 if it does not.

    Tables: figures, prizes, impossible, finer.
    """
    output.check(audits.TABLES)
    with terminal.progress():
        result = oddsmith.audit(
            loaded(game, settings, limit), *log, wager=wager, confidence=confidence, **vars(reading)
        )
    showing.show(result, output)
    return int(result.verdict == "inconsistent")


def games(*, output: Output = FOR_PEOPLE) -> None:
    """List the bundled games."""
    output.check(["games"])
    written = {name: tomllib.loads(path.read_text("utf-8")) for name, path in catalog.bundled().items()}
    rows = [
        {"name": name, "title": file["name"], "description": " ".join(file["description"].split())}
        for name, file in written.items()
    ]
    if output.json:
        terminal.show_json({"games": rows})
    elif output.csv:
        terminal.show_csv(rows)
    else:
        lines = [
            (row["name"], row["title"], shorten(row["description"], 56, placeholder=" ...")) for row in rows
        ]
        advice = "Try `oddsmith analyze NAME`, or copy one with `oddsmith new FILE --like NAME`."
        terminal.show_sheet([Grid(["Name", "Game", "About"], lines, "<<<"), Note(advice)])


def new(
    file: Annotated[Path, Parameter(help="The file to make. It must not exist yet.")],
    /,
    *,
    like: Annotated[str, Parameter(help="The game to copy.")] = "chuck-a-luck",
    json: Json = False,
) -> None:
    """Start a game file from a bundled game, or from another file. Files of strips are copied beside it."""
    editing.copy(document.read(*catalog.find(like)), file)
    if json:
        terminal.show_json({"file": str(file), "like": like})
    else:
        command = f"oddsmith analyze {shlex.quote(str(file))}"
        terminal.show_sheet([Note(f"Wrote {file}, a copy of {like}. Edit it, then run `{command}`.")])
