"""Absorbing Markov chains with rewards, solved exactly.

The chain is split into strongly connected components, which are solved in topological order. Only a
component with a cycle needs a linear system. The expected visits to each state give the chance of each end,
and the moments of the rewards (gains) collected on the way to it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations_with_replacement
from typing import Any, NamedTuple, TypeAlias, TypeVar

import flint

from oddsmith.limits import meter
from oddsmith.probability.balls import fraction, real
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Bound, Number

State: TypeAlias = Hashable
_Flow: TypeAlias = dict[State, flint.fmpq]
_Node = TypeVar("_Node", bound=Hashable)
_ITSELF = object()


class ChainMove(NamedTuple):
    """One way to leave a state: where it leads, its weight, and the moments of what it gains."""

    target: State
    weight: int
    gain: Moments


class TransitionRow(NamedTuple):
    """The ways to leave one state. Each has the probability `weight / denominator`."""

    denominator: int
    moves: Sequence[ChainMove]


class Chain:
    """An absorbing Markov chain. A state that is not in `nodes` is an end, and absorbs."""

    def __init__(self, nodes: Mapping[State, TransitionRow]) -> None:
        self._nodes = nodes
        targets = {state: [move.target for move in node.moves] for state, node in nodes.items()}
        self.components = list(components(targets))[::-1]
        """The strongly connected sets of states. Play never goes back to an earlier one."""
        self.cycles = [part for part in self.components if self._is_cycle(part)]
        """The sets of states among which play can go round and round."""

    def _is_cycle(self, part: list[State]) -> bool:
        return len(part) > 1 or any(move.target == part[0] for move in self._nodes[part[0]].moves)

    def trap(self) -> State | None:
        """A state from which no end can be reached, if there is one."""
        for cycle in self.cycles:
            if {move.target for state in cycle for move in self._nodes[state].moves} <= set(cycle):
                return cycle[0]
        return None

    def steps_to_solve(self, size: int) -> int:
        """About the work of the linear systems that `ends` solves, for `size` gains."""
        return sum(map(_steps_to_solve, self.cycles)) * (size + 1) * (size + 2) // 2

    def lumps(self) -> dict[State, State]:
        """For each state, one that has the same future and can stand for it (ordinary lumpability).

        Two states have the same future if they make the same moves, to states that do. That is tried from
        the ends backwards, so states that share a cycle with others are left as they are.
        """
        lumps: dict[State, State] = {}
        first: dict[Hashable, State] = {}
        for part in reversed(self.components):
            if len(part) > 1:
                lumps |= zip(part, part, strict=True)
                continue
            denominator, moves = self._nodes[state := part[0]]
            meter().spend(3 * len(moves))
            weights: dict[Hashable, int] = defaultdict(int)
            for target, weight, gain in moves:
                weights[_ITSELF if target == state else lumps.get(target, target), id(gain)] += weight
            shared = math.gcd(denominator, *weights.values())
            future = denominator // shared, frozenset((move, w // shared) for move, w in weights.items())
            lumps[state] = first.setdefault(future, state)
        return lumps

    def most(self, start: Iterable[State], gained: Callable[[ChainMove], Bound]) -> dict[State, Bound]:
        """An upper bound on the total gained on reaching each state: a longest-path search.

        The bound is attained unless moves that gain and moves that lose share a cycle. Any gain within a
        cycle makes it infinite.
        """
        most: dict[State, Bound] = dict.fromkeys(start, 0)
        for part in self.components:
            index = {state: i for i, state in enumerate(part)}
            gains = [[(move.target, gained(move)) for move in self._nodes[state].moves] for state in part]
            meter().spend(3 * sum(map(len, gains)))
            if any(gain > 0 and to in index for moves in gains for to, gain in moves):
                most |= dict.fromkeys(part, math.inf)
            heapify(waiting := [(-most[state], i) for state, i in index.items() if state in most])
            while waiting:
                less, i = heappop(waiting)
                for to, gain in gains[i]:
                    if gain - less > most.get(to, -math.inf):
                        most[to] = gain - less
                        if to in index:
                            heappush(waiting, (less - gain, index[to]))
        return most

    def ends(self, start: Mapping[State, Number], size: int) -> dict[State, Moments]:
        """The chance of each end, and the moments there of the `size` gains added up on the way.

        With v the expected visits, and P(x) the moves weighted by a gain x, the three orders are
        v = start + vP, then vi = vP(i) + viP, then vij = vP(ij) + viP(j) + vjP(i) + vijP.
        """
        visits = self.visits({state: real(chance) for state, chance in start.items()})
        first = [self.visits(self._gained((visits, _first(i)))) for i in range(size)]
        second = {}
        for i, j in combinations_with_replacement(range(size), 2):
            inflow = self._gained((visits, _second(i, j)), (first[i], _first(j)), (first[j], _first(i)))
            second[i, j] = second[j, i] = self.visits(inflow)
        return {
            end: Moments(
                fraction(visits[end]),
                tuple(fraction(flow[end]) for flow in first),
                tuple(tuple(fraction(second[i, j][end]) for j in range(size)) for i in range(size)),
            )
            for end in visits
            if end not in self._nodes
        }

    def _gained(self, *terms: tuple[_Flow, Callable[[Moments], Number]]) -> _Flow:
        """What flows into each state when every move is weighted by its gain."""
        inflow: _Flow = defaultdict(flint.fmpq)
        for flow, gain_of in terms:
            for part in self.components:
                self._send(part, flow, inflow, (), gain_of)
        return inflow

    def visits(
        self, inflow: Mapping[State, flint.fmpq], watch: Callable[[flint.fmpq], None] = lambda _: None
    ) -> _Flow:
        """Solve v = inflow + vP, one strongly connected part at a time. `watch` sees each v when found."""
        flow: _Flow = defaultdict(flint.fmpq, inflow)
        for part in self.components:
            if self._is_cycle(part):
                flow.update(self._circulate(part, flow))
            for state in part:
                watch(flow[state])
            self._send(part, flow, flow, set(part), lambda _: 1)
        return flow

    def _send(
        self,
        part: list[State],
        visits: _Flow,
        into: _Flow,
        skipped: Container[State],
        gain_of: Callable[[Moments], Number],
    ) -> None:
        """Add what the moves from `part` bring to each target that is not `skipped`, weighted by their gains.

        The visits within a cycle share a long denominator, so they are added over that and reduced once.
        """
        shares: list[Any] = [visits[state] / self._nodes[state].denominator for state in part]
        if len(part) == 1:
            meter().spend(len(self._nodes[part[0]].moves) * (shares[0].q.bit_length() // 50))
            self._add(part, shares, into, skipped, gain_of)
            return
        over, sent = _common_denominator(shares), defaultdict[State, flint.fmpq](flint.fmpq)
        self._add(part, [share.p * (over // share.q) for share in shares], sent, skipped, gain_of)
        meter().spend(len(sent) * over.bit_length() // 25)
        for target, amount in sent.items():
            into[target] += amount / over

    def _add(
        self,
        part: list[State],
        shares: list[Any],
        into: _Flow,
        skipped: Container[State],
        gain_of: Callable[[Moments], Number],
    ) -> None:
        for state, share in zip(part, shares, strict=True):
            meter().spend(8 * len(moves := self._nodes[state].moves))
            for target, weight, gain in moves:
                if target not in skipped and (amount := weight * gain_of(gain)):
                    into[target] += share * (amount if isinstance(amount, int) else real(amount))

    def _circulate(self, cycle: list[State], inflow: _Flow) -> Iterable[tuple[State, flint.fmpq]]:
        """The expected visits to the states of one component that has a cycle, by a linear system.

        The unknowns are visits / denominator, which keeps the matrix in whole numbers.
        """
        if len(cycle) == 1:
            denominator, moves = self._nodes[state := cycle[0]]
            leaving = denominator - sum(weight for target, weight, _ in moves if target == state)
            return [(state, inflow[state] * denominator / leaving)]
        size, index = len(cycle), {state: i for i, state in enumerate(cycle)}
        meter().spend(_steps_to_solve(cycle))
        matrix = flint.fmpz_mat(size, size)
        for state, column in index.items():
            denominator, moves = self._nodes[state]
            matrix[column, column] = denominator
            for target, weight, _ in moves:
                if target in index:
                    matrix[index[target], column] -= weight
        # Given fractions, FLINT would multiply each row of the matrix by a long denominator.
        over = _common_denominator(inflow[state] for state in cycle)
        shares = matrix.solve(flint.fmpz_mat(size, 1, [(inflow[state] * over).p for state in cycle]))
        return [(state, shares[i, 0] * self._nodes[state].denominator / over) for state, i in index.items()]


def lumped(row: TransitionRow, lumps: Mapping[State, State]) -> TransitionRow:
    """`row`, with each move led to the state that stands for its target."""
    moves: dict[Hashable, ChainMove] = {}
    for target, weight, gain in row.moves:
        key = (to := lumps.get(target, target)), id(gain)
        moves[key] = ChainMove(to, weight + (moves[key].weight if key in moves else 0), gain)
    return TransitionRow(row.denominator, list(moves.values()))


def _first(i: int) -> Callable[[Moments], Number]:
    return lambda gain: gain.first[i]


def _second(i: int, j: int) -> Callable[[Moments], Number]:
    return lambda gain: gain.second[i][j]


def _steps_to_solve(cycle: list[State]) -> int:
    return len(cycle) ** 3 // 400


def _common_denominator(numbers: Iterable[flint.fmpq]) -> flint.fmpz:
    common = flint.fmpz(1)
    for number in numbers:
        if common % number.q:
            common = common.lcm(number.q)
    return common


def components(nodes: Mapping[_Node, Collection[_Node]]) -> Iterator[list[_Node]]:
    """A graph's strongly connected parts, each after all that it leads to (Tarjan, without recursion)."""
    pending: list[_Node] = []
    lowest: dict[_Node, int] = {}
    finished = len(nodes)

    def enter(state: _Node) -> tuple[_Node, int, Iterator[_Node]]:
        lowest[state] = position = len(pending)
        pending.append(state)
        return state, position, iter(nodes[state])

    for start in nodes:
        path = [] if start in lowest else [enter(start)]
        while path:
            state, position, targets = path[-1]
            for target in targets:
                if target not in lowest and target in nodes:
                    path.append(enter(target))
                    break
            else:
                path.pop()
                lowest[state] = min([position, *(lowest[x] for x in nodes[state] if x in lowest)])
                if lowest[state] == position:
                    part = pending[position:]
                    del pending[position:]
                    lowest.update(dict.fromkeys(part, finished))
                    yield part


def arrivals(
    nodes: Mapping[State, TransitionRow], start: Mapping[State, int]
) -> Iterator[tuple[dict[State, int], int]]:
    """Step the chain for ever, and yield the weight that each step brings to each end.

    With it comes the factor by which that step multiplies the denominator of the weights.
    """
    ends = list(
        {move.target: None for node in nodes.values() for move in node.moves if move.target not in nodes}
    )
    index = {state: i for i, state in enumerate([*nodes, *ends])}
    common = math.lcm(*(node.denominator for node in nodes.values()))
    matrix = flint.fmpz_mat(len(index), len(index))
    for state, (denominator, moves) in nodes.items():
        for target, weight, _ in moves:
            matrix[index[target], index[state]] += weight * (common // denominator)
    weights = flint.fmpz_mat(len(index), 1, [start.get(state, 0) for state in index])
    while True:
        meter().spend(len(index) ** 2 // 20 + 10)
        weights = matrix * weights
        yield {end: int(arrived) for end in ends if (arrived := weights[index[end], 0])}, common
