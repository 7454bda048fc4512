"""Counting a **crowd**: a rolled group too large to count in full, such as all the tickets of a lottery.

Its summaries depend only on how many members show each face. The likely ways of sharing the members out are
listed, each with a lower bound on its chance. All that those leave over is one abstract row, in which a sum
has exact moments: those of the whole, less those of what was listed. So a figure that is linear in the sums
has an exact mean and variance, and any other has proven bounds.

An abstract row raises no fault. So the engine also runs the round on `outliers`: results that can happen,
however unlikely, such as no winners among a million that are expected.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from oddsmith.exact.bounds.affine_forms import ANYTHING, RandomVariable, form_of, interval
from oddsmith.exact.draws.pools import SKIPPED, attempt
from oddsmith.exact.draws.step import Face, item_of
from oddsmith.exact.states import ABSTRACT, CONCRETE, Key
from oddsmith.limits import MUCH, briefly, meter
from oddsmith.model import reducers
from oddsmith.model.evaluator import reducer_of
from oddsmith.model.nodes import Body, Const, Fold
from oddsmith.model.operators import Failure
from oddsmith.model.traversal import can_fail, walk_with_trials
from oddsmith.model.values import Names, Value
from oddsmith.probability.likely_counts import likely_counts, number_listed
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import common_step, is_number

FEWEST = 1_000
"""A group of fewer is counted in full, or not at all."""
_SPARE_BITS = 80
"""The rest is this much smaller than the cutoff, since its values may be as large as the crowd."""


class RollResults(NamedTuple):
    rows: list[tuple[Key, int, int]]
    """What a roll can set its names to, with the ways and the grade of each."""
    cases: int


class Crowd:
    """`count` dice with these faces, of which `folds` are taken. None of those may need the whole group."""

    def __init__(
        self, folds: Sequence[Fold], faces: Sequence[Face], count: int, names: Names, cutoff: Fraction
    ) -> None:
        self._folds, self._count = folds, count
        self._bits = _SPARE_BITS + int(1 / cutoff).bit_length()
        self._reducers = [reducer_of(fold, names) for fold in folds]
        meter().spend(10 * len(faces) * len(folds))
        items, kinds = [item_of(fold, names) for fold in folds], Counter[Key]()
        for face in faces:
            kinds[tuple([item(face) for item in items])] += face.weight
        self._kinds = dict(reversed(kinds.most_common()))
        """The faces that the folds can tell apart, as the item that each fold takes, lightest first."""

    @property
    def can_be_listed(self) -> bool:
        """Whether it has few enough likely results. If not, only its ranges and moments are known."""
        return number_listed(self._count, list(self._kinds.values()), self._bits) <= meter().limits.rows

    def rows(self) -> RollResults:
        weights = list(self._kinds.values())
        return self._rows(likely_counts(self._count, weights, self._bits) if self.can_be_listed else {})

    def outliers(self, members: int) -> RollResults:
        """Results in which so many `members` show one face, and the rest show the commonest other one.

        Their weights are next to nothing, and serve only to carry them through the round.
        """
        members, kinds = min(members, self._count), range(len(self._kinds))
        pairs = ({kind: members, kinds[-1 - (kind == kinds[-1])]: self._count - members} for kind in kinds)
        ways = (tuple(pair.get(kind, 0) for kind in kinds) for pair in pairs)
        return self._rows(dict.fromkeys(ways, 1)) if kinds[1:] else self.rows()

    def _rows(self, ways: Mapping[tuple[int, ...], int]) -> RollResults:
        """A row for each result of these ways to share out the members, and an abstract one for the rest."""
        meter().spend(len(ways) * len(self._folds) * (10 + 3 * len(self._kinds)))
        columns, listed = list(zip(*self._kinds, strict=True)), Counter[Key]()
        for counts, weight in ways.items():
            pairs = zip(self._reducers, columns, strict=True)
            listed[tuple([_summary(reducer, items, counts) for reducer, items in pairs])] += weight
        rows, cases = [(values, weight, CONCRETE) for values, weight in listed.items()], 1 << self._bits
        if rest := cases - listed.total():
            rows.append((self._rest(columns, listed, cases), rest, ABSTRACT))
        return RollResults(rows, cases)

    def _rest(self, columns: list[Key], listed: Mapping[Key, int], cases: int) -> Key:
        """The abstract value of each summary, in the cases that are not `listed`."""
        values = [self._range(i, items) for i, items in enumerate(columns)]
        sums = [
            i
            for i, items in enumerate(columns)
            if self._reducers[i] is reducers.SUM and all(map(is_number, items))
        ]
        whole = _moments(self._kinds, sums, sum(self._kinds.values())).summed(self._count)
        moments = Moments.total([(1, whole), (-1, _moments(listed, sums, cases))], len(sums))
        for axis, i in enumerate(sums):
            low, high = (self._count * end(columns[i]) for end in (min, max))
            step = common_step(*columns[i]) or None
            values[i] = form_of(RandomVariable(low, high, moments=moments, axis=axis, step=step))
        return tuple(values)

    def _range(self, fold: int, items: Key) -> Value:
        """An abstract value for one summary. One that rises with its items is between its two extremes."""
        reducer = self._folds[fold].reducer
        if any(isinstance(item, Failure) for item in items):
            return ANYTHING
        if reducer in (reducers.ANY, reducers.ALL):
            return interval(0, 1)
        if reducer is reducers.DISTINCT:
            return interval(0, len(items))
        if reducer not in (reducers.SUM, reducers.MIN, reducers.MAX) or not all(map(is_number, items)):
            return ANYTHING
        ends = [attempt(self._reducers[fold].of_copies, {end(items): self._count}) for end in (min, max)]
        return interval(*ends) if all(map(is_number, ends)) else ANYTHING


def try_outliers(plan: Body, run: Callable[[int], object]) -> None:
    """Raise any fault that `plan` has if a face of a crowd shows never, always, or about as often as some
    number in the script. `run` runs the plan on the outliers for one number of members.
    """
    if not any(map(can_fail, nodes := list(walk_with_trials(plan)))):
        return
    numbers = {abs(int(x.value)) for x in nodes if isinstance(x, Const) and is_number(x.value)}
    counts = {0, meter().limits.crowd, *(x + step for x in numbers if x for step in (-1, 0, 1))}
    for members in sorted(counts):
        with briefly(MUCH / len(counts)):
            run(members)


def _summary(reducer: reducers.Reducer, items: Key, counts: Sequence[int]) -> Value:
    """The result of `reducer`, or a `Failure`, if there are so many of each item."""
    copies: dict[Value, int] = {}
    for item, count in zip(items, counts, strict=True):
        if count and isinstance(item, Failure):
            return item
        if count and item is not SKIPPED:
            copies[item] = copies.get(item, 0) + count
    return attempt(reducer.of_copies, copies)


def _moments(weights: Mapping[Key, int], axes: Sequence[int], cases: int) -> Moments:
    """The partial moments of some parts of the keys, where each key has its weight out of `cases`."""
    meter().spend(len(weights) * (1 + len(axes)) ** 2)
    first = tuple(Fraction(sum(w * key[i] for key, w in weights.items()), cases) for i in axes)
    second = tuple(
        tuple(Fraction(sum(w * key[i] * key[j] for key, w in weights.items()), cases) for j in axes)
        for i in axes
    )
    return Moments(Fraction(sum(weights.values()), cases), first, second)
