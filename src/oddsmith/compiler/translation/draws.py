"""Draws, as code. `replaying` makes the same draws for the evaluator."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING

from oddsmith.compiler.runtime import equipment as dealing
from oddsmith.compiler.runtime import lists, numbers
from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.runtime.randomness import below
from oddsmith.compiler.translation import screens
from oddsmith.compiler.translation.forms import WHOLE, Items
from oddsmith.compiler.translation.operands import Operand, Writer, constant, item_form
from oddsmith.compiler.translation.operators import item_of
from oddsmith.limits import meter
from oddsmith.model.nodes import Chance, Draw, Equipment, Pick, Spin, Trial

if TYPE_CHECKING:
    from oddsmith.compiler.translation.translator import Translator

_MOST_LISTED = 2**16
"""Equipment with no more items than this has a place for each."""


def slots_for(deck: Equipment) -> int:
    return 1 << min(deck.size, 2 * _MOST_LISTED).bit_length()


def drawn(within: Translator, draw: Draw) -> Operand:
    """One face, or a list of them in the order in which they came."""
    to = within.to
    if draw.count is None:
        return _drawer(within, draw)()
    count = within.value(draw.count)
    times, one_face = to.whole(count), _drawer(within, draw)
    to.halt(FAULT, when=f"not 0 <= {times} <= {meter().limits.dice}")
    to.line(f"steps -= {times}")
    faces = to.let(to.call(lists.new_list, "memory", times))
    with to.counting(times) as index:
        face = to.settled(one_face())
        to.line(f"memory[{faces} + 1 + {index}] = {to.word(face)}")
    return Operand(Items(face.form, None if count.name else int(count.value)), faces)


def _drawer(within: Translator, draw: Draw) -> Callable[[], Operand]:
    to = within.to
    match draw.source:
        case Trial(body, result):
            return lambda: within.result_of(body, result)
        case Chance(probability):
            return lambda: _chance(to, within.value(probability))
        case Spin(reels):
            return lambda: screens.spin(to, reels)
        case Pick(options):
            items = to.settled(within.value(options))
            word, length = to.word(items), to.length(items)
            to.halt(FAULT, when=f"not {length}")
            return lambda: to.made(
                item_form(items), f"memory[{word} + 1 + {to.call(below, 'random', length)}]"
            )
        case Equipment() as equipment:
            size = to.word(constant(equipment.size))
            if not draw.deals:
                return lambda: _face(to, equipment, to.call(below, "random", size))
            stock = f"memory[{within.stocks[equipment]}:]"
            return lambda: _face(
                to, equipment, to.call(dealing.deal, "random", stock, slots_for(equipment), size)
            )


def _face(to: Writer, equipment: Equipment, item: str) -> Operand:
    faces, first = equipment.faces, next(iter(equipment.faces))
    if isinstance(first, int) and list(faces.items()) == [(first + i, 1) for i in range(len(faces))]:
        return to.made(WHOLE, f"{to.word(constant(first))} + {item}")
    if equipment.size <= max(_MOST_LISTED, len(faces)):
        return item_of(to, tuple(face for face, weight in faces.items() for _ in range(weight)), item)
    firsts = to.word(constant((0, *accumulate(faces.values()))))
    return item_of(to, tuple(faces), to.call(dealing.face_of, f"memory[{firsts} + 1:]", len(faces), item))


def _chance(to: Writer, probability: Operand) -> Operand:
    top, bottom = to.parts(probability)
    to.halt(FAULT, when=f"not 0 <= {top} <= {bottom}")
    shared = to.let(to.call(numbers.gcd, top, bottom)) if probability.name else 1
    return to.made(WHOLE, f"{to.call(below, 'random', f'{bottom} // {shared}')} < {top} // {shared}")
