"""What the server sends to a page: sentences, tables, charts and notices, as plain data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from oddsmith.errors import Diagnostic, OddsmithError, Place
from oddsmith.presentation.charts import pages
from oddsmith.presentation.charts.chart import Chart, description_of
from oddsmith.presentation.document import Answer, Grid, GridFigure, Heading, Prose, SheetBlock, for_reading
from oddsmith.presentation.json_form import Json
from oddsmith.web.wording import for_a_page, for_the_owner


@dataclass(frozen=True)
class Look:
    """How the page will show a chart: its width in pixels, and whether on a dark ground."""

    width: Annotated[int, Field(ge=200, le=2_000)]
    dark: bool


_USUAL_LOOK = Look(800, dark=False)


@dataclass(frozen=True)
class Notice:
    """An error or a warning. The page shows the `place`, if there is one, by marking it."""

    message: str
    hint: str = ""
    place: Place | None = None
    owners_hint: str = ""
    """More advice, to show only to the person who started the workbench."""

    @classmethod
    def of(cls, problem: OddsmithError | str) -> Notice:
        """From an error, or from one of a result's warnings."""
        if not isinstance(problem, OddsmithError | Diagnostic):
            problem = Diagnostic(problem)
        message, hint = problem.message, problem.hint
        return cls(for_a_page(message), for_a_page(hint), problem.place, for_the_owner(message + hint))


class RefusedError(Exception):
    """A request that gets a notice in place of its answer. It can travel from a worker to the server."""

    def __init__(self, notice: Notice, status: int = 422) -> None:
        super().__init__(notice, status)
        self.notice, self.status = notice, status


def reply(blocks: Iterable[SheetBlock | Json | None], warnings: Iterable[str] = ()) -> Json:
    """An answer, in the order that it is read. A block that is None is left out."""
    return {
        "warnings": [notice for notice in map(Notice.of, warnings) if notice.message],
        "blocks": [shown for block in blocks if block for shown in _shown(block) if shown],
    }


def _shown(block: SheetBlock | Json) -> Iterable[Json | None]:
    return [block] if isinstance(block, dict) else map(_block, for_reading([block]))


def _block(block: SheetBlock) -> Json | None:
    match block:
        case Heading(text):
            return {"kind": "heading", "text": text}
        case Answer(text):
            return {"kind": "answer", "text": text}
        case Prose(text):
            words = for_a_page(text)
            return {"kind": "note", "text": words, "owners_hint": for_the_owner(text)} if words else None
        case Grid():
            rows = [tuple(str(x) if isinstance(x, GridFigure) else x for x in row) for row in block.rows]
            return {"kind": "table", "heading": block.heading, "rows": rows, "align": block.align}
    return chart_block(Chart(block), _USUAL_LOOK)


def chart_block(chart: Chart, look: Look) -> Json:
    """The chart laid out for this page, with one of Plotly's figures for each panel."""
    described = description_of(chart)
    figures = pages.figures(described, look.width, dark=look.dark)
    return {
        "kind": "chart",
        "title": described.title,
        "subtitle": for_a_page(described.subtitle),
        "notes": " ".join(filter(None, map(for_a_page, described.notes))),
        "panels": [
            {"title": panel.title, **figure} for panel, figure in zip(described.panels, figures, strict=True)
        ],
    }
