"""Lazy sums: totals kept as probability generating functions, and listed only when that is needed.

A slot's win takes thousands of values, and free spins add up dozens of wins. So each spin's win is kept as
one `RandomVariable`, and a loop's total as another. Both have exact moments and a generating function
(`pgf`). `sum_expansion` lists their values at the end, or where the script does more than add and scale them.

A generating function describes a whole number from 0 up. So money is counted in steps of some `unit`, above
the least that it can be.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from oddsmith.exact.bounds.affine_forms import AffineForm, RandomVariable, as_form, form_of
from oddsmith.exact.loops.expansion import Gain, ranges
from oddsmith.model.values import Value
from oddsmith.probability.generating_functions import (
    Branching,
    Case,
    ChainReward,
    Excess,
    FiniteDistribution,
    GeneratingFunction,
    Mixture,
    Repeated,
)
from oddsmith.probability.markov import Chain, State, TransitionRow
from oddsmith.probability.moments import Moments
from oddsmith.probability.numbers import Bound, Number, common_step, is_number


def variable_with(weights: Mapping[Number, int]) -> Value:
    """One variable that takes these values with these weights, such as the win of a spin."""
    low, step, over = min(weights), common_step(*weights) or 1, sum(weights.values())
    steps = tuple(sorted(((value - low) // step, weight) for value, weight in weights.items()))
    first, second = (
        Fraction(sum(value**power * weight for value, weight in weights.items()), over) for power in (1, 2)
    )
    return _variable(
        low, max(weights), Moments(1, (first,), ((second,),)), step, FiniteDistribution(steps, over)
    )


def _variable(low: Number, high: Bound, moments: Moments, step: Number, pgf: GeneratingFunction) -> Value:
    return form_of(RandomVariable(low, high, moments=moments, step=step, pgf=pgf))


def _total(low: Bound, high: Bound, moments: Moments, unit: Number, pgf: GeneratingFunction) -> Value:
    """A loop's total as a variable. The `pgf` that is given counts from 0, and is shifted to count from
    `low`.
    """
    assert not isinstance(low, float)
    return _variable(low, high, moments, unit, Excess(pgf, low // unit) if low else pgf)


def has_pgf(form: AffineForm) -> bool:
    """Whether `form` can be listed: each variable has a generating function and a positive coefficient."""
    return all(variable.pgf and times > 0 for variable, times in form.terms)


def unit_of(forms: Iterable[AffineForm], low: Number = 0) -> Number:
    """The largest unit such that every value of these forms is a whole number of units above `low`."""
    return common_step(*(x for form in forms for x in (_least(form) - low, form.step or 0))) or 1


def _least(form: AffineForm) -> Number:
    assert not isinstance(form.low, float)
    return form.low


def mixture(cases: Iterable[tuple[Number, AffineForm]], unit: Number, low: Number = 0) -> Mixture:
    """The generating function of a choice among forms, each with its chance, in units above `low`.

    The term that can be largest, usually a loop's total, goes first: cases that share their first term share
    the work of multiplying by it.
    """

    def case(chance: Number, form: AffineForm) -> Case:
        terms = sorted(form.terms, key=lambda term: -term[0].high)
        pgfs = tuple((u.pgf, times * u.step // unit) for u, times in terms if u.pgf and u.step)
        return Case(chance, (_least(form) - low) // unit, pgfs)

    return Mixture(tuple(case(chance, form) for chance, form in cases))


def total_of_copies(faces: Sequence[tuple[Value, int]], copies: int) -> Value | None:
    """The lazy sum of `copies` rolls of a die with these faces and weights. None unless each face can be
    listed.
    """
    if not all(is_number(face) or (isinstance(face, AffineForm) and has_pgf(face)) for face, _ in faces):
        return None
    over = sum(weight for _, weight in faces)
    cases = [(Fraction(weight, over), as_form(face)) for face, weight in faces]
    low, high = min(_least(form) for _, form in cases), max(form.high for _, form in cases)
    first, second = (
        sum(p * (getattr(form, moment) or 0) for p, form in cases) for moment in ("mean", "square")
    )
    unit, moments = unit_of(form for _, form in cases), Moments(1, (first,), ((second,),)).summed(copies)
    return _variable(low * copies, high * copies, moments, unit, Repeated(mixture(cases, unit, low), copies))


def can_be_summed(gains: Iterable[Gain]) -> bool:
    """Whether a loop's total can be a lazy sum: one accumulator, with listable gains of 0 or more."""
    return all(len(gain.forms) == 1 and has_pgf(gain.forms[0]) and gain.forms[0].low >= 0 for gain in gains)


def branching_pgf(steps: Sequence[tuple[int, int, Gain]], left: int) -> tuple[GeneratingFunction, Number]:
    """The generating function of a branching process's total with `left` passes to go, and its unit.

    `steps` has, for each result of a pass, the change in the count, the weight and the gain.
    """
    unit, over = unit_of(gain.forms[0] for *_, gain in steps), sum(weight for _, weight, _ in steps)
    passes = defaultdict(list)
    for change, weight, gain in steps:
        passes[int(change) + 1].append((Fraction(weight, over), gain.forms[0]))
    return Repeated(
        Branching(tuple((more, mixture(cases, unit)) for more, cases in passes.items())), left
    ), unit


def total_of_branching(steps: Sequence[tuple[int, int, Gain]], left: int, moments: Moments) -> Value:
    """The total of a branching process, whose `moments` are known, as a lazy sum."""
    pgf, unit = branching_pgf(steps, left)
    last = [gain.forms[0] for change, _, gain in steps if change < 0]
    low, high = left * min(form.low for form in last), left * max(form.high for form in last)
    grows = any(
        gain.forms[0].high if change == 0 else change > 0 and moments.first[0] for change, _, gain in steps
    )
    return _total(low, math.inf if grows else high, moments, unit, pgf)


def totals_of_chain(
    nodes: Mapping[State, TransitionRow], chain: Chain, start: Mapping[State, Fraction]
) -> dict[State, tuple[Number, Value]]:
    """For each exit state of a chain, its chance, and the accumulator there as a lazy sum."""
    moves = {state: _by_target(node) for state, node in nodes.items()}
    unit = unit_of(form for targets in moves.values() for cases in targets.values() for _, form in cases)
    stages = tuple(
        tuple(
            (state, tuple((to, mixture(cases, unit)) for to, cases in moves[state].items())) for state in part
        )
        for part in chain.components
    )
    reaches = ranges(chain, start, 0)

    def total(end: State, moments: Moments) -> Value:
        journey = ChainReward(tuple(start.items()), stages, end)
        given = Mixture((Case(1 / Fraction(moments.mass), 0, ((journey, 1),)),))
        return _total(*reaches[end], moments, unit, given)

    return {end: (moments.mass, total(end, moments)) for end, moments in chain.ends(start, 1).items()}


def _by_target(node: TransitionRow) -> dict[State, list[tuple[Number, AffineForm]]]:
    """A state's moves by their target, each as its chance and its gain."""
    found: dict[State, list[tuple[Number, AffineForm]]] = defaultdict(list)
    for target, weight, gain in node.moves:
        assert isinstance(gain, Gain)
        found[target].append((Fraction(weight, node.denominator), gain.forms[0]))
    return found
