"""The command `dice`: its options, passed on to `oddsmith.dice`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import oddsmith
from oddsmith.cli import showing
from oddsmith.cli.options import (
    FOR_PEOPLE,
    NO_CHART,
    Drawing,
    Exact,
    Force,
    OutOf,
    Output,
    RaisedLimits,
    limits_of,
)
from oddsmith.cli.progress import progress
from oddsmith.questions.analyze import answer


def run(
    *notation: Annotated[str, Parameter(help="Such as 3d6, 4d6kh3, 3d6! or 6d6>=5.")],
    out: Annotated[Path | None, Parameter(help="Save the dice as a game file.")] = None,
    force: Force = False,
    out_of: OutOf = None,
    exact: Exact = False,
    limit: RaisedLimits = (),
    drawing: Drawing = NO_CHART,
    output: Output = FOR_PEOPLE,
) -> None:
    output.check(answer.TABLES)
    drawing.check(answer.CHARTS)
    with showing.unsaved_results(output), progress():
        result = oddsmith.dice(
            *notation, out=out, force=force, out_of=out_of, exact=exact, limits=limits_of(limit)
        )
    showing.show(result, output, drawing)
