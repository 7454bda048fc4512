"""The processes that do all the computing, so that the server stays alive and any work can be stopped."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import psutil

from oddsmith.errors import OddsmithError
from oddsmith.limits import Limits, metered
from oddsmith.web.access import Visitor
from oddsmith.web.replies import Notice, RefusedError
from oddsmith.web.turns import Turns

T = TypeVar("T")

LIGHT_AT_ONCE, HEAVY_AT_ONCE, SLOW_FOR_THE_OWNER, SLOW_FOR_PUPILS = 2, 2, 4, 2
PRELOADED = [
    "oddsmith.web.questions",
    "oddsmith.questions.analyze.charts",
    "oddsmith.questions.forecast.method",
    "oddsmith.questions.simulate.charts",
    "oddsmith.questions.simulate.method",
    "oddsmith.language.toml_writer",
]
_MOST_KEPT_BYTES = 250 * 2**20
_LOW_PRIORITY = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)


def _context() -> Any:
    """The platform's default way to start a process.

    Before Python 3.14, Linux's default is a plain fork, which would copy the server's threads and open
    connections into each worker. There we take what replaced it as the default: a fork server.
    """
    default = multiprocessing.get_all_start_methods()[0]
    context = multiprocessing.get_context("forkserver" if default == "fork" else default)
    context.set_forkserver_preload(PRELOADED)
    return context


class Worker:
    """One process, which does one job at a time."""

    def __init__(self) -> None:
        context = _context()
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()
        self._waiter = ThreadPoolExecutor(1)
        self._has_low_priority = False

    def begin(self, job: Callable[[], Any], limits: Limits) -> asyncio.Future[Any]:
        """The future holds what the job returns, or its `RefusedError`."""
        return asyncio.wrap_future(self._waiter.submit(self._do, job, limits))

    def _do(self, job: Callable[[], Any], limits: Limits) -> Any:
        try:
            self._pipe.send((job, limits))
            return self._pipe.recv()
        except (EOFError, OSError):
            return RefusedError(Notice("the work stopped without an answer", "The terminal may say why."))

    def lower_priority(self) -> None:
        """Give it only the processor time that nothing else wants. This cannot be undone."""
        self._has_low_priority = True
        with suppress(psutil.Error):
            psutil.Process(self._process.pid).nice(_LOW_PRIORITY)

    @property
    def is_worth_keeping(self) -> bool:
        with suppress(psutil.Error):
            size = psutil.Process(self._process.pid).memory_info().rss
            return 0 < size < _MOST_KEPT_BYTES and not self._has_low_priority
        return False

    def stop(self) -> None:
        self._process.kill()
        self._waiter.shutdown(wait=False)


class Workers:
    """A pool of workers with several queues, so that slow work never holds up quick work.

    A job begins in the queue for light work, such as a verdict, or in that for heavy work, such as a
    simulation. One that outlasts `quick_seconds` moves to a slow queue. If it has to wait there, it is
    stopped, and begun again in its turn. A pupil's slow job runs at low priority, and for at most
    `pupil_seconds`.
    """

    def __init__(self, quick_seconds: float = 1.5, pupil_seconds: float = 20) -> None:
        self._quick_seconds, self._pupil_seconds = quick_seconds, pupil_seconds
        self._idle: list[Worker] = []
        self.running: set[Worker] = set()
        self._light, self._heavy = Turns(LIGHT_AT_ONCE), Turns(HEAVY_AT_ONCE)
        self._slow_for_the_owner, self._slow_for_pupils = Turns(SLOW_FOR_THE_OWNER), Turns(SLOW_FOR_PUPILS)

    async def run(
        self, job: Callable[[], T], visitor: Visitor, limits: Limits, *, is_heavy: bool = False
    ) -> T:
        """Call `job` in a worker, within `limits`. Cancelling this kills the worker."""
        async with AsyncExitStack() as held:
            async with (self._heavy if is_heavy else self._light).taken(visitor):
                worker, future = await held.enter_async_context(self._begun(job, limits))
                await asyncio.wait([future], timeout=self._quick_seconds)
            if not future.done():
                slow = self._slow_for_the_owner if visitor.is_owner else self._slow_for_pupils
                if must_wait := not slow.is_free_for(visitor):
                    await held.aclose()
                await held.enter_async_context(slow.taken(visitor))
                if must_wait:
                    worker, future = await held.enter_async_context(self._begun(job, limits))
                if not visitor.is_owner:
                    await self._within_a_pupils_time(worker, future)
            answer = await future
        if isinstance(answer, RefusedError):
            raise answer
        return cast(T, answer)

    async def _within_a_pupils_time(self, worker: Worker, future: asyncio.Future[Any]) -> None:
        worker.lower_priority()
        await asyncio.wait([future], timeout=self._pupil_seconds)
        if not future.done():
            hint = "The whole class shares one computer. Try a smaller game, or fewer rounds."
            raise RefusedError(Notice(f"this takes more than {self._pupil_seconds:g} seconds", hint))

    @asynccontextmanager
    async def _begun(
        self, job: Callable[[], Any], limits: Limits
    ) -> AsyncIterator[tuple[Worker, asyncio.Future[Any]]]:
        while not self._idle:
            await asyncio.shield(self.add_worker())
        future = (worker := self._idle.pop()).begin(job, limits)
        try:
            yield worker, future
        finally:
            is_free = future.done() and not future.cancelled()
            if is_free and len(self._idle) < LIGHT_AT_ONCE + HEAVY_AT_ONCE and worker.is_worth_keeping:
                self._idle.append(worker)
            else:
                self.running.discard(worker)
                worker.stop()

    async def add_worker(self) -> None:
        worker = await asyncio.to_thread(Worker)
        self.running.add(worker)
        self._idle.append(worker)

    def stop(self) -> None:
        for worker in self.running:
            worker.stop()


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with suppress(EOFError):
        while True:
            pipe.send(_answer(*pipe.recv()))


def _answer(job: Callable[[], Any], limits: Limits) -> Any:
    try:
        with metered(limits):
            return job()
    except OddsmithError as error:
        return RefusedError(Notice.of(error))
    except RefusedError as refusal:
        return refusal


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
    os._exit(0)
