"""The figures of one wager."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from typing import Any

from oddsmith.analysis.measures import NOT_ONE_ROLL, count_values, is_fine, outcomes_of
from oddsmith.analysis.records import settled
from oddsmith.analysis.results import PartResult, PayResult, WagerResult
from oddsmith.analysis.rows import Rows, why_uncounted
from oddsmith.errors import pointing_at
from oddsmith.exact.engine import Engine, Question
from oddsmith.exact.results import Counted, Line
from oddsmith.limits import Limits, meter, metered
from oddsmith.model import operators as op
from oddsmith.model.game import Program, Rule, Wager
from oddsmith.model.nodes import Apply, Const, Expr
from oddsmith.model.values import Table, Value, spelling
from oddsmith.probability.distribution import LEFT_OUT, Distribution, Known
from oddsmith.probability.figures import (
    Missing,
    Quantity,
    is_sharp,
    is_tight,
    minus,
    overlap,
    plus,
    ratio,
    root,
    times,
)
from oddsmith.probability.numbers import in_order, is_number

NO_STAKE = "does not apply: the stake is 0"
BAND_EDGES = (0, 1, 2, 5, 10, 20, 50, 100)
"""In stakes. A slot's wins are always listed far enough to tell these bands apart."""
_NEVER = Distribution({}, 1)


def expressions(wager: Wager) -> tuple[Expr, Expr]:
    """The list (rule, by, net), and the money wagered."""
    lines: list[Expr] = [
        Apply(op.LIST, (Const(position), rule.by.value if rule.by else Const(None), rule.net))
        for position, rule in enumerate(wager.rules)
    ]
    wagered = [rule.wagered or Const(wager.stake) for rule in wager.rules]
    return wager.first_that_holds(lines), wager.first_that_holds(wagered)


def count_lines(
    wager: Wager, engine: Engine, question: Question, *, in_full: bool = True
) -> tuple[Distribution, dict[Line, Distribution]]:
    """Unless it is wanted `in_full`, a slot's long distribution is listed only as far as its figures need."""
    is_near = question.adds_spins and not in_full and not any(rule.by for rule in wager.rules)
    is_good = is_sharp if question.adds_spins else is_tight

    @cache
    def by_line(counted: Counted) -> tuple[Distribution, dict[Line, Distribution]]:
        return counted.by_line(len(wager.rules))

    def fine(counted: Counted) -> bool:
        net, lines = by_line(counted)
        if is_near:
            of_lines = (figure for part in lines.values() for figure in (part.mass, part.mean))
            return _has_its_figures(net, wager.stake) and all(map(is_sharp, of_lines))
        rules = ([part for (rule, _), part in lines.items() if rule == i] for i in range(len(wager.rules)))
        return is_fine(net) and all(
            map(is_good, (Distribution.of_parts(parts).mass for parts in rules if parts))
        )

    return by_line(engine.count(question, fine))


def _has_its_figures(net: Distribution, stake: Fraction) -> bool:
    """Whether a slot's moments, chances and bands are sharp, and its ends known where they can be."""
    edges = (net.below((edge - 1) * stake) for edge in BAND_EDGES[1:])
    chances = map(net.probability, (net.above(0), net.at(0), net.above(-stake), *edges))
    has_ends = not any(isinstance(end, Missing) for end in (net.least(), net.greatest()))
    return all(map(is_sharp, [net.mean, net.variance, *chances])) and (
        has_ends or net.is_endless or net.unlisted < LEFT_OUT
    )


def _net_in_full(wager: Wager, engine: Engine, question: Question, limits: Limits) -> Distribution:
    with metered(limits), pointing_at(wager.rules[0].span):
        return count_lines(wager, engine, question)[0]


def count_nets(program: Program, names: Iterable[str], warnings: list[str]) -> dict[str, Distribution]:
    """The distribution of each wager's net, and no other figure."""
    engine, nets = Engine(program.round), {}
    for name in names:
        wager = program.wagers[name]
        with pointing_at(wager.rules[0].span):
            nets[name] = count_lines(wager, engine, engine.question(expressions(wager)[0]))[0]
    warnings += engine.warnings()
    return nets


def analyze_wager(wager: Wager, engine: Engine, out_of: int | None) -> tuple[WagerResult, set[int]]:
    """Its figures, and the positions of the rules that can apply."""
    line, wagered = expressions(wager)
    question, stake = engine.question(line), wager.stake
    net, lines = count_lines(wager, engine, question, in_full=False)
    is_partial = question.adds_spins and net.unlisted >= LEFT_OUT and not any(rule.by for rule in wager.rules)
    outcomes = out_of or _outcomes(question, net, lines)
    ways_in_all = outcomes or why_uncounted(net)
    unordered = question.combinations and engine.count_combinations(question)
    unordered_net, unordered_lines = unordered.by_line(len(wager.rules)) if unordered else (None, None)
    uncounted = (
        Missing("out of reach: there are too many to count") if question.combinations else NOT_ONE_ROLL
    )
    at_risk = count_values(engine.question(wagered), engine).mean if wager.has_raises else stake
    figures = settled(
        **(of_the_net := net_figures(net, stake, at_risk)),
        outcomes=ways_in_all,
        winning_ways=times(of_the_net["p_win"], ways_in_all),
        combinations=question.combinations or NOT_ONE_ROLL,
        winning_combinations=unordered_net.above(0)[0] if unordered_net else uncounted,
    )
    result = WagerResult(
        **figures,
        label=wager.label,
        sides=wager.sides,
        stake=stake,
        pays=tuple(PayTable(wager, ways_in_all, lines, unordered_lines, uncounted).rows()),
        parts=Table(
            {
                name: PartResult(**settled(**part_figures(_paid(part, engine), stake)))
                for name, part in wager.parts.items()
            }
        ),
        distribution=Rows(
            partial(_net_in_full, wager, engine, question, meter().limits) if is_partial else net, outcomes
        ),
        _net=net,
    )
    return result, {position for position, _ in lines}


def net_figures(net: Distribution, stake: Fraction, at_risk: Quantity) -> dict[str, Any]:
    """`at_risk` is the mean of the money wagered."""
    loss = minus(0, net.mean)
    edge = ratio(loss, stake, NO_STAKE)
    p_win, p_push, p_lose = map(net.probability, (net.above(0), net.at(0), net.below(0)))
    return {
        "expected_value": net.mean,
        "house_edge": edge,
        "house_edge_resolved": ratio(edge, minus(1, p_push), "it always pushes"),
        "rtp": ratio(plus(net.mean, stake), stake, NO_STAKE),
        "element_of_risk": ratio(loss, at_risk, "nothing is wagered"),
        "variance": net.variance,
        "sd": root(net.variance),
        "sd_per_stake": root(ratio(net.variance, stake**2, NO_STAKE)),
        "p_win": p_win,
        "p_push": p_push,
        "p_lose": p_lose,
        "hit_frequency": net.probability(net.above(-stake)),
        "break_even_odds": ratio(p_lose, p_win, "it cannot win"),
        "best_net": net.greatest(),
        "worst_net": net.least(),
    }


def _outcomes(question: Question, net: Distribution, lines: Mapping[Line, Distribution]) -> int | None:
    """As for a measure, but so that each rule has a whole number of ways too."""
    outcomes = outcomes_of(question, net)
    masses = (part.mass for part in lines.values())
    return outcomes and math.lcm(
        outcomes, *(mass.denominator for mass in masses if isinstance(mass, Fraction))
    )


def _paid(part: Expr, engine: Engine) -> Distribution:
    """A part's distribution is not shown, so a slot's is listed only as far as its figures need."""
    if not (question := engine.question(part)).adds_spins:
        return count_values(question, engine)

    def fine(counted: Counted) -> bool:
        paid = counted.distribution
        return is_sharp(paid.mean) and is_sharp(paid.probability(paid.above(0)))

    paid = engine.count(question, fine).distribution
    match part:
        case Apply(op.ADD | op.SUBTRACT as operator, sides) if not is_sharp(paid.mean):
            # A capped win less the base game's cannot be listed together, but means always add.
            mean = (plus if operator is op.ADD else minus)(*(_paid(side, engine).mean for side in sides))
            return replace(paid, known=Known(overlap(paid.mean, mean)))
    return paid


def part_figures(paid: Distribution, stake: Fraction) -> dict[str, Quantity]:
    rtp = ratio(paid.mean, stake, NO_STAKE)
    return {"mean": paid.mean, "rtp": rtp, "hit_frequency": paid.probability(paid.above(0))}


@dataclass(frozen=True)
class PayTable:
    wager: Wager
    outcomes: int | Missing
    lines: Mapping[Line, Distribution]
    unordered: Mapping[Line, Distribution] | None
    uncounted: Missing
    """Why there are no combinations, if there are none."""

    def rows(self) -> Iterator[PayResult]:
        meter().check("rows", len(self.lines), "this pay table has {} rows")
        values: list[set[Value]] = [set() for _ in self.wager.rules]
        for position, value in self.lines:
            values[position].add(value)
        for position, rule in enumerate(self.wager.rules):
            listed = in_order(values[position] - {None})
            for value in listed + [None] * (None in values[position] or not listed):
                yield self._row(rule, (position, value))

    def _row(self, rule: Rule, line: Line) -> PayResult:
        part, stake, outcomes = (self.lines.get(line, _NEVER), self.wager.stake, self.outcomes)
        meter().spend(300)
        nets = {*part.weights, *(end for rest in part.rest for end in (rest.low, rest.high))}
        fixed = {rule.net.value} if isinstance(rule.net, Const) else nets
        net: Quantity = ratio(part.mean, part.mass, "the rule never applies")
        contribution = part.mean
        if len(fixed) == 1:
            net = Fraction(*fixed)
            contribution = times(net, part.mass)
        combinations = (
            self.uncounted
            if self.unordered is None
            else sum(self.unordered.get(line, _NEVER).weights.values())
        )
        figures = settled(
            net=net,
            prize=plus(net, stake),
            probability=part.mass,
            ways=times(part.mass, outcomes),
            combinations=combinations,
            total=times(contribution, outcomes),
            contribution=contribution,
            rtp=ratio(plus(contribution, times(part.mass, stake)), stake, NO_STAKE),
        )
        value = Fraction(line[1]) if is_number(line[1]) else line[1]
        return PayResult(
            **figures,
            label=_label(rule, line[1], bool(nets)),
            value=value,
            net_varies=len(fixed) > 1,
            _rule=line[0],
        )


def _label(rule: Rule, value: Value, occurs: bool) -> str:
    """With `by = "spread"`, the value goes in place of "{spread}" in the label, or else after it."""
    if rule.by is None or not occurs:
        return rule.label
    shown = "the rest" if value is None else spelling(value, rule.by.is_truth)
    blank = f"{{{rule.by.span.quote()}}}"
    return rule.label.replace(blank, shown) if blank in rule.label else f"{rule.label}: {shown}"
