"""The command `serve`."""

from typing import Annotated

from cyclopts import Parameter

from oddsmith.cli.options import RaisedLimits, limits_of
from oddsmith.errors import UsageError


def run(
    game: Annotated[str | None, Parameter(help="A game file, or a bundled game, to open at once.")] = None,
    /,
    *,
    port: Annotated[int, Parameter(help="8642 unless given. With 0, any free one.")] = 8642,
    for_a_class: Annotated[
        bool, Parameter(name="--class", help="Let pupils on the local network in.")
    ] = False,
    host: Annotated[
        str | None, Parameter(help="The address at which the class reaches this machine.")
    ] = None,
    no_browser: Annotated[bool, Parameter(help="Only print the address.")] = False,
    limit: RaisedLimits = (),
) -> None:
    from oddsmith.web import server

    def announce(addresses: server.Addresses) -> None:
        print(f"The workbench is at {addresses.owner}")
        if addresses.pupils:
            import segno

            print(f"Pupils join at {addresses.pupils}")
            segno.make(addresses.pupils).terminal(compact=True, border=2)
        if port == 0:
            print("A browser keeps drafts for each port. To find these again, give the same one with --port.")
        print("Ctrl-C stops it.", flush=True)

    if host is not None and not for_a_class:
        raise UsageError("--host is for a class", "Add --class. Without it, only this machine is let in.")
    class_host = (host or server.local_network()) if for_a_class else None
    server.serve(
        game, port, limits_of(limit), class_host=class_host, browse=not no_browser, announce=announce
    )
