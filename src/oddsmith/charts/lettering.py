"""Fitting text into a space. Widths are in ems, and generous, so that they hold for any usual font."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from oddsmith.errors import cells, printable

_WIDTHS = {
    **dict.fromkeys(" .,:;!|'()/-fijlrtI", 0.4),
    **dict.fromkeys("ABCDGHKNOQRUVXZw&", 0.8),
    **dict.fromkeys("MWm%@…−≈+<>=#", 1.0),
}
_NOT_CHARACTERS = re.compile("[\u2028\u2029\ufffe\uffff]")
_FLAG_GAP = 1.0


def width(text: str) -> float:
    return sum(_WIDTHS.get(letter, (0.64 if letter.isascii() else 0.75) * cells(letter)) for letter in text)


def fitted(text: str, room: float) -> str:
    """`text` on one line. If it is too wide it loses its middle, as names often differ only at the end."""
    text = _clean(text)
    if width(text) <= room:
        return text
    kept = min(len(text) // 2, int(2 * room))
    while width(cut := f"{text[:kept]}…{text[len(text) - kept :]}") > room and kept:
        kept -= 1
    return cut


def wrapped(text: str, room: float, most: int) -> list[str]:
    """`text` on at most so many lines."""
    text = _clean(text)
    for letters in range(int(2 * room), 0, -1):
        lines = textwrap.wrap(text[: letters * (most + 1)], letters, max_lines=most, placeholder="…")
        if all(width(line) <= room for line in lines):
            break
    return lines


def _clean(text: str) -> str:
    return _NOT_CHARACTERS.sub(" ", printable(text))


@dataclass(frozen=True)
class Flag:
    """The label of a vertical line, which flies from the top of it."""

    text: str
    pole: float
    leftward: bool
    row: int


def flags(labels: Sequence[tuple[float, str]], room: float) -> list[Flag]:
    """Stack labels so that none overlaps another, or if it can be helped, another's line.

    Each comes with its place, as a share of `room`.
    """
    poles = sorted((pole, fitted(text, room * max(pole, 1 - pole) - _FLAG_GAP)) for pole, text in labels)
    lengths = [(width(text) + _FLAG_GAP) / room for _, text in poles]
    turn = next((i for i, (pole, _) in enumerate(poles) if pole + lengths[i] > 1), len(poles))
    while 0 < turn < len(poles) and lengths[turn - 1] <= poles[turn - 1][0]:
        if poles[turn][0] - poles[turn - 1][0] > lengths[turn] + lengths[turn - 1]:
            break
        turn -= 1
    placed: list[tuple[float, float, Flag]] = []
    for i in [*reversed(range(turn)), *range(turn, len(poles))]:
        (pole, text), leftward = poles[i], i >= turn
        start, end = (pole - lengths[i], pole) if leftward else (pole, pole + lengths[i])
        row = max((flag.row + 1 for left, right, flag in placed if left <= end and start <= right), default=0)
        placed.append((start, end, Flag(text, pole, leftward, row)))
    return [flag for _, _, flag in placed]
