"""How a whole number, 0 or more, comes about. Its chances are listed only as far as they are wanted."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from oddsmith.limits import meter
from oddsmith.probability.numbers import Number
from oddsmith.probability.series import NEVER, ZERO, Cut, Series

_GUARD_BITS = 12
_EXACT_BITS, _EXACT_BITS_IN_ALL = 640, 2**23


@dataclass(frozen=True)
class Listed:
    weights: tuple[tuple[int, int], ...]
    over: int


class Case(NamedTuple):
    """With this chance, `least` plus some independent values, each multiplied by a whole number."""

    chance: Number
    least: int
    terms: tuple[tuple[GeneratingFunction, int], ...]


@dataclass(frozen=True)
class Mixture:
    """Its chances may add up to less than 1."""

    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Repeated:
    """The sum of independent copies."""

    law: GeneratingFunction
    copies: int


@dataclass(frozen=True)
class Excess:
    """What a value has above the `least` that it can be."""

    law: GeneratingFunction
    least: int


@dataclass(frozen=True)
class Branching:
    """What one pass gains, together with all the passes that it leads to."""

    passes: tuple[tuple[int, Mixture], ...]
    """Each number of further passes, with what the pass itself gains when it leads to that many."""


@dataclass(frozen=True)
class Journey:
    """What is gained on the way through an absorbing chain, in the cases that reach `end`."""

    start: tuple[tuple[Hashable, Fraction], ...]
    stages: tuple[tuple[tuple[Hashable, tuple[tuple[Hashable, Mixture], ...]], ...], ...]
    """The states with their moves, in sets that play leaves for good and in that order."""
    end: Hashable


GeneratingFunction: TypeAlias = Listed | Mixture | Repeated | Excess | Branching | Journey


@dataclass
class Lister:
    """It remembers what it has listed, and lengthens that when more is wanted."""

    precision: float
    """About how much chance a series may lose."""
    _known: dict[GeneratingFunction, tuple[int, Series]] = field(default_factory=dict)

    def series(self, law: GeneratingFunction, length: int) -> Series:
        reached, found = self._known.get(law, (0, NEVER))
        if reached < length:
            bits = math.ceil(math.log2(length / self.precision)) + _GUARD_BITS
            cut = Cut(length, bits, min(_EXACT_BITS, _EXACT_BITS_IN_ALL // length))
            self._known[law] = length, (found := self._listed(law, cut, found))
        return found.stretched(1, length)

    def far_enough(self, law: GeneratingFunction, length: int, beyond: Fraction) -> tuple[int, Series]:
        """Long enough to leave less than `beyond` of a whole distribution, if the limit on rows allows."""
        while True:
            length = min(length, meter().limits.rows)
            left = float(1 - (series := self.series(law, length)).listed)
            if left <= max(float(beyond), 2 * series.missing) or length == meter().limits.rows:
                return length, series
            # A tail falls off about exponentially, and more slowly the further out it is.
            growth = math.log(beyond) / math.log(min(max(left, 1e-300), 0.5))
            length = int(length * min(1.3 * growth, 3))

    def _listed(self, law: GeneratingFunction, cut: Cut, shorter: Series) -> Series:
        match law:
            case Listed(weights, over):
                return Series.of(dict(weights), over, cut.length)
            case Mixture(cases):
                return self._mixed(cases, cut)
            case Repeated(each, copies):
                return cut.power(self.series(each, cut.length), copies)
            case Excess(whole, least):
                meter().check("rows", least, "this sum starts {} steps above 0")
                return self.series(whole, cut.length + least).lowered(least)
            case Branching():
                return self._branched(law, replace(cut, exact_bits=0), shorter)
            case Journey():
                return self._travelled(law, cut)

    def _mixed(self, cases: Iterable[Case], cut: Cut) -> Series:
        """Cases that share a term share its multiplication."""
        plain, sharing = defaultdict[int, Number](int), defaultdict(list)
        for chance, least, terms in cases:
            if terms:
                sharing[terms[0]].append(Case(chance, least, terms[1:]))
            else:
                plain[least] += chance
        over = math.lcm(*(chance.denominator for chance in plain.values()))
        parts = [Series.of({k: int(p * over) for k, p in plain.items()}, over, cut.length)] if plain else []
        for (law, times), alike in sharing.items():
            term = self.series(law, -(-cut.length // times)).stretched(times, cut.length)
            if alike[1:] or alike[0].terms:
                parts.append(cut.times(term, self._mixed(alike, cut)))
            else:
                parts.append(cut.shifted(term, alike[0].least).scaled(alike[0].chance))
        return cut.total(parts)

    def _branched(self, law: Branching, cut: Cut, below: Series) -> Series:
        """With φk for a pass that leads to k more, the total is T = Σ φk·T^k.

        Iterating that from below rises to T. It shrinks any shortfall by μ, the mean of k. So T is
        within the last rise and rounding, divided by 1 − μ.
        """
        passes = [(more, self.series(gains, cut.length)) for more, gains in law.passes]
        slack = float(1 - sum(more * case.chance for more, gains in law.passes for case in gains.cases))
        while True:
            given = Series(below.weights, below.over)
            above = cut.total(
                cut.times(gains, cut.power(given, more)) if more else gains for more, gains in passes
            )
            rise = max(float(above.listed - below.listed), 0)
            if rise <= max(self.precision * slack, 4 * above.missing):
                return replace(above, whole=1, missing=(rise + above.missing) / slack * (1 + 1e-9))
            below = above

    def _travelled(self, law: Journey, cut: Cut) -> Series:
        arriving: dict[Hashable, list[Series]] = defaultdict(list)
        for state, chance in law.start:
            arriving[state].append(ZERO.scaled(chance))
        for stage in law.stages:
            self._go_round(dict(stage), arriving, cut, law.end)
        return cut.total(arriving[law.end])

    def _go_round(
        self,
        stage: dict[Hashable, Sequence[tuple[Hashable, Mixture]]],
        arriving: dict[Hashable, list[Series]],
        cut: Cut,
        end: Hashable,
    ) -> None:
        """Pass on what arrives at each state, until it is so little that it can be counted as missing."""
        while waiting := [state for state in stage if state in arriving]:
            for state in waiting:
                here = cut.total(arriving.pop(state))
                if here.missing and here.listed < self.precision / len(stage):
                    arriving[end].append(
                        replace(NEVER, whole=here.whole, missing=here.missing + 2 * float(here.listed))
                    )
                    continue
                for target, gains in stage[state] if here.listed else ():
                    arriving[target].append(cut.times(here, self.series(gains, cut.length)))
