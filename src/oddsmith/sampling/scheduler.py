"""Dynamic load balancing: splitting a job into chunks, handing them out, and merging their results in order.

Chunks are sized by the speed measured so far. No figure depends on their sizes.
"""

from __future__ import annotations

import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from threading import Event, current_thread, main_thread
from time import perf_counter

from oddsmith.compiler.runtime.randomness import BLOCK
from oddsmith.limits import round_progress
from oddsmith.sampling.arrays import ExactArray
from oddsmith.sampling.clusters import on_cluster
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.executors import Executor, ExecutorError, on_threads
from oddsmith.sampling.jobs import Chunk, ChunkResult, Job
from oddsmith.sampling.totals import RunTotals

_SECONDS_BETWEEN_LOOKS = 0.1
_GROWTH, _GRACE = 16, 3
"""The most that a chunk's size is multiplied by at once, and how many times its planned time it may take."""
_SEATS_IN_ALL, _FEWEST_SEATS, _MOST_SEATS = 2**18, 2**15, 2**17
"""To bound memory, a chunk's players are capped at a thread's share of the first, kept within the others."""
_SENT, _WAITING = 3, 5
"""For each thread, the chunks that may be unfinished, and that may be unfinished or wait for earlier ones.

Several are sent ahead, so that no thread runs dry while the endings are merged.
"""


@dataclass
class _Task:
    """A chunk that has been handed out, and what has come back. `state` is set once it has finished."""

    chunk: Chunk
    future: Future[ChunkResult] | None
    marks: list[ExactArray] = field(default_factory=list)
    rounds: int = 0
    state: ExactArray | Endings | None = None


def run_job(job: Job, threads: int, scheduler: str | None = None) -> RunTotals:
    """Play a job on threads, or on the Dask cluster whose scheduler is at the given address.

    The first Ctrl-C ends it early, and returns what has been played. So does the loss of a cluster.
    """
    _ = job.script.body  # Made under this request's meter, which keeps any best play that it has found.
    totals, opened = (
        RunTotals(job),
        on_threads(job, threads) if scheduler is None else on_cluster(job, scheduler),
    )
    try:
        with opened as executor, _ctrl_c() as pressed, closing(_Schedule(totals, executor)) as schedule:
            schedule.run(pressed.is_set)
    except ExecutorError as error:
        if not totals.rounds:
            raise
        totals.failure = str(error)
    return totals


@contextmanager
def _ctrl_c() -> Iterator[Event]:
    """Turn the first Ctrl-C into a flag, since an exception could strike while a result is half merged."""
    pressed, usual = Event(), signal.getsignal(signal.SIGINT)
    if current_thread() is not main_thread() or usual is not signal.default_int_handler:
        yield pressed
        return

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        pressed.set()

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, usual)


class _Schedule:
    """The state of one run: the queue of chunks in the order of their players, and the measured speed."""

    def __init__(self, totals: RunTotals, executor: Executor) -> None:
        self.job, self.executor, self.totals = totals.job, executor, totals
        self._tasks, self._started = deque[_Task](), perf_counter()
        self._size, self._per_player = BLOCK, min(self.job.horizon, BLOCK)
        """The rounds that a chunk should have, and that a player is expected to play."""

    def run(self, is_interrupted: Callable[[], bool]) -> None:
        chunks, totals = self._chunks(), self.totals
        round_progress.get()(0, 0.0)
        while self._hand_out(chunks) and not is_interrupted():
            running = [task for task in self._tasks if task.future]
            wait(filter(None, (task.future for task in running)), _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            for task in running:
                if task.future and task.future.done():
                    self._take_in(task, task.future.result())
            while self._tasks and (state := self._tasks[0].state) is not None:
                self._follow(task := self._tasks.popleft())
                totals.close(task.chunk, state)
            done = max(totals.rounds / self.job.horizon, totals.players) / self.job.players
            round_progress.get()(totals.rounds, done)

    def close(self) -> None:
        """Record the time. After an early end, keep each trail as far as it was played without a gap."""
        for position, task in enumerate(self._tasks):
            if position == 0 or not task.chunk.start:
                self._follow(task)
        self.totals.merge_endings()
        self.totals.seconds = perf_counter() - self._started

    def _hand_out(self, chunks: Iterator[Chunk]) -> bool:
        """Keep every thread busy, and say whether any work is left."""
        threads = max(self.executor.threads(), 1)
        free = min(
            _SENT * threads - sum(bool(task.future) for task in self._tasks),
            _WAITING * threads - len(self._tasks),
        )
        for _, chunk in zip(range(free), chunks, strict=False):
            self._tasks.append(_Task(chunk, self._submit(chunk)))
        return bool(self._tasks)

    def _submit(self, chunk: Chunk) -> Future[ChunkResult]:
        return self.executor.submit(chunk, _GRACE * self.executor.seconds)

    def _take_in(self, task: _Task, result: ChunkResult) -> None:
        """Count a result, resize later chunks by its speed, and resubmit the chunk if it is unfinished."""
        self.totals.add_rounds(result)
        task.marks += [result.marks] * bool(len(result.marks))
        task.rounds += result.rounds
        wanted = result.rounds * self.executor.seconds / max(result.seconds, 1e-6)
        self._size = max(min(int(wanted), _GROWTH * self._size), BLOCK)
        if result.is_finished or isinstance(result.state, Endings):
            task.future, task.state = None, result.state
        else:
            task.future = self._submit(replace(task.chunk, seats=result.state, kept=result.kept))
        self._per_player = max(task.rounds // task.chunk.players, 1)

    def _follow(self, task: _Task) -> None:
        for marks in task.marks:
            self.totals.follow(task.chunk, marks)

    def _chunks(self) -> Iterator[Chunk]:
        """The job's chunks in order, each sized when it is asked for.

        Where rounds simply add up, one player's long run is split too, at the generator's block boundaries.
        """
        job, first = self.job, 0
        at_a_table = job.bankrolls.terms.players
        is_additive = job.is_additive
        while first < job.players:
            most = min(max(_SEATS_IN_ALL // max(self.executor.threads(), 1), _FEWEST_SEATS), _MOST_SEATS)
            players = min(max(self._size // (job.horizon if is_additive else self._per_player), 1), most)
            if first % at_a_table or players < at_a_table:
                players = min(players, at_a_table - first % at_a_table)
            else:
                players = min(players - players % at_a_table, job.players - first)
            start = 0
            while (
                is_additive and players == 1 and (stop := start + self._size // BLOCK * BLOCK) < job.horizon
            ):
                yield Chunk(first, 1, start, start := stop)
            yield Chunk(first, players, start, job.horizon)
            first += players
