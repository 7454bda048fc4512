"""Finding and reading a game's files of strips. A path may not lead outside the game's folder."""

import os
import posixpath
from pathlib import Path, PureWindowsPath

from oddsmith.errors import GameError, UsageError, pointing_at
from oddsmith.language.document import Document, Entry, StripFile
from oddsmith.limits import meter

_SIZE = "this file of strips has {} bytes"
_INSIDE = (
    "Put the file in the same folder as the game file, or in one below it, and give the path from there."
)


def strip_file(entry: Entry, sheet: str | None) -> StripFile:
    """The file that `entry` names. The document keeps it, so it is read only once."""
    document = entry.document
    with pointing_at(entry):
        if (key := (relative(entry.value), sheet)) not in document.strip_files:
            document.strip_files[key] = _read(*_contents(document, key[0]), sheet)
    return document.strip_files[key]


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
            'Give the strips as a list, such as ["A K Q", "K Q A"], or load the game from its file.',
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
        raise GameError("this is not the name of a file", 'For example: reels = "reels.csv".')
    name = posixpath.normpath(written.replace("\\", "/"))
    if PureWindowsPath(name).anchor or name.split("/")[0] == "..":
        raise GameError(f'the path "{written}" leads outside the game\'s folder', _INSIDE)
    return name


def inside(folder: Path, name: str) -> Path:
    """The path of `name` in `folder`. It is refused if a symbolic link leads it outside."""
    if not Path(os.path.realpath(path := folder / name)).is_relative_to(os.path.realpath(folder)):
        raise GameError(f"{path} is a link that leads outside the game's folder", _INSIDE)
    return path


def _read(name: str, content: bytes, sheet: str | None) -> StripFile:
    from oddsmith.language.reels.columns import strips_in  # Only games with a file pay for the imports.
    from oddsmith.tables.headers import sheet_named
    from oddsmith.tables.pages import HeldFile
    from oddsmith.tables.reader import opened

    with opened(HeldFile(name, content), ["reel 1"]) as pages:
        if sheet is not None and any(page.sheet is None for page in pages):
            raise GameError(f'{name} is not a workbook, so it has no sheet "{sheet}"', "Remove that key.")
        return StripFile(content, strips_in(pages if sheet is None else [sheet_named(pages, sheet)], name))
