"""The program's entry point. It imports the rest only once it can catch Ctrl-C."""

import sys

from oddsmith.cli.statuses import INTERRUPTED


def main(arguments: list[str] | tuple[str, ...] | None = None) -> int:
    usual_hook = sys.unraisablehook
    try:
        # Python cannot raise from a finalizer, and would print a traceback for a Ctrl-C that lands in one.
        sys.unraisablehook = lambda lost: None if _is_from_ctrl_c(lost.exc_value) else usual_hook(lost)
        import signal

        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # start.py holds it back until here.
        from oddsmith.cli.dispatch import run_command

        return run_command(arguments)
    except BaseException as error:
        if not _is_from_ctrl_c(error):
            raise
        from oddsmith.cli.messages import show_message

        show_message("Stopped.")
        return INTERRUPTED
    finally:
        sys.unraisablehook = usual_hook


def _is_from_ctrl_c(error: BaseException | None) -> bool:
    """Whether Ctrl-C caused the error. A library that is interrupted as it loads may raise one of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
