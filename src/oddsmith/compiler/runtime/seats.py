"""The main loop of a simulation: each player in turn plays rounds, up to a given one or until they stop.

A **seat** is one player's state: see `bankrolls`. The **orders** say what to play, and how far the loop has
got, so that it can resume after a halt. The **trail** collects **marks**: samples of a player's money.
"""

from collections.abc import Callable
from typing import TypeAlias

from oddsmith.compiler.runtime.bankrolls import FATE, IS_WIN, MONEY, PLAYED, SEAT, WINS
from oddsmith.compiler.runtime.halts import DONE, PAUSED
from oddsmith.compiler.runtime.lists import copy
from oddsmith.compiler.runtime.randomness import BLOCK, GENERATOR, start_block
from oddsmith.compiler.words import MOST, Halt, Words, bit_length, scratch, wrapping_sum

Settle: TypeAlias = Callable[[Words, Words, Words], None]
"""Applies a round's result to a player's money. It takes (seat, step, rules)."""
Round: TypeAlias = Callable[[Words, Words, Words, Words, Words, Settle], None]
"""Plays and settles a round on (memory, counts, random, seat, rules, settle). A halt counts nothing."""
Stretch: TypeAlias = Callable[[Words, Words, Words, Settle, int], bool]
"""Plays several rounds at once on (words, seat, rules, settle, rounds), or declines to: see `automata`."""

STRETCH = 128
"""The most rounds in a stretch. Each starts at a multiple of this, so they are the same in every run."""

SEED, HORIZON, FOLLOWED, DETAIL, FIRST, SEATS, STOP, CURSOR, BUDGET, MARKS = range(10)
"""The fields of the orders.

- `SEATS` players, numbered from `FIRST`, play up to the round `STOP`. `HORIZON` is the whole run's last.
- Players numbered below `FOLLOWED` leave marks, spaced by `DETAIL`. The trail has `MARKS` so far.
- `CURSOR` is the seat being played, and `BUDGET` is the number of rounds left before a pause.
"""
MARK, MOST_MARKS = 4, 2**14
"""A mark is a player, a round, and the first two words of the money."""
DETAIL_OF_CHARTS, FULL_DETAIL = 9, 63
"""Values for `next_mark`: 256 marks each time the rounds double, or a mark for every round."""


def play_seats(
    memory: Words,
    counts: Words,
    seats: Words,
    orders: Words,
    trail: Words,
    automaton: Words,
    rules: Words,
    play: Round,
    play_stretch: Stretch,
    settle: Settle,
) -> int:
    """The entry point of a compiled game. Each seat is played in a copy on the stack, and then stored.

    `seats` holds one field of all the seats after another, so that NumPy can sum them up quickly.
    """
    seat = scratch(SEAT)
    for position in range(orders[CURSOR], orders[SEATS]):
        orders[CURSOR] = position
        for field in range(SEAT):
            seat[field] = seats[field * orders[SEATS] + position]
        try:
            play_seat(memory, counts, seat, orders, trail, automaton, rules, play, play_stretch, settle)
        finally:
            for field in range(SEAT):
                seats[field * orders[SEATS] + position] = seat[field]
    return DONE


def play_seat(
    memory: Words,
    counts: Words,
    seat: Words,
    orders: Words,
    trail: Words,
    automaton: Words,
    rules: Words,
    play: Round,
    play_stretch: Stretch,
    settle: Settle,
) -> None:
    """Play one player's rounds. If a round halts, the seat is left as it was before that round."""
    player, random = orders[FIRST] + orders[CURSOR], scratch(GENERATOR)
    while not seat[FATE] and seat[PLAYED] < orders[STOP]:
        if orders[BUDGET] <= 0 or orders[MARKS] == MOST_MARKS:
            raise Halt(PAUSED)
        played = seat[PLAYED]
        if played % BLOCK == 0:
            start_block(seat, orders[SEED], player, played // BLOCK)
        mark = min(next_mark(played, orders[DETAIL]), orders[HORIZON]) if player < orders[FOLLOWED] else MOST
        end = min((played | STRETCH - 1) + 1, orders[STOP])
        if played % STRETCH or mark < end or not play_stretch(automaton, seat, rules, settle, end - played):
            end = min(min(end, mark), played + orders[BUDGET])
        while not seat[FATE] and seat[PLAYED] < end:
            copy(seat, random, GENERATOR)
            play(memory, counts, random, seat, rules, settle)
            copy(random, seat, GENERATOR)
        orders[BUDGET] -= seat[PLAYED] - played
        if mark < MOST and (seat[FATE] or seat[PLAYED] == mark):
            _leave_mark(seat, player, trail, MARK * orders[MARKS])
            orders[MARKS] += 1


def no_stretch(words: Words, seat: Words, rules: Words, settle: Settle, rounds: int) -> bool:
    """The `Stretch` of a game that is only played round by round."""
    return False


def end_round(seat: Words, step: Words, rules: Words, settle: Settle) -> None:
    settle(seat, step, rules)
    seat[PLAYED], seat[WINS] = wrapping_sum(seat[PLAYED], 1), wrapping_sum(seat[WINS], step[IS_WIN])


def next_mark(count: int, detail: int) -> int:
    """The next number with at most `detail` significant bits, so that marks thin out logarithmically.

    >>> [next_mark(count, 2) for count in (2, 3, 4, 6, 8, 12)]
    [3, 4, 6, 8, 12, 16]
    """
    dropped = max(bit_length(count) - detail, 0)
    return (count >> dropped) + 1 << dropped


def _leave_mark(seat: Words, player: int, trail: Words, place: int) -> None:
    trail[place], trail[place + 1] = player, seat[PLAYED]
    trail[place + 2], trail[place + 3] = seat[MONEY], seat[MONEY + 1]
