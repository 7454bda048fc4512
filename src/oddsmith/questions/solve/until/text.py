"""The text of `solve --until`: what the search found and how sure that is, or why it found nothing."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.advice import Text, Tip, joined
from oddsmith.errors import LimitError, OddsmithError, UnmetError, UsageError
from oddsmith.presentation.document import Answer, Note, Sheet
from oddsmith.presentation.numbers import Money, Shown, as_noted, decimal
from oddsmith.questions.options import AMOUNTS, COUNTS
from oddsmith.questions.ranges import Varied
from oddsmith.questions.solve.until.conditions import Condition
from oddsmith.questions.solve.until.probes import Probe, ProbeVerdict
from oddsmith.questions.solve.until.search import (
    FURTHEST,
    IntegerSearch,
    directions,
    has_gaps,
    is_promising,
    is_uneven,
    known,
    nearest,
)
from oddsmith.questions.sweep.figure_names import described, writer
from oddsmith.questions.sweep.surveys import Survey

_MORE_WORK = Text(Tip.SEARCH_FURTHER)
_ENDLESS = "Play without end ruins anyone who gains nothing on average. Give a number of rounds."


@dataclass(frozen=True)
class UntilExplainer:
    """Words the outcome of a search that has been run. `name` is the param or option that was varied."""

    survey: Survey
    name: Varied
    condition: Condition
    search: IntegerSearch

    def sheet(self, answer: Probe, before: Probe | None) -> Sheet:
        least = "the least" if self._is_sure(answer) else "of those tried, the least"
        lead = f"{self.survey.title}: {least} {self._noun} at which {self._goal} is {self._value(answer)}."
        return [
            Answer(lead),
            Answer(f"There it is {self._figure(answer)}{self._below(answer, before)}"),
            *map(Note, filter(None, [self.survey.held(), self._assurance(answer)])),
        ]

    def warnings(self, answer: Probe) -> list[str]:
        """That a smaller value may also do, or that a larger one does not."""
        said, probes = [], self.search.probes
        if not self._is_sure(answer):
            why = (
                "the game refuses some values"
                if has_gaps(probes)
                else f"the {self._words} does not move one way"
            )
            tried = f"{self._untried(answer):,} of those below {self._value(answer)} were not tried"
            said.append(f"{why}, so a smaller {self._noun} may also meet the condition: {tried}.")
        if failing := [x for x in probes if x.value > answer.value and x.verdict is ProbeVerdict.UNMET]:
            furthest = f", and at others up to {self._value(failing[-1])} at least" if failing[1:] else ""
            said.append(
                f"larger values do not all meet the condition: it fails again at {self._value(failing[0])}, "
                f"where the {self._words} is {self._figure(failing[0])}{furthest}."
            )
        return said

    def refusal(self) -> OddsmithError:
        """Why there is no answer, and what comes nearest."""
        probes, first = self.search.probes, self.search.first
        if not known(probes):
            return self._nowhere(probes)
        if first and first.verdict is ProbeVerdict.MET:
            return self._unfinished(first)
        if first and first.verdict is ProbeVerdict.TOO_NEAR:
            return self._too_near(first)
        if first and first.error:
            return LimitError(
                f"cannot tell whether {self._goal} at {self._at(first)}: {first.error.message}",
                f"{self._surely() or self._nearest()}\n{first.error.hint}".strip(),
            )
        return self._never(probes)

    def _nowhere(self, probes: Sequence[Probe]) -> OddsmithError:
        """The error when no value has a figure.

        It gives the commonest cause other than a broken requirement, if there is one.
        """
        errors = [probe.error for probe in probes if probe.error]
        own = [error for error in errors if not isinstance(error, UnmetError)]
        if not own:
            return UsageError(
                f"no whole {self._noun} that was tried is allowed: {errors[0].message}",
                Text(Tip.SWEEP_FOR_FRACTIONS),
            )
        commonest = Counter(error.message for error in own).most_common(1)[0][0]
        return next(error for error in own if error.message == commonest)

    def _unfinished(self, first: Probe) -> OddsmithError:
        """The error when a value meets the condition, but the search did not reach the least one."""
        if first.value <= -FURTHEST:
            return UsageError(f"there is no least {self._noun}: {self._goal} even at {self._value(first)}")
        cause = f"the search reached its limit on work before it found the least {self._noun}"
        return LimitError(cause, f"{self._surely()}\n" + _MORE_WORK)

    def _too_near(self, tie: Probe) -> OddsmithError:
        return UsageError(
            f"cannot tell whether {self._goal} at {self._at(tie)}: there it is {self._figure(tie)}, "
            "which is too near to tell, and there are no exact fractions to settle it",
            f"No smaller value that was tried meets it. {self._surely()}".strip()
            + "\nMove the threshold a little, to the side that you mean.",
        )

    def _never(self, probes: Sequence[Probe]) -> OddsmithError:
        """The error when every figure that was found fails the condition."""
        own, moves = known(probes), directions(probes)
        tried = f"from {self._value(own[0])} to {self._value(own[-1])}"
        cause = f"found no {self._noun} {tried} at which {self._goal}"
        beyond = [x.error for x in probes if x.value > own[-1].value and x.error]
        is_cut_short = not beyond and own[-1].value < FURTHEST
        if not moves and own[1:]:
            is_doomed = self.condition.show == "player.p_ruin" and own[0].low == 1
            idle = "it does not move" if is_cut_short else f"{self.name.name} does not affect it"
            why = "ruin is certain" if is_doomed else idle
            lines = [f"It is {self._figure(own[0])} at every value tried."]
            lines += [_ENDLESS] * (is_doomed and self.survey.play.rounds == math.inf)
        else:
            why, lines = self._trend(own, is_cut_short), [self._nearest()]
        lines += [f"Beyond that, {beyond[0].message}." if beyond else "", self.survey.held()]
        lines += [_MORE_WORK] * (self.search.is_spent or (is_cut_short and len(moves) != 1))
        return UsageError(f"{cause}: {why}" if why else cause, joined("\n", lines))

    def _trend(self, own: Sequence[Probe], is_cut_short: bool) -> str:
        """Why the figure's trend does not lead to the threshold, or "" if there is nothing to say."""
        moves = directions(own)
        if self.search.is_spent:
            return "the search reached its limit on work"
        if len(moves) == 2:
            return "it does not move one way, and not every value was tried" if self._untried(own[-1]) else ""
        if moves == {-self.condition.direction}:
            return (
                f"it {'rises' if 1 in moves else 'falls'} as {self.name.name} grows, which is the wrong way"
            )
        is_level = own[-1].value == FURTHEST and not is_promising(own, self.condition)
        return "it levels off" if is_cut_short or is_level else ""

    def _nearest(self) -> str:
        best = nearest(self.search.probes, self.condition)
        return f"The nearest is {self._figure(best)}, at {self._at(best)}." if best else ""

    def _surely(self) -> str:
        """A sentence on the least value that is known to meet the condition, if there is one."""
        met = next((probe for probe in self.search.probes if probe.verdict is ProbeVerdict.MET), None)
        return f"It surely is at {self._at(met)}, where it is {self._figure(met)}." if met else ""

    def _below(self, answer: Probe, before: Probe | None) -> str:
        if before:
            return f", and at {self._value(before)} it is {self._figure(before)}."
        lower = [x.error for x in self.search.probes if x.value < answer.value and x.error]
        why = f"below it, {lower[-1].message}" if lower else "no smaller value is tried"
        return f". That is from the very start: {why}."

    def _assurance(self, answer: Probe) -> str:
        """What the claim to be the least value rests on."""
        if answer.value == self.search.start or not self._is_sure(answer):
            return ""
        if self._untried(answer):
            return "This takes the figure to move one way, as it does at all the values tried."
        return "Every smaller value was tried." if is_uneven(self.search.probes) else ""

    def _is_sure(self, answer: Probe) -> bool:
        """Whether every smaller value was tried, or nothing suggests that bisection could miss one."""
        return not self._untried(answer) or not is_uneven(self.search.probes)

    def _untried(self, probe: Probe) -> int:
        """How many values below this one were not tried."""
        return probe.value - self.search.start - sum(x.value < probe.value for x in self.search.probes)

    @property
    def _words(self) -> str:
        return described(self.condition.show)[0]

    @property
    def _noun(self) -> str:
        option = self.name.option
        return f"number of {option}" if option in COUNTS else option or f"value of {self.name.name}"

    @property
    def _goal(self) -> str:
        """The condition in words.

        Its threshold is given as it was written, if it would otherwise be rounded.
        """
        threshold, written = self.condition.threshold, self.condition.written
        is_money = described(self.condition.show)[1] == "money" and (threshold * 100).denominator == 1
        text = Money(self.survey.game.currency)(threshold) if is_money else written
        return f"the {self._words} is {self.condition.relation} {text}"

    def _at(self, probe: Probe) -> str:
        return f"{self.name.name} = {self._value(probe)}"

    def _value(self, probe: Probe) -> str:
        return (Money(self.survey.game.currency) if self.name.option in AMOUNTS else decimal)(probe.value)

    def _figure(self, probe: Probe) -> str:
        """The figure, marked "just above" or "just below" if it would be printed like the threshold."""
        write, threshold = writer(self.condition.show, self.survey.game.currency), self.condition.threshold
        if probe.low == probe.high == threshold:
            return f"exactly {write(threshold)}"
        figure = write(_shown(probe))
        if probe.verdict is ProbeVerdict.TOO_NEAR:
            return str(figure) if figure.limit else f"about {figure.unmarked}"
        if not figure.looks_like(write(threshold)):
            return str(figure)
        return f"{figure} (just {'above' if probe.low > threshold else 'below'})"


def _shown(probe: Probe) -> Shown:
    figure, note, _ = probe.found
    if note and not figure:  # It is outside a float's range.
        return as_noted(figure, note)
    return probe.low if probe.low == probe.high and isinstance(probe.low, Fraction) else figure
