"""Backward induction: the value of each situation, from those that it leads to.

The **value** of a situation is the goal's mean there, times the situation's own chance (that of its beliefs)
and the scale of its shoe. The options in one situation share both factors, so they are compared as they are.
"""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np
from flint import fmpq

from oddsmith.errors import Fault, point
from oddsmith.exact.arrays import Array
from oddsmith.exact.choices.arrays import scaled, starts_of, whole_numbers
from oddsmith.exact.choices.cycles import settle
from oddsmith.exact.choices.layers import Ending, Layer, Layers
from oddsmith.exact.choices.shoes import CannotDealLast
from oddsmith.limits import meter
from oddsmith.model.nodes import GOAL

_MOVES_AT_A_TIME = 500_000


class Amounts:
    """A fraction for each situation: a whole number, over one denominator for its layer."""

    def __init__(self, layers: Layers) -> None:
        self._index_of = layers.index_of
        self.wholes = np.zeros(len(layers.index_of), dtype=object)
        self.over = np.ones(len(layers) + 1, dtype=object)
        """By the layer's index. The last is for `NOWHERE`."""

    def of(self, number: int) -> fmpq:
        return fmpq(self.wholes[number], self.over[self._index_of[number]])

    def put(self, part: list[int], amounts: dict[int, fmpq]) -> None:
        """Set all the amounts of some layers that are not 0."""
        denominators = {int(amount.q) for amount in amounts.values()}
        self.over[part] = over = math.lcm(*denominators)
        meter().spend(len(amounts) * (3 + over.bit_length() // 100))
        times = {own: over // own for own in denominators}
        self.wholes[list(amounts)] = [int(amount.p) * times[int(amount.q)] for amount in amounts.values()]


class Solution:
    """The value of each situation, and the position of the option that is `taken` in each."""

    def __init__(self, layers: Layers) -> None:
        self.layers, self._values = layers, Amounts(layers)
        self.taken = np.zeros(len(layers.index_of), dtype=np.int32)
        for part in layers.parts:
            if layers.is_cyclic(part):
                self._value_cycle(part)
            elif isinstance(layer := layers[part[0]], Ending):
                self._value_ending(part[0], layer)
            else:
                self._value_layer(part[0], layer)

    def _value_ending(self, index: int, ending: Ending) -> None:
        parts, shoes = [], ending.situations.shoes
        for rows, weights in ending.by_weights(np.arange(len(shoes))):
            goals, goal_of = ending.results(rows, GOAL)
            common = math.lcm(*(goal.denominator for goal in goals))
            wholes = whole_numbers([int(goal * common) for goal in goals])[goal_of]
            values, over = self.layers.knowledge.shoes.valued(weights, shoes[rows], wholes)
            parts.append((rows, values, over * common))
        self._values.over[index] = common = math.lcm(*(over for *_, over in parts))
        for rows, values, over in parts:
            self._values.wholes[ending.numbers][rows] = scaled(values, common // over)

    def _arrivals(self, index: int, layer: Layer) -> tuple[Array, int]:
        """The value of each of a layer's arrivals, and their denominator."""
        values, later = self._values.wholes[layer.targets], self.layers.leads_to[index]
        over = math.lcm(*self._values.over[later])
        for own in later:
            if (times := over // self._values.over[own]) > 1:
                values[self.layers.index_of[layer.targets] == own] *= times
        return values if layer.ways is None else values * layer.ways, over

    def _value_layer(self, index: int, layer: Layer) -> None:
        arrivals, over = self._arrivals(index, layer)
        self._values.over[index], sizes = over * layer.over, layer.sizes
        meter().spend(500 + len(layer.arrival_of) * (1 + over.bit_length() // 500) // 2)
        starts, at_a_time = starts_of(sizes), max(_MOVES_AT_A_TIME // sizes.max(), 1)
        for first in range(0, len(sizes), at_a_time):
            rows = slice(first, first + at_a_time)
            worth = arrivals[layer.arrival_of[starts[first] :][: sizes[rows].sum()]]
            if (shares := layer.shares(rows)) is not None:
                worth *= shares
            own = starts[rows] - starts[first]
            values = (np.maximum if layer.step.chooses else np.add).reduceat(worth, own)
            self._values.wholes[layer.numbers][rows] = values
            if layer.step.chooses:
                best = np.flatnonzero(worth == np.repeat(values, sizes[rows]))
                self.taken[layer.numbers][rows] = best[np.searchsorted(best, own)] - own

    def _value_cycle(self, part: list[int]) -> None:
        nodes = self.layers.one_by_one(part)
        targets = {edge.target for options in nodes.values() for edges in options for edge in edges}
        values = {number: self._values.of(number) for number in targets - nodes.keys()}
        try:
            taken = settle(nodes, values)
        except Fault as fault:
            knowledge = self.layers.knowledge
            layers = [layer for index in sorted(part) if isinstance(layer := self.layers[index], Layer)]
            if knowledge.shoes.stock and any(layer.beliefs for layer in layers):
                raise CannotDealLast from None
            step = max((layer.step for layer in layers), key=lambda step: step.chooses)
            point(fault, knowledge.chart.places[max(step.layout.places)].body[0].span)
            raise
        self.taken[list(taken)] = list(taken.values())
        self._values.put(part, {number: values[number] for number in nodes})

    def means(self, index: int, layer: Layer, rows: Array) -> list[list[Fraction]]:
        """For each of these rows that can happen, the goal's mean after each of its options."""
        (arrivals, over), starts, means = self._arrivals(index, layer), starts_of(layer.sizes), []
        for row, chance in zip(rows.tolist(), self.layers.own_chances(layer, rows), strict=True):
            fork = layer.forks[layer.fork_of[row]]
            worth = zip(
                arrivals[layer.arrival_of[starts[row] :][: len(fork.shares)]], fork.shares, strict=True
            )
            meter().spend(30 * len(fork.shares))
            means.append([value * share / (chance * over * fork.over) for value, share in worth if chance])
        return means
