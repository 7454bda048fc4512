"""Policy iteration, for situations to which play can come back.

Each strongly connected part is solved in turn, last first. A strategy that ends is valued by one linear
solve, and is changed wherever another option is strictly better, until none is. Ties are settled only then.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from flint import fmpq

from oddsmith.errors import Fault
from oddsmith.limits import meter
from oddsmith.probability.markov import components

_Amounts: TypeAlias = dict[int, fmpq]
"""A number for each of some situations."""
_Equations: TypeAlias = Mapping[int, tuple[fmpq, Iterable[tuple[fmpq, int]]]]


class Edge(NamedTuple):
    """A move. One that `is_gain` only carries off what has been won, so it is no way for play to end."""

    share: fmpq
    target: int
    is_gain: bool


Options: TypeAlias = list[list[Edge]]
"""A situation. Its value is that of its best option, which is a sum over edges. Chance has one option."""


class _Option(NamedTuple):
    """An option within one strongly connected part."""

    beyond: fmpq
    """The value of its edges that leave the part."""
    within: list[tuple[fmpq, int]]
    leaves: bool
    """Whether play can leave the part by it."""

    def worth(self, values: _Amounts) -> fmpq:
        total = self.beyond
        for share, target in self.within:
            total += share * values[target]
        return total


def settle(nodes: Mapping[int, Options], values: _Amounts) -> dict[int, int]:
    """Add the values of `nodes` to those of all that they lead to. It gives the option taken in each."""
    taken: dict[int, int] = {}
    targets = {
        number: [edge.target for edges in options for edge in edges] for number, options in nodes.items()
    }
    for numbers in components(targets):
        inside = set(numbers)
        part = {number: [_option(each, inside, values) for each in nodes[number]] for number in numbers}
        edges = sum(len(targets[number]) for number in numbers)
        meter().spend(edges * (8 + _latest(values).height_bits() // 100))
        if any(option.within for option in part[numbers[0]]):
            taken |= _iterated({number: part[number] for number in _postorder(targets, inside)}, values)
        else:
            ((number, options),) = part.items()
            worth = [option.beyond for option in options]
            values[number] = max(worth)
            taken[number] = worth.index(values[number])
    return taken


def _latest(values: _Amounts) -> fmpq:
    """The value that was found last. The next ones are usually near it, and about as long."""
    return next(reversed(values.values()), fmpq())


def _option(edges: list[Edge], inside: set[int], values: _Amounts) -> _Option:
    beyond, within, leaves = fmpq(), [], False
    for share, target, is_gain in edges:
        if target in inside:
            within.append((share, target))
        else:
            beyond, leaves = beyond + share * values[target], leaves or not is_gain
    return _Option(beyond, within, leaves)


def _iterated(part: dict[int, list[_Option]], values: _Amounts) -> dict[int, int]:
    """Policy iteration on one strongly connected part. It sets the `values`, and gives the options taken."""
    choices = {number: options for number, options in part.items() if len(options) > 1}
    sources = defaultdict(list)
    for number, options in part.items():
        for i, option in enumerate(options):
            for _, target in option.within:
                sources[target].append((number, i))
    exits = [(number, i) for number, options in part.items() for i, x in enumerate(options) if x.leaves]

    def leaving(allowed: Mapping[int, Collection[int]], always: bool) -> dict[int, int]:
        """The situations from which play can leave the part, each with an option by which it can.

        Only the `allowed` options count. With `always`, play must be able to leave by every one of them.
        """
        found, waiting, met = {}, list(exits), defaultdict[int, set[int]](set)
        for number, i in waiting:
            if number not in found and i in (options := allowed.get(number, (i,))):
                met[number].add(i)
                if not always or len(met[number]) == len(options):
                    found[number] = i
                    waiting += sources[number]
        meter().spend(5 * len(waiting))
        return found

    # The first try is the best strategy if every way back is worth as much as the situation solved last. If
    # it would never end, any strategy that does is taken.
    values |= dict.fromkeys(part, _latest(values))
    first_try: dict[int, list[int]] = {}
    for number, options in part.items():
        worth = [option.worth(values) for option in options]
        values[number] = max(worth)
        first_try[number] = [worth.index(values[number])]
    if len(taken := leaving(first_try, always=False)) < len(part):
        taken = leaving({}, always=False)
    while len(taken) == len(part):
        values |= _eliminated({number: options[taken[number]][:2] for number, options in part.items()})
        ties = {}
        for number, options in choices.items():
            worth = [values[number] if i == taken[number] else x.worth(values) for i, x in enumerate(options)]
            most = max(worth)
            meter().spend(len(worth) * (8 + most.height_bits() // 100))
            ties[number] = [i for i, each in enumerate(worth) if each == most]
        if all(taken[number] in best for number, best in ties.items()):
            is_the_only_best = all(len(best) == 1 for best in ties.values())
            if is_the_only_best or len(leaving(ties, always=True)) == len(part):
                return {number: best[0] for number, best in ties.items()}
            break
        taken = leaving({n: [taken[n]] if taken[n] in best else best[:1] for n, best in ties.items()}, False)
    raise Fault(
        "play can go on for ever",
        "Some way of playing never ends, and loses nothing by that. Limit the loop, or make it costly.",
    )


def solution(equations: _Equations) -> _Amounts:
    """Solve x = constant + Σ share × x[other], for each x.

    >>> solution({1: (fmpq(1), [(fmpq(1, 2), 2)]), 2: (fmpq(0), [(fmpq(1), 1)])})
    {1: 2, 2: 2}
    """
    others = {number: [other for _, other in terms] for number, (_, terms) in equations.items()}
    return _eliminated({number: equations[number] for number in _postorder(others, set(others))})


def _eliminated(equations: _Equations) -> _Amounts:
    """Solve equations by eliminating their unknowns in the order given."""
    reduced: dict[int, tuple[fmpq, _Amounts]] = {}
    for number, (constant, terms) in equations.items():
        row: _Amounts = {}
        waiting, moves = list(terms), 0
        while waiting:
            for share, other in waiting:
                row[other] = row[other] + share if other in row else share
            waiting, moves = [], moves + len(waiting)
            for other in [other for other in row if other in reduced]:
                share, (known, its) = row.pop(other), reduced[other]
                constant += share * known
                waiting += [(share * each, further) for further, each in its.items()]
        meter().spend(moves * (8 + constant.height_bits() // 100))
        if number in row:
            times = 1 / (1 - row.pop(number))
            constant, row = constant * times, {other: share * times for other, share in row.items()}
        reduced[number] = constant, row
    found: _Amounts = {}
    for number, (constant, row) in reversed(reduced.items()):
        found[number] = sum((share * found[other] for other, share in row.items()), constant)
    return found


def _postorder(targets: Mapping[int, list[int]], among: set[int]) -> list[int]:
    """The order in which a depth-first search leaves them.

    Eliminated in that order, each is left in terms of the heads of the loops around it, which are few.
    """
    order, met = [], set()
    path = [(-1, iter(sorted(among)))]
    while path:
        for target in path[-1][1]:
            if target in among and target not in met:
                met.add(target)
                path.append((target, iter(targets[target])))
                break
        else:
            order.append(path.pop()[0])
    return order[:-1]
