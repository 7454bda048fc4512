"""The page of a lesson: the question, a guess, and only then the game to play and the working."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

from nicegui import app, ui

from oddsmith import catalog
from oddsmith.analysis.sheets import Grid
from oddsmith.language.literals import spelled
from oddsmith.web.lessons import TOPICS
from oddsmith.web.lessons.lesson import Guess, Part, Playground
from oddsmith.web.pages import frame
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.controls import Controls
from oddsmith.web.widgets.one_round import Verdict, Working, wager_choice
from oddsmith.web.widgets.panels import tabbed
from oddsmith.web.widgets.plain import box, button, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.widgets.replies import ChartView, SheetView
from oddsmith.web.widgets.table import Table
from oddsmith.web.wording import unbroken
from oddsmith.web.work.crew import crew
from oddsmith.web.work.shelf import Shelf
from oddsmith.web.work.sources import Source

T = TypeVar("T")

_written: dict[Callable[[], object], object] = {}


@dataclass
class _Attempt:
    """What one tab has done in a lesson, kept through a reload."""

    chosen: int | None = None
    text: str | None = None
    """Of the game to play."""


async def contents() -> None:
    with await frame.framed("Lessons", "/lessons"):
        text("Six puzzles of chance", tag="h1")
        text("Make a guess, play the game, and then see why. Each takes about ten minutes.")
        numbered = enumerate(TOPICS.items(), 1)
        frame.cards(
            (f"/lessons/{name}", f"{n}. {topic.title}", topic.teaches) for n, (name, topic) in numbered
        )


async def page(shelf: Shelf, name: str) -> None:
    topic = TOPICS.get(name)
    with (await frame.framed(topic.title if topic else "Lessons", "/lessons")).classes("lesson"):
        if topic is None:
            frame.missing("lesson")
        else:
            text(topic.title, tag="h1")
            _Lesson(shelf, name)


class _Lesson:
    def __init__(self, shelf: Shelf, name: str) -> None:
        self._shelf, self._name, self._topic = shelf, name, TOPICS[name]
        self._attempt: _Attempt = app.storage.tab.setdefault(name, _Attempt())
        posing, self._opening = Progress(), box()
        with box() as self._rest:
            self._explaining = Progress()
        self._rest.visible = False
        posing.start(self._pose)

    async def _pose(self) -> None:
        puzzle = await _once(self._topic.pose)
        with self._opening:
            _show(puzzle.story)
            _ask(puzzle.guess, self._attempt, partial(self._go_on, puzzle.playground))
        self._explaining.start(self._explain)

    def _go_on(self, playground: Playground) -> None:
        with self._opening:
            _playground(playground, self._shelf, self._attempt)
        self._rest.visible = True

    async def _explain(self) -> None:
        """It stays out of sight until the reader has guessed."""
        sections = await _once(self._topic.explain)
        names = list(TOPICS)
        with self._rest:
            for section in sections:
                text(section.title, tag="h2")
                for part in section.parts:
                    _show(part)
            with box("onwards row-of"):
                for following in names[names.index(self._name) + 1 :][:1]:
                    ui.link(f"Next: {TOPICS[following].title}", f"/lessons/{following}")
                ui.link("Open this game in the workbench", f"/games/{self._name}")


async def _once(write: Callable[[], T]) -> T:
    if write not in _written:
        _written[write] = await crew.run(write)
    return cast(T, _written[write])


def _ask(guess: Guess, attempt: _Attempt, then: Callable[[], None]) -> None:
    def choose(chosen: int) -> None:
        if outcome.text:
            return
        attempt.chosen, outcome.text = chosen, "Yes!" if chosen == guess.right else "Not quite."
        buttons[chosen].classes("chosen")
        buttons[guess.right].classes("right")
        choices.classes("answered")
        with asking:
            _show(guess.answer)
            button("Start the lesson again", start_again)
        then()

    def start_again() -> None:
        attempt.chosen = attempt.text = None
        ui.navigate.reload()

    with box("guess", "section") as asking:
        text("Your guess", tag="h2")
        _show(guess.question)
        with box("row-of") as choices:
            buttons = [button(words, partial(choose, n)) for n, words in enumerate(guess.choices)]
        outcome = text(classes="outcome").props("role=status")
    if attempt.chosen is not None:
        choose(attempt.chosen)


def _playground(playground: Playground, shelf: Shelf, attempt: _Attempt) -> None:
    def remember() -> None:
        attempt.text = bench.source.text

    path = catalog.bundled()[playground.game]
    text("Try it", tag="h2")
    _show(playground.invitation)
    with box("bench"):
        with box("banner"):
            source = Source(path.name, attempt.text or path.read_text("utf-8"), None, shelf.limits)
            bench = Bench(source, playground.wager)
            verdict = Verdict(bench)
        with box("inputs", "section"):
            wager_choice(bench)
            Controls(bench, playground.fair_by)
        with box("outputs", "section"):
            table = partial(Table, bench, playground.players)
            tabbed({"Play": table, "One round": partial(Working, bench, verdict)})
    if not attempt.text:
        bench.put({tuple(map(spelled, name.split("."))): n for name, n in playground.settings.items()})
    bench.edited.subscribe(remember)


def _show(part: Part) -> None:
    if isinstance(part, str):
        ui.markdown(unbroken(part), extras=[]).classes("prose")
    elif isinstance(part, Grid):
        SheetView([part])
    else:
        ChartView(part)
