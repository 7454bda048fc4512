"""Listing the values of a loop's accumulators, by truncated forward iteration of its chain.

A table of weights by (accumulators, state) is pushed through one pass after another, and the cases that reach
an exit state are set aside. It stops when the chance still running is below the cutoff. Whatever is not
followed is **dropped** into the tail, so a listed weight is never too large.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from operator import add
from typing import TypeAlias

from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import AffineForm, as_form, covariance
from oddsmith.limits import MUCH, meter
from oddsmith.model.values import Value
from oddsmith.probability.affine_maps import MomentMap, Pair
from oddsmith.probability.markov import Chain, ChainMove, State, TransitionRow, arrivals
from oddsmith.probability.moments import Moments, Vector
from oddsmith.probability.numbers import Bound, Number, common_step, tidy

_MOST_BITS = 4_096
"""Past this many bits the denominator stops growing: weights are rounded down, and the tail takes the loss.
"""
_MANY_CASES = 2_000
"""With more cases than this still running, those of negligible weight are dropped into the tail.

That is also done once anything has been dropped, since the listed weights are then no longer exact anyway.
"""
_DENSE_ENOUGH = 50
"""A product of dense matrices is about this much quicker for each entry than following a move."""

_Going: TypeAlias = dict[Vector, dict[State, int]]
"""The weights of the cases still running, by their accumulators and then their state."""
_Ended: TypeAlias = dict[tuple[State, Vector], int]
"""The weights of the cases that have stopped, by their exit state and accumulators."""


@dataclass(frozen=True)
class Gain(Moments):
    """The reward of one move: what it adds to each accumulator, with the moments of that."""

    forms: tuple[AffineForm, ...] = ()
    """The amount for each accumulator. It is abstract if, say, the pass holds an endless loop of its own."""
    is_abstract: bool = False

    @cached_property
    def at_least(self) -> Vector:
        """For each amount, the point of its range that is nearest to 0."""
        return tuple(tidy(Fraction(min(max(form.low, 0), form.high))) for form in self.forms)


def gain_of(values: Sequence[Value]) -> Gain | None:
    """The gain that adds these values. None if one of them is abstract and its moments are not known."""
    forms = tuple(map(as_form, values))
    means = tuple(tidy(form.mean) for form in forms if form.mean is not None and form.has_moments)
    if len(means) < len(forms):
        return None
    pairs = list(zip(forms, means, strict=True))
    second = tuple(tuple(x * y + covariance(a, b) for b, y in pairs) for a, x in pairs)
    return Gain(1, means, second, forms, any(form.terms for form in forms))


def moment_map(cases: Iterable[tuple[int, Gain]], size: int, over: int) -> MomentMap:
    """What moves with these weights and gains do to the moments of `size` names.

    A gain has an amount to add to each name, or else all the rows of an affine map.
    """

    def products(weight: int, gain: Gain) -> Iterator[tuple[Pair, Pair, Number, Number]]:
        width = len(gain.forms) // (size or 1)
        ones = [(i, i) for i in range(1 if width > 1 else size + 1)]
        axes = {(1 + k // width, k % width): k for k in range(len(gain.forms)) if gain.second[k][k]}
        signed = {k for k in axes.values() if not gain.forms[k].low < 0 < gain.forms[k].high}
        yield from ((a, b, weight, weight) for a in ones for b in ones)
        for a, k in axes.items():
            square, mean = weight * gain.second[k][k], weight * gain.first[k]
            bound = max(mean, -mean) if k in signed else weight + square
            yield from ((*pair, mean, bound) for b in ones for pair in ((a, b), (b, a)))
            for b, j in axes.items():
                mean = weight * gain.second[k][j]
                is_signed = k == j or {k, j} <= signed
                yield a, b, mean, max(mean, -mean) if is_signed else square + weight * gain.second[j][j]

    return MomentMap.of(size, (product for case in cases for product in products(*case)), over)


def ranges(chain: Chain, start: Collection[State], axis: int) -> dict[State, tuple[Bound, Bound]]:
    """The least and the greatest value that accumulator number `axis` can have on reaching each state."""

    def form(move: ChainMove) -> AffineForm:
        assert isinstance(move.gain, Gain)
        return move.gain.forms[axis]

    falls, rises = (
        chain.most(start, lambda move: -form(move).low),
        chain.most(start, lambda move: form(move).high),
    )
    return {state: (-falls[state], rises[state]) for state in rises}


@dataclass
class Expansion:
    """The listed part of a loop's distribution, and what is known of the cases that were dropped."""

    size: int
    """The number of accumulators."""
    ends: dict[State, dict[Vector, int]] = field(default_factory=dict)
    """For each exit state, the weight of each value of the accumulators, out of `denominator`."""
    denominator: int = 1
    dropped: set[Vector] = field(default_factory=set)
    """The least and the greatest accumulators that any case had when it was dropped. Empty if none was."""
    left_at: set[State] = field(default_factory=set)
    """The states in which those cases were, but for cases that were dropped for an abstract gain."""
    floors: list[tuple[Bound, int, int]] = field(default_factory=list)
    """For some of them: the least that the first accumulator had reached, a weight and its denominator."""
    gave_up: bool = False
    """Whether a limit stopped it before it reached the cutoff."""

    @classmethod
    def of_nothing(cls, size: int, start: Iterable[State]) -> Expansion:
        """Every case is dropped where it starts."""
        return cls(size, dropped={(0,) * size}, left_at=set(start))

    def holding(self, ended: Mapping[int, _Ended], denominator: int) -> Expansion:
        """Add the cases that stopped, which are keyed by the denominator at that time, and return this."""
        self.denominator = denominator
        for over, rows in ended.items():
            scale = denominator // over
            for (end, accrued), weight in rows.items():
                weights = self.ends.setdefault(end, {})
                weights[accrued] = weights.get(accrued, 0) + weight * scale
        return self

    def continued(self, rounded: Expansion) -> Expansion:
        """For one accumulator that only rises: the values that are exact here, then those of `rounded`."""
        (low,), over = min(self.dropped), math.lcm(self.denominator, rounded.denominator)
        if not any(accrued < low for rows in self.ends.values() for (accrued,) in rows):
            return rounded
        ended = {
            (end, accrued): weight * (over // part.denominator)
            for part in (self, rounded)
            for end, rows in part.ends.items()
            for accrued, weight in rows.items()
            if (accrued[0] < low) == (part is self)
        }
        return Expansion(1, dropped={(low,)}, gave_up=rounded.gave_up).holding({over: ended}, over)

    @property
    def listed(self) -> Fraction:
        """The chance of the listed cases."""
        return Fraction(sum(sum(rows.values()) for rows in self.ends.values()), self.denominator)

    def moments(self, end: State) -> Moments:
        """The chance and the moments of the listed cases that stop in `end`."""
        rows = self.ends.get(end, {})
        return Moments.total(((w, Moments.of(t)) for t, w in rows.items()), self.size, self.denominator)

    def drop(self, accrued: Vector, states: Iterable[State] = ()) -> None:
        """Note that cases with these accumulators, in these states, go into the tail."""
        self.left_at.update(states)
        columns = list(zip(accrued, *self.dropped, strict=True))
        self.dropped = {tuple(map(min, columns)), tuple(map(max, columns))}

    def reach(self, axis: int, gains: set[Gain]) -> tuple[Bound, Bound, Number | None]:
        """The range of one accumulator in the tail, and a step that divides all its values, if known."""
        forms, so_far = ([gain.forms[axis] for gain in gains], [accrued[axis] for accrued in self.dropped])
        steps = [step for form in forms if form.terms and (step := form.step)]
        known = len(steps) == sum(bool(form.terms) for form in forms)
        return (
            min(so_far) if all(form.low >= 0 for form in forms) else -math.inf,
            max(so_far) if all(form.high <= 0 for form in forms) else math.inf,
            common_step(*steps, *(form.base for form in forms)) if known else None,
        )


def expand(
    start: Mapping[State, int],
    moves_of: Callable[[State], TransitionRow | None],
    size: int,
    cutoff: Fraction,
    share: float = MUCH,
    expect: Callable[[Iterable[State]], None] = lambda _: None,
) -> Expansion:
    """Expand a chain with `size` accumulators from the weights `start`. `moves_of` gives None for an exit
    state.

    With a `cutoff` of 0 it goes on until every case has stopped. Otherwise it gives up once it has spent
    its `share` of the limit on steps. `expect` is told of new states before their moves are asked for.

    Toss a coin until it shows heads, and count the tosses:

    >>> from oddsmith.probability.markov import ChainMove, TransitionRow
    >>> toss = TransitionRow(2, [ChainMove(end, 1, gain_of([1])) for end in ("again", "heads")])
    >>> found = expand({"again": 1}, {"again": toss}.get, 1, cutoff=Fraction(1, 5))
    >>> found.ends, found.denominator
    ({'heads': {(1,): 4, (2,): 2, (3,): 1}}, 8)
    """
    return _Expander(moves_of, cutoff, share * meter().limits.steps, Expansion(size)).run(start, expect)


def count_passes(
    nodes: Mapping[State, TransitionRow],
    start: Mapping[State, int],
    gains: Collection[Gain],
    cutoff: Fraction,
) -> Expansion | None:
    """A quicker `expand`, by matrix products, for a loop whose every move has the same gain.

    None if the gains differ or are abstract, the matrix is too sparse to pay, or the weights grow too long.
    """
    (gain, *others), moves = gains, sum(len(node.moves) for node in nodes.values())
    if others or gain.is_abstract or len(nodes) ** 2 > _DENSE_ENOUGH * moves:
        return None
    expansion, ended = Expansion(len(gain.first)), dict[int, _Ended]()
    denominator = left = sum(start.values())
    for passes, (arrived, grown) in enumerate(arrivals(nodes, start), 1):
        accrued, denominator = tuple(passes * each for each in gain.first), denominator * grown
        ended[denominator] = ended.get(denominator, {}) | {(end, accrued): w for end, w in arrived.items()}
        left = left * grown - sum(arrived.values())
        if left * cutoff.denominator < denominator * cutoff.numerator:
            expansion.drop(accrued)
            break
        if denominator.bit_length() > _MOST_BITS:
            return None
    return expansion.holding(ended, denominator)


@dataclass
class _Expander:
    """One run of `expand`."""

    moves_of: Callable[[State], TransitionRow | None]
    cutoff: Fraction
    most_steps: float
    expansion: Expansion

    def run(self, start: Mapping[State, int], expect: Callable[[Iterable[State]], None]) -> Expansion:
        expansion, limits, first_step = self.expansion, meter().limits, meter().steps
        self._routes = cache(self._routes_from)
        seen = set(start)
        going: _Going = {(0,) * expansion.size: dict(start)}
        denominator, passes = sum(start.values()), 0
        ended: dict[int, _Ended] = defaultdict(lambda: defaultdict(int))
        while going := self._still_going(going, ended[denominator], denominator):
            if self.cutoff:
                spent, passes = meter().steps - first_step, passes + 1
                left = sum(sum(states.values()) for states in going.values())
                if left * self.cutoff.denominator < denominator * self.cutoff.numerator:
                    break
                to_come = sum(len((self._routes(x) or (1, ()))[1]) for xs in going.values() for x in xs)
                expansion.gave_up = passes > limits.loop_states or spent + 3 * to_come > self.most_steps
                if expansion.gave_up:
                    break
            noted = len(expansion.floors)
            following, grown = self._one_pass(going, denominator)
            if self.cutoff:
                # New states cost the most, and their number can leap.
                new = {state for states in following.values() for state in states} - seen
                expect(new)
                if len(new) > limits.loop_states or not self._can_afford(new, self.most_steps - spent):
                    expansion.gave_up, expansion.floors = True, expansion.floors[:noted]
                    break
                seen |= new
            going, denominator = following, grown
        for accrued, states in going.items():
            expansion.drop(accrued, states)
            expansion.floors += [(x, sum(states.values()), denominator) for x in accrued[:1]]
        return expansion.holding(ended, denominator)

    def _can_afford(self, new: Collection[State], steps: float) -> bool:
        """Find the moves of many new states, and say whether that could be done in so many steps."""
        if len(new) > _MANY_CASES:
            try:
                with meter().on_the_side(steps / meter().limits.steps):
                    for state in new:
                        self._routes(state)
            except LimitError as error:
                if error.limit != "steps":
                    raise
                return False
        return True

    def _still_going(self, going: _Going, ended: _Ended, denominator: int) -> _Going:
        """Move the cases that have stopped to `ended`, drop the negligible ones, and return the rest."""
        cases = sum(map(len, going.values()))
        meter().check("states", cases, "following this loop needs {} states at once")
        meter().spend(cases * 2)
        negligible = (
            int(denominator * self.cutoff / (cases * 100 + 1))
            if cases > _MANY_CASES or self.expansion.dropped
            else 0
        )
        for accrued, states in going.items():
            for state in [
                s for s, weight in states.items() if weight <= negligible or self._routes(s) is None
            ]:
                if self._routes(state) is None and states[state]:
                    ended[state, accrued] += states[state]
                else:
                    self.expansion.drop(accrued, [state])
                del states[state]
        return {accrued: states for accrued, states in going.items() if states}

    def _routes_from(
        self, state: State
    ) -> tuple[int, list[tuple[Vector | None, list[tuple[State, int]]]]] | None:
        """A state's denominator, and its moves grouped by gain, with None for an abstract gain."""
        if (node := self.moves_of(state)) is None:
            return None
        routes = defaultdict(list)
        for target, weight, gain in node.moves:
            routes[None if isinstance(gain, Gain) and gain.is_abstract else gain.first].append(
                (target, weight)
            )
        return node.denominator, list(routes.items())

    def _drop_abstract(self, accrued: Vector, state: State, weight: int, denominator: int) -> None:
        """Drop the moves from `state` whose gains are abstract, with as much as those are sure to add."""
        over, moves = self.moves_of(state) or (1, ())
        for _, ways, gain in moves:
            if isinstance(gain, Gain) and gain.is_abstract:
                self.expansion.drop(tuple(map(add, accrued, gain.at_least)))
                self.expansion.floors.append(
                    (accrued[0] + gain.forms[0].low, weight * ways, denominator * over)
                )

    def _one_pass(self, going: _Going, denominator: int) -> tuple[_Going, int]:
        """The cases after one more pass, and their denominator. A move with an abstract gain is dropped."""
        routes = {state: self._routes(state) or (1, []) for states in going.values() for state in states}
        common = math.lcm(*{over for over, _ in routes.values()})
        following: _Going = defaultdict(lambda: defaultdict(int))
        length = 1 + denominator.bit_length() // 4_000
        for accrued, states in going.items():
            targets: dict[Vector, dict[State, int]] = {}
            work = 0
            for state, weight in states.items():
                over, by_gain = routes[state]
                scaled = weight if over == common else weight * (common // over)
                for gain, moves in by_gain:
                    if gain is None:
                        self._drop_abstract(accrued, state, weight, denominator)
                        continue
                    if (into := targets.get(gain)) is None:
                        into = targets[gain] = following[tuple(map(add, accrued, gain))]
                    for target, ways in moves:
                        into[target] += scaled if ways == 1 else scaled * ways
                    work += len(moves) + 2
            meter().spend(work * length + 10)
        if not self.cutoff or denominator.bit_length() < _MOST_BITS:
            return following, denominator * common
        for accrued, states in going.items():
            self.expansion.drop(accrued, states)
        return {
            t: {state: w // common for state, w in states.items()} for t, states in following.items()
        }, denominator
