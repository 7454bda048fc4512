"""Who does the work. Here it is the threads of this process, and in `clusters` those of others."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from oddsmith.errors import UsageError
from oddsmith.sampling.jobs import Chunk, ChunkResult, Job
from oddsmith.sampling.workers import ChunkWorker


class ExecutorError(UsageError):
    """Those who do the work have been lost."""


class Executor(NamedTuple):
    submit: Callable[[Chunk, float], Future[ChunkResult]]
    """Takes a chunk, and the seconds after which to give it back unfinished."""
    threads: Callable[[], int]
    """How many there are now."""
    seconds: float
    """How long a chunk should take, so that handing it out costs little."""


@contextmanager
def on_threads(job: Job, threads: int) -> Iterator[Executor]:
    worker = ChunkWorker(job)
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield Executor(
                lambda chunk, seconds: pool.submit(worker.work, chunk, seconds), lambda: threads, 0.1
            )
        finally:
            worker.is_cancelled.set()
