"""The rows of a wager's pay table: for each rule, its chance, its net and its share of the return."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.exact.results import RuleOutcome
from oddsmith.limits import meter
from oddsmith.model.game import Rule, Wager
from oddsmith.model.nodes import Const
from oddsmith.model.values import Table, Value, spelling
from oddsmith.presentation.numbers import Money
from oddsmith.presentation.records import record_fields
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, Quantity, plus, ratio, times
from oddsmith.probability.numbers import in_order, is_number
from oddsmith.questions.analyze.results import PayResult

NO_STAKE = "does not apply: the stake is 0"

_NEVER = Distribution({}, 1)


@dataclass(frozen=True)
class PayTable:
    """Makes the rows from the part of the net's distribution that each rule accounts for."""

    wager: Wager
    outcomes: int | Missing
    by_rule: Mapping[RuleOutcome, Distribution]
    unordered: Mapping[RuleOutcome, Distribution] | None
    """As `by_rule`, but weighted by combinations, in which the order of the dice does not count."""
    uncounted: Missing
    """Why there are no combinations, if there are none."""

    def rows(self) -> Iterator[PayResult]:
        """A row for each rule, or for each value of its `by`. A rule that never applies has one too."""
        meter().check("rows", len(self.by_rule), "this pay table has {} rows")
        values: list[set[Value]] = [set() for _ in self.wager.rules]
        for position, value in self.by_rule:
            values[position].add(value)
        for position, rule in enumerate(self.wager.rules):
            listed = in_order(values[position] - {None})
            for value in listed + [None] * (None in values[position] or not listed):
                yield self._row(rule, (position, value))

    def _row(self, rule: Rule, outcome: RuleOutcome) -> PayResult:
        part, stake, outcomes = (self.by_rule.get(outcome, _NEVER), self.wager.stake, self.outcomes)
        meter().spend(300)
        nets = part.values_and_ends
        members, by = self.wager.members, outcome[1]
        each = Table(zip(members, map(Fraction, by), strict=True)) if members and by else None
        fixed = {rule.net.value} if isinstance(rule.net, Const) else {sum(by)} if each else nets
        net: Quantity = ratio(part.mean, part.mass, "the rule never applies")
        contribution = part.mean
        if len(fixed) == 1:
            net = Fraction(*fixed)
            contribution = times(net, part.mass)
        combinations = (
            self.uncounted
            if self.unordered is None
            else sum(self.unordered.get(outcome, _NEVER).weights.values())
        )
        figures = record_fields(
            net=net,
            prize=plus(net, stake),
            probability=part.mass,
            ways=times(part.mass, outcomes),
            combinations=combinations,
            total=times(contribution, outcomes),
            contribution=contribution,
            rtp=ratio(plus(contribution, times(part.mass, stake)), stake, NO_STAKE),
        )
        value = Fraction(outcome[1]) if is_number(outcome[1]) else outcome[1]
        return PayResult(
            **figures,
            label=_of_nets(self.wager, each) if each else _label(rule, outcome[1], bool(nets)),
            nets=each,
            value=value,
            net_varies=len(fixed) > 1,
            _rule=outcome[0],
        )


def _of_nets(wager: Wager, nets: Mapping[str, Fraction]) -> str:
    """A result of a set of bets, by the members that do not simply lose."""
    others = ((name, net) for name, net in nets.items() if net != -wager.members[name].amount)
    return ", ".join(f"{name} {Money('')(net, signed=True)}" for name, net in others) or "all lose"


def _label(rule: Rule, value: Value, occurs: bool) -> str:
    """With `by = "spread"`, the value goes in place of "{spread}" in the label, or else after it."""
    if rule.by is None or not occurs:
        return rule.label
    shown = "the rest" if value is None else spelling(value, rule.by.is_truth)
    blank = f"{{{rule.by.span.quote()}}}"
    return rule.label.replace(blank, shown) if blank in rule.label else f"{rule.label}: {shown}"
