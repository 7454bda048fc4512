"""The exact engine: from a round and an expression to the expression's distribution."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import count

from oddsmith.errors import TRY_SIMULATE, Fault, LimitError, Span, describe
from oddsmith.exact import cases
from oddsmith.exact.alike import with_alike_merged
from oddsmith.exact.checks import with_unused_pinned
from oddsmith.exact.counting import COMBINATIONS, ROLLED, Counting
from oddsmith.exact.endings import Depth
from oddsmith.exact.factors import Factors, advance
from oddsmith.exact.forward import Forward
from oddsmith.exact.fusing import fused
from oddsmith.exact.loop_shapes import with_exits_outside
from oddsmith.exact.reels.views import with_screens_as_lists
from oddsmith.exact.results import Counted
from oddsmith.exact.shoes import Shoes
from oddsmith.exact.states import States
from oddsmith.exact.witness import explain
from oddsmith.limits import meter
from oddsmith.model.nodes import Body, Const, Expr, Let, Loop, Trial
from oddsmith.model.slicing import RESULT, sliced
from oddsmith.model.walking import draws

_CUTOFFS = [Fraction(4, 10**digits) for digits in (13, 22, 40, 80, 160, 320)]
"""How little may be left going when a loop is cut off. Each is tried if the last was too rough."""
_ROUGH = Fraction(1)
_OF_COUNTING = ("states", "loop_states", "cycle", "rows", "steps", "memory")
_DEEPENING_SHARE = 0.1
_COMBINATIONS_SHARE = 0.02
_CHECKING_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Question:
    """An expression, with just the statements that it depends on."""

    as_written: Body
    plan: Body

    @property
    def cases(self) -> int | None:
        return cases.equally_likely_cases(self.as_written)

    @cached_property
    def combinations(self) -> int | None:
        return cases.combinations(self.as_written)


@contextmanager
def _pointing_to_simulate() -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        if error.limit in _OF_COUNTING:
            error.hint += f"\n{TRY_SIMULATE}"
        raise


class Engine:
    def __init__(self, round_: Body) -> None:
        self.follow(round_)
        self._unsolved: dict[Loop, LimitError | None] = {}
        self._suspects: dict[Span | None, None] = {}
        self._opening = lru_cache(maxsize=8)(self._run_opening)
        self._trial = cache(self._trial_question)

    def follow(self, round_: Body) -> None:
        """Answer for this round from now on. Draws that it shares with the last are not counted again."""
        self._labels = count(-2, -1)
        self._round = with_exits_outside(round_, self._labels)

    def warnings(self) -> list[str]:
        """What the counts so far could not settle."""
        unsolved = dict.fromkeys(str(error) for error in self._unsolved.values() if error)
        advice = "It does not in any case that was listed. Guard it with min() or a test."
        return [
            *(
                f"a loop was too large to solve, so some figures have bounds or are missing:\n{why}"
                for why in unsolved
            ),
            *(describe("this may go wrong after a very long loop", advice, span) for span in self._suspects),
        ]

    @_pointing_to_simulate()
    def question(self, expr: Expr) -> Question:
        return self._question(self._round, expr)

    def _question(self, body: Body, expr: Expr) -> Question:
        as_written = sliced((*body, Let(RESULT, expr, span=expr.span)))
        return Question(as_written, with_screens_as_lists(with_alike_merged(fused(as_written))))

    def check_the_rest(self, exprs: Iterable[Expr]) -> None:
        """Run whatever could go wrong that none of these expressions depends on."""
        if (pinned := with_unused_pinned(self._round, exprs)) is not self._round:
            with meter().on_the_side(_CHECKING_SHARE):
                self.count(self._question(pinned, Const(0)), lambda _: True)

    @_pointing_to_simulate()
    def count(self, question: Question, is_fine: Callable[[Counted], bool]) -> Counted:
        """Endless loops are followed further until the result `is_fine`, or that is too costly.

        So they are while something could go wrong in the cases left out, in the hope of reaching it.
        """
        (unchecked := meter().unchecked).clear()
        best, gave_up = self._count(question, _CUTOFFS[0])
        suspects = set(unchecked)
        with suppress(LimitError), meter().on_the_side(_DEEPENING_SHARE):
            for cutoff in _CUTOFFS[1:]:
                if gave_up or not (suspects or (best.is_endless and not is_fine(best))):
                    break
                unchecked.clear()
                deeper, gave_up = self._count(question, cutoff)
                best, suspects = (best, suspects) if gave_up else (deeper, set(unchecked))
        self._suspects |= dict.fromkeys(suspects)
        return best

    @_pointing_to_simulate()
    def count_roughly(self, question: Question) -> Counted | None:
        """With little of an endless loop listed. That is often enough for an exact mean and variance.

        None if something could go wrong in what is left out.
        """
        (unchecked := meter().unchecked).clear()
        counted, _ = self._count(question, _ROUGH)
        return None if unchecked else counted

    def count_combinations(self, question: Question) -> Counted | None:
        """Count each result of the one draw once, whatever its order. None if that is too costly."""
        with suppress(LimitError), meter().on_the_side(_COMBINATIONS_SHARE):
            return self._count(question, _CUTOFFS[0], COMBINATIONS)[0]
        return None

    def _count(
        self, question: Question, cutoff: Fraction, counting: Counting = ROLLED
    ) -> tuple[Counted, bool]:
        try:
            states, gave_up = self._run(question.plan, cutoff, counting)
        except Fault as fault:
            explain(fault, question.as_written)
            raise
        return Counted(states), gave_up

    def _run(self, plan: Body, cutoff: Fraction, counting: Counting = ROLLED) -> tuple[States, bool]:
        """Questions that make the same draws share the run up to the last of them."""
        last_draw = max((i + 1 for i, statement in enumerate(plan) if draws((statement,))), default=0)
        factors, forward = self._opening(plan[:last_draw], cutoff, counting)
        for statement in plan[last_draw:]:
            factors = advance(factors, statement, forward)
        return next(table for table in factors if RESULT in table.names), forward.depth.gave_up

    def _run_opening(self, opening: Body, cutoff: Fraction, counting: Counting) -> tuple[Factors, Forward]:
        depth = Depth(cutoff, self._unsolved)

        @cache
        def play(trial: Trial) -> States:
            states, gave_up = self._run(self._trial(trial).plan, cutoff)
            depth.gave_up |= gave_up
            return states

        forward = Forward(Shoes.of(opening), depth, play, counting)
        factors: Factors = ()
        for statement in opening:
            factors = advance(factors, statement, forward)
        return factors, forward

    def _trial_question(self, trial: Trial) -> Question:
        body = with_exits_outside(trial.body, self._labels)
        return self._question(with_unused_pinned(body, [trial.result]), trial.result)
