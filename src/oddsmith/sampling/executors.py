"""Running chunks: the worker that plays them, the interface to a pool of workers, and a pool of threads.

`clusters` has the same interface for Dask.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from decimal import localcontext
from functools import partial
from itertools import count
from threading import Event
from time import perf_counter
from typing import NamedTuple

import numpy as np

from oddsmith.compiler.linker import CompiledFunction
from oddsmith.compiler.runtime.bankrolls import FATE, PLAYED, SEAT
from oddsmith.compiler.runtime.seats import play_seats
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.errors import UsageError
from oddsmith.limits import meter, metered
from oddsmith.model.evaluator import evaluate
from oddsmith.probability.numbers import WIDE, Number
from oddsmith.sampling.arrays import ExactArray, exact
from oddsmith.sampling.automata import Automaton, automaton_of
from oddsmith.sampling.batches import Batches, Piece
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.jobs import Chunk, ChunkResult, Job
from oddsmith.sampling.machines import CompiledMachine, EvaluatorMachine

_ARRAYS = 6
"""The arrays that `play_seats` takes: memory, counts, seats, orders, trail and automaton."""
_FEW_ROUNDS = 3_000_000
"""Up to this many, a large game takes longer to optimise than that would save."""
ROUNDS_FOR_AN_AUTOMATON = 10_000_000
"""With fewer, finding it would take longer than it saves."""


class ChunkWorker:
    """Plays a job's chunks. It compiles once for all the threads of a process, and lends each a machine."""

    def __init__(self, job: Job) -> None:
        self.job, self.is_cancelled = job, Event()
        self._idle: list[EvaluatorMachine] = []
        with metered(job.script.game.limits):
            translation = job.script.translation
        self._new_machine: Callable[[], EvaluatorMachine] = partial(EvaluatorMachine, job)
        if not isinstance(translation, str) and not job.why_not_compiled:
            rounds, automaton = job.players * job.horizon, Automaton()
            if rounds >= ROUNDS_FOR_AN_AUTOMATON:
                with metered(job.script.game.limits):
                    automaton = automaton_of(job.script, job.bankrolls, job.horizon)
            given = job.bankrolls.rules, translation.play, automaton.play_stretch, job.bankrolls.settle
            program = CompiledFunction(play_seats, _ARRAYS, *given, is_brief=rounds <= _FEW_ROUNDS)
            self._new_machine = partial(CompiledMachine, job, translation, program, automaton)

    def work(self, chunk: Chunk, seconds: float) -> ChunkResult:
        """Play until the chunk is finished, or for about `seconds`."""
        with metered(self.job.script.game.limits), localcontext(WIDE):
            try:
                machine = self._idle.pop()
            except IndexError:
                machine = self._new_machine()
            result = self._work(machine, chunk, seconds)
            self._idle.append(machine)
            return result

    def _work(self, machine: EvaluatorMachine, chunk: Chunk, seconds: float) -> ChunkResult:
        job, started = self.job, perf_counter()
        seats = self._new_seats(chunk) if chunk.seats is None else chunk.seats.copy("F")
        before = int(seats[:, PLAYED].sum())
        machine.kept, sums = chunk.kept or {}, dict[tuple[int | None, Piece], Number]()
        machine.counts.update(self._tracks_at_the_start(chunk))

        looks = count()

        def is_over() -> bool:
            """Time is never up at the first look, so that a chunk gets on however slow the machine is."""
            return (next(looks) > 0 and perf_counter() > started + seconds) or self.is_cancelled.is_set()

        if job.batches:
            seats = _play_pieces(machine, job.batches, chunk, seats, is_over, sums)
        else:
            seats = machine.play(chunk, seats, is_over)
        goes_on = seats[:, FATE] == 0
        is_finished = not (goes_on & (seats[:, PLAYED] < chunk.stop)).any()
        if job.rounds is None and (goes_on & (seats[:, PLAYED] == job.horizon)).any():
            hint = "Some may never stop. Give a number of rounds."
            raise meter().refusal(
                "horizon", "a player with no horizon is still going after more rounds", hint
            )
        table, part = divmod(chunk.first, job.bankrolls.terms.players)
        is_whole = is_finished and not (part or chunk.players % job.bankrolls.terms.players or chunk.start)
        state = Endings.of(seats, job.bankrolls, table) if is_whole and chunk.stop == job.horizon else seats
        rounds = int(seats[:, PLAYED].sum()) - before
        seconds = perf_counter() - started
        return ChunkResult(*machine.collect(), seconds, rounds, is_finished, state, machine.kept, sums)

    def _tracks_at_the_start(self, chunk: Chunk) -> Counter[Outcome]:
        """The tracks of a new chunk's players, if they all end before their first round."""
        script = self.job.script
        if not (script.play and self.job.seat[FATE]):
            return Counter()
        values = (evaluate(track, script.play.opening) for track in script.play.tracks)
        return Counter(dict.fromkeys(enumerate(values, len(script.answers)), chunk.players))

    def _new_seats(self, chunk: Chunk) -> ExactArray:
        seat = list(self.job.seat)
        seat[PLAYED] = chunk.start
        return np.broadcast_to(exact(seat), (chunk.players, SEAT)).copy("F")


def _play_pieces(
    machine: EvaluatorMachine,
    batches: Batches,
    chunk: Chunk,
    seats: ExactArray,
    is_over: Callable[[], bool],
    sums: dict[tuple[int | None, Piece], Number],
) -> ExactArray:
    """Play as the machine does, but one piece of a batch at a time, and put each one's totals into `sums`."""
    while len(waiting := np.flatnonzero((seats[:, FATE] == 0) & (seats[:, PLAYED] < chunk.stop))):
        first = int(waiting[0])
        piece = batches.piece_at(chunk.first + first, int(seats[first, PLAYED]))
        own = slice(first, piece.end - chunk.first)
        played = machine.play(replace(chunk, first=chunk.first + first, stop=piece.stop), seats[own], is_over)
        seats = seats.astype(np.result_type(seats, played), copy=False)
        seats[own] = played
        sums |= {(of, piece): total for of, total in machine.take_sums().items()}
        if is_over():
            break
    return seats


class ExecutorError(UsageError):
    """The cluster cannot do the work: it has failed, has no workers, or runs other code."""


class Executor(NamedTuple):
    """Somewhere to run chunks: a pool of threads, or a Dask cluster."""

    submit: Callable[[Chunk, float], Future[ChunkResult]]
    """Takes a chunk, and the seconds after which to hand it back unfinished."""
    threads: Callable[[], int]
    """Gives the number of threads, which may change on a cluster."""
    seconds: float
    """How long a chunk should take, so that handing it out costs little."""


@contextmanager
def on_threads(job: Job, threads: int) -> Iterator[Executor]:
    """An executor on this process's threads. They run in parallel, since machine code releases the GIL."""
    worker = ChunkWorker(job)
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield Executor(
                lambda chunk, seconds: pool.submit(worker.work, chunk, seconds), lambda: threads, 0.1
            )
        finally:
            worker.is_cancelled.set()
