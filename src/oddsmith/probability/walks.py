"""Random walks by whole steps between two absorbing barriers (the gambler's ruin), solved exactly."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import flint

from oddsmith.limits import meter
from oddsmith.probability.numbers import Bound

_ONE_BY_ONE = 32
_COPIES_HELD = 8


def stopped_walk(weights: Mapping[int, int], steps: int, floor: Bound, ceiling: Bound) -> dict[int, int]:
    """The weight of each position of a walk from 0 after `steps`.

    It stops at or below `floor`, and at or above `ceiling`. Positions are the powers of a polynomial. Those
    too far from a barrier to reach it take all their steps in one product. For the rest the steps are split
    into two halves, and each half is treated in the same way.

    >>> sorted(stopped_walk({-1: 1, 1: 1}, 2, -1, 5).items())
    [(-1, 2), (0, 1), (2, 1)]
    """
    fall, rise, whole = max(-min(weights), 0), max(max(weights), 0), sum(weights.values())
    lowest = int(max(floor + 1, -fall * steps))
    room = int(min(ceiling, rise * steps + 1)) - lowest
    bits = steps * math.log2(whole)
    meter().check("states", room + fall + rise, "this walk has {} positions")
    meter().reserve(int((room + fall + rise) * bits / 8) * _COPIES_HELD, "the exact chances of this walk")
    once = flint.fmpz_poly([weights.get(size, 0) for size in range(-fall, rise + 1)])
    power = cache(once.__pow__)

    def times(going: flint.fmpz_poly, count: int) -> flint.fmpz_poly:
        meter().spend(
            (going.length() + count * (fall + rise)) * (1 + int(bits) // (800 if count == 1 else 60))
        )
        return going * power(count)

    def advance(going: flint.fmpz_poly, count: int) -> tuple[flint.fmpz_poly, flint.fmpz_poly]:
        """The weights that are still walking, indexed from `lowest`, and those that stopped.

        The second holds the `fall` positions below `lowest`, and then those from the ceiling up.
        """
        stopped = flint.fmpz_poly()
        if count <= _ONE_BY_ONE or going.is_zero():
            for _ in range(0 if going.is_zero() else count):
                moved = times(going, 1)
                over = moved.right_shift(fall + room).left_shift(fall)
                stopped = stopped * whole + moved.truncate(fall) + over
                going = moved.truncate(fall + room).right_shift(fall)
            return going, stopped
        safe = going.truncate(max(room - count * rise, 0) if ceiling < math.inf else room)
        safe = safe.right_shift(count * fall)
        near, early = advance(going - safe.left_shift(count * fall), count // 2)
        near, late = advance(near, count - count // 2)
        jumped = safe if safe.is_zero() else times(safe, count)
        return near + jumped, early * flint.fmpz(whole) ** (count - count // 2) + late

    going, stopped = advance(flint.fmpz_poly([1]).left_shift(-lowest), steps)
    ends = {lowest + i: weight for i, weight in enumerate(going.coeffs())}
    ends |= {lowest + i - fall + room * (i >= fall): weight for i, weight in enumerate(stopped.coeffs())}
    return {position: int(weight) for position, weight in ends.items() if weight}


def endless_walk(weights: Mapping[int, int], floor: int, ceiling: int) -> dict[int, int]:
    """The weight of each position at which a walk from 0 stops, with no limit on the steps.

    The expected visits to each position make a banded linear system, solved by Gaussian elimination.
    """
    going, whole = range(floor + 1, ceiling), sum(weights.values())
    meter().check("loop_states", ceiling - floor, "this walk has {} positions")
    words = 1 + len(going) * whole.bit_length() // 64
    meter().reserve(len(going) * (max(weights) - min(weights)) * words * 16, "solving this walk exactly")
    rows = {i: {i - size: flint.fmpq(-w) for size, w in weights.items() if i - size in going} for i in going}
    visits = {i: flint.fmpq(int(i == 0)) for i in going}
    for i, row in rows.items():
        pivot = row.pop(i, 0) + whole
        rows[i], visits[i] = {j: entry / pivot for j, entry in row.items()}, visits[i] / pivot
        later = [k for k in range(i + 1, min(i + max(weights) + 1, ceiling)) if i in rows[k]]
        meter().spend(
            max(weights) + (1 + len(later)) * (1 + len(row)) * (10 + words * math.isqrt(words) // 4)
        )
        for k in later:
            factor = rows[k].pop(i)
            visits[k] -= factor * visits[i]
            for j, entry in rows[i].items():
                rows[k][j] = rows[k].get(j, 0) - factor * entry
    ends: dict[int, flint.fmpq] = defaultdict(flint.fmpq)
    for i in reversed(going):
        visits[i] -= sum(entry * visits[j] for j, entry in rows[i].items())
        for size in (size for size in weights if i + size not in going):
            ends[i + size] += visits[i] * weights[size]
    common = math.lcm(*(int(chance.q) for chance in ends.values()))
    return {end: int((chance * common).p) for end, chance in ends.items() if chance}
