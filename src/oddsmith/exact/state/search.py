"""Finding every state that play can reach, with the meters left out.

A meter is a number that is only added to, reset and paid. Whether a name is one is found by trying it: the
round is run with the name as an abstract value that covers all it can hold. If every test is still decided,
and it comes out as an affine form, then all its values behave alike, however the script is spelled.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from operator import le
from typing import Any, Self

from oddsmith.advice import Text, Tip
from oddsmith.errors import Fault, LimitError, listed
from oddsmith.exact.bounds.affine_forms import (
    AffineForm,
    RandomVariable,
    are_numbers,
    as_form,
    form_of,
    forms_in,
    interval,
    is_abstract,
    linear,
)
from oddsmith.exact.bounds.evaluator import abstract_value
from oddsmith.exact.loops.probes import invariant, rays_past_records
from oddsmith.exact.loops.shapes import computed_from, is_tested
from oddsmith.exact.state.endings import Dependence, Ending, Endings, Start, endings_of
from oddsmith.exact.state.table import Move, RoundTable, UnfollowedError
from oddsmith.exact.states import DOUBTFUL, Key
from oddsmith.exact.steps import Successors
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.evaluator import compiled
from oddsmith.model.nodes import Apply, Body, Cond, Const, Expr, Name
from oddsmith.model.state import State
from oddsmith.model.traversal import can_fail, choices, walk
from oddsmith.model.values import Names, Value
from oddsmith.probability.markov import components
from oddsmith.probability.numbers import Number, is_number, tidy

_MOST_TESTED = 4
"""Of so many numbers that are compared with 0, every set is tried as the meters."""
_FIRST_LOOK = 16
_STEPS_A_LEVEL, _STEPS_A_MOVE = 4_000, 60


class EndlessError(LimitError):
    """Some names of the state take ever new values."""

    @classmethod
    def of(cls, state: State, names: list[str]) -> Self:
        quoted = listed(f'"{name}"' for name in names)
        return cls(
            f"there is no long run to count, since {quoted} can take endlessly many values",
            Text("Cap it with min(), or only add to it, reset it and pay it. ", Tip.PLAY_SOME_ROUNDS),
            state.spans[names[0]],
        )


@dataclass(frozen=True)
class Outcome:
    """An expression in two stages, so that it can be worked out again for each value of a meter.

    The round gives the list `parts`, whose items are linear in the meters. `rest` reads them by their
    positions.
    """

    parts: Expr
    rest: Expr | None

    @classmethod
    def of(cls, expr: Expr, metered: frozenset[str]) -> Outcome:
        """`metered` are the names that may depend on a meter."""
        if not expr.reads & metered:
            return cls(expr, None)
        parts: dict[Expr, str] = {}

        def staged(node: Any) -> Any:
            if not node.reads:
                return node
            if not (node.reads & metered or can_fail(node)):
                return Name(parts.setdefault(node, node.name if isinstance(node, Name) else f"#{len(parts)}"))
            if isinstance(node, Apply | Cond):
                return node.map(staged)
            parts.update({Name(name): name for name in sorted(node.reads)})
            return node

        rest = staged(expr)
        named = (Apply(op.LIST, (Const(name), part)) for part, name in parts.items())
        return cls(Apply(op.LIST, tuple(named)), rest)

    @cached_property
    def _compute(self) -> Callable[[Names], Value]:
        return compiled(self.rest or self.parts)

    def __call__(self, parts: Value) -> Value:
        if self.rest is None:
            return parts
        return abstract_value(self.rest, dict(parts)) if is_abstract(parts) else self._compute(dict(parts))


@dataclass(frozen=True)
class Reach:
    """All the states that play can reach, each with its moves. State 0 is the start."""

    table: RoundTable
    meters: Mapping[str, AffineForm]
    """What stands for each meter at the start of a round. A move's `gains` are their values at its end."""
    outcome: Outcome
    """From the result of a move to the value that was asked for."""
    first: Key = ()
    """The meters' starting values."""

    @cached_property
    def moves(self) -> list[Successors[Move]]:
        return self.table.moves(range(len(self.table.states)))

    @cached_property
    def variables(self) -> list[RandomVariable]:
        return [variable for form in self.meters.values() for variable, _ in form.terms]

    def results(self) -> Iterator[Value]:
        return map(self.outcome, {move.result: None for each in self.moves for move in each.ways})

    def tight_results(self) -> Iterator[Value]:
        """The results, with each meter running up from the least that it can hold in that state."""
        if not self.meters or (floors := self._floors()) is None:
            yield from self.results()
            return
        for state, lowest in floors.items():
            for values in lowest:
                meters = {x: interval(low, math.inf) for x, low in zip(self.variables, values, strict=True)}
                meter().spend(40 * len(results := {move.result for move in self.moves[state].ways}))
                yield from (self.outcome(put_in(result, meters)) for result in results)

    def _floors(self) -> dict[int, list[Key]] | None:
        """The values of the meters in each state that no others are below, by Bellman and Ford's method.

        None if they go on falling.
        """
        floors: dict[int, list[Key]] = defaultdict(list)
        latest = {(0, self.first)}
        for _ in range(len(self.moves) * (len(self.meters) + 1) + 1):
            arrivals, latest = sorted(latest), set()
            for state, values in arrivals:
                meter().spend(40 * len(self.moves[state].ways) + 10 * len(floors[state]))
                if not any(all(map(le, known, values)) for known in floors[state]):
                    floors[state] = [values, *(x for x in floors[state] if not all(map(le, values, x)))]
                    meters = dict(zip(self.variables, values, strict=True))
                    latest |= {(move.after, put_in(move.gains, meters)) for move in self.moves[state].ways}
            if not latest:
                return floors
        return None

    @cached_property
    def matrix(self) -> Callable[[Key], Any]:
        """From the `gains` of a move to the matrix by which it multiplies (1, meters)."""
        return cache(lambda gains: tuple(map(self.coefficients, (1, *gains))))

    def coefficients(self, value: Value) -> tuple[Number, ...] | None:
        """A number's mean given the meters, as a constant and then a multiple of each, if it is linear."""
        if not isinstance(value, AffineForm):
            return (value, *[0] * len(self.meters)) if is_number(value) else None
        terms = dict(value.terms)
        multiples = [terms.pop(variable, 0) for variable in self.variables]
        rest = AffineForm(value.base, frozenset(terms.items())).mean
        return None if rest is None else (rest, *multiples)


def put_in(value: Value, meters: Mapping[RandomVariable, Value]) -> Value:
    """`value`, with these values in place of the meters."""
    if type(value) is tuple:
        return tuple([put_in(item, meters) for item in value])
    if not isinstance(value, AffineForm):
        return value
    terms = [(times, meters[x] if x in meters else form_of(x)) for x, times in value.terms]
    if any(isinstance(x, AffineForm) for _, x in terms):
        return linear((1, value.base), *terms)
    return tidy(sum((x if times == 1 else times * x for times, x in terms), value.base))


def searched(
    script: Body, state: State, expr: Expr, reads: Collection[str] = (), *, by_moments: bool = False
) -> Reach:
    """The states of the part of the game that `expr` and the names in `reads` depend on."""
    part = Dependence.of(script, state, expr.reads.union(reads))
    first = {name: state.start[name] for name in part.names}
    for meters in possible_meters(part, first):
        outcome = Outcome.of(expr, computed_from(meters, part.slice).union(meters))
        search = _Search(endings_of(part, state, outcome.parts, by_moments=by_moments), state, first)
        with suppress(UnfollowedError):
            if _grows(reach := search.without(meters, outcome)):
                return reach
    search = _Search(endings_of(part, state, expr, by_moments=by_moments), state, first)
    return Reach(search.table({}), {}, Outcome(expr, None))


def possible_meters(part: Dependence, first: Names) -> Iterator[list[str]]:
    """Sets of numbers that grow from their own last values, with all that is set from them. Largest first."""
    body = () if choices(part.slice) else part.slice
    growing = [name for name in first if is_number(first[name]) and name in computed_from([name], body)]
    signed = {name for node in walk(body) if _is_sign_test(node) for name in node.reads}
    untested = [name for name in growing if not is_tested(name, body)]
    tested = [name for name in growing if name not in untested and signed & computed_from([name], body)]
    doubtful = [*tested, *untested][:_MOST_TESTED]
    for size in range(len(doubtful) + 1):
        for dropped in combinations(doubtful, size):
            names = {*untested, *doubtful}.difference(dropped)
            meters = [name for name in first if name in computed_from(names, body)]
            if meters and all(is_number(first[name]) for name in meters):
                yield meters


def _is_sign_test(node: object) -> bool:
    return (
        isinstance(node, Apply)
        and node.operator in (op.LESS, op.AT_MOST, op.EQUAL)
        and Const(0) in node.arguments
    )


def _grows(reach: Reach) -> bool:
    """Whether a meter can be changed again and again with no reset. If none can, they have few values."""
    follows: dict[Key, list[Key]] = defaultdict(list)
    changes = []
    for state, each in enumerate(reach.moves):
        for after, gains in {(move.after, move.gains) for move in each.ways}:
            for gain, own in zip(gains, reach.variables, strict=True):
                for variable, times in (terms := as_form(gain).terms):
                    follows[state, variable].append((after, own))
                    if gain.base or times != 1 or len(terms) > 1:
                        changes.append(((state, variable), (after, own)))
    cycle = {node: i for i, part in enumerate(components(follows)) for node in part}
    return any(cycle[before] == cycle.get(after) for before, after in changes)


@dataclass(frozen=True)
class _Search:
    endings: Endings
    state: State
    first: Names

    def without(self, meters: list[str], outcome: Outcome) -> Reach:
        """The search with these names as meters. Their ranges are widened until no move leads out of them."""
        found: list[Reach] = []

        def step(ranges: Names) -> Iterator[Names]:
            table = self.table(ranges, lambda move: _is_linear(move.gains, ranges))
            found.append(reach := Reach(table, ranges, outcome, tuple(self.first[x] for x in ranges)))
            for gains in {move.gains for each in reach.moves for move in each.ways}:
                yield dict(zip(meters, gains, strict=True))

        invariant({name: interval(self.first[name], math.inf) for name in meters}, step)
        return found[-1]

    def table(self, meters: Names, is_fit: Callable[[Move], bool] | None = None) -> RoundTable:
        """Search breadth first. Each time that it has gone twice as deep, see whether it will ever end."""
        table, done = RoundTable(self.endings, self.first, meters), 0
        depth, next_look, then, usual = 0, _FIRST_LOOK, 0, 0
        try:
            while level := range(done, len(table.states)):
                meter().spend(_STEPS_A_LEVEL)
                meter().check("loop_states", len(table.states), "the game can be in {} states")
                meter().expect(2 * len(level) * usual)  # If this level is large, so will the next be.
                moves, done = table.moves(level), level.stop
                meter().spend(steps := _STEPS_A_MOVE * sum(len(each.ways) for each in moves))
                usual = steps // len(level)
                if is_fit and not all(is_fit(move) for each in moves for move in each.ways):
                    raise UnfollowedError("these are no meters")
                if (depth := depth + 1) == next_look:
                    if then and (names := self._endless(table, then, depth // 2)):
                        raise EndlessError.of(self.state, names)
                    next_look, then = 2 * depth, len(table.states)
        except LimitError as error:
            if error.limit and not meters:
                error.hint = Text(_widest(table), error.hint)
            raise
        return table

    def _endless(self, table: RoundTable, then: int, levels: int) -> list[str]:
        """The numbers that have set records since `then` states were known, if nothing will ever stop them.

        Leave them out, and what is left of a state is its phase. After more levels than there are phases,
        they have grown on a cycle, and only a test could stop them. This is a heuristic: at worst it refuses
        a game.
        """
        rays = rays_past_records(table.names, [state.values for state in table.states], then)
        phases = list({table.start_of(state, rays): None for state in range(then, len(table.states))})
        if not rays or len(phases) >= levels:
            return []
        try:
            endings = [each.ways for each in self.endings(phases)]
        except Fault:  # Play may never reach these states.
            return []
        known = {variable for form in forms_in(phases[0].values) for variable, _ in form.terms}

        def is_linear(ending: Ending) -> bool:
            if ending.grade == DOUBTFUL or type(ending.values) is not tuple:
                return False
            return all(known.issuperset(dict(as_form(x).terms)) for x in ending.values if is_abstract(x))

        def goes_further(start: Start, ending: Ending) -> bool:
            moved = ((x, y) for x, y in zip(start.values, ending.values, strict=True) if x in rays.values())
            return any(_is_further(x, as_form(y)) for x, y in moved if is_abstract(y))

        # One move that always adds to a pot shows that it is endless, whatever the others do to it.
        is_endless = all(is_linear(ending) for own in endings for ending in own) or all(
            any(is_linear(ending) and goes_further(start, ending) for ending in own)
            for start, own in zip(phases, endings, strict=True)
        )
        return list(rays) if is_endless else []


def _is_further(before: AffineForm, after: AffineForm) -> bool:
    """Whether the ray `after` starts further along the ray `before`."""
    return after.low > before.low if before.high == math.inf else after.high < before.high


def _is_linear(gains: Key, meters: Names) -> bool:
    """Whether each is a number plus multiples of the meters, none of them negative."""
    variables = {variable for form in meters.values() for variable, _ in form.terms}
    terms = (term for gain in gains if isinstance(gain, AffineForm) for term in gain.terms)
    return are_numbers(*gains) and all(variable in variables and times > 0 for variable, times in terms)


def _widest(table: RoundTable) -> str:
    """A hint for an error: which name has taken the most values."""
    counts = {name: len({x.values[i] for x in table.states}) for i, name in enumerate(table.names)}
    name = max(counts, key=counts.__getitem__, default="")
    return f'What grew most is "{name}", which took {counts[name]:,} values.\n' if name else ""
