"""Keeping a user's edits: through a reload, in a file, or as a download."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from nicegui import app, ui

from oddsmith import files
from oddsmith.language.document import plain_text
from oddsmith.language.editing import saved_like
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.plain import FIELD, box, button, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.work import questions, shelf
from oddsmith.web.work.crew import crew
from oddsmith.web.work.shelf import Shelf


@dataclass
class Draft:
    """A game that one tab has open."""

    saved: str
    """Its file, as that was when it was opened or last saved."""
    text: str

    @classmethod
    def of(cls, saved: str) -> Draft:
        return cls(saved, plain_text(saved))

    @property
    def is_edited(self) -> bool:
        return self.text != plain_text(self.saved)


def drafts() -> dict[str, Draft]:
    """This tab's, by the address of their pages. They last as long as the workbench runs."""
    return app.storage.tab


class Keeping(ui.element):
    def __init__(self, bench: Bench, draft: Draft, own_shelf: Shelf, path: Path | None) -> None:
        """`path` is the game's file, if that is the user's own."""
        super().__init__()
        self._bench, self._draft, self._shelf, self._path = bench, draft, own_shelf, path
        self._name = PurePosixPath(bench.source.name).name
        with self.classes("keeping"):
            with box("row-of"):
                button("Save" if path else "Save as…", self.save)
                button("Download", self._download)
                with button("PAR sheet", lambda: None), ui.menu():
                    for label, suffix in (("Page (.html)", ".html"), ("Workbook (.xlsx)", ".xlsx")):
                        ui.menu_item(label, partial(self._report, suffix))
                self._discard = button("Discard edits", lambda: self._progress.start(self._revert))
                self._state = text(classes="aside").props("role=status")
            self._progress = Progress()
        bench.edited.subscribe(self._remember)
        self._remember()

    def save(self) -> None:
        self._progress.start(self._save_here if self._path else self._save_as)

    def _remember(self) -> None:
        self._draft.text = self._bench.source.text
        self._discard.visible = self._draft.is_edited
        self._state.text = "Not saved" * self._draft.is_edited

    def _content(self) -> bytes:
        return saved_like(self._draft.saved, self._bench.source.text).encode()

    async def _download(self) -> None:
        await self._bench.caught_up()
        ui.download.content(self._content(), self._name)

    async def _save_here(self) -> None:
        if not (path := self._path):
            return
        is_as_opened = not path.exists() or files.holds(path, self._draft.saved.encode())
        if is_as_opened or await _agreed(
            f"{self._name} was changed elsewhere since it was opened.", "Replace it"
        ):
            self._draft.saved = await self._write(path)
            self._remember()
            self._state.text = self._state.text or "Saved"

    async def _save_as(self) -> None:
        if (name := await _asked_name(self._name, self._shelf.folder)) is None:
            return
        path = self._shelf.place_for(name.strip())
        if not path.exists() or await _agreed(f"{path.name} already exists.", "Replace it"):
            await self._write(path)
            self._draft.text = plain_text(self._draft.saved)
            drafts().pop(f"/files/{path.name}", None)
            ui.navigate.to(f"/files/{quote(path.name)}")

    async def _write(self, path: Path) -> str:
        await self._bench.caught_up()
        saved = self._content().decode()
        await crew.run(shelf.save, self._bench.source, saved, path)
        return saved

    async def _revert(self) -> None:
        if await _agreed("The edits since the game was opened or saved will be lost.", "Discard them"):
            self._draft.text = plain_text(self._draft.saved)
            ui.navigate.reload()

    def _report(self, suffix: str) -> None:
        async def download() -> None:
            await self._bench.caught_up()
            sheet = await crew.run(questions.par_sheet, self._bench.source, self._bench.wager, suffix)
            ui.download.content(sheet, f"{PurePosixPath(self._name).stem}-par-sheet{suffix}")

        self._progress.start(download)


async def _agreed(warning: str, deed: str) -> bool:
    with ui.dialog() as dialog, ui.card():
        text(warning)
        with box("row-of"):
            button(deed, partial(dialog.submit, True), is_main=True)
            button("Leave it", dialog.close).props("autofocus")
    return bool(await dialog)


async def _asked_name(name: str, folder: Path) -> str | None:
    with ui.dialog() as dialog, ui.card():
        text(f"Save a copy in {folder}")
        field = ui.input("File name", value=name).props(f"{FIELD} autofocus")
        field.on("keydown.enter", lambda: dialog.submit(field.value))
        with box("row-of"):
            button("Save", lambda: dialog.submit(field.value), is_main=True)
            button("Leave it", dialog.close)
    answer: str | None = await dialog
    return answer
