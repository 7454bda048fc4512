"""Which of a round's draws share random words, as the digits of one large random number.

The **base** is the least common multiple of the sizes of the round's dice, decks and fixed chances. Each such
draw takes one digit in that base, so a word gives 21 throws of a die, or 56 tosses of a coin.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.compiler.runtime.randomness import MOST_IN_A_WORD
from oddsmith.model.nodes import Body, Chance, Const, Draw, Equipment, Source
from oddsmith.model.traversal import walk_with_trials

_LARGEST_BASE = 2**14
"""With fewer than four digits in a word, sharing it saves nothing."""


@dataclass(frozen=True)
class Digits:
    """A round's base, and how many digits of it each random word gives."""

    base: int = 1
    count: int = 1

    @classmethod
    def of(cls, body: Body) -> Digits:
        sources = (x.source for x in walk_with_trials(body) if isinstance(x, Draw) and not x.by_face)
        base = math.lcm(*filter(None, map(size_of, sources)))
        if not 1 < base <= _LARGEST_BASE:
            return cls()
        return cls(base, max(n for n in range(MOST_IN_A_WORD.bit_length()) if base**n <= MOST_IN_A_WORD))

    @property
    def arguments(self) -> tuple[int, int, int]:
        """What `runtime.randomness.digit` takes after the generator."""
        return self.base, self.count, self.base**self.count

    def for_each_item(self, source: Source) -> int:
        """How many values of a digit stand for each item of `source`, or 0 if it takes words of its own."""
        size = size_of(source)
        return self.base // size if size and self.base % size == 0 else 0


def size_of(source: Source) -> int | None:
    """The number of equally likely items that are drawn from, if that is always the same."""
    match source:
        case Equipment():
            return source.size
        case Chance(Const(int() | Fraction() as probability)):
            return probability.denominator
    return None
