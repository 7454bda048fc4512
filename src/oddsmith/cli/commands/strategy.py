"""The command `strategy`: its options, passed on to `oddsmith.strategy`."""

from typing import Annotated

from cyclopts import Parameter

import oddsmith
from oddsmith.cli import showing
from oddsmith.cli.options import (
    FOR_PEOPLE,
    NO_CHART,
    Drawing,
    Fresh,
    GameName,
    Output,
    RaisedLimits,
    Settings,
    StrategyName,
    loaded,
)
from oddsmith.cli.progress import progress
from oddsmith.questions.strategy import results


def run(
    game: GameName,
    /,
    *,
    after: Annotated[
        tuple[str, ...],
        Parameter(help="The next thing that the player saw or chose, as in 'Ts 2h' or hit. Repeats."),
    ] = (),
    by: Annotated[
        tuple[str, ...],
        Parameter(
            help="What to sort the chart by: 'total(hand)', or 'points = total(hand)'. Up to three times."
        ),
    ] = (),
    choice: Annotated[str | None, Parameter(help="The name of the choice, if there are several.")] = None,
    settings: Settings = (),
    strategy: StrategyName = None,
    fresh: Fresh = False,
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> None:
    output.check(results.TABLES)
    with progress():
        drawing.check(results.CHARTS, played := loaded(game, settings, limit, strategy, fresh))
        result = oddsmith.strategy(played, after=after, by=by, choice=choice)
    showing.show(result, output, drawing)
