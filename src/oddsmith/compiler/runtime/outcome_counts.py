"""Counting outcomes, in a hash table with linear probing that has an entry for each outcome seen.

An entry holds a count, the outcome's step (see `bankrolls`), the length of its key, and the key, which is the
outcome in words. `sampling.machines.OutcomeCounts` is Python's side of the table.
"""

from oddsmith.compiler.runtime.bankrolls import STEP_SIZE
from oddsmith.compiler.runtime.halts import COUNTS_FULL, NEW_OUTCOME
from oddsmith.compiler.runtime.lists import copy, reserve
from oddsmith.compiler.runtime.tables import scrambled
from oddsmith.compiler.words import Halt, Words, unsigned_shift

FREE, SLOTS, SLOT_COUNT, ENTRIES = range(4)
"""The header: the start of free space, its end (where slots start), the slots' number. Entries follow."""
COUNT, STEP, LENGTH, KEY = 0, 1, 1 + STEP_SIZE, 2 + STEP_SIZE
"""The fields of an entry."""


def push(memory: Words, word: int) -> None:
    """Add a word to the key that is being built at the top of the arena."""
    memory[reserve(memory, 1)] = word


def entry_of(counts: Words, key: Words, length: int) -> int:
    """The offset of the entry for `key`. It enters a new key and halts, for Python to decode it."""
    position = 0
    for i in range(length):
        position = scrambled(position ^ key[i])
    position = unsigned_shift(position, 32)
    while True:
        slot = counts[SLOTS] + (position & counts[SLOT_COUNT] - 1)
        if not counts[slot]:
            _enter(counts, slot, key, length)
        if counts[counts[slot] + LENGTH] == length and _are_equal(counts[counts[slot] + KEY :], key, length):
            return counts[slot]
        position += 1


def _are_equal(a: Words, b: Words, length: int) -> bool:
    differences = 0
    for i in range(length):
        differences |= a[i] ^ b[i]
    return not differences


def _enter(counts: Words, slot: int, key: Words, length: int) -> None:
    entry = counts[FREE]
    if entry + KEY + length > counts[SLOTS]:
        raise Halt(COUNTS_FULL)
    counts[slot], counts[FREE], counts[entry + LENGTH] = entry, entry + KEY + length, length
    copy(key, counts[entry + KEY :], length)
    raise Halt(NEW_OUTCOME)
