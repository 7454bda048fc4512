"""The engine for a game with state. It describes a round that is picked at random from an endless play."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import flint

from oddsmith.errors import Diagnostic, LimitError
from oddsmith.exact.bounds.affine_forms import RandomVariable, form_of, is_abstract
from oddsmith.exact.checks import with_unused_pinned
from oddsmith.exact.engine import Engine, Question, pointing_to_simulate
from oddsmith.exact.loops.shapes import accumulators
from oddsmith.exact.results import Counted
from oddsmith.exact.state.endings import Dependence, script_of, with_deals_pinned
from oddsmith.exact.state.meters import UNIT, Change, MeterMoments, MeterValues, UnsettledError
from oddsmith.exact.state.search import EndlessError, Reach, put_in, searched
from oddsmith.exact.states import ABSTRACT, CONCRETE, DOUBTFUL, GRADE, States
from oddsmith.limits import LITTLE, MUCH, meter
from oddsmith.model.game import Program
from oddsmith.model.nodes import Const, Expr, Loop
from oddsmith.model.slices import RESULT
from oddsmith.model.traversal import spins, statements
from oddsmith.model.values import Value
from oddsmith.probability.balls import Real, ends_of, figure, fraction, precisely, real
from oddsmith.probability.figures import Missing, Quantity, at_least, plus
from oddsmith.probability.moments import Moments
from oddsmith.probability.stationary import Stationary, row_of

_STEPS_A_ROW = 600
"""About what a listed result costs, by the time that it has been sorted and shown."""
_ONE = 2**512
"""Chances that were found in floats become whole weights out of this."""
_ROUNDING = 2**64
"""Each of those is too small by less than one part in this, or else its doubt gets a row of its own."""
SEVERAL_CLASSES = Missing("does not apply: play can settle into several long runs")


class TallyError(EndlessError):
    """The question reads a tally, or a meter that is too seldom reset."""


class _Chain:
    """How the state and the meters change, with no regard to the results. Questions can share one."""

    def __init__(self, changes: Sequence[tuple[Change, ...]], meters: Sequence[str]) -> None:
        rows = (row_of((x.after, x.chance) for x in own) for own in changes)
        self.stationary = Stationary(dict(enumerate(rows)), 0, may_round=not meters)
        self.chances: Mapping[Any, Real] = self.stationary.chances
        self.changes = {state: own for state, own in enumerate(changes) if state in self.chances}
        self.moments, self._meters = MeterMoments(self.changes, self.chances, len(meters)), meters

    @cached_property
    def values(self) -> MeterValues:
        return MeterValues(self.changes, self.chances, self._meters)


class _Mixture:
    """Collects results with their chances, and makes a table of them."""

    def __init__(self, outcome: Callable[[Value], Value]) -> None:
        self._outcome = outcome
        self._chances: dict[Value, Real] = defaultdict(flint.fmpq)

    def add(self, parts: Value, chance: Real) -> None:
        if chance != 0 or isinstance(chance, flint.arb):
            self._chances[parts] += chance

    def counted(self) -> Counted:
        meter().spend(40 * len(self._chances))
        chances: dict[Value, Real] = defaultdict(flint.fmpq)
        for parts, chance in self._chances.items():
            chances[self._outcome(parts)] += chance
        is_rounded = any(isinstance(chance, flint.arb) for chance in chances.values())
        over, rows = flint.fmpz(_ONE if is_rounded else 1), {}
        for chance in () if is_rounded else chances.values():
            over = over.lcm(chance.q) if over % chance.q else over
        for result, chance in chances.items():
            least, most = ends_of(chance)
            low, high = max(int((least * over).floor()), 0), int((most * over).ceil())
            if low:
                rows[ABSTRACT if is_abstract(result) else CONCRETE, result] = {0: low}
            if (high - low) * _ROUNDING > low:
                rows[DOUBTFUL, result] = {0: high - low}
        return Counted(States((GRADE, RESULT), rows, int(over)), Fraction(is_rounded, _ROUNDING))


@dataclass(frozen=True, eq=False, kw_only=True)
class LongRunQuestion(Question):
    """An expression, with every state that it depends on and the long run of those."""

    reach: Reach
    chain: _Chain

    @property
    def cases(self) -> None:
        return None

    @cached_property
    def combinations(self) -> None:
        return None

    @cached_property
    def unlisted(self) -> Counted:
        """The count in which a meter is known only by its range, and by its moments in each state."""
        mixture, moments = _Mixture(self.reach.outcome), self.chain.moments
        axes = range(1, len(self.reach.meters) + 1)
        with precisely():
            for state, chance in self.chain.chances.items():
                meters = {}
                if axes:
                    first = tuple(fraction(real(0) + moments(state, i)) for i in axes)
                    second = tuple(
                        tuple(fraction(real(0) + moments(state, i, j)) for j in axes) for i in axes
                    )
                    joint = Moments(fraction(chance), first, second)
                    meters = {
                        x: form_of(RandomVariable(x.low, x.high, moments=joint, axis=axis))
                        for axis, x in enumerate(self.reach.variables)
                    }
                for result, share in self._results(state):
                    mixture.add(put_in(result, meters) if meters else result, chance * share)
            return mixture.counted()

    @cached_property
    def listed(self) -> Counted:
        """The count with the likely values of the meters listed."""
        variables, states = self.reach.variables, self.chain.chances
        zeros = dict.fromkeys(variables, 0)
        needs_values = cache(lambda result: is_abstract(result) and not is_abstract(put_in(result, zeros)))
        wanted = {x: sum(needs_values(result) for result, _ in self._results(x)) for x in states if variables}
        if not any(wanted.values()) or not self.unlisted.is_endless:
            return self.unlisted
        mixture, values = _Mixture(self.reach.outcome), self.chain.values
        far = dict(zip(variables, values.ranges.values(), strict=False))
        rows = sum(count * len(values.listed[state]) for state, count in wanted.items())
        bits = max(moves.over for moves in self.reach.moves).bit_length()
        room = min(1, meter().limits.steps * MUCH / (_STEPS_A_ROW + bits) / (rows + 1))
        for state, chance in states.items():
            listed = list(values.listed[state].items())[: math.ceil(room * len(values.listed[state]))]
            beyond = values.beyond.get(state, 0)
            left_out = chance - flint.fmpq(sum(weight for _, weight in listed) + beyond, UNIT)
            for result, share in self._results(state):
                if not needs_values(result):
                    mixture.add(result, chance * share)
                    continue
                meter().spend(40 * len(listed))
                for meters, weight in listed:
                    own = dict(zip(variables, meters, strict=True))
                    mixture.add(put_in(result, own), share * weight / UNIT)
                mixture.add(put_in(result, far), share * beyond / UNIT)
                mixture.add(result, share * left_out)
        return mixture.counted().knowing(self.unlisted)

    def _results(self, state: int) -> list[tuple[Value, Real]]:
        """Each result of a round from this state, with its chance."""
        moves, weights = self.reach.moves[state], Counter[Value]()
        meter().spend(10 * len(moves.ways))
        for move, weight in moves.ways.items():
            weights[move.result] += weight
        return [(result, flint.fmpq(weight, moves.over)) for result, weight in weights.items()]

    def variance_rate(self, number: Callable[[Value], Value], variance: Quantity) -> Quantity:
        """The limit of Var(total) / rounds, for a `number` that is taken from each round's result.

        It is that number's `variance`, plus twice its covariances with all later rounds. Those come from one
        linear system (the Poisson equation): a round that is above its mean shifts the chances of the next
        state, which is its **surprise**, and that shift moves the mean of every later round.
        """
        reach, chain = self.reach, self.chain
        if len(chain.stationary.classes) > 1:
            return SEVERAL_CLASSES
        terms_of = cache(lambda result: reach.coefficients(number(reach.outcome(result))))
        axes, moments = range(len(reach.meters) + 1), chain.moments
        paid: dict[Hashable, Real] = defaultdict(flint.fmpq)
        pushed: dict[Hashable, Real] = defaultdict(flint.fmpq)
        with precisely():
            for state in chain.chances:
                moves = reach.moves[state]
                meter().spend(20 * len(moves.ways) * len(axes) ** 3)
                for move, weight in moves.ways.items():
                    if (row := terms_of(move.result)) is None:
                        return Missing.out_of_reach(
                            "the net is not linear in the meters, or has no exact mean"
                        )
                    matrix = reach.matrix(move.gains)
                    for j, times in (
                        (j, flint.fmpq(weight, moves.over) * real(x)) for j, x in enumerate(row) if x
                    ):
                        paid[state, j] += times
                        for i, k in ((i, k) for i in axes for k in axes if matrix[i][k]):
                            pushed[move.after, i] += times * real(matrix[i][k]) * moments(state, j, k)
            mean = sum(paid[state, j] * moments(state, j) for state in chain.chances for j in axes)
            surprise = {(x, i): pushed[x, i] - mean * moments(x, i) for x in chain.chances for i in axes}
            lingering = self._lingering(surprise)
            covariances = sum((times * lingering[key] for key, times in paid.items()), real(0))
            return at_least(plus(variance, figure(2 * covariances)), 0)

    def _lingering(self, surprise: Mapping[tuple[int, int], Real]) -> dict[Hashable, Real]:
        """The total effect of `surprise` on the means of (1, meters) in each state, over all later rounds."""
        chain = self.chain
        of_states = chain.stationary.lingering({state: surprise[state, 0] for state in chain.chances})
        lingering: dict[Hashable, Real] = {(state, 0): amount for state, amount in of_states.items()}
        if carried := chain.moments.carried:
            inflow: dict[Hashable, Real] = {(state, (i,)): x for (state, i), x in surprise.items() if i}
            for state, changes in chain.changes.items():
                for after, matrix, chance in changes:
                    for i, row in enumerate(matrix[1:], 1):
                        inflow[after, (i,)] += of_states[state] * real(chance * row[0])
            of_meters = carried(inflow)
            lingering |= {(state, i): of_meters[state, (i,)] for state, i in surprise if i}
        return lingering


class LongRun(Engine):
    """Counts expressions over a round of a game with state, in the long run.

    >>> from oddsmith import load
    >>> from oddsmith.model.game import program_of
    >>> script = "run = min(run + 1, 2) if chance(1/2) else 0"
    >>> program = program_of(load({"round": script, "state": {"run": 0}, "measures": {"run": "run"}}))
    >>> engine = LongRun(program)
    >>> engine.count_roughly(engine.question(program.measures["run"].value)).distribution.mean
    Fraction(3, 4)
    """

    def __init__(self, program: Program) -> None:
        super().__init__(())
        self._script, self._state = script_of(program), program.state
        self._chain = cache(_Chain)
        self._classes = 1

    def warnings(self) -> list[str]:
        several = Diagnostic(
            f"play settles into one of {self._classes:,} sets of states, and never leaves it.",
            "The figures weight each by the chance of entering it. No single play need come near them.",
        )
        return [several] if self._classes > 1 else []

    @pointing_to_simulate()
    def question(self, expr: Expr) -> LongRunQuestion:
        if tallies := sorted(accumulators(self._script) & expr.reads & self._state.start.keys()):
            raise TallyError.of(self._state, tallies)
        reach = self._searched(expr)
        changes = []
        for moves in reach.moves:
            meter().spend(20 * len(moves.ways))
            weights = Counter[tuple[int, Any]]()
            for move, weight in moves.ways.items():
                weights[move.after, reach.matrix(move.gains)] += weight
            changes.append(tuple(Change(*key, Fraction(x, moves.over)) for key, x in sorted(weights.items())))
        try:
            with precisely():
                chain = self._chain(tuple(changes), tuple(reach.meters))
        except UnsettledError:
            raise TallyError.of(self._state, list(reach.meters)) from None
        self._classes = max(self._classes, len(chain.stationary.classes))
        return LongRunQuestion((), (), reach=reach, chain=chain)

    def _searched(self, expr: Expr) -> Reach:
        """If listing the wins of reels from every state costs too much, only their moments are kept."""
        if spins(self._script):
            has_free_spins = any(isinstance(x, Loop) and spins(x.body) for x in statements(self._script))
            with suppress(LimitError), meter().on_the_side(LITTLE if has_free_spins else MUCH):
                return searched(self._script, self._state, expr)
        return searched(self._script, self._state, expr, by_moments=bool(spins(self._script)))

    @pointing_to_simulate()
    def count(self, question: Question, is_fine: Callable[[Counted], bool]) -> Counted:
        assert isinstance(question, LongRunQuestion)
        return question.listed

    @pointing_to_simulate()
    def count_roughly(self, question: Question) -> Counted:
        assert isinstance(question, LongRunQuestion)
        return question.unlisted

    def check_the_rest(self, exprs: Iterable[Expr]) -> None:
        """Run what could fail and is not needed, and every deal from a deck that could be short of cards."""
        script = with_unused_pinned(self._script, exprs := list(exprs))
        needed = Dependence.of(self._script, self._state, {name for expr in exprs for name in expr.reads})
        spare = set(self._state.refills).difference(needed.refills)
        if script is not self._script or spare:
            with meter().on_the_side(LITTLE):
                searched(with_deals_pinned(script, spare), self._state, Const(0))


def engine_of(program: Program) -> Engine:
    """The engine for a game's round, which for a game with state is a round of the long run."""
    return LongRun(program) if program.state else Engine(program.round)
