"""Lists and groups, and the arena (a bump allocator) that holds them.

A list is an address in `memory`, where its length is followed by its items. Lists are shared and not copied,
so only a fresh copy is ever changed. Nothing is freed singly: the arena is reset at the start of each round.
"""

from collections.abc import Callable
from typing import TypeAlias

from oddsmith.compiler.runtime.halts import FAULT, NO_ROOM
from oddsmith.compiler.words import Halt, Words, noinline, unsigned_less

Order: TypeAlias = Callable[[Words, int, int], int]
"""Compares two values, and gives −1, 0 or 1."""

TOP = 0
"""The address of the word that holds the arena's first free address."""
ROOM = 2**19
"""The address where the arena ends, and a game's constants start."""

_FEW = 16


def reserve(memory: Words, size: int) -> int:
    """Allocate `size` words, and return their address."""
    place = memory[TOP]
    if size > ROOM - place:
        raise Halt(NO_ROOM)
    memory[TOP] = place + size
    return place


def new_list(memory: Words, length: int) -> int:
    items = reserve(memory, length + 1)
    memory[items] = length
    return items


def item_at(memory: Words, items: int, length: int, position: int) -> int:
    if not -length <= position < length:
        raise Halt(FAULT)
    return memory[items + 1 + position + (length if position < 0 else 0)]


def copy(source: Words, target: Words, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


def part_of(memory: Words, items: int, start: int, length: int) -> int:
    """A new list of `length` items, from the position `start`."""
    part = new_list(memory, length)
    copy(memory[items + 1 + start :], memory[part + 1 :], length)
    return part


def set_item(memory: Words, items: int, length: int, position: int, item: int) -> int:
    """Change a list that nothing else holds, and return it."""
    if not -length <= position < length:
        raise Halt(FAULT)
    memory[items + 1 + position + (length if position < 0 else 0)] = item
    return items


@noinline
def flattened(memory: Words, lists: int) -> int:
    whole = new_list(memory, 0)
    for i in range(memory[lists]):
        items = memory[lists + 1 + i]
        copy(memory[items + 1 :], memory[reserve(memory, memory[items]) :], memory[items])
        memory[whole] += memory[items]
    return whole


def length_of_range(start: int, stop: int, step: int) -> int:
    """How many numbers a range has. If they would not fit in the arena, it halts for the evaluator."""
    length = max(-((start - stop) // step), 0)
    if length > ROOM:
        raise Halt(NO_ROOM)
    return length


def range_of(memory: Words, start: int, stop: int, step: int) -> int:
    numbers = new_list(memory, length_of_range(start, stop, step))
    for i in range(memory[numbers]):
        memory[numbers + 1 + i] = start + i * step
    return numbers


def order_of_words(_: Words, a: int, b: int) -> int:
    return (a > b) - (a < b)


def order_of_areas(_: Words, a: int, b: int) -> int:
    return unsigned_less(b, a) - unsigned_less(a, b)


def order_of_lists(memory: Words, a: int, b: int, order: Order) -> int:
    """Compare two lists lexicographically, by the `order` of their items."""
    for i in range(min(memory[a], memory[b])):
        side = order(memory, memory[a + 1 + i], memory[b + 1 + i])
        if side:
            return side
    return order_of_words(memory, memory[a], memory[b])


def sorted_list(memory: Words, items: int, length: int, order: Order) -> int:
    """A sorted copy. A short list gets a branch-free insertion sort, and a longer one Shell sort.

    For a few items, avoiding mispredicted branches saves more time than making fewer comparisons.
    """
    if length > _FEW:
        return _shell_sorted(memory, items, order)
    rising = new_list(memory, length)
    for i in range(length):
        greater = memory[items + 1 + i]
        for j in range(i):
            other = memory[rising + 1 + j]
            is_before = order(memory, greater, other) < 0
            memory[rising + 1 + j], greater = greater if is_before else other, other if is_before else greater
        memory[rising + 1 + i] = greater
    return rising


@noinline
def _shell_sorted(memory: Words, items: int, order: Order) -> int:
    rising = part_of(memory, items, 0, memory[items])
    gap = memory[items]
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, memory[items]):
            item, j = memory[rising + 1 + i], i
            while j >= gap and order(memory, item, memory[rising + 1 + j - gap]) < 0:
                memory[rising + 1 + j] = memory[rising + 1 + j - gap]
                j -= gap
            memory[rising + 1 + j] = item
    return rising


# Functions of a sorted list, `rising`


def best_of(memory: Words, rising: int, length: int, count: int, highest: int) -> int:
    """The `count` highest items, or the lowest."""
    if count < 0:
        raise Halt(FAULT)
    kept = min(count, length)
    return part_of(memory, rising, length - kept if highest else 0, kept)


def distinct(memory: Words, rising: int, length: int, order: Order) -> int:
    """The number of different items."""
    seen = min(length, 1)
    for i in range(1, length):
        seen += order(memory, memory[rising + i], memory[rising + 1 + i]) != 0
    return seen


def pattern(memory: Words, rising: int, length: int, order: Order) -> int:
    """The sizes of the sets of equal items, largest first: 3, 2 for a full house.

    The sizes are negated while they are sorted, so that the largest comes first.
    """
    sizes, count, size = new_list(memory, length), 0, 0
    for i in range(length):
        is_new = i == 0 or order(memory, memory[rising + i], memory[rising + 1 + i]) != 0
        count, size = count + is_new, -1 if is_new else size - 1
        memory[sizes + count] = size
    memory[sizes] = count
    falling = sorted_list(memory, sizes, count, order_of_words)
    for i in range(count):
        memory[falling + 1 + i] *= -1
    return falling
