"""The command `serve`."""

from typing import Annotated

from cyclopts import Parameter

from oddsmith.cli.options import RaisedLimits, limits_of


def run(
    game: Annotated[str | None, Parameter(help="A game file, or a bundled game, to open at once.")] = None,
    /,
    *,
    port: Annotated[int, Parameter(help="8642 unless given. With 0, any free one.")] = 8642,
    no_browser: Annotated[bool, Parameter(help="Only print the address.")] = False,
    limit: RaisedLimits = (),
) -> None:
    from oddsmith.web import server

    def announce(address: str) -> None:
        print(f"The workbench is at {address}\nCtrl-C stops it.", flush=True)

    server.serve(game, port, limits_of(limit), not no_browser, announce)
