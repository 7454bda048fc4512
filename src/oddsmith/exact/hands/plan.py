"""A plan: the draws that one result needs, in the order in which they are counted, and what each leaves.

A shuffled deck's order does not matter. So hidden draws wait until the last choice is made, deals that
nothing reads are skipped, and deals that are only ever read together become one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oddsmith.exact.hands.masks import Swaps
from oddsmith.exact.hands.reading import Choose, Deal, Reading, Roll, Step
from oddsmith.exact.hands.rows import Pile
from oddsmith.exact.hands.sights import choices_end
from oddsmith.exact.hands.symmetry import shows_suits, swaps_of
from oddsmith.exact.hands.terms import Term, Terms
from oddsmith.model.nodes import Const, Expr


class Layout(NamedTuple):
    """The columns that rows have at some point of a plan: all that must be remembered there."""

    piles: tuple[Pile, ...]
    variables: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """The steps to count for one term, in order, and the exchanges of suits that leave it as it is."""

    reading: Reading
    steps: Sequence[Step]
    result: Term
    layouts: Sequence[Layout]
    """The layout before each step, and after the last."""
    swaps: Swaps

    def before(self, step: Step) -> Layout:
        return self.layouts[self.steps.index(step)]


def plan_for(
    reading: Reading, result: Term, known: Mapping[Choose, Sequence[Expr]], *, in_full: bool = False
) -> Plan:
    """The plan for a term. `known` has further terms that are read at each choice.

    Only the choices that the result depends on are made, unless it is wanted `in_full`.
    """
    terms, needed = reading.terms, set(reading.terms.draws_in(result))

    def reads(step: Step) -> list[Expr]:
        return [*step.reads, *(known.get(step, ()) if isinstance(step, Choose) else ())]

    steps: list[Step] = []
    for step in reversed(reading.steps):
        if step.name in needed or (isinstance(step, Choose) and (in_full or step.variable in needed)):
            steps.insert(0, step)
            needed |= terms.draws_in(*reads(step))
    read = [result, *(term for step in steps for term in reads(step))]
    steps = _in_counting_order(terms, _with_deals_joined(terms, _with_hidden_last(steps), read), read)

    layouts = []
    for position in range(len(steps) + 1):
        sources = terms.sources(result, *(term for step in steps[position:] for term in reads(step)))
        done = {name for step in steps[:position] for name in _names_of(step)}
        piles = defaultdict(set)
        for name in sorted(done):
            piles[terms.readers(name, sources)].add(name)
        held = tuple(frozenset(pile) for readers, pile in piles.items() if readers)
        layouts.append(Layout(held, tuple(sorted(sources & done))))

    options = [
        step.choice.offered.value for step in steps if isinstance(step, Choose) and not step.choice.keeps
    ]
    faces = [Const(tuple(step.faces)) for step in steps if isinstance(step, Roll)]
    plain = [term for term in (*options, *faces) if isinstance(term, Const)]
    offered = [Const(value) for term in plain for value in term.value]
    read = [*(term for term in read if term not in plain), *offered]
    is_told = shows_suits(terms, [result, *(term for term in options if term not in plain)])
    return Plan(reading, steps, result, layouts, () if is_told else swaps_of(terms, reading.deck, read))


@dataclass(frozen=True, eq=False)
class JoinedDeal(Deal):
    """Several deals made as one."""

    names: Pile


def _names_of(step: Step) -> Pile:
    if isinstance(step, JoinedDeal):
        return step.names
    return frozenset([step.name, step.variable] if isinstance(step, Choose) else [step.name])


def _with_hidden_last(steps: list[Step]) -> list[Step]:
    last = choices_end(steps)
    return sorted(steps[:last], key=lambda step: step.is_hidden) + steps[last:]


def _with_deals_joined(terms: Terms, steps: list[Step], read: Sequence[Expr]) -> list[Step]:
    """Each set of deals with the same readers becomes one, in the place of the last."""
    sources, sets = terms.sources(*read), defaultdict(list)
    for step in steps:
        if isinstance(step, Deal):
            sets[terms.readers(step.name, sources)].append(step)
    joined: dict[Step, Step] = {}
    for deals in sets.values():
        last, count = deals[-1], terms.total(deal.count for deal in deals)
        names, most = frozenset(deal.name for deal in deals), sum(deal.most for deal in deals)
        joined[last] = JoinedDeal(last.name, last.draw, last.guard, last.is_hidden, count, most, names)
    return [joined.get(step, step) for step in steps if step in joined or not isinstance(step, Deal)]


def _in_counting_order(terms: Terms, steps: list[Step], read: Sequence[Expr]) -> list[Step]:
    """Put last the deal that gains most from subset tables: one that is in a single group, and is large."""
    sources, counted = terms.sources(*read), terms.draws_in(*(term for step in steps for term in step.reads))
    free = [
        step for step in steps[choices_end(steps) :] if isinstance(step, Deal) and step.name not in counted
    ]
    if not free:
        return steps
    last = max(reversed(free), key=lambda deal: (len(terms.readers(deal.name, sources)) == 1, deal.most))
    return [*(step for step in steps if step is not last), last]
