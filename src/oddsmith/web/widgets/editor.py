"""The game file, with each mistake marked at its line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from nicegui import ui

from oddsmith.errors import Place
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.plain import text
from oddsmith.web.work.crew import RefusedError
from oddsmith.web.work.sources import Outline


class Editor(ui.element):
    def __init__(self, bench: Bench, save: Callable[[], Any]) -> None:
        super().__init__()
        self._bench = bench
        with self.classes("editor"):
            self._code = ui.codemirror(
                bench.source.text,
                language="TOML",
                theme="vscodeLight",
                line_wrapping=True,
                indent="    ",
                keymap={"Mod-s": lambda: save()},
            )
            text("Ctrl-S saves. Esc, then Tab, leaves the editor.", "aside")
        self._code.on_value_change(lambda: bench.edit(self._code.value))
        bench.changed.subscribe(self._show)
        bench.refused.subscribe(self._mark)

    def _show(self, outline: Outline) -> None:
        self._code.value, self._code.decorations = outline.source.text, []

    def _mark(self, refusal: RefusedError) -> None:
        self._code.value = (source := self._bench.source).text
        is_here = refusal.place is not None and refusal.place.source == source.name
        marks = _marks(source.text, refusal.place, refusal.cause) if refusal.place and is_here else ()
        self._code.decorations = list(marks)


def _marks(whole: str, place: Place, cause: str) -> Iterator[dict[str, Any]]:
    lines = whole.split("\n")
    if place.line and place.line <= len(lines):
        first = sum(len(line) + 1 for line in lines[: place.line - 1])
        last = first + len(lines[place.line - 1])
        yield {"kind": "line", "line": place.line, "class": "wrong-line"}
        if (start := first + place.start) < (end := min(first + place.end, last)):
            yield {"kind": "mark", "from": start, "to": end, "class": "wrong-words"}
        yield {"kind": "widget", "position": last, "text": cause, "class": "wrong-because"}
