"""Parts of a page that follow the game, but do no work while they are out of sight."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from nicegui import ui

from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.work.sources import Outline


class Panel(ui.element):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.classes("panel")
        self.bench = bench
        self._is_shown, self._is_outdated = True, False

    def ask(self, outline: Outline) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self._is_outdated = not self._is_shown
        if self._is_shown and self.bench.outline:
            self.ask(self.bench.outline)

    def reveal(self, is_shown: bool) -> None:
        self._is_shown = is_shown
        if not is_shown:
            self._stop()
        elif self._is_outdated:
            self.refresh()

    def _stop(self) -> None:
        """Out of sight, its work could not be cancelled."""
        for element in self.descendants():
            if isinstance(element, Progress) and element.is_busy:
                element.stop()
                self._is_outdated = True


def tabbed(makers: Mapping[str, Callable[[], ui.element]]) -> ui.tabs:
    """A row of tabs, and under it one of the elements that `makers` make."""
    with ui.tabs().props("no-caps dense align=left breakpoint=0 narrow-indicator") as tabs:
        for label in makers:
            ui.tab(label)
    made = {label: make().props("role=tabpanel") for label, make in makers.items()}

    def turn() -> None:
        for label, element in made.items():
            element.visible = label == tabs.value
            if isinstance(element, Panel):
                element.reveal(element.visible)

    tabs.on_value_change(turn).value = next(iter(makers))
    return tabs
