"""A wager's net by sampling, for a game whose distribution cannot be counted.

The exact engine is always asked first. The game is sampled if that passes a limit, or finds some figures of
the net, such as its mean, but cannot list its distribution. Those figures are kept.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from oddsmith.advice import SlowPlay, Text, Tip, advice_in, joined, parts_of
from oddsmith.errors import LimitError, UsageError, as_warning, listed
from oddsmith.language.literals import count_of
from oddsmith.limits import meter, metered, round_progress
from oddsmith.model.game import Game, Wager, program_of
from oddsmith.model.nodes import Const
from oddsmith.presentation.numbers import percent
from oddsmith.probability.distribution import Distribution, KnownFigures, Remainder
from oddsmith.probability.figures import Approximate, Missing, Quantity, has_ten_digits_or_tiny_error
from oddsmith.probability.numbers import Number
from oddsmith.probability.sampled import Sampled, Sampling
from oddsmith.questions.nets.checked import checked_nets
from oddsmith.questions.nets.played_round import played_round
from oddsmith.questions.options import Written
from oddsmith.questions.simulate.options import RunOptions

if TYPE_CHECKING:
    from oddsmith.probability.samples import Rivals, Sample
    from oddsmith.sampling.scripts import RoundScript
    from oddsmith.sampling.totals import RunTotals

Found = TypeVar("Found")

_IN_MACHINE_CODE, _ON_THE_EVALUATOR = 10_000_000, 200_000
"""The rounds in a sample, unless the user says."""
_TRIAL, _PATIENCE = 5, 600
"""In seconds: how long to play before judging the pace, and the longest that a usual sample may take."""
FEWEST, _MOST = 1_000, 10**15
"""A sample of fewer rounds says too little of its own error."""
_MOST_UNLISTED = Fraction(1, 100_000)
_LARGEST = 10**30
"""The sixth power of a net, which the interval of a variance needs, must fit in a float."""
_MOST_SWAY = 0.25
_UNKNOWN = Missing.out_of_reach("the game is too large to count")


@dataclass(frozen=True)
class SampleRequest:
    """How to sample a game, should that be needed."""

    rounds: int | None
    """None for the `usual_size`."""
    running: RunOptions

    @classmethod
    def of(cls, rounds: Written, seed: Written) -> SampleRequest:
        """Check the options, and pick a seed if none is given."""
        if (count := None if rounds is None else count_of(rounds, "sample")) and not FEWEST <= count <= _MOST:
            raise UsageError(f"a sample must have from {FEWEST:,} to 1e15 rounds, not {rounds}")
        return cls(count, RunOptions.of(repeats=None, seed=seed, threads=None, scheduler=None, paths=None))


def usual_size(script: RoundScript) -> int:
    """How many rounds to sample, if the user does not say."""
    return _ON_THE_EVALUATOR if isinstance(script.translation, str) else _IN_MACHINE_CODE


def within_patience(play: Callable[[int], Found], rounds: int, warnings: list[str]) -> Found:
    """Play so many rounds. Each time that the pace is too slow for them, start again with a tenth as many."""
    show, started = round_progress.get(), time.monotonic()

    def watch(played: int, done: float) -> None:
        nonlocal started
        show(played, done)
        if not played:
            started = time.monotonic()
        elif rounds >= 10 * FEWEST and time.monotonic() - started > max(_TRIAL, _PATIENCE * done):
            raise TimeoutError

    token, usual = round_progress.set(watch), rounds
    try:
        while True:
            with suppress(TimeoutError):
                found = play(rounds)
                break
            rounds //= 10
    finally:
        round_progress.reset(token)
    if rounds < usual:
        warnings.append(f"this game is slow to play, so {rounds:,} rounds were sampled, and not {usual:,}.")
    return found


def is_listed(net: Distribution) -> bool:
    """Whether so much of a distribution is listed that a sample would add nothing."""
    return net.unlisted <= _MOST_UNLISTED


@dataclass(frozen=True)
class SampledNet:
    """A sample of a wager's net, with whatever was `counted` of it."""

    sample: Sample
    counted: Distribution | None = None

    @property
    def sampling(self) -> Sampling:
        return self.sample.sampling

    @cached_property
    def moments(self) -> Distribution:
        """A distribution that lists nothing, but has the mean and the variance if they were counted."""
        moments = (self.counted.mean, self.counted.mean_square) if self.counted else (_UNKNOWN,) * 2
        mean, square = (x if has_ten_digits_or_tiny_error(x) else _UNKNOWN for x in moments)
        return Distribution({}, 1, [Remainder(1, -math.inf, math.inf)], KnownFigures(mean, square))

    @property
    def mean(self) -> Fraction | Approximate | Sampled:
        return self._or_sampled(self.moments.mean, self.sample.mean)

    @property
    def variance(self) -> Fraction | Approximate | Sampled:
        return self._or_sampled(self.moments.variance, self.sample.variance)

    @staticmethod
    def _or_sampled(figure: Quantity, sampled: Sampled) -> Fraction | Approximate | Sampled:
        return sampled if isinstance(figure, Missing) else figure

    @cached_property
    def rivals(self) -> Rivals:
        from oddsmith.probability.samples import Rivals

        mean = None if isinstance(self.mean, Sampled) else float(self.mean)
        return Rivals(self.sample, mean, lacks_results=self._lacks_results)

    @property
    def _lacks_results(self) -> bool:
        """Whether some stated net never came up, or the sample has clearly less variance than was counted."""
        is_short = not isinstance(self.variance, Sampled) and self.sample.variance.high < float(self.variance)
        return is_short or bool(self.sample.unseen)

    def cautions(self, name: str) -> Iterator[str]:
        """A warning if the sample is too small for its own intervals to be trusted."""
        if (sway := self.sample.greatest_sway) > _MOST_SWAY:
            yield (
                f'one round made {percent(round(sway, 2))} of the variance in the sample of "{name}", so '
                "larger results may have been missed, and the intervals be too narrow. Sample more rounds."
            )


def unseen_rules(name: str, wager: Wager, seen: Collection[int], warnings: list[str]) -> tuple[Number, ...]:
    """The nets of the file's rules, such as a jackpot's, whose positions were not `seen` in a sample.

    A rule whose net varies has none to give, and gets a warning.
    """
    unseen = [rule for at, rule in enumerate(wager.open_rules) if rule.when and at not in seen]
    if varying := [f'"{rule.label}"' for rule in unseen if not isinstance(rule.net, Const)]:
        rules = listed(varying, most=5)
        warnings.append(
            f'{rules} never came up in the sample of "{name}", so no sampled figure allows for that.'
        )
    return tuple(rule.net.value for rule in unseen if isinstance(rule.net, Const))


def sample_of(seen: Distribution, sampling: Sampling, unseen: tuple[Number, ...] = ()) -> Sample:
    """The counts as a `Sample`, which works in floats."""
    from oddsmith.probability.samples import Sample

    if any(not 1 / _LARGEST < abs(value) < _LARGEST for value in seen.values + list(unseen) if value):
        raise LimitError("this wager has a result that is past the limit of 1e±30 for a sample")
    return Sample(seen, sampling, tuple(value for value in unseen if value not in seen.weights))


def net_or_sample(
    game: Game,
    name: str,
    request: SampleRequest,
    warnings: list[str],
    *,
    check: Callable[[], None] = lambda: None,
    at_least: int = 0,
) -> Distribution | SampledNet:
    """The distribution of a wager's net, or else a sample. Its default size is raised to `at_least`.

    `check` is called before any round is played, to refuse what a sample cannot answer.
    """
    try:
        with metered(meter().limits):
            counted: Distribution | None = checked_nets(game, [name], warnings)[name]
    except LimitError as error:
        counted = None
        warnings.append(too_large(error))
    if counted and is_listed(counted):
        return counted
    if counted:
        warnings.append(not_listed(name, counted))
    check()
    net = SampledNet(_played(game, name, request, at_least, warnings), counted)
    warnings += net.cautions(name)
    return net


def too_large(error: LimitError) -> str:
    """The warning that a game is sampled because of this refusal.

    The refusal stands if it was best play that could not be found, since a sample would need that too.
    """
    if Tip.SIMULATE_A_STRATEGY in advice_in(error.hint):
        raise error
    kept = [part for part in parts_of(error.hint) if part not in (Tip.SIMULATE, Tip.SIMULATE_INSTEAD, "\n")]
    error.hint = joined("\n", kept)
    return as_warning(error, "the game is too large to count, so it was sampled:")


def not_listed(name: str, counted: Distribution) -> str:
    """The warning that a wager is sampled although some of it was counted."""
    share = percent(counted.unlisted)
    return f'{share} of the results of "{name}" could not be listed, so its distribution was sampled.'


def _played(game: Game, name: str, request: SampleRequest, at_least: int, warnings: list[str]) -> Sample:
    """Play one wager at its own stake, on credit, and count its nets."""
    from oddsmith.sampling.bankrolls import BettingTerms, bankrolls_for
    from oddsmith.sampling.jobs import Job
    from oddsmith.sampling.scheduler import run_job
    from oddsmith.sampling.scripts import NET, RoundScript

    if (program := program_of(game)).state:
        raise program.state.refusal("a sample of its rounds")
    alone = replace(program, wagers={name: replace(program.wagers[name], parts={})}, measures={})
    script = RoundScript(replace(game, _program=alone), [name], is_whole=False, round_of=played_round)
    bankrolls = bankrolls_for(BettingTerms(stake=program.wagers[name].stake, players=1), script.net_steps)
    seed = request.running.seed

    def play(rounds: int) -> RunTotals:
        job = Job(script=script, bankrolls=bankrolls, rounds=rounds, repeats=1, seed=seed, followed=0)
        return run_job(job, request.running.threads)

    usual = max(usual_size(script), at_least)
    totals = play(request.rounds) if request.rounds else within_patience(play, usual, warnings)
    if totals.is_partial:
        raise KeyboardInterrupt
    if why := totals.job.why_not_compiled:
        warnings.append(Text(SlowPlay(why, in_all_rounds=True)))
    unseen = unseen_rules(name, program.wagers[name], {outcome[0] for _, outcome in totals.counts}, warnings)
    nets = Counter[Number]()
    for (_, outcome), count in totals.counts.items():
        nets[outcome[NET]] += count
    return sample_of(Distribution(dict(nets), totals.rounds), Sampling(totals.rounds, seed), unseen)
