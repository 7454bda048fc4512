"""Which page is at which address."""

from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI
from nicegui import app, ui

from oddsmith import catalog
from oddsmith.web.pages import dice, frame, gallery, game, lesson
from oddsmith.web.work.shelf import Shelf

_HERE = Path(__file__).parent
_SECONDS_TO_RECONNECT = 15


def built(shelf: Shelf, started: Callable[[], None]) -> FastAPI:
    @ui.page("/")
    async def games() -> None:
        await gallery.page(shelf)

    @ui.page("/games/{name}")
    async def bundled_game(name: str) -> None:
        await game.of_file(shelf, catalog.bundled().get(name), f"{name}.toml", is_own=False)

    @ui.page("/files/{name:path}")
    async def own_game(name: str) -> None:
        await game.of_file(shelf, shelf.own().get(name), name, is_own=True)

    @ui.page("/uploads/{name}")
    async def uploaded_game(name: str) -> None:
        await game.of_upload(shelf, name)

    @ui.page("/lessons")
    async def lessons() -> None:
        await lesson.contents()

    @ui.page("/lessons/{name}")
    async def one_lesson(name: str) -> None:
        await lesson.page(shelf, name)

    @ui.page("/dice")
    async def dice_box() -> None:
        await dice.page(shelf.limits)

    async def nowhere() -> None:
        with await frame.framed("Oddsmith", ""):
            frame.missing("page")

    app.add_static_file(local_file=_HERE / "style.css", url_path=frame.STYLE, max_cache_age=0)
    app.on_startup(started)
    ui.run_with(
        site := FastAPI(openapi_url=None),
        root=nowhere,
        title="Oddsmith",
        favicon=(_HERE / "icon.svg").read_text("utf-8"),
        dark=None,
        language="en-US",
        tailwind=False,
        reconnect_timeout=_SECONDS_TO_RECONNECT,
        message_history_length=50,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return site
