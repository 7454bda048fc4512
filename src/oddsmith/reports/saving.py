"""Writing a PAR sheet to a file. Each writer is imported only when it is used."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from oddsmith import files
from oddsmith.charts.chart import File
from oddsmith.errors import UsageError, listed
from oddsmith.model.game import Game
from oddsmith.reports.origins import strip_paths
from oddsmith.reports.outlining import outline
from oddsmith.reports.results import Report

SUFFIXES = (".html", ".xlsx")


def check_file(file: File, game: Game) -> Path:
    """Refuse a file that could not hold the sheet. It is cheap, so ask before the work."""
    if not isinstance(file, str | PathLike):
        raise UsageError(f"a PAR sheet is saved under a file's name, not in a {type(file).__name__}")
    if (path := Path(file)).suffix.lower() not in SUFFIXES:
        raise UsageError(
            f'cannot tell what kind of PAR sheet "{path}" should be',
            f"End its name with {listed(SUFFIXES, 'or')}. For a PDF, print the .html from a browser.",
        )
    files.check_place(path)
    if path.exists() and any(strips.exists() and path.samefile(strips) for strips in strip_paths(game)):
        raise UsageError(f"cannot write {path}: it holds the game's strips", "Choose another name.")
    return path


def save(report: Report, file: File) -> None:
    if (path := check_file(file, report._game)).suffix.lower() == ".html":
        from oddsmith.reports.page import page

        content = page(outline(report)).encode()
    else:
        from oddsmith.reports.workbook import workbook

        content = workbook(outline(report))
    files.write_bytes(path, content, overwrite=True)
