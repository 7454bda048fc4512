"""The figures of one round of a wager, from the sheet's simulation, for a wager that could not be listed.

Any figure that the exact engine did find is kept in place of the sampled one.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from oddsmith.exact.results import RuleOutcome
from oddsmith.model.game import Wager
from oddsmith.model.nodes import Const
from oddsmith.model.values import Table, Value
from oddsmith.presentation.records import Record, record_fields
from oddsmith.presentation.rows import distribution_of
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Missing, has_ten_digits_or_tiny_error
from oddsmith.probability.sampled import Estimate, Sampling, linear, reciprocal
from oddsmith.probability.samples import Sample, chance_of
from oddsmith.questions.analyze.pay_tables import NO_STAKE
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.analyze.slots.method import bands
from oddsmith.questions.analyze.slots.results import Band
from oddsmith.questions.nets.counts import BAND_EDGES, band_cuts
from oddsmith.questions.nets.sampled import sample_of, unseen_rules
from oddsmith.questions.report.results import SampledPart, SampledPay, SampledWager
from oddsmith.questions.simulate.answer import Simulation
from oddsmith.sampling.scripts import Observable

_NOT_SEEN = Missing.out_of_reach("it did not come up in the sample")


def sampled_nets(
    name: str, wager: Wager, simulation: Simulation, sampling: Sampling, warnings: list[str]
) -> Sample:
    """The nets that a wager had in a simulation, with those of its rules that never came up."""
    played = simulation.wagers[name]
    unseen = unseen_rules(name, wager, {pay._rule for pay in played.pays if pay.count}, warnings)
    return sample_of(distribution_of(played.distribution), sampling, unseen)


def sampled_wager(
    name: str,
    wager: Wager,
    net: Sample,
    simulation: Simulation,
    counted: WagerResult | None,
) -> SampledWager:
    stake, seen, sampling = wager.stake, net.seen, net.sampling
    figures = _fields(
        counted,
        expected_value=net.mean,
        rtp=_per_stake(linear(net.mean, Fraction(1), stake), stake),
        house_edge=_per_stake(-net.mean, stake),
        variance=net.variance,
        sd=net.variance.map(math.sqrt),
        sd_per_stake=_per_stake(net.variance.map(math.sqrt), stake),
        p_win=net.chance(seen.above(0)),
        p_push=net.chance(seen.at(0)),
        p_lose=net.chance(seen.below(0)),
        hit_frequency=net.chance(seen.above(-stake)),
    )
    parts = {}
    for part in wager.parts:
        counts = simulation._answers[Observable("part", name, part)]
        paid = sample_of(Distribution(counts, sampling.rounds), sampling)
        parts[part] = SampledPart(
            **_fields(
                counted and counted.parts[part],
                mean=paid.mean,
                rtp=_per_stake(paid.mean, stake),
                hit_frequency=paid.chance(paid.seen.above(0)),
            )
        )
    return SampledWager(
        **figures,
        label=wager.label,
        sides=wager.sides,
        stake=stake,
        greatest_prize_seen=Fraction(seen.values[-1] + stake),
        pays=tuple(_pays(name, wager, simulation, counted, sampling)),
        parts=Table(parts),
        bands=tuple(_bands(net, stake, bands(counted) if counted else ())) if stake else (),
        _sample=net,
    )


def _fields(counted: Record | None, **sampled: Estimate) -> dict[str, Any]:
    """The arguments of a record: each figure of `counted` that is precise, and otherwise the sampled one."""
    known = {name: getattr(counted, name, None) for name in sampled}
    precise = {name: x for name, x in known.items() if x is not None and has_ten_digits_or_tiny_error(x)}
    return record_fields(**sampled | precise)


def _per_stake(amount: Estimate, stake: Fraction) -> Estimate:
    return linear(amount, 1 / stake) if stake else Missing(NO_STAKE)


def _of_a_group(rounds: Sample, stake: Fraction) -> dict[str, Estimate]:
    """The chance of some of the rounds, and their share of the return."""
    chance = chance_of(times := int(rounds.counts.sum()), rounds.sampling)
    returned = rounds.mean_per_round(stake) if times else _NOT_SEEN
    return {
        "probability": chance,
        "one_in": reciprocal(chance, "it never happens"),
        "rtp": _per_stake(returned, stake),
    }


def _pays(
    name: str, wager: Wager, simulation: Simulation, counted: WagerResult | None, sampling: Sampling
) -> Iterator[SampledPay]:
    """A row for each rule, or each value of its `by` that came up. A net that can vary is a mean."""
    nets: Mapping[RuleOutcome, Counter[Value]] = defaultdict(Counter)
    for (rule, net, _, by), count in simulation._answers[Observable("wager", name)].items():
        nets[rule, by][net] += count
    known = {(pay._rule, pay.value): pay for pay in (counted.pays if counted else ())}
    for pay in simulation.wagers[name].pays:
        rounds = Sample(Distribution(nets[pay._rule, pay.value], sampling.rounds), sampling)
        written, exact = wager.rules[pay._rule].net, known.get((pay._rule, pay.value))
        figures = _of_a_group(rounds, wager.stake) | dict.fromkeys(["net", "contribution"], _NOT_SEEN)
        if isinstance(written, Const):
            chance, net = figures["probability"], Fraction(written.value)
            returned = _per_stake(linear(chance, net + wager.stake), wager.stake)
            figures |= {"net": net, "contribution": linear(chance, net), "rtp": returned}
        elif pay.count:
            figures |= {"net": rounds.mean, "contribution": rounds.mean_per_round(0)}
        del figures["one_in"]
        yield SampledPay(
            **_fields(exact, **figures, prize=linear(figures["net"], Fraction(1), wager.stake)),
            label=pay.label,
            value=pay.value,
            count=pay.count,
            net_varies=pay.net_varies,
        )


def _bands(net: Sample, stake: Fraction, counted: Sequence[Band]) -> Iterator[Band]:
    """The wins by size, in the bands of `analyze`."""
    for position, ends in enumerate(pairwise(band_cuts(stake))):
        low, high = (0, *BAND_EDGES)[position], (*BAND_EDGES, None)[position]
        figures = _of_a_group(Sample(net.seen.within(*ends), net.sampling), stake)
        yield Band(
            **_fields(counted[position] if counted else None, **figures),
            low=Fraction(low),
            high=None if high is None else Fraction(high),
        )
