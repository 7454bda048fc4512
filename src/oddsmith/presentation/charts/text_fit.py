"""Measuring, wrapping and shortening text without ever cutting a number, and stacking labels.

Widths are estimated from a table of letters, in ems. They are generous, so that they hold for any usual
font.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from oddsmith.errors import cells, printable

LINE = 1.5
"""The height of a line of text, with the space around it."""
LEADING = 1.3
"""What each further line of the same text adds."""

_WIDTHS = {
    **dict.fromkeys(" .,:;!|'()/-fijlrtI", 0.4),
    **dict.fromkeys("ABCDGHKNOQRUVXZw&", 0.8),
    **dict.fromkeys("MWm%@…−≈+<>=#~^—×", 1.0),
}
_NOT_CHARACTERS = re.compile("[\u2028\u2029\ufffe\uffff]")
_NUMBER = r"[≈<>]?(?:[−+][^\s\d]{1,4} ?|[-−+]?[$¢-¥\u20a0-\u20cf.]?)\d(?:\d|[.,/]\d|e[-+]?\d)*%?"
"""With its sign and currency, as in "−Rs 1,250.50"."""
_PIECES = re.compile(rf"{_NUMBER}|.")
_WORDS = re.compile(rf"(?:{_NUMBER}|\S)+| ")
_FLAG_GAP, _FLAG_LINES = 1.0, 4


def width(text: str) -> float:
    """The width of the longest line of `text`."""
    return max(sum(map(_letter_width, line)) for line in text.split("\n"))


def depth(text: str) -> float:
    """The height of all its lines."""
    return LINE + LEADING * text.count("\n") if text else 0


@cache
def _letter_width(letter: str) -> float:
    return _WIDTHS.get(letter, (0.64 if letter.isascii() else 0.75) * cells(letter))


def widest_number(texts: Iterable[str]) -> float:
    """The least room in which these texts can be wrapped with nothing lost."""
    return max((width(number) for text in texts for number in re.findall(_NUMBER, text)), default=0)


def fitted(text: str, room: float) -> str:
    """`text` on one line. If it is too wide it loses its middle, as names often differ only at the end."""
    text = _clean(text)
    if width(text) <= room:
        return text
    parts, left = _parts(text, room / 2), room - width("…")
    start, end = 0, len(parts)
    for share in (0.5, 0):
        while start < end and left - width(parts[start]) >= share * room:
            left, start = left - width(parts[start]), start + 1
        while start < end and width(parts[end - 1]) <= left:
            left, end = left - width(parts[end - 1]), end - 1
    return f"{''.join(parts[:start]).rstrip()}…{''.join(parts[end:]).lstrip()}"


def wrapped(text: str, room: float, most: int) -> str:
    """`text` on at most so many lines. The last is `fitted`, as is a number too wide for any."""
    text = _clean(text)
    if width(text) <= room:
        return text
    lines, used = [[""]], 0.0
    for part in _parts(text, room):
        if used and used + width(part) > room and len(lines) < most:
            lines, used = [*lines, []], 0
        if used or part != " ":
            lines[-1].append(part)
            used += width(part)
    return "\n".join(fitted("".join(line).rstrip(), room) for line in lines if line)


def _parts(text: str, longest: float) -> list[str]:
    """Its words and spaces. A word wider than `longest` comes as letters and whole numbers."""
    words = _WORDS.findall(text)
    return [part for word in words for part in ([word] if width(word) <= longest else _PIECES.findall(word))]


def _clean(text: str) -> str:
    return _NOT_CHARACTERS.sub(" ", printable(text))


@dataclass(frozen=True)
class Flag:
    """The label of a vertical line, which stands beside the top of it like a flag on a pole."""

    text: str
    pole: float
    """The place of the line across the panel, from 0 to 1."""
    leftward: bool
    row: int
    """The row of its first line of text, counted upwards from 0 at the top of the panel."""
    slide: float
    """How far it is moved back across its pole, if it holds a number too wide for either side."""


def flags(labels: Sequence[tuple[float, str]], room: float, left: float = 0, right: float = 0) -> list[Flag]:
    """Stack labels so that none overlaps another, or if it can be helped, another's line.

    Each comes with its place, as a share of `room`. They may run into the margins `left` and `right`.
    """
    labels, whole = sorted(labels), left + room + right
    xs = [left + pole * room for pole, _ in labels]
    texts = [
        wrapped(text, min(max(max(x, whole - x) - _FLAG_GAP, widest_number([text])), whole - 2), _FLAG_LINES)
        for x, (_, text) in zip(xs, labels, strict=True)
    ]
    lengths = [width(text) + _FLAG_GAP for text in texts]
    turn = next((i for i, x in enumerate(xs) if x + lengths[i] > whole), len(xs))
    while 0 < turn < len(xs) and lengths[turn - 1] <= xs[turn - 1]:
        if xs[turn] - xs[turn - 1] > lengths[turn] + lengths[turn - 1]:
            break
        turn -= 1
    placed: list[tuple[float, float, Flag]] = []
    for i in [*reversed(range(turn)), *range(turn, len(xs))]:
        leftward = i >= turn
        slide = max(lengths[i] - xs[i], 0) * leftward
        start = xs[i] - lengths[i] * leftward + slide
        end = start + lengths[i]
        free = max((flag.row + 1 for low, high, flag in placed if low <= end and start <= high), default=0)
        placed.append(
            (start, end, Flag(texts[i], labels[i][0], leftward, free + texts[i].count("\n"), slide))
        )
    return [flag for _, _, flag in placed]
