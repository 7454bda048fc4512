"""What every page has around it."""

from collections.abc import Iterable

from nicegui import ui

from oddsmith.charts.palette import BLUE
from oddsmith.web.widgets.plain import Description, box, text

STYLE = "/style.css"
_PLACES = {"/": "Games", "/lessons": "Lessons", "/dice": "Dice"}
_SECONDS_TO_CONNECT = 60


async def framed(title: str, place: str) -> ui.element:
    """The room for a page's own content, once the browser has said which tab it is."""
    ui.add_head_html(f'<link rel="stylesheet" href="{STYLE}">')
    ui.page_title(title)
    ui.colors(primary=BLUE)
    with box("top", "nav"):
        ui.link("Oddsmith", "/").classes("brand")
        for address, name in _PLACES.items():
            ui.link(name, address).props("aria-current=page" if address == place else "")
    room = box("page")
    await ui.context.client.connected(_SECONDS_TO_CONNECT)
    return room


def missing(what: str) -> None:
    text(f"There is no such {what}", tag="h1")
    ui.link("See the games", "/")


def cards(each: Iterable[tuple[str, str, str]]) -> None:
    """From the address, title and description of each."""
    with box("cards"):
        for address, title, description in each:
            with ui.link(target=address).classes("card"):
                text(title, tag="h3")
                Description(description)
