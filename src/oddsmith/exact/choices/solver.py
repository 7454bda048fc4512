"""The entry points: the best play of a round, and the worth of each option after a history."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from oddsmith.errors import Fault
from oddsmith.exact.choices.automaton import scripted
from oddsmith.exact.choices.cases import PLACE
from oddsmith.exact.choices.flows import Flows
from oddsmith.exact.choices.graph import Situation, explored
from oddsmith.exact.choices.history import Askings, History
from oddsmith.exact.choices.induction import Solution
from oddsmith.exact.choices.knowledge import Knowledge
from oddsmith.exact.choices.layers import Layer, Layers
from oddsmith.exact.choices.places import FlowChart
from oddsmith.exact.choices.plain_parts import CountPart, has_plain_parts
from oddsmith.exact.choices.play import BestPlay, Meeting, Spot
from oddsmith.exact.choices.script import Script, prepared, script_of, with_goal
from oddsmith.exact.choices.shoes import CannotDealLast, Shoes
from oddsmith.exact.choices.steps import Fork
from oddsmith.exact.hands import entry as hands
from oddsmith.exact.states import States
from oddsmith.exact.witness import explained
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import GOAL, Apply, Body, Choice, Draw, Expr, Let, Loop, Name
from oddsmith.model.slices import RESULT, sliced, statements_for
from oddsmith.model.traversal import draws, shuffles, statements
from oddsmith.model.values import Value

_Found = TypeVar("_Found")


def best_play(round_: Body, count: CountPart) -> BestPlay:
    """The solved round. One request solves it only once, however many engines ask."""
    return meter().shared(round_, lambda: hands.best_play(round_) or _Solved(round_, count))


def spot_after(round_: Body, history: Sequence[str], askings: Askings, count: CountPart) -> Spot:
    """The choice that comes after a `History`. Only what can follow it is solved."""
    if spot := hands.spot_after(round_, history):
        return spot
    round_ = prepared(round_, sees_all=True)

    def valued(script: Script, knowledge: Knowledge) -> Spot:
        followed = History(round_, script, knowledge, history, askings)
        solution = Solution(explored(knowledge, followed.followed()))
        layer = cast("Layer", solution.layers[0])
        if not (means := solution.means(0, layer, np.array([0]))[0]):
            raise followed.impossible("The deck does not have the cards for that.")
        return Spot(_choice_of(knowledge, layer), dict(zip(layer.forks[0].labels, means, strict=True)))

    return _with_script(round_, count, None, valued)


def _with_script(
    round_: Body, count: CountPart, expr: Expr | None, work: Callable[[Script, Knowledge], _Found]
) -> _Found:
    """Do some work on a round's script, dealing its cards last unless that turns out to be unsafe."""

    def attempt(deals_last: bool) -> _Found:
        script = script_of(round_, count, expr, deals_last)
        with explained((*round_, Let(RESULT, expr or Name(GOAL)))):
            return work(script, Knowledge(FlowChart(script.body, script.results), Shoes(script.deck)))

    try:
        return attempt(True)
    except CannotDealLast:
        return attempt(False)


def _from_the_start(knowledge: Knowledge) -> Layers:
    return explored(knowledge, Situation(frozenset([knowledge.chart.start]), {}, ()))


def _solved(script: Script, knowledge: Knowledge) -> tuple[Script, Solution]:
    return script, Solution(_from_the_start(knowledge))


def _solved_if_cyclic(script: Script, knowledge: Knowledge) -> tuple[Script, Solution] | None:
    """The solution, if play can come back to a situation. Otherwise it is not worth finding yet."""
    layers = _from_the_start(knowledge)
    return (script, Solution(layers)) if any(map(layers.is_cyclic, layers.parts)) else None


def _choice_of(knowledge: Knowledge, layer: Layer) -> Choice:
    choice = knowledge.chart.places[max(layer.step.layout.places)].choice
    assert choice
    return choice


class _Solved:
    """The best play by backward induction, which serves any round."""

    def __init__(self, round_: Body, count: CountPart) -> None:
        self._round, self._count = prepared(round_), count
        self._counts: dict[Expr, States] = {}
        self._kept: tuple[Script, Solution] | None = None

    def _for_goal(self) -> tuple[Script, Solution]:
        self._kept = self._kept or _with_script(self._round, self._count, None, _solved)
        return self._kept

    def count(self, expr: Expr, others: Sequence[Expr]) -> States | None:
        if expr not in self._counts and self._is_finite(expr):
            extra = self._extra_state(expr)
            others = [
                other for other in others if other not in self._counts and self._extra_state(other) <= extra
            ]
            self._count_together(list(dict.fromkeys([expr, *others])))
        return self._counts.get(expr)

    def _extra_state(self, expr: Expr) -> set[int | str]:
        """What counting `expr` adds to the situations: the names kept at each choice, and draws and loops.

        Another expression that adds no more can be counted in the same pass.
        """
        body = sliced((*self._round, Let(RESULT, with_goal(expr))), used := set[int]())
        names = {name for draw in draws(body) if isinstance(draw.source, Choice) for name in draw.keep}
        return {
            *names,
            *used.intersection(id(s) for s in statements(self._round) if isinstance(s, Draw | Loop)),
        }

    def _is_finite(self, expr: Expr) -> bool:
        """Whether the situations stay finitely many when they carry all that `expr` needs, tallies too."""
        if has_plain_parts(self._round):
            return False
        own, needed = statements_for(self._round, Name(GOAL)), statements_for(self._round, with_goal(expr))
        loops = tuple(s for s in statements(self._round) if isinstance(s, Loop) and id(s) in needed)
        if any(id(loop) not in own for loop in loops):
            return False
        if all(draw.deals for draw in draws(loops)) and not shuffles(loops):
            return True
        carries_more = not (needed - own).isdisjoint(map(id, statements(loops)))
        return not (
            (carries_more or script_of(self._round, self._count, None, False).has_gains) and self._comes_back
        )

    @cached_property
    def _comes_back(self) -> bool:
        """Whether play can come back to a situation. If so, the strategy is kept for `scripted`."""
        self._kept = _with_script(self._round, self._count, None, _solved_if_cyclic)
        return self._kept is not None

    def _count_together(self, exprs: list[Expr]) -> None:
        """Solve the round with these expressions among its results, and follow the best play to them."""
        _, solution = _with_script(self._round, self._count, Apply(op.LIST, tuple(exprs)), _solved)
        chances = Flows(solution).distribution(RESULT)
        for i, expr in enumerate(exprs):
            self._counts[expr] = States.with_chances(
                RESULT, ((x[i], chance) for x, chance in chances.items())
            )

    def scripted(self) -> Body:
        return self._scripted

    @cached_property
    def _scripted(self) -> Body:
        return scripted(self._round, *self._for_goal())

    def meetings(self, name: str) -> Iterator[Meeting]:
        solution = self._for_goal()[1]
        flows, knowledge = Flows(solution), solution.layers.knowledge
        for index, layer in enumerate(solution.layers):
            if not isinstance(layer, Layer) or not layer.step.chooses:
                continue
            if (choice := _choice_of(knowledge, layer)).name != name:
                continue
            visits = flows.visits(index, layer)
            rows = np.array([*visits], dtype=int)
            by = {i: _by(knowledge, layer, layer.forks[i]) for i in set(layer.fork_of[rows].tolist())}
            for row, means in zip(visits, solution.means(index, layer, rows), strict=True):
                labels = layer.forks[position := layer.fork_of[row]].labels
                yield Meeting(Spot(choice, dict(zip(labels, means, strict=True))), by[position], visits[row])


def _by(knowledge: Knowledge, layer: Layer, fork: Fork) -> tuple[Value, ...]:
    """The values by which a chart sorts a situation. They must be the same in all its cases."""
    found: dict[int, Value] = {}
    for names, _ in knowledge.cases(layer.step.layout.places, fork.known, fork.beliefs):
        choice = knowledge.chart.places[names[PLACE]].choice
        assert choice
        for i, shown in enumerate(choice.by):
            if found.setdefault(i, value := evaluate(shown.value, names)) != value:
                hint = "A chart can be sorted only by what the player knows."
                raise Fault("this depends on what is hidden", hint, shown.value.span)
    return tuple(found.values())
