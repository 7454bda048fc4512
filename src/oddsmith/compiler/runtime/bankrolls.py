"""Settling a round: what its result does to a player's money.

There are three records. A **seat** is one player's state. A **step** is one result, encoded as what it
adds or multiplies by. The **rules** are the limits that all players share. `sampling.bankrolls`
builds them. No function changes a seat before its last chance to halt, so a halted round can be replayed.

Most players' nets are in fixed point: a whole number of **points**, followed, if some nets are not whole
points, by 32 **fine** bits, rounded up. Their bets are whole numbers of **chips**. Where a bet is not, Python
runs these same functions on fractions.

Proportional players' wealth, as a multiple of the bankroll, is a **real**: a software float with 62 binary
digits and a word for its power of two. It also carries a **residue**, the exact wealth modulo a prime. This
fingerprint tells an exact tie with a threshold from a near miss.

A seat's **slack** bounds its rounding error, in units of the last place.
"""

from oddsmith.compiler.runtime.numbers import gcd, whole
from oddsmith.compiler.runtime.randomness import GENERATOR
from oddsmith.compiler.words import (
    OVERFLOW,
    Halt,
    Words,
    bit_length,
    shifted_product,
    unsigned_shift,
    wrapping_product,
)

DIGITS, POWER, RESIDUE, REAL = range(4)
"""The fields of a real, and its size."""
POINTS, FINE, BET = range(3)
"""The fields of money in fixed point. `BET` is the next bet, in chips."""
PLAYED, FATE, WINS, DOUBTED, SLACK, MONEY = range(GENERATOR, GENERATOR + 6)
"""A seat's fields, after the generator. `DOUBTED` is 1 once a comparison was too close to call."""
SEAT = MONEY + REAL
"""The size of a seat."""
PLAYING, RUINED, ON_TARGET, STOPPED = range(4)
"""The values of `FATE`."""

FITS, IS_WIN, CHANGE = range(3)
"""The fields of a step. `FITS` is 0 if the step does not fit in words, so that Python must settle it."""
CAPPED_CHANGE, STEP_SIZE = CHANGE + REAL, CHANGE + 2 * REAL

HAS_FLOOR, FLOOR, HAS_CEILING, CEILING, WORST, CHIP_TOP, CHIP_BOTTOM, HAS_FINE = range(8)
"""The rules in fixed point. `WORST` is the least net for a chip, which is `CHIP_TOP` / `CHIP_BOTTOM`."""
TARGET, CAPPED_FROM = 0, REAL
"""The rules as reals: the target, or 0 for none, and the wealth from which the table limit caps the bet."""

FINE_BITS, UNIT_BITS = 32, 61
PRIME = 2**61 - 1
NEAR, OFF_IN_A_ROUND = 2**21, 16
"""Reals' digits are too close to call within `NEAR`, plus `OFF_IN_A_ROUND` a round, plus the slack."""

_MOST_SLACK = 2**59


def settle_flat(seat: Words, step: Words, rules: Words) -> None:
    """Every bet is one chip."""
    _move(seat, step, rules, 1, 1)


def settle_placed_bet(seat: Words, step: Words, rules: Words) -> None:
    """Settle the bet that `place_bet` made. Whether the player can cover the next is left to that."""
    _move(seat, step, rules, seat[MONEY + BET], 0)


def place_bet(seat: Words, rules: Words, chips: int) -> None:
    seat[FATE], seat[MONEY + BET] = fate_in_points(rules, seat[MONEY + POINTS], chips), chips


def in_chips(rules: Words, numerator: int, denominator: int) -> int:
    """An amount of money in chips. It halts if that is no whole number."""
    if denominator == rules[CHIP_BOTTOM]:
        return whole(numerator, rules[CHIP_TOP])
    shared = gcd(denominator, rules[CHIP_BOTTOM])
    return whole(numerator * (rules[CHIP_BOTTOM] // shared), denominator // shared * rules[CHIP_TOP])


def _move(seat: Words, step: Words, rules: Words, bet: int, next_bet: int) -> None:
    """Add `bet` times the step to a net in fixed point."""
    if not step[FITS]:
        raise Halt(OVERFLOW)
    points, fine, slack = seat[MONEY + POINTS] + bet * step[CHANGE + POINTS], 0, 0
    if rules[HAS_FINE]:
        fine, slack = (
            seat[MONEY + FINE] + bet * step[CHANGE + FINE],
            seat[SLACK] + bet * (step[CHANGE + FINE] > 0),
        )
        points, fine = points + (fine >> FINE_BITS), fine & (1 << FINE_BITS) - 1
    seat[FATE] = fate_in_points(rules, points, next_bet)
    seat[MONEY + POINTS], seat[MONEY + FINE], seat[SLACK] = points, fine, slack


def fate_in_points(rules: Words, points: int, bet: int) -> int:
    """A player stops at the ceiling, at the floor, or when the next bet could lose more than is left."""
    if rules[HAS_CEILING] and points >= rules[CEILING]:
        return ON_TARGET
    if rules[HAS_FLOOR] and (points <= rules[FLOOR] or points + bet * rules[WORST] < rules[FLOOR]):
        return RUINED
    return PLAYING


def settle_share(seat: Words, step: Words, rules: Words) -> None:
    """Proportional staking: multiply the wealth by the step's growth factor."""
    digits = shifted_product(seat[MONEY + DIGITS], step[CHANGE + DIGITS] << 2, 64)
    carry = digits >> UNIT_BITS
    power = seat[MONEY + POWER] + (step[CHANGE + POWER] + carry)
    _grow(seat, rules, digits << (carry ^ 1), power, _times(seat[MONEY + RESIDUE], step[CHANGE + RESIDUE]))


def settle_capped_share(seat: Words, step: Words, rules: Words) -> None:
    """Proportional staking with a table limit: multiply while below the limit, and add a net once at it.

    Losing nearly all of a wealth magnifies its relative error (cancellation), so the slack is tracked here.
    """
    if _side(seat, rules[CAPPED_FROM:]) < 0:
        power = seat[MONEY + POWER] + step[CHANGE + POWER]
        slack = shifted_product(seat[SLACK], step[CHANGE + DIGITS], UNIT_BITS)
        settle_share(seat, step, rules)
    else:
        power = max(seat[MONEY + POWER], step[CAPPED_CHANGE + POWER])
        slack = seat[SLACK] >> min(power - seat[MONEY + POWER], 63)
        _add(seat, step[CAPPED_CHANGE:], rules, power)
    fall, slack = power - seat[MONEY + POWER], slack + OFF_IN_A_ROUND
    if seat[MONEY + DIGITS]:
        slack = slack >> 1 if fall < 0 else min(slack, (_MOST_SLACK >> fall) + 1) << fall
        seat[SLACK] = min(slack, _MOST_SLACK)


def _add(seat: Words, change: Words, rules: Words, power: int) -> None:
    """Add a real to the wealth, aligning both at `power`, and normalise the sum."""
    digits, residue = (
        _at(seat[MONEY:], power) + _at(change, power),
        _reduced(seat[MONEY + RESIDUE] + change[RESIDUE]),
    )
    digits = max(digits, 1) if residue or digits > _tolerance(seat) else 0
    size = bit_length(digits)
    _grow(seat, rules, digits << 63 - size >> 1, power + size - UNIT_BITS - 1, residue)


def _grow(seat: Words, rules: Words, digits: int, power: int, residue: int) -> None:
    """Store a new wealth, and stop the player if it is 0 or has reached the target."""
    seat[MONEY + DIGITS], seat[MONEY + POWER], seat[MONEY + RESIDUE] = digits, power, residue
    if not digits:
        seat[FATE] = RUINED
    elif rules[TARGET + DIGITS] and power >= rules[TARGET + POWER] - 1 and _side(seat, rules[TARGET:]) >= 0:
        seat[FATE] = ON_TARGET


def side_of(seat: Words, level: Words) -> int:
    """Like `_side`, for a level above 0 and a wealth that may be 0."""
    return _side(seat, level) if seat[MONEY + DIGITS] else -1


def in_ticks(seat: Words, ticks: int) -> int:
    """The wealth to the nearest tick, where the bankroll is so many `ticks`, and under 2^44."""
    scaled, power = shifted_product(seat[MONEY + DIGITS], ticks << 16, UNIT_BITS), seat[MONEY + POWER] - 16
    if power < 0:
        return (scaled >> min(-1 - power, 63)) + 1 >> 1
    return scaled * (1 << min(power, 62)) << max(power - 62, 0)  # The product halts if it overflows.


def _side(seat: Words, threshold: Words) -> int:
    """Negative, 0 or positive as the wealth is below, at or above `threshold`.

    Within rounding error, equal residues mean a tie. Otherwise the rounded gap is used, and `DOUBTED` is set.
    """
    gap = _gap(seat, threshold)
    if abs(gap) > _tolerance(seat):
        return gap
    if seat[MONEY + RESIDUE] == threshold[RESIDUE]:
        return 0
    seat[DOUBTED] = 1
    return gap


def _gap(seat: Words, threshold: Words) -> int:
    power = max(seat[MONEY + POWER], threshold[POWER])
    return _at(seat[MONEY:], power) - _at(threshold, power)


def _tolerance(seat: Words) -> int:
    return NEAR + OFF_IN_A_ROUND * seat[PLAYED] + seat[SLACK]


def _at(real: Words, power: int) -> int:
    """A real's digits, shifted to a power of two that is no lower than its own."""
    return real[DIGITS] >> min(power - real[POWER], 63)


def _times(a: int, b: int) -> int:
    """A product modulo the Mersenne prime. 2^61 is 1 there, so the high bits are added to the low."""
    return _reduced(unsigned_shift(wrapping_product(a, b << 3), 3) + shifted_product(a, b << 3, 64))


def _reduced(residue: int) -> int:
    return residue - PRIME if residue >= PRIME else residue
