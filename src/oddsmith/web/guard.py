"""Keeping other sites away from a server that can read and write the user's files."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

ADDRESS = "127.0.0.1"
HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
]
"""A page loads nothing from elsewhere, and no other page may frame it."""

_REFUSAL = "The workbench answers only its own pages. To open it, type its address into the browser."


@dataclass(frozen=True)
class Guard:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_own(Headers(scope=scope)):
            answer = self.app
        else:
            answer = PlainTextResponse(_REFUSAL, 403) if scope["type"] == "http" else WebSocketClose()
        await answer(scope, receive, send)


def is_own(headers: Headers) -> bool:
    """A foreign Host means that some site's name was pointed at this machine."""
    host = headers.get("host", "")
    return (
        host.partition(":")[0] in (ADDRESS, "localhost")
        and headers.get("origin") in (None, f"http://{host}")
        and headers.get("sec-fetch-site") in (None, "none", "same-origin")
    )
