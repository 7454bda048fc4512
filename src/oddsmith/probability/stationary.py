"""The long run of a finite Markov chain: the share of all steps that it spends in each state.

Play ends up in one of the **closed classes**, the sets of states that it cannot leave. Within a class it
keeps coming back to any one state, its **anchor**. The visits to each state from one return to the next are
those of an absorbing chain, and the long run is in proportion to them, whatever the period. Cutting a class
at its anchor often leaves no cycle at all, as with a deck that is refilled, and then no system has to be
solved.

Numbers are FLINT's: fractions or, where those would be too long or too costly, balls with proven radii.
Work on balls inside `precisely`.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import TypeAlias

import flint

from oddsmith.limits import LITTLE, meter
from oddsmith.probability.balls import Real, ends_of, real
from oddsmith.probability.markov import Chain, ChainMove, State, TransitionRow, components
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Number

Flow: TypeAlias = Mapping[State, Real]

_SQUARE_BITS_A_STEP, _BIT_ENTRIES_A_STEP = 20_000, 1_000
_RETURNED = "returned"
_NO_GAIN = Moments.of(())


def row_of(moves: Iterable[tuple[State, Number]]) -> TransitionRow:
    """The row with these targets and chances."""
    moves = list(moves)
    over = math.lcm(*(chance.denominator for _, chance in moves))
    weights = ((to, chance.numerator * over // chance.denominator) for to, chance in moves)
    return TransitionRow(over, [ChainMove(to, weight, _NO_GAIN) for to, weight in weights])


class _TooLongError(Exception):
    pass


class Visits:
    """Solves v = inflow + vP for the moves P of `nodes`, and any inflow. Ends get what arrives at them."""

    def __init__(self, nodes: Mapping[State, TransitionRow], *, may_round: bool = True) -> None:
        self._nodes, self._chain = nodes, Chain(nodes)
        longest = max(map(len, self._chain.cycles), default=0)
        self._may_round = may_round and not meter().exact
        if not self._may_round:
            meter().check("cycle", longest, "in fractions, play can circle among {} states of this game")
        # Solving a cycle takes a product of its matrix for each word of the answer's digits.
        steps = sum(
            len(x) ** 2 * sum(nodes[state].denominator.bit_length() for state in x)
            for x in self._chain.cycles
        )
        is_quick = (
            longest <= meter().limits.cycle and steps / _BIT_ENTRIES_A_STEP <= meter().limits.steps * LITTLE
        )
        self._is_exact = is_quick or not self._may_round
        meter().spend(steps // _BIT_ENTRIES_A_STEP if self._is_exact else 0)

    def __call__(self, inflow: Flow) -> Flow:
        if self._is_exact and not any(isinstance(x, flint.arb) for x in inflow.values()):
            with suppress(_TooLongError):
                return self._chain.visits(inflow, self._watch)
        # Visits rise with the inflow, so they are bounded by those of three inflows that are not negative.
        ranges = {state: ends_of(amount) for state, amount in inflow.items()}
        gains = self._bounded({state: low for state, (low, _) in ranges.items() if low > 0})
        losses = self._bounded({state: -low for state, (low, _) in ranges.items() if low < 0})
        doubts = self._bounded({state: high - low for state, (low, high) in ranges.items() if high > low})
        found = {x: gains[x] - losses[x] + doubts[x].union(0) for x in [*gains, *losses, *doubts]}
        return defaultdict(flint.fmpq, found)

    def _watch(self, visits: flint.fmpq) -> None:
        """Give up on fractions that pass the limit on digits, if balls will do. Charge for long ones."""
        bits = visits.q.bit_length()
        if self._may_round and bits > meter().limits.digits * math.log2(10):
            raise _TooLongError
        meter().spend(bits**2 // _SQUARE_BITS_A_STEP)

    def _bounded(self, inflow: Flow) -> dict[State, Real]:
        # SciPy is slow to import.
        from oddsmith.probability.floats.flows import ONE
        from oddsmith.probability.floats.systems import visits_to

        found: dict[State, Real] = defaultdict(flint.arb)
        found |= {state: flint.arb(amount) for state, amount in inflow.items() if state not in self._nodes}
        if inside := {state: amount for state, amount in inflow.items() if state in self._nodes}:
            total = sum(inside.values())
            shares = {state: amount / total for state, amount in inside.items()}
            start = {state: int((share * ONE).floor()) for state, share in shares.items()}
            for state, (low, high) in visits_to(self._nodes, start, ONE).items():
                found[state] += flint.arb(low).union(high) * total / ONE
        return found


class Stationary:
    """The long run of the chain whose states have these moves, from the state `start`.

    A light that goes on with chance 1/4, and always goes off again:

    >>> from fractions import Fraction
    >>> off = row_of([("off", Fraction(3, 4)), ("on", Fraction(1, 4))])
    >>> Stationary({"off": off, "on": row_of([("off", 1)])}, "off").chances["on"]
    1/5
    """

    def __init__(self, nodes: Mapping[State, TransitionRow], start: State, *, may_round: bool = True) -> None:
        targets = {state: [move.target for move in row.moves] for state, row in nodes.items()}
        self.classes = [
            part for part in components(targets) if {x for state in part for x in targets[state]} <= set(part)
        ]
        arrivals = Counter(x for each in targets.values() for x in each)
        anchors = [start if start in part else max(part, key=arrivals.__getitem__) for part in self.classes]
        ends = {anchor: (_RETURNED, anchor) for anchor in anchors}
        recurrent = {state for part in self.classes for state in part}
        self._visits = Visits(
            {state: _led_to(ends, row) for state, row in nodes.items() if state in recurrent},
            may_round=may_round,
        )
        passing = {state: row for state, row in nodes.items() if state not in recurrent}
        self._on_the_way = cache(lambda: Visits(passing, may_round=may_round)({start: real(1)}))
        entered = self._on_the_way() if self.classes[1:] else {self.classes[0][0]: real(1)}
        visits = self._visits(dict.fromkeys(anchors, real(1)))
        self.chances: dict[State, Real] = {}
        """The long-run chance of each state. Those that play leaves for good are left out."""
        for part in self.classes:
            scale = sum(entered.get(state, 0) for state in part) / sum(visits[state] for state in part)
            self.chances |= {state: visits[state] * scale for state in part}

    def steps_to_settle(self) -> Real:
        """The mean number of steps before the chain is in a closed class."""
        return sum((x for state, x in self._on_the_way().items() if state not in self.chances), real(0))

    def lingering(self, inflow: Flow) -> Flow:
        """Σ inflow·Pⁿ over all n from 0, for an inflow that totals 0 in a chain with one class.

        With a period the sum is averaged. It solves v = inflow + vP, and it totals 0 too.
        """
        visits = self._visits(inflow)
        total = sum(visits[state] for state in self.chances)
        return {state: visits[state] - total * chance for state, chance in self.chances.items()}


def _led_to(ends: Mapping[State, State], row: TransitionRow) -> TransitionRow:
    moves = [x._replace(target=ends[x.target]) if x.target in ends else x for x in row.moves]
    return TransitionRow(row.denominator, moves)
