"""The figures that a game has because it has reels.

Which reels a wager or a measure depends on.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from oddsmith.model.game import Program
from oddsmith.model.nodes import Body, Expr, Let, Spin, Trial
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.traversal import draws
from oddsmith.presentation.records import quantity, settled
from oddsmith.probability.figures import Missing, plus, ratio, root, times
from oddsmith.questions.analyze.nets import expressions
from oddsmith.questions.analyze.pay_tables import NO_STAKE
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.analyze.slots.bands import bands
from oddsmith.questions.analyze.slots.reel_sets import analyze_reels
from oddsmith.questions.analyze.slots.results import ReelsResult, SlotResult


def reels_behind(expr: Expr, body: Body) -> set[str]:
    """The names of the reels whose spins in `body` bear on `expr`."""
    return set(_spun(expr, body))


def _spun(expr: Expr, body: Body) -> Iterator[str]:
    for draw in draws(sliced((*body, Let(RESULT, expr)))):
        if isinstance(draw.source, Spin):
            yield draw.source.reels.name
        elif isinstance(draw.source, Trial):
            yield from _spun(draw.source.result, draw.source.body)


Z = Fraction("1.645")
"""The trade's rounding of the normal score for 90% confidence, on both sides."""


def analyze_slots(
    program: Program, wagers: Mapping[str, WagerResult]
) -> tuple[dict[str, SlotResult], dict[str, ReelsResult]]:
    """The figures of those of `wagers` that depend on a spin, and of every set of reels."""
    if not program.reels:
        return {}, {}
    behind = {name: reels_behind(expressions(program.wagers[name])[0], program.round) for name in wagers}
    sets = {}
    for name, reels in program.reels.items():
        staked = [wager for wager in wagers if name in behind[wager] and wagers[wager].stake]
        main = program.play.wager if program.play.wager in staked else next(iter(staked), None)
        sets[name] = analyze_reels(reels, main, None if main is None else wagers[main].stake)
    return {name: analyze_slot(wager) for name, wager in wagers.items() if behind[name]}, sets


def analyze_slot(wager: WagerResult) -> SlotResult:
    per_stake = ratio(quantity(wager, "variance"), wager.stake**2, NO_STAKE)
    best = quantity(wager, "best_net")
    p_best = best if isinstance(best, Missing) else wager._net.probability(wager._net.at(best))
    figures = settled(
        hit_one_in=ratio(1, quantity(wager, "hit_frequency"), "it never hits"),
        volatility_index=root(times(Z**2, per_stake)),
        top_award=plus(best, wager.stake),
        top_award_probability=p_best,
        top_award_one_in=ratio(1, p_best, "it never hits"),
    )
    return SlotResult(**figures, z=Z, bands=bands(wager))
