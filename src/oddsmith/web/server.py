"""Starting the workbench."""

import errno
import os
import socket
import webbrowser
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from oddsmith import catalog
from oddsmith.errors import UsageError
from oddsmith.limits import Limits
from oddsmith.web.work.crew import crew
from oddsmith.web.work.shelf import Shelf

_LAST_PORT = 65_535


def serve(game: str | None, port: int, limits: Limits, browse: bool, announce: Callable[[str], None]) -> None:
    """Run until Ctrl-C. `announce` is given the address once pages can be asked for."""
    if find_spec("nicegui") is None:
        raise UsageError(
            'the workbench needs the extra "web": run pip install ".[web]" in Oddsmith\'s folder.'
        )
    shelf, page = _opening(game, limits)

    import uvicorn

    from oddsmith.web import guard, site

    with _listening(guard.ADDRESS, port) as listener:
        address = f"http://{guard.ADDRESS}:{listener.getsockname()[1]}{page}"

        def started() -> None:
            announce(address)
            if browse:
                Thread(target=webbrowser.open, args=[address], daemon=True).start()

        app = guard.Guard(site.built(shelf, started))
        settings = uvicorn.Config(
            app, headers=guard.HEADERS, log_level="warning", timeout_graceful_shutdown=2
        )
        try:
            uvicorn.Server(settings).run([listener])
        finally:
            crew.dismiss()


def _opening(game: str | None, limits: Limits) -> tuple[Shelf, str]:
    """The user's games, and the first page."""
    if game is None:
        return Shelf(Path.cwd(), None, limits), "/"
    path = catalog.find(game)[0].absolute()
    if path == catalog.bundled().get(game):
        return Shelf(Path.cwd(), None, limits), f"/games/{game}"
    return Shelf(path.parent, path, limits), f"/files/{quote(path.name)}"


def _listening(address: str, port: int) -> socket.socket:
    if not 0 <= port <= _LAST_PORT:
        raise UsageError(f"the port must be from 0 to {_LAST_PORT}, not {port}")
    try:
        return socket.create_server((address, port))
    except OSError as error:
        why = (
            "is busy"
            if error.errno == errno.EADDRINUSE
            else f"is closed to you ({os.strerror(error.errno or 0)})"
        )
        raise UsageError(
            f"port {port} {why}: choose another with --port, or any free one with --port 0."
        ) from None
