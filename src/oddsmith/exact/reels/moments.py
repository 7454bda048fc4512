"""The exact mean and variance of a win by ways, where its values are too many to list.

`ways` gives the win as a sum of terms, each a product over the reels. One matrix holds the sum, over all
screens so far, of the product of every two terms. A reel multiplies each entry by a sum over its own windows.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from operator import add

import numpy as np

from oddsmith.exact.bounds.affine_forms import RandomVariable, form_of
from oddsmith.exact.reels.row_groups import IntArray
from oddsmith.exact.reels.screen_counts import totals
from oddsmith.exact.reels.ways import ONE, Factor, Term, paid_runs
from oddsmith.exact.reels.windows import ReelResult, ReelResults
from oddsmith.limits import meter
from oddsmith.model.reels import Reels
from oddsmith.model.values import Value
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Number

_Tallies = tuple[int, ...]


def by_moments(reels: Reels, results: ReelResults) -> dict[tuple[tuple[Value, ...], _Tallies], int]:
    """Like `screen_counts.totals`, but the wins above 0 with the same tallies are one abstract value."""
    runs = list(paid_runs(reels))
    terms = [Term(run.pay * times, factors) for run in runs for times, factors in run.worth]
    least, most = min((run.pay for run in runs), default=0), sum(_most(term, results) for term in terms)
    hits, found = Counter[_Tallies](), dict[tuple[tuple[Value, ...], _Tallies], int]()
    for ((win,), tallies), screens in totals([reels], results, only_hits=True).items():
        if win:
            hits[tallies] += screens
        else:
            found[(0,), tallies] = screens
    times = np.array([0, *(term.times for term in terms)], object)
    for tallies, sums in _products([Term(1, (ONE,) * len(results)), *terms], results).items():
        if screens := hits[tallies]:
            first, second = Fraction(sums[0] @ times, screens), Fraction(times @ sums @ times, screens)
            variable = RandomVariable(least, most, moments=Moments(1, (first,), ((second,),)))
            found[(form_of(variable),), tallies] = screens
    return found


def _most(term: Term, results: ReelResults) -> Number:
    highest = (
        max(factor.of(x.windows[0]) for x in shown)
        for factor, shown in zip(term.factors, results, strict=True)
    )
    return max(term.times, 0) * math.prod(highest)


def _products(terms: Sequence[Term], results: ReelResults) -> Mapping[_Tallies, IntArray]:
    """For each total of the tallies, the sum over its screens of the factors of any two terms, multiplied."""
    width = len(next(iter(results[0])).tallies)
    sums: Mapping[_Tallies, IntArray] = {(0,) * width: np.ones((len(terms),) * 2, object)}
    for reel, shown in enumerate(results):
        own = list(_of_one_reel([term.factors[reel] for term in terms], shown))
        meter().spend(len(sums) * len(own) * len(terms) ** 2)
        further: dict[_Tallies, IntArray] = {}
        for (so_far, before), (more, matrix) in product(sums.items(), own):
            tallies = tuple(map(add, so_far, more))
            further[tallies] = before * matrix + further.get(tallies, 0)
        sums = further
    return sums


def _of_one_reel(
    factors: Sequence[Factor], results: Mapping[ReelResult, int]
) -> Iterator[tuple[_Tallies, IntArray]]:
    """`_products` for one reel. Many terms have the same factor there, and each is worked out once."""
    distinct, alike = list(dict.fromkeys(factors)), defaultdict(list)
    places = list(map(distinct.index, factors))
    meter().spend(len(results) * len(distinct) * (len(distinct) + 10))
    for result, weight in results.items():
        alike[result.tallies].append([weight, *(factor.of(result.windows[0]) for factor in distinct)])
    for tallies, rows in alike.items():
        weights, values = np.hsplit(np.array(rows, object), [1])
        yield tallies, ((weights * values).T @ values)[np.ix_(places, places)]
