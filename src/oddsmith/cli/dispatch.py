"""Running a command, and turning its errors into a message and an exit status."""

import gc
import io
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

import oddsmith
from oddsmith.cli import commands
from oddsmith.cli.messages import show_message
from oddsmith.cli.statuses import MISTAKE, PIPE_CLOSED
from oddsmith.errors import printable
from oddsmith.limits import OBJECTS_BETWEEN_COLLECTIONS

app = App(
    name="oddsmith",
    help="Exact, explained answers about games of chance.",
    version=oddsmith.__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
)
for name, command in commands.COMMANDS.items():
    app.command(f"{commands.__name__}.{name}:run", name=name, help=command.help)


def run_command(arguments: Sequence[str] | None) -> int:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        run, given, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        status: int | None = run(*given.args, **given.kwargs)
        print(end="", flush=True)
    except CycloptsError as error:
        return _fail(f"{printable(str(error))}\nFor the commands and their options, use --help.")
    except oddsmith.OddsmithError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("this machine's limit on memory was reached")
    except OSError as error:
        sys.stdout = None  # Or Python would flush it again on its way out, and complain again.
        return (
            PIPE_CLOSED
            if isinstance(error, BrokenPipeError)
            else _fail(f"cannot print the answer: {error.strerror}")
        )
    return status or 0


def _fail(message: str) -> int:
    show_message(message)
    return MISTAKE
