"""Running statements on **cases**: ways in which things may stand, each with its names and its weight.

A weight is a fraction, or a polynomial if cards have been dealt last. See `shoes`.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

from flint import fmpq

from oddsmith.advice import Tip, joined
from oddsmith.errors import LimitError, pointing_at
from oddsmith.exact.choices.shoes import CannotDealLast, Polynomial, Shoes
from oddsmith.limits import meter
from oddsmith.model.evaluator import Action, action, count_of, evaluate, faces_of, run_out
from oddsmith.model.nodes import DRAWN, Block, Body, Chance, Draw, Equipment, If, Loop, Pick, Statement
from oddsmith.model.traversal import draws
from oddsmith.model.values import Names, Value, group

PLACE, DEALT = "#place", "#dealt"
"""Two more names of a case: where it is, and how many cards it has been dealt last since its move began."""
CASE_COST, _NODE_COST = 30, 3
ONE = fmpq(1)

Case: TypeAlias = tuple[Names, Polynomial]
Left: TypeAlias = dict[int | None, list[Case]]
"""Cases after some statements, by the label of the block that they leave."""


class _Result(NamedTuple):
    drawn: Value
    weight: Polynomial
    stock: Names
    """The new stock of a deck that is followed card by card. It holds what has gone."""


def times(weight: Polynomial, other: Polynomial) -> Polynomial:
    """A product. `ONE` leaves the other weight as the very same object."""
    return other if weight is ONE else weight * other


class Runner:
    """Runs statements on cases, whose names it may change in place."""

    def __init__(self, shoes: Shoes) -> None:
        self.dealt = 0
        """The most cards that any case has been dealt last."""
        self._shoes = shoes
        self._actions: dict[int, tuple[Action, int] | None] = {}
        self._results: dict[Hashable, list[_Result]] = {}

    def run(self, body: Body, cases: list[Case]) -> Left:
        left: Left = defaultdict(list)
        for statement in body:
            after = self._step(statement, cases)
            cases = after.pop(None, [])
            for label, some in after.items():
                left[label] += some
        return left | {None: cases}

    def _step(self, statement: Statement, cases: list[Case]) -> Left:
        if id(statement) not in self._actions:
            plain = None if draws((statement,)) else (action((statement,)), sum(1 for _ in statement.walk()))
            self._actions[id(statement)] = plain
        left: Left = defaultdict(list)
        if plain := self._actions[id(statement)]:
            run, size = plain
            meter().spend(_NODE_COST * size * len(cases))
            for case in cases:
                left[run(case[0])].append(case)
            return left
        for part in self._parts(statement, cases):
            for label, some in part.items():
                left[label] += some
        return left

    def _parts(self, statement: Statement, cases: list[Case]) -> Iterator[Left]:
        """What comes out of a statement that draws."""
        match statement:
            case Draw(lets=lets):
                yield self.run(lets, self._all_drawn(statement, cases))
            case If(test, then, otherwise):
                holds = [evaluate(test, names) for names, _ in cases]
                yield self.run(then, [case for case, is_so in zip(cases, holds, strict=True) if is_so])
                yield self.run(
                    otherwise, [case for case, is_so in zip(cases, holds, strict=True) if not is_so]
                )
            case Block(label, body):
                inner = self.run(body, cases)
                yield {None: inner.pop(label, [])}
                yield inner
            case Loop(body):
                while cases:
                    after = self.run(body, _merged(cases, [PLACE, DEALT, *statement.keep]))
                    cases = after.pop(None)
                    yield after

    def _all_drawn(self, draw: Draw, cases: list[Case]) -> list[Case]:
        """The cases after a draw. If each gives about as many, far too many are refused at once."""
        is_even = isinstance(draw.source, Equipment) and not (draw.count and draw.count.reads)
        found: list[Case] = []
        for names, weight in cases:
            found += (own := self.drawn(draw, names, weight))
            with pointing_at(draw.span):
                if is_even and (likely := len(own) * len(cases)) > 10 * meter().limits.states:
                    meter().check("states", likely, "the hidden draws make about {} cases")
                meter().check("states", len(found), "the hidden draws make {} cases")
        return found

    def drawn(self, draw: Draw, names: Names, weight: Polynomial) -> list[Case]:
        """A case for each result of a draw, which `DRAWN` holds."""
        if not isinstance(draw.source, Equipment | Pick | Chance):  # It could not be made a plain part.
            advice = "Make it before the hidden draws, or hide it too and show its result with seeing=."
            raise LimitError(
                "the best play is out of reach, since this draw could tell the player about what is hidden",
                joined("\n", [advice, Tip.SIMULATE_A_STRATEGY]),
                draw.span,
            )
        key: Hashable
        with pointing_at(draw.span):
            count, deck = count_of(draw, names), draw.deck
            if deck and deck.stock == self._shoes.stock:
                names = names | {DEALT: names[DEALT] + count}
                self.dealt = max(self.dealt, names[DEALT])
                if self.dealt > deck.size:
                    raise CannotDealLast
                key, results = (), _rolls(self._shoes.variables, count, over=1)
            elif deck:
                key, results = names[deck.stock], _deals(deck, count, names[deck.stock] or ())
            else:
                faces = faces_of(draw.source, names)
                key, results = tuple(faces.items()), _rolls(faces, count, over=sum(faces.values()))
            if (known := self._results.get((id(draw), count, key))) is None:
                known = self._results[id(draw), count, key] = list(results)
        meter().spend(CASE_COST * len(known))
        return [
            ({**names, **stock, DRAWN: drawn if draw.count else drawn[0]}, times(weight, own))
            for drawn, own, stock in known
        ]


def _groups(faces: Mapping[Value, Polynomial], count: int) -> Iterator[tuple[Value, ...]]:
    kinds = math.comb(len(faces) + count - 1, count) if count else 1
    meter().check("states", kinds, "this draw has {} results for the player to consider")
    meter().spend(kinds * (2 * CASE_COST + 5 * count))
    return map(group, combinations_with_replacement(faces, count))


def _rolls(faces: Mapping[Value, Polynomial], count: int, over: int) -> Iterator[_Result]:
    for drawn in _groups(faces, count):
        copies = Counter(drawn)
        orders = fmpq(math.factorial(count), math.prod(map(math.factorial, copies.values())) * over**count)
        if weight := math.prod((faces[face] ** n for face, n in copies.items()), start=orders):
            yield _Result(drawn, weight, {})


def _deals(deck: Equipment, count: int, gone: tuple[Value, ...]) -> Iterator[_Result]:
    left = Counter(deck.faces) - Counter(gone)
    if count > left.total():
        raise run_out(deck, count, left.total())
    for drawn in _groups(left, count):
        if ways := math.prod(math.comb(left[face], n) for face, n in Counter(drawn).items()):
            yield _Result(
                drawn, fmpq(ways, math.comb(left.total(), count)), {deck.stock: group(gone + drawn)}
            )


def _merged(cases: list[Case], kept: list[str]) -> list[Case]:
    """One case for each set of values of the names that are `kept`."""
    totals: dict[tuple[Value, ...], Case] = {}
    for names, weight in cases:
        key = tuple(map(names.get, kept))
        totals[key] = names, totals[key][1] + weight if key in totals else weight
    meter().check("states", len(totals), "the hidden draws make {} cases")
    sizes = (weight.height_bits() // 8 if type(weight) is fmpq else len(weight) for _, weight in cases)
    meter().spend(CASE_COST * len(cases) + sum(sizes))
    return list(totals.values())
