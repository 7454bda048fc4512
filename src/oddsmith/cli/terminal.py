"""What commands print: sheets, JSON, CSV, warnings and progress."""

import csv
import json
import math
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console

from oddsmith.analysis.sheets import Answer, Sheet, text_blocks
from oddsmith.errors import printable
from oddsmith.limits import onlooker, watcher

_SECONDS_BEFORE_PROGRESS = 0.5
_UNITS = ((86_400, "days"), (3_600, "h"), (60, "min"), (1, "s"))
_FORMULA_STARTS = ("=", "+", "-", "@")
_IN_ASCII = str.maketrans(
    {"−": "-", "–": "-", "≈": "~", "×": "x", "±": "+/-", "█": "#"} | dict.fromkeys("▏▎▍▌▋▊▉", "")
)


def show_sheet(sheet: Sheet) -> None:
    console = Console()
    for block, written in text_blocks(sheet):
        text = written if console.encoding.startswith("utf") else written.translate(_IN_ASCII)
        if isinstance(block, Answer) and console.is_terminal:
            console.print(text, style="bold", end="", markup=False, emoji=False, highlight=False)
        else:
            sys.stdout.write(text)


def show_json(whole: Mapping[str, Any]) -> None:
    print(json.dumps(whole, allow_nan=False))


def show_csv(rows: Sequence[Mapping[str, Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([list(row) for row in rows[:1]])
    writer.writerows([_inert(cell) for cell in row.values()] for row in rows)


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print("warning:", "\n".join(map(printable, warning.split("\n"))), file=sys.stderr)


@contextmanager
def progress() -> Iterator[None]:
    """On a terminal, show that long work is going on."""
    if not sys.stderr.isatty():
        yield
        return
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

    tokens = watcher.set(counting), onlooker.set(playing)
    try:
        yield
    finally:
        watcher.reset(tokens[0])
        onlooker.reset(tokens[1])
        status.stop()


@contextmanager
def hushed() -> Iterator[None]:
    """Drop what a library prints from C. SciPy's solver lets slip a line that would spoil the JSON."""
    import ctypes

    saved = os.dup(1)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)


def _time_left(seconds: float, done: float) -> str:
    if not done:
        return ""
    left = seconds * (1 - done) / done
    size, unit = next(pair for pair in _UNITS if left >= 2 * pair[0] or pair[0] == 1)
    return f", about {math.ceil(left / size):,} {unit} left"
