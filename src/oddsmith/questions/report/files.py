"""Writing a PAR sheet to a file. Each writer is imported only when it is used."""

from __future__ import annotations

from oddsmith.files import Destination, File, OutputKind, path_of
from oddsmith.language.edits import inputs_of
from oddsmith.model.game import Game
from oddsmith.questions.report.outline import outline
from oddsmith.questions.report.results import ReportFigures

_SHEET = OutputKind("the PAR sheet", (".html", ".xlsx"), "For a PDF, print the .html from a browser.")


def destination(file: File, game: Game, force: bool) -> Destination:
    """Where the sheet is to go. It is checked first, so that no file of the game's is overwritten."""
    return Destination(path_of(file), _SHEET, inputs_of(game), force)


def save(report: ReportFigures, place: Destination) -> None:
    place.write(content_of(report, place.ending))


def content_of(report: ReportFigures, ending: str) -> bytes:
    """The bytes of the file whose name has this ending: ".html" or ".xlsx"."""
    if ending == ".html":
        from oddsmith.presentation.writers.page import page

        return page(outline(report)).encode()
    from oddsmith.presentation.writers.workbook import workbook

    return workbook(outline(report))
