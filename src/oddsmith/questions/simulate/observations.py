"""The observed figures of wagers and measures: the formulas of `analyze`, on the empirical distribution."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

from oddsmith.exact.results import RuleOutcome
from oddsmith.forecasting.outlooks import LEVELS
from oddsmith.model.game import Measure, Wager
from oddsmith.model.values import Table, Value
from oddsmith.presentation.estimates import float_fields
from oddsmith.presentation.rows import ObservedRows
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, enclosure, ratio, root
from oddsmith.questions.analyze.measures import NOT_ONE_ROLL, value_figures
from oddsmith.questions.analyze.pay_tables import PayTable
from oddsmith.questions.analyze.results import PayResult
from oddsmith.questions.analyze.wagers import net_figures, part_figures
from oddsmith.questions.simulate.memory import StateErrors
from oddsmith.questions.simulate.results import (
    ObservedMeasure,
    ObservedPart,
    ObservedPay,
    ObservedTrack,
    ObservedWager,
)
from oddsmith.sampling.scripts import Observable
from oddsmith.sampling.totals import RunTotals

_PAY_FIGURES = ("net", "prize", "probability", "total", "contribution", "rtp")


@dataclass(frozen=True)
class Observer:
    """Turns outcome counts into records. It needs at least one round, and `decimal.localcontext(WIDE)`."""

    answers: Mapping[Observable, Mapping[Value, int]]
    """For each observable, how often it took each value."""
    rounds: int
    exact: bool
    with_state: StateErrors | None = None
    """Gives the errors, where rounds are not independent."""

    @classmethod
    def of(cls, totals: RunTotals, exact: bool, *, is_counted: bool) -> Observer:
        observables, answers = totals.job.script.observables, defaultdict[Observable, dict[Value, int]](dict)
        for (position, answer), count in totals.counts.items():
            answers[observables[position]][answer] = count
        with_state = StateErrors(totals, may_count=is_counted) if totals.job.batches else None
        return cls(answers, totals.rounds, exact, with_state)

    def wager(self, name: str, wager: Wager) -> ObservedWager:
        nets, of_rules, wagered = Counter[Value](), defaultdict[RuleOutcome, Counter[Value]](Counter), 0
        for (rule, net, at_risk, by), count in self.answers[Observable("wager", name)].items():
            nets[net] += count
            of_rules[rule, by][net] += count
            wagered += at_risk * count
        net, by_rule = self._counted(nets), {key: self._counted(counts) for key, counts in of_rules.items()}
        parts = {
            x: self._counted(self.answers[x])
            for x in (Observable("part", name, part) for part in wager.parts)
        }
        return ObservedWager(
            **self._figures(
                Observable("wager", name), net, net_figures(net, wager.stake, Fraction(wagered, self.rounds))
            ),
            label=wager.label,
            sides=wager.sides,
            stake=wager.stake,
            pays=tuple(map(self._pay, PayTable(wager, self.rounds, by_rule, None, NOT_ONE_ROLL).rows())),
            parts=Table(
                {
                    part.part: ObservedPart(**self._figures(part, x, part_figures(x, wager.stake)))
                    for part, x in parts.items()
                }
            ),
            distribution=ObservedRows(net),
        )

    def measure(self, name: str, measure: Measure) -> ObservedMeasure:
        values = self._counted(self.answers[observable := Observable("measure", name)])
        figures = self._figures(observable, values, value_figures(values))
        return ObservedMeasure(**figures, is_truth=measure.is_truth, distribution=ObservedRows(values))

    def tracks(self, tracks: Mapping[str, Measure]) -> Mapping[str, ObservedTrack]:
        """The tracks, if any play has ended. Players are independent, with state or without."""
        counts = {text: self.answers.get(Observable("track", text)) for text in tracks}
        return Table({text: self._track(seen, tracks[text]) for text, seen in counts.items() if seen})

    def _track(self, counts: Mapping[Value, int], track: Measure) -> ObservedTrack:
        values = Distribution(counts, players := sum(counts.values()))
        error = root(ratio(values.variance, players - 1, "one player shows no spread"))
        below = list(accumulate(counts[value] for value in values.values))
        quantiles = {
            f"quantiles.{level}": values.values[bisect_left(below, Fraction(level) * players)]
            for level in LEVELS
        }
        figures = {**value_figures(values), **quantiles, "standard_error": error, "unresolved": Fraction(0)}
        made = float_fields(figures, exact=self.exact)
        made["quantiles"] = Table({level: made.pop(f"quantiles.{level}") for level in LEVELS})
        return ObservedTrack(**made, is_truth=track.is_truth, distribution=ObservedRows(values))

    def _counted(self, counts: Mapping[Value, int]) -> Distribution:
        return Distribution(counts, self.rounds)

    def _figures(
        self, observable: Observable, values: Distribution, figures: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The figures as they are reported, with the standard error of the mean of `values`."""
        error = root(ratio(values.variance, self.rounds - 1, "one round shows no spread"))
        if self.with_state and not isinstance(error, Missing):
            error = root(self.with_state.variance_of_mean(observable))
        return float_fields({**figures, "standard_error": error}, exact=self.exact)

    def _pay(self, pay: PayResult) -> ObservedPay:
        figures = {name: getattr(pay, name) for name in _PAY_FIGURES}
        if pay.net is None:
            figures["net"] = figures["prize"] = Missing("the rule never applied")
        return ObservedPay(
            **float_fields(
                {name: Missing(pay.notes[name]) if x is None else x for name, x in figures.items()},
                exact=self.exact,
            ),
            label=pay.label,
            value=pay.value,
            count=int(enclosure(pay.ways or 0).value),
            net_varies=pay.net_varies,
            _rule=pay._rule,
        )
