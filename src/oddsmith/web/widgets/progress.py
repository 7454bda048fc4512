"""Work that a page is waiting for, with a way to stop it, and the reason if it was refused."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias

from nicegui import background_tasks, ui

from oddsmith.errors import OddsmithError
from oddsmith.web.widgets.plain import box, button, text
from oddsmith.web.work.crew import RefusedError

Work: TypeAlias = Callable[[], Awaitable[Any]]

_GRACE = 0.7
"""Seconds for outdated work to finish, so that answers keep coming while a slider is dragged."""


class Progress(ui.element):
    """Does one piece of work at a time, and skips to the latest. The style sheet dims what it outdates."""

    def __init__(self) -> None:
        super().__init__()
        self._latest: Work = partial(asyncio.sleep, 0)
        self._asked = 0
        self._running: asyncio.Task[None] | None = None
        self._at_rest = asyncio.Event()
        self._at_rest.set()
        with self.classes("progress"):
            with box("when-busy"):
                ui.spinner(size="sm")
                text("Working…").props("role=status")
                button("Cancel", self.cancel)
            with box("when-cancelled"):
                text("Cancelled.")
                button("Try again", lambda: self.start(self._latest))
            self._problem = text(classes="when-refused problem", tag="pre").props("role=alert")
        self.client.on_delete(self._drop)

    @property
    def is_busy(self) -> bool:
        return not self._at_rest.is_set()

    async def settled(self) -> None:
        await self._at_rest.wait()

    def start(self, work: Work) -> None:
        self._latest, self._asked = work, self._asked + 1
        self._enter("busy")
        background_tasks.create(self._take_turn(work, self._asked), name="waiting for a turn")

    def cancel(self) -> None:
        self.stop("cancelled")

    def stop(self, state: str = "done") -> None:
        self._drop()
        self._enter(state)

    def refuse(self, why: str) -> None:
        self._problem.text = why
        self._enter("refused")

    def _drop(self) -> None:
        self._asked += 1
        if self._running:
            self._running.cancel()

    async def _take_turn(self, work: Work, turn: int) -> None:
        if running := self._running:
            await asyncio.wait([running], timeout=_GRACE)
            running.cancel()
        if turn == self._asked:
            self._running = background_tasks.create(self._do(work, turn), name="a page's work")

    async def _do(self, work: Work, turn: int) -> None:
        try:
            with self:
                await work()
        except (RefusedError, OddsmithError) as error:
            if turn == self._asked:
                self.refuse(str(error))
        except Exception:
            self.refuse("Something went wrong in Oddsmith. The terminal says what.")
            raise
        else:
            if turn == self._asked:
                self._enter("done")

    def _enter(self, state: str) -> None:
        self.props["data-state"] = state
        if state == "busy":
            self._at_rest.clear()
        else:
            self._at_rest.set()
