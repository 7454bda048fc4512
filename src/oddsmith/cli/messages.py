"""Standard error. This imports nothing of ours, so it works even after Ctrl-C has cut an import short."""

import sys


def show_message(message: str) -> None:
    """Write a line to standard error. If that fails, only the exit status is left to tell of the trouble."""
    try:
        sys.stderr.write(f"{message}\n")
    except (AttributeError, OSError):
        sys.stderr = None
