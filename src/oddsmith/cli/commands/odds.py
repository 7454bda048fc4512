"""The command `odds`: its options, passed on to `oddsmith.odds`."""

from typing import Annotated

from cyclopts import Parameter

import oddsmith
from oddsmith.cli import showing
from oddsmith.cli.options import FOR_PEOPLE, Output, RaisedLimits, limits_of
from oddsmith.questions.odds import results


def run(
    *prices: Annotated[str, Parameter(help="Every outcome with its price: home=2.10 draw=12/5 away=+260.")],
    chance: Annotated[
        tuple[str, ...],
        Parameter(help="Your own chance of an outcome, for its edge and Kelly share: home=50%. Repeats."),
    ] = (),
    method: Annotated[
        str, Parameter(help="How the margin is taken out: proportional, unless you give power.")
    ] = "proportional",
    limit: RaisedLimits = (),
    output: Output = FOR_PEOPLE,
) -> None:
    output.check(results.TABLES)
    showing.show(
        oddsmith.odds(prices, chances=chance or None, method=method, limits=limits_of(limit)), output
    )
