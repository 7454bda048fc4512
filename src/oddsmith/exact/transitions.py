"""The transfer functions: what each kind of statement does to a table of states.

A draw (`exact.draws`) turns the table into batches of successors. The statements after it that neither draw
nor loop are run on those (`exact.columns`), and only then are equal states merged into a table again. Any
other `If` splits the table, runs both branches and merges them. Loops go to `exact.loops`. Each statement is
turned into a closure once, since the body of a loop is run many times.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import accumulate, chain, compress, islice, takewhile
from operator import not_
from typing import Any, NamedTuple, TypeAlias, assert_never

from oddsmith.errors import Fault, pointing_at
from oddsmith.exact.bounds.evaluator import abstract_runs, possible_truths
from oddsmith.exact.bounds.sum_expansion import spoils_a_sum
from oddsmith.exact.columns import Calculation, column_of
from oddsmith.exact.draws.deals import DealStep
from oddsmith.exact.draws.dealt_counts import Shoes
from oddsmith.exact.draws.methods import ROLLED, CountingRule
from oddsmith.exact.draws.rolls import RollStep
from oddsmith.exact.lazy.step import LazyStep
from oddsmith.exact.loops.loop import LoopSolver
from oddsmith.exact.loops.outcomes import LoopTruncation
from oddsmith.exact.loops.shapes import accumulators
from oddsmith.exact.pace import Pace
from oddsmith.exact.rewrite.card_classes import LoopSpecializer, LoopVersion
from oddsmith.exact.rewrite.lazy_blocks import LazyBlock
from oddsmith.exact.states import CONCRETE, DOUBTFUL, GRADE, Batch, Key, States, StatesBuilder, add_into
from oddsmith.exact.stretches import Stretch, lengths, suits_stretches
from oddsmith.limits import meter
from oddsmith.model.nodes import Block, Body, Draw, Exit, Expr, If, Let, Loop, Statement, Trial, writes
from oddsmith.model.traversal import draws, shuffles, statements
from oddsmith.model.values import Names

_Exits: TypeAlias = dict[int | None, list[States]]
"""The states that are on their way out of a block, by its label."""
_Transfer: TypeAlias = Callable[[States, _Exits], States]
"""Gives the states that go on to the next statement, and adds those that leave a block to the exits."""
_BatchTransfer: TypeAlias = Callable[[States, Batch, _Exits], States]
"""The same, for a table that is also given as a batch."""
_Keeps: TypeAlias = dict[int | None, frozenset[str]]
"""The names that are live after each block, by its label, and at the bottom, under None."""

_NOWHERE = States((GRADE,), {}, 1)
_WORTH_STRETCHING = 20_000
"""Stretches are looked for in statements that have taken this many steps, and are run again."""
_MOST_SHORTCUTS = 3
_PLAIN_PASSES = 10
"""A loop that does not draw is simply run for about this many passes a state, before it goes to a solver."""


class _Shortcut(NamedTuple):
    """A stretch, the way to apply it, and how many of the parts from `_runs` it replaces."""

    stretch: Stretch
    transfer: _BatchTransfer
    runs: int


@dataclass
class Propagator:
    """Runs sliced statements forward over tables of states."""

    shoes: Shoes
    truncation: LoopTruncation
    play: Callable[[Trial], States]
    """Gives the distribution of a function that is rolled like a die."""
    counting: CountingRule = ROLLED
    _at_exit: _Keeps = field(default_factory=dict)
    _planned: dict[tuple[int, ...], tuple[Body, _Transfer]] = field(default_factory=dict)
    _is_in_stretch: bool = False

    def run(self, body: Body, states: States) -> dict[int | None, States]:
        """Run `body`. It gives the states that leave by each label, and by None at the bottom."""
        if (key := tuple(map(id, body))) not in self._planned:
            self._planned[key] = body, self._body(body)
        exits: _Exits = defaultdict(list)
        bottom = self._planned[key][1](states, exits)
        leaving = {label: self._merged(parts, self._at_exit[label]) for label, parts in exits.items()}
        return leaving | {None: bottom}

    def _builder(
        self, states: States, keep: frozenset[str], written: frozenset[str], denominator: int = 1
    ) -> StatesBuilder:
        """A builder for what follows `states`, once the names `written` are set and only `keep` are live."""
        forget = self.shoes.bits(name for name in states.names if name not in keep)
        return StatesBuilder(keep & written.union(states.names), denominator, forget)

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

    def _body(self, body: Body) -> _Transfer:
        # Lazy sums are expanded as late as possible, so with those each statement is a step of its own.
        runs: list[Body] = [(s,) for s in body] if self.truncation.sums else _runs(body)
        steps = [self._run_of(run) for run in runs]
        leading = [run[0] if isinstance(run[0], Draw) else run[-1] for run in runs]
        at_exit: _Keeps = {label: self._at_exit[label] for statement in body for label in statement.exits}
        shortcuts: dict[int, list[_Shortcut]] = {}
        spent = 0

        def run_steps(states: States, exits: _Exits) -> States:
            nonlocal spent
            done, first_step, pace = 0, meter().steps, Pace(leading)
            while done < len(steps) and states.rows:
                step, statement = steps[done], leading[done]
                pace.before(done, [states])
                with pointing_at(statement.span):
                    if spent > _WORTH_STRETCHING and done not in shortcuts:
                        shortcuts[done] = self._shortcuts(runs[done:], frozenset(states.names), at_exit)
                    taken = _by_shortcut(shortcuts.get(done, []), states, exits)
                    states, length = taken or (step(self._ready_for(statement, states), exits), 1)
                done += length
            spent += meter().steps - first_step
            return states

        return run_steps

    def _shortcuts(self, runs: list[Body], live: frozenset[str], at_exit: _Keeps) -> list[_Shortcut]:
        """The stretches that can start these parts, best first. See `exact.stretches`."""
        if self.truncation.sums or self._is_in_stretch or not draws(runs[0]):
            return []
        body, ends = tuple(chain(*runs)), list(accumulate(map(len, runs)))
        shortcuts = []
        for length in islice(lengths(body, live), _MOST_SHORTCUTS):
            inside = replace(self, _at_exit={}, _planned={}, _is_in_stretch=True)
            stretch = Stretch(body[:length], inside.run)
            end = length + len(list(takewhile(_is_deterministic, body[length:])))
            keeps = at_exit | {None: body[end - 1].keep}
            drawn = partial(stretch.after, keep=body[length - 1].keep)
            finish = self._calculating(drawn, stretch.adding + body[length:end], writes(body[:end]), keeps)
            shortcuts.append(_Shortcut(stretch, finish, ends.index(end) + 1))
        return shortcuts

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

    def _run_of(self, run: Body) -> _Transfer:
        if _is_deterministic(statement := run[0]):
            return self._straight(run)
        match statement:
            case Draw() | Exit():
                return self._straight(run)
            case Let():  # A shuffle. With the old stock go the counts of the cards dealt.
                refill, others = self._straight(run), statement.keep - statement.writes
                return lambda states, exits: refill(self._merged([states], others), exits)
            case If():
                return self._if(statement)
            case LazyBlock() if self.counting is ROLLED:
                return self._lazy(statement)
            case Block(label, body):
                self._at_exit[label] = statement.keep
                inside = self._body(body)
                return lambda states, exits: self._merged(
                    [inside(states, exits), *exits.pop(label, [])], statement.keep
                )
            case Loop():
                return self._loop(statement)
            case _:
                assert_never(statement)

    def _straight(self, run: Body) -> _Transfer:
        """Statements that neither draw nor loop, but for the first, which may be a `Draw`."""
        keeps = {label: self._at_exit[label] for s in run for label in s.exits} | {None: run[-1].keep}
        if isinstance(draw := run[0], Draw):
            drawn = partial(self._drawing(draw).after, keep=draw.keep)
            finish = self._calculating(drawn, run[1:], writes(run), keeps)
        else:
            finish = self._calculating(Batch.pieces, run, writes(run), keeps)
        return lambda states, exits: finish(states, Batch.of(states), exits)

    def _calculating(
        self, drawn: Callable[[Batch], Iterable[Batch]], body: Body, written: frozenset[str], keeps: _Keeps
    ) -> _BatchTransfer:
        """Run `body`, which neither draws nor loops, on the batches that are `drawn` from a table."""
        calculation = Calculation(body)

        def step(states: States, before: Batch, exits: _Exits) -> States:
            into = _Builders(lambda label: self._builder(states, keeps[label], written))
            for batch in drawn(before):
                calculation.apply(batch, into.__getitem__)
            return into.finish(exits)

        return step

    def _drawing(self, draw: Draw) -> RollStep | DealStep:
        if draw.deck:
            return DealStep(draw, self.shoes[draw.deck.stock])
        return RollStep(draw, self.counting, self.play, self.truncation)

    def _if(self, statement: If) -> _Transfer:
        tests = column_of(statement.test)
        if_so, if_not = self._body(statement.then), self._body(statement.otherwise)

        def step(states: States, exits: _Exits) -> States:
            yes, no = _sides(states, statement.test, tests)
            return self._merged([if_so(yes, exits), if_not(no, exits)], statement.keep)

        return step

    def _lazy(self, block: LazyBlock) -> _Transfer:
        keeps = {label: self._at_exit[label] for label in block.exits} | {None: block.keep}
        lazily, by_listing = LazyStep(block, keeps, self.shoes, self.play), self._body(block.body)

        def step(states: States, exits: _Exits) -> States:
            if (leaving := lazily.leaving(states)) is None:
                return by_listing(states, exits)
            for label in block.exits:
                exits[label].append(leaving[label])
            return leaving[None]

        return step

    def _loop(self, loop: Loop) -> _Transfer:
        keeps: _Keeps = {label: self._at_exit[label] for label in loop.exits}
        specializer = LoopSpecializer(loop, self.shoes, frozenset().union(*keeps.values()))
        one_pass = None if draws(loop.body) else self._body(loop.body)

        @cache
        def solver(version: LoopVersion, names: tuple[str, ...]) -> LoopSolver:
            propagator = replace(self, shoes=version.shoes, _at_exit=dict(keeps), _planned={})
            return LoopSolver(version.loop, names, propagator.run, self.truncation)

        def step(states: States, exits: _Exits) -> States:
            states = self._merged([states], loop.keep)
            allowed = _PLAIN_PASSES * (len(states.rows) + _PLAIN_PASSES)
            while one_pass and 0 < len(states.rows) <= allowed and states.is_concrete:
                allowed -= len(states.rows)
                states = one_pass(states, exits)
            if not states.rows:
                return states
            into = _Builders(
                lambda label: self._builder(states, keeps[label], loop.writes, states.denominator)
            )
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


def _runs(body: Body) -> list[Body]:
    """`body` in parts. Statements that neither draw nor loop stay together, with any `Draw` just before."""
    runs: list[list[Statement]] = []
    is_open = False
    for statement in body:
        is_deterministic = _is_deterministic(statement)
        if not (is_open and is_deterministic):
            runs.append([])
        runs[-1].append(statement)
        is_open = is_deterministic or isinstance(statement, Draw)
    return list(map(tuple, runs))


def _by_shortcut(shortcuts: list[_Shortcut], states: States, exits: _Exits) -> tuple[States, int] | None:
    """The states after the first shortcut that pays for this table, and the runs that it stood for."""
    if not shortcuts or not suits_stretches(states):
        return None
    batch = Batch.of(states)
    for stretch, transfer, runs in shortcuts:
        if viewed := stretch.viewed(batch):
            try:
                return transfer(states, viewed, exits), runs
            except Fault:
                break  # The statements meet it again, and can tell it by the script's own names.
    return None


def _sides(states: States, test: Expr, tests: Callable[[Batch], Key]) -> tuple[States, States]:
    """The states in which `test` holds, and those in which it fails. An undecided one is doubtful in both."""
    graded = not states.is_concrete
    concrete = states.where(lambda key: key[0] == CONCRETE) if graded else states
    truths = tests(Batch.of(concrete)) if concrete.rows else ()
    sides = {
        True: dict(compress(concrete.rows.items(), truths)),
        False: dict(compress(concrete.rows.items(), map(not_, truths))),
    }
    for names, weights in states.where(lambda key: key[0] != CONCRETE) if graded else ():
        ways = possible_truths(test, names)
        key = tuple((names | {GRADE: DOUBTFUL} if len(ways) > 1 else names).values())
        for holds in ways:
            add_into(sides[holds].setdefault(key, {}), weights)
    return States(states.names, sides[True], states.denominator), States(
        states.names, sides[False], states.denominator
    )


def _loses_a_pgf(statement: Statement, names: Names) -> bool:
    """Whether running `statement` on unexpanded sums would branch, or give a value that cannot be listed."""
    (_, after), *other_ways = abstract_runs((statement,), names)
    read = tuple(names.get(name) for name in statement.reads)
    return bool(other_ways) or any(spoils_a_sum(read, after.get(name)) for name in statement.writes)


def _is_deterministic(statement: Statement) -> bool:
    body = (statement,)
    return not any(isinstance(inner, Draw | Loop) for inner in statements(body)) and not shuffles(body)
