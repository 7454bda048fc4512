"""A lesson as a page gets it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt

from oddsmith import catalog
from oddsmith.presentation.charts.chart import Chart
from oddsmith.presentation.document import Heading, SheetBlock
from oddsmith.presentation.json_form import Json
from oddsmith.web import source
from oddsmith.web.controls import changed
from oddsmith.web.lessons.lesson import Section, Topic
from oddsmith.web.replies import Look, chart_block, reply

_MARKDOWN = MarkdownIt("commonmark", {"html": False})


def puzzle(topic: Topic) -> Json:
    """The story, the guess, and the game to play with its controls where the lesson starts them."""
    posed = topic.pose()
    guess, playground = posed.guess, posed.playground
    game = source.bundled(playground.game, catalog.bundled()[playground.game])
    for name, number in playground.settings.items():
        game = changed(game, name, str(number))
    return {
        "title": topic.title,
        "story": _prose(posed.story),
        "question": _prose(guess.question),
        "choices": guess.choices,
        "right": guess.right,
        "answer": _prose(guess.answer),
        "invitation": _prose(playground.invitation),
        "source": game,
        "wager": playground.wager,
        "players": playground.players,
        "bankroll": playground.bankroll,
        "systems": playground.systems,
        "words": playground.words,
        "fair_by": playground.fair_by,
    }


def explanation(sections: Sequence[Section], look: Look) -> Json:
    return reply(block for section in sections for block in _blocks(section, look))


def _blocks(section: Section, look: Look) -> Iterator[SheetBlock | Json]:
    yield Heading(section.title)
    for part in section.parts:
        if isinstance(part, Chart):
            yield chart_block(part, look)
        else:
            yield _prose(part) if isinstance(part, str) else part


def _prose(markdown: str) -> Json:
    """The one kind of block that is HTML. It holds only the lessons' own words."""
    return {"kind": "prose", "html": _MARKDOWN.render(markdown)}
