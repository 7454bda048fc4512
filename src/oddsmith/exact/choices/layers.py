"""The graph of a game's situations, as it is stored.

Situations are numbered, and kept in **layers** of one layout. Many moves have the same effect: keeping two
sixes does, whichever dice are thrown away. So a layer's moves lead first to its **arrivals**, one for each
effect, and only from there to other situations. In a turn of Yahtzee, 4,368 ways to keep dice make just 462
arrivals.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq

from oddsmith.exact.arrays import Array, numbered
from oddsmith.exact.choices.arrays import Numbering, ranges, starts_of
from oddsmith.exact.choices.cases import ONE
from oddsmith.exact.choices.cycles import Edge, Options
from oddsmith.exact.choices.knowledge import Knowledge, Weights
from oddsmith.exact.choices.shoes import Polynomial
from oddsmith.exact.choices.steps import Codebook, Columns, Fork, Step
from oddsmith.limits import meter
from oddsmith.model.values import Value
from oddsmith.probability.markov import components

NOWHERE = 0
"""The number of no situation. An arrival leads there if its shoe lacks the cards."""


@dataclass(eq=False)
class Layer:
    """The situations with these numbers, and the moves from each, in order."""

    numbers: slice
    step: Step
    forks: list[Fork]
    fork_of: Array
    """For each situation, the position of its fork."""
    beliefs: list[Array]
    shoes: Array
    """These two are the columns that give a situation its chance."""
    arrival_of: Array
    """For each move."""
    arrivals: slice
    """Their numbers among all the graph's."""
    ways: Array | None
    is_gain: Array
    targets: Array = field(init=False)
    """These three are for each arrival: in how many ways it deals, if it is a gain, and where it leads."""

    @cached_property
    def over(self) -> int:
        return math.lcm(*(fork.over for fork in self.forks))

    @property
    def sizes(self) -> Array:
        """The number of moves from each situation."""
        return sizes_of(self.forks)[self.fork_of]

    @cached_property
    def _shares(self) -> Array | None:
        shares = [share * (self.over // fork.over) for fork in self.forks for share in fork.shares]
        return None if set(shares) == {1} else np.array(shares, dtype=object)

    def shares(self, rows: Array | slice) -> Array | None:
        """The share of each move from these rows, to be divided by `over`. None if every share is 1."""
        return None if self._shares is None else self._shares[moves_of(self.forks, self.fork_of[rows])]


def sizes_of(forks: list[Fork]) -> Array:
    return np.array([len(fork.outcomes) for fork in forks])


def moves_of(forks: list[Fork], fork_of: Array) -> Array:
    """For each move from situations with these forks, its position among the moves of all the forks."""
    sizes = sizes_of(forks)
    return ranges(starts_of(sizes)[fork_of], sizes[fork_of])


class Ending(NamedTuple):
    """A layer in which the round is over. Its situations have at most one belief."""

    numbers: slice
    situations: Columns
    codebook: Codebook

    def by_weights(self, rows: Array) -> Iterator[tuple[Array, Sequence[Polynomial]]]:
        """Those of `rows` whose cases have the same weights, with those weights."""
        if not len(rows):
            return
        if not self.situations.beliefs:
            yield rows, [ONE]
            return
        positions, firsts = numbered(column := self.situations.beliefs[0][rows])
        weights = Numbering[Weights]()
        held = map(self.codebook.beliefs.things.__getitem__, column[firsts].tolist())
        weights_of = np.array([weights[belief.weights] for belief in held])[positions]
        groups = np.split(
            rows[np.argsort(weights_of, kind="stable")], np.cumsum(np.bincount(weights_of))[:-1]
        )
        yield from zip(groups, (own.each for own in weights), strict=True)

    def results(self, rows: Array, name: str) -> tuple[list[Value], Array]:
        """The values that a name has in such rows, and the position of its value in each of their cases."""
        known, beliefs, _ = self.situations
        positions, firsts = numbered(column := (known[name] if name in known else beliefs[0])[rows])
        if name in known:
            values = self.codebook.values[name].things
            return [values[number] for number in column[firsts].tolist()], positions[:, None]
        found = Numbering[Value]()
        held = map(self.codebook.beliefs.things.__getitem__, column[firsts].tolist())
        table = [[found[case[belief.names.index(name)]] for case in belief.cases] for belief in held]
        return found.things, np.array(table)[positions]


class Layers(list[Layer | Ending]):
    """All that can follow the situation `start`."""

    def __init__(
        self, layers: list[Layer | Ending], start: int, knowledge: Knowledge, codebook: Codebook
    ) -> None:
        super().__init__(layers)
        self.start, self.knowledge, self._codebook = start, knowledge, codebook
        sizes = [1, *(layer.numbers.stop - layer.numbers.start for layer in layers)]
        self.index_of = np.repeat(np.arange(-1, len(layers), dtype=np.int32), sizes)
        """The layer of each situation."""
        self.leads_to = {
            i: self._after(layer) if isinstance(layer, Layer) else [] for i, layer in enumerate(layers)
        }
        self.parts = list(components(self.leads_to))
        """The strongly connected parts of the graph of layers, last first. Most are a single layer."""

    def _after(self, layer: Layer) -> list[int]:
        indexes = self.index_of[layer.targets[layer.targets != NOWHERE]]
        return list(map(int, indexes[numbered(indexes)[1]]))

    def is_cyclic(self, part: list[int]) -> bool:
        return len(part) > 1 or part[0] in self.leads_to[part[0]]

    def one_by_one(self, part: list[int]) -> dict[int, Options]:
        """Each situation of a cyclic part with its options, as `cycles` takes them."""
        nodes = {}
        for layer in map(self.__getitem__, part):
            assert isinstance(layer, Layer)
            meter().spend(10 * len(layer.arrival_of))
            ways = [1] * len(layer.targets) if layer.ways is None else layer.ways.tolist()
            arrivals = list(zip(ways, layer.targets.tolist(), layer.is_gain.tolist(), strict=True))
            moves = map(arrivals.__getitem__, layer.arrival_of.tolist())
            forks = map(layer.forks.__getitem__, layer.fork_of.tolist())
            for number, fork in enumerate(forks, layer.numbers.start):
                edges = [
                    Edge(fmpq(share * times, fork.over), target, is_gain)
                    for share, (times, target, is_gain) in zip(fork.shares, moves, strict=False)
                ]
                nodes[number] = [[edge] for edge in edges] if layer.step.chooses else [edges]
        return nodes

    def own_chances(self, layer: Layer, rows: Array) -> list[Fraction]:
        """For each of these rows, the chance of its beliefs times the scale of its shoe."""
        together: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for row in rows.tolist():
            together[tuple(column[row] for column in layer.beliefs)].append(row)
        chances, held = dict[int, Fraction](), self._codebook.beliefs.things
        for beliefs, some in together.items():
            weight = math.prod((sum(held[number].weights.each) for number in beliefs), start=ONE)
            wholes, over = self.knowledge.shoes.valued([weight], layer.shoes[some])
            chances |= {row: Fraction(whole, over) for row, whole in zip(some, wholes[:, 0], strict=True)}
        return [chances[row] for row in rows.tolist()]
