"""The process's own output streams."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


def prepare() -> None:
    """Write UTF-8, whatever the locale. A stream that was closed at the start prints nowhere."""
    for name in ("stdout", "stderr"):
        setattr(sys, name, stream := getattr(sys, name) or Path(os.devnull).open("w"))  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def show_error(message: str) -> None:
    """If even this cannot be printed, the exit status is left to tell."""
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """Python would try to flush a broken stream once more on its way out, and complain again."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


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
