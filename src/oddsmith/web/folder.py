"""The owner's game files: listing, reading and saving them. Nothing else in the workbench touches them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from oddsmith import files
from oddsmith.errors import OddsmithError, UsageError, listed
from oddsmith.language import document
from oddsmith.language.data_files import inside, relative
from oddsmith.language.schema import GameFile
from oddsmith.limits import Limits, meter, metered
from oddsmith.presentation.json_form import Json
from oddsmith.web.source import HeldGame, digest_of

_IN_ITS_OWN_FOLDER = "/game.toml"
_LONGEST_TO_EDIT = 16
"""A file of up to so many times the limit on its size still opens in the editor, to be shortened."""


@dataclass(frozen=True)
class Card:
    """A game as the gallery shows it."""

    key: str
    title: str
    description: str


@dataclass(frozen=True)
class Folder:
    """The games in one folder, and the one that was `named` when the workbench started.

    A game's key is its path from the folder: `NAME.toml`, or `NAME/game.toml` for one with data files.
    """

    path: Path
    named: str | None = None

    def cards(self) -> list[Card]:
        found = [*self.path.glob("*.toml"), *self.path.glob(f"*{_IN_ITS_OWN_FOLDER}")]
        keys = [path.relative_to(self.path).as_posix() for path in found] + [self.named] * bool(self.named)
        return cards_of({key: self.path / key for key in keys if key and (self.path / key).is_file()})

    def read(self, key: str, strips: list[str], known: str | None = None) -> Json | None:
        """The game as it is on the disk, with those of the files `strips` that lie beside it.

        Its `version` is for `save`. None means that there is no such game. If its `stamp` is the `known`
        one, nothing has changed, and only that is given.
        """
        if not (path := self._path_of(key)).is_file():
            return None
        found = {name: content for name in strips if (content := _strips(path.parent, name)) is not None}
        with metered(Limits(file_size=_LONGEST_TO_EDIT * meter().limits.file_size)):
            source = HeldGame.of(key, saved := document.saved_text(path, key), found)
        stamp = (version := digest_of(saved.encode())) + source.digest
        return {"stamp": stamp} | ({} if stamp == known else {"source": source, "version": version})

    def save(self, key: str, source: HeldGame, version: str | None, replace: bool = False) -> Json:
        """Write a game back to its file, which was at `version` when it was read. Unfinished work saves too.

        Strips on the disk are never replaced, since the page follows those. Any that are missing are written.
        """
        path = self._path_of(key)
        if not replace and path.exists() and _version_of(path) != version:
            return {"question": f"{key} was changed elsewhere since it was opened."}
        strips = _places(path, source.files_to_keep())
        return _write(key, path, source, {at: content for at, content in strips.items() if not at.exists()})

    def save_as(self, name: str, source: HeldGame, replace: bool = False) -> Json:
        """Write a copy. One with data files gets a folder of its own, so it cannot take another game's."""
        stem = _plain(name.strip()).removesuffix(".toml")
        named, kept = source.files_named(), source.files_to_keep()
        path = self._path_of(key := stem + (_IN_ITS_OWN_FOLDER if named or kept else ".toml"))
        if foreign := [each for each in named if each not in kept and (path.parent / each).exists()]:
            raise UsageError(
                f"this game has no {foreign[0]} yet, and would take the one that is in {stem}",
                "Add its own first, or choose another name.",
            )
        strips = {at: content for at, content in _places(path, kept).items() if not files.holds(at, content)}
        if not replace and (taken := [at for at in (path, *strips) if os.path.lexists(at)]):
            names = listed(at.relative_to(self.path).as_posix() for at in taken)
            return {"question": f"{names} already {'exist' if taken[1:] else 'exists'}."}
        return _write(key, path, source, strips)

    def _path_of(self, key: str) -> Path:
        if key != self.named:
            _plain(key.removesuffix(_IN_ITS_OWN_FOLDER))
            if not key.endswith(".toml"):
                raise UsageError(f'"{key}" is not a game file')
        return self.path / key


def cards_of(paths: Mapping[str, Path]) -> list[Card]:
    cards = [card for key, path in paths.items() if (card := _card(key, path))]
    return sorted(cards, key=lambda card: (card.title.casefold(), card.key))


def _card(key: str, path: Path) -> Card | None:
    """None for some other kind of TOML file. A broken or unfinished game is offered, to be worked on."""
    try:
        data = document.read(path, key).data
    except OddsmithError as error:
        return Card(key, key, f"This needs mending: {error.message}.")
    if data and data.keys().isdisjoint(GameFile.model_fields):
        return None
    is_finished = data.get("wagers") or data.get("measures")
    description = data.get("description", "") if is_finished else "Not finished: it has no wager or measure."
    return Card(key, str(data.get("name") or key), str(description))


def _plain(name: str) -> str:
    if (
        not name.removesuffix(".toml").strip(". ")
        or PureWindowsPath(name).name != name
        or not name.isprintable()
    ):
        raise UsageError(f'"{name}" is not a plain name for a file', "For example: my-game.toml.")
    return name


def _strips(folder: Path, name: str) -> bytes | None:
    """A data file's contents, or None. One byte past the limit on size is read: enough for a refusal."""
    with suppress(OSError):
        if (path := inside(folder, relative(name))).is_file():
            with path.open("rb") as file:
                return file.read(meter().limits.file_size + 1)
    return None


def _version_of(path: Path) -> str | None:
    with suppress(OSError):
        return digest_of(path.read_bytes())
    return None


def _places(game: Path, strips: Mapping[str, bytes]) -> dict[Path, bytes]:
    places = {inside(game.parent, relative(name)): content for name, content in strips.items()}
    if game in places:
        raise UsageError(
            f"the game's strips and tables cannot be called {game.name}, as the game is", "Rename them."
        )
    return places


def _write(key: str, path: Path, source: HeldGame, strips: Mapping[Path, bytes]) -> Json:
    """Write a game and its strips. If any cannot be written, the new files are taken away again."""
    contents = {**strips, path: source.saved.encode()}
    new = [at for at in contents if not os.path.lexists(at)]
    old = [at for at in contents if at not in new]
    for at in old:
        files.check_place(at)
    with ExitStack() as written:
        for at in new:
            written.enter_context(files.provisional(at, contents[at]))
        for at in old:
            files.write_bytes(at, contents[at], overwrite=True)
    return {"key": key, "version": digest_of(contents[path])}
