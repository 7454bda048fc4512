"""The errors that Oddsmith raises, and how they are shown.

Each has a message (the cause), a hint (what to do), and often a `Span` (where the user wrote it). Deep code
seldom knows the place, so a caller adds it with `pointing_at`. `suggest` and `listed` help to word messages.
"""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, Self

from oddsmith.advice import Text

_EXCERPT = 100
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` on one line, without the control characters that a terminal would obey."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "?", text)


def cells(text: str) -> int:
    """How many columns of a terminal `text` fills."""
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )


@dataclass(frozen=True)
class Place:
    """A run of characters, from `start` to `end`, in the line `text` of the file or option `source`.

    `line` counts from 1, and is None outside a file.
    """

    source: str
    line: int | None = None
    text: str = ""
    start: int = 0
    end: int = 0

    def heading(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"

    def excerpt(self) -> list[str]:
        """The line, cut down if it is long, with carets under the run of characters."""
        if not self.text.strip():
            return []
        indent = len(self.text) - len(self.text.lstrip())
        first = max(min(indent, self.start), self.start - _EXCERPT // 2)
        shown = printable(self.text[first : first + _EXCERPT])
        before, marked = shown[: self.start - first], shown[self.start - first : self.end - first]
        return [f"    {shown}", f"    {' ' * cells(before)}{'^' * max(1, cells(marked))}"]


class Span(Protocol):
    """Something that a user wrote. Finding its line is slow, so `place` is called only when it is needed."""

    def place(self) -> Place: ...

    def quote(self) -> str: ...


class Diagnostic(str):
    """A warning or an error as a terminal shows it: file and line, the cause, a caret, and what to do.

    It keeps those apart as well, for a page to lay out in its own way.
    """

    message: str
    hint: str
    place: Place | None

    def __new__(cls, message: str, hint: str = "", place: Place | None = None, lead: str = "") -> Self:
        """`lead` is an optional first line that says what the problem led to, such as a wager left out."""
        lines = [f"{place.heading()}: {message}", *place.excerpt()] if place else [message]
        lines = [*filter(None, [lead]), *lines, *hint.splitlines()]
        made = super().__new__(cls, "\n".join(map(printable, lines)))
        made.message, made.hint, made.place = Text(lead, " ", message) if lead else message, hint, place
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (Diagnostic, str(self)), vars(self)


def describe(message: str, hint: str, span: Span | None) -> Diagnostic:
    """The full text of a warning or an error, with its place looked up."""
    return Diagnostic(message, hint, None if span is None else span.place())


class OddsmithError(Exception):
    """Anything that Oddsmith refuses. `str()` gives the whole message."""

    result: Any = None
    """The answer, if the work was finished and only its file could not be saved."""

    def __init__(self, message: str, hint: str = "", span: Span | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self._span = message, hint, span

    def __str__(self) -> str:
        return str(describe(self.message, self.hint, self._span))

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the user's own lines that led here, and the message."""
        from traceback import StackSummary, walk_tb

        own = (at for at in walk_tb(self.__traceback__) if at[0].f_globals.get("__name__") == "__main__")
        return [*map(str.rstrip, StackSummary.extract(own).format()), f"{type(self).__name__}: {self}"]

    @property
    def place(self) -> Place | None:
        """Where the cause is written, if it is written anywhere."""
        return self._span.place() if self._span else None


class GameError(OddsmithError):
    """A mistake in a game."""


class UsageError(OddsmithError):
    """A request that makes no sense for this game, or a file that cannot be read or written."""


class LimitError(OddsmithError):
    """Something grew past one of the `Limits`."""

    limit = ""
    """The field of `Limits` that was passed, or "" if the limit is not one of them."""


class UnmetError(GameError):
    """The params break one of the game's requirements."""


class Fault(GameError):  # noqa: N818
    """A mistake that shows only in play, such as a division by zero."""

    known: dict[str, object] | None = None
    """The values of the round's variables when it happened, to show with the message."""

    def given(self, names: dict[str, object]) -> Self:
        """Record the round's variables, unless code nearer to the fault already has."""
        if self.known is None:
            self.known = dict(names)
        return self


def as_warning(error: OddsmithError, lead: str) -> Diagnostic:
    """`error` as a warning, for work that went on in spite of it.

    `lead` says what was lost, and ends in a colon.
    """
    return Diagnostic(error.message, error.hint, error.place, lead)


def span_of(error: OddsmithError) -> Span | None:
    return error._span


def point(error: OddsmithError, span: Span | None) -> None:
    """Give `error` a place, unless it already has one, which will be more precise."""
    error._span = error._span or span


@contextmanager
def pointing_at(span: Span | None) -> Iterator[None]:
    """Errors raised inside that have no place yet are about `span`."""
    try:
        yield
    except OddsmithError as error:
        point(error, span)
        raise


@contextmanager
def keeping(result: object) -> Iterator[None]:
    """Errors raised inside carry this finished `result`, so that it is not lost with its file."""
    try:
        yield
    except OddsmithError as error:
        error.result = result
        raise


def suggest(word: str, options: Iterable[str], otherwise: str = "") -> str:
    """A hint that names the option spelt most like `word`, or `otherwise` if none is close.

    >>> suggest("fase", ["face", "stake"])
    'Did you mean "face"?'
    """
    by_lowercase = {option.lower(): option for option in options}
    nearest = difflib.get_close_matches(word.lower()[:_EXCERPT], by_lowercase, n=1)
    return f'Did you mean "{by_lowercase[nearest[0]]}"?' if nearest else otherwise


def listed(words: Iterable[str], conjunction: str = "and", most: int = 12) -> str:
    """Words as a phrase of at most `most` items.

    >>> listed(["a", "b", "c"]), listed("abcde", most=3)
    ('a, b and c', 'a, b and 3 more')
    """
    items = list(words)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if items[1:] else "".join(items)
