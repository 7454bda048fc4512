"""Showing that long work is going on."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from oddsmith.limits import round_progress, step_progress

_SECONDS_BEFORE_PROGRESS = 0.5
_UNITS = ((86_400, "days"), (3_600, "h"), (60, "min"), (1, "s"))


@contextmanager
def progress() -> Iterator[None]:
    """Show a line of progress on standard error while the work inside runs, if that is a terminal."""
    if not os.isatty(2):
        yield
        return
    from rich.console import Console

    started, status = time.monotonic(), Console(stderr=True).status("")
    play_started: list[float] = []

    def show(text: str) -> None:
        if time.monotonic() - started > _SECONDS_BEFORE_PROGRESS:
            status.update(text)
            status.start()

    def counting(steps: int) -> None:
        show(f"Counting: {steps:,} steps in {time.monotonic() - started:.0f} s. Ctrl-C stops.")

    def playing(rounds: int, done: float) -> None:
        if not rounds:
            play_started[:] = [time.monotonic()]
        left = _time_left(time.monotonic() - play_started[0], done)
        show(f"Playing: {rounds:,} rounds, {done:.0%}{left}. Ctrl-C stops, and reports these.")

    tokens = step_progress.set(counting), round_progress.set(playing)
    try:
        yield
    finally:
        step_progress.reset(tokens[0])
        round_progress.reset(tokens[1])
        status.stop()


def _time_left(seconds: float, done: float) -> str:
    if not done:
        return ""
    left = seconds * (1 - done) / done
    size, unit = next(pair for pair in _UNITS if left >= 2 * pair[0] or pair[0] == 1)
    return f", about {math.ceil(left / size):,} {unit} left"
