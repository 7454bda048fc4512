"""A poker hand evaluator that works on bit sets, with one bit for each rank.

A hand is one word, and a better hand is a larger word. Its fields, from the highest, are the category, the
ranks that make it, and the kickers.
"""

from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.runtime.lists import new_list
from oddsmith.compiler.words import Halt, Words, bit_count, bit_length, noinline
from oddsmith.model.cards import (
    ACE,
    FLUSH,
    FULL_HOUSE,
    HIGH_CARD,
    PAIR,
    QUADS,
    ROYAL,
    STRAIGHT,
    STRAIGHT_FLUSH,
    TRIPS,
    TWO_PAIR,
)

FIELD = 16
ALL_RANKS = (1 << FIELD) - 1


@noinline
def best_hand(memory: Words, cards: int) -> int:
    """The best five-card hand in a list of cards. It halts unless there are five or more, all different."""
    held = 0
    for i in range(memory[cards]):
        card = memory[cards + 1 + i]
        held |= 1 << FIELD * (card & 3) + (card >> 2)
    if not 5 <= memory[cards] == bit_count(held):
        raise Halt(FAULT)
    a, b, c, d = _field(held, 0), _field(held, 1), _field(held, 2), _field(held, 3)
    pairs, trips = a & b | c & d | (a | b) & (c | d), a & b & (c | d) | c & d & (a | b)
    best = _unsuited(a | b | c | d, pairs, trips, a & b & c & d)
    for suit in range(4):
        if bit_count(_field(held, suit)) > 4:
            best = max(best, _suited(_field(held, suit)))
    return best


def ranks_of(memory: Words, hand: int) -> int:
    """The list of a hand's ranks: those that make its category, then the kickers, each from the highest."""
    bits = hand & (1 << 2 * FIELD) - 1
    ranks = new_list(memory, bit_count(bits))
    for i in range(memory[ranks]):
        memory[ranks + 1 + i] = (bit_length(bits) - 1) % FIELD
        bits ^= 1 << bit_length(bits) - 1
    return ranks


def _field(word: int, position: int) -> int:
    return word >> FIELD * position & ALL_RANKS


def _suited(ranks: int) -> int:
    """The best hand in five or more ranks of one suit."""
    run = _straight(ranks)
    if run:
        return _hand(ROYAL if run >> ACE else STRAIGHT_FLUSH, run, 0, 0)
    return _hand(FLUSH, 0, ranks, 5)


def _unsuited(ranks: int, pairs: int, trips: int, quads: int) -> int:
    """The best hand, ignoring suits. The arguments are the ranks held at least 1, 2, 3 and 4 times."""
    if quads:
        return _hand(QUADS, _highest(quads, 1), ranks, 1)
    if trips and bit_count(pairs) > 1:
        return _hand(FULL_HOUSE, _highest(trips, 1), pairs, 1)
    if _straight(ranks):
        return _hand(STRAIGHT, _straight(ranks), 0, 0)
    if trips:
        return _hand(TRIPS, trips, ranks, 2)
    if bit_count(pairs) > 1:
        return _hand(TWO_PAIR, _highest(pairs, 2), ranks, 1)
    return _hand(PAIR if pairs else HIGH_CARD, pairs, ranks, 3 if pairs else 5)


def _hand(strength: int, main: int, others: int, kickers: int) -> int:
    return (strength << FIELD | main) << FIELD | _highest(others & ~main, kickers)


def _highest(ranks: int, count: int) -> int:
    """The `count` highest of a set of ranks."""
    for _ in range(bit_count(ranks) - count):
        ranks &= ranks - 1
    return ranks


def _straight(ranks: int) -> int:
    """The highest five in a row, or 0. An ace is also a 1."""
    ladder = ranks | ranks >> ACE << 1
    starts = ladder & ladder >> 1 & ladder >> 2 & ladder >> 3 & ladder >> 4
    return 0b11111 << bit_length(starts) - 1 if starts else 0
