"""Probability generating functions, and their expansion as truncated power series.

The generating function of a whole number X ≥ 0 is Σ P(X = k)·z^k. Adding independent values multiplies
their functions, and choosing among cases adds them. A `GeneratingFunction` is a tree of such operations,
which describes even an endless distribution in a finite form. `SeriesExpander` expands the tree into a
`PowerSeries`, only as far as the chances are wanted.

A series is exact while its denominator is short. After that its weights are rounded down, and it keeps a
bound on the chance that the rounding has lost.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import flint

from oddsmith.limits import meter
from oddsmith.probability.numbers import Number

_SAFETY = 1 + 1e-12
"""Covers the rounding of the floats that bound what is missing."""


@dataclass(frozen=True)
class PowerSeries:
    """The chances of 0, 1, 2, ... up to some length: the coefficients of `weights`, divided by `over`."""

    weights: flint.fmpz_poly
    over: int = 1
    whole: float = 1
    """An upper bound on the true total chance, including the values past the truncation."""
    missing: float = 0
    """An upper bound on how far its chances fall short of the true ones, in total."""

    @classmethod
    def of(cls, weights: Mapping[int, int], over: int, length: int) -> PowerSeries:
        dense = [0] * min(length, max(weights) + 1)
        for value, weight in weights.items():
            if value < length:
                dense[value] = weight
        meter().spend(len(dense) // 4 + len(weights))
        return cls(flint.fmpz_poly(dense), over, sum(weights.values()) / over * _SAFETY)

    @property
    def listed(self) -> Fraction:
        """The total chance of its terms."""
        return Fraction(int(self.weights(1)), self.over)

    def items(self) -> dict[int, int]:
        return {value: int(weight) for value, weight in enumerate(self.weights.coeffs()) if weight}

    def scaled(self, chance: Number) -> PowerSeries:
        size = float(chance) * _SAFETY
        top, over = Fraction(chance, self.over).as_integer_ratio()
        return PowerSeries(self.weights * top, over, self.whole * size, self.missing * size)

    def lowered(self, by: int) -> PowerSeries:
        """The series of X − `by`. X must never be under `by`."""
        return replace(self, weights=self.weights.right_shift(by))

    def stretched(self, times: int, length: int) -> PowerSeries:
        """The series of X × `times`, truncated to `length` terms."""
        kept = self.weights.truncate(-(-length // times))
        return replace(self, weights=kept.inflate(times) if times > 1 and kept.length() > 1 else kept)


NEVER, ZERO = PowerSeries(flint.fmpz_poly(), whole=0), PowerSeries(flint.fmpz_poly([1]))
"""The series of an impossible case, and of a value that is always 0."""


@dataclass(frozen=True)
class Truncation:
    """Arithmetic on power series, which keeps the first `length` terms and rounds long weights down."""

    length: int
    bits: int
    """The binary places that a rounded weight keeps."""
    exact_bits: int = 0
    """An exact series stays so until its denominator is longer than this."""

    def times(self, a: PowerSeries, b: PowerSeries) -> PowerSeries:
        """The product of two series, which is the series of the sum of two independent values."""
        bits = a.over.bit_length() + b.over.bit_length()
        meter().spend(min(self.length, a.weights.length() + b.weights.length()) * bits // 32 + 30)
        missing = (a.missing * b.whole + b.missing * a.whole) * _SAFETY
        product = a.weights.mul_low(b.weights, self.length)
        return self.tidied(PowerSeries(product, a.over * b.over, a.whole * b.whole * _SAFETY, missing))

    def power(self, base: PowerSeries, copies: int) -> PowerSeries:
        if copies < 2:
            return base if copies else ZERO
        half = self.power(base, copies // 2)
        return self.times(self.times(half, half), base) if copies % 2 else self.times(half, half)

    def total(self, parts: Iterable[PowerSeries]) -> PowerSeries:
        """The sum of series, each of which is for a case that excludes the others."""
        total = NEVER
        for part in parts:
            over = math.lcm(total.over, part.over)
            meter().spend(part.weights.length() // 2 + 30)
            weights = total.weights * (over // total.over) + part.weights * (over // part.over)
            total = PowerSeries(
                weights, over, (total.whole + part.whole) * _SAFETY, (total.missing + part.missing) * _SAFETY
            )
        return self.tidied(total)

    def at(self, polynomial: Sequence[tuple[int, PowerSeries]], x: PowerSeries) -> PowerSeries:
        """Σ coefficient × x^power over these pairs of a power and a coefficient. `x` is taken as exact."""
        given, parts = PowerSeries(x.weights, x.over), []
        for power, coefficient in polynomial:
            cut = coefficient.stretched(1, self.length)
            parts.append(self.times(cut, self.power(given, power)) if power else cut)
        return self.total(parts)

    def shifted(self, series: PowerSeries, by: int) -> PowerSeries:
        """The series of X + `by`."""
        kept = series.weights.truncate(max(self.length - by, 0))
        return replace(series, weights=kept.left_shift(by) if kept.length() else kept)

    def tidied(self, series: PowerSeries) -> PowerSeries:
        """Round the weights down to `bits` places if the denominator has grown too long."""
        if series.over.bit_length() <= max(self.bits + 1, 0 if series.missing else self.exact_bits):
            return series
        top, bottom = Fraction(1 << self.bits, series.over).as_integer_ratio()
        weights = (series.weights * top if top > 1 else series.weights) // bottom
        lost = math.ldexp(series.weights.length(), -self.bits)
        return PowerSeries(weights, 1 << self.bits, series.whole, (series.missing + lost) * _SAFETY)


def _root(polynomial: Sequence[tuple[int, PowerSeries]], truncation: Truncation) -> PowerSeries:
    """A series that is just under the least root of T = F(T), term by term. F has no negative coefficient.

    Let A be the first half of T. The rest is so far out that its square is past the truncation, so it is
    just the second half of F(A), divided by 1 − F'(A). Nothing there falls as A rises, so rounding down keeps
    it under the truth. The reciprocal is itself the root of U = 1 + F'(A)·U.
    """
    if truncation.length <= _SHORT:
        below = NEVER
        while (above := truncation.at(polynomial, below)).listed > below.listed:
            below = above
        return below
    half = replace(truncation, length=(truncation.length + 1) // 2)
    first = _root(polynomial, half)
    if [power for power, _ in polynomial] == [0, 1] and polynomial[0][1] is ZERO:
        reciprocal = first
    else:
        slope = half.at([(power - 1, x.scaled(power)) for power, x in polynomial if power], first)
        reciprocal = _root([(0, ZERO), (1, slope)], half)
    rest = half.times(truncation.at(polynomial, first).lowered(half.length), reciprocal)
    return truncation.total([first, truncation.shifted(rest, half.length)])


_SHORT = 32
_GUARD_BITS = 12
_EXACT_BITS, _EXACT_BITS_IN_ALL = 640, 2**23


@dataclass(frozen=True)
class FiniteDistribution:
    """A finite distribution: pairs of a value and its weight, with the denominator `over`."""

    weights: tuple[tuple[int, int], ...]
    over: int


class Case(NamedTuple):
    """With this chance, `least` plus some independent values, each multiplied by a whole number."""

    chance: Number
    least: int
    terms: tuple[tuple[GeneratingFunction, int], ...]


@dataclass(frozen=True)
class Mixture:
    """One of several cases, chosen by chance. Their chances may add up to less than 1."""

    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Repeated:
    """The sum of independent copies."""

    law: GeneratingFunction
    copies: int


@dataclass(frozen=True)
class Excess:
    """A value minus `least`, which is the least that it can be."""

    law: GeneratingFunction
    least: int


@dataclass(frozen=True)
class Branching:
    """The total gain of a branching process: one pass of a loop, and all the passes that it leads to."""

    passes: tuple[tuple[int, Mixture], ...]
    """Each number of further passes, with what the pass itself gains when it leads to that many."""


@dataclass(frozen=True)
class ChainReward:
    """The total reward of an absorbing Markov chain, in the cases that reach `end`."""

    start: tuple[tuple[Hashable, Fraction], ...]
    stages: tuple[tuple[tuple[Hashable, tuple[tuple[Hashable, Mixture], ...]], ...], ...]
    """The strongly connected components in topological order. Each lists its states with their moves."""
    end: Hashable


GeneratingFunction: TypeAlias = FiniteDistribution | Mixture | Repeated | Excess | Branching | ChainReward


@dataclass
class SeriesExpander:
    """Expands generating functions into power series, and caches the longest expansion of each."""

    precision: float
    """About how much chance a series may lose."""
    _known: dict[GeneratingFunction, tuple[int, PowerSeries]] = field(default_factory=dict)

    def series(self, law: GeneratingFunction, length: int) -> PowerSeries:
        """The first `length` terms of a generating function."""
        reached, found = self._known.get(law, (0, NEVER))
        if reached < length:
            bits = math.ceil(math.log2(length / self.precision)) + _GUARD_BITS
            truncation = Truncation(length, bits, min(_EXACT_BITS, _EXACT_BITS_IN_ALL // length))
            self._known[law] = length, (found := self._listed(law, truncation))
        return found.stretched(1, length)

    def far_enough(self, law: GeneratingFunction, length: int, beyond: Fraction) -> tuple[int, PowerSeries]:
        """Expand until less than the chance `beyond` is left, and give the length with the series.

        The chances of `law` must add up to 1. It stops sooner at the limit on rows, or if what is left
        could be mere rounding.
        """
        while True:
            length = min(length, meter().limits.rows)
            left = float(1 - (series := self.series(law, length)).listed)
            if left <= max(float(beyond), 2 * series.missing) or length == meter().limits.rows:
                return length, series
            # A tail falls off about exponentially, and more slowly the further out it is.
            growth = math.log(beyond) / math.log(min(max(left, 1e-300), 0.5))
            length = int(length * min(1.15 * growth, 4))

    def _listed(self, law: GeneratingFunction, truncation: Truncation) -> PowerSeries:
        match law:
            case FiniteDistribution(weights, over):
                return PowerSeries.of(dict(weights), over, truncation.length)
            case Mixture(cases):
                return self._mixed(cases, truncation)
            case Repeated(each, copies):
                return truncation.power(self.series(each, truncation.length), copies)
            case Excess(whole, least):
                meter().check("rows", least, "this sum starts {} steps above 0")
                return self.series(whole, truncation.length + least).lowered(least)
            case Branching():
                return self._branched(law, replace(truncation, exact_bits=0))
            case ChainReward():
                return self._through_chain(law, truncation)

    def _mixed(self, cases: Iterable[Case], truncation: Truncation) -> PowerSeries:
        """Expand a mixture. Cases with the same first term are grouped, to multiply by it only once."""
        plain, sharing = defaultdict[int, Number](int), defaultdict(list)
        for chance, least, terms in cases:
            if terms:
                sharing[terms[0]].append(Case(chance, least, terms[1:]))
            else:
                plain[least] += chance
        over = math.lcm(*(chance.denominator for chance in plain.values()))
        parts = (
            [PowerSeries.of({k: int(p * over) for k, p in plain.items()}, over, truncation.length)]
            if plain
            else []
        )
        for (law, times), alike in sharing.items():
            term = self.series(law, -(-truncation.length // times)).stretched(times, truncation.length)
            if alike[1:] or alike[0].terms:
                parts.append(truncation.times(term, self._mixed(alike, truncation)))
            else:
                parts.append(truncation.shifted(term, alike[0].least).scaled(alike[0].chance))
        return truncation.total(parts)

    def _branched(self, law: Branching, truncation: Truncation) -> PowerSeries:
        """With φk for a pass that leads to k more, the total is T = F(T) = Σ φk·T^k.

        Iterating that from below rises to T. It shrinks any shortfall by μ, the mean of k. So T is within the
        last rise and rounding, divided by 1 − μ. It starts from what Newton's method gives, and so needs
        about one turn.
        """
        passes = [(more, self.series(gains, truncation.length)) for more, gains in law.passes]
        slack = float(1 - sum(more * case.chance for more, gains in law.passes for case in gains.cases))
        below = _root(passes, truncation)
        while True:
            above = truncation.at(passes, below)
            rise = max(float(above.listed - below.listed), 0)
            if rise <= max(self.precision * slack, 4 * above.missing):
                return replace(above, whole=1, missing=(rise + above.missing) / slack * (1 + 1e-9))
            below = above

    def _through_chain(self, law: ChainReward, truncation: Truncation) -> PowerSeries:
        """Push the series of the gain so far through the chain, a component at a time."""
        arriving: dict[Hashable, list[PowerSeries]] = defaultdict(list)
        for state, chance in law.start:
            arriving[state].append(ZERO.scaled(chance))
        for stage in law.stages:
            self._through_component(dict(stage), arriving, truncation, law.end)
        return truncation.total(arriving[law.end])

    def _through_component(
        self,
        stage: dict[Hashable, Sequence[tuple[Hashable, Mixture]]],
        arriving: dict[Hashable, list[PowerSeries]],
        truncation: Truncation,
        end: Hashable,
    ) -> None:
        """Pass on what arrives at each state, until so little circulates that it can count as missing."""
        while waiting := [state for state in stage if state in arriving]:
            for state in waiting:
                here = truncation.total(arriving.pop(state))
                if here.missing and here.listed < self.precision / len(stage):
                    arriving[end].append(
                        replace(NEVER, whole=here.whole, missing=here.missing + 2 * float(here.listed))
                    )
                    continue
                for target, gains in stage[state] if here.listed else ():
                    arriving[target].append(truncation.times(here, self.series(gains, truncation.length)))
