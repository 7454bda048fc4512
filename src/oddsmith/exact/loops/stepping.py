"""Counting a bounded loop by moving its weights along the moves of one pass after another.

Each state holds the generating function of the accumulators: a sparse polynomial in FLINT, with a term for
each total. A pass multiplies it by the polynomial of each move. Where that is set to cost too much, the same
passes are made in floats, by `rounded`.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import flint

from oddsmith.advice import Text, Tip, joined
from oddsmith.errors import LimitError, point
from oddsmith.exact.loops import rounded
from oddsmith.exact.loops.counters import Counters, counters
from oddsmith.exact.loops.outcomes import LoopOutcome
from oddsmith.exact.loops.passes import Passes
from oddsmith.exact.loops.schedules import AbstractGainError, LikePasses, Pass, Scheduler
from oddsmith.exact.loops.totals import Packing
from oddsmith.exact.states import Key
from oddsmith.limits import MUCH, meter
from oddsmith.probability.markov import State

_POLYNOMIALS = flint.fmpz_mpoly_ctx.get(("x",), "lex")
_FRACTIONS_SHARE = 0.3
"""The share of the limit on steps past which floats are used, where they are allowed."""
_SHARE_OF_WHAT_IS_LEFT = 0.8
_TREND_SHARE = 0.03
"""Growth is taken to go on only once this share of a budget is spent."""
_TERMS_PER_MOVE = 10
"""Making a move at all costs about as much as this many terms."""
_BITS_PER_STEP, _MOVES_PER_STEP = 6_000, 8


class Stepper:
    """Counts one bounded loop."""

    def __init__(self, passes: Passes, found: Counters) -> None:
        self._passes, self._scheduler = passes, Scheduler(passes, found)
        self._has_given_up = False
        self._spent = 0

    @classmethod
    def of(cls, passes: Passes) -> Stepper | None:
        """None unless the loop is bounded."""
        found = counters(passes.loop, passes.carried)
        return cls(passes, found) if found else None

    def outcomes(self, start: Mapping[State, int], may_round: bool) -> list[LoopOutcome] | None:
        """The outcomes from these states with these weights, or None if the loop is better taken as a chain.

        That is so if a pass gains an abstract amount, or if the loop is too long or too large to follow to
        its bound, but may stop well before.
        """
        scheduler = self._scheduler
        groups: dict[Key, dict[State, int]] = defaultdict(dict)
        for state, weight in start.items():
            groups[tuple(scheduler.counts(state).items())][scheduler.bare(state)] = weight
        lengths = [scheduler.most_passes(dict(counts)) for counts in groups]
        if self._has_given_up or any(
            most is None or most > meter().limits.loop_states + 1 for most in lengths
        ):
            return None
        try:
            with meter().on_the_side(MUCH):
                schedules = [scheduler.schedule(group, dict(counts)) for counts, group in groups.items()]
        except (AbstractGainError, LimitError) as error:
            if isinstance(error, LimitError) and not scheduler.can_stop_early:
                point(error, self._passes.loop.span)
                error.hint = joined("\n", [self._passes.widest(), error.hint])
                raise
            self._has_given_up = True
            return None
        return [
            outcome
            for group, schedule in zip(groups.values(), schedules, strict=True)
            for outcome in self._stepped(group, sum(start.values()), schedule, may_round)
        ]

    def _stepped(
        self, start: Mapping[State, int], over: int, schedule: Sequence[Pass], may_round: bool
    ) -> list[LoopOutcome]:
        gains = [gain.first for gain in self._passes.gains]
        packing = Packing(gains, len(self._passes.accumulators), len(schedule))
        first_step, allowed = meter().steps, float(meter().steps_left)
        if may_round:
            allowed = min(
                _FRACTIONS_SHARE * meter().limits.steps - self._spent, allowed * _SHARE_OF_WHAT_IS_LEFT
            )
        exact = self._in_fractions(start, over, schedule, packing, allowed)
        self._spent += meter().steps - first_step
        if exact is not None:
            return exact
        if may_round:
            return rounded.of_schedule(self._passes, self._scheduler, schedule, packing, start, over)
        hint = Text(Tip.LEAVE_OUT_EXACT) if meter().exact else ""
        error = meter().refusal("steps", "in fractions, this loop needs more steps of work", hint)
        point(error, self._passes.loop.span)
        raise error

    def _in_fractions(
        self,
        start: Mapping[State, int],
        over: int,
        schedule: Sequence[Pass],
        packing: Packing,
        allowed: float,
    ) -> list[LoopOutcome] | None:
        """The exact outcomes, or None as soon as they are set to take more steps than are `allowed`.

        Exponents cannot be negative, so each pass takes the least gain off every move. With only one gain,
        the polynomials are then plain numbers.
        """
        packed = {gain.first: packing.pack(gain.first) for gain in self._passes.gains}
        least, is_plain = min(packed.values(), default=0), len(packed) <= 1

        @cache
        def moves_of(kind: LikePasses, state: State) -> list[tuple[State, Any]]:
            terms: dict[State, dict[tuple[int, ...], int]] = defaultdict(dict)
            for target, weight, gain in kind.rows[state].moves:
                terms[target][packed[gain.first] - least,] = weight
            return [(to, _polynomial(each)) for to, each in terms.items()]

        @cache
        def breadth(kind: LikePasses, state: State) -> float:
            """The steps for each term of a state: one for each target, and a little for each move."""
            return len(moves_of(kind, state)) + len(kind.rows[state].moves) / _MOVES_PER_STEP

        going: dict[State, Any] = {s: w if is_plain else _POLYNOMIALS.constant(w) for s, w in start.items()}
        outcomes, budget = list[LoopOutcome](), _Budget(schedule, allowed)
        for made, each in enumerate(schedule, 1):
            rows = each.kind.rows
            terms = 0 if is_plain else sum(len(w) * breadth(each.kind, s) for s, w in going.items())
            cost = (terms + _TERMS_PER_MOVE * each.moves) * (1 + over.bit_length() / _BITS_PER_STEP)
            if not budget.affords(cost):
                return None
            common = math.lcm(*{rows[state].denominator for state in going})
            following: dict[State, Any] = {}
            for state, weight in going.items():
                scale = common // rows[state].denominator
                for target, move in moves_of(each.kind, state):
                    more = weight * (move if scale == 1 else move * scale)
                    following[target] = following[target] + more if target in following else more
            going, over = following, over * common
            for end in each.kind.ends.intersection(going):
                arrived, true_end = going.pop(end), self._scheduler.end(end, [each])
                outcomes += (
                    LoopOutcome(true_end, packing.unpack(int(power) + made * least), int(weight), over)
                    for (power,), weight in ([((0,), arrived)] if is_plain else arrived.terms())
                )
            if not is_plain:
                held = len(outcomes) + sum(map(len, going.values()))
                meter().check("states", held, "following this loop needs {} states at once")
        return outcomes


def _polynomial(terms: Mapping[tuple[int, ...], int]) -> Any:
    """A constant is left a number, by which it is quicker to multiply."""
    return terms[0,] if terms.keys() == {(0,)} else _POLYNOMIALS.from_dict(terms)


class _Budget:
    """Forecasts the steps that a schedule will take, from how the cost of a move has grown so far."""

    def __init__(self, schedule: Sequence[Pass], allowed: float) -> None:
        self._moves, self._allowed = [each.moves for each in schedule], allowed
        self._rates, self._spent = list[float](), 0.0
        self._to_come = sum(self._moves)
        self._waits = sum(moves * passes for passes, moves in enumerate(self._moves))
        """The passes until each move that is to come, added up."""

    def affords(self, cost: float) -> bool:
        """Whether the rest is within budget, if the next pass costs this. If so, that is spent."""
        made, rates = len(self._rates), self._rates
        rates.append(cost / self._moves[made])
        is_trend = made and self._spent > _TREND_SHARE * self._allowed
        growth = max(rates[-1] - rates[made // 2], 0) / (made - made // 2) if is_trend else 0
        if self._spent + rates[-1] * self._to_come + growth * self._waits > self._allowed:
            return False
        meter().spend(math.ceil(cost))
        self._spent, self._to_come = self._spent + cost, self._to_come - self._moves[made]
        self._waits -= self._to_come
        return True
