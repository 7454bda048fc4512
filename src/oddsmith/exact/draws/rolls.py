"""Drawing with replacement: dice, wheels, chances, spins, and functions that are rolled like dice."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from oddsmith.exact.bounds.affine_forms import ANYTHING, is_abstract
from oddsmith.exact.bounds.lazy_sums import total_of_copies
from oddsmith.exact.bounds.pools import abstract_summary
from oddsmith.exact.draws.methods import COMBINATIONS, CountingRule, DrawnPool
from oddsmith.exact.draws.step import Drawing, Face, item_of
from oddsmith.exact.reels.screens import screens
from oddsmith.exact.states import ABSTRACT, CONCRETE, DOUBTFUL, GRADE, Batch, Key, States
from oddsmith.exact.steps import Step, Successors
from oddsmith.limits import meter
from oddsmith.model import reducers
from oddsmith.model.evaluator import count_of, faces_of
from oddsmith.model.nodes import Draw, Fold, Spin, Trial
from oddsmith.model.values import Names, Value


class _Outcomes(NamedTuple):
    rows: list[tuple[Key, int, int]]
    """What the roll can set its names to, with the ways and the grade of each."""
    cases: int


class RollStep(Step, Drawing):
    """A roll. Its outcomes are counted once for each number of dice and each value of what else it reads."""

    def __init__(
        self, draw: Draw, counting: CountingRule, play: Callable[[Trial], States], *, as_sums: bool
    ) -> None:
        Drawing.__init__(self, draw)
        Step.__init__(self, sorted(draw.reads), self.targets)
        self._counting, self._play, self._as_sums = counting, play, as_sums
        self._counted: dict[tuple[int, Key], _Outcomes] = {}

    def work_out(self, batch: Batch, rows: Sequence[int]) -> Iterator[Successors[Key]]:
        for names in map(batch.names, rows):
            least = names[GRADE]
            found = self.followed(names, self._outcomes)
            found = found or _Outcomes([((ANYTHING,) * len(self.targets), 1, least)], 1)
            meter().spend(50 + len(found.rows))
            ways: dict[Key, int] = {}
            for values, weight, grade in found.rows:
                key = (max(grade, least), *values)
                ways[key] = ways.get(key, 0) + weight
            yield Successors(ways, found.cases)

    def _outcomes(self, names: Names) -> _Outcomes:
        count = count_of(self.draw, names)
        if (key := (count, self.read(names))) not in self._counted:
            self._counted[key] = self._count(count, names)
        return self._counted[key]

    def _count(self, count: int, names: Names) -> _Outcomes:
        source = self.draw.source
        if isinstance(source, Trial):
            return self._of_trials(self._play(source), count, names) if count else self._group([], 0, names)
        if isinstance(source, Spin):
            seen = screens(source, names, as_sums=self._as_sums)
            grades = [ABSTRACT * (self._as_sums and is_abstract(screen)) for screen in seen]
            values = [(screen,) * len(self.targets) for screen in seen]
            return _Outcomes(list(zip(values, seen.values(), grades, strict=True)), source.reels.cycle)
        faces = faces_of(source, names)
        if self.draw.count is None:
            rows = [((face,) * len(self.targets), weight, CONCRETE) for face, weight in faces.items()]
            return _Outcomes(rows, sum(faces.values()))
        once = self._counting is COMBINATIONS
        return self._group(
            [Face(face, 1 if once else weight) for face, weight in faces.items()], count, names
        )

    def _group(self, faces: list[Face], count: int, names: Names) -> _Outcomes:
        """The outcomes of the summaries of `count` dice with these faces."""
        if not self.folds:
            return _Outcomes([((), 1, CONCRETE)], 1)
        pool = DrawnPool(count, self._counting, sum(face.weight for face in faces))
        rows = self.summarised(pool, faces, names)
        return _Outcomes([(values, ways[0], CONCRETE) for values, ways in rows.items()], pool.cases)

    def _total(self, faces: list[Face], count: int, names: Names) -> Value | None:
        """If the draw's one summary is a plain sum, that sum as a lazy sum."""
        match self.folds:
            case [Fold(reducers.SUM, best=None) as fold] if all(face.grade != DOUBTFUL for face in faces):
                item = item_of(fold, names)
                return total_of_copies([(item(face), face.weight) for face in faces], count)
        return None

    def _of_trials(self, trial: States, count: int, names: Names) -> _Outcomes:
        """The outcomes of rolling a function `count` times, where `trial` is the distribution of one call.

        The groups in which every item is concrete are counted as for any dice. The rest become one abstract
        row.
        """
        items = [item_of(fold, names) for fold in self.folds]
        listed, unlisted = list[Face](), list[Face]()
        for (grade, value), weights in trial.rows.items():
            face = Face(value, weights[0], grade)
            is_settled = grade != DOUBTFUL and not any(is_abstract(item(face)) for item in items)
            (listed if is_settled else unlisted).append(face)
        if not unlisted or not self.folds:
            return self._group(listed, count, names)
        if self._as_sums and (total := self._total(listed + unlisted, count, names)) is not None:
            return _Outcomes([((total,), 1, ABSTRACT)], 1)
        rows, seen = self._group(listed, count, names) if listed else ([], 0)
        values = tuple(
            abstract_summary(
                fold,
                names,
                count,
                listed=[(item(face), face.weight) for face in listed],
                unlisted=[(item(face), face.weight, face.grade != DOUBTFUL) for face in unlisted],
                denominator=trial.denominator,
                alone=len(self.folds) == 1,
            )
            for fold, item in zip(self.folds, items, strict=True)
        )
        cases = trial.denominator**count
        return _Outcomes([*rows, *[(values, cases - seen, ABSTRACT)] * (cases > seen)], cases)
