"""Processes that do all the computing, so that a page stays alive and its work can be stopped."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import psutil

from oddsmith.errors import OddsmithError, Place
from oddsmith.web.wording import for_a_page

T = TypeVar("T")

QUICK_AT_ONCE, SLOW_AT_ONCE = 3, 4
_MOST_KEPT_BYTES = 250 * 2**20
_PRELOADED = [
    "oddsmith.web.work.questions",
    "oddsmith.analysis.drawing",
    "oddsmith.analysis.forecasts.forecasting",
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
    """Jobs take turns, to save memory. A slow one changes to a second queue, so holds up no quick one.

    If it has to wait there, it is stopped, and begun again in its turn.
    """

    def __init__(self, quick_seconds: float = 1.5) -> None:
        self._quick_seconds = quick_seconds
        self._idle: list[Worker] = []
        self._everyone: set[Worker] = set()
        self._quick_turns = asyncio.Semaphore(QUICK_AT_ONCE)
        self._slow_turns = asyncio.Semaphore(SLOW_AT_ONCE)

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call it in a worker. Cancelling this kills the worker."""
        job = partial(function, *arguments)
        async with AsyncExitStack() as held:
            async with self._quick_turns:
                future = await held.enter_async_context(self._begun(job))
                await asyncio.wait([future], timeout=self._quick_seconds)
            if not future.done():
                if must_wait := self._slow_turns.locked():
                    await held.aclose()
                await held.enter_async_context(self._slow_turns)
                if must_wait:
                    future = await held.enter_async_context(self._begun(job))
            answer = await future
        if isinstance(answer, RefusedError):
            raise answer
        return cast(T, answer)

    @asynccontextmanager
    async def _begun(self, job: Callable[[], Any]) -> AsyncIterator[asyncio.Future[Any]]:
        worker = self._idle.pop() if self._idle else await asyncio.to_thread(Worker)
        self._everyone.add(worker)
        future = worker.begin(job)
        try:
            yield future
        finally:
            self._release(worker, is_done=future.done() and not future.cancelled())

    def _release(self, worker: Worker, is_done: bool) -> None:
        if is_done and len(self._idle) < QUICK_AT_ONCE and worker.is_worth_keeping:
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
        return RefusedError(_told(error), error.message, error.place)
    except MemoryError:
        return RefusedError("This machine's limit on memory was reached.")


def _told(error: OddsmithError) -> str:
    """Only the hint is reworded, since the rest may quote the user."""
    error.hint = for_a_page(error.hint)
    return str(error)


def _end_with_the_server() -> None:
    _CONTEXT.parent_process().join()
    os._exit(0)
