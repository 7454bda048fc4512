"""The slot figures of each wager that depends on a spin: volatility index, top award and bands of win size.

All follow from the distribution of the net, which is already counted. The volatility index is z times the
standard deviation per unit staked. A backward slice of the round finds the reels that a wager depends on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import pairwise

from oddsmith.advice import Text, Tip
from oddsmith.errors import Diagnostic, listed
from oddsmith.model.game import Program
from oddsmith.model.nodes import Body, Expr, Let, Spin, Trial
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.traversal import draws
from oddsmith.presentation.records import Computed, quantity, record_fields
from oddsmith.probability.figures import (
    Approximate,
    Missing,
    Quantity,
    at_least,
    between,
    enclosure,
    overlap,
    plus,
    ratio,
    root,
    sharing,
    times,
)
from oddsmith.questions.analyze.pay_tables import NO_STAKE
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.analyze.slots.reel_sets import analyze_reels
from oddsmith.questions.analyze.slots.results import NOT_LISTED, Band, ReelsResult, SlotResult, lacks_bands
from oddsmith.questions.nets.counts import BAND_EDGES, band_cuts, expressions


def reels_behind(expr: Expr, body: Body) -> set[str]:
    """The names of the reels whose spins in `body` bear on `expr`."""
    return set(_spun(expr, body))


def reels_of(program: Program, wager: str) -> set[str]:
    """The names of the reels whose spins bear on a wager."""
    return reels_behind(expressions(program.wagers[wager])[0], program.script)


def _spun(expr: Expr, body: Body) -> Iterator[str]:
    for draw in draws(sliced((*body, Let(RESULT, expr)))):
        if isinstance(draw.source, Spin):
            yield draw.source.reels.name
        elif isinstance(draw.source, Trial):
            yield from _spun(draw.source.result, draw.source.body)


Z = Fraction("1.645")
"""The normal score for two-sided 90% confidence, rounded as PAR sheets round it."""

_LEAST_LISTED = Fraction(1, 100)
"""Where less than this share of the wins is listed, bounds on the bands would say next to nothing."""


def analyze_slots(
    program: Program, wagers: Mapping[str, WagerResult]
) -> tuple[dict[str, SlotResult], dict[str, ReelsResult]]:
    """The figures of those of `wagers` that depend on a spin, and of every set of reels."""
    if not program.reels:
        return {}, {}
    sets = {name: spin_of(program, name, wagers) for name in program.reels}
    return {name: analyze_slot(wager) for name, wager in wagers.items() if reels_of(program, name)}, sets


def spin_of(program: Program, reels: str, chosen: Iterable[str]) -> ReelsResult:
    """The figures of a set of reels, against the stake of the main one of the `chosen` wagers that use it."""
    staked = [x for x in chosen if program.wagers[x].stake and reels in reels_of(program, x)]
    main = program.play.wager if program.play.wager in staked else next(iter(staked), None)
    return analyze_reels(program, reels, main, None if main is None else program.wagers[main].stake)


def analyze_slot(wager: WagerResult) -> SlotResult:
    """The slot figures of one wager."""
    per_stake = ratio(quantity(wager, "variance"), wager.stake**2, NO_STAKE)
    best = quantity(wager, "best_net")
    p_best = best if isinstance(best, Missing) else wager._net.probability(wager._net.at(best))
    figures = record_fields(
        hit_one_in=ratio(1, quantity(wager, "hit_frequency"), "it never hits"),
        volatility_index=root(times(Z**2, per_stake)),
        top_award=plus(best, wager.stake),
        top_award_probability=p_best,
        top_award_one_in=ratio(1, p_best, "it never hits"),
    )
    return SlotResult(**figures, z=Z, bands=bands(wager))


def _narrowed_rtp(rtp: Quantity, chance: Quantity, low: int, high: int | None) -> Quantity:
    """Narrow the bounds on a band's RTP, which must lie between `low` and `high` times its chance."""
    if isinstance(chance, Missing):
        return rtp
    least, most = enclosure(chance).low, enclosure(chance).high
    return at_least(rtp, low * least) if high is None else overlap(rtp, between(low * least, high * most))


def bands(wager: WagerResult) -> tuple[Band, ...]:
    """The rounds, grouped by what comes back, in multiples of the stake.

    The first band holds those that return nothing, or less. The second holds those above 0 and under 1.
    """
    net, stake = wager._net, wager.stake
    wins = sum(weight for value, weight in net.weights.items() if value > -stake)
    is_unlisted = Fraction(wins, net.denominator) < _LEAST_LISTED * net.unlisted

    def band(low: int, high: int | None, chance: Quantity, mean: Quantity) -> Band:
        if high != 0 and not isinstance(chance, Fraction) and is_unlisted:
            chance = mean = NOT_LISTED
        returns_nothing = high == 0 and net.least() == -stake
        rtp = ratio(0 if returns_nothing else plus(mean, times(chance, stake)), stake, NO_STAKE)
        rtp = rtp if high == 0 else _narrowed_rtp(rtp, chance, low, high)
        figures = record_fields(probability=chance, one_in=ratio(1, chance, "it never happens"), rtp=rtp)
        return Band(low=Fraction(low), high=None if high is None else Fraction(high), **figures)

    if not stake:
        return ()
    parts = [net.within(*ends) for ends in pairwise(band_cuts(stake))]
    means = sharing(net.mean, [part.mean for part in parts])
    return tuple(map(band, (0, *BAND_EDGES), (*BAND_EDGES, None), (part.mass for part in parts), means))


_GOOD_ENOUGH = Fraction(1, 10**6)
"""The widest bound that needs no warning, as a share of its figure, or of 1 if that is more."""
_ADVICE = Text(
    "A large feature is exact if it only adds up its wins, and any multiplier stops changing.\n",
    Tip.SIMULATE,
)


def wide_bound_warnings(name: str, wager: WagerResult, slot: SlotResult) -> Iterator[str]:
    """A warning that names those of a slot's figures that are missing or have wide bounds, if any are."""
    figures: dict[str, list[Computed]] = {
        "the RTP" if wager.stake else "the mean": [wager.expected_value],
        "the variance": [wager.variance],
        "the chances": [wager.hit_frequency, wager.p_win, *(pay.probability for pay in wager.pays)],
        "the top award": [] if slot.top_award is None else [slot.top_award_probability],
        "the bands": [figure for band in slot.bands for figure in (band.probability, band.rtp)],
        **{f'the part "{key}"': [part.mean, part.hit_frequency] for key, part in wager.parts.items()},
    }
    if vague := [what for what, found in figures.items() if any(map(_is_wide_or_missing, found))]:
        advice = Text(Tip.SIMULATE) if lacks_bands(slot) else _ADVICE
        yield Diagnostic(f'the wager "{name}" has wide bounds, or none, on {listed(vague)}.', advice)


def _is_wide_or_missing(figure: Computed) -> bool:
    if isinstance(figure, Approximate):
        return figure.high - figure.low > _GOOD_ENOUGH * max(figure.high, -figure.low, Fraction(1))
    return figure is None
