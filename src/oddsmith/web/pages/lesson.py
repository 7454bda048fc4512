"""The page of a lesson: the question, a guess, and only then the game to play and the working."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from oddsmith import catalog
from oddsmith.analysis.sheets import Grid
from oddsmith.language.literals import spelled
from oddsmith.web.lessons import TOPICS
from oddsmith.web.lessons.lesson import Guess, Lesson, Part, Playground
from oddsmith.web.pages import frame
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.controls import Controls
from oddsmith.web.widgets.one_round import Verdict, Working, wager_choice
from oddsmith.web.widgets.panels import tabbed
from oddsmith.web.widgets.plain import box, button, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.widgets.replies import ChartView, SheetView
from oddsmith.web.widgets.table import Table
from oddsmith.web.work.crew import crew
from oddsmith.web.work.shelf import Shelf
from oddsmith.web.work.sources import Source

_written: dict[str, Lesson] = {}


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
            return frame.missing("lesson")
        text(topic.title, tag="h1")
        progress, place = Progress(), box()

    async def lay_out() -> None:
        if name not in _written:
            _written[name] = await crew.run(topic.write)
        with place:
            _show(_written[name].story)
            _ask(_written[name].guess, partial(_go_on, place, shelf, name))

    return progress.start(lay_out)


def _ask(guess: Guess, then: Callable[[], None]) -> None:
    def choose(chosen: int) -> None:
        if outcome.text:
            return
        outcome.text = "Yes!" if chosen == guess.right else "Not quite."
        buttons[chosen].classes("chosen")
        buttons[guess.right].classes("right")
        with asking.classes("answered"):
            _show(guess.answer)
        then()

    with box("guess", "section") as asking:
        text("Your guess", tag="h2")
        _show(guess.question)
        with box("row-of"):
            buttons = [button(words, partial(choose, n)) for n, words in enumerate(guess.choices)]
        outcome = text(classes="outcome").props("role=status")


def _go_on(place: ui.element, shelf: Shelf, name: str) -> None:
    lesson, names = _written[name], list(TOPICS)
    with place:
        _playground(lesson.playground, shelf)
        for section in lesson.sections:
            text(section.title, tag="h2")
            for part in section.parts:
                _show(part)
        with box("onwards row-of"):
            for following in names[names.index(name) + 1 :][:1]:
                ui.link(f"Next: {TOPICS[following].title}", f"/lessons/{following}")
            ui.link("Open this game in the workbench", f"/games/{name}")


def _playground(playground: Playground, shelf: Shelf) -> None:
    path = catalog.bundled()[playground.game]
    text("Try it", tag="h2")
    _show(playground.invitation)
    with box("bench"):
        with box("banner"):
            bench = Bench(Source(path.name, path.read_text("utf-8"), None, shelf.limits), playground.wager)
            bench.put({tuple(map(spelled, name.split("."))): n for name, n in playground.settings.items()})
            verdict = Verdict(bench)
        with box("inputs", "section"):
            wager_choice(bench)
            Controls(bench, playground.fair_by)
        with box("outputs", "section"):
            tabbed({"Play": partial(Table, bench), "One round": partial(Working, bench, verdict)})


def _show(part: Part) -> None:
    if isinstance(part, str):
        ui.markdown(part, extras=[]).classes("prose")
    elif isinstance(part, Grid):
        SheetView([part])
    else:
        ChartView(part)
