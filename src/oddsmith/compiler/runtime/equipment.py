"""Drawing from equipment, whose items are numbered from 0, each face as often as its weight.

To deal is to draw until an item comes that is not yet out. A stock is the number of the round, the
number dealt, and a hash table of the round and the item for each. A new round thus clears nothing.
"""

from oddsmith.compiler.runtime.halts import FAULT, NO_ROOM
from oddsmith.compiler.runtime.randomness import below
from oddsmith.compiler.words import Halt, Words

_ROUND, _DEALT, SLOTS = range(3)


def gather(stock: Words) -> None:
    stock[_ROUND], stock[_DEALT] = stock[_ROUND] + 1, 0


def deal(random: Words, stock: Words, slots: int, size: int) -> int:
    """`slots` is a power of two."""
    if stock[_DEALT] == min(size, slots - 1):
        raise Halt(FAULT if size < slots else NO_ROOM)
    stock[_DEALT] += 1
    while True:
        item = below(random, size)
        slot = item & slots - 1
        while stock[SLOTS + 2 * slot] == stock[_ROUND] and stock[SLOTS + 2 * slot + 1] != item:
            slot = slot + 1 & slots - 1
        if stock[SLOTS + 2 * slot] != stock[_ROUND]:
            stock[SLOTS + 2 * slot], stock[SLOTS + 2 * slot + 1] = stock[_ROUND], item
            return item


def face_of(firsts: Words, faces: int, item: int) -> int:
    """The position of the last face whose first item is not past this one."""
    position = 0
    while faces > 1:
        half = faces >> 1
        position += half if firsts[position + half] <= item else 0
        faces -= half
    return position
