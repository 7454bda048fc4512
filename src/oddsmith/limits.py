"""Limits on the size of a game and on the work of a request, and the meter that enforces them.

`with metered(limits)` starts a `Meter` for one request. Code at any depth gets it from `meter()`, a context
variable, and reports its work with `spend` and its sizes with `check`. Passing a limit raises `LimitError`.
Work is counted in steps, not seconds, so the limit on it is the same on every machine.
"""

from __future__ import annotations

import gc
import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar, cast

from oddsmith.advice import RaiseLimit, joined
from oddsmith.errors import LimitError, Span, UsageError

OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""Importing and counting make very many objects, and hardly any cycles for the garbage collector."""
_STEPS_BEFORE_CHECKS, _STEPS_BETWEEN_CHECKS = 600_000, 200_000
_FRAMES_PER_LEVEL = 20
_MEGABYTE = 2**20
_Made = TypeVar("_Made")
_MOST, _MOST_NESTING = 10**15, 1_000

LITTLE, MUCH = 0.05, 0.25
"""The shares of the limit on steps that the exact engine gives to work which it can do without: the first if
little is lost by giving it up, and the second if figures are.
"""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Sizes past which a game is refused. `docs/limits.md` explains each."""

    file_size: int = 1_000_000
    nesting: int = 200
    code: int = 200_000
    digits: int = 4_000
    items: int = 1_000_000
    dice: int = 100_000
    crowd: int = 100_000_000_000
    wagers: int = 2_000
    states: int = 2_000_000
    loop_states: int = 100_000
    cycle: int = 2_000
    tumbles: int = 5_000
    rows: int = 250_000
    totals: int = 8_000_000
    points: int = 10_000
    free: int = 200
    players: int = 1_000_000
    horizon: int = 1_000_000_000
    steps: int = 150_000_000
    memory: int = 1_200

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            most = _MOST_NESTING if field.name == "nesting" else _MOST
            if not isinstance(value, int | float) or not 1 <= value <= most or value != int(value):
                raise UsageError(f"the limit {field.name} must be a whole number from 1 to {most:,}")
            object.__setattr__(self, field.name, int(value))


step_progress: ContextVar[Callable[[int], None]] = ContextVar("watcher", default=lambda _: None)
"""A progress callback. It gets the number of steps taken so far, several times a second during long work."""
round_progress: ContextVar[Callable[[int, float], None]] = ContextVar("onlooker", default=lambda *_: None)
"""A progress callback. It gets the rounds simulated so far, from 0 on, and what share of the work that is."""


class Meter:
    """Counts the work of one request, and refuses whatever passes a limit."""

    def __init__(self, limits: Limits, exact: bool = False) -> None:
        self.limits = limits
        self.exact = exact
        """Whether the request insists on fractions, so that a round is never counted in floats."""
        self.negligible = 0.0
        """An error that is not worth more work in floats, since the figures come from a sample."""
        self.tolerable = 0.0
        """An error with which a chance is still of use, since it only serves to size an interval."""
        self.steps = self.waived = 0
        self.steps_of_visits = 0
        """Those spent on visiting the stops of reels in machine code, which has an allowance of its own."""
        self.unchecked: set[Span | None] = set()
        """Places in the game that could raise a fault in cases which the exact engine did not list."""
        self.grown = ""
        """The latest large table of the count that is running, to be told of if the steps run out."""
        self._shared: tuple[object, Any] = None, None
        self._allowed = limits.steps
        self._next_check = min(_STEPS_BEFORE_CHECKS, self._allowed)
        self._memory_at_start: int | None = None

    def shared(self, subject: object, make: Callable[[], _Made]) -> _Made:
        """What `make` gives, which is kept while this request goes on asking of the same `subject`."""
        if self._shared[0] is not subject:
            self._shared = subject, make()
        return cast("_Made", self._shared[1])

    def check(self, limit: str, size: int, what: str, hint: str = "") -> None:
        """Refuse if `size` is past the named limit. `what` has `{}` where the size goes."""
        if size > getattr(self.limits, limit):
            raise self.refusal(limit, what.format(_count(size)), hint)

    def refusal(self, limit: str, what: str, hint: str = "") -> LimitError:
        """The error for passing the named limit, with advice on how to raise it."""
        most = getattr(self.limits, limit)
        error = LimitError(f"{what}, past the limit of {most:,}", joined("\n", [hint, RaiseLimit(limit)]))
        error.limit = limit
        return error

    @property
    def steps_left(self) -> int:
        """How many more steps the work that is running may take."""
        return self._allowed - self.steps

    def has_room_for(self, size: int) -> bool:
        """Whether `reserve` would allow something of `size` bytes."""
        return size // _MEGABYTE <= self.limits.memory

    def reserve(self, size: int, what: str) -> None:
        """Refuse before making something of `size` bytes that would not fit."""
        self.check("memory", size // _MEGABYTE, what + " would take {} MB of memory")

    def spend(self, steps: int) -> None:
        """Count work. A step is about one multiplication and addition of small weights."""
        self.steps += steps
        if self.steps > self._next_check:
            self._take_stock()

    def expect(self, steps: float) -> None:
        """Refuse now if work that is estimated at so many steps would pass the limit. Nothing is charged."""
        if self.steps + steps > self._allowed:
            what = "counting this needs more steps of work"
            raise self.refusal("steps", f"{self.grown}, and {what}" if self.grown else what)

    def waive(self, steps: int) -> None:
        """Stop counting so many of the steps that were taken against the limit."""
        self.waived += steps
        self._allowed += steps

    def _take_stock(self) -> None:
        """The periodic check: enforce the limits on steps and memory, and report progress."""
        self.expect(0)
        self._next_check = min(self.steps + _STEPS_BETWEEN_CHECKS, self._allowed)
        in_use = _memory_in_use()
        self._memory_at_start = self._memory_at_start or in_use
        grown = (in_use - self._memory_at_start) // _MEGABYTE
        self.check("memory", grown, "the tables of states grew to {} MB of memory")
        step_progress.get()(self.steps)

    @contextmanager
    def on_the_side(self, share: float) -> Iterator[None]:
        """Give the work inside its own budget, which is this share of the limit on steps.

        Its steps are not charged to the enclosing budget. It raises `LimitError` when its own runs out, which
        callers catch if they can do without the result.
        """
        allowed, start = self._allowed, self.steps
        self._allowed = start + math.ceil(self.limits.steps * share)
        self._next_check = min(self._next_check, self._allowed)
        try:
            yield
        finally:
            self._allowed = allowed + self.steps - start

    @contextmanager
    def anew(self) -> Iterator[None]:
        """Give the count of one variant of a game all the work that a request of its own would have."""
        visits, self.steps_of_visits = self.steps_of_visits, 0
        try:
            with self.on_the_side(1):
                yield
        finally:
            self.steps_of_visits = visits


class Allowance:
    """A share of the limit on steps, from which work that is done `on_the_side` again and again is paid."""

    def __init__(self, share: float) -> None:
        self._left = share

    @contextmanager
    def drawn_on(self, most: float = 1) -> Iterator[None]:
        """Give the work inside what is left, up to the share `most`."""
        running = meter()
        start = running.steps
        try:
            with running.on_the_side(min(self._left, most)):
                yield
        finally:
            self._left -= (running.steps - start) / running.limits.steps


_current: ContextVar[Meter] = ContextVar("meter")


def meter() -> Meter:
    """The meter of the request that is running. Outside any, it is a new one with the default limits."""
    return _current.get(None) or Meter(Limits())


@contextmanager
def metered(limits: Limits, *, exact: bool = False) -> Iterator[Meter]:
    """Run the work inside under a new meter. Running out of stack or memory becomes a `LimitError`."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_LEVEL * limits.nesting))
    running = Meter(limits, exact)
    token = _current.set(running)
    try:
        with seldom_collecting():
            yield running
    except RecursionError:
        raise running.refusal("nesting", "the game is nested too deeply") from None
    except MemoryError:
        raise LimitError("this machine's limit on memory was reached") from None
    finally:
        _current.reset(token)


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Run Python's garbage collector seldom, for work that makes very many objects."""
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS if thresholds[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def briefly(share: float) -> Iterator[Meter]:
    """Try some optional work with this share of the limit on steps, and abandon it silently at any limit.

    Unlike `Meter.on_the_side`, it lowers the limit itself, so budgets taken inside it shrink in proportion.
    """
    lower = replace(meter().limits, steps=math.ceil(meter().limits.steps * share))
    found = meter()._shared
    with suppress(LimitError), metered(lower, exact=meter().exact) as own:
        own._shared = found
        yield own


def cores() -> int:
    """The number of processor cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _memory_in_use() -> int:
    import psutil  # Only long work gets here, so short work does not pay for the import.

    return psutil.Process().memory_info().rss


def _count(size: int) -> str:
    return f"{size:,}" if size < 10**15 else f"about 10^{round(math.log10(size))}"
