"""An executor on a Dask cluster. If a worker dies, Dask's scheduler gives its chunk to another.

Workers must run the very same source as the client, or they could give other figures.
"""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any

import oddsmith
from oddsmith.advice import Option, Text
from oddsmith.errors import OddsmithError, UsageError, listed
from oddsmith.sampling.executors import ChunkWorker, Executor, ExecutorError
from oddsmith.sampling.jobs import Chunk, ChunkResult, Job

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 4, 10
_SECONDS_BETWEEN_POLLS, _SECONDS_TO_ANSWER, _MOST_SILENCES = 0.5, 5, 3
_ONE_COMPILES = Lock()


class _OtherCodeError(Exception):
    """Raised on a worker whose Oddsmith is not the client's."""


_OTHER_CODE = (_OtherCodeError, ImportError, AttributeError)
"""The last two come from a worker that has no Oddsmith, or one without the function that is called."""


@contextmanager
def on_cluster(job: Job, address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at `address`. A failure of the cluster becomes an `ExecutorError`."""
    with _connected(address) as client, closing(_Monitor(client, address)) as monitor:
        executor, packed = client.get_executor(pure=False), pickle.dumps(job)

        def submit(chunk: Chunk, seconds: float) -> Future[ChunkResult]:
            call = _sealed(_work_on, _version(), packed, pickle.dumps(chunk), seconds)
            future: Future[ChunkResult] = executor.submit(pickle.loads, call)
            return future

        try:
            _check_workers(client, address)
            yield Executor(submit, monitor.threads, 0.5)
        except OddsmithError:
            raise
        except _OTHER_CODE as error:
            raise _other_version(f"a worker of {address}") from error
        except Exception as error:
            cause = "its work was cancelled" if isinstance(error, CancelledError) else repr(error)
            hint = "Check that its scheduler and workers are running."
            raise ExecutorError(f"the cluster at {address} failed: {cause}", hint) from error


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise UsageError(
            Text(Option("scheduler"), " needs Dask"),
            "Install the extra: pip install '.[cluster]' in a clone.",
        ) from None
    connect: Any = distributed.Client
    attempt = Future[Any]()

    def try_to_connect() -> None:
        try:
            attempt.set_result(connect(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False))
        except Exception as error:
            attempt.set_exception(error)

    # Dask's own timeout does not cover a scheduler that takes the connection and then says nothing.
    Thread(target=try_to_connect, daemon=True).start()
    try:
        client = attempt.result(_SECONDS_TO_CONNECT + _SECONDS_TO_ANSWER)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"cannot reach a Dask scheduler at {address}: {str(error) or 'it does not answer'}",
            "Start one with `dask scheduler`, and give the address that it prints, such as tcp://host:8786.",
        ) from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close(timeout=_SECONDS_TO_ANSWER)  # This cancels the work that is still out.


class _Monitor:
    """Polls the scheduler from a thread, so that a silent one holds up neither the run nor Ctrl-C."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._is_closed = client, address, Event()
        self._threads = 0
        self._failure: ExecutorError | None = None
        Thread(target=self._poll, daemon=True).start()

    def threads(self) -> int:
        if self._failure:
            raise self._failure
        return self._threads

    def close(self) -> None:
        self._is_closed.set()

    def _poll(self) -> None:
        scheduler, silences, last_staffed = f"the scheduler at {self._address}", 0, monotonic()
        while not (self._is_closed.is_set() or self._failure):
            try:
                self._threads = sum(self._client.nthreads(callback_timeout=_SECONDS_TO_ANSWER).values())
                silences = 0
            except Exception:  # Dask raises errors of many kinds once its connection has gone.
                silences += 1
            if silences == _MOST_SILENCES:
                self._failure = ExecutorError(f"{scheduler} stopped answering", "Check that it is running.")
            elif self._threads:
                last_staffed = monotonic()
            elif not silences and monotonic() > last_staffed + _SECONDS_FOR_A_WORKER:
                hint = f"Start some with `dask worker {self._address}`."
                self._failure = ExecutorError(f"{scheduler} has no workers", hint)
            self._is_closed.wait(_SECONDS_BETWEEN_POLLS)


def _check_workers(client: Any, address: str) -> None:
    """Refuse workers with other source up front. Each chunk checks too, for latecomers."""
    with suppress(TimeoutError):
        call = _sealed(_check_version, _version())
        replies = client.run(pickle.loads, call, on_error="return", callback_timeout=_SECONDS_TO_ANSWER)
        if others := sorted(worker for worker, reply in replies.items() if isinstance(reply, _OTHER_CODE)):
            raise _other_version(f"a worker of {address} ({listed(others, most=3)})")


def _other_version(worker: str) -> ExecutorError:
    return ExecutorError(
        f"{worker} has another version of Oddsmith, or none, and could give other figures",
        f"Install this one, {_version()}, on every worker, and start the workers again.",
    )


@cache
def _version() -> str:
    """The version with a digest of the source, since many commits share one version number."""
    digest, package = hashlib.sha256(), Path(oddsmith.__file__).parent
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("[!.]*.py")):
        digest.update(f"{name}\0{(package / name).read_text('utf-8')}\0".encode())
    return f"{oddsmith.__version__} with source {digest.hexdigest()[:12]}"


@dataclass(frozen=True)
class _Call:
    """Pickles as a call: unpickling it calls `function`."""

    function: Callable[..., object]
    arguments: tuple[object, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def _sealed(function: Callable[..., object], *arguments: object) -> bytes:
    """A call as bytes, which `pickle.loads` carries out.

    Dask sees only bytes, so a worker that lacks the function fails one task and not its whole connection.
    """
    return pickle.dumps(_Call(function, arguments))


def _check_version(version: str) -> None:
    if version != _version():
        raise _OtherCodeError


def _work_on(version: str, job: bytes, chunk: bytes, seconds: float) -> ChunkResult:
    _check_version(version)
    with _ONE_COMPILES:
        worker = _worker(job)
    return worker.work(pickle.loads(chunk), seconds)


@lru_cache(maxsize=2)
def _worker(job: bytes) -> ChunkWorker:
    """The worker for a pickled job. It is cached, so that a process unpickles and compiles each job once."""
    return ChunkWorker(pickle.loads(job))
