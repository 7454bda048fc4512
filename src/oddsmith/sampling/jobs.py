"""The work of a simulation, the pieces in which it is handed out, and what comes back."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from oddsmith.compiler.runtime.seats import DETAIL_OF_CHARTS
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.compiler.words import fits
from oddsmith.errors import pointing_at
from oddsmith.limits import meter
from oddsmith.sampling.arrays import ExactArray
from oddsmith.sampling.bankrolls import Purse
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.scripts import Script


@dataclass(frozen=True, kw_only=True)
class Job:
    script: Script
    purse: Purse
    rounds: int | None
    repeats: int
    seed: int
    followed: int
    """How many of the first players leave a trail."""
    detail: int = DETAIL_OF_CHARTS

    @property
    def players(self) -> int:
        """At all the tables."""
        return self.repeats * self.purse.terms.players

    @property
    def horizon(self) -> int:
        return self.rounds or self.script.game.limits.horizon

    @property
    def why_not_compiled(self) -> str:
        if isinstance(self.script.translation, str):
            return self.script.translation
        return "" if all(map(fits, self.purse.rules)) else "its amounts of money do not fit in 64 bits"

    def check_size(self, tally: Counter[Outcome]) -> None:
        """Refuse to go on counting the answers to a question that has too many."""
        if len(tally) > meter().limits.rows:
            ((position, size),) = Counter(question for question, _ in tally).most_common(1)
            question = list(self.script.questions)[position]
            with pointing_at(self.script.span_of(question)):
                hint = "Round it to fewer values, as in x // 100 * 100."
                meter().check("rows", size, "this has had {} different values so far", hint)


@dataclass(frozen=True)
class Chunk:
    """Some players in a row, from one round to another. It is whole tables, or lies within one."""

    first: int
    players: int
    start: int
    stop: int
    seats: ExactArray | None = None
    """Where they have got to, if they have begun."""


@dataclass(frozen=True)
class ChunkResult:
    """What came of working on a stint for a while."""

    tally: Counter[Outcome]
    replayed: set[str]
    """Why machine code left rounds to the evaluator, if it did."""
    marks: ExactArray
    seconds: float
    rounds: int
    is_finished: bool
    result: ExactArray | Endings
    """The seats or, for whole tables that have finished, their endings."""
