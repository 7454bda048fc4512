"""Writing a PAR sheet to a file. Each writer is imported only when it is used."""

from __future__ import annotations

from oddsmith.files import Destination, File, Kind, path_of
from oddsmith.language.editing import inputs_of
from oddsmith.model.game import Game
from oddsmith.reports.outlining import outline
from oddsmith.reports.results import Report

_SHEET = Kind("the PAR sheet", (".html", ".xlsx"), "For a PDF, print the .html from a browser.")


def destination(file: File, game: Game, force: bool) -> Destination:
    return Destination(path_of(file), _SHEET, inputs_of(game), force)


def save(report: Report, place: Destination) -> None:
    if place.ending == ".html":
        from oddsmith.reports.page import page

        place.write(page(outline(report)).encode())
    else:
        from oddsmith.reports.workbook import workbook

        place.write(workbook(outline(report)))
