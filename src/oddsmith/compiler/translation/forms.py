"""Forms: the static types of compiled code. Every value is one word, and its form says how to read that word.

`shared` is the join (least upper bound) of two forms, and `Never` is the bottom type.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from oddsmith.model.poker import Hand
from oddsmith.model.reels import Reels
from oddsmith.model.values import Value
from oddsmith.probability.numbers import in_order

VARIES = 0
"""The `denominator` of a number that carries its own at run time, as the address of a pair of words."""

_LARGEST_DENOMINATOR = 2**32


class UncompilableError(Exception):
    """The game must be played on the evaluator. The text says what it does that machine code cannot."""


@dataclass(frozen=True)
class Plain:
    """A number, held as its numerator over `denominator`, or a text if `has_text`. A card is a number."""

    denominator: int = 1
    has_text: bool = False


@dataclass(frozen=True)
class PokerHand:
    """A ranked hand, packed as in `runtime.cards`."""


@dataclass(frozen=True)
class Screens:
    """A screen that is paid by any of these reels, which are in the order of their names."""

    reels: tuple[Reels, ...]


@dataclass(frozen=True)
class Areas:
    """An area, with a bit for each cell as in `runtime.grids`."""


@dataclass(frozen=True)
class Items:
    """A list or group whose items have one form."""

    item: Form
    length: int | None = None
    is_unsorted: bool = False
    """Whether it is a group whose sorting has been put off until needed. An item of a list never is."""


@dataclass(frozen=True)
class Lookup:
    """A table whose values have one form."""

    key: Plain
    value: Form


@dataclass(frozen=True)
class Fields:
    """A record: a list, or a table with `keys`, whose items have no common form. Held as a list."""

    forms: tuple[Form, ...]
    keys: tuple[Value, ...] | None = None


@dataclass(frozen=True)
class Never:
    """The form of a value that is never made, such as an item of an empty list."""


Form: TypeAlias = Plain | PokerHand | Screens | Areas | Items | Lookup | Fields | Never
WHOLE, RATIO, HAND, AREA, NEVER = Plain(), Plain(VARIES), PokerHand(), Areas(), Never()


def over(denominator: int, has_text: bool = False) -> Plain:
    """The form of numbers over this denominator. One that is too large is left to vary."""
    return Plain(denominator if denominator <= _LARGEST_DENOMINATOR else VARIES, has_text)


def shared(a: Form, b: Form) -> Form:
    """The narrowest form that can hold any value of either.

    >>> shared(Plain(2), Plain(3))
    Plain(denominator=6, has_text=False)
    """
    match a, b:
        case (Never(), other) | (other, Never()):
            return other
        case Plain(), Plain():
            return over(math.lcm(a.denominator, b.denominator), a.has_text or b.has_text)
        case Items(), Items():
            length = a.length if a.length == b.length else None
            return Items(shared(a.item, b.item), length, a.is_unsorted or b.is_unsorted)
        case Lookup(), Lookup():
            keys = Plain(math.lcm(a.key.denominator, b.key.denominator), a.key.has_text or b.key.has_text)
            return Lookup(keys, shared(a.value, b.value))
        case Fields(), Fields() if (a.keys, len(a.forms)) == (b.keys, len(b.forms)):
            return Fields(tuple(map(shared, a.forms, b.forms)), a.keys)
        case PokerHand(), PokerHand():
            return HAND
        case Areas(), Areas():
            return AREA
        case Screens(), Screens():
            return Screens(tuple(sorted({*a.reels, *b.reels}, key=lambda reels: reels.name)))
    raise UncompilableError("it keeps different kinds of value in one name or list")


def shared_by(forms: Iterable[Form]) -> Form:
    return reduce(shared, [NEVER, *dict.fromkeys(forms)])


def list_form(forms: Sequence[Form]) -> Items | Fields:
    with suppress(UncompilableError):
        return Items(shared_by(forms), len(forms))
    return Fields(tuple(forms))


def form_of(value: Value) -> Form:
    """The form of a constant, which is never a screen: that can only be drawn."""
    if isinstance(value, Hand):
        return HAND
    if isinstance(value, tuple):
        return list_form(list(map(form_of, value)))
    if isinstance(value, dict):
        keys = in_order(value)
        denominator = math.lcm(*(key.denominator for key in keys if not isinstance(key, str)))
        values = list_form([form_of(value[key]) for key in keys])
        if isinstance(values, Fields):
            return Fields(values.forms, tuple(keys))
        return Lookup(Plain(denominator, any(isinstance(key, str) for key in keys)), values.item)
    if isinstance(value, str):
        return Plain(has_text=True)
    return WHOLE if value.denominator == 1 else over(value.denominator)


def widened(old: Form, new: Form) -> Form:
    """`new`, with each denominator that has changed since `old` left to vary, so that inference ends."""
    match old, new:
        case Plain(), Plain() if old.denominator != new.denominator:
            return Plain(VARIES, new.has_text)
        case Items(), Items():
            return Items(widened(old.item, new.item), new.length, new.is_unsorted)
        case Fields(), Fields():
            return Fields(tuple(map(widened, old.forms, new.forms)), new.keys)
    return new


def is_held_alike(form: Form, wider: Form) -> bool:
    """Whether a word of `form` can be read as the `wider` form with no conversion."""
    match form, wider:
        case Items(), Items():
            return is_held_alike(form.item, wider.item)
        case Lookup(), Lookup():
            return form.key == wider.key and is_held_alike(form.value, wider.value)
        case Screens(), Screens():
            return True
    return form in (wider, NEVER)


def is_one_word(form: Form) -> bool:
    """Whether it is a number or text whose word is all of it."""
    return isinstance(form, Plain) and not takes_room(form)


def takes_room(form: Form) -> bool:
    """Whether its word may be an address in the round's arena."""
    return isinstance(form, Items | Fields | Screens) or (
        isinstance(form, Plain) and form.denominator == VARIES
    )
