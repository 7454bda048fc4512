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
from oddsmith.sampling.bankrolls import Bankrolls
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.scripts import RoundScript


@dataclass(frozen=True, kw_only=True)
class Job:
    script: RoundScript
    purse: Bankrolls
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

    def check_size(self, counts: Counter[Outcome]) -> None:
        """Refuse to go on counting the answers to a observable that has too many."""
        if len(counts) > meter().limits.rows:
            ((position, size),) = Counter(observable for observable, _ in counts).most_common(1)
            observable = list(self.script.observables)[position]
            with pointing_at(self.script.span_of(observable)):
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
    """What came of working on a chunk for a while."""

    counts: Counter[Outcome]
    replayed: set[str]
    """Why machine code left rounds to the evaluator, if it did."""
    marks: ExactArray
    seconds: float
    rounds: int
    is_finished: bool
    state: ExactArray | Endings
    """The seats or, for whole tables that have finished, their endings."""
