"""Working on stints, in whichever process and thread they are given to."""

from __future__ import annotations

from collections.abc import Callable
from decimal import localcontext
from functools import partial
from threading import Event
from time import perf_counter

import numpy as np

from oddsmith.compiler.linker import CompiledFunction
from oddsmith.compiler.runtime.bankrolls import FATE, PLAYED
from oddsmith.compiler.runtime.seats import play_seats
from oddsmith.limits import meter, metered
from oddsmith.probability.floats.estimates import WIDE
from oddsmith.sampling.arrays import ExactArray, exact
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.jobs import Chunk, ChunkResult, Job
from oddsmith.sampling.machines import Evaluating, Machine

_ARRAYS = 5


class Worker:
    """A job, compiled once for all the threads of one process."""

    def __init__(self, job: Job) -> None:
        self.job, self.is_dismissed = job, Event()
        self._idle: list[Evaluating] = []
        with metered(job.script.game.limits):
            translation = job.script.translation
        self._new_machine: Callable[[], Evaluating] = partial(Evaluating, job)
        if not isinstance(translation, str) and not job.why_not_compiled:
            program = CompiledFunction(
                play_seats, _ARRAYS, job.purse.rules, translation.play, job.purse.settle
            )
            self._new_machine = partial(Machine, job, translation, program)

    def work(self, stint: Chunk, seconds: float) -> ChunkResult:
        """Play until the stint is finished, or for about so long."""
        with metered(self.job.script.game.limits), localcontext(WIDE):
            try:
                machine = self._idle.pop()
            except IndexError:
                machine = self._new_machine()
            harvest = self._work(machine, stint, seconds)
            self._idle.append(machine)
            return harvest

    def _work(self, machine: Evaluating, stint: Chunk, seconds: float) -> ChunkResult:
        job, started = self.job, perf_counter()
        seats = self._new_seats(stint) if stint.seats is None else stint.seats.copy()
        before = int(seats[:, PLAYED].sum())
        seats = machine.play(
            stint, seats, lambda: perf_counter() > started + seconds or self.is_dismissed.is_set()
        )
        goes_on = seats[:, FATE] == 0
        is_finished = not (goes_on & (seats[:, PLAYED] < stint.stop)).any()
        if job.rounds is None and (goes_on & (seats[:, PLAYED] == job.horizon)).any():
            hint = "Some may never stop. Give a number of rounds."
            raise meter().refusal(
                "horizon", "a player with no horizon is still going after more rounds", hint
            )
        table, part = divmod(stint.first, job.purse.terms.players)
        is_whole = is_finished and not (part or stint.players % job.purse.terms.players or stint.start)
        result = Endings.of(seats, job.purse, table) if is_whole and stint.stop == job.horizon else seats
        rounds = int(seats[:, PLAYED].sum()) - before
        return ChunkResult(*machine.collect(), perf_counter() - started, rounds, is_finished, result)

    def _new_seats(self, stint: Chunk) -> ExactArray:
        seat = list(self.job.purse.seat)
        seat[PLAYED] = stint.start
        return np.tile(exact(seat), (stint.players, 1))
