"""Following the best play forward, for the chances of what it leads to.

The **flow** into a situation is the total weight of the paths by which best play reaches it. Times the
situation's own chance, that is how often it is met in a round.
"""

from __future__ import annotations

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
from flint import fmpq

from oddsmith.exact.choices.arrays import ranges, scaled, starts_of
from oddsmith.exact.choices.cycles import solution
from oddsmith.exact.choices.induction import Amounts, Solution
from oddsmith.exact.choices.layers import Ending, Layer
from oddsmith.limits import meter
from oddsmith.model.values import Value


class Flows:
    """The flow into every situation of a solved game."""

    def __init__(self, solved: Solution) -> None:
        self._layers, self._taken = solved.layers, solved.taken
        self._flows = Amounts(self._layers)
        self._flows.wholes[self._layers.start] = 1
        for part in reversed(self._layers.parts):
            if self._layers.is_cyclic(part):
                self._flow_within(part)
            for index in part:
                if isinstance(layer := self._layers[index], Layer):
                    self._send(index, layer, part)

    def _send(self, index: int, layer: Layer, part: list[int]) -> None:
        """Add what flows out of a layer to the layers beyond its `part`."""
        flows, over = self._flows.wholes, self._flows.over
        rows, sizes = np.flatnonzero(flows[layer.numbers]), layer.sizes
        starts, sizes, sent = starts_of(sizes)[rows], sizes[rows], flows[layer.numbers][rows]
        moves, shares = ranges(starts, sizes), layer.shares(rows)
        if layer.step.chooses:
            taken = starts_of(sizes) + self._taken[layer.numbers][rows]
            moves, shares = moves[taken], None if shares is None else shares[taken]
        else:
            sent = np.repeat(sent, sizes)
        meter().spend(500 + len(moves))
        arrivals = np.zeros(len(layer.targets), dtype=object)
        np.add.at(arrivals, layer.arrival_of[moves], sent if shares is None else sent * shares)
        reached = np.flatnonzero(arrivals)
        targets, arrivals = layer.targets[reached], arrivals[reached]
        arrivals = arrivals if layer.ways is None else arrivals * layer.ways[reached]
        own, index_of = over[index] * layer.over, self._layers.index_of[targets]
        for later in set(self._layers.leads_to[index]).difference(part):
            common, numbers = math.lcm(own, over[later]), self._layers[later].numbers
            flows[numbers], over[later] = scaled(flows[numbers], common // over[later]), common
            np.add.at(flows, targets[index_of == later], scaled(arrivals[index_of == later], common // own))

    def _flow_within(self, part: list[int]) -> None:
        """Add what flows round a cyclic part to what has flowed into it, by one linear solve."""
        nodes = self._layers.one_by_one(part)
        waiting = [number for number in nodes if self._flows.wholes[number]]
        sources: dict[int, list[tuple[fmpq, int]]] = {number: [] for number in waiting}
        for number in waiting:
            for share, target, _ in nodes[number][self._taken[number]]:
                if target in nodes:
                    if target not in sources:
                        waiting.append(target)
                    sources.setdefault(target, []).append((share, number))
        self._flows.put(part, solution({n: (self._flows.of(n), terms) for n, terms in sources.items()}))

    def distribution(self, name: str) -> dict[Value, Fraction]:
        """The chance of each value that a name has when the round is over."""
        found, shoes = defaultdict[Value, Fraction](Fraction), self._layers.knowledge.shoes
        for index, ending in enumerate(self._layers):
            if not isinstance(ending, Ending):
                continue
            flows, over = self._flows.wholes[ending.numbers], self._flows.over[index] * shoes.scales()[0]
            for rows, weights in ending.by_weights(np.flatnonzero(flows)):
                chances, own = shoes.valued(weights, ending.situations.shoes[rows])
                values, value_of = ending.results(rows, name)
                meter().spend(chances.size + 20 * len(values))
                totals = np.zeros(len(values), dtype=object)
                np.add.at(totals, np.broadcast_to(value_of, chances.shape), chances * flows[rows, None])
                for value, total in zip(values, totals, strict=True):
                    found[value] += Fraction(total, own * over)
        return {value: chance for value, chance in found.items() if chance}

    def visits(self, index: int, layer: Layer) -> dict[int, Fraction]:
        """For each row of a layer that best play reaches, how often it does so in a round."""
        rows = np.flatnonzero(flows := self._flows.wholes[layer.numbers])
        over = self._flows.over[index] * self._layers.knowledge.shoes.scales()[0]
        chances = zip(rows.tolist(), self._layers.own_chances(layer, rows), strict=True)
        return {row: flows[row] * chance / over for row, chance in chances if chance}
