"""The constant pool: encoding a game's values as words in memory, and decoding outcomes back into values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from oddsmith.compiler.runtime import tables
from oddsmith.compiler.runtime.cards import FIELD
from oddsmith.compiler.runtime.lists import ROOM
from oddsmith.compiler.runtime.numbers import TEXT
from oddsmith.compiler.translation.boards import Board
from oddsmith.compiler.translation.forms import (
    VARIES,
    WHOLE,
    Areas,
    Fields,
    Form,
    Items,
    Lookup,
    Plain,
    PokerHand,
    UncompilableError,
)
from oddsmith.compiler.words import LANES, fits
from oddsmith.model.poker import CATEGORIES, Hand
from oddsmith.model.values import Table, Value, brief
from oddsmith.probability.numbers import is_number, tidy

_ROOMY = 1_024
"""A table with up to this many slots is kept nearly empty, so that a search takes one step."""
_MAIN_RANKS = {
    "high card": 0,
    "flush": 0,
    "two pair": 2,
    "straight": 5,
    "straight flush": 5,
    "royal flush": 5,
}
"""How many of a hand's ranks are not kickers, where that is not 1."""


class Constants:
    """The words of memory from `ROOM` on. `values` must hold every text that the game can meet."""

    def __init__(self, values: Iterable[Value], board: Board | None = None) -> None:
        self.board = board
        if board:
            values = [*values, board.codes, *((reels.name, reels.groups) for reels in board.sets)]
        self.words: list[int] = []
        self._texts = sorted({*CATEGORIES, *_texts_in(values)})
        self._codes = dict(zip(self._texts, count(TEXT)))
        self._known: dict[tuple[Value, Form], int] = {}
        self._arrays: dict[tuple[int, ...], int] = {}

    def memory(self) -> NDArray[np.int64]:
        """The memory for one thread: an empty arena, and then the pool. It starts on a line of the cache."""
        memory = np.zeros(LANES + ROOM + len(self.words), np.int64)
        memory = memory[-memory.ctypes.data // memory.itemsize % LANES :]
        memory[ROOM : ROOM + len(self.words)] = self.words
        return memory

    def place(self, words: Sequence[int]) -> int:
        """Add words to the pool, and return their address."""
        self.words += words
        return ROOM + len(self.words) - len(words)

    def array(self, words: tuple[int, ...]) -> int:
        """The address of words that are never changed. They are added to the pool only once."""
        if words not in self._arrays:
            if not all(map(fits, words)):
                raise UncompilableError("one of its numbers does not fit in 64 bits")
            self.place([0] * (-len(self.words) % LANES))  # A vector is then read from one line of the cache.
            self._arrays[words] = self.place(words)
        return self._arrays[words]

    def word(self, value: Value, form: Form) -> int:
        """The word for `value` in `form`. What needs memory is added to the pool only once."""
        if isinstance(form, Plain) and form.denominator != VARIES:
            return (
                self._codes[value] if isinstance(value, str) else _small(int(value * form.denominator), value)
            )
        if isinstance(form, Areas) and self.board:
            return self.board.word_of(value)
        if (value, form) not in self._known:
            self._known[value, form] = self._written(value, form)
        return self._known[value, form]

    def _written(self, value: Value, form: Form) -> int:
        match form:
            case Plain() if isinstance(value, str):
                return self.place([self._codes[value], 1])
            case Plain():
                return self.place([_small(part, value) for part in value.as_integer_ratio()])
            case PokerHand():
                return _hand_word(value)
            case Items(item):
                return self.place([len(value), *[self.word(each, item) for each in value]])
            case Fields(forms, keys):
                items = value if keys is None else [value[key] for key in keys]
                return self.place([len(forms), *map(self.word, items, forms)])
            case Lookup(key, inner) if key == inner == WHOLE:
                return self.place(_hashed_wholes(value))
            case Lookup(key, inner):
                return self.place(_hashed({self.word(k, key): self.word(v, inner) for k, v in value.items()}))
        raise TypeError(form)

    def spelled(self, value: Value, form: Form) -> list[int]:
        """The inverse of `read`. It raises `UncompilableError` if `form` cannot hold the value."""
        match form:
            case Items(item) if form.length in (None, len(value)):
                return [len(value), *(word for each in value for word in self.spelled(each, item))]
            case Fields(forms, None) if len(forms) == len(value):
                return [word for pair in zip(value, forms, strict=True) for word in self.spelled(*pair)]
            case Plain(denominator, True) if value in self._codes:
                return [self._codes[value], *[1] * (denominator == VARIES)]
            case Plain(denominator) if is_number(value) and denominator == VARIES:
                return [_small(part, value) for part in value.as_integer_ratio()]
            case Plain(denominator) if is_number(value) and not denominator % value.denominator:
                return [self.word(value, form)]
            case PokerHand() | Areas():
                return [self.word(value, form)]
        raise UncompilableError("it keeps a table or a screen from round to round")

    def read(self, words: Iterator[int], form: Form) -> Value:
        """Decode the next value from an outcome's key, as the code from `outcomes` wrote it."""
        match form:
            case Plain(denominator, has_text):
                numerator, denominator = next(words), denominator or next(words)
                if has_text and numerator >= TEXT:
                    return self._texts[numerator - TEXT]
                return numerator if denominator == 1 else tidy(Fraction(numerator, denominator))
            case PokerHand():
                word = next(words)
                ranks = (bit % FIELD for bit in reversed(range(2 * FIELD)) if word >> bit & 1)
                return Hand(word >> 2 * FIELD, tuple(ranks))
            case Areas() if self.board:
                return self.board.area_of(next(words))
            case Items(item):
                return tuple([self.read(words, item) for _ in range(next(words))])
            case Fields(forms):
                return tuple([self.read(words, each) for each in forms])
        raise TypeError(form)


def _hand_word(hand: Hand) -> int:
    """A hand as `runtime.cards` holds it: its strength, the ranks that make it, and the kickers."""
    main = _MAIN_RANKS.get(hand.category, 1)
    fields = (sum(1 << rank for rank in ranks) for ranks in (hand.ranks[:main], hand.ranks[main:]))
    return (hand.strength << FIELD | next(fields)) << FIELD | next(fields)


def _small(word: int, number: Value) -> int:
    """The same word, if it is too small to be taken for a text. `number` is for the message."""
    if abs(word) >= TEXT:
        raise UncompilableError(f"the number {brief(number, 30)} does not fit in 64 bits")
    return word


def _texts_in(values: Iterable[Value]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, tuple | dict):
            yield from _texts_in(value.items() if isinstance(value, dict) else value)


@lru_cache(maxsize=16)
def _hashed_wholes(table: Table) -> list[int]:
    """A round is written several times over, and a strategy's table may have a great many entries."""
    return _hashed({_small(int(key), key): _small(int(value), value) for key, value in table.items()})


def _hashed(entries: dict[int, int]) -> list[int]:
    """The words of a hash table, laid out for `runtime.tables`."""
    slots = 1 << max(2 * len(entries), min(16 * len(entries), _ROOMY - 1)).bit_length()
    words = [len(entries), slots - 1, *[tables.EMPTY, 0] * slots]
    for key, value in entries.items():
        slot = tables.slot_of(words, 0, key)
        words[slot : slot + 2] = key, value
    return words
