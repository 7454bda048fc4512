"""Batch means: the standard error of a mean over rounds that are not independent, as in a game with state.

The rounds are cut into long **batches**, whose totals are taken to be independent. With many players a batch
is some whole players, so that is exact. With few it is a stretch of one player's rounds, which must be long
next to the game's memory: `questions/simulate/memory.py` checks that.
The cuts depend on the job alone, and not on how its work is shared out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from oddsmith.compiler.runtime.seats import next_mark
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.probability.numbers import Number
from oddsmith.sampling.scripts import NET, Observable

MANY_PLAYERS, _BATCHES = 20, 32
"""There are from `_BATCHES` to about twice as many, or one for each player if those are fewer."""


class Piece(NamedTuple):
    """Rounds that lie within one batch: those of the players before `end`, up to the round `stop`."""

    end: int
    stop: int


Sums: TypeAlias = Mapping[Piece, Number]


@dataclass(frozen=True)
class Batches:
    """How a job's rounds are cut. How long a play lasts may not be known, so its pieces grow as it goes."""

    players: int
    horizon: int

    @property
    def _detail(self) -> int:
        return (-(-_BATCHES // self.players)).bit_length()

    def piece_at(self, player: int, played: int) -> Piece:
        """The piece that holds this player's next round."""
        if self.players < MANY_PLAYERS:
            return Piece(player + 1, min(next_mark(played, self._detail), self.horizon))
        groups = min(self.players, 2 * _BATCHES)
        return Piece(-(-(player * groups // self.players + 1) * self.players // groups), self.horizon)

    def variance_of_mean(self, rounds: Sums, totals: Sums) -> Fraction | None:
        """The variance of the mean of a round, as a ratio estimator. It is None with only one batch.

        With n batches of one size, this is the variance of their means over n − 1.
        """
        count = sum(rounds.values())
        mean = Fraction(sum(totals.values()), count)
        batches = [
            (sum(rounds[piece] for piece in pieces), sum(totals.get(piece, 0) for piece in pieces))
            for pieces in self._joined(rounds)
        ]
        freedom = count**2 - sum(size**2 for size, _ in batches)
        return (
            Fraction(sum((total - mean * size) ** 2 for size, total in batches), freedom) if freedom else None
        )

    def _joined(self, rounds: Sums) -> Iterable[list[Piece]]:
        """The pieces of each batch. All of one player's batches are as long as the last piece could be."""
        played, batches = Counter[int](), defaultdict[tuple[int, int], list[Piece]](list)
        for piece, count in rounds.items():
            played[piece.end] += int(count)
        for piece in rounds:
            bits = max((played[piece.end] - 1).bit_length() - self._detail, 0)
            batches[piece.end, piece.stop - 1 >> bits].append(piece)
        return batches.values()


class RunningSums:
    """The totals of some observables, by their positions, and under None the number of rounds.

    Numerators are added up for each denominator, which is much quicker than adding fractions.
    """

    def __init__(self, observables: Sequence[Observable]) -> None:
        self._is_wager = [each.kind in ("wager", "nothing") for each in observables]
        self._numerators = defaultdict[tuple[int | None, int], int](int)

    def add(self, counts: Iterable[tuple[Outcome, int]]) -> None:
        for (at, answer), count in counts if self._is_wager else ():
            if isinstance(value := answer[NET] if self._is_wager[at] else answer, int | Fraction):
                numerator, denominator = value.as_integer_ratio()
                self._numerators[at, denominator] += numerator * count
            if at == 0:
                self._numerators[None, 1] += count

    def take(self) -> dict[int | None, Number]:
        """The totals, which then start again from 0."""
        totals = defaultdict[int | None, Number](int)
        for (at, denominator), numerator in self._numerators.items():
            totals[at] += Fraction(numerator, denominator)
        self._numerators.clear()
        return totals
