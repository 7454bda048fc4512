"""A crew of Dask workers. The scheduler gives the work of one that dies to another."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache, partial
from threading import Lock
from time import monotonic
from typing import Any

from oddsmith.errors import OddsmithError, UsageError
from oddsmith.sampling.crews import Crew, CrewError
from oddsmith.sampling.jobs import Harvest, Job, Stint
from oddsmith.sampling.workers import Worker

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 4, 10
_ONE_COMPILES = Lock()


@contextmanager
def on_cluster(job: Job, address: str) -> Iterator[Crew]:
    with _connected(address) as client:

        @lru_cache(maxsize=1)
        def threads(_second: int) -> int:
            try:
                client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            except TimeoutError:
                hint = f"Start some with `dask worker {address}`."
                raise CrewError(f"the scheduler at {address} has no workers", hint) from None
            return sum(client.nthreads().values())

        executor, packed = client.get_executor(pure=False), pickle.dumps(job)
        try:
            yield Crew(partial(executor.submit, _work, packed), lambda: threads(int(monotonic())), 0.5)
        except OddsmithError:
            raise
        except Exception as error:
            cause = "its work was cancelled" if isinstance(error, CancelledError) else repr(error)
            hint = "Check that its scheduler is running, and that it and every worker have this Oddsmith."
            raise CrewError(f"the cluster at {address} failed: {cause}", hint) from error
        finally:
            executor.shutdown(wait=False)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask", "Install the extra: pip install '.[cluster]' in a clone."
        ) from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"cannot reach a Dask scheduler at {address}: {error}",
            "Start one with `dask scheduler`, and give the address that it prints, such as tcp://host:8786.",
        ) from None
    with client:
        yield client


def _work(job: bytes, stint: Stint, seconds: float) -> Harvest:
    with _ONE_COMPILES:
        worker = _worker(job)
    return worker.work(stint, seconds)


@lru_cache(maxsize=2)
def _worker(job: bytes) -> Worker:
    """A job travels packed, so that a process reads and compiles it once."""
    return Worker(pickle.loads(job))
