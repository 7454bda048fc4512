"""The verdict on a game, its working, and the chart of its chances."""

from __future__ import annotations

from nicegui import Event, ui

from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.panels import Panel
from oddsmith.web.widgets.plain import box, choice, switch, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.widgets.replies import ReplyView, SheetView, show_warnings
from oddsmith.web.wording import unbroken
from oddsmith.web.work import questions
from oddsmith.web.work.crew import RefusedError, crew
from oddsmith.web.work.questions import Reply
from oddsmith.web.work.sources import Outline

CHARTS = {"exactly": "Exactly", "at_least": "At least", "at_most": "At most"}
_ALL = ""


class Verdict(ui.element):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._refusal: RefusedError | None = None
        self.answered: Event[Reply] = Event()
        with self.classes("verdict"):
            self._progress, self._sentence = Progress(), text().props("role=status")
        self._progress.classes("counting")
        bench.changed.subscribe(lambda: self._progress.start(self._ask))
        bench.refused.subscribe(self._give_way)

    def _give_way(self, refusal: RefusedError) -> None:
        if refusal is not self._refusal:
            self._progress.stop()

    async def _ask(self) -> None:
        source = self._bench.source
        try:
            reply = await crew.run(questions.working, source, self._bench.wager)
        except RefusedError as refusal:
            self._refusal = refusal
            self._bench.blame(source, refusal)
            raise
        self._sentence.text = unbroken(getattr(reply.sheet[0], "text", "")) if reply.sheet else ""
        self.answered.emit(reply)


class Working(Panel):
    def __init__(self, bench: Bench, verdict: Verdict) -> None:
        super().__init__(bench)
        with self:
            self._warnings, self._sheet = box("warnings counted"), SheetView().classes("counted")
            self._kind = switch("Chart", CHARTS, self.refresh)
            self._chart = ReplyView().classes("counted")
        verdict.answered.subscribe(self._show)

    def _show(self, reply: Reply) -> None:
        show_warnings(self._warnings, reply.warnings)
        self._sheet.show(reply.sheet[1:])
        self.refresh()

    def ask(self, outline: Outline) -> None:
        self._chart.ask(questions.chances, outline.source, self.bench.wager, self._kind.value)


def wager_choice(bench: Bench) -> None:
    """It shows only where there is more than one."""
    select = choice("Wager", {_ALL: ""}, _ALL, lambda: bench.choose(select.value or None))
    select.classes("wagers").visible = False

    def offer(outline: Outline) -> None:
        select.set_options({_ALL: "All wagers", **outline.wagers}, value=bench.wager or _ALL)
        select.visible = len(outline.wagers) > 1

    bench.changed.subscribe(offer)
