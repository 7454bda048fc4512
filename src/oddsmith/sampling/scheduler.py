"""Sharing a job out in stints. Their sizes follow the clock, and no figure depends on them."""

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
from oddsmith.sampling.bankrolls import Points
from oddsmith.sampling.clusters import on_cluster
from oddsmith.sampling.endings import Endings
from oddsmith.sampling.executors import Executor, ExecutorError, on_threads
from oddsmith.sampling.jobs import Chunk, ChunkResult, Job
from oddsmith.sampling.ledgers import Ledger

_SECONDS_BETWEEN_LOOKS = 0.1
_GROWTH, _GRACE = 16, 3
"""The most that a stint's size grows at once, and how many times its planned time it may take."""
_SEATS_IN_ALL, _FEWEST_SEATS = 2**17, 2**15
_WAITING = 4
"""For each thread, the stints that may be out or waiting for those before them."""


@dataclass
class _Task:
    stint: Chunk
    future: Future[ChunkResult] | None
    marks: list[ExactArray] = field(default_factory=list)
    rounds: int = 0
    result: ExactArray | Endings | None = None


def carry_out(job: Job, threads: int, scheduler: str | None = None) -> Ledger:
    """The first Ctrl-C ends it early, with what has been played. So does the loss of a cluster."""
    ledger, hired = Ledger(job), on_threads(job, threads) if scheduler is None else on_cluster(job, scheduler)
    try:
        with hired as crew, _ctrl_c() as pressed, closing(_Schedule(ledger, crew)) as schedule:
            schedule.run(pressed.is_set)
    except ExecutorError as error:
        if not ledger.rounds:
            raise
        ledger.failure = str(error)
    return ledger


@contextmanager
def _ctrl_c() -> Iterator[Event]:
    """A flag in place of an exception, which could strike while a harvest is half counted."""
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
    def __init__(self, ledger: Ledger, crew: Executor) -> None:
        self.job, self.crew, self.ledger = ledger.job, crew, ledger
        self._tasks, self._started = deque[_Task](), perf_counter()
        self._size, self._per_player = BLOCK, min(self.job.horizon, BLOCK)
        """The rounds that a stint should have, and that a player is expected to play."""

    def run(self, is_interrupted: Callable[[], bool]) -> None:
        stints, ledger = self._stints(), self.ledger
        round_progress.get()(0, 0.0)
        while self._hand_out(stints) and not is_interrupted():
            running = [task for task in self._tasks if task.future]
            wait(filter(None, (task.future for task in running)), _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            for task in running:
                if task.future and task.future.done():
                    self._take_in(task, task.future.result())
            while self._tasks and (result := self._tasks[0].result) is not None:
                self._follow(task := self._tasks.popleft())
                ledger.close(task.stint, result)
            done = max(ledger.rounds / self.job.horizon, ledger.players) / self.job.players
            round_progress.get()(ledger.rounds, done)

    def close(self) -> None:
        """If it ended early, the trails go as far as they were played without a gap."""
        for position, task in enumerate(self._tasks):
            if position == 0 or not task.stint.start:
                self._follow(task)
        self.ledger.seconds = perf_counter() - self._started

    def _hand_out(self, stints: Iterator[Chunk]) -> bool:
        """Keep every thread busy, and say whether any work is left."""
        threads = max(self.crew.threads(), 1)
        free = min(
            threads + 1 - sum(bool(task.future) for task in self._tasks),
            _WAITING * threads - len(self._tasks),
        )
        for _, stint in zip(range(free), stints, strict=False):
            self._tasks.append(_Task(stint, self._submit(stint)))
        return bool(self._tasks)

    def _submit(self, stint: Chunk) -> Future[ChunkResult]:
        return self.crew.submit(stint, _GRACE * self.crew.seconds)

    def _take_in(self, task: _Task, harvest: ChunkResult) -> None:
        self.ledger.count(harvest)
        task.marks += [harvest.marks] * bool(len(harvest.marks))
        task.rounds += harvest.rounds
        wanted = harvest.rounds * self.crew.seconds / max(harvest.seconds, 1e-6)
        self._size = max(min(int(wanted), _GROWTH * self._size), BLOCK)
        if harvest.is_finished or isinstance(harvest.result, Endings):
            task.future, task.result = None, harvest.result
        else:
            task.future = self._submit(replace(task.stint, seats=harvest.result))
        self._per_player = max(task.rounds // task.stint.players, 1)

    def _follow(self, task: _Task) -> None:
        for marks in task.marks:
            self.ledger.follow(task.stint, marks)

    def _stints(self) -> Iterator[Chunk]:
        """Each is sized when it is asked for."""
        job, first = self.job, 0
        at_a_table = job.purse.terms.players
        is_additive = isinstance(job.purse, Points) and job.purse.is_additive
        while first < job.players:
            most = max(_SEATS_IN_ALL // max(self.crew.threads(), 1), _FEWEST_SEATS)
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
