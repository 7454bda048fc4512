"""One thread's means of playing: machine code where it can, and the evaluator for any round that halts it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from oddsmith.compiler.linker import CompiledFunction
from oddsmith.compiler.runtime import halts
from oddsmith.compiler.runtime import seats as playing
from oddsmith.compiler.runtime.bankrolls import FATE, PLAYED, SEAT
from oddsmith.compiler.runtime.lists import ROOM
from oddsmith.compiler.runtime.seats import BUDGET, CURSOR, MARK, MARKS, MOST_MARKS
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.compiler.translation.rounds import Translation
from oddsmith.compiler.words import OVERFLOW, Words, fits
from oddsmith.errors import pointing_at
from oddsmith.limits import meter
from oddsmith.sampling.arrays import ExactArray, exact
from oddsmith.sampling.jobs import Chunk, Job
from oddsmith.sampling.outcome_counts import OutcomeCounts
from oddsmith.sampling.replay import Replayer
from oddsmith.sampling.scripts import NET

_SECONDS_BETWEEN_PAUSES = 0.02
_ASIDE = -1
"""The fate, as machine code sees it, of a seat that does not fit in words."""


class EvaluatorMachine:
    """Plays on the evaluator alone. What it has found stays here until it is collected."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.counts, self.replayed = Counter[Outcome](), set[str]()
        self.marks: list[ExactArray] = []
        self._replayer = Replayer(job.script)
        self._step = lru_cache(maxsize=1_024)(job.purse.step)

    def collect(self) -> tuple[Counter[Outcome], set[str], ExactArray]:
        found = self.counts, self.replayed, np.concatenate([exact([]), *self.marks]).reshape(-1, MARK)
        self.counts, self.replayed, self.marks = Counter(), set(), []
        return found

    def play(self, chunk: Chunk, seats: ExactArray, is_over: Callable[[], bool]) -> ExactArray:
        """The seats, once they have finished or time `is_over`."""
        rows = seats.tolist()
        for position, seat in enumerate(rows):
            while _goes_on(seat, chunk) and not is_over():
                self.play_round(chunk.first + position, seat)
        return exact([word for seat in rows for word in seat]).reshape(-1, SEAT)

    def orders(self, first: int, seats: int, stop: int) -> list[int]:
        job = self.job
        return [job.seed, job.horizon, job.followed, job.detail, first, seats, stop, 0, 1, 0]

    def play_round(self, player: int, seat: Words) -> None:
        orders, trail, unused = self.orders(player, 1, seat[PLAYED] + 1), [0] * MARK, list[int]()
        rules, settle = self.job.purse.rules, self.job.purse.settle
        playing.play_seat(unused, unused, seat, orders, trail, rules, self._round, settle)
        if orders[MARKS]:
            self.marks.append(exact(trail))

    def _round(
        self, _: Words, __: Words, random: Words, seat: Words, rules: Words, settle: playing.Settle
    ) -> None:
        answers = self._replayer.answers(random)
        playing.end_round(seat, self._step(answers[0][NET]), rules, settle)
        self.counts.update(enumerate(answers))


class CompiledMachine(EvaluatorMachine):
    def __init__(self, job: Job, translation: Translation, program: CompiledFunction) -> None:
        super().__init__(job)
        self._translation, self._program = translation, program
        self._memory = np.zeros(ROOM + len(translation.constants.words), np.int64)
        self._memory[ROOM:] = translation.constants.words
        self._table = OutcomeCounts(translation, job.purse)
        self._trail, self._budget = np.zeros(MARK * MOST_MARKS, np.int64), 1

    def collect(self) -> tuple[Counter[Outcome], set[str], ExactArray]:
        self._table.empty_into(self.counts)
        return super().collect()

    def play(self, chunk: Chunk, seats: ExactArray, is_over: Callable[[], bool]) -> ExactArray:
        aside: dict[int, list[Any]] = {}
        words = seats if seats.dtype != object else np.zeros(seats.shape, np.int64)

        def go_on(position: int, seat: list[Any]) -> None:
            """With the evaluator, for as long as the seat does not fit in words."""
            while not all(map(fits, seat)) and _goes_on(seat, chunk) and not is_over():
                self._replay(chunk.first + position, seat, OVERFLOW)
            if all(map(fits, seat)):
                words[position] = seat
            else:
                aside[position], words[position, FATE] = seat, _ASIDE

        for position, seat in enumerate(seats.tolist() if words is not seats else ()):
            go_on(position, seat)
        orders = exact(self.orders(chunk.first, len(seats), chunk.stop))
        arrays = [array.ctypes.data for array in (words, orders, self._trail)]
        while not is_over() and (halt := self._run(orders, arrays)) != halts.DONE:
            if not self._attend_to(halt):
                position = int(orders[CURSOR])
                self._replay(chunk.first + position, seat := words[position].tolist(), halt)
                go_on(position, seat)
        seats = words.astype(object) if aside else words
        for position, seat in aside.items():
            seats[position] = seat
        return seats

    def _run(self, orders: ExactArray, arrays: list[int]) -> int:
        """The budget grows until a pause comes often enough, and no oftener."""
        orders[BUDGET], started = self._budget, perf_counter()
        halt = self._program.run(self._memory.ctypes.data, self._table.words.ctypes.data, *arrays)
        if orders[BUDGET] <= 0 and perf_counter() - started < _SECONDS_BETWEEN_PAUSES:
            self._budget *= 2
        if orders[MARKS]:
            self.marks.append(self._trail[: MARK * orders[MARKS]].copy())
            orders[MARKS] = 0
        return halt

    def _attend_to(self, halt: int) -> bool:
        """False if the round needs the evaluator."""
        if halt == halts.NEW_OUTCOME:
            self._table.read_new_outcome()
        elif halt == halts.COUNTS_FULL:
            self._table.empty_into(self.counts)
            self.job.check_size(self.counts)
            self._table = self._table.enlarged()
        elif halt >= halts.ENDLESS:
            with pointing_at(self._translation.loops[halt - halts.ENDLESS].span):
                raise meter().refusal(
                    "steps", "this loop may never end: one round took more passes and draws"
                )
        return halt in (halts.PAUSED, halts.NEW_OUTCOME, halts.COUNTS_FULL)

    def _replay(self, player: int, seat: Words, halt: int) -> None:
        self.play_round(player, seat)
        self.replayed.add(
            "its lists took too much room" if halt == halts.NO_ROOM else "a number passed 64 bits"
        )


def _goes_on(seat: Words, chunk: Chunk) -> bool:
    return not seat[FATE] and seat[PLAYED] < chunk.stop
