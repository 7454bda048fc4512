"""Paying a slot machine's screen, from the tables that `translation.reel_tables` builds.

The strips are laid end to end, and a **position** is a stop's index along them all. A screen is a list: the
name of its reels, and then a position for each reel. After the list comes one more word, which caches what
its lines or ways pay. Money here is a numerator, over a denominator that is known when compiling.
"""

from oddsmith.compiler.runtime.lists import reserve
from oddsmith.compiler.words import (
    LANES,
    Words,
    bit_count,
    bit_length,
    in_every_lane,
    lanes,
    sum_of_lanes,
    wrapping_product,
    wrapping_sum,
)

NAME, POSITIONS = 1, 2
UNPAID = -1
GAIN_BITS = 32
"""The bits, with the sign, in which `plain_lines_pay` holds what a line gains at one reel."""
GAIN, NEXT, MOVE = range(3)
"""A move (a transition) of a line's automaton: the money that it secures, and the next state's offset."""


def new_screen(memory: Words, name: int, reels: int) -> int:
    screen = reserve(memory, POSITIONS + reels + 1)
    memory[screen], memory[screen + NAME], memory[screen + POSITIONS + reels] = reels + 1, name, UNPAID
    return screen


def count_at(positions: Words, reels: int, counts: Words) -> int:
    """How many of a symbol are showing, given its count in the window at each position.

    The sum cannot overflow, and not checking it saves a tenth of a spin's time.
    """
    total = 0
    for reel in range(reels):
        total = wrapping_sum(total, counts[positions[reel]])
    return total


def plain_lines_pay(
    positions: Words, reels: int, plain: int, sieve: Words, layers: int, shortest: int, gains: Words
) -> int:
    """What a bit set of plain lines pays. Each gains something at each reel through which its run goes on.

    Each layer of the sieve has a lane of a vector. A gain fits in `GAIN_BITS`, so nothing can overflow. The
    shifts tell LLVM so, and it then uses a multiplication that is three times as quick.
    """
    money, half = in_every_lane(0), in_every_lane(64 - GAIN_BITS)
    for vector in range(layers // LANES):
        lines = in_every_lane(plain)
        for reel in range(reels):
            lines &= lanes(sieve[positions[reel] * layers + vector * LANES :])
            if reel + 1 >= shortest:
                gain = lanes(gains[reel * layers + vector * LANES :]) << half >> half
                money = wrapping_sum(money, wrapping_product(gain, bit_count(lines)))
    return sum_of_lanes(money)


def lines_through(positions: Words, reels: int, marked: Words) -> int:
    """The bit set of lines that any of the reels marks."""
    lines = 0
    for reel in range(reels):
        lines |= marked[positions[reel]]
    return lines


def sifted(positions: Words, reels: int, sieve: Words, layers: int) -> int:
    """The bit set of lines or symbols that may pay: those that every reel passes, in at least one layer."""
    found = 0
    for layer in range(layers):
        bits = -1
        for reel in range(reels):
            bits &= sieve[positions[reel] * layers + layer]
        found |= bits
    return found


def highest_bit(bits: int) -> int:
    return bit_length(bits) - 1


def line_pay(positions: Words, reels: int, line: int, rows: Words, cells: Words, moves: Words) -> int:
    """What one line pays, by running its automaton along the reels. The first move enters the automaton."""
    money, state = moves[GAIN], moves[NEXT]
    for reel in range(reels):
        move = cells[positions[reel] + rows[line * reels + reel]]
        money, state = money + moves[state + move + GAIN], moves[state + move + NEXT]
    return money


def ways_pay(
    positions: Words, reels: int, symbol: int, weights: Words, pays: Words, symbols: int, terms: int
) -> int:
    """What one symbol pays in all its ways, as a sum of terms.

    Each term is a pay times a product of weights, one for each reel of the run. The run ends at the first
    reel where the first term's weight is 0.
    """
    money = 0
    for term in range(terms):
        ways, length, goes_on = 1, 0, 1
        for reel in range(reels):
            own = weights[(positions[reel] * symbols + symbol) * terms :]
            goes_on &= own[0] > 0
            ways, length = ways * (own[term] if goes_on else 1), length + goes_on
        money += ways * pays[(symbol * terms + term) * (reels + 1) + length]
    return money
