"""Copying a game's files of strips along with it, when it is saved to another folder."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from oddsmith import files
from oddsmith.errors import UsageError
from oddsmith.language.document import Document, Entry
from oddsmith.language.reels.layout import names_a_file
from oddsmith.language.reels.strip_files import inside, relative, strip_file


@contextmanager
def with_strips(document: Document, path: Path) -> Iterator[None]:
    """Put the strips where a game at `path` will look. They are taken away again if writing it fails."""
    files.check_place(path)
    with ExitStack() as written:
        for target, content in copies_needed(document, path).items():
            written.enter_context(files.provisional(target, content))
        yield


def copies_needed(document: Document, path: Path) -> dict[Path, bytes]:
    """The files of strips that a game at `path` would lack, with their bytes. None is ever replaced."""
    copies = {}
    for entry, sheet in _paths(document):
        content, target = strip_file(entry, sheet).content, inside(path.parent, relative(entry.value))
        if os.path.realpath(target) == os.path.realpath(path):
            raise UsageError(f"cannot write {path}: the game's strips have that name", "Choose another name.")
        if not os.path.lexists(target):
            copies[target] = content
        elif not files.holds(target, content):
            raise UsageError(
                f"cannot write {path}: its strips belong in {target}, and a different file is there",
                "Choose another folder, or move that file.",
            )
    return copies


def strip_names(document: Document) -> list[str]:
    """The paths of the files of strips that a game names. It need not have been checked."""
    return list(dict.fromkeys(relative(entry.value) for entry, _ in _paths(document)))


def _paths(document: Document) -> Iterator[tuple[Entry, str | None]]:
    """The entry for each file of strips that a game names, with its sheet. The game may be unchecked."""
    equipment, params = (document.data.get(key) for key in ("equipment", "params"))
    for name, section in equipment.items() if isinstance(equipment, dict) else ():
        raw = section.get("reels") if isinstance(section, dict) else None
        if names_a_file(raw, params if isinstance(params, dict) else ()):
            sheet = section.get("sheet")
            yield Entry(document, ("equipment", name, "reels")), None if sheet is None else str(sheet)
