"""Looking up a key in one of a game's tables, which are hash tables with linear probing.

The layout is the number of keys, a mask (the number of slots less 1), and then a key and a value for each
slot. `translation.constants` builds them.
"""

from oddsmith.compiler.words import LEAST, Words, unsigned_shift, wrapping_product

EMPTY = LEAST
SLOTS = 2

_GOLDEN = 0x9E3779B97F4A7C15


def scrambled(word: int) -> int:
    """A multiplicative (Fibonacci) hash, whose high bits are the well mixed ones."""
    return wrapping_product(word ^ unsigned_shift(word, 32), _GOLDEN)


def slot_of(memory: Words, table: int, key: int) -> int:
    """The slot that holds `key`, or else an empty one."""
    position = unsigned_shift(scrambled(key), 32)
    while True:
        slot = table + SLOTS + 2 * (position & memory[table + 1])
        if (memory[slot] == key) | (memory[slot] == EMPTY):
            return slot
        position += 1
