"""Drawing from equipment, and dealing without replacement by rejection sampling.

The items are numbered from 0, and each face has as many as its weight. To deal is to draw until an item comes
that has not been dealt. A deck's **stock** records those: it holds the shuffle's number, the number dealt,
and a hash table of (shuffle, item). Entries of earlier shuffles count as empty, so none need be cleared.

A deck that is not refilled for each round may be dealt to its last item, and its stock must be copied. That
is a **counted stock**: the number of items left, and then the number left of each face.
"""

from collections.abc import Collection

from oddsmith.compiler.runtime.halts import FAULT, NO_ROOM
from oddsmith.compiler.runtime.randomness import below
from oddsmith.compiler.words import Halt, Words, wrapping_sum

_SHUFFLE, _DEALT, SLOTS = range(3)


def shuffle(stock: Words) -> None:
    """Return all dealt items to the deck."""
    stock[_SHUFFLE], stock[_DEALT] = stock[_SHUFFLE] + 1, 0


def start_deal(stock: Words, slots: int, size: int) -> None:
    """Count one more item as dealt from a deck of `size`. Its hash table has `slots`, a power of two."""
    if stock[_DEALT] == min(size, slots - 1):
        raise Halt(FAULT if size < slots else NO_ROOM)
    stock[_DEALT] += 1


def take_item(stock: Words, slots: int, item: int) -> bool:
    """Take this item from the deck, and return whether it was still there."""
    slot = item & slots - 1
    while stock[SLOTS + 2 * slot] == stock[_SHUFFLE]:
        if stock[SLOTS + 2 * slot + 1] == item:
            return False
        slot = slot + 1 & slots - 1
    stock[SLOTS + 2 * slot], stock[SLOTS + 2 * slot + 1] = stock[_SHUFFLE], item
    return True


def full_stock(weights: Collection[int]) -> tuple[int, ...]:
    """The counted stock of a deck from which nothing has been dealt. Only Python runs this."""
    return sum(weights), *weights


def deal_counted(random: Words, stock: Words, faces: int) -> int:
    """Deal one item from a counted stock, and return the position of its face. The search has no branches."""
    if not stock[0]:
        raise Halt(FAULT)
    item, passed, position = below(random, stock[0]), 0, 0
    for face in range(1, faces):
        passed = wrapping_sum(passed, stock[face])
        position = wrapping_sum(position, passed <= item)
    stock[0] -= 1
    stock[1 + position] -= 1
    return position


def face_of(firsts: Words, faces: int, item: int) -> int:
    """The position of the face that has this item, by binary search in each face's first item."""
    position = 0
    while faces > 1:
        half = faces >> 1
        position += half if firsts[position + half] <= item else 0
        faces -= half
    return position
