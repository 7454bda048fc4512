"""The exact engine's entry point: from a round and an expression to the expression's distribution.

`Engine.question` slices the round for the expression and rewrites the slice. `Engine.count` runs it. If an
endless loop leaves the result too rough, it runs it again with a smaller cutoff (iterative deepening). A
round that adds up the wins of several spins is counted with lazy sums first.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from oddsmith.advice import Text, Tip, advice_in
from oddsmith.errors import LimitError, Span, as_warning, describe
from oddsmith.exact import cases
from oddsmith.exact.bounds.sum_expansion import MOMENTS_ONLY, Horizon, SumExpander, lacks_pgf
from oddsmith.exact.checks import with_unused_pinned
from oddsmith.exact.choices.play import BestPlay, Spot
from oddsmith.exact.draws.crowds import try_outliers
from oddsmith.exact.draws.dealt_counts import Shoes
from oddsmith.exact.draws.methods import COMBINATIONS, ROLLED, CountingRule
from oddsmith.exact.factors import Factors, advance
from oddsmith.exact.hands.entry import HandCounter
from oddsmith.exact.loops.normal_form import with_exits_outside, with_single_counts
from oddsmith.exact.loops.outcomes import LoopTruncation
from oddsmith.exact.loops.saturation import with_saturated_counts
from oddsmith.exact.pace import Pace
from oddsmith.exact.reels.spins import with_looks
from oddsmith.exact.results import Counted
from oddsmith.exact.rewrite.card_classes import with_card_classes
from oddsmith.exact.rewrite.fusion import fused
from oddsmith.exact.rewrite.lazy_blocks import with_lazy_blocks
from oddsmith.exact.rewrite.short_lists import with_short_lists_split
from oddsmith.exact.states import DOUBTFUL, States
from oddsmith.exact.transitions import Propagator
from oddsmith.exact.witness import explained
from oddsmith.limits import LITTLE, MUCH, briefly, meter
from oddsmith.model.nodes import GOAL, Body, Const, Expr, Let, Loop, Name, Trial
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.strategies import is_full
from oddsmith.model.traversal import choices, draws, repeats_spins, spins
from oddsmith.probability.generating_functions import SeriesExpander

if TYPE_CHECKING:
    from oddsmith.exact.choices.history import Askings

_CUTOFFS = [Fraction(4, 10**digits) for digits in (13, 22, 40, 80, 160, 320)]
"""The chance that may still be running when a loop is cut off. Each is tried if the last was too rough."""
_ROUGH = Fraction(1)
"""A cutoff that lists next to nothing of an endless loop."""
_FAR = Horizon(16_384)
_HORIZONS = [Horizon(2_048), _FAR, *(_FAR._replace(beyond=Fraction(4, 10**digits)) for digits in (13, 17))]
"""How far lazy sums are expanded. Each is tried if the last was too rough."""
_PRECISION = 1e-19
"""About how much chance the series of a lazy sum may lose to rounding."""
_OF_COUNTING = ("states", "loop_states", "cycle", "rows", "steps", "memory")
"""The limits that only counting meets, so that their errors can suggest simulating."""


@dataclass(frozen=True, eq=False)
class Question:
    """An expression, with just the statements that it depends on."""

    as_written: Body
    """The slice of the round, which ends by setting `RESULT`."""
    plan: Body
    """The same slice after `exact.rewrite` and `exact.reels.spins`. This is what is run."""
    solved: States | None = None
    """The table of `RESULT`, if `choices` or `hands` gave it. There is then no plan."""

    @property
    def cases(self) -> int | None:
        """The number of equally likely cases, if the draws are the same in every round."""
        return cases.equally_likely_cases(self.as_written)

    @cached_property
    def combinations(self) -> int | None:
        """If the one draw is `roll(x, n)`, the number of its results without regard to order."""
        return cases.combinations(self.as_written)

    @cached_property
    def adds_spins(self) -> bool:
        """Whether reels may be spun more than once, so that their wins are best kept as lazy sums."""
        return len(spins(self.plan)) > 1 or self.repeats_spins

    @cached_property
    def repeats_spins(self) -> bool:
        """Whether one spin may be made again and again."""
        return repeats_spins(self.plan)


class _Settings(NamedTuple):
    """How one attempt at a count is made."""

    cutoff: Fraction
    counting: CountingRule = ROLLED
    horizon: Horizon | None = None
    """If this is set, the wins of reels are kept as lazy sums, and expanded this far."""
    is_brief: bool = False
    """Whether it has only a share of the steps. A loop that it cannot solve may yet be solved with all."""
    is_trial: bool = False
    """Whether it is for what is played many times, such as a rolled function, whose errors would add up."""
    outlier: int | None = None
    """As in `LoopTruncation`."""

    @property
    def may_round(self) -> bool:
        return not (meter().exact or self.horizon or self.is_brief or self.is_trial)

    @property
    def memo_key(self) -> tuple[bool, bool]:
        """The key under which unsolvable loops are remembered, so that later attempts skip them."""
        return self.horizon is None, self.is_brief


class _Attempt(NamedTuple):
    """The result of counting once, with some settings."""

    counted: Counted
    settings: _Settings
    suspects: set[Span | None]
    """The places in the file that could fail in the cases that were not listed."""
    has_unlistable_spin: bool = False

    def is_settled(self, is_fine: Callable[[Counted], bool]) -> bool:
        """Whether there is no reason to try harder."""
        return not self.suspects and (not self.counted.is_endless or is_fine(self.counted))


_BY_PASSES = _Settings(_CUTOFFS[0])
_BY_MOMENTS = _Settings(_ROUGH, horizon=MOMENTS_ONLY)


def _outlying(members: int) -> _Settings:
    """For a run that only looks for faults, among the outliers of crowds."""
    return _Settings(_ROUGH, is_brief=True, outlier=members)


@contextmanager
def pointing_to_simulate(tip: Tip = Tip.SIMULATE) -> Iterator[None]:
    """Add `tip` to a refusal for the size of a count, unless it already says how to simulate."""
    try:
        yield
    except LimitError as error:
        if error.limit in _OF_COUNTING and not {Tip.SIMULATE, Tip.SIMULATE_A_STRATEGY} & {
            *advice_in(error.hint)
        }:
            error.hint = Text(error.hint, "\n", tip)
        raise


def rewritten(as_written: Body) -> Body:
    """A slice, in a form that is cheaper to count."""
    counted = with_saturated_counts(with_single_counts(with_short_lists_split(as_written)))
    return with_looks(with_card_classes(fused(counted)))


def best_play(round_: Body) -> BestPlay:
    """A round with choices, solved."""
    from oddsmith.exact.choices import solver

    return solver.best_play(round_, _count_part)


def spot_after(round_: Body, history: Sequence[str], askings: Askings | None = None) -> Spot:
    """The choice that comes after what the player has seen and chosen, with the worth of each option."""
    from oddsmith.exact.choices import solver

    return solver.spot_after(round_, history, askings or {}, _count_part)


def _count_part(body: Body, expr: Expr, in_full: bool) -> Counted:
    """Count a part of a round with choices that is pure chance. See `choices.plain_parts`."""
    question = (engine := Engine(body)).question(expr)
    return (not in_full and engine.count_roughly(question)) or engine.count(question, lambda _: True)


class Engine:
    """Counts expressions over one round, and shares work among those that make the same draws.

    >>> from oddsmith import load
    >>> from oddsmith.model.game import program_of
    >>> script = "n = 1\\nwhile roll(d6) != 6: n += 1"
    >>> program = program_of(load({"name": "Six", "round": script, "measures": {"throws": "n"}}))
    >>> engine = Engine(program.round)
    >>> question = engine.question(program.measures["throws"].value)
    >>> throws = engine.count(question, is_fine=lambda counted: True).distribution
    >>> print(throws.mean, throws.variance)
    6 30
    """

    def __init__(self, round_: Body) -> None:
        self.follow(round_)
        self._unsolved: dict[tuple[bool, bool], dict[Loop, LimitError | None]] = defaultdict(dict)
        self._obstacles: dict[str, None] = {}
        self._suspects: dict[Span | None, None] = {}
        self._hands = HandCounter()
        self._opening = lru_cache(maxsize=8)(self._run_opening)
        self._trial = cache(self._trial_question)
        self._sum_expander = cache(partial(SumExpander, SeriesExpander(_PRECISION)))

    def follow(self, round_: Body) -> None:
        """Answer for this round from now on. Draws that it shares with the last are not counted again."""
        self._labels = count(-2, -1)
        self._foreseen: tuple[Expr, ...] = ()
        self._as_written, self._round = round_, with_exits_outside(round_, self._labels)

    def warnings(self) -> list[str]:
        """Warnings of the loops that could not be solved so far, and of what could fail in their tails."""
        advice = "It does not in any case that was listed. Guard it with min() or a test."
        return [
            *self._obstacles,
            *(describe("this may go wrong after a very long loop", advice, span) for span in self._suspects),
        ]

    @pointing_to_simulate()
    def question(self, expr: Expr) -> Question:
        """Prepare `expr`, which is evaluated at the end of the round, to be counted."""
        return self._question(self._round, expr)

    def _question(self, body: Body, expr: Expr) -> Question:
        as_written = sliced((*body, Let(RESULT, expr, span=expr.span)))
        if choices(as_written):
            with pointing_to_simulate(Tip.SIMULATE if is_full(body) else Tip.SIMULATE_A_STRATEGY):
                play = best_play(self._as_written if body is self._round else body)
                if (solved := play.count(expr, self._foreseen)) is not None:
                    return Question(as_written, (), solved)
                scripted = play.scripted()
            return self._question(with_exits_outside(scripted, self._labels), expr)
        plan = rewritten(as_written)
        if solved := self._hands.count(as_written, plan):
            return Question(as_written, (), solved)
        return Question(as_written, with_lazy_blocks(plan))

    def check_the_rest(self, exprs: Iterable[Expr]) -> None:
        """Run the statements that could fail but that none of `exprs` depends on, to raise their faults."""
        self._foreseen = tuple(exprs)
        exprs = [*self._foreseen, *[Name(GOAL)] * bool(choices(self._round))]
        if (pinned := with_unused_pinned(self._round, exprs)) is not self._round:
            with meter().on_the_side(MUCH):
                self.count(self._question(pinned, Const(0)), lambda _: True)

    @pointing_to_simulate()
    def count(self, question: Question, is_fine: Callable[[Counted], bool]) -> Counted:
        """Count a question. Endless loops are expanded until the result `is_fine`, or that is too costly.

        They are also expanded further while something could fail in their tails, in the hope of reaching the
        fault.
        """
        if not question.adds_spins:
            return self._accepted(self._deepened(question, is_fine, _BY_PASSES))
        unlisted = self._attempt(question, _BY_MOMENTS)[0]
        best = self._summed(question, is_fine, unlisted)
        if not (best.is_settled(is_fine) or (best.has_unlistable_spin and question.repeats_spins)):
            # A script may do more with its wins than lazy sums can follow, and still be cheap to list.
            with briefly(MUCH):
                plain = self._deepened(question, is_fine, _BY_PASSES._replace(is_brief=True))
                if plain.is_settled(is_fine) or plain.counted.listed > best.counted.listed:
                    best = plain._replace(counted=plain.counted.knowing(unlisted.counted))
        return self._accepted(best)

    def _accepted(self, attempt: _Attempt) -> Counted:
        """The attempt's result. The loops that it could not solve are noted for `warnings`."""
        self._suspects |= dict.fromkeys(attempt.suspects)
        lead = "a loop was too large to solve, so some figures have bounds or are missing:"
        self._obstacles |= {
            as_warning(error, lead): None
            for error in self._unsolved[attempt.settings.memo_key].values()
            if error
        }
        return attempt.counted

    def _summed(self, question: Question, is_fine: Callable[[Counted], bool], unlisted: _Attempt) -> _Attempt:
        """Count with lazy sums, at one horizon after another. The count `unlisted` has their moments."""
        best = unlisted
        with suppress(LimitError), meter().on_the_side(1):
            for horizon in _HORIZONS:
                found = self._attempt(question, _Settings(_CUTOFFS[0], horizon=horizon))[0]
                best = found._replace(counted=found.counted.knowing(unlisted.counted))
                if best.is_settled(is_fine) or not self._sum_expander(horizon).is_cut:
                    break
        return best

    def _deepened(
        self, question: Question, is_fine: Callable[[Counted], bool], settings: _Settings
    ) -> _Attempt:
        """Count with smaller and smaller cutoffs until the result `is_fine` (iterative deepening).

        It keeps the last attempt that reached its cutoff, or else the first. Each costs about as much as all
        before it, so none starts once the share `LITTLE` of the steps has been spent.
        """
        best, gave_up = self._attempt(question, settings)
        last_start = meter().steps + meter().limits.steps * LITTLE
        with suppress(LimitError), meter().on_the_side(MUCH):
            for cutoff in _CUTOFFS[1:]:
                if gave_up or best.is_settled(is_fine) or meter().steps > last_start:
                    break
                deeper, gave_up = self._attempt(question, settings._replace(cutoff=cutoff))
                best = best if gave_up else deeper
        return best

    @pointing_to_simulate()
    def count_roughly(self, question: Question) -> Counted | None:
        """Count with little of any endless loop listed, which is often enough for an exact mean and variance.

        None if something could fail in the cases that were not listed.
        """
        rough = self._attempt(question, _BY_MOMENTS if spins(question.plan) else _Settings(_ROUGH))[0]
        return None if rough.suspects else self._accepted(rough)

    def count_far(self, question: Question) -> Counted | None:
        """Count with lazy sums listed to a fixed horizon, however much chance lies beyond it.

        None if that is too costly.
        """
        with suppress(LimitError), meter().on_the_side(1):
            listed = self._attempt(question, _Settings(_CUTOFFS[0], horizon=_FAR))[0]
            return listed.counted.knowing(self._attempt(question, _BY_MOMENTS)[0].counted)
        return None

    def count_combinations(self, question: Question) -> Counted | None:
        """Count each result of the one draw once, whatever its order. None if that is too costly."""
        with suppress(LimitError), meter().on_the_side(LITTLE):
            return self._attempt(question, _Settings(_CUTOFFS[0], COMBINATIONS))[0].counted
        return None

    def _attempt(self, question: Question, settings: _Settings) -> tuple[_Attempt, bool]:
        """Count once. It also gives whether a smaller cutoff would be of no use."""
        if question.solved:
            return _Attempt(Counted(question.solved), settings, set(), False), True
        (unchecked := meter().unchecked).clear()
        with explained(question.as_written):
            states, truncation = self._run(question.plan, settings)
            if settings.horizon and settings.horizon.length:
                states = self._sum_expander(settings.horizon).expanded(states, [RESULT], lambda _: True)
            suspects = set(unchecked)
            if truncation.has_crowd:
                try_outliers(question.plan, lambda members: self._run(question.plan, _outlying(members)))
        counted = Counted(states, truncation.rounding)
        attempt = _Attempt(counted, settings, suspects, truncation.has_unlistable_spin)
        return attempt, truncation.gave_up or truncation.has_unlistable_spin or bool(truncation.rounding)

    def _run(self, plan: Body, settings: _Settings) -> tuple[States, LoopTruncation]:
        """The table that holds `RESULT` after `plan`, and the record of how its loops fared.

        The **opening**, which is the plan up to its last draw, is cached, so questions with the same draws
        share it. The last statement is each question's own, even if it is a block of lazy draws.
        """
        last_draw = max((i + 1 for i, statement in enumerate(plan[:-1]) if draws((statement,))), default=0)
        factors, propagator = self._opening(plan[:last_draw], settings)
        if draws(plan[-1:]):
            propagator = replace(propagator, shoes=Shoes.of(plan))
        for statement in plan[last_draw:]:
            factors = advance(factors, statement, propagator)
        return next(table for table in factors if RESULT in table.names), propagator.truncation

    def propagator(self, plan: Body, *, by_moments: bool) -> Propagator:
        """What runs `plan` from any states, in fractions. With `by_moments`, no win of reels is listed."""
        return self._propagator(plan, (_BY_MOMENTS if by_moments else _BY_PASSES)._replace(is_trial=True))

    def outlying(self, plan: Body, members: int) -> Propagator:
        """What runs `plan` with each crowd giving only its outliers for so many `members`."""
        return self._propagator(plan, _outlying(members))

    def _propagator(self, plan: Body, settings: _Settings) -> Propagator:
        truncation = LoopTruncation(
            settings.cutoff,
            self._unsolved[settings.memo_key],
            sums=settings.horizon and self._sum_expander(settings.horizon),
            outlier=settings.outlier,
            may_round=settings.may_round,
        )

        @cache
        def play(trial: Trial) -> States:
            states, own = self._run(
                self._trial(trial).plan, settings._replace(counting=ROLLED, is_trial=True)
            )
            truncation.gave_up |= own.gave_up
            truncation.has_crowd |= own.has_crowd
            truncation.has_unlistable_spin |= own.has_unlistable_spin
            return states

        return Propagator(Shoes.of(plan), truncation, play, settings.counting)

    def _run_opening(self, opening: Body, settings: _Settings) -> tuple[Factors, Propagator]:
        """The tables after `opening`, and the propagator with which to go on from them."""
        propagator = self._propagator(opening, settings)
        if settings.horizon and settings.horizon.length:
            # If the opening lost nothing with every sum left unexpanded, that run serves here too.
            known = self._opening(opening, _BY_MOMENTS)[0]
            if not any(key[0] == DOUBTFUL or lacks_pgf(key) for table in known for key in table.rows):
                return known, propagator
        factors: Factors = ()
        pace = Pace(opening)
        for position, statement in enumerate(opening):
            pace.before(position, factors)
            factors = advance(factors, statement, propagator)
        # Questions share it from here, and one's error is not another's.
        propagator.truncation.may_round = False
        return factors, propagator

    def _trial_question(self, trial: Trial) -> Question:
        """A function that is rolled like a die is counted as a small round of its own."""
        body = with_exits_outside(trial.body, self._labels)
        return self._question(with_unused_pinned(body, [trial.result]), trial.result)
