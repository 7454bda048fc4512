"""A wager's return and variance as linear and quadratic forms in the free entries, by finite differences.

If the net is linear in the entries, its values at one table and one step along each entry fix it for every
table, and the forms are exact. Otherwise they are only a guide near that table.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from typing import TypeAlias

from oddsmith.errors import UsageError
from oddsmith.language.loader import source_of
from oddsmith.limits import meter
from oddsmith.model.game import Game, program_of
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, Quantity, enclosure
from oddsmith.probability.numbers import Number
from oddsmith.questions.design.algebra import LinearForm, QuadraticForm, through
from oddsmith.questions.design.constraints import TableSpace
from oddsmith.questions.pricing.repricer import Repricer

Covariance: TypeAlias = Callable[[int, int], Number]
"""The covariance of two terms of the net.

Term 0 is the net as it is, and term i is what a step in entry i − 1 adds.
"""


@dataclass(frozen=True)
class MomentForms:
    """The return to player and the variance, as functions of the table."""

    rtp: LinearForm
    variance: QuadraticForm | None
    """Per unit staked, if it was asked for."""
    is_exact: bool
    """False if the wager's figures were known only within bounds."""


def moments_near(
    origin: Sequence[Number], space: TableSpace, repricer: Repricer, *, with_variance: bool
) -> MomentForms:
    """Measure the forms at the table `origin`.

    Requirements are ignored, as a table one step off may break them.
    """
    load = source_of(space.game).without_requirements()

    def raised(*terms: int) -> Game:
        return load(space.settings([x + terms.count(i) for i, x in enumerate(origin, 1)]))

    terms, stake = range(len(origin) + 1), program_of(space.game).wagers[repricer.wager].stake
    joint = repricer.jointly([raised(i) for i in terms])
    means, covariance = (
        _by_counting_each(raised, terms, repricer) if joint is None else _of_cases(joint, terms)
    )
    rtp = through(origin, means[0] + stake, means[1:]) * (1 / stake)
    matrix = [[covariance(i, j) / stake**2 for j in terms] for i in terms if with_variance]
    with meter().anew():
        is_exact = joint is not None or isinstance(repricer.of(raised()).net.variance, Fraction)
    return MomentForms(rtp, QuadraticForm(origin, matrix) if matrix else None, is_exact)


def _of_cases(joint: Distribution, terms: range) -> tuple[list[Number], Covariance]:
    """The mean of each term and their covariance, from one count that gives each case's net in every game."""
    sums: Counter[int | tuple[int, int]] = Counter()
    for nets, weight in joint.weights.items():
        parts = [(0, nets[0]), *((i, net - nets[0]) for i, net in enumerate(nets) if net != nets[0])]
        sums.update({i: weight * x for i, x in parts})
        sums.update({(i, j): weight * x * y for (i, x), (j, y) in product(parts, parts)})
    means: list[Number] = [Fraction(sums[i], joint.denominator) for i in terms]
    return means, lambda i, j: Fraction(sums[i, j], joint.denominator) - means[i] * means[j]


def _by_counting_each(
    raised: Callable[..., Game], terms: range, repricer: Repricer
) -> tuple[list[Number], Covariance]:
    """The same from a count of each game.

    It is for when there is no joint count, as when the round itself adds up the pays. `raised(i, j)` is the
    game with a step added for each term named. A variance is quadratic, so its second differences give the
    covariances. One count of a slot may take much of the limit on steps, so each has a limit of its own.
    """
    is_slot = bool(program_of(repricer.game).reels)

    @cache
    def figures(*steps: int) -> tuple[Quantity, Quantity]:
        with meter().anew() if is_slot else nullcontext():
            net = repricer.of(raised(*steps)).net
        return net.mean, net.variance

    def variance(*steps: int) -> Fraction:
        return _known(figures(*sorted(filter(None, steps)))[1], "variance")

    def covariance(i: int, j: int) -> Number:
        if i and j:
            return (variance(i, j) - variance(i) - variance(j) + variance()) / 2
        return (variance(k) - variance() - covariance(k, k)) / 2 if (k := i or j) else variance()

    present = _known(figures()[0], "expected value")
    return [present, *(_known(figures(i)[0], "expected value") - present for i in terms[1:])], covariance


def _known(figure: Quantity, what: str) -> Fraction:
    if isinstance(figure, Missing):
        raise UsageError(f"the wager's {what} is {figure.reason}", "Cap the win, or the number of passes.")
    return enclosure(figure).value
