"""The command `report`: its options, passed on to `oddsmith.report`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import oddsmith
from oddsmith.cli import showing, terminal
from oddsmith.cli.options import (
    FOR_PEOPLE,
    Bets,
    Force,
    Fresh,
    GameName,
    Output,
    RaisedLimits,
    Settings,
    StrategyName,
    Wagers,
    loaded,
)
from oddsmith.cli.progress import progress
from oddsmith.presentation.document import Note
from oddsmith.questions.report.results import TABLES


def run(
    game: GameName,
    /,
    *,
    out: Annotated[Path | None, Parameter(help="The file to write: .html or .xlsx.")] = None,
    force: Force = False,
    rounds: Annotated[
        str | None, Parameter(help="How many to simulate: 1e6, or 1e7 if the game cannot be counted.")
    ] = None,
    seed: Annotated[str | None, Parameter(help="A whole number that fixes every draw.")] = None,
    min_rtp: Annotated[str | None, Parameter(help="The least RTP that is allowed, such as 85%.")] = None,
    max_top_odds: Annotated[
        str | None, Parameter(help="The top award may be no rarer than 1 in this many, such as 5e7.")
    ] = None,
    settings: Settings = (),
    strategy: StrategyName = None,
    fresh: Fresh = False,
    wager: Wagers = (),
    bet: Bets = (),
    limit: RaisedLimits = (),
    output: Output = FOR_PEOPLE,
) -> int:
    output.check(TABLES)
    with showing.unsaved_results(output), progress():
        result = oddsmith.report(
            loaded(game, settings, limit, strategy, fresh),
            out=out,
            force=force,
            wager=wager,
            bet=bet,
            rounds=rounds,
            seed=seed,
            min_rtp=min_rtp,
            max_top_odds=max_top_odds,
        )
    showing.show(result, output)
    if output == FOR_PEOPLE:
        where = (
            f"The PAR sheet is in {out}." if out else "For the whole sheet, add --out par.html or par.xlsx."
        )
        terminal.show_sheet([Note(where)])
    return 0 if result.passed else 1
