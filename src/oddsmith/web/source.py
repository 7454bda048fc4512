"""A game as the browser holds it: the text of its file, with the contents of its data files."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile
import zlib
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from pydantic import Base64Bytes, BaseModel, Field

from oddsmith.errors import OddsmithError, UsageError, listed
from oddsmith.language import document
from oddsmith.language.data_copies import data_file_names
from oddsmith.language.data_files import relative
from oddsmith.language.edits import saved_like
from oddsmith.language.loader import build
from oddsmith.limits import Limits, meter
from oddsmith.model.game import Game

_PATHS = re.compile(r"""\b(?:reels|file)\s*=\s*["']([^"'\n]+\.[a-zA-Z]+)["']""")


class HeldGame(BaseModel, frozen=True):
    """A game as a page sends it. Nothing here leads to the disk, so one from anyone can be read safely."""

    name: str
    text: str
    strips: dict[str, Base64Bytes] = {}
    """Its files of strips and of tables, by their paths. Stored drafts and links know them by this name."""
    line_end: str = "\n"
    """As its file has them, after a byte order mark if the file begins with one."""
    strategy: str | None = Field(None, exclude=True)
    """The one of its named strategies that the reader has picked. It is no part of the file."""
    fresh: bool = Field(False, exclude=True)
    """Whether the reader has asked for every round to start from the starting state."""

    @classmethod
    def of(cls, name: str, saved: str, strips: Mapping[str, bytes]) -> HeldGame:
        """From the text as it is in the file."""
        text, line_end = document.plain_text(saved), saved_like(saved, "\n")
        return cls.model_construct(name=name, text=text, strips=dict(strips), line_end=line_end)

    def __hash__(self) -> int:
        return hash(self.text)

    @property
    def saved(self) -> str:
        """The text as it goes into the file."""
        return saved_like(self.line_end, self.text)

    @property
    def digest(self) -> str:
        """The same for two sources only if they are the same game."""
        return digest_of(repr((self.text, sorted(self.strips.items()), self.strategy, self.fresh)).encode())

    def document(self) -> document.Document:
        meter().check("file_size", len(self.text), "this game has {} characters")
        return replace(document.parse(self.saved, self.name), held=self.strips)

    def game(self) -> Game:
        return _game(self, meter().limits)

    def files_named(self) -> list[str]:
        """The files that the text asks for. If it has a slip, those that its other lines ask for."""
        with suppress(OddsmithError):
            return data_file_names(self.document())
        names = []
        for written in _PATHS.findall(self.text):
            with suppress(OddsmithError):
                names.append(relative(written))
        return list(dict.fromkeys(names))

    def files_to_keep(self) -> dict[str, bytes]:
        """Those that belong with the text. If it has a slip, which may hide a name, that is all of them."""
        with suppress(OddsmithError):
            named = data_file_names(self.document())
            return {name: content for name, content in self.strips.items() if name in named}
        return self.strips


class Attachment(BaseModel, frozen=True):
    """A file on its way to or from the browser."""

    name: str
    content: Base64Bytes

    @classmethod
    def of(cls, name: str, content: bytes) -> Attachment:
        return cls(name=name, content=b64encode(content))


@lru_cache(maxsize=2)
def _game(source: HeldGame, limits: Limits) -> Game:
    return build(source.document(), {}, source.strategy, fresh=source.fresh)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def bundled(name: str, path: Path) -> HeldGame:
    """The bundled game `name`, whose file is at `path`."""
    saved = document.saved_text(path, name)
    strips = data_file_names(document.parse(saved, name))
    return HeldGame.of(f"{name}.toml", saved, {each: (path.parent / each).read_bytes() for each in strips})


def zipped(source: HeldGame) -> Attachment:
    """The game and its data files as one download."""
    name = PurePosixPath(source.name)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name.name or "game.toml", source.saved)
        for path, strips in source.files_to_keep().items():
            archive.writestr(path, strips)
    return Attachment.of(f"{stem_of(source)}.zip", content.getvalue())


def stem_of(source: HeldGame) -> str:
    """What the game's downloads are named after. For `slot/game.toml` that is its folder."""
    name = PurePosixPath(source.name)
    return (name.parent.name if name.name == "game.toml" else "") or name.stem


def opened(files: list[Attachment]) -> HeldGame:
    """The game among the files that a user chose, with the data files that it names. Any may be zipped."""
    contents: dict[str, bytes] = {}
    for file in files:
        contents |= _unzipped(file) if file.name.lower().endswith(".zip") else {file.name: file.content}
    games = [name for name in contents if name.lower().endswith(".toml")]
    if len(games) != 1:
        raise UsageError(
            f"these are {len(games)} games: {listed(games)}" if games else "none of these is a game file",
            "Choose one .toml file together with its strips and tables, or a .zip file that holds them.",
        )
    path = PurePosixPath(games[0])
    source = HeldGame.of(path.name, document.saved_text(contents.pop(games[0]), path.name), {})
    others = {name.removeprefix(f"{path.parent}/"): content for name, content in contents.items()}
    source = source.model_copy(update={"strips": others | _matched(source.files_named(), others)})
    return source.model_copy(update={"strips": source.files_to_keep()})


def _matched(paths: list[str], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The contents for each of the `paths` that a game names, from among the `files` that were chosen.

    A browser does not tell a chosen file's folder, so a file's name will do if only one path has it.
    """
    names = [PurePosixPath(path).name for path in paths]
    by_name = {path: name for path, name in zip(paths, names, strict=True) if names.count(name) == 1}
    keys = {path: path if path in files else by_name.get(path, path) for path in paths}
    return {path: files[key] for path, key in keys.items() if key in files}


def _unzipped(file: Attachment) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            members = [each for each in archive.infolist() if _is_a_users_file(each)]
            meter().check("file_size", sum(each.file_size for each in members), "this unzips to {} bytes")
            return {member.filename: archive.read(member) for member in members}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise UsageError(
            f"{file.name} is damaged, or has a password", "Unzip it, and open its files."
        ) from None


def _is_a_users_file(member: zipfile.ZipInfo) -> bool:
    """Whether it is neither a folder nor hidden. macOS zips a hidden twin of each file."""
    return not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
