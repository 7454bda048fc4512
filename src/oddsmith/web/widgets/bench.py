"""The game that a page is working on. Its text is the one truth: a moved control rewrites it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from nicegui import Event

from oddsmith.language.params import Keys
from oddsmith.probability.numbers import Number
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.work import sources
from oddsmith.web.work.crew import RefusedError, crew
from oddsmith.web.work.sources import Outline, Source


class Bench(Progress):
    """On the page, it is the place where a mistake in the game is told."""

    def __init__(self, source: Source, wager: str | None = None) -> None:
        super().__init__()
        self.classes("reading")
        self.source, self.wager = source, wager
        self.outline: Outline | None = None
        """Of the last text that was a game."""
        self.moved: dict[Keys, Number] = {}
        """Numbers that are not in the text yet. One that breaks the game stays here."""
        self.edited: Event[[]] = Event()
        """The text has changed, whether or not it is a game."""
        self.changed: Event[Outline] = Event()
        self.refused: Event[RefusedError] = Event()
        self.start(self._read)

    @property
    def one_wager(self) -> str | None:
        """For the questions that take only one."""
        if self.wager or not self.outline:
            return self.wager
        return self.outline.play.wager or next(iter(self.outline.wagers), None)

    def edit(self, text: str) -> None:
        if text != self.source.text:
            self.source, self.moved = replace(self.source, text=text), {}
            self.edited.emit()
            self.start(self._read)

    def put(self, numbers: Mapping[Keys, Number]) -> None:
        self.moved |= numbers
        self.start(self._read)

    async def caught_up(self) -> None:
        """Wait until a number that was typed just before a click is in the text, or is refused."""
        if self.moved:
            await self.settled()

    def choose(self, wager: str | None) -> None:
        if wager != self.wager:
            self.wager = wager
            self.start(self._read)

    def blame(self, source: Source, refusal: RefusedError) -> None:
        if source is self.source:
            self.refused.emit(refusal)

    async def _read(self) -> None:
        source, moved = self.source, dict(self.moved)
        try:
            outline = await crew.run(sources.outline, source, moved)
        except RefusedError as refusal:
            self.blame(source, refusal)
            raise
        if source is self.source:  # Otherwise more was typed meanwhile.
            self.source, self.outline = outline.source, outline
            self.moved = {keys: number for keys, number in self.moved.items() if moved.get(keys) != number}
            self.wager = self.wager if self.wager in outline.wagers else None
            self.edited.emit()
            self.changed.emit(outline)
