"""A round that has been solved, or one without choices that is counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from oddsmith.errors import Fault, LimitError
from oddsmith.exact.arrays import charge, different_in, numbered
from oddsmith.exact.choices.play import Meeting, Spot
from oddsmith.exact.hands.arrays import Ratios, alike
from oddsmith.exact.hands.branches import Branches, options_for
from oddsmith.exact.hands.masks import MOST_PILES, Deck, cards_in
from oddsmith.exact.hands.passes import Backward, Forward
from oddsmith.exact.hands.plan import Layout, Plan, plan_for
from oddsmith.exact.hands.policy import Policy
from oddsmith.exact.hands.reading import Choose, Deal, Reading, Roll, Step
from oddsmith.exact.hands.rows import Column, Pile, Rows
from oddsmith.exact.hands.sights import as_the_player_sees
from oddsmith.exact.hands.terms import FALSE, NOTHING, Group, Term, UnfitError
from oddsmith.exact.states import States
from oddsmith.exact.witness import explained
from oddsmith.limits import MUCH, meter
from oddsmith.model import operators as op
from oddsmith.model.choices import parts_of
from oddsmith.model.nodes import (
    DRAWN,
    GOAL,
    Apply,
    Body,
    Choice,
    Const,
    Draw,
    Equipment,
    Expr,
    Let,
    Name,
    Statement,
)
from oddsmith.model.slices import RESULT
from oddsmith.model.traversal import substitute, with_each_replaced

_OPTION_COST = 40


def counted(slice_: Body, deck: Deck) -> States:
    """The table of `RESULT` for a slice that has no choices."""
    reading = Reading(slice_, deck)
    result = reading.terms.after(reading.checks, reading.at_the_end(Name(RESULT))[0])
    with explained(slice_):
        return Forward(plan_for(reading, result, {}), {}).distribution()


def goal_plan(reading: Reading) -> tuple[Plan, list[Term]]:
    """The plan for the goal, and the checks for faults that it does not cover.

    It first puts the steps of `reading` in the order in which they are seen. Each choice then knows the cards
    that are open before it. The plan covers the checks that read nothing more than the goal does.
    """
    terms, goal = reading.terms, reading.at_the_end(Name(GOAL))[0]
    reading.steps = as_the_player_sees(reading, goal)
    known: dict[Choose, list[Expr]] = {}
    seen: Pile = frozenset()
    for step in reading.steps:
        if isinstance(step, Choose):
            known[step] = [terms.group(Group(seen))]
        elif isinstance(step, Deal) and not step.is_hidden:
            seen |= {step.name}
    others = [check for check in reading.checks if not terms.sources(check) <= terms.sources(goal)]
    result = terms.after((check for check in reading.checks if check not in others), goal)
    return plan_for(reading, result, known, in_full=True), others


def _valued(backward: Backward, step: Choose, rows: Rows) -> Iterator[tuple[Branches, Ratios]]:
    """The options at the choice that these rows face, with the mean after each."""
    layout = backward.plan.before(step)
    piles = {pile: rows.cards_of(pile) for pile in layout.piles}
    known = {name: rows.known[name] for name in layout.variables}
    rows = Rows(rows.terms, rows.deck, rows.gone, piles, known)
    return backward.branches(backward.plan.steps.index(step), rows)


def _pooled(backward: Backward, step: Choose, rows: Rows, by: Column, chances: Ratios) -> Iterator[Meeting]:
    """The meetings at a `keep` of any size, pooled by their cell and by the sizes that are best."""
    written = step.draw.source
    assert isinstance(written, Choice)
    for (parents, drawn, *_), (tops, over) in _valued(backward, step, rows):
        size_of = np.bitwise_count(drawn[0])
        sizes = range(int(size_of.max()), -1, -1)
        best = np.stack([tops[:, size_of == size].max(axis=1) for size in sizes])
        charge(3 * tops.size + 20 * best.size)
        for same in alike(by.codes[parents], *(best == best.max(axis=0)).astype(np.int64)):
            weights = chances.tops[parents[same]].astype(object)
            sums, total = best[:, same].astype(object) @ weights, weights.sum()
            means = {size: Fraction(top, total * over) for size, top in zip(sizes, sums, strict=True)}
            cell = by.values[by.codes[parents[same[0]]]]
            yield Meeting(Spot(written, means), cell, Fraction(total, chances.over), is_pooled=True)


def _can_pool(step: Choose, rows: Rows, by: Column) -> bool:
    """Whether a choice keeps any part at all, and is made from different groups in one cell of a chart."""
    if not step.choice.keeps or step.choice.size or step.choice.allowed:
        return False
    return len(numbered(by.codes, rows.masks(step.choice.offered.value))[1]) > len(different_in(by.codes))


def spots(backward: Backward, step: Choose, rows: Rows) -> Iterator[tuple[int, Spot]]:
    """The position of each of these rows, with the worth of each option at the choice that it faces."""
    written = step.draw.source
    assert isinstance(written, Choice)
    for (parents, drawn, _, batches), (tops, over) in _valued(backward, step, rows):
        meter().expect(batches * drawn.size * _OPTION_COST)
        meter().spend(drawn.size * _OPTION_COST)
        offered = rows.at(parents).masks(step.choice.offered.value) if written.keeps else None
        for row, parent in enumerate(parents.tolist()):
            means = (Fraction(top, over) for top in tops[row].tolist())
            worth = dict(zip(options_for(step, drawn[row]), means, strict=True))
            if offered is not None:
                parts = parts_of(cards_in(int(offered[row])), None, of_cards=True)
                worth = {part: worth[part] for part in parts if part in worth}
            yield parent, Spot(written, worth)


class Solved:
    """The best play of a round. It is found when it is first needed."""

    def __init__(self, round_: Body, deck: Equipment) -> None:
        self._round, self._reading = round_, Reading(round_, Deck(deck))
        self._plan, checks = goal_plan(reading := self._reading)
        self._choices = [step for step in self._plan.steps if isinstance(step, Choose)]
        for step in self._choices:
            self._check_fit(step)
        self._backward = Backward(self._plan)
        self._policies: dict[Choose, Policy] = {}
        self._counts: dict[Term, States] = {}
        self._unchecked: list[Term] = []
        """Checks that were too costly to try with every option. They go with any count that reads as much."""
        by_sources = defaultdict(list)
        for check in checks:
            by_sources[reading.terms.sources(check)].append(check)
        for some in by_sources.values():
            try:
                with explained(round_), meter().on_the_side(MUCH):
                    Backward(plan_for(reading, reading.terms.after(some, FALSE), {})).means(0, reading.start)
            except LimitError:
                if any(statement.has_pin for statement in round_):
                    raise
                self._unchecked += some

    def policies(self) -> Mapping[Choose, Policy]:
        """The policy at each choice. Finding them raises any fault that an allowed option can reach."""
        if not self._policies:
            plan, met = self._plan, self._backward.met
            met.clear()
            with explained(self._round):
                self._backward.means(0, self._reading.start)
            self._policies = {x: Policy(x, plan.before(x), plan.swaps, met.pop(x)) for x in self._choices}
        return self._policies

    def _check_fit(self, choice: Choose) -> None:
        """Decline a choice that reads too many piles for a policy, or has one line's cards in two."""
        piles, steps = self._plan.before(choice).piles, self._reading.steps
        homes = {(id(step.draw), pile) for pile in piles for step in steps if step.name in pile}
        if len(piles) > MOST_PILES or len(homes) > len(dict(homes)):
            raise UnfitError("a choice depends on too many groups of cards")

    def _forward(self, result: Term) -> Forward:
        """The pass for a term, in which each choice knows all that its policy reads."""
        known = {step: self._terms_of(self._plan.before(step)) for step in self._choices}
        plan = plan_for(self._reading, result, known)
        swaps = tuple(swap for swap in plan.swaps if swap in self._plan.swaps)
        if not (choices := [step for step in plan.steps if isinstance(step, Choose)]):
            return Forward(plan, {})
        keeps = [step for step in choices if step.choice.keeps]
        # A policy breaks a tie between suits by their names. A plan that sees more than it does could tell.
        is_finer = swaps != self._plan.swaps or any(
            plan.before(x).piles != self._plan.before(x).piles for x in keeps
        )
        return Forward(replace(plan, swaps=() if keeps and is_finer else swaps), self.policies())

    def _terms_of(self, layout: Layout) -> list[Term]:
        return [
            *(self._reading.terms.group(Group(pile)) for pile in layout.piles),
            *map(Name, layout.variables),
        ]

    def count(self, expr: Expr, others: Sequence[Expr]) -> States | None:
        term, checks = self._reading.at_the_end(expr)
        read = self._reading.terms.draws_in(term)
        checks += [check for check in self._unchecked if self._reading.terms.draws_in(check) <= read]
        if (result := self._reading.terms.after(checks, term)) not in self._counts:
            forward = self._forward(result)
            with explained((*self._round, Let(RESULT, expr))):
                self._counts[result] = forward.distribution()
        return self._counts[result]

    def meetings(self, name: str) -> Iterator[Meeting]:
        terms = self._reading.terms
        for step in (step for step in self._choices if step.choice.name == name):
            by = terms.apply(op.LIST, *(shown.value for shown in step.choice.by))
            if any(x.name in terms.draws_in(by) for x in self._unseen_at(step)):
                hint = "A chart can be sorted only by what the player knows."
                raise Fault("this depends on what is hidden", hint, step.choice.by[0].value.span)
            forward = self._forward(terms.apply(op.LIST, by, Name(step.variable)))
            for rows, chances in forward.reached(forward.plan.steps.index(step)):
                asked = np.flatnonzero(rows.column(terms.either(step.guard, Const(1), Const(0))).wholes())
                if len(asked):
                    yield from self._meetings_in(step, rows.at(asked), by, chances.at(asked))

    def _meetings_in(self, step: Choose, rows: Rows, by: Term, chances: Ratios) -> Iterator[Meeting]:
        cells = rows.column(by).settled()
        if _can_pool(step, rows, cells):
            yield from _pooled(self._backward, step, rows, cells, chances)
            return
        for row, spot in spots(self._backward, step, rows):
            yield Meeting(
                spot, cells.values[cells.codes[row]], Fraction(int(chances.tops[row]), chances.over)
            )

    def _unseen_at(self, choice: Choose) -> list[Step]:
        steps = self._reading.steps
        return [
            step for position, step in enumerate(steps) if step.is_hidden or position > steps.index(choice)
        ]

    def scripted(self) -> Body:
        return self._scripted

    @cached_property
    def _scripted(self) -> Body:
        """Each draw that a policy reads also sets the step's own name, and each choice becomes a look-up."""
        layouts = list(map(self._plan.before, self._choices))
        read = {name for piles, variables in layouts for name in frozenset(variables).union(*piles)}
        first_steps = {id(step.draw): step for step in reversed(self._reading.steps)}

        def cards_of(pile: Pile) -> Expr:
            return Apply(
                op.JOIN, tuple(Name(step.name) for step in first_steps.values() if step.name in pile)
            )

        def replacement(draw: Statement) -> Body | None:
            if not isinstance(draw, Draw):
                return None
            step, (let,) = first_steps.get(id(draw)), draw.lets
            if isinstance(step, Choose):
                lets, option = self.policies()[step].statements(cards_of)
                return *lets, Let(let.name, substitute(let.value, DRAWN, option)), *_recording(step, read)
            if isinstance(draw.source, Choice):  # No path comes to it.
                return (Let(let.name, NOTHING if draw.source.keeps else Const(0)),)
            return (draw, *_recording(step, read)) if step else None

        starts = (let for step in first_steps.values() for let in _start(step) if let.name in read)
        return *starts, *with_each_replaced(self._round, replacement)


def _start(step: Step) -> list[Let]:
    """What a step's names hold if play does not come to it."""
    if isinstance(step, Roll):
        return [Let(step.name, Const(next(iter(step.faces))))]
    if isinstance(step, Deal):
        return [Let(step.name, NOTHING)]
    if step.choice.keeps:
        return [Let(step.name, NOTHING), Let(step.variable, Const(0))]
    return [Let(step.name, Const(next(iter(step.codes))))]


def _recording(step: Step, read: set[str]) -> list[Let]:
    """The statements that give a step's names what its draw has just given, if they are `read`."""
    drawn: Expr = Name(step.draw.lets[0].name)
    if isinstance(step, Deal):
        drawn = Apply(op.JOIN, (Name(step.name), drawn if step.draw.count else Apply(op.LIST, (drawn,))))
    lets = [Let(step.name, drawn)]
    if isinstance(step, Choose) and step.choice.keeps:
        lets.append(Let(step.variable, Apply(op.LENGTH, (drawn,))))
    return [let for let in lets if let.name in read]
