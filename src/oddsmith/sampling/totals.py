"""Merging the results of a job's chunks into the totals of the whole run."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

import numpy as np

from oddsmith.compiler.runtime.bankrolls import FINE, MONEY, POINTS, SEAT, SLACK, WINS
from oddsmith.compiler.runtime.seats import MARK
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.sampling.arrays import ExactArray, exact, with_room
from oddsmith.sampling.batches import Piece
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.jobs import Chunk, ChunkResult, Job
from oddsmith.sampling.scripts import Observable

_MOST_WAITING, _MOST_BINS_WAITING = 64, 2**18
"""Endings are merged many at a time, since each merge goes through all the bins so far."""


class RunTotals:
    """What has been played so far: the outcome counts, how players ended, and the first players' trails.

    `replayed` has the reasons why rounds were left to the evaluator, and `failure` why a cluster was lost.
    """

    def __init__(self, job: Job) -> None:
        self.job, self.endings = job, Endings()
        self._waiting: list[Endings] = []
        """The chunks' endings that `merge_endings` has yet to add to `endings`."""
        self.counts, self.replayed = Counter[Outcome](), set[str]()
        self.sums = Counter[tuple[int | None, Piece]]()
        """As in `ChunkResult`."""
        self.rounds = self.players = 0
        """The rounds played, and the players who have finished."""
        self.seconds, self.failure = 0.0, ""
        self._marks: list[ExactArray] = []
        self._table: list[ExactArray] = []
        """The seats that have finished at a table where others have not."""
        self._earlier: ExactArray | None = None
        """The seat of a player whose rounds are played in stretches, after those so far."""

    @property
    def is_partial(self) -> bool:
        return self.players < self.job.players

    def add_rounds(self, result: ChunkResult) -> None:
        """Add a result's outcome counts. Results may come in any order."""
        self.counts.update(result.counts)
        self.replayed.update(result.replayed)
        self.sums.update(result.sums)
        self.rounds += result.rounds
        self.job.check_size(self.counts)

    def follow(self, chunk: Chunk, marks: ExactArray) -> None:
        """Add a chunk's marks to the trails. Chunks must be followed, and then closed, in their order.

        A later stretch of one player's rounds was played from a net of 0, so the earlier net is added to it.
        """
        if chunk.start and self._earlier is not None:
            marks = with_room(marks, 2) + with_room(exact([0, 0, *self._earlier[0, MONEY:].tolist()[:2]]), 2)
        self._marks.append(marks)

    def close(self, chunk: Chunk, state: ExactArray | Endings) -> None:
        """Add a finished chunk's players. Their seats are held until their table is complete."""
        if chunk.start and self._earlier is not None and not isinstance(state, Endings):
            state = with_room(state, 2) + with_room(self._earlier, 2) * _ADDED
        if chunk.stop < self.job.horizon and not isinstance(state, Endings):
            self._earlier = state
            return
        self.players += chunk.players
        size = self.job.bankrolls.terms.players
        if not isinstance(state, Endings):
            self._table.append(state)
            if self.players % size:
                return
            state = Endings.of(np.concatenate(self._table), self.job.bankrolls, self.players // size - 1)
            self._table = []
        self._waiting.append(state)
        if len(self._waiting) > _MOST_WAITING or sum(x.bins for x in self._waiting) > _MOST_BINS_WAITING:
            self.merge_endings()

    def merge_endings(self) -> None:
        """Bring `endings` up to date."""
        self.endings, self._waiting = Endings.merged([self.endings, *self._waiting]), []

    def variance_of_mean(self, observable: Observable) -> Fraction | None:
        """By batch means, which the job must have."""
        assert self.job.batches
        rounds, totals = (
            {piece: total for (of, piece), total in self.sums.items() if of == key}
            for key in (None, self.job.script.observables.index(observable))
        )
        return self.job.batches.variance_of_mean(rounds, totals)

    def trails(self) -> list[ExactArray]:
        """For each player who is followed, rows of a round and the first two words of the money."""
        seat = self.job.bankrolls.seat
        starts = exact(
            [word for player in range(self.job.followed) for word in (player, 0, *seat[MONEY:][:2])]
        )
        marks = np.concatenate([starts.reshape(-1, MARK), *self._marks])
        marks = marks[marks[:, 0].argsort(kind="stable")]
        return np.split(marks[:, 1:], np.flatnonzero(marks[:, 1] == 0)[1:])


_ADDED = np.isin(np.arange(SEAT), [WINS, SLACK, MONEY + POINTS, MONEY + FINE])
"""The words of a seat that add up over stretches."""
