"""Standard error. This imports nothing of ours, so it works even after Ctrl-C has cut an import short."""

import sys


def show_message(message: str) -> None:
    """If even this cannot be written, the exit status is left to tell."""
    try:
        sys.stderr.write(f"{message}\n")
    except (AttributeError, OSError):
        sys.stderr = None
