"""What a player keeps from round to round: the game's state, the staking's, and some names of play.

Players take turns, each to the end of the play, so one stretch of memory holds what the present one keeps.
It is read when a round starts, and written after the round's last chance to halt. Values are spelled out
there as in an outcome's key, with those of a fixed size first.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from oddsmith.compiler.runtime import lists
from oddsmith.compiler.runtime.bankrolls import PLAYED
from oddsmith.compiler.runtime.halts import NO_ROOM
from oddsmith.compiler.translation import forms
from oddsmith.compiler.translation.constants import Constants
from oddsmith.compiler.translation.forms import (
    NEVER,
    WHOLE,
    Fields,
    Form,
    Items,
    Lookup,
    Screens,
    UncompilableError,
    takes_room,
)
from oddsmith.compiler.translation.operands import Operand, Writer
from oddsmith.compiler.translation.outcomes import spelled
from oddsmith.compiler.translation.translator import Translator
from oddsmith.model.nodes import Name
from oddsmith.model.values import Names

_ROOM_TO_GROW = 2**15
"""How many more words the kept lists may take than they do at the start."""


@dataclass(frozen=True)
class Kept:
    """The `size` words from `address`, and the form of each name's value, in the order of those words."""

    forms: Mapping[str, Form]
    address: int
    size: int

    @classmethod
    def loaded(cls, within: Translator, start: Names) -> Kept:
        """Write the code that sets each name, to its `start` in a first round. A deck's stock is copied."""
        to, held = within.to, {name: _form(within, name, start) for name in start}
        order = sorted(held, key=lambda name: name not in within.stocks and takes_room(held[name]))
        first = [word for name in order for word in to.constants.spelled(start[name], held[name])]
        grows = any(takes_room(held[name]) for name in order if name not in within.stocks)
        words = first + [0] * _ROOM_TO_GROW * grows
        kept = cls({name: held[name] for name in order}, to.constants.place(words), len(words))
        with to.under(f"if not seat[{PLAYED}]"):
            to.line(to.call(lists.copy, to.array(first), f"memory[{kept.address}:]", len(first)))
        cursor = to.let(str(kept.address))
        for name, form in kept.forms.items():
            if name in within.stocks:
                _copy(to, cursor, within.stocks[name], len(start[name]))
                to.line(f"{cursor} += {len(start[name])}")
            else:
                to.store(name, _gathered(to, form, cursor))
        return kept

    def staged(self, within: Translator) -> list[str]:
        """Write all that might halt in keeping the names' values. Return the lines that then keep them."""
        to, place, lines, spread = within.to, self.address, [], []
        for name, form in self.forms.items():
            if name in within.stocks and isinstance(form, Fields):
                stock = f"memory[{within.stocks[name]}:]"
                lines.append(to.call(lists.copy, stock, f"memory[{place}:]", len(form.forms)))
                place += len(form.forms)
                continue
            value = to.settled(within.value(Name(name)))
            to.held[Kept, name] = wider = forms.shared(form, value.form)
            value = to.made(wider, to.word(value, wider))
            if takes_room(form):
                spread.append(value)
            else:
                lines.append(f"memory[{place}] = {value.name}")
                place += 1
        if spread:
            start, length = spelled(to, spread)
            to.halt(NO_ROOM, when=f"{length} > {self.address + self.size - place}")
            lines.append(to.call(lists.copy, f"memory[{start}:]", f"memory[{place}:]", length))
        return lines

    def read(self, memory: Sequence[int], constants: Constants) -> Names:
        words = iter(memory[self.address : self.address + self.size])
        return {name: constants.read(words, form) for name, form in self.forms.items()}

    def words_for(self, names: Names, constants: Constants) -> list[int] | None:
        """What to put at `address` for these values, or None if they do not fit."""
        with suppress(UncompilableError):
            words = [word for name, x in self.forms.items() for word in constants.spelled(names[name], x)]
            return words if len(words) <= self.size else None
        return None


def _form(within: Translator, name: str, start: Names) -> Form:
    """A form that holds the name's starting value, and all that earlier passes saw it given."""
    if name in within.stocks:
        return Fields((WHOLE,) * len(start[name]))
    return forms.shared(within.to.held.get((Kept, name), NEVER), forms.form_of(start[name]))


def _copy(to: Writer, source: str, target: int, count: int) -> None:
    to.line(to.call(lists.copy, f"memory[{source}:]", f"memory[{target}:]", count))


def _gathered(to: Writer, form: Form, cursor: str) -> Operand:
    """The inverse of `spelled`, which moves `cursor` on. Fractions and flat lists are read where they lie."""
    match form:
        case Lookup() | Screens() | Fields(keys=tuple()):
            raise UncompilableError("it keeps a table or a screen from round to round")
        case Fields():
            return Operand(form, to.stored([_gathered(to, each, cursor).name for each in form.forms]))
        case Items(item) if takes_room(item) or isinstance(item, Lookup):
            length = to.let(f"memory[{cursor}]")
            made = to.made(form, to.call(lists.new_list, "memory", length))
            to.line(f"{cursor} += 1")
            with to.counting(length) as index:
                to.line(f"memory[{made.name} + 1 + {index}] = {_gathered(to, item, cursor).name}")
            return made
    made = to.made(form, cursor if takes_room(form) else f"memory[{cursor}]")
    to.line(f"{cursor} += {f'1 + memory[{cursor}]' if isinstance(form, Items) else 1 + takes_room(form)}")
    return made
