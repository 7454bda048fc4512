"""Finding and reading a game's data files, which hold strips and tables.

A path may not lead outside the game's folder.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, TypeVar, cast

from oddsmith.errors import GameError, UsageError, pointing_at
from oddsmith.language.document import DataFile, Document, Entry
from oddsmith.limits import meter

if TYPE_CHECKING:
    from oddsmith.tables.pages import Page

_Read = TypeVar("_Read")
_SIZE = "this file has {} bytes"
_INSIDE = (
    "Put the file in the same folder as the game file, or in one below it, and give the path from there."
)


def data_file(entry: Entry) -> DataFile:
    """The file that `entry` names. The document keeps it, so it is fetched only once."""
    document = entry.document
    with pointing_at(entry):
        if (name := relative(entry.value)) not in document.data_files:
            document.data_files[name] = DataFile(*_contents(document, name))
    return document.data_files[name]


def read_once(
    entry: Entry, sheet: str | None, headings: tuple[str, ...], read: Callable[[Sequence[Page], str], _Read]
) -> _Read:
    """What `read` makes of that file's pages and name. `headings` are those that it will look for."""
    file = data_file(entry)
    if (sheet, headings) not in file.readings:
        from oddsmith.tables.pages import HeldFile  # Only games with a file pay for the imports.
        from oddsmith.tables.reader import opened

        with pointing_at(entry), opened(HeldFile(file.source, file.content), headings) as pages:
            chosen = pages if sheet is None else [_sheet(pages, sheet, file.source)]
            file.readings[sheet, headings] = read(chosen, file.source)
    return cast(_Read, file.readings[sheet, headings])


def _sheet(pages: Sequence[Page], sheet: str, source: str) -> Page:
    from oddsmith.tables.cell_ranges import sheet_or_range

    if any(page.sheet is None for page in pages):
        raise GameError(f'{source} is not a workbook, so it has no sheet "{sheet}"', "Remove that key.")
    return sheet_or_range(pages, sheet)


def _contents(document: Document, name: str) -> tuple[str, bytes]:
    """What messages call the file, and what is in it."""
    if document.held is not None:
        if name not in document.held:
            raise GameError(f"the game does not have its file {name}", "Add that file to it.")
        meter().check("file_size", len(document.held[name]), _SIZE)
        return name, document.held[name]
    if document.folder is None:
        raise GameError(
            f'a game that is not a file has no folder to read "{name}" from',
            'Load the game from its file. Or give strips as a list, such as ["A K Q", "K Q A"], '
            "and a table as a param.",
        )
    path = inside(document.folder, name)
    try:
        meter().check("file_size", path.stat().st_size, _SIZE)
        if not path.is_file():
            raise UsageError(f"cannot read {path}: it is not an ordinary file", "Give a CSV or .xlsx file.")
        return str(path), path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}", _INSIDE) from None


def relative(written: str) -> str:
    """A path in its plainest form, which is the same on every system."""
    if not written.strip() or "\0" in written:
        raise GameError("this is not the name of a file", 'For example: "reels.csv" or "prizes.xlsx".')
    name = posixpath.normpath(written.replace("\\", "/"))
    if PureWindowsPath(name).anchor or name.split("/")[0] == "..":
        raise GameError(f'the path "{written}" leads outside the game\'s folder', _INSIDE)
    return name


def inside(folder: Path, name: str) -> Path:
    """The path of `name` in `folder`. It is refused if a symbolic link leads it outside."""
    if not Path(os.path.realpath(path := folder / name)).is_relative_to(os.path.realpath(folder)):
        raise GameError(f"{path} is a link that leads outside the game's folder", _INSIDE)
    return path
