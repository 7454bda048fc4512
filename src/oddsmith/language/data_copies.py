"""Putting a game's data files beside it when it is saved: copies of those that it has, and new ones."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from oddsmith import files
from oddsmith.errors import UsageError
from oddsmith.language.data_files import data_file, inside, relative
from oddsmith.language.document import Document, Entry
from oddsmith.language.reels.layout import names_a_file
from oddsmith.language.reels.pays import is_pay_file

FORMULA = re.compile(r"[-+=@].")
"""A spreadsheet would run a cell that starts so."""


@contextmanager
def with_data_files(document: Document, path: Path) -> Iterator[None]:
    """Put the files where a game at `path` will look. They are taken away again if writing it fails."""
    files.check_place(path)
    with ExitStack() as written:
        for target, content in copies_needed(document, path).items():
            written.enter_context(files.provisional(target, content))
        yield


def copies_needed(document: Document, path: Path) -> dict[Path, bytes]:
    """The data files that a game at `path` would lack, with their bytes. None is ever replaced."""
    copies = {}
    for entry in _paths(document):
        content, target = data_file(entry).content, inside(path.parent, relative(entry.value))
        if os.path.realpath(target) == os.path.realpath(path):
            raise UsageError(
                f"cannot write {path}: its strips or tables have that name", "Choose another name."
            )
        if not os.path.lexists(target):
            copies[target] = content
        elif not files.holds(target, content):
            raise UsageError(
                f"cannot write {path}: its data belongs in {target}, and a different file is there",
                "Choose another folder, or move that file.",
            )
    return copies


def data_file_names(document: Document) -> list[str]:
    """The paths of the data files that a game names. It need not have been checked."""
    return list(dict.fromkeys(relative(entry.value) for entry in _paths(document)))


def _paths(document: Document) -> Iterator[Entry]:
    """The entry for each data file that a game names. The game may be unchecked."""
    for name, raw in _values(document, "equipment", "reels"):
        if names_a_file(raw, document.param_names):
            yield Entry(document, ("equipment", name, "reels"))
    for name, raw in _values(document, "equipment", "pays"):
        if is_pay_file(raw):
            yield Entry(document, ("equipment", name, "pays", "file"))
    for name, raw in _values(document, "tables", "file"):
        if isinstance(raw, str):
            yield Entry(document, ("tables", name, "file"))


def _values(document: Document, kind: str, key: str) -> Iterator[tuple[str, Any]]:
    """The name of each section of this kind, and what it has under `key`."""
    sections = document.data.get(kind)
    for name, section in sections.items() if isinstance(sections, dict) else ():
        yield name, section.get(key) if isinstance(section, dict) else None


def as_csv(rows: Iterable[Iterable[str]]) -> bytes:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    written = text.getvalue()
    return written.encode("utf-8" if written.isascii() else "utf-8-sig")  # Excel needs the mark.


def free_name(game: Path, name: str, content: bytes) -> str:
    """The first of new-base.csv, new-base-2.csv and so on that is not there, or has this content already."""
    names = (f"{game.stem}-{name}{f'-{number}' * (number > 1)}.csv" for number in count(1))
    return next(
        x for x in names if not os.path.lexists(path := game.parent / x) or files.holds(path, content)
    )
