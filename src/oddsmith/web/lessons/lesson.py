"""What a lesson is made of. Its prose is Markdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from oddsmith.model.values import Value
from oddsmith.presentation.charts.chart import Chart
from oddsmith.presentation.document import Grid

Part: TypeAlias = str | Grid | Chart


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True, kw_only=True)
class Guess:
    """The `answer` stays hidden until the reader has chosen."""

    question: str
    choices: Sequence[str]
    right: int
    answer: str


@dataclass(frozen=True, kw_only=True)
class Playground:
    """A game's controls, its verdict and a table to play at."""

    invitation: str
    game: str
    wager: str | None = None
    players: int = 1
    fair_by: str | None = None
    """The param that the button for a fair game changes at first. A dot reaches inside a table."""
    settings: Mapping[str, Value] = field(default_factory=dict)
    """Where the controls start, if not as the game is bundled. It is what `load` takes as `set`."""
    bankroll: int | None = None
    systems: Mapping[str, str] = field(default_factory=dict)
    """Stakings to pick among, each with its name for the reader. Play starts with the first."""
    words: Mapping[str, str] = field(default_factory=dict)
    """If the round is played by hand, a phrase for each name, for each "choice?" and for each "goal = 1"."""


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    """How a lesson opens."""

    story: str
    guess: Guess
    playground: Playground


@dataclass(frozen=True)
class Topic:
    """What is known of a lesson before its figures are computed."""

    title: str
    teaches: str
    pose: Callable[[], Puzzle]
    explain: Callable[[], Sequence[Section]]
    """The working, then the usual mistake, then anything further. It is computed while the reader guesses."""
