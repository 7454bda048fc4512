"""The figures that a game has because it has reels."""

from collections.abc import Mapping
from fractions import Fraction

from oddsmith.analysis.nets import expressions
from oddsmith.analysis.pay_tables import NO_STAKE
from oddsmith.analysis.records import quantity, settled
from oddsmith.analysis.results import WagerResult
from oddsmith.analysis.slots.bands import bands
from oddsmith.analysis.slots.reel_sets import analyze_reels
from oddsmith.analysis.slots.results import ReelsResult, SlotResult
from oddsmith.analysis.slots.spinning import reels_behind
from oddsmith.model.game import Program
from oddsmith.probability.figures import Missing, plus, ratio, root, times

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
