"""Drawing with replacement: dice, wheels, chances, spins, and functions that are rolled like dice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import ANYTHING, is_abstract
from oddsmith.exact.bounds.lazy_sums import total_of_copies
from oddsmith.exact.bounds.pools import abstract_summary
from oddsmith.exact.bounds.sum_expansion import lacks_pgf
from oddsmith.exact.draws.crowds import FEWEST, Crowd, RollResults
from oddsmith.exact.draws.methods import COMBINATIONS, CountingRule, DrawnPool
from oddsmith.exact.draws.step import DrawParts, Face, item_of
from oddsmith.exact.loops.outcomes import LoopTruncation
from oddsmith.exact.reels.looks import AREA, Look, positions_in
from oddsmith.exact.reels.outcomes import outcomes, visit_ahead
from oddsmith.exact.reels.rerolls import rerolled
from oddsmith.exact.states import ABSTRACT, CONCRETE, DOUBTFUL, GRADE, Batch, Key, States
from oddsmith.exact.steps import Step, Successors
from oddsmith.limits import LITTLE, meter
from oddsmith.model import reducers
from oddsmith.model.evaluator import count_of, faces_of
from oddsmith.model.nodes import Apply, Draw, Fold, Reroll, Spin, Trial
from oddsmith.model.values import Names, Value

_SPINS_SAMPLED = 4
"""Where each state needs its own count of the screens, the cheapest of so many foretells the rest."""


class RollStep(Step, DrawParts):
    """A roll. Its outcomes are counted once for each number of dice and each value of what else it reads."""

    def __init__(
        self,
        draw: Draw,
        counting: CountingRule,
        play: Callable[[Trial], States],
        truncation: LoopTruncation,
    ) -> None:
        DrawParts.__init__(self, draw)
        Step.__init__(self, sorted(draw.reads), self.targets)
        self._counting, self._play, self._as_sums = counting, play, bool(truncation.sums)
        self._truncation = truncation
        self._counted: dict[tuple[int, Key], RollResults] = {}

    def work_out(self, batch: Batch, rows: Sequence[int]) -> Iterator[Successors[Key]]:
        costs, areas, of_areas = list[int](), set[Key](), self._areas_handed_on()
        states = list(map(batch.names, rows))
        if isinstance(look := self.draw.source, Look):
            visit_ahead(look, positions_in(self.draw), states)
        for names in states:
            if isinstance(look, Look) and len(costs) == _SPINS_SAMPLED:
                meter().expect(min(costs) * max(len(rows) - len(costs), len(areas)))
            least, start = names[GRADE], meter().steps
            found = self.followed(names, self._outcomes)
            found = found or RollResults([((ANYTHING,) * len(self.targets), 1, least)], 1)
            meter().spend(50 + len(found.rows))
            ways: dict[Key, int] = {}
            for values, weight, grade in found.rows:
                key = (max(grade, least), *values)
                ways[key] = ways.get(key, 0) + weight
            costs.append(meter().steps - start)
            if of_areas:
                areas.update(tuple(values[i] for i in of_areas) for values, _, _ in found.rows)
            yield Successors(ways, found.cases)

    def _areas_handed_on(self) -> list[int]:
        """The positions of the areas that a spin gives. Like sticky wilds, each will change another."""
        if not isinstance(look := self.draw.source, Look):
            return []
        views = (look.views[position] for position in positions_in(self.draw))
        return [i for i, view in enumerate(views) if isinstance(view, Apply) and view.operator is AREA]

    def _outcomes(self, names: Names) -> RollResults:
        count = count_of(self.draw, names, "crowd")
        if (key := (count, self.read(names))) not in self._counted:
            self._counted[key] = self._in_full_or_as_crowd(count, names)
        return self._counted[key]

    def _in_full_or_as_crowd(self, count: int, names: Names) -> RollResults:
        """A roll that is too large to count in full may still be counted as a crowd.

        If raising a limit would give its whole distribution, moments alone are not offered instead. If one
        roll used up the steps, they are waived. That is done once in a request, and then crowds come first.
        """
        if (outlier := self._truncation.outlier) is not None and (crowd := self._crowd(count, names)):
            return crowd.outliers(outlier)
        if meter().waived and (crowd := self._crowd(count, names)) and crowd.can_be_listed:
            self._truncation.has_crowd = True
            return crowd.rows()
        start = meter().steps
        try:
            return self._count(count_of(self.draw, names), names)
        except LimitError as error:
            lost = (meter().steps - start) * (error.limit == "steps" and not meter().waived)
            if error.limit not in ("dice", "memory", "states") and 2 * lost <= meter().limits.steps:
                raise
            with meter().on_the_side(LITTLE) if lost else nullcontext():
                crowd = self._crowd(count, names)
            if crowd is None or not (error.limit == "dice" or crowd.can_be_listed):
                raise
        meter().waive(lost)
        self._truncation.has_crowd = True
        return crowd.rows()

    def _crowd(self, count: int, names: Names) -> Crowd | None:
        source = self.draw.source
        needs_members = any(x.reducer.collects and not x.best for x in self.folds)
        if count < FEWEST or self._counting is COMBINATIONS or needs_members:
            return None
        if isinstance(source, Trial):
            faces = [Face(value, row[0], grade) for (grade, value), row in self._play(source).rows.items()]
        else:
            assert not isinstance(source, Spin | Reroll)
            faces = [Face(*face) for face in faces_of(source, names).items()]
        is_concrete = all(face.grade == CONCRETE for face in faces)
        return Crowd(self.folds, faces, count, names, self._truncation.cutoff) if is_concrete else None

    def _count(self, count: int, names: Names) -> RollResults:
        source = self.draw.source
        if isinstance(source, Trial):
            return self._of_trials(self._play(source), count, names) if count else self._group([], 0, names)
        if isinstance(source, Spin):
            assert isinstance(source, Look)
            seen = outcomes(source, positions_in(self.draw), names, as_sums=self._as_sums)
            rows = [(values, weight, ABSTRACT * is_abstract(values)) for values, weight in seen.items()]
            self._truncation.has_unlistable_spin |= any(grade and lacks_pgf(x) for x, _, grade in rows)
            return RollResults(rows, sum(seen.values()))
        if isinstance(source, Reroll):
            screens = rerolled(source, names)
            rows = [((screen,) * len(self.targets), weight, CONCRETE) for screen, weight in screens.items()]
            return RollResults(rows, sum(screens.values()))
        faces = faces_of(source, names)
        if self.draw.count is None:
            rows = [((face,) * len(self.targets), weight, CONCRETE) for face, weight in faces.items()]
            return RollResults(rows, sum(faces.values()))
        once = self._counting is COMBINATIONS
        return self._group(
            [Face(face, 1 if once else weight) for face, weight in faces.items()], count, names
        )

    def _group(self, faces: list[Face], count: int, names: Names) -> RollResults:
        """The outcomes of the summaries of `count` dice with these faces."""
        if not self.folds:
            return RollResults([((), 1, CONCRETE)], 1)
        pool = DrawnPool(count, self._counting, sum(face.weight for face in faces))
        rows = self.summarised(pool, faces, names)
        return RollResults([(values, ways[0], CONCRETE) for values, ways in rows.items()], pool.cases)

    def _total(self, faces: list[Face], count: int, names: Names) -> Value | None:
        """If the draw's one summary is a plain sum, that sum as a lazy sum."""
        match self.folds:
            case [Fold(reducers.SUM, best=None) as fold] if all(face.grade != DOUBTFUL for face in faces):
                item = item_of(fold, names)
                return total_of_copies([(item(face), face.weight) for face in faces], count)
        return None

    def _of_trials(self, trial: States, count: int, names: Names) -> RollResults:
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
            return RollResults([((total,), 1, ABSTRACT)], 1)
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
        return RollResults([*rows, *[(values, cases - seen, ABSTRACT)] * (cases > seen)], cases)
