"""The transfer functions: what each kind of statement does to a table of states.

Statements that neither draw nor loop are run on each state by the evaluator. An `If` splits the table, runs
both branches and merges them. Draws go to `exact.draws`, and loops to `exact.loops`. Each statement is turned
into a closure once, since the body of a loop is run many times.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import groupby
from typing import Any, TypeAlias

from oddsmith.errors import Fault, pointing_at
from oddsmith.exact.bounds.evaluator import abstract_runs, possible_truths
from oddsmith.exact.bounds.sum_expansion import lacks_pgf
from oddsmith.exact.draws.deals import DealStep
from oddsmith.exact.draws.dealt_counts import Shoes
from oddsmith.exact.draws.methods import ROLLED, CountingRule
from oddsmith.exact.draws.rolls import RollStep
from oddsmith.exact.loops.loop import LoopSolver
from oddsmith.exact.loops.outcomes import LoopTruncation
from oddsmith.exact.loops.shapes import accumulators
from oddsmith.exact.rewrite.card_classes import LoopSpecializer, LoopVersion
from oddsmith.exact.states import CONCRETE, DOUBTFUL, GRADE, Key, States, StatesBuilder, Weights, add_into
from oddsmith.limits import meter
from oddsmith.model.evaluator import action, compiled
from oddsmith.model.nodes import Block, Body, Draw, If, Let, Loop, Statement, Trial, writes
from oddsmith.model.traversal import shuffles, statements, walk
from oddsmith.model.values import Names

_Exits: TypeAlias = dict[int | None, list[States]]
"""The states that are on their way out of a block, by its label."""
_Step: TypeAlias = Callable[[States, _Exits], States]
"""Gives the states that go on to the next statement, and adds those that leave a block to the exits."""

_NOWHERE = States((GRADE,), {}, 1)


@dataclass
class Propagator:
    """Runs sliced statements forward over tables of states."""

    shoes: Shoes
    truncation: LoopTruncation
    play: Callable[[Trial], States]
    """Gives the distribution of a function that is rolled like a die."""
    counting: CountingRule = ROLLED
    _at_exit: dict[int | None, frozenset[str]] = field(default_factory=dict)
    """The names that are live after each block, by its label."""
    _planned: dict[tuple[int, ...], tuple[Body, _Step]] = field(default_factory=dict)

    def run(self, body: Body, states: States) -> dict[int | None, States]:
        """Run `body`. It gives the states that leave by each label, and under None those that reach the
        bottom.
        """
        if (key := tuple(map(id, body))) not in self._planned:
            self._planned[key] = body, self._body(body)
        exits: _Exits = defaultdict(list)
        bottom = self._planned[key][1](states, exits)
        leaving = {label: self._merged(parts, self._at_exit[label]) for label, parts in exits.items()}
        return leaving | {None: bottom}

    def _builder(self, states: States, keep: frozenset[str], written: frozenset[str]) -> StatesBuilder:
        """A builder for what follows `states`, once the names `written` are set and only `keep` are live."""
        forget = self.shoes.bits(name for name in states.names if name not in keep)
        return StatesBuilder(keep & written.union(states.names), states.denominator, forget)

    def _merged(self, parts: list[States], keep: frozenset[str]) -> States:
        """The sum of some tables, over only the names in `keep`."""
        parts = [part for part in parts if part.rows]
        if not parts or (len(parts) == 1 and keep.issuperset(parts[0].names[1:])):
            return parts[0] if parts else _NOWHERE
        forget = self.shoes.bits({name for part in parts for name in part.names} - keep)
        merged = StatesBuilder(keep.intersection(parts[0].names), forget=forget)
        for part in parts:
            merged.add_all(part)
        return merged.finish()

    def _body(self, body: Body) -> _Step:
        steps: list[tuple[_Step, Statement]] = []
        # Deterministic statements run together as one step. But lazy sums are expanded as late as
        # possible, so with those each statement is a step of its own.
        runs = (
            [(_is_deterministic(s), [s]) for s in body]
            if self.truncation.sums
            else groupby(body, key=_is_deterministic)
        )
        for is_deterministic, run in runs:
            part = tuple(run)
            steps += (
                [(self._deterministic(part), part[-1])]
                if is_deterministic
                else [(self._statement(s), s) for s in part]
            )

        def run_steps(states: States, exits: _Exits) -> States:
            for step, statement in steps:
                if not states.rows:
                    break
                with pointing_at(statement.span):
                    states = step(self._ready_for(statement, states), exits)
            return states

        return run_steps

    def _ready_for(self, statement: Statement, states: States) -> States:
        """`states`, with each lazy sum expanded that `statement` does more to than add and scale."""
        if not (sums := self.truncation.sums):
            return states
        if _is_deterministic(statement):
            return sums.expanded(states, statement.reads, partial(_loses_a_pgf, statement))
        if isinstance(statement, If):
            return sums.expanded(
                states, statement.test.reads, lambda names: len(possible_truths(statement.test, names)) > 1
            )
        control = (
            statement.reads - accumulators(statement.body) if isinstance(statement, Loop) else statement.reads
        )
        return states if isinstance(statement, Block) else sums.expanded(states, control, lambda _: True)

    def _deterministic(self, body: Body) -> _Step:
        """The step for statements that neither draw nor loop. Each concrete state leads to just one other."""
        run, written, cost = action(body), writes(body), sum(1 for _ in walk(body))
        keeps = {label: self._at_exit[label] for statement in body for label in statement.exits} | {
            None: body[-1].keep
        }

        def step(states: States, exits: _Exits) -> States:
            into = _Builders(lambda label: self._builder(states, keeps[label], written))
            meter().spend(cost * len(states.rows) // 2)
            for names, weights in states:
                if names[GRADE] == CONCRETE:
                    try:
                        label = run(names)
                    except Fault as fault:
                        raise fault.given(names) from None
                    into[label].add(names, weights)
                    continue
                ways = list(abstract_runs(body, names))
                for label, after in ways:
                    into[label].add(after | {GRADE: DOUBTFUL} if len(ways) > 1 else after, weights)
            return into.finish(exits)

        return step

    def _statement(self, statement: Statement) -> _Step:
        match statement:
            case Let():  # A shuffle. With the old stock go the counts of the cards dealt.
                refill, others = self._deterministic((statement,)), statement.keep - statement.writes
                return lambda states, exits: refill(self._merged([states], others), exits)
            case Draw():
                return self._draw(statement)
            case If():
                return self._if(statement)
            case Block(label, body):
                self._at_exit[label] = statement.keep
                run = self._body(body)
                return lambda states, exits: self._merged(
                    [run(states, exits), *exits.pop(label, [])], statement.keep
                )
            case Loop():
                return self._loop(statement)
        raise TypeError(statement)

    def _draw(self, draw: Draw) -> _Step:
        deck = draw.deck
        rolling = partial(RollStep, draw, self.counting, self.play, as_sums=bool(self.truncation.sums))
        drawing = DealStep(draw, self.shoes[deck.stock]) if deck else rolling()

        def step(states: States, _: _Exits) -> States:
            drawing.apply(states, into := self._builder(states, draw.keep, draw.writes))
            return into.finish()

        return step

    def _if(self, statement: If) -> _Step:
        test = compiled(statement.test)
        branches = {True: self._body(statement.then), False: self._body(statement.otherwise)}

        def step(states: States, exits: _Exits) -> States:
            sides: dict[bool, dict[Key, Weights]] = {True: {}, False: {}}
            for key, (names, weights) in zip(states.rows, states, strict=True):
                try:
                    ways = (
                        [bool(test(names))] if key[0] == CONCRETE else possible_truths(statement.test, names)
                    )
                except Fault as fault:
                    raise fault.given(names) from None
                for holds in ways:
                    if key[0] == CONCRETE:
                        sides[holds][key] = weights
                    else:
                        graded = (DOUBTFUL, *key[1:]) if len(ways) > 1 else key
                        add_into(sides[holds].setdefault(graded, {}), weights)
            return self._merged(
                [run(replace(states, rows=sides[holds]), exits) for holds, run in branches.items()],
                statement.keep,
            )

        return step

    def _loop(self, loop: Loop) -> _Step:
        keeps: dict[int | None, frozenset[str]] = {label: self._at_exit[label] for label in loop.exits}
        specializer = LoopSpecializer(loop, self.shoes, frozenset().union(*keeps.values()))

        @cache
        def solver(version: LoopVersion, names: tuple[str, ...]) -> LoopSolver:
            propagator = replace(self, shoes=version.shoes, _at_exit=dict(keeps), _planned={})
            return LoopSolver(version.loop, names, propagator.run, self.truncation)

        def step(states: States, exits: _Exits) -> States:
            states = self._merged([states], loop.keep)
            into = _Builders(lambda label: self._builder(states, keeps[label], loop.writes))
            for version, part in specializer.split(states):
                solver(version, part.names).apply(part, into.__getitem__)
            return into.finish(exits)

        return step


class _Builders(dict[int | None, StatesBuilder]):
    """A builder for each way out of a statement, made when the first state takes it."""

    def __init__(self, make: Callable[[Any], StatesBuilder]) -> None:
        self._make = make

    def __missing__(self, label: int | None) -> StatesBuilder:
        self[label] = self._make(label)
        return self[label]

    def finish(self, exits: _Exits) -> States:
        bottom = self.pop(None).finish() if None in self else _NOWHERE
        for label, builder in self.items():
            exits[label].append(builder.finish())
        return bottom


def _loses_a_pgf(statement: Statement, names: Names) -> bool:
    """Whether running `statement` on unexpanded sums would branch, or give a value that cannot be listed."""
    (_, after), *other_ways = abstract_runs((statement,), names)
    return bool(other_ways) or any(lacks_pgf(after.get(name)) for name in statement.writes)


def _is_deterministic(statement: Statement) -> bool:
    body = (statement,)
    return not any(isinstance(inner, Draw | Loop) for inner in statements(body)) and not shuffles(body)
