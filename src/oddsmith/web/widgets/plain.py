"""Small elements. A user's text goes into them as text, never through a string of props or HTML."""

import html
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from nicegui import ui

E = TypeVar("E", bound=ui.element)

FIELD = "dense outlined hide-bottom-space"
TYPED = f"{FIELD} debounce=300 spellcheck=false"


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def text(words: str = "", classes: str = "", tag: str = "p") -> ui.label:
    label = ui.label(words).classes(classes)
    label.tag = tag
    return label


class Description(ui.html):
    """A game's own words, in which `this` is the name of a param."""

    def __init__(self, words: str = "") -> None:
        super().__init__(sanitize=False, tag="p")
        self.show(words)

    def show(self, words: str) -> None:
        self.content = re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(words))


def button(label: str, act: Callable[[], Any], *, is_main: bool = False) -> ui.button:
    return ui.button(label, on_click=lambda: act()).props(f"no-caps {'unelevated' if is_main else 'outline'}")


def choice(label: str, options: Mapping[str, str], value: str, act: Callable[[], Any]) -> ui.select:
    select = ui.select(dict(options), label=label, value=value, on_change=lambda: act())
    return select.props(f"{FIELD} options-dense behavior=menu")


def switch(label: str, options: Mapping[str, str], act: Callable[[], Any]) -> ui.toggle:
    """The first option is on."""
    toggle = ui.toggle(dict(options), value=next(iter(options)), on_change=lambda: act())
    return named(toggle.props("no-caps unelevated role=group").classes("switch"), label)


def named(element: E, name: str) -> E:
    """For those who hear the page."""
    element.props["aria-label"] = name
    return element


def folded(summary: str, is_open: bool = False) -> ui.element:
    with box(tag="details") as details:
        text(summary, tag="summary")
    return details.props("open") if is_open else details
