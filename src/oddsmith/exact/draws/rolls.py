"""Drawing with replacement: dice, wheels, chances, spins, and functions that are rolled like dice."""

from collections.abc import Callable
from typing import NamedTuple

from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.exact.bounds.lazy_sums import total_of_copies
from oddsmith.exact.bounds.pools import abstract_summary
from oddsmith.exact.draws.methods import COMBINATIONS, CountingRule, DrawnPool
from oddsmith.exact.draws.step import DrawStep, Face, item_of
from oddsmith.exact.reels.screens import screens
from oddsmith.exact.states import ABSTRACT, CONCRETE, DOUBTFUL, GRADE, Key, States, StatesBuilder, Weights
from oddsmith.model import reducers
from oddsmith.model.evaluator import count_of, faces_of
from oddsmith.model.nodes import Draw, Fold, Spin, Trial
from oddsmith.model.values import Names, Value


class _Outcomes(NamedTuple):
    rows: list[tuple[Key, int, int]]
    """What the roll can set its names to, with the ways and the grade of each."""
    cases: int


class RollStep(DrawStep):
    """A roll. Its outcomes depend only on the names that it reads, and are cached by their values."""

    def __init__(
        self, draw: Draw, counting: CountingRule, play: Callable[[Trial], States], *, as_sums: bool
    ) -> None:
        super().__init__(draw)
        self._counting, self._play, self._as_sums = counting, play, as_sums
        self._known: dict[Key, _Outcomes] = {}

    def from_state(self, names: Names, weights: Weights, into: StatesBuilder) -> None:
        if (read := self.read(names)) not in self._known:
            self._known[read] = self._outcomes(names)
            self.foresee(len(self._known[read].rows))
        rows, cases = self._known[read]
        for values, ways, grade in rows:
            names.update(zip(self.targets, values))  # noqa: B905
            into.add(names | {GRADE: max(names[GRADE], grade)} if grade else names, weights, ways, cases)

    def _outcomes(self, names: Names) -> _Outcomes:
        source, count = self.draw.source, count_of(self.draw, names)
        if isinstance(source, Trial):
            return self._of_trials(self._play(source), count, names) if count else self._group([], 0, names)
        if isinstance(source, Spin):
            seen = screens(source, names, as_sums=self._as_sums)
            grades = [ABSTRACT * (self._as_sums and is_abstract(screen)) for screen in seen]
            return _Outcomes(list(zip(zip(seen), seen.values(), grades, strict=True)), source.reels.cycle)
        faces = faces_of(source, names)
        if self.draw.count is None:
            return _Outcomes(
                [((face,), weight, CONCRETE) for face, weight in faces.items()], sum(faces.values())
            )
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
