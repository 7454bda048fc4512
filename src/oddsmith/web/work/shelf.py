"""The game files that the workbench can open and save."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from oddsmith import catalog, files
from oddsmith.errors import OddsmithError, UsageError
from oddsmith.language import document
from oddsmith.language.reels.copying import with_strips
from oddsmith.limits import Limits, metered
from oddsmith.web.work.sources import Source, document_of


@dataclass(frozen=True)
class Card:
    key: str
    title: str
    description: str


@dataclass(frozen=True)
class Shelf:
    """The user's own games: those in one folder, and the one that was named when the workbench started."""

    folder: Path
    named: Path | None
    limits: Limits

    def own(self) -> dict[str, Path]:
        found = [*self.folder.glob("*.toml"), *self.folder.glob("*/game.toml"), *filter(None, [self.named])]
        return {path.relative_to(self.folder).as_posix(): path for path in sorted(found) if path.is_file()}

    def cards(self) -> tuple[list[Card], list[Card]]:
        """Of the user's games, and of the bundled ones."""
        return self._cards(self.own()), self._cards(catalog.bundled())

    def _cards(self, paths: Mapping[str, Path]) -> list[Card]:
        with metered(self.limits):
            cards = [card for key, path in paths.items() if (card := _card(key, path))]
        return sorted(cards, key=lambda card: card.title.casefold())

    def text_of(self, file: Path | bytes, name: str) -> str:
        with metered(self.limits):
            return document.saved_text(file, name)

    def place_for(self, name: str) -> Path:
        if not name.strip(". ") or PureWindowsPath(name).name != name or not name.isprintable():
            raise UsageError(f'"{name}" is not a plain name for a file', "For example: my-game.toml.")
        return self.folder / f"{name.removesuffix('.toml')}.toml"


def _card(key: str, path: Path) -> Card | None:
    """None for some other kind of TOML file. A broken one is offered, so that it can be mended."""
    try:
        data = document.read(path, key).data
    except OddsmithError as error:
        return Card(key, key, f"This needs mending: {error.message}.")
    if "round" not in data and "wagers" not in data:
        return None
    return Card(key, str(data.get("name", key)), str(data.get("description", "")))


def save(source: Source, saved: str, path: Path) -> None:
    """Write `saved`, and beside it the strips of a game from another folder. Unfinished work saves too."""
    with metered(source.limits):
        parsed = None
        if source.folder not in (None, path.parent):
            with suppress(OddsmithError):
                parsed = document_of(source)
        with with_strips(parsed, path) if parsed else nullcontext():
            files.write_bytes(path, saved.encode(), overwrite=True)
