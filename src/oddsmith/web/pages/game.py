"""The page of one game."""

from functools import partial
from pathlib import Path

from nicegui import ui

from oddsmith.web.pages import frame
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.controls import Controls
from oddsmith.web.widgets.editor import Editor
from oddsmith.web.widgets.keeping import Draft, Keeping, drafts
from oddsmith.web.widgets.many_rounds import ManyRounds
from oddsmith.web.widgets.one_round import Verdict, Working, wager_choice
from oddsmith.web.widgets.panels import tabbed
from oddsmith.web.widgets.plain import Description, box, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.widgets.table import Table
from oddsmith.web.work.crew import RefusedError, crew
from oddsmith.web.work.shelf import Shelf
from oddsmith.web.work.sources import Outline, Source


async def of_file(shelf: Shelf, path: Path | None, name: str, *, is_own: bool) -> None:
    with await frame.framed(name, "/"):
        if path is None:
            return frame.missing("game")
        if not (draft := drafts().get(address := _address())) or not draft.is_edited:
            try:
                draft = drafts()[address] = Draft.of(await crew.run(shelf.text_of, path, name))
            except RefusedError as refusal:
                return Progress().refuse(str(refusal))
        return _lay_out(shelf, draft, name, path.parent, path if is_own else None)


async def of_upload(shelf: Shelf, name: str) -> None:
    with await frame.framed(name, "/"):
        if draft := drafts().get(_address()):
            _lay_out(shelf, draft, name, None, None)
        else:
            frame.missing("game in this tab")


def _address() -> str:
    return str(ui.context.client.request.scope["path"])


def _lay_out(shelf: Shelf, draft: Draft, name: str, folder: Path | None, own_file: Path | None) -> None:
    with box("heading") as heading, box():
        title, description = text(name, tag="h1"), Description()
    with box("bench"):
        with box("banner"):
            bench = Bench(Source(name, draft.text, folder, shelf.limits, ui.context.client.id))
            verdict = Verdict(bench)
        with heading:
            keeping = Keeping(bench, draft, shelf, own_file)
        with box("inputs", "section"):
            wager_choice(bench)
            inputs = tabbed(
                {"Numbers": partial(Controls, bench), "Game file": partial(Editor, bench, keeping.save)}
            )
        with box("outputs", "section"):
            working = partial(Working, bench, verdict)
            tabbed(
                {
                    "One round": working,
                    "Play": partial(Table, bench),
                    "Many rounds": partial(ManyRounds, bench),
                }
            )

    def introduce(outline: Outline) -> None:
        title.text = outline.name
        description.show(outline.description)

    def open_for_mending() -> None:
        if bench.outline is None:
            inputs.value = "Game file"

    bench.changed.subscribe(introduce)
    bench.refused.subscribe(open_for_mending)
