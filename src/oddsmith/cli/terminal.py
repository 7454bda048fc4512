"""What commands print: sheets, JSON, CSV and warnings."""

import csv
import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from oddsmith.cli.messages import show_message
from oddsmith.errors import printable
from oddsmith.presentation.document import Answer, Sheet
from oddsmith.presentation.writers.terminal import text_blocks

_FORMULA_STARTS = ("=", "+", "-", "@")


def show_sheet(sheet: Sheet) -> None:
    """On a terminal, the answer's sentences are bold."""
    for block, text in text_blocks(sheet):
        if isinstance(block, Answer) and os.isatty(1):
            from rich.console import Console

            Console().print(text, style="bold", end="", markup=False, emoji=False, highlight=False)
        else:
            print(text, end="")


def show_json(whole: Mapping[str, Any]) -> None:
    print(json.dumps(whole, allow_nan=False))


def show_csv(rows: Sequence[Mapping[str, Any]]) -> None:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([list(row) for row in rows[:1]])
    writer.writerows([_inert(cell) for cell in row.values()] for row in rows)
    print(text.getvalue(), end="")


def _inert(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        show_message("warning: " + "\n".join(map(printable, warning.split("\n"))))
