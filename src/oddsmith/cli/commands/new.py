"""The command `new`."""

import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from oddsmith import catalog
from oddsmith.cli import terminal
from oddsmith.cli.options import AsJson, Force
from oddsmith.language import document, edits
from oddsmith.presentation.document import Note


def run(
    file: Annotated[Path, Parameter(help="The .toml file to make.")],
    /,
    *,
    like: Annotated[str, Parameter(help="The game to copy.")] = "chuck-a-luck",
    force: Force = False,
    json: AsJson = False,
) -> None:
    edits.copy(document.read(*catalog.find(like)), file, force=force)
    if json:
        terminal.show_json({"file": str(file), "like": like})
    else:
        command = f"oddsmith analyze {shlex.quote(str(file))}"
        terminal.show_sheet([Note(f"Wrote {file}, a copy of {like}. Edit it, then run `{command}`.")])
