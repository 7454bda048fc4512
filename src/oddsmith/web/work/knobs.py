"""The numbers of a game that a page has controls for."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.language.loader import source_of
from oddsmith.language.params import Keys, dotted
from oddsmith.model.game import Game, Range, program_of
from oddsmith.pricing.params import numbers_in, settable
from oddsmith.probability.numbers import Number, decimal_text, magnitude, number_text

_PLACES = 15
_SLIDES_UP_TO = 10**12
_STEPS = 100


@dataclass(frozen=True)
class Knob:
    keys: Keys
    value: Number
    range: Range | None
    """Its slider's, always with a step. None if it is too large or too small to slide."""
    given_range: Range | None
    is_in_the_round: bool

    @property
    def name(self) -> str:
        return dotted(self.keys)


def knobs_of(game: Game) -> list[Knob]:
    """A param slides over the range that its file gives. Otherwise the entries of a table share one."""
    knobs, words = [], set(re.findall(r"\w+", str(source_of(game).document.data.get("round"))))
    for name, whole in settable(game).items():
        numbers = dict(numbers_in(whole, (name,)))
        slides = _range(given := program_of(game).ranges.get(name), list(numbers.values()))
        knobs += [Knob(keys, number, slides, given, name in words) for keys, number in numbers.items()]
    return knobs


def prices_first(knobs: Sequence[Knob]) -> list[Knob]:
    """Stakes and pays come before the numbers that the round uses, which seldom can make a game fair."""
    return sorted(knobs, key=lambda knob: knob.is_in_the_round)


def written(number: Number) -> str:
    """Exactly, as a user would type it."""
    return decimal_text(number, _PLACES) or number_text(number)


def _range(given: Range | None, numbers: list[Number]) -> Range | None:
    ends = [given.low, given.high] if given else numbers
    size = max(map(magnitude, ends), default=Fraction(0)) or Fraction(5)
    if not Fraction(1, _SLIDES_UP_TO) < size < _SLIDES_UP_TO:
        return None
    reach = 1 if size < 1 and not given else _rounded_up(2 * max(size, Fraction(5 * _are_whole(numbers))))
    step = Fraction(10) ** math.floor(math.log10(reach / _STEPS))
    step = max(step, Fraction(1)) if _are_whole([*numbers, *ends]) else step
    if given:
        return Range(given.low, given.high, given.step or step)
    return Range(-reach if min(numbers, default=0) < 0 else 0, reach, step)


def _are_whole(numbers: list[Number]) -> bool:
    return all(number.denominator == 1 for number in numbers)


def _rounded_up(number: Number) -> Number:
    """To 1, 2 or 5 times a power of ten."""
    power = Fraction(10) ** math.floor(math.log10(number))
    return next(times * power for times in (1, 2, 5, 10) if times * power >= number)
