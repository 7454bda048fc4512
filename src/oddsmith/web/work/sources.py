"""A game as a page holds it: text, which is read again whenever it changes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from oddsmith.language import editing
from oddsmith.language.document import Document, parse
from oddsmith.language.loader import build, source_of
from oddsmith.language.params import Keys, replaced
from oddsmith.limits import Limits, meter, metered
from oddsmith.model.game import Game, Play, program_of
from oddsmith.pricing.params import settable
from oddsmith.probability.numbers import Number
from oddsmith.web.work.knobs import Knob, knobs_of


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    folder: Path | None
    """The only place where it may read strips."""
    limits: Limits
    visit: str = ""
    """Differs each time that a page opens, so that strips are read afresh."""


@dataclass(frozen=True)
class Outline:
    """What a page needs to know to lay out a game."""

    source: Source
    name: str
    description: str
    wagers: Mapping[str, str]
    """The label of each."""
    play: Play
    knobs: list[Knob]


def document_of(source: Source) -> Document:
    meter().check("file_size", len(source.text), "this game has {} characters")
    return replace(parse(source.text, source.name), folder=source.folder)


@lru_cache(maxsize=2)
def loaded(source: Source) -> Game:
    with metered(source.limits):
        return build(document_of(source), {})


def outline(source: Source, moved: Mapping[Keys, Number]) -> Outline:
    """Of the game with the moved numbers written into its text."""
    if moved:
        source = replace(source, text=_with_numbers(loaded(source), moved))
    program = program_of(game := loaded(source))
    labels = {name: wager.label for name, wager in program.wagers.items()}
    return Outline(source, game.name, game.description, labels, program.play, knobs_of(game))


def _with_numbers(game: Game, moved: Mapping[Keys, Number]) -> str:
    values = settable(game)
    for keys, number in moved.items():
        values = replaced(values, keys, number)
    with metered(game.limits):
        return editing.rewritten(source_of(game).document, values).decode()
