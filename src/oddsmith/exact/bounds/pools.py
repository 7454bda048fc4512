"""Bounds on a summary of several dice, each of which has a tail, as exploding dice do.

The groups in which every die shows a listed face are counted exactly, by `exact.draws`. All the other groups
become one row, and this gives the abstract value of a summary there.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from oddsmith.exact.bounds.affine_forms import (
    ANYTHING,
    AffineForm,
    RandomVariable,
    form_of,
    interval,
    remainder,
)
from oddsmith.model import reducers
from oddsmith.model.evaluator import reducer_of
from oddsmith.model.nodes import Fold
from oddsmith.model.values import Names, Value
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, enclosure
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import is_number

_MONOTONE = (reducers.SUM, reducers.MIN, reducers.MAX, reducers.ANY, reducers.ALL)


def abstract_summary(
    fold: Fold,
    names: Names,
    count: int,
    listed: Sequence[tuple[Value, int]],
    unlisted: Sequence[tuple[Value, int, bool]],
    denominator: int,
    *,
    alone: bool,
) -> Value:
    """The value of `fold` over `count` dice, given that at least one of them is in its tail.

    `listed` has (item, weight) for each face, and `unlisted` has (item, weight, certain), both out of
    `denominator`. A sum has exact moments only if it is `alone`, the draw's one summary, because the
    correlation between summaries is not worked out.
    """
    items = [face[0] for face in (*listed, *unlisted)]
    if fold.reducer not in _MONOTONE or not all(is_number(x) or isinstance(x, AffineForm) for x in items):
        return ANYTHING
    weights: dict[Value, int] = defaultdict(int)
    for item, weight in listed:
        weights[item] += weight
    rest = [remainder(*face) for face in unlisted]
    die = Distribution(weights, denominator, rest)
    low, high = min(part.low for part in rest), max(part.high for part in rest)
    if fold.reducer in (reducers.ANY, reducers.ALL):
        return interval(0, 1)
    of = reducer_of(fold, names).of
    low, high = (
        of([low] + [min([low, *weights])] * (count - 1)),
        of([high] + [max([high, *weights])] * (count - 1)),
    )
    unseen = 1 - (1 - die.unlisted) ** count
    if isinstance(die.mean_square, Missing) or not unseen:
        return interval(low, high)
    if alone and fold.reducer is reducers.SUM and fold.best is None and (moments := _sum_moments(die, count)):
        return form_of(RandomVariable(low, high, moments=moments))
    # Each of these summaries is at most Σ|x| in size, and E[(Σ|x|)²; A] ≤ n²·E[x²; A] for one die x.
    square = enclosure(die.mean_square).high
    own = square - _moments(Distribution(weights, denominator)).second[0][0]
    return interval(low, high, count**2 * (own + (count - 1) * die.unlisted * square) / unseen)


def _moments(part: Distribution) -> Moments:
    """The moments of a distribution whose figures are exact."""
    mass, mean, square = (cast(Fraction, figure) for figure in (part.mass, part.mean, part.mean_square))
    return Moments(mass, (mean,), ((square,),))


def _sum_moments(die: Distribution, count: int) -> Moments | None:
    """The moments of the whole sum, less those of the part in which every die is listed."""
    if not all(isinstance(figure, Fraction) for figure in (die.mass, die.mean, die.mean_square)):
        return None
    listed = _moments(Distribution(die.weights, die.denominator))
    parts = [(1, _moments(die).summed(count))]
    if listed.mass:
        given = Moments.total([(1, listed)], 1, over=listed.mass)
        return Moments.total([*parts, (-(listed.mass**count), given.summed(count))], 1)
    return Moments.total(parts, 1)
