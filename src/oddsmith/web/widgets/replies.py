"""Sheets and charts on a page."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from nicegui import background_tasks, events, ui

from oddsmith.analysis.sheets import Answer, Block, Note, as_html
from oddsmith.charts import pages
from oddsmith.charts.chart import Chart, description_of
from oddsmith.web.widgets.plain import box, named, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.wording import for_a_page
from oddsmith.web.work.crew import crew
from oddsmith.web.work.questions import Reply

_NARROWEST = 480
"""In less room, a chart is laid out at this width and then shrunk."""
_SCROLL_BAR = 20


class SheetView(ui.html):
    def __init__(self, sheet: Sequence[Block] = ()) -> None:
        super().__init__(sanitize=False)  # as_html escapes every text.
        self.classes("sheet").show(sheet)

    def show(self, sheet: Sequence[Block]) -> None:
        blocks = (Note(for_a_page(block.text)) if isinstance(block, Note) else block for block in sheet)
        self.content = as_html([block for block in blocks if block != Note("")])


class ChartView(ui.element):
    """It is laid out afresh for the width that it is given."""

    def __init__(self, chart: Chart | None = None) -> None:
        super().__init__("figure")
        self._chart, self._pixels, self._drawing = chart, 0, asyncio.Lock()
        self._panels: list[tuple[ui.label, ui.plotly]] = []
        self._camera: dict[str, Any] = {}
        with self.classes("chart"):
            with box():
                ui.element("q-resize-observer").props("debounce=50").on("resize", self._resized)
            self._title, self._subtitle = text(tag="figcaption"), text(classes="aside")
            self._plots, self._notes = box("plots"), text(classes="aside")

    async def show(self, chart: Chart | None) -> None:
        self._chart = chart
        await self._draw()

    def _resized(self, event: events.GenericEventArguments) -> None:
        pixels = event.args["width"]
        if pixels and not self._pixels <= pixels <= self._pixels + _SCROLL_BAR:
            self._pixels = pixels
            background_tasks.create(self._draw(), name="drawing a chart")

    async def _draw(self) -> None:
        async with self._drawing:
            if self._chart is None:
                self._title.text = self._subtitle.text = self._notes.text = ""
                self._make_panels(0)
            elif self._pixels:
                described = description_of(self._chart)
                figures = await asyncio.to_thread(pages.figures, described, max(self._pixels, _NARROWEST))
                self._title.text, self._subtitle.text = described.title, described.subtitle
                self._notes.text = " ".join(map(for_a_page, described.notes)).strip()
                self._make_panels(len(figures))
                for (title, plot), panel, figure in zip(self._panels, described.panels, figures, strict=True):
                    title.text, scale = panel.title, min(self._pixels / _NARROWEST, 1)
                    plot.style(f"transform: scale({scale}); height: {scale * figure['layout']['height']}px")
                    named(plot, panel.title or described.title).update_figure(self._settled(figure))

    def _make_panels(self, count: int) -> None:
        if count != len(self._panels):
            with self._plots.clear():
                self._panels = [(text(), ui.plotly({}).props("role=img")) for _ in range(count)]
            for _, plot in self._panels:
                plot.on(
                    "plotly_relayout", lambda event: self._camera.update(event.args.get("scene.camera", {}))
                )

    def _settled(self, figure: dict[str, Any]) -> dict[str, Any]:
        """A surface keeps the angle that it was turned to. A flat chart lets a finger scroll the page."""
        if scene := figure["layout"].get("scene"):
            scene["camera"] |= self._camera
        else:
            figure["layout"]["dragmode"] = False
        return figure | {"config": pages.CONFIG | {"responsive": False, "displayModeBar": False}}


class ReplyView(ui.element):
    """The answer to one question."""

    def __init__(self, *, chart_first: bool = False) -> None:
        """Otherwise the chart comes between the opening sentences and the tables."""
        super().__init__()
        self._chart_first = chart_first
        with self.classes("reply"):
            self._progress = Progress()
            self._warnings = box("warnings")
            self._opening, self._chart, self._rest = SheetView(), ChartView(), SheetView()

    def ask(self, question: Callable[..., Reply], *arguments: Any) -> None:
        async def answered() -> None:
            await self._show(await crew.run(question, *arguments))

        self._progress.start(answered)

    def blank(self) -> None:
        self._progress.stop()
        background_tasks.create(self._show(Reply([])), name="clearing a reply")

    async def _show(self, reply: Reply) -> None:
        show_warnings(self._warnings, reply.warnings)
        opening = list(
            takewhile(lambda block: isinstance(block, Answer) and not self._chart_first, reply.sheet)
        )
        self._opening.show(opening)
        self._rest.show(reply.sheet[len(opening) :])
        await self._chart.show(reply.chart)


def show_warnings(place: ui.element, warnings: Sequence[str]) -> None:
    with place.clear():
        for warning in warnings:
            text(warning, "warning", tag="pre")
