"""What a round's result does to a player's money, under each staking.

A **seat** is all that is known of a player. A **step** is one result, in the form that the staking adds
or multiplies. The **rules** are the same for all. No function changes a seat before its last chance to halt.

Flat and martingale players count whole points. If some nets are not whole points, 32 finer digits follow,
rounded up. Proportional players hold their wealth, in bankrolls, as a *real*: 62 digits in base two, a power
of two, and a residue. The residue is the exact wealth modulo a prime, which tells a tie from a near miss.
A seat's **slack** bounds what rounding has done to its last digits.
"""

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
POINTS, FINE, BET = range(3)
SIGN = BET
"""A step has that in place of a bet."""
PLAYED, FATE, WINS, DOUBTED, SLACK, MONEY = range(GENERATOR, GENERATOR + 6)
SEAT = MONEY + REAL
"""A seat starts with the player's generator."""
PLAYING, RUINED, ON_TARGET = range(3)

FITS, IS_WIN, CHANGE = range(3)
CAPPED_CHANGE, STEP_SIZE = CHANGE + REAL, CHANGE + 2 * REAL

HAS_FLOOR, FLOOR, HAS_CEILING, CEILING, WORST, FIRST_BET, MOST_BET, HAS_FINE = range(8)
"""The rules in points. `WORST` is for a bet of 1, and `MOST_BET` is 0 if there is no limit."""
TARGET, CAPPED_FROM = 0, REAL
"""The rules in reals. A target of 0 is none."""

FINE_BITS, UNIT_BITS = 32, 61
PRIME = 2**61 - 1
NEAR, OFF_IN_A_ROUND = 2**21, 16
"""Reals are too close to call if their digits differ by no more than `NEAR` and what rounding can explain."""

_MOST_SLACK = 2**59


def settle_flat(seat: Words, step: Words, rules: Words) -> None:
    _move(seat, step, rules, 1, 1)


def settle_martingale(seat: Words, step: Words, rules: Words) -> None:
    bet, sign = seat[MONEY + BET], step[CHANGE + SIGN]
    doubled = min(2 * bet, rules[MOST_BET]) if rules[MOST_BET] else 2 * bet
    _move(seat, step, rules, bet, rules[FIRST_BET] if sign > 0 else doubled if sign else bet)


def _move(seat: Words, step: Words, rules: Words, bet: int, next_bet: int) -> None:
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
    seat[MONEY + POINTS], seat[MONEY + FINE], seat[MONEY + BET], seat[SLACK] = points, fine, next_bet, slack


def fate_in_points(rules: Words, points: int, bet: int) -> int:
    if rules[HAS_CEILING] and points >= rules[CEILING]:
        return ON_TARGET
    if rules[HAS_FLOOR] and (points <= rules[FLOOR] or points + bet * rules[WORST] < rules[FLOOR]):
        return RUINED
    return PLAYING


def settle_share(seat: Words, step: Words, rules: Words) -> None:
    digits = shifted_product(seat[MONEY + DIGITS], step[CHANGE + DIGITS] << 2, 64)
    carry = digits >> UNIT_BITS
    power = seat[MONEY + POWER] + (step[CHANGE + POWER] + carry)
    _grow(seat, rules, digits << (carry ^ 1), power, _times(seat[MONEY + RESIDUE], step[CHANGE + RESIDUE]))


def settle_capped_share(seat: Words, step: Words, rules: Words) -> None:
    """Losing nearly all of a wealth leaves its rounding behind, so here the slack has to be followed."""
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
    digits, residue = (
        _at(seat[MONEY:], power) + _at(change, power),
        _reduced(seat[MONEY + RESIDUE] + change[RESIDUE]),
    )
    digits = max(digits, 1) if residue or digits > _tolerance(seat) else 0
    size = bit_length(digits)
    _grow(seat, rules, digits << 63 - size >> 1, power + size - UNIT_BITS - 1, residue)


def _grow(seat: Words, rules: Words, digits: int, power: int, residue: int) -> None:
    seat[MONEY + DIGITS], seat[MONEY + POWER], seat[MONEY + RESIDUE] = digits, power, residue
    if not digits:
        seat[FATE] = RUINED
    elif rules[TARGET + DIGITS] and power >= rules[TARGET + POWER] - 1 and _side(seat, rules[TARGET:]) >= 0:
        seat[FATE] = ON_TARGET


def _side(seat: Words, threshold: Words) -> int:
    """Below, at or above 0, as the wealth is to `threshold`."""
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
    return real[DIGITS] >> min(power - real[POWER], 63)


def _times(a: int, b: int) -> int:
    """2^61 is 1 modulo the prime, so the digits above it are added to those below."""
    return _reduced(unsigned_shift(wrapping_product(a, b << 3), 3) + shifted_product(a, b << 3, 64))


def _reduced(residue: int) -> int:
    return residue - PRIME if residue >= PRIME else residue
