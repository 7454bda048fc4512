"""The command `new`."""

import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oddsmith import catalog
from oddsmith.analysis.sheets import Note
from oddsmith.cli import terminal
from oddsmith.cli.options import (
    Json,
)
from oddsmith.language import document, editing


def run(
    file: Annotated[Path, Parameter(help="The file to make. It must not exist yet.")],
    /,
    *,
    like: Annotated[str, Parameter(help="The game to copy.")] = "chuck-a-luck",
    json: Json = False,
) -> None:
    editing.copy(document.read(*catalog.find(like)), file)
    if json:
        terminal.show_json({"file": str(file), "like": like})
    else:
        command = f"oddsmith analyze {shlex.quote(str(file))}"
        terminal.show_sheet([Note(f"Wrote {file}, a copy of {like}. Edit it, then run `{command}`.")])
