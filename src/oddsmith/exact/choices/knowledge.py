"""What the player knows, and how a place changes it. This file is the meaning of a game with choices.

A **situation** is all that matters of what has happened so far. It has the values of the names that the
player can be sure of, a shoe, and **beliefs** about the rest. A belief is a table of the cases that are still
possible, and is independent of the other beliefs. If the player cannot tell where the script is, the place is
one of its names.

A **move** leads from one situation to the next. Cases that look alike to the player make one move, and so
must be played alike. A belief's weights are kept in lowest terms, so that equal situations are seen to be
equal, and the move carries what was divided out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

from flint import fmpq

from oddsmith.errors import Fault, pointing_at
from oddsmith.exact.arrays import Array
from oddsmith.exact.choices.cases import CASE_COST, DEALT, ONE, PLACE, Case, Runner, times
from oddsmith.exact.choices.places import END, FlowChart, Place
from oddsmith.exact.choices.shoes import CannotDealLast, Cards, Polynomial, Shoes, collapsed
from oddsmith.exact.choices.sights import shows_cards
from oddsmith.limits import meter
from oddsmith.model.choices import allowed_of, options_of
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import DRAWN, GOAL, Body, Choice
from oddsmith.model.values import Names, Value, brief

_FEW_TERMS = 64


@dataclass(frozen=True)
class Weights:
    """The weights of a belief's cases. Beliefs share them, and they are valued once for all."""

    each: Sequence[Polynomial] = field(compare=False)
    text: str

    @cached_property
    def terms(self) -> int:
        return sum(map(len, self.each))


class Belief(NamedTuple):
    """What may be hidden: for each case, a value for each of `names`, and a weight."""

    names: tuple[str, ...]
    cases: tuple[tuple[Value, ...], ...]
    weights: Weights


class Sight(NamedTuple):
    """The result of an open draw, as the player sees it. A card is never mistaken for a number."""

    value: Value
    of_cards: bool
    is_group: bool


class Asking(NamedTuple):
    """A choice, as the player sees it."""

    name: str
    options: tuple[Value, ...]
    seeing: tuple[Value, ...]


GAIN = object()
"""The label of a move that is no part of play: it takes what has been added to `GOAL` straight to the end."""


class Move(NamedTuple):
    """One way from a situation to the next: what the player sees or chooses, and what it changes."""

    label: Any
    """A `Sight`, an `Asking`, the option that is chosen, `GAIN`, or None if the player sees nothing."""
    share: fmpq | int
    cards: Cards
    """The move's weight is its share, times the chance of dealing these."""
    places: frozenset[int]
    known: Names
    """The new values of the names that the player is sure of."""
    beliefs: tuple[Belief, ...]
    """What takes the place of the beliefs that the move started from."""

    @property
    def is_asked(self) -> bool:
        return isinstance(self.label, Asking)


class Knowledge:
    """Finds the moves from a situation. It is given only the names and beliefs that its places need."""

    def __init__(self, chart: FlowChart, shoes: Shoes) -> None:
        self.chart, self.shoes = chart, shoes
        self._runner = Runner(shoes)

    def running(self, places: frozenset[int]) -> list[int]:
        """Which of these places run next. Silent ones go first, until the player must see something."""
        silent = [number for number in places if not self.chart.places[number].seen]
        return [max(silent)] if silent else sorted(places)

    def cases(self, places: frozenset[int], known: Names, beliefs: Iterable[Belief]) -> list[Case]:
        """Every way in which things may stand: the product of the beliefs, each with the known names."""
        cases: list[Case] = [({**known, PLACE: min(places), DEALT: 0}, ONE)]
        for belief in beliefs:
            meter().check("states", len(cases) * len(belief.cases), "the hidden draws make {} cases")
            cases = [
                (names | dict(zip(belief.names, values, strict=True)), times(weight, own))
                for names, weight in cases
                for values, own in zip(belief.cases, belief.weights.each, strict=True)
            ]
        return cases

    def moves(
        self, places: frozenset[int], known: Names, beliefs: Sequence[Belief], chooses: bool, gains: bool
    ) -> list[Move]:
        """The moves of chance or, if the player now `chooses`, one for each option that is allowed.

        With `gains`, what is added to `GOAL` is taken away at once.
        """
        if len(beliefs) > 1 and self.chart.ahead.isdisjoint(places):
            return list(self._revealed(places, known, beliefs))
        cases, running, self._runner.dealt = self.cases(places, known, beliefs), self.running(places), 0
        changed = {name for belief in beliefs for name in belief.names}
        changed.update(*(self.chart.places[number].writes for number in running))
        by_label: dict[Hashable, list[Case]] = defaultdict(list)
        if chooses:
            for option in self._allowed(cases):
                by_label[option] = self._onward(
                    [(names | {DRAWN: option}, weight) for names, weight in cases]
                )
        elif self.chart.places[running[0]].seen:
            for names, weight in cases:
                for label, case in self._seen(names, weight):
                    by_label[label].append(case)
            by_label |= {x: self._onward(some) for x, some in by_label.items() if isinstance(x, Sight)}
        else:
            waiting = [case for case in cases if case[0][PLACE] not in running]
            by_label[None] = waiting + self._onward([case for case in cases if case[0][PLACE] in running])
        meter().spend(CASE_COST * sum(map(len, by_label.values())))
        return [
            self._move(label, part, changed, beliefs)
            for seen, some in by_label.items()
            for label, part in ([(seen, some)] if chooses else self._parted(seen, some, gains))
        ]

    @contextmanager
    def within(self, shoes: Callable[[], Array]) -> Iterator[None]:
        """Around the search for moves from some shoes, to vet any fault that it raises.

        Dealing last tries cards that a shoe may lack, so a fault stands only if some shoe could give any
        cards.
        """
        try:
            yield
        except Fault:
            if not self.shoes.allow_anything(shoes(), self._runner.dealt):
                raise CannotDealLast from None
            raise

    # What the player sees and does

    def _seen(self, names: Names, weight: Polynomial) -> Iterator[tuple[Sight | Asking, Case]]:
        place = self.chart.places[names[PLACE]]
        assert place.seen
        if place.choice:
            with pointing_at(place.seen.span):
                yield asking(place.choice, names), (names, weight)
            return
        of_cards = shows_cards(place.seen)
        for case in self._runner.drawn(place.seen, names, weight):
            yield Sight(case[0][DRAWN], of_cards, place.seen.count is not None), case

    def _allowed(self, cases: list[Case]) -> tuple[Value, ...]:
        """The options that are open. A named strategy must leave the same in every case."""
        found: dict[tuple[Value, ...], Choice] = {}
        for names, _ in cases:
            place = self.chart.places[names[PLACE]]
            assert place.choice
            with pointing_at(place.body[0].span):
                found[allowed_of(place.choice, options_of(place.choice, names), names)] = place.choice
        (allowed, choice), *others = found.items()
        if others:
            one, other = (brief(some[0] if len(some) == 1 else some) for some in (allowed, others[0][0]))
            raise Fault(
                f'the strategy "{choice.strategy}" acts on what is hidden',
                f"It gives {one} in one case and {other} in another, where the player sees no difference.",
                choice.allowed.span if choice.allowed else None,
            )
        return allowed

    def _parted(
        self, label: Hashable, cases: list[Case], gains: bool
    ) -> Iterator[tuple[Hashable, list[Case]]]:
        """Split the cases of one label into moves: the gain, those with a choice ahead, and the rest.

        The player cannot tell these apart, but need not, since nothing more is decided in the rest.
        """
        if gains and any(names.get(GOAL) and names[PLACE] > END for names, _ in cases):
            yield GAIN, [(names | {PLACE: END}, weight) for names, weight in cases]
            cases = [(names | {GOAL: 0}, weight) for names, weight in cases]
        parts: dict[tuple[bool, int], list[Case]] = defaultdict(list)
        for case in cases:
            parts[case[0][PLACE] in self.chart.ahead, min(case[0][PLACE], END + 1)].append(case)
        yield from ((label, part) for part in parts.values())

    def _revealed(self, places: frozenset[int], known: Names, beliefs: Sequence[Belief]) -> Iterator[Move]:
        """A move for each term of the smallest belief, as if the player were shown it.

        With no choice left that changes nothing, and it costs less than multiplying the beliefs together.
        """
        least, *others = sorted(beliefs, key=lambda belief: belief.weights.terms)
        for values, weight in zip(least.cases, least.weights.each, strict=True):
            names = dict(zip(least.names, values, strict=True))
            where = frozenset([names.pop(PLACE)]) if PLACE in names else places
            meter().spend(CASE_COST * len(weight))
            for powers, share in weight.terms():
                yield Move(None, share, (*map(int, powers), -int(sum(powers))), where, names, tuple(others))

    def _onward(self, cases: list[Case]) -> list[Case]:
        """The cases after their places have run. An open draw or a choice is already in `DRAWN`."""
        by_place: dict[int, list[Case]] = defaultdict(list)
        for case in cases:
            by_place[case[0][PLACE]].append(case)
        done = []
        for number, some in by_place.items():
            place = self.chart.places[number]
            for label, left in self._runner.run(_rest_of(place), some).items():
                for names, _ in left:
                    names[PLACE] = place.targets[label]
                done += left
        return done

    # From cases to a move

    def _move(self, label: Hashable, cases: list[Case], changed: set[str], before: Sequence[Belief]) -> Move:
        """The names that are the same in all `cases` become known, and the others make a belief."""
        places = frozenset(names[PLACE] for names, _ in cases)
        dealt = max(names[DEALT] for names, _ in cases)
        if len(cases) == 1 and not dealt and type(weight := cases[0][1]) is fmpq:
            names, live = cases[0][0], self.chart.places[min(places)].live
            return Move(label, weight, self.shoes.nothing, places, {x: names[x] for x in changed & live}, ())
        live_at = {number: self.chart.places[number].live & changed | {PLACE} for number in places}
        columns = {
            name: [names[name] if name in live_at[names[PLACE]] else None for names, _ in cases]
            for name in sorted(frozenset().union(*live_at.values()))
        }
        meter().spend(CASE_COST * len(cases) + 3 * len(cases) * len(columns))
        known = {name: column[0] for name, column in columns.items() if len(set(column)) == 1}
        unknown = tuple(name for name in columns if name not in known)
        known.pop(PLACE, None)
        rows = list(zip(*map(columns.__getitem__, unknown), strict=True)) or [()] * len(cases)
        weights, is_playout = [weight for _, weight in cases], self.chart.ahead.isdisjoint(places)
        if is_playout and (same := _long_and_unchanged(weights, before)):
            return Move(label, 1, self.shoes.nothing, places, known, (Belief(unknown, tuple(rows), same),))
        totals: dict[tuple[Value, ...], Polynomial] = defaultdict(lambda: self.shoes.ring.constant(0))
        for row, weight in zip(rows, weights, strict=True):
            totals[row] += weight
        rows = sorted(totals, key=repr)
        share, powers, weights = _lowest_terms([totals[row] for row in rows], collapses=not is_playout)
        meter().spend(5 * sum(map(len, weights)))
        belief = Belief(unknown, tuple(rows), Weights(weights, str(weights)))
        return Move(label, share, (*powers, dealt - sum(powers)), places, known, (belief,) * (weights != [1]))


def asking(choice: Choice, names: Names) -> Asking:
    seeing = tuple(evaluate(shown.value, names) for shown in choice.seeing)
    return Asking(choice.name, options_of(choice, names), seeing)


def _rest_of(place: Place) -> Body:
    return (*place.seen.lets, *place.body[1:]) if place.seen else place.body


def _long_and_unchanged(weights: list[Polynomial], before: Sequence[Belief]) -> Weights | None:
    """The weights of the one belief `before`, if they are these, and too long to be worth adding up anew."""
    if len(before) == 1 and (old := before[0].weights).terms > _FEW_TERMS:
        return old if list(map(id, weights)) == list(map(id, old.each)) else None
    return None


def _lowest_terms(weights: list[Polynomial], collapses: bool) -> tuple[fmpq, list[int], list[Polynomial]]:
    """The number and the powers of the variables that all these weights share, and what is left of them."""
    shared = reduce(lambda a, b: a.gcd(b), (weight.term_content() for weight in weights))
    weights = [weight / shared for weight in weights]
    if collapses:
        weights = collapsed(weights)
    # A share below 0 would turn the best option into the worst.
    share = abs(weights[0].leading_coefficient())
    return share, list(map(int, shared.degrees())), [weight / share for weight in weights]
