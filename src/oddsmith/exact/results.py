"""Reading distributions from the last table of states.

A concrete row becomes a listed value. An abstract or doubtful row becomes a `Remainder`, from which the
`Distribution` works out the bounds of its figures.
"""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from oddsmith.exact.bounds.affine_forms import ANYTHING, as_form, is_abstract, remainder
from oddsmith.exact.bounds.sum_expansion import lacks_pgf
from oddsmith.exact.states import CONCRETE, DOUBTFUL, States
from oddsmith.model.values import Value
from oddsmith.probability.distribution import Distribution, KnownFigures, Remainder
from oddsmith.probability.figures import Missing, overlap, sharing
from oddsmith.probability.numbers import Number, is_number

RuleOutcome: TypeAlias = tuple[int, Value]
"""A row of a pay table: a rule's position, and its `by` value, which is None without `by` or if unlisted."""

_NO_HIGHEST = Missing("there is none: the wins have no limit")
_NO_LOWEST = Missing("there is none: the losses have no limit")


@dataclass(frozen=True, eq=False)
class Counted:
    """The result of counting one question: a table whose only name is the result."""

    _states: States
    _rounding: Number = 0
    """If a loop was counted in floats, the share by which each true weight may be more than the table's."""
    _unlisted: Counted | None = None
    """The same count with its lazy sums unexpanded, which keeps their moments exact."""

    def knowing(self, unlisted: Counted) -> Counted:
        """This count, with the exact moments and extremes of the same count with unexpanded sums."""
        return replace(self, _unlisted=unlisted)

    @cached_property
    def is_endless(self) -> bool:
        """Whether some cases are not listed, or their chances are only bounded."""
        return bool(self._rounding) or any(grade != CONCRETE for grade, _ in self._states.rows)

    @cached_property
    def listed(self) -> Fraction:
        """The chance of the cases whose result is known."""
        concrete = (row[0] for (grade, _), row in self._states.rows.items() if grade == CONCRETE)
        return Fraction(sum(concrete), self._states.denominator)

    @cached_property
    def distribution(self) -> Distribution:
        weights, rest = {}, []
        for (grade, value), row in self._states.rows.items():
            if grade == CONCRETE:
                weights[value] = row[0]
            else:
                rest.append(remainder(value, row[0], grade != DOUBTFUL))
        whole = Distribution(weights, self._states.denominator, rest).widened(self._rounding)
        return (
            whole if self._unlisted is None else self._unlisted._informs(whole, self._unlisted.distribution)
        )

    def _informs(self, listed: Distribution, own: Distribution) -> Distribution:
        """`listed`, with the exact moments of `own`, which is this count's distribution.

        This count left its lazy sums unexpanded. If each has a generating function then its interval is
        tight, so the least and greatest values carry over too.
        """
        results = (key[1][-1] if type(key[1]) is tuple and key[1] else key[1] for key in self._states.rows)
        known = KnownFigures(own.mean, own.mean_square)
        if own.numeric and all(part.certain for part in own.rest) and not any(map(lacks_pgf, results)):
            highest = max([*own.values[-1:], *(part.high for part in own.rest)])
            lowest = min([*own.values[:1], *(part.low for part in own.rest)])
            known = known._replace(
                least=_NO_LOWEST if lowest == -math.inf else Fraction(lowest),
                greatest=_NO_HIGHEST if highest == math.inf else Fraction(highest),
            )
        return replace(listed, known=known)

    def by_rule(self, rules: int) -> tuple[Distribution, dict[RuleOutcome, Distribution]]:
        """For a result of (rule, by, net): the net's distribution, and each pay row's part of it."""
        net, parts = self._by_rule(rules)
        if self._unlisted is None:
            return net, parts
        own_net, own_parts = self._unlisted.by_rule(rules)
        net = self._unlisted._informs(net, own_net)
        # If a `by` is abstract, the two counts split the cases differently, and cannot be compared.
        alike = own_parts if own_parts.keys() >= parts.keys() else {}
        means = [overlap(part.mean, alike[key].mean) if alike else part.mean for key, part in parts.items()]
        known = map(KnownFigures, sharing(net.mean, means))
        return net, {key: replace(part, known=next(known)) for key, part in parts.items()}

    def _by_rule(self, rules: int) -> tuple[Distribution, dict[RuleOutcome, Distribution]]:
        """A state whose rule or `by` is abstract goes to each row that it could be in, as uncertain."""
        whole, parts = _Part(), defaultdict[RuleOutcome, _Part](_Part)
        unsure = []
        for (grade, result), row in self._states.rows.items():
            rule, by, net = (ANYTHING,) * 3 if result is ANYTHING else result
            whole.add(net, row[0], certain=grade != DOUBTFUL)
            if is_abstract(rule) or is_abstract(by):
                unsure.append((rule, by, remainder(net, row[0], grade != DOUBTFUL)))
            else:
                parts[rule, by].add(net, row[0], certain=grade != DOUBTFUL)
        listed = defaultdict(list)
        for rule, by in parts:
            listed[rule].append(by)
        for rule, by, part in unsure:
            possible = [
                (position, value)
                for position in range(rules)
                if _could_be(rule, position)
                for value in {None, *(value for value in listed[position] if _could_be(by, value))}
            ]
            for key in possible:
                parts[key].rest.append(part if len(possible) == 1 else replace(part, certain=False))
        over, rounding = self._states.denominator, self._rounding
        by_key = {key: part.over(over).widened(rounding) for key, part in parts.items()}
        return whole.over(over).widened(rounding), by_key


class _Part:
    """A distribution that is being collected."""

    def __init__(self) -> None:
        self.weights: dict[Value, int] = defaultdict(int)
        self.rest: list[Remainder] = []

    def add(self, value: Value, weight: int, certain: bool) -> None:
        if certain and not is_abstract(value):
            self.weights[value] += weight
        else:
            self.rest.append(remainder(value, weight, certain))

    def over(self, denominator: int) -> Distribution:
        return Distribution(dict(self.weights), denominator, self.rest)


def _could_be(unsure: Value, value: Value) -> bool:
    if not is_abstract(unsure):
        return bool(unsure == value)
    if unsure is ANYTHING:
        return True
    if isinstance(unsure, tuple):  # It may be a group, whose members are not yet in order.
        return isinstance(value, tuple) and all(any(_could_be(x, own) for own in value) for x in unsure)
    return is_number(value) and as_form(unsure).low <= value <= as_form(unsure).high
