"""The command `audit`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import oddsmith
from oddsmith.analysis.audits import results
from oddsmith.cli import showing
from oddsmith.cli.options import (
    FOR_PEOPLE,
    GameName,
    Output,
    RaisedLimits,
    Reading,
    Settings,
    loaded,
)
from oddsmith.cli.progress import progress

_AS_USUAL = Reading()


def run(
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
    output.check(results.TABLES)
    with progress():
        result = oddsmith.audit(
            loaded(game, settings, limit), *log, wager=wager, confidence=confidence, **vars(reading)
        )
    showing.show(result, output)
    return int(result.verdict == "inconsistent")
