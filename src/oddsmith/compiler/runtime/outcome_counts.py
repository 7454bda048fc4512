"""Counting outcomes. A counts is a hash table, with an entry for each outcome that has been seen.

An entry is a count, the step that the outcome makes a bankrolls take, and a key after its length.
"""

from oddsmith.compiler.runtime.bankrolls import STEP_SIZE
from oddsmith.compiler.runtime.halts import COUNTS_FULL, NEW_OUTCOME
from oddsmith.compiler.runtime.lists import copy, reserve
from oddsmith.compiler.runtime.tables import scrambled
from oddsmith.compiler.words import Halt, Words, unsigned_shift

FREE, SLOTS, SLOT_COUNT, ENTRIES = range(4)
"""Where the free room starts, where it ends and the slots start, their number, and the first entry."""
COUNT, STEP, LENGTH, KEY = 0, 1, 1 + STEP_SIZE, 2 + STEP_SIZE


def push(memory: Words, word: int) -> None:
    memory[reserve(memory, 1)] = word


def entry_of(counts: Words, key: Words, length: int) -> int:
    """For a new key it halts, so that Python reads it."""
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
