"""The commands that set the odds. Each docstring is the command's help."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import oddsmith
from oddsmith.cli import showing, terminal
from oddsmith.cli.options import (
    AS_IN_THE_FILE,
    FOR_PEOPLE,
    NO_CHART,
    Drawing,
    GameName,
    Output,
    Playing,
    RaisedLimits,
    Settings,
    Wagers,
    loaded,
)
from oddsmith.pricing.calibrating import results as calibrations
from oddsmith.pricing.designing import results as designs
from oddsmith.pricing.solving import results as solutions


def solve(
    game: GameName,
    param: Annotated[
        str, Parameter(help="The param to find. With --until, also rounds, players or bankroll.")
    ],
    /,
    *,
    edge: Annotated[
        str | None, Parameter(help="The house edge to give, such as 5%. Fair unless given.")
    ] = None,
    until: Annotated[
        str | None, Parameter(help='Find the least whole value that meets this: "player.p_ruin <= 1%".')
    ] = None,
    settings: Settings = (),
    play: Playing = AS_IN_THE_FILE,
    limit: RaisedLimits = (),
    output: Output = FOR_PEOPLE,
) -> None:
    """Find the prize, price or weight that makes a game fair, or the bankroll that makes it safe.

    Table: nearby.
    """
    output.check(solutions.TABLES)
    with terminal.progress():
        result = oddsmith.solve(loaded(game, settings, limit), param, edge=edge, until=until, **vars(play))
    showing.show(result, output)


def calibrate(
    game: GameName,
    /,
    *,
    rounds: Annotated[str, Parameter(help="How many rounds the house plays: 1,000 unless given.")] = "1000",
    risk: Annotated[
        str, Parameter(help="Its chance of being behind after them: 2.5% unless given.")
    ] = "2.5%",
    settings: Settings = (),
    wager: Wagers = (),
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> None:
    """Say what odds the house can afford, allowing for swings of luck.

    Chart: bell. Tables: wagers, sigma.
    """
    output.check(calibrations.TABLES)
    drawing.check(calibrations.CHARTS)
    with terminal.progress():
        result = oddsmith.calibrate(loaded(game, settings, limit), rounds=rounds, risk=risk, wager=wager)
    showing.show(result, output, drawing)


def design(
    game: GameName,
    /,
    *,
    free: Annotated[
        tuple[str, ...], Parameter(help="The params that may change: a,b,c. A table frees all its entries.")
    ],
    rtp: Annotated[str, Parameter(help="The return to player to reach, such as 96%..97%.")],
    step: Annotated[str, Parameter(help="Pays are multiples of this: 1 unless given.")] = "1",
    max_sd: Annotated[str | None, Parameter(help="The most standard deviation per unit staked.")] = None,
    require: Annotated[
        tuple[str, ...], Parameter(help='A condition on the params, such as "one <= two". Repeats.')
    ] = (),
    time_limit: Annotated[str, Parameter(help="Seconds to search for: 30 unless given.")] = "30",
    out: Annotated[Path | None, Parameter(help="Save the game with its new table.")] = None,
    settings: Settings = (),
    wager: Annotated[tuple[str, ...], Parameter(help="The wager whose pays these are.")] = (),
    limit: RaisedLimits = (),
    output: Output = FOR_PEOPLE,
) -> None:
    """Find the nearest pay table that meets a return to player, a cap on volatility and your conditions.

    Tables: changes, pays.
    """
    output.check(designs.TABLES)
    with terminal.progress(), terminal.hushed():
        result = oddsmith.design(
            loaded(game, settings, limit),
            free=free,
            rtp=rtp,
            step=step,
            max_sd=max_sd,
            require=require,
            wager=wager,
            time_limit=time_limit,
            out=out,
        )
    showing.show(result, output)
