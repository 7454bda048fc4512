"""A game file as parsed TOML (`Document`), and a pointer to any key or value in it (`Entry`).

An entry keeps only its path of keys. Its line and column are looked up when a message needs them.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import tomli

from oddsmith.errors import GameError, Place, UsageError, pointing_at
from oddsmith.limits import meter

BOM = "\ufeff"

_CHUNK = 2**16
_AS_TYPED = dict(zip("−–—×÷≤≥≠", ["-", "-", "-", "*", "/", "<=", ">=", "!="], strict=True))
_KEY_PART = r"""\.[ \t]*(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*"""
_ESCAPE = re.compile(r"\\(?:[ \t]*\n\s*|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_TOKEN = re.compile(r"""\"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[\w.+-]+|.?""")


@dataclass(frozen=True)
class FixedSpan:
    """A span whose place is already known."""

    known: Place

    def place(self) -> Place:
        return self.known

    def quote(self) -> str:
        return self.known.text[self.known.start : self.known.end]


@dataclass(frozen=True)
class DataFile:
    """A CSV or .xlsx file that a game names, as it was when the game was loaded."""

    source: str
    """What messages call it."""
    content: bytes
    readings: dict[tuple[str | None, tuple[str, ...]], Any] = field(default_factory=dict)
    """The strips and tables that were read from it, by their sheets and headings."""


@dataclass(frozen=True, eq=False)
class Document:
    """A game as it was written, before any check. `name` is what messages call it."""

    name: str
    data: Mapping[str, Any]
    text: str | None = None
    """None for a game that was given as a dict."""
    saved: str | None = None
    """The text as its file has it, with its own line ends and any byte order mark."""
    file: Path | None = None
    """Where it was read from. The path is absolute, so it holds when the working folder changes."""
    folder: Path | None = None
    held: Mapping[str, bytes] | None = field(default=None, repr=False)
    """In place of a folder, the contents of the files that came with the game, by their paths."""
    data_files: dict[str, DataFile] = field(default_factory=dict, repr=False)
    """The files read so far, by their paths, so that a reload does not read them again."""

    @property
    def param_names(self) -> set[str]:
        """The keys of `[params]` and `[tables]`. The game may be unchecked."""
        sections = map(self.data.get, ("params", "tables"))
        return {name for section in sections if isinstance(section, Mapping) for name in section}

    def place_at(self, start: int, end: int) -> Place:
        """The line and columns of the characters from `start` to `end` of the text."""
        text = self.text or ""
        first = text.rfind("\n", 0, start) + 1
        line = text[first:].partition("\n")[0]
        return Place(self.name, text.count("\n", 0, start) + 1, line, start - first, end - first)


@dataclass(frozen=True)
class Entry:
    r"""A pointer to one value of a document, or to its key, or to a stretch of its text.

    It is a `Span`, so an error can point at it. `/` goes one level down, as with a `Path`.

    >>> prize = Entry(parse("[params]\nprize = 50", "stall.toml")) / "params" / "prize"
    >>> prize.value, prize.place().line
    (50, 2)
    """

    document: Document
    path: tuple[str | int, ...] = ()
    is_key: bool = False
    stretch: tuple[int, int] | None = None

    def __truediv__(self, key: Any) -> Entry:
        return Entry(self.document, (*self.path, key))

    @property
    def key(self) -> Entry:
        return replace(self, is_key=True)

    @property
    def value(self) -> Any:
        value: Any = self.document.data
        for key in self.path:
            value = value[key]
        return value

    def nearest(self, *keys: Any) -> Entry:
        """The deepest entry that is written along `keys`. It stops early at an expression or a missing key.

        The number 3 finds the TOML key "3".
        """
        entry = self
        for key in keys:
            if isinstance(whole := entry.value, Mapping):
                found = [written for written in (key, str(key)) if written in whole]
            else:
                found = [key] if isinstance(whole, list | tuple) and key in range(len(whole)) else []
            if not found:
                break
            entry /= found[0]
        return entry

    def within(self, start: int, end: int) -> Entry:
        """The characters from `start` to `end` of this entry's text."""
        return replace(self, stretch=(start, end))

    def quote(self) -> str:
        return str(self.value)[slice(*self.stretch or (None,))]

    def place(self) -> Place:
        text = self.document.text
        if text is None or not self.path:
            return self._place_in_value()
        leaf = self._first_leaf()
        start = _offset_of(leaf.path, text)
        if start is None:  # An empty [section] has no value to mark.
            key = next(self._keys_in(text), None)
            return self.document.place_at(*key) if key else self._place_in_value()
        if self.is_key or leaf is not self:
            return self.document.place_at(*[(start, start), *self._keys_in(text[:start])][-1])
        if self.stretch:
            first, last = (_offset_in_string(text, start, index) for index in self.stretch)
            return self.document.place_at(first, last)
        token = _TOKEN.match(text, start)
        return self.document.place_at(start, token.end() if token else start)

    def _first_leaf(self) -> Entry:
        """A table may be a [section], which has no one place. So it is found by its first value."""
        match self.value:
            case {} as table if table:
                return Entry._first_leaf(self / next(iter(table)))
            case [{}, *_]:
                return (self / 0)._first_leaf()
        return self

    def _keys_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Where this entry's key, or the bracket that opens it, could be written."""
        key = self.path[-1]
        pattern = rf"(?<![\w-]){re.escape(key)}(?=[\"']?\s*[=.\]])" if isinstance(key, str) else r"\{|\[\["
        return (match.span() for match in re.finditer(pattern, text))

    def _place_in_value(self) -> Place:
        """A place named by its path of keys, for when there is no line, as in a game given as a dict."""
        name = ": ".join(filter(None, [self.document.name, ".".join(map(str, self.path))]))
        if self.stretch is None:
            return Place(name)
        return replace(Document(name, {}, str(self.value)).place_at(*self.stretch), line=None)


def _offset_of(path: tuple[str | int, ...], text: str) -> int | None:
    """Where a value starts in `text`. TOML readers do not say, so replace it with a marker and find that."""
    import tomlkit  # Needed only to report a mistake.

    marker = "\ue000oddsmith\ue000"
    try:
        parent: Any = (document := tomlkit.parse(text))
        for key in path[:-1]:
            parent = parent[key]
        parent[path[-1]] = marker
    except (tomlkit.exceptions.TOMLKitError, ValueError, RecursionError):
        return None
    before, found, _ = document.as_string().partition(marker)
    return len(before) - 1 if found and text.startswith(before[:-1]) else None


def _offset_in_string(text: str, start: int, index: int) -> int:
    """Where character `index` is written, of the TOML string whose quotes open at `start`."""
    quote = text[start]
    offset = start + 1
    if text.startswith(quote * 3, start):
        offset = start + 3 + text.startswith("\n", start + 3)
    while True:
        escape = _ESCAPE.match(text, offset) if quote == '"' else None
        joins_lines = escape and "\n" in escape[0]
        if not index and not joins_lines:
            return offset
        offset = escape.end() if escape else offset + 1
        index -= not joins_lines


def read(path: Path, name: str) -> Document:
    """The game file at `path`, which messages will call `name`."""
    return replace(parse(saved_text(path, name), name), folder=path.parent, file=path.absolute())


def saved_text(source: Path | bytes, name: str) -> str:
    """A game file's text, with its own line ends and any byte order mark."""
    most = meter().limits.file_size
    try:
        stream = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
        with io.TextIOWrapper(stream, encoding="utf-8", newline="") as file:
            saved = "".join(islice(iter(lambda: file.read(_CHUNK), ""), most // _CHUNK + 1))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GameError(
            "this file is not saved as UTF-8, which TOML requires",
            "Save it again, and choose UTF-8 as the encoding.",
            FixedSpan(Place(name, line)),
        ) from None
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(saved) > most:
        raise meter().refusal("file_size", f"{name} has more characters")
    return saved


def plain_text(saved: str) -> str:
    """A file's text with no byte order mark, and with a line feed at the end of each line."""
    return io.StringIO(saved.removeprefix(BOM), newline=None).read()


def parse(saved: str, name: str) -> Document:
    """The document in a file's text. Decimals are read exactly, and bad TOML gets an error with a hint."""
    text = plain_text(saved)
    unread = Document(name, {}, text)

    def at(pattern: str) -> FixedSpan:
        match = re.search(pattern, text)
        return FixedSpan(unread.place_at(*match.span()) if match else Place(name))

    # tomli's memory grows as the square of the parts of a dotted key.
    if re.search(deep_key := f"(?:{_KEY_PART}){{{meter().limits.nesting}}}", text):
        with pointing_at(at(deep_key)):
            raise meter().refusal("nesting", "this key has more parts")
    try:
        return Document(name, tomli.loads(text, parse_float=Decimal), text, saved)
    except tomli.TOMLDecodeError as error:
        raise _not_toml(error, unread) from None
    except RecursionError:
        with pointing_at(at(r"(?:[\[{][^\]}\n]{0,20}?){20}")):
            raise meter().refusal("nesting", "lists and tables are nested more deeply here") from None
    except (ValueError, ArithmeticError):
        with pointing_at(at(r"[0-9_]{600,}|[0-9][eE][+-]?[0-9_]{16,}")):
            raise meter().refusal("digits", "this number has more digits") from None


def _not_toml(error: tomli.TOMLDecodeError, document: Document) -> GameError:
    text, cause = document.text or "", error.msg
    offset = error.pos if error.pos < len(text) else len(text.rstrip())
    place = document.place_at(offset, offset + 1)
    message = f"this is not valid TOML: {cause[0].lower()}{cause[1:]}"
    return GameError(message, _toml_hint(cause, place, text), FixedSpan(place))


def _toml_hint(cause: str, place: Place, text: str) -> str:
    culprit = place.text[place.start : place.start + 1]
    if place.text.startswith("```"):
        return "Remove the ``` lines that came with the text."
    if "\0" in text:
        return "It looks like UTF-16. Save it again, and choose UTF-8 as the encoding."
    if hint := typeset_hint(culprit):
        return hint
    if "inline table" in cause and "Unclosed" in cause:
        return "A table in braces needs a comma after each value, and a } at its end."
    if "overwrite" in cause or "twice" in cause:
        return "Each key and [section] may be given only once."
    if "Invalid value" in cause or culprit in ("%", "/"):
        return 'Text, fractions and percentages need quotes: "heads", "1/3", "2%". true is in lower case.'
    if culprit == "," and "{" not in place.text:
        return "Write a number with a point and no commas: 1.5, or 1_000."
    return "Check the quotes, commas and brackets here and just above."


def typeset_hint(character: str) -> str:
    """What to type in place of a character that a word processor or a web page has put in, or ""."""
    if character.isascii():
        return ""
    if character in "“”‘’„":
        return "Use straight quotes (\" or '), not a word processor's curly ones."
    if not character.isprintable():
        return f"There is an invisible character here (U+{ord(character):04X}). Type a plain space instead."
    return f"Type {_AS_TYPED[character]} in place of {character}." if character in _AS_TYPED else ""
