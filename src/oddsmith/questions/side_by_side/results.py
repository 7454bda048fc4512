"""What `analyze --vary` finds, as plain data: an analysis of each variant of the game."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from oddsmith.model.game import Game
from oddsmith.model.values import Value
from oddsmith.presentation.records import Record
from oddsmith.questions.analyze.answer import Analysis

_Found = TypeVar("_Found")


@dataclass(frozen=True, kw_only=True)
class Variant(Record):
    """The game at one value of each varied param."""

    at: Mapping[str, Value]
    analysis: Analysis | None
    """None if the game refuses these values, or cannot be counted at them. Then `notes` says why."""


@dataclass(frozen=True, kw_only=True)
class SideBySideFigures:
    """All that `analyze --vary` finds."""

    name: str
    currency: str
    vary: Mapping[str, tuple[Value, ...]]
    variants: tuple[Variant, ...]
    warnings: tuple[str, ...]
    _exact: bool = field(repr=False)
    _game: Game = field(repr=False, compare=False)


def by_name(
    whole: SideBySideFigures, part: Callable[[Analysis], Mapping[str, _Found]]
) -> dict[str, list[tuple[Variant, _Found]]]:
    """For each wager or measure in that `part` of the analyses, its result in each variant that has it."""
    found: dict[str, list[tuple[Variant, _Found]]] = {}
    for variant in whole.variants:
        for name, result in part(variant.analysis).items() if variant.analysis else ():
            found.setdefault(name, []).append((variant, result))
    return found
