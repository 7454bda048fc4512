"""Processes that do all the computing, so that a page stays alive and its work can be stopped."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import psutil

from oddsmith.errors import OddsmithError, Place

T = TypeVar("T")

_QUICK_AT_ONCE, _QUICK_SECONDS = 3, 1.5
"""Jobs take turns, to save memory. One that runs for longer gives up its turn, and so holds up no other."""
_MOST_KEPT_BYTES = 250 * 2**20
_PRELOADED = [
    "oddsmith.web.work.questions",
    "oddsmith.analysis.chance_charts",
    "oddsmith.analysis.forecasts.sections",
    "oddsmith.analysis.simulations.drawing",
    "oddsmith.analysis.simulations.running",
    "oddsmith.language.patching",
]

_CONTEXT: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
_CONTEXT.set_forkserver_preload(_PRELOADED)


class RefusedError(Exception):
    """An error as it comes back from a worker. `str()` gives the whole message."""

    def __init__(self, whole: str, cause: str = "", place: Place | None = None) -> None:
        super().__init__(whole)
        self.cause, self.place = cause, place


class Worker:
    def __init__(self) -> None:
        self._pipe, far_end = _CONTEXT.Pipe()
        self._process = _CONTEXT.Process(target=_work, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()
        self._waiter = ThreadPoolExecutor(1)

    def begin(self, job: Callable[[], Any]) -> asyncio.Future[Any]:
        """The future holds what the job returns, or its `RefusedError`."""
        return asyncio.wrap_future(self._waiter.submit(self._do, job))

    def _do(self, job: Callable[[], Any]) -> Any:
        try:
            self._pipe.send(job)
            return self._pipe.recv()
        except (EOFError, OSError):
            return RefusedError("The work stopped without an answer. The terminal may say why.")

    @property
    def is_worth_keeping(self) -> bool:
        try:
            return 0 < psutil.Process(self._process.pid).memory_info().rss < _MOST_KEPT_BYTES
        except psutil.Error:
            return False

    def dismiss(self) -> None:
        self._process.kill()
        self._waiter.shutdown(wait=False)


class Crew:
    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._everyone: set[Worker] = set()
        self._turns = asyncio.Semaphore(_QUICK_AT_ONCE)

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call it in a worker. Cancelling this kills the worker."""
        worker, is_done = None, False
        try:
            async with self._turns:
                worker = self._idle.pop() if self._idle else await asyncio.to_thread(Worker)
                self._everyone.add(worker)
                await asyncio.wait(
                    [future := worker.begin(partial(function, *arguments))], timeout=_QUICK_SECONDS
                )
            answer, is_done = await future, True
        finally:
            if worker:
                self._release(worker, is_done)
        if isinstance(answer, RefusedError):
            raise answer
        return cast(T, answer)

    def _release(self, worker: Worker, is_done: bool) -> None:
        if is_done and len(self._idle) < _QUICK_AT_ONCE and worker.is_worth_keeping:
            self._idle.append(worker)
        else:
            self._everyone.discard(worker)
            worker.dismiss()

    def dismiss(self) -> None:
        for worker in self._everyone:
            worker.dismiss()


crew = Crew()


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    while True:
        try:
            job = pipe.recv()
        except EOFError:
            return
        pipe.send(_answer(job))


def _answer(job: Callable[[], Any]) -> Any:
    try:
        return job()
    except OddsmithError as error:
        return RefusedError(str(error), error.message, error.place)
    except MemoryError:
        return RefusedError("This machine's limit on memory was reached.")


def _end_with_the_server() -> None:
    _CONTEXT.parent_process().join()
    os._exit(0)
