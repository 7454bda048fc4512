"""The first two moments of a vector that is changed, again and again, by random affine maps.

A step replaces x by M·x, where x[0] is always 1, so that column 0 of M is what the step adds. If M is
independent of x, the step acts linearly on the means of the **monomials** x[i]·x[j]. That action is a
`MomentMap`, and the maps of successive steps multiply. So the moments after endlessly many steps solve linear
equations, as in a Markov jump linear system.

Those equations have a solution even where the true mean is infinite, as in St Petersburg. So each map comes
with a second one for absolute values, and a moment is given only if that one converges.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

import flint

from oddsmith.limits import meter
from oddsmith.probability.balls import fraction, real
from oddsmith.probability.markov import Chain, ChainMove, State, TransitionRow
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Number

Pair: TypeAlias = tuple[int, int]
"""The monomial x[i]·x[j], with i ≤ j. Or a row and a column of M."""
Means: TypeAlias = dict[Pair, Number | None]
"""E[x[i]·x[j]; A] for some event A, or None where that may not be finite. At (0, 0) it is the chance of A."""


@cache
def monomials(size: int) -> dict[Pair, int]:
    """The position of each monomial of a vector that has `size` entries after its leading 1."""
    return {pair: i for i, pair in enumerate(combinations_with_replacement(range(size + 1), 2))}


def means_of(vector: Sequence[Number], chance: Number = 1) -> Means:
    """The means for a vector, without its leading 1, that occurs with this chance."""
    x = (1, *vector)
    return {(i, j): chance * x[i] * x[j] for i, j in monomials(len(vector))}


class MomentMap(NamedTuple):
    """What a step does to the means of the monomials, in the cases in which it is taken."""

    size: int
    exact: flint.fmpq_mat
    absolute: flint.fmpq_mat
    """An upper bound on what it does to the means of their absolute values."""

    @classmethod
    def of(cls, size: int, products: Iterable[tuple[Pair, Pair, Number, Number]], over: int) -> MomentMap:
        """Each of `products` has two entries of M, the mean of their product and a bound on that of its size.

        Those for the same entries are added up, and divided by `over`.
        """
        at, sums = monomials(size), defaultdict[Pair, list[Number]](lambda: [0, 0])
        for (i, a), (j, b), mean, bound in products:
            if i <= j:
                cell = sums[at[i, j], at[min(a, b), max(a, b)]]
                cell[0], cell[1] = cell[0] + mean, cell[1] + bound
        matrices = [flint.fmpq_mat(len(at), len(at)) for _ in range(2)]
        for (row, column), cell in sums.items():
            for matrix, total in zip(matrices, cell, strict=True):
                matrix[row, column] = real(total) / over
        return cls(size, *matrices)

    def repeated(self, times: int) -> MomentMap:
        return MomentMap(self.size, _power(self.exact, times), _power(self.absolute, times))

    def from_zero(self) -> Moments:
        """The moments of the vector after this step, if it was 0 before."""
        means = {pair: fraction(self.exact[row, 0]) for pair, row in monomials(self.size).items()}
        return moments_among(means, range(1, self.size + 1))


def moments_among(means: Mapping[Pair, Number | None], axes: Sequence[int]) -> Moments:
    """The joint moments of some entries of the vector, all of which must be finite."""

    def mean(i: int, j: int) -> Number:
        found = means[min(i, j), max(i, j)]
        assert found is not None
        return found

    return Moments(
        mean(0, 0), tuple(mean(0, i) for i in axes), tuple(tuple(mean(i, j) for j in axes) for i in axes)
    )


def of_family(by_children: Mapping[int, MomentMap]) -> MomentMap | None:
    """The map of one step of a branching process together with all its descendants.

    `by_children[k]` is the map A[k] of the steps that have k children, and the mean μ of k is under 1. The
    answer solves G = Σ G^k·A[k]. Suppose that each entry of the vector only gains multiples of the entries
    before it, in some order. Then G − I is nilpotent, and each turn of the iteration below gets one more of
    its diagonals exactly right. Otherwise G is irrational in general, and this gives None.
    """
    size, chances = next(iter(by_children.values())).size, {k: a.exact[0, 0] for k, a in by_children.items()}
    count, mean = len(monomials(size)), sum((k * p for k, p in chances.items()), flint.fmpq())
    one = _identity(count)
    beside = sum((a.absolute - one * chances[k] for k, a in by_children.items()), one * 0)
    keeps = all(
        a.exact[i, i] == a.absolute[i, i] == chances[k] for k, a in by_children.items() for i in range(count)
    )
    if not keeps or any(_power(beside, count).entries()):
        return None

    def solved(steps: Mapping[int, flint.fmpq_mat]) -> flint.fmpq_mat:
        family = one
        while True:
            after = sum((_power(family, k) * step for k, step in steps.items()), one * 0)
            if after == family:
                return family
            family += (after - family) / (1 - mean)

    exact, absolute = (
        {k: a.exact for k, a in by_children.items()},
        {k: a.absolute for k, a in by_children.items()},
    )
    family = solved(exact)
    return MomentMap(size, family, family if absolute == exact else solved(absolute))


_Edges: TypeAlias = dict[State, dict[State, tuple[flint.fmpq, flint.fmpq]]]
"""From each pair of a state and a monomial to others, with the exact and the absolute coefficient."""


def means_at_ends(
    maps: Mapping[State, Mapping[State, MomentMap]], start: Mapping[State, Means]
) -> dict[State, Means]:
    """The means on reaching each end of a chain. `maps` has the moves of each state that is not an end.

    A vector that doubles while a coin with one chance in three comes up has a mean, but no variance:

    >>> stay = MomentMap.of(1, [((0, 0), (0, 0), 1, 1), ((0, 0), (1, 1), 2, 2), ((1, 1), (1, 1), 4, 4)], 3)
    >>> stop = MomentMap.of(1, [((0, 0), (0, 0), 2, 2), ((0, 0), (1, 1), 2, 2), ((1, 1), (1, 1), 2, 2)], 3)
    >>> means_at_ends({"go": {"go": stay, "end": stop}}, {"go": means_of([1])})
    {'end': {(0, 0): Fraction(1, 1), (0, 1): Fraction(2, 1), (1, 1): None}}
    """
    pairs = list(next(iter(start.values())))
    edges: _Edges = {(state, i): {} for state in maps for i in range(len(pairs))}
    for state, moves in maps.items():
        meter().spend(len(moves) * len(pairs) ** 2)
        for target, step in moves.items():
            for at, (exact, size) in enumerate(
                zip(step.exact.entries(), step.absolute.entries(), strict=True)
            ):
                if size:
                    edges[state, at % len(pairs)][target, at // len(pairs)] = exact, size
    flow: dict[State, flint.fmpq | None] = {
        (state, i): real(mean)
        for state, means in start.items()
        for i, mean in enumerate(means.values())
        if mean
    }
    nothing = Moments.of(())
    graph = {node: TransitionRow(1, [ChainMove(to, 1, nothing) for to in out]) for node, out in edges.items()}
    for part in Chain(graph).components:
        if any(node in flow for node in part):
            _pass_on(part, edges, flow)
    ends = {target for moves in maps.values() for target in moves}.union(start) - maps.keys()
    found = {end: [flow.get((end, i), flint.fmpq()) for i in range(len(pairs))] for end in ends}
    return {
        end: {pair: None if x is None else fraction(x) for pair, x in zip(pairs, means, strict=True)}
        for end, means in found.items()
    }


def _pass_on(part: list[State], edges: _Edges, flow: dict[State, flint.fmpq | None]) -> None:
    """Let what flows into a strongly connected part circulate there, and add what leaves it to `flow`."""
    size, index = len(part), {node: i for i, node in enumerate(part)}
    meter().check("cycle", size, "play can circle among {} states of this loop")
    meter().spend(size**3 // 200 + 20 * sum(len(edges[node]) for node in part))
    exact, absolute = _identity(size), _identity(size)
    for node, column in index.items():
        for target, (own, bound) in edges[node].items():
            if target in index:
                exact[index[target], column] -= own
                absolute[index[target], column] -= bound
    inflow = [x for node in part if (x := flow.get(node, flint.fmpq())) is not None]
    is_finite = len(inflow) == size and _converges(absolute)
    visits = exact.solve(flint.fmpq_mat(size, 1, inflow)).entries() if is_finite else [None] * size
    for node, visited in zip(part, visits, strict=True):
        for target, (own, _) in edges[node].items():
            if target not in index:
                before = flow.get(target, flint.fmpq())
                flow[target] = None if visited is None or before is None else before + visited * own


def _converges(rest: flint.fmpq_mat) -> bool:
    """Whether Σ A^n converges, for `rest` = I − A with A ≥ 0. It does just if `rest`·v = 1 for some v > 0."""
    try:
        return all(x > 0 for x in rest.solve(flint.fmpq_mat(rest.nrows(), 1, [1] * rest.nrows())).entries())
    except ZeroDivisionError:
        return False


def _identity(size: int) -> flint.fmpq_mat:
    matrix = flint.fmpq_mat(size, size)
    for i in range(size):
        matrix[i, i] = 1
    return matrix


def _power(matrix: flint.fmpq_mat, times: int) -> flint.fmpq_mat:
    if times < 2:
        return matrix if times else _identity(matrix.nrows())
    meter().spend(matrix.nrows() ** 3 // 4)
    half = _power(matrix, times // 2)
    return half * half * matrix if times % 2 else half * half
