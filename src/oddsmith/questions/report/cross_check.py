"""Tests the simulation against the exact figures, by auditing it as if it were a log of real play.

There are two tests from `audit`: of the count of each result, and of the total. They use the true
distribution and not a normal one, so a skewed game raises no more false alarms than another. Bonferroni's
correction over all the tests keeps the chance of any false alarm on the sheet within `RISK`.

Those tests need independent rounds and the whole distribution. With state, or for a wager of which only the
moments could be counted, just the means are compared.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from oddsmith.errors import LimitError
from oddsmith.limits import briefly
from oddsmith.model.values import Value
from oddsmith.presentation.records import quantity, record_fields
from oddsmith.presentation.rows import distribution_of
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, enclosure, root, times
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.analyze.results import MeasureResult, WagerResult
from oddsmith.questions.audit.matches import UNLISTED, MatchedLog
from oddsmith.questions.audit.mix import audit_mix
from oddsmith.questions.audit.prizes import Prizes
from oddsmith.questions.audit.total import smaller_tail
from oddsmith.questions.report.results import AGREES, DISAGREES, UNCHECKED, CrossCheck
from oddsmith.questions.simulate.answer import Simulation
from oddsmith.questions.simulate.results import ObservedMeasure, ObservedWager

RISK = Fraction(1, 1_000)

_SHARE = 0.1
"""The share of the limit on steps that the tests of one wager or measure may use."""
_NOT_COUNTED = Missing.out_of_reach("its distribution is too large to count")
_NO_BATCHES = Missing("does not apply: the simulation gives it no standard error")
_FREEDOM = 15
"""The degrees of freedom of the test of a mean. They are few, to allow for skew and for short runs."""
_ORDINARY = 10**100


class _Pair(NamedTuple):
    """A wager or measure as it was simulated and, if it could be counted, as it was computed."""

    name: str
    figure: str
    unit: Fraction
    """What a value is divided by, to give the figure."""
    seen: ObservedWager | ObservedMeasure
    known: WagerResult | MeasureResult | None


def listing_of(result: WagerResult | MeasureResult) -> Distribution | None:
    """Its whole distribution. Past the limits, what was listed of a wager's net, or None for a measure."""
    with suppress(LimitError):
        return distribution_of(result.distribution)
    return result._net if isinstance(result, WagerResult) else None


def cross_checks(
    analysis: Analysis | None, simulation: Simulation, sampled: Collection[str]
) -> tuple[CrossCheck, ...]:
    """Test each wager and measure against the simulation. Of one `sampled` from it, only the mean."""
    pairs, has_state = list(_pairs(analysis, simulation)), bool(analysis and analysis.long_run)
    rounds, tested = simulation.rounds_played, sum(pair.known is not None for pair in pairs)

    def check(pair: _Pair) -> CrossCheck:
        is_sampled = isinstance(pair.seen, ObservedWager) and pair.name in sampled
        if has_state or is_sampled:
            spread = "long_run_sd" if has_state and isinstance(pair.seen, ObservedWager) else "sd"
            return _check_mean(pair, spread, rounds, tested)
        return _check(pair, rounds, tested)

    return tuple(map(check, pairs))


def verdict_of(checks: Sequence[CrossCheck]) -> str:
    """It disagrees if any check does, and otherwise agrees if any check could be made."""
    verdicts = {check.verdict for check in checks}
    return next((verdict for verdict in (DISAGREES, AGREES) if verdict in verdicts), UNCHECKED)


def _pairs(analysis: Analysis | None, simulation: Simulation) -> Iterator[_Pair]:
    for name, wager in simulation.wagers.items():
        figure = "rtp" if wager.stake else "expected_value"
        known = analysis.wagers.get(name) if analysis else None
        yield _Pair(name, figure, wager.stake or Fraction(1), wager, known)
    for name, measure in simulation.measures.items():
        yield _Pair(name, "mean", Fraction(1), measure, analysis.measures.get(name) if analysis else None)


def _check(pair: _Pair, rounds: int, tested: int) -> CrossCheck:
    exact = listing_of(pair.known) if pair.known else None
    counts = distribution_of(pair.seen.distribution).weights
    p_value = _NOT_COUNTED if exact is None else _p_value(exact, counts, tested)
    return _judged(pair, _standard_error(pair, rounds), p_value)


def _check_mean(pair: _Pair, spread: str, rounds: int, tested: int) -> CrossCheck:
    """Student's t test. `spread` names the exact standard deviation.

    A sample that misses a jackpot understates its own error, so the exact one is a floor.
    """
    from scipy.special import stdtr  # SciPy is slow to import.

    seen, known = pair.seen, pair.known
    error = _NO_BATCHES if seen.standard_error is None else float(seen.standard_error) / pair.unit
    if known is None or (isinstance(error, Missing) and isinstance(known, MeasureResult)):
        return _judged(pair, error, _NOT_COUNTED if known is None else _NO_BATCHES)
    for name in (name for name in (pair.figure, spread) if getattr(known, name) is None):
        return _judged(pair, error, Missing(known.notes[name]))
    error = (
        max(float(seen.standard_error or 0), float(getattr(known, spread)) / math.sqrt(rounds)) / pair.unit
    )
    exact, observed = enclosure(getattr(known, pair.figure)), float(getattr(seen, pair.figure))
    gap = max(float(exact.low) - observed, observed - float(exact.high), 0)
    p_value = 2 * float(stdtr(_FREEDOM, -gap / error)) if error else float(not gap)
    return _judged(pair, error, min(p_value * tested, 1.0))


def _judged(pair: _Pair, error: Any, p_value: float | Missing) -> CrossCheck:
    figures = record_fields(
        computed=quantity(pair.known, pair.figure) if pair.known else _NOT_COUNTED,
        observed=quantity(pair.seen, pair.figure),
        standard_error=error,
        p_value=p_value,
    )
    verdict = UNCHECKED if isinstance(p_value, Missing) else DISAGREES if p_value < RISK else AGREES
    return CrossCheck(**figures, name=pair.name, figure=pair.figure, verdict=verdict)


def _standard_error(pair: _Pair, rounds: int) -> Any:
    """From the exact variance if there is one, since a sample that misses a jackpot understates it."""
    if pair.known and pair.known.variance is not None:
        return root(times(pair.known.variance, 1 / (rounds * pair.unit**2)))
    error: Any = quantity(pair.seen, "standard_error")
    return error if isinstance(error, Missing) else float(error) / pair.unit


def _p_value(exact: Distribution, counts: Mapping[Value, int], tested: int) -> float | Missing:
    """The smaller p-value of the tests, corrected for all `tested` rows. 0 if an impossible value came up."""
    if any(not exact.at(value)[1] for value in counts):
        return 0.0
    if not exact.values:
        return Missing.out_of_reach("none of its values could be listed")
    has_total = exact.numeric and all(abs(value) < _ORDINARY for value in (*exact.values, *counts))
    prizes, log = _as_a_log(exact, counts, has_total)
    with briefly(_SHARE):
        tests = [min(prize.p_value for prize in audit_mix(log, prizes, RISK))]
        tests += [smaller_tail(log, prizes).p_value] if has_total else []
        return min(min(tests) * len(tests) * tested, 1.0)
    return Missing.out_of_reach("the test needs more steps of work than the limit allows")


def _as_a_log(exact: Distribution, counts: Mapping[Value, int], has_total: bool) -> tuple[Prizes, MatchedLog]:
    """The distribution and counts as an audit takes them. Without `has_total`, positions replace values."""
    values = [value for value in exact.values if exact.weights[value]]
    places = {value: place for place, value in enumerate(values)}
    by_place = Distribution({places[value]: exact.weights[value] for value in values}, exact.denominator)
    found = np.array([places.get(value, UNLISTED) for value in counts])
    log = MatchedLog(
        counts=np.array(list(counts.values())),
        bets=np.ones(len(counts)),
        nets=np.array(list(counts) if has_total else found, float),
        first=found,
        last=found,
        nearest=found,
        rounding=np.zeros(len(counts)),
    )
    return Prizes(exact if has_total else by_place, Fraction(0)), log
