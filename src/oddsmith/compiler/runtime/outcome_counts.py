"""Counting outcomes. A tally is a hash table, with an entry for each outcome that has been seen.

An entry is a count, the step that the outcome makes a purse take, and a key after its length.
"""

from oddsmith.compiler.runtime.bankrolls import STEP_SIZE
from oddsmith.compiler.runtime.halts import NEW_OUTCOME, TALLY_FULL
from oddsmith.compiler.runtime.lists import copy, reserve
from oddsmith.compiler.runtime.tables import scrambled
from oddsmith.compiler.words import Halt, Words, unsigned_shift

FREE, SLOTS, SLOT_COUNT, ENTRIES = range(4)
"""Where the free room starts, where it ends and the slots start, their number, and the first entry."""
COUNT, STEP, LENGTH, KEY = 0, 1, 1 + STEP_SIZE, 2 + STEP_SIZE


def push(memory: Words, word: int) -> None:
    memory[reserve(memory, 1)] = word


def entry_of(tally: Words, key: Words, length: int) -> int:
    """For a new key it halts, so that Python reads it."""
    position = 0
    for i in range(length):
        position = scrambled(position ^ key[i])
    position = unsigned_shift(position, 32)
    while True:
        slot = tally[SLOTS] + (position & tally[SLOT_COUNT] - 1)
        if not tally[slot]:
            _enter(tally, slot, key, length)
        if tally[tally[slot] + LENGTH] == length and _are_equal(tally[tally[slot] + KEY :], key, length):
            return tally[slot]
        position += 1


def _are_equal(a: Words, b: Words, length: int) -> bool:
    differences = 0
    for i in range(length):
        differences |= a[i] ^ b[i]
    return not differences


def _enter(tally: Words, slot: int, key: Words, length: int) -> None:
    entry = tally[FREE]
    if entry + KEY + length > tally[SLOTS]:
        raise Halt(TALLY_FULL)
    tally[slot], tally[FREE], tally[entry + LENGTH] = entry, entry + KEY + length, length
    copy(key, tally[entry + KEY :], length)
    raise Halt(NEW_OUTCOME)
