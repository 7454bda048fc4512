"""The distribution of one measure, and its mean, median and variance.

A measure is any expression of the round that a game asks to have counted. No money need be staked on it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from oddsmith.exact.engine import Engine, Question
from oddsmith.exact.state.long_run import TallyError
from oddsmith.model.game import Measure
from oddsmith.model.nodes import Const
from oddsmith.model.traversal import walk
from oddsmith.model.values import Value
from oddsmith.presentation.records import record_fields
from oddsmith.presentation.rows import Rows, why_uncounted
from oddsmith.probability.distribution import LEFT_OUT, Distribution, Remainder
from oddsmith.probability.figures import Missing, has_ten_digits, root
from oddsmith.questions.analyze.results import MeasureResult

NOT_ONE_ROLL = Missing("does not apply: it does not depend on just one roll(x, n)")
OF_A_TALLY = Missing("does not apply: it reads a tally, which grows for ever. Track it in a forecast")


def analyze_measure(measure: Measure, engine: Engine, out_of: int | None) -> MeasureResult:
    """`out_of` is the number of outcomes to count ways out of, if the user chose one."""
    try:
        question = engine.question(measure.value)
    except TallyError:
        return _of_a_tally(measure)
    values = count_values(question, engine)
    outcomes = out_of or outcomes_of(question, values)
    figures = record_fields(
        **value_figures(values),
        outcomes=outcomes or why_uncounted(values),
        combinations=question.combinations or NOT_ONE_ROLL,
    )
    rows = Rows(values, outcomes)
    constants = () if values.numeric else (x.value for x in walk(question.as_written) if isinstance(x, Const))
    texts = tuple(dict.fromkeys(_texts_in(constants)))
    return MeasureResult(
        **figures, unresolved=values.unresolved, is_truth=measure.is_truth, distribution=rows, _texts=texts
    )


def _texts_in(values: Iterable[Value]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, tuple | dict):
            yield from _texts_in(value.values() if isinstance(value, dict) else value)


def in_written_order(values: Sequence[Value], results: Iterable[object]) -> list[Value]:
    """`values` in the order in which the measures among `results` mention them, as degrees of success are.

    If any is not mentioned, they stay as they are.
    """
    texts = dict.fromkeys(text for x in results if isinstance(x, MeasureResult) for text in x._texts)
    wanted = set(values)
    return [text for text in texts if text in wanted] if wanted <= texts.keys() else list(values)


def _of_a_tally(measure: Measure) -> MeasureResult:
    figures = dict.fromkeys(("mean", "median", "variance", "sd", "outcomes", "combinations"), OF_A_TALLY)
    rows = Rows(Distribution({}, 1, [Remainder(1, -math.inf, math.inf)]), None)
    return MeasureResult(
        **record_fields(**figures), unresolved=Fraction(1), is_truth=measure.is_truth, distribution=rows
    )


def value_figures(values: Distribution) -> dict[str, Any]:
    return {
        "mean": values.mean,
        "median": values.median(),
        "variance": values.variance,
        "sd": root(values.variance),
    }


def count_values(question: Question, engine: Engine) -> Distribution:
    """The distribution of the question's value. An endless one is listed until `is_listed_enough`."""
    return engine.count(question, lambda counted: is_listed_enough(counted.distribution)).distribution


def count_moments(question: Question, engine: Engine) -> Distribution:
    """Like `count_values`, but an endless distribution is hardly listed if its variance is exact without."""
    rough = engine.count_roughly(question)
    if rough and isinstance(rough.distribution.variance, Fraction):
        return rough.distribution
    return count_values(question, engine)


def outcomes_of(question: Question, values: Distribution) -> int | None:
    """The number of equally likely cases, or else the least common denominator."""
    return None if values.rest else question.cases or values.least_denominator


def is_listed_enough(values: Distribution) -> bool:
    """Whether enough of a distribution is listed that following loops further would not matter."""
    if values.unlisted >= LEFT_OUT:
        return False
    if values.numeric and not (has_ten_digits(values.mean) and has_ten_digits(values.variance)):
        return False
    # If the middle row is exact and the last is not, then going further may make the last rows exact too.
    middle, last = (values.at(values.shown[i]) for i in (len(values.shown) // 2, -1))
    return last[0] == last[1] or middle[0] != middle[1]
