"""Following a loop pass by pass, to list what it adds up, until little enough is still going."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from operator import add
from typing import TypeAlias

from oddsmith.exact.bounds.affine_forms import AffineForm, as_form, covariance
from oddsmith.limits import meter
from oddsmith.model.values import Value
from oddsmith.probability.markov import Chain, Move, Node, State, arrivals
from oddsmith.probability.moments import Moments, Vector
from oddsmith.probability.numbers import Bound, Number, common_step

_MOST_BITS = 4_096
"""Past this the denominator stops growing, and weights are rounded down into the remainder."""
_CROWD = 2_000
"""With more cases than this in play, the negligible ones are dropped into the remainder.

So they are once anything has been dropped, since the rows are then no longer exact in any case.
"""
_DENSE_ENOUGH = 50
"""A product of dense matrices is about this much quicker for each entry than following a move."""
_SHARE_OF_STEPS, _BRIEF_SHARE = 0.2, 0.03

_Going: TypeAlias = dict[Vector, dict[State, int]]
_Ended: TypeAlias = dict[tuple[State, Vector], int]


@dataclass(frozen=True)
class Gain(Moments):
    """What one pass adds to each tally."""

    forms: tuple[AffineForm, ...] = ()
    is_abstract: bool = False


def gain_of(values: Sequence[Value]) -> Gain | None:
    """None if some value is open and its moments are not known."""
    forms = tuple(map(as_form, values))
    means = tuple(form.mean for form in forms if form.mean is not None)
    if len(means) < len(forms):
        return None
    pairs = list(zip(forms, means, strict=True))
    second = tuple(tuple(x * y + covariance(a, b) for b, y in pairs) for a, x in pairs)
    return Gain(1, means, second, forms, any(form.terms for form in forms))


def ranges(chain: Chain, start: Collection[State], axis: int) -> dict[State, tuple[Bound, Bound]]:
    """The least and the most that one tally can be on reaching each state."""

    def form(move: Move) -> AffineForm:
        assert isinstance(move.gain, Gain)
        return move.gain.forms[axis]

    falls, rises = (
        chain.most(start, lambda move: -form(move).low),
        chain.most(start, lambda move: form(move).high),
    )
    return {state: (-falls[state], rises[state]) for state in rises}


@dataclass
class Expansion:
    size: int
    ends: dict[State, dict[Vector, int]] = field(default_factory=dict)
    denominator: int = 1
    dropped: set[Vector] = field(default_factory=set)
    """The least and the greatest tallies so far, among the cases that were not followed."""
    left_at: set[State] = field(default_factory=set)
    """The states in which those cases were."""
    gave_up: bool = False

    def holding(self, ended: Mapping[int, _Ended], denominator: int) -> Expansion:
        """Take in the cases that ended, which come by the denominator that they had then."""
        self.denominator = denominator
        for over, rows in ended.items():
            scale = denominator // over
            for (end, accrued), weight in rows.items():
                weights = self.ends.setdefault(end, {})
                weights[accrued] = weights.get(accrued, 0) + weight * scale
        return self

    def moments(self, end: State) -> Moments:
        rows = self.ends.get(end, {})
        return Moments.total(((w, Moments.of(t)) for t, w in rows.items()), self.size, self.denominator)

    def drop(self, accrued: Vector, states: Iterable[State] = ()) -> None:
        self.left_at.update(states)
        columns = list(zip(accrued, *self.dropped, strict=True))
        self.dropped = {tuple(map(min, columns)), tuple(map(max, columns))}

    def reach(self, axis: int, gains: set[Gain]) -> tuple[Bound, Bound, Number | None]:
        """The range in which an unlisted tally ends, and the lattice on which it lies."""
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
    node_of: Callable[[State], Node | None],
    size: int,
    cutoff: Fraction,
    *,
    briefly: bool = False,
) -> Expansion:
    """`node_of` gives None for an end. With a `cutoff` of 0, go on until every case has ended.

    A caller that has another way to list the loop asks for this one to be tried only `briefly`.
    """
    share = _BRIEF_SHARE if briefly else _SHARE_OF_STEPS
    return _Expander(node_of, cutoff, share * meter().limits.steps, Expansion(size)).run(start)


def count_passes(
    nodes: Mapping[State, Node], start: Mapping[State, int], gain: Gain, cutoff: Fraction
) -> Expansion | None:
    """`expand` by matrix, for a loop whose every pass gains the same. None where that does not pay."""
    if gain.is_abstract or len(nodes) ** 2 > _DENSE_ENOUGH * sum(len(node.moves) for node in nodes.values()):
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
    node_of: Callable[[State], Node | None]
    cutoff: Fraction
    most_steps: float
    expansion: Expansion

    def run(self, start: Mapping[State, int]) -> Expansion:
        expansion, limits, first_step = self.expansion, meter().limits, meter().steps
        self._routes = cache(self._routes_from)
        going: _Going = {(0,) * expansion.size: dict(start)}
        denominator, passes = sum(start.values()), 0
        ended: dict[int, _Ended] = defaultdict(lambda: defaultdict(int))
        while going := self._still_going(going, ended[denominator], denominator):
            if self.cutoff:
                spent, passes = meter().steps - first_step, passes + 1
                expansion.gave_up = passes > limits.loop_states or spent > self.most_steps
                left = sum(sum(states.values()) for states in going.values())
                if expansion.gave_up or left * self.cutoff.denominator < denominator * self.cutoff.numerator:
                    break
            going, denominator = self._one_pass(going, denominator)
        for accrued, states in going.items():
            expansion.drop(accrued, states)
        return expansion.holding(ended, denominator)

    def _still_going(self, going: _Going, ended: _Ended, denominator: int) -> _Going:
        """Take out the cases that have ended, and in a crowd those that are negligible."""
        crowd = sum(map(len, going.values()))
        meter().check("states", crowd, "following this loop needs {} states at once")
        if crowd > meter().limits.loop_states:
            distinct = len({state for states in going.values() for state in states})
            meter().check("loop_states", distinct, "one pass of this loop leads to {} states")
        meter().spend(crowd * 2)
        negligible = (
            int(denominator * self.cutoff / (crowd * 100 + 1))
            if crowd > _CROWD or self.expansion.dropped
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
        """A state's denominator, and its moves by what they gain. An open gain is None."""
        if (node := self.node_of(state)) is None:
            return None
        routes = defaultdict(list)
        for target, weight, gain in node.moves:
            routes[None if isinstance(gain, Gain) and gain.is_abstract else gain.first].append(
                (target, weight)
            )
        return node.denominator, list(routes.items())

    def _one_pass(self, going: _Going, denominator: int) -> tuple[_Going, int]:
        routes = {state: self._routes(state) or (1, []) for states in going.values() for state in states}
        common = math.lcm(*{over for over, _ in routes.values()})
        following: _Going = defaultdict(lambda: defaultdict(int))
        heft = 1 + denominator.bit_length() // 4_000
        for accrued, states in going.items():
            targets: dict[Vector, dict[State, int]] = {}
            work = 0
            for state, weight in states.items():
                over, by_gain = routes[state]
                scaled = weight if over == common else weight * (common // over)
                for gain, moves in by_gain:
                    if gain is None:
                        self.expansion.drop(accrued, [state])
                        continue
                    if (into := targets.get(gain)) is None:
                        into = targets[gain] = following[tuple(map(add, accrued, gain))]
                    for target, ways in moves:
                        into[target] += scaled if ways == 1 else scaled * ways
                    work += len(moves) + 2
            meter().spend(work * heft + 10)
        if not self.cutoff or denominator.bit_length() < _MOST_BITS:
            return following, denominator * common
        for accrued, states in going.items():
            self.expansion.drop(accrued, states)
        return {
            t: {state: w // common for state, w in states.items()} for t, states in following.items()
        }, denominator
