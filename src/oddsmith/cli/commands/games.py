"""The command `games`."""

from textwrap import shorten

from oddsmith import catalog
from oddsmith.cli import terminal
from oddsmith.cli.options import FOR_PEOPLE, Output
from oddsmith.language import document
from oddsmith.presentation.document import Grid, Note


def run(*, output: Output = FOR_PEOPLE) -> None:
    output.check(["games"])
    written = {name: document.read(path, name).data for name, path in catalog.bundled().items()}
    rows = [
        {"name": name, "title": file["name"], "description": " ".join(file["description"].split())}
        for name, file in written.items()
    ]
    if output.json:
        terminal.show_json({"games": rows})
    elif output.csv:
        terminal.show_csv(rows)
    else:
        lines = [
            (row["name"], row["title"], shorten(row["description"], 56, placeholder=" ...")) for row in rows
        ]
        advice = "Try `oddsmith analyze NAME`, or copy one with `oddsmith new FILE --like NAME`."
        terminal.show_sheet([Grid(["Name", "Game", "About"], lines, "<<<"), Note(advice)])
