"""The first page: games to open."""

from urllib.parse import quote

from nicegui import events, ui

from oddsmith.web.lessons import TOPICS
from oddsmith.web.pages import frame
from oddsmith.web.widgets.keeping import Draft, drafts
from oddsmith.web.widgets.plain import box, button, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.work.crew import crew
from oddsmith.web.work.shelf import Card, Shelf

_BYTES_IN_A_LETTER = 4
_CLASSICS = dict.fromkeys(["die-stall", "own-stall", *TOPICS])


async def page(shelf: Shelf) -> None:
    with await frame.framed("Oddsmith", "/"):
        text("Is it fair?", tag="h1")
        text("Open a game of chance, change its numbers or its rules, and see the exact answer at once.")
        row, progress, place = box("row-of"), Progress(), box()
        with row:
            _opener(shelf, progress)
            ui.link("New to this? Start with the lessons.", "/lessons")

    async def lay_out() -> None:
        own, bundled = await crew.run(shelf.cards)
        with place:
            _section(f"Your games, in {shelf.folder}", "/files", own)
            by_name = {card.key: card for card in bundled}
            _section("The classics", "/games", [by_name.pop(name) for name in _CLASSICS])
            _section("More games", "/games", list(by_name.values()))

    progress.start(lay_out)


def _section(heading: str, address: str, cards: list[Card]) -> None:
    if cards:
        text(heading, tag="h2")
        frame.cards((f"{address}/{quote(card.key)}", card.title, card.description) for card in cards)


def _opener(shelf: Shelf, progress: Progress) -> None:
    """A file from anywhere else comes as an upload, so it has no folder to read strips from."""

    def uploaded(event: events.UploadEventArguments) -> None:
        async def show() -> None:
            saved = await crew.run(shelf.text_of, await event.file.read(), name := event.file.name)
            drafts()[f"/uploads/{name}"] = Draft.of(saved)
            ui.navigate.to(f"/uploads/{quote(name)}")

        upload.reset()
        progress.start(show)

    most = _BYTES_IN_A_LETTER * shelf.limits.file_size
    upload = ui.upload(auto_upload=True, max_file_size=most, on_upload=uploaded).classes("hidden")
    upload.on_rejected(lambda: progress.refuse("That file is past the limit on the size of a game."))
    pick = f"() => getHtmlElement({upload.id}).querySelector('input').click()"
    button("Open a file…", lambda: None, is_main=True).on("click", js_handler=pick)
